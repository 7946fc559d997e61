//! The arguments that name a rule file and its inputs, for the commands that keep a session.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use irlog::{Analysis, Change, Session, Setup};

use super::inputs::{InputArguments, PROJECT_OPTIONS, Project, Reloader};
use super::{Resources, files, progress, terminal};

#[derive(clap::Args)]
pub struct Program {
    /// The rule file [default for a project: the bundled checks]
    #[arg(required_unless_present_any = PROJECT_OPTIONS)]
    pub rules: Option<PathBuf>,
    /// .ll or .bc files, archives, objects with bitcode, directories or @response files
    pub ir: Vec<PathBuf>,
    #[command(flatten)]
    project: Project,
    /// Where .input finds NAME.facts [default: the current folder, where a missing file counts as empty]
    #[arg(short = 'F', long, value_name = "DIR")]
    fact_dir: Option<PathBuf>,
    /// Also look for included files here
    #[arg(short = 'I', long, value_name = "DIR")]
    include_dir: Vec<PathBuf>,
}

impl Program {
    pub fn analysis(&self) -> Result<Analysis> {
        let analysis = match &self.rules {
            Some(path) => Analysis::from_file(path, &self.include_dir)?,
            None => Analysis::scan(None, &[])?,
        };
        for (_, relation) in analysis.plan().program().relations() {
            let reads_stream = relation.inputs.iter().any(|file| file.standard_stream);
            ensure!(!reads_stream, "`{}` cannot be read from standard input here", relation.name);
        }
        Ok(analysis)
    }

    pub fn input_arguments(&self) -> InputArguments<'_> {
        InputArguments::new(&self.ir, &self.project)
    }

    pub fn rule_files(&self, analysis: &Analysis) -> BTreeSet<PathBuf> {
        analysis.plan().program().sources().paths().chain(&self.rules).cloned().collect()
    }

    pub fn setup<'a>(&'a self, resources: &'a Resources) -> Setup<'a> {
        Setup {
            fact_folder: self.fact_dir.as_deref().unwrap_or(Path::new(".")),
            allows_missing_facts: self.fact_dir.is_none(),
            options: resources.options(),
        }
    }

    pub fn open(&self, resources: &Resources) -> Result<(Analysis, Session, Change, Reloader)> {
        ensure!(self.ir.iter().all(|path| path != "-"), "standard input cannot be read again; name a file");
        let arguments = self.input_arguments();
        let (analysis, all) = files::read_rules_and_all_modules(|| self.analysis(), arguments)?;
        let (reloader, modules) = Reloader::new(&arguments, all)?;
        self.rules.iter().for_each(|rules| files::warn_without_outputs(&analysis, rules));
        files::warn_of_headers(&analysis, self.setup(resources).fact_folder);
        let open = || Session::open(&analysis, modules, &self.setup(resources));
        let (session, change) = progress::shown(analysis.plan(), &resources.monitor, open)?;
        for (path, _) in session.fact_files().filter(|(_, exists)| !exists) {
            terminal::say_quoted(
                "warning",
                &format!("{} does not exist, so it counts as empty", path.display()),
            );
        }
        Ok((analysis, session, change, reloader))
    }
}
