//! `irlog opt`, and `irlog compare` of a pass.

use serde_json::json;

use crate::{ROOT, Shell};

const ALL: &str = "replace-alloca,simplify-values,rewrite-out-arguments,infer-address-spaces,mark-noclobber";

fn cases() -> Vec<String> {
    let files = std::fs::read_dir(format!("{ROOT}/tests/passes")).unwrap();
    files.map(|file| file.unwrap().path().display().to_string()).collect()
}

#[test]
fn each_pass_leaves_what_its_tests_say() {
    let shell = Shell::with(&[]);
    assert!(cases().len() > 5);
    for path in cases() {
        let text = std::fs::read_to_string(&path).unwrap();
        let option = |key: &str| text.lines().find_map(|line| line.strip_prefix(key)).unwrap_or_default();
        shell.output(&format!(
            "irlog opt -S {} '{path}' | opt-22 -S | FileCheck-22 '{path}' {}",
            option("; ARGS:"),
            option("; FILECHECK:")
        ));
    }
}

#[test]
fn a_pipeline_on_any_threads_or_in_a_session_gives_what_one_run_for_each_pass_does() {
    // A fact file makes the passes share a session.
    let rules = ".include \"edits.dl\"\n.decl unused(name: symbol)\n.input unused
        edit.erase(function) :- unused(name), symbol_name(function, name).";
    let shell = Shell::with(&[("with_facts.dl", rules), ("unused.facts", "")]);
    shell.output("for seed in 1 2 3; do llvm-stress-22 -seed $seed -size 300 -o $seed.ll; done");
    for path in cases().into_iter().chain((1..4).map(|seed| format!("{seed}.ll"))) {
        let separately: String =
            ALL.split(',').map(|pass| format!(" | irlog opt -S --passes={pass}")).collect();
        let normal = " | opt-22 -S | grep -v '; preds'";
        let expected = shell.output(&format!("cat '{path}'{separately}{normal}"));
        let [one, two] = [1, 2].map(|threads| {
            shell.output(&format!("irlog -j{threads} opt -S --passes={ALL} <'{path}' | tee out.ll"))
        });
        assert_eq!(one, two, "{path}");
        assert_eq!(shell.output(&format!("cat out.ll{normal}")), expected, "{path}");
        let in_session = format!("irlog opt -S --passes={ALL} --rules with_facts.dl <'{path}'{normal}");
        assert_eq!(shell.output(&in_session), expected, "{path}");
    }
}

const SUM: &str = "
    declare void @log(i32)
    define i32 @f(i32 %x, ptr %p) {
    entry:
      %a = add i32 %x, 1
      %b = mul i32 %a, 2
      call void @log(i32 %b)
      %c = load i32, ptr %p
      ret i32 %b
    }
    define i32 @g(i32 %x) {
      %b = mul i32 %x, 2
      ret i32 %b
    }";

fn with_rules(rules: &str) -> Shell {
    let prelude = ".include \"llvm.dl\"\n.decl is(inst: Inst, name: symbol)\nis(inst, name) :- name(inst, name), instruction(inst, _, _).\n";
    Shell::with(&[("m.ll", SUM), ("own.dl", &format!("{prelude}{rules}"))])
}

#[test]
fn a_rule_file_is_a_pass() {
    let shell = with_rules(
        r#"edit.replace_use(inst, 1, $Integer(3)) :- opcode(inst, "mul"), instruction(inst, _, _).
        edit.set_metadata(load, "range", "!{i32 0, i32 9}") :- load(load, _).
        edit.set_attribute(call, -2, "cold"), edit.set_attribute(call, 0, "noundef") :- call(call, _).
        edit.set_attribute(function, -1, "range(i32 0, 5)") :- symbol_name(function, "f")."#,
    );
    let ran = shell.run("irlog opt -S --rules own.dl --function f --remarks m.ll");
    for expected in [
        "define range(i32 0, 5) i32 @f(",
        "%b = mul i32 %a, 3",
        "@log(i32 noundef %b) #0",
        "!range !0",
        "mul i32 %x, 2",
        "{ cold }",
    ] {
        assert!(ran.out.contains(expected), "{expected}\n{}{}", ran.out, ran.err);
    }
    assert!(
        ran.err.contains("rules: done: @f:%b: replaced operand 1\n") && !ran.err.contains("@g"),
        "{}",
        ran.err
    );
}

