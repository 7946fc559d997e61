//! Lowers one clause to flat rules: one for each way through its disjunctions, with a variable for each expression.

use rustc_hash::{FxHashMap, FxHashSet};

use super::Declarations;
use super::infer::{Inference, Position, Shape};
use super::scope::ScopeId;
use crate::builtin::{Comparison, Fold, Operator};
use crate::diagnostic::{Diagnostic, counted};
use crate::limits;
use crate::program::{Aggregate, Atom, Kind, Literal, Rule, Term, Variable};
use crate::source::Span;
use crate::syntax::ast::{self, Clause, Expression, Formula, Node};

/// Stands for a kind until inference has found it.
const PENDING: Kind = Kind::Number;

/// An atom or a comparison, and whether it is negated.
type Signed<'a> = (&'a Formula, bool);

pub(super) fn lower(
    clause: &Clause,
    scope: ScopeId,
    declarations: &Declarations<'_>,
    errors: &mut Vec<Diagnostic>,
) -> Vec<Rule> {
    let Some(conjunctions) = alternatives(&clause.body, false) else {
        let message =
            format!("the disjunctions of this rule have more than {} combinations", limits::ALTERNATIVES);
        errors.push(
            Diagnostic::error(clause.head.span, message).help("give each disjunction a relation of its own"),
        );
        return Vec::new();
    };
    let lower_one = |conjunction: Vec<Signed<'_>>| {
        let types = Inference::new(declarations);
        let lowering = Lowering { declarations, scope, types, names: FxHashMap::default(), body: Vec::new() };
        lowering.rule(clause, &conjunction).map_err(|found| errors.extend(found)).ok()
    };
    conjunctions.into_iter().filter_map(lower_one).collect()
}

/// The disjunctive normal form, or `None` when it is too large.
fn alternatives(formula: &Formula, negated: bool) -> Option<Vec<Vec<Signed<'_>>>> {
    let (parts, is_conjunction) = match formula {
        Formula::Not(inner) => return alternatives(inner, !negated),
        Formula::All(parts) => (parts, !negated),
        Formula::Any(parts) => (parts, negated),
        leaf => return Some(vec![vec![(leaf, negated)]]),
    };
    let mut all = if is_conjunction { vec![Vec::new()] } else { Vec::new() };
    for part in parts {
        let options = alternatives(part, negated)?;
        if !is_conjunction {
            all.extend(options);
        } else if let [only] = &options[..] {
            all.iter_mut().for_each(|conjunction| conjunction.extend(only));
        } else {
            let pairs =
                all.iter().flat_map(|left| options.iter().map(move |right| [&left[..], right].concat()));
            all = pairs.take(limits::ALTERNATIVES + 1).collect();
        }
        if all.len() > limits::ALTERNATIVES {
            return None;
        }
    }
    Some(all)
}

struct Lowering<'a, 'd> {
    declarations: &'d Declarations<'d>,
    scope: ScopeId,
    types: Inference<'d>,
    names: FxHashMap<&'a str, Variable>,
    /// The literals of the body or aggregate being lowered.
    body: Vec<Literal>,
}

