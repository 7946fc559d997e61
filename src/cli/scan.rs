//! `irlog scan`.

use std::path::PathBuf;

use anyhow::{Result, ensure};
use irlog::findings::{Check, Finding, Level};
use irlog::{Analysis, Error, Inputs, Module};

use super::inputs::{IR_HELP, InputArguments, PROJECT_OPTIONS, Project};
use super::resources::keep;
use super::{Resources, files, findings, output, progress, sarif, terminal};

#[derive(clap::Args)]
#[command(after_help = "Examples:
  irlog scan main.bc util.bc
  irlog scan -p build
  irlog scan --manifest-path Cargo.toml
  irlog scan program.bc --rules my-allocators.dl --format sarif > irlog.sarif")]
pub struct Scan {
    #[arg(help = IR_HELP, required_unless_present_any = PROJECT_OPTIONS)]
    ir: Vec<PathBuf>,
    #[command(flatten)]
    project: Project,
    /// How to print
    #[arg(long, default_value = "text")]
    format: Format,
    /// Show only these checks, with commas between them
    #[arg(long, value_name = "NAMES", value_delimiter = ',')]
    checks: Vec<String>,
    /// Keep only the findings in this function; may be repeated
    #[arg(long, value_name = "NAME")]
    function: Vec<String>,
    /// Exit with 1 if there is a warning or an error
    #[arg(long)]
    deny_warnings: bool,
    /// Add this file's checks, and its models of your functions
    #[arg(long, value_name = "FILE.dl", help_heading = "Your own rules")]
    rules: Option<PathBuf>,
    #[command(flatten, next_help_heading = "Your own rules")]
    folders: files::Folders,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    /// As a compiler would
    Text,
    /// SARIF 2.1.0, with code flows
    Sarif,
}

impl Scan {
    /// `None` if `--function` selects nothing in `modules`, though it does in another program.
    fn scan_program(
        &self,
        analysis: &Analysis,
        modules: &[Module],
        absent_functions: &[String],
        resources: &Resources,
    ) -> Result<Option<(Vec<Check>, Vec<Finding>)>> {
        let is_present = |name: &&String| modules.iter().any(|module| has_function(module, name));
        let functions =
            Vec::from_iter(self.function.iter().filter(is_present).chain(absent_functions).cloned());
        if functions.is_empty() && !self.function.is_empty() {
            return Ok(None);
        }
        let inputs = Inputs {
            modules,
            fact_folder: &self.folders.fact_dir,
            functions: &functions,
            options: resources.options(),
        };
        let results = progress::shown(analysis.plan(), &resources.monitor, || analysis.run(&inputs))?;
        Ok(Some((results.checks(), results.findings())))
    }

    pub fn execute(self, resources: &Resources) -> Result<()> {
        let load = || Ok(Analysis::scan(self.rules.as_deref(), &self.folders.include_dir)?);
        let arguments = InputArguments::new(&self.ir, &self.project);
        let (analysis, mut all) = files::read_rules_and_all_modules(load, arguments)?;
        files::warn_of_headers(&analysis, &self.folders.fact_dir);
        // The analysis reports each of these, with a suggestion.
        let is_absent = |name: &&String| !all.iter().any(|module| has_function(module, name));
        let absent_functions = Vec::from_iter(self.function.iter().filter(is_absent).cloned());
        let (mut checks, mut found, mut is_scanned) = (Vec::new(), Vec::new(), false);
        for program in arguments.list_programs(&all)? {
            let scan =
                |modules: &[Module]| self.scan_program(&analysis, modules, &absent_functions, resources);
            if let Some((program_checks, program_findings)) = all.with_program(&program, scan)? {
                checks.extend(program_checks);
                found.extend(program_findings);
                is_scanned = true;
            }
        }
        ensure!(is_scanned, "--function selects nothing in the program that --program names");
        keep(all);
        checks.sort_by(|a, b| a.name.cmp(&b.name));
        checks.dedup_by(|a, b| a.name == b.name);
        irlog::findings::merge_findings(&mut found);
        let names = || checks.iter().map(|check| check.name.as_str());
        if let Some(unknown) = self.checks.iter().find(|wanted| !names().any(|name| name == *wanted)) {
            return Err(Error::unknown("check", unknown, names()).into());
        }
        let is_wanted = |name: &String| self.checks.is_empty() || self.checks.contains(name);
        checks.retain(|check| is_wanted(&check.name));
        found.retain(|finding| is_wanted(&finding.check.name));
        output::to_stdout(|out| match self.format {
            Format::Text => findings::write(&found, out),
            Format::Sarif => sarif::write(&checks, &found, out),
        })?;
        match self.deny_warnings && found.iter().any(|finding| finding.check.level >= Level::Warning) {
            true => Err(terminal::Reported.into()),
            false => Ok(()),
        }
    }
}

fn has_function(module: &Module, name: &str) -> bool {
    !irlog::find_function_symbols(module, name).is_empty()
}
