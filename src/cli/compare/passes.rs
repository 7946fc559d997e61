//! The comparison of a pass, as text and as a page.

use std::io::{self, Write};

use html_escape::encode_safe as escaped;
use irlog::compare::passes::{Fired, FunctionOutcome, Leftovers, PassReport};
use irlog::engine::printable;

use super::{html, table};

const LEFT: [&str; 4] = ["instructions", "loads", "stores", "flat accesses"];

pub fn write_table(report: &PassReport, out: &mut dyn Write) -> io::Result<()> {
    for function in report.functions.iter().filter(|it| !it.difference.is_empty()) {
        writeln!(out, "{}", printable(&heading(function)))?;
        function.difference.iter().try_for_each(|line| writeln!(out, "  {}", printable(line)))?;
        writeln!(out)?;
    }
    // A mangled name can be wider than all the rest.
    table::columns(
        &[&["fired", "results"][..], &LEFT, &["function"]].concat(),
        &[0, 1, 6],
        report.functions.iter().map(function_row).collect(),
        out,
    )?;
    table::columns(&module_headings(), &[0], module_rows(report), out)?;
    notes(report).try_for_each(|note| writeln!(out, "{}", printable(&note)))
}

/// It has no script.
pub fn write_page(report: &PassReport, out: &mut dyn Write) -> io::Result<()> {
    let cells = |tag: &str, cells: &[String]| -> String {
        cells.iter().map(|cell| format!("<{tag}>{}</{tag}>", escaped(&printable(cell)))).collect()
    };
    let policy = "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; style-src 'unsafe-inline'\">";
    let title = format!("irlog compare {}", report.pass);
    writeln!(
        out,
        "<!doctype html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n{policy}\n<title>{title}</title>"
    )?;
    writeln!(
        out,
        "<style>{}</style>\n<h1>{title}</h1>\n<ul id=\"notes\">{}</ul>",
        html::STYLE,
        cells("li", &Vec::from_iter(notes(report)))
    )?;
    writeln!(
        out,
        "<table>\n<tr>{}</tr>",
        cells("th", &Vec::from_iter(module_headings().into_iter().map(String::from)))
    )?;
    module_rows(report).iter().try_for_each(|row| writeln!(out, "<tr>{}</tr>", cells("td", row)))?;
    writeln!(out, "</table>")?;
    for function in &report.functions {
        let left: Vec<String> =
            LEFT.iter().zip(left(&function.left)).map(|(what, counts)| format!("{what}: {counts}")).collect();
        write!(
            out,
            "<details><summary>{}</summary><ul>{}</ul><pre>",
            escaped(&printable(&heading(function))),
            cells("li", &left)
        )?;
        for line in &function.difference {
            let tag = match line.as_bytes()[0] {
                b'+' => "ins",
                b'-' => "del",
                _ => "span",
            };
            writeln!(out, "{}", cells(tag, std::slice::from_ref(line)))?;
        }
        writeln!(out, "</pre></details>")?;
    }
    Ok(())
}

fn heading(function: &FunctionOutcome) -> String {
    let results = if function.same { "the same result" } else { "- LLVM, + rules" };
    format!("{} in {}: {} fired ({results})", function.function, function.module, side(function.fired))
}

fn side(fired: Fired) -> &'static str {
    match fired {
        Fired::Both => "both",
        Fired::Rules => "only the rules",
        Fired::Llvm => "only LLVM",
    }
}

fn left(left: &Leftovers) -> [String; 4] {
    let [before, rules, llvm] = [left.before, left.rules, left.llvm]
        .map(|it| [it.instructions, it.loads, it.stores, it.flat_accesses]);
    std::array::from_fn(|at| format!("{} / {} / {}", before[at], rules[at], llvm[at]))
}

fn function_row(function: &FunctionOutcome) -> Vec<String> {
    let first = [side(function.fired), if function.same { "same" } else { "differ" }];
    first
        .into_iter()
        .map(String::from)
        .chain(left(&function.left))
        .chain([function.function.clone()])
        .collect()
}

fn module_headings() -> Vec<&'static str> {
    [&["module"][..], &LEFT, &["rules time", "LLVM time"]].concat()
}

fn module_rows(report: &PassReport) -> Vec<Vec<String>> {
    let rows = report.modules.iter().map(|it| {
        let times = [it.rules_seconds, it.llvm_seconds].map(|seconds| format!("{seconds:.3} s"));
        [it.module.clone()].into_iter().chain(left(&it.left)).chain(times).collect()
    });
    rows.collect()
}

fn notes(report: &PassReport) -> impl Iterator<Item = String> {
    let PassReport { counterpart, both, only_rules, only_llvm, neither, .. } = report;
    let failures = report.modules.iter().filter_map(|it| {
        Some(format!(
            "LLVM failed on {}, and counts as changing nothing: {}",
            it.module,
            it.llvm_failure.as_ref()?
        ))
    });
    failures.chain([
        format!("The counts are before / after the rules / after `opt-22 {counterpart}`."),
        format!("Functions in which both fired: {both}; only the rules: {only_rules}; only LLVM: {only_llvm}; neither: {neither}."),
    ])
}
