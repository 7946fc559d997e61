//! The alias and mod/ref questions of one function, numbered so that an answer to each fits an array of bytes.

use std::ops::Range;

use irlog_llvm::{Instruction, Opcode, Type, Value};
use rustc_hash::FxHashSet;

use crate::{Body, Position};

/// An answer has a bit for each thing that it leaves possible.
pub mod answer {
    pub const APART: u8 = 1;
    pub const SAME_START: u8 = 2;
    /// They overlap, and start at different addresses.
    pub const SHIFTED: u8 = 4;
    pub const MAY_ALIAS: u8 = APART | SAME_START | SHIFTED;

    pub const READS: u8 = 1;
    pub const WRITES: u8 = 2;

    /// Beside those: LLVM met a limit that cannot be lifted.
    pub const GAVE_UP: u8 = 128;
}

pub struct Pairs {
    /// The loads, stores and atomics, without those that repeat an earlier one's opcode, pointer, type and alias metadata.
    pub accesses: Vec<Position>,
    pub rows: Rows,
    /// How many questions were left out, to stay within the limit.
    pub not_asked: usize,
    /// By position.
    row_numbers: Vec<Option<u32>>,
}

/// One row for each access, in their order, and then one for each call.
pub struct Rows(Vec<Row>);

/// The questions about one access or call.
#[derive(Clone)]
pub struct Row {
    pub subject: Position,
    pub is_call: bool,
    /// It is asked about these of [`Pairs::accesses`].
    pub others: Range<usize>,
    /// The number of its first question.
    pub first: usize,
}

impl Row {
    /// The number of each question, with the other access.
    pub fn questions(&self) -> impl Iterator<Item = (usize, usize)> + use<> {
        (self.first..).zip(self.others.clone())
    }

    pub fn question(&self, other: usize) -> Option<usize> {
        self.others.contains(&other).then(|| self.first + other - self.others.start)
    }
}

impl std::ops::Deref for Rows {
    type Target = [Row];

    fn deref(&self) -> &[Row] {
        &self.0
    }
}

impl Rows {
    pub fn questions(&self) -> usize {
        self.last().map_or(0, |row| row.first + row.others.len())
    }

    /// The row of a question, and its other access.
    pub fn find(&self, question: usize) -> (&Row, usize) {
        let row = &self[self.partition_point(|row| row.first <= question) - 1];
        (row, row.others.start + question - row.first)
    }

    /// The question about the subjects of two rows, in either order.
    pub fn between(&self, a: usize, b: usize) -> Option<usize> {
        self[a.max(b)].question(a.min(b))
    }
}

impl Pairs {
    /// Each access with each one before it, and each call with each access. Where those would be more than `limit`, each
    /// is paired only with the nearest.
    pub fn of<'m>(body: &Body<'m>, limit: usize) -> Self {
        let mut seen = FxHashSet::default();
        let is_new = |&(_, inst): &(Position, Instruction<'m>)| {
            accessed(inst)
                .is_some_and(|place| seen.insert((inst.opcode() as u8, place, inst.alias_metadata())))
        };
        let accesses: Vec<Position> = body.instructions().filter(is_new).map(|it| it.0).collect();
        let calls = body.instructions().filter(|(_, inst)| inst.argument_count().is_some());
        let (calls, count) = (calls.map(|it| it.0).collect::<Vec<Position>>(), accesses.len());
        let all = count * count.saturating_sub(1) / 2 + calls.len() * count;
        let width = if all <= limit { count } else { (limit / (count + calls.len())).min(count) };
        let of_accesses =
            accesses.iter().enumerate().map(|(at, &access)| (access, false, at.saturating_sub(width)..at));
        let of_calls = calls.iter().map(|&call| {
            let start = accesses
                .partition_point(|&access| access < call)
                .saturating_sub(width / 2)
                .min(count - width);
            (call, true, start..start + width)
        });
        let mut asked = 0;
        let row = |(subject, is_call, others): (Position, bool, Range<usize>)| {
            asked += others.len();
            Row { subject, is_call, first: asked - others.len(), others }
        };
        let rows = Rows(of_accesses.chain(of_calls).map(row).collect());
        let mut row_numbers = vec![None; body.locals.len()];
        (0..).zip(rows.iter()).for_each(|(number, row)| row_numbers[row.subject as usize] = Some(number));
        Self { accesses, rows, not_asked: all - asked, row_numbers }
    }

    /// The number of the row of an access or a call. That of an access is also its number among the accesses.
    pub fn row_of(&self, subject: Position) -> Option<usize> {
        self.row_numbers[subject as usize].map(|number| number as usize)
    }
}

/// The pointer of a load, a store or an atomic, and the type that it finds there.
pub(crate) fn accessed(inst: Instruction<'_>) -> Option<(Value<'_>, Type<'_>)> {
    let mut operands = inst.operands();
    match (inst.opcode(), operands.next(), operands.next()) {
        (Opcode::LLVMLoad, Some(pointer), _) => Some((pointer, inst.type_of())),
        (Opcode::LLVMStore, Some(value), Some(pointer))
        | (Opcode::LLVMAtomicRMW | Opcode::LLVMAtomicCmpXchg, Some(pointer), Some(value)) => {
            Some((pointer, value.type_of()))
        }
        _ => None,
    }
}
