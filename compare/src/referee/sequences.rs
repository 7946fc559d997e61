//! Sees whether one instruction ever runs after another, in one call or in one thread.

use std::cell::RefCell;
use std::io;
use std::sync::atomic::{AtomicU8, Ordering::Relaxed};

use rustc_hash::{FxHashMap, FxHashSet};

use super::probes::{Memory, Probes, Watcher};
use super::{Outcome, Place, Program, Verdict};
use crate::children::Shared;

/// `then` is said never to run after `first`. It is exercised once `first` has run.
pub struct Sequence {
    pub first: Place,
    pub then: Place,
    pub is_in_call: bool,
}

/// A `mark` stands for one first instruction, and a `slot` for the same in a frame.
enum Action {
    Mark { mark: usize, slot: usize },
    Check { sequence: usize, mark: usize, slot: Option<usize> },
}

struct Sequences {
    /// A flag for each mark, and then one for each sequence that has happened.
    seen: Shared<AtomicU8>,
    marks: usize,
}

thread_local!(static PASSED: RefCell<FxHashSet<usize>> = RefCell::default());

impl Program<'_, '_> {
    /// Runs it, and gives a verdict on each sequence.
    pub fn check_sequences(&self, sequences: &[Sequence]) -> io::Result<(Outcome, Vec<Verdict>)> {
        let mut probes: Vec<Probes<Action>> = self.bodies.iter().map(|_| Probes::new()).collect();
        let mut marks: FxHashMap<Place, (usize, usize)> = FxHashMap::default();
        for (number, Sequence { first, then, is_in_call }) in sequences.iter().enumerate() {
            let (unused, words) = (marks.len(), &mut probes[first.body].frame_words);
            let (mark, slot) =
                *marks.entry(*first).or_insert_with(|| (unused, std::mem::replace(words, *words + 1)));
            probes[then.body].before(
                then.position,
                Action::Check { sequence: number, mark, slot: is_in_call.then_some(slot) },
            );
        }
        marks.iter().for_each(|(first, &(mark, slot))| {
            probes[first.body].before(first.position, Action::Mark { mark, slot })
        });
        let watcher = Sequences { seen: Shared::new(marks.len() + sequences.len())?, marks: marks.len() };
        let outcome = self.run(&watcher, &probes)?;
        let is_seen = |flag: usize| watcher.seen[flag].load(Relaxed) != 0;
        let verdict = |(number, sequence): (usize, &Sequence)| match () {
            () if is_seen(marks.len() + number) => Verdict::Refuted(None),
            () if is_seen(marks[&sequence.first].0) => Verdict::Held,
            () => Verdict::NotExercised,
        };
        Ok((outcome, sequences.iter().enumerate().map(verdict).collect()))
    }
}

impl Watcher for Sequences {
    type Action = Action;

    fn act(&self, action: &Action, frame: &mut [u64], _: &Memory) {
        // A thread's own flags are gone by the time that it runs its exit handlers.
        match *action {
            Action::Mark { mark, slot } if std::mem::replace(&mut frame[slot], 1) == 0 => {
                self.seen[mark].store(1, Relaxed);
                let _ = PASSED.try_with(|passed| passed.borrow_mut().insert(mark));
            }
            Action::Check { sequence, mark, slot } => {
                let in_thread = || PASSED.try_with(|passed| passed.borrow().contains(&mark)).unwrap_or(false);
                if slot.map_or_else(in_thread, |slot| frame[slot] != 0) {
                    self.seen[self.marks + sequence].store(1, Relaxed);
                }
            }
            Action::Mark { .. } => {}
        }
    }
}
