//! The attributes of functions and of calls. A call does not include its callee's.

use std::marker::PhantomData;

use llvm_sys::core::*;
use llvm_sys::prelude::*;

use crate::module::Module;
use crate::shim;
use crate::types::Type;
use crate::value::Value;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Slot {
    Function,
    Return,
    Parameter(u32),
}

/// Equal attributes of one module are the same handle.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Attribute<'m> {
    raw: LLVMAttributeRef,
    module: PhantomData<&'m Module>,
}

#[derive(Clone, Debug)]
pub enum AttributeValue<'m> {
    /// 0 for an attribute that takes no value.
    Integer(u64),
    Text(&'m [u8]),
    Type(Type<'m>),
    /// Half-open. Ranges wider than 64 bits are left out.
    Ranges(Vec<[i64; 2]>),
}

impl<'m> Value<'m> {
    /// Empty unless the value is a function or a call.
    pub fn attributes(self, slot: Slot) -> impl Iterator<Item = Attribute<'m>> {
        let index = match slot {
            Slot::Function => u32::MAX,
            Slot::Return => 0,
            Slot::Parameter(index) => index + 1,
        };
        let has_attributes = [LLVMIsACallInst, LLVMIsAFunction, LLVMIsAInvokeInst, LLVMIsACallBrInst]
            .into_iter()
            .any(|test| self.is(test));
        let mut count = 0;
        let all = if has_attributes {
            // SAFETY: it is a function or a call, and attribute sets never change.
            unsafe { shim::slice(shim::irlog_attributes(self.raw, index, &mut count), count) }
        } else {
            &[]
        };
        all.iter().map(|&raw| Attribute { raw, module: PhantomData })
    }
}

impl<'m> Attribute<'m> {
    pub fn name(self) -> &'m [u8] {
        // SAFETY: the name lives as long as the attribute.
        unsafe { shim::bytes(|length| shim::irlog_attribute_name(self.raw, length)) }
    }

    pub fn value(self) -> AttributeValue<'m> {
        let raw = self.raw;
        // SAFETY: each getter gets its own kind of attribute, and the last takes any.
        unsafe {
            if LLVMIsEnumAttribute(raw) != 0 {
                AttributeValue::Integer(LLVMGetEnumAttributeValue(raw))
            } else if LLVMIsStringAttribute(raw) != 0 {
                AttributeValue::Text(shim::bytes(|length| LLVMGetStringAttributeValue(raw, length)))
            } else if LLVMIsTypeAttribute(raw) != 0 {
                AttributeValue::Type(Type::new(LLVMGetTypeAttributeValue(raw)))
            } else {
                let mut bounds = [0; 2];
                AttributeValue::Ranges(
                    (0..)
                        .map_while(|at| shim::irlog_attribute_range(raw, at, &mut bounds).then_some(bounds))
                        .collect(),
                )
            }
        }
    }
}
