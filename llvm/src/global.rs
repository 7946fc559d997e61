//! Functions, global variables, aliases and ifuncs.

use std::ffi::{CStr, c_void};
use std::ops::Deref;

use llvm_sys::core::*;
use llvm_sys::prelude::*;
use llvm_sys::{LLVMLinkage, LLVMVisibility};

use crate::instruction::Block;
use crate::shim::{self, Sink};
use crate::types::Type;
use crate::value::Value;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum GlobalKind {
    Function,
    Variable,
    Alias,
    IFunc,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Global<'m>(pub(crate) Value<'m>);

impl<'m> Deref for Global<'m> {
    type Target = Value<'m>;

    fn deref(&self) -> &Value<'m> {
        &self.0
    }
}

impl<'m> Value<'m> {
    pub fn as_global(self) -> Option<Global<'m>> {
        self.is(LLVMIsAGlobalValue).then_some(Global(self))
    }

    /// Of a `blockaddress`: its function, and how many blocks before its own have their address taken.
    pub fn block_address(self) -> Option<(Function<'m>, u32)> {
        // SAFETY: the value is a `blockaddress`.
        self.is(LLVMIsABlockAddress).then(|| unsafe {
            (
                Function(Global(Value::new(LLVMGetBlockAddressFunction(self.raw)))),
                shim::irlog_block_address_rank(self.raw),
            )
        })
    }
}

impl<'m> Global<'m> {
    pub fn kind(self) -> GlobalKind {
        match () {
            () if self.is(LLVMIsAFunction) => GlobalKind::Function,
            () if self.is(LLVMIsAGlobalVariable) => GlobalKind::Variable,
            () if self.is(LLVMIsAGlobalAlias) => GlobalKind::Alias,
            () => GlobalKind::IFunc,
        }
    }

    pub fn as_function(self) -> Option<Function<'m>> {
        self.is(LLVMIsAFunction).then_some(Function(self))
    }

    pub fn is_definition(self) -> bool {
        // SAFETY: it is a global.
        unsafe { LLVMIsDeclaration(self.raw) == 0 }
    }

    pub fn is_constant_variable(self) -> bool {
        // SAFETY: it is a variable.
        self.is(LLVMIsAGlobalVariable) && unsafe { LLVMIsGlobalConstant(self.raw) } != 0
    }

    pub fn linkage(self) -> &'static str {
        // SAFETY: it is a global.
        match unsafe { LLVMGetLinkage(self.raw) } {
            LLVMLinkage::LLVMAvailableExternallyLinkage => "available_externally",
            LLVMLinkage::LLVMLinkOnceAnyLinkage => "linkonce",
            LLVMLinkage::LLVMLinkOnceODRLinkage => "linkonce_odr",
            LLVMLinkage::LLVMWeakAnyLinkage => "weak",
            LLVMLinkage::LLVMWeakODRLinkage => "weak_odr",
            LLVMLinkage::LLVMAppendingLinkage => "appending",
            LLVMLinkage::LLVMInternalLinkage => "internal",
            LLVMLinkage::LLVMPrivateLinkage => "private",
            LLVMLinkage::LLVMExternalWeakLinkage => "extern_weak",
            LLVMLinkage::LLVMCommonLinkage => "common",
            _ => "external",
        }
    }

    pub fn visibility(self) -> &'static str {
        // SAFETY: it is a global.
        match unsafe { LLVMGetVisibility(self.raw) } {
            LLVMVisibility::LLVMDefaultVisibility => "default",
            LLVMVisibility::LLVMHiddenVisibility => "hidden",
            LLVMVisibility::LLVMProtectedVisibility => "protected",
        }
    }

    pub fn section(self) -> Option<String> {
        // SAFETY: it is a global, and the name is null or a C string.
        let name = unsafe { LLVMGetSection(self.raw).as_ref().map(|start| CStr::from_ptr(start)) };
        name.filter(|name| !name.is_empty()).map(|name| name.to_string_lossy().into_owned())
    }

    /// The name of its comdat.
    pub fn comdat(self) -> Option<&'m [u8]> {
        // SAFETY: it is a global, and the module owns the name.
        let name = unsafe { shim::bytes(|length| shim::irlog_comdat_name(self.raw, length)) };
        (!name.is_empty()).then_some(name)
    }

    pub fn alignment(self) -> Option<u32> {
        // SAFETY: variables and functions have one.
        let bytes = matches!(self.kind(), GlobalKind::Variable | GlobalKind::Function)
            .then(|| unsafe { LLVMGetAlignment(self.raw) });
        bytes.filter(|&bytes| bytes != 0)
    }

    /// The type of what it points to.
    pub fn value_type(self) -> Type<'m> {
        // SAFETY: it is a global.
        Type::new(unsafe { LLVMGlobalGetValueType(self.raw) })
    }

    /// A variable's initialiser, an alias's target, an ifunc's resolver, or a function's personality.
    pub fn referent(self) -> Option<Value<'m>> {
        // SAFETY: each getter gets its own kind of global.
        Value::optional(unsafe {
            match self.kind() {
                GlobalKind::Variable => LLVMGetInitializer(self.raw),
                GlobalKind::Alias => LLVMAliasGetAliasee(self.raw),
                GlobalKind::IFunc => LLVMGetGlobalIFuncResolver(self.raw),
                GlobalKind::Function if LLVMHasPersonalityFn(self.raw) != 0 => LLVMGetPersonalityFn(self.raw),
                GlobalKind::Function => std::ptr::null_mut(),
            }
        })
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Function<'m>(pub(crate) Global<'m>);