/// The declaration of `@f`, and its attribute group, after `edits` to `declaration`. `f` is bound to the function.
fn edit_declaration(declaration: &str, edits: &str) -> String {
    let rules = format!(".include \"llvm.dl\"\n{edits} :- function(f).");
    Shell::with(&[("m.ll", declaration), ("own.dl", &rules)])
        .output("irlog opt -S --rules own.dl m.ll | grep '^declare\\|^attributes'")
}

#[test]
fn setting_an_attribute_keeps_the_stronger_promise() {
    for (existing, added, expected) in [
        ("memory(none)", "memory(read)", "memory(none)"),
        ("memory(argmem: readwrite)", "memory(read)", "memory(argmem: read)"),
        ("uwtable(sync)", "uwtable", "uwtable"),
    ] {
        assert_eq!(
            edit_declaration(
                &format!("declare void @f() {existing}"),
                &format!("edit.set_attribute(f, -2, \"{added}\")")
            ),
            format!("declare void @f() #0\nattributes #0 = {{ {expected} }}\n")
        );
    }
    for (existing, added, expected) in [
        ("ptr align 16", "align 4", "ptr align 16"),
        ("ptr dereferenceable(4)", "dereferenceable(8)", "ptr dereferenceable(8)"),
        ("ptr dereferenceable_or_null(8)", "dereferenceable_or_null(4)", "ptr dereferenceable_or_null(8)"),
        ("ptr captures(none)", "captures(address)", "ptr captures(none)"),
        ("ptr initializes((0, 4))", "initializes((8, 12))", "ptr initializes((0, 4), (8, 12))"),
        ("ptr readnone", "readonly", "ptr readnone"),
        ("ptr writeonly", "readonly", "ptr readnone"),
        ("i32 range(i32 0, 10)", "range(i32 5, 20)", "i32 range(i32 5, 10)"),
        ("float nofpclass(nan)", "nofpclass(inf)", "float nofpclass(nan inf)"),
    ] {
        assert_eq!(
            edit_declaration(
                &format!("declare void @f({existing})"),
                &format!("edit.set_attribute(f, 0, \"{added}\")")
            ),
            format!("declare void @f({expected})\n")
        );
    }
}

#[test]
fn removing_an_attribute_and_setting_it_weakens_it() {
    let edits = r#"edit.remove_attribute(f, -2, "memory"), edit.set_attribute(f, -2, "memory(read)")"#;
    assert!(edit_declaration("declare void @f() memory(none)", edits).ends_with("{ memory(read) }\n"));
}

#[test]
fn it_runs_where_the_list_says_and_again_while_it_asks() {
    let shell = with_rules("edit.replace_uses(x, $Integer(4)) :- argument(x, _, 0).");
    assert!(
        shell
            .output("irlog opt -S --rules own.dl --passes=rules,simplify-values m.ll")
            .contains("ret i32 10")
    );
    assert!(
        shell.output("irlog opt -S --rules own.dl --passes=simplify-values m.ll").contains("add i32 4, 1")
    );
    let counts_down = "edit.replace_use(a, 1, $Integer(n + 1)), edit.again() :- binary(a, \"add\", _, b), instruction(a, _, _), integer_value(b, n)";
    for passes in ["rules", "rules,mark-noclobber"] {
        let command = format!("irlog opt -S --rules own.dl --passes={passes} m.ll");
        assert!(
            with_rules(&format!("{counts_down}, !edit_round(3).")).output(&command).contains("add i32 %x, 4")
        );
        assert!(
            with_rules(&format!("{counts_down}."))
                .error(&command)
                .contains("still asks to run again after 100 rounds")
        );
    }
}

