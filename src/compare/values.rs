//! `compare potential-values`: what each value may be, in two scopes, and which blocks are dead.

use std::io;

use irlog_compare::{
    Answers, Body, Expectation, Oracle, Outcome, Place, Position, Potential, Potentials, Program,
};
use irlog_llvm::Shape;

use super::memory_ssa::sort;
use super::side::{Choice, Side};
use super::topic::{Case, Description, Judgement, Label, Topic, Trial, Tried};
use super::unit::Unit;
use super::{Class, Settings};
use crate::Error;

const SCOPES: [&str; 2] = ["program", "function"];

pub(super) struct Values;

impl Topic for Values {
    const NAME: &str = "potential-values";
    const KINDS: &[&str] = &["values across functions", "values within a function", "blocks"];
    const RELATIONS: &[&str] = &["potential_value", "live_block"];
    const IS_WHOLE_MODULE: bool = true;

    type Questions = ();
    /// Two for each local, in the order of `SCOPES`.
    type Answer = Potentials;

    fn bridge(choice: &Choice) -> String {
        format!(
            "compared_values.found(value, scope, potential) :- {}(value, scope, potential).
             compared_values.live(block) :- live_block(block).
             .output compared_values.listed, compared_values.live, compared_values.unsettled",
            choice.main
        )
    }

    fn questions(_: &Unit<'_>, _: usize, _: &Settings<'_>) -> ((), usize) {
        ((), 0)
    }

