//! Which relations a session has to keep between updates, and between the phases of one.

use std::collections::BTreeSet;

use crate::locality::Read;
use crate::plan::{Plan, Stratum};
use crate::program::RelationId;

pub(super) struct Layout {
    /// By relation: whether its parts are also kept as one table.
    pub is_gathered: Vec<bool>,
    pub phases: Vec<PhaseLayout>,
}

pub(super) struct PhaseLayout {
    /// What its local strata read of a partition's facts and earlier phases, in rising order.
    pub loads: Vec<RelationId>,
    /// What they derive that is read outside them, in rising order.
    pub keeps: Vec<RelationId>,
    /// What its global strata read and do not derive.
    pub global_inputs: BTreeSet<RelationId>,
    /// What they derive that is read outside them.
    pub publishes: BTreeSet<RelationId>,
}

impl Layout {
    pub fn of(plan: &Plan) -> Self {
        let mut is_gathered = vec![false; plan.program.relations.len()];
        plan.phases.iter().flat_map(|it| &it.gathers).for_each(|id| is_gathered[id.index()] = true);
        let read = |strata: &[Stratum], is_wanted: fn(Read) -> bool| -> BTreeSet<RelationId> {
            let reads = strata.iter().flat_map(|it| &it.rules).flat_map(|&rule| plan.reads(rule));
            reads.filter(|it| is_wanted(it.1)).map(|it| it.0).collect()
        };
        let derived = |strata: &[Stratum]| -> BTreeSet<RelationId> {
            strata.iter().flat_map(|it| &it.relations).copied().collect()
        };
        let mut read_whole: BTreeSet<RelationId> = plan.outputs().into_iter().collect();
        let (mut read_in_parts, mut phases) = (BTreeSet::new(), Vec::new());
        for phase in plan.phases.iter().rev() {
            let (local, parts) = (derived(&phase.local), read(&phase.local, |it| it != Read::Whole));
            let is_kept = |id: &RelationId| is_gathered[id.index()] || read_in_parts.contains(id);
            read_whole.extend(read(&phase.local, |it| it == Read::Whole));
            phases.push(PhaseLayout {
                loads: parts.difference(&local).copied().collect(),
                keeps: local.iter().copied().filter(is_kept).collect(),
                global_inputs: &read(&phase.global, |_| true) - &derived(&phase.global),
                publishes: &derived(&phase.global) & &read_whole,
            });
            read_whole.extend(read(&phase.global, |_| true));
            read_in_parts.extend(parts);
        }
        phases.reverse();
        Self { is_gathered, phases }
    }
}
