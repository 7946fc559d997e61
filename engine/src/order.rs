//! Chooses the order in which a body is evaluated, from the sizes that its tables have now.
//!
//! From each possible first atom it goes on greedily with the literal that leaves the fewest bindings, and keeps
//! the cheapest of those orders.

use crate::binding::{Bound, columns};
use crate::builtin::{Comparison, Operator};
use crate::program::{Atom, Kind, Literal, Term};

/// What is known of the tuples that an atom reads.
pub(crate) trait Statistics {
    fn rows(&self, atom: &Atom) -> f64;
    /// How many rows share a typical row's values in the columns of `mask`.
    fn fan_out(&self, atom: &Atom, mask: u64) -> f64;
    /// How much worse than its size it is to search it by no variable.
    fn scan_penalty(&self, _atom: &Atom) -> f64 {
        1.0
    }
}

/// The positions of `body`'s literals in order of evaluation. It starts with `first`, if that is given.
pub(crate) fn choose(
    body: &[Literal],
    given: &Bound,
    first: Option<(usize, f64)>,
    statistics: &impl Statistics,
) -> Vec<usize> {
    let start = || Search::new(body, given, statistics);
    if let Some((delta, rows)) = first {
        let mut search = start();
        search.take(delta, rows);
        return search.complete(f64::INFINITY).expect("no cost is infinite").order;
    }
    let mut best = start().complete(f64::INFINITY).expect("no cost is infinite");
    let mut atoms: Vec<(f64, usize)> = (0..body.len())
        .filter_map(|index| match &body[index] {
            Literal::Positive(atom) => Some((start().matches(atom), index)),
            _ => None,
        })
        .collect();
    atoms.sort_by(|a, b| a.0.total_cmp(&b.0));
    // The smallest was the greedy choice. A long body does not try them all.
    for &(matches, index) in atoms.iter().skip(1).take(8) {
        let mut search = start();
        search.take(index, matches);
        best = search.complete(best.cost).unwrap_or(best);
    }
    best.order
}

/// The bindings to expect after each literal of `order`, if the first sees all its rows.
pub(crate) fn bindings(
    body: &[Literal],
    given: &Bound,
    order: &[usize],
    statistics: &impl Statistics,
) -> Vec<f64> {
    let mut search = Search::new(body, given, statistics);
    let after = |&index: &usize| {
        search.take(index, search.rate(&body[index]).map_or(1.0, |it| it.1));
        search.bindings
    };
    order.iter().map(after).collect()
}

/// For `result = a + b` or `a - b` with one operand missing, the literal that computes it. Integers wrap, so it is exact.
pub(crate) fn inverse(literal: &Literal, bound: &Bound) -> Option<Literal> {
    let &Literal::Apply { operator, kind: kind @ (Kind::Number | Kind::Unsigned), ref operands, result } =
        literal
    else {
        return None;
    };
    let &[a, b] = &operands[..] else { return None };
    let (operator, operands, missing) = match (operator, bound.knows(a), bound.knows(b)) {
        _ if !bound.knows(result) => return None,
        (Operator::Add, false, true) => (Operator::Subtract, [result, b], a),
        (Operator::Add, true, false) => (Operator::Subtract, [result, a], b),
        (Operator::Subtract, false, true) => (Operator::Add, [result, b], a),
        (Operator::Subtract, true, false) => (Operator::Subtract, [a, result], b),
        _ => return None,
    };
    Some(Literal::Apply { operator, kind, operands: operands.to_vec(), result: missing })
}

struct Search<'a, S> {
    body: &'a [Literal],
    statistics: &'a S,
    bound: Bound,
    /// How many values each variable that an atom has bound can take.
    distinct: Vec<(Term, f64)>,
    order: Vec<usize>,
    waiting: Vec<usize>,
    bindings: f64,
    cost: f64,
}

impl<'a, S: Statistics> Search<'a, S> {
    fn new(body: &'a [Literal], given: &Bound, statistics: &'a S) -> Self {
        let waiting = (0..body.len()).collect();
        Self {
            body,
            statistics,
            bound: given.clone(),
            distinct: Vec::new(),
            order: Vec::new(),
            waiting,
            bindings: 1.0,
            cost: 0.0,
        }
    }

