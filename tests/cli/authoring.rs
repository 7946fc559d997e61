//! `check`, `test`, `why`, `relations` and `export`.

use crate::{COUNTER, ROOT, Shell};

#[test]
fn check_reports_without_running() {
    let shell = Shell::with(&[
        ("slow.dl", ".decl n(x: number) .output n n(0). n(x + 1) :- n(x)."),
        ("warns.dl", ".decl n(x: number) n(0). n(x) :- n(x), n(other)."),
        ("open.dl", ".include \"llvm.dl\" .decl r(a: Location) r(a) :- reads(_, a), disjoint(a, _)."),
    ]);
    assert_eq!(shell.output("irlog check slow.dl"), "");
    assert_eq!(shell.run("irlog check warns.dl").code, Some(0));
    assert!(
        shell.error("irlog check warns.dl --deny-warnings").starts_with("warning: `other` is used only once")
    );
    assert!(shell.error("irlog check open.dl slow.dl").contains("needs a value for `b`"));
}

/// The file has no `.output`: `run` adds the findings, which need the rules of the library's component.
#[test]
fn check_rejects_what_run_rejects_for_the_findings() {
    let rules = r#".include "traces.dl" .init trace = Trace
        trace.start(call, place) :- freeing.at(call, place).
        trace.avoids(origin, pred, block) :- ruled_out_after(origin, pred, block).
        finding("freed", inst, "it is freed") :- trace.holds(_, inst, place), pointer_use.at(inst, place)."#;
    let shell = Shell::with(&[("r.dl", rules), ("m.ll", COUNTER)]);
    let message = shell.error("irlog check r.dl");
    assert!(message.contains("passes through a negation inside a cycle"), "{message}");
    assert_eq!(message, shell.error("irlog run r.dl m.ll"));
}

#[test]
fn test_reports_each_kind_of_mismatch_and_blesses_only_listings() {
    let comments = "; EXPECT: load\n;   load(@count:%sum,@count:%total)\n;   load(@count:%sum, @count:%log)\n; HOLDS: store(_, i32 1, @count:%log)\n; ABSENT: load(_, @count:%log)\n";
    let shell = Shell::with(&[
        ("t/m.ll", &format!("{comments}{COUNTER}").replace('\n', "\r\n")),
        ("t/plain.ll", COUNTER),
    ]);
    let expected = "t/m.ll:1: load differs
    missing:    load(@count:%sum, @count:%log)
    unexpected: load(@count:%last, @count:%log)
t/m.ll:4: store(_, i32 1, @count:%log) does not hold
t/m.ll:5: load(@count:%last, @count:%log) holds
0 passed, 1 failed
";
    let ran = shell.run("irlog test t");
    assert_eq!((ran.code, ran.out.as_str()), (Some(1), expected));
    assert_eq!(shell.run("irlog test t --bless").code, Some(1));
    let blessed = "; EXPECT: load\r\n;   load(@count:%last, @count:%log)\r\n;   load(@count:%sum, @count:%total)\r\n; HOLDS:";
    assert!(shell.read("t/m.ll").starts_with(blessed) && shell.read("t/m.ll").ends_with("}\r\n"));
    assert!(!shell.run("irlog test t").out.contains("differs"));
}

#[test]
fn a_test_that_could_not_fail_is_an_error() {
    for (comment, complaint) in [
        (
            "; ABSENT: load(@count:%typo, _)",
            "m.ll:1: for `inst` of `load`, expected the name of something in the IR",
        ),
        ("; ABSENT: lod(_, _)", "m.ll:1: there is no relation `lod`"),
        ("; HOLD: load(_, _)", "m.ll:1: unknown directive `HOLD`; did you mean `HOLDS`?"),
        ("; nothing", "found no .ll file with"),
    ] {
        let ran = Shell::with(&[("m.ll", &format!("{comment}\n{COUNTER}"))]).run("irlog test");
        assert!(ran.code == Some(1) && (ran.out + &ran.err).contains(complaint), "{comment}");
    }
}

#[test]
fn a_proof_ends_in_ir_and_source_lines() {
    let shell = Shell::with(&[("f.c", "\n\n\n  use(p, *p);\n")]);
    let why = format!("irlog why 'direct_call(_, @use)' '{ROOT}/tests/rules/schema/globals.ll'");
    let text = shell.output(&why);
    assert!(text.starts_with("direct_call(@f:%entry#0, @use)  [calls.dl:"), "{text}");
    assert!(
        text.contains("call void @use(ptr align 16 %p") && text.contains("f.c:4:7: use(p, *p);"),
        "{text}"
    );
    let json: serde_json::Value =
        serde_json::from_str(&shell.output(&format!("{why} --format json"))).unwrap();
    let (root, leaf) = (&json["nodes"][0], &json["nodes"][1]);
    assert_eq!((&root["rule"]["file"], &root["children"][0]), (&"calls.dl".into(), &leaf["id"]));
    assert_eq!((&leaf["kind"], &leaf["instructions"][0]["source"]), (&"fact".into(), &"use(p, *p);".into()));
    assert!(shell.output(&format!("{why} --format dot")).contains("n0 -> n1;"));
}

