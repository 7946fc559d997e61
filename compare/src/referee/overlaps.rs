//! Sees how the accesses of one call really lie to each other.
//!
//! A frame has the latest address of each access, in a hash table, so every overlap is found when it happens. An alias
//! answer is about one iteration and one object, so an address is forgotten once a cycle may have changed its pointer, or
//! its memory has been allocated again.

use std::io;
use std::sync::atomic::{AtomicU8, AtomicU64, Ordering::Relaxed};

use irlog_llvm::Slot;

use super::probes::{Memory, Probes, Watcher};
use super::shadow::{Clock, Shadow};
use super::{Outcome, Program, allocates, has_attribute, intrinsic};
use crate::answer::{APART, SAME_START, SHIFTED};
use crate::children::Shared;
use crate::pairs::accessed;
use crate::{Body, Pairs, Position, Rows};

/// Accesses are hashed by the granule that they start in. The few that are wider share a list of their own.
const GRANULE: usize = 16;

/// Births are kept for this many bytes together. A neighbour's birth can then hide an overlap, but never invent one.
const BIRTH_GRANULE: usize = 8;

/// An access is set beside all the others on this many of its first runs, and then on each power of two.
const FULL_SURVEYS: u64 = 32;

enum Action {
    Access {
        body: usize,
        access: usize,
        runs: AtomicU64,
    },
    /// Forgets the addresses of this level and above.
    Iterate {
        body: usize,
        level: usize,
    },
    /// If its size is not known, `otherwise` is done instead.
    Allocate {
        otherwise: Option<Box<Action>>,
    },
}

/// What is fixed about the accesses of one function.
struct Layout<'a> {
    rows: &'a Rows,
    /// By access: how many cycle heads come before its pointer. Only those can lead to the pointer again.
    levels: Vec<usize>,
    level_count: usize,
    /// A power of two. The list of wide accesses follows them.
    buckets: usize,
    /// Where its questions begin among those of the program.
    first: usize,
}

/// The latest run of one access.
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
struct Latest {
    start: usize,
    end: usize,
    /// 0 before the first.
    time: u64,
    /// The next access of its list, plus 1.
    next: u64,
}

struct Frame<'f> {
    latest: &'f mut [Latest],
    /// By level: the addresses from before this time are forgotten.
    forgotten: &'f mut [u64],
    /// The first access of each list, plus 1.
    lists: &'f mut [u64],
}

impl Layout<'_> {
    const LATEST_WORDS: usize = size_of::<Latest>() / 8;

    fn frame_words(&self) -> usize {
        self.levels.len() * Self::LATEST_WORDS + self.level_count + self.buckets + 1
    }

    fn frame<'f>(&self, words: &'f mut [u64]) -> Frame<'f> {
        let (latest, rest) = words.split_at_mut(self.levels.len() * Self::LATEST_WORDS);
        let (forgotten, lists) = rest.split_at_mut(self.level_count);
        Frame { latest: bytemuck::cast_slice_mut(latest), forgotten, lists }
    }

    fn bucket(&self, granule: usize) -> usize {
        granule & (self.buckets - 1)
    }

    fn list(&self, run: Latest) -> usize {
        if run.end - run.start > GRANULE { self.buckets } else { self.bucket(run.start / GRANULE) }
    }
}

impl Frame<'_> {
    fn members(&self, list: usize) -> impl Iterator<Item = usize> {
        let access = |link: u64| (link as usize).checked_sub(1);
        std::iter::successors(access(self.lists[list]), move |&at| access(self.latest[at].next))
    }

    fn record(&mut self, layout: &Layout<'_>, access: usize, mut run: Latest) {
        let (old, link) = (self.latest[access], access as u64 + 1);
        let (from, to) = ((old.time != 0).then(|| layout.list(old)), layout.list(run));
        run.next = old.next;
        if from != Some(to) {
            if let Some(from) = from {
                let before = self.members(from).find(|&at| self.latest[at].next == link);
                *before.map_or(&mut self.lists[from], |at| &mut self.latest[at].next) = old.next;
            }
            run.next = std::mem::replace(&mut self.lists[to], link);
        }
        self.latest[access] = run;
    }
}

struct Overlaps<'a> {
    clock: Clock,
    births: Shadow<AtomicU64>,
    layouts: Vec<Layout<'a>>,
    seen: Shared<AtomicU8>,
}

impl Program<'_, '_> {
    /// Runs it. For each question of each body's `pairs`, gives the [`crate::answer`] bits that were seen.
    pub fn observe_overlaps(&self, pairs: &[&Pairs]) -> io::Result<(Outcome, Vec<Vec<u8>>)> {
        let mut questions = 0;
        let (layouts, probes): (Vec<_>, Vec<_>) = (self.bodies.iter().zip(pairs).enumerate())
            .map(|(number, (body, pairs))| {
                questions += pairs.rows.questions();
                plan(number, body, pairs, questions - pairs.rows.questions())
            })
            .unzip();
        let watcher = Overlaps {
            clock: Clock::default(),
            births: Shadow::new(),
            layouts,
            seen: Shared::new(questions)?,
        };
        let outcome = self.run(&watcher, &probes)?;
        let seen = |layout: &Layout<'_>| {
            watcher.seen[layout.first..][..layout.rows.questions()]
                .iter()
                .map(|it| it.load(Relaxed))
                .collect()
        };
        Ok((outcome, watcher.layouts.iter().map(seen).collect()))
    }
}

