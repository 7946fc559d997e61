//! Reading LLVM 23's bitcode beside LLVM 22's own tools, and a large real program from a directory of bitcode.
//!
//!     cargo bench --bench inputs -- DIRECTORY...

mod common;

use std::process::Command;

use common::{get_irlog_path, processes, time_and_memory};

const ROUNDS: usize = 5;

fn main() {
    let irlog = get_irlog_path();
    measure_standard_library(&irlog);
    println!();
    common::arguments().for_each(|directory| measure_directory(&irlog, &directory));
}

/// The baseline reads the same module, which irlog has written as LLVM 22's bitcode.
fn measure_standard_library(irlog: &str) {
    println!(
        "| Crate | `llvm-dis-22` and `llvm-as-22` | irlog reads LLVM 23 | Ratio |\n|{}",
        " --- |".repeat(4)
    );
    let output = Command::new("rustc").args(["--print", "target-libdir"]).output().expect("cannot run rustc");
    let library_directory = String::from_utf8(output.stdout).expect("the path is UTF-8");
    let [bitcode, text] =
        ["module.bc", "module.ll"].map(|name| common::scratch("inputs").join(name).display().to_string());
    for name in ["alloc", "core", "std"] {
        let paths = std::fs::read_dir(library_directory.trim()).expect("cannot list the standard library");
        let archive = (paths.flatten().map(|entry| entry.path().display().to_string()))
            .find(|path| path.contains(&format!("/lib{name}-")) && path.ends_with(".rlib"))
            .expect("the standard library has that crate");
        common::succeeds(&[irlog, "opt", &archive, "-o", &bitcode]);
        let [disassembly, assembly, reading] = processes(
            ROUNDS,
            [
                &["llvm-dis-22", &bitcode, "-o", &text],
                &["llvm-as-22", &text, "-o", "/dev/null"],
                &[irlog, "opt", "--disable-output", &archive],
            ],
        );
        let baseline = (disassembly.0 + assembly.0, disassembly.1.max(assembly.1));
        let ratio = reading.0.div_duration_f64(baseline.0);
        println!("| `{name}` | {} | {} | {ratio:.2} |", time_and_memory(baseline), time_and_memory(reading));
    }
}

fn measure_directory(irlog: &str, directory: &str) {
    println!("| On `{}` | Time and peak memory |\n| --- | --- |", common::get_file_name(directory));
    for command in
        ["query defined", "query clobber", "query memdep", "query potential_value", "query points_to", "scan"]
    {
        let arguments = Vec::from_iter([irlog].into_iter().chain(command.split(' ')).chain([directory]));
        let [measured] = processes(1, [&arguments]);
        println!("| `{command}` | {} |", time_and_memory(measured));
    }
}
