//! Points-to on generated IR: saturation, and a table of the opcodes and constants that can carry a pointer.

use crate::Shell;

/// `count` globals go through one function, and a pointer that is loaded from its result is stored through.
fn module(count: usize) -> String {
    let globals = (0..count).map(|n| format!("@g{n} = internal global ptr null\n"));
    let calls = (0..count).map(|n| format!("call void @put(ptr @g{n})\n"));
    format!(
        "{}@stored = internal global i32 0\n@apart = internal global i32 0\n@holder = internal global ptr @apart
         define internal void @put(ptr %p) {{\n store ptr @stored, ptr %p\n ret void\n }}
         define internal void @all() {{\n{} %first = load ptr, ptr @g0\n %other = load ptr, ptr @holder\n ret void\n }}",
        String::from_iter(globals),
        String::from_iter(calls)
    )
}

#[test]
fn a_pointer_with_many_targets_stands_for_them_all_on_either_engine() {
    let shell = Shell::with(&[("few.ll", &module(15)), ("many.ll", &module(400))]);
    let query = |relation: &str, rest: &str| shell.output(&format!("irlog query {relation} {rest}"));
    assert_eq!(query("saturated_pointer", "few.ll"), "");
    assert!(query("points_to", "few.ll").contains("@all:%first\t@stored\t0\n"));
    assert_eq!(query("points_outside", "many.ll"), "@put:%p\n@all:%first\n");
    let escaped = query("escaped_object", "many.ll");
    assert!(escaped.lines().count() == 401 && escaped.contains("@stored\n"));
    let targets = query("points_to", "many.ll");
    assert!(targets.contains("@all:%other\t@apart\t0\n") && !targets.contains("@put:%p"));
    assert_eq!(targets, query("points_to", "many.ll --engine dataflow"));
}

/// How the solution accounts for a pointer to `@target` after an operation has carried it.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Coverage {
    /// `points_to` lists `@target`, which does not escape.
    Followed,
    /// `points_to` lists `@target`, which also escapes.
    Exposed,
    /// The pointer `points_outside`, and `@target` is an `escaped_object`.
    Escaped,
    /// The operation passes on none of the pointer's bytes.
    Dropped,
}
use Coverage::{Dropped, Escaped, Exposed, Followed};

/// Defines a function for each case, with its own `@target`, and asserts the coverage of `%result`.
///
/// The instructions of a case may use `%address`, `%byte` and `%real`, which hold bytes of the address of `@target`.
/// They leave a value in `%slot`, from which `%result` is loaded. An `inttoptr` would expose every address.
#[track_caller]
fn check_coverage(cases: &[(String, Coverage)]) {
    let mut module = String::from("declare i32 @personality(...)\ndeclare void @external()\n");
    for (index, (instructions, _)) in cases.iter().enumerate() {
        let function = format!(
            "@target = internal global [4 x i64] zeroinitializer
             define internal void @case{index}(i1 %condition, i64 %number) personality ptr @personality {{
             entry:
               %slot = alloca [4 x ptr]
               %source = alloca [4 x ptr]
               store ptr @target, ptr %source
               %address = ptrtoint ptr @target to i64
               %byte = load i8, ptr %source
               %real = load double, ptr %source
               {instructions}
               %result = load ptr, ptr %slot
               ret void
             }}\n"
        );
        module += &function.replace("@target", &format!("@target{index}"));
    }
    let shell = Shell::with(&[("cases.ll", &module)]);
    let [targets, outside, escaped] = ["points_to", "points_outside", "escaped_object"]
        .map(|relation| shell.output(&format!("irlog query {relation} cases.ll")));
    for (index, (instructions, expected)) in cases.iter().enumerate() {
        let (result, target) = (format!("@case{index}:%result"), format!("@target{index}"));
        let is_listed = targets.contains(&format!("{result}\t{target}\t"));
        let is_outside = outside.lines().any(|line| line == result);
        let actual = match (is_listed, is_outside, escaped.lines().any(|line| line == target)) {
            (true, _, false) => Some(Followed),
            (_, true, true) => Some(Escaped),
            (true, false, true) => Some(Exposed),
            (false, false, false) => Some(Dropped),
            _ => None,
        };
        assert_eq!(actual, Some(*expected), "{instructions}");
    }
}

