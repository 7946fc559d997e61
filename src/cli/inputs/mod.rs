//! From the IR arguments of a command to its modules.
//!
//! | Step | In |
//! | --- | --- |
//! | Expand response files, directories, archives and objects | `paths` |
//! | Build the IR of a project | `compile_commands`, `cargo` |
//! | Group the modules into programs | `programs` |
//! | Find what has changed, for a session | `reload` |

mod cargo;
mod clang_command;
mod compile_cache;
mod compile_commands;
mod dependency_file;
mod paths;
mod programs;
mod reload;

use std::collections::BTreeSet;
use std::hash::BuildHasher;
use std::path::PathBuf;

use anyhow::Result;
use irlog::Module;
use irlog::llvm::Source;
use rayon::prelude::*;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::not_ir::explain_read_error;
use super::{resources, terminal};
use programs::{Program, Unit};
pub use reload::{Reload, Reloader};

pub const IR_HELP: &str =
    ".ll or .bc files, archives, objects with bitcode, directories, @response files, or - for standard input";

/// The ids of the options that can take the place of IR arguments.
pub const PROJECT_OPTIONS: [&str; 2] = ["build_path", "manifest_path"];

#[derive(clap::Args, Default)]
pub struct Project {
    /// Make the IR from DIR/compile_commands.json. This runs the project's compiler commands
    #[arg(short = 'p', long, value_name = "DIR", help_heading = "Projects")]
    build_path: Option<PathBuf>,
    /// Make the IR of this Cargo package and its dependencies. This runs their build scripts and macros
    #[arg(long, value_name = "Cargo.toml", help_heading = "Projects")]
    manifest_path: Option<PathBuf>,
    /// Use Cargo's release profile
    #[arg(long, requires = "manifest_path", help_heading = "Projects")]
    release: bool,
    /// Pass this to `cargo build`, as in --cargo-arg=--all-features; may be repeated
    #[arg(
        long,
        value_name = "ARG",
        requires = "manifest_path",
        allow_hyphen_values = true,
        help_heading = "Projects"
    )]
    cargo_arg: Vec<String>,
    /// Keep the project's IR here [default: DIR/.irlog, or irlog in Cargo's target directory]
    #[arg(long, value_name = "DIR", help_heading = "Projects")]
    cache_dir: Option<PathBuf>,
    /// Where the inputs have several programs, take only this one
    #[arg(long, value_name = "NAME", help_heading = "Projects")]
    program: Option<String>,
}

/// All that a command is told about its IR.
#[derive(Clone, Copy)]
pub struct InputArguments<'a> {
    /// `-` is standard input.
    pub paths: &'a [PathBuf],
    pub project: &'a Project,
    /// Replaces the target triple of each module.
    pub triple: Option<&'a str>,
}

/// One module that is not yet parsed.
pub struct Input {
    pub source: Source,
    /// Whether an argument names its very file. Otherwise a duplicate may take its place, as in an archive.
    is_explicit: bool,
    /// The executable or library that the project's build makes from it.
    target: Option<String>,
    content_hash: u64,
}

/// What the arguments expand to.
#[derive(Default)]
pub struct Expansion {
    /// Their names are distinct.
    pub inputs: Vec<Input>,
    /// The source files that did not compile. Each has been reported.
    failed_names: Vec<String>,
    /// A change to one of these files, or in one of these directories, may change `inputs`.
    dependencies: BTreeSet<PathBuf>,
}

/// All the modules of the arguments, which may be several programs.
pub struct ModuleSet {
    /// `None` only during [`ModuleSet::with_program`].
    modules: Vec<Option<Module>>,
    units: Vec<Unit>,
    dependencies: BTreeSet<PathBuf>,
}

impl Project {
    pub fn is_given(&self) -> bool {
        self.build_path.is_some() || self.manifest_path.is_some()
    }
}

impl<'a> InputArguments<'a> {
    pub fn new(paths: &'a [PathBuf], project: &'a Project) -> Self {
        Self { paths, project, triple: None }
    }

    /// Whether [`InputArguments::expand`] may wait for a user or a compiler.
    pub fn may_block(&self) -> bool {
        self.project.is_given() || self.paths.iter().any(|path| path == "-")
    }

    pub fn selects_program(&self) -> bool {
        self.project.program.is_some()
    }

    pub fn expand(&self) -> Result<Expansion> {
        let mut expansion = Expansion::default();
        self.expand_into(&mut expansion).map(|()| expansion)
    }

    /// After an error, `expansion` still has the dependencies that were found.
    fn expand_into(&self, expansion: &mut Expansion) -> Result<()> {
        paths::expand_paths(self.paths, expansion)?;
        let cache_directory = self.project.cache_dir.as_deref();
        if let Some(build_path) = &self.project.build_path {
            compile_commands::build(build_path, cache_directory, expansion)?;
        }
        if let Some(manifest_path) = &self.project.manifest_path {
            let release = self.project.release.then(|| "--release".to_owned());
            let arguments = Vec::from_iter(self.project.cargo_arg.iter().cloned().chain(release));
            cargo::build(manifest_path, &arguments, cache_directory, expansion)?;
        }
        expansion.remove_copies();
        expansion.make_names_distinct();
        Ok(())
    }