impl<'m> Deref for Function<'m> {
    type Target = Global<'m>;

    fn deref(&self) -> &Global<'m> {
        &self.0
    }
}

impl<'m> Function<'m> {
    pub fn parameter_count(self) -> u32 {
        // SAFETY: it is a function.
        unsafe { LLVMCountParams(self.raw) }
    }

    pub fn arguments(self) -> impl Iterator<Item = Value<'m>> {
        // SAFETY: the index is in range.
        (0..self.parameter_count()).map(move |index| Value::new(unsafe { LLVMGetParam(self.raw, index) }))
    }

    /// The entry block is first.
    pub fn blocks(self) -> impl Iterator<Item = Block<'m>> {
        // SAFETY: it is a function, and the borrow keeps it unchanged.
        unsafe { shim::list(LLVMGetFirstBasicBlock(self.raw), LLVMGetNextBasicBlock) }.map(Block::new)
    }

    /// The arguments, and then each block followed by its instructions. A declaration has none.
    pub fn locals(self) -> Vec<Value<'m>> {
        let mut locals: Vec<Value<'m>> = self.arguments().filter(|_| self.is_definition()).collect();
        for block in self.blocks() {
            locals.push(*block);
            // SAFETY: the list is followed with its own function, and the borrow keeps it unchanged.
            let instructions =
                unsafe { shim::list(LLVMGetFirstInstruction(block.raw.cast()), LLVMGetNextInstruction) };
            locals.extend(instructions.map(Value::new));
        }
        locals
    }

    pub fn prefix_data(self) -> Option<Value<'m>> {
        // SAFETY: it is a function, and the getter runs only if it has the data.
        unsafe { (LLVMHasPrefixData(self.raw) != 0).then(|| Value::new(LLVMGetPrefixData(self.raw))) }
    }

    pub fn prologue_data(self) -> Option<Value<'m>> {
        // SAFETY: it is a function, and the getter runs only if it has the data.
        unsafe { (LLVMHasPrologueData(self.raw) != 0).then(|| Value::new(LLVMGetPrologueData(self.raw))) }
    }

    pub fn calling_convention(self) -> u32 {
        // SAFETY: it is a function.
        unsafe { LLVMGetFunctionCallConv(self.raw) }
    }

    /// The name of the intrinsic, without the types that it is overloaded on.
    pub fn intrinsic(self) -> Option<&'static [u8]> {
        // SAFETY: it is a function.
        let id = unsafe { LLVMGetIntrinsicID(self.raw) };
        // SAFETY: the id is LLVM's own, and the names are static.
        (id != 0).then(|| unsafe { shim::bytes(|length| shim::irlog_intrinsic_name(id, length)) })
    }

    /// The function's IR, with what `annotate` returns at the start of each block and before each instruction.
    pub fn annotated<F: FnMut(Value<'m>) -> Option<String>>(self, mut annotate: F) -> String {
        unsafe extern "C" fn call<'m, F: FnMut(Value<'m>) -> Option<String>>(
            state: *mut c_void,
            value: LLVMValueRef,
            out: Sink,
        ) {
            // SAFETY: `state` is the closure below, and `out` is valid during this call.
            unsafe {
                if let Some(text) = (*state.cast::<F>())(Value::new(value)) {
                    (out.append)(out.buffer, text.as_ptr().cast(), text.len());
                }
            }
        }
        // SAFETY: it is a function, and the closure outlives the call.
        shim::text(|sink| unsafe {
            shim::irlog_print_function(self.raw, (&raw mut annotate).cast(), call::<F>, sink)
        })
    }
}
