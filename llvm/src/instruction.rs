//! Blocks and instructions. A getter that only some opcodes have gives nothing for the others.

use std::ops::Deref;

use llvm_sys::LLVMAtomicOrdering::{self, *};
pub use llvm_sys::LLVMOpcode as Opcode;
use llvm_sys::core::*;
use llvm_sys::prelude::*;

use self::Opcode::*;
use crate::global::{Function, Global};
use crate::shim;
use crate::types::Type;
use crate::value::Value;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Block<'m>(pub(crate) Value<'m>);

impl<'m> Deref for Block<'m> {
    type Target = Value<'m>;

    fn deref(&self) -> &Value<'m> {
        &self.0
    }
}

impl<'m> Block<'m> {
    pub(crate) fn new(raw: LLVMBasicBlockRef) -> Self {
        // A block is a value, at the same address.
        Self(Value::new(raw.cast()))
    }

    pub fn instructions(self) -> impl Iterator<Item = Instruction<'m>> {
        // SAFETY: it is a block, and the borrow keeps it unchanged.
        unsafe { shim::list(LLVMGetFirstInstruction(self.raw.cast()), LLVMGetNextInstruction) }
            .map(Instruction::new)
    }

    /// Whether a `blockaddress` names it.
    pub fn has_address_taken(self) -> bool {
        // SAFETY: it is a block.
        unsafe { shim::irlog_has_address_taken(self.raw) }
    }

    /// A block appears once for each edge to it.
    pub fn successors(self) -> impl Iterator<Item = Block<'m>> {
        // SAFETY: in a verified module every block has a terminator.
        let (last, count) = unsafe {
            let last = LLVMGetBasicBlockTerminator(self.raw.cast());
            (last, LLVMGetNumSuccessors(last))
        };
        // SAFETY: the index is in range.
        (0..count).map(move |index| Block::new(unsafe { LLVMGetSuccessor(last, index) }))
    }

    pub fn function(self) -> Function<'m> {
        // SAFETY: in a verified module every block is in a function.
        Function(Global(Value::new(unsafe { LLVMGetBasicBlockParent(self.raw.cast()) })))
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Instruction<'m> {
    value: Value<'m>,
    opcode: Opcode,
}

impl<'m> Deref for Instruction<'m> {
    type Target = Value<'m>;

    fn deref(&self) -> &Value<'m> {
        &self.value
    }
}

fn ordering_name(ordering: LLVMAtomicOrdering) -> Option<&'static str> {
    Some(match ordering {
        LLVMAtomicOrderingNotAtomic => return None,
        LLVMAtomicOrderingUnordered => "unordered",
        LLVMAtomicOrderingMonotonic => "monotonic",
        LLVMAtomicOrderingAcquire => "acquire",
        LLVMAtomicOrderingRelease => "release",
        LLVMAtomicOrderingAcquireRelease => "acq_rel",
        LLVMAtomicOrderingSequentiallyConsistent => "seq_cst",
    })
}

impl<'m> Instruction<'m> {
    pub(crate) fn new(raw: LLVMValueRef) -> Self {
        // SAFETY: it is an instruction.
        Self { value: Value::new(raw), opcode: unsafe { LLVMGetInstructionOpcode(raw) } }
    }

    pub fn opcode(self) -> Opcode {
        self.opcode
    }

    pub fn is_terminator(self) -> bool {
        matches!(
            self.opcode,
            LLVMRet
                | LLVMBr
                | LLVMSwitch
                | LLVMIndirectBr
                | LLVMInvoke
                | LLVMUnreachable
                | LLVMCallBr
                | LLVMResume
                | LLVMCleanupRet
                | LLVMCatchRet
                | LLVMCatchSwitch
        )
    }

    /// As LLVM's printers show one instruction: indented, and with metadata numbered within its function. It takes
    /// time for the whole function.
    pub fn standalone_text(self) -> String {
        // SAFETY: it takes any instruction, and without slots makes its own.
        shim::text(|sink| unsafe { shim::irlog_print_instruction(self.raw, std::ptr::null_mut(), sink) })
    }

