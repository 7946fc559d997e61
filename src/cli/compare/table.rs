//! A comparison as text. The summary comes last, where a terminal leaves it in view.

use std::io::{self, Write};

use irlog::compare::{Against, Checked, Class, Counts, Finding, Report, Totals};
use irlog::engine::printable;

pub fn write(report: &Report, out: &mut dyn Write) -> io::Result<()> {
    let other = other_side(report);
    for difference in &report.differences {
        finding(&class_name(difference.class, other), difference, other, out)?;
    }
    for refutation in &report.refutations {
        let sides: Vec<&str> = refutation
            .refuted
            .iter()
            .map(|&side| if side == "rules" { "the rules" } else { other })
            .collect();
        finding(&format!("the run refutes {}", sides.join(" and ")), refutation, other, out)?;
    }
    let groups = report.groups.iter().map(|it| {
        vec![class_name(it.class, other), it.group.clone(), it.count.to_string(), it.shown.to_string()]
    });
    columns(&["class", "group", "queries", "shown"], &[0, 1], groups.collect(), out)?;
    summary(report, out)?;
    let checked = |module: &str, side: &str, it: Checked| {
        [module.into(), side.into()]
            .into_iter()
            .chain([it.facts, it.exercised, it.refuted].map(|count| count.to_string()))
            .collect()
    };
    let runs = report.runs.iter().filter(|run| run.started);
    let runs = runs
        .flat_map(|run| [checked(&run.module, "rules", run.rules), checked(&run.module, other, run.llvm)]);
    columns(&["run", "side", "facts", "exercised", "refuted"], &[0, 1], runs.collect(), out)?;
    notes(report).iter().try_for_each(|note| writeln!(out, "{}", printable(note)))
}

/// Why the exit status is not 0.
pub fn faults(report: &Report) -> Vec<String> {
    let contradictory = report.totals.counts.contradictory;
    let contradictions = (contradictory > 0)
        .then(|| counted(contradictory, "query has", "queries have") + " contradictory answers");
    let runs = report.runs.iter().filter_map(|run| match run.rules.refuted {
        _ if !run.started => Some(format!("{} {}", run.module, run.outcome)),
        0 => None,
        refuted => {
            Some(format!("running {} refutes {} of the rules", run.module, counted(refuted, "fact", "facts")))
        }
    });
    contradictions.into_iter().chain(runs).collect()
}

fn other_side(report: &Report) -> &'static str {
    match report.against {
        Against::Llvm => "LLVM",
        Against::Library => "library",
        Against::MemorySsa => "MemorySSA",
    }
}

fn class_name(class: Class, other: &str) -> String {
    match class {
        Class::Contradictory => "contradictory".into(),
        Class::LlvmFiner => format!("{other} finer"),
        Class::RulesFiner => "rules finer".into(),
        Class::LlvmGaveUp => format!("{other} gave up"),
        Class::LlvmFailed => format!("{other} failed"),
        Class::Same => "same".into(),
    }
}

fn finding(title: &str, finding: &Finding, other: &str, out: &mut dyn Write) -> io::Result<()> {
    let mut lines = vec![format!("{title}, in {} of {}", finding.function, finding.module)];
    lines.extend([format!("  rules: {}", finding.rules), format!("  {other}: {}", finding.llvm)]);
    lines.extend(finding.observed.iter().map(|observed| format!("  run: {observed}")));
    for mention in &finding.instructions {
        let name = mention.name.strip_prefix(&format!("{}:", finding.function)).unwrap_or(&mention.name);
        let is_self_named =
            mention.ir.starts_with(&format!("{name} = ")) || mention.ir == format!("label {name}");
        lines.push(if is_self_named {
            format!("    {}", mention.ir)
        } else {
            format!("    {name}: {}", mention.ir)
        });
        lines.extend(mention.source.iter().map(|source| format!("        {source}")));
    }
    lines.extend([format!("  {}", finding.why), String::new()]);
    lines.iter().try_for_each(|line| writeln!(out, "{}", printable(line)))
}