#[test]
fn a_wrong_edit_names_its_rule_and_leaves_the_file_whole() {
    for (rules, message) in [
        (
            "edit.replace_uses(a, $Integer(1)) :- is(a, \"@f:%a\").\nedit.replace_uses(a, $Zero()) :- is(a, \"@f:%a\").",
            "two edits conflict:\n  replace_uses(@f:%a, $Integer(1)), from the rule at own.dl:4\n  replace_uses(@f:%a, $Zero), from the rule at own.dl:5",
        ),
        (
            "edit.erase(c) :- is(c, \"@f:%c\").\nedit.erase(a) :- is(a, \"@f:%a\").",
            "erase in @f, from the rule at own.dl:5: what it erases is still used",
        ),
        (
            "edit.erase(c) :- call(c, _).\nedit.replace_use(a, 0, $Of(c)) :- is(a, \"@f:%a\"), is(c, \"@f:%c\").",
            "replace_use in @f, from the rule at own.dl:5: it leaves @f invalid: Instruction does not dominate all uses!",
        ),
        (
            "edit.erase(ret) :- return_value(ret, _).",
            "own.dl:4: it leaves @f invalid: Basic Block in function 'f' does not have terminator!",
        ),
        (
            "edit.replace_uses(a, $Of(b)), edit.replace_uses(b, $Of(a)) :- is(a, \"@f:%a\"), is(b, \"@f:%b\").",
            "own.dl:4: the replacements form a cycle",
        ),
        (
            "edit.replace_uses(a, $Of(b)) :- is(a, \"@f:%a\"), is(b, \"@g:%b\").",
            "own.dl:4: the new value is in another function",
        ),
        (
            "edit.replace_use(c, 0, $Integer(1)) :- load(c, _).",
            "own.dl:4: an integer cannot replace a value of another type",
        ),
        ("edit.replace_use(c, 7, $Zero()) :- load(c, _).", "own.dl:4: there is no such operand"),
        ("edit.retype_pointer(c, 1) :- load(c, _).", "own.dl:4: it needs a pointer"),
        ("edit.erase(type) :- integer_type(type, 32).", "own.dl:4: it names something that is no value"),
        ("edit.erase(x) :- argument(x, _, _).", "own.dl:4: an argument cannot be erased"),
        (
            "edit.erase(log) :- symbol_name(log, \"log\").",
            "erase in @log, from the rule at own.dl:4: what it erases is still used",
        ),
        (
            "edit.set_attribute(log, 0, \"nonnull\") :- symbol_name(log, \"log\").",
            "own.dl:4: it leaves the module invalid",
        ),
        (
            "edit.set_attribute(call, -2, \"chilly\") :- call(call, _).",
            "set_attribute in @f, from the rule at own.dl:4: expected",
        ),
        ("edit.clone_callee(call, \".2\") :- call(call, _).", "own.dl:4: what is copied has to be defined"),
        ("edit.return_instead(c, 0) :- load(c, _).", "own.dl:4: it applies only to a store"),
        ("", "own.dl derives no edit"),
    ] {
        let shell = with_rules(rules);
        let said = shell.error("irlog opt --rules own.dl m.ll -S -o m.ll");
        assert!(said.contains(message), "{rules}\n{said}");
        assert_eq!(shell.read("m.ll"), SUM);
    }
}

#[test]
fn a_wrong_name_gets_a_suggestion() {
    let shell = with_rules("");
    assert!(
        shell.error("irlog opt -S --passes=simplify-value m.ll").contains("did you mean `simplify-values`?")
    );
    assert!(
        shell
            .error("irlog opt -S --passes=simplify-values --function lug m.ll")
            .contains("no function `lug`")
    );
    assert!(shell.error("irlog opt -S --passes=rules m.ll").contains("add --rules"));
}

