//! Reads rule files and replaces each `.include` with the items of its file.

use std::path::{Path, PathBuf};

use rustc_hash::FxHashSet;

use super::ast::{Item, Name};
use super::item::parse;
use crate::diagnostic::Diagnostic;
use crate::library::Library;
use crate::limits;
use crate::source::{Origin, Source, Sources};

pub(crate) struct Loader<'a> {
    library: &'a Library,
    folders: &'a [PathBuf],
    pub sources: Sources,
    pub errors: Vec<Diagnostic>,
    /// The library's items stay at the top level, even when a component includes them.
    pub library_items: Vec<Item>,
    library_files: FxHashSet<&'static str>,
    /// The files of the top level, or of the component being read. Each is included once.
    included: FxHashSet<PathBuf>,
    depth: usize,
    /// Set at the depth limit, past which a file that includes itself in two components would go on for ever.
    gave_up: bool,
}

impl<'a> Loader<'a> {
    pub fn new(library: &'a Library, folders: &'a [PathBuf]) -> Self {
        Self {
            library,
            folders,
            sources: Sources::default(),
            errors: Vec::new(),
            library_items: Vec::new(),
            library_files: FxHashSet::default(),
            included: FxHashSet::default(),
            depth: 0,
            gave_up: false,
        }
    }

    pub fn file(&mut self, path: &Path) -> std::io::Result<Vec<Item>> {
        let text = String::from_utf8_lossy(&std::fs::read(path)?).into_owned();
        if !self.included.insert(path.canonicalize().unwrap_or_else(|_| path.to_owned())) {
            return Ok(Vec::new());
        }
        Ok(self.source(Source {
            name: path.display().to_string(),
            text,
            origin: Origin::Disk(path.to_owned()),
        }))
    }

    pub fn source(&mut self, source: Source) -> Vec<Item> {
        let file = self.sources.add(source);
        let (items, errors) = parse(file, &self.sources.file(file).text);
        self.errors.extend(errors);
        self.expand(items)
    }

    fn expand(&mut self, items: Vec<Item>) -> Vec<Item> {
        let mut expanded = Vec::with_capacity(items.len());
        for item in items {
            match item {
                Item::Include(_) if self.gave_up => {}
                Item::Include(name) => {
                    self.depth += 1;
                    match self.include(&name) {
                        Ok(items) => expanded.extend(items),
                        Err(error) => self.errors.push(error),
                    }
                    self.depth -= 1;
                }
                Item::Component(mut component) => {
                    let outer = std::mem::take(&mut self.included);
                    component.items = self.expand(component.items);
                    self.included = outer;
                    expanded.push(Item::Component(component));
                }
                item => expanded.push(item),
            }
        }
        expanded
    }

    fn include(&mut self, name: &Name) -> Result<Vec<Item>, Diagnostic> {
        let error = |message: String| Diagnostic::error(name.span, message);
        if self.depth > limits::INCLUDE_DEPTH {
            self.gave_up = true;
            return Err(error(format!("includes are nested more than {} deep", limits::INCLUDE_DEPTH)));
        }
        if let Some(path) = self.on_disk(name) {
            return self
                .file(&path)
                .map_err(|cause| error(format!("cannot read {}: {cause}", path.display())));
        }
        let Some(&(file, text)) = self.library.files.iter().find(|(file, _)| *file == name.text) else {
            let names = self.library.files.iter().map(|(file, _)| *file);
            return Err(error(format!("cannot find `{}`", name.text))
                .help("includes are looked for beside the including file, then in each -I folder, then in the library")
                .suggest(&name.text, names));
        };
        if self.library_files.insert(file) {
            let items =
                self.source(Source { name: file.to_owned(), text: text.to_owned(), origin: Origin::Library });
            self.library_items.extend(items);
        }
        Ok(Vec::new())
    }

    fn on_disk(&self, name: &Name) -> Option<PathBuf> {
        let including = match &self.sources.file(name.span.file).origin {
            Origin::Library => return None,
            Origin::Disk(path) => Some(path.as_path()),
            Origin::Text => None,
        };
        let folders =
            including.and_then(Path::parent).into_iter().chain(self.folders.iter().map(PathBuf::as_path));
        // A user's `alias.dl` that includes "alias.dl" means the library's.
        folders
            .map(|folder| folder.join(&name.text))
            .find(|path| path.is_file() && Some(path.as_path()) != including)
    }
}
