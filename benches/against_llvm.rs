//! `irlog query clobber` beside LLVM's MemorySSA, and `irlog why` beside the query, as whole processes.
//!
//!     cargo bench --bench against_llvm -- [MODULE...]
//!
//! A twelve-line module is always included.

mod common;

use std::process::Command;

use common::{IRLOG, time_and_memory as cell};

const ROUNDS: usize = 11;

fn main() {
    println!(
        "| Module | `opt-22` | `query clobber` | Ratio | `why` | Ratio to the query |\n| --- | --- | --- | --- | --- | --- |"
    );
    for module in common::modules() {
        let goal = goal_in_largest_function(&module);
        let commands: [&[&str]; 3] = [
            &["opt-22", "-passes=require<memoryssa>", "-disable-output", &module],
            &[IRLOG, "query", "clobber", &module],
            &[IRLOG, "why", &goal, &module],
        ];
        let [llvm, query, why] = common::processes(ROUNDS, commands);
        let (name, to_llvm, to_query) = (
            module.rsplit('/').next().unwrap_or(&module),
            query.0.div_duration_f64(llvm.0),
            why.0.div_duration_f64(query.0),
        );
        println!(
            "| `{name}` | {} | {} | {to_llvm:.2} | {} | {to_query:.2} |",
            cell(llvm),
            cell(query),
            cell(why)
        );
    }
}

/// The last clobber of the function that has most, which is the dearest to explain.
fn goal_in_largest_function(module: &str) -> String {
    let listing = Command::new(IRLOG).args(["query", "clobber", module]).output().expect("irlog runs").stdout;
    let listing = String::from_utf8_lossy(&listing);
    let rows: Vec<&str> = listing.lines().collect();
    let functions = rows.chunk_by(|a, b| a.split(":%").next() == b.split(":%").next());
    let row = functions
        .max_by_key(|rows| rows.len())
        .and_then(|rows| rows.last())
        .expect("the module accesses memory");
    format!("clobber({})", row.replace('\t', ", "))
}
