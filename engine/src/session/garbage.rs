//! Frees records that no tuple has any more. A heap only grows, so a session moves to a new one.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::{Session, Update, options};
use crate::delta::Updates;
use crate::heap::{Heap, NIL, Word};
use crate::plan::Plan;
use crate::program::{Column, Kind, Program};

/// Numbers of records in the heap.
pub(super) struct Records {
    /// These include the constants of the rules, and keep their words.
    in_plan: usize,
    after_start: usize,
}

/// Fewer take less than ten megabytes.
const TOLERATED: usize = 50_000;

impl Records {
    pub fn of(plan: &Plan) -> Self {
        Self { in_plan: plan.program.heap.records(), after_start: 0 }
    }

    pub fn note_start(&mut self, plan: &Plan) {
        self.after_start = plan.program.heap.records();
    }
}

impl Session {
    /// Starts again with the same facts, once the records have doubled since the last start. That pays for itself over
    /// the updates that made them. If it returns true, [`Session::plan`] is a new one, in which only records differ.
    pub fn collect_garbage(&mut self) -> bool {
        let program = &self.plan.program;
        if program.heap.records() < 2 * self.records.after_start + TOLERATED {
            return false;
        }
        let mut plan = Plan::clone(&self.plan);
        plan.program.heap = Arc::new(program.heap.with_records(self.records.in_plan));
        let (heap, mut update) = (plan.program.heap.clone(), Update::default());
        // The plan has been split for dataflow already, if this session uses that.
        let mut renewed = Session {
            uses_dataflow: self.uses_dataflow,
            focus: self.focus.restart(&plan),
            ..Session::without_dataflow(plan, &options(self.threads, &self.monitor))
        };
        update.partitions = self.partitions.facts().map(|(at, facts)| (at, facts.clone())).collect();
        for (id, relation) in program.relations().filter(|it| it.1.is_input()) {
            let mirror = if self.plan.is_partitioned(id) { &self.shared } else { &self.whole };
            update
                .shared
                .insert(id, copy(mirror.tables()[id.index()].iter(), &relation.columns, program, &heap));
        }
        // At the memory ceiling the old one is all there is.
        self.records.note_start(&self.plan);
        renewed.update(update).map(|_| *self = renewed).is_ok()
    }
}

/// The rows as insertions, with their records in the heap `to`.
fn copy<'r>(
    rows: impl Iterator<Item = &'r [Word]>,
    columns: &[Column],
    from: &Program,
    to: &Heap,
) -> Updates {
    let mut updates = Updates::default();
    for row in rows {
        let cells = row.iter().zip(columns).map(|(&word, column)| copy_value(word, column.kind, from, to));
        updates.push(&cells.collect::<Vec<Word>>(), 1);
    }
    updates
}

/// With no recursion, as lists can be long. A record's fields are older than it is, and so have smaller words.
fn copy_value(word: Word, kind: Kind, from: &Program, to: &Heap) -> Word {
    let record = |(word, kind): (Word, Kind)| match kind {
        Kind::Compound(id) if word != NIL => Some((word, id)),
        _ => None,
    };
    let fields = |(word, id): (Word, u32)| from.fields(word, id);
    let (mut copies, mut todo) = (BTreeMap::new(), Vec::from_iter(record((word, kind))));
    while let Some(next) = todo.pop() {
        if copies.insert(next, NIL).is_none() {
            todo.extend(fields(next).filter_map(record));
        }
    }
    let copied =
        |copies: &BTreeMap<_, Word>, value: (Word, Kind)| record(value).map_or(value.0, |it| copies[&it]);
    for next in Vec::from_iter(copies.keys().copied()) {
        let words: Vec<Word> = fields(next).map(|field| copied(&copies, field)).collect();
        copies.insert(next, to.record(&words));
    }
    copied(&copies, (word, kind))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Library, Options};

    #[test]
    fn collection_keeps_the_executor_and_the_abandoned_outputs() {
        let rules = ".type Box = [n: number] .decl given(count: number) .input given
            .decl live, abandoned(box: Box) .output live, abandoned
            live([n]), abandoned([n]) :- given(count), n = range(0, count).";
        for (create_session, uses_dataflow) in
            [(Session::new as fn(Plan, &Options<'_>) -> Session, true), (Session::without_dataflow, false)]
        {
            let plan = Plan::new(Library::default().load_text("test.dl", rules).unwrap().program).unwrap();
            let [given, live, abandoned] =
                ["given", "live", "abandoned"].map(|name| plan.program.find(name).unwrap());
            let mut session = create_session(plan, &Options::default());
            session.update(Update::default()).unwrap();
            session.abandon(&[abandoned]);
            let mut updates = Updates::default();
            updates.push(&[TOLERATED as Word + 1], 1);
            session.update(Update { shared: [(given, updates)].into(), ..Update::default() }).unwrap();

            assert!(session.collect_garbage());
            assert_eq!(session.uses_dataflow, uses_dataflow);
            assert_eq!(session.focus.wanted, [live]);
            assert_eq!(session.database().table(live).len(), TOLERATED + 1);
        }
    }
}
