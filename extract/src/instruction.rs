//! The facts of each kind of instruction.

use irlog_engine::Word;
use irlog_llvm::Opcode::*;
use irlog_llvm::{Frame, Instruction};

use crate::Extractor;
use crate::operation::NOT_A_VALUE;
use crate::schema::Schema;

impl<'m> Extractor<'_, '_, 'm> {
    pub fn instruction(&mut self, inst: Instruction<'m>, id: Word) {
        let mut operands = std::mem::take(&mut self.operands);
        operands.clear();
        operands.extend(inst.operands().map(|operand| match self.locals.get(&operand) {
            Some(_) if inst.is_terminator() && operand.as_block().is_some() => NOT_A_VALUE,
            Some(&local) => local,
            None => self.constant(operand),
        }));
        self.every_value(*inst, id);
        self.operation(*inst, Some(inst.opcode()), id, &operands);
        let out = &mut self.all.out;
        let operation = |relation| if out.needs(relation) { out.heap.symbol(&inst.operation()) } else { 0 };
        match (inst.opcode(), &operands[..]) {
            (LLVMLoad, &[pointer]) => out.add(Schema::load, [id, pointer]),
            (LLVMStore, &[value, pointer]) => out.add(Schema::store, [id, value, pointer]),
            (LLVMAtomicRMW, &[pointer, value]) => {
                out.add(Schema::atomicrmw, [id, operation(Schema::atomicrmw), pointer, value])
            }
            (LLVMAtomicCmpXchg, &[pointer, expected, new]) => {
                out.add(Schema::cmpxchg, [id, pointer, expected, new])
            }
            (LLVMICmp | LLVMFCmp, &[left, right]) => {
                out.add(Schema::compare, [id, operation(Schema::compare), left, right])
            }
            (LLVMSelect, &[condition, a, b]) => out.add(Schema::select, [id, condition, a, b]),
            (LLVMRet, &[value]) => out.add(Schema::return_value, [id, value]),
            (LLVMAlloca, &[count]) => {
                let of = self.type_id(inst.allocated_type().expect("it is an alloca"));
                self.all.out.add(Schema::alloca, [id, of, count]);
            }
            (LLVMPHI, values) => {
                let incoming = inst.incoming_blocks().zip(values);
                incoming.for_each(|(pred, &value)| {
                    out.add_repeatable(Schema::phi, [id, self.locals[&*pred], value])
                });
            }
            (LLVMExtractValue | LLVMInsertValue, _) => {
                (0..).zip(inst.indices()).for_each(|(position, &index)| {
                    out.add(Schema::aggregate_index, [id, position, index.into()])
                });
            }
            (LLVMShuffleVector, _) => {
                (0..)
                    .zip(inst.shuffle_mask())
                    .for_each(|(position, lane)| out.add(Schema::shuffle_mask, [id, position, lane as Word]));
            }
            (LLVMCall | LLVMInvoke | LLVMCallBr, _) => self.call(inst, id, &operands),
            _ => {}
        }
        self.targets(inst, id, &operands);
        self.access(inst, id);
        self.debug_info(inst, id);
        self.operands = operands;
    }

    fn targets(&mut self, inst: Instruction<'m>, id: Word, operands: &[Word]) {
        let target = |position: usize| {
            self.locals[&*inst.block().successors().nth(position).expect("the successor exists")]
        };
        let out = &mut self.all.out;
        match (inst.opcode(), operands) {
            (LLVMBr, &[condition, _, _]) if out.needs(Schema::branch) => {
                out.add(Schema::branch, [id, condition, target(0), target(1)])
            }
            (LLVMInvoke, _) => out.add(Schema::invoke, [id, target(0), target(1)]),
            (LLVMSwitch, &[value, ..]) => {
                out.add(Schema::switch, [id, value, target(0)]);
                for (value, block) in inst.case_values().zip(inst.block().successors().skip(1)) {
                    let value = self.constant(value);
                    self.all.out.add(Schema::switch_case, [id, value, self.locals[&*block]]);
                }
            }
            _ => {}
        }
    }

    fn access(&mut self, inst: Instruction<'m>, id: Word) {
        let out = &mut self.all.out;
        if out.needs(Schema::alignment) {
            inst.alignment().inspect(|&bytes| out.add(Schema::alignment, [id, bytes.into()]));
        }
        if let Some(ordering) = inst.ordering().map(|ordering| out.keyword(ordering)) {
            out.add(Schema::atomic, [id, ordering, out.heap.symbol(&inst.sync_scope())]);
            let on_failure = inst.failure_ordering().map(|ordering| out.keyword(ordering));
            on_failure.inspect(|&ordering| out.add(Schema::failure_ordering, [id, ordering]));
        }
    }

    fn debug_info(&mut self, inst: Instruction<'m>, id: Word) {
        let out = &mut self.all.out;
        if out.needs(Schema::source_frame) {
            for (depth, Frame { function, location: at }) in (0..).zip(inst.frames()) {
                let row =
                    [id, depth, out.text(function), out.text(at.file), at.line.into(), at.column.into()];
                out.add(Schema::source_frame, row);
            }
        }
        if out.needs(Schema::source_variable) {
            for (value, name) in inst.variables() {
                self.locals
                    .get(&value)
                    .inspect(|&&local| out.add_repeatable(Schema::source_variable, [local, out.text(name)]));
            }
        }
    }

    fn call(&mut self, inst: Instruction<'m>, id: Word, operands: &[Word]) {
        let is_call = "it is a call";
        let (arguments, signature) =
            (inst.argument_count().expect(is_call), self.type_id(inst.called_type().expect(is_call)));
        let out = &mut self.all.out;
        out.add(Schema::call, [id, *operands.last().expect(is_call)]);
        out.add(Schema::call_type, [id, signature]);
        out.add(Schema::calling_convention, [id, inst.calling_convention().expect(is_call).into()]);
        let mut operands = (0..).zip(operands);
        operands
            .by_ref()
            .take(arguments as usize)
            .for_each(|(position, &value)| out.add(Schema::call_argument, [id, position, value]));
        for (tag, count) in inst.bundles() {
            let tag = out.heap.symbol(&tag);
            out.add_repeatable(Schema::bundle, [id, tag]);
            operands
                .by_ref()
                .take(count as usize)
                .for_each(|(position, &value)| out.add(Schema::bundle_operand, [id, position, tag, value]));
        }
        self.attributes(*inst, id, arguments);
    }
}
