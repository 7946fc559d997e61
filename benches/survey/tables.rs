//! Prints the survey's results as Markdown.

use crate::common::Usage;
use crate::{ModuleReport, Run};

pub fn print_tables(reports: &[ModuleReport]) {
    print_command_table(reports);
    print_module_table(reports);
    print_errors(reports);
}

/// For each command, the modules on which it does worst.
fn print_command_table(reports: &[ModuleReport]) {
    println!(
        "| Command | Median ratio | Worst ratio | Worst ratio of CPU time | Longest time | Most memory |"
    );
    println!("|{}", " --- |".repeat(6));
    for (run_index, run) in reports[0].runs.iter().enumerate() {
        let sort_by = |metric: fn(&Usage, &Usage) -> f64| {
            let mut values = Vec::from_iter(
                reports
                    .iter()
                    .map(|report| (metric(&report.runs[run_index].usage, &report.baseline), &report.name)),
            );
            values.sort_by(|left, right| right.0.total_cmp(&left.0));
            values
        };
        let format_worst = |metric, precision: usize, unit: &str| {
            let (value, name) = sort_by(metric)[0];
            format!("{value:.precision$}{unit} (`{name}`)")
        };
        let ratios = sort_by(get_wall_ratio);
        println!(
            "| `{}` | {:.2} | {} | {} | {} | {} |",
            run.label,
            ratios[(ratios.len() - 1) / 2].0.midpoint(ratios[ratios.len() / 2].0),
            format_worst(get_wall_ratio, 2, ""),
            format_worst(|usage, baseline| usage.cpu_time.div_duration_f64(baseline.cpu_time), 2, ""),
            format_worst(|usage, _| usage.wall_time.as_secs_f64(), 1, " s"),
            format_worst(|usage, _| usage.peak_bytes as f64 / 1e6, 0, " MB"),
        );
    }
}

/// For each module, the commands that do worst on it.
fn print_module_table(reports: &[ModuleReport]) {
    println!("\n| Module | Instructions | `opt-22 -O2` | Longest time | Ratio | Most memory |");
    println!("|{}", " --- |".repeat(6));
    for ModuleReport { name, instruction_count, baseline, runs } in reports {
        let slowest = runs.iter().max_by_key(|run| run.usage.wall_time).expect("a module has runs");
        let largest = runs.iter().max_by_key(|run| run.usage.peak_bytes).expect("a module has runs");
        println!(
            "| `{name}` | {instruction_count} | {:.1} s | {:.1} s (`{}`) | {:.2} | {} MB (`{}`) |",
            baseline.wall_time.as_secs_f64(),
            slowest.usage.wall_time.as_secs_f64(),
            slowest.label,
            get_wall_ratio(&slowest.usage, baseline),
            largest.usage.peak_bytes / 1_000_000,
            largest.label,
        );
    }
}

fn print_errors(reports: &[ModuleReport]) {
    let runs =
        Vec::from_iter(reports.iter().flat_map(|report| report.runs.iter().map(|run| (&report.name, run))));
    let errors = Vec::from_iter(runs.iter().filter_map(|(name, Run { label, error, .. })| {
        error.as_ref().map(|error| format!("- `{label}` on `{name}`: {error}\n"))
    }));
    println!("\n{} of {} runs failed or exceeded a limit.", errors.len(), runs.len());
    if !errors.is_empty() {
        print!("\n{}", errors.concat());
    }
}

fn get_wall_ratio(usage: &Usage, baseline: &Usage) -> f64 {
    usage.wall_time.div_duration_f64(baseline.wall_time)
}
