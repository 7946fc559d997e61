//! One self-contained program for Soufflé, built with 64-bit words. Entities become their names.

use std::cell::RefCell;
use std::fmt::Write;

use rustc_hash::FxHashMap;

use super::{Export, Portable, evaluation_order, variable_name};
use crate::binding::Bound;
use crate::builtin::{Comparison, Fold, Operator};
use crate::diagnostic::Report;
use crate::plan::Plan;
use crate::program::{
    Aggregate, Column, FileOptions, Kind, Literal, Relation, RelationId, Rule, Term, VariableInfo,
};
use crate::text::{Printer, quoted};

#[rustfmt::skip]
const RESERVED: &[&str] = &[
    "as", "autoinc", "band", "bnot", "bor", "brie", "bshl", "bshr", "bshru", "btree", "btree_delete", "bxor", "cat", "contains",
    "count", "debug_delta", "eqrel", "false", "float", "inline", "input", "land", "linux", "lnot", "lor", "lxor", "magic", "match",
    "max", "mean", "min", "nil", "no_inline", "no_magic", "number", "ord", "output", "overridable", "printsize", "range",
    "recursive_iteration_cnt", "stateful", "strlen", "substr", "sum", "symbol", "to_float", "to_number", "to_string",
    "to_unsigned", "true", "unix", "unsigned",
];

/// Without the pragma, each round of a recursion scans a rule's first atom, and not what is new.
const HEADER: &str = "// Written by `irlog export`. Run it with: souffle -F . -D OUT program.dl
.pragma \"RamSIPS\" \"delta-max-bound\"

";

/// Each input is read from `NAME.facts`, with the options that `facts_options` gives for it.
pub fn to_souffle(plan: &Plan, facts_options: &dyn Fn(RelationId) -> FileOptions) -> Result<Export, Report> {
    let mut errors = Vec::new();
    let portable = Portable::new(plan, RESERVED, true, &mut errors);
    let mut text = String::from(HEADER);
    let mut line = |line: String| writeln!(text, "{line}").expect("a string takes any text");
    for (compound, (name, branches)) in portable.program.compounds.iter().zip(&portable.compounds) {
        let fields = |branch: usize| portable.columns(&compound.branches[branch].fields);
        let branches: Vec<String> =
            branches.iter().enumerate().map(|(at, name)| format!("{name} {{{}}}", fields(at))).collect();
        line(format!(
            ".type {name} = {}",
            if compound.is_algebraic { branches.join(" | ") } else { format!("[{}]", fields(0)) }
        ));
    }
    let by_head = portable.program.rules_by_head();
    for (id, relation, name) in portable.needed() {
        let rules = by_head[id.index()].iter().map(|&rule| &portable.program.rules[rule]);
        let storage = if rules.clone().any(|rule| rule.subsumes) { " btree_delete" } else { "" };
        line(format!("\n.decl {name}({}){storage}", portable.columns(&relation.columns)));
        relation.is_input().then(|| line(format!(".input {name}{}", options(&facts_options(id)))));
        directives(relation, name).for_each(&mut line);
        rules.for_each(|rule| line(portable.rule(rule)));
    }
    portable.finish(text, errors)
}

fn directives(relation: &Relation, name: &str) -> impl Iterator<Item = String> {
    let outputs = relation.outputs.iter().map(move |output| {
        let is_renamed = name != relation.name && !output.standard_stream;
        let filename =
            output.filename.clone().or_else(|| is_renamed.then(|| format!("{}.csv", relation.name)));
        format!(".output {name}{}", options(&FileOptions { filename, ..output.clone() }))
    });
    outputs.chain(relation.prints_size.then(|| format!(".printsize {name}")))
}

fn options(options: &FileOptions) -> String {
    let mut all = Vec::new();
    all.extend(options.standard_stream.then(|| "IO=stdout".to_owned()));
    all.extend(options.filename.iter().map(|name| format!("filename={}", quoted(name))));
    all.extend(
        (options.delimiter != "\t" || options.rfc4180)
            .then(|| format!("delimiter={}", quoted(&options.delimiter))),
    );
    all.extend(options.headers.then(|| "headers=true".to_owned()));
    all.extend(options.rfc4180.then(|| "rfc4180=true".to_owned()));
    if all.is_empty() { String::new() } else { format!("({})", all.join(", ")) }
}

