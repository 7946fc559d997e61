//! Describes a dataflow as plain data, so that every worker builds the same one.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::Row;
use super::estimate::Estimates;
use super::stages::{self, Stage};
use crate::batch::Table;
use crate::delta::{Delta, Updates};
use crate::heap::Heap;
use crate::plan::{Plan, Stratum};
use crate::program::{RelationId, Term};

#[derive(serde::Serialize, serde::Deserialize)]
pub(crate) struct Blueprint {
    /// The relations that its rules read and do not derive.
    pub(super) inputs: Vec<RelationId>,
    pub(super) outputs: Vec<RelationId>,
    /// The strata, each after those that it reads.
    pub(super) strata: Vec<Vec<Definition>>,
    #[serde(skip)]
    pub(super) heap: Arc<Heap>,
}

/// The rules of one relation.
#[derive(serde::Serialize, serde::Deserialize)]
pub(super) struct Definition {
    pub relation: RelationId,
    pub facts: Vec<Row>,
    /// Those that read only earlier strata.
    pub base: Vec<Vec<Stage>>,
    pub recursive: Vec<Vec<Stage>>,
    /// Each yields the tuples that it removes.
    pub subsuming: Vec<Vec<Stage>>,
}

impl Blueprint {
    /// `tables` has the inputs as they are now, which guides the join orders.
    pub fn new(
        plan: &Plan,
        strata: &[&Stratum],
        is_wanted: &dyn Fn(RelationId) -> bool,
        tables: &[Table],
    ) -> Self {
        let derived: BTreeSet<RelationId> = strata.iter().flat_map(|it| &it.relations).copied().collect();
        let rules = strata.iter().flat_map(|it| &it.rules).map(|&rule| &plan.program.rules[rule]);
        let read: BTreeSet<RelationId> =
            rules.flat_map(|rule| rule.atoms()).map(|it| it.0.relation).collect();
        let mut estimates = Estimates::new(&plan.program, tables, &derived);
        Self {
            inputs: read.difference(&derived).copied().collect(),
            outputs: derived.iter().copied().filter(|&relation| is_wanted(relation)).collect(),
            strata: strata.iter().map(|stratum| define(plan, stratum, &mut estimates)).collect(),
            heap: plan.program.heap.clone(),
        }
    }

    /// The first update of its dataflow.
    pub fn all_inputs(&self, tables: &[Table]) -> Delta {
        self.inputs.iter().map(|&id| (id, Updates::adding(&tables[id.index()]))).collect()
    }
}

/// In the order of the stratum's rules, in which one round carries a tuple furthest.
fn define(plan: &Plan, stratum: &Stratum, estimates: &mut Estimates<'_>) -> Vec<Definition> {
    estimates.add(stratum);
    let rules = &plan.program.rules;
    let of_one_head = stratum.rules.chunk_by(|&a, &b| rules[a].head.relation == rules[b].head.relation);
    let definition = |indexes: &[usize]| {
        let mut definition = Definition {
            relation: rules[indexes[0]].head.relation,
            facts: Vec::new(),
            base: Vec::new(),
            recursive: Vec::new(),
            subsuming: Vec::new(),
        };
        for &index in indexes {
            let rule = &rules[index];
            let kind = match rule.atoms().iter().any(|it| stratum.relations.contains(&it.0.relation)) {
                _ if rule.body.is_empty() => {
                    definition
                        .facts
                        .push(rule.head.terms.iter().copied().filter_map(Term::constant).collect());
                    continue;
                }
                _ if rule.subsumes => &mut definition.subsuming,
                true => &mut definition.recursive,
                false => &mut definition.base,
            };
            kind.push(stages::compile(index, rule, estimates));
        }
        definition
    };
    of_one_head.map(definition).collect()
}
