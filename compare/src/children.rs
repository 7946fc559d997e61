//! Tasks in forked processes, which may crash or hang, and the memory through which they answer.

use std::cell::Cell;
use std::fs::File;
use std::io;
use std::os::unix::fs::FileExt;
use std::os::unix::process::ExitStatusExt;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::process::ExitStatus;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst};
use std::time::{Duration, Instant};

use bytemuck::{Pod, Zeroable};
use rustix::fs::{MemfdFlags, memfd_create};

#[derive(Clone, Copy)]
pub struct Budget {
    pub processes: usize,
    /// For each task.
    pub timeout: Duration,
}

/// How a process ended in the middle of a task.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ending {
    Exited(ExitStatus),
    TimedOut,
}

/// Zeroed elements that a child's writes reach.
pub(crate) struct Shared<T> {
    start: *mut T,
    length: usize,
}

// SAFETY: it is a slice of `T` that it owns.
unsafe impl<T: Sync> Sync for Shared<T> {}

impl<T: Zeroable> Shared<T> {
    pub fn new(length: usize) -> io::Result<Self> {
        let (access, kind) = (libc::PROT_READ | libc::PROT_WRITE, libc::MAP_SHARED | libc::MAP_ANONYMOUS);
        // SAFETY: a new anonymous mapping overlaps nothing.
        let start = unsafe { libc::mmap(std::ptr::null_mut(), Self::bytes(length), access, kind, -1, 0) };
        if start == libc::MAP_FAILED {
            Err(io::Error::last_os_error())
        } else {
            Ok(Self { start: start.cast(), length })
        }
    }
}

impl<T> Shared<T> {
    fn bytes(length: usize) -> usize {
        length.saturating_mul(size_of::<T>()).max(1)
    }
}

impl<T> std::ops::Deref for Shared<T> {
    type Target = [T];

    fn deref(&self) -> &[T] {
        // SAFETY: the mapping is that long and aligned to a page, and zeros are a valid `T`.
        unsafe { std::slice::from_raw_parts(self.start, self.length) }
    }
}

impl<T> Drop for Shared<T> {
    fn drop(&mut self) {
        // SAFETY: the mapping is ours, and nothing borrows it.
        unsafe { libc::munmap(self.start.cast(), Self::bytes(self.length)) };
    }
}

/// Calls `work` with each task from 0 to `tasks`, in children. Gives how each ended, or `None` where `work` returned.
/// A child that ends is replaced, so the other tasks are still done.
pub(crate) fn run(tasks: usize, budget: Budget, work: impl Fn(usize)) -> io::Result<Vec<Option<Ending>>> {
    let places = budget.processes.clamp(1, tasks.max(1));
    let (next, current) = (Shared::<AtomicUsize>::new(1)?, Shared::<AtomicUsize>::new(places)?);
    let done = Shared::<AtomicBool>::new(tasks)?;
    let take = || next[0].fetch_add(1, SeqCst);
    let mut children: Vec<Option<Child>> = (0..places).map(|_| None).collect();
    let (mut endings, start) = (vec![None; tasks], Instant::now());
    loop {
        for (place, current) in children.iter_mut().zip(&*current) {
            if let Some(child) = place
                && let Some(ending) = child.poll(current, budget.timeout)?
            {
                let task = current.load(SeqCst);
                if done.get(task).is_some_and(|done| !done.load(SeqCst)) {
                    endings[task] = Some(ending);
                }
                *place = None;
            }
            if place.is_none() && next[0].load(SeqCst) < tasks {
                current.store(take(), SeqCst);
                *place = Some(Child::fork(current.load(SeqCst), || {
                    while let Some(done) = done.get(current.load(SeqCst)) {
                        work(current.load(SeqCst));
                        done.store(true, SeqCst);
                        current.store(take(), SeqCst);
                    }
                })?);
            }
        }
        if children.iter().all(Option::is_none) {
            break;
        }
        std::thread::sleep((start.elapsed() / 50).min(Duration::from_millis(10)));
    }
    // A child may be killed just after it has taken a task, and before it says which.
    let unfinished = endings.iter_mut().zip(&*done).filter(|(_, done)| !done.load(SeqCst));
    unfinished.for_each(|(ending, _)| *ending = ending.or(Some(Ending::TimedOut)));
    Ok(endings)
}

