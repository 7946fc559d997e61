//! Handles that do not borrow their module.

use llvm_sys::core::*;

use crate::global::Function;
use crate::metadata::Metadata;
use crate::module::Module;
use crate::types::Type;
use crate::value::Value;

/// What lives as long as its module does.
#[derive(Clone, Copy, Debug)]
pub enum Lasting<'m> {
    /// Also a global, or inline assembly.
    Constant(Value<'m>),
    Type(Type<'m>),
    Metadata(Metadata<'m>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum Sort {
    Constant,
    Type,
    Metadata,
}

/// Only the module that made it can turn it back into a handle.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Kept {
    address: usize,
    module: u32,
    sort: Sort,
}

impl KeptLocals {
    pub fn count(&self) -> usize {
        self.addresses.len()
    }
}

/// The [`locals`](Function::locals) of a function. Only its module can turn them back into handles, and only until it is
/// edited.
pub struct KeptLocals {
    addresses: Vec<usize>,
    module: (u32, u64),
}

impl Module {
    /// Panics on a function of another module.
    pub fn keep_locals(&self, function: Function<'_>) -> KeptLocals {
        function.type_of().assert_in(self);
        let addresses = function.locals().into_iter().map(|local| local.raw.expose_provenance()).collect();
        KeptLocals { addresses, module: (self.serial, self.edits) }
    }

    /// Panics unless they were kept from this module as it is now.
    pub fn recall_local(&self, locals: &KeptLocals, position: usize) -> Value<'_> {
        assert!(locals.module == (self.serial, self.edits), "the locals are current");
        Value::new(std::ptr::with_exposed_provenance_mut(locals.addresses[position]))
    }

    /// Panics on what is of another module, and on a value that is not a constant.
    pub fn keep(&self, lasting: Lasting<'_>) -> Kept {
        let (sort, address) = match lasting {
            Lasting::Constant(value) => {
                assert!(value.is(LLVMIsAConstant) || value.is(LLVMIsAInlineAsm), "the value is a constant");
                value.type_of().assert_in(self);
                (Sort::Constant, value.raw.expose_provenance())
            }
            Lasting::Type(of) => {
                of.assert_in(self);
                (Sort::Type, of.raw.expose_provenance())
            }
            Lasting::Metadata(node) => {
                assert!(node.context == self.context(), "the node is of this module");
                (Sort::Metadata, node.raw.expose_provenance())
            }
        };
        Kept { address, module: self.serial, sort }
    }

    /// `None` if another module made it.
    pub fn recall(&self, kept: Kept) -> Option<Lasting<'_>> {
        let raw = std::ptr::with_exposed_provenance_mut::<u8>(kept.address);
        (kept.module == self.serial).then(|| match kept.sort {
            Sort::Constant => Lasting::Constant(Value::new(raw.cast())),
            Sort::Type => Lasting::Type(Type::new(raw.cast())),
            Sort::Metadata => Lasting::Metadata(Metadata::new(raw.cast(), self.context())),
        })
    }
}
