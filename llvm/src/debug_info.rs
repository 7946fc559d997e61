//! What debug info says: places in the source, variables, and calls that were inlined.

use std::ffi::c_void;
use std::fmt;

use llvm_sys::core::*;
use llvm_sys::prelude::*;

use crate::instruction::Instruction;
use crate::shim;
use crate::value::Value;

#[derive(Clone, Copy, Debug)]
pub struct SourceLocation<'m> {
    pub directory: &'m [u8],
    /// Absolute, or relative to `directory`.
    pub file: &'m [u8],
    pub line: u32,
    /// 0 when it is not known.
    pub column: u32,
}

impl<'m> Value<'m> {
    /// Where debug info says that an instruction, a function or a global variable was written.
    pub fn source_location(self) -> Option<SourceLocation<'m>> {
        let is_instruction = self.is(LLVMIsAInstruction);
        if !is_instruction && !self.is(LLVMIsAFunction) && !self.is(LLVMIsAGlobalVariable) {
            return None;
        }
        // SAFETY: the getters take those three kinds, but the column only the first. The name lives as long as the context.
        let location = unsafe {
            let column = if is_instruction { LLVMGetDebugLocColumn(self.raw) } else { 0 };
            SourceLocation {
                directory: shim::bytes(|length| LLVMGetDebugLocDirectory(self.raw, length)),
                file: shim::bytes(|length| LLVMGetDebugLocFilename(self.raw, length)),
                line: LLVMGetDebugLocLine(self.raw),
                column,
            }
        };
        Some(location).filter(|location| location.line != 0)
    }
}

/// `file:line:column`
impl fmt::Display for SourceLocation<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{}:{}:{}", String::from_utf8_lossy(self.file), self.line, self.column)
    }
}

/// A place in a source function.
#[derive(Clone, Copy, Debug)]
pub struct Frame<'m> {
    pub function: &'m [u8],
    /// Its line is 0 where the compiler merged several.
    pub location: SourceLocation<'m>,
}

/// As in `shim/debug_info.cpp`.
#[repr(C)]
#[derive(Clone, Copy)]
struct Text(*const u8, usize);

#[repr(C)]
struct RawFrame([Text; 3], u32, u32);

unsafe extern "C" {
    fn irlog_variables(
        inst: LLVMValueRef,
        state: *mut c_void,
        visit: unsafe extern "C" fn(*mut c_void, LLVMValueRef, &Text),
    );
    fn irlog_frames(
        inst: LLVMValueRef,
        state: *mut c_void,
        visit: unsafe extern "C" fn(*mut c_void, &RawFrame),
    );
}

impl<'m> Instruction<'m> {
    /// The locals that the debug records before it say are a source variable, or its slot, each with its name.
    pub fn variables(self) -> Vec<(Value<'m>, &'m [u8])> {
        unsafe extern "C" fn push(all: *mut c_void, value: LLVMValueRef, name: &Text) {
            // SAFETY: `all` is the list below, and the name lives as long as the context.
            unsafe {
                (*all.cast::<Vec<(Value<'_>, &[u8])>>())
                    .push((Value::new(value), shim::slice(name.0, name.1)))
            }
        }
        let mut all = Vec::new();
        // SAFETY: it is an instruction, and the list outlives the call.
        unsafe { irlog_variables(self.raw, (&raw mut all).cast(), push) };
        all
    }

    /// Its own place, and then that of each call that was inlined to bring it here.
    pub fn frames(self) -> Vec<Frame<'m>> {
        unsafe extern "C" fn push(all: *mut c_void, &RawFrame(texts, line, column): &RawFrame) {
            // SAFETY: the names live as long as the context.
            let [function, directory, file] = texts.map(|text| unsafe { shim::slice(text.0, text.1) });
            let frame = Frame { function, location: SourceLocation { directory, file, line, column } };
            // SAFETY: `all` is the list below.
            unsafe { (*all.cast::<Vec<Frame<'_>>>()).push(frame) }
        }
        let mut all = Vec::new();
        // SAFETY: it is an instruction, and the list outlives the call.
        unsafe { irlog_frames(self.raw, (&raw mut all).cast(), push) };
        all
    }
}
