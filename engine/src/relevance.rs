//! Which strata can still matter, once the first global ones have been evaluated.
//!
//! Those are small tables about the whole program, such as its target. Where one is empty, the rules that join it derive
//! nothing, and what only they read need not be computed.

use crate::batch::Table;
use crate::plan::Plan;
use crate::program::{Literal, RelationId};

impl Plan {
    /// By relation: whether it is empty in `whole` after the first global strata, and stays so.
    pub(crate) fn empty_at_first(&self, whole: &[Table]) -> Vec<bool> {
        let mut is_empty = vec![false; whole.len()];
        let first = self.phases[0].global.iter().flat_map(|stratum| &stratum.relations);
        first.for_each(|id| is_empty[id.index()] = whole[id.index()].is_empty());
        is_empty
    }

    /// By relation: whether the `wanted` ones depend on it, given what [`Plan::empty_at_first`] has found.
    pub(crate) fn relevant(&self, wanted: &[RelationId], mut is_empty: Vec<bool>) -> Vec<bool> {
        let strata: Vec<_> =
            self.phases.iter().flat_map(|phase| phase.global.iter().chain(&phase.local)).collect();
        for stratum in &strata[self.phases[0].global.len()..] {
            stratum.relations.iter().for_each(|id| is_empty[id.index()] = true);
            let mut has_grown = true;
            while std::mem::take(&mut has_grown) {
                for &rule in &stratum.rules {
                    let head = self.program.rules[rule].head.relation.index();
                    if is_empty[head] && self.blocker(rule, &is_empty).is_none() {
                        (is_empty[head], has_grown) = (false, true);
                    }
                }
            }
        }
        let (mut stratum_of, mut todo) = (vec![None; is_empty.len()], wanted.to_vec());
        for stratum in strata {
            stratum.relations.iter().for_each(|id| stratum_of[id.index()] = Some(stratum));
        }
        let mut is_relevant = vec![false; is_empty.len()];
        while let Some(relation) = todo.pop() {
            let is_new = !std::mem::replace(&mut is_relevant[relation.index()], true);
            if let Some(stratum) = stratum_of[relation.index()].filter(|_| is_new) {
                stratum.relations.iter().for_each(|id| is_relevant[id.index()] = true);
                for &rule in &stratum.rules {
                    // A session may still hold old tuples of it, so the blocker itself is kept current.
                    match self.blocker(rule, &is_empty) {
                        Some(blocker) => todo.push(blocker),
                        None => todo.extend(&self.locality.relations[rule]),
                    }
                }
            }
        }
        is_relevant
    }

    /// An empty relation without which `rule` derives nothing.
    fn blocker(&self, rule: usize, is_empty: &[bool]) -> Option<RelationId> {
        self.program.rules[rule].body.iter().find_map(|literal| match literal {
            Literal::Positive(atom) if is_empty[atom.relation.index()] => Some(atom.relation),
            _ => None,
        })
    }

    pub(crate) fn outputs(&self) -> Vec<RelationId> {
        self.program.relations().filter(|it| it.1.is_output()).map(|it| it.0).collect()
    }
}
