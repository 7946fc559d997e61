//! One of the library's passes beside its counterpart in LLVM, function by function.

mod listing;

use std::collections::BTreeMap;
use std::slice::from_ref;
use std::time::Instant;

use regex::Regex;
use serde::Serialize;

use super::{Rules, Settings};
use crate::function_names::symbol_of;
use crate::opt::{Pipeline, Recipe};
use crate::{Analysis, Error, Inputs, Module, Setup};
use listing::Listing;

/// For each pass, the option of `opt` that runs its counterpart, and what a function has to differ in for either to count
/// as having fired there. Some of LLVM's passes do much else.
const COUNTERPARTS: [(&str, &str, &str); 5] = [
    ("replace-alloca", "-passes=instcombine<no-verify-fixpoint>", "= alloca "),
    ("simplify-values", "-passes=attributor", "%_|^  [a-z]+"),
    ("rewrite-out-arguments", "-amdgpu-rewrite-out-arguments", r"\.body"),
    ("infer-address-spaces", "-passes=infer-address-spaces", r"addrspace\(\d+\)"),
    ("mark-noclobber", "-passes=amdgpu-annotate-uniform", "!amdgpu.noclobber"),
];

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Left {
    pub instructions: u64,
    pub loads: u64,
    pub stores: u64,
    pub flat_accesses: u64,
}

/// What there was, and what each side leaves.
#[derive(Clone, Copy, Debug, Default, Serialize)]
pub struct Leftovers {
    pub before: Left,
    pub rules: Left,
    pub llvm: Left,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Fired {
    Both,
    Rules,
    Llvm,
}

/// A function in which a side has fired, together with those that were made from it.
#[derive(Debug, Serialize)]
pub struct FunctionOutcome {
    pub module: String,
    pub function: String,
    pub fired: Fired,
    #[serde(flatten)]
    pub left: Leftovers,
    /// The two results differ at most in names and debug info.
    pub same: bool,
    /// From LLVM's result, after `-`, to ours, after `+`. Empty for those past [`Settings::shown`].
    pub difference: Vec<String>,
}

#[derive(Debug, Serialize)]
pub struct ModuleOutcome {
    pub module: String,
    #[serde(flatten)]
    pub left: Leftovers,
    pub rules_seconds: f64,
    /// Of a whole process.
    pub llvm_seconds: f64,
    /// LLVM then counts as having changed nothing.
    pub llvm_failure: Option<String>,
}

#[derive(Debug, Default, Serialize)]
pub struct PassReport {
    pub pass: String,
    /// The option of `opt`.
    pub counterpart: String,
    /// In how many functions these sides have fired.
    pub both: u64,
    pub only_rules: u64,
    pub only_llvm: u64,
    pub neither: u64,
    pub modules: Vec<ModuleOutcome>,
    pub functions: Vec<FunctionOutcome>,
}

pub struct PassComparison {
    pass: String,
    option: String,
    mark: Regex,
    pipeline: Pipeline,
    tally: Analysis,
}

impl PassComparison {
    /// `llvm_passes` stands for the counterpart. Of `rules`, it takes the file and the folders.
    pub fn new(
        pass: &str,
        llvm_passes: Option<&str>,
        rules: &Rules,
        functions: &[String],
    ) -> Result<Self, Error> {
        let found = COUNTERPARTS.iter().find(|it| it.0 == pass);
        let &(_, option, mark) =
            found.ok_or_else(|| Error::unknown("pass", pass, COUNTERPARTS.map(|it| it.0)))?;
        let recipe = Recipe {
            passes: &[pass.into()],
            rules: rules.file.as_deref(),
            folders: &rules.folders,
            functions,
            makes_remarks: false,
        };
        Ok(Self {
            pass: pass.into(),
            option: llvm_passes.map_or(option.into(), |passes| format!("-passes={passes}")),
            mark: Regex::new(mark).expect("it is valid"),
            pipeline: Pipeline::new(&recipe)?,
            tally: Analysis::from_text("compare", ".include \"leftovers.dl\"\n.output leftovers.counts_as")?,
        })
    }

    pub fn warnings(&self) -> &irlog_engine::Report {
        self.pipeline.analysis().warnings()
    }

    pub fn run(&self, modules: Vec<Module>, settings: &Settings<'_>) -> Result<PassReport, Error> {
        let mut report =
            PassReport { pass: self.pass.clone(), counterpart: self.option.clone(), ..PassReport::default() };
        modules.into_iter().try_for_each(|module| self.add(module, settings, &mut report)).map(|()| report)
    }

