//! A cell for each address of a running program, made when it is first needed, and a clock for all its threads.

use std::ops::Range;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

const PAGE: usize = 1 << 12;
/// Two levels of this many cover 48 bits of address.
const FAN_OUT: usize = 1 << 18;

type Lazy<T> = OnceLock<Box<[T]>>;

fn defaults<T: Default>(count: usize) -> Box<[T]> {
    std::iter::repeat_with(T::default).take(count).collect()
}

pub(super) struct Shadow<T>(Box<[Lazy<Lazy<T>>]>);

impl<T: Default> Shadow<T> {
    pub fn new() -> Self {
        Self(defaults(FAN_OUT))
    }

    pub fn cell(&self, address: usize) -> &T {
        &self.page(address / PAGE)[address % PAGE]
    }

    pub fn cells(&self, addresses: Range<usize>) -> impl Iterator<Item = &T> {
        by_page(addresses).flat_map(|(page, within)| &self.page(page)[within])
    }

    /// Leaves out those that nothing has asked for, so that a large allocation costs little.
    pub fn existing(&self, addresses: Range<usize>) -> impl Iterator<Item = &T> {
        let found = |(page, within): (usize, Range<usize>)| {
            Some(&self.0[page / FAN_OUT % FAN_OUT].get()?[page % FAN_OUT].get()?[within])
        };
        by_page(addresses).filter_map(found).flatten()
    }

    fn page(&self, page: usize) -> &[T] {
        let pages = self.0[page / FAN_OUT % FAN_OUT].get_or_init(|| defaults(FAN_OUT));
        pages[page % FAN_OUT].get_or_init(|| defaults(PAGE))
    }
}

fn by_page(Range { start, end }: Range<usize>) -> impl Iterator<Item = (usize, Range<usize>)> {
    (start / PAGE..end.div_ceil(PAGE))
        .map(move |page| (page, start.saturating_sub(page * PAGE)..PAGE.min(end - page * PAGE)))
}

#[derive(Default)]
pub(super) struct Clock(AtomicU64);

impl Clock {
    /// Later than every time before it, and never 0.
    pub fn tick(&self) -> u64 {
        self.0.fetch_add(1, Relaxed) + 1
    }

    pub fn now(&self) -> u64 {
        self.0.load(Relaxed)
    }
}
