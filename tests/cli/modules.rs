//! Reading IR, and `opt`.

use irlog::opt::PASSES;

use crate::mutate::seeds;
use crate::{COUNTER, Shell};

/// What the schema's own tests do not use.
pub const REST: &str = r#"
target datalayout = "ni:7"
module asm "nop"
$choose = comdat any
@chosen = ifunc void (), ptr @choose
@tag = global i8 0, !associated !{ptr @choose}
define ptr @choose() comdat prefix ptr @tag { ret ptr null }
declare i32 @routine(...)
define void @rest(ptr addrspace(7) %p) personality ptr @routine {
  call void @llvm.experimental.noalias.scope.decl(metadata !{!0})
  %x = load i8, ptr addrspace(7) %p, !tbaa !{!2, !2, i64 0}
  call void asm "nop", "r"(ptr blockaddress(@rest, %done))
  invoke void @chosen() to label %done unwind label %pad
pad:
  %e = landingpad { ptr, i32 } cleanup
  br label %done
done:
  ret void
}
!0 = distinct !{!0, !1}
!1 = distinct !{!1}
!2 = !{!"byte", !{!"root"}}
"#;

const CLOBBERS: &str = "@count:%entry#0\t@count\n@count:%note#0\t@count\n@count:%sum\t@count:%entry#0\n@count:%last\t@count:%done\n";

#[test]
fn text_bitcode_standard_input_and_saved_files_agree() {
    let saved = format!("\u{feff}{}", COUNTER.trim_end().replace('\n', "\r\n"));
    let shell = Shell::with(&[("m.ll", COUNTER), ("ü dir/saved.ll", &saved)]);
    shell.output("irlog opt m.ll -o m.bc");
    for input in ["m.ll", "m.bc", "- < m.bc", "'ü dir/saved.ll'", "m.ll -j1"] {
        assert_eq!(shell.output(&format!("irlog query clobber {input}")), CLOBBERS, "{input}");
    }
}

#[test]
fn unreadable_and_invalid_ir_get_llvms_message() {
    let invalid = "define i32 @f() {\n  %a = add i32 %b, 1\n  %b = add i32 1, 1\n  ret i32 %a\n}\n";
    let with_debug_info =
        format!("{invalid}!llvm.module.flags = !{{!0}}\n!0 = !{{i32 2, !\"Debug Info Version\", i32 3}}");
    let shell = Shell::with(&[
        ("syntax.ll", "\ndefine void @f() { oops }"),
        ("invalid.ll", invalid),
        ("debug.ll", &with_debug_info),
    ]);
    assert!(
        shell
            .error("irlog query clobber syntax.ll")
            .starts_with("error: syntax.ll:2:20: expected instruction opcode")
    );
    for name in ["invalid.ll", "debug.ll"] {
        let message = shell.error(&format!("irlog query clobber {name}"));
        assert!(
            message
                .starts_with(&format!("error: {name}: invalid IR: Instruction does not dominate all uses!")),
            "{message}"
        );
    }
    assert!(shell.error("irlog query clobber absent.ll").starts_with("error: cannot read absent.ll"));
}

#[test]
fn damaged_bitcode_is_read_or_named() {
    let shell = Shell::with(&[("m.ll", REST)]);
    shell.output("irlog opt m.ll -o m.bc");
    let (bitcode, mut refused) = (std::fs::read(shell.0.path().join("m.bc")).unwrap(), 0);
    for at in (40..bitcode.len()).step_by(23) {
        let mut damaged = bitcode.clone();
        damaged[at] ^= 1 << (at % 8);
        shell.write("bad.bc", damaged);
        let ran = shell.run("irlog query function bad.bc");
        assert!(
            ran.code == Some(0) || ran.code == Some(1) && ran.err.contains("bad.bc"),
            "byte {at}: {:?} {}",
            ran.code,
            ran.err
        );
        refused += usize::from(ran.code == Some(1));
    }
    assert!(refused > 10);
}

#[test]
fn symbols_resolve_across_files() {
    let a = "declare void @shared()\ndefine internal void @own() { ret void }\ndefine void @main() {\n call void @shared()\n call void @own()\n ret void\n}\ndefine weak i8 @pick() { ret i8 1 }";
    let b = "define internal void @own() { ret void }\ndefine void @shared() {\n call void @own()\n ret void\n}\ndefine i8 @pick() { ret i8 2 }";
    let calls = ".include \"llvm.dl\" .decl calls(a: Function, b: Function) .output calls
        calls(a, b) :- direct_call(call, b), defined(b), instruction_function(call, a).";
    let shell = Shell::with(&[("a.ll", a), ("b.ll", b), ("calls.dl", calls)]);
    assert_eq!(
        shell.output("irlog run calls.dl a.ll b.ll"),
        "@main\ta.ll:@own\n@main\t@shared\n@shared\tb.ll:@own\n"
    );
    assert_eq!(shell.output("irlog query return_value a.ll b.ll"), "@pick:%0#0\ti8 2\n");
    assert!(
        shell
            .error("cp b.ll c.ll; irlog query function b.ll c.ll")
            .contains("@shared is defined in both b.ll and c.ll")
    );
    assert!(shell.error("irlog run calls.dl").contains("no .ll or .bc file was given"));
}

