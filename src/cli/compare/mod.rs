//! `irlog compare`.

mod html;
mod passes;
mod table;

use std::io::Write;
use std::path::PathBuf;
use std::sync::Mutex;
use std::time::Duration;

use anyhow::{Result, ensure};
use clap::ValueEnum;
use irlog::compare::passes::PassComparison;
use irlog::compare::{Against, Comparison, Execution, Rules, Settings, Subject};

use super::inputs::{IR_HELP, InputArguments, PROJECT_OPTIONS, Project};
use super::resources::keep;
use super::terminal::{self, Reported};
use super::{Resources, escape, files, output, progress};

#[derive(clap::Args)]
#[command(after_help = "\
The exit status is 1 if two answers contradict each other, or a run refutes the rules or cannot start.

Examples:
  irlog compare memoryssa program.bc
  irlog compare infer-address-spaces kernel.bc
  irlog compare alias program.bc --format html -o report.html
  irlog compare memoryssa program.bc --rules my-clobber.dl --run -- input.txt")]
pub struct Compare {
    /// The analysis or the pass
    what: What,
    #[arg(help = format!("{IR_HELP}. Each module is analysed alone"), required_unless_present_any = PROJECT_OPTIONS)]
    ir: Vec<PathBuf>,
    #[command(flatten)]
    project: Project,
    /// How to print
    #[arg(long, default_value = "table")]
    format: ReportFormat,
    /// Write the report here [default: standard output]
    #[arg(short, value_name = "FILE")]
    output: Option<PathBuf>,
    /// Describe this many differences of each group, or `all` [default: 10 in a table, otherwise 1000]
    #[arg(long, value_name = "N", value_parser = count_or_all)]
    show: Option<usize>,
    /// Only this function; may be repeated
    #[arg(long, value_name = "NAME")]
    function: Vec<String>,
    /// Use this target triple in place of each module's
    #[arg(long, value_name = "TRIPLE")]
    mtriple: Option<String>,
    /// Lift the limits at which LLVM gives up
    #[arg(long)]
    no_limits: bool,
    /// Stop LLVM on one function, or the program, after this long, such as 30s or 5min
    #[arg(long, value_name = "TIME", default_value = "120s", value_parser = duration)]
    timeout: Duration,
    /// In a function with more alias queries than this, pair each access only with its neighbours
    #[arg(long, value_name = "N", default_value_t = Settings::default().max_queries as u32)]
    max_queries: u32,
    /// For a pass: set it beside this pipeline of LLVM's
    #[arg(long, value_name = "LIST")]
    llvm_passes: Option<String>,

    /// Answer with this file's versions of the library's relations
    #[arg(long, value_name = "FILE.dl", help_heading = "Your own rules")]
    rules: Option<PathBuf>,
    /// Answer with this relation in place of the main one, such as no_alias or clobber
    #[arg(long, value_name = "NAME", help_heading = "Your own rules")]
    relation: Option<String>,
    /// The other side
    #[arg(long, default_value = "llvm", help_heading = "Your own rules")]
    against: OtherSide,
    #[command(flatten, next_help_heading = "Your own rules")]
    folders: files::Folders,

    /// Run the program, with your rights, and check both sides' facts against what happens
    #[arg(long, help_heading = "Running the program")]
    run: bool,
    /// A shared library that it needs, besides those of C and C++; may be repeated
    #[arg(long, value_name = "LIB.so", requires = "run", help_heading = "Running the program")]
    load: Vec<PathBuf>,
    /// Its arguments
    #[arg(last = true, requires = "run", help_heading = "Running the program")]
    arguments: Vec<String>,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum What {
    /// Each pair of accesses in a function, and each call with each access
    Alias,
    /// The place and the clobber of each memory access
    Memoryssa,
    /// What each memory access depends on, along every path
    Memdep,
    /// Whether one instruction may run after another, on a sample
    Reachability,
    /// What each value may be, and which blocks are dead
    PotentialValues,
    /// The address space of each flat access
    AddressSpaces,
    /// The pass, beside LLVM's instcombine
    ReplaceAlloca,
    /// The pass, beside LLVM's attributor
    SimplifyValues,
    /// The pass, beside LLVM's amdgpu-rewrite-out-arguments
    RewriteOutArguments,
    /// The pass, beside LLVM's of that name
    InferAddressSpaces,
    /// The pass, beside LLVM's amdgpu-annotate-uniform
    MarkNoclobber,
}

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
enum OtherSide {
    Llvm,
    Library,
    /// For memdep: the library's clobber of each load
    Memoryssa,
}

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
enum ReportFormat {
    /// The differences, and then a summary
    Table,
    /// One object
    Json,
    /// One page that needs no other file, with filters and control-flow graphs
    Html,
}

fn count_or_all(text: &str) -> Result<usize, &'static str> {
    if text == "all" { Ok(usize::MAX) } else { text.parse().map_err(|_| "expected a number, or `all`") }
}

