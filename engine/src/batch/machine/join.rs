//! The steps that look in a table.

use std::cell::Cell;
use std::ops::Range;

use smallvec::SmallVec;

use super::{Outcome, Run, Scratch, select};
use crate::batch::column::{BATCH, Column};
use crate::batch::index::Postings;
use crate::batch::reads::Search;
use crate::batch::steps::{Lookup, Register, Step, Way};
use crate::batch::table::Table;
use crate::heap::Word;
use crate::locality::Read;

impl Run<'_, '_> {
    /// The rows that this run may see.
    pub(super) fn window(&self, lookup: &Lookup, table: &Table, is_own: bool) -> Range<usize> {
        let is_first_part = is_own || lookup.read == Read::Whole;
        let window =
            lookup.window.filter(|_| is_first_part).map_or(0..usize::MAX, |at| self.windows[at].clone());
        window.start..window.end.min(table.rows.len)
    }

    /// Searches one part of the relation. Returns the rows that may match, unless there are none.
    fn search(&mut self, lookup: &Lookup, part: usize, len: usize, is_test: bool) -> Option<Range<usize>> {
        let (table, is_own) = self.store.tables().part(lookup.relation, lookup.read, part)?;
        let window = self.window(lookup, table, is_own);
        let keys = || lookup.keys.iter().map(|&key| &self.columns[key]).collect::<SmallVec<&Column, 8>>();
        if let Some(reads) = self.scratch.reads.as_mut().filter(|_| !is_own) {
            let search =
                Search { relation: lookup.relation, is_whole: lookup.read == Read::Whole, mask: lookup.mask };
            // No shared tuple is anchored at an entity that has an owner. Most relations have no shared tuples at all.
            let may_be_shared =
                |&at: &usize| lookup.anchor.is_none_or(|it| self.columns[it][at].get() >> 32 == 0);
            match lookup.mask == 0 || window.is_empty() && !search.is_whole && lookup.anchor.is_none() {
                true => reads.note_scan(search.relation, search.is_whole),
                false => reads.note(search, &keys(), (0..len).filter(may_be_shared)),
            }
        }
        if lookup.mask != 0 && !window.is_empty() {
            let needs_rows = !is_test || !lookup.takes_any_row(table, &window);
            let search = if needs_rows { Table::find } else { Table::test };
            search(table, lookup.mask, &keys(), &self.columns[lookup.postings][..len]);
        }
        Some(window).filter(|window| !window.is_empty())
    }

    pub(super) fn test(&mut self, lookup: &Lookup, wanted: bool, len: usize) -> usize {
        let (postings, mut any_part) = (&self.columns[lookup.postings][..len], false);
        for part in 0..2 {
            let Some(window) = self.search(lookup, part, len, true) else { continue };
            let (table, _) =
                self.store.tables().part(lookup.relation, lookup.read, part).expect("just searched");
            let found = &mut self.scratch.rows[..len];
            if !std::mem::replace(&mut any_part, true) {
                found.fill(0);
            }
            if lookup.mask == 0 {
                let any = window.into_iter().any(|row| !table.removed.contains(row));
                found.iter_mut().for_each(|found| *found |= u32::from(any));
            } else if lookup.takes_any_row(table, &window) {
                found.iter_mut().zip(postings).for_each(|(found, it)| *found |= u32::from(it.get() != 0));
            } else {
                let arena = table.arena(lookup.mask);
                for (index, (found, postings)) in found.iter_mut().zip(postings).enumerate() {
                    let postings = Postings(postings.get());
                    let mut rows = (0..postings.len())
                        .map(|at| postings.row(at, arena))
                        .take_while(|&row| row < window.end)
                        .filter(|&row| row >= window.start);
                    *found |= u32::from(rows.any(|row| lookup.accepts(table, row, self.columns, index)));
                }
            }
        }
        let Scratch { chosen, rows: found, .. } = &mut *self.scratch;
        if any_part {
            select(chosen, len, |index| (found[index] != 0) == wanted)
        } else {
            len * usize::from(!wanted)
        }
    }

    /// Sends each binding down the way whose first search finds fewer rows.
    pub(super) fn fork(&mut self, ways: &[Way; 2], len: usize) -> Outcome {
        if ways.iter().any(|way| self.search(&way.lookup, 0, len, false).is_none()) {
            return Ok(());
        }
        let columns = self.columns;
        let count =
            |way: usize, index: usize| Postings(columns[ways[way].lookup.postings][index].get()).len();
        for (number, way) in ways.iter().enumerate() {
            let is_its_own =
                |index| (1..count(1 - number, index) + 1 - number).contains(&count(number, index));
            let chosen = select(&mut self.scratch.chosen, len, is_its_own);
            way.carry.iter().for_each(|&(from, to)| self.gather(from, to, chosen));
            if chosen > 0 {
                self.steps(&way.steps, chosen)?;
            }
        }
        Ok(())
    }

