//! What a dataflow operator computes from each row that it produces.

use std::sync::{Arc, OnceLock};

use super::Row;
use super::cluster::Network;
use crate::builtin::{self, Comparison, Operator, Patterns};
use crate::heap::{Heap, NIL, Word};
use crate::monitor::{Exhausted, Meter, Monitor, Stopped};
use crate::program::{Kind, Term, Variable};

/// What to do with one word.
#[derive(Clone, Copy, serde::Serialize, serde::Deserialize)]
pub(super) enum Cell {
    Bind(Variable),
    Check(Term),
    Ignore,
}

#[derive(serde::Serialize, serde::Deserialize)]
pub(super) enum Step {
    Copy(Term, Cell),
    Compare(Comparison, Kind, [Term; 2]),
    Differ([Vec<Term>; 2]),
    Apply(Operator, Kind, [Term; 3], Cell),
    Pack(Vec<Term>, Cell),
    Unpack(Term, Vec<Cell>),
    Range(Kind, Vec<Term>, Cell),
}

#[derive(serde::Serialize, serde::Deserialize)]
pub(super) struct Transform {
    /// Its position in the plan's rules.
    pub rule: usize,
    variables: usize,
    /// For the key, the value, and the value that was joined to them.
    pub cells: [Vec<Cell>; 3],
    pub steps: Vec<Step>,
    /// The new key and value.
    pub results: [Vec<Term>; 2],
}

impl Transform {
    pub fn new(rule: usize, variables: usize) -> Self {
        Self { rule, variables, cells: Default::default(), steps: Vec::new(), results: Default::default() }
    }
}

/// What all the operators of a dataflow share.
#[derive(Clone)]
pub(super) struct Context {
    pub heap: Arc<Heap>,
    pub monitor: Monitor,
    /// Once it is set, operators produce nothing more, and the dataflow is abandoned.
    pub stopped: Arc<OnceLock<Stopped>>,
    pub network: Option<Arc<Network>>,
}

impl Context {
    pub fn is_abandoned(&self) -> bool {
        self.stopped.get().is_some() || self.network.as_ref().is_some_and(|it| it.lost().is_some())
    }
}

/// Most rows give one result or none.
type Results = smallvec::SmallVec<(Row, Row), 1>;

/// A row is stored in an arrangement or two, with its time and its count.
const BYTES_PER_ROW: usize = 200;

pub(super) struct Runner {
    transform: Arc<Transform>,
    context: Context,
    state: State,
}

struct State {
    variables: Vec<Word>,
    patterns: Patterns,
    meter: Meter,
    produced: usize,
}

impl Runner {
    pub fn new(transform: &Arc<Transform>, context: &Context) -> Self {
        let mut meter = Meter::new(&context.monitor);
        meter.rule = transform.rule;
        let state = State {
            variables: vec![0; transform.variables],
            patterns: Patterns::default(),
            meter,
            produced: 0,
        };
        Self { transform: transform.clone(), context: context.clone(), state }
    }

    pub fn run(&mut self, parts: [&[Word]; 3]) -> Results {
        let (mut results, state, transform) = (Results::new(), &mut self.state, &*self.transform);
        if !self.context.is_abandoned()
            && transform.cells.iter().zip(parts).all(|(cells, words)| state.fill(cells, words))
            && state.run(&transform.steps, transform, &self.context.heap, &mut results).is_err()
        {
            self.context.stopped.get_or_init(|| Stopped { rule: transform.rule, tuples: state.produced });
        }
        results
    }
}

impl State {
    #[inline]
    fn value(&self, term: Term) -> Word {
        match term {
            Term::Variable(variable) => self.variables[variable.index()],
            Term::Constant(value) => value,
            Term::Any => unreachable!("`_` is no operand"),
        }
    }

    fn row(&self, terms: &[Term]) -> Row {
        terms.iter().map(|&term| self.value(term)).collect()
    }

    #[inline]
    fn set(&mut self, cell: Cell, word: Word) -> bool {
        if let Cell::Bind(variable) = cell {
            self.variables[variable.index()] = word;
        }
        !matches!(cell, Cell::Check(term) if self.value(term) != word)
    }

    fn fill(&mut self, cells: &[Cell], words: &[Word]) -> bool {
        cells.iter().zip(words).all(|(&cell, &word)| self.set(cell, word))
    }

    fn run(
        &mut self,
        steps: &[Step],
        transform: &Transform,
        heap: &Heap,
        results: &mut Results,
    ) -> Result<(), Exhausted> {
        for (position, step) in steps.iter().enumerate() {
            let holds = match *step {
                Step::Copy(from, to) => self.set(to, self.value(from)),
                Step::Compare(comparison, kind, [a, b]) => {
                    comparison.holds(kind, self.value(a), self.value(b), heap, &mut self.patterns)
                }
                Step::Differ([ref a, ref b]) => self.row(a) != self.row(b),
                Step::Apply(operator, kind, operands, to) => {
                    let operands = operands.map(|it| self.value(it));
                    if operator == Operator::Concatenate {
                        self.meter
                            .charge(0, 2 * (heap.text(operands[0]).len() + heap.text(operands[1]).len()))?;
                    }
                    operator.apply(kind, operands, heap).is_some_and(|word| self.set(to, word))
                }
                Step::Pack(ref fields, to) => self.set(to, heap.record(&self.row(fields))),
                Step::Unpack(record, ref cells) => {
                    let (record, fields) = (self.value(record), heap.fields(self.value(record)));
                    record != NIL && fields.len() == cells.len() && self.fill(cells, fields)
                }
                Step::Range(kind, ref bounds, to) => {
                    let bounds = self.row(bounds);
                    for word in builtin::range(kind, bounds[0], bounds[1], bounds.get(2).copied()) {
                        if self.set(to, word) {
                            self.run(&steps[position + 1..], transform, heap, results)?;
                        }
                    }
                    false
                }
            };
            if !holds {
                return Ok(());
            }
        }
        results.push((self.row(&transform.results[0]), self.row(&transform.results[1])));
        self.produced += 1;
        self.meter.charge(1, BYTES_PER_ROW)
    }
}
