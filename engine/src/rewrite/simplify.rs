//! Simplifies one rule: substitutes equalities, folds constants, and matches records that meet.

use crate::binding::Bound;
use crate::builtin::{Comparison, Patterns};
use crate::heap::Heap;
use crate::program::{Kind, Literal, Rule, Term};

/// `None` when the body cannot hold.
pub(crate) fn simplify(mut rule: Rule, heap: &Heap) -> Option<Rule> {
    let mut index = 0;
    while index < rule.body.len() {
        match step(&rule, index, heap) {
            Change::Keep => index += 1,
            Change::Fail => return None,
            Change::Replace(literals) => drop(rule.body.splice(index..=index, literals)),
            Change::Substitute(old, new) => {
                rule.body.remove(index);
                rule.rewrite_terms(|term| *term = if *term == old { new } else { *term });
                index = 0;
            }
        }
    }
    drop_unread_records(&mut rule);
    Some(rule)
}

enum Change {
    Keep,
    Fail,
    Replace(Vec<Literal>),
    Substitute(Term, Term),
}

fn step(rule: &Rule, index: usize, heap: &Heap) -> Change {
    let decided = |holds: bool| if holds { Change::Replace(Vec::new()) } else { Change::Fail };
    let kind_of = |term: Term| term.variable().map_or(Kind::Number, |it| rule.variables[it.index()].kind);
    let is_unnamed =
        |term: Term| term.variable().is_some_and(|it| rule.variables[it.index()].name.is_empty());
    match &rule.body[index] {
        &Literal::Compare { comparison, kind, operands: [Term::Constant(a), Term::Constant(b)] } => {
            decided(comparison.holds(kind, a, b, heap, &mut Patterns::default()))
        }
        &Literal::Compare { comparison, kind, operands: [a, b] } if a == b && !comparison.is_on_text() => {
            let same = if kind == Kind::Symbol { heap.symbol("") } else { 0 };
            decided(comparison.holds(kind, same, same, heap, &mut Patterns::default()))
        }
        &Literal::Compare { comparison: Comparison::Equal, operands: [a, b], .. } => match (a, b) {
            (Term::Constant(_), _) => Change::Substitute(b, a),
            (_, Term::Constant(_)) => Change::Substitute(a, b),
            _ if is_unnamed(a) => Change::Substitute(a, b),
            _ => Change::Substitute(b, a),
        },
        Literal::Apply { operator, kind, operands, result } => {
            let mut words = [0; 3];
            for (word, operand) in words.iter_mut().zip(operands) {
                let Term::Constant(value) = *operand else { return Change::Keep };
                *word = value;
            }
            let equal = |value| {
                Change::Replace(vec![Literal::equal(kind_of(*result), *result, Term::Constant(value))])
            };
            operator.apply(*kind, words, heap).map_or(Change::Fail, equal)
        }
        // The only constant record is nil.
        Literal::Pack { record: Term::Constant(_), .. } => Change::Fail,
        Literal::Pack { record, fields, .. } => {
            let earlier = rule.body[..index].iter().find_map(|literal| match literal {
                Literal::Pack { record: other, fields, .. } if other == record => Some(fields),
                _ => None,
            });
            match earlier {
                None => Change::Keep,
                Some(others) if others.len() != fields.len() => Change::Fail,
                Some(others) => Change::Replace(
                    others.iter().zip(fields).map(|(&a, &b)| Literal::equal(kind_of(a), a, b)).collect(),
                ),
            }
        }
        literal => {
            // A subsumption rule keeps its first two atoms in place.
            let is_repeat = rule.body[..index].iter().any(|earlier| match (earlier, literal) {
                (Literal::Positive(a), Literal::Positive(b)) => {
                    a.relation == b.relation && a.terms == b.terms
                }
                _ => earlier == literal,
            });
            if is_repeat && !(rule.subsumes && index == 1) {
                Change::Replace(Vec::new())
            } else {
                Change::Keep
            }
        }
    }
}

/// Building a record always succeeds, so one that nothing reads can go.
fn drop_unread_records(rule: &mut Rule) {
    let is_unread = |rule: &Rule, index: usize| {
        let Literal::Pack { record, fields, .. } = &rule.body[index] else { return false };
        let others =
            rule.body.iter().enumerate().filter(|&(other, _)| other != index).flat_map(|(_, it)| it.terms());
        !Bound::of(rule, others.chain(rule.head.terms.iter().chain(fields).copied())).knows(*record)
    };
    while let Some(index) = (0..rule.body.len()).find(|&index| is_unread(rule, index)) {
        rule.body.remove(index);
    }
}
