//! `irlog compare --run`: it refutes what is false, and nothing that is true.

use serde_json::{Value, json};

use crate::{ROOT, Shell};

/// Says that nothing writes what a load reads.
const NO_WRITES: &str = ".include \"llvm.dl\"
    .decl clobber(access: Inst, by: Clobber)
    clobber(load, function) :- load(load, _), instruction_function(load, function).";

/// Lets the walk pass any call.
const PURE_CALLS: &str = ".include \"llvm.dl\"\ncannot_write(call, _location) :- call(call, _).";

/// Says that differently named pointers never overlap.
const BY_NAME: &str = ".include \"llvm.dl\"
    .decl pointer(access: Inst, pointer: Value)
    pointer(access, pointer) :- load(access, pointer) ; store(access, _, pointer).
    no_alias(a, b) :- pointer(a, p), pointer(b, q), p != q.";

/// The facts, the exercised and the refuted.
fn checked(report: &Value, side: &str) -> [u64; 3] {
    ["facts", "exercised", "refuted"].map(|key| report["runs"][0][side][key].as_u64().unwrap())
}

fn run(ir: &str, arguments: &str) -> (i32, Value) {
    let files =
        [("p.ll", ir), ("no_writes.dl", NO_WRITES), ("pure_calls.dl", PURE_CALLS), ("by_name.dl", BY_NAME)];
    Shell::with(&files).compare(&format!("{arguments} p.ll --run"))
}

/// What the run observed, where it refutes exactly one fact of the rules and none of LLVM's.
#[track_caller]
fn refutation(ir: &str, arguments: &str) -> String {
    let subject = arguments.split(' ').next().unwrap();
    assert_eq!(run(ir, subject).0, 0, "the library is right");
    let (code, report) = run(ir, arguments);
    assert_eq!((code, checked(&report, "rules")[2], checked(&report, "llvm")[2]), (1, 1, 0), "{report:#}");
    report["refutations"][0]["observed"].as_str().unwrap().into()
}

#[test]
fn it_catches_llvm_where_a_select_flips_and_that_is_no_failure() {
    let (code, report) = run(include_str!("../../examples/flip.ll"), "memoryssa");
    assert_eq!((code, checked(&report, "rules"), checked(&report, "llvm")), (0, [1, 1, 0], [1, 1, 1]));
    assert_eq!(report["refutations"][0]["refuted"], json!(["llvm"]));
}

#[test]
fn a_thread_local_is_not_mistaken_for_freed_memory() {
    let ir = "
        @own = internal thread_local global [4096 x i64] zeroinitializer
        declare noalias ptr @malloc(i64) memory(inaccessiblemem: readwrite)
        declare void @free(ptr) memory(argmem: readwrite, inaccessiblemem: readwrite)
        define i32 @main() {
          %block = call ptr @malloc(i64 32776)
          call void @llvm.memset.p0.i64(ptr %block, i8 1, i64 32776, i1 false)
          call void @free(ptr %block)
          %status = load i32, ptr getelementptr (i8, ptr @own, i64 16384)
          ret i32 %status
        }";
    let (code, report) = run(ir, "memoryssa");
    assert_eq!((code, checked(&report, "rules")), (0, [1, 1, 0]));
}

/// `@f` is called with the same pointer twice.
fn twice(declarations: &str, body: &str) -> String {
    format!(
        "{declarations}
         @cell = global [8 x i32] zeroinitializer
         define void @f(ptr %p, ptr %q) {{
         entry:
           {body}
           ret void
         }}
         define i32 @main() {{
           call void @f(ptr @cell, ptr @cell)
           ret i32 0
         }}"
    )
}

