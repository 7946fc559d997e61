//! The last join of a rule, where it gives the same tuples over and over: `a(x, z) :- b(x, y), c(y, z)` on dense data.
//!
//! It then takes each `y`'s values of `z` 512 at a time, as bits, and passes on only those that this `x` has not had.

use std::ops::Range;

use smallvec::SmallVec;

use super::join::Cursor;
use super::{Outcome, Run};
use crate::batch::column::{BATCH, Column};
use crate::batch::index::Postings;
use crate::batch::rows::Rows;
use crate::batch::steps::{Step, Union};
use crate::batch::table::Table;
use crate::binding::{all_columns, columns};
use crate::heap::Word;

/// A join stays plain until it has had this many matches, and as many as there are rows to turn into bits.
const LEAST_MATCHES: usize = 1 << 15;
const LEAST_MATCHES_PER_BINDING: usize = 8;

/// A block costs about as much as this many matches.
const LEAST_VALUES_PER_BLOCK: usize = 6;

/// Then a table counts as sparse, and what was passed on is forgotten. That bounds the memory.
const MOST_BLOCKS: usize = 1 << 19;

/// A bit for each of as many neighbouring values as fill a cache line.
#[derive(Clone, Copy, Default)]
#[repr(align(64))]
struct Block([u64; 8]);

const SPAN: Word = 8 * size_of::<Block>() as Word;

/// A set of values for each key.
struct Sets {
    /// For each block, its key and its first value.
    names: Table,
    blocks: Vec<Block>,
    /// The rows of the joined table that it has, if it is made from those.
    covered: Range<usize>,
}

impl Sets {
    fn new(keys: usize, first: usize) -> Self {
        Self { names: Table::new(keys + 1), blocks: Vec::new(), covered: first..first }
    }

    /// The numbers of the blocks that have at most a batch of `names`. New ones are empty.
    fn number(&mut self, names: &[Word]) -> [u32; BATCH] {
        let (mut numbers, mut count) = ([0; BATCH], 0);
        self.names.insert_numbered(names, names.len() / self.names.arity(), |row| {
            numbers[count % BATCH] = row as u32;
            count += 1;
        });
        self.blocks.resize(self.names.rows.len, Block::default());
        numbers
    }

    fn cover(&mut self, rows: &Rows, end: usize, Union { lookup, fetch, .. }: &Union) {
        let mut names = Vec::new();
        while self.covered.end < end && self.blocks.len() <= MOST_BLOCKS {
            let batch = (self.covered.end..end.min(self.covered.end + BATCH)).map(|row| rows.row(row));
            self.covered.end += batch.len();
            names.clear();
            for row in batch.clone() {
                columns(lookup.mask).for_each(|column| names.push(row[column]));
                names.push(row[fetch.0] / SPAN * SPAN);
            }
            for (row, &number) in batch.zip(&self.number(&names)) {
                let bit = row[fetch.0] % SPAN;
                self.blocks[number as usize].0[bit as usize / 64] |= 1 << (bit % 64);
            }
        }
        self.names.prepare(all_columns(lookup.keys.len()));
    }

    /// By the block of a typical value, as a join spends its time in the large sets.
    fn is_dense(&self) -> bool {
        let sizes = self.blocks.iter().map(|block| block.0.iter().map(|it| it.count_ones()).sum::<u32>());
        sizes.map(|size| size.pow(2) as usize).sum::<usize>() >= LEAST_VALUES_PER_BLOCK * self.covered.len()
    }
}

#[derive(Default)]
pub(super) struct State {
    bindings: usize,
    matches: usize,
    is_sparse: bool,
    /// Made from the table's first rows, and from its new ones. A rule may ask for both in turn.
    sources: [Option<Sets>; 2],
    passed_on: Option<Sets>,
}

impl State {
    pub fn uses_bits(&self) -> bool {
        self.passed_on.is_some()
    }

