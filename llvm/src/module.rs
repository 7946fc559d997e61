//! A module, and its text and bitcode.

use std::cell::OnceCell;
use std::collections::HashSet;
use std::ffi::CStr;
use std::panic::resume_unwind;
use std::sync::Mutex;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use llvm_sys::bit_writer::LLVMWriteBitcodeToMemoryBuffer;
use llvm_sys::core::*;
use llvm_sys::prelude::*;

use crate::global::{Function, Global};
use crate::instruction::Instruction;
use crate::shim::{self, Slots};
use crate::value::Value;

/// A verified module, with a context of its own.
pub struct Module {
    pub(crate) raw: LLVMModuleRef,
    /// Null, or a second module in the same context, with the globals that edits have removed.
    pub(crate) attic: LLVMModuleRef,
    /// No other module of the process has it.
    pub(crate) serial: u32,
    /// Rises whenever its instructions may change.
    pub(crate) edits: u64,
    /// The functions whose bodies were not read.
    pub(crate) stubs: HashSet<LLVMValueRef>,
    name: String,
    warnings: String,
    /// The numbers of unnamed values. Finding them for each value that is printed would take time for the whole module.
    slots: OnceCell<Slots>,
}

// SAFETY: nothing else refers to the module's context, and its handles borrow it.
unsafe impl Send for Module {}

impl Module {
    /// Takes over `raw` and its context.
    pub(crate) fn new(
        raw: LLVMModuleRef,
        name: &str,
        warnings: String,
        stubs: HashSet<LLVMValueRef>,
    ) -> Self {
        static READ: AtomicU32 = AtomicU32::new(0);
        let serial =
            READ.try_update(Relaxed, Relaxed, |count| count.checked_add(1)).expect("fewer than 2^32 modules");
        Self {
            raw,
            attic: std::ptr::null_mut(),
            serial,
            edits: 0,
            stubs,
            name: name.into(),
            warnings,
            slots: OnceCell::new(),
        }
    }

    /// Runs `work` on up to `threads` threads, this one included. Each module goes to one of them, after its position.
    pub fn share<'m, R: Send>(
        modules: &'m [Module],
        threads: usize,
        work: impl Fn(&mut dyn Iterator<Item = (usize, &'m Module)>) -> R + Sync,
    ) -> Vec<R> {
        struct Lent<'m>(&'m Module);
        // SAFETY: only this thread can have handles on the modules, and it can use none until the others have ended: it
        // runs nothing but `work`, which is `Sync` and so holds none. Each module is lent once, and `R` has no handle.
        unsafe impl Send for Lent<'_> {}
        let queue = Mutex::new(Vec::from_iter(modules.iter().map(Lent).enumerate()).into_iter());
        let next = || queue.lock().ok()?.next().map(|(position, lent)| (position, lent.0));
        let draw = || work(&mut std::iter::from_fn(next));
        std::thread::scope(|scope| {
            // LLVM's printer recurses.
            let start = |_| std::thread::Builder::new().stack_size(8 << 20).spawn_scoped(scope, draw).ok();
            let helpers: Vec<_> = (1..threads.min(modules.len())).filter_map(start).collect();
            let theirs =
                helpers.into_iter().map(|helper| helper.join().unwrap_or_else(|panic| resume_unwind(panic)));
            [draw()].into_iter().chain(theirs).collect()
        })
    }

    pub fn name(&self) -> &str {
        &self.name
    }

    /// For other bindings to LLVM. They must leave it unchanged.
    pub fn as_raw(&self) -> LLVMModuleRef {
        self.raw
    }

    /// What LLVM remarked while reading it, a line each.
    pub fn warnings(&self) -> impl Iterator<Item = &str> {
        self.warnings.lines()
    }

    /// The text of its `module asm` lines.
    pub fn assembly(&self) -> &[u8] {
        // SAFETY: the module owns the text, and the borrow keeps it unchanged.
        unsafe { shim::bytes(|length| LLVMGetModuleInlineAsm(self.as_raw(), length)) }
    }