impl<'a> Lowering<'a, '_> {
    fn rule(mut self, clause: &'a Clause, conjunction: &[Signed<'a>]) -> Result<Rule, Vec<Diagnostic>> {
        let heads = [&clause.head].into_iter().chain(&clause.subsumer);
        self.name_variables(heads.flat_map(|atom| &atom.arguments), conjunction);
        let head = match &clause.subsumer {
            None => self.atom(&clause.head, Position::Head),
            Some(subsumer) => self.subsumption(&clause.head, subsumer),
        };
        self.conjunction(conjunction);
        if self.body.len() > limits::BODY {
            let message = format!("this rule has more than {} atoms and operations", limits::BODY);
            return Err(vec![Diagnostic::error(clause.head.span, message)]);
        }
        let Some(head) = head else { return Err(self.types.errors) };
        let subsumes = clause.subsumer.is_some();
        self.types.finish(Rule {
            head,
            body: self.body,
            variables: Vec::new(),
            subsumes,
            inlined: Vec::new(),
            span: clause.span,
        })
    }

    fn subsumption(&mut self, lesser: &'a ast::Atom, greater: &'a ast::Atom) -> Option<Atom> {
        let (lesser, greater) =
            (self.atom(lesser, Position::Subsumption), self.atom(greater, Position::Subsumption));
        let (lesser, greater) = (lesser?, greater?);
        if lesser.relation != greater.relation {
            self.types
                .errors
                .push(Diagnostic::error(greater.span, "both sides of `<=` have to be one relation"));
        }
        self.body.splice(..0, [lesser.clone(), greater].map(Literal::Positive));
        Some(lesser)
    }

    /// Creates the variables that stand outside aggregates first, so that the aggregates share them.
    fn name_variables(
        &mut self,
        results: impl IntoIterator<Item = &'a Expression>,
        conjunction: &[Signed<'a>],
    ) {
        let mut name = |expression: &'a Expression| {
            if let Node::Variable(name) = &expression.node {
                self.names.entry(name).or_insert_with(|| self.types.variable(name, expression.span));
            }
        };
        results.into_iter().for_each(|result| result.visit(&mut name));
        conjunction.iter().for_each(|(formula, _)| formula.visit(&mut name));
    }

    fn conjunction(&mut self, conjunction: &[Signed<'a>]) {
        for &(formula, negated) in conjunction {
            match formula {
                Formula::Atom(atom) if negated => self.negation(atom),
                Formula::Atom(atom) => {
                    let atom = self.atom(atom, Position::Body);
                    self.body.extend(atom.map(Literal::Positive));
                }
                Formula::Compare(comparison, sides) => {
                    self.comparison(if negated { comparison.negated() } else { *comparison }, sides);
                }
                _ => unreachable!("the normal form has only atoms and comparisons"),
            }
        }
    }

    fn comparison(&mut self, comparison: Comparison, [left, right]: &'a [Expression; 2]) {
        let (a, b) = (self.expression(left, Position::Body), self.expression(right, Position::Body));
        self.types.compare(comparison, (a, left.span), (b, right.span));
        self.body.push(Literal::Compare { comparison, kind: PENDING, operands: [a, b].map(Term::Variable) });
    }

    fn negation(&mut self, atom: &'a ast::Atom) {
        let mut has_open_pattern = false;
        for operand in atom.arguments.iter().flat_map(Expression::operands) {
            operand.visit(&mut |inner| has_open_pattern |= matches!(inner.node, Node::Wildcard));
        }
        if !has_open_pattern {
            let atom = self.atom(atom, Position::Negated);
            self.body.extend(atom.map(Literal::Negative));
            return;
        }
        // `!r([x, _])` has no one tuple to look for.
        let (first_local, outer) = (self.types.next_variable(), std::mem::take(&mut self.body));
        let atom = self.atom(atom, Position::Negated);
        self.body.extend(atom.map(Literal::Positive));
        self.close_aggregate(Fold::Exists, Term::Constant(0), Term::Constant(0), first_local, outer);
    }

    /// `None` after a fault.
    fn atom(&mut self, atom: &'a ast::Atom, position: Position) -> Option<Atom> {
        let Declarations { scopes, relations, .. } = self.declarations;
        let id = scopes.resolve(&relations.names, self.scope, &atom.relation);
        let id = id.map_err(|error| self.types.errors.push(error)).ok()?;
        let relation = &relations.relations[id.index()];
        let Some(column_types) = &relations.column_types[id.index()] else {
            self.types.abandon();
            return None;
        };
        if column_types.len() != atom.arguments.len() {
            let (has, given) = (counted(column_types.len(), "column"), atom.arguments.len());
            let names: Vec<&str> = relation.columns.iter().map(|column| column.name.as_str()).collect();
            let error = Diagnostic::error(atom.span, format!("`{}` has {has}, not {given}", relation.name));
            self.types.errors.push(error.help(format!("it is `{}({})`", relation.name, names.join(", "))));
            return None;
        }
        let terms = atom.arguments.iter().zip(column_types).map(|(argument, &column_type)| {
            if matches!((&argument.node, position), (Node::Wildcard, Position::Body | Position::Negated)) {
                return Term::Any;
            }
            let variable = self.expression(argument, position);
            self.types.column(variable, column_type, position, argument.span);
            Term::Variable(variable)
        });
        Some(Atom { relation: id, terms: terms.collect(), span: atom.span })
    }

    fn operands(&mut self, operands: &'a [Expression], position: Position) -> Vec<(Variable, Span)> {
        operands.iter().map(|operand| (self.expression(operand, position), operand.span)).collect()
    }

    fn expression(&mut self, expression: &'a Expression, position: Position) -> Variable {
        let span = expression.span;
        if let Node::Variable(name) = &expression.node {
            return self.names[name.as_str()];
        }
        let result = self.types.variable("", span);
        let term = Term::Variable(result);
        let terms = |operands: &[(Variable, Span)]| {
            operands.iter().map(|it| Term::Variable(it.0)).collect::<Vec<_>>()
        };
        match &expression.node {
            Node::Variable(_) | Node::Wildcard => {}
            Node::Constant(constant) => self.types.constant(result, constant),
            Node::Record(fields) => {
                let fields = self.operands(fields, position);
                self.body.push(Literal::Pack { kind: PENDING, record: term, fields: terms(&fields) });
                self.types.record(result, fields, position);
            }
            Node::Branch(name, fields) => {
                let fields = self.operands(fields, position);
                match self.declarations.scopes.resolve(&self.declarations.types.branches, self.scope, name) {
                    Ok((compound, branch)) => {
                        let tagged = [vec![Term::Constant(branch as u64)], terms(&fields)].concat();
                        self.body.push(Literal::Pack { kind: PENDING, record: term, fields: tagged });
                        self.types.branch(result, compound, branch, &fields, position);
                    }
                    Err(error) => self.types.errors.push(error),
                }
            }
            Node::Cast(operand, type_name) => {
                let operand = self.expression(operand, position);
                self.body.push(Literal::equal(PENDING, term, Term::Variable(operand)));
                match self.declarations.types.resolve(&self.declarations.scopes, self.scope, type_name) {
                    Ok(target) => self.types.cast(result, operand, target),
                    Err(error) => self.types.errors.push(error),
                }
            }
            Node::Apply(operator, operands) => {
                let operands = self.operands(operands, Position::Body);
                self.apply(*operator, operands, result, span);
            }
            Node::Range(bounds) => {
                let bounds = self.operands(bounds, Position::Body);
                self.types.alike(result, &bounds, Shape::NUMERIC);
                self.body.push(Literal::Range { kind: PENDING, bounds: terms(&bounds), result: term });
            }
            Node::Aggregate(fold, value, body) => self.aggregate(*fold, value.as_deref(), body, result, span),
        }
        result
    }

    /// `cat`, `min` and `max` of many operands become chains of two.
    fn apply(
        &mut self,
        operator: Operator,
        mut operands: Vec<(Variable, Span)>,
        result: Variable,
        span: Span,
    ) {
        if operator != Operator::Substring && operands.len() > 2 {
            for next in operands.split_off(2) {
                let partial = self.types.variable("", span);
                self.apply(
                    operator,
                    std::mem::replace(&mut operands, vec![(partial, span), next]),
                    partial,
                    span,
                );
            }
        }
        self.types.apply(operator, &operands, result);
        let operands = operands.iter().map(|it| Term::Variable(it.0)).collect();
        self.body.push(Literal::Apply { operator, kind: PENDING, operands, result: Term::Variable(result) });
    }

    fn aggregate(
        &mut self,
        fold: Fold,
        value: Option<&'a Expression>,
        body: &'a Formula,
        result: Variable,
        span: Span,
    ) {
        let conjunction = match alternatives(body, false) {
            Some(mut all) if all.len() == 1 => all.remove(0),
            _ => {
                let error = Diagnostic::error(span, "the body of an aggregate cannot have alternatives");
                self.types
                    .errors
                    .push(error.help("put them in a relation of their own, and aggregate over that"));
                return;
            }
        };
        let (outer_names, first_local) = (self.names.clone(), self.types.next_variable());
        let outer = std::mem::take(&mut self.body);
        // As in Soufflé, a variable of the value that the body's atoms range over is the aggregate's own.
        let mut ranged = FxHashSet::default();
        for (formula, negated) in &conjunction {
            if let (Formula::Atom(atom), false) = (formula, negated) {
                let names = atom
                    .arguments
                    .iter()
                    .map(|it| if let Node::Variable(name) = &it.node { Some(name) } else { None });
                ranged.extend(names.flatten());
            }
        }
        value.into_iter().for_each(|value| {
            value.visit(&mut |part| match &part.node {
                Node::Variable(name) if ranged.contains(name) => drop(self.names.remove(name.as_str())),
                _ => {}
            });
        });
        self.name_variables(value, &conjunction);
        self.conjunction(&conjunction);
        let value = value.map(|value| (self.expression(value, Position::Body), value.span));
        self.types.aggregate(fold, value, result);
        self.names = outer_names;
        let value = value.map_or(Term::Constant(0), |value| Term::Variable(value.0));
        self.close_aggregate(fold, value, Term::Variable(result), first_local, outer);
    }

    /// Makes the literals so far the body of an aggregate that follows `outer`.
    fn close_aggregate(
        &mut self,
        fold: Fold,
        value: Term,
        result: Term,
        first_local: Variable,
        outer: Vec<Literal>,
    ) {
        let body = std::mem::replace(&mut self.body, outer);
        let used = body.iter().flat_map(Literal::variables).chain(value.variable());
        let mut inputs: Vec<Variable> = used.filter(|&variable| variable < first_local).collect();
        inputs.sort_unstable();
        inputs.dedup();
        let inputs = inputs.into_iter().map(Term::Variable).collect();
        self.body.push(Literal::Aggregate(Aggregate {
            fold,
            kind: PENDING,
            value,
            inputs,
            body,
            result,
            negated: None,
        }));
    }
}
