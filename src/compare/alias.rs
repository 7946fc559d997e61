//! `compare alias`: each pair of accesses of a function, and each call with each access.

use std::io;
use std::ops::Range;

use irlog_compare::answer::{APART, GAVE_UP, MAY_ALIAS, READS, SAME_START, SHIFTED, WRITES};
use irlog_compare::{Answers, Body, Oracle, Outcome, Pairs, Position, Program};
use irlog_engine::{Database, Facts, Options, Word};
use irlog_llvm::Opcode;
use rayon::prelude::*;

use super::side::{Choice, Side};
use super::topic::{Case, Description, Judgement, Label, Topic, Trial, Tried};
use super::unit::{Ids, Unit};
use super::{Class, Settings};
use crate::Error;

/// The bits of an answer that are its meaning.
const MEANING: u8 = MAY_ALIAS;
/// Beside an answer of the rules: it comes from `partial_alias`, or only from the tuple with the later access first.
const IS_PARTIAL: u8 = 32;
const IS_REVERSED: u8 = 64;

/// Questions are evaluated about this many at a time, which bounds the memory and lets threads share one function.
const BATCH: usize = 1 << 19;

pub(super) struct Alias;

/// Some rows of one function.
type Piece = (usize, Range<usize>);

impl Topic for Alias {
    const NAME: &str = "alias";
    const KINDS: &[&str] = &["access pairs", "calls and accesses"];
    const RELATIONS: &[&str] =
        &["no_alias", "may_alias", "must_alias", "partial_alias", "may_mod", "may_ref"];

    type Questions = Pairs;
    type Answer = u8;

    fn bridge(choice: &Choice) -> String {
        // The library is symmetric, but a user's rule may give only one of the two orders.
        let pair = match choice.is_library {
            true => "compared_alias.accesses(a, b)",
            false => "(compared_alias.accesses(a, b) ; compared_alias.accesses(b, a))",
        };
        let apart = if negates_may_alias(choice) { "!may_alias" } else { &choice.main };
        format!(
            "compared_alias.apart(a, b) :- {pair}, {apart}(a, b).
             compared_alias.same(a, b) :- {pair}, must_alias(a, b).
             compared_alias.partial(a, b, distance) :- {pair}, partial_alias(a, b, distance).
             compared_alias.writes(a, b) :- compared_alias.call_and_access(a, b), may_mod(a, b).
             compared_alias.reads(a, b) :- compared_alias.call_and_access(a, b), may_ref(a, b).
             .output compared_alias.apart, compared_alias.same, compared_alias.partial
             .output compared_alias.writes, compared_alias.reads"
        )
    }

    fn questions(unit: &Unit<'_>, number: usize, settings: &Settings<'_>) -> (Pairs, usize) {
        let body = &unit.bodies[number];
        let pairs = Pairs::of(body, settings.max_queries);
        let not_asked = pairs.not_asked;
        (pairs, not_asked)
    }

    fn ask_rules(
        side: &Side,
        unit: &Unit<'_>,
        pairs: &[Pairs],
        settings: &Settings<'_>,
    ) -> Result<Vec<Vec<u8>>, Error> {
        let unanswered = |pairs: &Pairs| {
            let row = |row: &irlog_compare::Row| {
                std::iter::repeat_n(if row.is_call { 0 } else { MAY_ALIAS }, row.others.len())
            };
            pairs.rows.iter().flat_map(row).collect()
        };
        let (mut answers, batches): (Vec<Vec<u8>>, _) =
            (pairs.iter().map(unanswered).collect(), batches(pairs));
        // A module cannot be read by two threads, so they take turns with extraction.
        for round in batches.chunks(settings.options.threads * 4) {
            let extracted = round.iter().map(|pieces| extract(side, unit, pairs, pieces, settings));
            let options =
                Options { threads: (settings.options.threads / round.len()).max(1), ..settings.options };
            let evaluate =
                |(facts, ids): (Facts, Ids)| Ok(read(side, &side.evaluate(facts, &options)?, &ids, pairs));
            let found: Result<Vec<_>, Error> =
                extracted.collect::<Result<Vec<_>, _>>()?.into_par_iter().map(evaluate).collect();
            for (body, question, answer, is_call) in found?.into_iter().flatten() {
                let cell = &mut answers[body as usize][question as usize];
                *cell = if is_call { *cell | answer } else { answer };
            }
        }
        Ok(answers)
    }