#[test]
fn each_kind_of_write_refutes_a_false_clobber() {
    for write in [
        "store i32 0, ptr %q",
        "store i8 1, ptr getelementptr (i8, ptr @cell, i64 3)",
        "atomicrmw add ptr %q, i32 0 monotonic",
        "cmpxchg ptr %q, i32 0, i32 5 monotonic monotonic",
        "call void @llvm.memset.p0.i64(ptr %q, i8 0, i64 1, i1 false)",
    ] {
        let observed = refutation(
            &twice("", &format!("{write}\n%x = load i32, ptr %p")),
            "memoryssa --rules no_writes.dl",
        );
        assert!(observed.starts_with("it read a later write, by @f:%"), "{write}: {observed}");
    }
}

#[test]
fn writes_that_miss_or_do_not_happen_refute_nothing() {
    for write in [
        "store i32 1, ptr getelementptr (i8, ptr @cell, i64 4)",
        "cmpxchg ptr %q, i32 9, i32 5 monotonic monotonic",
        "call void @llvm.memset.p0.i64(ptr %q, i8 1, i64 0, i1 false)",
    ] {
        let (_, report) =
            run(&twice("", &format!("{write}\n%x = load i32, ptr %p")), "memoryssa --rules no_writes.dl");
        assert_eq!(checked(&report, "rules"), [1, 1, 0], "{write}");
    }
}

#[test]
fn writes_in_callees_and_in_the_c_library_are_seen() {
    let body = |call: &str| format!("store i32 1, ptr %p\n{call}\n%x = load i32, ptr %p");
    let own =
        twice("define void @g(ptr %p) { store i32 1, ptr %p  ret void }", &body("call void @g(ptr %q)"));
    for only in ["", "--function f"] {
        assert_eq!(
            refutation(&own, &format!("memoryssa --rules pure_calls.dl {only}")),
            "it read a later write, by @g:%0#0"
        );
    }
    let library = twice("declare void @bzero(ptr, i64)", &body("call void @bzero(ptr %q, i64 4)"));
    assert!(
        refutation(&library, "memoryssa --rules pure_calls.dl").ends_with("by code outside the program's IR")
    );
}

#[test]
fn overlaps_refute_a_false_no_alias() {
    let same = twice("", "store i32 1, ptr %q\n%x = load i32, ptr %p");
    assert_eq!(refutation(&same, "alias --rules by_name.dl"), "they had the same address");
    let wide = twice(
        "",
        "%r = getelementptr i8, ptr %q, i64 28\n%x = load <8 x i32>, ptr %p, align 4\nstore i8 1, ptr %r",
    );
    assert_eq!(refutation(&wide, "alias --rules by_name.dl"), "they overlapped in part");
    // Two reads may overlap under `noalias`.
    let (code, reads) =
        run(&twice("", "%x = load i32, ptr %p\n%y = load i32, ptr %q"), "alias --rules by_name.dl");
    assert_eq!((code, checked(&reads, "rules")), (0, [0, 0, 0]));
}

#[test]
fn one_overlap_in_a_long_loop_is_found() {
    let body = "br label %loop
        loop:
          %i = phi i64 [ 0, %entry ], [ %next, %loop ]
          %is_the_one = icmp eq i64 %i, 777
          %offset = select i1 %is_the_one, i64 13, i64 0
          %r = getelementptr i8, ptr %q, i64 %offset
          store i32 1, ptr %r, align 1
          %s = getelementptr i8, ptr %p, i64 16
          %x = load i32, ptr %s
          %next = add i64 %i, 1
          %more = icmp ult i64 %next, 1000
          br i1 %more, label %loop, label %done
        done:";
    assert!(refutation(&twice("", body), "alias --rules by_name.dl").ends_with("overlapped in part"));
}

