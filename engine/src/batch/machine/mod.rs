//! Runs a pipeline: each step handles a whole batch of bindings before the next sees it.

mod compute;
mod distinct;
mod join;
mod subquery;
mod union;

use std::cell::Cell;
use std::ops::Range;

use super::column::{BATCH, Column};
use super::reads::Reads;
use super::steps::{Pipeline, Register, Step};
use super::tables::Tables;
use crate::builtin::{Accumulator, Fold, Patterns};
use crate::heap::{Heap, Word};
use crate::monitor::{Exhausted, Meter};

type Outcome = Result<(), Exhausted>;

/// Where a pipeline reads, and where its results go. A result may go into a table that is being read.
pub(super) trait Store {
    fn tables(&self) -> Tables<'_>;
    /// Takes `count` rows, and returns how many of them were new.
    fn emit(&mut self, words: &[Word], count: usize) -> usize;
    /// The bytes that it will allocate at once to take `count` more rows. `usize::MAX` ends the run.
    fn growth(&self, count: usize) -> usize;
}

/// What the steps of one pipeline remember from run to run.
#[derive(Default)]
pub(super) struct Memos {
    aggregates: Vec<Option<subquery::Memo>>,
    unions: Vec<union::State>,
}

impl Memos {
    pub fn clear(&mut self) {
        self.aggregates.clear();
        self.unions.clear();
    }

    /// If so, it saves more than a second thread would, which has to start without them.
    pub fn uses_bits(&self) -> bool {
        self.unions.iter().any(union::State::uses_bits)
    }
}

/// What one thread needs to run pipelines. It is kept, so that a run allocates nothing.
pub(super) struct Machine<'a> {
    columns: Vec<Column>,
    scratch: Scratch<'a>,
}

struct Scratch<'a> {
    heap: &'a Heap,
    meter: Meter,
    patterns: Patterns,
    reads: Option<Box<Reads>>,
    /// For each binding that a step lets through, the one that it came from.
    chosen: Box<[u16; BATCH]>,
    /// And the row that it matched.
    rows: Box<[u32; BATCH]>,
    words: Vec<Word>,
    /// For each subquery in progress.
    accumulators: Vec<Vec<Accumulator>>,
    /// For each step of this run that drops repeats.
    filters: Vec<distinct::Filter>,
}

impl<'a> Machine<'a> {
    pub fn new(heap: &'a Heap, meter: Meter) -> Self {
        let (chosen, rows) = (Box::new([0; BATCH]), Box::new([0; BATCH]));
        let scratch = Scratch {
            heap,
            meter,
            patterns: Patterns::default(),
            reads: None,
            chosen,
            rows,
            words: Vec::new(),
            accumulators: Vec::new(),
            filters: Vec::new(),
        };
        Self { columns: Vec::new(), scratch }
    }

    pub fn meter(&mut self) -> &mut Meter {
        &mut self.scratch.meter
    }

    pub fn reads(&mut self) -> &mut Option<Box<Reads>> {
        &mut self.scratch.reads
    }

    /// `windows` has, for each literal of the body, the rows of its first part that it may match.
    pub fn run(
        &mut self,
        pipeline: &Pipeline,
        windows: &[Range<usize>],
        memos: &mut Memos,
        store: &mut dyn Store,
    ) -> Outcome {
        if self.columns.len() < pipeline.registers {
            self.columns.resize_with(pipeline.registers, || [const { Cell::new(0) }; BATCH]);
        }
        memos.aggregates.resize_with(pipeline.memos, || None);
        memos.unions.resize_with(pipeline.unions, Default::default);
        self.scratch.filters.clear();
        self.scratch.filters.resize_with(pipeline.filters, Default::default);
        Run { columns: &self.columns, scratch: &mut self.scratch, windows, memos, store }
            .steps(&pipeline.steps, 1)
    }
}

struct Run<'r, 'a> {
    columns: &'r [Column],
    scratch: &'r mut Scratch<'a>,
    windows: &'r [Range<usize>],
    memos: &'r mut Memos,
    store: &'r mut dyn Store,
}

