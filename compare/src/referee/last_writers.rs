//! Checks clobbers: nothing may write a load's bytes between the latest run of its clobber and the load.
//!
//! Each byte remembers its last write. Code without probes, such as the C library, is caught by the values that it changes.

use std::io;
use std::sync::atomic::{AtomicU32, AtomicU64, AtomicUsize, Ordering::Relaxed};

use irlog_llvm::{Instruction, Opcode};
use rustc_hash::FxHashMap;

use super::probes::{Memory, Probes, Watcher};
use super::shadow::{Clock, Shadow};
use super::{Outcome, Place, Program, allocates, intrinsic};
use crate::Position;
use crate::children::Shared;

/// Since the latest of `states` ran in the same call, nothing has written what `load` reads. A block stands for its start.
pub struct Claim {
    pub load: Place,
    pub states: Vec<Position>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verdict {
    NotExercised,
    Held,
    /// By this writer, or with `None` by one that has no probe.
    Refuted(Option<Place>),
}

/// In shared memory a verdict is 0, one of these two, or `FIRST_WRITER` plus the number of a writer.
const HELD: u32 = 1;
const UNSEEN_WRITER: u32 = 2;
const FIRST_WRITER: u32 = 3;

/// That leaves 40 bits for a time, which is hours of running.
const WRITER_BITS: u32 = 24;

/// The time of a state whose instruction has begun and not ended.
const PENDING: u64 = u64::MAX;

/// A `slot` is the word of the frame that has the latest time of one state.
enum Action {
    Write {
        writer: u32,
        slot: Option<usize>,
    },
    /// `claims` are numbers and slots. Another thread or a signal handler may race with a load that `is_ordered`.
    Read {
        claims: Vec<(usize, Vec<usize>)>,
        body: usize,
        is_ordered: bool,
    },
    Allocate,
    Pass {
        slot: usize,
    },
    /// A terminator ends only in one of its successors, which other edges lead to as well.
    Begin {
        slot: usize,
    },
    End {
        slot: usize,
    },
}

#[derive(Default)]
struct Byte {
    /// A time above a writer's number.
    written: AtomicU64,
    /// A time above the value that it had then.
    seen: AtomicU64,
}

struct LastWriters {
    clock: Clock,
    bytes: Shadow<Byte>,
    writers: Vec<Place>,
    writing_threads: AtomicUsize,
    verdicts: Shared<AtomicU32>,
}

fn writes(inst: Instruction<'_>) -> bool {
    let fills = |name: &[u8]| {
        [&b"llvm.memcpy"[..], b"llvm.memmove", b"llvm.memset"].iter().any(|it| name.starts_with(it))
    };
    matches!(inst.opcode(), Opcode::LLVMStore | Opcode::LLVMAtomicRMW | Opcode::LLVMAtomicCmpXchg)
        || intrinsic(inst).is_some_and(fills)
}

impl Program<'_, '_> {
    /// Runs it, and gives a verdict on each claim.
    pub fn check_clobbers(&self, claims: &[Claim]) -> io::Result<(Outcome, Vec<Verdict>)> {
        let mut by_body: Vec<Vec<usize>> = vec![Vec::new(); self.bodies.len()];
        claims.iter().enumerate().for_each(|(number, claim)| by_body[claim.load.body].push(number));
        let mut writers = Vec::new();
        let probes: Vec<_> = by_body
            .iter()
            .enumerate()
            .map(|(body, own)| self.clobber_probes(body, claims, own, &mut writers))
            .collect();
        if writers.len() >= 1 << WRITER_BITS {
            return Ok((Err("it has 2^24 writes or more".into()), vec![Verdict::NotExercised; claims.len()]));
        }
        let watcher = LastWriters {
            clock: Clock::default(),
            bytes: Shadow::new(),
            writers,
            writing_threads: AtomicUsize::new(0),
            verdicts: Shared::new(claims.len())?,
        };
        let outcome = self.run(&watcher, &probes)?;
        let verdict = |cell: &AtomicU32| match cell.load(Relaxed) {
            0 => Verdict::NotExercised,
            HELD => Verdict::Held,
            code => Verdict::Refuted(
                code.checked_sub(FIRST_WRITER).and_then(|it| watcher.writers.get(it as usize).copied()),
            ),
        };
        Ok((outcome, watcher.verdicts.iter().map(verdict).collect()))
    }

