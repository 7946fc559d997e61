//! Reduces each aggregate to one atom followed by plain computations, which is all that other engines can evaluate for
//! each binding. The rest of its body moves to a relation of its own.

use crate::binding::Bound;
use crate::builtin::{Fold, Operator};
use crate::diagnostic::Diagnostic;
use crate::heap::NIL;
use crate::program::{Aggregate, Column, Kind, Literal, Program, Rule, Term, VariableInfo};
use crate::rewrite::simplify;
use crate::strata::Strata;

pub(super) fn flatten(program: &mut Program, allows_negation: bool, errors: &mut Vec<Diagnostic>) {
    let strata = Strata::of(program);
    let rules = std::mem::take(&mut program.rules).into_iter().rev();
    let mut todo: Vec<(bool, Rule)> =
        rules.map(|rule| (strata.is_recursive(rule.head.relation), rule)).collect();
    while let Some((is_recursive, mut rule)) = todo.pop() {
        if let Some(cases) = unpack_outside(&rule, program) {
            todo.extend(
                cases
                    .into_iter()
                    .filter_map(|case| simplify(case, &program.heap))
                    .map(|case| (is_recursive, case)),
            );
            continue;
        }
        for literal in std::mem::take(&mut rule.body) {
            let factors = factorise(literal, &mut rule);
            rule.body.extend(factors);
        }
        for index in 0..rule.body.len() {
            let Literal::Aggregate(mut aggregate) = rule.body[index].clone() else { continue };
            if is_flat(&aggregate, allows_negation) {
                continue;
            }
            rule.name_wildcards(&mut aggregate.body, program);
            let mut waiting = Bound::none(&rule).saturate(&aggregate.body);
            let mut moved: Vec<Literal> = aggregate
                .body
                .iter()
                .enumerate()
                .filter(|it| !waiting.contains(&it.0))
                .map(|it| it.1.clone())
                .collect();
            if !waiting.iter().all(|&at| is_computation(&aggregate.body[at], allows_negation)) {
                // The enclosing body has to give the inputs their values.
                let others = rule.body.iter().filter(|&other| *other != rule.body[index]);
                let others: Vec<Literal> = others
                    .filter(|it| !is_recursive || !reads_own_cycle(it, &rule, &strata))
                    .cloned()
                    .collect();
                let mut bound = Bound::none(&rule);
                let stuck = bound.saturate(&others);
                if !bound.knows_all(&aggregate.inputs) {
                    let error = Diagnostic::error(
                        rule.span,
                        "this rule's nested negation or aggregate cannot be exported",
                    );
                    errors.push(error.help("it depends on values that only the recursion gives; compute it in a relation outside the cycle"));
                    continue;
                }
                let context =
                    others.into_iter().enumerate().filter(|it| !stuck.contains(&it.0)).map(|it| it.1);
                (moved, waiting) = (context.chain(aggregate.body.iter().cloned()).collect(), Vec::new());
            }
            let bound = Bound::of(&rule, moved.iter().flat_map(Literal::terms));
            let kept: Vec<Literal> = waiting.iter().map(|&at| aggregate.body[at].clone()).collect();
            let counted = if aggregate.fold.counts_repeats() { &aggregate.body } else { &kept };
            let used = counted
                .iter()
                .flat_map(Literal::terms)
                .chain(aggregate.inputs.iter().copied())
                .chain([aggregate.value]);
            let solutions = program.add_subgoal(&rule, "solutions", used.filter(|&term| bound.knows(term)));
            let finder = Rule { head: solutions.clone(), body: moved, subsumes: false, ..rule.clone() };
            todo.extend(simplify(finder, &program.heap).map(|finder| (false, finder)));
            aggregate.body = [Literal::Positive(solutions)].into_iter().chain(kept).collect();
            rule.body[index] = Literal::Aggregate(aggregate);
        }
        program.rules.push(rule);
    }
}

/// Parts of a negated conjunction that share only its inputs are each tested alone, and the results are multiplied. In
/// one relation they would be a product.
fn factorise(literal: Literal, rule: &mut Rule) -> Vec<Literal> {
    let Literal::Aggregate(whole @ Aggregate { fold: Fold::Exists, .. }) = &literal else {
        return vec![literal];
    };
    let is_own = |term: &Term| term.variable().is_some() && !whole.inputs.contains(term);
    let mut parts: Vec<Vec<Literal>> = Vec::new();
    for next in &whole.body {
        let shares =
            |other: &Literal| next.terms().filter(is_own).any(|term| other.terms().any(|it| it == term));
        let joined =
            parts.extract_if(.., |part| part.iter().any(shares)).flatten().chain([next.clone()]).collect();
        parts.push(joined);
    }
    let (mut parts, tests): (Vec<_>, Vec<_>) =
        parts.into_iter().partition(|part| part.iter().any(|it| matches!(it, Literal::Positive(_))));
    if parts.len() < 2 {
        return vec![literal];
    }
    parts[0].extend(tests.into_iter().flatten());
    let mut number =
        || rule.add_variable(VariableInfo { name: "found".into(), kind: Kind::Number, span: rule.span });
    let (mut factors, mut product) = (Vec::new(), Term::Constant(1));
    for body in parts {
        let (found, result) = (number(), number());
        let inputs = whole
            .inputs
            .iter()
            .copied()
            .filter(|&input| body.iter().flat_map(Literal::terms).any(|it| it == input));
        factors.extend([
            Literal::Aggregate(Aggregate {
                inputs: inputs.collect(),
                body,
                result: found,
                negated: None,
                ..*whole
            }),
            Literal::Apply {
                operator: Operator::Multiply,
                kind: Kind::Number,
                operands: vec![product, found],
                result,
            },
        ]);
        product = result;
    }
    factors.push(Literal::equal(Kind::Number, product, whole.result));
    factors
}