impl Portable {
    fn columns(&self, columns: &[Column]) -> String {
        let column = |(at, column): (usize, &Column)| {
            let is_usable = column.name.starts_with(|it: char| it.is_ascii_alphabetic())
                && column.name.is_ascii()
                && !RESERVED.contains(&column.name.as_str())
                && columns.iter().filter(|other| other.name == column.name).count() == 1;
            let name = if is_usable { column.name.clone() } else { format!("column_{at}") };
            let of = match column.kind {
                Kind::Number => "number",
                Kind::Unsigned => "unsigned",
                Kind::Float => "float",
                Kind::Symbol | Kind::Entity => "symbol",
                Kind::Compound(id) => &self.compounds[id as usize].0,
            };
            format!("{name}: {of}")
        };
        columns.iter().enumerate().map(column).collect::<Vec<_>>().join(", ")
    }

    fn constant(&self, word: u64, kind: Kind) -> String {
        match (kind, f64::from_bits(word)) {
            (Kind::Number, _) if word as i64 == i64::MIN => format!("({} - 1)", i64::MIN + 1),
            (Kind::Number, _) => (word as i64).to_string(),
            (Kind::Unsigned, _) => format!("{word}u"),
            (Kind::Float, value) if !value.is_finite() => format!("to_float(\"{value}\")"),
            (Kind::Float, value) => format!("{value}{}", if value.fract() == 0.0 { ".0" } else { "" }),
            (Kind::Symbol | Kind::Entity, _) => quoted(self.program.heap.text(word)),
            (Kind::Compound(_), _) => "nil".into(),
        }
    }

    fn rule(&self, rule: &Rule) -> String {
        let mut rule = rule.clone();
        let mut body = std::mem::take(&mut rule.body);
        compare_strings(&mut body, &mut rule);
        guard_divisions(&mut body, &mut rule);
        separate_aggregates(&mut body, &mut rule);
        let used: Vec<Term> = all_terms(&body).chain(rule.head.terms.iter().copied()).collect();
        let spelled_out: RefCell<FxHashMap<Term, String>> = RefCell::default();
        let term = |term: Term, kind: Kind| match term {
            _ if let Some(expression) = spelled_out.borrow().get(&term) => expression.clone(),
            Term::Variable(variable) if used.iter().filter(|&&it| it == term).count() == 1 => {
                format!("_{}", variable_name(&rule, variable))
            }
            Term::Variable(variable) => variable_name(&rule, variable),
            Term::Constant(word) => self.constant(word, kind),
            Term::Any => "_".into(),
        };
        let (relation, branch) =
            (|id| self.name(id).to_owned(), |id: u32, at: usize| self.compounds[id as usize].1[at].clone());
        let printer = Printer { program: &self.program, relation: &relation, branch: &branch, term: &term };
        for literal in &mut body {
            if let Literal::Aggregate(aggregate) = literal {
                spell_out(aggregate, &rule, &printer, &spelled_out);
            }
        }
        let (head, skipped) = match &body[..] {
            [lesser, greater, ..] if rule.subsumes => {
                (format!("{} <= {}", printer.literal(lesser), printer.literal(greater)), 2)
            }
            _ => (printer.atom(&rule.head), 0),
        };
        let mut bound = Bound::of(&rule, body[..skipped].iter().flat_map(Literal::terms));
        let ordered: Vec<Literal> =
            evaluation_order(&body[skipped..], &mut bound).into_iter().map(|it| it.0.clone()).collect();
        match (&ordered[..], rule.subsumes) {
            ([], false) => format!("{head}."),
            ([], true) => format!("{head} :- true."),
            _ => format!("{head} :-\n    {}.", printer.body(&ordered, ",\n    ")),
        }
    }
}

/// Inside an aggregate Soufflé cannot name a computed value, so each use of one becomes its expression.
fn spell_out(
    aggregate: &mut Aggregate,
    rule: &Rule,
    printer: &Printer<'_>,
    spelled_out: &RefCell<FxHashMap<Term, String>>,
) {
    let (mut kept, others): (Vec<Literal>, Vec<Literal>) =
        aggregate.body.drain(..).partition(|it| matches!(it, Literal::Positive(_)));
    let mut bound =
        Bound::of(rule, kept.iter().flat_map(Literal::terms).chain(aggregate.inputs.iter().copied()));
    for (literal, bound) in evaluation_order(&others, &mut bound) {
        let (defined, expression) = match *literal {
            Literal::Apply { operator, kind, ref operands, result } if !bound.knows(result) => {
                (result, format!("({})", printer.operation(operator, kind, operands)))
            }
            Literal::Pack { kind, record, ref fields } if !bound.knows(record) => {
                (record, printer.record(kind, fields))
            }
            Literal::Compare { kind, operands: [a, b], .. } if !bound.knows(a) => {
                (a, (printer.term)(b, kind))
            }
            Literal::Compare { kind, operands: [a, b], .. } if !bound.knows(b) => {
                (b, (printer.term)(a, kind))
            }
            // Soufflé cannot type a comparison of two nils.
            Literal::Compare { comparison, kind: kind @ Kind::Compound(_), operands }
                if operands.iter().all(|&it| (printer.term)(it, kind) == "nil") =>
            {
                kept.push(Literal::Compare {
                    comparison,
                    kind: Kind::Number,
                    operands: [Term::Constant(0); 2],
                });
                continue;
            }
            _ => {
                kept.push(literal.clone());
                continue;
            }
        };
        spelled_out.borrow_mut().insert(defined, expression);
    }
    aggregate.body = kept;
}

