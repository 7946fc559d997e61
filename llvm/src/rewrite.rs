//! Rewrites a module by a list of changes that all refer to it as it was. Unlike [`edit`](crate::edit), it takes handles
//! and no text, and takes nothing back, so it suits thousands of changes at once.

use std::ffi::{CString, c_char, c_void};

use llvm_sys::prelude::*;

use crate::edit::{Edited, Found, Visit, visit};
use crate::module::Module;
use crate::shim::{self, Sink};
use crate::value::Value;

/// It takes the type of what it replaces.
#[derive(Clone, Copy)]
pub enum Replacement<'m> {
    Integer(i64),
    Zero,
    Undefined,
    /// A value, plus that many bytes if it is a pointer.
    Address(Value<'m>, i64),
}

/// What is done to a subject. `rules/edits.dl` describes each.
#[derive(Clone, Copy)]
pub enum Rewrite<'m, 't> {
    CloneCallee {
        /// The suffix of the copy that has the call, or empty for the function itself.
        within: &'t str,
        suffix: &'t str,
    },
    SetMetadata {
        kind: &'t str,
        node: &'t str,
    },
    Rebuild {
        model: Value<'m>,
    },
    ReplaceUse {
        position: i64,
        new: Replacement<'m>,
    },
    ReplaceUses {
        new: Replacement<'m>,
    },
    Retype {
        space: i64,
    },
    Narrow {
        position: i64,
        space: i64,
    },
    FoldBranch {
        target: Value<'m>,
    },
    MakeUnreachable,
    Erase,
    ReturnInstead {
        order: i64,
    },
    /// Position -1 is the result, and -2 the function.
    RemoveAttribute {
        position: i64,
        name: &'t str,
    },
    SetAttribute {
        position: i64,
        text: &'t str,
    },
}

#[derive(Debug, thiserror::Error)]
#[error("{message}")]
pub struct RewriteError {
    /// Of the rewrite at fault, in the order in which they were added.
    pub position: usize,
    pub message: String,
}

/// As in `shim/rewrite.cpp`.
#[repr(C)]
struct Raw {
    verb: u32,
    sort: u32,
    subject: LLVMValueRef,
    other: LLVMValueRef,
    position: i64,
    amount: i64,
    name: *const c_char,
    text: *const c_char,
}

unsafe extern "C" {
    fn irlog_rewrite(
        module: LLVMModuleRef,
        attic: &mut LLVMModuleRef,
        rewrites: *const Raw,
        count: usize,
        culprit: &mut usize,
        state: *mut c_void,
        visit: Option<Visit>,
        out: Sink,
    ) -> bool;
}

/// Rewrites of one module as it is now. They do not borrow it.
pub struct Rewrites {
    /// Each after its position.
    all: Vec<(usize, Raw)>,
    texts: Vec<CString>,
    module: (u32, u64),
}

impl Rewrites {
    pub fn new(module: &Module) -> Self {
        Self { all: Vec::new(), texts: Vec::new(), module: (module.serial, module.edits) }
    }

    pub fn is_empty(&self) -> bool {
        self.all.is_empty()
    }

    /// Panics on a value of another module. Those of one kind are applied in the order in which they are added.
    pub fn add(&mut self, module: &Module, subject: Value<'_>, rewrite: Rewrite<'_, '_>) {
        assert!(self.module == (module.serial, module.edits), "the rewrites are for this module");
        let number = Replacement::Integer;
        let (verb, position, new, name, text) = match rewrite {
            Rewrite::CloneCallee { within, suffix } => (0, 0, number(0), within, suffix),
            Rewrite::SetMetadata { kind, node } => (1, 0, number(0), kind, node),
            Rewrite::Rebuild { model } => (2, 0, Replacement::Address(model, 0), "", ""),
            Rewrite::ReplaceUse { position, new } => (3, position, new, "", ""),
            Rewrite::ReplaceUses { new } => (4, 0, new, "", ""),
            Rewrite::Retype { space } => (5, 0, number(space), "", ""),
            Rewrite::Narrow { position, space } => (6, position, number(space), "", ""),
            Rewrite::FoldBranch { target } => (7, 0, Replacement::Address(target, 0), "", ""),
            Rewrite::MakeUnreachable => (8, 0, number(0), "", ""),
            Rewrite::Erase => (9, 0, number(0), "", ""),
            Rewrite::ReturnInstead { order } => (10, 0, number(order), "", ""),
            Rewrite::RemoveAttribute { position, name } => (11, position, number(0), "", name),
            Rewrite::SetAttribute { position, text } => (12, position, number(0), "", text),
        };
        let (sort, other, amount) = match new {
            Replacement::Integer(n) => (0, subject, n),
            Replacement::Zero => (1, subject, 0),
            Replacement::Undefined => (2, subject, 0),
            Replacement::Address(base, offset) => (3, base, offset),
        };
        [subject, other].iter().for_each(|value| value.type_of().assert_in(module));
        let [name, text] = [name, text].map(|text| self.terminated(text));
        let raw = Raw { verb, sort, subject: subject.raw, other: other.raw, position, amount, name, text };
        self.all.push((self.all.len(), raw));
    }

    fn terminated(&mut self, text: &str) -> *const c_char {
        if text.is_empty() {
            return c"".as_ptr();
        }
        self.texts.push(CString::new(text.replace('\0', "\\00")).expect("no zero byte is left"));
        self.texts[self.texts.len() - 1].as_ptr()
    }

    /// Verifies what it changes. What it gives is filled in only if it `notes_changes`. Panics unless `module` is the one
    /// that they were made for, unchanged.
    pub fn apply(
        mut self,
        mut module: Module,
        notes_changes: bool,
    ) -> Result<(Module, Edited), RewriteError> {
        assert!(self.module == (module.serial, module.edits), "the rewrites are for this module");
        module.will_change();
        self.all.sort_by_key(|it| it.1.verb);
        let (positions, raw): (Vec<usize>, Vec<Raw>) = self.all.into_iter().unzip();
        let (mut edited, mut found, mut culprit) = (Edited::default(), Found::new(), 0);
        let message = shim::text(|out| {
            // SAFETY: the values are of this module, which is unchanged since and has no handle left, and `texts` has
            // the strings. The shim checks the kind of each value.
            edited.changes_symbols = unsafe {
                let (state, visit) = ((&raw mut found).cast(), notes_changes.then_some(visit as Visit));
                irlog_rewrite(
                    module.raw,
                    &mut module.attic,
                    raw.as_ptr(),
                    raw.len(),
                    &mut culprit,
                    state,
                    visit,
                    out,
                )
            };
        });
        if !message.is_empty() {
            return Err(RewriteError { position: positions[culprit], message });
        }
        edited.add(&module, found);
        Ok((module, edited))
    }
}
