//! The instructions that `simplify-values` erases, beside LLVM's passes and within `-O2`.

use crate::{Bitcode, common, get_label, run_irlog, run_opt};

/// LLVM's passes that together do what `simplify-values` does: propagate constants, forward loads, and erase dead code.
const COUNTERPART: &str = "ipsccp,function(gvn,dse,adce),globaldce";

pub fn print_tables(modules: &[String]) {
    let optimised = Vec::from_iter(modules.iter().map(|path| run_opt("default<O2>", path)));
    println!(
        "| Instructions erased | Of | `ipsccp` | With `gvn`, `dse`, `adce` and `globaldce` | `simplify-values` |"
    );
    println!("|{}", " --- |".repeat(5));
    for (path, optimised) in modules.iter().zip(&optimised) {
        let name = get_label(path);
        print_erased_row(
            &format!("`{name}` after `early-cse`"),
            &run_opt("sroa,simplifycfg,early-cse", path),
        );
        print_erased_row(&format!("`{name}` after `-O2`"), optimised);
    }
    // A second `-O2` changes the count by itself, so it is the baseline of the last column.
    println!("\n| Instructions left | `-O2` | irlog, `-O2` | `-O2`, `-O2` | `-O2`, irlog, `-O2` |");
    println!("|{}", " --- |".repeat(5));
    for (path, optimised) in modules.iter().zip(&optimised) {
        let repeated = run_opt("default<O2>", optimised.path());
        let (once, twice) =
            (compare_with_irlog(path, optimised), compare_with_irlog(optimised.path(), &repeated));
        println!("| `{}` | {once} | {twice} |", get_label(path));
    }
}

fn print_erased_row(label: &str, input: &Bitcode) {
    let path = input.path();
    let input_count = count_instructions(input);
    let outputs = [run_opt("ipsccp", path), run_opt(COUNTERPART, path), run_irlog("simplify-values", path)];
    let cells = outputs.map(|output| (input_count - count_instructions(&output)).to_string());
    println!("| {label} | {input_count} | {} |", cells.join(" | "));
}

/// Two cells: the size of `baseline`, which is `path` after `-O2`, and the size if `simplify-values` runs before that `-O2`.
fn compare_with_irlog(path: &str, baseline: &Bitcode) -> String {
    let baseline_count = count_instructions(baseline);
    let count = count_instructions(&run_opt("default<O2>", run_irlog("simplify-values", path).path()));
    format!("{baseline_count} | {count} ({:+.1}%)", 100.0 * (count as f64 / baseline_count as f64 - 1.0))
}

/// Signed, as `gvn` may add instructions.
fn count_instructions(module: &Bitcode) -> isize {
    common::count_instructions(module.path()).cast_signed()
}
