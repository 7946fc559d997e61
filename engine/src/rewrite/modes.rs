//! Which relations are computed on demand, and which of their columns a caller has to give.

use std::cell::RefCell;

use rustc_hash::FxHashMap;

use super::sips::{self, Callees};
use crate::binding::{Bound, all_columns, columns};
use crate::diagnostic::Diagnostic;
use crate::program::{Atom, Dependence, Program, Relation, RelationId, Rule, Strategy};
use crate::strata::Strata;

/// By relation: whether it could be computed on demand.
pub(super) fn find_eligible(program: &Program, by_head: &[Vec<usize>]) -> Vec<bool> {
    // What is printed is computed in full anyway. A tuple that is not asked for may subsume one that is.
    let is_eligible = |(id, relation): (RelationId, &Relation)| {
        !relation.is_output()
            && !relation.is_input()
            && by_head[id.index()].iter().all(|&index| !program.rules[index].subsumes)
    };
    program.relations().map(is_eligible).collect()
}

/// Which relations are on demand, and with which columns given each can answer.
pub(super) struct Modes<'a> {
    pub program: &'a Program,
    pub strata: &'a Strata,
    by_head: &'a [Vec<usize>],
    pub on_demand: &'a [bool],
    accepted: RefCell<FxHashMap<(RelationId, u64), bool>>,
}

impl<'a> Modes<'a> {
    pub fn new(
        program: &'a Program,
        strata: &'a Strata,
        by_head: &'a [Vec<usize>],
        on_demand: &'a [bool],
    ) -> Self {
        Self { program, strata, by_head, on_demand, accepted: RefCell::default() }
    }

    pub fn rules(&self, relation: RelationId) -> impl Iterator<Item = &'a Rule> + use<'a> {
        let program = self.program;
        self.by_head[relation.index()].iter().map(move |&index| &program.rules[index])
    }

    pub fn is_marked(&self, relation: RelationId) -> bool {
        self.program.relation(relation).strategy == Strategy::OnDemand
    }

    pub fn accepts(&self, relation: RelationId, mask: u64) -> bool {
        if let Some(&known) = self.accepted.borrow().get(&(relation, mask)) {
            return known;
        }
        // A recursive call in the same mode is as good as this one.
        self.accepted.borrow_mut().insert((relation, mask), true);
        let accepts = self.rules(relation).all(|rule| {
            let mut bound = Bound::of(rule, columns(mask).map(|column| rule.head.terms[column]));
            sips::order(&rule.body, &mut bound, &Caller { modes: self, head: relation }).1.is_empty()
                && bound.knows_all(&rule.head.terms)
        });
        self.accepted.borrow_mut().insert((relation, mask), accepts);
        accepts
    }

    /// Whether a rule of `relations`, or of what they call on demand, negates or aggregates an on-demand call.
    pub fn negates_a_call(&self, relations: &[RelationId]) -> bool {
        let (mut todo, mut seen) = (relations.to_vec(), relations.to_vec());
        while let Some(relation) = todo.pop() {
            for (atom, how) in
                self.rules(relation).flat_map(Rule::atoms).filter(|it| self.on_demand[it.0.relation.index()])
            {
                if how != Dependence::Positive {
                    return true;
                }
                if !seen.contains(&atom.relation) {
                    seen.push(atom.relation);
                    todo.push(atom.relation);
                }
            }
        }
        false
    }
}

pub(super) struct Caller<'a> {
    pub modes: &'a Modes<'a>,
    pub head: RelationId,
}

impl Callees for Caller<'_> {
    fn is_on_demand(&self, atom: &Atom) -> bool {
        self.modes.on_demand[atom.relation.index()]
    }

    fn accepts(&self, atom: &Atom, mask: u64) -> bool {
        self.modes.accepts(atom.relation, mask)
    }

    fn wants_everything(&self, atom: &Atom) -> bool {
        !self.modes.strata.together(self.head, atom.relation)
    }
}

/// The columns without which `relation` cannot answer, as text.
fn required_columns(modes: &Modes<'_>, relation: RelationId, given: u64) -> String {
    let declared = &modes.program.relation(relation).columns;
    let mut mask = all_columns(declared.len());
    for column in columns(mask & !given).collect::<Vec<_>>().into_iter().rev() {
        if modes.accepts(relation, mask & !(1 << column)) {
            mask &= !(1 << column);
        }
    }
    columns(mask & !given)
        .map(|column| format!("`{}`", declared[column].name))
        .collect::<Vec<_>>()
        .join(" and ")
}

pub(super) fn too_few_columns(modes: &Modes<'_>, call: &Atom, given: u64) -> Diagnostic {
    let name = &modes.program.relation(call.relation).name;
    Diagnostic::error(call.span, format!("`{name}` only answers questions, and this one is too open"))
        .here(format!("needs a value for {}", required_columns(modes, call.relation, given)))
        .help("add an atom that gives the values to ask about")
}

pub(super) fn cannot_be_listed(program: &Program, relation: RelationId) -> Diagnostic {
    let relation = program.relation(relation);
    Diagnostic::error(
        relation.span,
        format!("`{}` only answers questions, so it cannot be computed in full", relation.name),
    )
    .help("call it from a rule that gives the values to ask about, and output that rule's relation")
}
