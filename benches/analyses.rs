//! `irlog query` for each analysis, as whole processes, and `potential_value` beside LLVM's Attributor.
//!
//!     cargo bench --bench analyses -- [MODULE...]
//!
//! A twelve-line module is always included.

mod common;

use std::process::Command;

use common::{IRLOG, time_and_memory as cell};

const ROUNDS: usize = 3;

fn main() {
    println!(
        "| Module | `memdep` | `may_call_later` | `address_space` | `potential_value` | Attributor | Ratio |\n|{}",
        " --- |".repeat(7)
    );
    for module in common::modules() {
        let query = |relation| [IRLOG, "query", relation, &module];
        let [memdep, reach, spaces] =
            common::processes(ROUNDS, [&query("memdep"), &query("may_call_later"), &query("address_space")]);
        let attributor = ["opt-22", "-passes=attributor", "-disable-output", &module];
        let ends = Command::new(attributor[0])
            .args(&attributor[1..])
            .output()
            .expect("opt-22 runs")
            .status
            .success();
        let values = if ends {
            let [ours, theirs] = common::processes(ROUNDS, [&query("potential_value"), &attributor]);
            format!("{} | {} | {:.2}", cell(ours), cell(theirs), ours.0.div_duration_f64(theirs.0))
        } else {
            format!("{} | crashes |", cell(common::processes(ROUNDS, [&query("potential_value")])[0]))
        };
        let name = module.rsplit('/').next().unwrap_or(&module);
        println!("| `{name}` | {} | {} | {} | {values} |", cell(memdep), cell(reach), cell(spaces));
    }
}
