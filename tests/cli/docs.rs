//! The manual is true: its commands print what it shows and exit accordingly, and its generated page is current.

use crate::{ROOT, Ran, Shell};

fn page(path: &str) -> String {
    std::fs::read_to_string(format!("{ROOT}/{path}")).unwrap()
}

fn follow(path: &str) {
    check_commands(path, &page(path));
}

/// Saves each block marked `file=NAME`, and runs each `$` line of the `console` blocks. `...` in an output is any lines.
/// The exit status has to be 1 if the shown output has an error, and otherwise 0 for every command on the line.
fn check_commands(path: &str, text: &str) {
    let (shell, mut commands) = (Shell::with(&[]), 0);
    shell.output(&format!("cp -r '{ROOT}/examples' ."));
    for block in text.split("```").skip(1).step_by(2) {
        let (info, body) = block.split_once('\n').unwrap();
        if let Some((_, name)) = info.split_once("file=") {
            shell.write(name, body);
        }
        for step in format!("\n{body}").split("\n$ ").skip(1).filter(|_| info == "console") {
            let (command, shown) = step.split_once('\n').unwrap_or((step, ""));
            let Ran { code, out: printed, .. } = shell.run(&format!("set -e; exec 2>&1; {command}"));
            assert!(fits(printed.trim_end(), shown.trim_end()), "{path}: `{command}` printed:\n{printed}");
            let expected_status = i32::from(shown.lines().any(|line| line.starts_with("error: ")));
            assert_eq!(code, Some(expected_status), "{path}: wrong exit status of `{command}`");
            commands += 1;
        }
    }
    assert!(commands > 0, "{path} has no commands");
}

fn fits(printed: &str, shown: &str) -> bool {
    let Some((start, rest)) =
        shown.split_once("\n...").map(|(start, rest)| (start, rest.trim_start_matches('\n')))
    else {
        return printed == shown;
    };
    let Some(remaining) = printed.strip_prefix(start) else { return false };
    rest.is_empty() || remaining.match_indices('\n').any(|(at, _)| fits(&remaining[at + 1..], rest))
}

#[test]
fn the_commands_print_what_is_shown() {
    [
        "README.md",
        "docs/address-spaces.md",
        "docs/calls.md",
        "docs/commands.md",
        "docs/comparison.md",
        "docs/language.md",
        "docs/memdep.md",
        "docs/memory.md",
        "docs/passes.md",
        "docs/points-to.md",
        "docs/potential-values.md",
        "docs/reachability.md",
        "docs/sessions.md",
        "docs/writing-passes.md",
    ]
    .into_iter()
    .for_each(follow);
}

#[test]
#[ignore = "needs clang-22"]
fn the_pages_that_compile_programs_work() {
    ["docs/tutorial.md", "docs/checks.md", "docs/writing-checks.md", "docs/getting-ir.md"]
        .into_iter()
        .for_each(follow);
}

#[test]
#[should_panic(expected = "wrong exit status of `false; true`")]
fn a_command_that_fails_silently_is_detected() {
    check_commands("page", "```console\n$ false; true\n```");
}

#[test]
#[should_panic(expected = "wrong exit status")]
fn an_error_with_status_zero_is_detected() {
    check_commands("page", "```console\n$ echo error: text\nerror: text\n```");
}

#[test]
fn the_reference_is_current() {
    assert!(
        page("docs/relations.md") == irlog::reference::markdown(),
        "run `irlog relations --markdown > docs/relations.md`"
    );
}
