//! `compare reachability`, on a fixed sample of each function: all pairs would be the square of the whole program.

use std::io;

use irlog_compare::{Answers, Body, Oracle, Outcome, Place, Position, Program, Reach, Sequence};
use irlog_engine::Word;
use irlog_llvm::{Opcode, Value};
use rustc_hash::FxHashSet;

use super::side::{Choice, Side};
use super::topic::{Case, Description, Judgement, Label, Topic, Trial, Tried};
use super::unit::Unit;
use super::{Class, Settings};
use crate::Error;

/// Of each function: the instructions that are paired with each other, those that are also asked about other functions,
/// and those functions.
const WITHIN: usize = 12;
const SOURCES: usize = 2;
const TARGETS: usize = 4;

pub(super) struct Reachability;

#[derive(Clone, Copy)]
pub(super) struct Question {
    kind: Reach,
    from: Position,
    /// For `CallsLater`, only its body counts. For `Anywhere`, it is the first instruction of a reachable block.
    to: Place,
}

/// Up to `count` of `all`, evenly spread.
fn spread<T: Copy>(all: &[T], count: usize) -> Vec<T> {
    let count = count.min(all.len());
    (0..count).map(|at| all[(2 * at + 1) * all.len() / (2 * count)]).collect()
}

impl Topic for Reachability {
    const NAME: &str = "reachability";
    const KINDS: &[&str] = &["within a call", "into a function", "across functions"];
    const RELATIONS: &[&str] = &["may_reach", "may_reach_in_call", "may_call_later"];
    const IS_WHOLE_MODULE: bool = true;

    type Questions = Vec<Question>;
    /// `None` where only the Attributor has failed.
    type Answer = Option<bool>;

    fn bridge(choice: &Choice) -> String {
        format!(
            "compared_reach.in_call(from, to) :- compared_reach.within(from, to), may_reach_in_call(from, to).
             compared_reach.later(from, to) :- compared_reach.across(from, to, -1), may_call_later(from, to).
             compared_reach.anywhere(from, to) :- compared_reach.pair(from, to), {}(from, to).
             .output compared_reach.in_call, compared_reach.later, compared_reach.anywhere",
            choice.main
        )
    }

    fn questions(unit: &Unit<'_>, number: usize, _: &Settings<'_>) -> (Vec<Question>, usize) {
        let body = &unit.bodies[number];
        let reachable = body
            .instructions()
            .filter(|&(at, inst)| inst.opcode() != Opcode::LLVMPHI && body.order(at).is_some());
        let sample = spread(&reachable.map(|it| it.0).collect::<Vec<_>>(), WITHIN);
        let pairs = sample
            .iter()
            .flat_map(|&from| sample.iter().map(move |&position| (from, position)))
            .filter(|(from, to)| from != to);
        let mut questions: Vec<Question> = pairs
            .map(|(from, position)| Question {
                kind: Reach::InCall,
                from,
                to: Place { body: number, position },
            })
            .collect();
        // Its callees, where the answer depends most on the start, and then its neighbours in the module.
        let callees: Vec<usize> =
            body.instructions().filter_map(|(_, inst)| unit.number_of(inst.callee()?)).collect();
        let neighbours = (1..unit.bodies.len()).map(|step| (number + step) % unit.bodies.len());
        let mut seen = FxHashSet::from_iter([number]);
        for target in spread(&callees, TARGETS / 2)
            .into_iter()
            .chain(neighbours)
            .filter(|&it| seen.insert(it))
            .take(TARGETS)
        {
            let last =
                unit.bodies[target].orders.iter().max_by_key(|(_, order)| order.rank).map(|it| it.0 + 1);
            let to = Place { body: target, position: last.expect("the entry is reachable") };
            for from in spread(&sample, SOURCES) {
                questions.extend([Reach::CallsLater, Reach::Anywhere].map(|kind| Question {
                    kind,
                    from,
                    to,
                }));
            }
        }
        (questions, 0)
    }

    fn ask_rules(
        side: &Side,
        unit: &Unit<'_>,
        questions: &[Vec<Question>],
        settings: &Settings<'_>,
    ) -> Result<Vec<Vec<Option<bool>>>, Error> {
        let (mut facts, ids) = side.extract(unit, &unit.all_numbers(), settings)?;
        let [within, across] =
            ["compared_reach.within", "compared_reach.across"].map(|name| side.relation(name));
        let ends = |body: usize, it: &Question| {
            [ids.entity(body, it.from), ids.entity(it.to.body, it.to.position), ids.function(it.to.body)]
        };
        for (body, question) in
            questions.iter().enumerate().flat_map(|(body, all)| all.iter().map(move |it| (body, it)))
        {
            let [from, to, function] = ends(body, question);
            let rank =
                unit.bodies[question.to.body].order(question.to.position).map_or(0, |order| order.rank);
            match question.kind {
                Reach::InCall => Side::add(&mut facts, within, &[from, to]),
                Reach::CallsLater => Side::add(&mut facts, across, &[from, function, Word::MAX]),
                Reach::Anywhere => Side::add(&mut facts, across, &[from, function, rank.into()]),
            }
        }
        let database = side.evaluate(facts, &settings.options)?;
        let found = ["in_call", "later", "anywhere"].map(|name| {
            database
                .table(side.relation(&format!("compared_reach.{name}")))
                .iter()
                .collect::<FxHashSet<&[Word]>>()
        });
        let answer = |body: usize, question: &Question| {
            let [from, to, function] = ends(body, question);
            found[question.kind as usize]
                .contains(&[from, if question.kind == Reach::CallsLater { function } else { to }][..])
        };
        Ok(questions
            .iter()
            .enumerate()
            .map(|(body, all)| all.iter().map(|it| Some(answer(body, it))).collect())
            .collect())
    }

