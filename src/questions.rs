//! Asking a rule file about single tuples: whether they hold, and why or why not.

use irlog_engine::explain::{Depths, Explainer, Explanation, Goal, Question};
use irlog_engine::program::Role;
use irlog_engine::text::Values;
use irlog_engine::{Loaded, Word};

use crate::analysis::find_relation;
use crate::{Analysis, Error, Inputs, Results};

/// Only what the goals need is computed, and a relation that answers on demand is asked just these.
pub struct Questions {
    analysis: Analysis,
    questions: Vec<Question>,
}

pub struct Answers<'a> {
    questions: &'a [Question],
    pub results: Results<'a>,
}

impl Questions {
    pub fn new(mut loaded: Loaded, goals: Vec<Goal>) -> Result<Self, Error> {
        let program = &mut loaded.program;
        program.clear_outputs();
        let ask = |(position, goal): (usize, Goal)| {
            program
                .ask(find_relation(program, &goal.relation)?, goal)
                .map_err(|message| Error::Goal { position, message })
        };
        let questions = goals.into_iter().enumerate().map(ask).collect::<Result<_, _>>()?;
        Ok(Self { analysis: Analysis::new(loaded)?, questions })
    }

    pub fn analysis(&self) -> &Analysis {
        &self.analysis
    }

    /// To explain the answers, the options have to keep history.
    pub fn run<'a>(&'a self, inputs: &Inputs<'a>) -> Result<Answers<'a>, Error> {
        let is_in = |goal: &Goal, function: &str| {
            goal.arguments.iter().flatten().any(|it| it.contains(&format!("{function}:%")))
        };
        let is_about_any =
            |goal: &Goal| !goal.arguments.iter().flatten().any(|it| it.contains('@') && it.contains(":%"));
        // Keys that are asked for the whole program can be answered from any function.
        let plan = self.analysis.plan();
        let asks_widely = plan
            .program()
            .relations()
            .any(|(id, it)| matches!(it.role, Role::DemandFor(_)) && !plan.is_partitioned(id));
        // Only a history is dear enough to be worth leaving functions out for.
        let takes_all = asks_widely || !inputs.options.keeps_history;
        let wanted = |function: &str| {
            takes_all || self.questions.iter().any(|it| is_about_any(&it.goal) || is_in(&it.goal, function))
        };
        let (mut facts, names) = self.analysis.facts_for(inputs, &wanted, 1)?;
        for (position, question) in self.questions.iter().enumerate() {
            let key = question.key(Values { program: self.analysis.plan().program(), entities: &names });
            facts
                .shared
                .table(question.asked)
                .insert(&key.map_err(|message| Error::Goal { position, message })?);
        }
        Ok(Answers { questions: &self.questions, results: self.analysis.evaluate(facts, names, inputs)? })
    }
}

impl Answers<'_> {
    /// How many tuples match the goal at `position`.
    pub fn count(&self, position: usize) -> usize {
        self.results.database().table(self.questions[position].answers).len()
    }

    /// The tuples that match the goal at `position`, in a fixed order.
    fn matches(&self, position: usize) -> Vec<&[Word]> {
        let mut tuples: Vec<&[Word]> =
            self.results.database().table(self.questions[position].answers).iter().collect();
        tuples.sort_by_cached_key(|tuple| self.spell(position, tuple));
        tuples
    }

    /// The same, each written as a goal.
    pub fn tuples(&self, position: usize) -> Vec<String> {
        self.matches(position).into_iter().map(|tuple| self.spell(position, tuple)).collect()
    }

    fn spell(&self, position: usize, tuple: &[Word]) -> String {
        let (question, values) = (&self.questions[position], self.results.values());
        let cells = values.program.relation(question.relation).columns.iter().zip(tuple);
        let cells: Vec<String> = cells.map(|(column, &word)| values.quoted(column.kind, word)).collect();
        format!("{}({})", question.goal.relation, cells.join(", "))
    }

    /// Proofs of the first few matches of the goal at `position`. If it has none, what stops each rule.
    pub fn explain(&self, position: usize, depths: Depths) -> Explanation {
        let (question, results) = (&self.questions[position], &self.results);
        let pattern = question.pattern(results.values()).expect("it was read before the run");
        Explainer::new(results.plan, results.database(), results.values()).explain(
            question,
            pattern,
            &self.matches(position),
            depths,
        )
    }
}
