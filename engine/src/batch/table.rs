//! A set of tuples with the indexes that have been asked of it.
//!
//! Indexes are built on first use, through a shared reference, so that every thread can read a finished table.
//! A table that still grows brings one up to date in [`Table::prepare`]. [`Table::contains`] needs no such step.

use std::cell::Cell;
use std::sync::{Mutex, OnceLock};

use fixedbitset::FixedBitSet;

use super::column::{BATCH, Column, mix};
use super::index::{Index, Postings};
use super::members::Members;
use super::rows::{RowSet, Rows};
use crate::binding::{all_columns, columns};
use crate::heap::Word;

#[derive(Default)]
pub struct Table {
    pub(super) rows: Rows,
    set: OnceLock<RowSet>,
    /// When it is there, it keeps the rows distinct, and the set is only an index.
    members: Option<Box<Members>>,
    indexes: Link,
    /// Rows that were subsumed. They stay in the set, so that they are not derived again.
    pub(super) removed: FixedBitSet,
    /// When history is kept: each birth, with the number of rows that there were after it.
    pub(super) births: Vec<(usize, Birth)>,
    /// `(columns, rows when it was sampled, estimate)`
    fan_outs: Mutex<Vec<(u64, usize, f64)>>,
}

/// Which rule first derived a tuple, and in which of its stratum's turns.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Birth {
    pub rule: usize,
    pub turn: u64,
}

/// A list that can be extended through a shared reference, and read without a lock.
#[derive(Default)]
struct Link(OnceLock<Box<(Index, Link)>>);

impl Link {
    fn iter_mut(&mut self) -> impl Iterator<Item = &mut Index> {
        let mut rest = Some(self);
        std::iter::from_fn(move || {
            let (index, next) = &mut **rest.take()?.0.get_mut()?;
            rest = Some(next);
            Some(index)
        })
    }
}

/// Splits `count` rows into batches, each with its number of rows.
fn batches(words: &[Word], count: usize) -> impl Iterator<Item = (&[Word], usize)> {
    let arity = words.len().checked_div(count).unwrap_or(0);
    (0..count).step_by(BATCH).map(move |first| {
        let size = BATCH.min(count - first);
        (&words[first * arity..][..size * arity], size)
    })
}

impl Table {
    pub fn new(arity: usize) -> Self {
        Self { rows: Rows { arity, ..Rows::default() }, ..Self::default() }
    }

    pub fn arity(&self) -> usize {
        self.rows.arity
    }

    pub fn len(&self) -> usize {
        self.rows.len - self.removed.count_ones(..)
    }

    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// In no particular order.
    pub fn iter(&self) -> impl Iterator<Item = &[Word]> {
        (0..self.rows.len).filter(|&row| !self.removed.contains(row)).map(|row| self.rows.row(row))
    }

    pub fn contains(&self, row: &[Word]) -> bool {
        self.position(row).is_some_and(|position| !self.removed.contains(position))
    }

    pub fn insert(&mut self, row: &[Word]) {
        assert_eq!(row.len(), self.rows.arity, "a row has a value for each column");
        self.insert_batch(row, 1);
        self.prepare_set();
    }

    /// Faster than [`Table::insert`], for a row that the caller knows to be new.
    #[inline]
    pub fn push_distinct(&mut self, row: &[Word]) {
        assert_eq!(row.len(), self.rows.arity, "a row has a value for each column");
        self.rows.words.extend_from_slice(row);
        self.rows.len += 1;
        self.prepare_set();
    }

    /// As [`Table::push_distinct`], for a number of rows that stand one after another.
    pub(crate) fn extend_distinct(&mut self, (words, count): (&[Word], usize)) {
        self.rows.reserve(words.len());
        self.rows.words.extend_from_slice(words);
        self.rows.len += count;
        self.prepare_set();
    }

    /// Inserts `count` rows that stand one after another in `words`.
    pub fn insert_all(&mut self, words: &[Word], count: usize) {
        batches(words, count).for_each(|(words, count)| self.insert_batch(words, count));
        self.prepare_set();
    }

    /// The same, calling `numbered` with the number of each row, new or not.
    pub(crate) fn number_all(&mut self, words: &[Word], count: usize, mut numbered: impl FnMut(usize)) {
        batches(words, count).for_each(|(words, count)| self.insert_numbered(words, count, &mut numbered));
    }

    pub(crate) fn row(&self, number: usize) -> &[Word] {
        self.rows.row(number)
    }

    /// Removes the row with that number, or brings it back. Returns whether it was present.
    pub(crate) fn set_present(&mut self, number: usize, is_present: bool) -> bool {
        let was_present = !self.removed.contains(number);
        if is_present != was_present {
            self.removed.grow(number + 1);
            self.removed.toggle(number);
        }
        was_present
    }

    pub(crate) fn copy_to(&self, words: &mut Vec<Word>) {
        match self.removed.is_empty() {
            true => words.extend_from_slice(&self.rows.words),
            false => self.iter().for_each(|row| words.extend_from_slice(row)),
        }
    }

