//! Calls from a running program back into Rust, through `shim/execute.cpp`.

use std::collections::BTreeMap;
use std::ffi::{CStr, CString, c_char, c_void};
use std::io;
use std::ops::Range;
use std::os::unix::ffi::OsStrExt;
use std::sync::atomic::{AtomicBool, AtomicU8, AtomicUsize, Ordering::Relaxed};

use bytemuck::Zeroable;
use llvm_sys::prelude::{LLVMModuleRef, LLVMValueRef};

use super::{Outcome, Program};
use crate::children::{self, Shared};
use crate::{Budget, Ending, Position};

/// Probes make frames much larger. Only what is used of this is ever touched.
const STACK: usize = 1 << 30;

#[repr(C)]
struct RawProbe {
    at: LLVMValueRef,
    is_before: bool,
    site: *const c_void,
}

#[repr(C)]
struct Launch {
    modules: *const LLVMModuleRef,
    module_count: usize,
    arguments: *const *const c_char,
    argument_count: usize,
    libraries: *const *const c_char,
    library_count: usize,
}

// SAFETY: it only points to lists that the thread which made it leaves alone from then on.
unsafe impl Sync for Launch {}

type Hook = unsafe extern "C" fn(*const c_void, *mut u64, usize, usize, i64);

unsafe extern "C" {
    fn irlog_add_probes(
        function: LLVMValueRef,
        words: usize,
        probes: *const RawProbe,
        count: usize,
        hook: Hook,
    );
    fn irlog_execute(
        launch: &Launch,
        state: &Progress,
        started: extern "C" fn(&Progress),
        failed: unsafe extern "C" fn(&Progress, *const c_char),
    );
}

/// Is told of each probe that runs, on the program's own threads.
pub(super) trait Watcher: Sync {
    type Action;

    /// `frame` belongs to this call of the probe's function, and starts as zeros.
    fn act(&self, action: &Self::Action, frame: &mut [u64], memory: &Memory);
}

/// What the instruction before a probe has read, written or allocated. It is empty where that is not known.
pub(super) struct Memory {
    addresses: Range<usize>,
    /// The value of the instruction or argument, if that is an integer or a pointer.
    pub result: i64,
}

impl Memory {
    pub fn addresses(&self) -> Range<usize> {
        self.addresses.clone()
    }

    /// Only after a read or a write.
    pub fn contents(&self) -> impl Iterator<Item = u8> {
        // SAFETY: the program has just touched these bytes. If it has freed them since, only its own process suffers.
        self.addresses()
            .map(|address| unsafe { std::ptr::with_exposed_provenance::<u8>(address).read_volatile() })
    }
}

/// The probes of one function.
pub(super) struct Probes<A> {
    pub frame_words: usize,
    /// By position, and whether they come after it.
    actions: BTreeMap<(Position, bool), Vec<A>>,
}

impl<A> Probes<A> {
    pub fn new() -> Self {
        Self { frame_words: 0, actions: BTreeMap::new() }
    }

    /// After an instruction, or at the start of a block. An invoke has to return for that.
    pub fn after(&mut self, position: Position, action: A) {
        self.actions.entry((position, true)).or_default().push(action);
    }

    pub fn before(&mut self, instruction: Position, action: A) {
        self.actions.entry((instruction, false)).or_default().push(action);
    }
}

struct Site<'a, W: Watcher> {
    watcher: &'a W,
    actions: &'a [W::Action],
    frame_words: usize,
}

unsafe extern "C" fn hook<W: Watcher>(
    site: *const c_void,
    frame: *mut u64,
    address: usize,
    size: usize,
    result: i64,
) {
    // SAFETY: the shim passes the site that it was given, which is leaked, and a frame of the size that it was given.
    let (site, frame) = unsafe {
        let site = &*site.cast::<Site<'_, W>>();
        (site, std::slice::from_raw_parts_mut(frame, site.frame_words))
    };
    // A failed allocation is null.
    let memory =
        Memory { addresses: address..if address == 0 { 0 } else { address.saturating_add(size) }, result };
    site.actions.iter().for_each(|action| site.watcher.act(action, frame, &memory));
}

