//! Keeps a session from evaluating what cannot matter to the outputs that are still wanted.

use super::Session;
use crate::plan::Plan;
use crate::program::RelationId;

pub(super) struct Focus {
    pub wanted: Vec<RelationId>,
    /// What `relevant` was found from. `None` once `wanted` has changed.
    empty: Option<Vec<bool>>,
    /// By relation: whether it is kept current.
    pub relevant: Vec<bool>,
}

impl Focus {
    pub fn of(plan: &Plan) -> Self {
        Self { wanted: plan.outputs(), empty: None, relevant: vec![true; plan.program.relations.len()] }
    }

    /// The same live outputs, for a session that evaluates `plan` from the start.
    pub fn restart(&self, plan: &Plan) -> Self {
        Self { wanted: self.wanted.clone(), ..Self::of(plan) }
    }
}

impl Session {
    /// From the next update on, the tuples of these outputs are no longer kept current, nor is what only they read.
    pub fn abandon(&mut self, outputs: &[RelationId]) {
        self.focus.wanted.retain(|output| !outputs.contains(output));
        self.focus.empty = None;
    }

    /// Follows the first global strata, which are always kept current.
    pub(super) fn refocus(&mut self) {
        let mut empty = self.plan.empty_at_first(self.whole.tables());
        // Only a published table says anything.
        (0..)
            .zip(&mut empty)
            .for_each(|(at, it)| *it &= self.layout.phases[0].publishes.contains(&RelationId(at)));
        if let Some(earlier) = &self.focus.empty {
            // One that has had tuples may get some again, and each time would mean starting again.
            empty.iter_mut().zip(earlier).for_each(|(now, earlier)| *now &= earlier);
            if empty == *earlier {
                return;
            }
        }
        let mut relevant = self.plan.relevant(&self.focus.wanted, self.focus.empty.insert(empty).clone());
        self.plan.phases[0]
            .global
            .iter()
            .flat_map(|it| &it.relations)
            .for_each(|id| relevant[id.index()] = true);
        if relevant == self.focus.relevant {
            return;
        }
        self.dataflows[1..].fill_with(|| None);
        if relevant.iter().zip(&self.focus.relevant).any(|(now, before)| now > before) {
            let derived = self.plan.phases.iter().flat_map(|phase| &phase.local).flat_map(|it| &it.relations);
            derived.for_each(|&relation| self.shared.clear(relation));
            self.partitions.forget_results();
            self.is_stale = true;
        }
        self.focus.relevant = relevant;
    }
}
