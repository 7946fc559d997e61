//! The target of a module, and whether two targets can be linked.

use std::ffi::{CStr, CString, c_uint};
use std::fmt;

use llvm_sys::core::LLVMGetDataLayoutStr;

use crate::Module;

/// A triple and a data layout. Two are equal only if both are spelled the same.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Target {
    triple: String,
    data_layout: CString,
    class: TripleClass,
    index_bits: u32,
}

/// As in `shim/target.cpp`. In each field, 0 means that the triple does not say.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
struct TripleClass {
    gpu: c_uint,
    architecture: c_uint,
    object_format: c_uint,
}

unsafe extern "C" {
    fn irlog_classify_triple(text: *const u8, length: usize) -> TripleClass;
}

impl Module {
    pub fn target(&self) -> Target {
        let triple = self.triple();
        // SAFETY: the module is live, its data layout is a C string, and the shim reads `triple` only during the call.
        let (data_layout, class) = unsafe {
            (
                CStr::from_ptr(LLVMGetDataLayoutStr(self.raw)),
                irlog_classify_triple(triple.as_ptr(), triple.len()),
            )
        };
        Target { triple, data_layout: data_layout.into(), class, index_bits: self.index_width(0).0 }
    }
}

impl Target {
    /// Whether both are hosts, or both are GPUs of one family.
    pub fn is_same_device(&self, other: &Self) -> bool {
        self.class.gpu == other.class.gpu
    }

    /// Whether they agree on the architecture, the object format and the width of a pointer. The vendor, the processor
    /// and the version of the operating system may differ.
    pub fn is_compatible(&self, other: &Self) -> bool {
        let agree = |first: c_uint, second: c_uint| first == second || first == 0 || second == 0;
        self.is_same_device(other)
            && agree(self.class.architecture, other.class.architecture)
            && agree(self.class.object_format, other.class.object_format)
            && self.index_bits == other.index_bits
    }
}

impl fmt::Display for Target {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let triple = if self.triple.is_empty() { "no target triple" } else { &self.triple };
        write!(out, "{triple}, data layout \"{}\"", self.data_layout.to_string_lossy())
    }
}
