//! Builds one worker's operators from a blueprint.

use differential_dataflow::VecCollection;
use differential_dataflow::lattice::Lattice;
use differential_dataflow::operators::arrange::{Arranged, TraceAgent};
use differential_dataflow::operators::iterate::Variable;
use differential_dataflow::trace::implementations::{ValBuilder, ValSpine};
use rustc_hash::FxHashMap;
use timely::order::Product;
use timely::progress::Timestamp;

use super::Row;
use super::blueprint::Definition;
use super::stages::{Arrangement, Operator, Stage};
use super::transform::{Context, Runner};
use crate::binding::columns;
use crate::builtin::Accumulator;
use crate::program::RelationId;

/// Counts the updates.
pub(super) type Epoch = u32;
/// An update, and a round of a recursion in it.
type Round = Product<Epoch, u32>;

pub(super) type Rows<'s, T> = VecCollection<'s, T, Row>;
type Pairs<'s, T> = VecCollection<'s, T, (Row, Row)>;
type Index<'s, T> = Arranged<'s, TraceAgent<ValSpine<Row, Row, T, isize>>>;

/// The relations that exist in one scope.
pub(super) struct Relations<'s, T: Timestamp + Lattice> {
    /// One empty row.
    unit: Rows<'s, T>,
    rows: FxHashMap<RelationId, Rows<'s, T>>,
    indexes: FxHashMap<Arrangement, Index<'s, T>>,
    context: Context,
}

impl<'s, T: Timestamp + Lattice> Relations<'s, T> {
    pub fn new(unit: Rows<'s, T>, context: Context) -> Self {
        Self { unit, rows: FxHashMap::default(), indexes: FxHashMap::default(), context }
    }

    pub fn get(&self, relation: RelationId) -> Rows<'s, T> {
        self.rows[&relation].clone()
    }

    pub fn set(&mut self, relation: RelationId, rows: Rows<'s, T>) {
        self.indexes.retain(|index, _| index.relation != relation);
        self.rows.insert(relation, rows);
    }

    fn index(&mut self, wanted: Arrangement) -> Index<'s, T> {
        let build = || {
            let pick = |row: &Row, mask: u64| columns(mask).map(|column| row[column]).collect::<Row>();
            let rows = self.rows[&wanted.relation].clone();
            let index =
                rows.map(move |row| (pick(&row, wanted.keys), pick(&row, wanted.values))).arrange_by_key();
            if wanted.has_repeats { reduce(index, |_, once| once.push((Row::new(), 1))) } else { index }
        };
        self.indexes.entry(wanted).or_insert_with(build).clone()
    }
}

type Reducer = dyn FnMut(&[(&Row, isize)], &mut Vec<(Row, isize)>);

/// The closure is boxed so that the operator is compiled once.
fn reduce<'s, T: Timestamp + Lattice>(
    index: Index<'s, T>,
    logic: impl FnMut(&[(&Row, isize)], &mut Vec<(Row, isize)>) + 'static,
) -> Index<'s, T> {
    fn boxed<'s, T: Timestamp + Lattice>(index: Index<'s, T>, mut logic: Box<Reducer>) -> Index<'s, T> {
        index.reduce_abelian::<_, ValBuilder<Row, Row, T, isize>, ValSpine<Row, Row, T, isize>, _, _>(
            "Reduce",
            move |_, values, results| logic(values, results),
            |batch, key, updates| {
                batch.clear();
                batch.extend(
                    updates.drain(..).map(|(value, time, count)| ((key.clone(), value), time, count)),
                );
            },
        )
    }
    boxed(index, Box::new(logic))
}

/// Joins with no transform keep the bindings as they are.
macro_rules! join {
    ($left:expr, $right:expr, $runner:expr) => {{
        let mut runner: Option<Runner> = $runner;
        $left.join_core($right, move |key: &Row, value: &Row, joined: &Row| match &mut runner {
            Some(runner) => runner.run([key, value, joined]),
            None => [(key.clone(), value.clone())].into(),
        })
    }};
}

/// Where a rule finds its relations.
trait Source<'s, T: Timestamp + Lattice> {
    fn own(&self) -> &Relations<'s, T>;
    fn rows(&mut self, relation: RelationId) -> Rows<'s, T>;
    fn join(&mut self, left: Index<'s, T>, right: Arrangement, then: Option<Runner>) -> Pairs<'s, T>;

    fn rule(&mut self, stages: &[Stage]) -> Rows<'s, T> {
        self.chain(self.own().unit.clone(), stages).map(|(head, _)| head)
    }

    fn chain(&mut self, given: Rows<'s, T>, stages: &[Stage]) -> Pairs<'s, T> {
        let mut runner = Runner::new(&stages[0].then, &self.own().context);
        let first =
            if let Operator::Scan(relation) = stages[0].operator { self.rows(relation) } else { given };
        let first = first.flat_map(move |row| runner.run([&row, &[], &[]]));
        stages[1..].iter().fold(first, |bindings, stage| self.stage(bindings, stage))
    }

    fn stage(&mut self, bindings: Pairs<'s, T>, stage: &Stage) -> Pairs<'s, T> {
        let (mut runner, left) =
            (Runner::new(&stage.then, &self.own().context), bindings.clone().arrange_by_key());
        match stage.operator {
            Operator::Join(right) => self.join(left, right, Some(runner)),
            Operator::Antijoin(right) => {
                let unmatched = bindings.concat(self.join(left, right, None).negate());
                unmatched.flat_map(move |(key, value)| runner.run([&key, &value, &[]]))
            }
            Operator::Aggregate { fold, kind, ref body } => {
                let keys = bindings.map(|(key, _)| key).distinct();
                let (values, heap) = (self.chain(keys.clone(), body), self.own().context.heap.clone());
                // An empty value stands in every group, so that a group with no solution has a result too.
                let groups = values.concat(keys.map(|key| (key, Row::new()))).arrange_by_key();
                let results = reduce(groups, move |values, result| {
                    let mut accumulator = Accumulator::default();
                    for (value, count) in values {
                        let times = if fold.counts_repeats() { *count } else { 1 };
                        value.iter().for_each(|&word| {
                            (0..times).for_each(|_| accumulator.add(fold, kind, word, &heap))
                        });
                    }
                    result.extend(accumulator.finish(fold, kind).map(|word| (Row::from(&[word]), 1)));
                });
                join!(left, results, Some(runner))
            }
            Operator::Given | Operator::Scan(_) => unreachable!("they only begin a chain"),
        }
    }
}

impl<'s, T: Timestamp + Lattice> Source<'s, T> for Relations<'s, T> {
    fn own(&self) -> &Self {
        self
    }

    fn rows(&mut self, relation: RelationId) -> Rows<'s, T> {
        self.get(relation)
    }

    fn join(&mut self, left: Index<'s, T>, right: Arrangement, then: Option<Runner>) -> Pairs<'s, T> {
        join!(left, self.index(right), then)
    }
}