#[test]
fn other_iterations_and_reused_memory_are_no_overlap() {
    let body = "br label %loop
        loop:
          %i = phi i64 [ 0, %entry ], [ %next, %loop ]
          %next = add nsw i64 %i, 1
          %here = getelementptr inbounds i32, ptr %p, i64 %i
          %there = getelementptr inbounds i32, ptr %p, i64 %next
          %x = load i32, ptr %here
          store i32 %x, ptr %there
          %more = icmp ult i64 %next, 7
          br i1 %more, label %loop, label %done
        done:
          %stack = call ptr @llvm.stacksave()
          %old = alloca i64
          store i64 1, ptr %old
          call void @llvm.stackrestore(ptr %stack)
          %new = alloca i64
          %y = load i64, ptr %new
          store i64 2, ptr %new";
    let (code, report) = run(&twice("", body), "alias");
    // All ten pairs but that of the loads are facts. The two of %old with %new never exist together.
    assert_eq!((code, checked(&report, "rules")), (0, [9, 7, 0]));
    assert_eq!(checked(&run(&twice("", body), "memoryssa").1, "llvm"), [2, 2, 0]);
}

#[test]
fn facts_that_never_run_are_not_exercised() {
    let body = "br i1 false, label %dead, label %done\ndead:\n%x = load i32, ptr %p\nbr label %done\ndone:\n%y = load i32, ptr %p";
    assert_eq!(checked(&run(&twice("", body), "memoryssa").1, "rules"), [2, 1, 0]);
}

#[test]
fn what_a_program_shows_before_it_crashes_or_hangs_counts() {
    let start = "store i32 1, ptr %q\n%x = load i32, ptr %p";
    for (ending, outcome) in [
        ("call void @exit(i32 3)", "exited with status 3"),
        ("call void @abort()", "crashed with signal: 6 (SIGABRT)"),
        ("call void @pause()", "was stopped after 5s"),
    ] {
        let ir = twice(
            "declare void @exit(i32)\ndeclare void @abort()\ndeclare void @pause()",
            &format!("{start}\n{ending}"),
        );
        let limit = if ending.contains("pause") { "--timeout 5" } else { "" };
        let (code, report) = run(&ir, &format!("memoryssa --rules no_writes.dl {limit}"));
        assert_eq!(
            (code, &report["runs"][0]["outcome"], checked(&report, "rules")),
            (1, &json!(outcome), [1, 1, 1])
        );
    }
}

const GREETS: &str = "
    declare i32 @puts(ptr)
    declare ptr @second(ptr)
    define i32 @main(i32 %count, ptr %arguments) {
      %word = call ptr @second(ptr %arguments)
      call i32 @puts(ptr %word)
      ret i32 0
    }";
const SECOND: &str = "define ptr @second(ptr %list) { %p = getelementptr ptr, ptr %list, i64 1  %x = load ptr, ptr %p  ret ptr %x }";

#[test]
fn only_the_flag_runs_a_program_and_its_output_stays_out_of_the_report() {
    let shell = Shell::with(&[("main.ll", GREETS), ("second.ll", SECOND)]);
    assert!(!shell.output("irlog compare memoryssa second.ll main.ll").contains("exited"));
    let ran = shell.run("irlog compare memoryssa second.ll main.ll --run --format json -- hello");
    assert_eq!((ran.code, ran.err.as_str()), (Some(0), "hello\n"));
    assert_eq!(checked(&serde_json::from_str(&ran.out).unwrap(), "rules"), [1, 1, 0]);
}

#[test]
fn a_program_that_cannot_run_is_a_failure_with_its_cause() {
    let shell = Shell::with(&[("main.ll", GREETS), ("second.ll", SECOND)]);
    for (arguments, message) in [
        ("second.ll", "no module defines `main`"),
        ("main.ll", "main.ll could not be started: Symbols not found: [ second ]"),
        ("main.ll second.ll --load ./nothing.so", "nothing.so"),
        ("main.ll --mtriple nvptx64", "main.ll is for nvptx64"),
    ] {
        let said = shell.error(&format!("irlog compare alias {arguments} --run"));
        assert!(said.contains(message), "{arguments}: {said}");
    }
}

