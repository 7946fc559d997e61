//! Type inference for one rule.
//!
//! Unification finds how each variable is represented. Then the declared types of the columns that give a
//! variable its values are intersected, and have to fit each column of the head that it is put in.

use fixedbitset::FixedBitSet;
use petgraph::unionfind::UnionFind;

use super::Declarations;
use super::types::TypeId;
use crate::builtin::{self, Comparison, Fold, Operator};
use crate::diagnostic::{Diagnostic, counted};
use crate::heap::{NIL, Word};
use crate::program::{Kind, Literal, Rule, Term, Variable, VariableInfo};
use crate::source::Span;
use crate::syntax::ast::Constant;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Position {
    Head,
    Body,
    Negated,
    Subsumption,
}

/// The representations that a value may still have, one bit each.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Shape(u8);

impl Shape {
    const NUMBER: Self = Self(1);
    const UNSIGNED: Self = Self(2);
    const FLOAT: Self = Self(4);
    const SYMBOL: Self = Self(8);
    const ENTITY: Self = Self(16);
    const RECORD: Self = Self(32);
    const ALGEBRAIC: Self = Self(64);
    const INTEGER: Self = Self(3);
    pub const NUMERIC: Self = Self(7);
    const ORDERED: Self = Self(15);
    const ANY: Self = Self(127);

    fn describe(self) -> &'static str {
        match self {
            Self::NUMBER => "`number`",
            Self::UNSIGNED => "`unsigned`",
            Self::FLOAT => "`float`",
            Self::SYMBOL => "`symbol`",
            Self::INTEGER => "an integer",
            Self::ORDERED => "a number or a string",
            Self::RECORD => "a record",
            _ => "a number",
        }
    }
}

/// What is known of the variables that have been unified with one another.
#[derive(Clone, Copy)]
struct Class {
    shape: Shape,
    compound: Option<u32>,
    /// The declared type that settled the shape, for messages.
    declared: Option<TypeId>,
    because: Span,
}

struct RecordUse {
    record: Variable,
    fields: Vec<(Variable, Span)>,
    position: Position,
}

pub(super) struct Inference<'d> {
    declarations: &'d Declarations<'d>,
    variables: Vec<VariableInfo>,
    classes: Vec<Class>,
    same_shape: UnionFind<u32>,
    same_value: UnionFind<u32>,
    constants: Vec<(Variable, Constant)>,
    /// Records whose type is not known yet.
    records: Vec<RecordUse>,
    columns: Vec<(Variable, TypeId, Position, Span)>,
    pub errors: Vec<Diagnostic>,
    abandoned: bool,
}

impl<'d> Inference<'d> {
    pub fn new(declarations: &'d Declarations<'d>) -> Self {
        Self {
            declarations,
            variables: Vec::new(),
            classes: Vec::new(),
            same_shape: UnionFind::new_empty(),
            same_value: UnionFind::new_empty(),
            constants: Vec::new(),
            records: Vec::new(),
            columns: Vec::new(),
            errors: Vec::new(),
            abandoned: false,
        }
    }

    /// Gives up on a rule that depends on a fault already reported.
    pub fn abandon(&mut self) {
        self.abandoned = true;
    }

    pub fn next_variable(&self) -> Variable {
        Variable(self.variables.len() as u32)
    }

    pub fn variable(&mut self, name: &str, span: Span) -> Variable {
        self.variables.push(VariableInfo { name: name.into(), kind: Kind::Number, span });
        self.classes.push(Class { shape: Shape::ANY, compound: None, declared: None, because: span });
        self.same_value.new_set();
        Variable(self.same_shape.new_set())
    }

    fn span(&self, variable: Variable) -> Span {
        self.variables[variable.index()].span
    }

    fn class(&self, variable: Variable) -> Class {
        self.classes[self.same_shape.find(variable.0) as usize]
    }

    fn describe(&self, class: Class) -> String {
        match (class.declared, class.compound) {
            (Some(declared), _) => format!("`{}`", self.declarations.types[declared].name),
            (None, Some(compound)) => {
                format!("`{}`", self.declarations.types.compounds[compound as usize].name)
            }
            (None, None) => class.shape.describe().into(),
        }
    }

