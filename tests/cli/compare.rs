//! `irlog compare`, without running the program.

use std::fmt::Write;

use serde_json::{Value, json};

use crate::{COUNTER, Shell};

const FLIP: &str = include_str!("../../examples/flip.ll");

/// One query of each kind on which the two sides agree.
const PLAIN: &str = "
    declare void @reads(ptr) memory(argmem: read)
    define i32 @f(ptr noalias %a, ptr noalias %b) {
    entry:
      store i32 1, ptr %a
      store i32 2, ptr %b
      call void @reads(ptr %a)
      %x = load i32, ptr %a
      ret i32 %x
    }";

/// `same`, `rules_finer`, `llvm_finer`, `llvm_gave_up` and `contradictory`.
fn counts(report: &Value) -> [u64; 5] {
    ["same", "rules_finer", "llvm_finer", "llvm_gave_up", "contradictory"]
        .map(|key| report[key].as_u64().unwrap())
}

fn rules(text: &str) -> String {
    format!(".include \"llvm.dl\"\n{text}")
}

/// A load whose store is `count` unrelated stores away.
fn far_apart(count: usize) -> String {
    let mut ir =
        String::from("define i32 @big(ptr noalias %a, ptr noalias %b) {\nentry:\n  store i32 1, ptr %a\n");
    for at in 0..count {
        writeln!(ir, "  %p{at} = getelementptr i32, ptr %b, i64 {at}\n  store i32 2, ptr %p{at}").unwrap();
    }
    ir + "  %x = load i32, ptr %a\n  ret i32 %x\n}\n"
}

/// Each `why` command has to succeed as it stands.
#[track_caller]
fn follow_whys(shell: &Shell, report: &Value) {
    let differences = report["differences"].as_array().unwrap();
    assert!(!differences.is_empty());
    for difference in differences {
        let ran = shell.run(difference["why"].as_str().unwrap());
        assert!(ran.code == Some(0) && !ran.out.is_empty(), "{}: {}", difference["why"], ran.err);
    }
}

#[test]
fn agreeing_queries_are_counted_by_kind() {
    let shell = Shell::with(&[("f.ll", PLAIN)]);
    let (code, alias) = shell.compare("alias f.ll");
    assert_eq!((code, counts(&alias)), (0, [6, 0, 0, 0, 0]));
    assert_eq!([&alias["kinds"][0]["same"], &alias["kinds"][1]["same"], &alias["llvm_decided"]], [3, 3, 6]);
    let (code, memory) = shell.compare("memoryssa - < f.ll");
    assert_eq!((code, counts(&memory), &memory["differences"]), (0, [4, 0, 0, 0, 0], &json!([])));
}

#[test]
fn llvm_giving_up_is_told_from_the_rules_being_finer() {
    let shell = Shell::with(&[("far.ll", &far_apart(101))]);
    let (code, limited) = shell.compare("memoryssa far.ll");
    assert_eq!((code, &counts(&limited)[1..]), (0, &[0, 0, 3, 0][..]));
    let load = limited["differences"]
        .as_array()
        .unwrap()
        .iter()
        .find(|it| it["instructions"][0]["name"] == "@big:%x");
    assert_eq!(load.unwrap()["rules"], "%entry#0");
    assert_eq!(counts(&shell.compare("memoryssa far.ll --no-limits").1), [103, 0, 0, 0, 0]);
}

#[test]
fn a_limit_that_no_option_lifts_counts_as_giving_up() {
    let mut ir = String::from("declare void @unknown()\ndefine void @f() {\n  %p0 = alloca [16 x i8]\n");
    (1..=15).for_each(|at| writeln!(ir, "  %p{at} = getelementptr i8, ptr %p{}, i64 1", at - 1).unwrap());
    let shell =
        Shell::with(&[("deep.ll", &(ir + "store i8 0, ptr %p15\ncall void @unknown()\nret void\n}"))]);
    let (_, report) = shell.compare("alias deep.ll --no-limits");
    assert_eq!(counts(&report), [0, 0, 0, 1, 0]);
    follow_whys(&shell, &report);
}