#[test]
#[ignore = "needs clang-22"]
fn exceptions_threads_longjmp_and_the_heap_refute_nothing_that_is_true() {
    let shell = Shell::with(&[("no_writes.dl", NO_WRITES)]);
    for options in ["-O0", "-O2 -Xclang -disable-llvm-passes", "-O2 -g"] {
        shell.output(&format!("clang++-22 {options} -c -emit-llvm '{ROOT}/tests/cli/workout.cpp' -o p.bc"));
        for subject in ["alias", "memoryssa"] {
            let ran = shell.run(&format!("irlog compare {subject} p.bc --run --format json"));
            assert_eq!(
                (ran.code, ran.err.as_str()),
                (Some(0), "45 4000 3 120\nbye\n"),
                "{options}\n{}",
                ran.out
            );
            assert!(checked(&serde_json::from_str(&ran.out).unwrap(), "rules")[1] > 20);
        }
        assert!(checked(&shell.compare("memoryssa p.bc --run --rules no_writes.dl").1, "rules")[2] > 0);
    }
}

/// How many facts of `rules` a run of `examples/values.ll` refutes, where it refutes none of the library's.
fn refuted_in_values(subject: &str, rules: &str) -> u64 {
    let rules = format!(".include \"llvm.dl\"\n{rules}");
    let shell = Shell::with(&[("p.ll", include_str!("../../examples/values.ll")), ("wrong.dl", &rules)]);
    let (code, report) = shell.compare(&format!("{subject} p.ll --run"));
    assert!(code == 0 && checked(&report, "rules")[1] > 0, "{report:#}");
    let (code, report) = shell.compare(&format!("{subject} p.ll --run --rules wrong.dl"));
    assert_eq!((code, checked(&report, "llvm")[2]), (1, 0));
    checked(&report, "rules")[2]
}

#[test]
fn it_refutes_a_value_that_is_not_the_one_seen() {
    let rules = ".decl potential_value(value: Value, scope: symbol, potential: Potential)
        potential_value(select, \"program\", $Integer(8)) :- select(select, _, _, _).";
    assert_eq!(refuted_in_values("potential-values", rules), 1);
}

#[test]
fn it_refutes_a_dead_block_that_runs() {
    let rules = ".decl live_block(block: Block)\nlive_block(block) :- entry_block(block, _).";
    assert_eq!(refuted_in_values("potential-values", rules), 1);
}

#[test]
fn it_refutes_an_instruction_that_does_follow() {
    let rules = ".decl may_reach_in_call(from: Inst, to: Inst)
        may_reach_in_call(from, to) :- instruction(from, block, a), instruction(to, block, b), a < b.";
    // The three instructions of the entry, each before the four of `%quickly`.
    assert_eq!(refuted_in_values("reachability", rules), 12);
}

#[test]
fn it_refutes_a_dependence_beyond_the_last_writer() {
    let ir = twice("", "store i32 1, ptr %p\n store i32 2, ptr %q\n %x = load i32, ptr %p");
    let rules = ".include \"llvm.dl\"
        .decl memdep(access: Inst, kind: symbol, on: Dependence)
        memdep(load, \"Def\", store) :- load(load, pointer), store(store, _, pointer).";
    let shell = Shell::with(&[("p.ll", &ir), ("wrong.dl", rules)]);
    assert_eq!(shell.compare("memdep p.ll --run").0, 0);
    let (code, report) = shell.compare("memdep p.ll --run --rules wrong.dl");
    assert_eq!((code, checked(&report, "rules")[2]), (1, 1));
}

#[test]
fn a_sum_that_overflows_is_seen_as_it_wraps() {
    let ir = "define internal i32 @f(i32 %n) {\n %rest = sub nsw i32 2147483647, %n\n ret i32 0\n }
              define i32 @main() {\n %r = call i32 @f(i32 -1)\n ret i32 %r\n }";
    let (code, report) = run(ir, "potential-values");
    assert_eq!((code, checked(&report, "rules")), (0, [6, 6, 0]), "{report:#}");
}
