//! `irlog opt`.

use std::ffi::OsString;
use std::io::IsTerminal;
use std::path::PathBuf;
use std::slice::from_ref;

use anyhow::{Context, Result, ensure};
use irlog::engine::printable;
use irlog::llvm::MAJOR;
use irlog::opt::{Event, OWN_PASS, PASSES, Pipeline, Recipe};
use irlog::print::Printer;
use irlog::{Inputs, Module, Setup};

use super::inputs::{IR_HELP, InputArguments, Project};
use super::resources::keep;
use super::{Resources, files, output, progress, terminal};

#[derive(clap::Args)]
#[command(after_help = "Long options also take one dash.\n\nExamples:
  irlog opt --passes=simplify-values,infer-address-spaces kernel.bc -o better.bc
  irlog opt --rules my-pass.dl --remarks -S program.ll
  irlog opt --passes='print<memoryssa>' --disable-output program.ll")]
// As in LLVM's `opt`, `-p` is for the passes.
#[command(mut_arg("build_path", |argument| argument.short(None)))]
pub struct Opt {
    #[arg(help = format!("{IR_HELP}, which is the default. Several modules are linked into one"))]
    ir: Vec<PathBuf>,
    #[command(flatten)]
    project: Project,
    #[arg(short, long, value_name = "LIST", value_delimiter = ',', help = passes_help())]
    passes: Vec<String>,
    /// Write the module as text, not bitcode
    #[arg(short = 'S')]
    text: bool,
    #[arg(short, value_name = "FILE", help = format!("Write the module here, as IR for LLVM {MAJOR} [default: standard output]"))]
    output: Option<PathBuf>,
    /// Use this target triple in place of the module's
    #[arg(long, value_name = "TRIPLE")]
    mtriple: Option<String>,
    /// Do not write the module
    #[arg(long)]
    disable_output: bool,
    /// Edit or print only this function, though all are analysed; may be repeated
    #[arg(long, value_name = "NAME")]
    function: Vec<String>,
    /// Say on standard error what each pass did, and what it declined and why
    #[arg(long)]
    remarks: bool,
    /// Make the edits that this file derives: as the pass `rules`, or else after the other passes
    #[arg(long, value_name = "FILE.dl", help_heading = "Your own rules")]
    rules: Option<PathBuf>,
    #[command(flatten, next_help_heading = "Your own rules")]
    folders: files::Folders,
}

fn passes_help() -> String {
    let names = [&PASSES[..], &[OWN_PASS], &Printer::ALL.map(|(name, _)| name)].concat();
    format!("The passes, with commas between them: {}", names.join(", "))
}

/// LLVM's tools take `-passes=...` as well as `--passes=...`.
pub fn with_double_dashes(mut arguments: Vec<OsString>) -> Vec<OsString> {
    let options = <Opt as clap::Args>::augment_args(clap::Command::new("opt"));
    let is_long = |name: &str| options.get_arguments().any(|option| option.get_long() == Some(name));
    for argument in arguments
        .iter_mut()
        .skip_while(|argument| *argument != "opt")
        .take_while(|argument| *argument != "--")
    {
        let text = argument.to_string_lossy();
        if text.strip_prefix('-').and_then(|option| option.split('=').next()).is_some_and(is_long) {
            *argument = [OsString::from("-"), argument.clone()].into_iter().collect();
        }
    }
    arguments
}

impl Opt {
    /// The passes, the linked module, and whether some input may be from a newer LLVM than the output.
    fn load(&self) -> Result<(Pipeline, Module, bool)> {
        let standard_input = [PathBuf::from("-")];
        let paths =
            if self.ir.is_empty() && !self.project.is_given() { &standard_input[..] } else { &self.ir };
        let arguments = InputArguments { paths, project: &self.project, triple: self.mtriple.as_deref() };
        let create_pipeline = |functions: &[String]| {
            let (rules, folders) = (self.rules.as_deref(), &self.folders.include_dir);
            Ok(Pipeline::new(&Recipe {
                passes: &self.passes,
                rules,
                folders,
                functions,
                makes_remarks: self.remarks,
            })?)
        };
        let read = || {
            let expansion = arguments.expand()?;
            let may_be_newer = expansion.inputs.iter().any(|input| input.source.may_be_from_newer_llvm());
            let mut modules = arguments.select_program(arguments.parse(expansion)?)?.into_iter();
            let first = modules.next().context("there is no module")?;
            Ok((modules.try_fold(first, |linked, other| linked.link(&other))?, may_be_newer))
        };
        let (pipeline, (module, may_be_newer)) =
            files::read_beside(|| create_pipeline(&self.function), arguments, read)?;
        let symbols = files::resolve_function_names(from_ref(&module), &self.function);
        Ok((
            if symbols == self.function { pipeline } else { create_pipeline(&symbols)? },
            module,
            may_be_newer,
        ))
    }

    pub fn execute(self, resources: &Resources) -> Result<()> {
        let (pipeline, module, may_be_from_newer_llvm) = self.load()?;
        terminal::show(pipeline.analysis().warnings());
        let (options, monitor) = (resources.options(), &resources.monitor);
        let observe = |event: Event<'_>| match event {
            Event::Remark(remark) => {
                terminal::say(&printable(&remark.to_string()));
                Ok(())
            }
            Event::Print(printer, module) => {
                let (analysis, inputs) = (
                    printer.analysis(),
                    Inputs { functions: &self.function, options, ..Inputs::new(from_ref(module)) },
                );
                let results = progress::shown(analysis.plan(), monitor, || analysis.run(&inputs))?;
                output::to_stdout(|out| printer.print(&results, &inputs, out))
            }
        };
        let setup = Setup { fact_folder: &self.folders.fact_dir, options, ..Setup::default() };
        let run = || pipeline.run(module, &setup, observe);
        // A line of progress would break into other text.
        let is_quiet = !self.remarks && !pipeline.prints();
        let status = || progress::status(pipeline.analysis().plan(), monitor);
        let module = if is_quiet { progress::shown_as(status, run) } else { run() }?;
        let module = keep(module);
        let output = self.output.filter(|path| path != "-");
        // Bitcode after a printer's text would be of use to neither a person nor a program.
        if self.disable_output || output.is_none() && !self.text && pipeline.prints() {
            return Ok(());
        }
        ensure!(
            self.text || output.is_some() || !std::io::stdout().is_terminal(),
            "bitcode is not written to a terminal; add -S or -o FILE"
        );
        if may_be_from_newer_llvm {
            terminal::say_quoted(
                "note",
                &format!("the output is IR for LLVM {MAJOR}, which later releases read too"),
            );
        }
        let bytes = if self.text { module.text() } else { module.bitcode() };
        match output {
            Some(path) => output::to_file(&path, |out| out.write_all(&bytes)),
            None => output::to_stdout(|out| out.write_all(&bytes)),
        }
    }
}
