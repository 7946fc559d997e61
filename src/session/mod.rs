//! Keeps an analysis current while its modules and facts change.

mod change;
mod edits;
mod facts;
mod keys;
mod state;

use std::path::Path;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use irlog_engine::text::Entities;
use irlog_engine::{Delta, Options};
use irlog_extract::{Cause, Names};
use irlog_llvm::{Module, SourceLocation};

pub use change::{Change, Side};
pub use facts::Fact;

use crate::{Analysis, Error, Results};
use facts::Files;
use keys::Keys;
pub(crate) use state::State;

/// What a session reads besides its modules, and how it runs.
#[derive(Clone, Copy)]
pub struct Setup<'a> {
    /// Where `.input` finds its files.
    pub fact_folder: &'a Path,
    /// Whether a relation starts empty if its file is missing.
    pub allows_missing_facts: bool,
    /// Of these, a session takes the threads and the monitor.
    pub options: Options<'a>,
}

impl Default for Setup<'_> {
    fn default() -> Self {
        Self { fact_folder: Path::new(""), allows_missing_facts: false, options: Options::default() }
    }
}

/// An analysis of modules that change. After every step its outputs are those of a fresh run, and a step that fails
/// changes nothing.
///
/// ```
/// use irlog::{Analysis, Edit, Module, Session, Setup, Side};
///
/// let ir = "
///     define i32 @f(ptr %p) {
///     entry:
///       %x = load i32, ptr %p
///       ret i32 %x
///     }";
/// let module = Module::read("f.ll", ir.into(), None)?;
/// let (mut session, _) = Session::open(&Analysis::query("clobber")?, vec![module], &Setup::default())?;
///
/// let change = session.commit(&[Edit::Insert { before: "@f:%x", text: "store i32 1, ptr %p".into() }])?;
/// assert_eq!(session.in_names(&change, Side::Removed, "clobber").rows(), [["@f:%x", "@f"]]);
/// assert_eq!(change.added("clobber").len(), 2);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct Session {
    modules: Vec<Module>,
    state: State,
    /// No other step of any session has it.
    version: u64,
}

/// An entity as it is now.
pub struct Description<'s> {
    pub key: String,
    pub name: String,
    /// An instruction as LLVM prints it; anything else as an operand, with its type.
    pub text: String,
    pub source: Option<SourceLocation<'s>>,
}

impl Session {
    /// The change adds all the first results.
    pub fn open(
        analysis: &Analysis,
        modules: Vec<Module>,
        setup: &Setup<'_>,
    ) -> Result<(Self, Change), Error> {
        let (state, change) = State::open(analysis, &modules, setup)?;
        let mut session = Self { modules, state, version: 0 };
        let change = session.stamp(change);
        Ok((session, change))
    }

    /// Starts again on the same modules, with other rules. Keys and inserted facts do not carry over.
    pub fn replace_rules(&mut self, analysis: &Analysis, setup: &Setup<'_>) -> Result<Change, Error> {
        let (state, change) = State::open(analysis, &self.modules, setup)?;
        self.state = state;
        Ok(self.stamp(change))
    }

    /// Puts each module in the place of the one with its name. What is in both keeps its key.
    pub fn reload(&mut self, modules: impl IntoIterator<Item = Module>) -> Result<Change, Error> {
        self.replace(modules, None)
    }

    /// The same, and reads the fact files again in that step, as they may name what only the new IR has.
    pub fn reload_with_facts(
        &mut self,
        modules: impl IntoIterator<Item = Module>,
        setup: &Setup<'_>,
    ) -> Result<Change, Error> {
        let files =
            self.state.files.read(self.state.engine.plan(), setup.fact_folder, setup.allows_missing_facts)?;
        self.replace(modules, Some(files))
    }

