//! Reports a failed allocation as an error of the command, where Rust would abort.
//!
//! `--memory-limit` watches resident memory, and only during evaluation. `ulimit -v` limits reserved address space, so it
//! can be reached first, and while a module is read. Rust has no stable hook for this case, hence the wrapper.

use std::alloc::{GlobalAlloc, Layout};
use std::io::Write;

use rustix::process::{Resource, getrlimit};

pub struct ExitOnFailure<A>(pub A);

// SAFETY: each method passes its arguments to the inner allocator, and returns that result or does not return.
unsafe impl<A: GlobalAlloc> GlobalAlloc for ExitOnFailure<A> {
    #[inline]
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        check_allocation(unsafe { self.0.alloc(layout) }, layout.size())
    }

    #[inline]
    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        check_allocation(unsafe { self.0.alloc_zeroed(layout) }, layout.size())
    }

    #[inline]
    unsafe fn realloc(&self, pointer: *mut u8, layout: Layout, new_size: usize) -> *mut u8 {
        check_allocation(unsafe { self.0.realloc(pointer, layout, new_size) }, new_size)
    }

    #[inline]
    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        unsafe { self.0.dealloc(pointer, layout) }
    }
}

#[inline]
fn check_allocation(pointer: *mut u8, byte_count: usize) -> *mut u8 {
    if pointer.is_null() { exit_out_of_memory(byte_count) } else { pointer }
}

/// Allocates nothing. It holds the lock to the end, so that only one thread reports.
#[cold]
fn exit_out_of_memory(byte_count: usize) -> ! {
    let mut stderr = std::io::stderr().lock();
    let _ = writeln!(stderr, "error: out of memory: cannot allocate {byte_count} bytes");
    if let Some(limit) = getrlimit(Resource::As).current {
        let megabytes = limit / 1_000_000;
        let _ = writeln!(
            stderr,
            "help: the address space is limited to {megabytes} MB; raise that with `ulimit -v`"
        );
    }
    signal_hook::low_level::exit(1)
}
