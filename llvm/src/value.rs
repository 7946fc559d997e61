//! What every value has, and what constants have.

use std::ffi::CStr;
use std::fmt::Write;
use std::marker::PhantomData;

use llvm_sys::LLVMValueKind::*;
use llvm_sys::core::*;
use llvm_sys::prelude::*;

use crate::instruction::{Block, Instruction, Opcode};
use crate::module::Module;
use crate::shim;
use crate::types::Type;

/// The keywords that a value either has or lacks, by their bit in [`Value::flags`].
/// `interposable` and `exact_definition` follow from a global's linkage, and `eh-asynch` from a function's module.
pub const FLAGS: [&str; 29] = [
    "nsw",
    "nuw",
    "exact",
    "disjoint",
    "nneg",
    "inbounds",
    "nusw",
    "samesign",
    "volatile",
    "weak",
    "tail",
    "musttail",
    "notail",
    "cleanup",
    "nnan",
    "ninf",
    "nsz",
    "arcp",
    "contract",
    "afn",
    "reassoc",
    "constant",
    "externally_initialized",
    "thread_local",
    "dso_local",
    "unnamed_addr",
    "interposable",
    "exact_definition",
    "eh-asynch",
];

/// `raw` is never null, and is live for `'m`. Every call into LLVM on a handle relies on that.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Value<'m> {
    pub(crate) raw: LLVMValueRef,
    module: PhantomData<&'m Module>,
}

impl<'m> Value<'m> {
    pub(crate) fn new(raw: LLVMValueRef) -> Self {
        Self::optional(raw).expect("LLVM returns a value")
    }

    pub(crate) fn optional(raw: LLVMValueRef) -> Option<Self> {
        (!raw.is_null()).then_some(Self { raw, module: PhantomData })
    }

    /// For other bindings to LLVM. They must leave it unchanged.
    pub fn as_raw(self) -> LLVMValueRef {
        self.raw
    }

    /// Applies one of LLVM's `LLVMIsA...` functions.
    pub(crate) fn is(self, test: unsafe extern "C" fn(LLVMValueRef) -> LLVMValueRef) -> bool {
        // SAFETY: those take any value.
        !unsafe { test(self.raw) }.is_null()
    }

