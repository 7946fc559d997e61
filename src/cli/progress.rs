//! Shows on a terminal how far a long evaluation has got.

use std::io::IsTerminal;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;

use indicatif::{HumanCount, ProgressBar, ProgressStyle};
use irlog::engine::{Monitor, Plan, printable};

const PATIENCE: Duration = Duration::from_secs(1);
const REFRESH: Duration = Duration::from_millis(100);

/// Runs `work`. If that takes over a second, a line on standard error follows it, and is cleared at the end.
pub fn shown<T>(plan: &Plan, monitor: &Monitor, work: impl FnOnce() -> T) -> T {
    shown_as(|| status(plan, monitor), work)
}

/// The same, with any `status`.
pub fn shown_as<T>(status: impl Fn() -> String + Send, work: impl FnOnce() -> T) -> T {
    if !std::io::stderr().is_terminal() {
        return work();
    }
    let (running, finished) = mpsc::channel::<()>();
    std::thread::scope(|scope| {
        scope.spawn(move || {
            let still_runs = |wait: Duration| finished.recv_timeout(wait) == Err(RecvTimeoutError::Timeout);
            if !still_runs(PATIENCE) {
                return;
            }
            let style = ProgressStyle::with_template("{spinner} {elapsed} {wide_msg}")
                .expect("the template is valid");
            let line = ProgressBar::new_spinner().with_style(style).with_elapsed(PATIENCE);
            while still_runs(REFRESH) {
                line.set_message(printable(&status()));
                line.tick();
            }
            line.finish_and_clear();
        });
        let result = work();
        drop(running);
        result
    })
}

pub fn status(plan: &Plan, monitor: &Monitor) -> String {
    let program = plan.program();
    let Some(rule) = monitor.rule().and_then(|rule| program.rules().get(rule)) else {
        return "working".into();
    };
    let (name, place) = (&program.relation(rule.head.relation).name, program.sources().locate(rule.span));
    format!("{} tuples; now deriving {name} at {place}", HumanCount(monitor.tuples()))
}
