//! Which variables of a body have values once some of its literals have been evaluated.

use fixedbitset::FixedBitSet;

use crate::builtin::Comparison;
use crate::program::{Literal, Rule, Term, Variable};

/// A set of variables of one rule.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Bound(FixedBitSet);

impl Bound {
    pub fn none(rule: &Rule) -> Self {
        Self(FixedBitSet::with_capacity(rule.variables.len()))
    }

    pub fn of(rule: &Rule, terms: impl IntoIterator<Item = Term>) -> Self {
        let mut bound = Self::none(rule);
        bound.extend(terms);
        bound
    }

    pub fn contains(&self, variable: Variable) -> bool {
        self.0.contains(variable.index())
    }

    pub fn len(&self) -> usize {
        self.0.count_ones(..)
    }

    pub fn intersects(&self, other: &Self) -> bool {
        !self.0.is_disjoint(&other.0)
    }

    /// Whether `term` has a value. `_` never has.
    pub fn knows(&self, term: Term) -> bool {
        match term {
            Term::Variable(variable) => self.contains(variable),
            Term::Constant(_) => true,
            Term::Any => false,
        }
    }

    pub fn knows_all(&self, terms: &[Term]) -> bool {
        terms.iter().all(|&term| self.knows(term))
    }

    pub fn extend(&mut self, terms: impl IntoIterator<Item = Term>) {
        terms
            .into_iter()
            .filter_map(Term::variable)
            .for_each(|variable| self.0.grow_and_insert(variable.index()));
    }

    /// The positions of the `terms` that have a value, as a bit mask.
    pub fn mask(&self, terms: &[Term]) -> u64 {
        terms.iter().enumerate().map(|(column, &term)| u64::from(self.knows(term)) << column).sum()
    }

    /// Whether `literal` can be evaluated. Afterwards all its variables have values.
    pub fn enables(&self, literal: &Literal) -> bool {
        match literal {
            Literal::Positive(_) => true,
            Literal::Negative(_) => literal.variables().all(|variable| self.contains(variable)),
            Literal::Compare { comparison: Comparison::Equal, operands: [a, b], .. } => {
                self.knows(*a) || self.knows(*b)
            }
            Literal::Compare { operands, .. } => self.knows_all(operands),
            Literal::Apply { operands, .. } => self.knows_all(operands),
            Literal::Pack { record, fields, .. } => self.knows(*record) || self.knows_all(fields),
            Literal::Range { bounds, .. } => self.knows_all(bounds),
            Literal::Aggregate(aggregate) => self.knows_all(&aggregate.inputs),
        }
    }

    /// Evaluates all of `body` that can be, and returns the positions of the literals that cannot.
    pub fn saturate(&mut self, body: &[Literal]) -> Vec<usize> {
        let mut waiting: Vec<usize> = (0..body.len()).collect();
        loop {
            let before = waiting.len();
            waiting.retain(|&index| {
                let ready = self.enables(&body[index]);
                if ready {
                    self.extend(body[index].terms());
                }
                !ready
            });
            if waiting.len() == before {
                return waiting;
            }
        }
    }
}

/// The variables of `rule` that get no value, when the head's columns in the mask `given` have one.
pub(crate) fn ungrounded(rule: &Rule, given: u64) -> Vec<Variable> {
    let mut missing = Vec::new();
    let bound = Bound::of(rule, columns(given).map(|column| rule.head.terms[column]));
    collect_ungrounded(&rule.body, &rule.head.terms, bound, &mut missing);
    missing.sort_unstable();
    missing.dedup();
    missing
}

fn collect_ungrounded(body: &[Literal], results: &[Term], mut bound: Bound, missing: &mut Vec<Variable>) {
    bound.saturate(body);
    let used = body.iter().flat_map(Literal::terms).chain(results.iter().copied());
    missing.extend(used.filter_map(Term::variable).filter(|&variable| !bound.contains(variable)));
    for literal in body {
        if let Literal::Aggregate(aggregate) = literal {
            let mut inner = bound.clone();
            inner.extend(aggregate.inputs.iter().copied());
            collect_ungrounded(&aggregate.body, &[aggregate.value], inner, missing);
        }
    }
}

/// The positions of the bits of `mask`, in rising order.
pub(crate) fn columns(mut mask: u64) -> impl Iterator<Item = usize> + Clone {
    std::iter::from_fn(move || {
        let column = (mask != 0).then(|| mask.trailing_zeros() as usize)?;
        mask &= mask - 1;
        Some(column)
    })
}

/// The mask of all the columns of a relation.
pub(crate) fn all_columns(arity: usize) -> u64 {
    u64::MAX.checked_shr(64 - arity as u32).unwrap_or(0)
}
