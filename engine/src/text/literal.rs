//! Literals in the syntax of rule files.

use crate::builtin::{FUNCTIONS, Fold, Operator};
use crate::program::{Atom, Kind, Literal, Program, RelationId, Term};

/// A string literal.
pub fn quoted(text: &str) -> String {
    let escaped = text
        .replace('\\', "\\\\")
        .replace('"', "\\\"")
        .replace('\n', "\\n")
        .replace('\r', "\\r")
        .replace('\t', "\\t");
    format!("\"{escaped}\"")
}

/// The caller chooses how names and terms are spelled.
pub(crate) struct Printer<'a> {
    pub program: &'a Program,
    pub relation: &'a dyn Fn(RelationId) -> String,
    pub branch: &'a dyn Fn(u32, usize) -> String,
    pub term: &'a dyn Fn(Term, Kind) -> String,
}

impl Printer<'_> {
    fn list(&self, terms: &[Term], kinds: impl Iterator<Item = Kind>) -> String {
        terms.iter().zip(kinds).map(|(&term, kind)| (self.term)(term, kind)).collect::<Vec<_>>().join(", ")
    }

    pub fn atom(&self, atom: &Atom) -> String {
        let kinds = self.program.relation(atom.relation).columns.iter().map(|column| column.kind);
        format!("{}({})", (self.relation)(atom.relation), self.list(&atom.terms, kinds))
    }

    pub fn body(&self, body: &[Literal], separator: &str) -> String {
        body.iter().map(|literal| self.literal(literal)).collect::<Vec<_>>().join(separator)
    }

    pub fn literal(&self, literal: &Literal) -> String {
        let term = self.term;
        match *literal {
            Literal::Positive(ref atom) => self.atom(atom),
            Literal::Negative(ref atom) => format!("!{}", self.atom(atom)),
            Literal::Compare { comparison, kind, operands: [a, b] } if comparison.is_on_text() => {
                format!("{}({}, {})", comparison.spelling(), term(a, kind), term(b, kind))
            }
            Literal::Compare { comparison, kind, operands: [a, b] } => {
                format!("{} {} {}", term(a, kind), comparison.spelling(), term(b, kind))
            }
            Literal::Apply { operator, kind, ref operands, result } => {
                format!(
                    "{} = {}",
                    term(result, operator.result_kind(kind)),
                    self.operation(operator, kind, operands)
                )
            }
            Literal::Pack { kind, record, ref fields } => {
                format!("{} = {}", term(record, kind), self.record(kind, fields))
            }
            Literal::Range { kind, ref bounds, result } => {
                format!("{} = range({})", term(result, kind), self.list(bounds, std::iter::repeat(kind)))
            }
            Literal::Aggregate(ref aggregate) => {
                let counts = matches!(aggregate.fold, Fold::Count | Fold::Exists);
                let value = if counts {
                    String::new()
                } else {
                    format!(" {}", term(aggregate.value, aggregate.kind))
                };
                let result = term(aggregate.result, aggregate.fold.result_kind(aggregate.kind));
                format!(
                    "{result} = {}{value} : {{ {} }}",
                    aggregate.fold.spelling(),
                    if aggregate.body.is_empty() { "true".into() } else { self.body(&aggregate.body, ", ") }
                )
            }
        }
    }

    pub fn operation(&self, operator: Operator, kind: Kind, operands: &[Term]) -> String {
        let (spelling, operand) = (operator.spelling(), |at: usize| (self.term)(operands[at], kind));
        match operands.len() {
            _ if FUNCTIONS.iter().any(|function| function.0 == operator) => {
                format!(
                    "{spelling}({})",
                    self.list(operands, (0..).map(|at| operator.operand_kind(kind, at)))
                )
            }
            1 => format!("{spelling} ({})", operand(0)),
            // `-2 ^ x` would negate the power.
            _ if operator == Operator::Power => format!("({}) ^ ({})", operand(0), operand(1)),
            _ => format!("{} {spelling} {}", operand(0), operand(1)),
        }
    }

    pub fn record(&self, kind: Kind, fields: &[Term]) -> String {
        let Kind::Compound(id) = kind else {
            return format!("[{}]", self.list(fields, std::iter::repeat(Kind::Number)));
        };
        let (branch, fields) = self.program.compounds[id as usize].split_branch(fields);
        let kinds =
            self.program.compounds[id as usize].branches[branch].fields.iter().map(|field| field.kind);
        match self.program.compounds[id as usize].is_algebraic {
            true => format!("${}({})", (self.branch)(id, branch), self.list(fields, kinds)),
            false => format!("[{}]", self.list(fields, kinds)),
        }
    }
}
