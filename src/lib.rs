//! Datalog for LLVM IR.
//!
//! ```
//! use irlog::{Analysis, Inputs, Module};
//!
//! let ir = "
//!     define i32 @f(ptr noalias %a, ptr noalias %b) {
//!     entry:
//!       store i32 1, ptr %a
//!       store i32 2, ptr %b
//!       %x = load i32, ptr %a
//!       ret i32 %x
//!     }";
//! let modules = [Module::read("f.ll", ir.into(), None)?];
//! let analysis = Analysis::query("clobber")?;
//! let results = analysis.run(&Inputs::new(&modules))?;
//! assert!(results.rows("clobber").unwrap().contains(&vec!["@f:%x".into(), "@f:%entry#0".into()]));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod analysis;
pub mod compare;
mod error;
pub mod export;
mod fact_files;
pub mod findings;
mod function_names;
mod library;
pub mod opt;
mod pieces;
pub mod print;
mod questions;
pub mod reference;
mod results;
mod session;
mod source_lines;
pub mod testing;

pub use analysis::{Analysis, Inputs};
pub use error::Error;
pub use function_names::find_function_symbols;
pub use irlog_engine as engine;
pub use irlog_llvm::{self as llvm, Edit, Module};
pub use library::LIBRARY;
pub use pieces::read_pieces;
pub use questions::{Answers, Questions};
pub use results::{Output, Results};
pub use session::{Change, Description, Fact, Session, Setup, Side};
pub use source_lines::{SourceLine, SourceLines};
