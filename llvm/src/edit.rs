//! Edits modules in memory: all of a list of edits, or none.

use std::ffi::{CString, c_char, c_uint, c_void};

use llvm_sys::prelude::*;

use crate::kept::{Kept, Lasting};
use crate::module::Module;
use crate::shim::{self, Sink};
use crate::value::Value;

/// One change to a module. `Name` stands for a function, or for something in one: `@f`, `@f:%x`, `@f:%block#3`.
///
/// Text is LLVM IR, and refers to values as the function's own instructions do. Numbers, as in `%5` and `#3`, are those
/// from before the first edit of the list. The IR has to be valid only after the last one, and by then each phi has
/// lost what it had for edges that are gone.
#[derive(Clone, Debug)]
pub enum Edit<Name> {
    /// Instructions go before an instruction. Blocks that follow them, each with a label, go after its block.
    Insert { before: Name, text: String },
    /// An instruction, a block or a function. Nothing that stays may use it.
    Erase(Name),
    /// `value` is spelled as an operand, without its type: `%p`, `@g`, `7`. Positions are those of the `operand` relation.
    ReplaceOperand { user: Name, position: u32, value: String },
    /// Every use of an instruction, an argument or a block, other than by `value` itself.
    ReplaceUses { of: Name, value: String },
    /// Moves an instruction and those after it to a new block, which the old one branches to.
    SplitBlock { before: Name, name: String },
    /// The copies refer to one another, and their names end in `suffix`. Nothing branches to them yet.
    CloneBlocks { blocks: Vec<Name>, suffix: String },
    /// Adds functions, declarations and global variables. A function that exists with the same type gets the new body.
    Define { text: String },
}

impl<Name> Edit<Name> {
    /// The same edit with other names.
    pub fn try_map<New, E>(&self, mut name: impl FnMut(&Name) -> Result<New, E>) -> Result<Edit<New>, E> {
        Ok(match self {
            Self::Insert { before, text } => Edit::Insert { before: name(before)?, text: text.clone() },
            Self::Erase(subject) => Edit::Erase(name(subject)?),
            Self::ReplaceOperand { user, position, value } => {
                Edit::ReplaceOperand { user: name(user)?, position: *position, value: value.clone() }
            }
            Self::ReplaceUses { of, value } => Edit::ReplaceUses { of: name(of)?, value: value.clone() },
            Self::SplitBlock { before, name: new } => {
                Edit::SplitBlock { before: name(before)?, name: new.clone() }
            }
            Self::CloneBlocks { blocks, suffix } => Edit::CloneBlocks {
                blocks: blocks.iter().map(name).collect::<Result<_, E>>()?,
                suffix: suffix.clone(),
            },
            Self::Define { text } => Edit::Define { text: text.clone() },
        })
    }
}

/// An edit that cannot be made, or IR that is not valid after them all.
#[derive(Debug, thiserror::Error)]
#[error("{}{message}", .position.map_or(String::new(), |at| format!("edit {}: ", at + 1)))]
pub struct EditError {
    /// In the list, if one edit is at fault.
    pub position: Option<usize>,
    pub message: String,
}

/// What a list of edits has done.
#[derive(Default)]
pub struct Edited {
    /// Each function that was edited or added, and for each of its [`locals`](crate::Function::locals) the position that
    /// it had before.
    pub functions: Vec<(Kept, Vec<Option<u32>>)>,
    /// Whether a global came or went, or got another definition.
    pub changes_symbols: bool,
}

impl Edited {
    pub(crate) fn add(&mut self, module: &Module, found: Found) {
        let keep = |function| module.keep(Lasting::Constant(Value::new(function)));
        self.functions.extend(found.into_iter().map(|(function, positions)| (keep(function), positions)));
    }
}

pub(crate) type Found = Vec<(LLVMValueRef, Vec<Option<u32>>)>;
pub(crate) type Visit = unsafe extern "C" fn(*mut c_void, LLVMValueRef, *const u32, usize);

/// # Safety
/// `found` points to a [`Found`], and `positions` to `count` of them.
pub(crate) unsafe extern "C" fn visit(
    found: *mut c_void,
    function: LLVMValueRef,
    positions: *const u32,
    count: usize,
) {
    // SAFETY: the caller's promise.
    let (found, positions) = unsafe { (&mut *found.cast::<Found>(), shim::slice(positions, count)) };
    found.push((function, positions.iter().map(|&at| (at != u32::MAX).then_some(at)).collect()));
}

