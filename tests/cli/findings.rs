//! How findings are shown, and what someone is told who passes something other than IR.

use crate::{COUNTER, ROOT, Shell};

const RULES: &str = r#"
.include "llvm.dl"
finding("reads", load, "a [load] {here}\x1b") :- load(load, _).
finding_step("reads", load, 0, pointer, "from here") :- load(load, pointer).
"#;

const SOURCE: &str = "int get(int *p) {\n\t/* é */ return *p;\n}\n";

pub const IR: &str = r#"
define i32 @get(ptr %p) !dbg !3 {
  %x = load i32, ptr %p, !dbg !4
  ret i32 %x
}
!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2}
!0 = distinct !DICompileUnit(language: DW_LANG_C11, file: !1, emissionKind: FullDebug)
!1 = !DIFile(filename: "my file.c", directory: "")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = distinct !DISubprogram(name: "get", file: !1, line: 1, spFlags: DISPFlagDefinition, unit: !0)
!4 = !DILocation(line: 2, column: 18, scope: !3)
"#;

fn shell() -> Shell {
    let rules = RULES.replace("\\x1b", "\x1b");
    Shell::with(&[("r.dl", &rules), ("my file.c", SOURCE), ("m.ll", IR), ("counter.ll", COUNTER)])
}

#[test]
fn a_users_findings_read_the_same_in_run_and_scan() {
    let expected = "\
my file.c:2:18: warning: a [load] {here}\\u{1b} [reads]
    2 |     /* é */ return *p;
      |                    ^
my file.c:1: note: from here
    1 | int get(int *p) {
";
    let shell = shell();
    assert_eq!(shell.output("irlog run r.dl m.ll"), expected);
    assert_eq!(shell.output("irlog scan --rules r.dl m.ll"), expected);
    shell.write("my file.c", format!("\u{feff}{}", SOURCE.replace('\n', "\r\n")));
    assert_eq!(shell.output("irlog run r.dl m.ll"), expected);
    assert!(shell.output("irlog run r.dl m.ll --format tsv").starts_with("finding\treads\t@get:%x\t"));
}

#[test]
fn without_debug_info_a_finding_shows_the_ir() {
    let shown = shell().output("irlog run r.dl counter.ll");
    assert!(shown.starts_with("counter.ll: @count:%sum: warning: a [load]"), "{shown}");
    assert!(shown.contains("\n      | %sum = load i32, ptr %total, align 4\n"), "{shown}");
}

#[test]
fn scan_selects_checks_and_may_fail_on_a_warning() {
    let shell = shell();
    assert_eq!(shell.run("irlog scan --rules r.dl m.ll --deny-warnings").code, Some(1));
    assert_eq!(shell.output("irlog scan --rules r.dl m.ll --deny-warnings --checks double-free"), "");
    assert!(shell.error("irlog scan m.ll --checks double-fee").contains("did you mean `double-free`?"));
}

#[test]
fn a_relation_of_ones_own_may_be_called_finding() {
    let shell = shell();
    shell.write(
        "own.dl",
        ".include \"llvm.dl\"\n.decl finding(load: Inst) .output finding\nfinding(x) :- load(x, _).",
    );
    assert_eq!(shell.output("irlog run own.dl m.ll"), "@get:%x\n");
}

#[test]
fn sarif_has_the_place_the_path_and_inert_text() {
    let log: serde_json::Value =
        serde_json::from_str(&shell().output("irlog run r.dl m.ll --format sarif")).unwrap();
    let result = &log["runs"][0]["results"][0];
    assert_eq!(result["message"]["text"], "a \\[load\\] {{here}}\x1b");
    assert_eq!(
        result["locations"][0]["physicalLocation"],
        serde_json::json!({"artifactLocation": {"uri": "my%20file.c"}, "region": {"startLine": 2, "startColumn": 17}})
    );
    assert_eq!(result["codeFlows"][0]["threadFlows"][0]["locations"].as_array().unwrap().len(), 2);
}

#[test]
#[ignore = "needs clang-22, jq and python3-jsonschema"]
fn sarif_is_valid_against_its_schema() {
    let shell = shell();
    let manifest = shell.output(&format!(
        "cargo metadata -q --format-version 1 --manifest-path '{ROOT}/Cargo.toml' | jq -j '.packages[] | select(.name == \"serde-sarif\").manifest_path'"
    ));
    let validate = format!(
        "/usr/bin/python3 -W ignore -m jsonschema -i log.json '{}'",
        manifest.replace("Cargo.toml", "src/schema.json")
    );
    shell.output(&format!(
        "clang-22 -O1 -g -w -c -emit-llvm '{ROOT}'/tests/checks/{{helpers,untrusted_input,use_after_free}}.c"
    ));
    for arguments in ["*.bc", "--rules r.dl m.ll counter.ll", "counter.ll"] {
        shell.output(&format!("irlog scan {arguments} --format sarif > log.json && {validate}"));
    }
    assert_eq!(shell.run(&format!("sed -i 's/\"warning\"/\"grave\"/' log.json && {validate}")).code, Some(1));
}

#[test]
fn a_source_or_an_object_file_gets_the_command_that_makes_ir() {
    let shell = shell();
    let said = shell.error("irlog scan 'my file.c'");
    assert!(said.contains("clang-22 -g -c -emit-llvm 'my file.c' -o 'my file.bc'"), "{said}");
    assert!(
        shell
            .error("llc-22 -filetype=obj counter.ll -o a.o && irlog query clobber a.o")
            .contains("a.o is compiled code, not LLVM IR")
    );
    // `clang -flto` writes bitcode under that name.
    assert_eq!(shell.output("irlog opt counter.ll -o lto.o && irlog scan lto.o"), "");
}
