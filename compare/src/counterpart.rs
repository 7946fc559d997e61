//! What one of LLVM's own passes makes of a module. `opt` runs it, as some can be run in no other way.

use std::io::{self, Read, Seek, Write};
use std::process::Command;
use std::time::Duration;

use irlog_llvm::Module;
use wait_timeout::ChildExt;

const OPT: &str = "opt-22";

/// The bitcode that `opt` gives with `option`, or how it failed.
pub fn run_opt(module: &Module, option: &str, timeout: Duration) -> io::Result<Result<Vec<u8>, String>> {
    let [mut input, mut output, mut messages] =
        [tempfile::tempfile()?, tempfile::tempfile()?, tempfile::tempfile()?];
    input.write_all(&module.bitcode())?;
    input.rewind()?;
    let mut command = Command::new(OPT);
    command.arg(option).stdin(input).stdout(output.try_clone()?).stderr(messages.try_clone()?);
    let mut child = command
        .spawn()
        .map_err(|cause| io::Error::new(cause.kind(), format!("{OPT}, from the package llvm-22: {cause}")))?;
    let Some(status) = child.wait_timeout(timeout)? else {
        child.kill()?;
        return child.wait().map(|_| Err("it ran out of time".into()));
    };
    let (mut bytes, file) = (Vec::new(), if status.success() { &mut output } else { &mut messages });
    file.rewind()?;
    file.read_to_end(&mut bytes)?;
    Ok(match status.code() {
        Some(0) => Ok(bytes),
        Some(_) => Err(String::from_utf8_lossy(&bytes).lines().next().unwrap_or("it failed").into()),
        None => Err(format!("it crashed ({status})")),
    })
}
