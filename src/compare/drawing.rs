//! The control flow of a function and its memory accesses, for a report to draw.

use irlog_compare::{Body, Position, Role};
use serde::Serialize;

use super::memory_ssa::MemorySsa;
use super::side::Side;
use super::unit::Unit;
use super::{Comparison, Rules, Settings, Subject, Topic};
use crate::Error;

/// A module with no difference still has this many of its functions drawn.
const LEAST: usize = 20;

#[derive(Debug, Serialize)]
pub struct DrawnFunction {
    pub module: String,
    pub function: String,
    /// The entry is first.
    pub blocks: Vec<DrawnBlock>,
}

#[derive(Debug, Serialize)]
pub struct DrawnBlock {
    /// Names here are without that of the function.
    pub name: String,
    /// In a reverse postorder. An unreachable block has none.
    pub rank: Option<u32>,
    pub has_phi: bool,
    /// Positions among the blocks.
    pub successors: Vec<usize>,
    pub accesses: Vec<DrawnAccess>,
}

#[derive(Debug, Serialize)]
pub struct DrawnAccess {
    pub name: String,
    pub ir: String,
    pub is_def: bool,
    /// By the rules. Live on entry is the entry block.
    pub clobber: Option<String>,
}

pub(super) struct Painter<'a> {
    comparison: &'a Comparison,
    /// For a comparison that has no clobbers of its own.
    library: Option<Side>,
}

impl<'a> Painter<'a> {
    pub fn new(comparison: &'a Comparison) -> Result<Self, Error> {
        let library =
            (comparison.subject != Subject::MemorySsa).then(|| Side::new::<MemorySsa>(&Rules::default()));
        Ok(Self { comparison, library: library.transpose()? })
    }

    /// The `notable` functions, and a few more.
    pub fn draw(
        &self,
        unit: &Unit<'_>,
        is_notable: impl Fn(usize) -> bool,
        settings: &Settings<'_>,
    ) -> Result<Vec<DrawnFunction>, Error> {
        let answers = MemorySsa::ask_rules(
            self.library.as_ref().unwrap_or(&self.comparison.ours),
            unit,
            &[],
            settings,
        )?;
        let function = |(number, body): (usize, &Body<'_>)| {
            let (answers, name) = (&answers[number], |at: Position| unit.local_name(number, at));
            let numbers: rustc_hash::FxHashMap<_, _> =
                body.blocks().iter().map(|&at| body.local(at)).zip(0..).collect();
            let block = |&at: &Position| {
                let block = body.local(at).as_block().expect("it is a block");
                let mut successors: Vec<usize> = block.successors().map(|next| numbers[&*next]).collect();
                successors.sort_unstable();
                successors.dedup();
                let accesses =
                    (at + 1..).zip(block.instructions()).map(|(at, inst)| (at, inst, answers[at as usize]));
                let accesses =
                    accesses.filter(|it| it.2.role != Role::None).map(|(at, inst, answer)| DrawnAccess {
                        name: name(at),
                        ir: unit.module.instruction_line(inst),
                        is_def: answer.role == Role::Def,
                        clobber: ((answer.clobber as usize) < body.locals.len())
                            .then(|| name(answer.clobber)),
                    });
                let (rank, has_phi) =
                    (body.order(at).map(|it| it.rank), answers[at as usize].role == Role::Phi);
                DrawnBlock { name: name(at), rank, has_phi, successors, accesses: accesses.collect() }
            };
            DrawnFunction {
                module: unit.module.name().into(),
                function: unit.function_names[number].clone(),
                blocks: body.blocks().iter().map(block).collect(),
            }
        };
        Ok(unit
            .bodies
            .iter()
            .enumerate()
            .filter(|(number, _)| *number < LEAST || is_notable(*number))
            .map(function)
            .collect())
    }
}
