//! Checks potential values: each time that a value is defined, it has to be one of them.

use std::io;
use std::sync::atomic::{AtomicU8, Ordering::Relaxed};

use rustc_hash::FxHashMap;

use super::probes::{Memory, Probes, Watcher};
use super::{Outcome, Place, Program, Verdict};
use crate::Position;
use crate::children::Shared;

/// An integer or a pointer is always one of `numbers`, or what one of `locals` is then. A block, with neither, never runs.
pub struct Expectation {
    pub place: Place,
    pub numbers: Vec<i64>,
    pub locals: Vec<Position>,
}

enum Action {
    Keep { slot: usize },
    Check { expectation: usize, slots: Vec<usize> },
}

struct Values<'a> {
    expectations: &'a [Expectation],
    /// 0, 1 where it held, and 2 where it did not.
    verdicts: Shared<AtomicU8>,
}

impl Program<'_, '_> {
    /// Runs it, and gives a verdict on each expectation.
    pub fn check_values(&self, expectations: &[Expectation]) -> io::Result<(Outcome, Vec<Verdict>)> {
        let mut probes: Vec<Probes<Action>> = self.bodies.iter().map(|_| Probes::new()).collect();
        let mut kept: FxHashMap<Place, usize> = FxHashMap::default();
        for (number, Expectation { place, locals, .. }) in expectations.iter().enumerate() {
            let probes = &mut probes[place.body];
            let slot = |&position: &Position| {
                *kept.entry(Place { body: place.body, position }).or_insert_with(|| {
                    probes.frame_words += 1;
                    probes.after(position, Action::Keep { slot: probes.frame_words - 1 });
                    probes.frame_words - 1
                })
            };
            let slots = locals.iter().map(slot).collect();
            probes.after(place.position, Action::Check { expectation: number, slots });
        }
        let watcher = Values { expectations, verdicts: Shared::new(expectations.len())? };
        let outcome = self.run(&watcher, &probes)?;
        let verdict = |cell: &AtomicU8| {
            [Verdict::NotExercised, Verdict::Held, Verdict::Refuted(None)][usize::from(cell.load(Relaxed))]
        };
        Ok((outcome, watcher.verdicts.iter().map(verdict).collect()))
    }
}

impl Watcher for Values<'_> {
    type Action = Action;

    fn act(&self, action: &Action, frame: &mut [u64], memory: &Memory) {
        match *action {
            Action::Keep { slot } => frame[slot] = memory.result as u64,
            Action::Check { expectation, ref slots } => {
                let holds = self.expectations[expectation].numbers.contains(&memory.result)
                    || slots.iter().any(|&slot| frame[slot] == memory.result as u64);
                let verdict = if holds { 1 } else { 2 };
                if self.verdicts[expectation].load(Relaxed) < verdict {
                    self.verdicts[expectation].fetch_max(verdict, Relaxed);
                }
            }
        }
    }
}
