//! What irlog's rules are compared with: the answers of LLVM's own analyses, and what a run of the program shows.
//!
//! Both happen in forked children, which share the modules with this process. So a crash or a hang is a result, and
//! nothing that they do to a module or to LLVM's options is seen here. Nothing in this crate knows Datalog.

mod attributor;
mod body;
mod children;
mod counterpart;
mod oracle;
mod pairs;
mod referee;

pub use attributor::{Potential, Potentials, Reach, Scope};
pub use body::{BlockOrder, Body, Position};
pub use children::{Budget, Ending};
pub use counterpart::run_opt;
pub use oracle::{Access, Answers, Dependences, Oracle, Role};
pub use pairs::{Pairs, Row, Rows, answer};
pub use referee::{
    Claim, Expectation, Outcome, Place, Program, Sequence, Verdict, host_triple, runs_on_host,
};