/// Notes in `chosen` the bindings for which `passes` holds, without branching on it, and counts them.
#[inline(always)]
fn select(chosen: &mut [u16; BATCH], len: usize, mut passes: impl FnMut(usize) -> bool) -> usize {
    let mut count = 0;
    for index in 0..len.min(BATCH) {
        chosen[count % BATCH] = index as u16;
        count += usize::from(passes(index));
    }
    count
}

impl Run<'_, '_> {
    fn steps(&mut self, steps: &[Step], mut len: usize) -> Outcome {
        let columns = self.columns;
        for (position, step) in steps.iter().enumerate() {
            let rest = &steps[position + 1..];
            let (passed, keep) = match step {
                Step::Join { lookup, carry, fetch } => return self.join(lookup, carry, fetch, len, rest),
                Step::Union(union) => return self.union(union, len, rest),
                Step::Fork(ways) => return self.fork(ways, len),
                Step::Distinct { registers, filter } => {
                    len = self.distinct(registers, *filter, len);
                    (len, &Vec::new())
                }
                Step::Range { kind, bounds, to, carry } => {
                    return self.range(*kind, bounds, *to, carry, len, rest);
                }
                Step::Test { lookup, wanted, keep } => (self.test(lookup, *wanted, len), keep),
                Step::Compare { comparison, kind, operands, keep } => {
                    (self.compare(*comparison, *kind, *operands, len), keep)
                }
                Step::Apply { operator, kind, operands, to, keep } => {
                    (self.apply(*operator, *kind, *operands, *to, len)?, keep)
                }
                Step::Unpack { record, length, fetch, keep } => {
                    (self.unpack(*record, *length, fetch, len), keep)
                }
                Step::Aggregate(subquery) if subquery.fold == Fold::Exists => {
                    (self.exists(subquery, len)?, &subquery.keep)
                }
                Step::Witness { group, found } => {
                    columns[*group][..len]
                        .iter()
                        .for_each(|group| columns[*found][group.get() as usize % BATCH].set(1));
                    return Ok(());
                }
                Step::Aggregate(subquery) => (self.aggregate(subquery, len)?, &subquery.keep),
                Step::Constant { value, to } => {
                    columns[*to][..len].iter().for_each(|cell| cell.set(*value));
                    continue;
                }
                Step::Pack { fields, to, creates } => {
                    self.pack(fields, *to, *creates, len)?;
                    continue;
                }
                Step::Accumulate { fold, kind, group, value } => {
                    let accumulators = self.scratch.accumulators.last_mut().expect("inside a subquery");
                    for (group, value) in columns[*group][..len].iter().zip(&columns[*value]) {
                        accumulators[group.get() as usize].add(*fold, *kind, value.get(), self.scratch.heap);
                    }
                    return Ok(());
                }
                Step::Emit(head) => {
                    self.transpose(head.iter().copied(), len);
                    self.scratch.meter.charge(0, self.store.growth(len))?;
                    let new = self.store.emit(&self.scratch.words[..len * head.len()], len);
                    return self.scratch.meter.charge(new, new * (head.len() + 2) * 8);
                }
            };
            if passed == 0 {
                return Ok(());
            }
            if passed < len {
                keep.iter().for_each(|&register| self.gather(register, register, passed));
                len = passed;
            }
        }
        unreachable!("a pipeline ends by emitting or accumulating")
    }

    /// In place it is safe, as no binding moves to a later position.
    #[inline]
    fn gather(&self, from: Register, to: Register, len: usize) {
        let (from, to) = (&self.columns[from], &self.columns[to]);
        to.iter()
            .zip(&self.scratch.chosen[..len])
            .for_each(|(cell, &at)| cell.set(from[usize::from(at) % BATCH].get()));
    }

    /// Lays the bindings out as rows at the start of `scratch.words`.
    fn transpose(&mut self, registers: impl ExactSizeIterator<Item = Register>, len: usize) {
        let (arity, words) = (registers.len(), &mut self.scratch.words);
        if words.len() < len * arity {
            words.resize(BATCH * arity, 0);
        }
        for (at, register) in registers.enumerate() {
            let rows = words[..len * arity].chunks_exact_mut(arity);
            rows.zip(&self.columns[register]).for_each(|(row, cell)| row[at] = cell.get());
        }
    }
}