#[test]
fn remarks_give_source_locations_and_reasons() {
    let remarks = |pass: &str, file: &str| {
        Shell::with(&[])
            .run(&format!(
                "irlog opt --passes={pass} --remarks --disable-output '{ROOT}/tests/passes/{file}.ll'"
            ))
            .err
    };
    for (pass, file, expected) in [
        ("simplify-values", "debug_info", "f.c:2:7: simplify-values: done: @f:%three: replaced by 3\n"),
        ("simplify-values", "simplify_values", "declined: @unoptimised: the function is `optnone`\n"),
        (
            "replace-alloca",
            "replace_alloca",
            "declined: @less_aligned:%slot: the source is not known to be as aligned\n",
        ),
        (
            "rewrite-out-arguments",
            "out_arguments_conditions",
            "this follows the last store to @other_read_after:%o, and may read it\n",
        ),
        (
            "infer-address-spaces",
            "address_spaces_amdgpu",
            "the pointer stays flat: argument, at @assumed:%any\n",
        ),
        (
            "mark-noclobber",
            "noclobber",
            "declined: @after_store:%n: it may see a write by way of @after_store:%0#0\n",
        ),
    ] {
        assert!(remarks(pass, file).contains(expected), "{expected}\n{}", remarks(pass, file));
    }
}

#[test]
fn copies_of_functions_stay_within_their_budget() {
    let module = |size: usize| {
        format!(
            "target triple = \"amdgcn-amd-amdhsa\"
            define internal void @large(ptr %p) {{\n{} ret void\n}}
            define void @f(ptr addrspace(3) %shared, ptr %any) {{
              %flat = addrspacecast ptr addrspace(3) %shared to ptr
              call void @large(ptr %flat)
              call void @large(ptr %any)
              ret void
            }}",
            "store i8 0, ptr %p\n".repeat(size - 1)
        )
    };
    let run = |size: usize| {
        Shell::with(&[("m.ll", &module(size))])
            .run("irlog opt -S --passes=infer-address-spaces --remarks m.ll")
    };
    assert!(run(2000).out.contains("@large.as.3("));
    assert!(!run(2001).out.contains("@large.as.3(") && run(2001).err.contains("would exceed the budget"));
}

#[test]
fn a_slot_is_replaced_through_any_depth_of_pointers() {
    let steps: String = (0..20_000)
        .map(|n| format!("%p{} = getelementptr inbounds i8, ptr addrspace(5) %p{n}, i32 %i\n", n + 1))
        .collect();
    let ir = format!(
        "target triple = \"amdgcn-amd-amdhsa\"
        @text = addrspace(4) constant [2 x i8] c\"ok\"
        define i8 @f(i32 %i) {{
          %p0 = alloca [2 x i8], addrspace(5)
          call void @llvm.memcpy.p5.p4.i64(ptr addrspace(5) %p0, ptr addrspace(4) @text, i64 2, i1 false)
          {steps}
          %n = load i8, ptr addrspace(5) %p20000
          ret i8 %n
        }}"
    );
    let out = Shell::with(&[("m.ll", &ir)]).output("irlog opt -S --passes=replace-alloca m.ll");
    assert!(out.contains("load i8, ptr addrspace(4) %p20000") && !out.contains("= alloca"));
}

