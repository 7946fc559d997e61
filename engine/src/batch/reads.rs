//! Notes what one partition's evaluation asks of the tables outside it, so that a change there can be traced to it.

use rustc_hash::FxHashSet;

use super::column::{Column, mix};
use crate::binding::columns;
use crate::heap::Word;
use crate::program::RelationId;

/// A way of searching a table: by the columns of `mask`, or with none, by looking at all of it.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Search {
    pub relation: RelationId,
    /// Otherwise the table is the relation's shared part.
    pub is_whole: bool,
    pub mask: u64,
}

/// Stands for a search and its key. A collision costs only an evaluation that was not needed.
pub(crate) type Mark = u32;

impl Search {
    fn mark(self, key: impl Iterator<Item = Word>) -> Mark {
        let table = (self.relation.index() as Word) << 2 | Word::from(self.is_whole) << 1 | 1;
        (mix(key.fold(mix(mix(0, table), self.mask), mix), 0) >> 32) as Mark
    }

    /// The mark that this search leaves when it would find `row`.
    pub fn finding(self, row: &[Word]) -> Mark {
        self.mark(columns(self.mask).map(|column| row[column]))
    }
}

const RECENT: usize = 1024;

pub(crate) struct Reads {
    pub searches: FxHashSet<Search>,
    marks: Vec<Mark>,
    /// Drops most repeats before they have to be sorted. An empty slot holds a mark that belongs in another.
    recent: [Mark; RECENT],
}

impl Default for Reads {
    fn default() -> Self {
        Self { searches: FxHashSet::default(), marks: Vec::new(), recent: Self::none_recent() }
    }
}

impl Reads {
    fn none_recent() -> [Mark; RECENT] {
        std::array::from_fn(|slot| !slot as Mark)
    }

    #[inline]
    fn add(&mut self, mark: Mark) {
        if std::mem::replace(&mut self.recent[mark as usize % RECENT], mark) != mark {
            self.marks.push(mark);
        }
    }

    pub(super) fn note_scan(&mut self, relation: RelationId, is_whole: bool) {
        self.note(Search { relation, is_whole, mask: 0 }, &[], 0..1);
    }

    pub(super) fn note(&mut self, search: Search, keys: &[&Column], bindings: impl Iterator<Item = usize>) {
        self.searches.insert(search);
        bindings.for_each(|at| self.add(search.mark(keys.iter().map(|key| key[at].get()))));
    }

    /// The marks so far, sorted. It starts afresh.
    pub fn take(&mut self) -> Box<[Mark]> {
        self.recent = Self::none_recent();
        self.marks.sort_unstable();
        self.marks.dedup();
        self.marks.drain(..).collect()
    }
}
