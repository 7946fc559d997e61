//! Rules, and the literals and terms in them.

use super::{Kind, Program, RelationId};
use crate::builtin::{Comparison, Fold, Operator};
use crate::heap::Word;
use crate::source::Span;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, serde::Serialize, serde::Deserialize)]
pub struct Variable(pub(crate) u32);

impl Variable {
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, serde::Serialize, serde::Deserialize)]
pub enum Term {
    Variable(Variable),
    Constant(Word),
    /// `_`, in an atom of a body.
    Any,
}

impl Term {
    pub fn variable(self) -> Option<Variable> {
        if let Term::Variable(variable) = self { Some(variable) } else { None }
    }

    pub fn constant(self) -> Option<Word> {
        if let Term::Constant(value) = self { Some(value) } else { None }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Atom {
    pub relation: RelationId,
    pub terms: Vec<Term>,
    pub span: Span,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Literal {
    Positive(Atom),
    Negative(Atom),
    Compare {
        comparison: Comparison,
        kind: Kind,
        operands: [Term; 2],
    },
    /// `kind` is that of the first operand.
    Apply {
        operator: Operator,
        kind: Kind,
        operands: Vec<Term>,
        result: Term,
    },
    /// Builds `record` from `fields` or takes it apart. An algebraic value's first field is its branch.
    Pack {
        kind: Kind,
        record: Term,
        fields: Vec<Term>,
    },
    /// `bounds` are the start, the end and perhaps the step.
    Range {
        kind: Kind,
        bounds: Vec<Term>,
        result: Term,
    },
    Aggregate(Aggregate),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Aggregate {
    pub fold: Fold,
    /// The kind of `value`.
    pub kind: Kind,
    pub value: Term,
    /// The terms that `body` shares with the enclosing rule. All its other variables are its own.
    pub inputs: Vec<Term>,
    pub body: Vec<Literal>,
    pub result: Term,
    /// The negated `inline` atom that this stands for, to show in its place.
    pub negated: Option<Atom>,
}

impl Literal {
    pub(crate) fn equal(kind: Kind, left: Term, right: Term) -> Self {
        Literal::Compare { comparison: Comparison::Equal, kind, operands: [left, right] }
    }

    /// The terms that the rest of the body can see.
    pub fn terms(&self) -> impl Iterator<Item = Term> {
        let (many, one): (&[Term], &[Term]) = match self {
            Literal::Positive(atom) | Literal::Negative(atom) => (&atom.terms, &[]),
            Literal::Compare { operands, .. } => (operands, &[]),
            Literal::Apply { operands: many, result: one, .. }
            | Literal::Pack { fields: many, record: one, .. }
            | Literal::Range { bounds: many, result: one, .. }
            | Literal::Aggregate(Aggregate { inputs: many, result: one, .. }) => {
                (many, std::slice::from_ref(one))
            }
        };
        many.iter().chain(one).copied()
    }

    pub fn variables(&self) -> impl Iterator<Item = Variable> {
        self.terms().filter_map(Term::variable)
    }

    /// Visits every term, also inside aggregates.
    pub(crate) fn rewrite_terms(&mut self, rewrite: &mut impl FnMut(&mut Term)) {
        match self {
            Literal::Positive(atom) | Literal::Negative(atom) => atom.terms.iter_mut().for_each(rewrite),
            Literal::Compare { operands, .. } => operands.iter_mut().for_each(rewrite),
            Literal::Apply { operands: many, result: one, .. }
            | Literal::Pack { fields: many, record: one, .. }
            | Literal::Range { bounds: many, result: one, .. } => {
                many.iter_mut().chain([one]).for_each(rewrite)
            }
            Literal::Aggregate(Aggregate { value, inputs, body, result, negated, .. }) => {
                negated.iter_mut().flat_map(|atom| &mut atom.terms).for_each(&mut *rewrite);
                body.iter_mut().for_each(|literal| literal.rewrite_terms(rewrite));
                inputs.iter_mut().chain([value, result]).for_each(rewrite);
            }
        }
    }

    /// Visits every atom, also inside aggregates, with the way in which the literal depends on it.
    pub fn visit_atoms<'a>(&'a self, visit: &mut dyn FnMut(&'a Atom, Dependence)) {
        match self {
            Literal::Positive(atom) => visit(atom, Dependence::Positive),
            Literal::Negative(atom) => visit(atom, Dependence::Negative),
            Literal::Aggregate(aggregate) => {
                let how = if aggregate.fold == Fold::Exists {
                    Dependence::Negative
                } else {
                    Dependence::Aggregated
                };
                aggregate
                    .body
                    .iter()
                    .for_each(|literal| literal.visit_atoms(&mut |atom, _| visit(atom, how)));
            }
            _ => {}
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Dependence {
    Positive,
    Negative,
    Aggregated,
}

#[derive(Clone, Debug)]
pub struct VariableInfo {
    /// Empty for the value of an expression.
    pub name: String,
    pub kind: Kind,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub struct Rule {
    pub head: Atom,
    pub body: Vec<Literal>,
    pub variables: Vec<VariableInfo>,
    /// A subsumption rule removes its head. Its body begins with the head and the tuple that subsumes it,
    /// and holds only when those two differ.
    pub subsumes: bool,
    /// The `inline` rules that were copied into this one, as their relations and places.
    pub inlined: Vec<(RelationId, Span)>,
    pub span: Span,
}

impl Rule {
    /// Every atom of the body, also inside aggregates, in the order in which they are written.
    pub fn atoms(&self) -> Vec<(&Atom, Dependence)> {
        let mut atoms = Vec::new();
        self.body.iter().for_each(|literal| literal.visit_atoms(&mut |atom, how| atoms.push((atom, how))));
        atoms
    }

    pub(crate) fn add_variable(&mut self, info: VariableInfo) -> Term {
        self.variables.push(info);
        Term::Variable(Variable(self.variables.len() as u32 - 1))
    }

    /// Gives each `_` in the positive atoms of `body` a new variable of this rule.
    pub(crate) fn name_wildcards(&mut self, body: &mut [Literal], program: &Program) {
        for literal in body {
            let Literal::Positive(atom) = literal else { continue };
            let cells = atom.terms.iter_mut().zip(&program.relation(atom.relation).columns);
            for (term, column) in cells.filter(|(term, _)| **term == Term::Any) {
                *term = self.add_variable(VariableInfo {
                    name: String::new(),
                    kind: column.kind,
                    span: atom.span,
                });
            }
        }
    }

    pub(crate) fn rewrite_terms(&mut self, mut rewrite: impl FnMut(&mut Term)) {
        self.head.terms.iter_mut().for_each(&mut rewrite);
        self.body.iter_mut().for_each(|literal| literal.rewrite_terms(&mut rewrite));
    }
}