    fn clobber_probes(
        &self,
        number: usize,
        claims: &[Claim],
        own: &[usize],
        writers: &mut Vec<Place>,
    ) -> Probes<Action> {
        let (body, mut probes) = (self.bodies[number], Probes::new());
        let mut slots: FxHashMap<Position, usize> = FxHashMap::default();
        let mut reads: FxHashMap<Position, Vec<(usize, Vec<usize>)>> = FxHashMap::default();
        for &claim in own {
            let slot = |&state: &Position| {
                let unused = slots.len();
                *slots.entry(state).or_insert(unused)
            };
            reads
                .entry(claims[claim].load.position)
                .or_default()
                .push((claim, claims[claim].states.iter().map(slot).collect()));
        }
        probes.frame_words = slots.len();
        for (at, inst) in body.instructions() {
            if writes(inst) {
                // Its state has the very time of the write, so that a later change to that value is seen.
                probes.after(at, Action::Write { writer: writers.len() as u32, slot: slots.remove(&at) });
                writers.push(Place { body: number, position: at });
            } else if let Some(claims) = reads.remove(&at) {
                let is_ordered = inst.ordering().is_some() || inst.is_volatile();
                probes.after(at, Action::Read { claims, body: number, is_ordered });
            } else if allocates(body, at, inst) {
                probes.after(at, Action::Allocate);
            }
        }
        let positions = body.positions();
        for (state, slot) in slots {
            match body.local(state).as_instruction().filter(|inst| inst.is_terminator()) {
                Some(last) => {
                    probes.before(state, Action::Begin { slot });
                    last.block()
                        .successors()
                        .for_each(|next| probes.after(positions[&*next], Action::End { slot }));
                }
                None => probes.after(state, Action::Pass { slot }),
            }
        }
        probes
    }
}

impl Watcher for LastWriters {
    type Action = Action;

    fn act(&self, action: &Action, frame: &mut [u64], memory: &Memory) {
        match *action {
            Action::Write { writer, slot } => {
                let time = self.write(writer, memory);
                slot.inspect(|&slot| frame[slot] = time);
            }
            Action::Read { ref claims, body, is_ordered } => {
                self.read(claims, is_ordered.then_some(body), frame, memory)
            }
            Action::Allocate => self.bytes.existing(memory.addresses()).for_each(|byte| {
                byte.written.store(0, Relaxed);
                byte.seen.store(0, Relaxed);
            }),
            Action::Pass { slot } => frame[slot] = self.clock.tick(),
            Action::Begin { slot } => frame[slot] = PENDING,
            Action::End { slot } => frame[slot] = frame[slot].min(self.clock.tick()),
        }
    }
}

impl LastWriters {
    fn write(&self, writer: u32, memory: &Memory) -> u64 {
        thread_local!(static HAS_WRITTEN: std::cell::Cell<bool> = const { std::cell::Cell::new(false) });
        if !HAS_WRITTEN.replace(true) {
            self.writing_threads.fetch_add(1, Relaxed);
        }
        let time = self.clock.tick();
        self.bytes.cells(memory.addresses()).zip(memory.contents()).for_each(|(byte, value)| {
            byte.written.store(time << WRITER_BITS | u64::from(writer), Relaxed);
            byte.seen.store(time << 8 | u64::from(value), Relaxed);
        });
        time
    }

    /// A load that may race has its `ordered_in` function.
    fn read(
        &self,
        claims: &[(usize, Vec<usize>)],
        ordered_in: Option<usize>,
        frame: &[u64],
        memory: &Memory,
    ) {
        let (now, mut latest, mut changed_after) = (self.clock.now(), 0, 0);
        self.bytes.cells(memory.addresses()).zip(memory.contents()).for_each(|(byte, value)| {
            let seen = byte.seen.load(Relaxed);
            byte.seen.store(now << 8 | u64::from(value), Relaxed);
            latest = latest.max(byte.written.load(Relaxed));
            changed_after = changed_after.max(if seen as u8 == value { 0 } else { seen >> 8 });
        });
        let (written, writer) = (latest >> WRITER_BITS, latest as u32 & ((1 << WRITER_BITS) - 1));
        let is_own_write =
            |body| self.writers[writer as usize].body == body && self.writing_threads.load(Relaxed) == 1;
        for &(claim, ref slots) in claims {
            let verdict = match slots.iter().map(|&slot| frame[slot]).max().unwrap_or(0) {
                0 | PENDING => continue,
                since if written > since && ordered_in.is_none_or(is_own_write) => FIRST_WRITER + writer,
                since if changed_after >= since && ordered_in.is_none() => UNSEEN_WRITER,
                _ => HELD,
            };
            if self.verdicts[claim].load(Relaxed) < verdict.min(FIRST_WRITER) {
                self.verdicts[claim].fetch_max(verdict, Relaxed);
            }
        }
    }
}