#[derive(Zeroable)]
#[repr(C)]
struct Progress {
    has_started: AtomicBool,
    fault_length: AtomicUsize,
    fault: [AtomicU8; 1024],
}

extern "C" fn started(progress: &Progress) {
    progress.has_started.store(true, Relaxed);
}

unsafe extern "C" fn failed(progress: &Progress, message: *const c_char) {
    // SAFETY: the shim passes a C string.
    let message = unsafe { CStr::from_ptr(message) }.to_bytes();
    progress.fault.iter().zip(message).for_each(|(cell, &byte)| cell.store(byte, Relaxed));
    progress.fault_length.store(message.len(), Relaxed);
}

impl Program<'_, '_> {
    /// Runs it in a child, with `probes` for each of its bodies. The watcher answers through [`Shared`] memory.
    pub(super) fn run<W: Watcher>(&self, watcher: &W, probes: &[Probes<W::Action>]) -> io::Result<Outcome> {
        let shared = Shared::<Progress>::new(1)?;
        let progress = &shared[0];
        let endings = children::run(1, Budget { processes: 1, timeout: self.timeout }, |_| {
            for (body, probes) in self.bodies.iter().zip(probes).filter(|(_, it)| !it.actions.is_empty()) {
                let raw = |(&(position, is_after), actions): (&(_, bool), _)| {
                    let site =
                        Site { watcher, actions: Vec::as_slice(actions), frame_words: probes.frame_words };
                    RawProbe {
                        at: body.local(position).as_raw(),
                        is_before: !is_after,
                        site: Box::into_raw(Box::new(site)).cast(),
                    }
                };
                let raw: Vec<RawProbe> = probes.actions.iter().map(raw).collect();
                // SAFETY: it changes the child's copy of the function, by adding to it, so every handle stays valid.
                unsafe {
                    irlog_add_probes(
                        body.function.as_raw(),
                        probes.frame_words,
                        raw.as_ptr(),
                        raw.len(),
                        hook::<W>,
                    )
                };
            }
            self.execute(progress);
        })?;
        let fault: Vec<u8> = progress
            .fault
            .iter()
            .take(progress.fault_length.load(Relaxed))
            .map(|it| it.load(Relaxed))
            .collect();
        Ok(match endings[0] {
            Some(ending) if progress.has_started.load(Relaxed) => Ok(ending),
            Some(Ending::Exited(status)) => Err(format!("LLVM failed while compiling it ({status})")),
            Some(Ending::TimedOut) => Err("LLVM was still compiling it when its time was up".into()),
            None => Err(String::from_utf8_lossy(&fault).into_owned()),
        })
    }

    /// Only in a child. It returns if the program cannot be started.
    fn execute(&self, progress: &Progress) {
        let leaked = |bytes: &[u8]| CString::new(bytes).unwrap_or_default().into_raw().cast_const();
        let modules: Vec<LLVMModuleRef> = self.modules.iter().map(|module| module.as_raw()).collect();
        let arguments: Vec<_> = self.arguments.iter().map(|it| leaked(it.as_bytes())).collect();
        let libraries: Vec<_> = self.libraries.iter().map(|it| leaked(it.as_os_str().as_bytes())).collect();
        let launch = &Launch {
            modules: modules.as_ptr(),
            module_count: modules.len(),
            arguments: arguments.as_ptr(),
            argument_count: arguments.len(),
            libraries: libraries.as_ptr(),
            library_count: libraries.len(),
        };
        // SAFETY: the lists are as long as it says. The JIT takes the modules, and the child exits without using them again.
        let execute = move || unsafe {
            libc::dup2(libc::STDERR_FILENO, libc::STDOUT_FILENO);
            irlog_execute(launch, progress, started, failed);
        };
        std::thread::scope(|scope| {
            std::thread::Builder::new()
                .stack_size(STACK)
                .spawn_scoped(scope, execute)
                .expect("a thread can start");
        });
    }
}
