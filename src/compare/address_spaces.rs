//! `compare address-spaces`: the space of each load, store and atomic through a flat pointer.

use std::io;

use irlog_compare::{Answers, Body, Oracle, Outcome, Position, Program};
use irlog_llvm::{Opcode, Shape, Value};

use super::memory_ssa::sort;
use super::side::{Choice, Side};
use super::topic::{Case, Description, Judgement, Label, Topic, Trial};
use super::unit::Unit;
use super::{Class, Settings};
use crate::Error;

pub(super) struct AddressSpaces;

/// The pointer of the access at `position`.
fn pointer<'m>(body: &Body<'m>, position: usize) -> Option<Value<'m>> {
    let access = body.locals[position];
    access.operands().nth(usize::from(access.opcode() == Some(Opcode::LLVMStore)))
}

/// `answer`, unless it only repeats the type of the pointer.
fn narrowed(body: &Body<'_>, query: usize, answer: Option<u32>) -> Option<u32> {
    answer.filter(|&found| !matches!(pointer(body, query).map(|it| it.type_of().shape()), Some(Shape::Pointer { space }) if space == found))
}

impl Topic for AddressSpaces {
    const NAME: &str = "address-spaces";
    const KINDS: &[&str] = &["flat accesses"];
    const RELATIONS: &[&str] = &["address_space", "address_space_at"];

    type Questions = ();
    /// One for each local. Ours is there for each flat access, and is the flat space if there is no better.
    type Answer = Option<u32>;

    fn bridge(choice: &Choice) -> String {
        let found = match choice.main == "address_space" && !choice.declared.contains(&"address_space") {
            true => "address_space_at(access, pointer, space)".into(),
            false => format!("{}(pointer, space)", choice.main),
        };
        format!(
            "compared_spaces.found(access, space) :- compared_spaces.asked(access, pointer), {found}.
             .output compared_spaces.asked, compared_spaces.found"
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
    ) -> Result<Vec<Vec<Option<u32>>>, Error> {
        let (facts, ids) = side.extract(unit, &unit.all_numbers(), settings)?;
        let database = side.evaluate(facts, &settings.options)?;
        let mut answers: Vec<_> = unit.bodies.iter().map(|body| vec![None; body.locals.len()]).collect();
        for (relation, is_found) in [("compared_spaces.asked", false), ("compared_spaces.found", true)] {
            for tuple in database.table(side.relation(relation)).iter() {
                let Some((body, at)) = ids.place(tuple[0]) else { continue };
                answers[body][at as usize] =
                    match pointer(&unit.bodies[body], at as usize).map(|it| it.type_of().shape()) {
                        Some(Shape::Pointer { space }) if !is_found => Some(space),
                        _ => Some(tuple[1] as u32),
                    };
            }
        }
        Ok(answers)
    }

    fn ask_llvm(
        oracle: Oracle<'_>,
        functions: &[(&Body<'_>, &())],
        _: &dyn Fn(usize, usize) -> bool,
    ) -> io::Result<Answers<Option<u32>>> {
        oracle.address_spaces(&functions.iter().map(|it| it.0).collect::<Vec<_>>())
    }

    fn judge(case: &Case<'_, '_, Self>, mut visit: impl FnMut(usize, Judgement)) {
        for query in (0..case.ours.len()).filter(|&query| case.ours[query].is_some()) {
            let (ours, theirs) = (
                narrowed(case.body, query, case.ours[query]),
                case.theirs.map(|it| narrowed(case.body, query, it[query])),
            );
            let class = match (ours, theirs) {
                (_, None) => Class::LlvmFailed,
                (ours, Some(theirs)) if ours == theirs => Class::Same,
                (None, _) => Class::LlvmFiner,
                (_, Some(None)) => Class::RulesFiner,
                _ => Class::Contradictory,
            };
            visit(query, Judgement { class, kind: 0, is_decided: theirs.flatten().is_some() });
        }
    }

    fn group(case: &Case<'_, '_, Self>, query: usize) -> Label {
        let source = pointer(case.body, query)
            .map_or("", |it| if it.opcode().is_some() { it.opcode_name() } else { "a name" });
        [sort(case.body, query as Position), "through", source]
    }

    fn describe(case: &Case<'_, '_, Self>, query: usize, unit: &Unit<'_>, choice: &Choice) -> Description {
        let text = |answer| {
            narrowed(case.body, query, answer).map_or("flat".into(), |space| format!("address space {space}"))
        };
        let (at, is_found) = (query as Position, narrowed(case.body, query, case.ours[query]).is_some());
        let local = case
            .body
            .locals
            .iter()
            .position(|&local| Some(local) == pointer(case.body, query))
            .map(|it| it as Position);
        let goal = match local.map(|local| unit.name(case.function, local)) {
            Some(pointer) if !choice.is_library => (format!("{}({pointer}, _)", choice.main), is_found),
            Some(pointer) if !is_found => (format!("stays_flat({pointer}, _, _)"), true),
            _ => (format!("address_space_at({}, _, _)", unit.name(case.function, at)), is_found),
        };
        let mentions = [at].into_iter().chain(local).collect();
        Description {
            mentions,
            ours: text(case.ours[query]),
            theirs: case.theirs.map(|theirs| text(theirs[query])),
            goal,
        }
    }

    fn referee(_: &Program<'_, '_>, _: &[Case<'_, '_, Self>], _: impl FnMut(Trial)) -> io::Result<Outcome> {
        Ok(Err("the host has no address spaces to check".into()))
    }
}
