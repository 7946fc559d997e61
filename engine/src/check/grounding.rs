//! Checks that every variable gets a value.
//!
//! A rule may leave that to its callers for the variables of its head, if its relation is `inline` or `magic`.
//! Whether they oblige is checked when the calls are rewritten.

use crate::binding::{Bound, all_columns, ungrounded};
use crate::builtin::Fold;
use crate::diagnostic::Diagnostic;
use crate::program::{Aggregate, Literal, Program, Rule, Strategy, Term, Variable};

pub(super) fn check(program: &mut Program, errors: &mut Vec<Diagnostic>) {
    for rule in &mut program.rules {
        let relation = &program.relations[rule.head.relation.index()];
        let callers_help = matches!(relation.strategy, Strategy::Inline | Strategy::OnDemand);
        let given = if callers_help { all_columns(relation.columns.len()) } else { 0 };
        if ungrounded(rule, given).is_empty() {
            continue;
        }
        add_witnesses(rule, given);
        let missing = ungrounded(rule, given);
        if !missing.is_empty() {
            errors.extend(ungrounded_error(rule, &missing));
        }
    }
}

/// One error for each of `missing` that the user wrote.
pub(crate) fn ungrounded_error(rule: &Rule, missing: &[Variable]) -> Vec<Diagnostic> {
    let is_named = |variable: &&Variable| !rule.variables[variable.index()].name.is_empty();
    let mut blamed: Vec<&Variable> = missing.iter().filter(is_named).collect();
    if blamed.is_empty() {
        // The innermost expression, which is a `_`.
        blamed.extend(missing.iter().min_by_key(|it| rule.variables[it.index()].span.range().len()));
    }
    let error = |&variable: &Variable| {
        let info = &rule.variables[variable.index()];
        if info.name.is_empty() {
            return Diagnostic::error(info.span, "`_` has no value here");
        }
        let mut uses = rule.body.iter().filter(|literal| literal.variables().any(|it| it == variable));
        let help = match uses.next() {
            Some(Literal::Negative(_)) => "a negated atom only tests values; write `_` if any value is meant",
            Some(Literal::Aggregate(_)) => {
                "an aggregate gives no value to the variables that it shares; add an atom outside it"
            }
            _ => "a variable gets its values from an atom that is not negated, or from `=`",
        };
        let others = rule.variables.iter().map(|other| other.name.as_str()).filter(|name| name.len() > 2);
        Diagnostic::error(info.span, format!("`{}` is not grounded", info.name))
            .here("nothing gives it a value")
            .help(help)
            .suggest(&info.name, others)
    };
    blamed.into_iter().map(error).collect()
}

/// In `best(who, n) :- n = max m : { score(who, m) }`, `who` is a witness: it takes the values with which the
/// maximum is reached. So the aggregate gets its own `who`, and the rule a copy of the aggregate's body.
fn add_witnesses(rule: &mut Rule, given: u64) {
    let given = crate::binding::columns(given).map(|column| rule.head.terms[column]);
    let mut bound = Bound::of(rule, given);
    let is_extreme = |literal: &Literal| {
        matches!(literal, Literal::Aggregate(Aggregate { fold: Fold::Min | Fold::Max, .. }))
    };
    while let Some(stuck) =
        bound.saturate(&rule.body).into_iter().find(|&index| is_extreme(&rule.body[index]))
    {
        let Literal::Aggregate(mut aggregate) = rule.body.remove(stuck) else { unreachable!("just matched") };
        rule.body.extend(aggregate.body.iter().cloned());
        rule.body.push(Literal::equal(aggregate.kind, aggregate.value, aggregate.result));
        aggregate.inputs.retain(|&input| bound.knows(input));
        let (inputs, result) = (aggregate.inputs.clone(), aggregate.result);
        let mut own = Literal::Aggregate(aggregate);
        let mut renamed = rustc_hash::FxHashMap::default();
        own.rewrite_terms(&mut |term| {
            if let Term::Variable(variable) = *term
                && *term != result
                && !inputs.contains(term)
            {
                *term = *renamed
                    .entry(variable)
                    .or_insert_with(|| rule.add_variable(rule.variables[variable.index()].clone()));
            }
        });
        rule.body.push(own);
    }
}
