//! A Rust module with an `ascent!` program. Strings and entities are `Arc<str>`, and records are `Option<Arc<_>>`.

use std::fmt::Write;

use super::{Export, Portable, evaluation_order, variable_name};
use crate::binding::Bound;
use crate::builtin::{Comparison, Fold, Operator};
use crate::diagnostic::{Diagnostic, Report};
use crate::plan::Plan;
use crate::program::{Aggregate, Atom, Kind, Literal, Rule, Term};

#[rustfmt::skip]
const RESERVED: &[&str] = &[
    "Arc", "Option", "Program", "Self", "Some", "None", "Symbol", "all_rows", "run", "abstract", "agg", "as", "async", "await", "become", "box", "break",
    "const", "continue", "crate", "do", "dyn", "else", "enum", "extern", "false", "final", "fn", "for", "gen", "if", "impl", "in",
    "lattice", "let", "loop", "macro", "match", "mod", "move", "mut", "override", "priv", "pub", "ref", "relation", "return",
    "self", "static", "struct", "super", "trait", "true", "try", "type", "typeof", "unsafe", "unsized", "use", "virtual",
    "where", "while", "yield",
];

const PRELUDE: &str = "\
// Written by `irlog export`. It needs the `ascent` crate, version 0.8.
// Fill the input relations of a `Program::default()`, call `run`, and read the outputs.
#![allow(warnings, clippy::all)]

use std::sync::Arc;

pub type Symbol = Arc<str>;

fn all_rows<T>(rows: impl Iterator<Item = T>) -> impl Iterator<Item = Vec<T>> {
    std::iter::once(rows.collect())
}
";

/// Fails, naming each one, on the constructs that Ascent cannot express.
pub fn to_ascent(plan: &Plan) -> Result<Export, Report> {
    let mut errors = Vec::new();
    let portable = Portable::new(plan, RESERVED, false, &mut errors);
    let mut text = String::from(PRELUDE);
    let mut line = |line: String| writeln!(text, "{line}").expect("a string takes any text");
    let types = |kinds: &mut dyn Iterator<Item = Kind>| {
        kinds.map(|kind| portable.rust_type(kind)).collect::<Vec<_>>()
    };
    for (compound, (name, branches)) in portable.program.compounds.iter().zip(&portable.compounds) {
        let fields =
            |branch: usize| types(&mut compound.branches[branch].fields.iter().map(|field| field.kind));
        line("\n#[derive(Clone, Debug, PartialEq, Eq, Hash)]".into());
        let branches: Vec<String> = branches
            .iter()
            .enumerate()
            .map(|(at, name)| format!("{name}({})", fields(at).join(", ")))
            .collect();
        line(match compound.is_algebraic {
            true => format!("pub enum {name} {{ {} }}", branches.join(", ")),
            false => format!(
                "pub struct {name}({});",
                fields(0).iter().map(|it| format!("pub {it}")).collect::<Vec<_>>().join(", ")
            ),
        });
    }
    line("\nascent::ascent! {\n    pub struct Program;".into());
    let by_head = portable.program.rules_by_head();
    for (id, relation, name) in portable.needed() {
        let role = if relation.is_input() {
            " // input"
        } else if relation.is_output() {
            " // output"
        } else {
            ""
        };
        line(format!(
            "\n    relation {name}({});{role}",
            types(&mut relation.columns.iter().map(|column| column.kind)).join(", ")
        ));
        if relation.columns.iter().any(|column| column.kind == Kind::Float) {
            errors.push(inexpressible(relation.span, FLOATS));
        }
        for rule in by_head[id.index()].iter().map(|&rule| &portable.program.rules[rule]) {
            match (Writer { portable: &portable, rule }).rule() {
                Ok(text) => line(format!("    {text}")),
                Err(construct) => errors.push(inexpressible(rule.span, construct)),
            }
        }
    }
    line("}".into());
    portable.finish(text, errors)
}

const FLOATS: &str = "floats, which it cannot hash";

fn inexpressible(span: crate::source::Span, construct: &str) -> Diagnostic {
    Diagnostic::error(span, format!("Ascent cannot express {construct}")).help("`--to souffle` can")
}

