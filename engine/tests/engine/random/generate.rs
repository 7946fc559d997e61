//! Makes a valid program and its facts from a seed.

use fastrand::Rng;

use super::model::{Atom, INPUTS, Literal, Model, Relation, Rule, Sort, Term, Tuples, Value};

pub const PARTITIONS: u64 = 3;

pub fn generate(seed: u64) -> (Model, Vec<Tuples>) {
    let mut random = Rng::with_seed(seed);
    let input = |columns: [Sort; 2]| Relation { columns: columns.to_vec(), ..Relation::default() };
    let [thing, number] = [Sort::Thing, Sort::Number];
    let mut relations = Vec::from(
        [[thing, thing], [thing, thing], [thing, number], [thing, thing], [number, number]].map(input),
    );
    for _ in 0..random.usize(2..7) {
        let sorts = [thing, thing, thing, number, number, Sort::Pair];
        let columns: Vec<Sort> =
            (0..[0, 1, 1, 2, 2, 2, 2, 3][random.usize(..8)]).map(|_| sorts[random.usize(..6)]).collect();
        let keeps_least = columns.last() == Some(&number) && random.u8(..4) == 0;
        // One that loses tuples is alone on its level and not recursive, as random rules are not monotone in it.
        let previous = relations.last().unwrap();
        let level = previous.level
            + usize::from(previous.level == 0 || previous.keeps_least || keeps_least || random.bool());
        let qualifier = ["", "", "", "magic", "inline"][random.usize(..5)];
        relations.push(Relation { columns, level, qualifier, is_output: random.u8(..5) == 0, keeps_least });
    }
    relations.last_mut().unwrap().is_output = true;
    let mut rules = Vec::new();
    for head in INPUTS..relations.len() {
        for count in 0..random.usize(1..4) {
            let reads_below = relations[head].level + usize::from(count > 0 && !relations[head].keeps_least);
            let mut body =
                Body { random: &mut random, relations: &relations, variables: Vec::new(), known: Vec::new() };
            rules.push(body.rule(head, reads_below));
        }
    }
    (Model { relations, rules }, facts(&mut random))
}

/// A tuple's other columns are shared, or in the partition of its first.
pub fn facts(random: &mut Rng) -> Vec<Tuples> {
    let mut tuple = |relation: usize| {
        let owner =
            random.u64([1, 0, 0, 0, 0][relation]..=[PARTITIONS, PARTITIONS, PARTITIONS, 0, 0][relation]);
        let first = Value::Thing(owner << 32 | random.u64(..3));
        let near = Value::Thing(if random.u8(..4) == 0 { 0 } else { owner << 32 } | random.u64(..3));
        let [a, b] = [(); 2].map(|()| Value::Number(random.i64(-1..4)));
        Vec::from([[first, near], [first, near], [first, a], [first, near], [a, b]][relation])
    };
    (0..INPUTS).map(|relation| (0..[10, 14, 12, 3, 7][relation]).map(|_| tuple(relation)).collect()).collect()
}

/// What a variable is known to be, so that no rule joins a `Local` with a `Common`, which is a type error.
#[derive(Clone, Copy, PartialEq)]
enum Narrowed {
    No,
    Local,
    Common,
}

struct Body<'a> {
    random: &'a mut Rng,
    relations: &'a [Relation],
    variables: Vec<(Sort, Narrowed)>,
    known: Vec<usize>,
}

