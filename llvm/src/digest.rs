//! Tells quickly whether two functions, perhaps of different modules, have the same body.

use std::ffi::c_void;

use llvm_sys::prelude::*;

use crate::global::Function;
use crate::metadata::Metadata;
use crate::types::Type;
use crate::value::Value;

/// Something that a body refers to, and that only the caller can compare across modules.
#[derive(Clone, Copy)]
pub enum Outside<'m> {
    /// Any operand that is not a local.
    Constant(Value<'m>),
    Type(Type<'m>),
    Node(Metadata<'m>),
    /// The number of a kind of attachment.
    Kind(u32),
}

/// What counts as a difference, besides the instructions themselves.
#[derive(Clone, Copy)]
pub struct Details {
    pub attachments: bool,
    pub source_locations: bool,
    pub names: bool,
    pub variables: bool,
}

type Found = Vec<(u32, *mut c_void)>;
type Visit = unsafe extern "C" fn(*mut c_void, u32, *mut c_void);

unsafe extern "C" {
    fn irlog_digest(
        function: LLVMValueRef,
        parts: u32,
        state: *mut c_void,
        outside: Visit,
        hash: &mut [u64; 2],
    );
}

impl<'m> Function<'m> {
    /// Two bodies are the same if their hashes are equal, and their lists name the same things.
    pub fn digest(self, details: Details) -> ([u64; 2], impl Iterator<Item = Outside<'m>>) {
        unsafe extern "C" fn push(found: *mut c_void, sort: u32, address: *mut c_void) {
            // SAFETY: `found` is the list below.
            unsafe { (*found.cast::<Found>()).push((sort, address)) }
        }
        let Details { attachments, source_locations, names, variables } = details;
        let parts = u32::from(attachments)
            | u32::from(source_locations) << 1
            | u32::from(names) << 2
            | u32::from(variables) << 3;
        let (mut hash, mut found) = ([0; 2], Found::new());
        // SAFETY: it is a function, and the list outlives the call.
        unsafe { irlog_digest(self.raw, parts, (&raw mut found).cast(), push, &mut hash) };
        let outside = move |(sort, address): (u32, *mut c_void)| match sort {
            0 => Outside::Constant(Value::new(address.cast())),
            1 => Outside::Type(Type::new(address.cast())),
            2 => Outside::Node(Metadata::new(address.cast(), self.context())),
            _ => Outside::Kind(address.addr() as u32),
        };
        (hash, found.into_iter().map(outside))
    }
}