/// As [`run`], where each task gives a list of any length.
pub(crate) fn gather<T: Pod>(
    tasks: usize,
    budget: Budget,
    work: impl Fn(usize) -> Vec<T>,
) -> io::Result<Vec<Result<Vec<T>, Ending>>> {
    let file = File::from(memfd_create("answers", MemfdFlags::CLOEXEC)?);
    let (end, places) = (Shared::<AtomicUsize>::new(1)?, Shared::<Cell<[usize; 2]>>::new(tasks)?);
    let endings = run(tasks, budget, |task| {
        let list = work(task);
        let start = end[0].fetch_add(size_of_val(&list[..]), SeqCst);
        file.write_all_at(bytemuck::cast_slice(&list), start as u64)
            .expect("there is memory for the answers");
        places[task].set([start, list.len()]);
    })?;
    let read = |(ending, place): (Option<Ending>, &Cell<[usize; 2]>)| {
        if let Some(ending) = ending {
            return Ok(Err(ending));
        }
        let [start, length] = place.get();
        let mut list = vec![T::zeroed(); length];
        file.read_exact_at(bytemuck::cast_slice_mut(&mut list), start as u64).map(|()| Ok(list))
    };
    endings.into_iter().zip(&*places).map(read).collect()
}

struct Child {
    /// `None` once it has been waited for.
    id: Option<libc::pid_t>,
    task: usize,
    since: Instant,
}

impl Child {
    fn fork(task: usize, work: impl FnOnce()) -> io::Result<Self> {
        // SAFETY: the child has a copy of all memory but `Shared`, and never returns. If another thread holds a lock that
        // it needs, it waits until its time is up.
        match unsafe { libc::fork() } {
            -1 => Err(io::Error::last_os_error()),
            0 => {
                // SAFETY: these only set attributes of this process: to end with its parent, and to leave no core file.
                unsafe {
                    libc::prctl(libc::PR_SET_PDEATHSIG, libc::SIGKILL);
                    libc::setrlimit(libc::RLIMIT_CORE, &libc::rlimit { rlim_cur: 0, rlim_max: 0 });
                }
                let panicked = catch_unwind(AssertUnwindSafe(work)).is_err();
                // SAFETY: it ends the process without the parent's destructors.
                unsafe { libc::_exit(panicked.into()) }
            }
            id => Ok(Self { id: Some(id), task, since: Instant::now() }),
        }
    }

    fn poll(&mut self, current: &AtomicUsize, timeout: Duration) -> io::Result<Option<Ending>> {
        let task = current.load(SeqCst);
        if task != self.task {
            (self.task, self.since) = (task, Instant::now());
        }
        if let Some(status) = self.wait(libc::WNOHANG)? {
            return Ok(Some(Ending::Exited(status)));
        }
        Ok((self.since.elapsed() > timeout).then(|| self.kill()).map(|()| Ending::TimedOut))
    }

    fn wait(&mut self, flags: libc::c_int) -> io::Result<Option<ExitStatus>> {
        let (Some(id), mut status) = (self.id, 0) else { return Ok(None) };
        // SAFETY: `status` can be written.
        match unsafe { libc::waitpid(id, &mut status, flags) } {
            0 => Ok(None),
            found => {
                self.id = None;
                if found < 0 {
                    Err(io::Error::last_os_error())
                } else {
                    Ok(Some(ExitStatus::from_raw(status)))
                }
            }
        }
    }

    fn kill(&mut self) {
        // SAFETY: the id is still that of our child, as nothing has waited for it.
        self.id.map(|id| unsafe { libc::kill(id, libc::SIGKILL) });
        // It is gone either way.
        let _ = self.wait(0);
    }
}

impl Drop for Child {
    fn drop(&mut self) {
        self.kill();
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn overflow(depth: u64) -> u64 {
        if std::hint::black_box(depth) == u64::MAX { 0 } else { std::hint::black_box(overflow(depth + 1)) }
    }

    #[test]
    fn a_crash_or_a_hang_costs_only_its_own_task() {
        for processes in [1, 3] {
            let squares = Shared::<AtomicUsize>::new(8).unwrap();
            let endings = run(8, Budget { processes, timeout: Duration::from_secs(2) }, |task| match task {
                1 => std::process::abort(),
                3 => std::thread::sleep(Duration::MAX),
                4 => _ = overflow(0),
                _ => squares[task].store(task * task, SeqCst),
            })
            .unwrap();
            let is_signal =
                |task: usize| matches!(endings[task], Some(Ending::Exited(it)) if it.signal().is_some());
            assert!(is_signal(1) && is_signal(4), "{endings:?}");
            assert_eq!(endings[3], Some(Ending::TimedOut));
            assert_eq!(endings.iter().flatten().count(), 3);
            assert_eq!(
                squares.iter().map(|it| it.load(SeqCst)).collect::<Vec<_>>(),
                [0, 0, 4, 0, 0, 25, 36, 49]
            );
        }
    }
}
