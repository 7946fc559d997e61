//! Programs as the generator makes them. They share nothing with the engine but their text.

use std::collections::BTreeSet;
use std::fmt;

pub const SCHEMA: &str = "
    .type Local <: symbol
    .type Common <: symbol
    .type Thing = Local | Common
    .type Pair = [thing: Thing, n: number]
    .decl r0(a: Local, b: Thing)
    .decl r1(a: Thing, b: Thing)
    .decl r2(a: Thing, b: number)
    .decl r3(a: Common, b: Common)
    .decl r4(a: number, b: number)";
pub const INPUTS: usize = 5;

#[derive(Clone, Copy, PartialEq)]
pub enum Sort {
    Thing,
    Number,
    Pair,
}

impl Sort {
    pub fn some_value(self) -> Value {
        match self {
            Self::Thing => Value::Thing(1 << 32),
            Self::Number => Value::Number(1),
            Self::Pair => Value::Pair(1 << 32, 1),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Value {
    Thing(u64),
    Number(i64),
    Pair(u64, i64),
}

impl Value {
    pub fn word(self) -> u64 {
        match self {
            Self::Thing(id) => id,
            Self::Number(n) => n as u64,
            Self::Pair(..) => unreachable!("no input has a record"),
        }
    }
}

pub type Tuples = BTreeSet<Vec<Value>>;

#[derive(Clone, Copy, PartialEq)]
pub enum Term {
    Variable(usize),
    Number(i64),
    Any,
}

pub struct Atom(pub usize, pub Vec<Term>);

/// In a body, each uses only the variables of those before it.
pub enum Literal {
    Holds(Atom),
    Lacks(Atom),
    Compare(Term, &'static str, Term),
    /// The result is taken modulo 4, so that recursions end.
    Compute(Term, Term, &'static str, Term),
    Pack(Term, Term, Term),
    Aggregate(Term, &'static str, Term, Vec<Literal>),
}

pub struct Rule {
    pub head: Atom,
    pub body: Vec<Literal>,
    /// The order in which the body is written.
    pub shuffle: Vec<usize>,
}

#[derive(Default)]
pub struct Relation {
    pub columns: Vec<Sort>,
    /// It reads relations up to its own level, and negates only lower ones.
    pub level: usize,
    pub qualifier: &'static str,
    pub is_output: bool,
    /// A subsumption rule keeps the least last column for each value of the others.
    pub keeps_least: bool,
}

pub struct Model {
    pub relations: Vec<Relation>,
    pub rules: Vec<Rule>,
}

fn list<T: ToString>(items: impl IntoIterator<Item = T>) -> String {
    items.into_iter().map(|item| item.to_string()).collect::<Vec<_>>().join(", ")
}

impl fmt::Display for Value {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Thing(id) => write!(out, "e{id}"),
            Self::Number(n) => write!(out, "{n}"),
            Self::Pair(id, n) => write!(out, "[e{id}, {n}]"),
        }
    }
}

impl fmt::Display for Term {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Variable(number) => write!(out, "v{number}"),
            Self::Number(n) => write!(out, "{n}"),
            Self::Any => write!(out, "_"),
        }
    }
}

impl fmt::Display for Atom {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "r{}({})", self.0, list(&self.1))
    }
}

impl fmt::Display for Literal {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Holds(atom) => write!(out, "{atom}"),
            Self::Lacks(atom) => write!(out, "!{atom}"),
            Self::Compare(a, comparison, b) => write!(out, "{a} {comparison} {b}"),
            Self::Compute(result, a, operator, b) => write!(out, "{result} = ({a} {operator} {b}) % 4"),
            Self::Pack(pair, thing, n) => write!(out, "{pair} = as([{thing}, {n}], Pair)"),
            Self::Aggregate(result, "count", _, body) => {
                write!(out, "{result} = count : {{ {} }}", list(body))
            }
            Self::Aggregate(result, fold, value, body) => {
                write!(out, "{result} = {fold} {value} : {{ {} }}", list(body))
            }
        }
    }
}

impl fmt::Display for Model {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(out, ".include \"schema.dl\"")?;
        for (number, relation) in self.relations.iter().enumerate().skip(INPUTS) {
            let columns = relation
                .columns
                .iter()
                .enumerate()
                .map(|(at, &sort)| format!("c{at}: {}", ["Thing", "number", "Pair"][sort as usize]));
            writeln!(out, ".decl r{number}({}) {}", list(columns), relation.qualifier)?;
            if relation.is_output {
                writeln!(out, ".output r{number}")?;
            }
            if relation.keeps_least {
                let keys: String = (1..relation.columns.len()).map(|at| format!("k{at}, ")).collect();
                writeln!(out, "r{number}({keys}a) <= r{number}({keys}b) :- b < a.")?;
            }
        }
        self.rules.iter().try_for_each(|rule| {
            writeln!(out, "{} :- {}.", rule.head, list(rule.shuffle.iter().map(|&at| &rule.body[at])))
        })
    }
}
