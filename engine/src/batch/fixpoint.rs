//! Evaluates one stratum over one set of tables, semi-naively.
//!
//! Each rule remembers how many rows of each recursive atom it has seen. When its turn comes it runs once for each
//! atom that has grown, starting from the new rows. A tuple is visible to the very next rule, so one pass can carry
//! it around the whole cycle.

use std::ops::Range;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::Instant;

use super::best::Best;
use super::column::BATCH;
use super::machine::{Machine, Memos, Store};
use super::parallel;
use super::pipeline::{self, Placed};
use super::reads::Reads;
use super::steps::Pipeline;
use super::table::{Birth, Table};
use super::tables::{Others, Tables};
use super::{Options, RuleProfile};
use crate::heap::{Heap, Word};
use crate::locality::Read;
use crate::monitor::{Exhausted, Meter, Stopped};
use crate::plan::{Plan, Stratum};
use crate::program::{Literal, RelationId, Term};

/// Which of a relation's tuples an evaluation derives.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Extent {
    Whole,
    Shared,
    Partition,
    /// Those of a partition, noting what it reads outside itself.
    Traced,
    /// Those of a recursion that follow from the tuples that it is given.
    Piece,
}

impl Extent {
    fn is_partition(self) -> bool {
        matches!(self, Self::Partition | Self::Traced)
    }
}

/// By rule; filled on first use. They serve every evaluation of one plan and extent.
#[derive(Default)]
pub(crate) struct Pipelines(Vec<Option<Box<RuleState>>>);

/// One thread's state. It keeps its pipelines from one partition to the next.
pub(crate) struct Worker<'a> {
    plan: &'a Plan,
    options: &'a Options<'a>,
    extent: Extent,
    machine: Machine<'a>,
    pub pipelines: Pipelines,
    windows: Vec<Range<usize>>,
    /// For the relations of the current stratum whose subsumption has that form.
    best: Vec<Best>,
    pub profile: Vec<RuleProfile>,
    /// Among those that share partitions: whether one has none left.
    pub has_idle_peer: Option<&'a AtomicBool>,
}

struct RuleState {
    /// Every atom, also in aggregates, and whether the body fails when it is empty.
    atoms: Vec<(RelationId, Read, bool)>,
    reads: Vec<Read>,
    recursive: Vec<Recursive>,
    has_run: bool,
    /// One for each recursive atom, then the one that starts from nothing.
    variants: Vec<Option<Variant>>,
}

struct Recursive {
    position: usize,
    relation: RelationId,
    seen: usize,
    now: usize,
}

struct Variant {
    pipeline: Pipeline,
    /// The size of each atom that the order was chosen for.
    planned_for: Vec<usize>,
    memos: Memos,
}

impl<'a> Worker<'a> {
    pub fn new(plan: &'a Plan, options: &'a Options<'a>, extent: Extent, mut pipelines: Pipelines) -> Self {
        let rules = plan.program.rules.len();
        pipelines.0.resize_with(rules, || None);
        let mut machine = Machine::new(&plan.program.heap, Meter::new(options.monitor));
        *machine.reads() = (extent == Extent::Traced).then(Box::default);
        Self {
            plan,
            options,
            extent,
            machine,
            pipelines,
            windows: Vec::new(),
            best: Vec::new(),
            has_idle_peer: None,
            profile: vec![RuleProfile::default(); if options.profile { rules } else { 0 }],
        }
    }

    pub fn reads(&mut self) -> &mut Reads {
        self.machine.reads().as_mut().expect("the extent is traced")
    }

