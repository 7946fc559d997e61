//! `compare memdep`: where the walks back from each access stop. The side that passes one of the other's stops is finer.

use std::io;

use irlog_compare::{Answers, Body, Dependences, Oracle, Outcome, Position, Program};
use irlog_llvm::Opcode;
use rustc_hash::{FxHashMap, FxHashSet};

use super::memory_ssa::{NOWHERE, sort};
use super::side::{Choice, Side};
use super::topic::{Case, Description, Judgement, Label, Topic, Trial};
use super::unit::Unit;
use super::{Class, Settings, last_writers};
use crate::Error;

/// A difference names at most this many stops of a side.
const NAMED: usize = 4;

pub(super) struct MemDep;

/// The reachable predecessors of each block, as the position just after the last instruction of each.
pub(super) struct Predecessors(FxHashMap<Position, Vec<Position>>);

/// Why two answers differ.
struct Difference {
    class: Class,
    verb: &'static str,
    stop: Position,
}

impl Topic for MemDep {
    const NAME: &str = "memdep";
    const KINDS: &[&str] = &["loads", "stores", "calls and others"];
    const RELATIONS: &[&str] = &["memdep"];

    type Questions = Predecessors;
    /// One for each local.
    type Answer = Dependences;

    fn bridge(choice: &Choice) -> String {
        format!(
            "compared_dependences.found(access, kind, on) :- {}(access, kind, on), kind != \"NonLocal\".
             .output compared_dependences.found",
            choice.main
        )
    }

    fn questions(unit: &Unit<'_>, number: usize, _: &Settings<'_>) -> (Predecessors, usize) {
        let body = &unit.bodies[number];
        let (positions, mut all) = (body.positions(), FxHashMap::<Position, Vec<Position>>::default());
        for (at, last) in
            body.instructions().filter(|&(at, inst)| inst.is_terminator() && body.order(at).is_some())
        {
            last.block().successors().for_each(|next| all.entry(positions[&*next]).or_default().push(at + 1));
        }
        (Predecessors(all), 0)
    }

    fn ask_rules(
        side: &Side,
        unit: &Unit<'_>,
        _: &[Predecessors],
        settings: &Settings<'_>,
    ) -> Result<Vec<Vec<Dependences>>, Error> {
        let (facts, ids) = side.extract(unit, &unit.all_numbers(), settings)?;
        let (database, def) = (side.evaluate(facts, &settings.options)?, side.symbol("Def"));
        let mut answers: Vec<_> =
            unit.bodies.iter().map(|body| vec![Dependences::default(); body.locals.len()]).collect();
        for tuple in database.table(side.relation("compared_dependences.found")).iter() {
            let Some((body, at)) = ids.place(tuple[0]) else { continue };
            let on = ids.position_in(body, &unit.bodies, tuple[2]).unwrap_or(NOWHERE);
            answers[body][at as usize].stops.push((on, tuple[1] == def));
        }
        answers.iter_mut().flatten().for_each(Dependences::tidy);
        Ok(answers)
    }