/// Soufflé has no least or greatest string, so that becomes a solution that no other comes before.
fn compare_strings(body: &mut Vec<Literal>, rule: &mut Rule) {
    let mut witnesses = Vec::new();
    for literal in body.iter_mut() {
        let Literal::Aggregate(all @ Aggregate { fold: Fold::Min | Fold::Max, kind: Kind::Symbol, .. }) =
            literal
        else {
            continue;
        };
        let mut renamed = FxHashMap::<Term, Term>::default();
        let mut rename = |term: &mut Term| {
            if let Some(variable) = term.variable().filter(|_| !all.inputs.contains(term)) {
                *term = *renamed
                    .entry(*term)
                    .or_insert_with(|| rule.add_variable(rule.variables[variable.index()].clone()));
            }
        };
        let (mut witness, mut best) = (all.body.clone(), all.value);
        witness.iter_mut().for_each(|literal| literal.rewrite_terms(&mut rename));
        rename(&mut best);
        witnesses.extend(witness.into_iter().chain([Literal::equal(Kind::Symbol, all.result, best)]));
        let comparison = if all.fold == Fold::Min { Comparison::Less } else { Comparison::Greater };
        all.body.push(Literal::Compare { comparison, kind: Kind::Symbol, operands: [all.value, best] });
        all.inputs.push(best);
        (all.fold, all.kind, all.value, all.result) =
            (Fold::Count, Kind::Number, Term::Constant(0), Term::Constant(0));
    }
    body.extend(witnesses);
}

/// Soufflé takes two aggregates that share a variable to depend on each other, so each gets copies of its inputs.
fn separate_aggregates(body: &mut Vec<Literal>, rule: &mut Rule) {
    let aggregates =
        body.iter_mut().filter_map(|it| if let Literal::Aggregate(it) = it { Some(it) } else { None });
    let mut copies = Vec::new();
    for aggregate in aggregates.skip(1) {
        for input in &mut aggregate.inputs {
            let Some(variable) = input.variable() else { continue };
            let info = rule.variables[variable.index()].clone();
            let (kind, copy) = (info.kind, rule.add_variable(info));
            let mut rename = |term: &mut Term| *term = if *term == *input { copy } else { *term };
            aggregate.body.iter_mut().for_each(|literal| literal.rewrite_terms(&mut rename));
            rename(&mut aggregate.value);
            copies.push(Literal::equal(kind, copy, std::mem::replace(input, copy)));
        }
    }
    body.extend(copies);
}

/// Each use of a term in `body`, also inside aggregates.
fn all_terms(body: &[Literal]) -> Box<dyn Iterator<Item = Term> + '_> {
    Box::new(body.iter().flat_map(|literal| match literal {
        Literal::Aggregate(it) => {
            Box::new(all_terms(&it.body).chain([it.value, it.result])) as Box<dyn Iterator<Item = Term>>
        }
        _ => Box::new(literal.terms()),
    }))
}

/// Here a division by zero derives nothing, and there it ends the process, even behind a test that would rule it out.
fn guard_divisions(body: &mut Vec<Literal>, rule: &mut Rule) {
    let mut guards = Vec::new();
    for literal in body.iter_mut() {
        match literal {
            Literal::Aggregate(aggregate) => guard_divisions(&mut aggregate.body, rule),
            Literal::Apply { operator: Operator::Divide | Operator::Remainder, kind, operands, .. }
                if *kind != Kind::Float && !matches!(operands[1], Term::Constant(1..)) =>
            {
                let (kind, divisor, span) = (*kind, operands[1], rule.span);
                let [is_zero, safe] = ["is_zero", "divisor"]
                    .map(|name| rule.add_variable(VariableInfo { name: name.into(), kind, span }));
                guards.extend([
                    Literal::Compare {
                        comparison: Comparison::NotEqual,
                        kind,
                        operands: [divisor, Term::Constant(0)],
                    },
                    Literal::Apply {
                        operator: Operator::Not,
                        kind,
                        operands: vec![divisor],
                        result: is_zero,
                    },
                    Literal::Apply {
                        operator: Operator::Add,
                        kind,
                        operands: vec![divisor, is_zero],
                        result: safe,
                    },
                ]);
                operands[1] = safe;
            }
            _ => {}
        }
    }
    body.extend(guards);
}
