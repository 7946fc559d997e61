//! Compiles a rule to a chain of dataflow operators.
//!
//! Bindings pass between operators as a key and a value, where the key is what the next one joins on. All that a rule
//! computes between two operators is fused into the first.

use std::sync::Arc;

use super::estimate::Estimates;
use super::transform::{Cell, Step, Transform};
use crate::binding::{Bound, all_columns, columns};
use crate::builtin::{Comparison, Fold};
use crate::order;
use crate::program::{Aggregate, Atom, Kind, Literal, RelationId, Rule, Term, Variable};

#[derive(serde::Serialize, serde::Deserialize)]
pub(super) struct Stage {
    pub operator: Operator,
    pub then: Arc<Transform>,
}

#[derive(serde::Serialize, serde::Deserialize)]
pub(super) enum Operator {
    /// The bindings that the chain is given: one empty one, or the inputs of an aggregate.
    Given,
    Scan(RelationId),
    Join(Arrangement),
    Antijoin(Arrangement),
    /// `body` takes each distinct key, and yields it with the values to fold.
    Aggregate {
        fold: Fold,
        kind: Kind,
        body: Vec<Stage>,
    },
}

/// A relation, indexed. Rules that ask for the same one share it.
#[derive(Clone, Copy, PartialEq, Eq, Hash, serde::Serialize, serde::Deserialize)]
pub(super) struct Arrangement {
    pub relation: RelationId,
    pub keys: u64,
    /// The other columns, or none: then each key is there once.
    pub values: u64,
    pub has_repeats: bool,
}

/// The last stage yields the head as its key.
pub(super) fn compile(index: usize, rule: &Rule, estimates: &Estimates<'_>) -> Vec<Stage> {
    let mut chain = Chain::new(index, rule, estimates, &[], false);
    let is_keys = |atom: &Atom| estimates.program.is_automatic_keys(atom.relation);
    // Estimates are too rough to be trusted with automatic demand, which must not make a rule much more expensive.
    match rule.body.split_first() {
        // A key rule is a semi-join if it starts from its source.
        Some((Literal::Positive(_), _)) if is_keys(&rule.head) => {
            let order = order::choose(&rule.body, &chain.bound, Some((0, 1.0)), estimates);
            chain.add_literals(&rule.body, &order, &rule.head.terms, None);
        }
        Some((Literal::Positive(guard), body)) if is_keys(guard) => chain.add_guarded_body(guard, body),
        _ => chain.body(&rule.body, &rule.head.terms),
    }
    chain.finish(rule.head.terms.clone(), Vec::new())
}

struct Chain<'a> {
    rule: &'a Rule,
    estimates: &'a Estimates<'a>,
    counts_repeats: bool,
    bound: Bound,
    done: Vec<Stage>,
    operator: Operator,
    then: Transform,
}

impl<'a> Chain<'a> {
    fn new(
        index: usize,
        rule: &'a Rule,
        estimates: &'a Estimates<'a>,
        given: &[Term],
        counts_repeats: bool,
    ) -> Self {
        let then = Transform::new(index, rule.variables.len());
        let (bound, operator) = (Bound::none(rule), Operator::Given);
        let mut chain = Self { rule, estimates, counts_repeats, bound, done: Vec::new(), operator, then };
        chain.then.cells[0] = chain.cells(given.iter().copied());
        chain
    }

    fn finish(mut self, key: Vec<Term>, value: Vec<Term>) -> Vec<Stage> {
        self.then.results = [key, value];
        self.done.push(Stage { operator: self.operator, then: Arc::new(self.then) });
        self.done
    }

    fn cell(&mut self, term: Term) -> Cell {
        match term {
            Term::Variable(variable) if !self.bound.contains(variable) => {
                self.bound.extend([term]);
                Cell::Bind(variable)
            }
            Term::Any => Cell::Ignore,
            _ => Cell::Check(term),
        }
    }

    fn cells(&mut self, terms: impl Iterator<Item = Term>) -> Vec<Cell> {
        terms.map(|term| self.cell(term)).collect()
    }

    fn body(&mut self, body: &[Literal], results: &[Term]) {
        let order = order::choose(body, &self.bound, None, self.estimates);
        self.add_literals(body, &order, results, None);
    }

    /// Joins `body` in the order that it would have without `guard`, which then only removes bindings.
    fn add_guarded_body(&mut self, guard: &Atom, body: &[Literal]) {
        let mut order = order::choose(body, &self.bound, None, self.estimates);
        let is_guarded = |atom: &Atom| {
            atom.terms.iter().any(|term| term.variable().is_some() && guard.terms.contains(term))
        };
        // The first join has the same result either way round, and is smaller with the guarded atom first.
        if let [first, second, ..] = order[..]
            && let (Literal::Positive(first), Literal::Positive(second)) = (&body[first], &body[second])
            && !is_guarded(first)
            && is_guarded(second)
        {
            order.swap(0, 1);
        }
        self.add_literals(body, &order, &[&self.rule.head.terms[..], &guard.terms].concat(), Some(guard));
    }

