//! The outputs of one run, or of a session as it stands.

use irlog_engine::program::{Kind, Relation};
use irlog_engine::text::{Listing, Values};
use irlog_engine::{Database, Plan, RelationId, Word};
use irlog_extract::Names;

pub struct Results<'a> {
    pub(crate) plan: &'a Plan,
    /// In the order of their declarations, with the names to show for them.
    pub(crate) outputs: &'a [(RelationId, String)],
    pub(crate) database: Tables<'a>,
    pub(crate) names: Names<'a>,
    /// The functions that were asked for; empty for all.
    pub(crate) selected: Vec<Word>,
}

pub(crate) enum Tables<'a> {
    OfRun(Database),
    OfSession(&'a Database),
}

/// One output relation.
#[derive(Clone, Copy)]
pub struct Output<'r> {
    pub name: &'r str,
    pub relation: &'r Relation,
    id: RelationId,
    results: &'r Results<'r>,
}

impl<'a> Results<'a> {
    /// In the order of their declarations.
    pub fn outputs(&self) -> impl Iterator<Item = Output<'_>> {
        let program = self.plan.program();
        self.outputs.iter().map(|(id, name)| Output {
            name,
            relation: program.relation(*id),
            id: *id,
            results: self,
        })
    }

    pub fn output(&self, name: &str) -> Option<Output<'_>> {
        self.outputs().find(|output| output.name == name)
    }

    /// The tuples of an output as text, sorted.
    pub fn rows(&self, name: &str) -> Option<Vec<Vec<String>>> {
        Some(self.output(name)?.listing().rows())
    }

    pub fn names(&self) -> &Names<'a> {
        &self.names
    }

    pub fn values(&self) -> Values<'_> {
        Values { program: self.plan.program(), entities: &self.names }
    }

    pub fn database(&self) -> &Database {
        match &self.database {
            Tables::OfRun(database) => database,
            Tables::OfSession(database) => database,
        }
    }

    pub(crate) fn is_selected(&self, entity: Word) -> bool {
        self.selected.is_empty() || self.selected.contains(&self.names.function(entity).unwrap_or(entity))
    }
}

impl<'r> Output<'r> {
    /// Its tuples as words, in no particular order. With functions selected, those that mention one or something in one.
    pub fn tuples(self) -> impl Iterator<Item = &'r [Word]> {
        let Self { results, relation, .. } = self;
        let entities: Vec<usize> =
            (0..relation.columns.len()).filter(|&at| relation.columns[at].kind == Kind::Entity).collect();
        let is_wanted = move |row: &&[Word]| {
            // A tuple about something in another function is not about the function that it also mentions.
            let local =
                entities.iter().map(|&at| row[at]).find(|&entity| results.names.function(entity).is_some());
            local.map_or_else(
                || entities.is_empty() || entities.iter().any(|&at| results.is_selected(row[at])),
                |it| results.is_selected(it),
            )
        };
        results
            .database()
            .table(self.id)
            .iter()
            .filter(move |row| results.selected.is_empty() || is_wanted(row))
    }

    pub fn listing(self) -> Listing<'r> {
        Listing::of_rows(self.tuples(), &self.relation.columns, self.results.values())
    }
}