    pub(crate) fn without_removed(&self) -> Table {
        let mut rows = Rows { arity: self.arity(), len: self.len(), words: Vec::new() };
        self.copy_to(&mut rows.words);
        Self { rows, ..Self::default() }
    }

    /// Empties it, and keeps the room of its rows.
    pub fn clear(&mut self) {
        self.rows.words.clear();
        let rows = Rows { len: 0, words: std::mem::take(&mut self.rows.words), ..self.rows };
        *self = Self { rows, ..Self::default() };
    }

    /// Inserts at most a batch of rows. With `members`, it leaves the set behind until [`Table::prepare_set`].
    pub(super) fn insert_batch(&mut self, mut words: &[Word], count: usize) {
        let set_would_grow = || self.set.get().is_none_or(|set| set.growth(self.rows.len + count) > 0);
        if self.members.is_none() && self.rows.len >= Members::LEAST_ROWS && set_would_grow() {
            self.members = Members::new(&self.rows, words).map(Box::new);
            self.members.as_ref().inspect(|_| drop(self.set.take()));
        }
        self.rows.reserve(words.len());
        let arity = self.rows.arity;
        while let Some(members) = &mut self.members {
            let Err(taken) = members.insert(&mut self.rows, words) else { return };
            words = &words[taken..];
            self.members = Members::new(&self.rows, words).map(Box::new);
        }
        self.insert_numbered(words, words.len().checked_div(arity).unwrap_or(count), |_| {});
    }

    /// If it knows of every row.
    fn members(&self) -> Option<&Members> {
        self.members.as_deref().filter(|members| members.covered == self.rows.len)
    }

    /// `map` gives different values for different ones.
    pub(super) fn map_column(&mut self, column: usize, map: impl Fn(Word) -> Word) {
        let mut rows = std::mem::take(&mut self.rows);
        rows.words.iter_mut().skip(column).step_by(rows.arity).for_each(|word| *word = map(*word));
        *self = Self { rows, removed: std::mem::take(&mut self.removed), ..Self::default() };
    }

    /// As [`Table::number_all`], for at most a batch.
    #[inline(always)]
    pub(super) fn insert_numbered(&mut self, words: &[Word], count: usize, numbered: impl FnMut(usize)) {
        self.set();
        let set = self.set.get_mut().expect("just built");
        set.catch_up(&self.rows);
        set.insert(&mut self.rows, words, count, numbered);
    }

    /// Moves the rows to a table with no spare room. This one keeps its own, to be filled again.
    pub(super) fn take_compact(&mut self) -> Table {
        let rows = Rows { words: self.rows.words.clone(), ..self.rows };
        self.clear();
        Self { rows, ..Self::default() }
    }

    /// Gives up its spare room, and all that can be built again.
    pub(super) fn shrink(&mut self) {
        self.rows.words.shrink_to_fit();
        (self.set, self.members, self.indexes) = Default::default();
    }

    /// Adds the tuples of `other`. If the two are known to be disjoint, no hashing is needed.
    pub(crate) fn absorb(&mut self, other: &Table, are_disjoint: bool) {
        match (are_disjoint, other.removed.is_empty()) {
            (true, true) => self.extend_distinct((&other.rows.words, other.rows.len)),
            (false, true) => self.insert_all(&other.rows.words, other.rows.len),
            (true, false) => {
                self.rows.reserve(other.rows.words.len());
                other.iter().for_each(|row| self.push_distinct(row));
            }
            (false, false) => other.iter().for_each(|row| self.insert(row)),
        }
    }

    /// The bytes that inserting `count` rows would allocate at once, or `usize::MAX` past the most that a table holds.
    pub(super) fn growth(&self, count: usize) -> usize {
        let (rows, words) = (self.rows.len + count, &self.rows.words);
        if rows > crate::limits::TUPLES {
            return usize::MAX;
        }
        let moved = if rows * self.rows.arity > words.capacity() { words.len() * 8 } else { 0 };
        let of_set = || self.set.get().map_or(0, |set| set.growth(rows));
        moved + self.members.as_ref().map_or_else(of_set, |members| members.growth(count))
    }

    pub(super) fn note_births(&mut self, birth: Birth) {
        if self.births.last().map_or(0, |last| last.0) < self.rows.len {
            self.births.push((self.rows.len, birth));
        }
    }

    pub(super) fn position(&self, row: &[Word]) -> Option<usize> {
        self.set().position(&self.rows, row)
    }

    pub(super) fn remove(&mut self, row: &[Word]) {
        self.prepare_set();
        let position = self.position(row).expect("only a stored row is subsumed");
        self.removed.grow_and_insert(position);
    }

    fn set(&self) -> &RowSet {
        self.set.get_or_init(|| {
            let mut set = RowSet::default();
            set.catch_up(&self.rows);
            set
        })
    }

    pub(super) fn has_set(&self) -> bool {
        self.set.get().is_some() || self.members.is_some()
    }

    #[inline]
    pub(super) fn prepare_set(&mut self) {
        if let Some(set) = self.set.get_mut() {
            set.catch_up(&self.rows);
        }
    }

