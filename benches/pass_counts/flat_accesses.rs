//! The flat accesses in the assembly that `opt -O3` and `llc` give, with and without `infer-address-spaces`.

use std::process::{Command, Stdio};

use regex::Regex;

use crate::{Bitcode, common, get_label, run_irlog, run_opt};

const KERNELS: [&str; 3] = ["pointer_array", "pointer_struct", "noinline_call"];

pub struct Target {
    architecture: &'static str,
    processor: &'static str,
    clang_options: [&'static str; 2],
    /// Matches each load, store and atomic in the assembly, and captures its address space unless that is flat.
    access_pattern: &'static str,
}

static TARGETS: [Target; 2] = [
    Target {
        architecture: "amdgcn",
        processor: "gfx90a",
        clang_options: ["-xhip", "--no-gpu-bundle-output"],
        access_pattern: r"(?m)^\s+(?:flat|(global|scratch|buffer|ds|s))_(?:load|store|atomic|read|write)",
    },
    Target {
        architecture: "nvptx",
        processor: "sm_80",
        clang_options: ["-xcuda", "--cuda-feature=+ptx70"],
        access_pattern: r"(?m)(?:^|[\s{;])(?:ld|st|atom|red)\.(?:\S*?(global|shared|local|param|const))?",
    },
];

pub fn find_target(path: &str) -> Option<&'static Target> {
    let triple = common::read_module(path).triple();
    TARGETS.iter().find(|target| triple.starts_with(target.architecture))
}

pub fn print_table(modules: &[String]) {
    println!(
        "| Flat accesses after `opt -O3` and `llc` | LLVM alone | irlog before `-O3` | irlog after `-O3` |"
    );
    println!("|{}", " --- |".repeat(4));
    for path in modules {
        print_row(get_label(path), path, find_target(path).expect("the module is not for a GPU"));
    }
    for kernel in KERNELS {
        for target in &TARGETS {
            print_row(
                &format!("{kernel}-{}", target.architecture),
                compile_kernel(kernel, target).path(),
                target,
            );
        }
    }
}

fn compile_kernel(kernel: &str, target: &Target) -> Bitcode {
    let source = format!("{}/benches/pass_counts/kernels/{kernel}.cu", common::ROOT);
    let processor = format!("--offload-arch={}", target.processor);
    let device = [&processor, "--offload-device-only", "-nogpuinc", "-nogpulib"];
    let front_end = ["-O3", "-Xclang", "-disable-llvm-passes", "-w", "-c", "-emit-llvm", &source];
    Bitcode::from_command(&[&["clang-22"][..], &target.clang_options, &device, &front_end].concat())
}

fn print_row(label: &str, path: &str, target: &Target) {
    let optimised = run_opt("default<O3>", path);
    let irlog_before = run_opt("default<O3>", run_irlog("infer-address-spaces", path).path());
    let irlog_after = run_irlog("infer-address-spaces", optimised.path());
    let cells = [optimised, irlog_before, irlog_after].map(|module| {
        let (flat_count, access_count) = count_accesses(&module, target);
        format!("{flat_count} of {access_count}")
    });
    println!("| `{label}` | {} |", cells.join(" | "));
}

/// The number of flat accesses in the assembly of `module`, and of all accesses.
fn count_accesses(module: &Bitcode, target: &Target) -> (usize, usize) {
    let arguments = ["-O3", "-mcpu", target.processor, module.path(), "-o", "-"];
    let output =
        Command::new("llc-22").args(arguments).stderr(Stdio::inherit()).output().expect("cannot run llc-22");
    assert!(output.status.success(), "llc-22 {arguments:?} failed");
    let pattern = Regex::new(target.access_pattern).expect("access_pattern is invalid");
    let assembly = String::from_utf8_lossy(&output.stdout);
    let accesses = Vec::from_iter(pattern.captures_iter(&assembly));
    assert!(!accesses.is_empty(), "access_pattern matches nothing in the assembly for {}", target.processor);
    (accesses.iter().filter(|access| access.get(1).is_none()).count(), accesses.len())
}