    fn add(&self, module: Module, settings: &Settings<'_>, report: &mut PassReport) -> Result<(), Error> {
        let name = module.name().to_owned();
        (settings.on_module)(&name);
        let originals = listing::functions(&module, None);
        let before = self.left(&module, &originals, settings)?;
        let side = |module: &Module| {
            Ok::<_, Error>((
                listing::functions(module, Some(&originals)),
                self.left(module, &originals, settings)?,
            ))
        };
        let started = Instant::now();
        let theirs =
            irlog_compare::run_opt(&module, &self.option, settings.timeout).map_err(Error::Process)?;
        let llvm_seconds = started.elapsed().as_secs_f64();
        let theirs =
            theirs.and_then(|bytes| Module::read(&name, bytes, None).map_err(|error| error.to_string()));
        let (llvm_failure, llvm) =
            (theirs.as_ref().err().cloned(), side(theirs.as_ref().unwrap_or(&module))?);
        let (setup, started) = (
            Setup { fact_folder: settings.fact_folder, options: settings.options, ..Setup::default() },
            Instant::now(),
        );
        let ours = self.pipeline.run(module, &setup, |_| Ok::<_, Error>(()))?;
        let (rules_seconds, rules) = (started.elapsed().as_secs_f64(), side(&ours)?);

        let (mut total, gone) = (Leftovers::default(), Listing::default());
        let is_selected = |function: &str| {
            settings.functions.is_empty() || settings.functions.iter().any(|it| symbol_of(it) == function)
        };
        for (function, original) in originals.iter().filter(|it| is_selected(it.0)) {
            let [before, of_rules, of_llvm] =
                [&before, &rules.1, &llvm.1].map(|left| left.get(function).copied().unwrap_or_default());
            [(&mut total.before, before), (&mut total.rules, of_rules), (&mut total.llvm, of_llvm)]
                .into_iter()
                .for_each(|(sum, left)| sum.add(left));
            let [ours, theirs] =
                [&rules.0, &llvm.0].map(|functions| functions.get(function).unwrap_or(&gone));
            let (fired, count) =
                match [ours, theirs].map(|it| it.matches(&self.mark).ne(original.matches(&self.mark))) {
                    [true, true] => (Some(Fired::Both), &mut report.both),
                    [true, false] => (Some(Fired::Rules), &mut report.only_rules),
                    [false, true] => (Some(Fired::Llvm), &mut report.only_llvm),
                    [false, false] => (None, &mut report.neither),
                };
            *count += 1;
            let (same, is_shown) = (ours.is_like(theirs), *count as usize <= settings.shown);
            report.functions.extend(fired.map(|fired| FunctionOutcome {
                module: name.clone(),
                function: format!("@{function}"),
                fired,
                left: Leftovers { before, rules: of_rules, llvm: of_llvm },
                same,
                difference: if is_shown && !same { theirs.difference(ours) } else { Vec::new() },
            }));
        }
        report.modules.push(ModuleOutcome {
            module: name,
            left: total,
            rules_seconds,
            llvm_seconds,
            llvm_failure,
        });
        Ok(())
    }

    fn left(
        &self,
        module: &Module,
        originals: &BTreeMap<String, Listing>,
        settings: &Settings<'_>,
    ) -> Result<BTreeMap<String, Left>, Error> {
        let results =
            self.tally.run(&Inputs { options: settings.options, ..Inputs::new(from_ref(module)) })?;
        let (heap, mut by_function) = (self.tally.plan().program().heap(), BTreeMap::<u64, Left>::new());
        for row in results.outputs().flat_map(|output| output.tuples()) {
            let left = by_function.entry(row[2]).or_default();
            *match heap.text(row[1]) {
                "instruction" => &mut left.instructions,
                "load" => &mut left.loads,
                "store" => &mut left.stores,
                _ => &mut left.flat_accesses,
            } += 1;
        }
        let mut all: BTreeMap<String, Left> = BTreeMap::new();
        for (function, left) in by_function {
            let name = results.names().name(function);
            all.entry(listing::origin(symbol_of(&name), originals).into()).or_default().add(left);
        }
        Ok(all)
    }
}

impl Left {
    fn add(&mut self, other: Self) {
        self.instructions += other.instructions;
        self.loads += other.loads;
        self.stores += other.stores;
        self.flat_accesses += other.flat_accesses;
    }
}
