//! Groups modules into programs, as a linker would that takes what it needs from an archive of all of them.

use std::cmp::Reverse;
use std::path::Path;

use anyhow::{Result, anyhow, bail};
use irlog::Module;
use rustc_hash::{FxHashMap, FxHashSet};

use super::Input;
use crate::cli::terminal;

type Symbol = Box<[u8]>;

/// What a linker sees of one module.
#[derive(Clone)]
pub struct Unit {
    pub name: String,
    pub content_hash: u64,
    pub is_explicit: bool,
    pub target: Option<String>,
    /// No program has two definitions of one of these.
    strong_symbols: Vec<Symbol>,
    weak_symbols: Vec<Symbol>,
    undefined_symbols: Vec<Symbol>,
}

pub struct Program {
    /// The unit that defines `main`. A library has none.
    main_index: Option<usize>,
    /// In the order of the inputs.
    pub unit_indices: Vec<usize>,
}

impl Unit {
    pub fn new(input: &Input, module: &Module) -> Self {
        let [mut strong_symbols, mut weak_symbols, mut undefined_symbols] = [const { Vec::new() }; 3];
        for global in module.globals().filter(|global| !global.name().is_empty()) {
            let symbols = match global.linkage() {
                // A weak reference takes nothing from an archive.
                "internal" | "private" | "appending" | "extern_weak" => continue,
                "available_externally" => &mut undefined_symbols,
                _ if !global.is_definition() => &mut undefined_symbols,
                "external" => &mut strong_symbols,
                _ => &mut weak_symbols,
            };
            symbols.push(global.name().into());
        }
        Self {
            name: input.source.name().into(),
            content_hash: input.content_hash,
            is_explicit: input.is_explicit,
            target: input.target.clone(),
            strong_symbols,
            weak_symbols,
            undefined_symbols,
        }
    }

    fn defines_main(&self) -> bool {
        self.strong_symbols.iter().any(|symbol| **symbol == *b"main")
    }

    /// The name to show for its program, and then the other names that select that.
    fn list_program_names(&self) -> impl Iterator<Item = &str> {
        let path = Path::new(&self.name);
        let short_names =
            [path.file_name(), path.file_stem()].into_iter().flatten().filter_map(|name| name.to_str());
        self.target.as_deref().into_iter().chain([self.name.as_str()]).chain(short_names)
    }
}

/// A program for each `main`, and then libraries for the units that none of those needs. If no two units define one symbol,
/// they are all one program.
pub fn group_into_programs(units: &[Unit]) -> Vec<Program> {
    let main_indices = Vec::from_iter((0..units.len()).filter(|&index| units[index].defines_main()));
    // Extraction reports a symbol that two named files of one program define.
    if main_indices.len() < 2 && units.iter().all(|unit| unit.is_explicit) {
        return vec![Program {
            main_index: main_indices.first().copied(),
            unit_indices: (0..units.len()).collect(),
        }];
    }
    let mut definers = FxHashMap::<&[u8], Vec<usize>>::default();
    for (index, unit) in units.iter().enumerate() {
        let symbols = unit.strong_symbols.iter().chain(&unit.weak_symbols);
        symbols.for_each(|symbol| definers.entry(symbol).or_default().push(index));
    }
    let (mut programs, mut is_covered) = (Vec::new(), vec![false; units.len()]);
    let mut mains = main_indices.iter().copied();
    while let Some(root) = mains.next().or_else(|| is_covered.iter().position(|is_covered| !is_covered)) {
        let mut linker = Linker::new(units, &definers);
        let main_index = units[root].defines_main().then_some(root);
        // An executable has all its own objects, also those that only their constructors bring into use.
        let siblings = (0..units.len())
            .filter(|&index| units[root].target.is_some() && units[index].target == units[root].target);
        linker.add_with_dependencies([root].into_iter().chain(siblings));
        if main_index.is_none() || main_indices.len() == 1 {
            let remaining = (0..units.len()).filter(|&index| !is_covered[index]);
            linker.add_with_dependencies(
                remaining.clone().filter(|&index| units[index].is_explicit).chain(remaining),
            );
        }
        let unit_indices = Vec::from_iter((0..units.len()).filter(|&index| linker.is_linked[index]));
        unit_indices.iter().for_each(|&index| is_covered[index] = true);
        programs.push(Program { main_index, unit_indices });
    }
    programs
}

