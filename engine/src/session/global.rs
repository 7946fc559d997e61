//! Brings the global strata up to date: on dataflow after a small change, and otherwise from scratch.

use super::{Changes, Session, options};
use crate::batch::{Extent, Others, Pipelines, Table, Worker};
use crate::dataflow::{Blueprint, Dataflow};
use crate::delta::{Delta, Updates};
use crate::monitor::Stopped;
use crate::plan::Stratum;
use crate::program::RelationId;

/// A change of fewer rows counts as small however small the inputs are, as it may still have large consequences.
const SMALL_CHANGE: usize = 1000;

/// A dataflow takes milliseconds to build for each rule, and microseconds for each rule in every update. With many rules
/// and few rows, the batch executor is done before that.
const MANY_RULES: usize = 100;
const ROWS_PER_RULE: usize = 50;

impl Session {
    /// A dataflow takes far longer to fill than a batch run does, so it is built only once a small change calls for it.
    pub(super) fn update_global(&mut self, phase: usize, changes: &mut Changes) -> Result<(), Stopped> {
        let inputs = &self.layout.phases[phase].global_inputs;
        let inputs: Vec<RelationId> =
            inputs.iter().copied().filter(|id| phase == 0 || self.focus.relevant[id.index()]).collect();
        let changed: usize = inputs.iter().filter_map(|id| changes.whole.get(id)).map(Updates::len).sum();
        if changed == 0 && !self.is_stale {
            return Ok(());
        }
        let size: usize = inputs.iter().map(|id| self.whole.tables()[id.index()].len()).sum();
        let rules: usize = self.plan.phases[phase].global.iter().map(|it| it.rules.len()).sum();
        let is_large = self.is_stale
            || !self.uses_dataflow
            || changed >= SMALL_CHANGE && 10 * changed >= size
            || rules >= MANY_RULES && size < ROWS_PER_RULE * rules && self.dataflows[phase].is_none();
        let running = self.dataflows[phase].take().filter(|_| !is_large);
        let is_difference = running.is_some();
        let results = match running {
            _ if is_large => self.evaluate_global(phase)?,
            Some(dataflow) => {
                let changed =
                    inputs.iter().filter_map(|id| Some((*id, changes.whole.get(id)?.clone()))).collect();
                self.dataflows[phase].insert(dataflow).update(changed)?
            }
            None => self.start_dataflow(phase)?,
        };
        for &relation in
            self.layout.phases[phase].publishes.iter().filter(|id| self.focus.relevant[id.index()])
        {
            (!is_difference).then(|| self.whole.forget(relation));
            results.get(&relation).inspect(|updates| self.whole.add(relation, updates));
            self.whole.settle(relation, &mut changes.whole);
        }
        Ok(())
    }

    /// Returns all the published tuples.
    fn start_dataflow(&mut self, phase: usize) -> Result<Delta, Stopped> {
        let (strata, tables): (Vec<&Stratum>, _) = (
            self.plan.phases[phase].global.iter().filter(|it| it.is_in(&self.focus.relevant)).collect(),
            self.whole.tables(),
        );
        let blueprint = Blueprint::new(
            &self.plan,
            &strata,
            &|id| self.layout.phases[phase].publishes.contains(&id),
            tables,
        );
        let inputs = blueprint.all_inputs(tables);
        // What partitions leave to dataflow has many operators and small changes, so workers would mostly wait for each other.
        let threads = if self.partitions.facts().next().is_some() { 1 } else { self.threads };
        self.dataflows[phase]
            .insert(Dataflow::start(blueprint, &options(threads, &self.monitor), None))
            .update(inputs)
    }

    /// Returns all the published tuples.
    fn evaluate_global(&mut self, phase: usize) -> Result<Delta, Stopped> {
        let (strata, tables) = (&self.plan.phases[phase].global, &mut self.whole.database.whole);
        let empty = |&id: &RelationId| (id, Table::new(tables[id.index()].arity()));
        let mut aside: Vec<(RelationId, Table)> =
            strata.iter().flat_map(|it| &it.relations).map(empty).collect();
        let mut swap = |tables: &mut [Table]| {
            aside.iter_mut().for_each(|(id, table)| std::mem::swap(&mut tables[id.index()], table))
        };
        let options = options(self.threads, &self.monitor);
        let mut worker = Worker::new(&self.plan, &options, Extent::Whole, Pipelines::default());
        swap(tables);
        let outcome = strata
            .iter()
            .filter(|it| it.is_in(&self.focus.relevant))
            .try_for_each(|stratum| worker.evaluate(stratum, tables, Others::default()));
        swap(tables);
        outcome?;
        let published = aside.into_iter().filter(|(id, _)| self.layout.phases[phase].publishes.contains(id));
        Ok(published.map(|(id, table)| (id, Updates::adding(&table))).collect())
    }
}
