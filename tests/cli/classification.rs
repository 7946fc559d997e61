//! Every opcode, constant kind and attribute in LLVM's headers is either modelled or explicitly conservative.

use std::collections::BTreeSet;

use crate::Shell;

/// The first group of each match of `pattern` in the header `llvm/IR/{file_name}`.
fn find_in_header(file_name: &str, pattern: &str) -> BTreeSet<String> {
    let header =
        Shell::with(&[]).output(&format!("cat \"$(llvm-config-22 --includedir)/llvm/IR/{file_name}\""));
    regex::Regex::new(pattern).unwrap().captures_iter(&header).map(|found| found[1].to_owned()).collect()
}

/// The first column of `relation` for `module`.
fn query_keys(relation: &str, module: &str) -> BTreeSet<String> {
    let rows = Shell::with(&[("m.ll", module)]).output(&format!("irlog query {relation} m.ll"));
    rows.lines().map(|row| row.split('\t').next().unwrap().to_owned()).collect()
}

const MINIMAL_MODULE: &str = "declare void @f()";

#[test]
fn every_opcode_has_a_class() {
    let keywords = find_in_header("Instruction.def", r"(?m)^HANDLE_\w+_INST *\( *\d+, *(\w+)")
        .into_iter()
        .filter(|name| !name.starts_with("UserOp"))
        .map(|name| name.to_lowercase().replace("atomiccmpxchg", "cmpxchg").replace("vaarg", "va_arg"));
    assert_eq!(query_keys("opcode_class", MINIMAL_MODULE), keywords.collect());
}

#[test]
fn every_attribute_has_a_class() {
    let expected =
        find_in_header("Attributes.inc", r"(?m)^ATTRIBUTE_(?:ENUM|STRBOOL|COMPLEXSTR)\(\w+, *([\w-]+)\)");
    assert_eq!(query_keys("attribute_class", MINIMAL_MODULE), expected);
}

#[test]
fn a_function_with_an_opaque_attribute_has_no_summary() {
    let module = r#"
        define void @plain() cold "no-jump-tables"="true" { unreachable }
        define void @naked() naked { unreachable }
        define void @patchable() hybrid_patchable { unreachable }
        define void @replaceable() "loader-replaceable" { unreachable }
        define void @hot_patched() "marked_for_windows_hot_patching" { unreachable }"#;
    for relation in ["summarised", "has_known_body"] {
        assert_eq!(query_keys(relation, module), ["@plain".to_owned()].into(), "{relation}");
    }
}

/// LLVM's class, the `constant_kind`, whether it is `never_poison`, and an example. A constant with operands has `@target`
/// or `@state` among them.
const CONSTANTS: [(&str, &str, bool, &str); 22] = [
    ("UndefValue", "undef", true, "i32 undef"),
    ("PoisonValue", "poison", false, "i32 poison"),
    ("ConstantAggregateZero", "zeroinitializer", true, "[2 x i32] zeroinitializer"),
    ("ConstantDataArray", "data", true, "[2 x i32] [i32 1, i32 2]"),
    ("ConstantDataVector", "data", true, "<2 x i32> <i32 1, i32 2>"),
    ("ConstantInt", "integer", true, "i32 7"),
    ("ConstantFP", "float", true, "float 1.000000e+00"),
    ("ConstantTargetNone", "other", false, "target(\"spirv.Event\") zeroinitializer"),
    ("ConstantPointerNull", "null", true, "ptr null"),
    ("ConstantTokenNone", "other", false, "token none"),
    ("ConstantArray", "aggregate", true, "[2 x ptr] [ptr @target, ptr @state]"),
    ("ConstantStruct", "aggregate", true, "{ ptr, ptr } { ptr @target, ptr @state }"),
    ("ConstantVector", "aggregate", true, "<2 x ptr> <ptr @target, ptr @state>"),
    ("Function", "function", true, "ptr @target"),
    ("GlobalAlias", "alias", true, "ptr @alias"),
    ("GlobalIFunc", "ifunc", true, "ptr @ifunc"),
    ("GlobalVariable", "variable", true, "ptr @state"),
    ("BlockAddress", "blockaddress", true, "ptr blockaddress(@f, %done)"),
    ("ConstantExpr", "expression", true, "i64 ptrtoint (ptr @state to i64)"),
    ("DSOLocalEquivalent", "other", false, "ptr dso_local_equivalent @target"),
    ("NoCFIValue", "other", false, "ptr no_cfi @target"),
    ("ConstantPtrAuth", "other", false, "ptr ptrauth (ptr @target, i32 0, i64 0, ptr @state)"),
];

#[test]
fn every_constant_kind_has_an_example() {
    let pattern = r"(?m)^HANDLE_(?:CONSTANT|CONSTANT_EXCLUDE_LLVM_C_API|GLOBAL_VALUE)\((\w+)\)";
    let listed: BTreeSet<String> = CONSTANTS.iter().map(|example| example.0.to_owned()).collect();
    assert_eq!(listed, find_in_header("Value.def", pattern));
}

#[test]
fn a_global_escapes_through_every_kind_of_constant() {
    for (class, kind, is_never_poison, constant) in CONSTANTS {
        let name =
            constant.strip_prefix("ptr @").map_or(format!("{constant:?}"), |global| format!("@{global}"));
        let expect = |holds: bool| if holds { "HOLDS" } else { "ABSENT" };
        let module = format!(
            "; HOLDS: constant_kind({name}, \"{kind}\")
            ; {}: never_poison({name})
            ; {}: has_unknown_callers(@target)
            ; {}: tracked_object(@state)
            @state = internal global i32 0
            @alias = alias void (), ptr @f
            @ifunc = ifunc void (), ptr @resolve
            define ptr @resolve() {{ ret ptr null }}
            define internal void @target() {{ ret void }}
            declare void @sink()
            define void @f() {{
              call void @sink() [ \"unknown\"({constant}) ]
              br label %done
            done:
              ret void
            }}",
            expect(is_never_poison),
            expect(constant.contains("@target")),
            expect(!constant.contains("@state")),
        );
        let result = Shell::with(&[("m.ll", &module)]).run("irlog test m.ll");
        assert_eq!(result.code, Some(0), "{class}\n{}{}", result.out, result.err);
    }
}