/// Inside a recursion. The arrangements of earlier strata are brought in, not built again.
struct Recursion<'r, 'outer, 'inner> {
    outer: &'r mut Relations<'outer, Epoch>,
    inner: Relations<'inner, Round>,
}

impl<'inner> Source<'inner, Round> for Recursion<'_, '_, 'inner> {
    fn own(&self) -> &Relations<'inner, Round> {
        &self.inner
    }

    fn rows(&mut self, relation: RelationId) -> Rows<'inner, Round> {
        let entered = || self.outer.get(relation).enter(self.inner.unit.scope());
        self.inner.rows.get(&relation).cloned().unwrap_or_else(entered)
    }

    fn join(
        &mut self,
        left: Index<'inner, Round>,
        right: Arrangement,
        then: Option<Runner>,
    ) -> Pairs<'inner, Round> {
        match self.inner.rows.contains_key(&right.relation) {
            true => self.inner.join(left, right, then),
            false => join!(left, self.outer.index(right).enter(self.inner.unit.scope()), then),
        }
    }
}

impl<'s> Relations<'s, Epoch> {
    pub fn add_stratum(&mut self, stratum: &[Definition]) {
        let bases: Vec<Rows<'s, Epoch>> = stratum.iter().map(|definition| self.base(definition)).collect();
        let results = match stratum.iter().all(|it| it.recursive.is_empty() && it.subsuming.is_empty()) {
            true => bases.into_iter().map(Rows::distinct).collect(),
            false => self.recursion(stratum, bases),
        };
        stratum.iter().zip(results).for_each(|(definition, rows)| self.set(definition.relation, rows));
    }

    fn base(&mut self, definition: &Definition) -> Rows<'s, Epoch> {
        let facts = definition.facts.clone();
        let facts = self.unit.clone().flat_map(move |_| facts.clone());
        facts.concatenate(definition.base.iter().map(|rule| self.rule(rule)).collect::<Vec<_>>())
    }

    /// With subsumption, each relation keeps all that it ever derived, and rules see the part that nothing subsumes. So a
    /// tuple outlives the lesser ones that it came from, and the rounds only ever add, which makes them end.
    fn recursion(&mut self, stratum: &[Definition], bases: Vec<Rows<'s, Epoch>>) -> Vec<Rows<'s, Epoch>> {
        let (outer_scope, accumulates) =
            (self.unit.scope(), stratum.iter().any(|it| !it.subsuming.is_empty()));
        outer_scope.iterative::<u32, _, _>(|scope| {
            let inner = Relations::new(self.unit.clone().enter(scope), self.context.clone());
            let mut source = Recursion { outer: self, inner };
            let next_round = || Variable::new(scope, Product::new(0, 1));
            let mut variables = Vec::new();
            for definition in stratum {
                let (variable, last_round) = next_round();
                source.inner.set(definition.relation, last_round);
                variables.push(variable);
            }
            let define =
                |((definition, base), variable): ((&Definition, Rows<'s, Epoch>), Variable<'_, _, _>)| {
                    let (history, earlier) = accumulates.then(next_round).unzip();
                    let derived: Vec<_> = definition.recursive.iter().map(|rule| source.rule(rule)).collect();
                    let mut rows =
                        base.enter(scope).concatenate(derived.into_iter().chain(earlier)).distinct();
                    history.into_iter().for_each(|history| history.set(rows.clone()));
                    // The rules that follow see this round's tuples at once.
                    source.inner.set(definition.relation, rows.clone());
                    let subsumed =
                        definition.subsuming.iter().map(|rule| source.rule(rule)).reduce(Rows::concat);
                    if let Some(subsumed) = subsumed {
                        rows = rows.concat(subsumed.distinct().negate()).consolidate();
                        source.inner.set(definition.relation, rows.clone());
                    }
                    variable.set(rows.clone());
                    let rows = rows.leave(outer_scope);
                    // What was subsumed leaves as an insertion and a removal, which readers need not see.
                    if accumulates { rows.consolidate() } else { rows }
                };
            stratum.iter().zip(bases).zip(variables).map(define).collect()
        })
    }
}