/// The program with that `name`, or without a name the only one.
pub fn select_program(units: &[Unit], name: Option<&str>) -> Result<Program> {
    let mut programs = group_into_programs(units);
    let mains = Vec::from_iter(programs.iter().filter_map(|program| Some(&units[program.main_index?])));
    let describe = |unit: &&Unit| match &unit.target {
        Some(target) => format!("\n  {target} ({})", unit.name),
        None => format!("\n  {}", unit.name),
    };
    let listing: String = mains.iter().map(describe).collect();
    let Some(name) = name else {
        if mains.len() > 1 {
            bail!("the inputs have {} programs; choose one with --program NAME:{listing}", mains.len());
        }
        let program = programs.swap_remove(0);
        warn_of_omitted_units(units, &program);
        return Ok(program);
    };
    // The name of a target or a module outranks a part of another module's name.
    let get_rank = |unit: &Unit| unit.list_program_names().position(|candidate| candidate == name);
    let best_rank = mains.iter().filter_map(|unit| get_rank(unit)).min();
    let matches = Vec::from_iter(
        (0..mains.len()).filter(|&index| best_rank.is_some() && get_rank(mains[index]) == best_rank),
    );
    match matches[..] {
        [index] => Ok(programs.swap_remove(index)),
        [] if mains.is_empty() => Err(anyhow!("there is no program `{name}`: no input defines `main`")),
        [] => Err(anyhow!("there is no program `{name}`; the programs are:{listing}")),
        _ => Err(anyhow!("`{name}` names {} programs; the programs are:{listing}", matches.len())),
    }
}

fn warn_of_omitted_units(units: &[Unit], program: &Program) {
    let mut omitted = (0..units.len()).filter(|index| program.unit_indices.binary_search(index).is_err());
    if let Some(first) = omitted.next() {
        let (name, count) = (&units[first].name, omitted.count() + 1);
        let message = format!(
            "left out {count} of the modules, such as {name}, because others define the same symbols"
        );
        terminal::say_quoted("warning", &message);
    }
}

/// Builds one program.
struct Linker<'u> {
    units: &'u [Unit],
    /// The units that define each symbol.
    definers: &'u FxHashMap<&'u [u8], Vec<usize>>,
    is_linked: Vec<bool>,
    strong_symbols: FxHashSet<&'u [u8]>,
}

impl<'u> Linker<'u> {
    fn new(units: &'u [Unit], definers: &'u FxHashMap<&'u [u8], Vec<usize>>) -> Self {
        Self { units, definers, is_linked: vec![false; units.len()], strong_symbols: FxHashSet::default() }
    }

    /// Adds those of `roots` that fit, and then a unit for each symbol that is still undefined, if one fits.
    fn add_with_dependencies(&mut self, roots: impl Iterator<Item = usize>) {
        let mut pending: Vec<usize> = roots.filter(|&index| self.try_add(index)).collect();
        while let Some(user) = pending.pop() {
            for symbol in &self.units[user].undefined_symbols {
                let Some(definers) = self.definers.get(&**symbol) else { continue };
                if definers.iter().any(|&index| self.is_linked[index]) {
                    continue;
                }
                // The `main` of one program is no part of another.
                let mut candidates = Vec::from_iter(
                    definers.iter().copied().filter(|&index| !self.units[index].defines_main()),
                );
                candidates.sort_by_key(|&index| Reverse(self.get_affinity(user, index)));
                pending.extend(candidates.into_iter().find(|&index| self.try_add(index)));
            }
        }
    }

    /// Of several units that define a symbol, the likeliest is in the same target, or else has the nearest path.
    fn get_affinity(&self, user: usize, candidate: usize) -> (bool, usize) {
        let (user, candidate) = (&self.units[user], &self.units[candidate]);
        let components = Path::new(&user.name).iter().zip(Path::new(&candidate.name));
        (user.target == candidate.target, components.take_while(|(a, b)| a == b).count())
    }

    /// Fails if the unit is linked already, or defines a symbol that is.
    fn try_add(&mut self, index: usize) -> bool {
        let symbols = self.units[index].strong_symbols.iter().map(|symbol| &**symbol);
        let fits =
            !self.is_linked[index] && !symbols.clone().any(|symbol| self.strong_symbols.contains(symbol));
        if fits {
            self.is_linked[index] = true;
            self.strong_symbols.extend(symbols);
        }
        fits
    }
}
