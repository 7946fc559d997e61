//! `irlog check`.

use std::path::{Path, PathBuf};

use anyhow::Result;
use irlog::engine::program::Strategy;
use irlog::engine::{Loaded, Plan, RelationId};
use irlog::{Analysis, LIBRARY};

use super::terminal::{self, Reported};

#[derive(clap::Args)]
#[command(after_help = "Example:\n  irlog check my-analysis.dl")]
pub struct Check {
    /// The rule files, each checked alone
    #[arg(required = true)]
    rules: Vec<PathBuf>,
    /// Also look for included files here
    #[arg(short = 'I', long, value_name = "DIR")]
    include_dir: Vec<PathBuf>,
    /// Fail on a warning too
    #[arg(long)]
    deny_warnings: bool,
}

impl Check {
    pub fn execute(self) -> Result<()> {
        let mut failed = false;
        for path in &self.rules {
            let outcome = check_file(path, &self.include_dir);
            failed |= outcome.as_ref().map_or(true, |has_warnings| *has_warnings && self.deny_warnings);
            outcome.err().inspect(|error| _ = terminal::fail(error));
        }
        if failed { Err(Reported.into()) } else { Ok(()) }
    }
}

/// Returns whether it warned.
fn check_file(path: &Path, include_directories: &[PathBuf]) -> Result<bool> {
    let Loaded { mut program, warnings } =
        LIBRARY.load_file(path, include_directories).map_err(irlog::Error::Rules)?;
    terminal::show(&warnings);
    // The very call that `run` makes, which adds outputs such as the findings.
    Analysis::from_file(path, include_directories)?;
    // The rules that no output needs yet are planned too, so that their on-demand calls are checked.
    let own = program.relations().filter(|(_, it)| !program.sources().is_library(it.span));
    let own: Vec<RelationId> = own
        .filter(|(_, it)| matches!(it.strategy, Strategy::Automatic | Strategy::InFull))
        .map(|(id, _)| id)
        .collect();
    own.into_iter().for_each(|relation| program.add_output(relation));
    Plan::new(program).map_err(irlog::Error::Rules)?;
    Ok(!warnings.diagnostics().is_empty())
}