#[test]
fn a_difference_has_its_ir_its_source_line_and_a_command_that_explains_it() {
    let located = FLIP
        .replace("@main() {", "@main() !dbg !3 {")
        .replace("ptr %source", "ptr %source, !dbg !4")
        + r#"!llvm.dbg.cu = !{!1}
             !llvm.module.flags = !{!0}
             !0 = !{i32 2, !"Debug Info Version", i32 3}
             !1 = distinct !DICompileUnit(language: DW_LANG_C, file: !2, emissionKind: FullDebug)
             !2 = !DIFile(filename: "flip.c", directory: "")
             !3 = distinct !DISubprogram(name: "main", file: !2, line: 1, unit: !1, spFlags: DISPFlagDefinition)
             !4 = !DILocation(line: 2, column: 9, scope: !3)"#;
    let shell = Shell::with(&[
        ("it's here.ll", &located),
        ("flip.c", "\u{feff}int main() {\r\n  old = *source;\r\n"),
    ]);
    let (code, report) = shell.compare("memoryssa \"it's here.ll\"");
    let difference = &report["differences"][0];
    assert_eq!(
        (code, &difference["class"], &difference["llvm"]),
        (0, &json!("llvm_finer"), &json!("live on entry"))
    );
    assert!(
        difference["instructions"][0]["ir"].as_str().unwrap().starts_with("%old = load i32, ptr %source")
    );
    assert_eq!(
        difference["instructions"][0]["source"],
        json!({"location": "flip.c:2:9", "text": "old = *source;"})
    );
    follow_whys(&shell, &report);
    assert!(shell.output("irlog compare memoryssa \"it's here.ll\"").contains("flip.c:2:9: old = *source;"));
}

#[test]
fn a_users_version_of_a_relation_takes_its_place() {
    let never = ".decl no_alias(a: Inst, b: Inst)\nno_alias(a, b) :- store(a, _, _), opcode(b, \"fence\"), instruction(b, _, _).";
    let shell = Shell::with(&[
        ("f.ll", PLAIN),
        ("never.dl", &rules(never)),
        (
            "may.dl",
            &rules(
                ".decl may_alias(a: Inst, b: Inst)\nmay_alias(a, b) :- access_location(a, _), access_location(b, _).",
            ),
        ),
        (
            "lazy.dl",
            &rules(
                ".decl lazy(access: Inst, by: Entity)\n.output lazy\nlazy(a, by) :- load(a, _), defining_access(a, by).",
            ),
        ),
    ]);
    for (arguments, expected) in [
        ("alias f.ll --rules never.dl", [4, 0, 2, 0, 0]),
        ("alias f.ll --rules may.dl", [4, 0, 2, 0, 0]),
        ("alias f.ll --rules never.dl --against library", [4, 0, 2, 0, 0]),
        ("memoryssa f.ll --rules lazy.dl --relation lazy", [1, 0, 3, 0, 0]),
    ] {
        let (code, report) = shell.compare(arguments);
        assert_eq!((code, counts(&report)), (0, expected), "{arguments}");
        follow_whys(&shell, &report);
    }
}

#[test]
fn another_relation_of_the_library_can_be_set_against_it() {
    let ir = "@g = global i32 0
        define void @idle() { ret void }
        define i32 @f() { store i32 1, ptr @g  call void @idle()  %x = load i32, ptr @g  ret i32 %x }";
    let shell = Shell::with(&[("f.ll", ir)]);
    let (_, report) = shell.compare("memoryssa f.ll --relation summary_clobber --against library");
    assert_eq!((counts(&report), &report["against"]), ([1, 2, 0, 0, 0], &json!("library")));
    follow_whys(&shell, &report);
}

#[test]
fn a_contradiction_fails_the_command() {
    let own = |rule: &str| rules(&format!(".decl clobber(access: Inst, by: Clobber)\n{rule}"));
    let shell = Shell::with(&[
        ("f.ll", PLAIN),
        ("adds.dl", &rules("no_alias(a, b) :- load(a, _), store(b, _, _).")),
        ("entry.dl", &own("clobber(load, f) :- load(load, _), instruction_function(load, f).")),
        ("later.dl", &own("clobber(store, load) :- store(store, _, _), load(load, _).")),
        ("defs.dl", &rules("memory_def(load) :- load(load, _).")),
        ("phis.dl", &rules("memory_phi(block) :- block(block, _).")),
    ]);
    for (arguments, contradictions) in [
        ("alias f.ll --rules adds.dl", 1),
        ("memoryssa f.ll --rules entry.dl", 1),
        ("memoryssa f.ll --rules entry.dl --against library", 1),
        ("memoryssa f.ll --rules later.dl", 2),
        ("memoryssa f.ll --rules defs.dl", 1),
        ("memoryssa f.ll --rules phis.dl", 1),
    ] {
        let (code, report) = shell.compare(arguments);
        assert_eq!((code, counts(&report)[4]), (1, contradictions), "{arguments}");
        follow_whys(&shell, &report);
    }
    let gate = "irlog compare alias f.ll --rules adds.dl";
    assert_eq!(shell.error(&format!("{gate} > /dev/null")), "error: 1 query has contradictory answers\n");
    assert_eq!(shell.run(&format!("{gate} | true")).code, Some(1));
}

