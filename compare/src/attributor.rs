//! The answers of LLVM's Attributor, which takes a whole module at once, through `shim/attributor.cpp`.

use std::io;

use irlog_llvm::Value;
use llvm_sys::prelude::LLVMValueRef;

use crate::oracle::{Analyses, RawBody};
use crate::{Answers, Body, Ending, Oracle, Place};

#[repr(C)]
struct RawReach {
    kind: u32,
    from: LLVMValueRef,
    to: LLVMValueRef,
}

unsafe extern "C" {
    fn irlog_potential_values(
        oracle: Analyses,
        lifts_limits: bool,
        bodies: *const RawBody,
        count: usize,
        length: &mut usize,
    ) -> *const u32;
    fn irlog_reachability(
        oracle: Analyses,
        lifts_limits: bool,
        questions: *const RawReach,
        count: usize,
        length: &mut usize,
    ) -> *const u32;
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Potential {
    Integer(i64),
    Zero,
    Undefined,
    /// Any other constant, as the IR spells it, plus an offset in bytes.
    Constant(String, i64),
    Local(Place),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scope {
    Program,
    Function,
}

/// What is said of one local in one [`Scope`].
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Potentials {
    /// Sorted. With none, it may be anything.
    pub list: Vec<Potential>,
    /// It is a block that never runs.
    pub is_dead: bool,
    /// It may be made from undef.
    pub is_unsettled: bool,
}

impl Potentials {
    /// Sorts them. Undef merges with any other, and a value that may be itself may be anything.
    pub fn tidy(&mut self, own: Place) {
        self.list.sort_unstable();
        self.list.dedup();
        if self.list.len() > 1 {
            self.list.retain(|it| *it != Potential::Undefined);
        }
        if self.list.contains(&Potential::Local(own)) {
            self.list.clear();
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reach {
    /// To an instruction, in the same call of one function.
    InCall,
    /// To a function, before that of the start returns.
    CallsLater,
    /// To an instruction, by any way.
    Anywhere,
}

impl Oracle<'_> {
    /// Two answers for each local, in the order of [`Scope`].
    pub fn potential_values(&self, bodies: &[&Body<'_>]) -> io::Result<Answers<Potentials>> {
        let mut found = self.each(&[bodies.len()], |oracle, _| {
            let (raw, mut length): (Vec<RawBody>, _) =
                (bodies.iter().map(|body| RawBody::of(body)).collect(), 0);
            // SAFETY: the shim returns that many words, and never null.
            unsafe {
                std::slice::from_raw_parts(
                    irlog_potential_values(oracle, self.lifts_limits, raw.as_ptr(), raw.len(), &mut length),
                    length,
                )
            }
            .to_vec()
        })?;
        let words = match found.remove(0) {
            Ok(words) => words,
            Err(ending) => return Ok(bodies.iter().map(|_| Err(ending)).collect()),
        };
        let mut all: Vec<_> =
            bodies.iter().map(|body| vec![Potentials::default(); 2 * body.locals.len()]).collect();
        let mut rest = &words[..];
        while let Some((&[body, at, scope, sort, first, second], after)) = rest.split_first_chunk() {
            let answer = &mut all[body as usize][(2 * at + scope) as usize];
            let text;
            (text, rest) = after.split_at(if sort == 4 { 1 + after[0] as usize } else { 0 });
            let number = (u64::from(second) << 32 | u64::from(first)) as i64;
            match sort {
                0 => answer.list.push(Potential::Integer(number)),
                1 => answer.list.push(Potential::Zero),
                2 => answer.list.push(Potential::Undefined),
                3 => answer.list.push(Potential::Local(Place { body: first as usize, position: second })),
                4 => answer.list.push(Potential::Constant(
                    text[1..].iter().map(|&byte| char::from(byte as u8)).collect(),
                    number,
                )),
                _ => answer.is_dead = true,
            }
        }
        for (body, answers) in all.iter_mut().enumerate() {
            (0..).zip(answers).for_each(|(query, answer)| answer.tidy(Place { body, position: query / 2 }));
        }
        Ok(all.into_iter().map(Ok).collect())
    }

    /// Whether each may reach, or how LLVM ended. Each list is answered by a process of its own.
    pub fn reachability(
        &self,
        lists: &[Vec<(Reach, Value<'_>, Value<'_>)>],
    ) -> io::Result<Vec<Result<Vec<bool>, Ending>>> {
        let found = self.each(&lists.iter().map(Vec::len).collect::<Vec<_>>(), |oracle, at| {
            let raw = |&(kind, from, to): &(Reach, Value<'_>, Value<'_>)| RawReach {
                kind: kind as u32,
                from: from.as_raw(),
                to: to.as_raw(),
            };
            let (raw, mut length): (Vec<RawReach>, _) = (lists[at].iter().map(raw).collect(), 0);
            // SAFETY: the shim returns that many words, and never null.
            unsafe {
                std::slice::from_raw_parts(
                    irlog_reachability(oracle, self.lifts_limits, raw.as_ptr(), raw.len(), &mut length),
                    length,
                )
            }
            .to_vec()
        })?;
        Ok(found.into_iter().map(|words| Ok(words?.into_iter().map(|word| word != 0).collect())).collect())
    }
}
