//! Metadata nodes, and their attachment to instructions and globals.

use std::ffi::c_void;
use std::marker::PhantomData;

use llvm_sys::core::*;
use llvm_sys::debuginfo::{LLVMGetMetadataKind, LLVMMetadataKind};
use llvm_sys::prelude::*;
use smallvec::SmallVec;

use crate::module::Module;
use crate::shim;
use crate::value::Value;

/// A node, with the context that it is in. Both are live for `'m`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Metadata<'m> {
    pub(crate) raw: LLVMMetadataRef,
    pub(crate) context: LLVMContextRef,
    module: PhantomData<&'m Module>,
}

#[derive(Clone, Copy, Debug)]
pub enum MetadataOperand<'m> {
    Null,
    Node(Metadata<'m>),
    Text(&'m [u8]),
    Constant(Value<'m>),
}

type Attachments = SmallVec<(u32, LLVMMetadataRef), 4>;

impl<'m> Value<'m> {
    pub(crate) fn context(self) -> LLVMContextRef {
        // SAFETY: it takes any value.
        unsafe { LLVMGetValueContext(self.raw) }
    }

    /// Its `!tbaa`, `!alias.scope` and `!noalias`.
    pub fn alias_metadata(self) -> [Option<Metadata<'m>>; 3] {
        // LLVM fixes the numbers of these kinds.
        [1, 7, 8].map(|wanted| self.metadata().find(|(kind, _)| *kind == wanted).map(|it| it.1))
    }

    pub fn is_in_invariant_group(self) -> bool {
        // LLVM fixes the number of this kind.
        self.metadata().any(|(kind, _)| kind == 16)
    }

    /// Each attachment but `!dbg`, after the number of its kind.
    pub fn metadata(self) -> impl Iterator<Item = (u32, Metadata<'m>)> {
        unsafe extern "C" fn push(all: *mut c_void, kind: u32, node: LLVMMetadataRef) {
            // SAFETY: `all` is the list below.
            unsafe { (*all.cast::<Attachments>()).push((kind, node)) }
        }
        let mut all = Attachments::new();
        // SAFETY: it takes any value, and the list outlives the call.
        unsafe { shim::irlog_metadata(self.raw, (&raw mut all).cast(), push) };
        all.into_iter().map(move |(kind, raw)| (kind, Metadata::new(raw, self.context())))
    }

    /// The node in an operand such as `metadata !3`.
    pub fn as_metadata(self) -> Option<Metadata<'m>> {
        let is_node = self.is(LLVMIsAMDNode) && !self.is(LLVMIsAValueAsMetadata);
        // SAFETY: the value wraps a node.
        is_node.then(|| Metadata::new(unsafe { LLVMValueAsMetadata(self.raw) }, self.context()))
    }
}

impl<'m> Metadata<'m> {
    pub(crate) fn new(raw: LLVMMetadataRef, context: LLVMContextRef) -> Self {
        Self { raw, context, module: PhantomData }
    }

    /// Whether it differs from other nodes with the same operands.
    pub fn is_distinct(self) -> bool {
        // SAFETY: it is a node.
        unsafe { shim::irlog_is_distinct(self.raw) }
    }

    pub fn as_value(self) -> Value<'m> {
        // SAFETY: the node is of that context.
        Value::new(unsafe { LLVMMetadataAsValue(self.context, self.raw) })
    }

    /// The operands of a plain tuple. The nodes of debug info are not opened.
    pub fn operands(self) -> Vec<MetadataOperand<'m>> {
        // SAFETY: the list has room for the count that LLVM gave, and each getter gets its own kind of operand.
        unsafe {
            if !matches!(LLVMGetMetadataKind(self.raw), LLVMMetadataKind::LLVMMDTupleMetadataKind) {
                return Vec::new();
            }
            let node = self.as_value().raw;
            let mut all = vec![std::ptr::null_mut(); LLVMGetMDNodeNumOperands(node) as usize];
            LLVMGetMDNodeOperands(node, all.as_mut_ptr());
            let operand = |raw| match Value::optional(raw) {
                None => MetadataOperand::Null,
                Some(value) if value.is(LLVMIsAMDString) => {
                    MetadataOperand::Text(shim::bytes(|length| LLVMGetMDString(raw, length)))
                }
                Some(value) => {
                    value.as_metadata().map_or(MetadataOperand::Constant(value), MetadataOperand::Node)
                }
            };
            all.into_iter().map(operand).collect()
        }
    }
}
