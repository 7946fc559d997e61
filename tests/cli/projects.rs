//! `-p`, `--manifest-path`, and inputs with several programs.

use serde_json::json;

use crate::Shell;
use crate::session::Running;

const LIBRARY: &str = "#include <stdlib.h>\n#include \"library.h\"\n\
                       int read_freed(void) { int *p = calloc(1, 4); if (!p) return 0; RELEASE(p); return *p; }\n";
const HEADER: &str = "#define RELEASE(p) free(p)\nint read_freed(void);\nint get_limit(void);\n";
const MAIN: &str = "#include \"library.h\"\nint main(void) { return read_freed() + get_limit(); }\n";
const UNUSED: &str = "#include <stdlib.h>\nint *unused(void) { int *p = malloc(4); *p = 1; return p; }\n";

/// Two programs share `library.c`, and each has its own `get_limit`. Neither needs `unused.c`.
fn create_project() -> Shell {
    let shell = Shell::with(&[
        ("src/library.c", LIBRARY),
        ("src/library.h", HEADER),
        ("src/unused.c", UNUSED),
        ("src/tool.c", MAIN),
        ("src/tool_limit.c", "int get_limit(void) { return 1; }"),
        ("src/demo.c", MAIN),
        ("src/demo_limit.c", "int get_limit(void) { return 2; }"),
    ]);
    let files = ["library", "unused", "tool", "tool_limit", "demo", "demo_limit"];
    write_database(&shell, &files, "");
    shell
}

fn write_database(shell: &Shell, files: &[&str], flags: &str) {
    let create_entry = |file: &&str| {
        let target = file.split('_').next().unwrap().replace("unused", "library");
        let output = format!("CMakeFiles/{target}.dir/{file}.o");
        let command =
            format!("/usr/bin/gcc {flags} -Werror -MD -MF {output}.d -o {output} -c ../src/{file}.c");
        json!({ "directory": shell.0.path().join("build"), "file": format!("../src/{file}.c"), "command": command })
    };
    shell.write(
        "build/compile_commands.json",
        json!(Vec::from_iter(files.iter().map(create_entry))).to_string(),
    );
}

fn list_findings(report: &str) -> Vec<String> {
    let findings = report.lines().filter(|line| line.contains(": warning: ") || line.contains(": error: "));
    findings
        .map(|line| format!("{} {}", line.split(':').next().unwrap(), line.rsplit(' ').next().unwrap()))
        .collect()
}

const FINDINGS: [&str; 2] = ["../src/library.c [use-after-free]", "../src/unused.c [unchecked-allocation]"];

#[test]
fn scan_analyses_every_program_and_merges_the_findings() {
    let shell = create_project();
    assert_eq!(list_findings(&shell.output("irlog scan -p build")), FINDINGS);
    assert_eq!(list_findings(&shell.output("irlog scan -p build --function unused")), FINDINGS[1..]);
    assert_eq!(
        shell.output("ls -A build src | grep -v '[.][ch]$'"),
        "build:\n.irlog\ncompile_commands.json\n\nsrc:\n"
    );
    shell.output("mkdir ir && cd ir && clang-22 -g -c -emit-llvm ../src/*.c");
    assert_eq!(list_findings(&shell.output("irlog scan ir/*.bc")), FINDINGS);
}

#[test]
fn other_commands_list_the_programs_and_take_one() {
    let shell = create_project();
    assert_eq!(
        shell.error("irlog query calls -p build"),
        "error: the inputs have 2 programs; choose one with --program NAME:\n  tool (src/tool.c)\n  demo (src/demo.c)\n"
    );
    assert!(
        shell.error("irlog query calls -p build --program other").contains("there is no program `other`")
    );
    shell.output("clang-22 -g -c -emit-llvm src/{library,demo,demo_limit}.c");
    let query = |inputs: &str| shell.output(&format!("irlog query potential_value {inputs} | sort"));
    let expected = query("library.bc demo.bc demo_limit.bc");
    assert!(expected.contains("$Integer(2)"), "{expected}");
    for program in ["demo", "src/demo.c", "demo.c"] {
        assert_eq!(query(&format!("-p build --program {program}")), expected);
    }
    assert!(shell.output("irlog opt -S --build-path build --program tool").contains("ret i32 1"));
}

