//! A command that should fail does, whatever happens to its output and however little input it gets.

use crate::{COUNTER, Shell};

/// Makes descriptor 3 a pipe whose reader has exited, so the first write to it fails.
const CLOSED_PIPE: &str = "exec 3> >(:); wait $!;";

const FINDING_PER_LOAD: &str = r#".include "llvm.dl" finding("reads", load, "a load") :- load(load, _)."#;

fn generate_loads(count: usize) -> String {
    let loads: String = (0..count).map(|index| format!("%v{index} = load i32, ptr %p\n")).collect();
    format!("define void @f(ptr %p) {{\n{loads}ret void\n}}\n")
}

#[test]
fn a_reader_that_stops_early_does_not_hide_a_failure() {
    let module = format!("; EXPECT: load\n{}", generate_loads(5000));
    let shell = Shell::with(&[("r.dl", FINDING_PER_LOAD), ("m.ll", &module)]);
    for command in ["scan --deny-warnings --rules r.dl m.ll", "test m.ll"] {
        let ran = shell.run(&format!("irlog {command} | head -1"));
        assert_eq!((ran.code, ran.out.lines().count(), ran.err.as_str()), (Some(1), 1, ""), "{command}");
    }
}

#[test]
fn the_exit_status_does_not_depend_on_closed_streams() {
    let shell = Shell::with(&[
        ("r.dl", FINDING_PER_LOAD),
        ("warns.dl", ".decl n(x: number) n(0). n(x) :- n(x), n(other)."),
        ("wrong.dl", ".include \"llvm.dl\" no_alias(a, b) :- store(a, _, p), load(b, p)."),
        ("m.ll", COUNTER),
        ("passes.ll", &format!("; HOLDS: load(_, _)\n{COUNTER}")),
        ("fails.ll", &format!("; ABSENT: load(_, _)\n{COUNTER}")),
    ]);
    for (command, expected_status) in [
        ("scan --deny-warnings --rules r.dl m.ll", 1),
        ("scan --deny-warnings --rules r.dl m.ll --format sarif", 1),
        ("scan --rules r.dl m.ll", 0),
        ("run r.dl m.ll", 0),
        ("test fails.ll", 1),
        ("test passes.ll", 0),
        ("why 'load(@count:%sum, @count:%log)' m.ll", 1),
        ("why-not 'load(_, _)' m.ll --format json", 1),
        ("why 'load(_, _)' m.ll", 0),
        ("check --deny-warnings warns.dl", 1),
        ("compare alias m.ll --rules wrong.dl", 1),
        ("compare alias m.ll -o /dev/stdout", 0),
        ("query clobber absent.ll", 1),
        ("query --absent", 2),
    ] {
        for redirection in ["", ">&3", ">&3 2>&3", ">&- 2>&-"] {
            let ran = shell.run(&format!("{CLOSED_PIPE} irlog {command} {redirection}"));
            assert_eq!(ran.code, Some(expected_status), "{command} {redirection}: {}", ran.err);
        }
    }
}

#[test]
fn files_are_written_although_standard_output_is_closed() {
    let shell = Shell::with(&[("m.ll", COUNTER)]);
    shell.output(&format!("{CLOSED_PIPE} irlog opt --passes=aa-eval m.ll -S -o out.ll >&3"));
    assert!(shell.read("out.ll").contains("@count("));
}

#[test]
fn session_and_watch_end_when_their_reader_has_gone() {
    let shell = Shell::with(&[("r.dl", ".decl r(x: number) .output r r(1).")]);
    for command in ["session", "watch"] {
        assert_eq!(
            shell.output(&format!("{CLOSED_PIPE} timeout 100 irlog {command} r.dl < <(yes 2>&-) >&3")),
            ""
        );
    }
}

