//! Changes to relations.

use std::collections::BTreeMap;

use crate::batch::Table;
use crate::heap::Word;
use crate::program::RelationId;

/// Rows of one relation, each with a number that is added to its count: 1 for an insertion, -1 for a removal.
#[derive(Clone, Debug, Default)]
pub struct Updates {
    words: Vec<Word>,
    differences: Vec<i32>,
}

/// The relations that changed, and how.
pub type Delta = BTreeMap<RelationId, Updates>;

impl Updates {
    pub(crate) fn adding(table: &Table) -> Self {
        let mut updates = Self::default();
        table.iter().for_each(|row| updates.push(row, 1));
        updates
    }

    /// What turns `old` into `new`.
    pub fn between(old: &Table, new: &Table) -> Self {
        let mut updates = Self::default();
        if !old.iter().eq(new.iter()) {
            old.iter().filter(|row| !new.contains(row)).for_each(|row| updates.push(row, -1));
            new.iter().filter(|row| !old.contains(row)).for_each(|row| updates.push(row, 1));
        }
        updates
    }

    /// Every row has to be as long as the first.
    #[inline]
    pub fn push(&mut self, row: &[Word], difference: i32) {
        self.words.extend_from_slice(row);
        self.differences.push(difference);
    }

    pub fn append(&mut self, other: &Self) {
        self.words.extend_from_slice(&other.words);
        self.differences.extend_from_slice(&other.differences);
    }

    pub(crate) fn words(&self) -> &[Word] {
        &self.words
    }

    pub fn len(&self) -> usize {
        self.differences.len()
    }

    pub fn is_empty(&self) -> bool {
        self.differences.is_empty()
    }

    pub fn iter(&self) -> impl Iterator<Item = (&[Word], i32)> + Clone {
        let arity = self.words.len().checked_div(self.len()).unwrap_or(0);
        self.differences.iter().enumerate().map(move |(at, &by)| (&self.words[at * arity..][..arity], by))
    }
}