    pub fn read_all(&self) -> Result<ModuleSet> {
        self.parse(self.expand()?)
    }

    pub fn parse(&self, Expansion { inputs, dependencies, .. }: Expansion) -> Result<ModuleSet> {
        let parsed = parse_inputs(&Vec::from_iter(&inputs), self.triple)?;
        let (modules, units) = parsed.into_iter().map(|(module, unit)| (Some(module), unit)).unzip();
        Ok(ModuleSet { modules, units, dependencies })
    }

    /// The modules of the one program, or of the one that `--program` names.
    pub fn select_program(&self, mut all: ModuleSet) -> Result<Vec<Module>> {
        let program = programs::select_program(&all.units, self.project.program.as_deref())?;
        Ok(all.take_modules(&program))
    }

    /// Every program, unless `--program` names one. Each module is in at least one.
    pub fn list_programs(&self, all: &ModuleSet) -> Result<Vec<Program>> {
        Ok(match &self.project.program {
            Some(name) => vec![programs::select_program(&all.units, Some(name))?],
            None => programs::group_into_programs(&all.units),
        })
    }

    /// For a command that analyses each module alone: all of them, unless `--program` names some.
    pub fn read_unlinked(&self) -> Result<Vec<Module>> {
        let all = self.read_all()?;
        match self.selects_program() {
            true => self.select_program(all),
            false => Ok(all.modules.into_iter().flatten().collect()),
        }
    }
}

impl Input {
    fn new(source: Source, is_explicit: bool, target: Option<String>) -> Self {
        Self { content_hash: FxBuildHasher.hash_one(source.bytes()), source, is_explicit, target }
    }
}

impl Expansion {
    /// An object and its copy in an archive are one module. Two files that are both named stay two.
    fn remove_copies(&mut self) {
        let mut originals = FxHashMap::<(u64, Option<&str>), usize>::default();
        let explicit_first = [true, false].into_iter().flat_map(|is_explicit| {
            self.inputs.iter().enumerate().filter(move |(_, input)| input.is_explicit == is_explicit)
        });
        let mut is_copy = vec![false; self.inputs.len()];
        for (index, input) in explicit_first {
            let original = *originals.entry((input.content_hash, input.target.as_deref())).or_insert(index);
            is_copy[index] = !input.is_explicit
                && original != index
                && self.inputs[original].source.bytes() == input.source.bytes();
        }
        let mut is_copy = is_copy.into_iter();
        self.inputs.retain(|_| is_copy.next() == Some(false));
    }

    /// The second `NAME` becomes `NAME(2)`.
    fn make_names_distinct(&mut self) {
        let mut counts = FxHashMap::<String, usize>::default();
        for input in &mut self.inputs {
            let count = counts.entry(input.source.name().into()).and_modify(|count| *count += 1).or_insert(1);
            if *count > 1 {
                input.source.rename(format!("{}({count})", input.source.name()));
            }
        }
    }
}

impl ModuleSet {
    pub fn iter(&self) -> impl Iterator<Item = &Module> {
        self.modules.iter().flatten()
    }

    pub fn with_program<T>(&mut self, program: &Program, work: impl FnOnce(&[Module]) -> T) -> T {
        let modules = self.take_modules(program);
        let result = work(&modules);
        program
            .unit_indices
            .iter()
            .zip(modules)
            .for_each(|(&index, module)| self.modules[index] = Some(module));
        result
    }

    fn take_modules(&mut self, program: &Program) -> Vec<Module> {
        program.unit_indices.iter().filter_map(|&index| self.modules[index].take()).collect()
    }
}

/// On every core. The error is that of the first input that has one.
fn parse_inputs(inputs: &[&Input], triple: Option<&str>) -> Result<Vec<(Module, Unit)>> {
    let parse = |input: &&Input| {
        let module = input.source.read(triple).map_err(|error| explain_read_error(error, &input.source))?;
        let unit = Unit::new(input, &module);
        Ok((module, unit))
    };
    let byte_count = inputs.iter().map(|input| input.source.bytes().len()).sum();
    let results: Vec<Result<_>> =
        resources::bounded_by_input(byte_count, || inputs.par_iter().map(parse).collect());
    let parsed = results.into_iter().collect::<Result<Vec<_>>>()?;
    parsed.iter().for_each(|(module, _)| show_warnings(module));
    Ok(parsed)
}

pub fn show_warnings(module: &Module) {
    module.warnings().for_each(|warning| terminal::say_quoted("warning", warning));
}
