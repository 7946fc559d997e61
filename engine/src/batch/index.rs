//! Finds the rows that have given values in some columns.
//!
//! One column of dense values, as ids are, is addressed directly. Anything else is hashed.

use std::cell::Cell;

use super::column::{BATCH, CACHED_BYTES, Column, hash_columns, mix, read_ahead};
use super::rows::Rows;
use crate::binding::columns;
use crate::heap::Word;

/// The rows of one key, in rising order: their count in the high half, and in the low half the only row, or where
/// they start in the arena. Room there is rounded up to a power of two, except in its first `packed` entries.
#[derive(Clone, Copy, PartialEq)]
pub struct Postings(pub Word);

impl Postings {
    pub const NONE: Self = Self(0);

    pub fn only(row: usize) -> Self {
        Self(1 << 32 | row as Word)
    }

    pub fn len(self) -> usize {
        (self.0 >> 32) as usize
    }

    pub fn start(self) -> usize {
        self.0 as u32 as usize
    }

    #[inline(always)]
    pub fn row(self, at: usize, arena: &[u32]) -> usize {
        if self.len() == 1 { self.start() } else { arena[self.start() + at] as usize }
    }

    #[inline(always)]
    fn with(self, row: usize, arena: &mut Vec<u32>, packed: usize) -> Self {
        let (len, mut start) = (self.len(), self.start());
        if len == 0 {
            return Self::only(row);
        }
        if len == 1 {
            arena.extend([start as u32, 0]);
            start = arena.len() - 2;
        } else if len.is_power_of_two() || start < packed {
            if start + len != arena.len() || start < packed {
                arena.extend_from_within(start..start + len);
                start = arena.len() - len;
            }
            arena.resize(start + (len + 1).next_power_of_two(), 0);
        }
        arena[start + len] = row as u32;
        Self(
            (len as Word + 1) << 32
                | Word::from(u32::try_from(start).expect("an index has fewer than 2^32 entries")),
        )
    }
}

pub struct Index {
    pub mask: u64,
    keys: Keys,
    pub arena: Vec<u32>,
    packed: usize,
    pub covered: usize,
}

enum Keys {
    /// The postings of the value `first + n` are at `n`.
    Direct { first: Word, postings: Vec<Word> },
    /// Open addressing on the top of the hash, at most half full. One column's hash identifies its value.
    Hashed { slots: Vec<(u64, Word)>, shift: u32, used: usize },
}

impl Keys {
    fn hashed(rows: usize) -> Self {
        // Many rows may share few keys, so a large table has to be earned by growing.
        let size = (2 * rows).clamp(16, 1 << 13).next_power_of_two();
        Self::Hashed { slots: vec![(0, 0); size], shift: 64 - size.trailing_zeros(), used: 0 }
    }
}

/// The most values that direct addressing may span. Zeroing 16 slots costs about as much as one hashed insertion.
fn widest_span(rows: usize) -> Word {
    (16 * rows).min(4 * rows + (1 << 20)) as Word + 512
}

impl Index {
    pub fn new(mask: u64, rows: &Rows) -> Self {
        let keys = if mask.is_power_of_two() {
            Keys::Direct { first: 0, postings: Vec::new() }
        } else {
            Keys::hashed(rows.len)
        };
        let mut index = Self { mask, keys, arena: Vec::new(), packed: 0, covered: 0 };
        index.catch_up(rows);
        index
    }

    pub fn catch_up(&mut self, rows: &Rows) {
        if self.covered == rows.len {
            return;
        }
        self.make_room(rows);
        let new = self.covered..rows.len;
        if let Keys::Direct { first, postings } = &mut self.keys {
            let column = self.mask.trailing_zeros() as usize;
            if self.covered == 0 {
                self.arena = sort_by_counting(
                    postings,
                    |row| rows.word(row, column).wrapping_sub(*first) as usize,
                    rows.len,
                );
                (self.packed, self.covered) = (self.arena.len(), rows.len);
                return;
            }
            for row in new {
                let slot = &mut postings[rows.word(row, column).wrapping_sub(*first) as usize];
                *slot = Postings(*slot).with(row, &mut self.arena, self.packed).0;
            }
        } else {
            for first in new.step_by(BATCH) {
                let batch = first..rows.len.min(first + BATCH);
                if let Keys::Hashed { slots, shift, .. } = &self.keys
                    && slots.len() * 16 > CACHED_BYTES
                {
                    read_ahead(
                        batch.clone().map(|row| slots[(self.hash(rows.row(row)) >> shift) as usize].0),
                    );
                }
                batch.for_each(|row| self.add_hashed(rows, row));
            }
        }
        self.covered = rows.len;
    }