    pub fn evaluate(
        &mut self,
        stratum: &Stratum,
        own: &mut [Table],
        others: Others<'_>,
    ) -> Result<(), Stopped> {
        let applies = |&rule: &usize| !self.extent.is_partition() || self.plan.locality.is_rooted[rule];
        let mut active: Vec<usize> = stratum.rules.iter().copied().filter(applies).collect();
        // What a partition derives may rest on shared tuples, but never the other way round.
        let mut turn = if self.extent.is_partition() { 1 << 63 } else { 0 };
        active.retain(|&rule| !self.insert_if_fact(rule, own, turn));
        self.best.clear();
        if !self.options.keeps_history {
            self.take_over_subsumption(&mut active, own);
        }
        let mut states: Vec<_> = active
            .iter()
            .map(|&rule| self.pipelines.0[rule].take().unwrap_or_else(|| self.state(rule, stratum)))
            .collect();
        let mut progress = true;
        while std::mem::take(&mut progress) {
            for (&rule, state) in active.iter().zip(&mut states) {
                state.recursive.iter_mut().for_each(|atom| atom.now = own[atom.relation.index()].rows.len);
                if !state.has_run || state.recursive.iter().any(|atom| atom.now > atom.seen) {
                    progress = true;
                    let head = self.plan.program.rules[rule].head.relation.index();
                    self.turn(rule, state, own, others)
                        .map_err(|Exhausted| Stopped { rule, tuples: own[head].rows.len })?;
                    turn += 1;
                    self.note_births(rule, turn, own);
                }
            }
        }
        for (rule, mut state) in active.into_iter().zip(states) {
            state.has_run = false;
            state.recursive.iter_mut().for_each(|atom| atom.seen = 0);
            state.variants.iter_mut().flatten().for_each(|variant| variant.memos.clear());
            self.pipelines.0[rule] = Some(state);
        }
        stratum.relations.iter().for_each(|relation| own[relation.index()].finish());
        Ok(())
    }

    /// Drops each of the `active` rules that [`Best`] can stand in for, and applies that to the tuples so far.
    fn take_over_subsumption(&mut self, active: &mut Vec<usize>, own: &mut [Table]) {
        let rules = &self.plan.program.rules;
        let subsuming: Vec<usize> = active.iter().copied().filter(|&rule| rules[rule].subsumes).collect();
        for &rule in &subsuming {
            let head = rules[rule].head.relation;
            let is_alone = subsuming.iter().all(|&other| other == rule || rules[other].head.relation != head);
            let Some(mut best) = Best::of(&rules[rule]).filter(|_| is_alone) else { continue };
            let table = &mut own[head.index()];
            let words = std::mem::take(&mut table.rows.words);
            table.clear();
            words
                .chunks(BATCH * table.arity())
                .for_each(|words| best.insert(table, words, &self.plan.program.heap));
            active.retain(|&other| other != rule);
            self.best.push(best);
        }
    }

    fn note_births(&self, rule: usize, turn: u64, own: &mut [Table]) {
        if self.options.keeps_history {
            own[self.plan.program.rules[rule].head.relation.index()].note_births(Birth { rule, turn });
        }
    }

    fn insert_if_fact(&self, index: usize, own: &mut [Table], turn: u64) -> bool {
        let rule = &self.plan.program.rules[index];
        if rule.body.is_empty() {
            let row: Vec<Word> = rule.head.terms.iter().copied().filter_map(Term::constant).collect();
            own[rule.head.relation.index()].insert(&row);
            self.note_births(index, turn, own);
        }
        rule.body.is_empty()
    }

    fn state(&self, index: usize, stratum: &Stratum) -> Box<RuleState> {
        let rule = &self.plan.program.rules[index];
        let is_own = |relation| self.extent == Extent::Piece && stratum.relations.contains(&relation);
        let reads: Vec<Read> =
            self.plan.reads(index).map(|it| if is_own(it.0) { Read::Own } else { it.1 }).collect();
        let atoms = rule.atoms().into_iter().zip(&reads);
        let atoms = atoms
            .map(|((atom, how), &read)| (atom.relation, read, how == crate::program::Dependence::Positive));
        let recursive = rule.body.iter().enumerate().filter_map(|(position, literal)| match literal {
            Literal::Positive(atom) if stratum.relations.contains(&atom.relation) => {
                Some(Recursive { position, relation: atom.relation, seen: 0, now: 0 })
            }
            _ => None,
        });
        let recursive: Vec<Recursive> = recursive.collect();
        let variants = std::iter::repeat_with(|| None).take(recursive.len() + 1).collect();
        Box::new(RuleState { atoms: atoms.collect(), reads, recursive, has_run: false, variants })
    }