    fn ask_rules(
        side: &Side,
        unit: &Unit<'_>,
        _: &[()],
        settings: &Settings<'_>,
    ) -> Result<Vec<Vec<Potentials>>, Error> {
        let (facts, ids, names) = side.extract_named(unit, &unit.all_numbers(), settings)?;
        let database = side.evaluate(facts, &settings.options)?;
        let tuples = |relation: &str| {
            let table = database.table(side.relation(&format!("compared_values.{relation}")));
            table
                .iter()
                .filter_map(|tuple| ids.place(tuple[0]).map(|(body, at)| (body, 2 * at as usize, tuple)))
        };
        let unanswered = |body: &Body<'_>| {
            let mut answers = vec![Potentials::default(); 2 * body.locals.len()];
            body.blocks().iter().for_each(|&block| answers[2 * block as usize].is_dead = true);
            answers
        };
        let (mut answers, within): (Vec<_>, _) =
            (unit.bodies.iter().map(unanswered).collect(), side.symbol(SCOPES[1]));
        tuples("live").for_each(|(body, query, _)| answers[body][query].is_dead = false);
        tuples("unsettled").for_each(|(body, query, _)| {
            answers[body][query..][..2].iter_mut().for_each(|it| it.is_unsettled = true)
        });
        for (body, query, tuple) in tuples("listed") {
            answers[body][query + usize::from(tuple[1] == within)].list.push(
                match (tuple[2], ids.place(tuple[4])) {
                    (0, _) => Potential::Integer(tuple[3] as i64),
                    (1, _) => Potential::Zero,
                    (2, _) => Potential::Undefined,
                    (_, Some((body, position))) => Potential::Local(Place { body, position }),
                    (_, None) => Potential::Constant(names.name(tuple[4]), tuple[3] as i64),
                },
            );
        }
        for (body, answers) in answers.iter_mut().enumerate() {
            (0..).zip(answers).for_each(|(query, answer)| answer.tidy(Place { body, position: query / 2 }));
        }
        Ok(answers)
    }

    fn ask_llvm(
        oracle: Oracle<'_>,
        functions: &[(&Body<'_>, &())],
        _: &dyn Fn(usize, usize) -> bool,
    ) -> io::Result<Answers<Potentials>> {
        oracle.potential_values(&functions.iter().map(|it| it.0).collect::<Vec<_>>())
    }

    fn judge(case: &Case<'_, '_, Self>, mut visit: impl FnMut(usize, Judgement)) {
        for query in 0..case.ours.len() {
            let (local, theirs) = (case.body.locals[query / 2], case.theirs.map(|theirs| &theirs[query]));
            let block = 2 * case.body.block_of(query as Position / 2) as usize;
            // Nothing is asked of the values in a block that either side takes to be dead.
            let kind = match local.as_block() {
                Some(_) if query % 2 == 0 => 2,
                Some(_) => continue,
                None if local.type_of().is_void()
                    || case.ours[block].is_dead
                    || case.theirs.is_some_and(|it| it[block].is_dead) =>
                {
                    continue;
                }
                None => query % 2,
            };
            let class = theirs.map_or(Class::LlvmFailed, |theirs| class(case, query, theirs));
            visit(
                query,
                Judgement {
                    class,
                    kind,
                    is_decided: theirs.is_some_and(|it| it.is_dead || !it.list.is_empty()),
                },
            );
        }
    }

    fn group(case: &Case<'_, '_, Self>, query: usize) -> Label {
        let (local, position) = (case.body.locals[query / 2], query as Position / 2);
        let subject = match () {
            () if local.as_block().is_some() => return ["block", "", ""],
            () if position < case.body.entry() => "argument",
            () => sort(case.body, position),
        };
        let shape = |answer: &Potentials| match &answer.list[..] {
            [] => "anything",
            list if list.iter().any(|it| matches!(it, Potential::Local(_))) => "values",
            _ => "constants",
        };
        let verb = match shape(&case.ours[query]) {
            "anything" => "is anything, against",
            "values" => "is values, against",
            _ => "is constants, against",
        };
        [subject, verb, case.theirs.map_or("no answer", |theirs| shape(&theirs[query]))]
    }

    fn describe(case: &Case<'_, '_, Self>, query: usize, unit: &Unit<'_>, choice: &Choice) -> Description {
        let (at, ours) = (query as Position / 2, &case.ours[query]);
        let (name, is_block) = (unit.name(case.function, at), case.body.local(at).as_block().is_some());
        let potential = |potential: &Potential| match potential {
            Potential::Integer(n) => n.to_string(),
            Potential::Zero => "zero".into(),
            Potential::Undefined => "undef".into(),
            Potential::Constant(text, 0) => text.clone(),
            Potential::Constant(text, offset) => format!("{text} + {offset}"),
            Potential::Local(place) => unit.name(place.body, place.position),
        };
        let text = |answer: &Potentials| match &answer.list[..] {
            _ if is_block => if answer.is_dead { "dead" } else { "live" }.into(),
            [] => format!("anything (scope {})", SCOPES[query % 2]),
            list => format!(
                "{} (scope {})",
                list.iter().map(potential).collect::<Vec<_>>().join(", "),
                SCOPES[query % 2]
            ),
        };
        let goal = match is_block {
            true => (format!("live_block({name})"), !ours.is_dead),
            false => {
                (format!("{}({name}, \"{}\", _)", choice.main, SCOPES[query % 2]), !ours.list.is_empty())
            }
        };
        Description {
            mentions: vec![at],
            ours: text(ours),
            theirs: case.theirs.map(|theirs| text(&theirs[query])),
            goal,
        }
    }

    fn referee(
        program: &Program<'_, '_>,
        cases: &[Case<'_, '_, Self>],
        mut visit: impl FnMut(Trial),
    ) -> io::Result<Outcome> {
        let (mut expectations, mut queries) = (Vec::new(), Vec::new());
        for (number, case) in cases.iter().enumerate() {
            Self::judge(case, |query, _| {
                let mut expect = |answer: &Potentials| {
                    expectations.push(expectation(case, number, query, answer)?);
                    Some(expectations.len() - 1)
                };
                queries.push((
                    number,
                    query,
                    [Some(case.ours), case.theirs].map(|answers| expect(&answers?[query])),
                ));
            });
        }
        let (outcome, verdicts) = program.check_values(&expectations)?;
        for (case, query, claims) in queries {
            let is_block = cases[case].body.locals[query / 2].as_block().is_some();
            let results = claims.map(|claim| match Tried::of(claim.map(|it| verdicts[it])) {
                // That a block never runs is put to the test by any run.
                Tried::NotExercised if is_block => Tried::Held,
                tried => tried,
            });
            visit(Trial {
                case,
                query,
                results,
                observed: if is_block { "it ran" } else { "it had another value" },
                culprit: None,
            });
        }
        Ok(outcome)
    }
}

/// `None` where the answer says nothing that a run could check.
fn expectation(
    case: &Case<'_, '_, Values>,
    body: usize,
    query: usize,
    answer: &Potentials,
) -> Option<Expectation> {
    let place = Place { body, position: query as Position / 2 };
    let is_word = matches!(
        case.body.local(place.position).type_of().shape(),
        Shape::Integer { bits: ..=64 } | Shape::Pointer { .. }
    );
    let mut expectation = (answer.is_dead
        || is_word && !answer.list.is_empty() && !case.ours[query].is_unsettled)
        .then_some(Expectation { place, numbers: Vec::new(), locals: Vec::new() })?;
    for potential in &answer.list {
        match *potential {
            Potential::Integer(n) => expectation.numbers.push(n),
            Potential::Zero => expectation.numbers.push(0),
            Potential::Local(other) if query % 2 == 1 && other.body == case.function => {
                expectation.locals.push(other.position)
            }
            _ => return None,
        }
    }
    Some(expectation)
}

fn class(case: &Case<'_, '_, Values>, query: usize, theirs: &Potentials) -> Class {
    let ours = &case.ours[query];
    let is_integer = |it: &Potential| matches!(it, Potential::Integer(_));
    match () {
        () if (&ours.list, ours.is_dead) == (&theirs.list, theirs.is_dead) => Class::Same,
        () if ours.is_dead || theirs.list.is_empty() && !theirs.is_dead => Class::RulesFiner,
        () if theirs.is_dead || ours.list.is_empty() => Class::LlvmFiner,
        () if ours.list.iter().all(|it| covers(case, query % 2, &theirs.list, it, 3)) => Class::RulesFiner,
        () if ours.list.iter().chain(&theirs.list).all(is_integer)
            && !ours.is_unsettled
            && ours.list.iter().all(|it| !theirs.list.contains(it)) =>
        {
            Class::Contradictory
        }
        () => Class::LlvmFiner,
    }
}

/// Whether `list` allows `potential`: by name, or through what we know of a value in it.
fn covers(
    case: &Case<'_, '_, Values>,
    scope: usize,
    list: &[Potential],
    potential: &Potential,
    depth: usize,
) -> bool {
    let through = |other: &Potential| match other {
        Potential::Local(place) if depth > 0 => covers(
            case,
            scope,
            &case.all_ours[place.body][2 * place.position as usize + scope].list,
            potential,
            depth - 1,
        ),
        _ => false,
    };
    *potential == Potential::Undefined || list.contains(potential) || list.iter().any(through)
}
