//! Runs passes over a module: rules decide, and `irlog_passes` rewrites.

mod evaluator;
mod remark;

use std::path::{Path, PathBuf};
use std::sync::LazyLock;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use irlog_engine::text::quoted;
use irlog_engine::{Library, Loaded, Program, RelationId};
use irlog_passes::Pass;
use rayon::prelude::*;

pub use remark::Remark;

use crate::function_names::symbol_of;
use crate::print::Printer;
use crate::{Analysis, Error, LIBRARY, Module};
use evaluator::Evaluator;

/// The library's passes. Each is an instance of `Edits`, in a file of its own, with `_` for `-` in both names.
pub const PASSES: [&str; 5] =
    ["replace-alloca", "simplify-values", "rewrite-out-arguments", "infer-address-spaces", "mark-noclobber"];

/// The pass that makes the edits of a user's own rule file.
pub const OWN_PASS: &str = "rules";

/// A pass that still asks to run again after so many rounds is taken not to end.
const MAX_ROUNDS: u64 = 100;

const ROUND: &str = "edit_round";

/// What to run.
#[derive(Clone, Copy, Default)]
pub struct Recipe<'a> {
    /// Of [`PASSES`], [`OWN_PASS`] and the printers.
    pub passes: &'a [String],
    /// It may derive edits, and add to what the library's passes read. Unless `passes` places [`OWN_PASS`], that is last.
    pub rules: Option<&'a Path>,
    /// Searched for its includes.
    pub folders: &'a [PathBuf],
    /// Unless it is empty, only these are edited. The `@` is optional.
    pub functions: &'a [String],
    pub makes_remarks: bool,
}

pub enum Event<'a> {
    Remark(Remark),
    /// A printer has its turn, on the module as it is now.
    Print(Printer, &'a Module),
}

/// Passes, ready to run on any number of modules.
///
/// ```
/// use irlog::opt::{Pipeline, Recipe};
/// use irlog::{Error, Module, Setup};
///
/// let ir = "
///     define i32 @f() {
///       %slot = alloca i32
///       store i32 7, ptr %slot
///       %x = load i32, ptr %slot
///       ret i32 %x
///     }";
/// let pipeline = Pipeline::new(&Recipe { passes: &["simplify-values".into()], ..Recipe::default() })?;
/// let module = pipeline.run(Module::read("f.ll", ir.into(), None)?, &Setup::default(), |_| Ok::<_, Error>(()))?;
/// assert!(String::from_utf8(module.text())?.contains("{\n  ret i32 7\n}"));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct Pipeline {
    /// One for each transform, with only its outputs; or a single one that all the transforms share.
    analyses: Vec<Analysis>,
    /// The index in `analyses` of the one that was last started.
    active_index: AtomicUsize,
    steps: Vec<Step>,
    transforms: Vec<Transform>,
    functions: Vec<String>,
}

#[derive(PartialEq, Eq)]
enum Step {
    Print(Printer),
    Transform(usize),
}

struct Transform {
    name: String,
    pass: Pass,
    remarks: Option<RelationId>,
}

impl Transform {
    fn outputs(&self) -> impl Iterator<Item = RelationId> {
        self.pass.outputs().chain(self.remarks)
    }

    /// `loaded`, with only the outputs of this transform.
    fn build_analysis(&self, loaded: &Loaded) -> Result<Analysis, Error> {
        let mut program = loaded.program.clone();
        program.clear_outputs();
        self.outputs().for_each(|relation| program.add_output(relation));
        Analysis::new(Loaded { program, warnings: loaded.warnings.clone() })
    }
}

impl Pipeline {
    pub fn new(recipe: &Recipe<'_>) -> Result<Self, Error> {
        let mut names: Vec<&str> = recipe.passes.iter().map(|name| name.trim()).collect();
        match (names.contains(&OWN_PASS), recipe.rules) {
            (false, Some(_)) => names.push(OWN_PASS),
            (true, None) => {
                return Err(Error::Request(format!("the pass `{OWN_PASS}` needs a file: add --rules")));
            }
            _ => {}
        }
        let mut distinct: Vec<&str> = Vec::new();
        let mut step = |name| match Printer::named(name) {
            Some(printer) => Ok(Step::Print(printer)),
            None if name == OWN_PASS || PASSES.contains(&name) => {
                distinct.extend((!distinct.contains(&name)).then_some(name));
                Ok(Step::Transform(distinct.iter().position(|it| *it == name).expect("it is there")))
            }
            None => Err(Error::unknown("pass", name, PASSES.into_iter().chain(Printer::ALL.map(|it| it.0)))),
        };
        let steps = names.into_iter().map(&mut step).collect::<Result<Vec<Step>, Error>>()?;
        let functions: Vec<String> = recipe.functions.iter().map(|name| symbol_of(name).to_owned()).collect();
        let mut loaded = load(recipe, &distinct, &functions)?;
        let program = &mut loaded.program;
        program.clear_outputs();
        let mut transform = |&name: &&str| {
            let instance = if name == OWN_PASS { "edit".into() } else { name.replace('-', "_") };
            let remarks = program.find(&format!("{instance}.remark")).filter(|_| recipe.makes_remarks);
            remarks.inspect(|&remarks| program.add_output(remarks));
            Transform { name: name.into(), pass: Pass::new(program, &instance), remarks }
        };
        let transforms: Vec<Transform> = distinct.iter().map(&mut transform).collect();
        if let (Some(file), [only]) = (recipe.rules, &transforms[..])
            && !only.pass.has_rules()
        {
            let message =
                "derives no edit; add rules for `edit.erase` or another of its kind, or name --passes";
            return Err(Error::Request(format!("{} {message}", file.display())));
        }
        let analyses = if transforms.len() < 2 || reads_fact_files(&loaded.program) {
            vec![Analysis::new(loaded)?]
        } else {
            transforms
                .par_iter()
                .map(|transform| transform.build_analysis(&loaded))
                .collect::<Result<_, _>>()?
        };
        Ok(Self { analyses, active_index: AtomicUsize::new(0), steps, transforms, functions })
    }

