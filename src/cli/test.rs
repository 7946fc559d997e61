//! `irlog test`.

use std::path::{Path, PathBuf};

use anyhow::{Result, bail, ensure};
use irlog::engine::Options;
use irlog::testing::TestFile;
use rayon::prelude::*;

use super::escape::escape_text;
use super::terminal::{self, Reported};
use super::{Resources, output};

#[derive(clap::Args)]
#[command(after_help = "\
A test is a .ll file with comments such as these:
  ; RULES: my-analysis.dl            [default: the .dl file of the same name, or else the library]
  ; HOLDS: result(@f:%p, _)          some tuple matches
  ; ABSENT: result(@f:%q, _)         no tuple matches
  ; EXPECT: result                   exactly the tuples that follow, which --bless writes
  ;   result(@f:%p, 1)

Examples:
  irlog test
  irlog test tests/alias --bless")]
pub struct Test {
    /// Folders to search for .ll files, or such files
    #[arg(value_name = "DIR", default_value = ".")]
    paths: Vec<PathBuf>,
    /// Rewrite each EXPECT to what the rules derive
    #[arg(long)]
    bless: bool,
}

const NO_TESTS: &str = "found no .ll file with a `; HOLDS:`, `; ABSENT:` or `; EXPECT:` comment";

/// `None` for a file with no expectations; otherwise the lines of its report, and whether it passed.
type Verdict = Option<(Vec<String>, bool)>;

impl Test {
    pub fn execute(self, resources: &Resources) -> Result<()> {
        let walks = self.paths.iter().flat_map(|path| walkdir::WalkDir::new(path).sort_by_file_name());
        let mut paths = walks.map(|entry| Ok(entry?.into_path())).collect::<Result<Vec<PathBuf>>>()?;
        paths.retain(|path| path.extension().is_some_and(|extension| extension == "ll"));
        let options = Options { threads: 1, ..resources.options() };
        let verdicts: Vec<Result<Verdict>> = paths.par_iter().map(|path| self.judge(path, options)).collect();
        let is_test = |verdict: &Result<Verdict>| !matches!(verdict, Ok(None));
        let tests = paths.iter().zip(&verdicts).filter(|(_, verdict)| is_test(verdict));
        let test_paths: Vec<PathBuf> = tests.map(|(path, _)| path.clone()).collect();
        let (mut report, mut passed, mut failed) = (Vec::new(), 0, 0);
        for (path, verdict) in paths.iter().zip(verdicts) {
            let broken = |error: anyhow::Error| {
                Some((vec![format!("{}: cannot run\n{error:#}", path.display())], false))
            };
            let Some((lines, passes)) = verdict.unwrap_or_else(broken) else { continue };
            *if passes { &mut passed } else { &mut failed } += 1;
            report.extend(lines);
        }
        ensure!(passed + failed > 0, NO_TESTS);
        report.push(format!("{passed} passed, {failed} failed"));
        let text = Vec::from_iter(report.iter().flat_map(|entry| entry.lines())).join("\n");
        output::to_stdout(|out| writeln!(out, "{}", escape_text(&text)))?;
        self.check_arguments(&test_paths)?;
        if failed > 0 { Err(Reported.into()) } else { Ok(()) }
    }

    /// The tests of one argument must not hide that another has none. A shell pattern may match a file that is no test,
    /// so only a directory is an error.
    fn check_arguments(&self, test_paths: &[PathBuf]) -> Result<()> {
        for argument in &self.paths {
            if test_paths.iter().any(|path| path.starts_with(argument)) {
                continue;
            }
            if argument.is_dir() {
                bail!("{NO_TESTS} in {}", argument.display());
            }
            terminal::say_quoted("warning", &format!("skipped {}, which is not a test", argument.display()));
        }
        Ok(())
    }

    fn judge(&self, path: &Path, options: Options<'_>) -> Result<Verdict> {
        let file = TestFile::read(path)?;
        if file.expectations() == 0 {
            return Ok(None);
        }
        let outcome = file.run(options)?;
        let (blessed, failures): (Vec<_>, Vec<_>) =
            outcome.mismatches.iter().partition(|it| self.bless && it.is_blessable);
        let mut lines: Vec<String> =
            failures.iter().map(|it| format!("{}:{}: {}", path.display(), it.line, it.message)).collect();
        if !blessed.is_empty() {
            output::to_file(path, |out| out.write_all(outcome.blessed.as_bytes()))?;
            lines.push(format!("{}: updated", path.display()));
        }
        Ok(Some((lines, failures.is_empty())))
    }
}
