//! How many threads and how much memory a command may use.

use std::num::NonZero;
use std::sync::Mutex;

use bytesize::ByteSize;
use irlog::engine::{Monitor, Options};
use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};
use sysinfo::{MemoryRefreshKind, RefreshKind, System};

#[derive(clap::Args)]
pub struct Limits {
    /// Threads to use [default: every core]
    #[arg(short, long, global = true, value_name = "N", value_parser = threads)]
    jobs: Option<usize>,
    /// Stop when the process holds this much memory, such as 2GB [default: half of what is available]
    #[arg(long, global = true, value_name = "SIZE")]
    memory_limit: Option<ByteSize>,
}

fn cores() -> usize {
    std::thread::available_parallelism().map_or(1, NonZero::get)
}

/// Soufflé spells "every core" as `auto` or 0.
fn threads(text: &str) -> Result<usize, String> {
    match text.parse() {
        _ if text == "auto" => Ok(cores()),
        Ok(0) => Ok(cores()),
        Ok(count @ ..=1024) => Ok(count),
        _ => Err("expected a number up to 1024, or `auto`".into()),
    }
}

pub struct Resources {
    threads: usize,
    pub monitor: Monitor,
}

impl Resources {
    pub fn new(limits: &Limits) -> anyhow::Result<Self> {
        let threads = limits.jobs.unwrap_or_else(cores);
        // LLVM's parser and verifier recurse, so every thread gets the stack that the main one has.
        rayon::ThreadPoolBuilder::new()
            .num_threads(threads)
            .stack_size(8 << 20)
            .use_current_thread()
            .build_global()?;
        let ceiling = limits.memory_limit.map_or_else(|| available_memory() / 2, |limit| limit.as_u64());
        Ok(Self { threads, monitor: Monitor::with_ceiling(ceiling as usize) })
    }

    pub fn options(&self) -> Options<'_> {
        Options { threads: self.threads, monitor: &self.monitor, ..Options::default() }
    }
}

/// Leaves `value` to the end of the process. Freeing a module takes a third as long as reading it.
pub fn keep<'a, T>(value: T) -> &'a T {
    /// By these a leak checker tells what is kept from what is lost.
    static ADDRESSES: Mutex<Vec<usize>> = Mutex::new(Vec::new());
    let kept = Box::leak(Box::new(value));
    ADDRESSES.lock().expect("pushing does not panic").push(std::ptr::from_ref(kept).addr());
    kept
}

/// Of the machine, or of the container or the process if that may use less.
fn available_memory() -> u64 {
    let wanted = RefreshKind::nothing().with_memory(MemoryRefreshKind::nothing().with_ram());
    let Ok(system) = System::new_with_specifics(wanted) else { return u64::MAX };
    let container = system.cgroup_limits().map_or(u64::MAX, |limits| limits.total_memory);
    // The allocator reserves more address space than it fills.
    let address_space = getrlimit(Resource::As).current.map_or(u64::MAX, |bytes| bytes / 2);
    system.available_memory().min(container).min(address_space)
}

/// Runs `read` with room for far more than any true module of `input_bytes` needs. One flipped bit can make LLVM ask for
/// all of the machine's memory; refused that, it fails, and the file is reported as corrupt.
pub fn bounded_by_input<T>(input_bytes: usize, read: impl FnOnce() -> T) -> T {
    // The allocator reserves a gigabyte at a time, and each thread has its stack.
    let room = (3 << 30) + (16 << 20) * rayon::current_num_threads() as u64 + 500 * input_bytes as u64;
    // A session may hold much more than that already.
    let room = room + memory_stats::memory_stats().map_or(0, |usage| usage.virtual_mem as u64);
    let before = getrlimit(Resource::Data);
    let bounded = Rlimit { current: Some(before.current.map_or(room, |bytes| bytes.min(room))), ..before };
    // Where it cannot be set, reading is merely unbounded.
    let _ = setrlimit(Resource::Data, bounded);
    let result = read();
    let _ = setrlimit(Resource::Data, before);
    result
}
