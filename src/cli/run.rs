//! `irlog run` and `irlog query`.

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use irlog::engine::{ClusterSecret, Executor, Options};
use irlog::llvm::Source;
use irlog::{Analysis, Inputs, Module, Output, Results};

use super::cluster::Spread;
use super::format::Format;
use super::inputs::{IR_HELP, InputArguments, PROJECT_OPTIONS, Project};
use super::resources::keep;
use super::{Resources, files, findings, output, profile, progress, terminal};

#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  irlog run my-analysis.dl program.ll\n  irlog run paths.dl -F facts -D out"
)]
pub struct Run {
    /// The rule file
    rules: PathBuf,
    #[arg(help = IR_HELP)]
    ir: Vec<PathBuf>,
    #[command(flatten)]
    project: Project,
    /// Write each .output to DIR/NAME.csv, instead of printing it
    #[arg(short = 'D', long, value_name = "DIR", conflicts_with = "format")]
    output_dir: Option<PathBuf>,
    #[command(flatten)]
    folders: files::Folders,
    #[command(flatten)]
    shown: Shown,
}

#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  irlog query clobber program.bc\n  irlog query no_alias program.ll --function main"
)]
pub struct Query {
    /// A relation of the library, such as clobber
    relation: String,
    #[arg(help = IR_HELP, required_unless_present_any = PROJECT_OPTIONS)]
    ir: Vec<PathBuf>,
    #[command(flatten)]
    project: Project,
    #[command(flatten)]
    shown: Shown,
}

#[derive(clap::Args)]
struct Shown {
    /// Keep only the tuples about this function; may be repeated
    #[arg(long, value_name = "NAME")]
    function: Vec<String>,
    /// How to print [default: table on a terminal, otherwise tsv]
    #[arg(long)]
    format: Option<Format>,
    /// Rank the rules by time on standard error, with their join orders
    #[arg(long)]
    profile: bool,
    /// The executor
    #[arg(long, default_value = "batch")]
    engine: Engine,
    #[command(flatten)]
    spread: Spread,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Engine {
    /// Evaluates once, and is the faster
    Batch,
    /// Differential dataflow, which sessions use for what crosses functions
    Dataflow,
}

impl Shown {
    /// Whether this process only worked for another, and so is done.
    fn assists(&self, resources: &Resources, secret: Option<&ClusterSecret>) -> Result<bool> {
        let is_dataflow = matches!(self.engine, Engine::Dataflow);
        ensure!(is_dataflow || self.spread.cluster().is_none(), "--hosts needs --engine dataflow");
        self.spread.assist(resources, secret)
    }

    fn evaluate(
        &self,
        (analysis, modules, source): (Analysis, Vec<Module>, Option<Source>),
        fact_folder: &Path,
        resources: &Resources,
        cluster_secret: Option<&ClusterSecret>,
        output_dir: Option<&Path>,
    ) -> Result<()> {
        let executor = match self.engine {
            Engine::Batch => Executor::Batch,
            Engine::Dataflow => Executor::Dataflow,
        };
        ensure!(!self.profile || executor == Executor::Batch, "--profile needs --engine batch");
        let cluster = self.spread.cluster();
        let options = Options {
            executor,
            cluster: cluster.as_ref(),
            cluster_secret,
            profile: self.profile,
            ..resources.options()
        };
        let analysis = keep(analysis);
        let run = |modules: &'static [Module]| {
            let inputs = Inputs { modules, fact_folder, functions: &self.function, options };
            progress::shown(analysis.plan(), &resources.monitor, || analysis.run(&inputs))
        };
        let modules = keep(modules);
        let mut results = run(modules)?;
        if let Some(source) = source.filter(|_| results.needs_whole_module(modules)) {
            results = run(keep(vec![source.read(None)?]))?;
        }
        if self.profile {
            terminal::say(&profile::render(analysis.plan(), results.database().profile()));
        }
        deliver(&results, output_dir, self.format)?;
        keep(results);
        Ok(())
    }
}

impl Run {
    pub fn execute(self, resources: &Resources) -> Result<()> {
        let secret = self.shown.spread.load_secret()?;
        if self.shown.assists(resources, secret.as_ref())? {
            return Ok(());
        }
        let load = || Ok(Analysis::from_file(&self.rules, &self.folders.include_dir)?);
        let arguments = InputArguments::new(&self.ir, &self.project);
        let read = files::read_for_run(load, arguments, &self.shown.function, resources.options().threads)?;
        files::warn_without_outputs(&read.0, &self.rules);
        files::warn_of_headers(&read.0, &self.folders.fact_dir);
        let output_dir = self.output_dir.as_deref().filter(|&folder| folder != "-");
        self.shown.evaluate(read, &self.folders.fact_dir, resources, secret.as_ref(), output_dir)
    }
}

impl Query {
    pub fn execute(self, resources: &Resources) -> Result<()> {
        let secret = self.shown.spread.load_secret()?;
        if self.shown.assists(resources, secret.as_ref())? {
            return Ok(());
        }
        let load = || Ok(Analysis::query(&self.relation)?);
        let arguments = InputArguments::new(&self.ir, &self.project);
        let read = files::read_for_run(load, arguments, &self.shown.function, resources.options().threads)?;
        self.shown.evaluate(read, Path::new(""), resources, secret.as_ref(), None)
    }
}

fn deliver(results: &Results<'_>, output_dir: Option<&Path>, format: Option<Format>) -> Result<()> {
    output_dir.map(|folder| write_files(results, folder)).transpose()?;
    let is_printed = |output: &Output<'_>| {
        output.relation.outputs.iter().any(|it| it.standard_stream || output_dir.is_none())
    };
    let mut printed: Vec<Output<'_>> = results.outputs().filter(is_printed).collect();
    // Unless a format is asked for, findings are for a person to read.
    let found =
        printed.extract_if(.., |output| format.is_none() && results.is_about_findings(output.name)).count();
    output::to_stdout(|out| {
        format.unwrap_or_default().write(results, &printed, out)?;
        if found > 0 { findings::write(&results.findings(), out) } else { Ok(()) }
    })
}

/// Writes the outputs that go to files, and returns their paths.
pub fn write_files(results: &Results<'_>, folder: &Path) -> Result<Vec<PathBuf>> {
    let mut planned: Vec<(PathBuf, _, _)> = Vec::new();
    for output in results.outputs() {
        for options in output.relation.outputs.iter().filter(|it| !it.standard_stream) {
            let name = options.filename.clone().unwrap_or_else(|| format!("{}.csv", output.name));
            let path = output::place_inside(folder, &name)?;
            ensure!(
                !planned.iter().any(|(other, ..)| *other == path),
                "two outputs would both be written to {}",
                path.display()
            );
            planned.push((path, output, options));
        }
    }
    for (path, output, options) in &planned {
        output::to_file(path, |out| output.listing().write(options, out))?;
    }
    Ok(planned.into_iter().map(|(path, ..)| path).collect())
}