fn plan<'a>(number: usize, body: &Body<'_>, pairs: &'a Pairs, first: usize) -> (Layout<'a>, Probes<Action>) {
    let mut heads: Vec<(u32, Position)> = body
        .orders
        .iter()
        .filter(|it| it.1.is_cycle_head)
        .map(|(&block, order)| (order.rank, block))
        .collect();
    heads.sort_unstable();
    let positions = body.positions();
    let level = |&access: &Position| {
        let inst = body.local(access).as_instruction().expect("an access is an instruction");
        let [_, scopes, excluded] = inst.alias_metadata();
        // Scopes may begin anew in any cycle around the access.
        let anchor = match accessed(inst) {
            Some((pointer, _)) if scopes.or(excluded).is_none() => {
                positions.get(&pointer).copied().unwrap_or(0)
            }
            _ => access,
        };
        body.order(anchor).map_or(0, |order| heads.partition_point(|head| head.0 <= order.rank))
    };
    let layout = Layout {
        rows: &pairs.rows,
        levels: pairs.accesses.iter().map(level).collect(),
        level_count: heads.len() + 1,
        buckets: pairs.accesses.len().next_power_of_two(),
        first,
    };
    let mut probes = Probes::new();
    probes.frame_words = layout.frame_words();
    let iterate = |level| Action::Iterate { body: number, level };
    (1..).zip(&heads).for_each(|(level, head)| probes.after(head.1, iterate(level)));
    for (access, &at) in pairs.accesses.iter().enumerate() {
        probes.after(at, Action::Access { body: number, access, runs: AtomicU64::new(0) });
    }
    for (at, inst) in body.instructions() {
        if allocates(body, at, inst) {
            probes.after(
                at,
                Action::Allocate { otherwise: intrinsic(inst).is_none().then(|| Box::new(iterate(0))) },
            );
        } else if has_attribute(inst, Slot::Function, "returns_twice") {
            probes.after(at, iterate(0));
        }
    }
    (layout, probes)
}

impl Watcher for Overlaps<'_> {
    type Action = Action;

    fn act(&self, action: &Action, frame: &mut [u64], memory: &Memory) {
        let std::ops::Range { start, end } = memory.addresses();
        match *action {
            Action::Access { body, access, ref runs } if start < end => {
                let (layout, run) =
                    (&self.layouts[body], Latest { start, end, time: self.clock.tick(), next: 0 });
                let (mut frame, count) = (layout.frame(frame), runs.load(Relaxed));
                runs.store(count + 1, Relaxed);
                // From now on, a birth here has to be noted.
                self.births.cell(start / BIRTH_GRANULE);
                self.births.cell((end - 1) / BIRTH_GRANULE);
                let compare = |other: usize| self.compare(layout, &frame, (access, run), other);
                if count < FULL_SURVEYS || count.is_power_of_two() || end - start > GRANULE {
                    (0..layout.levels.len()).for_each(compare);
                } else {
                    let near = ((start / GRANULE).saturating_sub(1)..=(end - 1) / GRANULE)
                        .map(|it| layout.bucket(it));
                    near.chain([layout.buckets]).for_each(|list| frame.members(list).for_each(compare));
                }
                frame.record(layout, access, run);
            }
            Action::Iterate { body, level } => {
                self.layouts[body].frame(frame).forgotten[level..].fill(self.clock.tick())
            }
            Action::Allocate { .. } if start < end => {
                let (granules, time) =
                    (start / BIRTH_GRANULE..end.div_ceil(BIRTH_GRANULE), self.clock.tick());
                self.births.existing(granules).for_each(|birth| birth.store(time, Relaxed));
            }
            Action::Allocate { otherwise: Some(ref action) } => self.act(action, frame, memory),
            _ => {}
        }
    }
}

impl Overlaps<'_> {
    #[inline]
    fn compare(&self, layout: &Layout<'_>, frame: &Frame<'_>, (access, run): (usize, Latest), other: usize) {
        let earlier = frame.latest[other];
        if earlier.time <= frame.forgotten[layout.levels[other]] {
            return;
        }
        let Some(question) = layout.rows.between(access, other) else { return };
        let (seen, common) = (&self.seen[layout.first + question], run.start.max(earlier.start));
        let how = match () {
            () if common >= run.end.min(earlier.end) => APART,
            () if run.start == earlier.start => SAME_START,
            () => SHIFTED,
        };
        if seen.load(Relaxed) & how == 0
            && (how == APART || self.births.cell(common / BIRTH_GRANULE).load(Relaxed) < earlier.time)
        {
            seen.fetch_or(how, Relaxed);
        }
    }
}