    /// Tests `guard` whenever more of its columns are bound. `results` has to include its terms.
    fn add_literals(&mut self, body: &[Literal], order: &[usize], results: &[Term], guard: Option<&Atom>) {
        let mut tested_mask = 0;
        // A subsumption rule holds only where its first two atoms differ.
        let mut pair = (self.rule.subsumes && std::ptr::eq(body, &self.rule.body[..]))
            .then(|| [&body[0], &body[1]].map(|atom| atom.terms().collect::<Vec<Term>>()));
        for (at, &index) in order.iter().enumerate() {
            let later = order[at + 1..].iter().flat_map(|&later| body[later].terms());
            let live = later.chain(results.iter().copied()).chain(pair.iter().flatten().flatten().copied());
            let live = Bound::of(self.rule, live);
            match &body[index] {
                Literal::Positive(atom) => self.join(atom, &live),
                Literal::Negative(atom) => {
                    let keys = self.bound.mask(&atom.terms);
                    let key = columns(keys).map(|column| atom.terms[column]).collect();
                    self.begin(Operator::Antijoin(existence(atom, keys)), key, &live);
                }
                Literal::Aggregate(aggregate) => self.aggregate(aggregate, live.clone()),
                literal => self.compute(order::inverse(literal, &self.bound).as_ref().unwrap_or(literal)),
            }
            let known = pair.take_if(|pair| pair.iter().all(|terms| self.bound.knows_all(terms)));
            self.then.steps.extend(known.map(Step::Differ));
            let Some(guard) = guard else { continue };
            let mask = self.bound.mask(&guard.terms);
            if std::mem::replace(&mut tested_mask, mask) != mask {
                let key = columns(mask).map(|column| guard.terms[column]).collect();
                self.begin(Operator::Join(existence(guard, mask)), key, &live);
            }
        }
    }

    /// Ends the open stage with `key` and the other `live` variables, and opens one for `operator`.
    fn begin(&mut self, operator: Operator, key: Vec<Term>, live: &Bound) {
        let variables = (0..self.rule.variables.len() as u32).map(|it| Term::Variable(Variable(it)));
        let is_carried = |term: &Term| self.bound.knows(*term) && live.knows(*term) && !key.contains(term);
        let value: Vec<Term> = variables.filter(is_carried).collect();
        let mut then = Transform::new(self.then.rule, self.rule.variables.len());
        let restore = |term: &Term| term.variable().map_or(Cell::Ignore, Cell::Bind);
        then.cells = [key.iter().map(restore).collect(), value.iter().map(restore).collect(), Vec::new()];
        self.then.results = [key, value];
        let (operator, then) =
            (std::mem::replace(&mut self.operator, operator), std::mem::replace(&mut self.then, then));
        self.done.push(Stage { operator, then: Arc::new(then) });
    }

    fn join(&mut self, atom: &Atom, live: &Bound) {
        let is_first = self.done.is_empty() && matches!(self.operator, Operator::Given);
        if is_first && self.then.steps.is_empty() && self.then.cells[0].is_empty() {
            self.operator = Operator::Scan(atom.relation);
            self.then.cells[0] = self.cells(atom.terms.iter().copied());
            return;
        }
        let keys = self.bound.mask(&atom.terms);
        let values = all_columns(atom.terms.len()) & !keys;
        let terms = |mask: u64| columns(mask).map(|column| atom.terms[column]);
        let matters = |term: Term| {
            live.knows(term) || term != Term::Any && terms(values).filter(|&it| it == term).count() > 1
        };
        let arrangement = match self.counts_repeats || terms(values).any(matters) {
            true => Arrangement { relation: atom.relation, keys, values, has_repeats: false },
            false => existence(atom, keys),
        };
        self.begin(Operator::Join(arrangement), terms(keys).collect(), live);
        self.then.cells[2] = self.cells(terms(arrangement.values));
    }

    fn aggregate(&mut self, aggregate: &Aggregate, mut live: Bound) {
        let &Aggregate { fold, kind, value, result, .. } = aggregate;
        let key: Vec<Term> = aggregate.inputs.iter().copied().filter(|it| it.variable().is_some()).collect();
        let mut inner = Chain::new(self.then.rule, self.rule, self.estimates, &key, fold.counts_repeats());
        let value = if matches!(fold, Fold::Count | Fold::Exists) { Term::Constant(0) } else { value };
        inner.body(&aggregate.body, &[&key[..], &[value]].concat());
        let body = inner.finish(key.clone(), vec![value]);
        live.extend([result]);
        self.begin(Operator::Aggregate { fold, kind, body }, key, &live);
        self.then.cells[2] = vec![self.cell(result)];
    }

    fn compute(&mut self, literal: &Literal) {
        let step = match *literal {
            Literal::Compare { comparison: Comparison::Equal, operands: [a, b], .. }
                if !self.bound.knows_all(&[a, b]) =>
            {
                let (known, unknown) = if self.bound.knows(a) { (a, b) } else { (b, a) };
                Step::Copy(known, self.cell(unknown))
            }
            Literal::Compare { comparison, kind, operands } => Step::Compare(comparison, kind, operands),
            Literal::Apply { operator, kind, ref operands, result } => {
                let operands = std::array::from_fn(|at| operands[at.min(operands.len() - 1)]);
                Step::Apply(operator, kind, operands, self.cell(result))
            }
            Literal::Pack { record, ref fields, .. } if self.bound.knows(record) => {
                Step::Unpack(record, self.cells(fields.iter().copied()))
            }
            Literal::Pack { record, ref fields, .. } => Step::Pack(fields.clone(), self.cell(record)),
            Literal::Range { kind, ref bounds, result } => {
                Step::Range(kind, bounds.clone(), self.cell(result))
            }
            _ => unreachable!("atoms and aggregates are operators"),
        };
        self.then.steps.push(step);
    }
}

fn existence(atom: &Atom, keys: u64) -> Arrangement {
    Arrangement {
        relation: atom.relation,
        keys,
        values: 0,
        has_repeats: keys != all_columns(atom.terms.len()),
    }
}
