//! Tables that are changed in place, and that the batch executor can read.

use super::Packed;
use crate::batch::{Database, Part, Table};
use crate::delta::{Delta, Updates};
use crate::heap::Word;
use crate::plan::Plan;
use crate::program::RelationId;

/// A row is in its table while its count is positive: several functions may derive it. Counts change first, and
/// [`Mirror::settle`] then makes the table follow.
pub(super) struct Mirror {
    pub database: Database,
    counts: Vec<Counts>,
}

#[derive(Clone, Default)]
struct Counts {
    /// By row. Rows from `settled` on were never in the table.
    of_row: Vec<i32>,
    settled: usize,
    touched: Vec<u32>,
}

impl Mirror {
    pub fn new(plan: &Plan) -> Self {
        let Part(tables) = Part::new(plan);
        Self { counts: vec![Counts::default(); tables.len()], database: Database::of_outputs(tables) }
    }

    pub fn tables(&self) -> &[Table] {
        &self.database.whole
    }

    fn count(&mut self, relation: RelationId, words: &[Word], rows: usize, mut change: impl FnMut(&mut i32)) {
        let counts = &mut self.counts[relation.index()];
        self.database.whole[relation.index()].number_all(words, rows, |row| {
            counts.of_row.resize(counts.of_row.len().max(row + 1), 0);
            change(&mut counts.of_row[row]);
            counts.touched.push(row as u32);
        });
    }

    pub fn add_rows(&mut self, relation: RelationId, (words, rows): (&[Word], usize), difference: i32) {
        self.count(relation, words, rows, |count| *count += difference);
    }

    pub fn add(&mut self, relation: RelationId, updates: &Updates) {
        let mut differences = updates.iter().map(|it| it.1);
        self.count(relation, updates.words(), updates.len(), |count| {
            *count += differences.next().unwrap_or(0)
        });
    }

    /// As for a set: the last update of a row decides. With `sign` -1, each counts as its opposite.
    pub fn set(&mut self, relation: RelationId, updates: &Updates, sign: i32) {
        let mut is_present = updates.iter().map(|it| it.1 * sign > 0);
        self.count(relation, updates.words(), updates.len(), |count| {
            *count = (is_present.next() == Some(true)).into()
        });
    }

    /// Counts a partition's `new` rows in place of its `old` ones.
    pub fn exchange(&mut self, relation: RelationId, old: &Packed, new: &Packed) {
        if old.get(relation) != new.get(relation) {
            self.add_rows(relation, old.get(relation), -1);
            self.add_rows(relation, new.get(relation), 1);
        }
    }

    /// Whether its rows have counts. Otherwise its table is replaced as a whole.
    pub fn counts(&self, relation: RelationId) -> bool {
        !self.counts[relation.index()].of_row.is_empty()
    }

    pub fn clear(&mut self, relation: RelationId) {
        let table = &mut self.database.whole[relation.index()];
        (*table, self.counts[relation.index()]) = (Table::new(table.arity()), Counts::default());
    }

    /// Sets every count to 0.
    pub fn forget(&mut self, relation: RelationId) {
        let counts = &mut self.counts[relation.index()];
        counts.of_row.fill(0);
        counts.touched = (0..counts.of_row.len() as u32).collect();
    }

    /// Notes in `changes` the rows that came and went.
    pub fn settle(&mut self, relation: RelationId, changes: &mut Delta) {
        let (table, counts) =
            (&mut self.database.whole[relation.index()], &mut self.counts[relation.index()]);
        let (mut touched, mut updates) = (std::mem::take(&mut counts.touched), Updates::default());
        if touched.is_empty() {
            return;
        }
        touched.sort_unstable();
        touched.dedup();
        for row in touched.into_iter().map(|row| row as usize) {
            let is_present = counts.of_row[row] > 0;
            let was_present = table.set_present(row, is_present) && row < counts.settled;
            if is_present != was_present {
                updates.push(table.row(row), if is_present { 1 } else { -1 });
            }
        }
        if counts.of_row.len() > 2 * table.len() + 16 {
            *table = table.without_removed();
            counts.of_row.retain(|&count| count > 0);
            counts.of_row.shrink_to_fit();
        }
        table.finish();
        counts.settled = counts.of_row.len();
        changes.extend((!updates.is_empty()).then_some((relation, updates)));
    }
}
