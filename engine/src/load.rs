//! The way in: from a rule file, or its text, to a checked program.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::check::check;
use crate::diagnostic::{Diagnostic, Report};
use crate::library::Library;
use crate::program::Program;
use crate::source::{Origin, Source};
use crate::syntax::Loader;
use crate::syntax::ast::Item;

/// A valid program, and what is suspicious about it.
pub struct Loaded {
    pub program: Program,
    pub warnings: Report,
}

impl Library {
    /// `folders` are searched for includes that are not beside the including file.
    pub fn load_file(&self, path: &Path, folders: &[PathBuf]) -> Result<Loaded, Report> {
        self.load_file_and_text(path, folders, "", "")
    }

    /// As if `text`, which `name` stands for in messages, ended the file.
    pub fn load_file_and_text(
        &self,
        path: &Path,
        folders: &[PathBuf],
        name: &str,
        text: &str,
    ) -> Result<Loaded, Report> {
        let mut loader = Loader::new(self, folders);
        let mut items = loader.file(path).unwrap_or_else(|cause| {
            loader.errors.push(Diagnostic::unplaced(format!("cannot read {}: {cause}", path.display())));
            Vec::new()
        });
        items.extend(loader.source(Source { name: name.into(), text: text.into(), origin: Origin::Text }));
        self.finish(loader, items)
    }

    /// `name` stands for the text in messages.
    pub fn load_text(&self, name: &str, text: &str) -> Result<Loaded, Report> {
        let mut loader = Loader::new(self, &[]);
        let items = loader.source(Source { name: name.into(), text: text.into(), origin: Origin::Text });
        self.finish(loader, items)
    }

    /// The first of its files alone, with what that includes.
    pub fn load_library(&self) -> Loaded {
        let text = self.files.first().map_or(String::new(), |(name, _)| format!(".include \"{name}\""));
        self.load_text("library", &text).expect("a library's own rules are valid")
    }

    fn finish(&self, loader: Loader<'_>, mut items: Vec<Item>) -> Result<Loaded, Report> {
        // The user's relations come first, so that they are the ones found by name.
        items.extend(loader.library_items);
        let (sources, mut diagnostics) = (Arc::new(loader.sources), loader.errors);
        let program =
            if diagnostics.is_empty() { check(&items, &sources, self, &mut diagnostics) } else { None };
        let report = Report::new(diagnostics, sources);
        match program {
            Some(program) => Ok(Loaded { program, warnings: report }),
            None => Err(report),
        }
    }
}
