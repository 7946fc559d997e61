//! Moves to dataflow the rules of a local stratum that may join a table of the whole program with the shared tuples.
//! They would otherwise be evaluated for the whole program after each change.

use crate::locality::Read;
use crate::plan::Plan;
use crate::program::Dependence;

/// Every relation keeps its id and its tuples.
pub(super) fn for_sessions(plan: Plan) -> Plan {
    let (mut program, mut global) = (plan.program.clone(), Vec::new());
    for stratum in plan.phases.iter().flat_map(|phase| &phase.local) {
        let head = stratum.relations[0];
        let is_recursive =
            stratum.rules.iter().any(|&rule| plan.reads(rule).any(|it| stratum.relations.contains(&it.0)));
        let (spanning, local): (Vec<usize>, Vec<usize>) =
            stratum.rules.iter().partition(|&&rule| spans_program(&plan, rule));
        // Its readers could take its local tuples where they are, and would then have to read them as a whole.
        let loses_locality = plan.locality.placements[head.index()].anchors != 0 && !local.is_empty();
        if is_recursive || loses_locality || spanning.is_empty() {
            continue;
        }
        if !local.is_empty() {
            program.divert(head, &local, false);
        }
        global.push(head);
    }
    if global.is_empty() { plan } else { Plan::of_rewritten(program, &global) }
}

/// Whether `rule` reads the tuples of all partitions, and needs none that only one partition has.
fn spans_program(plan: &Plan, rule: usize) -> bool {
    let atoms = plan.program.rules[rule].atoms().into_iter().zip(plan.reads(rule));
    let joined = atoms.filter(|((_, how), _)| *how == Dependence::Positive);
    let reads: Vec<_> = joined
        .map(|((atom, _), (id, read))| (plan.locality.placements[id.index()], atom.terms.len(), read))
        .collect();
    reads.iter().any(|(placement, arity, read)| *read == Read::Whole && !placement.is_all_shared(*arity))
        && !reads.iter().any(|(placement, _, read)| *read == Read::Own && placement.is_owned())
}
