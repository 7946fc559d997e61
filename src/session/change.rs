//! What one step of a session did to its outputs.

use std::ops::Range;
use std::sync::Arc;

use irlog_engine::text::{Entities, Listing, Values};
use irlog_engine::{Delta, Plan, RelationId, Word};
use irlog_extract::{Names, Snapshot};
use irlog_llvm::Module;
use rustc_hash::FxHashMap;

use super::Session;
use super::keys::{self, Keys};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Side {
    Added,
    Removed,
}

/// The tuples that came and went. Entities are keys here; [`Session::in_names`] gives names.
pub struct Change {
    pub(super) plan: Arc<Plan>,
    pub(super) outputs: Arc<[(RelationId, String)]>,
    pub(super) delta: Delta,
    pub(super) evaluated: Vec<Word>,
    /// The session's, right after this.
    pub(super) version: u64,
    pub(super) before: Before,
}

/// What it takes to name a removed tuple.
#[derive(Default)]
pub(super) struct Before {
    pub snapshot: Snapshot,
    /// Each after its position.
    pub replaced: Vec<(usize, Module)>,
    pub edited: LocalNames,
}

/// Those of the functions that were edited in place. Few changes are asked for by name, so they are only written down.
#[derive(Default)]
pub(super) struct LocalNames {
    text: String,
    spans: Vec<(Word, Range<usize>)>,
}

impl LocalNames {
    pub fn of(functions: &[Word], names: &Names<'_>) -> Self {
        let mut text = String::new();
        let span = |local: Word| {
            let start = text.len();
            names.write_local_name(local, &mut text);
            (local, start..text.len())
        };
        Self {
            spans: functions.iter().flat_map(|&function| names.locals(function)).map(span).collect(),
            text,
        }
    }
}

impl Drop for Before {
    /// Freeing a module takes a third as long as reading it, and nobody has to wait for that.
    fn drop(&mut self) {
        if !self.replaced.is_empty() {
            let replaced = std::mem::take(&mut self.replaced);
            std::thread::spawn(|| drop(replaced));
        }
    }
}

impl Change {
    pub fn is_empty(&self) -> bool {
        self.delta.is_empty()
    }

    /// The names of all the outputs, in the order of their declarations.
    pub fn relations(&self) -> impl Iterator<Item = &str> {
        self.outputs.iter().map(|(_, name)| name.as_str())
    }

    fn id(&self, relation: &str) -> RelationId {
        let found = self.outputs.iter().find(|(_, name)| name == relation);
        found.unwrap_or_else(|| panic!("`{relation}` is not an output")).0
    }

    /// As words, in no particular order. This and the getters below panic if `relation` is not an output.
    pub fn tuples(&self, side: Side, relation: &str) -> impl Iterator<Item = &[Word]> {
        let updates = self.delta.get(&self.id(relation)).into_iter().flat_map(|updates| updates.iter());
        updates.filter(move |(_, difference)| (*difference > 0) == (side == Side::Added)).map(|(row, _)| row)
    }

    pub fn listing(&self, side: Side, relation: &str) -> Listing<'_> {
        self.listing_with(side, relation, &Keys(None))
    }

    pub fn added(&self, relation: &str) -> Vec<Vec<String>> {
        self.listing(Side::Added, relation).rows()
    }

    pub fn removed(&self, relation: &str) -> Vec<Vec<String>> {
        self.listing(Side::Removed, relation).rows()
    }

    /// The keys of the functions that had to be analysed again.
    pub fn evaluated_functions(&self) -> impl ExactSizeIterator<Item = String> {
        self.evaluated.iter().copied().map(keys::key)
    }

    fn listing_with(&self, side: Side, relation: &str, entities: &dyn Entities) -> Listing<'_> {
        let program = self.plan.program();
        let columns = &program.relation(self.id(relation)).columns;
        Listing::of_rows(self.tuples(side, relation), columns, Values { program, entities })
    }
}

impl Session {
    /// One side of a change, by name: an added tuple as the IR is now, and a removed one as it was. After an edit in
    /// memory, metadata has its present number on both sides, or its key if it is gone.
    ///
    /// Panics unless `change` is the latest of this session, as the IR that an earlier one was about is gone.
    pub fn in_names<'c>(&self, change: &'c Change, side: Side, relation: &str) -> Listing<'c> {
        assert!(change.version == self.version, "the change is the session's latest");
        if side == Side::Added {
            return change.listing_with(side, relation, &self.names());
        }
        let mut modules: Vec<&Module> = self.modules.iter().collect();
        change.before.replaced.iter().for_each(|(at, module)| modules[*at] = module);
        let (before, LocalNames { text, spans }) =
            (change.before.snapshot.names(modules), &change.before.edited);
        let edited = spans.iter().map(|(local, span)| (*local, (span.start, &text[span.clone()]))).collect();
        change.listing_with(side, relation, &FormerNames { before, edited, now: self.names() })
    }
}

struct FormerNames<'a> {
    before: Names<'a>,
    /// Each with a number that rises in the order of its function.
    edited: FxHashMap<Word, (usize, &'a str)>,
    now: Names<'a>,
}

impl Entities for FormerNames<'_> {
    fn write_name(&self, entity: Word, out: &mut String) {
        let has_lost_its_number =
            || !self.edited.is_empty() && !self.now.exists(entity) && self.before.is_metadata(entity);
        match self.edited.get(&entity).zip(self.before.function(entity)) {
            Some(((_, name), function)) => out.extend([&self.before.name(function), ":", name]),
            None if has_lost_its_number() => Keys(None).write_name(entity, out),
            None => self.before.write_name(entity, out),
        }
    }

    fn find(&self, _: &str) -> Option<Word> {
        None
    }

    fn rank(&self, entity: Word) -> Word {
        match self.edited.get(&entity).zip(self.before.function(entity)) {
            Some((&(order, _), function)) => (self.before.rank(function) + 1) << 32 | order as Word,
            None => self.before.rank(entity),
        }
    }
}