#[test]
fn only_what_has_changed_is_compiled_again() {
    let shell = create_project();
    shell.write("logging-clang", "#!/bin/sh\necho \"$@\" >>\"${0%/*}/log\"\nexec clang-22 \"$@\"\n");
    let list_compiled = || {
        let scan = "chmod +x logging-clang && : >log && IRLOG_CLANG=$PWD/logging-clang irlog scan -p build >/dev/null";
        shell.output(&format!("{scan} && sed -n 's|.*src/\\([a-z_]*\\)[.]c .*|\\1|p' log | sort | xargs"))
    };
    assert_eq!(list_compiled(), "demo demo_limit library tool tool_limit unused\n");
    assert_eq!(list_compiled(), "\n");
    shell.write("src/library.h", HEADER.replace("free(p)", ""));
    assert_eq!(list_compiled(), "demo library tool\n");
    assert_eq!(list_findings(&shell.output("irlog scan -p build")), FINDINGS[1..]);
    write_database(&shell, &["unused"], "-DOTHER");
    assert_eq!(list_compiled(), "unused\n");
    assert_eq!(shell.output("find build/.irlog -name '*.bc' | wc -l"), "1\n");
}

#[test]
fn a_file_that_does_not_compile_is_named_and_fails_the_run() {
    let shell = create_project();
    shell.write("src/demo.c", "int main(void) { return }");
    for _ in 0..2 {
        let result = shell.run("irlog scan -p build");
        assert_eq!((result.code, list_findings(&result.out)), (Some(1), FINDINGS.map(String::from).to_vec()));
        assert!(result.err.starts_with("error: cannot compile src/demo.c: "), "{}", result.err);
    }
    assert!(shell.error("irlog scan -p src").contains("cannot read src/compile_commands.json"));
    shell.write("build/compile_commands.json", "[\n{\"file\": 1}]");
    assert!(shell.error("irlog scan -p build").contains("line 2"));
}

#[test]
fn options_that_only_gcc_has_are_left_out() {
    let shell = create_project();
    shell.write("build/flags.txt", "-fconserve-stack\r\n");
    write_database(&shell, &["unused"], "@flags.txt -Wlogical-op");
    let result = shell.run("irlog scan -p build");
    assert_eq!(result.err, "warning: compiled without options that clang does not have: -fconserve-stack\n");
    assert_eq!((result.code, list_findings(&result.out)), (Some(0), vec![FINDINGS[1].to_owned()]));
}

#[test]
fn watch_follows_the_sources_of_a_project() {
    let shell = create_project();
    let watch = Running::start(&shell, "watch -p build --program tool");
    let is_finding = |changes: Vec<String>, sign: &str, check: &str| {
        changes[0].starts_with(sign) && changes[0].contains(check)
    };
    assert!(is_finding(watch.changes(), "+ ", "[use-after-free]"));
    shell.write("src/library.h", HEADER.replace("free(p)", ""));
    assert!(is_finding(watch.changes(), "- ", "[use-after-free]"));
    shell.write("src/tool_limit.c", "int get_limit(void) {");
    watch.complains("cannot compile src/tool_limit.c");
    // The program now needs another file.
    shell.write("src/tool_limit.c", "int *unused(void);\nint get_limit(void) { return *unused(); }");
    assert!(is_finding(watch.changes(), "+ ", "[unchecked-allocation]"));
}

