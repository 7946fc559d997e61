//! Temporary files that are removed even if a signal terminates the process.

use std::collections::BTreeSet;
use std::ffi::c_int;
use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

use signal_hook::consts::*;
use signal_hook::iterator::Signals;
use signal_hook::low_level;
use tempfile::NamedTempFile;

const NON_TERMINATING_SIGNALS: [c_int; 8] =
    [SIGCHLD, SIGCONT, SIGURG, SIGWINCH, SIGSTOP, SIGTSTP, SIGTTIN, SIGTTOU];
/// `SIGKILL` cannot be caught, and after the others the faulting thread cannot continue while another cleans up.
const UNRECOVERABLE_SIGNALS: [c_int; 7] = [SIGKILL, SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGTRAP, SIGSYS];

/// Creates a file in `directory` that is removed when it is dropped, or when a signal terminates the process.
pub fn create(directory: &Path) -> io::Result<NamedTempFile> {
    let mut paths = lock_paths();
    if paths.is_empty() {
        install_signal_handlers()?;
    }
    let file = tempfile::Builder::new().prefix(".irlog").make_in(directory, |path| File::create_new(path))?;
    paths.insert(file.path().to_owned());
    Ok(file)
}

/// The path of every temporary file so far. `test --bless` writes several at once.
fn lock_paths() -> MutexGuard<'static, BTreeSet<PathBuf>> {
    static PATHS: Mutex<BTreeSet<PathBuf>> = Mutex::new(BTreeSet::new());
    PATHS.lock().unwrap_or_else(PoisonError::into_inner)
}

fn install_signal_handlers() -> io::Result<()> {
    let mut signals = Signals::new::<[c_int; 0], c_int>([])?;
    let ignored_mask = read_ignored_signals();
    for signal in (1..=64).filter(|signal| ignored_mask >> (signal - 1) & 1 == 0) {
        if !NON_TERMINATING_SIGNALS.contains(&signal) && !UNRECOVERABLE_SIGNALS.contains(&signal) {
            // It fails for the real-time signals that the C library reserves.
            let _ = signals.add_signal(signal);
        }
    }
    let handle_signals = move || {
        // Once `SIGXFSZ` is caught, the write that exceeds the limit fails, and is reported as any other error.
        if let Some(signal) = signals.forever().find(|&signal| signal != SIGXFSZ) {
            // The lock is held until the exit, so that no other file is created.
            let paths = lock_paths();
            paths.iter().for_each(|path| _ = std::fs::remove_file(path));
            // This returns only for a signal that signal-hook does not list as terminating.
            let _ = low_level::emulate_default_handler(signal);
            low_level::exit(128 + signal);
        }
    };
    std::thread::Builder::new().spawn(handle_signals).map(drop)
}

/// Bit `n - 1` is set if signal `n` is ignored, as `SIGHUP` is under `nohup`. Without `/proc` all bits are set, because
/// a leftover file does less harm than terminating on an ignored signal.
fn read_ignored_signals() -> u64 {
    let status = std::fs::read_to_string("/proc/self/status").unwrap_or_default();
    let mask = status.lines().find_map(|line| line.strip_prefix("SigIgn:"));
    mask.and_then(|digits| u64::from_str_radix(digits.trim(), 16).ok()).unwrap_or(u64::MAX)
}
