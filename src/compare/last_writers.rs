//! The run of a comparison whose answers say since when nothing has written what a load reads.

use std::io;

use irlog_compare::{Claim, Outcome, Place, Position, Program, Verdict};
use irlog_llvm::{Instruction, Opcode};

use super::topic::{Case, Topic, Trial, Tried};

/// Each function has one answer for each local. Of a load's, `states` gives those that end the claim, if it makes one.
pub(super) fn referee<T: Topic>(
    program: &Program<'_, '_>,
    cases: &[Case<'_, '_, T>],
    states: impl Fn(&T::Answer) -> Option<Vec<Position>>,
    mut visit: impl FnMut(Trial),
) -> io::Result<Outcome> {
    let (mut claims, mut loads) = (Vec::new(), Vec::new());
    for (number, case) in cases.iter().enumerate() {
        // Only a user's rule would name an argument, a phi or something elsewhere, and no probe can follow those.
        let can_follow = |&state: &Position| {
            let local = case.body.locals.get(state as usize).filter(|_| state >= case.body.entry());
            local.is_some_and(|local| local.opcode() != Some(Opcode::LLVMPHI))
        };
        // With `!invariant.group`, an answer may pass a write that puts the same value back.
        let is_claimed =
            |inst: Instruction<'_>| inst.opcode() == Opcode::LLVMLoad && !inst.is_in_invariant_group();
        for (position, _) in case.body.instructions().filter(|&(_, inst)| is_claimed(inst)) {
            let load = Place { body: number, position };
            let claim = |answers: Option<&[T::Answer]>| {
                let states =
                    states(&answers?[position as usize]).filter(|states| states.iter().all(can_follow))?;
                claims.push(Claim { load, states });
                Some(claims.len() - 1)
            };
            loads.push((load, [Some(case.ours), case.theirs].map(claim)));
        }
    }
    let (outcome, verdicts) = program.check_clobbers(&claims)?;
    for (load, claims) in loads {
        let verdicts = claims.map(|claim| claim.map(|it| verdicts[it]));
        let culprit =
            verdicts.iter().find_map(|it| if let Some(Verdict::Refuted(by)) = it { *by } else { None });
        let results = verdicts.map(Tried::of);
        let observed = match culprit {
            Some(_) => "it read a later write, by",
            None => "it read a later write, by code outside the program's IR",
        };
        visit(Trial { case: load.body, query: load.position as usize, results, observed, culprit });
    }
    Ok(outcome)
}
