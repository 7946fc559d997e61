//! The batch executor: evaluates a [`Plan`] once, from its facts to its outputs.

mod best;
mod bitmap;
mod blocks;
mod column;
mod fixpoint;
mod history;
mod index;
mod machine;
mod members;
mod parallel;
mod pipeline;
mod pivot;
mod profile;
mod reads;
mod renumber;
mod rows;
mod steps;
mod table;
mod tables;

use std::sync::LazyLock;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

pub(crate) use column::read_ahead;
pub(crate) use fixpoint::{Extent, Pipelines, Worker};
pub(crate) use history::History;
pub(crate) use parallel::share;
pub use profile::{OrderProfile, RuleProfile};
pub(crate) use reads::{Mark, Search};
pub use table::Table;
pub(crate) use tables::Others;

use crate::dataflow::Cluster;
use crate::diagnostic::{Diagnostic, Report};
use crate::monitor::{Monitor, Stopped};
use crate::plan::{Phase, Plan};
use crate::program::RelationId;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Executor {
    Batch,
    /// Differential dataflow. It keeps no profile and no history.
    Dataflow,
}

#[derive(Clone, Copy)]
pub struct Options<'a> {
    pub executor: Executor,
    /// Threads beyond the caller's come from rayon's pool.
    pub threads: usize,
    /// With [`Executor::Dataflow`], evaluates as the first of these processes. Sessions ignore it.
    pub cluster: Option<&'a Cluster>,
    /// Authenticates this process to the others of its cluster. It is required unless all are on loopback.
    pub cluster_secret: Option<&'a crate::ClusterSecret>,
    pub profile: bool,
    /// Keeps every relation, and when each tuple was derived, so that results can be explained.
    pub keeps_history: bool,
    pub monitor: &'a Monitor,
}

impl Default for Options<'_> {
    fn default() -> Self {
        static UNWATCHED: LazyLock<Monitor> = LazyLock::new(Monitor::default);
        // Finding it reads several files.
        static CORES: LazyLock<usize> =
            LazyLock::new(|| std::thread::available_parallelism().map_or(1, usize::from));
        Self {
            executor: Executor::Batch,
            threads: *CORES,
            cluster: None,
            cluster_secret: None,
            profile: false,
            keeps_history: false,
            monitor: &UNWATCHED,
        }
    }
}

/// A table for each relation of a plan.
pub struct Part(pub(crate) Vec<Table>);

impl Part {
    pub fn new(plan: &Plan) -> Self {
        Self(plan.program.relations.iter().map(|relation| Table::new(relation.columns.len())).collect())
    }

    /// Moves the facts to a part with no spare room. Filling one part again and again, and taking each filling, touches
    /// half the memory that growing a new one each time does.
    pub fn take_compact(&mut self) -> Part {
        Self(self.0.iter_mut().map(Table::take_compact).collect())
    }

    /// Adds the facts of `other`, none of which it has.
    pub fn append(&mut self, other: &Part) {
        let tables = self.0.iter_mut().zip(&other.0);
        tables.for_each(|(own, theirs)| theirs.iter().for_each(|row| own.push_distinct(row)));
    }

    pub fn get(&self, relation: RelationId) -> &Table {
        &self.0[relation.index()]
    }

    pub fn table(&mut self, relation: RelationId) -> &mut Table {
        &mut self.0[relation.index()]
    }
}

/// The input of an evaluation. Plain Datalog has only a shared part.
pub struct Facts {
    pub shared: Part,
    pub partitions: Vec<Part>,
}

impl Facts {
    pub fn new(plan: &Plan) -> Self {
        Self { shared: Part::new(plan), partitions: Vec::new() }
    }
}

/// The state of an evaluation, and at its end the outputs.
pub struct Database {
    /// Relations that are not partitioned, and those that have been gathered.
    pub(crate) whole: Vec<Table>,
    shared: Vec<Table>,
    partitions: Vec<Part>,
    profile: Vec<RuleProfile>,
}

