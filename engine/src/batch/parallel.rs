//! Shares work among threads: whole partitions, or the rows that one large rule starts from.

use std::ops::Range;
use std::sync::Mutex;
use std::time::{Duration, Instant};

use super::Options;
use super::column::BATCH;
use super::machine::{Machine, Memos, Store};
use super::steps::{Pipeline, Step};
use super::table::Table;
use super::tables::{Others, Tables};
use crate::heap::Word;
use crate::monitor::{Exhausted, Meter};
use crate::plan::Plan;
use crate::program::RelationId;

/// Runs `work` on up to `threads` threads, this one included. Each draws `items` from the iterator that it is given.
pub(crate) fn share<T: Send, R: Send>(
    items: Vec<T>,
    threads: usize,
    work: impl Fn(&mut dyn Iterator<Item = T>) -> R + Sync,
) -> Vec<R> {
    let helpers = threads.min(items.len()).saturating_sub(1);
    let (queue, results) = (Mutex::new(items.into_iter()), Mutex::new(Vec::new()));
    let draw = || {
        let result = work(&mut std::iter::from_fn(|| queue.lock().expect("drawing does not panic").next()));
        // A thread that stopped early has failed, and the others need not go on.
        queue.lock().expect("drawing does not panic").by_ref().for_each(drop);
        results.lock().expect("pushing does not panic").push(result);
    };
    if helpers == 0 {
        draw();
    } else {
        rayon::in_place_scope(|scope| {
            (0..helpers).for_each(|_| scope.spawn(|_| draw()));
            draw();
        });
    }
    results.into_inner().expect("pushing does not panic")
}

/// The rows of one literal that a pipeline starts by scanning.
pub(super) struct Scan {
    position: usize,
    rows: Range<usize>,
}

/// Below this, waking another thread costs more than it saves.
const ROWS_PER_TASK: usize = 512;

/// One thread at a time inserts. So sharing gains only where each new tuple takes longer than this.
const WORTH_SHARING: Duration = Duration::from_nanos(40);

/// The same for a rule that reads its head, whose tuples are then inserted twice.
const WORTH_WAVES: Duration = Duration::from_nanos(150);

pub(super) fn large_scan(pipeline: &Pipeline, windows: &[Range<usize>], tables: Tables<'_>) -> Option<Scan> {
    let [Step::Join { lookup, .. }, rest @ ..] = &pipeline.steps[..] else { return None };
    let (table, _) = tables.part(lookup.relation, lookup.read, 0)?;
    // Each task would go through all of a second part.
    let position = lookup.window.filter(|_| tables.rows(lookup.relation, lookup.read) == table.rows.len)?;
    let rows = windows[position].start..windows[position].end.min(table.rows.len);
    // With no further search, nearly all the work is inserting.
    let searches = || {
        rest.iter().any(|step| {
            matches!(
                step,
                Step::Join { .. }
                    | Step::Union(_)
                    | Step::Test { .. }
                    | Step::Aggregate(_)
                    | Step::Fork(_)
                    | Step::Pack { .. }
            )
        })
    };
    (lookup.mask == 0 && rows.len() >= 8 * ROWS_PER_TASK && searches()).then_some(Scan { position, rows })
}

pub(super) struct Job<'a> {
    pub plan: &'a Plan,
    pub options: &'a Options<'a>,
    pub rule: usize,
    pub pipeline: &'a Pipeline,
    pub windows: &'a [Range<usize>],
    pub others: Others<'a>,
}