/// A bare number is seconds.
fn duration(text: &str) -> Result<Duration, humantime::DurationError> {
    humantime::parse_duration(text)
        .or_else(|error| humantime::parse_duration(&format!("{text}s")).map_err(|_| error))
}

type Writer<R> = fn(&R, &mut dyn Write) -> std::io::Result<()>;

impl Compare {
    pub fn execute(self, resources: &Resources) -> Result<()> {
        let current = Mutex::new(String::new());
        let current = || current.lock().expect("nothing panics with the lock");
        let on_module = |name: &str| name.clone_into(&mut current());
        let status = || format!("comparing {}", current());
        let settings = Settings {
            on_module: &on_module,
            functions: &self.function,
            fact_folder: &self.folders.fact_dir,
            triple: self.mtriple.as_deref(),
            lifts_limits: self.no_limits,
            timeout: self.timeout,
            max_queries: self.max_queries as usize,
            shown: self.show.unwrap_or(if self.format == ReportFormat::Table {
                10
            } else {
                Settings::default().shown
            }),
            draws: self.format == ReportFormat::Html,
            execution: self.run.then_some(Execution { arguments: &self.arguments, libraries: &self.load }),
            options: resources.options(),
        };
        let rules = Rules {
            file: self.rules.clone(),
            folders: self.folders.include_dir.clone(),
            relation: self.relation.clone(),
        };
        let subject = match self.what {
            What::Alias => Subject::Alias,
            What::Memoryssa => Subject::MemorySsa,
            What::Memdep => Subject::MemDep,
            What::Reachability => Subject::Reachability,
            What::PotentialValues => Subject::PotentialValues,
            What::AddressSpaces => Subject::AddressSpaces,
            _ => return self.of_pass(&rules, &settings, status),
        };
        self.of_analysis(subject, &rules, &settings, status)
    }

    fn of_pass(
        &self,
        rules: &Rules,
        settings: &Settings<'_>,
        status: impl Fn() -> String + Send,
    ) -> Result<()> {
        ensure!(
            !self.run && !self.no_limits && self.relation.is_none() && self.against == OtherSide::Llvm,
            "--run, --no-limits, --relation and --against are for an analysis, not a pass"
        );
        let name = self.what.to_possible_value().expect("each has a name");
        let modules = self.read_modules()?;
        let functions = files::resolve_function_names(&modules, &self.function);
        let comparison =
            PassComparison::new(name.get_name(), self.llvm_passes.as_deref(), rules, &functions)?;
        terminal::show(comparison.warnings());
        let settings = &Settings { functions: &functions, ..*settings };
        let report = progress::shown_as(status, || comparison.run(modules, settings))?;
        self.write(&report, passes::write_table, passes::write_page)
    }

    fn read_modules(&self) -> Result<Vec<irlog::Module>> {
        InputArguments { paths: &self.ir, project: &self.project, triple: self.mtriple.as_deref() }
            .read_unlinked()
    }

    fn write<R: serde::Serialize>(&self, report: &R, table: Writer<R>, page: Writer<R>) -> Result<()> {
        let write = |out: &mut dyn Write| match self.format {
            ReportFormat::Table => table(report, out),
            ReportFormat::Json => escape::write_json(report, out),
            ReportFormat::Html => page(report, out),
        };
        match self.output.as_ref().filter(|path| *path != "-") {
            Some(path) => output::to_file(path, write),
            None => output::to_stdout(write),
        }
    }

    fn of_analysis(
        &self,
        subject: Subject,
        rules: &Rules,
        settings: &Settings<'_>,
        status: impl Fn() -> String + Send,
    ) -> Result<()> {
        ensure!(self.llvm_passes.is_none(), "--llvm-passes is for a pass, not an analysis");
        let against = match self.against {
            OtherSide::Llvm => Against::Llvm,
            OtherSide::Library => Against::Library,
            OtherSide::Memoryssa => Against::MemorySsa,
        };
        ensure!(
            against != Against::Library || self.rules.is_some() || self.relation.is_some(),
            "--against library needs something else on our side: add --rules or --relation"
        );
        let comparison = Comparison::new(subject, rules, against)?;
        comparison.warnings().inspect(|warnings| terminal::show(warnings));
        let modules = keep(self.read_modules()?);
        let compare = || comparison.run(modules, settings);
        // A program has the terminal to itself.
        let report = if self.run { compare() } else { progress::shown_as(status, compare) }?;
        let written = self.write(&report, table::write, html::write);
        if report.holds() {
            return written;
        }
        table::faults(&report).iter().for_each(|fault| terminal::say_quoted("error", fault));
        written.inspect_err(|error| _ = terminal::fail(error)).ok();
        Err(Reported.into())
    }
}