    fn ask_llvm(
        oracle: Oracle<'_>,
        functions: &[(&Body<'_>, &Predecessors)],
        _: &dyn Fn(usize, usize) -> bool,
    ) -> io::Result<Answers<Dependences>> {
        oracle.memdep(&functions.iter().map(|it| it.0).collect::<Vec<_>>())
    }

    fn judge(case: &Case<'_, '_, Self>, mut visit: impl FnMut(usize, Judgement)) {
        for (query, ours) in case.ours.iter().enumerate() {
            let asked = case.theirs.map_or(ours, |theirs| &theirs[query]);
            // What only LLVM counts as an access, such as `llvm.assume`, is asked all the same.
            if asked.stops.is_empty() && !asked.gave_up {
                continue;
            }
            let kind = match case.body.locals[query].opcode() {
                Some(Opcode::LLVMLoad) => 0,
                Some(Opcode::LLVMStore) => 1,
                _ => 2,
            };
            visit(
                query,
                Judgement { class: difference(case, query).class, kind, is_decided: case.theirs.is_some() },
            );
        }
    }

    fn group(case: &Case<'_, '_, Self>, query: usize) -> Label {
        let Difference { verb, stop, .. } = difference(case, query);
        let is_entry = stop == case.body.entry();
        [
            sort(case.body, query as Position),
            verb,
            if stop == NOWHERE {
                ""
            } else if is_entry {
                "the entry"
            } else {
                sort(case.body, stop)
            },
        ]
    }

    fn describe(case: &Case<'_, '_, Self>, query: usize, unit: &Unit<'_>, choice: &Choice) -> Description {
        let (at, cause, ours) = (query as Position, difference(case, query).stop, &case.ours[query]);
        let text = |answer: &Dependences| {
            let stop = |&(on, is_def): &(Position, bool)| match on {
                NOWHERE => "something in another function".into(),
                _ if on == case.body.entry() => "NonFuncLocal".into(),
                _ => format!(
                    "{} {}",
                    if is_def { "Def" } else { "Clobber" },
                    unit.local_name(case.function, on)
                ),
            };
            let mut stops = answer.stops.clone();
            stops.sort_by_key(|stop| stop.0 != cause);
            let mut words: Vec<String> = stops.iter().take(NAMED).map(stop).collect();
            words.extend((stops.len() > NAMED).then(|| format!("and {} more", stops.len() - NAMED)));
            words.extend(answer.gave_up.then(|| "Unknown".into()));
            if words.is_empty() { "no answer".into() } else { words.join(", ") }
        };
        let is_named = cause != NOWHERE && cause != case.body.entry();
        let on = if is_named && ours.stops.iter().any(|stop| stop.0 == cause) {
            unit.name(case.function, cause)
        } else {
            "_".into()
        };
        Description {
            mentions: [at].into_iter().chain(is_named.then_some(cause)).collect(),
            ours: text(ours),
            theirs: case.theirs.map(|theirs| text(&theirs[query])),
            goal: (
                format!("{}({}, _, {on})", choice.main, unit.name(case.function, at)),
                !ours.stops.is_empty(),
            ),
        }
    }

    fn referee(
        program: &Program<'_, '_>,
        cases: &[Case<'_, '_, Self>],
        visit: impl FnMut(Trial),
    ) -> io::Result<Outcome> {
        let states = |answer: &Dependences| {
            (!answer.gave_up && !answer.stops.is_empty())
                .then(|| answer.stops.iter().map(|stop| stop.0).collect())
        };
        last_writers::referee(program, cases, states, visit)
    }
}

fn difference(case: &Case<'_, '_, MemDep>, query: usize) -> Difference {
    let found = |class, verb, stop| Difference { class, verb, stop };
    let (ours, Some(theirs)) = (&case.ours[query], case.theirs.map(|theirs| &theirs[query])) else {
        return found(Class::LlvmFailed, "has no answer", NOWHERE);
    };
    let opcode = |at: Position| case.body.locals.get(at as usize).and_then(|local| local.opcode());
    match () {
        () if ours == theirs => return found(Class::Same, "has the same answer", NOWHERE),
        () if theirs.gave_up => return found(Class::LlvmGaveUp, "is Unknown on some path", NOWHERE),
        () if ours.stops.is_empty() => return found(Class::LlvmFiner, "has no answer", NOWHERE),
        () => {}
    }
    let is_plain = matches!(opcode(query as Position), Some(Opcode::LLVMLoad | Opcode::LLVMStore));
    // A Def that is no mere obstacle tells the side that stops there what the bytes are.
    let informs = |(on, is_def): (Position, bool)| {
        is_def && (opcode(on) != Some(Opcode::LLVMLoad) || opcode(query as Position) == opcode(on))
    };
    let mut all = Vec::new();
    for (walker, other, is_ours) in [(ours, theirs, true), (theirs, ours, false)] {
        let [gain, loss] = if is_ours {
            [Class::RulesFiner, Class::LlvmFiner]
        } else {
            [Class::LlvmFiner, Class::RulesFiner]
        };
        all.extend(passed(case, query as Position, walker, other).into_iter().map(|stop| match () {
            () if stop.1 && is_plain && opcode(stop.0) == Some(Opcode::LLVMStore) => {
                found(Class::Contradictory, "is said to pass the Def", stop.0)
            }
            () if informs(stop) => {
                found(loss, if is_ours { "misses the Def" } else { "finds the Def" }, stop.0)
            }
            () => found(gain, if is_ours { "past" } else { "stops at" }, stop.0),
        }));
    }
    for &(on, is_def) in
        ours.stops.iter().filter(|_| is_plain || opcode(query as Position) == Some(Opcode::LLVMCall))
    {
        // Between calls, only the same call again is a Def for LLVM.
        let counts = is_plain
            || opcode(on) == Some(Opcode::LLVMCall)
                && sort(case.body, on) == sort(case.body, query as Position);
        if counts && theirs.stops.binary_search(&(on, !is_def)).is_ok() {
            all.push(if is_def {
                found(Class::RulesFiner, "finds the Def", on)
            } else {
                found(Class::LlvmFiner, "misses the Def", on)
            });
        }
    }
    all.into_iter().min_by_key(|it| (it.class, it.stop)).unwrap_or(found(
        Class::Same,
        "has the same answer",
        NOWHERE,
    ))
}

/// Those stops of `other` that `walker` passes on its way back from `access`.
fn passed(
    case: &Case<'_, '_, MemDep>,
    access: Position,
    walker: &Dependences,
    other: &Dependences,
) -> Vec<(Position, bool)> {
    let between = |stops: &'_ [(Position, bool)], from: Position, to: Position| {
        stops.partition_point(|stop| stop.0 < from)..stops.partition_point(|stop| stop.0 < to)
    };
    let (mut passed, mut ends, mut seen) = (Vec::new(), vec![access], FxHashSet::default());
    while let Some(end) = ends.pop() {
        let block = case.body.block_of(end - 1);
        let nearest = walker.stops[between(&walker.stops, block, end)].last();
        passed.extend(&other.stops[between(&other.stops, nearest.map_or(block, |stop| stop.0 + 1), end)]);
        if nearest.is_none() {
            ends.extend(case.questions.0.get(&block).into_iter().flatten().filter(|&&end| seen.insert(end)));
        }
    }
    passed
}
