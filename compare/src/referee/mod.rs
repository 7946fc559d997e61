//! Runs a program with probes in it, and sees what really happens to its memory.

mod last_writers;
mod overlaps;
mod probes;
mod sequences;
mod shadow;
mod values;

use std::ffi::{CStr, CString, c_char};
use std::path::PathBuf;
use std::time::Duration;

use irlog_llvm::{Instruction, Module, Opcode, Slot};

pub use last_writers::{Claim, Verdict};
pub use sequences::Sequence;
pub use values::Expectation;

use crate::{Body, Ending, Position};

unsafe extern "C" {
    fn irlog_is_host(triple: *const c_char) -> bool;
    fn irlog_host_triple() -> *const c_char;
}

pub fn host_triple() -> String {
    // SAFETY: the shim keeps the string for good.
    unsafe { CStr::from_ptr(irlog_host_triple()) }.to_string_lossy().into_owned()
}

pub fn runs_on_host(module: &Module) -> bool {
    let triple = CString::new(module.triple()).unwrap_or_default();
    // SAFETY: it is a C string.
    unsafe { irlog_is_host(triple.as_ptr()) }
}

/// Modules of which one has `main`. Its standard output goes to standard error.
pub struct Program<'a, 'm> {
    pub modules: Vec<&'m Module>,
    /// The functions that get probes.
    pub bodies: Vec<&'a Body<'m>>,
    /// All of `argv`.
    pub arguments: Vec<String>,
    /// Shared libraries, besides those of C and C++.
    pub libraries: &'a [PathBuf],
    pub timeout: Duration,
}

/// How a program ended, or why it could not be started. What it showed up to then still counts.
pub type Outcome = Result<Ending, String>;

/// A local of one of [`Program::bodies`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Place {
    pub body: usize,
    pub position: Position,
}

/// The name of the intrinsic that `inst` calls.
fn intrinsic(inst: Instruction<'_>) -> Option<&'static [u8]> {
    inst.callee()?.intrinsic()
}

fn has_attribute(call: Instruction<'_>, slot: Slot, name: &str) -> bool {
    let subjects = call.argument_count().map(|_| *call).into_iter().chain(call.callee().map(|it| **it));
    subjects.flat_map(|subject| subject.attributes(slot)).any(|it| it.name() == name.as_bytes())
}

/// Whether `inst` begins a new object, perhaps at the address of an old one. The slots of a frame all begin with it.
fn allocates(body: &Body<'_>, at: Position, inst: Instruction<'_>) -> bool {
    match inst.opcode() {
        Opcode::LLVMAlloca => {
            body.block_of(at) != body.entry() || inst.operands().any(|count| count.unsigned().is_none())
        }
        _ => intrinsic(inst) == Some(b"llvm.lifetime.start") || has_attribute(inst, Slot::Return, "noalias"),
    }
}
