//! Findings in SARIF 2.1.0.

use std::io::{self, Write};
use std::path::Path;

use irlog::findings::{Check, Finding, Step};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_encode};
use serde_json::{Value, json};

use super::escape::write_json;

const SCHEMA: &str =
    "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json";

pub fn write(checks: &[Check], findings: &[Finding], out: &mut dyn Write) -> io::Result<()> {
    let rule = |check: &Check| {
        json!({
            "id": check.name,
            "shortDescription": message(check.summary.as_ref().unwrap_or(&check.name)),
            "defaultConfiguration": {"level": check.level.name()},
        })
    };
    let log = json!({
        "$schema": SCHEMA,
        "version": "2.1.0",
        "runs": [{
            "tool": {"driver": {"name": "irlog", "version": env!("CARGO_PKG_VERSION"), "rules": Vec::from_iter(checks.iter().map(rule))}},
            "columnKind": "unicodeCodePoints",
            "results": Vec::from_iter(findings.iter().map(result)),
        }],
    });
    write_json(&log, out)
}

fn result(finding: &Finding) -> Value {
    let mut result = json!({
        "ruleId": finding.check.name,
        "level": finding.check.level.name(),
        "message": message(&finding.at.message),
        "locations": [location(&finding.at)],
    });
    if !finding.steps.is_empty() {
        let path = finding.steps.iter().chain([&finding.at]).map(|step| json!({"location": location(step)}));
        result["codeFlows"] = json!([{"threadFlows": [{"locations": Vec::from_iter(path)}]}]);
    }
    // The schema wants them distinct, and a recursive function may be inlined twice at one place.
    let numbered = finding.inlined.iter().enumerate().map(|(id, call)| {
        let mut related = location(call);
        related["id"] = id.into();
        related
    });
    result["relatedLocations"] = numbered.collect();
    result
}

fn location(step: &Step) -> Value {
    let path = step.source.as_ref().map_or(Path::new(&step.module), |source| &source.path);
    let mut physical = json!({"artifactLocation": {"uri": uri(path)}});
    if let Some(source) = &step.source {
        physical["region"] = json!({"startLine": source.line});
        if let Some(bytes) = source.column.checked_sub(1).map(|it| it as usize) {
            let before = source.text.as_ref().and_then(|text| text.get(..bytes));
            physical["region"]["startColumn"] = (before.map_or(bytes, |it| it.chars().count()) + 1).into();
        }
    }
    json!({
        "physicalLocation": physical,
        "logicalLocations": [{"fullyQualifiedName": step.entity}],
        "message": message(&step.message),
    })
}

/// Relative to the current folder if it is in there, as code-scanning services expect.
fn uri(path: &Path) -> String {
    const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_');
    let here = std::env::current_dir().unwrap_or_default();
    let path = path.strip_prefix(here).or_else(|_| path.strip_prefix(".")).unwrap_or(path);
    let scheme = if path.is_absolute() { "file://" } else { "" };
    format!("{scheme}{}", percent_encode(path.as_os_str().as_encoded_bytes(), ESCAPED))
}

/// Brackets would make a link, and braces a placeholder.
fn message(text: &str) -> Value {
    let escapes = [("\\", "\\\\"), ("[", "\\["), ("]", "\\]"), ("{", "{{"), ("}", "}}")];
    json!({"text": escapes.iter().fold(text.to_owned(), |text, (from, to)| text.replace(from, to))})
}