#[test]
fn a_comparison_says_which_side_fired_and_ignores_names() {
    let (shell, file) = (Shell::with(&[]), format!("'{ROOT}/tests/passes/out_arguments_conditions.ll'"));
    let (code, report) = shell.compare(&format!("rewrite-out-arguments {file}"));
    let function = |name: &str| {
        report["functions"].as_array().unwrap().iter().find(|it| it["function"] == name).unwrap()
    };
    let outcome = |name: &str| json!([function(name)["fired"], function(name)["same"]]);
    assert_eq!(code, 0);
    assert_eq!(
        ["@other_read_before", "@other_read_after", "@earlier_block"].map(outcome),
        [json!(["both", true]), json!(["llvm", false]), json!(["rules", false])]
    );
    assert_eq!(
        function("@earlier_block")["rules"],
        json!({"instructions": 6, "loads": 0, "stores": 1, "flat_accesses": 0})
    );
    assert!(
        function("@earlier_block")["difference"]
            .as_array()
            .unwrap()
            .contains(&json!("+  ret %earlier_block { i16 3 }"))
    );
    for pass in ALL.split(',') {
        let (_, report) = shell.compare(&format!("{pass} '{ROOT}'/tests/passes/{{replace_alloca,noclobber,address_spaces_amdgpu,out_arguments_conditions}}.ll"));
        let fired = |side: &str| report["both"].as_u64().unwrap() + report[side].as_u64().unwrap();
        assert!(fired("only_rules") > 0 && fired("only_llvm") > 0, "{pass}");
    }
    let (_, report) = shell.compare(&format!("mark-noclobber {file} --llvm-passes=nonesuch"));
    assert!(report["modules"][0]["llvm_failure"].as_str().unwrap().contains("nonesuch"));
}

#[test]
fn names_stay_text_in_the_reports_of_a_pass() {
    let shell =
        Shell::with(&[("m.ll", "define i32 @\"<b>\\1B\"() {\n%\"<i>\" = add i32 1, 1\nret i32 %\"<i>\"\n}")]);
    let page = shell.output("irlog compare simplify-values m.ll --llvm-passes=verify --format html");
    assert!(
        page.contains("&lt;b&gt;")
            && page.contains("&lt;i&gt;")
            && !page.contains("<b>")
            && !page.contains("<i>")
    );
    assert!(
        !shell
            .run("irlog opt --passes=simplify-values --remarks --disable-output m.ll")
            .err
            .contains('\u{1b}')
    );
}

#[test]
#[ignore = "needs clang-22 and csmith"]
fn random_programs_print_the_same_after_all_passes() {
    let summary = Shell::with(&[]).output(&format!("'{ROOT}/scripts/opt-csmith' 10"));
    assert!(summary.contains(" 0 of 20 modules wrong") && !summary.contains("after 0 edits"), "{summary}");
}

#[test]
#[ignore = "needs clang-22"]
fn exceptions_threads_and_longjmp_work_as_before_after_all_passes() {
    let shell = Shell::with(&[]);
    for options in ["-O2 -Xclang -disable-llvm-passes -g", "-O1 -g"] {
        shell.output(&format!("clang++-22 {options} -c -emit-llvm '{ROOT}/tests/cli/workout.cpp' -o p.bc"));
        assert_eq!(
            shell.output(&format!("irlog opt --passes={ALL} p.bc -o p.bc && clang++-22 p.bc -o p && ./p")),
            "45 4000 3 120\nbye\n"
        );
    }
}

#[test]
#[ignore = "needs clang-22"]
fn coroutines_and_odd_c_work_as_before_after_all_passes_and_refute_nothing() {
    let shell = Shell::with(&[]);
    for (source, printed) in
        [("coroutines.cpp' -std=c++20", "8 2 3 4 5\n"), ("odd.c'", "274 6 8 5395 55 42\n")]
    {
        shell.output(&format!(
            "clang-22 -O2 -Xclang -disable-llvm-passes -c -emit-llvm '{ROOT}/tests/cli/{source} -o - |
             opt-22 -passes='cgscc(inline,function(sroa))' -o p.bc"
        ));
        let after =
            shell.output(&format!("irlog opt --passes={ALL} p.bc -o q.bc && clang++-22 -O1 q.bc && ./a.out"));
        assert_eq!(after, printed);
        for subject in ["alias", "memoryssa", "memdep", "reachability", "potential-values"] {
            let ran = shell.run(&format!("irlog compare {subject} p.bc --run"));
            assert_eq!((ran.code, ran.err.as_str()), (Some(0), printed), "{subject}\n{}", ran.out);
        }
    }
}
