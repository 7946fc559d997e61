//! Keeps the results of a pipeline's rules current while its passes change the module.

use std::slice::from_ref;

use irlog_engine::{Delta, RelationId, session as engine};
use irlog_extract::Cause;
use irlog_passes::Decisions;

use super::ROUND;
use crate::session::State;
use crate::{Analysis, Error, Inputs, Module, Results, Setup};

pub(super) struct Evaluator<'a> {
    analysis: &'a Analysis,
    setup: &'a Setup<'a>,
    /// A pass changes too much for a session to repay its time and memory, so each round is a fresh run unless this is set.
    shares_session: bool,
    /// With the round that it has been told.
    session: Option<(State, u64)>,
}

impl<'a> Evaluator<'a> {
    pub fn new(analysis: &'a Analysis, setup: &'a Setup<'a>, shares_session: bool) -> Self {
        Self { analysis, setup, shares_session, session: None }
    }

    /// `module` is the first one, or what [`Evaluator::apply`] last gave.
    pub fn results<'r>(&'r mut self, module: &'r Module, round: u64) -> Result<Results<'r>, Error> {
        let (modules, of_round) =
            (from_ref(module), self.analysis.plan().provided(ROUND).filter(|_| round > 0));
        if !self.shares_session {
            let inputs = Inputs {
                fact_folder: self.setup.fact_folder,
                options: self.setup.options,
                ..Inputs::new(modules)
            };
            let (mut facts, names) = self.analysis.facts(&inputs)?;
            of_round.inspect(|&relation| facts.shared.table(relation).insert(&[round]));
            return self.analysis.evaluate(facts, names, &inputs);
        }
        if self.session.is_none() {
            let engine = engine::Session::without_dataflow(self.analysis.plan().clone(), &self.setup.options);
            self.session = Some((State::open_with(engine, self.analysis, modules, self.setup)?.0, 0));
        }
        let (state, told) = self.session.as_mut().expect("it was just opened");
        if let Some(relation) = self.analysis.plan().provided(ROUND).filter(|_| *told != round) {
            let mut delta = Delta::new();
            for (number, difference) in
                [(std::mem::replace(told, round), -1), (round, 1)].into_iter().filter(|it| it.0 > 0)
            {
                delta.entry(relation).or_default().push(&[number], difference);
            }
            state.change_facts(delta)?;
        }
        Ok(state.results(modules))
    }

    /// No later step reads these.
    pub fn abandon(&mut self, outputs: &[RelationId]) {
        self.session.iter_mut().for_each(|(state, _)| state.engine.abandon(outputs));
    }

    /// The results follow only if they are `wanted_again`.
    pub fn apply(
        &mut self,
        decisions: Decisions<'_>,
        module: Module,
        wanted_again: bool,
    ) -> Result<Module, Error> {
        let Some((state, _)) = self.session.as_mut().filter(|_| wanted_again) else {
            return Ok(decisions.apply(module, false)?.0);
        };
        let from_files = state.begin(from_ref(&module), false)?;
        let (module, edited) = decisions.apply(module, true)?;
        state.follow(from_ref(&module), Cause::Edited(&edited), &from_files, None)?;
        Ok(module)
    }
}