fn reads_own_cycle(literal: &Literal, rule: &Rule, strata: &Strata) -> bool {
    matches!(literal, Literal::Positive(atom) if strata.together(atom.relation, rule.head.relation))
}

fn is_computation(literal: &Literal, allows_negation: bool) -> bool {
    match literal {
        Literal::Negative(_) => allows_negation,
        Literal::Positive(_) | Literal::Aggregate(_) => false,
        _ => true,
    }
}

fn is_flat(aggregate: &Aggregate, allows_negation: bool) -> bool {
    let has_records = aggregate.body.iter().any(|literal| matches!(literal, Literal::Pack { .. }));
    let has_no_repeats = |literal: &Literal| {
        literal.variables().all(|it| literal.variables().filter(|&other| other == it).count() == 1)
    };
    match aggregate.body.iter().filter(|it| !is_computation(it, allows_negation)).collect::<Vec<_>>()[..] {
        [] => true,
        [only] => matches!(only, Literal::Positive(_)) && has_no_repeats(only) && !has_records,
        _ => false,
    }
}

/// Where a negated conjunction takes apart a record of the rule around it, the rule does that instead: one copy for the
/// shape that is looked for, and one for each other shape, in which the negation simply holds.
fn unpack_outside(rule: &Rule, program: &Program) -> Option<Vec<Rule>> {
    let (index, aggregate, inner) = rule.body.iter().enumerate().find_map(|(index, literal)| {
        let Literal::Aggregate(aggregate @ Aggregate { fold: Fold::Exists, .. }) = literal else { return None };
        let takes_input_apart = |it: &Literal| matches!(it, Literal::Pack { record, kind: Kind::Compound(_), .. } if aggregate.inputs.contains(record));
        Some((index, aggregate, aggregate.body.iter().position(takes_input_apart)?))
    })?;
    let Literal::Pack { kind: kind @ Kind::Compound(id), record, fields } = &aggregate.body[inner] else {
        unreachable!("just matched")
    };
    let compound = &program.compounds[*id as usize];
    let (wanted, wanted_fields) = compound.split_branch(fields);
    let mut cases = Vec::new();
    if !compound.is_algebraic {
        cases.push(rule.clone());
        cases[0].body[index] = Literal::equal(*kind, *record, Term::Constant(NIL));
    }
    for (number, branch) in compound.branches.iter().enumerate() {
        let mut case = rule.clone();
        let fresh = |field: &Column| {
            case.add_variable(VariableInfo { name: field.name.clone(), kind: field.kind, span: rule.span })
        };
        let fresh: Vec<Term> = branch.fields.iter().map(fresh).collect();
        let tagged = compound
            .is_algebraic
            .then_some(Term::Constant(number as u64))
            .into_iter()
            .chain(fresh.iter().copied());
        case.body[index] = Literal::Pack { kind: *kind, record: *record, fields: tagged.collect() };
        if number == wanted {
            let mut aggregate = aggregate.clone();
            aggregate.body.remove(inner);
            let mut renamed: Vec<(Term, Term)> = Vec::new();
            for ((&old, &new), field) in wanted_fields.iter().zip(&fresh).zip(&branch.fields) {
                match old.variable().is_some()
                    && !aggregate.inputs.contains(&old)
                    && renamed.iter().all(|it| it.0 != old)
                {
                    true => renamed.push((old, new)),
                    false => aggregate.body.push(Literal::equal(field.kind, old, new)),
                }
            }
            for literal in &mut aggregate.body {
                literal.rewrite_terms(&mut |term| {
                    *term = renamed.iter().find(|it| it.0 == *term).map_or(*term, |it| it.1)
                });
            }
            let used = Bound::of(&case, aggregate.body.iter().flat_map(Literal::terms));
            aggregate.inputs.extend(fresh);
            aggregate.inputs.retain(|&input| used.knows(input));
            if aggregate.body.is_empty() {
                continue;
            }
            case.body.push(Literal::Aggregate(Aggregate { negated: None, ..aggregate }));
        }
        cases.push(case);
    }
    Some(cases)
}
