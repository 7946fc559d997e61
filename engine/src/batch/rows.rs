//! Tuples, stored one after another, and the hash set that keeps them distinct.

use std::cell::Cell;

use super::column::{BATCH, CACHED_BYTES, Column, hash_columns, mix, read_ahead};
use super::index::Postings;
use crate::heap::Word;
use crate::limits;

/// Rows are only ever appended, so a range of row numbers is a delta.
#[derive(Default)]
pub struct Rows {
    pub arity: usize,
    pub len: usize,
    pub words: Vec<Word>,
}

impl Rows {
    /// A large table grows fourfold. Room that is never written costs nothing, and moving costs time and memory.
    #[inline]
    pub fn reserve(&mut self, words: usize) {
        let is_large = self.words.len() >= 1 << 16 && self.words.len() + words > self.words.capacity();
        self.words.reserve(if is_large { words.max(3 * self.words.len()) } else { words });
    }

    #[inline(always)]
    pub fn row(&self, row: usize) -> &[Word] {
        &self.words[row * self.arity..][..self.arity]
    }

    #[inline(always)]
    pub fn word(&self, row: usize, column: usize) -> Word {
        self.words[row * self.arity + column]
    }
}

#[inline(always)]
fn hash_row(row: &[Word]) -> u64 {
    row.iter().fold(0, |hash, &word| mix(hash, word))
}

/// Open addressing, at most five eighths full. A slot is 0, or the high half of a row's hash over its number
/// plus one. The slot's position is the top of that hash, so growing reads no row and writes in order.
#[derive(Default)]
pub struct RowSet {
    slots: Vec<u64>,
    shift: u32,
    covered: usize,
}

const HIGH: u64 = !0 << 32;

/// Calls `$body` with `$arity` as a constant where it is small, so that rows compare without a loop.
macro_rules! with_arity {
    ($value:expr, |$arity:ident| $body:expr) => {
        with_arity!($value, $arity, $body, 1 2 3 4 5)
    };
    ($value:expr, $arity:ident, $body:expr, $($small:literal)*) => {
        match $value {
            $($small => { let $arity = $small; $body })*
            $arity => $body,
        }
    };
}

impl RowSet {
    /// Adds the rows that were appended behind its back. They are known to be distinct.
    pub fn catch_up(&mut self, rows: &Rows) {
        if self.covered == rows.len && !self.slots.is_empty() {
            return;
        }
        self.reserve(rows.len);
        for row in self.covered..rows.len {
            self.place(hash_row(rows.row(row)) & HIGH | (row as u64 + 1));
        }
        self.covered = rows.len;
    }

    /// The bytes that [`RowSet::reserve`] would allocate.
    pub fn growth(&self, rows: usize) -> usize {
        if rows * 8 < self.slots.len() * 5 { 0 } else { (rows * 8 / 5 + 1).next_power_of_two() * 8 }
    }

    fn reserve(&mut self, rows: usize) {
        if self.growth(rows) == 0 {
            return;
        }
        assert!(rows <= limits::TUPLES, "the executor stops before a relation is this large");
        // While it is small, rehashing half as often is worth more than the room.
        let size = self.growth(rows) / 8;
        let size = if size <= 1 << 13 { (2 * size).max(32) } else { size };
        let old = std::mem::replace(&mut self.slots, vec![0; size]);
        self.shift = 64 - size.trailing_zeros();
        old.into_iter().filter(|&slot| slot != 0).for_each(|slot| self.place(slot));
    }

    fn place(&mut self, slot: u64) {
        let mut at = (slot >> self.shift) as usize;
        while self.slots[at] != 0 {
            at = (at + 1) & (self.slots.len() - 1);
        }
        self.slots[at] = slot;
    }

    /// The row for which `is_row` holds, or else the free slot for it.
    #[inline(always)]
    fn search(&self, hash: u64, is_row: impl Fn(usize) -> bool) -> Result<usize, usize> {
        let mut at = (hash >> self.shift) as usize;
        loop {
            let slot = self.slots[at];
            if slot == 0 {
                return Err(at);
            }
            let row = (slot as u32 - 1) as usize;
            if (slot ^ hash) & HIGH == 0 && is_row(row) {
                return Ok(row);
            }
            at = (at + 1) & (self.slots.len() - 1);
        }
    }

    #[inline(always)]
    fn warm(&self, rows: &Rows, hashes: impl Iterator<Item = u64> + Clone) {
        if self.slots.len() * 8 > CACHED_BYTES {
            let slots = hashes.map(|hash| (hash, self.slots[(hash >> self.shift) as usize]));
            read_ahead(slots.clone().map(|(_, slot)| slot));
            let likely =
                slots.map(
                    |(hash, slot)| {
                        if (slot ^ hash) & HIGH == 0 { (slot as u32).saturating_sub(1) } else { 0 }
                    },
                );
            read_ahead(likely.map(|row| rows.words.get(row as usize * rows.arity).copied().unwrap_or(0)));
        }
    }

    /// Also finds a row that was appended since the last [`RowSet::catch_up`].
    pub fn position(&self, rows: &Rows, row: &[Word]) -> Option<usize> {
        let is_row = |other: usize| rows.row(other) == row;
        self.search(hash_row(row), is_row)
            .ok()
            .or_else(|| (self.covered..rows.len).find(|&other| is_row(other)))
    }

    /// Appends the new ones among `count` rows, at most a batch, and calls `numbered` with each one's number.
    #[inline(always)]
    pub fn insert(&mut self, rows: &mut Rows, new: &[Word], count: usize, mut numbered: impl FnMut(usize)) {
        debug_assert!(count <= BATCH && self.covered == rows.len);
        self.reserve(rows.len + count);
        rows.reserve(new.len());
        with_arity!(rows.arity, |arity| {
            let new = (0..count).map(|index| &new[index * arity..][..arity]);
            self.warm(rows, new.clone().map(hash_row));
            for row in new {
                let hash = hash_row(row);
                let found = self.search(hash, |other| rows.words[other * arity..][..arity] == *row);
                numbered(found.unwrap_or_else(|free| {
                    rows.words.extend_from_slice(row);
                    rows.len += 1;
                    self.slots[free] = hash & HIGH | rows.len as u64;
                    rows.len - 1
                }));
            }
        });
        self.covered = rows.len;
    }

    pub fn keep_absent(&self, rows: &Rows, words: &[Word], count: usize, absent: &mut Vec<Word>) -> usize {
        with_arity!(rows.arity, |arity| {
            let asked = (0..count).map(|index| &words[index * arity..][..arity]);
            self.warm(rows, asked.clone().map(hash_row));
            let is_absent = |row: &&[Word]| {
                self.search(hash_row(row), |other| rows.words[other * arity..][..arity] == **row).is_err()
            };
            asked.filter(is_absent).map(|row| absent.extend_from_slice(row)).count()
        })
    }

    /// Looks up whole rows. Each of `found` becomes a [`Postings`].
    pub fn find(&self, rows: &Rows, keys: &[&Column], found: &[Cell<Word>]) {
        hash_columns(keys, found);
        self.warm(rows, found.iter().map(Cell::get));
        with_arity!(rows.arity, |arity| {
            let keys = &keys[..arity];
            for (index, cell) in found.iter().enumerate() {
                let is_row = |row: usize| {
                    rows.words[row * arity..][..arity]
                        .iter()
                        .zip(keys)
                        .all(|(&word, key)| word == key[index].get())
                };
                cell.set(self.search(cell.get(), is_row).map_or(Postings::NONE, Postings::only).0);
            }
        });
    }
}
