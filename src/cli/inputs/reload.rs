//! Finds the modules of a session that have changed, when they come from archives, directories or a project.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use irlog::Module;
use rustc_hash::FxHashMap;

use super::programs::{Unit, select_program};
use super::{Expansion, Input, InputArguments, ModuleSet, parse_inputs};

pub struct Reloader {
    /// Of every input as it was last parsed, so that one that has not changed need not be parsed to group the programs.
    units: FxHashMap<String, Unit>,
    /// The name and the content hash of each module of the session, in order.
    loaded: Vec<(String, u64)>,
    dependencies: BTreeSet<PathBuf>,
    has_only_plain_files: bool,
}

pub enum Reload {
    /// Each replaces the module with its name.
    ChangedModules(Vec<Module>),
    /// The program has gained or lost a module, and these are all that it has now.
    AllModules(Vec<Module>),
}

impl Reloader {
    /// Also returns the modules for the session.
    pub fn new(arguments: &InputArguments<'_>, mut all: ModuleSet) -> Result<(Self, Vec<Module>)> {
        let program = select_program(&all.units, arguments.project.program.as_deref())?;
        let modules = all.take_modules(&program);
        let loaded = Vec::from_iter(program.unit_indices.iter().map(|&index| get_version(&all.units[index])));
        let is_named = |name: &str| arguments.paths.iter().any(|path| path.display().to_string() == name);
        let has_only_plain_files = !arguments.may_block()
            && loaded.len() == arguments.paths.len()
            && all.units.iter().all(|unit| unit.is_explicit && is_named(&unit.name));
        let units = all.units.into_iter().map(|unit| (unit.name.clone(), unit)).collect();
        Ok((Self { units, loaded, dependencies: all.dependencies, has_only_plain_files }, modules))
    }

    /// Whether each argument is one module of the session, so that it can be read again alone.
    pub fn has_only_plain_files(&self) -> bool {
        self.has_only_plain_files
    }

    /// The files and directories whose change may change a module.
    pub fn dependencies(&self) -> impl Iterator<Item = &Path> {
        self.dependencies.iter().map(PathBuf::as_path)
    }

    /// Expands and builds the inputs again. What `apply` fails to take is offered again by the next call.
    pub fn reload<T>(
        &mut self,
        arguments: &InputArguments<'_>,
        apply: impl FnOnce(Reload) -> Result<T>,
    ) -> Result<T> {
        let mut expansion = Expansion::default();
        let outcome = arguments.expand_into(&mut expansion);
        self.dependencies.append(&mut expansion.dependencies);
        outcome?;
        // Without a module that no longer compiles, the results would be those of another program.
        if let Some((name, _)) = self.loaded.iter().find(|(name, _)| expansion.failed_names.contains(name)) {
            bail!("{name} no longer compiles");
        }
        let (inputs, mut modules) = (expansion.inputs, FxHashMap::default());
        let is_known = |input: &Input| {
            self.units.get(input.source.name()).is_some_and(|unit| unit.content_hash == input.content_hash)
        };
        for (module, unit) in
            parse_inputs(&Vec::from_iter(inputs.iter().filter(|input| !is_known(input))), None)?
        {
            modules.insert(unit.name.clone(), module);
            self.units.insert(unit.name.clone(), unit);
        }
        let units = Vec::from_iter(inputs.iter().map(|input| self.units[input.source.name()].clone()));
        let indices = select_program(&units, arguments.project.program.as_deref())?.unit_indices;
        let selected = Vec::from_iter(indices.iter().map(|&index| get_version(&units[index])));
        let has_same_names =
            selected.iter().map(|(name, _)| name).eq(self.loaded.iter().map(|(name, _)| name));
        let needed = Vec::from_iter(
            (0..indices.len())
                .filter(|&position| !has_same_names || selected[position] != self.loaded[position])
                .map(|position| &inputs[indices[position]]),
        );
        let unparsed =
            Vec::from_iter(needed.iter().copied().filter(|input| !modules.contains_key(input.source.name())));
        modules.extend(parse_inputs(&unparsed, None)?.into_iter().map(|(module, unit)| (unit.name, module)));
        let modules = needed.iter().filter_map(|input| modules.remove(input.source.name())).collect();
        let result = apply(if has_same_names {
            Reload::ChangedModules(modules)
        } else {
            Reload::AllModules(modules)
        })?;
        self.loaded = selected;
        Ok(result)
    }
}

fn get_version(unit: &Unit) -> (String, u64) {
    (unit.name.clone(), unit.content_hash)
}
