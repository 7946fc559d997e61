//! Reads a module, whole or as a piece with only some of its bodies.

use std::collections::HashSet;
use std::ffi::{CString, c_char, c_void};

use llvm_sys::prelude::*;

use crate::shim::{self, Sink};
use crate::{Global, Module, version};

/// The message names the file, and is usually LLVM's own.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct ReadError(pub(crate) String);

/// The contents of a file of text or bitcode.
pub struct Source {
    name: String,
    /// With the 0 that LLVM's lexer needs at the end.
    bytes: Vec<u8>,
}

/// Which bodies to read.
pub struct Bodies<'a> {
    /// Is asked once about each function that has a body, in their order, with its position among them and its name.
    pub takes: &'a (dyn Fn(usize, &[u8]) -> bool + Sync),
    /// Also those of the functions that a taken body or a global refers to. A function's metadata comes with its body.
    pub takes_referenced: bool,
}

#[repr(C)]
struct Selection {
    state: *mut c_void,
    takes: unsafe extern "C" fn(*mut c_void, usize, *const u8, usize) -> bool,
    leaves: unsafe extern "C" fn(*mut c_void, LLVMValueRef),
    takes_referenced: bool,
}

struct State<'a> {
    bodies: Option<&'a Bodies<'a>>,
    stubs: HashSet<LLVMValueRef>,
}

unsafe extern "C" {
    fn irlog_read(
        bytes: *const u8,
        length: usize,
        name: *const c_char,
        triple: *const c_char,
        selection: Option<&Selection>,
        report: Sink,
    ) -> LLVMModuleRef;
}

unsafe extern "C" fn takes(state: *mut c_void, position: usize, name: *const u8, length: usize) -> bool {
    // SAFETY: `state` is that of `Source::parse`, and the shim passes a function's name.
    let (state, name) = unsafe { (&*state.cast::<State<'_>>(), shim::slice(name, length)) };
    state.bodies.is_none_or(|bodies| (bodies.takes)(position, name))
}

unsafe extern "C" fn leaves(state: *mut c_void, function: LLVMValueRef) {
    // SAFETY: `state` is that of `Source::parse`, which does not touch it while the shim runs.
    unsafe { (*state.cast::<State<'_>>()).stubs.insert(function) };
}

impl Source {
    pub fn new(name: &str, mut bytes: Vec<u8>) -> Self {
        bytes.push(0);
        Self { name: name.into(), bytes }
    }

    pub fn name(&self) -> &str {
        &self.name
    }

    pub fn rename(&mut self, name: String) {
        self.name = name;
    }

    pub fn bytes(&self) -> &[u8] {
        &self.bytes[..self.bytes.len() - 1]
    }

    /// Bare, or in its wrapper.
    pub fn is_bitcode(&self) -> bool {
        self.bytes.starts_with(b"BC\xc0\xde") || self.bytes.starts_with(b"\xde\xc0\x17\x0b")
    }

    /// LLVM would read these bytes as text with no definitions or as an object, but they are what a failed build leaves.
    pub(crate) fn is_empty(&self) -> bool {
        self.strip_bom().iter().all(|&byte| byte == 0 || byte.is_ascii_whitespace())
    }

    fn strip_bom(&self) -> &[u8] {
        self.bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&self.bytes)
    }

    /// Whether [`Source::read_piece`] can leave out bodies. Text, and bitcode that has to be translated, are read whole.
    pub fn can_skip_bodies(&self) -> bool {
        self.is_bitcode() && version::find_newer_bitcode_release(self).is_none()
    }

    /// Whether its compiler may have a newer LLVM than the one whose IR irlog writes.
    pub fn may_be_from_newer_llvm(&self) -> bool {
        version::may_be_newer(self)
    }

    /// As [`Module::read`].
    pub fn read(&self, triple: Option<&str>) -> Result<Module, ReadError> {
        self.parse(triple, None)
    }

    /// Each of the other functions gets a stub for its body. That needs [`Source::can_skip_bodies`].
    pub fn read_piece(&self, bodies: &Bodies<'_>) -> Result<Module, ReadError> {
        self.parse(None, Some(bodies))
    }

    fn parse(&self, triple: Option<&str>, bodies: Option<&Bodies<'_>>) -> Result<Module, ReadError> {
        if self.is_empty() {
            return Err(ReadError(format!("{} is empty; expected LLVM IR as text or bitcode", self.name)));
        }
        let input = version::translate(self, self.strip_bom())?;
        let [name, triple] =
            [&self.name, triple.unwrap_or_default()].map(|it| CString::new(it).unwrap_or_default());
        let (mut state, mut raw) = (State { bodies, stubs: HashSet::new() }, std::ptr::null_mut());
        let selection =
            bodies.filter(|_| self.can_skip_bodies()).map(|&Bodies { takes_referenced, .. }| Selection {
                state: (&raw mut state).cast(),
                takes,
                leaves,
                takes_referenced,
            });
        let messages = shim::text(|sink| {
            // SAFETY: all three strings end in 0, and the module keeps no reference to them or to `selection`.
            raw = unsafe {
                irlog_read(
                    input.as_ptr(),
                    input.len() - 1,
                    name.as_ptr(),
                    triple.as_ptr(),
                    selection.as_ref(),
                    sink,
                )
            }
        });
        let messages = messages.trim_end().to_owned();
        if raw.is_null() {
            Err(version::explain_error(self, messages))
        } else {
            Ok(Module::new(raw, &self.name, messages, state.stubs))
        }
    }
}

impl Module {
    /// Reads text or bitcode, of LLVM [`crate::NEXT_MAJOR`] or older. As in `opt`, `triple` replaces the module's, and a missing data layout is the target's.
    pub fn read(name: &str, bytes: Vec<u8>, triple: Option<&str>) -> Result<Self, ReadError> {
        Source::new(name, bytes).read(triple)
    }

    /// Whether [`Source::read_piece`] left out any body.
    pub fn is_piece(&self) -> bool {
        !self.stubs.is_empty()
    }

    /// Whether it left out that of `global`.
    pub fn is_stub(&self, global: Global<'_>) -> bool {
        self.stubs.contains(&global.raw)
    }
}
