//! Modules for different targets in one run.

use crate::Shell;

pub const CALLER: &str = "declare void @callee(ptr, i64)
    define void @caller() { call void @callee(ptr null, i64 0)  ret void }";
pub const CALLEE: &str = "define void @callee(ptr %p, i64 %n) { ret void }";
pub const CALLS: &str = ".include \"llvm.dl\" .decl edge(from: Function, to: Function) .output edge
    edge(from, to) :- direct_call(call, to), defined(to), instruction_function(call, from).";

pub fn with_triple(triple: &str, body: &str) -> String {
    format!("target triple = \"{triple}\"\n{body}")
}

fn write_modules(caller_triple: &str, callee_triple: &str) -> Shell {
    let (caller, callee) = (with_triple(caller_triple, CALLER), with_triple(callee_triple, CALLEE));
    Shell::with(&[("r.dl", CALLS), ("a.ll", &caller), ("b.ll", &callee)])
}

#[test]
fn a_call_between_incompatible_targets_is_an_error_that_names_both() {
    for (first, second) in [
        ("x86_64-pc-linux-gnu", "i686-pc-linux-gnu"),
        ("x86_64-pc-linux-gnu", "aarch64-unknown-linux-gnu"),
        ("x86_64-pc-linux-gnu", "x86_64-pc-linux-gnux32"),
        ("x86_64-pc-linux-gnu", "x86_64-pc-windows-msvc"),
        ("nvptx64-nvidia-cuda", "nvptx-nvidia-cuda"),
        // The default data layout aligns an `i64` to 4 bytes.
        ("x86_64-pc-linux-gnu", ""),
    ] {
        let shell = write_modules(first, second);
        let second = if second.is_empty() { "no target triple" } else { second };
        for command in ["run r.dl a.ll b.ll", "session r.dl b.ll a.ll"] {
            let message = shell.error(&format!("irlog {command}"));
            assert!(
                message.starts_with("error: @callee cannot be linked between ")
                    && message.contains(&format!("a.ll ({first}, "))
                    && message.contains(&format!("b.ll ({second}, ")),
                "{message}"
            );
        }
    }
}

#[test]
fn equivalent_targets_keep_the_call_edge() {
    for (first, second) in [
        ("x86_64-pc-linux-gnu", "x86_64-unknown-linux-musl"),
        ("x86_64-linux-gnu", "amd64-redhat-linux"),
        ("x86_64-unknown-none", "x86_64-linux-gnu"),
        ("i386-pc-linux-gnu", "i686-unknown-linux-gnu"),
        ("arm64-apple-macosx14.0.0", "aarch64-apple-darwin21"),
        ("armv7-unknown-linux-gnueabihf", "thumbv7-unknown-linux-gnueabihf"),
        ("x86_64-pc-windows-msvc19.33.0", "x86_64-pc-windows-msvc"),
        ("nvptx64-nvidia-cuda", "nvptx64-nvidia-gpulibs"),
    ] {
        let edges = write_modules(first, second).output("irlog run r.dl a.ll b.ll");
        assert_eq!(edges, "@caller\t@callee\n", "{first} and {second}");
    }
}

#[test]
fn host_and_gpu_modules_are_analysed_together() {
    let shell = write_modules("x86_64-pc-linux-gnu", "amdgcn-amd-amdhsa");
    shell.write("c.ll", with_triple("nvptx64-nvidia-cuda", &CALLER.replace("@caller", "@device")));
    assert_eq!(shell.output("irlog run r.dl a.ll b.ll c.ll"), "@caller\t@callee\n@device\t@callee\n");
}

#[test]
fn incompatible_targets_may_share_a_run_but_not_even_a_declaration() {
    let shell = write_modules("x86_64-pc-linux-gnu", "x86_64-pc-linux-gnu");
    shell.write("c.ll", with_triple("i686-pc-linux-gnu", &CALLEE.replace("define", "define internal")));
    assert_eq!(shell.output("irlog run r.dl a.ll b.ll c.ll"), "@caller\t@callee\n");
    shell.write("c.ll", with_triple("i686-pc-linux-gnu", &CALLER.replace("@caller", "@other")));
    assert!(shell.error("irlog run r.dl a.ll c.ll").contains("@callee cannot be linked"));
}
