//! All of a session but its modules, which may be in the middle of an edit while this follows them.

use std::sync::Arc;

use irlog_engine::session::{self as engine, Update};
use irlog_engine::{Delta, RelationId, Word};
use irlog_extract::{Cause, Names, Tracker};
use irlog_llvm::Module;

use super::change::Before;
use super::facts::{self, Files, Tables};
use super::{Change, Setup};
use crate::{Analysis, Error, Results, results};

pub(crate) struct State {
    pub engine: engine::Session,
    pub outputs: Arc<[(RelationId, String)]>,
    pub(super) files: Files,
    tracker: Tracker,
}

impl State {
    pub fn open(analysis: &Analysis, modules: &[Module], setup: &Setup<'_>) -> Result<(Self, Change), Error> {
        Self::open_with(
            engine::Session::new(analysis.plan().clone(), &setup.options),
            analysis,
            modules,
            setup,
        )
    }

    /// `engine` is new, and has the plan of `analysis`.
    pub fn open_with(
        engine: engine::Session,
        analysis: &Analysis,
        modules: &[Module],
        setup: &Setup<'_>,
    ) -> Result<(Self, Change), Error> {
        analysis.require_modules(modules)?;
        let mut state = Self {
            engine,
            outputs: analysis.outputs.clone().into(),
            files: Files::new(analysis.fact_warning_handler.get().copied()),
            tracker: Tracker::default(),
        };
        let files = state.files.read(analysis.plan(), setup.fact_folder, setup.allows_missing_facts)?;
        let change = state.follow(modules, Cause::Read(&[]), &Tables::new(), Some(files))?;
        Ok((state, change))
    }

    pub fn names<'m>(&'m self, modules: &'m [Module]) -> Names<'m> {
        self.tracker.snapshot().names(modules.iter().collect())
    }

    pub fn results<'m>(&'m self, modules: &'m [Module]) -> Results<'m> {
        Results {
            plan: self.engine.plan(),
            outputs: &self.outputs,
            database: results::Tables::OfSession(self.engine.database()),
            names: self.names(modules),
            selected: Vec::new(),
        }
    }

    /// Comes before a change of the IR. Returns what the fact files say now: all of it if they will be replaced too, and
    /// otherwise what may mention the IR.
    pub fn begin(&mut self, modules: &[Module], replaces_files: bool) -> Result<Tables, Error> {
        self.engine.collect_garbage();
        self.files.parse(self.engine.plan().program(), &self.names(modules), !replaces_files)
    }

    /// Brings the outputs up to date with `modules` and any `new_files`, or changes nothing. `from_files` is what
    /// [`State::begin`] gave.
    pub fn follow(
        &mut self,
        modules: &[Module],
        cause: Cause<'_>,
        from_files: &Tables,
        new_files: Option<Files>,
    ) -> Result<Change, Error> {
        let (before, plan) = (self.tracker.snapshot().clone(), self.engine.plan().clone());
        let mut attempt = || {
            let mut update = self.tracker.update(&before, modules, &plan, cause)?;
            let names = self.names(modules);
            facts::add_difference(
                &mut update.shared,
                from_files,
                &new_files.as_ref().unwrap_or(&self.files).parse(
                    plan.program(),
                    &names,
                    new_files.is_none(),
                )?,
            );
            facts::drop_orphans(&mut update.shared, &plan, self.engine.database(), &names);
            drop(names);
            self.update(update)
        };
        match attempt() {
            Ok(mut change) => {
                self.tracker.confirm(&before);
                new_files.into_iter().for_each(|files| self.files = files);
                change.before.snapshot = before;
                Ok(change)
            }
            Err(error) => {
                self.tracker.restore(before);
                Err(error)
            }
        }
    }

    pub fn change_facts(&mut self, shared: Delta) -> Result<Change, Error> {
        let mut change = self.update(Update { shared, ..Update::default() })?;
        change.before.snapshot = self.tracker.snapshot().clone();
        Ok(change)
    }

    fn update(&mut self, update: Update) -> Result<Change, Error> {
        let outcome = self.engine.update(update)?;
        let evaluated: Vec<Word> =
            outcome.evaluated.iter().filter_map(|&at| self.tracker.function_in(at)).collect();
        let (plan, outputs) = (self.engine.plan().clone(), self.outputs.clone());
        Ok(Change { plan, outputs, delta: outcome.outputs, evaluated, version: 0, before: Before::default() })
    }
}
