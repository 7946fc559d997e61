fn main() {
    let flags = std::env::var("DEP_IRLOG_SHIM_CXXFLAGS").expect("irlog-llvm passes LLVM's flags on");
    cc::Build::new()
        .cpp(true)
        .flags(flags.split_whitespace())
        // The work is done in LLVM, and its headers are slow to optimise.
        .opt_level(1)
        .flag("-fno-access-control")
        .debug(false)
        .warnings(false)
        .files(["shim/oracle.cpp", "shim/attributor.cpp", "shim/execute.cpp"])
        .compile("irlog_compare_shim");
    println!("cargo::rerun-if-changed=shim");
}