/// Instructions that evaluate `steps` as `%0`, `%1` and so on, and store the last, of `result_type`, in `%slot`.
fn store_last_step(steps: &[&str], result_type: &str) -> String {
    let lines = steps.iter().enumerate().map(|(index, step)| format!("%{index} = {step}\n"));
    format!("{}store {result_type} %{}, ptr %slot", String::from_iter(lines), steps.len() - 1)
}

#[test]
fn arithmetic_on_an_address_is_followed_or_escapes() {
    let mut cases = Vec::new();
    for (opcodes, wide_coverage) in
        [("add sub mul udiv and or xor shl lshr ashr", Followed), ("sdiv urem srem", Escaped)]
    {
        for opcode in opcodes.split(' ') {
            for operands in ["%address, %number", "%number, %address"] {
                cases.push((store_last_step(&[&format!("{opcode} i64 {operands}")], "i64"), wide_coverage));
            }
            cases.push((store_last_step(&[&format!("{opcode} i8 %byte, 1")], "i8"), Escaped));
        }
    }
    for opcode in ["fadd", "fsub", "fmul", "fdiv", "frem"] {
        cases.push((store_last_step(&[&format!("{opcode} double %real, 1.0")], "double"), Escaped));
    }
    check_coverage(&cases);
}

#[test]
fn each_opcode_that_yields_a_value_passes_on_its_pointers() {
    let cases: &[(&[&str], &str, Coverage)] = &[
        (&["getelementptr i8, ptr @target, i64 %number"], "ptr", Followed),
        (&["getelementptr i8, ptr @target, <2 x i64> <i64 0, i64 8>"], "<2 x ptr>", Followed),
        (&["bitcast i64 %address to double"], "double", Followed),
        (&["addrspacecast ptr @target to ptr addrspace(1)"], "ptr addrspace(1)", Followed),
        (&["zext i64 %address to i128", "trunc i128 %0 to i64"], "i64", Followed),
        (&["sext i8 %byte to i32", "trunc i32 %0 to i8"], "i8", Followed),
        (&["trunc i64 %address to i32"], "i32", Escaped),
        (&["ptrtoint ptr @target to i32"], "i32", Exposed),
        (&["ptrtoaddr ptr @target to i64"], "i64", Escaped),
        (&["fneg double %real"], "double", Escaped),
        (&["uitofp i64 %address to double"], "double", Escaped),
        (&["sitofp i64 %address to double"], "double", Escaped),
        (&["fptoui double %real to i64"], "i64", Escaped),
        (&["fptosi double %real to i64"], "i64", Escaped),
        (&["fpext double %real to fp128"], "fp128", Escaped),
        (&["fptrunc double %real to float"], "float", Escaped),
        (&["freeze ptr @target"], "ptr", Followed),
        (&["select i1 %condition, i64 0, i64 %address"], "i64", Followed),
        (&["insertvalue { ptr } poison, ptr @target, 0", "extractvalue { ptr } %0, 0"], "ptr", Followed),
        (
            &[
                "insertelement <2 x ptr> poison, ptr @target, i32 0",
                "shufflevector <2 x ptr> %0, <2 x ptr> poison, <2 x i32> zeroinitializer",
                "extractelement <2 x ptr> %1, i32 1",
            ],
            "ptr",
            Followed,
        ),
        (&["atomicrmw xchg ptr %source, ptr null seq_cst"], "ptr", Followed),
        (&["atomicrmw add ptr %source, i64 8 seq_cst"], "i64", Followed),
        (&["cmpxchg ptr %source, ptr null, ptr null seq_cst seq_cst"], "{ ptr, i1 }", Followed),
        (&["va_arg ptr %source, ptr"], "ptr", Followed),
        (&["icmp eq i64 %address, %number"], "i1", Dropped),
        (&["fcmp oeq double %real, 0.0"], "i1", Dropped),
        (&["call ptr asm \"\", \"=r,0\"(ptr @target)"], "ptr", Escaped),
        (&["call i8 asm \"\", \"=r,0\"(i8 %byte)"], "i8", Escaped),
        (&["call ptr @llvm.ptrmask.p0.i64(ptr @target, i64 -8)"], "ptr", Followed),
        (&["call i64 @llvm.bswap.i64(i64 %address)"], "i64", Followed),
        (&["call i8 @llvm.bitreverse.i8(i8 %byte)"], "i8", Escaped),
        (&["call i64 @llvm.expect.i64(i64 %address, i64 0)"], "i64", Followed),
        (&["call i64 @llvm.objectsize.i64.p0(ptr @target, i1 false, i1 false, i1 false)"], "i64", Dropped),
        (&["call i64 @llvm.ptrauth.sign(i64 %address, i32 0, i64 0)"], "i64", Escaped),
        (&["call ptr @llvm.load.relative.i32(ptr @target, i32 0)"], "ptr", Escaped),
        (&["call ptr @llvm.thread.pointer.p0() [ \"tag\"(ptr @target) ]"], "ptr", Escaped),
    ];
    let cases =
        cases.iter().map(|(steps, result_type, coverage)| (store_last_step(steps, result_type), *coverage));
    check_coverage(&Vec::from_iter(cases));
}