    fn turn(
        &mut self,
        rule: usize,
        state: &mut RuleState,
        own: &mut [Table],
        others: Others<'_>,
    ) -> Result<(), Exhausted> {
        // A piece is small, so even its first turn starts from its own tuples.
        let has_run = std::mem::replace(&mut state.has_run, true) || self.extent == Extent::Piece;
        let tables = Tables { own, others };
        let mut empty = state
            .atoms
            .iter()
            .filter(|&&(relation, read, is_required)| is_required && tables.rows(relation, read) == 0);
        if let Some(&(relation, read, _)) = empty.next() {
            // The rule's fate hangs on a table outside, unless one of the partition's own is empty too.
            if let Some(reads) = self.machine.reads()
                && read != Read::Own
                && empty.all(|atom| atom.1 != Read::Own)
            {
                reads.note_scan(relation, read == Read::Whole);
            }
        } else {
            let recursive = state.recursive.len();
            for variant in if has_run { 0..recursive } else { recursive..recursive + 1 } {
                if state.recursive.get(variant).is_none_or(|atom| atom.now > atom.seen) {
                    self.run(rule, state, variant, own, others)?;
                }
            }
        }
        state.recursive.iter_mut().for_each(|atom| atom.seen = atom.now);
        Ok(())
    }

    fn run(
        &mut self,
        index: usize,
        state: &mut RuleState,
        variant: usize,
        own: &mut [Table],
        others: Others<'_>,
    ) -> Result<(), Exhausted> {
        let rule = &self.plan.program.rules[index];
        let (head, started) = (rule.head.relation, self.options.profile.then(Instant::now));
        let rows_before = own[head.index()].rows.len;
        self.windows.clear();
        self.windows.resize(rule.body.len(), 0..usize::MAX);
        for (at, atom) in state.recursive.iter().enumerate() {
            self.windows[atom.position] = match at.cmp(&variant) {
                std::cmp::Ordering::Less => 0..atom.now,
                std::cmp::Ordering::Equal => atom.seen..atom.now,
                std::cmp::Ordering::Greater => 0..atom.seen,
            };
        }
        let variant = self.cheaper_variant(index, state, variant, Tables { own, others });
        let is_incremental = variant < state.recursive.len();
        let Variant { pipeline, memos, .. } = self.variant(index, state, variant, Tables { own, others });
        pipeline.searches.iter().for_each(|&(relation, mask)| own[relation.index()].prepare(mask));
        self.machine.meter().rule = index;
        let best =
            self.best.iter_mut().find(|it| it.relation == head).map(|it| (it, &*self.plan.program.heap));
        let may_share = (matches!(self.extent, Extent::Whole | Extent::Shared)
            || self.has_idle_peer.is_some_and(|it| it.load(Relaxed)))
            && self.options.threads > 1
            && !rule.subsumes
            && best.is_none();
        let mut store = Direct {
            own,
            others,
            head,
            best,
            subsumed: rule.subsumes.then(|| Table::new(rule.head.terms.len())),
        };
        match may_share.then(|| parallel::large_scan(pipeline, &self.windows, store.tables())).flatten() {
            Some(scan) => {
                let job = parallel::Job {
                    plan: self.plan,
                    options: self.options,
                    rule: index,
                    pipeline,
                    windows: &self.windows,
                    others,
                };
                if let Some(rest) =
                    job.run_while_inserting_dominates(scan, &mut self.machine, memos, &mut store)?
                {
                    job.run(rest, store.own)?;
                }
            }
            None => self.machine.run(pipeline, &self.windows, memos, &mut store)?,
        }
        if let Some(subsumed) = store.subsumed {
            subsumed.iter().for_each(|row| own[head.index()].remove(row));
        }
        if let Some(started) = started {
            self.profile[index].record(
                started.elapsed(),
                own[head.index()].rows.len - rows_before,
                is_incremental,
                &pipeline.order,
            );
        }
        Ok(())
    }