    /// Copies to `unseen` those of `count` rows that were never inserted, and counts them.
    pub(super) fn keep_unseen(&self, words: &[Word], count: usize, unseen: &mut Vec<Word>) -> usize {
        let Some(members) = self.members().filter(|_| self.arity() == 2) else {
            return self.set().keep_absent(&self.rows, words, count, unseen);
        };
        let before = unseen.len();
        let keep = |row: [Word; 2], is_member: bool| {
            unseen.extend((!is_member).then_some(row).into_iter().flatten())
        };
        members.search(words.as_chunks().0.iter().copied(), keep);
        (unseen.len() - before) / 2
    }

    /// With one column, an index is no slower than the set, and often direct.
    fn is_whole_row(&self, mask: u64) -> bool {
        self.rows.arity > 1 && mask == all_columns(self.rows.arity)
    }

    fn index(&self, mask: u64) -> &Index {
        let mut link = &self.indexes;
        loop {
            let (index, next) =
                &**link.0.get_or_init(|| Box::new((Index::new(mask, &self.rows), Link::default())));
            if index.mask == mask {
                return index;
            }
            link = next;
        }
    }

    /// How many rows a search on the columns of `mask` would first have to index.
    pub(super) fn unindexed(&self, mask: u64) -> usize {
        let mut indexes = std::iter::successors(self.indexes.0.get(), |it| it.1.0.get()).map(|it| &it.0);
        self.rows.len - indexes.find(|index| index.mask == mask).map_or(0, |index| index.covered)
    }

    /// Makes searches on the columns of `mask` see every row.
    pub(super) fn prepare(&mut self, mask: u64) {
        if self.is_whole_row(mask) {
            return self.prepare_set();
        }
        self.indexes
            .iter_mut()
            .filter(|index| index.mask == mask)
            .for_each(|index| index.catch_up(&self.rows));
    }

    /// Brings every index up to date, for readers that cannot.
    pub(crate) fn finish(&mut self) {
        self.prepare_set();
        self.indexes.iter_mut().for_each(|index| index.catch_up(&self.rows));
    }

    /// Each of `found` becomes the postings of that binding's `keys`, which are for the columns of `mask`.
    pub(super) fn find(&self, mask: u64, keys: &[&Column], found: &[Cell<Word>]) {
        if self.is_whole_row(mask) {
            self.set().find(&self.rows, keys, found)
        } else {
            self.index(mask).find(&self.rows, keys, found)
        }
    }

    /// As [`Table::find`], but the postings say only whether there is a row.
    pub(super) fn test(&self, mask: u64, keys: &[&Column], found: &[Cell<Word>]) {
        let Some(members) = self.members().filter(|_| self.is_whole_row(mask)) else {
            return self.find(mask, keys, found);
        };
        let (rows, mut found) =
            ((0..found.len().min(BATCH)).map(|at| [keys[0][at].get(), keys[1][at].get()]), found.iter());
        let [absent, present] = [Postings::NONE.0, Postings::only(0).0];
        members.search(rows, |_, is_member| {
            found.next().into_iter().for_each(|it| it.set(if is_member { present } else { absent }))
        });
    }

    /// What the postings from [`Table::find`] refer to.
    pub(super) fn arena(&self, mask: u64) -> &[u32] {
        if self.is_whole_row(mask) { &[] } else { &self.index(mask).arena }
    }

    /// Estimates how many rows agree with a random row on the columns of `mask`.
    pub(crate) fn fan_out(&self, mask: u64) -> f64 {
        let len = self.rows.len;
        if mask == 0 || len <= 1 || mask == all_columns(self.rows.arity) {
            return if mask == 0 { len as f64 } else { 1.0 };
        }
        let mut known = self.fan_outs.lock().expect("sampling does not panic");
        known.retain(|&(_, sampled, _)| len <= 2 * sampled);
        if let Some(&(.., estimate)) = known.iter().find(|entry| entry.0 == mask) {
            return estimate;
        }
        let estimate = self.sample_fan_out(mask);
        known.push((mask, len, estimate));
        estimate
    }

    /// Counts equal pairs in a sample. With a few times √n rows in it, a fan-out of 2 already shows.
    fn sample_fan_out(&self, mask: u64) -> f64 {
        let len = self.rows.len;
        let size = len.min(3 * len.isqrt() + 16);
        let mut rows: Vec<usize> = match size == len {
            true => (0..len).collect(),
            false => (1..=size as u64)
                .map(|it| ((mix(mix(mix(0, it), it), it) >> 32) as usize * len) >> 32)
                .collect(),
        };
        rows.sort_unstable();
        rows.dedup();
        let hash =
            |&row: &usize| columns(mask).fold(0, |hash, column| mix(hash, self.rows.word(row, column)));
        let mut hashes: Vec<u64> = rows.iter().map(hash).collect();
        hashes.sort_unstable();
        let equal_pairs: usize = hashes.chunk_by(u64::eq).map(|run| run.len() * (run.len() - 1)).sum();
        1.0 + (len - 1) as f64 * equal_pairs as f64 / (rows.len() * (rows.len() - 1)).max(1) as f64
    }
}
