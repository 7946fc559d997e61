//! Editing a session's IR in memory.

use irlog_engine::Word;
use irlog_engine::text::Entities;
use irlog_extract::{Cause, Names};
use irlog_llvm::Edit;

use super::change::LocalNames;
use super::keys::{self, Keys};
use super::{Change, Session};
use crate::Error;

impl Session {
    /// Makes the edits, and brings the outputs up to date. If one fails or the IR ends up invalid, nothing changes.
    ///
    /// Wherever an edit takes a name or a `value`, it also takes a key. [`Edit::Define`] adds to the first module.
    pub fn commit(&mut self, edits: &[Edit<impl AsRef<str>>]) -> Result<Change, Error> {
        let first = self.modules.first().map(|module| module.name().to_owned());
        self.commit_in(&first.ok_or_else(|| Error::unknown("module", "to edit", []))?, edits)
    }

    /// The same, where [`Edit::Define`] adds to the module with that name.
    pub fn commit_in(&mut self, module: &str, edits: &[Edit<impl AsRef<str>>]) -> Result<Change, Error> {
        let home = self.module_position(module)?;
        let (names, mut functions) = (self.names(), Vec::new());
        let placed = edits.iter().map(|edit| place(edit, home, &names, &mut functions));
        let placed: Vec<(usize, Edit<String>)> = placed.collect::<Result<_, _>>()?;
        functions.sort_unstable();
        functions.dedup();
        let edited = LocalNames::of(&functions, &names);
        drop(names);
        let from_files = self.state.begin(&self.modules, false)?;
        let accept =
            |modules: &[_], edited: &_| self.state.follow(modules, Cause::Edited(edited), &from_files, None);
        let change = irlog_llvm::edit(&mut self.modules, &placed, accept)?;
        let mut change = self.stamp(change);
        change.before.edited = edited;
        Ok(change)
    }
}

/// The position of the module that `edit` is for, and the edit in that module's own names. It adds to `functions` those
/// that it may change.
fn place(
    edit: &Edit<impl AsRef<str>>,
    mut module: usize,
    names: &Names<'_>,
    functions: &mut Vec<Word>,
) -> Result<(usize, Edit<String>), Error> {
    let by_key = |text: &str| {
        let entity = keys::parse(text).map(|_| Keys(Some(names)).find(text).ok_or_else(|| Error::gone(text)));
        entity.transpose()
    };
    let mut placed = edit.try_map(|name| {
        let name =
            by_key(name.as_ref())?.map_or_else(|| name.as_ref().to_owned(), |entity| names.name(entity));
        // What an earlier edit of the list adds has no name here yet, but its function may.
        let mut ends = name.match_indices(":%").map(|(end, _)| end).chain([name.len()]);
        let Some((function, end)) = ends.find_map(|end| Some((names.global(&name[..end])?, end))) else {
            functions.extend(mentioned(&name, names));
            return Ok(name);
        };
        module = names.module_position(function);
        functions.push(function);
        Ok::<_, Error>(names.name_in_module(function).to_owned() + &name[end..])
    })?;
    match &mut placed {
        Edit::ReplaceOperand { value, .. } | Edit::ReplaceUses { value, .. } => {
            if let Some(entity) = by_key(value)? {
                *value = operand(entity, functions.last().copied(), names).ok_or_else(|| {
                    Error::Request(format!("{} cannot be an operand there", names.name(entity)))
                })?;
            }
        }
        Edit::Define { text } => functions.extend(mentioned(text, names)),
        _ => {}
    }
    Ok((module, placed))
}

/// The functions that `text` may name. IR may quote a name that needs no quotes.
fn mentioned(text: &str, names: &Names<'_>) -> Vec<Word> {
    let text = text.replace('"', "");
    let functions = names.functions().map(|(id, _)| id);
    functions.filter(|&id| text.contains(&names.name_in_module(id).replace('"', ""))).collect()
}

/// How an instruction of `function` would refer to `entity`.
fn operand(entity: Word, function: Option<Word>, names: &Names<'_>) -> Option<String> {
    let mut text = String::new();
    match names.function(entity) {
        Some(owner) => (Some(owner) == function).then(|| names.write_local_name(entity, &mut text))?,
        None => text = names.module(entity).operand_text(names.value(entity)?, false),
    }
    Some(text)
}