    fn replace(
        &mut self,
        modules: impl IntoIterator<Item = Module>,
        files: Option<Files>,
    ) -> Result<Change, Error> {
        let placed = modules.into_iter().map(|module| Ok((self.module_position(module.name())?, module)));
        let mut others: Vec<(usize, Module)> = placed.collect::<Result<_, Error>>()?;
        // Of two with one name, the later counts.
        others.reverse();
        others.sort_by_key(|it| it.0);
        others.dedup_by_key(|it| it.0);
        let from_files = self.state.begin(&self.modules, files.is_some())?;
        let swap = |modules: &mut [Module], others: &mut [(usize, Module)]| {
            others.iter_mut().for_each(|(at, other)| std::mem::swap(&mut modules[*at], other));
        };
        swap(&mut self.modules, &mut others);
        let outcome = self.state.follow(&self.modules, Cause::Read(&others), &from_files, files);
        let mut change = outcome.inspect_err(|_| swap(&mut self.modules, &mut others))?;
        change.before.replaced = others;
        Ok(self.stamp(change))
    }

    /// Removes facts and then inserts others, as one step. An inserted fact goes when an entity in it does.
    pub fn change_facts(&mut self, insert: &[Fact], remove: &[Fact]) -> Result<Change, Error> {
        self.state.engine.collect_garbage();
        let (names, mut delta) = (self.names(), Delta::new());
        for (facts, difference) in [(remove, -1), (insert, 1)] {
            facts
                .iter()
                .try_for_each(|fact| fact.add_to(&mut delta, difference, self.state.engine.plan(), &names))?;
        }
        drop(names);
        self.state.change_facts(delta).map(|change| self.stamp(change))
    }

    /// Reads the fact files again, and applies what has changed in them.
    pub fn reload_facts(&mut self, setup: &Setup<'_>) -> Result<Change, Error> {
        self.state.engine.collect_garbage();
        let (plan, names, mut delta) = (self.state.engine.plan(), self.names(), Delta::new());
        let files = self.state.files.read(plan, setup.fact_folder, setup.allows_missing_facts)?;
        let [old, new] = [&self.state.files, &files].map(|files| files.parse(plan.program(), &names, false));
        facts::add_difference(&mut delta, &old?, &new?);
        drop(names);
        let change = self.state.change_facts(delta)?;
        self.state.files = files;
        Ok(self.stamp(change))
    }

    /// The files that `.input` names, each with whether it was there.
    pub fn fact_files(&self) -> impl Iterator<Item = (&Path, bool)> {
        self.state.files.all.iter().map(|(file, bytes)| (file.path.as_path(), bytes.is_some()))
    }

    /// With every edit so far.
    pub fn modules(&self) -> &[Module] {
        &self.modules
    }

    /// The outputs as they are now.
    pub fn results(&self) -> Results<'_> {
        self.state.results(&self.modules)
    }

    pub fn names(&self) -> Names<'_> {
        self.state.names(&self.modules)
    }

    /// Each of `entities` is a key or a name.
    pub fn describe(&self, entities: &[impl AsRef<str>]) -> Result<Vec<Description<'_>>, Error> {
        let names = self.names();
        let describe = |text: &str| {
            let entity = Keys(Some(&names)).find(text).ok_or_else(|| Error::gone(text))?;
            let (name, value, module) = (names.name(entity), names.value(entity), names.module(entity));
            let text = match value {
                Some(value) if let Some(inst) = value.as_instruction() => {
                    module.instruction_text(inst).trim().to_owned()
                }
                Some(value) if names.function(entity).is_some() => {
                    let mut text = format!("{} ", value.type_of());
                    names.write_local_name(entity, &mut text);
                    text
                }
                Some(value) => module.operand_text(value, true),
                None => name.clone(),
            };
            Ok(Description {
                key: keys::key(entity),
                name,
                text,
                source: value.and_then(|it| it.source_location()),
            })
        };
        entities.iter().map(|text| describe(text.as_ref())).collect()
    }

    fn module_position(&self, name: &str) -> Result<usize, Error> {
        let names = || self.modules.iter().map(Module::name);
        names().position(|it| it == name).ok_or_else(|| Error::unknown("module", name, names()))
    }

    fn stamp(&mut self, mut change: Change) -> Change {
        static STEPS: AtomicU64 = AtomicU64::new(0);
        self.version = STEPS.fetch_add(1, Relaxed);
        change.version = self.version;
        change
    }
}