    fn ask_llvm(
        oracle: Oracle<'_>,
        functions: &[(&Body<'_>, &Vec<Question>)],
        _: &dyn Fn(usize, usize) -> bool,
    ) -> io::Result<Answers<Option<bool>>> {
        // The Attributor gets a list of its own, so that if it fails, the answers within a call still stand.
        let mut lists: [Vec<(Reach, Value<'_>, Value<'_>)>; 2] = Default::default();
        for (body, questions) in functions {
            for &Question { kind, from, to } in *questions {
                let target = functions[to.body].0;
                let to =
                    if kind == Reach::CallsLater { **target.function } else { target.local(to.position) };
                lists[usize::from(kind != Reach::InCall)].push((kind, body.local(from), to));
            }
        }
        let mut found: Vec<_> =
            oracle.reachability(&lists)?.into_iter().map(|answers| answers.map(Vec::into_iter)).collect();
        let mut next = |question: &Question| match &mut found[usize::from(question.kind != Reach::InCall)] {
            Ok(answers) => answers.next(),
            Err(_) => None,
        };
        let mut answers: Answers<_> =
            functions.iter().map(|(_, questions)| Ok(questions.iter().map(&mut next).collect())).collect();
        // One function bears the failure, which gets it reported.
        if let (Some(ending), Some(last)) = (found.into_iter().find_map(Result::err), answers.last_mut()) {
            *last = Err(ending);
        }
        Ok(answers)
    }

    fn judge(case: &Case<'_, '_, Self>, mut visit: impl FnMut(usize, Judgement)) {
        for (query, question) in case.questions.iter().enumerate() {
            let theirs = case.theirs.and_then(|theirs| theirs[query]);
            // Each side only says "may", so they cannot contradict each other.
            let class = match (case.ours[query], theirs) {
                (_, None) => Class::LlvmFailed,
                (Some(true), Some(false)) => Class::LlvmFiner,
                (Some(false), Some(true)) => Class::RulesFiner,
                _ => Class::Same,
            };
            visit(
                query,
                Judgement { class, kind: question.kind as usize, is_decided: theirs == Some(false) },
            );
        }
    }

    fn group(case: &Case<'_, '_, Self>, query: usize) -> Label {
        [Self::KINDS[case.questions[query].kind as usize], "", ""]
    }

    fn describe(case: &Case<'_, '_, Self>, query: usize, unit: &Unit<'_>, choice: &Choice) -> Description {
        let Question { kind, from, to } = case.questions[query];
        let (relation, target) = match kind {
            Reach::InCall => ("may_reach_in_call", unit.name(to.body, to.position)),
            Reach::CallsLater => ("may_call_later", unit.function_names[to.body].clone()),
            Reach::Anywhere => (choice.main.as_str(), unit.name(to.body, to.position)),
        };
        let reaches = case.ours[query] == Some(true);
        let text = |reaches: bool| {
            format!(
                "{} {target} {}",
                if reaches { "may reach" } else { "cannot reach" },
                Self::KINDS[kind as usize]
            )
        };
        Description {
            mentions: [from].into_iter().chain((kind == Reach::InCall).then_some(to.position)).collect(),
            ours: text(reaches),
            theirs: case.theirs.and_then(|theirs| theirs[query]).map(text),
            goal: (format!("{relation}({}, {target})", unit.name(case.function, from)), reaches),
        }
    }

    fn referee(
        program: &Program<'_, '_>,
        cases: &[Case<'_, '_, Self>],
        mut visit: impl FnMut(Trial),
    ) -> io::Result<Outcome> {
        let (mut sequences, mut queries) = (Vec::new(), Vec::new());
        for (number, case) in cases.iter().enumerate() {
            for (query, &Question { kind, from, to }) in
                case.questions.iter().enumerate().filter(|(_, it)| it.kind != Reach::CallsLater)
            {
                let denies = [Some(case.ours), case.theirs]
                    .map(|answers| answers.is_some_and(|answers| answers[query] == Some(false)));
                if denies.contains(&true) {
                    // The cases of one module are together, and in its order.
                    let then = Place { body: number - case.function + to.body, ..to };
                    sequences.push(Sequence {
                        first: Place { body: number, position: from },
                        then,
                        is_in_call: kind == Reach::InCall,
                    });
                    queries.push((number, query, denies));
                }
            }
        }
        let (outcome, verdicts) = program.check_sequences(&sequences)?;
        for ((case, query, denies), verdict) in queries.into_iter().zip(verdicts) {
            let results = denies.map(|denies| Tried::of(denies.then_some(verdict)));
            visit(Trial { case, query, results, observed: "it did reach it", culprit: None });
        }
        Ok(outcome)
    }
}