    /// Narrows `variable`, which is written at `wanted.because`. Returns whether that was possible.
    fn narrow(&mut self, variable: Variable, wanted: Class) -> bool {
        let found = self.class(variable);
        let shape = Shape(found.shape.0 & wanted.shape.0);
        if shape.0 != 0 && found.compound.zip(wanted.compound).is_none_or(|(a, b)| a == b) {
            let reason = if shape == found.shape && (found.declared.is_some() || wanted.declared.is_none()) {
                found
            } else {
                wanted
            };
            let compound = found.compound.or(wanted.compound);
            self.classes[self.same_shape.find(variable.0) as usize] = Class { shape, compound, ..reason };
            return true;
        }
        let (expected, actual) = (self.describe(wanted), self.describe(found));
        let mut error = Diagnostic::error(wanted.because, format!("expected {expected}, found {actual}"));
        if found.because != wanted.because {
            error = error.label(found.because, format!("{actual} because of this"));
        }
        self.errors.push(match (found.shape, wanted.shape) {
            (Shape::ENTITY, Shape::SYMBOL) | (Shape::SYMBOL, Shape::ENTITY) => {
                error.help("an entity is not a string; join it with a relation that gives its name")
            }
            (Shape::ENTITY, _) => {
                error.help("entities can be compared with `=` and `!=`, but not ordered or added")
            }
            (a, b) if (a.0 | b.0) & !Shape::ORDERED.0 == 0 => {
                error.help("convert with `to_number`, `to_unsigned`, `to_float` or `to_string`")
            }
            _ => error,
        });
        false
    }

    fn require(&mut self, (variable, because): (Variable, Span), shape: Shape) {
        self.narrow(variable, Class { shape, compound: None, declared: None, because });
    }

    fn unify(&mut self, first: Variable, (second, because): (Variable, Span)) {
        let class = self.class(first);
        if self.narrow(second, Class { because, ..class }) {
            let merged = self.class(second);
            self.same_shape.union(first.0, second.0);
            let merged = if merged.shape == class.shape && class.declared.is_some() { class } else { merged };
            self.classes[self.same_shape.find(first.0) as usize] = merged;
        }
    }

    fn declared(&self, id: TypeId, because: Span) -> Class {
        let types = &self.declarations.types;
        let (shape, compound) = match types[id].kind {
            Kind::Number => (Shape::NUMBER, None),
            Kind::Unsigned => (Shape::UNSIGNED, None),
            Kind::Float => (Shape::FLOAT, None),
            Kind::Symbol => (Shape::SYMBOL, None),
            Kind::Entity => (Shape::ENTITY, None),
            Kind::Compound(it) if types.compounds[it as usize].is_algebraic => (Shape::ALGEBRAIC, Some(it)),
            Kind::Compound(it) => (Shape::RECORD, Some(it)),
        };
        Class { shape, compound, declared: Some(id), because }
    }

    pub fn column(&mut self, variable: Variable, column_type: TypeId, position: Position, span: Span) {
        if self.narrow(variable, self.declared(column_type, span)) {
            self.columns.push((variable, column_type, position, span));
        }
    }

    pub fn cast(&mut self, result: Variable, operand: Variable, target: TypeId) {
        self.column(result, target, Position::Body, self.span(result));
        self.unify(result, (operand, self.span(result)));
    }

    pub fn constant(&mut self, variable: Variable, constant: &Constant) {
        let shape = match constant {
            Constant::Integer(_) => Shape::NUMERIC,
            Constant::Unsigned(_) => Shape::UNSIGNED,
            Constant::Float(_) => Shape::FLOAT,
            Constant::Text(_) => Shape::SYMBOL,
            Constant::Nil => Shape::RECORD,
        };
        self.require((variable, self.span(variable)), shape);
        self.constants.push((variable, constant.clone()));
    }

    pub fn compare(&mut self, comparison: Comparison, left: (Variable, Span), right: (Variable, Span)) {
        match comparison {
            Comparison::Equal => drop(self.same_value.union(left.0.0, right.0.0)),
            Comparison::NotEqual => {}
            _ => self.require(left, if comparison.is_on_text() { Shape::SYMBOL } else { Shape::ORDERED }),
        }
        self.unify(left.0, right);
    }

    /// `result` and `operands` have one representation, among `shape`.
    pub fn alike(&mut self, result: Variable, operands: &[(Variable, Span)], shape: Shape) {
        self.require((result, self.span(result)), shape);
        operands.iter().for_each(|&operand| self.unify(result, operand));
    }

