//! What each subject of a comparison has to provide.

use std::io;

use irlog_compare::{Answers, Body, Oracle, Outcome, Place, Position, Program, Verdict};

use super::side::{Choice, Side};
use super::unit::Unit;
use super::{Class, Settings};
use crate::Error;

/// Each side gives a list of answers for each function. A query is a position in that list.
pub(super) trait Topic {
    const NAME: &str;
    /// The sorts of query that are counted apart.
    const KINDS: &[&str];
    /// The relations that a user may have versions of. The first is the one that can go by another name.
    const RELATIONS: &[&str];

    /// An answer may name any function, so all are analysed even where only some are reported.
    const IS_WHOLE_MODULE: bool = false;

    /// Of one function.
    type Questions;
    type Answer: PartialEq;

    /// Rules that copy the chosen relations into those of `compare.dl`, and its outputs.
    fn bridge(choice: &Choice) -> String;

    /// With the number that were left out.
    fn questions(unit: &Unit<'_>, body: usize, settings: &Settings<'_>) -> (Self::Questions, usize);

    fn ask_rules(
        side: &Side,
        unit: &Unit<'_>,
        questions: &[Self::Questions],
        settings: &Settings<'_>,
    ) -> Result<Vec<Vec<Self::Answer>>, Error>;

    /// Only the queries that are `wanted`, by the function's position in the list, need an answer.
    fn ask_llvm(
        oracle: Oracle<'_>,
        functions: &[(&Body<'_>, &Self::Questions)],
        wanted: &dyn Fn(usize, usize) -> bool,
    ) -> io::Result<Answers<Self::Answer>>;

    /// Visits each query that counts. It is not given `LlvmGaveUp` for a limit that can be lifted.
    fn judge(case: &Case<'_, '_, Self>, visit: impl FnMut(usize, Judgement));

    /// The same for differences that are alike, in a few words.
    fn group(case: &Case<'_, '_, Self>, query: usize) -> Label;

    fn describe(case: &Case<'_, '_, Self>, query: usize, unit: &Unit<'_>, choice: &Choice) -> Description;

    /// Runs `program`, whose bodies are those of `cases`, and visits each fact that a run could refute.
    fn referee(
        program: &Program<'_, '_>,
        cases: &[Case<'_, '_, Self>],
        visit: impl FnMut(Trial),
    ) -> io::Result<Outcome>;
}

/// One function, with both sides' answers.
pub(super) struct Case<'a, 'm, T: Topic + ?Sized> {
    /// Its position in its unit.
    pub function: usize,
    pub body: &'a Body<'m>,
    pub questions: &'a T::Questions,
    pub ours: &'a [T::Answer],
    /// Ours for every function of the unit.
    pub all_ours: &'a [Vec<T::Answer>],
    /// `None` if LLVM failed.
    pub theirs: Option<&'a [T::Answer]>,
}

#[derive(Clone, Copy)]
pub(super) struct Judgement {
    pub class: Class,
    /// A position in [`Topic::KINDS`].
    pub kind: usize,
    /// Their answer is better than "may".
    pub is_decided: bool,
}

pub(super) struct Description {
    pub mentions: Vec<Position>,
    pub ours: String,
    pub theirs: Option<String>,
    /// What explains our answer: a tuple, and whether it holds.
    pub goal: (String, bool),
}

/// What a run made of one query.
pub(super) struct Trial {
    pub case: usize,
    pub query: usize,
    /// Ours, and theirs.
    pub results: [Tried; 2],
    /// What happened, in words that `culprit` may end.
    pub observed: &'static str,
    pub culprit: Option<Place>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Tried {
    NoFact,
    NotExercised,
    Held,
    Refuted,
}

impl Tried {
    /// `None` where no fact was claimed.
    pub fn of(verdict: Option<Verdict>) -> Self {
        match verdict {
            None => Self::NoFact,
            Some(Verdict::NotExercised) => Self::NotExercised,
            Some(Verdict::Held) => Self::Held,
            Some(Verdict::Refuted(_)) => Self::Refuted,
        }
    }
}

/// The words that name a group. They are cheap to compare.
pub(super) type Label = [&'static str; 3];
