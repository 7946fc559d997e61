//! Keeps the rows of a relation of two columns distinct where a bitmap would be too sparse: a hash set of short runs of bits.
//!
//! Rows that differ only in the low bits of their second value share a slot, and no search reads a row.

use super::column::{CACHED_BYTES, mix, read_ahead};
use super::rows::Rows;
use crate::heap::Word;

/// Each column spans at most this many bits, so that a slot has room for both and for a run.
const VALUE_BITS: u32 = 26;
const RUN: u32 = 16;

pub struct Blocks {
    /// The least value that each column can have.
    first: [Word; 2],
    /// 0, or a key above a bit for each row that has it. Open addressing, at most five eighths full.
    slots: Vec<u64>,
    shift: u32,
    used: usize,
}

impl Blocks {
    /// With room for values from `low` to `high` in each column, unless they are too far apart.
    pub fn new(bounds: [(i64, i64); 2]) -> Option<Self> {
        // A quarter of the range is left on each side, so that growing values seldom start it again.
        let fits = bounds.iter().all(|&(low, high)| high.abs_diff(low) < 1 << (VALUE_BITS - 1));
        let first = bounds.map(|(low, _)| (low as Word & !255).wrapping_sub(1 << (VALUE_BITS - 2)));
        fits.then(|| Self { first, slots: vec![0; 1 << 12], shift: 64 - 12, used: 0 })
    }

    /// The slot that would hold this row alone.
    #[inline(always)]
    fn encode(&self, [a, b]: [Word; 2]) -> Option<u64> {
        let [a, b] = [a.wrapping_sub(self.first[0]), b.wrapping_sub(self.first[1])];
        ((a | b) >> VALUE_BITS == 0)
            .then(|| ((a << VALUE_BITS | b) / u64::from(RUN)) << RUN | 1 << (b % u64::from(RUN)))
    }

    /// Eight neighbouring runs start in one cache line.
    #[inline(always)]
    fn home(&self, slot: u64) -> usize {
        ((mix(0, slot >> (RUN + 3)) >> self.shift) ^ (slot >> RUN & 7)) as usize
    }

    /// The position of the slot with that key, or of the free one where it belongs.
    #[inline(always)]
    fn search(&self, slot: u64) -> usize {
        let mut at = self.home(slot);
        while self.slots[at] != 0 && (self.slots[at] ^ slot) >> RUN != 0 {
            at = (at + 1) & (self.slots.len() - 1);
        }
        at
    }

    #[inline(always)]
    pub fn contains(&self, row: [Word; 2]) -> bool {
        self.encode(row).is_some_and(|slot| self.slots[self.search(slot)] & slot & ((1 << RUN) - 1) != 0)
    }

    #[inline(always)]
    pub fn warm(&self, rows: impl Iterator<Item = [Word; 2]>) {
        if self.slots.len() * 8 > 16 * CACHED_BYTES {
            read_ahead(rows.map(|row| self.slots[self.home(self.encode(row).unwrap_or(0))]));
        }
    }

    /// The bytes that it would allocate to take `count` more rows.
    pub fn growth(&self, count: usize) -> usize {
        if (self.used + count) * 8 < self.slots.len() * 5 { 0 } else { 16 * self.slots.len() }
    }

    /// Notes at most a batch of rows, and calls `visit` with each and whether it is new. It stops at one that is out of
    /// range, and returns its position.
    #[inline(always)]
    fn add(&mut self, rows: &[[Word; 2]], mut visit: impl FnMut([Word; 2], bool)) -> Result<(), usize> {
        if self.growth(rows.len()) > 0 {
            let doubled = vec![0; 2 * self.slots.len()];
            self.shift -= 1;
            for slot in std::mem::replace(&mut self.slots, doubled).into_iter().filter(|&slot| slot != 0) {
                let at = self.search(slot);
                self.slots[at] = slot;
            }
        }
        self.warm(rows.iter().copied());
        for (index, &row) in rows.iter().enumerate() {
            let slot = self.encode(row).ok_or(index)?;
            let at = self.search(slot);
            let old = self.slots[at];
            self.slots[at] = old | slot;
            self.used += usize::from(old == 0);
            visit(row, old | slot != old);
        }
        Ok(())
    }

    /// Notes rows that are already stored. Fails if one is out of range.
    pub fn cover(&mut self, words: &[Word]) -> Option<()> {
        words.as_chunks().0.chunks(super::column::BATCH).try_for_each(|rows| self.add(rows, |_, _| {})).ok()
    }

    /// As [`Bitmap::append`](super::bitmap::Bitmap::append).
    pub fn append(&mut self, stored: &mut Rows, words: &[Word]) -> Result<(), usize> {
        let mut end = stored.words.len();
        stored.words.resize(end + words.len(), 0);
        let outcome = self.add(words.as_chunks().0, |row, is_new| {
            stored.words[end..end + 2].copy_from_slice(&row);
            end += 2 * usize::from(is_new);
        });
        stored.words.truncate(end);
        outcome.map_err(|index| 2 * index)
    }
}