#[test]
fn rules_that_cannot_be_compared_are_refused_by_name() {
    let shell = Shell::with(&[
        ("f.ll", PLAIN),
        ("idle.dl", &rules(".decl mine(a: Inst)\n.output mine\nmine(a) :- load(a, _).")),
        ("arity.dl", &rules(".decl clobber(a: Inst)\nclobber(a) :- load(a, _).")),
        ("typo.dl", &rules("no_alias(a, b) :- lod(a, b).")),
    ]);
    for (arguments, message) in [
        ("alias --rules idle.dl", "idle.dl changes nothing that `compare alias` asks about"),
        (
            "memoryssa --rules arity.dl",
            "arity.dl:2: to be compared, `clobber` needs the columns (access: Inst, by: Clobber)",
        ),
        ("alias --rules idle.dl --relation mien", "there is no relation `mien`; did you mean `mine`?"),
        ("alias --rules typo.dl", "typo.dl:2:19"),
        ("alias --rules missing.dl", "cannot read missing.dl"),
        ("alias --against library", "add --rules or --relation"),
        ("alias --function g", "there is no function `g`"),
    ] {
        let said = shell.error(&format!("irlog compare {arguments} f.ll"));
        assert!(said.contains(message), "{arguments}: {said}");
    }
}

#[test]
fn each_module_is_compared_alone_and_the_result_does_not_depend_on_threads() {
    let shell = Shell::with(&[("a.ll", COUNTER), ("b.ll", COUNTER), ("far.ll", &far_apart(120))]);
    let [one, many] =
        [1, 5].map(|threads| shell.compare(&format!("memoryssa a.ll b.ll far.ll -j {threads}")).1);
    assert_eq!((counts(&one), &one["differences"]), (counts(&many), &many["differences"]));
    assert_eq!([&one["modules"][0]["same"], &one["modules"][1]["same"]], [4, 4]);
    assert_eq!(counts(&shell.compare("memoryssa a.ll far.ll --function count").1), [4, 0, 0, 0, 0]);
}

#[test]
fn what_is_left_out_is_counted() {
    let shell = Shell::with(&[("far.ll", &far_apart(120))]);
    let (_, few) = shell.compare("alias far.ll --max-queries 500");
    let asked = counts(&few)[0];
    assert!(asked <= 500 && asked + few["not_asked"].as_u64().unwrap() == 122 * 121 / 2, "{few}");
    let (_, brief) = shell.compare("memoryssa far.ll --show 1");
    assert_eq!([&brief["groups"][0]["count"], &brief["groups"][0]["shown"]], [21, 1]);
}

#[test]
fn llvm_running_out_of_time_is_a_result() {
    let shell = Shell::with(&[("far.ll", &far_apart(700))]);
    let (code, report) = shell.compare("alias far.ll --timeout 1us");
    assert_eq!((code, &report["llvm_failed"], counts(&report)), (0, &json!(702 * 701 / 2), [0; 5]));
    assert_eq!(
        report["failures"],
        json!([{"module": "far.ll", "function": "@big", "cause": "was stopped after 1us"}])
    );
}

#[test]
fn names_stay_text_on_a_terminal() {
    let shell = Shell::with(&[("a\x1b[31m.ll", &FLIP.replace("@main", "@\"m\\1B[2J, (\""))]);
    assert!(!shell.output("irlog compare memoryssa a*.ll").contains('\x1b'));
    follow_whys(&shell, &shell.compare("memoryssa a*.ll").1);
}

#[test]
fn address_spaces_are_finer_for_a_loaded_pointer_and_a_wrong_space_contradicts() {
    let wrong = ".include \"llvm.dl\"
        .decl address_space(pointer: Value, space: number)
        address_space(pointer, 3) :- argument(pointer, _, 0).";
    let shell = Shell::with(&[("k.ll", include_str!("../../examples/kernel.ll")), ("wrong.dl", wrong)]);
    let (code, report) = shell.compare("address-spaces k.ll");
    assert_eq!((code, report["same"].as_u64(), report["rules_finer"].as_u64()), (0, Some(2), Some(1)));
    let (code, report) = shell.compare("address-spaces k.ll --rules wrong.dl");
    assert_eq!((code, report["contradictory"].as_u64()), (1, Some(1)));
}