    pub fn apply(&mut self, operator: Operator, operands: &[(Variable, Span)], result: Variable) {
        use Operator::*;
        let (takes, gives): (&[Shape], _) = match operator {
            Add | Subtract | Multiply | Divide | Power | Negate => {
                return self.alike(result, operands, Shape::NUMERIC);
            }
            Min | Max => return self.alike(result, operands, Shape::ORDERED),
            Concatenate => return self.alike(result, operands, Shape::SYMBOL),
            Length => (&[Shape::SYMBOL], Shape::NUMBER),
            Substring => (&[Shape::SYMBOL, Shape::NUMBER, Shape::NUMBER], Shape::SYMBOL),
            ToNumber => (&[Shape::ORDERED], Shape::NUMBER),
            ToUnsigned => (&[Shape::ORDERED], Shape::UNSIGNED),
            ToFloat => (&[Shape::ORDERED], Shape::FLOAT),
            ToString => (&[Shape::ORDERED], Shape::SYMBOL),
            _ => return self.alike(result, operands, Shape::INTEGER),
        };
        operands.iter().zip(takes).for_each(|(&operand, &shape)| self.require(operand, shape));
        self.require((result, self.span(result)), gives);
    }

    pub fn aggregate(&mut self, fold: Fold, value: Option<(Variable, Span)>, result: Variable) {
        let whole = (result, self.span(result));
        match (fold, value) {
            (Fold::Mean, Some(value)) => {
                self.require(value, Shape::NUMERIC);
                self.require(whole, Shape::FLOAT);
            }
            (Fold::Sum, Some(value)) => self.alike(result, &[value], Shape::NUMERIC),
            (_, Some(value)) => self.alike(result, &[value], Shape::ORDERED),
            (_, None) => self.require(whole, Shape::NUMBER),
        }
    }

    pub fn record(&mut self, record: Variable, fields: Vec<(Variable, Span)>, position: Position) {
        self.require((record, self.span(record)), Shape::RECORD);
        self.records.push(RecordUse { record, fields, position });
    }

    pub fn branch(
        &mut self,
        value: Variable,
        compound: u32,
        branch: usize,
        fields: &[(Variable, Span)],
        at: Position,
    ) {
        let because = self.span(value);
        self.narrow(
            value,
            Class { shape: Shape::ALGEBRAIC, compound: Some(compound), declared: None, because },
        );
        self.fields(value, compound, branch, fields, at);
    }

    fn fields(
        &mut self,
        value: Variable,
        compound: u32,
        branch: usize,
        fields: &[(Variable, Span)],
        at: Position,
    ) {
        let types = &self.declarations.types;
        let expected = &types.field_types[compound as usize][branch];
        if expected.len() != fields.len() {
            let name = &types.compounds[compound as usize].branches[branch].name;
            let message = format!("`{name}` has {}, not {}", counted(expected.len(), "field"), fields.len());
            self.errors.push(Diagnostic::error(self.span(value), message));
            return;
        }
        fields
            .iter()
            .zip(expected)
            .for_each(|(&(field, span), &expected)| self.column(field, expected, at, span));
    }

    /// A record takes its type from where it is used. Records that are only compared type one another.
    fn resolve_records(&mut self) {
        while !self.records.is_empty() {
            if let Some(known) = self.records.iter().position(|it| self.class(it.record).compound.is_some()) {
                let RecordUse { record, fields, position } = self.records.remove(known);
                self.fields(record, self.class(record).compound.expect("just found"), 0, &fields, position);
                continue;
            }
            // Inner records come first, so the last is an outermost one.
            let last = self.records.pop().expect("not empty");
            let Some(twin) = self.records.iter().find(|it| self.same_shape.equiv(it.record.0, last.record.0))
            else {
                continue;
            };
            if twin.fields.len() != last.fields.len() {
                let error = Diagnostic::error(self.span(last.record), "these records have different lengths");
                self.errors.push(error.label(self.span(twin.record), ""));
                continue;
            }
            twin.fields.clone().into_iter().zip(last.fields).for_each(|(a, b)| self.unify(a.0, b));
        }
    }

