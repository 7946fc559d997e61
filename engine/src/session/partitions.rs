//! Finds the partitions that a change can reach, and evaluates their local strata again.

use std::sync::{Arc, Mutex};

use fixedbitset::FixedBitSet;
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Changes, Packed, Session, options};
use crate::batch::{Extent, Mark, Others, Part, Pipelines, Search, Worker, share};
use crate::monitor::Stopped;
use crate::program::RelationId;

#[derive(Default)]
pub(super) struct Partitions {
    all: Vec<Partition>,
    /// In this update: which relations have changed within each partition.
    changed: FxHashMap<usize, Vec<RelationId>>,
    /// Every way in which a partition has looked outside itself.
    searches: FxHashSet<Search>,
    /// Holds the low bits of every mark that a partition has had. Most changes concern none, and need no search of them all.
    ever_read: FixedBitSet,
    /// What each thread keeps. Planning the joins would take longer than evaluating most functions.
    benches: Vec<(Pipelines, Part)>,
}

#[derive(Default)]
struct Partition {
    facts: Arc<Packed>,
    /// By phase, up to the last that has run.
    results: Vec<PhaseResult>,
}

#[derive(Default)]
struct PhaseResult {
    kept: Packed,
    reads: Box<[Mark]>,
}

/// A set of these takes two megabytes.
fn low_bits(mark: Mark) -> usize {
    mark as usize % (1 << 24)
}

impl Partitions {
    pub fn replace(&mut self, at: usize, facts: Arc<Packed>) -> Arc<Packed> {
        self.all.resize_with(self.all.len().max(at + 1), Partition::default);
        self.changed.entry(at).or_default().extend(self.all[at].facts.differences(&facts));
        std::mem::replace(&mut self.all[at].facts, facts)
    }

    pub fn facts(&self) -> impl Iterator<Item = (usize, &Arc<Packed>)> {
        self.all.iter().map(|partition| &partition.facts).enumerate()
    }

    pub fn facts_of(&self, at: usize) -> &Packed {
        &self.all[at].facts
    }

    pub fn finish_update(&mut self) {
        self.changed = FxHashMap::default();
    }

    pub fn forget_results(&mut self) {
        self.all.iter_mut().for_each(|partition| partition.results.clear());
        self.finish_update();
    }

    /// Those whose own tuples in `loads` have changed, and those that searched for a tuple outside that has.
    fn affected(&self, phase: usize, loads: &[RelationId], changes: &Changes) -> Vec<usize> {
        let mut marks: Vec<Mark> = Vec::new();
        for search in &self.searches {
            let updates =
                if search.is_whole { &changes.whole } else { &changes.shared }.get(&search.relation);
            marks.extend(updates.into_iter().flat_map(|it| it.iter()).map(|(row, _)| search.finding(row)));
        }
        marks.retain(|&mark| self.ever_read.contains(low_bits(mark)));
        marks.sort_unstable();
        marks.dedup();
        let has_read = |partition: &Partition| {
            let reads = partition.results.get(phase).map_or(&[][..], |result| &result.reads);
            let (few, many) =
                if reads.len() < marks.len() { (reads, &marks[..]) } else { (&marks[..], reads) };
            few.iter().any(|mark| many.binary_search(mark).is_ok())
        };
        let changed = self.changed.iter().filter(|(_, changed)| changed.iter().any(|id| loads.contains(id)));
        let mut affected: Vec<usize> = changed.map(|(&at, _)| at).collect();
        affected.extend(
            (0..self.all.len()).take_while(|_| !marks.is_empty()).filter(|&at| has_read(&self.all[at])),
        );
        affected.sort_unstable();
        affected.dedup();
        affected
    }
}

impl Session {
    pub(super) fn update_partitions(
        &mut self,
        phase: usize,
        changes: &Changes,
        evaluated: &mut Vec<usize>,
    ) -> Result<(), Stopped> {
        if !self.plan.phases[phase].local.iter().any(|it| it.is_in(&self.focus.relevant)) {
            return Ok(());
        }
        let affected = match self.is_stale {
            true => self
                .partitions
                .facts()
                .filter(|(_, facts)| ***facts != Packed::default())
                .map(|it| it.0)
                .collect(),
            false => self.partitions.affected(phase, &self.layout.phases[phase].loads, changes),
        };
        evaluated.extend(&affected);
        for (at, result) in self.evaluate_partitions(phase, affected)? {
            result.reads.iter().for_each(|&mark| self.partitions.ever_read.grow_and_insert(low_bits(mark)));
            let results = &mut self.partitions.all[at].results;
            results.resize_with(results.len().max(phase + 1), PhaseResult::default);
            let old = std::mem::replace(&mut results[phase], result).kept;
            for relation in old.differences(&results[phase].kept).filter(|id| self.focus.relevant[id.index()])
            {
                self.partitions.changed.entry(at).or_default().push(relation);
                if self.layout.is_gathered[relation.index()] {
                    self.whole.exchange(relation, &old, &results[phase].kept);
                }
            }
        }
        Ok(())
    }

    fn evaluate_partitions(
        &mut self,
        phase: usize,
        mut which: Vec<usize>,
    ) -> Result<Vec<(usize, PhaseResult)>, Stopped> {
        let (plan, layout, options) =
            (&*self.plan, &self.layout.phases[phase], options(self.threads, &self.monitor));
        let relevant = &self.focus.relevant;
        let strata: Vec<_> = plan.phases[phase].local.iter().filter(|it| it.is_in(relevant)).collect();
        let loads: Vec<RelationId> = layout.loads.iter().copied().filter(|id| relevant[id.index()]).collect();
        // Clearing every table would take longer than most phases do in one function.
        let used: Vec<RelationId> =
            strata.iter().flat_map(|it| &it.relations).chain(&loads).copied().collect();
        let Partitions { all, searches, benches, .. } = &mut self.partitions;
        let (others, benches) =
            (Others { shared: self.shared.tables(), whole: self.whole.tables() }, Mutex::new(benches));
        // As in a batch run, the largest goes first.
        which.sort_by_key(|&at| std::cmp::Reverse(all[at].facts.size()));
        let work = |which: &mut dyn Iterator<Item = usize>| {
            let bench = benches.lock().expect("popping does not panic").pop();
            let (pipelines, mut part) = bench.unwrap_or_else(|| (Pipelines::default(), Part::new(plan)));
            let (mut worker, mut results) =
                (Worker::new(plan, &options, Extent::Traced, pipelines), Vec::new());
            for at in which {
                let earlier = all[at].results.iter().take(phase).map(|result| &result.kept);
                for packed in earlier.chain([&*all[at].facts]) {
                    packed
                        .relations()
                        .filter(|id| loads.binary_search(id).is_ok())
                        .for_each(|id| part.table(id).extend_distinct(packed.get(id)));
                }
                strata.iter().try_for_each(|it| worker.evaluate(it, &mut part.0, others))?;
                let result =
                    PhaseResult { kept: Packed::of(&part, &layout.keeps), reads: worker.reads().take() };
                results.push((at, result));
                used.iter().for_each(|&id| part.table(id).clear());
            }
            let searches = std::mem::take(&mut worker.reads().searches);
            benches.lock().expect("pushing does not panic").push((worker.pipelines, part));
            Ok((results, searches))
        };
        let mut results = Vec::new();
        for outcome in if which.is_empty() { Vec::new() } else { share(which, self.threads, work) } {
            let (found, searched) = outcome?;
            results.extend(found);
            searches.extend(searched);
        }
        Ok(results)
    }
}
