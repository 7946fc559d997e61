//! Questions to a finished evaluation: which rule derived a tuple and when, and what satisfies a body.

use super::Database;
use super::machine::{Machine, Memos, Store};
use super::pipeline::{self, Placed};
use super::table::{Birth, Table};
use super::tables::{Others, Tables};
use crate::heap::Word;
use crate::locality::Read;
use crate::monitor::{Meter, Monitor};
use crate::plan::Plan;
use crate::program::{RelationId, Rule};

pub(crate) struct History<'a> {
    plan: &'a Plan,
    database: &'a Database,
    machine: Machine<'a>,
    /// Each relation as it ended, and then each again with its subsumed tuples. They are gathered on first use.
    tables: Vec<Table>,
    is_gathered: Vec<bool>,
}

impl<'a> History<'a> {
    pub fn new(plan: &'a Plan, database: &'a Database, monitor: &'a Monitor) -> Self {
        let relations = &plan.program.relations;
        Self {
            plan,
            database,
            machine: Machine::new(&plan.program.heap, Meter::new(monitor)),
            tables: relations
                .iter()
                .chain(relations)
                .map(|relation| Table::new(relation.columns.len()))
                .collect(),
            is_gathered: vec![false; 2 * relations.len()],
        }
    }

    /// An id by which [`History::solve`] reads all that `relation` ever held.
    pub fn with_subsumed(&self, relation: RelationId) -> RelationId {
        let has_lost_any = self.parts(relation).any(|part| !part.removed.is_empty());
        RelationId(relation.0 + if has_lost_any { self.plan.program.relations.len() as u32 } else { 0 })
    }

    fn parts(&self, relation: RelationId) -> impl Iterator<Item = &'a Table> + use<'a> {
        let (database, is_partitioned) = (self.database, self.plan.is_partitioned(relation));
        let own = database.partitions.iter().map(|part| &part.0).filter(move |_| is_partitioned);
        [if is_partitioned { &database.shared } else { &database.whole }]
            .into_iter()
            .chain(own)
            .map(move |part| &part[relation.index()])
    }

    /// `None` for an input fact, or a tuple that was never derived.
    pub fn birth(&self, relation: RelationId, tuple: &[Word]) -> Option<Birth> {
        let (part, row) = self
            .parts(relation)
            .filter(|part| !part.births.is_empty())
            .find_map(|part| Some((part, part.position(tuple)?)))?;
        part.births.get(part.births.partition_point(|&(rows, _)| rows <= row)).map(|&(_, birth)| birth)
    }

    fn gather(&mut self, id: RelationId) {
        let count = self.plan.program.relations.len();
        if !std::mem::replace(&mut self.is_gathered[id.index()], true) {
            let relation = RelationId((id.index() % count) as u32);
            let are_disjoint = !self.plan.is_partitioned(relation)
                || self.plan.locality.placements[relation.index()].anchors != 0;
            for part in self.parts(relation) {
                match id.index() < count {
                    true => self.tables[id.index()].absorb(part, are_disjoint),
                    false => self.tables[id.index()].insert_all(&part.rows.words, part.rows.len),
                }
            }
        }
    }

    /// The values of the head's terms for which the body holds, sorted. It stops looking once it has `enough`.
    pub fn solve(&mut self, rule: &Rule, enough: usize) -> Vec<Vec<Word>> {
        let atoms = rule.atoms();
        atoms.iter().for_each(|(atom, _)| self.gather(atom.relation));
        let tables = Tables { own: &self.tables, others: Others::default() };
        let pipeline = pipeline::compile(
            Placed { rule, reads: &vec![Read::Whole; atoms.len()], is_in_partition: false, traced: None },
            None,
            tables,
        );
        let mut store = Solutions { tables, found: Table::new(rule.head.terms.len()), enough };
        // It fails only by having enough.
        let _ = self.machine.run(
            &pipeline,
            &vec![0..usize::MAX; rule.body.len()],
            &mut Memos::default(),
            &mut store,
        );
        let mut solutions: Vec<Vec<Word>> = store.found.iter().map(<[Word]>::to_vec).collect();
        solutions.sort_unstable();
        solutions
    }
}

struct Solutions<'t> {
    tables: Tables<'t>,
    found: Table,
    enough: usize,
}

impl Store for Solutions<'_> {
    fn tables(&self) -> Tables<'_> {
        self.tables
    }

    fn emit(&mut self, words: &[Word], count: usize) -> usize {
        self.found.insert_batch(words, count);
        0
    }

    fn growth(&self, _: usize) -> usize {
        if self.found.rows.len >= self.enough { usize::MAX } else { 0 }
    }
}