    fn check_subtypes(&mut self) {
        let types = &self.declarations.types;
        let mut known: Vec<Option<(FixedBitSet, TypeId, Span)>> = vec![None; self.variables.len()];
        let gives_values = |position: Position| matches!(position, Position::Body | Position::Subsumption);
        self.columns.sort_by_key(|&(_, _, position, _)| !gives_values(position));
        for &(variable, id, position, span) in &self.columns {
            let column = &types[id];
            let known = &mut known[self.same_value.find(variable.0) as usize];
            let Some((members, narrowest, because)) = known else {
                *known = gives_values(position).then(|| (column.members.clone(), id, span));
                continue;
            };
            let disjoint = members.is_disjoint(&column.members);
            if disjoint || position == Position::Head && !members.is_subset(&column.members) {
                let found = &types[*narrowest].name;
                let mut error =
                    Diagnostic::error(span, format!("expected `{}`, found `{found}`", column.name));
                if !disjoint {
                    let help =
                        format!("join it with a column of type `{0}`, or write `as(..., {0})`", column.name);
                    error = error.help(help);
                }
                self.errors.push(error.label(*because, format!("`{found}` because of this")));
            } else if gives_values(position) && !members.is_subset(&column.members) {
                members.intersect_with(&column.members);
                (*narrowest, *because) = (id, span);
            }
        }
    }

    fn kind(&self, variable: Variable) -> Kind {
        let Class { shape, compound, .. } = self.class(variable);
        match (compound, Shape(shape.0 & shape.0.wrapping_neg())) {
            (Some(compound), _) => Kind::Compound(compound),
            (_, Shape::UNSIGNED) => Kind::Unsigned,
            (_, Shape::FLOAT) => Kind::Float,
            (_, Shape::SYMBOL) => Kind::Symbol,
            (_, Shape::ENTITY) => Kind::Entity,
            // A record with no declared type never leaves its rule, so only its identity matters.
            _ => Kind::Number,
        }
    }

    fn word(&self, variable: Variable, constant: &Constant) -> Result<Word, Diagnostic> {
        let error = |message: String| Diagnostic::error(self.span(variable), message);
        Ok(match constant {
            Constant::Integer(value) => builtin::integer(self.kind(variable), *value).ok_or_else(|| {
                let name = if self.kind(variable) == Kind::Unsigned { "unsigned" } else { "number" };
                error(format!("{value} is out of range for `{name}`"))
            })?,
            Constant::Unsigned(value) => *value,
            Constant::Float(value) => builtin::float(*value),
            Constant::Text(text) => self.declarations.heap.symbol(text),
            Constant::Nil => NIL,
        })
    }

    /// Fills in the kinds of `rule`, and replaces the variables that stand for constants.
    pub fn finish(mut self, mut rule: Rule) -> Result<Rule, Vec<Diagnostic>> {
        self.resolve_records();
        self.check_subtypes();
        let mut values = vec![None; self.variables.len()];
        for (variable, constant) in &self.constants {
            match self.word(*variable, constant) {
                Ok(word) => values[variable.index()] = Some(word),
                Err(error) => self.errors.push(error),
            }
        }
        if self.abandoned || !self.errors.is_empty() {
            return Err(self.errors);
        }
        self.fill_kinds(&mut rule.body);
        rule.rewrite_terms(|term| {
            if let Some(word) = term.variable().and_then(|variable| values[variable.index()]) {
                *term = Term::Constant(word);
            }
        });
        for index in 0..self.variables.len() {
            self.variables[index].kind = self.kind(Variable(index as u32));
        }
        Ok(Rule { variables: self.variables, ..rule })
    }

    fn fill_kinds(&self, body: &mut [Literal]) {
        for literal in body {
            let (kind, term) = match literal {
                Literal::Positive(_) | Literal::Negative(_) => continue,
                Literal::Compare { kind, operands, .. } => (kind, operands[0]),
                Literal::Apply { kind, operands, .. } => (kind, operands[0]),
                Literal::Pack { kind, record: term, .. } | Literal::Range { kind, result: term, .. } => {
                    (kind, *term)
                }
                Literal::Aggregate(aggregate) => {
                    self.fill_kinds(&mut aggregate.body);
                    (&mut aggregate.kind, aggregate.value)
                }
            };
            *kind = term.variable().map_or(Kind::Number, |variable| self.kind(variable));
        }
    }
}