    /// Widens a direct index to the new rows' values, or starts again as a hashed one.
    fn make_room(&mut self, rows: &Rows) {
        let Keys::Direct { first, postings } = &mut self.keys else { return };
        let values =
            (self.covered..rows.len).map(|row| rows.word(row, self.mask.trailing_zeros() as usize) as i64);
        let old = (!postings.is_empty())
            .then(|| (*first as i64, first.wrapping_add(postings.len() as Word - 1) as i64));
        let (low, high) =
            values.fold(old.unwrap_or((i64::MAX, i64::MIN)), |(low, high), it| (low.min(it), high.max(it)));
        if high.abs_diff(low) >= widest_span(rows.len) {
            *self = Self { keys: Keys::hashed(rows.len), arena: Vec::new(), packed: 0, covered: 0, ..*self };
            return;
        }
        if old.is_none() {
            *first = low as Word;
        } else if low < *first as i64 {
            // With slack, so that values arriving in falling order do not move the slots every time.
            let low = low.saturating_sub(postings.len() as i64 / 2);
            postings.splice(..0, std::iter::repeat_n(0, first.wrapping_sub(low as Word) as usize));
            *first = low as Word;
        }
        postings.resize((high as Word).wrapping_sub(*first) as usize + 1, 0);
    }

    #[inline(always)]
    fn hash(&self, row: &[Word]) -> u64 {
        columns(self.mask).fold(0, |hash, column| mix(hash, row[column]))
    }

    #[inline(always)]
    fn add_hashed(&mut self, rows: &Rows, row: usize) {
        let hash = self.hash(rows.row(row));
        let Keys::Hashed { slots, shift, used } = &mut self.keys else { unreachable!("the index is hashed") };
        let (key, values) = (columns(self.mask), rows.row(row));
        let is_key = |postings: Postings| {
            self.mask.is_power_of_two()
                || key.clone().all(|it| rows.word(postings.row(0, &self.arena), it) == values[it])
        };
        let at = search(slots, *shift, hash, is_key);
        *used += usize::from(slots[at].1 == 0);
        slots[at] = (hash, Postings(slots[at].1).with(row, &mut self.arena, self.packed).0);
        if *used * 2 > slots.len() {
            let doubled = vec![(0, 0); 2 * slots.len()];
            let old = std::mem::replace(slots, doubled);
            *shift -= 1;
            for slot in old.into_iter().filter(|slot| slot.1 != 0) {
                let at = search(slots, *shift, slot.0, |_| false);
                slots[at] = slot;
            }
        }
    }

    /// Each of `found` becomes the [`Postings`] of that binding's key.
    pub fn find(&self, rows: &Rows, keys: &[&Column], found: &[Cell<Word>]) {
        match &self.keys {
            Keys::Direct { first, postings } => {
                let at = |key: &Cell<Word>| {
                    postings.get(key.get().wrapping_sub(*first) as usize).copied().unwrap_or(0)
                };
                found.iter().zip(keys[0]).for_each(|(cell, key)| cell.set(at(key)));
            }
            Keys::Hashed { slots, shift, .. } => {
                hash_columns(keys, found);
                if slots.len() * 16 > CACHED_BYTES {
                    read_ahead(found.iter().map(|hash| slots[(hash.get() >> shift) as usize].0));
                }
                for (index, cell) in found.iter().enumerate() {
                    let is_key = |postings: Postings| {
                        let mut pairs = columns(self.mask).zip(keys);
                        keys.len() == 1
                            || pairs.all(|(it, key)| {
                                rows.word(postings.row(0, &self.arena), it) == key[index].get()
                            })
                    };
                    cell.set(slots[search(slots, *shift, cell.get(), is_key)].1);
                }
            }
        }
    }
}

/// Fills empty `postings` with the first `len` rows, and returns their arena. No branch depends on the data.
fn sort_by_counting(postings: &mut [Word], slot_of: impl Fn(usize) -> usize, len: usize) -> Vec<u32> {
    let mut any_repeats = false;
    for row in 0..len {
        let slot = &mut postings[slot_of(row)];
        any_repeats |= *slot != 0;
        *slot = (*slot >> 32 << 32) + Postings::only(row).0;
    }
    if !any_repeats {
        return Vec::new();
    }
    let mut end = 0;
    for slot in postings.iter_mut() {
        let count = *slot >> 32;
        end += if count > 1 { count } else { 0 };
        *slot = if count > 1 { count << 32 | end } else { *slot };
    }
    // One spare entry takes the writes of the keys that have a single row.
    let mut arena = vec![0; end as usize + 1];
    for row in (0..len).rev() {
        let slot = &mut postings[slot_of(row)];
        let has_many = Postings(*slot).len() > 1;
        *slot -= Word::from(has_many);
        arena[if has_many { Postings(*slot).start() } else { end as usize }] = row as u32;
    }
    arena
}

/// The slot of the key, or the free one where it belongs.
#[inline(always)]
fn search(slots: &[(u64, Word)], shift: u32, hash: u64, is_key: impl Fn(Postings) -> bool) -> usize {
    let mut at = (hash >> shift) as usize;
    loop {
        let (other, postings) = slots[at];
        if postings == 0 || other == hash && is_key(Postings(postings)) {
            return at;
        }
        at = (at + 1) & (slots.len() - 1);
    }
}
