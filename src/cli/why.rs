//! `irlog why` and `irlog why-not`.

use std::path::PathBuf;

use anyhow::{Result, anyhow, bail};
use irlog::engine::Options;
use irlog::engine::explain::{Depths, Goal};
use irlog::{Inputs, LIBRARY, Questions};

use super::inputs::{InputArguments, Project};
use super::proof::{ProofFormat, Shown};
use super::resources::keep;
use super::terminal::{self, Reported};
use super::{Resources, files, output, progress};

#[derive(clap::Args)]
#[command(after_help = "\
Values are written as they print, and _ is any value. Without a rule file, the tuple is the library's.
The exit status is 1 when the answer is the other command's: it is shown all the same.

Examples:
  irlog why 'clobber(@f:%x, _)' program.ll
  irlog why-not paths.dl 'path(\"a\", \"z\")' -F facts --follow 3")]
pub struct Why {
    /// In any order: perhaps a .dl file, the tuple, and any IR inputs
    #[arg(required = true, value_name = "[RULES.dl] TUPLE [IR]")]
    arguments: Vec<PathBuf>,
    #[command(flatten)]
    project: Project,
    #[command(flatten)]
    folders: files::Folders,
    /// Use this target triple in place of each module's
    #[arg(long, value_name = "TRIPLE")]
    mtriple: Option<String>,
    /// Prove no more than this many levels
    #[arg(long, value_name = "N", default_value_t = 500)]
    depth: usize,
    /// Also explain the tuples that are missing or negated, this many levels down
    #[arg(long, value_name = "N", default_value_t = 0, default_missing_value = "8", num_args = 0..=1)]
    follow: usize,
    /// How to print
    #[arg(long, default_value = "text")]
    format: ProofFormat,
}

impl Why {
    pub fn execute(self, expects_it_to_hold: bool, resources: &Resources) -> Result<()> {
        let is_tuple = |argument: &PathBuf| argument.to_string_lossy().contains('(') && !argument.is_file();
        let (tuples, paths): (Vec<PathBuf>, Vec<PathBuf>) = self.arguments.into_iter().partition(is_tuple);
        let (rules, ir): (Vec<PathBuf>, Vec<PathBuf>) =
            paths.into_iter().partition(|path| path.extension().is_some_and(|it| it == "dl"));
        let [tuple] = &tuples[..] else { bail!("give one tuple, in quotes, as in 'clobber(@f:%x, _)'") };
        let goal: Goal = tuple.to_string_lossy().parse().map_err(|message: String| anyhow!(message))?;
        let loaded = match &rules[..] {
            [] => LIBRARY.load_library(),
            [path] => LIBRARY.load_file(path, &self.folders.include_dir).map_err(irlog::Error::from)?,
            _ => bail!("give one rule file; it can `.include` the others"),
        };
        terminal::show(&loaded.warnings);
        let questions = Questions::new(loaded, vec![goal])?;
        files::warn_of_headers(questions.analysis(), &self.folders.fact_dir);
        let options = Options { keeps_history: true, ..resources.options() };
        let arguments =
            InputArguments { paths: &ir, project: &self.project, triple: self.mtriple.as_deref() };
        let inputs = Inputs {
            fact_folder: &self.folders.fact_dir,
            options,
            ..Inputs::new(keep(arguments.select_program(arguments.read_all()?)?))
        };
        let answers =
            progress::shown(questions.analysis().plan(), &resources.monitor, || questions.run(&inputs))?;
        let explanation = answers.explain(0, Depths { proof: self.depth, absences: self.follow });
        output::to_stdout(|out| Shown::new(&explanation, &answers.results).write(self.format, out))?;
        let matches = answers.count(0);
        if matches > explanation.roots.len() {
            terminal::say(&format!(
                "note: {matches} tuples match, and the first {} are shown",
                explanation.roots.len()
            ));
        }
        keep(answers);
        if (matches > 0) == expects_it_to_hold {
            return Ok(());
        }
        terminal::say(if matches > 0 {
            "note: the tuple holds; this is its proof"
        } else {
            "note: the tuple does not hold; this is why not"
        });
        Err(Reported.into())
    }
}
