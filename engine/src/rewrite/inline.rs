//! Copies the rules of `inline` relations into their callers, and simplifies every rule.
//!
//! Where copying would change the result or not end (under `count` or `sum`, in recursion), the relation
//! is called on demand.

use super::simplify;
use crate::builtin::Fold;
use crate::diagnostic::Diagnostic;
use crate::limits;
use crate::program::{Aggregate, Atom, Kind, Literal, Program, RelationId, Rule, Strategy, Term, Variable};
use crate::strata::Strata;

pub(super) fn expand(program: &mut Program) -> Result<(), Vec<Diagnostic>> {
    let is_marked = |id: RelationId| program.relation(id).strategy == Strategy::Inline;
    let (marked, mut others): (Vec<Rule>, Vec<Rule>) =
        program.rules.iter().cloned().partition(|it| is_marked(it.head.relation));
    // Among the marked relations alone: a cycle through an ordinary one ends there.
    program.rules = marked;
    let (strata, by_head) = (Strata::of(program), program.rules_by_head());
    let marked = std::mem::take(&mut program.rules);
    let mut definitions = Definitions(vec![None; program.relations.len()]);
    for &id in strata.groups.iter().flatten() {
        if program.relation(id).strategy != Strategy::Inline {
            continue;
        }
        let own = by_head[id.index()].iter().map(|&index| marked[index].clone());
        let is_copyable = !strata.is_recursive(id)
            && !program.relation(id).is_input()
            && own.clone().all(|it| !it.subsumes);
        program.relations[id.index()].strategy = Strategy::OnDemand;
        if is_copyable {
            let rules = definitions.expand_all(own, program)?;
            program.rules.extend(rules.iter().cloned());
            definitions.0[id.index()] = Some(rules);
        } else {
            others.extend(own);
        }
    }
    let others = definitions.expand_all(others, program)?;
    program.rules.extend(others);
    Ok(())
}

/// By relation, the rules to copy. They call no other relation that is copied.
struct Definitions(Vec<Option<Vec<Rule>>>);

impl Definitions {
    fn of(&self, atom: &Atom) -> Option<&[Rule]> {
        self.0[atom.relation.index()].as_deref()
    }

    fn expand_all(
        &self,
        rules: impl IntoIterator<Item = Rule>,
        program: &Program,
    ) -> Result<Vec<Rule>, Vec<Diagnostic>> {
        let mut done = Vec::new();
        for rule in rules {
            let (span, first, mut copies) = (rule.head.span, done.len(), 0);
            let mut todo = vec![rule];
            while let Some(mut rule) = todo.pop() {
                let call = rule
                    .body
                    .iter()
                    .position(|it| matches!(it, Literal::Positive(atom) if self.of(atom).is_some()));
                if let Some(index) = call {
                    let Literal::Positive(atom) = rule.body.remove(index) else {
                        unreachable!("just matched")
                    };
                    for definition in self.of(&atom).expect("just matched").iter().rev() {
                        let mut copy = rule.clone();
                        let body = instantiate(definition, &atom, &mut copy, program);
                        copy.body.splice(index..index, body);
                        copy.inlined.push((atom.relation, definition.span));
                        copy.inlined.extend(&definition.inlined);
                        todo.extend(simplify(copy, &program.heap));
                        copies += 1;
                    }
                } else {
                    let body = std::mem::take(&mut rule.body);
                    rule.body = self.expand_in_place(body, false, &mut rule, program);
                    done.extend(simplify(rule, &program.heap));
                }
                let longest = todo.last().or(done[first..].last()).map_or(0, |rule| rule.variables.len());
                if done.len() - first > limits::ALTERNATIVES
                    || copies > 16 * limits::ALTERNATIVES
                    || longest > 16 * limits::BODY
                {
                    let error = Diagnostic::error(span, "inlining makes this rule too large");
                    return Err(vec![
                        error.help("mark some of the relations that it calls `magic` instead of `inline`"),
                    ]);
                }
            }
        }
        Ok(done)
    }

    /// Expands the calls that need no further rule: negated ones, and those with one definition in an aggregate
    /// for which `repeats_are_harmless`.
    fn expand_in_place(
        &self,
        body: Vec<Literal>,
        repeats_are_harmless: bool,
        rule: &mut Rule,
        program: &Program,
    ) -> Vec<Literal> {
        let mut expanded = Vec::with_capacity(body.len());
        for literal in body {
            match literal {
                Literal::Positive(ref atom) if repeats_are_harmless && let Some([only]) = self.of(atom) => {
                    expanded.extend(instantiate(only, atom, rule, program));
                }
                Literal::Negative(ref atom) if let Some(definitions) = self.of(atom) => {
                    let inputs: Vec<Term> = literal.variables().map(Term::Variable).collect();
                    expanded.extend(definitions.iter().map(|definition| {
                        let body = instantiate(definition, atom, rule, program);
                        let (value, result, inputs) = (Term::Constant(0), Term::Constant(0), inputs.clone());
                        Literal::Aggregate(Aggregate {
                            fold: Fold::Exists,
                            kind: Kind::Number,
                            value,
                            inputs,
                            body,
                            result,
                            negated: Some(atom.clone()),
                        })
                    }));
                }
                Literal::Aggregate(aggregate) => {
                    let body =
                        self.expand_in_place(aggregate.body, !aggregate.fold.counts_repeats(), rule, program);
                    expanded.push(Literal::Aggregate(Aggregate { body, ..aggregate }));
                }
                literal => expanded.push(literal),
            }
        }
        expanded
    }
}

/// The body of `definition` as it answers `call`, with its variables added to `caller`.
fn instantiate(definition: &Rule, call: &Atom, caller: &mut Rule, program: &Program) -> Vec<Literal> {
    let offset = caller.variables.len() as u32;
    caller.variables.extend(definition.variables.iter().cloned());
    let mut renamed: Vec<Option<Term>> = vec![None; definition.variables.len()];
    let rename = |term: Term, renamed: &[Option<Term>]| match term {
        Term::Variable(it) => renamed[it.index()].unwrap_or(Term::Variable(Variable(it.0 + offset))),
        other => other,
    };
    let mut body = Vec::new();
    let columns = &program.relation(call.relation).columns;
    for ((&parameter, &argument), column) in definition.head.terms.iter().zip(&call.terms).zip(columns) {
        match parameter {
            _ if argument == Term::Any => {}
            Term::Variable(it) if renamed[it.index()].is_none() => renamed[it.index()] = Some(argument),
            _ => body.push(Literal::equal(column.kind, rename(parameter, &renamed), argument)),
        }
    }
    body.extend(definition.body.iter().cloned().map(|mut literal| {
        literal.rewrite_terms(&mut |term| *term = rename(*term, &renamed));
        literal
    }));
    body
}