impl Database {
    pub(crate) fn of_outputs(whole: Vec<Table>) -> Self {
        Self { whole, shared: Vec::new(), partitions: Vec::new(), profile: Vec::new() }
    }

    /// The tuples of an output relation.
    pub fn table(&self, relation: RelationId) -> &Table {
        &self.whole[relation.index()]
    }

    /// By position in the plan's rules. Empty unless [`Options::profile`] was set.
    pub fn profile(&self) -> &[RuleProfile] {
        &self.profile
    }

    fn gather(&mut self, plan: &Plan, wanted: &[RelationId], threads: usize) {
        let tables = self.whole.iter_mut().enumerate().filter(|it| wanted.contains(&RelationId(it.0 as u32)));
        share(tables.collect(), threads, |tables| {
            for (at, whole) in tables {
                let parts =
                    [&self.shared[at]].into_iter().chain(self.partitions.iter().map(|part| &part.0[at]));
                parts.for_each(|part| whole.absorb(part, plan.locality.placements[at].anchors != 0));
            }
        });
    }

    /// The first phase fills in which relations are `relevant`.
    fn run(
        &mut self,
        plan: &Plan,
        phase: &Phase,
        options: &Options<'_>,
        relevant: &mut Option<Vec<bool>>,
    ) -> Result<(), Stopped> {
        let matters = |relation: RelationId| relevant.as_ref().is_none_or(|it| it[relation.index()]);
        // Fresh pages cost more than most rules do, so a table gives up its memory as soon as it can.
        let release = |tables: &mut [Table], spent: &[RelationId]| {
            spent
                .iter()
                .filter(|_| !options.keeps_history)
                .for_each(|it| tables[it.index()] = Table::default());
        };
        self.gather(
            plan,
            &Vec::from_iter(phase.gathers.iter().copied().filter(|&it| matters(it))),
            options.threads,
        );
        self.partitions.iter_mut().for_each(|Part(tables)| release(tables, &phase.spent_parts));
        let mut global = Worker::new(plan, options, Extent::Whole, Pipelines::default());
        for stratum in &phase.global {
            if matters(stratum.relations[0]) {
                let pivot = pivot::Pivot::of(plan, stratum).filter(|_| !options.keeps_history);
                global.evaluate(
                    pivot.as_ref().map_or(stratum, |it| &it.start),
                    &mut self.whole,
                    Others::default(),
                )?;
                let profiles = pivot.map(|pivot| pivot.finish(plan, options, &mut self.whole)).transpose()?;
                profiles.into_iter().flatten().for_each(|profile| self.add_profile(profile));
            }
            release(&mut self.whole, &stratum.last_uses);
        }
        self.add_profile(global.profile);
        // An explanation may look at any relation.
        let relevant = &*relevant.get_or_insert_with(|| match options.keeps_history {
            true => vec![true; self.whole.len()],
            false => plan.relevant(&plan.outputs(), plan.empty_at_first(&self.whole)),
        });
        if phase.local.is_empty() {
            return Ok(());
        }
        let (mut shared, others) = (
            Worker::new(plan, options, Extent::Shared, Pipelines::default()),
            Others { shared: &[], whole: &self.whole },
        );
        phase
            .local
            .iter()
            .filter(|stratum| stratum.is_in(relevant))
            .try_for_each(|stratum| shared.evaluate(stratum, &mut self.shared, others))?;
        let others = Others { shared: &self.shared, whole: &self.whole };
        let mut partitions: Vec<&mut Part> = self.partitions.iter_mut().collect();
        // The largest first: it must not be left to run alone, and plans made for it suit the others.
        partitions.sort_by_cached_key(|part| std::cmp::Reverse(part.0.iter().map(Table::len).sum::<usize>()));
        let is_any_idle = AtomicBool::new(partitions.len() < options.threads);
        let profiles = parallel::share(partitions, options.threads, |partitions| {
            let mut worker = Worker::new(plan, options, Extent::Partition, Pipelines::default());
            worker.has_idle_peer = Some(&is_any_idle);
            for Part(tables) in partitions {
                for stratum in &phase.local {
                    if stratum.is_in(relevant) {
                        worker.evaluate(stratum, tables, others)?;
                    }
                    release(tables, &stratum.last_uses);
                }
                // The next partition then works in this one's memory, which costs less than fresh pages do.
                tables.iter_mut().for_each(Table::shrink);
            }
            is_any_idle.store(true, Relaxed);
            Ok(worker.profile)
        });
        for profile in profiles.into_iter().chain([Ok(shared.profile)]) {
            self.add_profile(profile?);
        }
        release(&mut self.whole, &phase.spent_wholes);
        Ok(())
    }

