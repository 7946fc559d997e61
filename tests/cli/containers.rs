//! Each kind of input gives the tuples of the plain bitcode in it.

use crate::Shell;

const MAIN: &str = "int twice(int n);\nint total;\nint main(void) { total = twice(2); return total; }\n";
const TWICE: &str = "int twice(int n) { int sum = n + n; return sum; }\n";

/// Has `main.c` and `twice.c`, and the bitcode of each.
fn create_shell() -> Shell {
    let shell = Shell::with(&[("main.c", MAIN), ("twice.c", TWICE)]);
    shell.output("clang-22 -c -emit-llvm main.c twice.c");
    shell
}

/// Runs `prepare`, and compares whole-program results for `inputs` with those for the plain files.
#[track_caller]
fn check_inputs(prepare: &str, inputs: &str) {
    let shell = create_shell();
    let query = |inputs: &str| shell.output(&format!("irlog query potential_value {inputs} | sort"));
    let expected = query("main.bc twice.bc");
    assert!(expected.contains("@main:%2\tprogram\t$Of(@twice:"), "{expected}");
    shell.output(prepare);
    assert_eq!(query(inputs), expected);
}

#[test]
fn static_and_thin_archives_are_read() {
    check_inputs("llvm-ar-22 rc all.a main.bc twice.bc", "all.a");
    check_inputs("mkdir lib && llvm-ar-22 rc --thin lib/all.a main.bc twice.bc", "lib/all.a");
    check_inputs("llvm-ar-22 rc --format=darwin part.a twice.bc", "main.bc part.a");
}

#[test]
fn bitcode_is_found_in_objects_and_executables() {
    check_inputs("clang-22 -c -fembed-bitcode main.c twice.c", "main.o twice.o");
    check_inputs(
        "clang-22 -c -fembed-bitcode main.c twice.c && clang-22 main.o twice.o -o program",
        "program",
    );
    check_inputs("clang-22 -c -flto -ffat-lto-objects main.c twice.c && ar rc fat.a twice.o", "main.o fat.a");
}

#[test]
fn a_file_may_have_several_modules() {
    check_inputs("llvm-cat-22 -b main.bc twice.bc -o both.bc", "both.bc");
    let source = "struct Shape { virtual int sides(); };\nint Shape::sides() { return 3; }\n\
                  int count(Shape *shape) { return shape->sides(); }";
    let shell = Shell::with(&[("shape.cpp", source)]);
    let compile = "clang++-22 -c -flto=thin -fwhole-program-vtables -fvisibility=hidden shape.cpp";
    shell.output(&format!(
        "{compile} -fsplit-lto-unit -o split.o && {compile} -fno-split-lto-unit -o whole.o"
    ));
    assert!(shell.output("irlog query global_module split.o").contains("\tsplit.o(2)\t"));
    let query = |file: &str| {
        shell.output(&format!("irlog query clobber {file} && irlog query initializer {file} | sort"))
    };
    assert_eq!(query("split.o"), query("whole.o"));
}

#[test]
fn directories_and_response_files_are_expanded() {
    check_inputs(
        "mkdir -p ir/deep ir/.hidden && cp main.bc main.c ir && cp twice.bc ir/deep && echo x >ir/.hidden/x.ll",
        "ir",
    );
    let write_lists = r#"cp twice.bc 'two words.bc' && printf '\357\273\277main.bc\r\n\r\n@inner\r\n' >outer &&
        echo '"two words.bc"' >inner"#;
    check_inputs(write_lists, "@outer");
}

#[test]
fn a_file_that_is_named_twice_counts_once() {
    check_inputs("ln -s twice.bc link.bc", "main.bc twice.bc ./twice.bc link.bc");
    check_inputs(
        "llvm-ar-22 rc --thin thin.a twice.bc && llvm-ar-22 rc all.a main.bc twice.bc",
        "thin.a . main.bc",
    );
}

#[test]
fn code_without_bitcode_is_reported() {
    let shell = create_shell();
    shell.output("clang-22 -c twice.c && llvm-ar-22 rc mixed.a main.bc twice.o && mkdir empty && touch none");
    let mixed = shell.run("irlog query defined mixed.a");
    assert_eq!((mixed.code, mixed.out.as_str()), (Some(0), "@total\n@main\n"));
    assert!(mixed.err.contains("no bitcode in 1 of its members, such as mixed.a(twice.o)"), "{}", mixed.err);
    shell.output("llvm-ar-22 rc --thin thin.a twice.bc && rm twice.bc && head -c 300 mixed.a >cut.a");
    for (input, expected) in [
        ("twice.o", "twice.o is compiled code, not LLVM IR"),
        ("empty", "empty has no .bc or .ll file"),
        ("@none", "the response file none names no input"),
        ("@missing", "cannot read @missing"),
        ("thin.a", "twice.bc"),
        ("cut.a", "cut.a: "),
    ] {
        let message = shell.error(&format!("irlog query defined {input}"));
        assert!(message.contains(expected), "{input}: {message}");
    }
}

#[test]
fn every_command_takes_an_archive() {
    let shell = create_shell();
    shell.write("calls.dl", ".include \"llvm.dl\"\n.output calls");
    shell.output("llvm-ar-22 rc all.a main.bc twice.bc");
    assert_eq!(shell.output("irlog run calls.dl all.a"), "@main\t@twice\n");
    assert!(shell.output("irlog why 'calls(@main, @twice)' all.a").contains("direct_call"));
    assert!(shell.output("irlog session calls.dl all.a </dev/null").contains("\"calls\":[["));
    assert!(shell.output("irlog export calls.dl all.a -D out && cat out/call.facts").contains("@twice"));
    assert_eq!(shell.compare("memoryssa all.a").0, 0);
    assert_eq!(shell.output("irlog scan all.a"), "");
    assert_eq!(shell.run("irlog opt --passes=simplify-values all.a | lli-22").code, Some(4));
}

#[test]
fn function_selects_by_demangled_name_and_in_every_file() {
    let first = "static int helper(int n) { return n; }\nint first(int n) { return helper(n); }";
    let overloads = "namespace ns { int get(int n) { return n; } long get(long n) { return n; } }";
    let second = first.replace("first", "second");
    let shell = Shell::with(&[("a.c", first), ("b.c", &second), ("get.cpp", overloads)]);
    shell.output("clang-22 -c -emit-llvm -Xclang -disable-O0-optnone a.c b.c get.cpp");
    let select = |name: &str, inputs: &str| {
        shell.output(&format!("irlog query defined {inputs} --function '{name}'")).replace('\n', " ")
    };
    assert_eq!(select("helper", "a.bc b.bc"), "a.bc:@helper b.bc:@helper ");
    assert_eq!(select("b.bc:@helper", "a.bc b.bc"), "b.bc:@helper ");
    assert_eq!(select("ns::get", "get.bc"), "@_ZN2ns3getEi @_ZN2ns3getEl ");
    assert_eq!(select("ns::get(long)", "get.bc"), "@_ZN2ns3getEl ");
    let edited = shell.output("irlog opt -S --passes=simplify-values --function 'ns::get(int)' get.bc");
    assert!(!edited.contains("alloca i32") && edited.contains("alloca i64"), "{edited}");
}
