//! The facts that instructions have in common with constants.

use irlog_engine::Word;
use irlog_llvm::Opcode::{self, *};
use irlog_llvm::{FLAGS, Shape, Value};

use crate::Extractor;
use crate::schema::Schema;

/// Stands in a list of operands for a block.
pub(crate) const NOT_A_VALUE: Word = Word::MAX;

impl<'m> Extractor<'_, '_, 'm> {
    pub fn every_value(&mut self, value: Value<'m>, id: Word) {
        let of = self.type_id(value.type_of());
        let out = &mut self.all.out;
        out.add(Schema::value_type, [id, of]);
        let mut flags = if out.needs(Schema::flag) { value.flags() } else { 0 };
        while flags != 0 {
            let flag = out.keyword(FLAGS[flags.trailing_zeros() as usize]);
            out.add(Schema::flag, [id, flag]);
            flags &= flags - 1;
        }
        if out.needs(Schema::source_location)
            && let Some(at) = value.source_location()
        {
            out.add(Schema::source_location, [id, out.text(at.file), at.line.into(), at.column.into()]);
        }
        if self.needs_metadata() {
            self.attachments(value, id);
        }
    }

    pub fn operation(&mut self, value: Value<'m>, opcode: Option<Opcode>, id: Word, operands: &[Word]) {
        let out = &mut self.all.out;
        for (position, &operand) in (0..).zip(operands).filter(|(_, operand)| **operand != NOT_A_VALUE) {
            out.add(Schema::operand, [id, position, operand]);
        }
        if out.needs(Schema::pointer_operand) {
            let all = (0..).zip(value.operands().zip(operands));
            let pointers = all.filter(|(_, (operand, _))| operand.type_of().holds_pointers());
            pointers.for_each(|(position, (_, &operand))| {
                out.add(Schema::pointer_operand, [id, position, operand])
            });
        }
        let Some(opcode) = opcode else { return };
        let name = *self.all.opcodes[opcode as usize].get_or_insert_with(|| out.keyword(value.opcode_name()));
        out.add(Schema::opcode, [id, name]);
        match opcode {
            LLVMAdd | LLVMFAdd | LLVMSub | LLVMFSub | LLVMMul | LLVMFMul | LLVMUDiv | LLVMSDiv | LLVMFDiv
            | LLVMURem | LLVMSRem | LLVMFRem | LLVMShl | LLVMLShr | LLVMAShr | LLVMAnd | LLVMOr | LLVMXor => {
                out.add(Schema::binary, [id, name, operands[0], operands[1]]);
            }
            LLVMTrunc | LLVMZExt | LLVMSExt | LLVMFPToUI | LLVMFPToSI | LLVMUIToFP | LLVMSIToFP
            | LLVMFPTrunc | LLVMFPExt | LLVMPtrToInt | LLVMPtrToAddr | LLVMIntToPtr | LLVMBitCast
            | LLVMAddrSpaceCast => {
                out.add(Schema::cast, [id, name, operands[0]]);
            }
            LLVMGetElementPtr => self.gep(value, id, operands),
            _ => {}
        }
    }

    fn gep(&mut self, gep: Value<'m>, id: Word, operands: &[Word]) {
        let mut inside = gep.gep_source_type().expect("it is a getelementptr");
        let source = self.type_id(inside);
        let out = &mut self.all.out;
        out.add(Schema::gep_source_type, [id, source]);
        let (mut offset, mut terms): (Word, Word) = (0, 0);
        for (position, index) in gep.operands().enumerate().skip(1) {
            let outer = &self.types[&inside];
            let is_lane = position > 1 && matches!(outer.shape, Shape::Vector { .. });
            match &outer.shape {
                _ if position == 1 => {}
                Shape::Struct { fields } => {
                    let field = index
                        .first_element()
                        .unwrap_or(index)
                        .unsigned()
                        .expect("a field is chosen by a constant") as usize;
                    offset = offset.wrapping_add(outer.offsets[field]);
                    inside = fields[field];
                    continue;
                }
                Shape::Array { element, .. } | Shape::Vector { element, .. } => inside = *element,
                _ => unreachable!("a verified getelementptr indexes only into aggregates"),
            }
            let layout = self.types[&inside].layout.expect("a verified getelementptr steps over sized types");
            let scale = if is_lane { layout.size } else { layout.stride };
            match index.signed() {
                Some(count) if count == 0 || !layout.is_scalable => {
                    offset = offset.wrapping_add(scale.wrapping_mul(count as Word))
                }
                _ => {
                    let relation =
                        if layout.is_scalable { Schema::gep_scalable_term } else { Schema::gep_term };
                    out.add(relation, [id, terms, operands[position], scale]);
                    terms += 1;
                }
            }
        }
        let unused = 64 - self.types[&gep.type_of()].index_bits.clamp(1, 64);
        out.add(Schema::gep, [id, operands[0], ((offset << unused) as i64 >> unused) as Word, terms]);
    }
}