#[test]
fn an_expectation_that_would_be_ignored_is_an_error() {
    for (text, message) in [
        ("; holds: store(_, i32 9, _)", "m.ll:1: malformed directive; did you mean `; HOLDS: ...`?"),
        ("; ABSENT load(@count:%sum, _)", "m.ll:1: malformed directive; did you mean `; ABSENT: ...`?"),
        ("; EXPECT load", "m.ll:1: malformed directive"),
        ("; HOLDS-NOT: load(_, _)", "m.ll:1: malformed directive"),
        ("@s = constant [1 x i8] c\";\" ; ABSENT: load(_, _)", "m.ll:1: `ABSENT` needs a line of its own"),
        ("; EXPECT: alloca\n\n;   alloca(@count:%sum)", "m.ll:3: `EXPECT: alloca` takes only tuples of"),
        ("; EXPECT: alloca\n;   aloca(@count:%sum)", "m.ll:2: `EXPECT: alloca` takes only tuples of"),
        ("; RULES: r.dl", "m.ll:1: the file has `RULES`, but no"),
    ] {
        let passing = format!("; HOLDS: load(_, _)\n{COUNTER}");
        let ran =
            Shell::with(&[("m.ll", &format!("{text}\n{COUNTER}")), ("ok.ll", &passing)]).run("irlog test");
        assert!(ran.code == Some(1) && ran.out.contains(message), "{text}: {}", ran.out);
    }
}

#[test]
fn prose_is_not_mistaken_for_an_expectation() {
    let prose = "; HOLDS: load(_, _)\n; Expect: nothing changes\n; holds a lock\n; CHECK: f(i32)\n; free(p)
        @s = constant [15 x i8] c\"; EXPECT: store\"";
    let shell = Shell::with(&[("m.ll", &format!("{prose}\n{COUNTER}"))]);
    assert_eq!(shell.output("irlog test"), "1 passed, 0 failed\n");
}

#[test]
fn passing_tests_do_not_hide_an_argument_without_tests() {
    let passing = format!("; HOLDS: load(_, _)\n{COUNTER}");
    let shell = Shell::with(&[("a/m.ll", &passing), ("b/plain.ll", COUNTER), ("c/empty.ll", "")]);
    assert!(shell.error("irlog test a b").ends_with("comment in b\n"));
    let ran = shell.run("irlog test a b/plain.ll");
    assert_eq!((ran.code, ran.err.as_str()), (Some(0), "warning: skipped b/plain.ll, which is not a test\n"));
    let ran = shell.run("irlog test a c");
    assert!(ran.code == Some(1) && ran.out.contains("c/empty.ll:1: the file is empty"), "{}", ran.out);
}

#[test]
fn an_unknown_function_is_an_error_in_every_command() {
    let shell = Shell::with(&[("m.ll", COUNTER)]);
    for command in ["scan", "compare alias", "compare replace-alloca", "opt -S --passes=replace-alloca"] {
        let message = shell.error(&format!("irlog {command} m.ll --function cuont"));
        assert!(message.contains("there is no function `cuont`"), "{command}: {message}");
    }
}

#[test]
fn an_empty_module_is_an_error_in_every_command() {
    let shell = Shell::with(&[("r.dl", FINDING_PER_LOAD), ("m.ll", COUNTER), ("empty.bc", "")]);
    for command in [
        "run r.dl",
        "run r.dl m.ll",
        "query clobber --function f",
        "scan --deny-warnings",
        "opt -o out.bc",
        "compare alias",
        "compare replace-alloca",
        "why-not 'load(_, _)'",
        "export r.dl -D out",
        "session r.dl",
        "watch r.dl",
    ] {
        let message = shell.error(&format!("timeout 100 irlog {command} empty.bc"));
        assert!(message.starts_with("error: empty.bc is empty"), "{command}: {message}");
    }
    for producer in ["true", "echo", "printf '\\xef\\xbb\\xbf'", "head -c 4096 /dev/zero"] {
        let message = shell.error(&format!("{producer} | irlog scan -"));
        assert!(message.starts_with("error: <stdin> is empty"), "{producer}: {message}");
    }
}

/// A prefix that lacks only the symbol table, which is for linkers, still has the whole module.
#[test]
fn truncated_bitcode_is_an_error_unless_the_module_is_complete() {
    use irlog::llvm::{Bodies, Source};
    let triple = Some("x86_64-linux-gnu");
    let bitcode = irlog::Module::read("m.bc", COUNTER.into(), triple).unwrap().bitcode();
    let expected = Source::new("m.bc", bitcode.clone()).read(None).unwrap().text();
    for length in 0..bitcode.len() {
        let source = Source::new("m.bc", bitcode[..length].into());
        let bodies = Bodies { takes: &|_, _| true, takes_referenced: false };
        for outcome in [source.read(None), source.read_piece(&bodies)] {
            match outcome {
                Ok(module) => assert!(module.text() == expected, "{length} bytes give another module"),
                Err(error) => assert!(error.to_string().starts_with("m.bc"), "{length} bytes: {error}"),
            }
        }
    }
}
