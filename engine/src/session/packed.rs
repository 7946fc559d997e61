//! The tuples of one partition, at rest.

use crate::batch::Part;
use crate::heap::Word;
use crate::program::RelationId;

/// A [`Part`] has a table for each relation of the plan, which is too much to keep for each function.
#[derive(Default, PartialEq)]
pub struct Packed {
    words: Box<[Word]>,
    /// The relations that have tuples, in order, each with its number of rows and its range of `words`.
    relations: Box<[(RelationId, u32, [u32; 2])]>,
}

impl Packed {
    /// `relations` are in rising order.
    pub fn of(part: &Part, relations: &[RelationId]) -> Self {
        let tables = relations.iter().map(|&id| (id, part.get(id))).filter(|(_, table)| !table.is_empty());
        let mut words =
            Vec::with_capacity(tables.clone().map(|(_, table)| table.len() * table.arity()).sum());
        let offset = |words: &Vec<Word>| u32::try_from(words.len()).expect("a partition is under 32 GB");
        let relations = tables
            .map(|(id, table)| {
                let start = offset(&words);
                table.copy_to(&mut words);
                (id, table.len() as u32, [start, offset(&words)])
            })
            .collect();
        Self { words: words.into(), relations }
    }

    /// The words of the relation's rows, and how many rows they are.
    pub(super) fn get(&self, relation: RelationId) -> (&[Word], usize) {
        self.relations.binary_search_by_key(&relation, |it| it.0).map_or((&[], 0), |at| {
            let (_, count, [start, end]) = self.relations[at];
            (&self.words[start as usize..end as usize], count as usize)
        })
    }

    /// Those that have tuples.
    pub(super) fn relations(&self) -> impl Iterator<Item = RelationId> {
        self.relations.iter().map(|it| it.0)
    }

    pub(super) fn size(&self) -> usize {
        self.words.len()
    }

    /// The relations whose rows differ, if only in their order.
    pub(super) fn differences<'a>(&'a self, other: &'a Self) -> impl Iterator<Item = RelationId> + 'a {
        let gone = self.relations.iter().map(|it| it.0).filter(|&id| other.get(id).1 == 0);
        other.relations.iter().map(|it| it.0).filter(|&id| self.get(id) != other.get(id)).chain(gone)
    }
}
