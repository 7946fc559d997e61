//! The rule files that are built into irlog.

use irlog_engine::Library;

macro_rules! rule_files {
    ($($name:literal)*) => {
        &[$(($name, include_str!(concat!("../rules/", $name)))),*]
    };
}

/// Loads rule files that may `.include "llvm.dl"`.
pub const LIBRARY: Library = Library {
    files: rule_files!(
        "llvm.dl" "schema.dl" "classification.dl" "references.dl" "poison.dl"
        "control_flow.dl" "targets.dl" "tbaa.dl" "scopes.dl" "calls.dl" "conditions.dl" "intervals.dl" "indices.dl"
        "addresses.dl" "objects.dl" "locations.dl" "effects.dl" "alias.dl" "mod_ref.dl" "memory_ssa.dl" "translation.dl" "clobber.dl"
        "call_graph.dl" "summaries.dl" "summary_clobber.dl" "early_escape.dl" "dependence_walk.dl" "memdep.dl"
        "call_outcomes.dl" "execution.dl" "tracked_objects.dl" "constants.dl" "cells.dl" "memory_flow.dl" "value_flow.dl" "folding.dl" "liveness.dl"
        "call_results.dl" "origins.dl" "potential_values.dl" "resolved_calls.dl" "reachability.dl" "address_spaces.dl"
        "loops.dl" "variables.dl" "terms.dl" "source.dl" "models.dl" "models/allocators.dl" "models/libc.dl" "models/gpu.dl"
        "models/signatures.dl" "library_effects.dl"
        "pointer_constraints.dl" "word_layout.dl" "fresh_objects.dl" "outside.dl" "pointer_solver.dl" "points_to.dl"
        "findings.dl" "places.dl" "flow_graph.dl" "flow.dl" "pointer_uses.dl" "traces.dl" "failed_allocations.dl"
        "checks/all.dl" "checks/unchecked_allocation.dl" "checks/use_after_free.dl" "checks/unread_store.dl"
        "checks/untrusted_input.dl" "checks/divergent_barrier.dl" "checks/flat_access.dl"
        "queries.dl" "aa_eval.dl" "compare.dl" "leftovers.dl" "edits.dl"
        "passes/substitutes.dl" "passes/simplify_values.dl" "passes/specialisation.dl" "passes/infer_address_spaces.dl"
        "passes/mark_noclobber.dl" "passes/rewrite_out_arguments.dl" "passes/replace_alloca.dl"
    ),
    entity_types: irlog_extract::ENTITY_TYPES,
    provided: irlog_extract::RELATIONS,
};
