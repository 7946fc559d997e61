//! The tables that one evaluation of a stratum can see.

use super::table::Table;
use crate::locality::Read;
use crate::program::RelationId;

/// Each slice is indexed by relation.
#[derive(Clone, Copy)]
pub(super) struct Tables<'a> {
    /// Where the stratum's results go.
    pub own: &'a [Table],
    pub others: Others<'a>,
}

/// A slice is empty when `own` is that very set of tables.
#[derive(Clone, Copy, Default)]
pub(crate) struct Others<'a> {
    pub shared: &'a [Table],
    pub whole: &'a [Table],
}

impl<'a> Tables<'a> {
    /// One of the at most two tables that hold the tuples to read, and whether it is an own one.
    #[inline]
    pub fn part(self, relation: RelationId, read: Read, part: usize) -> Option<(&'a Table, bool)> {
        let at = relation.index();
        match (read, part) {
            (Read::Whole, 0) => {
                Some(self.others.whole.get(at).map_or((&self.own[at], true), |table| (table, false)))
            }
            (_, 0) => Some((&self.own[at], true)),
            (Read::OwnAndShared, _) => self.others.shared.get(at).map(|table| (table, false)),
            _ => None,
        }
    }

    pub fn parts(self, relation: RelationId, read: Read) -> impl Iterator<Item = (&'a Table, bool)> {
        (0..2).filter_map(move |part| self.part(relation, read, part))
    }

    /// Subsumed rows included.
    pub fn rows(self, relation: RelationId, read: Read) -> usize {
        self.parts(relation, read).map(|(table, _)| table.rows.len).sum()
    }
}