#[test]
fn each_control_flow_opcode_passes_on_its_pointers() {
    let invoke = "invoke void @external() to label %done unwind label %pad\npad:";
    let cases = [
        ("br label %next\nnext:\n%0 = phi i64 [ %address, %entry ]\nstore i64 %0, ptr %slot".to_owned(), Followed),
        (
            "%0 = callbr ptr asm \"\", \"=r,0\"(ptr @target) to label %next []
             next:\nstore ptr %0, ptr %slot".to_owned(),
            Escaped,
        ),
        (
            format!("{invoke}\n%0 = landingpad ptr cleanup\nstore ptr %0, ptr %slot\nresume ptr @target\ndone:"),
            Escaped,
        ),
        (
            format!("{invoke}\n%0 = landingpad ptr catch ptr @target\nstore ptr %0, ptr %slot\nbr label %done\ndone:"),
            Escaped,
        ),
        (
            format!(
                "{invoke}\n%0 = catchswitch within none [label %catch] unwind to caller
                 catch:\n%1 = catchpad within %0 [ptr @target, ptr %slot]\ncatchret from %1 to label %done\ndone:"
            ),
            Escaped,
        ),
        (
            format!("{invoke}\n%0 = cleanuppad within none [ptr @target, ptr %slot]
                 cleanupret from %0 unwind to caller\ndone:"),
            Escaped,
        ),
    ];
    check_coverage(&cases);
}

#[test]
fn each_constant_kind_passes_on_its_pointers() {
    let constants = [
        ("ptr @target", Followed),
        ("ptr getelementptr (i8, ptr @target, i64 8)", Followed),
        ("ptr addrspace(1) addrspacecast (ptr @target to ptr addrspace(1))", Followed),
        ("{ ptr, i8 } { ptr @target, i8 0 }", Followed),
        ("[1 x ptr] [ptr @target]", Followed),
        ("<2 x ptr> <ptr @target, ptr null>", Followed),
        ("i64 ptrtoint (ptr @target to i64)", Exposed),
        ("i32 trunc (i64 add (i64 ptrtoint (ptr @target to i64), i64 8) to i32)", Escaped),
        ("i64 ptrtoaddr (ptr @target to i64)", Escaped),
        ("ptr inttoptr (i64 add (i64 ptrtoint (ptr @target to i64), i64 8) to ptr)", Escaped),
        ("ptr ptrauth (ptr @target, i32 0)", Escaped),
        ("ptr ptrauth (ptr null, i32 0, i64 0, ptr @target)", Escaped),
        ("ptr no_cfi @target", Escaped),
        ("ptr null", Dropped),
        ("ptr poison", Dropped),
        ("i64 7", Dropped),
        ("[2 x i32] [i32 1, i32 2]", Dropped),
    ];
    check_coverage(&constants.map(|(constant, coverage)| (format!("store {constant}, ptr %slot"), coverage)));
}
