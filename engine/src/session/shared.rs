//! Brings the local strata up to date on the shared tuples, such as those about constants and globals.

use super::{Changes, Session, options};
use crate::batch::{Extent, Others, Table, Worker};
use crate::delta::Updates;
use crate::locality::Read;
use crate::monitor::Stopped;
use crate::plan::Plan;
use crate::program::{Dependence, RelationId};

impl Session {
    /// A stratum is evaluated again when its input has changed, and the change goes on only if its result has.
    pub(super) fn update_shared(&mut self, phase: usize, changes: &mut Changes) -> Result<(), Stopped> {
        let (plan, options) = (&*self.plan, options(self.threads, &self.monitor));
        let mut worker = None;
        for stratum in plan.phases[phase].local.iter().filter(|it| it.is_in(&self.focus.relevant)) {
            let (tables, whole) = (&mut self.shared.database.whole, self.whole.tables());
            if !self.is_stale
                && !stratum.rules.iter().any(|&rule| is_affected(plan, rule, tables, whole, changes))
            {
                continue;
            }
            let empty = |id: &RelationId| {
                let arity = tables[id.index()].arity();
                std::mem::replace(&mut tables[id.index()], Table::new(arity))
            };
            let old: Vec<Table> = stratum.relations.iter().map(empty).collect();
            let resume =
                || Worker::new(plan, &options, Extent::Shared, std::mem::take(&mut self.shared_pipelines));
            worker.get_or_insert_with(resume).evaluate(stratum, tables, Others { shared: &[], whole })?;
            for (&relation, old) in stratum.relations.iter().zip(old) {
                let updates = Updates::between(&old, &tables[relation.index()]);
                if self.layout.is_gathered[relation.index()] {
                    self.is_stale.then(|| self.whole.forget(relation));
                    self.whole.add(relation, &updates);
                }
                match updates.is_empty() {
                    // It has the indexes.
                    true => tables[relation.index()] = old,
                    false => drop(changes.shared.insert(relation, updates)),
                }
            }
        }
        worker.into_iter().for_each(|worker| self.shared_pipelines = worker.pipelines);
        Ok(())
    }
}

/// Most rules need an instruction, and so derive nothing here whatever else changes.
fn is_affected(plan: &Plan, rule: usize, shared: &[Table], whole: &[Table], changes: &Changes) -> bool {
    let has_changed = |(relation, read): (RelationId, Read)| {
        if read == Read::Whole { &changes.whole } else { &changes.shared }.contains_key(&relation)
    };
    let stays_empty = |(how, (relation, read)): (Dependence, (RelationId, Read))| {
        let table = &if read == Read::Whole { whole } else { shared }[relation.index()];
        how == Dependence::Positive && !has_changed((relation, read)) && table.is_empty()
    };
    let dependences = || plan.program.rules[rule].atoms().into_iter().map(|it| it.1);
    plan.reads(rule).any(has_changed) && !dependences().zip(plan.reads(rule)).any(stays_empty)
}