    pub fn triple(&self) -> String {
        // SAFETY: the module is live, and its triple is a C string.
        unsafe { CStr::from_ptr(LLVMGetTarget(self.raw)) }.to_string_lossy().into_owned()
    }

    /// Variables, aliases, ifuncs and functions: the order in which unnamed ones are numbered.
    pub fn globals(&self) -> impl Iterator<Item = Global<'_>> {
        // SAFETY: each list is followed with its own function, and the borrow keeps the module unchanged.
        let all = unsafe {
            shim::list(LLVMGetFirstGlobal(self.raw), LLVMGetNextGlobal)
                .chain(shim::list(LLVMGetFirstGlobalAlias(self.raw), LLVMGetNextGlobalAlias))
                .chain(shim::list(LLVMGetFirstGlobalIFunc(self.raw), LLVMGetNextGlobalIFunc))
                .chain(shim::list(LLVMGetFirstFunction(self.raw), LLVMGetNextFunction))
        };
        all.map(|raw| Global(Value::new(raw)))
    }

    /// The functions that have a body.
    pub fn definitions(&self) -> impl Iterator<Item = Function<'_>> {
        self.globals().filter(|global| global.is_definition()).filter_map(Global::as_function)
    }

    pub fn text(&self) -> Vec<u8> {
        // SAFETY: the message is ours, and is copied before it is freed.
        unsafe {
            let message = LLVMPrintModuleToString(self.raw);
            let text = CStr::from_ptr(message).to_bytes().to_vec();
            LLVMDisposeMessage(message);
            text
        }
    }

    pub fn bitcode(&self) -> Vec<u8> {
        // SAFETY: the buffer is ours, and is copied before it is freed.
        unsafe {
            let buffer = LLVMWriteBitcodeToMemoryBuffer(self.raw);
            let bytes = shim::slice(LLVMGetBufferStart(buffer).cast(), LLVMGetBufferSize(buffer)).to_vec();
            LLVMDisposeMemoryBuffer(buffer);
            bytes
        }
    }

    pub(crate) fn context(&self) -> LLVMContextRef {
        // SAFETY: the module is live.
        unsafe { LLVMGetModuleContext(self.raw) }
    }

    pub(crate) fn will_change(&mut self) {
        self.edits += 1;
        // SAFETY: the tracker is ours, and nothing else refers to it.
        self.slots.take().into_iter().for_each(|slots| unsafe { shim::irlog_slots_free(slots) });
    }

    /// Panics unless `value` is of this module's context, which LLVM would not notice.
    fn slots(&self, value: Value<'_>) -> Slots {
        value.type_of().assert_in(self);
        // SAFETY: the module is live, and outlives the tracker.
        *self.slots.get_or_init(|| unsafe { shim::irlog_slots_new(self.raw) })
    }

    /// The value as an instruction would refer to it.
    pub fn operand_text(&self, value: Value<'_>, with_type: bool) -> String {
        // SAFETY: the value is live, and `slots` checks that it is this module's.
        shim::text(|sink| unsafe { shim::irlog_print_operand(value.raw, with_type, self.slots(value), sink) })
    }

    /// With the two spaces that LLVM indents it by.
    pub fn instruction_text(&self, inst: Instruction<'_>) -> String {
        // SAFETY: the instruction is live, and `slots` checks that it is this module's.
        shim::text(|sink| unsafe { shim::irlog_print_instruction(inst.raw, self.slots(*inst), sink) })
    }

    /// On one line, even if it is a switch or an invoke.
    pub fn instruction_line(&self, inst: Instruction<'_>) -> String {
        self.instruction_text(inst).lines().map(str::trim).collect::<Vec<_>>().join(" ")
    }

    pub fn metadata_kind_name(&self, kind: u32) -> String {
        // SAFETY: the module is live, and the shim checks the range of `kind`.
        shim::text(|sink| unsafe { shim::irlog_metadata_kind(self.raw, kind, sink) })
    }
}

impl Drop for Module {
    fn drop(&mut self) {
        self.will_change();
        // SAFETY: no handle is left, as they borrow the module. The context frees its modules with itself.
        unsafe { LLVMContextDispose(self.context()) }
    }
}