fn summary(report: &Report, out: &mut dyn Write) -> io::Result<()> {
    let (other, has_failures) = (other_side(report), !report.failures.is_empty());
    let classes = [
        Class::Same,
        Class::RulesFiner,
        Class::LlvmFiner,
        Class::LlvmGaveUp,
        Class::Contradictory,
        Class::LlvmFailed,
    ];
    let classes = &classes[..5 + usize::from(has_failures)];
    let counts = |name: &str, mut counts: Counts| -> Vec<String> {
        let numbers = [counts.queries()].into_iter().chain(classes.iter().map(|&class| *counts.of(class)));
        [name.to_owned()].into_iter().chain(numbers.map(|number| number.to_string())).collect()
    };
    let timed = |name: &str, totals: &Totals| {
        [
            counts(name, totals.counts),
            [totals.rules_seconds, totals.llvm_seconds].map(|it| format!("{it:.3} s")).into(),
        ]
        .concat()
    };
    let mut rows: Vec<Vec<String>> = report.modules.iter().map(|it| timed(&it.module, &it.totals)).collect();
    rows.extend((rows.len() > 1).then(|| timed("all", &report.totals)));
    let kinds = report.kinds.iter().filter(|it| it.counts.queries() > 0);
    rows.extend(kinds.map(|it| counts(&format!("  {}", it.kind), it.counts)));
    let header = [report.subject.into(), "queries".into()]
        .into_iter()
        .chain(classes.iter().map(|&it| class_name(it, other)));
    let header: Vec<String> = header.chain(["rules time".into(), format!("{other} time")]).collect();
    columns(&header.iter().map(String::as_str).collect::<Vec<_>>(), &[0], rows, out)
}

fn notes(report: &Report) -> Vec<String> {
    let (other, Totals { counts, not_asked, .. }) = (other_side(report), report.totals);
    let share = 100.0 * counts.llvm_finer as f64 / counts.llvm_decided.max(1) as f64;
    let subject = if report.against == Against::Library { "The library" } else { other };
    let mut notes = vec![format!(
        "{subject} is finer on {share:.2}% of the {} that it decides.",
        counted(counts.llvm_decided, "query", "queries")
    )];
    notes.extend(
        (not_asked > 0)
            .then(|| format!("{not_asked} more queries were not asked; --max-queries raises the limit.")),
    );
    let hidden: usize = report.groups.iter().map(|it| it.count - it.shown).sum();
    notes.extend((hidden > 0).then(|| {
        counted(hidden, "difference is", "differences are") + " counted but not shown; --show all has them."
    }));
    notes.extend(
        report.failures.iter().map(|it| format!("LLVM {} in {} of {}.", it.cause, it.function, it.module)),
    );
    notes.extend(report.runs.iter().map(|run| format!("{} {}.", run.module, run.outcome)));
    notes
}

/// The first `texts` columns are aligned to the left. With no rows, it writes nothing.
pub fn columns(
    header: &[&str],
    texts: &[usize],
    rows: Vec<Vec<String>>,
    out: &mut dyn Write,
) -> io::Result<()> {
    if rows.is_empty() {
        return Ok(());
    }
    let mut rows: Vec<Vec<String>> =
        rows.iter().map(|row| row.iter().map(|cell| printable(cell)).collect()).collect();
    rows.insert(0, header.iter().map(|&name| name.into()).collect());
    let width =
        |column: usize| rows.iter().filter_map(|row| row.get(column)).map(|cell| cell.chars().count()).max();
    let widths: Vec<usize> = (0..header.len()).filter_map(width).collect();
    rows.insert(1, widths.iter().map(|&width| "-".repeat(width.min(80))).collect());
    for row in rows {
        let padded = |(at, (cell, &width)): (usize, (&String, _))| {
            if texts.contains(&at) { format!("{cell:width$}") } else { format!("{cell:>width$}") }
        };
        writeln!(
            out,
            "{}",
            row.iter().zip(&widths).enumerate().map(padded).collect::<Vec<_>>().join("  ").trim_end()
        )?;
    }
    writeln!(out)
}

fn counted(count: usize, one: &str, many: &str) -> String {
    format!("{count} {}", if count == 1 { one } else { many })
}