/// A library and a binary, with a dependency, a build script and a procedural macro.
fn create_package() -> Shell {
    let write_manifest =
        |name: &str, rest: &str| format!("[package]\nname = \"{name}\"\nedition = \"2024\"\n{rest}");
    let dependencies = "[dependencies]\nhelper.path = \"helper\"\nmacros.path = \"macros\"\n\
                        [profile.release]\nlto = \"fat\"\ncodegen-units = 4";
    Shell::with(&[
        ("app/Cargo.toml", &write_manifest("app", dependencies)),
        ("app/build.rs", "fn main() {}"),
        (
            "app/src/lib.rs",
            "use macros as _;\n#[inline(never)]\npub fn run(x: f32) -> f32 { helper::scale(x) }",
        ),
        (
            "app/src/main.rs",
            "fn main() { std::process::exit(app::run(std::env::args().count() as f32) as i32) }",
        ),
        ("app/helper/Cargo.toml", &write_manifest("helper", "")),
        ("app/helper/src/lib.rs", "#[inline(never)]\npub fn scale(x: f32) -> f32 { x * 0.1 }"),
        ("app/macros/Cargo.toml", &write_manifest("macros", "[lib]\nproc-macro = true")),
        ("app/macros/src/lib.rs", ""),
        ("calls.dl", CALLS),
    ])
}

const CALLS: &str = ".include \"llvm.dl\"\n.decl own_call(caller: symbol, callee: symbol)\n.output own_call
    own_call(a, b) :- calls(caller, callee), defined(callee), demangled_name(caller, a), demangled_name(callee, b),
        match(\"(app|helper)::.*\", b).";

#[test]
fn a_cargo_package_is_read_with_its_dependencies_in_both_profiles() {
    let shell = create_package();
    for profile in ["", "--release"] {
        let package = format!("--manifest-path app/Cargo.toml {profile}");
        let modules =
            shell.output(&format!("irlog query global_module {package} | cut -f2 | sort -u | xargs"));
        assert_eq!(modules, "app bin/app helper\n");
        assert_eq!(
            shell.output(&format!("irlog run calls.dl {package}")),
            "app::main\tapp::run\napp::run\thelper::scale\n"
        );
    }
    assert_eq!(shell.output("ls app/target"), "irlog\n");
    shell.write("app/src/lib.rs", "fn broken(");
    assert!(shell.error("irlog scan --manifest-path app/Cargo.toml").contains("src/lib.rs"));
}

#[test]
fn watch_follows_the_sources_of_a_cargo_package() {
    let shell = create_package();
    let watch = Running::start(&shell, "watch calls.dl --manifest-path app/Cargo.toml");
    assert_eq!(watch.changes().len(), 2);
    shell.write(
        "app/helper/src/lib.rs",
        "pub fn scale(x: f32) -> f32 { half(x) }\nfn half(x: f32) -> f32 { x / 2.0 }",
    );
    assert_eq!(watch.changes(), ["+ own_call helper::scale helper::half"]);
}

#[test]
fn watch_and_session_follow_a_directory() {
    let shell = Shell::with(&[
        ("ir/a.ll", "define void @a() { ret void }"),
        ("defined.dl", ".include \"llvm.dl\"\n.output defined"),
    ]);
    let (watch, mut session) =
        (Running::start(&shell, "watch defined.dl ir"), Running::start(&shell, "session defined.dl ir"));
    assert_eq!(
        (watch.changes(), session.reply()["added"]["defined"].as_array().unwrap().len()),
        (vec!["+ defined @a".to_owned()], 1)
    );
    shell.write("ir/a.ll", "define void @a() { ret void }\ndefine void @b() { ret void }");
    assert_eq!(watch.changes(), ["+ defined @b"]);
    assert_eq!(session.ask(json!({ "reload": "ir" }))["added"]["defined"].as_array().unwrap().len(), 1);
    shell.write("ir/c.ll", "define void @c() { ret void }");
    assert_eq!(watch.changes(), ["+ defined @c"]);
    assert!(
        session.ask(json!({ "reload": "ir" }))["error"].as_str().unwrap().contains("start a new session")
    );
}
