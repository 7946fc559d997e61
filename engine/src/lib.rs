//! A Datalog engine for Soufflé's dialect. Rules load at run time, and nothing here knows LLVM.
//!
//! Text becomes a checked [`Program`], that a [`Plan`], and a plan with [`Facts`] a [`Database`]:
//!
//! ```
//! use irlog_engine::{Facts, Library, Options, Plan};
//!
//! let rules = "
//!     .decl edge(from: number, to: number)
//!     .input edge
//!     .decl path(from: number, to: number)
//!     .output path
//!     path(x, y) :- edge(x, y).
//!     path(x, z) :- path(x, y), edge(y, z).";
//! let plan = Plan::new(Library::default().load_text("paths.dl", rules)?.program)?;
//! let [edge, path] = ["edge", "path"].map(|name| plan.program().find(name).unwrap());
//!
//! let mut facts = Facts::new(&plan);
//! facts.shared.table(edge).insert(&[1, 2]);
//! facts.shared.table(edge).insert(&[2, 3]);
//! assert_eq!(plan.evaluate(facts, &Options::default())?.table(path).len(), 3);
//! # Ok::<(), irlog_engine::Report>(())
//! ```

mod batch;
mod binding;
pub mod builtin;
mod check;
mod dataflow;
mod delta;
mod diagnostic;
pub mod explain;
pub mod export;
mod heap;
mod library;
pub mod limits;
mod load;
mod locality;
mod monitor;
mod order;
mod plan;
pub mod program;
mod relevance;
mod rewrite;
pub mod session;
mod source;
mod strata;
mod syntax;
pub mod text;

pub use batch::{Database, Executor, Facts, Options, OrderProfile, Part, RuleProfile, Table};
pub use dataflow::{Cluster, ClusterError, ClusterSecret};
pub use delta::{Delta, Updates};
pub use diagnostic::{Diagnostic, Report, Severity, closest, is_terminal_control, printable};
pub use heap::{Heap, NIL, Word};
pub use library::{Library, Ownership};
pub use load::Loaded;
pub use monitor::Monitor;
pub use plan::{Phase, Plan, Stratum};
pub use program::{Program, RelationId};
pub use source::{Sources, Span};
