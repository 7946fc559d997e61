//! Numbers ids densely for the time of an evaluation, so that sparse ones too get direct indexes and bitmaps.
//!
//! Columns that meet in some variable form a class. One counts as ids if its values come only from facts, and rules only
//! copy and compare them. The new numbers keep their order.

use petgraph::unionfind::UnionFind;

use super::table::Table;
use crate::builtin::Comparison;
use crate::heap::Word;
use crate::plan::Plan;
use crate::program::{Atom, Kind, Literal, RelationId, Term};

/// Fewer values than this cost little however they are spread.
const LEAST_VALUES: usize = 256;

/// Columns that hold the same ids.
type Class = Vec<(RelationId, usize)>;

pub(super) struct Renumbering {
    /// Each class that was renumbered: its columns, and its values in order.
    classes: Vec<(Class, Vec<Word>)>,
}

impl Renumbering {
    /// `tables` has all the facts.
    pub fn apply(plan: &Plan, tables: &mut [Table]) -> Self {
        let mut classes = Vec::new();
        for columns in id_classes(plan) {
            let cells = || {
                columns.iter().flat_map(|&(id, column)| tables[id.index()].iter().map(move |row| row[column]))
            };
            let (count, low, high) =
                cells().fold((0, Word::MAX, 0), |(n, low, high), it| (n + 1, low.min(it), high.max(it)));
            // With both signs among them, the two kinds of integer would differ in their order.
            if count < LEAST_VALUES
                || high - low < 4 * count as Word
                || (low ^ high) >> 63 == 1 && is_ordered(plan)
            {
                continue;
            }
            let mut values: Vec<Word> = cells().collect();
            values.sort_unstable();
            values.dedup();
            let numbers: rustc_hash::FxHashMap<Word, Word> = values.iter().copied().zip(0..).collect();
            columns.iter().for_each(|&(id, column)| tables[id.index()].map_column(column, |it| numbers[&it]));
            classes.push((columns, values));
        }
        Self { classes }
    }

    pub fn undo(self, plan: &Plan, tables: &mut [Table]) {
        for (columns, values) in self.classes {
            let outputs = columns.into_iter().filter(|it| plan.program.relation(it.0).is_output());
            outputs.for_each(|(id, column)| tables[id.index()].map_column(column, |it| values[it as usize]));
        }
    }
}

fn is_ordered(plan: &Plan) -> bool {
    fn orders(literal: &Literal) -> bool {
        match literal {
            Literal::Compare { comparison, .. } => {
                !matches!(comparison, Comparison::Equal | Comparison::NotEqual)
            }
            Literal::Aggregate(aggregate) => aggregate.body.iter().any(orders),
            _ => false,
        }
    }
    plan.program.rules.iter().flat_map(|rule| &rule.body).any(orders)
}

/// Its nodes are everything that is no id, then the columns, and then the variables of each rule.
struct Classes {
    sets: UnionFind<usize>,
    /// By relation, the node of its first column.
    columns: Vec<usize>,
    variables: usize,
}

const NO_ID: usize = 0;

impl Classes {
    fn node(&self, term: Term) -> usize {
        term.variable().map_or(NO_ID, |variable| self.variables + variable.index())
    }

    fn atom(&mut self, atom: &Atom) {
        for (column, &term) in atom.terms.iter().enumerate().filter(|it| *it.1 != Term::Any) {
            self.sets.union(self.columns[atom.relation.index()] + column, self.node(term));
        }
    }

    fn literal(&mut self, literal: &Literal) {
        match literal {
            Literal::Positive(atom) | Literal::Negative(atom) => self.atom(atom),
            Literal::Compare { operands: [a, b], .. } => _ = self.sets.union(self.node(*a), self.node(*b)),
            Literal::Aggregate(aggregate) => {
                aggregate.body.iter().for_each(|inner| self.literal(inner));
                [aggregate.value, aggregate.result]
                    .into_iter()
                    .for_each(|it| _ = self.sets.union(NO_ID, self.node(it)));
            }
            _ => literal.terms().for_each(|it| _ = self.sets.union(NO_ID, self.node(it))),
        }
    }
}

fn id_classes(plan: &Plan) -> Vec<Class> {
    let (program, mut next) = (&plan.program, NO_ID + 1);
    let columns = program.relations.iter().map(|it| (next, next += it.columns.len()).0).collect();
    let variables: usize = program.rules.iter().map(|rule| rule.variables.len()).sum();
    let mut classes = Classes { sets: UnionFind::new(next + variables), columns, variables: next };
    for rule in &program.rules {
        classes.atom(&rule.head);
        rule.body.iter().for_each(|literal| classes.literal(literal));
        classes.variables += rule.variables.len();
    }
    let all = || {
        program
            .relations()
            .flat_map(|(id, it)| it.columns.iter().enumerate().map(move |(at, column)| (id, at, column.kind)))
    };
    for (id, at, _) in all().filter(|it| !matches!(it.2, Kind::Number | Kind::Unsigned)) {
        classes.sets.union(NO_ID, classes.columns[id.index()] + at);
    }
    let mut found = std::collections::BTreeMap::<usize, Vec<_>>::new();
    all().for_each(|(id, at, _)| {
        found.entry(classes.sets.find(classes.columns[id.index()] + at)).or_default().push((id, at))
    });
    found.remove(&classes.sets.find(NO_ID));
    found.into_values().collect()
}
