//! Finds and links LLVM, and compiles the shim. llvm-sys would link it too, but fails obscurely without the headers.

use std::path::Path;
use std::process::Command;

fn ask(config: &Path, option: &str) -> String {
    let output = Command::new(config).args(["--link-shared", option]).output();
    output.map(|it| String::from_utf8_lossy(&it.stdout).trim().into()).unwrap_or_default()
}

/// `src/version/next_library.rs` embeds the program, and looks for a newer LLVM in the toolchain that builds irlog.
fn compile_bitcode_printer() {
    let get_variable = |name: &str| std::env::var_os(name).expect("Cargo sets it");
    let status = (cc::Build::new().cpp(true).opt_level(2).debug(false).get_compiler().to_command())
        .args(["shim/print_bitcode.cpp", "-ldl", "-o"])
        .arg(Path::new(&get_variable("OUT_DIR")).join("print_bitcode"))
        .status();
    assert!(status.is_ok_and(|status| status.success()), "cannot compile shim/print_bitcode.cpp");
    let sysroot =
        Command::new(get_variable("RUSTC")).args(["--print", "sysroot"]).output().expect("rustc runs");
    println!("cargo::rustc-env=IRLOG_BUILD_SYSROOT={}", String::from_utf8_lossy(sysroot.stdout.trim_ascii()));
}

fn main() {
    println!("cargo::rerun-if-env-changed=LLVM_SYS_221_PREFIX");
    let folder =
        std::env::var_os("LLVM_SYS_221_PREFIX").map(|it| Path::new(&it).join("bin")).unwrap_or_default();
    let is_whole = |config: &Path| {
        ask(config, "--version").starts_with("22.")
            && Path::new(&ask(config, "--includedir")).join("llvm/IR").is_dir()
    };
    let Some(config) =
        ["llvm-config-22", "llvm-config"].into_iter().map(|it| folder.join(it)).find(|it| is_whole(it))
    else {
        return println!("cargo::error=LLVM 22 or its headers were not found: install llvm-22-dev");
    };
    let flags = ask(&config, "--cxxflags");
    println!("cargo::metadata=cxxflags={flags}");
    cc::Build::new()
        .flags(flags.split_whitespace())
        .cpp(true)
        .opt_level(2)
        .debug(false)
        .warnings(false)
        .files([
            "shim/shim.cpp",
            "shim/container.cpp",
            "shim/debug_info.cpp",
            "shim/digest.cpp",
            "shim/edit.cpp",
            "shim/read.cpp",
            "shim/rewrite.cpp",
            "shim/target.cpp",
        ])
        .compile("irlog_shim");
    compile_bitcode_printer();
    println!("cargo::rustc-link-search=native={}", ask(&config, "--libdir"));
    println!("cargo::rustc-flags={}", ask(&config, "--libs"));
    println!("cargo::rerun-if-changed=shim");
}