    /// Whether bits pay. If so, the source for `window` has its rows. Any later rows that it has are harmless.
    fn prepare(&mut self, table: &Table, window: &Range<usize>, union: &Union) -> bool {
        let is_wide = self.matches >= LEAST_MATCHES.max(LEAST_MATCHES_PER_BINDING * self.bindings);
        let is_due = self.uses_bits() || is_wide && self.matches >= window.len();
        if self.is_sparse || !is_due || !table.removed.is_empty() {
            return false;
        }
        let source = &mut self.sources[usize::from(window.start > 0)];
        source.take_if(|it| it.covered.start != window.start);
        let source = source.get_or_insert_with(|| Sets::new(union.lookup.keys.len(), window.start));
        source.cover(&table.rows, window.end, union);
        if source.covered.end < window.end || self.passed_on.is_none() && !source.is_dense() {
            *self = Self { is_sparse: true, ..Self::default() };
        }
        !self.is_sparse
    }
}

impl Run<'_, '_> {
    pub(super) fn union(&mut self, union: &Union, len: usize, rest: &[Step]) -> Outcome {
        let Union { lookup, carry, fetch, .. } = union;
        let (table, is_own) = self.store.tables().part(lookup.relation, lookup.read, 0).expect("it has one");
        let window = self.window(lookup, table, is_own);
        if window.is_empty() {
            return Ok(());
        }
        let state = &mut self.memos.unions[union.state];
        if !state.prepare(table, &window, union) {
            self.join(lookup, carry, &[*fetch], len, rest)?;
            let (found, state) = (&self.columns[lookup.postings][..len], &mut self.memos.unions[union.state]);
            state.bindings += len;
            state.matches += found.iter().map(|it| Postings(it.get()).len()).sum::<usize>();
            return Ok(());
        }
        let mut state = std::mem::take(state);
        let source = state.sources[usize::from(window.start > 0)].as_ref().expect("just prepared");
        state.passed_on.take_if(|it| it.blocks.len() > MOST_BLOCKS);
        let passed_on = state.passed_on.get_or_insert_with(|| Sets::new(carry.len(), 0));
        let outcome = self.unite(union, source, passed_on, len, rest);
        self.memos.unions[union.state] = state;
        outcome
    }

    fn unite(
        &mut self,
        Union { lookup, carry, fetch, .. }: &Union,
        source: &Sets,
        passed_on: &mut Sets,
        len: usize,
        rest: &[Step],
    ) -> Outcome {
        let (columns, mask, width) = (self.columns, all_columns(lookup.keys.len()), carry.len() + 1);
        let keys: SmallVec<&Column, 8> = lookup.keys.iter().map(|&key| &columns[key]).collect();
        let (found, results) = (&columns[lookup.postings][..len], carry.iter().map(|it| &columns[it.1]));
        source.names.find(mask, &keys, found);
        let (mut cursor, mut names, mut filled) = (Cursor::default(), Vec::new(), 0);
        // Not those of `scratch`, as they have to outlast the later steps.
        let (mut bindings, mut blocks) = ([0; BATCH], [0; BATCH]);
        while cursor.binding < len {
            let count =
                cursor.follow(found, source.names.arena(mask), &(0..usize::MAX), &mut bindings, &mut blocks);
            names.resize(count * width, 0);
            for ((name, &binding), &block) in names.chunks_exact_mut(width).zip(&bindings).zip(&blocks) {
                let given = carry.iter().map(|it| columns[it.0][usize::from(binding) % BATCH].get());
                name.iter_mut().zip(given).for_each(|(cell, value)| *cell = value);
                name[width - 1] = source.names.rows.word(block as usize, keys.len());
            }
            let targets = passed_on.number(&names);
            for ((name, &from), &to) in names.chunks_exact(width).zip(&blocks).zip(&targets) {
                let (from, to) = (&source.blocks[from as usize].0, &mut passed_on.blocks[to as usize].0);
                let new: [u64; 8] = std::array::from_fn(|at| from[at] & !to[at]);
                if new.iter().fold(0, |any, bits| any | bits) == 0 {
                    continue;
                }
                for (at, mut bits) in new.into_iter().enumerate() {
                    to[at] |= bits;
                    while bits != 0 {
                        results.clone().zip(name).for_each(|(column, &value)| column[filled].set(value));
                        let bit = 64 * at as Word + Word::from(bits.trailing_zeros());
                        columns[fetch.1][filled].set(name[width - 1] + bit);
                        (bits, filled) = (bits & (bits - 1), filled + 1);
                        if filled == BATCH {
                            self.steps(rest, std::mem::take(&mut filled))?;
                        }
                    }
                }
            }
        }
        if filled == 0 { Ok(()) } else { self.steps(rest, filled) }
    }
}
