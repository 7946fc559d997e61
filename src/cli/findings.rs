//! Findings as a compiler would print them.

use std::fmt::Write;
use std::io;

use irlog::engine::printable;
use irlog::findings::{Finding, Source, Step};

pub fn write(findings: &[Finding], out: &mut dyn io::Write) -> io::Result<()> {
    findings.iter().try_for_each(|finding| out.write_all(render(finding).as_bytes()))
}

pub fn render(finding: &Finding) -> String {
    let mut text = String::new();
    step(&finding.at, finding.check.level.name(), &format!(" [{}]", finding.check.name), &mut text);
    finding.inlined.iter().chain(&finding.steps).for_each(|note| step(note, "note", "", &mut text));
    text
}

fn step(step: &Step, level: &str, suffix: &str, out: &mut String) {
    let place = match &step.source {
        Some(Source { file, line, column: 0, .. }) => format!("{file}:{line}"),
        Some(Source { file, line, column, .. }) => format!("{file}:{line}:{column}"),
        None => format!("{}: {}", step.module, step.entity),
    };
    let mut line =
        |text: &str| writeln!(out, "{}", printable(text).trim_end()).expect("a string takes any text");
    line(&format!("{place}: {level}: {}{suffix}", step.message));
    match (&step.source, &step.ir) {
        (Some(Source { line: number, column, text: Some(text), .. }), _) => {
            let shown = |text: &str| printable(&text.replace('\t', "    "));
            line(&format!("{number:5} | {}", shown(text)));
            if let Some(before) = column.checked_sub(1).and_then(|bytes| text.get(..bytes as usize)) {
                line(&format!(
                    "      | {}^",
                    " ".repeat(unicode_width::UnicodeWidthStr::width(&*shown(before)))
                ));
            }
        }
        (_, Some(ir)) => line(&format!("      | {ir}")),
        _ => {}
    }
}