impl Body<'_> {
    fn rule(&mut self, head: usize, reads_below: usize) -> Rule {
        let level = self.relations[head].level;
        let mut body = vec![Literal::Holds(self.atom(reads_below, true))];
        for _ in 0..self.random.usize(..4) {
            body.extend(self.literal(reads_below, level, true));
        }
        let mut terms = Vec::new();
        for &sort in &self.relations[head].columns {
            while self.old(sort, Narrowed::No).is_none() {
                body.extend(self.literal(reads_below, level, false));
            }
            terms.extend(self.old(sort, Narrowed::No));
        }
        let mut shuffle: Vec<usize> = (0..body.len()).collect();
        self.random.shuffle(&mut shuffle);
        Rule { head: Atom(head, terms), body, shuffle }
    }

    fn old(&mut self, sort: Sort, wanted: Narrowed) -> Option<Term> {
        let fits = |&&it: &&usize| {
            self.variables[it].0 == sort
                && (wanted == Narrowed::No || [Narrowed::No, wanted].contains(&self.variables[it].1))
        };
        let chosen = self.random.choice(self.known.iter().filter(fits).copied().collect::<Vec<_>>())?;
        if wanted != Narrowed::No {
            self.variables[chosen].1 = wanted;
        }
        Some(Term::Variable(chosen))
    }

    fn fresh(&mut self, sort: Sort, narrowed: Narrowed) -> Term {
        self.known.push(self.variables.len());
        self.variables.push((sort, narrowed));
        Term::Variable(self.variables.len() - 1)
    }

    fn number(&mut self) -> Term {
        self.old(Sort::Number, Narrowed::No)
            .filter(|_| self.random.u8(..4) > 0)
            .unwrap_or_else(|| Term::Number(self.random.i64(0..3)))
    }

    fn atom(&mut self, below: usize, binds: bool) -> Atom {
        let readable = self.relations.iter().filter(|relation| relation.level < below).count();
        let relation = self
            .random
            .usize(if readable > INPUTS && self.random.clone().bool() { INPUTS } else { 0 }..readable);
        let mut joined = false;
        let terms = self.relations[relation].columns.iter().enumerate().map(|(column, &sort)| {
            let narrowed = match (relation, column) {
                (0, 0) => Narrowed::Local,
                (3, _) => Narrowed::Common,
                _ => Narrowed::No,
            };
            let old = (self.random.u8(..10) < if joined { 2 } else { 8 })
                .then(|| self.old(sort, narrowed))
                .flatten();
            joined |= old.is_some();
            old.unwrap_or_else(|| match self.random.u8(..8) {
                0 if sort == Sort::Number => Term::Number(self.random.i64(0..3)),
                1.. if binds => self.fresh(sort, narrowed),
                _ => Term::Any,
            })
        });
        Atom(relation, terms.collect())
    }

    fn literal(&mut self, reads_below: usize, level: usize, may_nest: bool) -> Option<Literal> {
        Some(match self.random.u8(..12) {
            0 | 1 => Literal::Lacks(self.atom(level, false)),
            2 => {
                Literal::Compare(self.number(), ["=", "!=", "<", ">="][self.random.usize(..4)], self.number())
            }
            3 => Literal::Compare(
                self.old(Sort::Thing, Narrowed::No)?,
                "!=",
                self.old(Sort::Thing, Narrowed::No)?,
            ),
            4 => {
                let (a, operator, b) =
                    (self.number(), ["+", "-", "/"][self.random.usize(..3)], self.number());
                Literal::Compute(self.fresh(Sort::Number, Narrowed::No), a, operator, b)
            }
            5 => match self.old(Sort::Pair, Narrowed::No) {
                Some(pair) => Literal::Pack(
                    pair,
                    self.fresh(Sort::Thing, Narrowed::No),
                    self.fresh(Sort::Number, Narrowed::No),
                ),
                None => {
                    let (thing, n) = (self.old(Sort::Thing, Narrowed::No)?, self.number());
                    Literal::Pack(self.fresh(Sort::Pair, Narrowed::No), thing, n)
                }
            },
            6 if may_nest => self.aggregate(level),
            _ => Literal::Holds(self.atom(reads_below, true)),
        })
    }

    fn aggregate(&mut self, level: usize) -> Literal {
        let (outer, first_own) = (self.known.len(), self.variables.len());
        let mut body = vec![Literal::Holds(self.atom(level, true))];
        let may_nest = self.random.u8(..4) == 0;
        body.extend(self.random.bool().then(|| self.literal(level, level, may_nest)).flatten());
        // In the value, a variable that the atoms range over would be the aggregate's own.
        let value = self
            .old(Sort::Number, Narrowed::No)
            .filter(|term| matches!(term, Term::Variable(it) if *it >= first_own));
        let fold =
            if value.is_some() { ["count", "sum", "min", "max"][self.random.usize(..4)] } else { "count" };
        self.known.truncate(outer);
        Literal::Aggregate(
            self.fresh(Sort::Number, Narrowed::No),
            fold,
            value.unwrap_or(Term::Number(0)),
            body,
        )
    }
}