    /// With many new rows, it can cost less to start elsewhere and to look them up, in the order that starts from nothing.
    fn cheaper_variant(
        &self,
        rule: usize,
        state: &mut RuleState,
        variant: usize,
        tables: Tables<'_>,
    ) -> usize {
        const NEGLIGIBLE: f64 = 20_000.0;
        /// Both figures are rough.
        const MARGIN: f64 = 3.0;
        let Some(&Recursive { position, relation, seen, now }) =
            state.recursive.get(variant).filter(|_| self.extent == Extent::Whole)
        else {
            return variant;
        };
        let (other, share) = (state.recursive.len(), (now - seen) as f64 / now as f64);
        let from_new = self.variant(rule, state, variant, tables).pipeline.work(position, share);
        if from_new <= NEGLIGIBLE {
            return variant;
        }
        let pipeline = &self.variant(rule, state, other, tables).pipeline;
        let mask = pipeline.order.iter().find(|it| it.0 == position).map_or(0, |it| it.1);
        let indexing = tables.own[relation.index()].unindexed(mask) as f64;
        if MARGIN * (pipeline.work(position, share) + indexing) < from_new { other } else { variant }
    }

    /// Plans again when an atom has outgrown the last plan. One that has shrunk only makes that plan cheaper.
    fn variant<'s>(
        &self,
        rule: usize,
        state: &'s mut RuleState,
        variant: usize,
        tables: Tables<'_>,
    ) -> &'s mut Variant {
        let sizes = state.atoms.iter().map(|&(relation, read, _)| tables.rows(relation, read));
        let slot = &mut state.variants[variant];
        if slot
            .as_ref()
            .is_none_or(|it| sizes.clone().zip(&it.planned_for).any(|(size, planned)| size > 4 * planned + 8))
        {
            let placed = Placed {
                rule: &self.plan.program.rules[rule],
                reads: &state.reads,
                is_in_partition: self.extent.is_partition(),
                traced: (self.extent == Extent::Traced).then_some(self.plan),
            };
            let delta = state.recursive.get(variant).map(|atom| (atom.position, atom.now - atom.seen));
            *slot = Some(Variant {
                pipeline: pipeline::compile(placed, delta, tables),
                planned_for: sizes.collect(),
                memos: Memos::default(),
            });
        }
        slot.as_mut().expect("just planned")
    }
}

/// Writes straight into the head's table.
struct Direct<'t> {
    own: &'t mut [Table],
    others: Others<'t>,
    head: RelationId,
    best: Option<(&'t mut Best, &'t Heap)>,
    /// A subsumption rule's victims, which stay visible until it has found them all.
    subsumed: Option<Table>,
}

impl Store for Direct<'_> {
    fn tables(&self) -> Tables<'_> {
        Tables { own: self.own, others: self.others }
    }

    fn growth(&self, count: usize) -> usize {
        self.own[self.head.index()].growth(count)
    }

    fn emit(&mut self, words: &[Word], count: usize) -> usize {
        if let Some(subsumed) = &mut self.subsumed {
            let arity = subsumed.arity();
            let pairs = words.chunks_exact((2 * arity).max(1)).map(|pair| pair.split_at(arity));
            pairs
                .filter(|(lesser, greater)| lesser != greater)
                .for_each(|(lesser, _)| subsumed.insert(lesser));
            return 0;
        }
        let table = &mut self.own[self.head.index()];
        let before = table.rows.len;
        match &mut self.best {
            Some((best, heap)) => best.insert(table, words, heap),
            None => table.insert_batch(words, count),
        }
        table.rows.len - before
    }
}
