//! The steps that compute: comparisons, operators, ranges and records.

use super::{Outcome, Run, Scratch, select};
use crate::batch::column::BATCH;
use crate::batch::steps::{Register, Step};
use crate::builtin::{self, Comparison, Operator};
use crate::heap::NIL;
use crate::monitor::Exhausted;
use crate::program::Kind;

/// Expands to a `match` with an arm for each listed variant, in which `$value` is a constant. The loop in `$body` is
/// then compiled once for each, with no dispatch left inside it.
macro_rules! specialised {
    ($value:ident in [$($variant:path),*] => $body:expr) => {
        match $value {
            $($variant => { let $value = $variant; $body })*
            _ => $body,
        }
    };
}

impl Run<'_, '_> {
    pub(super) fn range(
        &mut self,
        kind: Kind,
        bounds: &[Register],
        to: Register,
        carry: &[(Register, Register)],
        len: usize,
        rest: &[Step],
    ) -> Outcome {
        let columns = self.columns;
        let values = (0..len).flat_map(|index| {
            let bound = |at: usize| bounds.get(at).map(|&register| columns[register][index].get());
            let (start, end) = bound(0).zip(bound(1)).expect("a range has two ends");
            builtin::range(kind, start, end, bound(2)).map(move |value| (index, value))
        });
        let mut values = values.peekable();
        while values.peek().is_some() {
            let mut count = 0;
            for (index, value) in values.by_ref().take(BATCH) {
                self.scratch.chosen[count] = index as u16;
                columns[to][count].set(value);
                count += 1;
            }
            carry.iter().for_each(|&(from, to)| self.gather(from, to, count));
            self.steps(rest, count)?;
        }
        Ok(())
    }

    pub(super) fn compare(
        &mut self,
        comparison: Comparison,
        kind: Kind,
        [a, b]: [Register; 2],
        len: usize,
    ) -> usize {
        use Comparison::*;
        let (a, b) = (&self.columns[a], &self.columns[b]);
        let Scratch { heap, patterns, chosen, .. } = &mut *self.scratch;
        specialised!(kind in [Kind::Number] => specialised!(comparison in [Equal, NotEqual, Less, LessOrEqual, Greater, GreaterOrEqual] => {
            select(chosen, len, |index| comparison.holds(kind, a[index].get(), b[index].get(), heap, patterns))
        }))
    }

    pub(super) fn apply(
        &mut self,
        operator: Operator,
        kind: Kind,
        operands: [Register; 3],
        to: Register,
        len: usize,
    ) -> Result<usize, Exhausted> {
        use Operator::*;
        let ([a, b, c], to) = (operands.map(|register| &self.columns[register]), &self.columns[to]);
        let Scratch { heap, chosen, meter, .. } = &mut *self.scratch;
        if operator == Concatenate {
            let lengths = a[..len].iter().chain(&b[..len]).map(|symbol| heap.text(symbol.get()).len() + 32);
            meter.charge(0, 2 * lengths.sum::<usize>())?;
        }
        Ok(
            specialised!(kind in [Kind::Number] => specialised!(operator in [Add, Subtract, Multiply, BitAnd, BitOr] => {
                select(chosen, len, |index| {
                    let result = operator.apply(kind, [a[index].get(), b[index].get(), c[index].get()], heap);
                    result.inspect(|&value| to[index].set(value)).is_some()
                })
            })),
        )
    }

    pub(super) fn pack(&mut self, fields: &[Register], to: Register, creates: bool, len: usize) -> Outcome {
        self.transpose(fields.iter().copied(), len);
        self.scratch.heap.pack(&self.scratch.words, fields.len(), &self.columns[to][..len], creates);
        self.scratch.meter.charge(0, len * (fields.len() + 5) * 8)
    }

    pub(super) fn unpack(
        &mut self,
        record: Register,
        length: usize,
        fetch: &[(usize, Register)],
        len: usize,
    ) -> usize {
        let (columns, heap) = (self.columns, self.scratch.heap);
        select(&mut self.scratch.chosen, len, |index| {
            let record = columns[record][index].get();
            let fields = heap.fields(record);
            let fits = fields.len() == length && record != NIL;
            if fits {
                fetch.iter().for_each(|&(field, to)| columns[to][index].set(fields[field]));
            }
            fits
        })
    }
}
