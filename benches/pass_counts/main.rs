//! What irlog's passes add to LLVM's optimising pipelines, as counts that do not depend on the machine.
//!
//!     [IRLOG=BINARY] cargo bench --bench pass_counts -- MODULE...
//!
//! Each module is the front end's output. The kernels in `kernels/` are always included.

#[path = "../common/mod.rs"]
mod common;
mod flat_accesses;
mod instructions;

use tempfile::TempPath;

/// A temporary bitcode file.
struct Bitcode(TempPath);

impl Bitcode {
    /// Runs `command` with `-o` and the new file's path.
    fn from_command(command: &[&str]) -> Self {
        let output =
            Self(tempfile::NamedTempFile::new().expect("cannot create a temporary file").into_temp_path());
        common::succeeds(&[command, &["-o", output.path()]].concat());
        output
    }

    fn path(&self) -> &str {
        self.0.to_str().expect("the temporary path is not UTF-8")
    }
}

fn run_opt(passes: &str, path: &str) -> Bitcode {
    Bitcode::from_command(&["opt-22", "-passes", passes, path])
}

fn run_irlog(passes: &str, path: &str) -> Bitcode {
    Bitcode::from_command(&[&common::get_irlog_path(), "opt", "--passes", passes, path])
}

fn get_label(path: &str) -> &str {
    common::get_file_name(path).trim_end_matches(".raw.bc")
}

fn main() {
    let (gpu_modules, host_modules): (Vec<String>, Vec<String>) =
        common::arguments().partition(|path| flat_accesses::find_target(path).is_some());
    flat_accesses::print_table(&gpu_modules);
    println!();
    instructions::print_tables(&host_modules);
}