    /// The rules of the pass that is running, or of the first one. They have the warnings about all the passes.
    pub fn analysis(&self) -> &Analysis {
        &self.analyses[self.active_index.load(Relaxed)]
    }

    pub fn prints(&self) -> bool {
        self.steps.iter().any(|step| matches!(step, Step::Print(_)))
    }

    /// The result is verified. After a failure there is no module, as it may have been left half rewritten.
    pub fn run<E: From<Error>>(
        &self,
        mut module: Module,
        setup: &crate::Setup<'_>,
        mut observe: impl FnMut(Event<'_>) -> Result<(), E>,
    ) -> Result<Module, E> {
        self.require_functions(&module)?;
        let mut left = self.steps.iter().filter(|step| matches!(step, Step::Transform(_))).count();
        let shares_session = left > 1 && reads_fact_files(self.analyses[0].plan().program());
        let mut evaluators = Vec::from_iter(
            self.analyses.iter().map(|analysis| Evaluator::new(analysis, setup, shares_session)),
        );
        for (position, step) in self.steps.iter().enumerate() {
            let (transform, index) = match *step {
                Step::Transform(index) => (&self.transforms[index], index.min(self.analyses.len() - 1)),
                Step::Print(printer) => {
                    observe(Event::Print(printer, &module))?;
                    continue;
                }
            };
            left -= 1;
            self.active_index.store(index, Relaxed);
            let evaluator = &mut evaluators[index];
            for round in 0.. {
                if round == MAX_ROUNDS {
                    let message =
                        format!("`{}` still asks to run again after {round} rounds", transform.name);
                    return Err(Error::Request(message).into());
                }
                let results = evaluator.results(&module, round)?;
                let (program, database) = (results.plan.program(), results.database());
                let decisions = transform
                    .pass
                    .decide(program, database, results.names(), &module)
                    .map_err(Error::from)?;
                let remarks = transform
                    .remarks
                    .iter()
                    .flat_map(|&id| remark::all(&transform.name, id, &results, &decisions));
                remarks.map(Event::Remark).try_for_each(&mut observe)?;
                drop(results);
                let goes_on = decisions.asks_again && !decisions.is_empty();
                if !goes_on && !self.steps[position + 1..].contains(step) {
                    evaluator.abandon(&Vec::from_iter(transform.outputs()));
                }
                if !decisions.is_empty() {
                    module = evaluator.apply(decisions, module, goes_on || left > 0)?;
                }
                if !goes_on {
                    break;
                }
            }
        }
        Ok(module)
    }

    fn require_functions(&self, module: &Module) -> Result<(), Error> {
        let functions = module.globals().filter_map(|global| global.as_function());
        let known: Vec<_> = functions.map(|function| String::from_utf8_lossy(function.name())).collect();
        let missing = self
            .functions
            .iter()
            .find(|wanted| !self.transforms.is_empty() && !known.iter().any(|it| it == *wanted));
        missing.map_or(Ok(()), |wanted| Err(Error::unknown("function", wanted, known.iter().map(|it| &**it))))
    }
}

/// A fact file names entities as they are in the input, and only a session can follow them through the edits of a pass.
fn reads_fact_files(program: &Program) -> bool {
    program.relations().any(|(_, relation)| !relation.inputs.is_empty())
}

/// One program, with the rules of each of `passes`.
fn load(recipe: &Recipe<'_>, passes: &[&str], functions: &[String]) -> Result<Loaded, Error> {
    static PROVIDED: LazyLock<Vec<&str>> = LazyLock::new(|| [LIBRARY.provided, &[ROUND]].concat());
    let library = Library { provided: &PROVIDED, ..LIBRARY };
    let file = |&name: &&str| {
        if name == OWN_PASS { "edits".into() } else { format!("passes/{}", name.replace('-', "_")) }
    };
    let includes = passes.iter().map(|name| format!(".include \"{}.dl\"\n", file(name)));
    let selection = functions
        .iter()
        .filter(|_| !passes.is_empty())
        .map(|name| format!("selected_function({}).\n", quoted(name)));
    let text: String = includes.chain(selection).collect();
    Ok(match recipe.rules {
        Some(path) => library.load_file_and_text(path, recipe.folders, "opt", &text)?,
        None => library.load_text("opt", &text)?,
    })
}
