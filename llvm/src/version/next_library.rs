//! Has the library of the next LLVM release, which a Rust toolchain includes, print bitcode as text.
//!
//! Its symbols clash with those of the linked LLVM, so `shim/print_bitcode.cpp` loads it in a process of its own. That
//! program is embedded here and runs from memory, so there is nothing to install beside irlog.

use std::ffi::OsString;
use std::fs::File;
use std::io::{self, Seek, Write};
use std::os::fd::AsRawFd;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::LazyLock;

use rustix::fs::{MemfdFlags, memfd_create};

use super::NEXT_MAJOR;

/// Names the library, where it is not the Rust toolchain's.
const LIBRARY_VARIABLE: &str = "IRLOG_NEXT_LIBLLVM";

static PRINTER: LazyLock<io::Result<File>> = LazyLock::new(|| {
    let writable = create_memory_file(include_bytes!(concat!(env!("OUT_DIR"), "/print_bitcode")))?;
    // A file that is open for writing cannot be executed.
    File::open(get_descriptor_path(&writable))
});

static LIBRARY: LazyLock<OsString> = LazyLock::new(|| {
    std::env::var_os(LIBRARY_VARIABLE)
        .or_else(|| find_library(Path::new(env!("IRLOG_BUILD_SYSROOT"))))
        .or_else(|| find_library(&query_sysroot()?))
        .unwrap_or_else(|| format!("libLLVM.so.{NEXT_MAJOR}.1").into())
});

/// The text of the module in `bitcode`, or the reason why there is none.
pub fn print_bitcode(bitcode: &[u8]) -> Result<Vec<u8>, String> {
    let describe = |error: &io::Error| format!("cannot start the process that reads it: {error}");
    let mut command = Command::new(get_descriptor_path(PRINTER.as_ref().map_err(describe)?));
    command.arg(&*LIBRARY);
    let output = create_memory_file(bitcode)
        .and_then(|input| command.stdin(input).output())
        .map_err(|error| describe(&error))?;
    let message = String::from_utf8_lossy(output.stderr.trim_ascii());
    match output.status.code() {
        Some(0) => Ok(output.stdout),
        Some(2) => Err(format!(
            "reading it needs that release's library. Install Rust 1.100, set {LIBRARY_VARIABLE} to the path of \
             libLLVM, or pass the module as text ({message})"
        )),
        Some(_) => Err(message.into()),
        None => Err(format!("LLVM crashed while reading it, so it is probably corrupt ({})", output.status)),
    }
}

fn create_memory_file(contents: &[u8]) -> io::Result<File> {
    let mut file = File::from(memfd_create("irlog", MemfdFlags::CLOEXEC)?);
    file.write_all(contents)?;
    file.rewind()?;
    Ok(file)
}

fn get_descriptor_path(file: &File) -> String {
    format!("/proc/self/fd/{}", file.as_raw_fd())
}

fn find_library(sysroot: &Path) -> Option<OsString> {
    let prefix = format!("libLLVM.so.{NEXT_MAJOR}.");
    let mut entries = sysroot.join("lib").read_dir().ok()?.flatten();
    entries
        .find(|entry| entry.file_name().to_string_lossy().starts_with(&prefix))
        .map(|entry| entry.path().into())
}

/// Of the default toolchain. It asks in `/`, so that the analysed project's `rust-toolchain.toml` cannot choose what runs.
fn query_sysroot() -> Option<PathBuf> {
    let output = Command::new("rustc")
        .args(["--print", "sysroot"])
        .current_dir("/")
        .stdin(Stdio::null())
        .output()
        .ok()?;
    output.status.success().then(|| String::from_utf8_lossy(output.stdout.trim_ascii()).into_owned().into())
}
