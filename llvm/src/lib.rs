//! Safe handles on LLVM 22 modules.
//!
//! A handle borrows its [`Module`], so it cannot outlive it. Some of LLVM's getters fill caches, so a module may move
//! to another thread but is not shared between threads.
//!
//! ```
//! let module = irlog_llvm::Module::read("f.ll", "define void @f() { ret void }".into(), None)?;
//! let function = module.definitions().next().unwrap();
//! assert_eq!(function.locals().len(), 2);
//! # Ok::<(), irlog_llvm::ReadError>(())
//! ```
//!
//! An edit borrows the module exclusively, so no handle is left on what it erases:
//!
//! ```compile_fail,E0502
//! use irlog_llvm::{Edit, EditError, Module, edit};
//!
//! let mut modules = [Module::read("f.ll", "define void @f() { ret void }".into(), None).unwrap()];
//! let function = modules[0].definitions().next().unwrap();
//! edit(&mut modules, &[(0, Edit::Erase("@f".into()))], |_, _| Ok::<_, EditError>(())).unwrap();
//! function.locals();
//! ```

mod attribute;
mod container;
mod debug_info;
mod digest;
mod edit;
mod global;
mod instruction;
mod kept;
mod metadata;
mod module;
mod read;
mod rewrite;
mod shim;
mod target;
mod types;
mod value;
mod version;

pub use attribute::{Attribute, AttributeValue, Slot};
pub use container::{Contents, expand_response_file};
pub use debug_info::{Frame, SourceLocation};
pub use digest::{Details, Outside};
pub use edit::{Edit, EditError, Edited, edit};
pub use global::{Function, Global, GlobalKind};
pub use instruction::{Block, Instruction, Opcode};
pub use kept::{Kept, KeptLocals, Lasting};
pub use metadata::{Metadata, MetadataOperand};
pub use module::Module;
pub use read::{Bodies, ReadError, Source};
pub use rewrite::{Replacement, Rewrite, RewriteError, Rewrites};
pub use target::Target;
pub use types::{Layout, Shape, Type};
pub use value::{FLAGS, Value, quoted_name};
pub use version::{MAJOR, NEXT_MAJOR, version};
