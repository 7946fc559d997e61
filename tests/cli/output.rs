//! Where results go, and in which formats.

use crate::Shell;

const RULES: &str =
    r#".decl r(name: symbol, n: number) .input r .output r .decl s(x: float) .printsize s s(1.5). s(2.0)."#;

#[test]
fn folders_work_as_in_souffle() {
    let shell = Shell::with(&[("r.dl", RULES), ("in/r.facts", "b\t10\nb\t9\na\t-1\n")]);
    assert_eq!(shell.output("irlog run r.dl -F in -D new/out"), "s\t2\n");
    assert_eq!(shell.read("new/out/r.csv"), "a\t-1\nb\t9\nb\t10\n");
    assert!(shell.error("irlog run r.dl").starts_with("error: cannot read ./r.facts"));
}

#[test]
fn a_bad_fact_file_leaves_old_results_alone() {
    let shell = Shell::with(&[("r.dl", RULES), ("r.facts", "a\t1\nb\tx\n"), ("out/r.csv", "old\n")]);
    assert!(
        shell
            .error("irlog run r.dl -D out")
            .starts_with("error: ./r.facts:2: column 2 (`n`): expected a whole number")
    );
    assert_eq!(shell.read("out/r.csv"), "old\n");
}

#[test]
fn text_stays_text_in_every_format() {
    let shell = Shell::with(&[(
        "r.dl",
        ".decl r(a: symbol, b: symbol, n: number) .output r r(\"q\\\"\\t\\n\u{1b}[2J\", \"&lt;\\\\\", 1).",
    )]);
    assert_eq!(shell.output("irlog run r.dl --format tsv"), "q\"\\t\\n\u{1b}[2J\t&lt;\\\t1\n");
    assert!(shell.output("irlog run r.dl --format table").ends_with("q\"\\t\\n\\u{1b}[2J  &lt;\\  1\n"));
    assert!(
        shell
            .output("irlog run r.dl --format dot")
            .contains(r#""q\"\\t\\n\\u{1b}[2J" -> "&amp;lt;\\" [label="1"];"#)
    );
    let json: serde_json::Value =
        serde_json::from_str(&shell.output("irlog run r.dl --format json")).unwrap();
    assert_eq!(json, serde_json::json!({"r": [["q\"\t\n\u{1b}[2J", "&lt;\\", 1]]}));
}

#[test]
fn a_closed_pipe_is_no_error_and_a_full_disk_is_one() {
    let shell = Shell::with(&[("r.dl", ".decl r(x: number) .output r r(range(0, 200000)).")]);
    assert_eq!(shell.output("irlog run r.dl | head -1"), "0\n");
    assert!(shell.error("irlog run r.dl > /dev/full").starts_with("error: cannot write to standard output"));
}

#[test]
fn a_runaway_rule_is_stopped_and_named() {
    let shell = Shell::with(&[("r.dl", ".decl n(x: number) .output n n(0).\nn(x + 1) :- n(x).")]);
    let message = shell.error("irlog run r.dl --memory-limit 120MB");
    assert!(
        message.starts_with(
            "error: stopped at the memory ceiling of 120 MB, while `n` was growing\n --> r.dl:2:1"
        ),
        "{message}"
    );
}

#[test]
fn the_profile_counts_each_rules_tuples_and_shows_its_plan() {
    let rules = ".decl e, p(x: number, y: number) .printsize p e(x, x + 1) :- x = range(0, 100).\np(x, y) :- e(x, y).\np(x, z) :- e(y, z), p(x, y).";
    let profile = Shell::with(&[("r.dl", rules)]).run("irlog run r.dl --profile").err;
    assert!(
        profile.lines().any(|line| line.contains(" 4950 ") && line.ends_with("p at r.dl:3 (whole program)")),
        "{profile}"
    );
    assert!(profile.contains("new p(x, y) -> e([y], z)"), "{profile}");
}

#[test]
fn a_file_that_does_not_fit_leaves_the_old_one_alone() {
    let rules = ".decl r(x: number) .output r r(range(0, 200000)).";
    let shell = Shell::with(&[("r.dl", rules), ("out/r.csv", "old\n")]);
    for disposition in ["ignore", "default"] {
        let message =
            shell.error(&format!("ulimit -f 64; env --{disposition}-signal=XFSZ irlog run r.dl -D out"));
        assert!(message.starts_with("error: cannot write out/r.csv"), "{message}");
        assert_eq!(shell.output("ls -A out; cat out/r.csv"), "r.csv\nold\n");
    }
}

/// Runs irlog under `env` with `signal_option`, sends it `signals` while it writes 4 GB, and returns its exit status.
fn signal_while_writing(signal_option: &str, signals: &str) -> Option<i32> {
    let rules =
        format!(".decl r(x: number, s: symbol) .output r r(range(0, 200000), \"{}\").", "x".repeat(20_000));
    let shell = Shell::with(&[("r.dl", &rules), ("out/r.csv", "old\n")]);
    let ran = shell.run(&format!(
        "ulimit -c 0; env --default-signal {signal_option} irlog run r.dl -D out &
         until compgen -G 'out/.irlog*' || ! kill -0 $!; do sleep 0.01; done
         for signal in {signals}; do kill -s $signal $!; done; wait $!"
    ));
    assert_eq!(shell.output("ls -A out; head -c 9 out/r.csv"), "r.csv\nold\n", "{signals}: {}", ran.err);
    ran.code
}

#[test]
fn a_terminating_signal_while_writing_leaves_only_the_old_file() {
    use signal_hook::consts::*;
    let real_time_signal = 40;
    let signals = [SIGHUP, SIGINT, SIGQUIT, SIGABRT, SIGUSR1, SIGUSR2, SIGALRM, SIGTERM, SIGXCPU, SIGIO];
    for signal in signals.into_iter().chain([real_time_signal]) {
        assert_eq!(signal_while_writing("", &signal.to_string()), Some(128 + signal));
    }
}

/// Pending signals are handled in numeric order, so a handled `SIGHUP` or `SIGINT` would decide the status.
#[test]
fn an_ignored_signal_stays_ignored() {
    assert_eq!(signal_while_writing("--ignore-signal=HUP,INT", "HUP INT WINCH TERM"), Some(143));
}

#[test]
fn rules_cannot_write_through_a_link_that_leaves_the_folder() {
    let shell = Shell::with(&[("private/key", "secret"), ("out/inner/r.csv", ""), ("r.facts", "1\n")]);
    shell.output("cd out; ln -s ../private away; ln -s ../private/key r.csv; ln -s inner near");
    shell.output("ln -s ../private/key out/program.dl");
    let rules =
        |options: &str| shell.write("r.dl", format!(".decl r(x: number) .input r .output r({options})"));
    for options in ["", "filename=\"away/key\"", "filename=\"away/new/r.csv\""] {
        rules(options);
        assert!(shell.error("irlog run r.dl -D out").ends_with("a link leads out of out\n"), "{options}");
    }
    assert!(shell.error("irlog export r.dl -D out").ends_with("a link leads out of out\n"));
    assert_eq!(shell.output("ls -A private; cat private/key"), "key\nsecret");
    rules("filename=\"near/r.csv\"");
    assert_eq!(shell.output("ln -s out same; irlog run r.dl -D same; cat out/inner/r.csv"), "1\n");
}