    fn ask_llvm(
        oracle: Oracle<'_>,
        functions: &[(&Body<'_>, &Pairs)],
        wanted: &dyn Fn(usize, usize) -> bool,
    ) -> io::Result<Answers<u8>> {
        oracle.alias(functions, wanted)
    }

    fn judge(case: &Case<'_, '_, Self>, mut visit: impl FnMut(usize, Judgement)) {
        for row in case.questions.rows.iter() {
            let (kind, anything) = if row.is_call { (1, READS | WRITES) } else { (0, MAY_ALIAS) };
            for (query, _) in row.questions() {
                let (ours, answer) = (case.ours[query] & MEANING, case.theirs.map(|theirs| theirs[query]));
                let class = match answer.map(|it| (it & MEANING, it & GAVE_UP != 0)) {
                    None => Class::LlvmFailed,
                    Some((theirs, _)) if ours == theirs => Class::Same,
                    // That a call only reads, and that it only writes, can both be true.
                    Some((theirs, _)) if ours & theirs == 0 && !row.is_call => Class::Contradictory,
                    Some((theirs, _)) if ours & !theirs != 0 => Class::LlvmFiner,
                    Some((_, true)) => Class::LlvmGaveUp,
                    Some(_) => Class::RulesFiner,
                };
                visit(
                    query,
                    Judgement { class, kind, is_decided: answer.is_some_and(|it| it & MEANING != anything) },
                );
            }
        }
    }

    fn group(case: &Case<'_, '_, Self>, query: usize) -> Label {
        let is_call = case.questions.rows.find(query).0.is_call;
        let theirs = case.theirs.map_or("no answer", |theirs| answer_name(theirs[query], is_call));
        [answer_name(case.ours[query], is_call), "against", theirs]
    }

    fn describe(case: &Case<'_, '_, Self>, query: usize, unit: &Unit<'_>, choice: &Choice) -> Description {
        let (row, other) = case.questions.rows.find(query);
        let (ours, theirs) = (case.ours[query], case.theirs.map(|theirs| theirs[query]));
        let mut pair = [case.questions.accesses[other], row.subject];
        if row.is_call || ours & IS_REVERSED != 0 {
            pair.reverse();
        }
        let (relation, holds) = match row.is_call {
            true if (ours ^ theirs.unwrap_or(0)) & WRITES != 0 => ("may_mod", ours & WRITES != 0),
            true => ("may_ref", ours & READS != 0),
            false => {
                // Where we do not know, it is their answer that needs explaining.
                let (holds, is_partial) = (ours != MAY_ALIAS, ours & IS_PARTIAL != 0);
                match if holds { ours } else { theirs.unwrap_or(APART) } & MEANING {
                    APART if negates_may_alias(choice) => ("may_alias", !holds),
                    APART => (choice.main.as_str(), holds),
                    SAME_START if !is_partial => ("must_alias", holds),
                    _ => ("partial_alias", holds),
                }
            }
        };
        let [a, b] = pair.map(|position| unit.name(case.function, position));
        let distance = if relation == "partial_alias" { ", _" } else { "" };
        Description {
            mentions: pair.into(),
            ours: answer_name(ours, row.is_call).into(),
            theirs: theirs.map(|it| answer_name(it, row.is_call).into()),
            goal: (format!("{relation}({a}, {b}{distance})"), holds),
        }
    }

    fn referee(
        program: &Program<'_, '_>,
        cases: &[Case<'_, '_, Self>],
        mut visit: impl FnMut(Trial),
    ) -> io::Result<Outcome> {
        let (outcome, seen) =
            program.observe_overlaps(&cases.iter().map(|case| case.questions).collect::<Vec<_>>())?;
        for (number, (case, seen)) in cases.iter().zip(seen).enumerate() {
            let Pairs { accesses, rows, .. } = case.questions;
            let only_reads: Vec<bool> =
                accesses.iter().map(|&it| case.body.local(it).opcode() == Some(Opcode::LLVMLoad)).collect();
            for (access, row) in rows[..accesses.len()].iter().enumerate() {
                for (query, other) in row.questions() {
                    let tried = |answer: Option<u8>| match answer.map_or(MAY_ALIAS, |it| it & MEANING) {
                        MAY_ALIAS => Tried::NoFact,
                        // `noalias` promises nothing about memory that is only read.
                        APART if only_reads[access] && only_reads[other] => Tried::NoFact,
                        _ if seen[query] == 0 => Tried::NotExercised,
                        possible if seen[query] & !possible == 0 => Tried::Held,
                        _ => Tried::Refuted,
                    };
                    let results =
                        [Some(case.ours[query]), case.theirs.map(|theirs| theirs[query])].map(tried);
                    visit(Trial {
                        case: number,
                        query,
                        results,
                        observed: OBSERVED[usize::from(seen[query])],
                        culprit: None,
                    });
                }
            }
        }
        Ok(outcome)
    }
}

/// By the bits that a run saw.
const OBSERVED: [&str; 8] = [
    "",
    "they were apart",
    "they had the same address",
    "they were apart, and at another time had the same address",
    "they overlapped in part",
    "they were apart, and at another time overlapped in part",
    "they had the same address, and at another time overlapped in part",
    "they were apart, had the same address, and overlapped in part, at different times",
];

fn negates_may_alias(choice: &Choice) -> bool {
    choice.main == "no_alias"
        && choice.declared.contains(&"may_alias")
        && !choice.declared.contains(&"no_alias")
}

fn answer_name(answer: u8, is_call: bool) -> &'static str {
    match answer & MEANING {
        effects if is_call => ["NoModRef", "Ref", "Mod", "ModRef"][usize::from(effects)],
        APART => "NoAlias",
        SAME_START => "MustAlias",
        SHIFTED => "PartialAlias",
        MAY_ALIAS => "MayAlias",
        _ => "MustAlias or PartialAlias",
    }
}

fn batches(pairs: &[Pairs]) -> Vec<Vec<Piece>> {
    let (mut batches, mut size): (Vec<Vec<Piece>>, _) = (Vec::new(), BATCH);
    for (body, pairs) in pairs.iter().enumerate() {
        for (number, row) in pairs.rows.iter().enumerate().filter(|(_, row)| !row.others.is_empty()) {
            if size >= BATCH {
                batches.push(Vec::new());
                size = 0;
            }
            size += row.others.len();
            let pieces = batches.last_mut().expect("one was just added");
            match pieces.last_mut() {
                Some((last, rows)) if *last == body => rows.end = number + 1,
                _ => pieces.push((body, number..number + 1)),
            }
        }
    }
    batches
}

fn extract(
    side: &Side,
    unit: &Unit<'_>,
    pairs: &[Pairs],
    pieces: &[Piece],
    settings: &Settings<'_>,
) -> Result<(Facts, Ids), Error> {
    let (mut facts, ids) =
        side.extract(unit, &pieces.iter().map(|piece| piece.0).collect::<Vec<_>>(), settings)?;
    let [accesses, calls] =
        ["compared_alias.accesses", "compared_alias.call_and_access"].map(|name| side.relation(name));
    for (body, range) in pieces.iter().cloned() {
        let (pairs, first) = (&pairs[body], ids.entity(body, 0));
        for row in &pairs.rows[range] {
            let subject = first + Word::from(row.subject);
            for other in pairs.accesses[row.others.clone()].iter().map(|&access| first + Word::from(access)) {
                match row.is_call {
                    true => Side::add(&mut facts, calls, &[subject, other]),
                    false => Side::add(&mut facts, accesses, &[other, subject]),
                }
            }
        }
    }
    Ok((facts, ids))
}

/// `(body, question, answer, whether it is about a call)`. Of two answers about accesses, the later one counts.
fn read(side: &Side, database: &Database, ids: &Ids, pairs: &[Pairs]) -> Vec<(u32, u32, u8, bool)> {
    let mut found = Vec::new();
    let meanings = [
        ("partial", SHIFTED | IS_PARTIAL),
        ("same", SAME_START),
        ("apart", APART),
        ("writes", WRITES),
        ("reads", READS),
    ];
    for (relation, meaning) in meanings {
        let locate = |tuple: &[Word]| {
            let ((body, a), (_, b)): (_, (_, Position)) = (ids.place(tuple[0])?, ids.place(tuple[1])?);
            let pairs = &pairs[body];
            let (row, other) = (pairs.row_of(a)?, pairs.row_of(b)?);
            let is_call = pairs.rows[row].is_call;
            let meaning = if tuple.get(2) == Some(&0) { SAME_START | IS_PARTIAL } else { meaning };
            let reversed = if row > other && !is_call { IS_REVERSED } else { 0 };
            Some((body as u32, pairs.rows.between(row, other)? as u32, meaning | reversed, is_call))
        };
        let start = found.len();
        found.extend(
            database.table(side.relation(&format!("compared_alias.{relation}"))).iter().filter_map(locate),
        );
        found[start..].sort_by_key(|it| it.2 & IS_REVERSED == 0);
    }
    found
}
