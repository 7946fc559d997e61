//! The dataflow executor: renders strata on differential dataflow, which keeps their results current as their inputs
//! change. Nothing outside this module knows that library.

mod blueprint;
mod cluster;
mod estimate;
mod render;
mod stages;
mod transform;
mod workers;

pub(crate) use blueprint::Blueprint;
pub use cluster::{Cluster, ClusterError, ClusterSecret};
pub(crate) use workers::Dataflow;

use crate::batch::{Database, Facts, Options, Part};
use crate::diagnostic::{Diagnostic, Report};
use crate::heap::Word;
use crate::plan::{Plan, Stratum};

/// Most keys and values have at most three words, and need no allocation.
type Row = smallvec::SmallVec<Word, 3>;

/// Evaluates all of `plan` in one dataflow, with no regard to partitions.
pub(crate) fn evaluate(plan: &Plan, facts: Facts, options: &Options<'_>) -> Result<Database, Report> {
    let Facts { shared: Part(mut tables), partitions } = facts;
    for Part(parts) in partitions {
        tables.iter_mut().zip(&parts).for_each(|(table, part)| table.absorb(part, true));
    }
    let strata: Vec<&Stratum> =
        plan.phases.iter().flat_map(|phase| phase.global.iter().chain(&phase.local)).collect();
    let blueprint = Blueprint::new(plan, &strata, &|id| plan.program.relation(id).is_output(), &tables);
    let facts = blueprint.all_inputs(&tables);
    let outcome = match options.cluster {
        None => Dataflow::start(blueprint, options, None).update(facts),
        Some(cluster) => cluster.lead(blueprint, facts, options).map_err(|error| {
            Report::new(vec![Diagnostic::unplaced(error.to_string())], plan.program.sources.clone())
        })?,
    };
    for (relation, updates) in outcome.map_err(|stopped| plan.out_of_memory(stopped, options.monitor))? {
        let table = &mut tables[relation.index()];
        // Each tuple of a finished evaluation is added once.
        updates.iter().for_each(|(row, _)| table.push_distinct(row));
    }
    Ok(Database::of_outputs(tables))
}
