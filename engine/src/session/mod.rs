//! Keeps the outputs of a plan current while its facts change.
//!
//! Each phase is brought up to date in turn. Dataflow maintains its global strata. Its local ones are evaluated again,
//! for the shared tuples if something that they read has changed, and in each partition that a change can reach.

mod focus;
mod garbage;
mod global;
mod layout;
mod mirror;
mod packed;
mod partitions;
mod shared;
mod split;

use std::sync::Arc;

pub use packed::Packed;

use crate::batch::{Database, Options, Pipelines};
use crate::dataflow::Dataflow;
use crate::delta::{Delta, Updates};
use crate::diagnostic::Report;
use crate::monitor::Monitor;
use crate::plan::Plan;
use crate::program::RelationId;
use layout::Layout;
use mirror::Mirror;
use partitions::Partitions;

/// A change of facts. The high half of an entity is the number of its partition, and 0 for a shared one.
#[derive(Default)]
pub struct Update {
    /// To the tuples of input relations that are in no partition. The last update of a row decides.
    pub shared: Delta,
    /// All the facts of each partition that changes. They hold no records.
    pub partitions: Vec<(usize, Arc<Packed>)>,
}

#[derive(Default)]
pub struct Outcome {
    /// How the outputs changed.
    pub outputs: Delta,
    /// The partitions in which something was evaluated.
    pub evaluated: Vec<usize>,
}

pub struct Session {
    plan: Arc<Plan>,
    layout: Layout,
    threads: usize,
    monitor: Monitor,
    /// The relations that are not partitioned, and those that are gathered.
    whole: Mirror,
    /// The shared part of the others.
    shared: Mirror,
    shared_pipelines: Pipelines,
    partitions: Partitions,
    uses_dataflow: bool,
    focus: focus::Focus,
    /// By phase.
    dataflows: Vec<Option<Dataflow>>,
    /// Only the facts and the outputs can be trusted: at first, and after a failure.
    is_stale: bool,
    records: garbage::Records,
}

/// What has changed so far in one update.
#[derive(Default)]
struct Changes {
    whole: Delta,
    shared: Delta,
}

impl Session {
    /// It has no facts and no results until its first update. Of `options`, it takes the threads and the monitor.
    pub fn new(plan: Plan, options: &Options<'_>) -> Self {
        Self { uses_dataflow: true, ..Self::without_dataflow(split::for_sessions(plan), options) }
    }

    /// The same, for a few large changes, which would not repay the time that filling a dataflow takes. Global strata
    /// whose input has changed are evaluated from scratch.
    pub fn without_dataflow(plan: Plan, options: &Options<'_>) -> Self {
        Self {
            uses_dataflow: false,
            focus: focus::Focus::of(&plan),
            layout: Layout::of(&plan),
            threads: options.threads,
            monitor: options.monitor.clone(),
            whole: Mirror::new(&plan),
            shared: Mirror::new(&plan),
            shared_pipelines: Pipelines::default(),
            partitions: Partitions::default(),
            dataflows: plan.phases.iter().map(|_| None).collect(),
            is_stale: true,
            records: garbage::Records::of(&plan),
            plan: Arc::new(plan),
        }
    }

    /// Strings and records in updates and outputs are those of this plan's heap.
    pub fn plan(&self) -> &Arc<Plan> {
        &self.plan
    }

    /// The outputs as they are now.
    pub fn database(&self) -> &Database {
        &self.whole.database
    }

    /// Fails only at the monitor's memory ceiling, and then leaves the facts and the outputs as they were.
    pub fn update(&mut self, update: Update) -> Result<Outcome, Report> {
        let (mut changes, mut evaluated) = (Changes::default(), Vec::new());
        let replaced = self.take_facts(update, &mut changes);
        let outcome = (0..self.plan.phases.len()).try_for_each(|phase| {
            self.update_global(phase, &mut changes)?;
            (phase == 0).then(|| self.refocus());
            self.update_shared(phase, &mut changes)?;
            self.update_partitions(phase, &changes, &mut evaluated)?;
            for &relation in &self.layout.phases[phase].keeps {
                self.whole.settle(relation, &mut changes.whole);
            }
            Ok(())
        });
        self.partitions.finish_update();
        if let Err(stopped) = outcome {
            self.revert(changes, replaced);
            return Err(self.plan.out_of_memory(stopped, &self.monitor));
        }
        if std::mem::take(&mut self.is_stale) {
            self.records.note_start(&self.plan);
        }
        evaluated.sort_unstable();
        evaluated.dedup();
        changes.whole.retain(|&relation, _| self.plan.program.relation(relation).is_output());
        Ok(Outcome { outputs: changes.whole, evaluated })
    }

    /// Returns the facts that the replaced partitions had.
    fn take_facts(&mut self, update: Update, changes: &mut Changes) -> Vec<(usize, Arc<Packed>)> {
        for (&relation, updates) in &update.shared {
            let (mirror, changes) = match self.plan.is_partitioned(relation) {
                true => (&mut self.shared, &mut changes.shared),
                false => (&mut self.whole, &mut changes.whole),
            };
            mirror.set(relation, updates, 1);
            mirror.settle(relation, changes);
        }
        let replaced: Vec<_> = update
            .partitions
            .into_iter()
            .map(|(at, facts)| (at, self.partitions.replace(at, facts)))
            .collect();
        let gathered = self.plan.program.relations().filter(|it| self.layout.is_gathered[it.0.index()]);
        for (relation, _) in gathered.filter(|it| it.1.is_input()) {
            if self.is_stale {
                self.whole.forget(relation);
                self.whole.add(relation, &Updates::adding(&self.shared.tables()[relation.index()]));
                self.partitions
                    .facts()
                    .for_each(|(_, facts)| self.whole.add_rows(relation, facts.get(relation), 1));
            } else {
                changes.shared.get(&relation).inspect(|updates| self.whole.add(relation, updates));
                for (at, old) in &replaced {
                    self.whole.exchange(relation, old, self.partitions.facts_of(*at));
                }
            }
            self.whole.settle(relation, &mut changes.whole);
        }
        replaced
    }

    /// Puts the facts and the outputs back, and drops the rest, which frees memory. The next update derives it again.
    fn revert(&mut self, mut changes: Changes, replaced: Vec<(usize, Arc<Packed>)>) {
        let relations: Vec<RelationId> = self.plan.program.relations().map(|it| it.0).collect();
        for (mirror, changes) in
            [(&mut self.whole, &mut changes.whole), (&mut self.shared, &mut changes.shared)]
        {
            for &relation in &relations {
                let declared = self.plan.program.relation(relation);
                if declared.is_input() || declared.is_output() && mirror.counts(relation) {
                    mirror.settle(relation, changes);
                    changes.get(&relation).inspect(|updates| mirror.set(relation, updates, -1));
                    mirror.settle(relation, &mut Delta::new());
                } else {
                    mirror.clear(relation);
                }
            }
        }
        for (at, facts) in replaced.into_iter().rev() {
            self.partitions.replace(at, facts);
        }
        self.partitions.forget_results();
        self.dataflows.fill_with(|| None);
        self.is_stale = true;
    }
}

fn options(threads: usize, monitor: &Monitor) -> Options<'_> {
    Options { threads, monitor, ..Options::default() }
}
