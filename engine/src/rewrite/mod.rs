//! Rewrites that leave a program's outputs unchanged, and make it one that an executor can run directly.

mod automatic;
mod conditions;
mod demand;
mod divert;
mod inline;
mod modes;
mod simplify;
mod sips;

pub(crate) use simplify::simplify;

use crate::diagnostic::Diagnostic;
use crate::program::{
    Atom, Literal, Program, Relation, RelationId, Role, Rule, Strategy, Term, Variable, VariableInfo,
};

/// The result has only the rules that the outputs need, each grounded, and no rule for an input relation.
pub(crate) fn rewrite(mut program: Program) -> Result<Program, Vec<Diagnostic>> {
    // First, because the others cost time for each rule, and most of a library goes unused.
    prune(&mut program);
    separate_inputs(&mut program);
    close_equivalences(&mut program);
    inline::expand(&mut program)?;
    prune(&mut program);
    let (program, served_heads) = demand::restrict(&program)?;
    let mut program = automatic::restrict(program, &served_heads);
    conditions::split(&mut program);
    Ok(program)
}

/// Which relations the outputs depend on.
pub(crate) fn needed(program: &Program) -> Vec<bool> {
    let by_head = program.rules_by_head();
    let mut needed = vec![false; program.relations.len()];
    let mut todo: Vec<RelationId> =
        program.relations().filter(|(_, it)| it.is_output()).map(|(id, _)| id).collect();
    while let Some(relation) = todo.pop() {
        if !std::mem::replace(&mut needed[relation.index()], true) {
            let rules = by_head[relation.index()].iter().map(|&rule| &program.rules[rule]);
            todo.extend(rules.flat_map(Rule::atoms).map(|(atom, _)| atom.relation));
        }
    }
    needed
}

fn prune(program: &mut Program) {
    let needed = needed(program);
    program.rules.retain(|rule| needed[rule.head.relation.index()]);
}

/// Where a relation gets tuples in several ways (from files, the application or rules), moves the facts to
/// relations of their own.
fn separate_inputs(program: &mut Program) {
    for (id, rules) in (0..).map(RelationId).zip(program.rules_by_head()) {
        let relation = &mut program.relations[id.index()];
        let has_rules = !rules.is_empty() || relation.is_equivalence;
        if !relation.is_input() || !has_rules && (!relation.is_provided || relation.inputs.is_empty()) {
            continue;
        }
        let part = relation.auxiliary(relation.name.clone(), relation.columns.clone(), Role::PartOf(id));
        let all: Vec<u32> = (0..part.columns.len() as u32).collect();
        let from_files = Relation { inputs: std::mem::take(&mut relation.inputs), ..part.clone() };
        let provided = Relation { is_provided: std::mem::take(&mut relation.is_provided), ..part };
        for facts in [from_files, provided].into_iter().filter(Relation::is_input) {
            let facts = program.add_relation(facts);
            program.rules.push(pattern_rule(program, &[(id, &all), (facts, &all)]));
        }
    }
}

/// An `eqrel` relation is the closure of the pairs that its rules give. Following only those pairs, and not
/// the closure itself, takes time in proportion to a class's members times its pairs.
fn close_equivalences(program: &mut Program) {
    for id in (0..program.relations.len() as u32).map(RelationId) {
        let relation = &mut program.relations[id.index()];
        if !relation.is_equivalence {
            continue;
        }
        relation.strategy = Strategy::InFull;
        let pairs = relation.auxiliary(relation.name.clone(), relation.columns.clone(), Role::PartOf(id));
        let pairs = program.add_relation(pairs);
        let own = program.rules.iter_mut().filter(|rule| rule.head.relation == id && !rule.subsumes);
        own.for_each(|rule| rule.head.relation = pairs);
        program.rules.extend([
            pattern_rule(program, &[(pairs, &[1, 0]), (pairs, &[0, 1])]),
            pattern_rule(program, &[(id, &[0, 1]), (pairs, &[0, 1])]),
            pattern_rule(program, &[(id, &[0, 2]), (id, &[0, 1]), (pairs, &[1, 2])]),
        ]);
    }
}

/// A rule from its head and atoms, each with numbered variables.
pub(crate) fn pattern_rule(program: &Program, atoms: &[(RelationId, &[u32])]) -> Rule {
    let span = program.relation(atoms[0].0).span;
    let mut variables = std::collections::BTreeMap::new();
    let mut atoms = atoms.iter().map(|&(relation, numbers)| {
        for (&number, column) in numbers.iter().zip(&program.relation(relation).columns) {
            variables.insert(number, VariableInfo { name: format!("x{number}"), kind: column.kind, span });
        }
        Atom {
            relation,
            terms: numbers.iter().map(|&number| Term::Variable(Variable(number))).collect(),
            span,
        }
    });
    let head = atoms.next().expect("a head");
    let body = atoms.map(Literal::Positive).collect();
    Rule {
        head,
        body,
        variables: variables.into_values().collect(),
        subsumes: false,
        inlined: Vec::new(),
        span,
    }
}
