//! Warnings about rules that are valid, but probably not what was meant.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::builtin::{Comparison, Pattern};
use crate::diagnostic::Diagnostic;
use crate::limits;
use crate::program::{Literal, Program, Rule, Term};
use crate::rewrite::simplify;
use crate::source::Span;
use crate::syntax::ast::{Clause, Constant, Expression, Formula, Node};

/// A variable that is written once is usually a misspelling. So is a pattern that does not compile.
pub(super) fn single_uses(clause: &Clause, warnings: &mut Vec<Diagnostic>) {
    let Some(other_heads) = &clause.other_heads else { return };
    let mut uses = Uses { spans: FxHashMap::default(), warnings };
    let heads = [&clause.head].into_iter().chain(&clause.subsumer).chain(other_heads);
    heads.flat_map(|atom| &atom.arguments).for_each(|argument| uses.expression(argument));
    let in_heads: FxHashSet<&str> = uses.spans.keys().copied().collect();
    uses.formula(&clause.body);
    // One that is only in a head is an error, or is given by the relation's callers.
    let single = uses.spans.iter().filter(|(name, spans)| spans.len() == 1 && !in_heads.contains(*name));
    for (name, spans) in single.filter(|(name, _)| !name.starts_with('_')).take(limits::FAULTS) {
        let warning = Diagnostic::warning(spans[0], format!("`{name}` is used only once"))
            .help(format!("if any value is meant, write `_` or `_{name}`"))
            .suggest(name, uses.spans.keys().copied().filter(|other| other.len() > 2));
        uses.warnings.push(warning);
    }
}

struct Uses<'a, 'w> {
    spans: FxHashMap<&'a str, Vec<Span>>,
    warnings: &'w mut Vec<Diagnostic>,
}

impl<'a> Uses<'a, '_> {
    fn formula(&mut self, formula: &'a Formula) {
        match formula {
            Formula::Atom(atom) => atom.arguments.iter().for_each(|argument| self.expression(argument)),
            Formula::Compare(comparison, sides) => {
                if let (Comparison::Matches, Node::Constant(Constant::Text(pattern))) =
                    (comparison, &sides[0].node)
                    && let Err(cause) = Pattern::new(pattern)
                {
                    let warning = Diagnostic::warning(
                        sides[0].span,
                        "this is not a regular expression, so the rule never fires",
                    );
                    self.warnings.push(warning.here(cause));
                }
                sides.iter().for_each(|side| self.expression(side));
            }
            Formula::Not(inner) => self.formula(inner),
            Formula::All(parts) | Formula::Any(parts) => parts.iter().for_each(|part| self.formula(part)),
        }
    }

    fn expression(&mut self, expression: &'a Expression) {
        expression.visit(&mut |part| match &part.node {
            Node::Variable(name) => self.spans.entry(name).or_default().push(part.span),
            Node::Aggregate(_, value, body) => {
                value.iter().for_each(|value| self.expression(value));
                self.formula(body);
            }
            _ => {}
        });
    }
}

pub(super) fn rules_that_never_fire(program: &Program, warnings: &mut Vec<Diagnostic>) {
    // The library's relations count as filled: some are tables that users extend.
    let is_given = |relation: &crate::program::Relation| {
        relation.is_input() || program.sources.is_library(relation.span)
    };
    let mut can_hold: Vec<bool> = program.relations.iter().map(is_given).collect();
    let own: Vec<&Rule> =
        program.rules.iter().filter(|rule| !program.sources.is_library(rule.span)).collect();
    let empty_atom = |rule: &Rule, can_hold: &[bool]| {
        rule.body.iter().find_map(|literal| match literal {
            Literal::Positive(atom) if !can_hold[atom.relation.index()] => Some((atom.relation, atom.span)),
            _ => None,
        })
    };
    let mut changed = true;
    while std::mem::take(&mut changed) {
        for rule in &own {
            if empty_atom(rule, &can_hold).is_none() {
                changed |= !std::mem::replace(&mut can_hold[rule.head.relation.index()], true);
            }
        }
    }
    // A component's rule, or one with alternatives, is reported only if none of its copies can fire.
    let mut verdicts: FxHashMap<Span, Option<Diagnostic>> = FxHashMap::default();
    let by_head = program.rules_by_head();
    for rule in own {
        let warning = |span: Span| Diagnostic::warning(span, "this rule can never fire");
        let verdict = match empty_atom(rule, &can_hold) {
            Some((relation, span)) => {
                let name = &program.relation(relation).name;
                Some(warning(span).here(match by_head[relation.index()].len() {
                    0 => format!("`{name}` has no rule, fact or `.input`"),
                    _ => format!("no rule of `{name}` can derive a first tuple"),
                }))
            }
            None => contradicts_itself(rule, program)
                .then(|| warning(rule.head.span).here("its conditions contradict one another")),
        };
        let known = verdicts.entry(rule.span).or_insert(verdict.clone());
        *known = known.take().filter(|_| verdict.is_some());
    }
    warnings.extend(verdicts.into_values().flatten());
}

fn contradicts_itself(rule: &Rule, program: &Program) -> bool {
    let Some(rule) = simplify(rule.clone(), &program.heap) else { return true };
    let atoms = || {
        rule.body
            .iter()
            .filter_map(|literal| if let Literal::Positive(atom) = literal { Some(atom) } else { None })
    };
    rule.body.iter().any(|literal| {
        let Literal::Negative(negated) = literal else { return false };
        let covers = |(general, given): (&Term, &Term)| *general == Term::Any || general == given;
        atoms().any(|atom| {
            atom.relation == negated.relation && negated.terms.iter().zip(&atom.terms).all(covers)
        })
    })
}
