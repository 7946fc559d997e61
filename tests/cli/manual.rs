//! `--help`, `--version`, completions and man pages.

use crate::Shell;

fn commands(shell: &Shell) -> Vec<String> {
    let listed =
        shell.output("irlog --help | sed -n '/^Commands:/,/^$/s/^  \\([a-z-]*\\) .*/\\1/p' | grep -vx help");
    assert!(listed.starts_with("run\nquery\n"), "{listed}");
    listed.lines().map(String::from).collect()
}

#[test]
fn each_help_has_an_example_of_its_command() {
    let shell = Shell::with(&[]);
    for command in commands(&shell).into_iter().chain([String::new()]) {
        let help = shell.output(&format!("irlog {command} --help"));
        let examples = help.split_once("\nExample").map_or("", |it| it.1);
        assert!(examples.contains(&format!("irlog {command}")), "{help}");
    }
}

#[test]
fn the_version_names_llvms() {
    let shell = Shell::with(&[]);
    let llvm = shell.output("llvm-config-22 --version");
    let expected = format!("irlog {} (LLVM {})\n", env!("CARGO_PKG_VERSION"), llvm.trim());
    assert_eq!(shell.output("irlog --version"), expected);
}

#[test]
fn bash_completes_commands_and_their_options() {
    let complete = |words: &str, before: &str, start: &str| {
        Shell::with(&[]).output(&format!(
            "source <(irlog completions bash); COMP_WORDS=({words} {start}); COMP_CWORD=$((${{#COMP_WORDS[@]}} - 1))
             _irlog irlog {start} {before}; echo ${{COMPREPLY[@]}}"
        ))
    };
    assert_eq!(complete("irlog", "irlog", "wh"), "why why-not\n");
    assert_eq!(complete("irlog opt", "opt", "--rem"), "--remarks\n");
}

#[test]
fn each_command_has_a_man_page() {
    let shell = Shell::with(&[]);
    shell.output("irlog man -D man1");
    assert_eq!(shell.output("irlog man"), shell.read("man1/irlog.1"));
    for command in commands(&shell) {
        assert!(shell.read(&format!("man1/irlog-{command}.1")).contains(&format!(".TH irlog-{command} 1")));
    }
}
