//! Bitcode that is read in pieces, and modules that are extracted on several threads.

use irlog::llvm::{Bodies, Source};
use irlog::{Analysis, Inputs, Module};

use crate::Shell;

/// Each function has what the pieces have to agree on: own globals, literals, types, metadata and a block's address.
fn module(functions: usize) -> String {
    let function = |n: usize| {
        let (next, tag) = ((n + 1) % functions, 2 + n % 2);
        format!(
            "@text{n} = private constant [2 x i8] c\"a\\00\"
            define internal void @f{n}(ptr %p, ptr %q) !kind !{tag} {{
              call void @llvm.experimental.noalias.scope.decl(metadata !{{!0}})
              store i32 {n}, ptr %p, !tbaa !2
              store i32 1, ptr %q, !tbaa !{tag}
              %x = load i32, ptr %p, !tbaa !2
              store {{ i32, i8 }} zeroinitializer, ptr @own
              call void @f{next}(ptr @text{n}, ptr null)
              br label %done
            done:
              ret void
            }}\n"
        )
    };
    String::from_iter((0..functions).map(function))
        + r#"
        @own = internal global { i32, i8 } zeroinitializer
        @label = global ptr blockaddress(@f1, %done)
        define void @0(ptr %p) { store i8 0, ptr %p  ret void }
        define void @main() { %a = alloca i32  call void @f0(ptr %a, ptr @own)  ret void }
        !0 = distinct !{!0, !1}
        !1 = distinct !{!1}
        !2 = !{!4, !4, i64 0}
        !3 = !{!5, !5, i64 0}
        !4 = !{!"int", !6}
        !5 = !{!"float", !6}
        !6 = !{!"root"}"#
}

#[test]
fn pieces_give_what_the_whole_module_does() {
    let whole = [Module::read("m", module(7).into(), None).unwrap()];
    let source = Source::new("m", whole[0].bitcode());
    let piece =
        |own| source.read_piece(&Bodies { takes: &|at, _| at % 3 == own, takes_referenced: false }).unwrap();
    let pieces = [2, 0, 1].map(piece);
    assert!(pieces.iter().all(Module::is_piece));
    let local = ["clobber", "no_alias", "store", "call", "function", "initializer", "address_taken_block"];
    for relation in
        local.into_iter().chain(["summary_clobber", "potential_value", "points_to", "may_call_later"])
    {
        let analysis = Analysis::query(relation).unwrap();
        let rows = |modules| analysis.run(&Inputs::new(modules)).unwrap().rows(relation).unwrap();
        assert!(!rows(&whole).is_empty(), "{relation}");
        assert_eq!(rows(&pieces), rows(&whole), "{relation}");
    }
}

#[test]
fn a_large_file_of_bitcode_gives_what_its_text_does() {
    let count =
        ".include \"llvm.dl\"\n.decl n(n: number)\n.output n\nn(n) :- n = count : { metadata_length(_, _) }.";
    let callee = ".include \"llvm.dl\"\n.decl marked(call: Inst)\n.output marked\nmarked(call) :- call(call, f), metadata(f, \"kind\", _).";
    let shell = Shell::with(&[("m.ll", &module(2000)), ("count.dl", count), ("callee.dl", callee)]);
    shell.output("irlog opt m.ll -o m.bc && test $(stat -c %s m.bc) -gt 200000");
    let commands =
        ["query clobber", "query operand", "query metadata", "query calls", "run count.dl", "run callee.dl"];
    for command in commands {
        for selection in ["", "--function f5", "--function 0 --function @f1"] {
            let [text, bitcode] =
                ["m.ll", "m.bc"].map(|file| shell.output(&format!("irlog {command} {file} -j3 {selection}")));
            assert!(!text.is_empty() && text == bitcode, "{command} {selection}");
        }
    }
}

/// With a function selected there is one reader, so the piece does not depend on the scheduling of threads.
#[test]
fn rules_that_could_compare_nodes_across_functions_get_the_whole_module() {
    let source = Source::new("m", Module::read("m", module(7).into(), None).unwrap().bitcode());
    let is_divided = |analysis: Result<Analysis, _>| {
        irlog::read_pieces(|| analysis, &source, &["f3".into()], 2).unwrap().1.unwrap()[0].is_piece()
    };
    assert!(is_divided(Analysis::query("store")));
    let shared = ".include \"llvm.dl\"\n.decl same(a: Inst, b: Inst)\n.output same
        same(a, b) :- call_argument(a, _, node), call_argument(b, _, node).";
    assert!(!is_divided(Analysis::from_text("same.dl", shared)));
}

#[test]
fn only_a_body_that_is_read_has_to_be_valid() {
    let invalid = "\ndefine i32 @bad() {\n  %a = add i32 %b, 1\n  %b = add i32 1, 1\n  ret i32 %a\n}\n";
    let shell = Shell::with(&[("m.ll", &(module(2000) + invalid))]);
    shell.output("llvm-as-22 -disable-verify m.ll");
    assert_eq!(shell.output("irlog query store m.bc --function 0"), "@0:%0#0\ti8 0\t@0:%p\n");
    for options in ["-j1", "-j3", "--function bad"] {
        assert!(
            shell.error(&format!("irlog query clobber m.bc {options}")).contains("m.bc: invalid IR: "),
            "{options}"
        );
    }
}

#[test]
fn many_files_give_the_same_on_any_number_of_threads() {
    let shell = Shell::with(&[]);
    (1..9).for_each(|n| {
        shell.write(
            &format!("{n}.ll"),
            module(2 * n).replace("@label = ", "@label = weak ").replace("void @main", "weak void @main"),
        )
    });
    for relation in ["clobber", "operand", "metadata", "calls"] {
        let [one, four] =
            [1, 4].map(|threads| shell.output(&format!("irlog query {relation} *.ll -j{threads}")));
        assert!(!one.is_empty() && one == four, "{relation}");
    }
}

/// Threads with no partition of their own share the rules of that one.
#[test]
fn one_large_function_gives_the_same_on_any_number_of_threads() {
    let step = |n: usize| {
        let (from, to) = (n * 7 % 10, n * 3 % 10);
        format!(
            "%a{n} = getelementptr i32, ptr %p, i64 {from}\n%v{n} = load i32, ptr %a{n}
             %b{n} = getelementptr i32, ptr %p, i64 {to}\nstore i32 %v{n}, ptr %b{n}\n"
        )
    };
    let body = String::from_iter((0..8000).map(step));
    let modules =
        [Module::read("m", format!("define void @f(ptr %p) {{\n{body}ret void\n}}").into(), None).unwrap()];
    for relation in ["clobber", "memdep"] {
        let analysis = Analysis::query(relation).unwrap();
        let [one, four] = [1, 4].map(|threads| {
            let options = irlog::engine::Options { threads, ..Default::default() };
            analysis.run(&Inputs { options, ..Inputs::new(&modules) }).unwrap().rows(relation).unwrap()
        });
        assert!(one.len() >= 16000 && one == four, "{relation}");
    }
}
