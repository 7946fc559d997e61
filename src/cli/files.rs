//! Reading rules and modules.

use std::path::{Path, PathBuf};

use anyhow::Result;
use irlog::llvm::Source;
use irlog::{Analysis, Module};

use super::inputs::{InputArguments, ModuleSet, Project, show_warnings};
use super::not_ir::explain_read_error;
use super::{resources, terminal};

#[derive(clap::Args)]
pub struct Folders {
    /// Where .input finds NAME.facts
    #[arg(short = 'F', long, value_name = "DIR", default_value = ".")]
    pub fact_dir: PathBuf,
    /// Also look for included files here
    #[arg(short = 'I', long, value_name = "DIR")]
    pub include_dir: Vec<PathBuf>,
}

/// Reads one file again, for a session.
pub fn read_file(path: &PathBuf) -> Result<Vec<Module>> {
    InputArguments::new(std::slice::from_ref(path), &Project::default()).read_unlinked()
}

/// Does both at once, and takes one program.
pub fn read_rules_and_modules(
    load: impl FnOnce() -> Result<Analysis> + Send,
    arguments: InputArguments<'_>,
) -> Result<(Analysis, Vec<Module>)> {
    let (analysis, all) = read_rules_and_all_modules(load, arguments)?;
    Ok((analysis, arguments.select_program(all)?))
}

/// Does both at once, and shows the warnings about the rules.
pub fn read_rules_and_all_modules(
    load: impl FnOnce() -> Result<Analysis> + Send,
    arguments: InputArguments<'_>,
) -> Result<(Analysis, ModuleSet)> {
    let (analysis, all) = read_beside(load, arguments, || arguments.read_all())?;
    terminal::show(analysis.warnings());
    Ok((analysis, all))
}

/// Runs `load` and `read` at once. An error in the rules is reported first, and without waiting for standard input or for
/// a compiler.
pub fn read_beside<Rules: Send, Ir: Send>(
    load: impl FnOnce() -> Result<Rules> + Send,
    arguments: InputArguments<'_>,
    read: impl FnOnce() -> Result<Ir> + Send,
) -> Result<(Rules, Ir)> {
    if arguments.may_block() {
        return Ok((load()?, read()?));
    }
    let (modules, rules) = rayon::join(read, load);
    Ok((rules?, modules?))
}

/// As [`read_rules_and_modules`], for one run about `functions`. One module may come in pieces, and then with its source.
pub fn read_for_run(
    load: impl FnOnce() -> Result<Analysis> + Send,
    arguments: InputArguments<'_>,
    functions: &[String],
    threads: usize,
) -> Result<(Analysis, Vec<Module>, Option<Source>)> {
    if arguments.may_block() || arguments.selects_program() {
        return read_rules_and_modules(load, arguments).map(|(analysis, modules)| (analysis, modules, None));
    }
    let source = match arguments.expand() {
        Ok(mut expansion) if expansion.inputs.len() == 1 => expansion.inputs.remove(0).source,
        expansion => {
            let (analysis, all) = read_beside(load, arguments, || arguments.parse(expansion?))?;
            terminal::show(analysis.warnings());
            return Ok((analysis, arguments.select_program(all)?, None));
        }
    };
    let read = || irlog::read_pieces(load, &source, functions, threads);
    let (analysis, modules) = resources::bounded_by_input(source.bytes().len(), read)?;
    let modules = modules.map_err(|error| explain_read_error(error, &source))?;
    modules.iter().for_each(show_warnings);
    terminal::show(analysis.warnings());
    let source = modules[0].is_piece().then_some(source);
    Ok((analysis, modules, source))
}

/// `requested`, with each name that selects functions of `modules` replaced by their symbols, which is what passes take.
pub fn resolve_function_names(modules: &[Module], requested: &[String]) -> Vec<String> {
    let resolve = |name: &String| {
        let symbols =
            Vec::from_iter(modules.iter().flat_map(|module| irlog::find_function_symbols(module, name)));
        if symbols.is_empty() { vec![name.clone()] } else { symbols }
    };
    requested.iter().flat_map(resolve).collect()
}

pub fn warn_without_outputs(analysis: &Analysis, rules: &Path) {
    if !analysis.plan().program().relations().any(|(_, relation)| relation.is_output()) {
        let message = format!("{} has no `.output`, so there is nothing to compute", rules.display());
        terminal::say_quoted("warning", &message);
    }
}

/// Also has the warnings about fact files shown when those are read.
pub fn warn_of_headers(analysis: &Analysis, fact_folder: &Path) {
    analysis.set_fact_warning_handler(|warning| terminal::say_quoted("warning", warning));
    for path in analysis.unmarked_headers(fact_folder) {
        let advice = "if it is a header, add `headers=true` to the `.input`";
        let message = format!("{}: the first row has the names of the columns; {advice}", path.display());
        terminal::say_quoted("warning", &message);
    }
}