#[test]
fn one_function_can_be_asked_for() {
    let shell = Shell::with(&[("m.ll", &format!("{COUNTER}{}", COUNTER.replace("@count", "@other")))]);
    assert_eq!(shell.output("irlog query clobber m.ll --function count"), CLOBBERS);
    assert_eq!(
        shell.output("irlog query must_alias m.ll --function @other").lines().next(),
        Some("@other:%entry#0\t@other:%sum")
    );
    assert_eq!(
        shell.error("irlog query clobber m.ll --function cuont"),
        "error: there is no function `cuont`; did you mean `count`?\n"
    );
    assert_eq!(
        shell.error("irlog query clober m.ll"),
        "error: there is no relation `clober`; did you mean `clobber`?\n"
    );
}

#[test]
fn a_fact_file_can_name_entities() {
    let rules = ".include \"llvm.dl\" .decl asked(i: Inst) .input asked .decl out(by: Clobber) .output out out(by) :- asked(i), clobber(i, by).";
    let shell = Shell::with(&[("m.ll", COUNTER), ("r.dl", rules), ("asked.facts", "@count:%sum\n")]);
    assert_eq!(shell.output("irlog run r.dl m.ll"), "@count:%entry#0\n");
}

#[test]
fn entities_are_opaque() {
    let shell = Shell::with(&[(
        "r.dl",
        ".include \"llvm.dl\"\n.decl r(a: Inst)\nr(a) :- load(a, _), load(b, _), a < b.",
    )]);
    assert!(
        shell
            .error("irlog check r.dl")
            .contains("entities can be compared with `=` and `!=`, but not ordered or added")
    );
}

/// The module is one on which the two agree, so the text has to be the same.
#[test]
fn the_printers_write_what_opt_writes() {
    let module = COUNTER.replace("  ret i32", "  call void @f(ptr %log)\n  %byte = getelementptr i8, ptr %log, i64 1\n  store i8 0, ptr %byte\n  call void @f(ptr null)\n  ret i32");
    let shell = Shell::with(&[("m.ll", &format!("{module}declare void @f(ptr) memory(read)"))]);
    let ours = |pass: &str| shell.output(&format!("irlog opt -passes='{pass}' -disable-output m.ll"));
    let theirs = |pass: &str| {
        shell.run(&format!("opt-22 -passes='{pass}' -disable-output -print-all-alias-modref-info -evaluate-aa-metadata m.ll")).err
    };
    assert_eq!(ours("aa-eval"), theirs("aa-eval"));
    assert_eq!(ours("print<memoryssa>"), theirs("print<memoryssa>"));
}

#[test]
fn a_given_triple_decides_the_layout() {
    let shell = Shell::with(&[("m.ll", "define void @f(ptr %p) {\n store i64 0, ptr %p\n ret void\n}")]);
    assert!(shell.output("irlog opt -S m.ll").contains("align 4"));
    assert!(shell.output("irlog opt -S -mtriple=x86_64-linux-gnu m.ll").contains("align 8"));
    assert!(shell.error("irlog opt --passes=aa-evl m.ll").contains("did you mean `aa-eval`?"));
}

#[test]
fn a_variable_with_many_stores_has_the_integers_of_the_live_ones() {
    let store = |n| format!("define internal void @set{n}() {{\n store i32 {n}, ptr @g\n ret void\n}}\n");
    let stores: String = (1..50).map(store).collect();
    let get = "@g = internal global i32 0\ndefine i32 @get() {\n %v = load i32, ptr @g\n ret i32 %v\n}\n";
    for (live, expected) in
        [(47..50, "0 47 48 49"), (44..50, "0 44 45 46 47 48 49"), (43..50, ""), (1..50, "")]
    {
        let calls: String = live.map(|n| format!("call void @set{n}()\n")).collect();
        let shell =
            Shell::with(&[("m.ll", &format!("{get}{stores}define void @set() {{\n{calls}ret void\n}}"))]);
        let found = shell.output("irlog query potential_integer m.ll --function get | cut -f2 | xargs");
        assert_eq!(found.trim(), expected);
    }
}

#[test]
fn random_modules_go_through_every_analysis_check_and_pass() {
    let outputs =
        "clobber, summary_clobber, memdep, may_call_later, potential_value, address_space, points_to";
    let shell = Shell::with(&[("all.dl", &format!(".include \"llvm.dl\"\n.printsize {outputs}"))]);
    let triples = ["x86_64-linux-gnu", "aarch64-linux-gnu", "nvptx64-nvidia-cuda", "powerpc-linux-gnu"];
    for seed in seeds(4) {
        let triple = triples[seed as usize % 4];
        shell.output(&format!(
            "llvm-stress-22 -seed {seed} -size 400 | opt-22 -mtriple={triple} -o {seed}.bc"
        ));
        let sizes = shell.output(&format!("irlog run all.dl {seed}.bc"));
        assert!(sizes.lines().count() == 7 && !sizes.contains("clobber\t0"), "seed {seed}: {sizes}");
        shell.output(&format!("irlog opt --passes={} {seed}.bc | opt-22 -o /dev/null", PASSES.join(",")));
        let scanned = shell.run(&format!("irlog scan --format sarif {seed}.bc"));
        assert!(
            serde_json::from_str::<serde_json::Value>(&scanned.out).is_ok(),
            "seed {seed}: {}",
            scanned.err
        );
    }
}