    pub(super) fn join(
        &mut self,
        lookup: &Lookup,
        carry: &[(Register, Register)],
        fetch: &[(usize, Register)],
        len: usize,
        rest: &[Step],
    ) -> Outcome {
        for part in 0..2 {
            let Some(window) = self.search(lookup, part, len, false) else { continue };
            let mut cursor = Cursor::default();
            while cursor.binding < len {
                // Borrowed afresh for each batch: the later steps may append to this very table.
                let (table, _) =
                    self.store.tables().part(lookup.relation, lookup.read, part).expect("just searched");
                let Scratch { chosen, rows, .. } = &mut *self.scratch;
                let mut count = match lookup.mask {
                    0 => cursor.scan(len, &window, chosen, rows),
                    mask => cursor.follow(
                        &self.columns[lookup.postings][..len],
                        table.arena(mask),
                        &window,
                        chosen,
                        rows,
                    ),
                };
                if !table.removed.is_empty() || !lookup.checks.is_empty() {
                    let all = std::mem::take(&mut count);
                    for index in 0..all {
                        (chosen[count], rows[count]) = (chosen[index], rows[index]);
                        count += usize::from(lookup.accepts(
                            table,
                            rows[index] as usize,
                            self.columns,
                            chosen[index].into(),
                        ));
                    }
                }
                for &(column, to) in fetch {
                    let values = rows[..count].iter().map(|&row| table.rows.word(row as usize, column));
                    self.columns[to].iter().zip(values).for_each(|(cell, value)| cell.set(value));
                }
                carry.iter().for_each(|&(from, to)| self.gather(from, to, count));
                if count > 0 {
                    self.steps(rest, count)?;
                }
            }
        }
        Ok(())
    }
}

impl Lookup {
    fn takes_any_row(&self, table: &Table, window: &Range<usize>) -> bool {
        *window == (0..table.rows.len) && table.removed.is_empty() && self.checks.is_empty()
    }

    /// Whether a row that the search found for `binding` is a match.
    #[inline(always)]
    fn accepts(&self, table: &Table, row: usize, columns: &[Column], binding: usize) -> bool {
        let agrees = |&(column, register): &(usize, Register)| {
            table.rows.word(row, column) == columns[register][binding % BATCH].get()
        };
        self.checks.iter().all(agrees) && !table.removed.contains(row)
    }
}

/// How far a join has got: `done` matches of `binding`, and all those of the bindings before it.
#[derive(Default)]
pub(super) struct Cursor {
    pub binding: usize,
    done: usize,
}

impl Cursor {
    /// Pairs each of `len` bindings with every row of `window`, until the batch is full.
    fn scan(
        &mut self,
        len: usize,
        window: &Range<usize>,
        chosen: &mut [u16; BATCH],
        rows: &mut [u32; BATCH],
    ) -> usize {
        let mut count = 0;
        while self.binding < len && count < BATCH {
            let size = (window.len() - self.done).min(BATCH - count);
            chosen[count..][..size].fill(self.binding as u16);
            rows[count..][..size]
                .iter_mut()
                .zip((window.start + self.done) as u32..)
                .for_each(|(to, row)| *to = row);
            count += size;
            self.advance(size, window.len());
        }
        count
    }

    /// Pairs each binding with those rows of its postings that are in `window`, until the batch is full.
    pub fn follow(
        &mut self,
        postings: &[Cell<Word>],
        arena: &[u32],
        window: &Range<usize>,
        chosen: &mut [u16; BATCH],
        rows: &mut [u32; BATCH],
    ) -> usize {
        let (mut count, Range { start, end }) = (0, window.clone());
        while self.binding < postings.len() && count < BATCH {
            let found = Postings(postings[self.binding].get());
            if found.len() <= 1 {
                (chosen[count], rows[count]) = (self.binding as u16, found.start() as u32);
                count += usize::from((found.len() == 1) & (found.start().wrapping_sub(start) < end - start));
                self.binding += 1;
                continue;
            }
            let mut all = &arena[found.start()..][..found.len()];
            if all[all.len() - 1] as usize >= end {
                all = &all[..all.partition_point(|&row| (row as usize) < end)];
            }
            if start > 0 {
                all = &all[all.partition_point(|&row| (row as usize) < start)..];
            }
            let size = (all.len() - self.done).min(BATCH - count);
            for (at, &row) in (count..).zip(&all[self.done..][..size]) {
                (chosen[at % BATCH], rows[at % BATCH]) = (self.binding as u16, row);
            }
            count += size;
            self.advance(size, all.len());
        }
        count
    }

    #[inline(always)]
    fn advance(&mut self, matches: usize, of: usize) {
        self.done += matches;
        if self.done == of {
            *self = Self { binding: self.binding + 1, done: 0 };
        }
    }
}
