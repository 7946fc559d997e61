//! Messages on standard error.

use std::io::{IsTerminal, Write};
use std::process::ExitCode;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use irlog::engine::Report;

use super::escape::escape_text;

/// `message` may hold a user's text, so only its line feeds and tabs are obeyed.
pub fn say(message: &str) {
    write_line(&escape_text(message));
}

pub fn say_quoted(label: &str, message: &str) {
    say(&format!("{label}: {}", Vec::from_iter(message.lines()).join("\n")));
}

pub fn show(report: &Report) {
    if !report.diagnostics().is_empty() {
        let colour = std::io::stderr().is_terminal() && std::env::var_os("NO_COLOR").is_none();
        write_line(&report.render(colour));
    }
}

/// With standard error closed, there is nobody left to tell.
fn write_line(text: &str) {
    let _ = writeln!(std::io::stderr(), "{text}");
}

/// A failure of which the user has been told everything already.
#[derive(Debug, thiserror::Error)]
#[error("the command failed")]
pub struct Reported;

pub fn fail(error: &anyhow::Error) -> ExitCode {
    match error.downcast_ref() {
        Some(irlog::Error::Rules(report)) => show(report),
        _ if error.is::<Reported>() => {}
        _ => say_quoted("error", &format!("{error:#}")),
    }
    ExitCode::FAILURE
}

static HAS_REPORTED_ERROR: AtomicBool = AtomicBool::new(false);

/// For an error after which the command goes on. It still decides the exit status.
pub fn report_error(error: &anyhow::Error) {
    _ = fail(error);
    HAS_REPORTED_ERROR.store(true, Relaxed);
}

/// Of a command that has run to its end.
pub fn get_exit_code() -> ExitCode {
    if HAS_REPORTED_ERROR.load(Relaxed) { ExitCode::FAILURE } else { ExitCode::SUCCESS }
}