    /// `None` as soon as it costs `limit`.
    fn complete(mut self, limit: f64) -> Option<Self> {
        while !self.waiting.is_empty() {
            let rated = self.waiting.iter().filter_map(|&index| Some((self.rate(&self.body[index])?, index)));
            let ((_, growth), next) =
                rated.min_by(|a, b| a.0.0.total_cmp(&b.0.0)).expect("the rule is grounded");
            self.take(next, growth);
            if self.cost >= limit {
                return None;
            }
        }
        Some(self)
    }

    /// Its priority, where lower goes first, and the factor by which it changes the number of bindings.
    fn rate(&self, literal: &Literal) -> Option<(f64, f64)> {
        if !self.bound.enables(literal) {
            return inverse(literal, &self.bound).map(|_| (0.0, 1.0));
        }
        let only_tests = literal.variables().all(|variable| self.bound.contains(variable));
        Some(match literal {
            Literal::Positive(atom) => {
                let matches = self.matches(atom);
                // One that binds nothing is a filter however many rows match.
                let growth = if only_tests { matches.min(0.9) } else { matches };
                (growth, growth)
            }
            Literal::Negative(_) => (0.7, 0.7),
            Literal::Compare { comparison: Comparison::Equal, .. } => {
                (-1.0, if only_tests { 0.1 } else { 1.0 })
            }
            Literal::Compare { comparison, .. } if comparison.is_on_text() => (0.95, 0.5),
            Literal::Compare { .. } => (-1.0, 0.7),
            Literal::Pack { record, .. } if self.bound.knows(*record) => (0.01, 1.0),
            // New records and strings are kept for good, so they wait for the filters.
            Literal::Pack { .. } => (0.99, 1.0),
            Literal::Apply {
                operator: Operator::Concatenate | Operator::Substring | Operator::ToString,
                ..
            } => (0.99, 1.0),
            Literal::Apply { .. } => (0.0, if only_tests { 0.3 } else { 1.0 }),
            // A subquery costs several lookups, so it also waits for joins that multiply little.
            Literal::Aggregate(_) => (2.5, if only_tests { 0.5 } else { 1.0 }),
            Literal::Range { .. } => (30.0, if only_tests { 0.5 } else { 30.0 }),
        })
    }

    /// The rows to expect for one binding: the fan-out, times the chance that the table has its key at all.
    fn matches(&self, atom: &Atom) -> f64 {
        let mask = self.bound.mask(&atom.terms);
        let fan_out = self.statistics.fan_out(atom, mask);
        if columns(mask).all(|it| atom.terms[it].variable().is_none()) {
            return fan_out * self.statistics.scan_penalty(atom);
        }
        fan_out.min(self.statistics.rows(atom) / self.combinations(columns(mask).map(|it| atom.terms[it])))
    }

    /// At least how many values `terms` take together.
    fn combinations(&self, terms: impl Iterator<Item = Term>) -> f64 {
        let distinct = |term: Term| self.distinct.iter().find(|it| it.0 == term).map_or(1.0, |it| it.1);
        terms.map(distinct).fold(1.0, f64::max)
    }

    fn take(&mut self, index: usize, growth: f64) {
        let literal = &self.body[index];
        self.cost += self.bindings * if matches!(literal, Literal::Aggregate(_)) { 8.0 } else { 1.0 };
        if let Literal::Positive(atom) = literal {
            let rows = self.statistics.rows(atom);
            // An index has to be built, though other rules may share it.
            self.cost += if self.bound.mask(&atom.terms) == 0 { 0.0 } else { rows / 2.0 };
            for (column, &term) in atom.terms.iter().enumerate() {
                let is_key_later = || {
                    self.waiting.iter().any(|&it| match &self.body[it] {
                        Literal::Positive(other) => it != index && other.terms.contains(&term),
                        Literal::Pack { fields, .. } => fields.contains(&term),
                        _ => false,
                    })
                };
                if term.variable().is_some() && !self.bound.knows(term) && is_key_later() {
                    self.distinct.push((term, rows / self.statistics.fan_out(atom, 1 << column)));
                }
            }
        }
        if let Literal::Pack { record, fields, .. } = literal
            && !self.bound.knows(*record)
        {
            self.distinct.push((*record, self.combinations(fields.iter().copied())));
        }
        self.bindings *= growth.max(1e-3);
        self.cost += self.bindings;
        self.bound.extend(literal.terms());
        self.waiting.retain(|&other| other != index);
        self.order.push(index);
    }
}