impl Portable {
    fn rust_type(&self, kind: Kind) -> String {
        match kind {
            Kind::Number => "i64".into(),
            // No rule with a float is exported, but a type that none uses may have one.
            Kind::Unsigned | Kind::Float => "u64".into(),
            Kind::Symbol | Kind::Entity => "Symbol".into(),
            Kind::Compound(id) if self.program.compounds[id as usize].is_algebraic => {
                format!("Arc<{}>", self.compounds[id as usize].0)
            }
            Kind::Compound(id) => format!("Option<Arc<{}>>", self.compounds[id as usize].0),
        }
    }
}

struct Writer<'a> {
    portable: &'a Portable,
    rule: &'a Rule,
}

/// The error is the construct that cannot be expressed.
type Written<T> = Result<T, &'static str>;

impl Writer<'_> {
    fn rule(&self) -> Written<String> {
        if self.rule.subsumes {
            return Err("subsumption");
        }
        let head = &self.rule.head;
        let kinds = self.portable.program.relation(head.relation).columns.iter().map(|column| column.kind);
        let head = format!("{}({})", self.portable.name(head.relation), self.values(&head.terms, kinds));
        let clauses = self.clauses(&self.rule.body, &mut Bound::none(self.rule))?;
        Ok(if clauses.is_empty() {
            format!("{head};")
        } else {
            format!("{head} <--\n        {};", clauses.join(",\n        "))
        })
    }

    /// An owned value. Atoms bind references and `let` binds values, and `clone` takes both.
    fn value(&self, term: Term, kind: Kind) -> String {
        match (term, kind) {
            (Term::Variable(variable), _) => format!("{}.clone()", variable_name(self.rule, variable)),
            (Term::Constant(word), Kind::Number) => format!("({}i64)", word as i64),
            (Term::Constant(word), Kind::Symbol) => {
                format!("Symbol::from({:?})", self.portable.program.heap.text(word))
            }
            (Term::Constant(_), Kind::Compound(_)) => format!("<{}>::None", self.portable.rust_type(kind)),
            (Term::Constant(word), _) => format!("{word}u64"),
            (Term::Any, _) => "_".into(),
        }
    }

    fn values(&self, terms: &[Term], kinds: impl Iterator<Item = Kind>) -> String {
        terms.iter().zip(kinds).map(|(&term, kind)| self.value(term, kind)).collect::<Vec<_>>().join(", ")
    }

    fn atom(&self, atom: &Atom) -> String {
        let cells = atom.terms.iter().zip(&self.portable.program.relation(atom.relation).columns);
        let cells = cells.map(|(&term, column)| {
            term.variable().map_or_else(|| self.value(term, column.kind), |it| variable_name(self.rule, it))
        });
        format!("{}({})", self.portable.name(atom.relation), cells.collect::<Vec<_>>().join(", "))
    }

    /// Gives `term` the value of `expression`, or tests that it has it.
    fn assign(&self, term: Term, kind: Kind, expression: &str, bound: &Bound) -> String {
        match term.variable().filter(|_| !bound.knows(term)) {
            Some(variable) => format!("let {} = {expression}", variable_name(self.rule, variable)),
            None => format!("if {} == {expression}", self.value(term, kind)),
        }
    }

    fn clauses(&self, body: &[Literal], bound: &mut Bound) -> Written<Vec<String>> {
        let mut clauses = Vec::new();
        for (number, (literal, bound)) in evaluation_order(body, bound).into_iter().enumerate() {
            if literal.variables().any(|it| self.rule.variables[it.index()].kind == Kind::Float) {
                return Err(FLOATS);
            }
            // Unique within the rule, because no two bodies of one rule start from the same number of variables.
            let temporary = format!("t{}_{number}", bound.len());
            self.literal(literal, &bound, &temporary, &mut clauses)?;
        }
        Ok(clauses)
    }

    fn literal(
        &self,
        literal: &Literal,
        bound: &Bound,
        temporary: &str,
        clauses: &mut Vec<String>,
    ) -> Written<()> {
        match *literal {
            Literal::Positive(ref atom) => clauses.push(self.atom(atom)),
            Literal::Negative(ref atom) => clauses.push(format!("!{}", self.atom(atom))),
            Literal::Compare { comparison, kind, operands: [a, b] } => {
                let (left, right) = (self.value(a, kind), self.value(b, kind));
                clauses.push(match comparison {
                    Comparison::Equal if bound.knows(b) => self.assign(a, kind, &right, bound),
                    Comparison::Equal => self.assign(b, kind, &left, bound),
                    Comparison::Matches | Comparison::DoesNotMatch => {
                        return Err("`match`, without a crate for regular expressions");
                    }
                    Comparison::Contains => format!("if {right}.contains(&*{left})"),
                    Comparison::DoesNotContain => format!("if !{right}.contains(&*{left})"),
                    _ => format!("if {left} {} {right}", comparison.spelling()),
                });
            }
            Literal::Apply { operator, kind, ref operands, result } => {
                clauses.push(format!(
                    "if let Some({temporary}) = {}",
                    self.operation(operator, kind, operands)?
                ));
                clauses.push(self.assign(result, operator.result_kind(kind), temporary, bound));
            }
            Literal::Pack { kind, record, ref fields } => {
                self.pack(kind, record, fields, bound.clone(), temporary, clauses)
            }
            Literal::Range { kind, ref bounds, result } => {
                let wide = |at: usize| format!("({} as i128)", self.value(bounds[at], kind));
                let (start, end, of) = (wide(0), wide(1), self.portable.rust_type(kind));
                let step = if bounds.len() == 3 { wide(2) } else { format!("({end} - {start}).signum()") };
                let count =
                    "if step == 0 { (span != 0) as i128 } else { (span + step - step.signum()) / step }";
                clauses.push(format!("for {temporary} in {{ let (start, span, step) = ({start}, {end} - {start}, {step}); (0..{count}).map(move |n| (start + n * step) as {of}) }}"));
                clauses.push(self.assign(result, kind, temporary, bound));
            }
            Literal::Aggregate(ref aggregate) => {
                clauses.push(self.aggregate(aggregate, bound.clone(), temporary)?);
                clauses.push(self.assign(
                    aggregate.result,
                    aggregate.fold.result_kind(aggregate.kind),
                    &format!("{temporary}.clone()"),
                    bound,
                ));
            }
        }
        Ok(())
    }

    fn pack(
        &self,
        kind: Kind,
        record: Term,
        fields: &[Term],
        mut bound: Bound,
        temporary: &str,
        clauses: &mut Vec<String>,
    ) {
        // A record with no type has been reported.
        let Kind::Compound(id) = kind else { return };
        let (compound, (name, branches)) =
            (&self.portable.program.compounds[id as usize], &self.portable.compounds[id as usize]);
        let (branch, fields) = compound.split_branch(fields);
        let kinds = compound.branches[branch].fields.iter().map(|field| field.kind);
        let constructor = branches.get(branch).map_or(name.clone(), |branch| format!("{name}::{branch}"));
        if !bound.knows(record) {
            let value = format!("Arc::new({constructor}({}))", self.values(fields, kinds));
            return clauses.push(self.assign(
                record,
                kind,
                &if compound.is_algebraic { value } else { format!("Some({value})") },
                &bound,
            ));
        }
        let parts: Vec<String> = (0..fields.len()).map(|at| format!("{temporary}_{at}")).collect();
        let whole =
            format!("{}({})", if compound.is_algebraic { "Some" } else { "" }, self.value(record, kind));
        clauses.push(format!("if let Some({temporary}) = {whole}"));
        clauses.push(format!("if let {constructor}({}) = &*{temporary}", parts.join(", ")));
        for ((&field, kind), part) in fields.iter().zip(kinds).zip(parts) {
            clauses.push(self.assign(field, kind, &format!("{part}.clone()"), &bound));
            bound.extend([field]);
        }
    }

    /// An `Option`, which is `None` where the operation has no result.
    fn operation(&self, operator: Operator, kind: Kind, operands: &[Term]) -> Written<String> {
        use Operator::*;
        let operand = |at: usize| {
            operands.get(at).map_or(String::new(), |&term| self.value(term, operator.operand_kind(kind, at)))
        };
        let (a, b, c, of) =
            (operand(0), operand(1), operand(2), self.portable.rust_type(operator.result_kind(kind)));
        let total = match (operator, kind) {
            (ToFloat, _) | (_, Kind::Float) => return Err(FLOATS),
            (Divide, _) => return Ok(format!("({b} != 0).then(|| {a}.wrapping_div({b}))")),
            (Remainder, _) => return Ok(format!("({b} != 0).then(|| {a}.wrapping_rem({b}))")),
            (ToNumber | ToUnsigned, Kind::Symbol) => return Ok(format!("{a}.trim().parse::<{of}>().ok()")),
            (Power, _) => {
                let power = format!(
                    "(0..64).rev().fold(1 as {of}, |it, bit| it.wrapping_mul(it).wrapping_mul(if {b} >> bit & 1 == 1 {{ {a} }} else {{ 1 }}))"
                );
                return Ok(format!(
                    "if ({b} as i128) < 0 && ({a} as i128).abs() != 1 {{ ({a} != 0).then_some(0) }} else {{ Some({power}) }}"
                ));
            }
            (Add, _) => format!("{a}.wrapping_add({b})"),
            (Subtract, _) => format!("{a}.wrapping_sub({b})"),
            (Multiply, _) => format!("{a}.wrapping_mul({b})"),
            (Negate, _) => format!("{a}.wrapping_neg()"),
            (BitAnd, _) => format!("{a} & {b}"),
            (BitOr, _) => format!("{a} | {b}"),
            (BitXor, _) => format!("{a} ^ {b}"),
            (BitNot, _) => format!("!{a}"),
            (ShiftLeft, _) => format!("{a} << ({b} & 63)"),
            (ShiftRight, _) => format!("{a} >> ({b} & 63)"),
            (ShiftRightUnsigned, _) => format!("({a} as u64 >> ({b} & 63)) as {of}"),
            (And, _) => format!("({a} != 0 && {b} != 0) as {of}"),
            (Or, _) => format!("({a} != 0 || {b} != 0) as {of}"),
            (Xor, _) => format!("(({a} != 0) != ({b} != 0)) as {of}"),
            (Not, _) => format!("({a} == 0) as {of}"),
            (Min | Max, _) => format!("std::cmp::{}({a}, {b})", operator.spelling()),
            (Concatenate, _) => format!("Symbol::from([&*{a}, &*{b}].concat())"),
            (Length, _) => format!("{a}.len() as i64"),
            (Substring, _) => format!(
                "Symbol::from(String::from_utf8_lossy(&{a}.bytes().skip({b} as usize).take({c} as usize).collect::<Vec<u8>>()))"
            ),
            (ToNumber | ToUnsigned, _) => format!("{a} as {of}"),
            (ToString, _) => format!("Symbol::from({a}.to_string())"),
        };
        Ok(format!("Some({total})"))
    }

    /// Ascent ranges over the atom. The computations after it are plain Rust, over its rows.
    fn aggregate(&self, aggregate: &Aggregate, mut bound: Bound, result: &str) -> Written<String> {
        let (atoms, rest): (Vec<Literal>, Vec<Literal>) =
            aggregate.body.iter().cloned().partition(|it| matches!(it, Literal::Positive(_)));
        let own: Vec<String> = atoms
            .iter()
            .flat_map(Literal::variables)
            .filter(|&it| !bound.contains(it))
            .map(|it| variable_name(self.rule, it))
            .collect();
        bound.extend(atoms.iter().flat_map(Literal::terms));
        let nest = |inner: String, clause: String| {
            if clause.starts_with("let ") {
                format!("{clause}; {inner}")
            } else {
                format!("{clause} {{ {inner} }}")
            }
        };
        let push = format!("values.push({});", self.value(aggregate.value, aggregate.kind));
        let collect = self.clauses(&rest, &mut bound)?.into_iter().rev().fold(push, nest);
        let of = self.portable.rust_type(aggregate.kind);
        let fold = match aggregate.fold {
            Fold::Count => "Some(values.len() as i64)".into(),
            Fold::Exists => "Some(values.len().min(1) as i64)".into(),
            Fold::Sum => format!("Some(values.into_iter().fold(0, {of}::wrapping_add))"),
            Fold::Min | Fold::Max => format!("values.into_iter().{}()", aggregate.fold.spelling()),
            Fold::Mean => return Err(FLOATS),
        };
        let start = format!("let mut values: Vec<{of}> = Vec::new();");
        let [Literal::Positive(atom)] = &atoms[..] else {
            return Ok(format!("for {result} in {{ {start} {collect} {fold} }}"));
        };
        let row: String = own.iter().map(|name| format!("{name}, ")).collect();
        let rows = format!("agg {result}_rows = all_rows({}) in {}", own.join(", "), self.atom(atom));
        Ok(format!(
            "{rows}, for {result} in {{ {start} for ({row}) in {result}_rows {{ {collect} }} {fold} }}"
        ))
    }
}