    /// Empty for an unnamed value.
    pub fn name(self) -> &'m [u8] {
        // SAFETY: the name lives as long as the value.
        unsafe { shim::bytes(|length| LLVMGetValueName2(self.raw, length)) }
    }

    pub fn type_of(self) -> Type<'m> {
        // SAFETY: every value has a type.
        Type::new(unsafe { LLVMTypeOf(self.raw) })
    }

    pub fn as_instruction(self) -> Option<Instruction<'m>> {
        self.is(LLVMIsAInstruction).then(|| Instruction::new(self.raw))
    }

    pub fn as_block(self) -> Option<Block<'m>> {
        self.is(LLVMIsABasicBlock).then_some(Block(self))
    }

    /// The operands of an instruction or of a constant that is not a global. A branch's blocks are among them.
    pub fn operands(self) -> impl ExactSizeIterator<Item = Value<'m>> {
        let has_operands =
            self.is(LLVMIsAInstruction) || self.is(LLVMIsAConstant) && !self.is(LLVMIsAGlobalValue);
        // SAFETY: it is a user.
        let count = if has_operands { unsafe { LLVMGetNumOperands(self.raw) as u32 } } else { 0 };
        // SAFETY: the index is in range.
        (0..count).map(move |index| Value::new(unsafe { LLVMGetOperand(self.raw, index) }))
    }

    /// The opcode of an instruction or a constant expression.
    pub fn opcode(self) -> Option<Opcode> {
        // SAFETY: it has just been seen to be a constant expression.
        let of_constant = || self.is(LLVMIsAConstantExpr).then(|| unsafe { LLVMGetConstOpcode(self.raw) });
        self.as_instruction().map(Instruction::opcode).or_else(of_constant)
    }

    /// The keyword of [`Value::opcode`].
    pub fn opcode_name(self) -> &'static str {
        // SAFETY: it takes any value, and returns a string literal.
        unsafe { CStr::from_ptr(shim::irlog_opcode_name(self.raw)) }.to_str().unwrap_or_default()
    }

    pub fn flags(self) -> u32 {
        // SAFETY: it takes any value.
        unsafe { shim::irlog_flags(self.raw) }
    }

    /// The type that a `getelementptr` indexes into.
    pub fn gep_source_type(self) -> Option<Type<'m>> {
        // SAFETY: it is a GEP.
        (self.opcode() == Some(Opcode::LLVMGetElementPtr))
            .then(|| Type::new(unsafe { LLVMGetGEPSourceElementType(self.raw) }))
    }

    /// A word for the sort of a value that belongs to no function.
    pub fn constant_kind(self) -> &'static str {
        // SAFETY: it takes any value.
        match unsafe { LLVMGetValueKind(self.raw) } {
            LLVMFunctionValueKind => "function",
            LLVMGlobalVariableValueKind => "variable",
            LLVMGlobalAliasValueKind => "alias",
            LLVMGlobalIFuncValueKind => "ifunc",
            LLVMConstantIntValueKind => "integer",
            LLVMConstantFPValueKind => "float",
            LLVMConstantPointerNullValueKind => "null",
            LLVMConstantAggregateZeroValueKind => "zeroinitializer",
            LLVMUndefValueValueKind => "undef",
            LLVMPoisonValueKind => "poison",
            LLVMConstantExprValueKind => "expression",
            LLVMConstantArrayValueKind | LLVMConstantStructValueKind | LLVMConstantVectorValueKind => {
                "aggregate"
            }
            LLVMConstantDataArrayValueKind | LLVMConstantDataVectorValueKind => "data",
            LLVMBlockAddressValueKind => "blockaddress",
            LLVMInlineAsmValueKind => "asm",
            LLVMMetadataAsValueValueKind => "metadata",
            _ => "other",
        }
    }

    fn integer(self, is_signed: bool) -> Option<u64> {
        let mut result = 0;
        // SAFETY: it takes any value.
        unsafe { shim::irlog_integer(self.raw, is_signed, &mut result) }.then_some(result)
    }

    /// A scalar integer constant, sign-extended, if it fits.
    pub fn signed(self) -> Option<i64> {
        self.integer(true).map(|bits| bits as i64)
    }

    /// A scalar integer constant, zero-extended, if it fits.
    pub fn unsigned(self) -> Option<u64> {
        self.integer(false)
    }

    /// A floating-point constant, if a double holds it exactly.
    pub fn float(self) -> Option<f64> {
        let mut is_inexact = 0;
        // SAFETY: it has just been seen to be such a constant.
        let value =
            self.is(LLVMIsAConstantFP).then(|| unsafe { LLVMConstRealGetDouble(self.raw, &mut is_inexact) });
        value.filter(|_| is_inexact == 0)
    }

    /// The template of inline assembly.
    pub fn assembly(self) -> Option<&'m [u8]> {
        let mut length = 0;
        // SAFETY: it has just been seen to be assembly, which the context keeps.
        self.is(LLVMIsAInlineAsm).then(|| unsafe {
            let start = LLVMGetInlineAsmAsmString(self.raw, &mut length);
            shim::slice(start.cast(), length)
        })
    }

    /// The first lane of a constant vector.
    pub fn first_element(self) -> Option<Value<'m>> {
        (self.is(LLVMIsAConstant) && self.type_of().is_vector())
            // SAFETY: it is a constant vector, and LLVM returns null where it knows no element.
            .then(|| Value::optional(unsafe { LLVMGetAggregateElement(self.raw, 0) }))?
    }

    /// The elements of a constant of kind "data", in the host's byte order. Otherwise empty.
    pub fn data(self) -> &'m [u8] {
        // SAFETY: it takes any value, and the data lives as long as the value.
        unsafe { shim::bytes(|length| shim::irlog_constant_bytes(self.raw, length)) }
    }
}

/// Appends a name as the IR spells it after `%` or `@`.
pub fn quoted_name(name: &[u8], out: &mut String) {
    let is_plain = |byte: &u8| byte.is_ascii_alphanumeric() || b"-._$".contains(byte);
    if name.iter().all(is_plain) && !name.first().is_some_and(u8::is_ascii_digit) {
        return out.extend(name.iter().map(|&byte| char::from(byte)));
    }
    out.push('"');
    for &byte in name {
        match byte {
            b'\\' => out.push_str("\\\\"),
            b' '..=b'~' if byte != b'"' => out.push(char::from(byte)),
            _ => write!(out, "\\{byte:02X}").expect("a string takes any text"),
        }
    }
    out.push('"');
}