impl Job<'_> {
    /// Runs on this thread, and returns the rest of `scan` once that seems worth sharing.
    pub fn run_while_inserting_dominates(
        &self,
        mut scan: Scan,
        machine: &mut Machine<'_>,
        memos: &mut Memos,
        store: &mut dyn Store,
    ) -> Result<Option<Scan>, Exhausted> {
        let (head, mut windows, started) = (self.head(), self.windows.to_vec(), Instant::now());
        let worth = if self.reads_head() { WORTH_WAVES } else { WORTH_SHARING };
        let size = |store: &dyn Store| store.tables().own[head.index()].rows.len;
        let (before, mut length) = (size(store), ROWS_PER_TASK);
        while !scan.rows.is_empty() {
            windows[scan.position] = scan.rows.start..scan.rows.end.min(scan.rows.start + length);
            machine.run(self.pipeline, &windows, memos, store)?;
            (scan.rows.start, length) = (windows[scan.position].end, 2 * length);
            // A millisecond outweighs waking a thread, and most of the noise.
            let spent = started.elapsed();
            if spent > Duration::from_millis(1) + worth * (size(store) - before) as u32
                && scan.rows.len() >= 4 * ROWS_PER_TASK
                && !memos.uses_bits()
            {
                return Ok(Some(scan));
            }
        }
        Ok(None)
    }

    pub fn run(&self, scan: Scan, own: &mut [Table]) -> Result<(), Exhausted> {
        let end = scan.rows.end;
        let tasks: Vec<Range<usize>> =
            scan.rows.step_by(ROWS_PER_TASK).map(|start| start..end.min(start + ROWS_PER_TASK)).collect();
        match self.reads_head() {
            true => self.run_in_waves(scan.position, &tasks, own),
            false => self.run_taking_turns(scan.position, tasks, own),
        }
    }

    fn head(&self) -> RelationId {
        self.plan.program.rules[self.rule].head.relation
    }

    fn reads_head(&self) -> bool {
        self.plan.reads(self.rule).any(|it| it.0 == self.head())
    }

    /// All threads join, and take turns to insert.
    fn run_taking_turns(
        &self,
        position: usize,
        tasks: Vec<Range<usize>>,
        own: &mut [Table],
    ) -> Result<(), Exhausted> {
        let head = Mutex::new(std::mem::take(&mut own[self.head().index()]));
        let (tables, threads) = (Tables { own, others: self.others }, self.options.threads);
        let store = || Queued { tables, head: &head, threads, words: Vec::new(), count: 0, growth: 0 };
        let outcome = self.share(position, tasks, store).map(|stores| {
            stores
                .into_iter()
                .for_each(|mut it| _ = it.insert(&mut head.lock().expect("inserting does not panic")))
        });
        own[self.head().index()] = head.into_inner().expect("inserting does not panic");
        outcome
    }

    /// All threads join and keep what the head lacks, then this one inserts that.
    fn run_in_waves(
        &self,
        position: usize,
        tasks: &[Range<usize>],
        own: &mut [Table],
    ) -> Result<(), Exhausted> {
        let head = self.head();
        for wave in tasks.chunks(64 * self.options.threads) {
            own[head.index()].prepare_set();
            let (tables, arity) = (Tables { own, others: self.others }, own[head.index()].arity());
            let store = || Buffered { tables, head, new: Table::new(arity), unseen: Vec::new() };
            let stores = self.share(position, wave.to_vec(), store)?;
            for new in Vec::from_iter(stores.into_iter().map(|it| it.new)) {
                Meter::new(self.options.monitor).charge(0, own[head.index()].growth(new.rows.len))?;
                own[head.index()].absorb(&new, false);
            }
        }
        Ok(())
    }

    /// Each task is a range of rows for the literal at `position`. Gives the store of each thread.
    fn share<S: Store + Send>(
        &self,
        position: usize,
        tasks: Vec<Range<usize>>,
        store: impl Fn() -> S + Sync,
    ) -> Result<Vec<S>, Exhausted> {
        let stores = share(tasks, self.options.threads, |tasks| {
            let mut machine = Machine::new(&self.plan.program.heap, Meter::new(self.options.monitor));
            machine.meter().rule = self.rule;
            let (mut windows, mut memos, mut store) = (self.windows.to_vec(), Memos::default(), store());
            for task in tasks {
                windows[position] = task;
                machine.run(self.pipeline, &windows, &mut memos, &mut store)?;
            }
            Ok(store)
        });
        stores.into_iter().collect()
    }
}

/// Holds rows back while another thread has the head.
struct Queued<'t> {
    tables: Tables<'t>,
    head: &'t Mutex<Table>,
    threads: usize,
    words: Vec<Word>,
    count: usize,
    /// What the head would allocate for a full queue from every thread, as of this one's last turn.
    growth: usize,
}

impl Queued<'_> {
    /// With fewer rows, the head would move from cache to cache too often.
    const LEAST: usize = 4 * BATCH;
    const MOST: usize = 32 * BATCH;

    fn insert(&mut self, head: &mut Table) -> usize {
        let before = head.rows.len;
        head.insert_all(&self.words, std::mem::take(&mut self.count));
        self.words.clear();
        self.growth = head.growth(self.threads * (Self::MOST + BATCH));
        head.rows.len - before
    }
}

impl Store for Queued<'_> {
    fn tables(&self) -> Tables<'_> {
        self.tables
    }

    fn growth(&self, _: usize) -> usize {
        self.growth
    }

    fn emit(&mut self, words: &[Word], count: usize) -> usize {
        self.words.extend_from_slice(words);
        (self.count, self.growth) = (self.count + count, 0);
        let head = match self.count {
            ..Self::LEAST => None,
            Self::LEAST..Self::MOST => self.head.try_lock().ok(),
            _ => Some(self.head.lock().expect("inserting does not panic")),
        };
        head.map_or(0, |mut head| self.insert(&mut head))
    }
}

struct Buffered<'t> {
    tables: Tables<'t>,
    head: RelationId,
    new: Table,
    unseen: Vec<Word>,
}

impl Store for Buffered<'_> {
    fn tables(&self) -> Tables<'_> {
        self.tables
    }

    fn growth(&self, count: usize) -> usize {
        self.new.growth(count)
    }

    fn emit(&mut self, words: &[Word], count: usize) -> usize {
        self.unseen.clear();
        let count = self.tables.own[self.head.index()].keep_unseen(words, count, &mut self.unseen);
        let before = self.new.rows.len;
        self.new.insert_batch(&self.unseen, count);
        self.new.rows.len - before
    }
}
