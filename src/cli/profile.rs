//! `--profile`: the rules that took longest, with their join orders.

use std::collections::BTreeMap;
use std::fmt::Write;
use std::time::Duration;

use irlog::engine::program::{Literal, Rule, Term};
use irlog::engine::{OrderProfile, Plan, RuleProfile, printable};

/// The rest are summed in one line.
const MOST_SHOWN: usize = 25;

pub fn render(plan: &Plan, profile: &[RuleProfile]) -> String {
    let program = plan.program();
    let mut ranked: Vec<(&Rule, &RuleProfile)> =
        program.rules().iter().zip(profile).filter(|(_, it)| it.runs > 0).collect();
    ranked.sort_by_key(|(_, it)| std::cmp::Reverse(it.time));
    let total: Duration = ranked.iter().map(|(_, it)| it.time).sum();
    let line = |time: Duration, tuples: usize, runs: usize, what: &str| {
        let share = 100.0 * time.as_secs_f64() / total.as_secs_f64().max(1e-9);
        format!(
            "{:>9.2} {share:>5.1}% {tuples:>10} {runs:>7}  {}\n",
            time.as_secs_f64() * 1e3,
            printable(what)
        )
    };
    let summed = |rules: &[(&Rule, &RuleProfile)], what: &str| {
        let parts = || rules.iter().map(|it| it.1);
        line(
            parts().map(|it| it.time).sum(),
            parts().map(|it| it.tuples).sum(),
            parts().map(|it| it.runs).sum(),
            what,
        )
    };
    let mut text =
        format!("{:>9} {:>6} {:>10} {:>7}  rule, and its join orders\n", "ms", "share", "tuples", "runs");
    for (rule, measured) in ranked.iter().take(MOST_SHOWN) {
        let extent = if plan.is_partitioned(rule.head.relation) { "per function" } else { "whole program" };
        let title = format!(
            "{} at {} ({extent})",
            program.relation(rule.head.relation).name,
            program.sources().locate(rule.span)
        );
        text += &line(measured.time, measured.tuples, measured.runs, &title);
        let mut orders: Vec<&OrderProfile> = measured.orders.iter().collect();
        orders.sort_by_key(|order| std::cmp::Reverse(order.time));
        for order in orders.into_iter().take(3) {
            writeln!(text, "{:39}{}", "", printable(&describe(plan, rule, order)))
                .expect("a string takes any text");
        }
    }
    if let Some(rest) = ranked.get(MOST_SHOWN..).filter(|rest| !rest.is_empty()) {
        text += &summed(rest, &format!("{} more rules", rest.len()));
    }
    let mut by_file = BTreeMap::<&str, Vec<_>>::new();
    for &(rule, measured) in &ranked {
        by_file.entry(&program.sources().file(rule.span.file).name).or_default().push((rule, measured));
    }
    let mut by_file = Vec::from_iter(by_file);
    by_file.sort_by_key(|(_, rules)| std::cmp::Reverse(rules.iter().map(|it| it.1.time).sum::<Duration>()));
    for (file, rules) in by_file.iter().take(MOST_SHOWN).filter(|_| by_file.len() > 1) {
        text += &summed(rules, &format!("in {file}"));
    }
    text += &summed(&ranked, "in all, summed over threads");
    let gathered = plan.phases().iter().rev().skip(1).rev().flat_map(|phase| &phase.gathers);
    let gathered: Vec<&str> = gathered.map(|&relation| program.relation(relation).name.as_str()).collect();
    if !gathered.is_empty() {
        text += &format!("read across functions: {}", gathered.join(", "));
    }
    text.trim_end().into()
}

/// The atoms in order of evaluation. A column that is searched by has its variable in brackets.
fn describe(plan: &Plan, rule: &Rule, order: &OrderProfile) -> String {
    let program = plan.program();
    let step = |&(position, searched): &(usize, u64)| {
        let (sign, atom) = match &rule.body[position] {
            Literal::Positive(atom) if order.is_incremental && order.literals[0].0 == position => {
                ("new ", atom)
            }
            Literal::Positive(atom) => ("", atom),
            Literal::Negative(atom) => ("!", atom),
            Literal::Aggregate(aggregate) => return Some(format!("{} {{...}}", aggregate.fold.spelling())),
            _ => return None,
        };
        let terms = atom.terms.iter().enumerate().map(|(column, term)| {
            let name = match term {
                Term::Variable(variable) => rule.variables[variable.index()].name.as_str(),
                Term::Constant(_) => "",
                Term::Any => "_",
            };
            let name = if name.is_empty() { "·" } else { name };
            if searched >> column & 1 == 1 { format!("[{name}]") } else { name.into() }
        });
        Some(format!(
            "{sign}{}({})",
            program.relation(atom.relation).name,
            terms.collect::<Vec<_>>().join(", ")
        ))
    };
    order.literals.iter().filter_map(step).collect::<Vec<_>>().join(" -> ")
}