    fn add_profile(&mut self, profile: Vec<RuleProfile>) {
        self.profile.resize_with(profile.len(), RuleProfile::default);
        self.profile.iter_mut().zip(profile).for_each(|(total, part)| total.merge(part));
    }
}

impl Plan {
    /// Fails only at the monitor's memory ceiling, or with a process of its cluster.
    pub fn evaluate(&self, facts: Facts, options: &Options<'_>) -> Result<Database, Report> {
        match options.executor {
            Executor::Batch => self
                .evaluate_in_batches(facts, options)
                .map_err(|stopped| self.out_of_memory(stopped, options.monitor)),
            Executor::Dataflow => crate::dataflow::evaluate(self, facts, options),
        }
    }

    fn evaluate_in_batches(&self, mut facts: Facts, options: &Options<'_>) -> Result<Database, Stopped> {
        facts
            .partitions
            .iter_mut()
            .chain([&mut facts.shared])
            .flat_map(|part| &mut part.0)
            .for_each(Table::finish);
        let (Part(mut whole), Part(mut shared)) = (Part::new(self), facts.shared);
        for (relation, _) in self.program.relations().filter(|(relation, _)| !self.is_partitioned(*relation))
        {
            std::mem::swap(&mut whole[relation.index()], &mut shared[relation.index()]);
        }
        // An explanation shows every relation, and an application's own ids are dense already.
        let is_plain = !options.keeps_history && self.all_provided().next().is_none();
        let renumbering = is_plain.then(|| renumber::Renumbering::apply(self, &mut whole));
        let mut database = Database { whole, shared, partitions: facts.partitions, profile: Vec::new() };
        let mut relevant = None;
        self.phases.iter().try_for_each(|phase| database.run(self, phase, options, &mut relevant))?;
        renumbering.into_iter().for_each(|it| it.undo(self, &mut database.whole));
        Ok(database)
    }

    pub(crate) fn out_of_memory(&self, stopped: Stopped, monitor: &Monitor) -> Report {
        let rule = &self.program.rules[stopped.rule];
        let (name, megabytes) =
            (&self.program.relation(rule.head.relation).name, monitor.ceiling().unwrap_or(0) / 1_000_000);
        let (reason, remedy) = match stopped.tuples + column::BATCH > crate::limits::TUPLES {
            true => ("the limit of 2^31 tuples in a relation".into(), "evaluate a smaller input"),
            false => {
                (format!("the memory ceiling of {megabytes} MB"), "raise the ceiling with --memory-limit")
            }
        };
        let strata = crate::strata::Strata::of(&self.program);
        let help = if self.program.sources.is_library(rule.span) {
            format!("this rule is part of the library, and this input is too large for it; {remedy}")
        } else if rule.atoms().iter().any(|(atom, _)| strata.together(atom.relation, rule.head.relation)) {
            format!(
                "a recursion that computes new values needs a bound, such as `x < 1000`; if the result really is this large, {remedy}"
            )
        } else {
            format!("if the result really is this large, {remedy}")
        };
        let error = Diagnostic::error(rule.span, format!("stopped at {reason}, while `{name}` was growing"))
            .here(format!("this rule had brought it to {} tuples", stopped.tuples))
            .help(help);
        Report::new(vec![error], self.program.sources.clone())
    }
}
