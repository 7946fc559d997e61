//! Files that hold or list modules: archives, objects, bitcode with several modules, and response files.

use std::ffi::{CStr, CString, OsStr, OsString, c_char, c_void};
use std::os::unix::ffi::OsStrExt;

use llvm_sys::prelude::LLVMModuleRef;

use crate::shim::{self, Sink};
use crate::{Module, ReadError, Source};

unsafe extern "C" {
    fn irlog_is_container(bytes: *const u8, length: usize) -> bool;
    fn irlog_visit_modules(
        bytes: *const u8,
        length: usize,
        path: *const c_char,
        state: *mut c_void,
        visit: unsafe extern "C" fn(*mut c_void, *const u8, usize, *const u8, usize),
        error: Sink,
    );
    fn irlog_bitcode_producer(bytes: *const u8, length: usize, producer: Sink);
    fn irlog_expand_response_file(
        argument: *const c_char,
        state: *mut c_void,
        visit: unsafe extern "C" fn(*mut c_void, *const c_char),
        error: Sink,
    );
    fn irlog_link(
        destination: LLVMModuleRef,
        bytes: *const u8,
        length: usize,
        name: *const c_char,
        report: Sink,
    ) -> bool;
}

/// What [`Source::unpack`] finds in a file.
#[derive(Default)]
pub struct Contents {
    /// A member of an archive is named `ARCHIVE(MEMBER)`, or by its path if the archive is thin. Names may repeat.
    pub modules: Vec<Source>,
    /// The objects and members that have no bitcode.
    pub names_without_bitcode: Vec<String>,
}

impl Source {
    /// The modules in an archive, an object, an executable or a bitcode file. Any other file is taken for one module.
    pub fn unpack(self) -> Result<Contents, ReadError> {
        unsafe extern "C" fn visit(
            state: *mut c_void,
            name: *const u8,
            name_length: usize,
            bitcode: *const u8,
            length: usize,
        ) {
            // SAFETY: `state` is `contents` below, and the shim passes two readable ranges.
            let (contents, name, bitcode) = unsafe {
                (&mut *state.cast::<Contents>(), shim::slice(name, name_length), shim::slice(bitcode, length))
            };
            let name = String::from_utf8_lossy(name);
            match bitcode {
                [] => contents.names_without_bitcode.push(name.into()),
                _ => contents.modules.push(Source::new(&name, bitcode.to_vec())),
            }
        }
        let (bytes, mut contents) = (self.bytes(), Contents::default());
        // SAFETY: the range is readable.
        if self.is_empty() || !unsafe { irlog_is_container(bytes.as_ptr(), bytes.len()) } {
            return Ok(Contents { modules: vec![self], ..contents });
        }
        let path = CString::new(self.name()).unwrap_or_default();
        // SAFETY: the range is readable, and `contents` outlives the call.
        let error = shim::text(|error| unsafe {
            irlog_visit_modules(
                bytes.as_ptr(),
                bytes.len(),
                path.as_ptr(),
                (&raw mut contents).cast(),
                visit,
                error,
            )
        });
        if error.is_empty() { Ok(contents) } else { Err(ReadError(error)) }
    }

    /// The identification string of bitcode, such as `LLVM22.1.8`.
    pub(crate) fn bitcode_producer(&self) -> Option<String> {
        let bytes = self.bytes();
        // SAFETY: the range is readable.
        self.is_bitcode()
            .then(|| shim::text(|sink| unsafe { irlog_bitcode_producer(bytes.as_ptr(), bytes.len(), sink) }))
    }
}

/// The words of the response file that `argument` names as `@PATH`, split and nested as clang does. Any other argument, or
/// one that names no file, is its own only word.
pub fn expand_response_file(argument: &OsStr) -> Result<Vec<OsString>, ReadError> {
    unsafe extern "C" fn visit(state: *mut c_void, word: *const c_char) {
        // SAFETY: `state` is `words` below, and the shim passes a C string.
        unsafe {
            (*state.cast::<Vec<OsString>>()).push(OsStr::from_bytes(CStr::from_ptr(word).to_bytes()).into())
        }
    }
    let (text, mut words) = (CString::new(argument.as_bytes()).unwrap_or_default(), Vec::<OsString>::new());
    // SAFETY: `text` is a C string, and `words` outlives the call.
    let error = shim::text(|error| unsafe {
        irlog_expand_response_file(text.as_ptr(), (&raw mut words).cast(), visit, error)
    });
    if error.is_empty() { Ok(words) } else { Err(ReadError(error)) }
}

impl Module {
    /// Merges `other` into this module, as `llvm-link` does.
    pub fn link(mut self, other: &Module) -> Result<Self, ReadError> {
        self.will_change();
        let (bitcode, name) = (other.bitcode(), CString::new(other.name()).unwrap_or_default());
        let mut is_linked = false;
        let report = shim::text(|report| {
            // SAFETY: this module is owned, so it has no handles, and the other arguments outlive the call.
            is_linked =
                unsafe { irlog_link(self.raw, bitcode.as_ptr(), bitcode.len(), name.as_ptr(), report) }
        });
        match is_linked {
            true => Ok(self),
            false => Err(ReadError(format!("cannot link {}: {}", other.name(), report.trim_end()))),
        }
    }
}
