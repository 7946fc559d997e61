//! What to tell someone who has passed a file that IR is made from, or into.

use std::path::Path;

use anyhow::anyhow;
use irlog::llvm::{MAJOR, ReadError, Source};

/// LLVM's `error` about `source`, or advice if that is the wrong kind of file.
pub fn explain_read_error(error: ReadError, source: &Source) -> anyhow::Error {
    find_advice(source.name()).map_or_else(|| error.into(), anyhow::Error::msg)
}

/// For an object, an executable or an archive.
pub fn explain_missing_bitcode(name: &str) -> anyhow::Error {
    anyhow!(
        "{name} is compiled code, not LLVM IR. Build it with -flto or -fembed-bitcode, or make IR with:\n  \
         clang-{MAJOR} -g -c -emit-llvm SOURCE.c, for each of its sources"
    )
}

fn find_advice(name: &str) -> Option<String> {
    let path = Path::new(name);
    let quoted =
        |path: &Path| shlex::try_quote(&path.to_string_lossy()).map(String::from).unwrap_or_default();
    let files = format!("{} -o {}", quoted(path), quoted(&path.with_extension("bc")));
    let clang = |driver: &str, flags: &str| format!("{driver}-{MAJOR} {flags}-g -c -emit-llvm {files}");
    let (kind, command) = match path.extension().and_then(|extension| extension.to_str()).unwrap_or_default()
    {
        "c" | "h" | "i" => ("C source", clang("clang", "")),
        "cc" | "cpp" | "cxx" | "C" | "hpp" | "ii" => ("C++ source", clang("clang++", "")),
        "cl" => ("OpenCL source", clang("clang", "--target=amdgcn-amd-amdhsa -nogpulib ")),
        "cu" => ("CUDA source", clang("clang", "--cuda-device-only --cuda-gpu-arch=sm_80 ")),
        "hip" => (
            "HIP source",
            clang("clang", "--offload-device-only --offload-arch=gfx90a --no-gpu-bundle-output "),
        ),
        "rs" => ("Rust source", format!("rustc -g --emit=llvm-bc {files}")),
        _ if path.ends_with("Cargo.toml") => {
            ("a crate's manifest", format!("--manifest-path {}", quoted(path)))
        }
        _ if path.ends_with("compile_commands.json") => {
            ("a compilation database", format!("--build-path {}", quoted(path)))
        }
        "dl" => return Some(format!("{name} is a rule file, where LLVM IR was expected")),
        _ => return None,
    };
    Some(format!("{name} is {kind}, not LLVM IR. Make IR with:\n  {command}"))
}
