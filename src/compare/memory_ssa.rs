//! `compare memoryssa`: the place and the clobber of each memory access.

use std::io;

use irlog_compare::{Access, Answers, Body, Oracle, Outcome, Position, Program, Role};
use irlog_engine::Word;
use irlog_llvm::Opcode;

use super::side::{Choice, Side};
use super::topic::{Case, Description, Judgement, Label, Topic, Trial};
use super::unit::Unit;
use super::{Class, Settings, last_writers};
use crate::Error;

/// A state that is missing, or is in another function.
pub(super) const NOWHERE: Position = Position::MAX;

pub(super) struct MemorySsa;

impl Topic for MemorySsa {
    const NAME: &str = "memoryssa";
    const KINDS: &[&str] = &["MemoryUses", "MemoryDefs", "MemoryPhis"];
    const RELATIONS: &[&str] = &["clobber", "memory_def", "memory_use", "memory_phi", "defining_access"];

    type Questions = ();
    /// One for each local.
    type Answer = Access;

    fn bridge(choice: &Choice) -> String {
        format!(
            "compared_memory.def(access) :- memory_def(access).
             compared_memory.use(access) :- memory_use(access).
             compared_memory.phi(block) :- memory_phi(block).
             compared_memory.defining(access, state) :- defining_access(access, state).
             compared_memory.found(access, by) :- {}(access, by).
             .output compared_memory.def, compared_memory.use, compared_memory.phi, compared_memory.defining
             .output compared_memory.found, compared_memory.certain",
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
    ) -> Result<Vec<Vec<Access>>, Error> {
        let (facts, ids) = side.extract(unit, &unit.all_numbers(), settings)?;
        let database = side.evaluate(facts, &settings.options)?;
        let unanswered = Access { defining: NOWHERE, clobber: NOWHERE, gave_up: true, ..Access::default() };
        let mut answers: Vec<Vec<Access>> =
            unit.bodies.iter().map(|body| vec![unanswered; body.locals.len()]).collect();
        let mut each = |relation: &str, visit: &dyn Fn(&Body<'_>, Position, &mut Access, Position)| {
            for tuple in database.table(side.relation(&format!("compared_memory.{relation}"))).iter() {
                let Some((body, at)) = ids.place(tuple[0]) else { continue };
                let state = |&state: &Word| ids.position_in(body, &unit.bodies, state).unwrap_or(NOWHERE);
                visit(
                    &unit.bodies[body],
                    at,
                    &mut answers[body][at as usize],
                    tuple.last().map_or(NOWHERE, state),
                );
            }
        };
        for (relation, role) in [("use", Role::Use), ("def", Role::Def), ("phi", Role::Phi)] {
            each(relation, &|_, _, answer, _| answer.role = role);
        }
        // With no clobber, the rules claim no more than MemorySSA does.
        each("defining", &|_, _, answer, state| (answer.defining, answer.clobber) = (state, state));
        // Of several clobbers, one that cannot be right counts, or else the nearest.
        each("found", &|body, at, answer, state| {
            let badness = |state: Position| (!dominates(body, state, at)).then_some(state);
            let is_better = match (badness(state), badness(answer.clobber)) {
                (None, None) => body.strictly_dominates(answer.clobber, state),
                (new, old) => new > old,
            };
            if std::mem::take(&mut answer.gave_up) || is_better {
                answer.clobber = state;
            }
        });
        each("certain", &|_, _, answer, state| answer.is_certain |= answer.clobber == state);
        Ok(answers)
    }

    fn ask_llvm(
        oracle: Oracle<'_>,
        functions: &[(&Body<'_>, &())],
        _: &dyn Fn(usize, usize) -> bool,
    ) -> io::Result<Answers<Access>> {
        oracle.memory_ssa(&functions.iter().map(|it| it.0).collect::<Vec<_>>())
    }

    fn judge(case: &Case<'_, '_, Self>, mut visit: impl FnMut(usize, Judgement)) {
        for (query, &ours) in case.ours.iter().enumerate() {
            let theirs = case.theirs.map(|theirs| theirs[query]);
            let kind = match (ours.role, theirs.map_or(ours.role, |it| it.role)) {
                // A phi that both have is no question.
                (Role::None, Role::None) | (Role::Phi, Role::Phi) => continue,
                (_, Role::Use) | (Role::Use, Role::None) => 0,
                (_, Role::Def) | (Role::Def, Role::None) => 1,
                _ => 2,
            };
            let class =
                theirs.map_or(Class::LlvmFailed, |theirs| class(case.body, query as Position, ours, theirs));
            visit(query, Judgement { class, kind, is_decided: theirs.is_some() });
        }
    }

    fn group(case: &Case<'_, '_, Self>, query: usize) -> Label {
        let (ours, sort) = (case.ours[query], |position| sort(case.body, position));
        let theirs = case.theirs.map_or(ours, |theirs| theirs[query]);
        let subject = sort(query as Position);
        match () {
            () if (ours.role, ours.defining) != (theirs.role, theirs.defining) => {
                [subject, "has another place", "in MemorySSA"]
            }
            () if !dominates(case.body, ours.clobber, query as Position) => {
                [subject, "is not dominated by its clobber", ""]
            }
            () if dominates(case.body, ours.clobber, theirs.clobber) => {
                [subject, "past", sort(theirs.clobber)]
            }
            () => [subject, "stops at", sort(ours.clobber)],
        }
    }

    fn describe(case: &Case<'_, '_, Self>, query: usize, unit: &Unit<'_>, choice: &Choice) -> Description {
        let (at, ours, theirs) =
            (query as Position, case.ours[query], case.theirs.map(|theirs| theirs[query]));
        let (name, entry) = (unit.name(case.function, at), case.body.entry());
        let state = |position: Position| match position {
            NOWHERE => "nothing in this function".into(),
            _ if position == entry => "live on entry".into(),
            _ if case.body.local(position).as_block().is_some() => {
                format!("the phi of {}", unit.local_name(case.function, position))
            }
            _ => unit.local_name(case.function, position),
        };
        let is_misplaced = theirs
            .is_some_and(|it| it.role != ours.role || it.role != Role::Phi && it.defining != ours.defining);
        let answer = |access: Access| match access.role {
            Role::None => "no access".into(),
            Role::Phi => "a MemoryPhi".into(),
            role if is_misplaced => format!("a Memory{role:?} after {}", state(access.defining)),
            _ => state(access.clobber),
        };
        let relation = |role| match role {
            Role::Def => "memory_def",
            Role::Phi => "memory_phi",
            _ => "memory_use",
        };
        let goal = match theirs.map_or(ours.role, |it| it.role) {
            role if ours.role == Role::None => (format!("{}({name})", relation(role)), false),
            role if role != ours.role => (format!("{}({name})", relation(ours.role)), true),
            _ if is_misplaced => (format!("defining_access({name}, _)"), ours.defining != NOWHERE),
            _ => (format!("{}({name}, _)", choice.main), !ours.gave_up),
        };
        let states =
            [Some(ours), theirs].into_iter().flatten().filter(|it| matches!(it.role, Role::Use | Role::Def));
        let states = states.map(|it| if is_misplaced { it.defining } else { it.clobber });
        let mut mentions: Vec<Position> =
            [at].into_iter().chain(states.filter(|&it| it != NOWHERE && it != entry)).collect();
        mentions.dedup();
        Description { mentions, ours: answer(ours), theirs: theirs.map(answer), goal }
    }

    fn referee(
        program: &Program<'_, '_>,
        cases: &[Case<'_, '_, Self>],
        visit: impl FnMut(Trial),
    ) -> io::Result<Outcome> {
        last_writers::referee(program, cases, |answer| Some(vec![answer.clobber]), visit)
    }
}

fn dominates(body: &Body<'_>, state: Position, later: Position) -> bool {
    state != NOWHERE && later != NOWHERE && state >= body.entry() && body.strictly_dominates(state, later)
}

fn class(body: &Body<'_>, at: Position, ours: Access, theirs: Access) -> Class {
    let is_above = |upper: Access, lower: Access| dominates(body, upper.clobber, lower.clobber);
    match () {
        () if (ours.role, ours.defining) != (theirs.role, theirs.defining) => Class::Contradictory,
        () if ours.clobber == theirs.clobber => Class::Same,
        () if !dominates(body, ours.clobber, at) => Class::Contradictory,
        // The finer answer says that the other's clobber does not write, which is false if it certainly does.
        () if is_above(ours, theirs) && !theirs.is_certain && theirs.gave_up => Class::LlvmGaveUp,
        () if is_above(ours, theirs) && !theirs.is_certain => Class::RulesFiner,
        () if is_above(theirs, ours) && !ours.is_certain => Class::LlvmFiner,
        () => Class::Contradictory,
    }
}

/// An opcode, or the name of an intrinsic.
pub(super) fn sort(body: &Body<'_>, position: Position) -> &'static str {
    let Some(inst) = body.locals.get(position as usize).and_then(|local| local.as_instruction()) else {
        return "MemoryPhi";
    };
    match (inst.callee().and_then(|callee| str::from_utf8(callee.intrinsic()?).ok()), inst.opcode()) {
        (Some(intrinsic), _) => intrinsic,
        (_, Opcode::LLVMLoad) if inst.is_volatile() => "volatile load",
        (_, Opcode::LLVMStore) if inst.is_volatile() => "volatile store",
        (_, Opcode::LLVMLoad) if inst.ordering().is_some() => "atomic load",
        (_, Opcode::LLVMStore) if inst.ordering().is_some() => "atomic store",
        _ => inst.opcode_name(),
    }
}