#[test]
fn why_and_why_not_fail_when_the_answer_is_the_others() {
    let shell = Shell::with(&[("m.ll", COUNTER)]);
    let (holds, fails) =
        ("'no_alias(@count:%sum, @count:%last)' m.ll", "'no_alias(@count:%note#0, @count:%last)' m.ll");
    assert!(shell.output(&format!("irlog why {holds}")).starts_with("no_alias("));
    assert!(
        shell.output(&format!("irlog why-not {fails} --follow")).contains("rule disjoint(a, b) is stopped")
    );
    assert!(shell.error(&format!("irlog why {fails}")).contains("does not hold"));
    assert!(shell.error(&format!("irlog why-not {holds}")).contains("holds"));
    assert!(shell.error("irlog why 'load(_)' m.ll").contains("`load(inst, pointer)` has 2 columns, not 1"));
}

#[test]
fn relations_searches_the_library() {
    let shell = Shell::with(&[]);
    assert!(
        shell
            .output("irlog relations clobber")
            .starts_with("clobber(access: Inst, by: Clobber)  [clobber.dl]\n    `by` is the nearest")
    );
    assert!(shell.output("irlog relations Dominator tree").contains("immediate_dominator("));
    assert!(shell.error("irlog relations clober").contains("did you mean `clobber`?"));
}

/// irlog reads Soufflé's dialect, so the exported program has to give the same tuples here too, with no IR at hand.
#[test]
fn an_export_stands_alone() {
    let shell =
        Shell::with(&[("r.dl", ".include \"llvm.dl\" .output clobber .output string_value(rfc4180=true)")]);
    for module in ["clobber/loops.ll", "clobber/calls.ll", "alias/offsets.ll", "schema/globals.ll"] {
        let module = format!("'{ROOT}/tests/rules/{module}'");
        shell.output(&format!("irlog run r.dl {module} -D direct && irlog export r.dl {module} -D exported"));
        assert_eq!(shell.run("irlog run exported/program.dl -F exported -D again").code, Some(0));
        assert_eq!(shell.output("cat again/* | sort"), shell.output("cat direct/* | sort"), "{module}");
    }
}

#[test]
fn the_four_analyses_export_with_no_comparison_that_souffle_cannot_type() {
    let rules = ".include \"llvm.dl\" .output clobber, memdep, potential_value, address_space";
    let shell = Shell::with(&[("r.dl", rules)]);
    let text = shell.output(&format!("irlog export r.dl '{ROOT}/examples/kernel.ll' -D out && cat out/*.dl"));
    assert!(text.contains(".output memdep") && !text.contains("nil = nil") && !text.contains("nil != nil"));
}

#[test]
fn an_export_does_not_overwrite_its_inputs() {
    let shell = Shell::with(&[("program.dl", ".decl r(x: number) .output r r(1).")]);
    assert!(shell.error("irlog export program.dl -D .").contains("is an input"));
}

#[test]
fn rule_files_as_people_save_them_are_read_or_named() {
    let rules = "// Für später\n.decl größe(s: symbol)\n\n.output größe\ngröße(\"é\").\n";
    let saved = format!("\u{feff}{}", rules.trim_end().replace('\n', "\r\n"));
    let shell = Shell::with(&[("ü dir/r.dl", &saved)]);
    assert_eq!(shell.output("irlog run 'ü dir/r.dl'"), "é\n");
    shell.write("comment.dl", b"// F\xfcr\n.decl r(s: symbol) .output r r(\"e\").");
    assert_eq!(shell.output("irlog run comment.dl"), "e\n");
    shell.write("string.dl", b".decl r(s: symbol) .output r\nr(\"caf\xe9\").");
    let message = shell.error("irlog run string.dl");
    assert!(message.contains("save the file as UTF-8") && message.contains("string.dl:2:3"), "{message}");
}

#[test]
fn a_header_that_would_be_read_as_strings_is_pointed_out() {
    let rules =
        |options: &str| format!(".decl calls(from: symbol, to: symbol) .input calls{options} .output calls");
    let shell = Shell::with(&[
        ("plain.dl", &rules("")),
        ("marked.dl", &rules("(headers=true)")),
        ("calls.facts", "\u{feff}From\tTo\r\nmain\tf\r\n"),
        ("bare/calls.facts", "main\tf\nfrom\tto\n"),
    ]);
    let ran = shell.run("irlog run plain.dl");
    assert_eq!(ran.out, "From\tTo\nmain\tf\n");
    assert!(
        ran.err.contains("calls.facts: the first row") && ran.err.contains("`headers=true`"),
        "{}",
        ran.err
    );
    assert_eq!(shell.output("irlog run marked.dl"), "main\tf\n");
    assert_eq!(shell.output("irlog run plain.dl -F bare"), "from\tto\nmain\tf\n");
}

#[test]
fn one_file_of_the_library_can_be_copied_and_a_copy_of_all_is_explained() {
    let shell = Shell::with(&[]);
    shell.output(&format!("cp -r '{0}/rules' all && cp '{0}/rules/clobber.dl' mine.dl", crate::ROOT));
    assert_eq!(shell.run("irlog check mine.dl").code, Some(0));
    assert!(shell.error("irlog check all/llvm.dl").contains("only in the built-in library"));
}
