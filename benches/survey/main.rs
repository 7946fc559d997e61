//! Every analysis, `scan` and all passes on each module, as whole processes, beside `opt-22 -O2`.
//!
//!     [IRLOG=BINARY] cargo bench --bench survey -- MODULE...
//!
//! The exit status is 1 if a run fails, exceeds `TIMEOUT` or `MAX_BYTES`, or writes IR that does not verify.

#[path = "../common/mod.rs"]
mod common;
mod tables;

use std::process::{Command, ExitCode};
use std::time::Duration;

use common::{Usage, measure_usage, words};

const TIMEOUT: Duration = Duration::from_secs(30);
const MAX_BYTES: u64 = 2_000_000_000;
const ALL_PASSES: &str =
    "replace-alloca,simplify-values,rewrite-out-arguments,infer-address-spaces,mark-noclobber";

/// `may_call_later` stands for reachability. `query` lists `may_reach` and the alias relations for every pair of accesses,
/// so the size of their output is quadratic. `clobber` and `memdep` evaluate the alias rules.
const RELATIONS: [&str; 8] = [
    "clobber",
    "summary_clobber",
    "memdep",
    "potential_value",
    "may_call",
    "may_call_later",
    "address_space",
    "points_to",
];

struct Run {
    label: &'static str,
    usage: Usage,
    error: Option<String>,
}

struct ModuleReport {
    name: String,
    instruction_count: usize,
    /// Of `opt-22 -O2`.
    baseline: Usage,
    /// In the same order for every module.
    runs: Vec<Run>,
}

fn main() -> ExitCode {
    let irlog = common::get_irlog_path();
    let reports = Vec::from_iter(common::arguments().map(|path| measure_module(&irlog, &path)));
    assert!(!reports.is_empty(), "expected at least one MODULE");
    tables::print_tables(&reports);
    let has_error = reports.iter().flat_map(|report| &report.runs).any(|run| run.error.is_some());
    ExitCode::from(u8::from(has_error))
}

fn measure_module(irlog: &str, path: &str) -> ModuleReport {
    eprintln!("measuring {path}");
    let baseline = measure_usage(&words(&["opt-22", "-O2", path, "-o", "/dev/null"]));
    assert!(baseline.status.success(), "opt-22 -O2 failed on {path}");
    let mut runs =
        Vec::from(RELATIONS.map(|relation| measure_run(relation, &[irlog, "query", relation, path])));
    runs.push(measure_run("scan", &[irlog, "scan", path]));
    runs.push(measure_passes(irlog, path));
    let name = common::get_file_name(path).trim_end_matches(".bc").into();
    ModuleReport { name, instruction_count: common::count_instructions(path), baseline, runs }
}

fn measure_passes(irlog: &str, path: &str) -> Run {
    let directory = tempfile::tempdir().expect("cannot create a temporary directory");
    let output = directory.path().join("output.bc").display().to_string();
    let mut run = measure_run("opt", &[irlog, "opt", "--passes", ALL_PASSES, path, "-o", &output]);
    if run.error.is_none() {
        let status = Command::new("opt-22").args(["-passes=verify", "-disable-output", &output]).status();
        run.error =
            (!status.expect("cannot run opt-22").success()).then(|| "the output does not verify".into());
    }
    run
}

fn measure_run(label: &'static str, command: &[&str]) -> Run {
    let timeout = TIMEOUT.as_secs().to_string();
    // irlog's own limit only protects the machine: it is higher, so that the measured peak decides.
    let memory_limit = format!("--memory-limit={}", 2 * MAX_BYTES);
    let timer = ["timeout", "--foreground", "--kill-after=5", &timeout];
    let usage = measure_usage(&words(&[&timer, command, &[&memory_limit]].concat()));
    let error = if usage.wall_time > TIMEOUT {
        Some(format!("exceeded {timeout} s"))
    } else if usage.peak_bytes > MAX_BYTES {
        Some(format!("exceeded {} MB", MAX_BYTES / 1_000_000))
    } else {
        (!usage.status.success()).then(|| usage.status.to_string())
    };
    Run { label, usage, error }
}
