//! Watches an evaluation from inside: stops it at the memory ceiling, and tells others how far it is.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, AtomicUsize, Ordering::Relaxed};

/// Shared between an evaluation and whoever shows its progress. A clone is the same monitor.
#[derive(Clone, Debug, Default)]
pub struct Monitor {
    /// Bytes of resident memory, for the whole process.
    ceiling: Option<usize>,
    tuples: Arc<AtomicU64>,
    /// One more than the position of the rule that last reported.
    rule: Arc<AtomicUsize>,
}

impl Monitor {
    pub fn with_ceiling(bytes: usize) -> Self {
        Self { ceiling: Some(bytes), ..Self::default() }
    }

    pub fn ceiling(&self) -> Option<usize> {
        self.ceiling
    }

    /// Roughly how many tuples have been derived.
    pub fn tuples(&self) -> u64 {
        self.tuples.load(Relaxed)
    }

    /// The position in the plan's rules of one that was running a moment ago.
    pub fn rule(&self) -> Option<usize> {
        self.rule.load(Relaxed).checked_sub(1)
    }
}

/// The evaluation has reached the memory ceiling.
#[derive(Debug)]
pub(crate) struct Exhausted;

/// The rule at this position ran out of memory.
#[derive(Clone, Copy)]
pub(crate) struct Stopped {
    pub rule: usize,
    pub tuples: usize,
}

/// One thread's account of what it has allocated since it last looked at the process's memory.
pub(crate) struct Meter {
    monitor: Monitor,
    pub rule: usize,
    bytes: usize,
    tuples: usize,
}

impl Meter {
    /// Reading the process's size takes about 10 µs, and deriving this much about 1 ms.
    const BYTES_BETWEEN_CHECKS: usize = 2 << 20;

    pub fn new(monitor: &Monitor) -> Self {
        Self { monitor: monitor.clone(), rule: 0, bytes: 0, tuples: 0 }
    }

    #[inline]
    pub fn charge(&mut self, tuples: usize, bytes: usize) -> Result<(), Exhausted> {
        self.tuples += tuples;
        self.bytes = self.bytes.saturating_add(bytes);
        if self.bytes < Self::BYTES_BETWEEN_CHECKS { Ok(()) } else { self.report() }
    }

    fn report(&mut self) -> Result<(), Exhausted> {
        self.monitor.tuples.fetch_add(std::mem::take(&mut self.tuples) as u64, Relaxed);
        self.monitor.rule.store(self.rule + 1, Relaxed);
        let pending = std::mem::take(&mut self.bytes);
        let ceiling = self.monitor.ceiling.unwrap_or(usize::MAX);
        let resident = memory_stats::memory_stats().map_or(0, |usage| usage.physical_mem);
        if resident.saturating_add(pending) >= ceiling { Err(Exhausted) } else { Ok(()) }
    }
}
