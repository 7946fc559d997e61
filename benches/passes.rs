//! Each pass of `irlog opt` beside its counterpart in LLVM, as whole processes that write bitcode.
//!
//!     cargo bench --bench passes -- [MODULE...]
//!
//! A twelve-line module is always included. Only `simplify-values` runs on a module that is not for a GPU.

mod common;

use std::process::Command;

use common::{IRLOG, time_and_memory as cell};

const ROUNDS: usize = 5;

fn main() {
    println!("| Module | Pass | irlog | LLVM | Its time | Ratio |\n|{}", " --- |".repeat(6));
    for module in common::modules() {
        let bytes = std::fs::read(&module).unwrap_or_else(|error| panic!("cannot read {module}: {error}"));
        let triple = irlog::Module::read(&module, bytes, None).expect("it is valid").triple();
        let name = module.rsplit('/').next().unwrap_or(&module);
        for (pass, label, option) in counterparts(&triple) {
            let ours = [IRLOG, "opt", "--passes", pass, &module, "-o", "/dev/null"];
            let theirs = ["opt-22", &option, &module, "-o", "/dev/null"];
            let figures =
                if Command::new(theirs[0]).args(&theirs[1..]).output().expect("opt-22 runs").status.success()
                {
                    let [ours, theirs] = common::processes(ROUNDS, [&ours, &theirs]);
                    format!(
                        "{} | {label} | {} | {:.2}",
                        cell(ours),
                        cell(theirs),
                        ours.0.div_duration_f64(theirs.0)
                    )
                } else {
                    format!("{} | {label} | crashes |", cell(common::processes(ROUNDS, [&ours])[0]))
                };
            println!("| `{name}` | `{pass}` | {figures} |");
        }
    }
}

/// Each pass, with a name and the option for what LLVM has on that target.
fn counterparts(triple: &str) -> Vec<(&'static str, &'static str, String)> {
    let (is_amd, local) = (triple.starts_with("amdgcn"), "function(infer-address-spaces)");
    let across =
        if is_amd { "amdgpu-attributor,function(amdgpu-promote-kernel-arguments)" } else { "attributor" };
    let all = [
        ("simplify-values", "attributor", "-passes=attributor".into()),
        ("replace-alloca", "instcombine", "-passes=instcombine<no-verify-fixpoint>".into()),
        ("infer-address-spaces", "that pass alone", format!("-passes={local}")),
        ("infer-address-spaces", "its pipeline", format!("-passes={local},{across},{local}")),
        ("rewrite-out-arguments", "that pass", "-amdgpu-rewrite-out-arguments".into()),
        ("mark-noclobber", "amdgpu-annotate-uniform", "-passes=amdgpu-annotate-uniform".into()),
    ];
    all.into_iter()
        .take(if is_amd {
            6
        } else if triple.starts_with("nvptx") {
            5
        } else {
            1
        })
        .collect()
}