unsafe extern "C" {
    fn irlog_editor_new(module: LLVMModuleRef, attic: &mut LLVMModuleRef) -> *mut c_void;
    fn irlog_editor_apply(
        editor: *mut c_void,
        verb: c_uint,
        names: *const *const c_char,
        count: usize,
        position: c_uint,
        text: *const c_char,
        out: Sink,
    );
    fn irlog_editor_check(editor: *mut c_void, state: *mut c_void, visit: Visit, out: Sink) -> bool;
    fn irlog_editor_end(editor: *mut c_void, keeps: bool);
}

/// Makes each edit in the module at its position, verifies what they touched, and shows the result to `accept`. If any
/// of that fails, the modules are as they were.
pub fn edit<T, E: From<EditError>>(
    modules: &mut [Module],
    edits: &[(usize, Edit<String>)],
    accept: impl FnOnce(&[Module], &Edited) -> Result<T, E>,
) -> Result<T, E> {
    let mut transaction = Transaction { modules, editors: Vec::new(), keeps: false };
    for (position, (module, edit)) in edits.iter().enumerate() {
        transaction
            .apply(*module, edit)
            .map_err(|message| EditError { position: Some(position), message })?;
    }
    let edited = transaction.check().map_err(|message| EditError { position: None, message })?;
    let accepted = accept(transaction.modules, &edited)?;
    transaction.keeps = true;
    Ok(accepted)
}

struct Transaction<'m> {
    modules: &'m mut [Module],
    /// Each after the position of its module.
    editors: Vec<(usize, *mut c_void)>,
    keeps: bool,
}

fn unless_complaint(call: impl FnOnce(Sink)) -> Result<(), String> {
    Some(shim::text(call)).filter(|complaint| !complaint.is_empty()).map_or(Ok(()), Err)
}

impl Transaction<'_> {
    fn editor(&mut self, at: usize) -> *mut c_void {
        self.editors.iter().find(|it| it.0 == at).map(|it| it.1).unwrap_or_else(|| {
            let module = &mut self.modules[at];
            module.will_change();
            // SAFETY: the module is live, and borrowed exclusively until the editor has ended.
            let editor = unsafe { irlog_editor_new(module.raw, &mut module.attic) };
            self.editors.push((at, editor));
            editor
        })
    }

    fn apply(&mut self, module: usize, edit: &Edit<String>) -> Result<(), String> {
        let one = std::slice::from_ref;
        let (verb, names, position, text): (_, &[String], _, &str) = match edit {
            Edit::Insert { before, text } => (0, one(before), 0, text),
            Edit::Erase(subject) => (1, one(subject), 0, ""),
            Edit::ReplaceOperand { user, position, value } => (2, one(user), *position, value),
            Edit::ReplaceUses { of, value } => (3, one(of), 0, value),
            Edit::SplitBlock { before, name } => (4, one(before), 0, name),
            Edit::CloneBlocks { blocks, suffix } => (5, blocks, 0, suffix),
            Edit::Define { text } => (6, &[], 0, text),
        };
        let terminated =
            |text: &str| CString::new(text).map_err(|_| String::from("the text has a zero byte"));
        let names: Vec<CString> = names.iter().map(|name| terminated(name)).collect::<Result<_, _>>()?;
        let pointers: Vec<*const c_char> = names.iter().map(|name| name.as_ptr()).collect();
        let (editor, text) = (self.editor(module), terminated(text)?);
        // SAFETY: the editor is live, the strings end in 0, and the shim checks what they name.
        unless_complaint(|out| unsafe {
            irlog_editor_apply(editor, verb, pointers.as_ptr(), pointers.len(), position, text.as_ptr(), out)
        })
    }

    fn check(&mut self) -> Result<Edited, String> {
        let mut edited = Edited::default();
        for &(module, editor) in &self.editors {
            let mut found = Found::new();
            // SAFETY: the editor is live, and the list outlives the call.
            unless_complaint(|out| unsafe {
                edited.changes_symbols |= irlog_editor_check(editor, (&raw mut found).cast(), visit, out)
            })?;
            edited.add(&self.modules[module], found);
        }
        Ok(edited)
    }
}

impl Drop for Transaction<'_> {
    fn drop(&mut self) {
        for &(module, editor) in &self.editors {
            self.modules[module].will_change();
            // SAFETY: each editor ends once, and the exclusive borrow means that no handle is left.
            unsafe { irlog_editor_end(editor, self.keeps) }
        }
    }
}
