//! `points_to` and a whole `scan`, beside `opt-22 -O2`, as whole processes.
//!
//!     cargo bench --bench checks -- [MODULE...]
//!
//! A twelve-line module is always included.

mod common;

use common::{IRLOG, time_and_memory as cell};

const ROUNDS: usize = 3;

fn main() {
    println!(
        "| Module | `opt-22 -O2` | `query points_to` | Ratio | `scan` | Ratio |\n|{}",
        " --- |".repeat(6)
    );
    for module in common::modules() {
        let optimise = ["opt-22", "-O2", "-disable-output", &module];
        let [llvm, points_to, scan] = common::processes(
            ROUNDS,
            [&optimise, &[IRLOG, "query", "points_to", &module], &[IRLOG, "scan", &module]],
        );
        let beside = |ours: (std::time::Duration, u64)| {
            format!("{} | {:.2}", cell(ours), ours.0.div_duration_f64(llvm.0))
        };
        let name = module.rsplit('/').next().unwrap_or(&module);
        println!("| `{name}` | {} | {} | {} |", cell(llvm), beside(points_to), beside(scan));
    }
}