    pub fn block(self) -> Block<'m> {
        // SAFETY: in a verified module every instruction is in a block.
        Block::new(unsafe { LLVMGetInstructionParent(self.raw) })
    }

    /// Applies `getter` if the opcode is one of `opcodes`, which are those that LLVM defines it for.
    fn get<T>(self, opcodes: &[Opcode], getter: unsafe extern "C" fn(LLVMValueRef) -> T) -> Option<T> {
        // SAFETY: the instruction is of a kind that the getter takes.
        opcodes.contains(&self.opcode).then(|| unsafe { getter(self.raw) })
    }

    const CALLS: &'static [Opcode] = &[LLVMCall, LLVMInvoke, LLVMCallBr];

    pub fn alignment(self) -> Option<u32> {
        self.get(&[LLVMAlloca, LLVMLoad, LLVMStore, LLVMAtomicRMW, LLVMAtomicCmpXchg], LLVMGetAlignment)
    }

    /// For `cmpxchg`, the one on success.
    pub fn ordering(self) -> Option<&'static str> {
        let plain = self.get(&[LLVMLoad, LLVMStore, LLVMAtomicRMW, LLVMFence], LLVMGetOrdering);
        ordering_name(plain.or(self.get(&[LLVMAtomicCmpXchg], LLVMGetCmpXchgSuccessOrdering))?)
    }

    pub fn failure_ordering(self) -> Option<&'static str> {
        ordering_name(self.get(&[LLVMAtomicCmpXchg], LLVMGetCmpXchgFailureOrdering)?)
    }

    /// Empty for the whole system.
    pub fn sync_scope(self) -> String {
        // SAFETY: it takes any instruction.
        shim::text(|sink| unsafe { shim::irlog_sync_scope(self.raw, sink) })
    }

    /// The predicate of a comparison, or the operation of an `atomicrmw`.
    pub fn operation(self) -> String {
        // SAFETY: it takes any value.
        shim::text(|sink| unsafe { shim::irlog_operation(self.raw, sink) })
    }

    pub fn allocated_type(self) -> Option<Type<'m>> {
        self.get(&[LLVMAlloca], LLVMGetAllocatedType).map(Type::new)
    }

    /// The arguments are a call's first operands, and the callee is its last.
    pub fn argument_count(self) -> Option<u32> {
        self.get(Self::CALLS, LLVMGetNumArgOperands)
    }

    /// The function that a call names, whatever its signature.
    pub fn callee(self) -> Option<Function<'m>> {
        Value::new(self.get(Self::CALLS, LLVMGetCalledValue)?).as_global()?.as_function()
    }

    pub fn is_volatile(self) -> bool {
        self.get(&[LLVMLoad, LLVMStore, LLVMAtomicRMW, LLVMAtomicCmpXchg], LLVMGetVolatile)
            .is_some_and(|it| it != 0)
    }

    pub fn called_type(self) -> Option<Type<'m>> {
        self.get(Self::CALLS, LLVMGetCalledFunctionType).map(Type::new)
    }

    pub fn calling_convention(self) -> Option<u32> {
        self.get(Self::CALLS, LLVMGetInstructionCallConv)
    }

    /// The tag of each operand bundle, and how many operands it has. They follow the arguments.
    pub fn bundles(self) -> impl Iterator<Item = (String, u32)> {
        // SAFETY: the index is in range, and the copy of the bundle is read before it is freed.
        (0..self.get(Self::CALLS, LLVMGetNumOperandBundles).unwrap_or(0)).map(move |index| unsafe {
            let bundle = LLVMGetOperandBundleAtIndex(self.raw, index);
            let tag = String::from_utf8_lossy(shim::bytes(|length| LLVMGetOperandBundleTag(bundle, length)))
                .into_owned();
            let count = LLVMGetNumOperandBundleArgs(bundle);
            LLVMDisposeOperandBundle(bundle);
            (tag, count)
        })
    }

    /// The block for each operand of a phi.
    pub fn incoming_blocks(self) -> impl Iterator<Item = Block<'m>> {
        // SAFETY: the index is in range.
        (0..self.get(&[LLVMPHI], LLVMCountIncoming).unwrap_or(0))
            .map(move |index| Block::new(unsafe { LLVMGetIncomingBlock(self.raw, index) }))
    }

    /// The value for each successor of a switch but the first, which is its default.
    pub fn case_values(self) -> impl Iterator<Item = Value<'m>> {
        // SAFETY: the index is in range.
        (1..self.get(&[LLVMSwitch], LLVMGetNumSuccessors).unwrap_or(0))
            .map(move |index| Value::new(unsafe { LLVMGetSwitchCaseValue(self.raw, index) }))
    }

    /// The path of an `extractvalue` or `insertvalue`.
    pub fn indices(self) -> &'m [u32] {
        let opcodes = &[LLVMExtractValue, LLVMInsertValue];
        let indices = self.get(opcodes, LLVMGetIndices).zip(self.get(opcodes, LLVMGetNumIndices));
        // SAFETY: they live as long as the instruction.
        indices.map_or(&[], |(start, count)| unsafe { shim::slice(start, count as usize) })
    }

    /// The lanes that a `shufflevector` selects; -1 is poison.
    pub fn shuffle_mask(self) -> impl Iterator<Item = i32> {
        // SAFETY: the index is in range.
        (0..self.get(&[LLVMShuffleVector], LLVMGetNumMaskElements).unwrap_or(0))
            .map(move |lane| unsafe { LLVMGetMaskValue(self.raw, lane) })
    }
}
