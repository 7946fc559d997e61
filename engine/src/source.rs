//! The text of the rule files that make up a program, and positions in it.

use std::ops::Range;
use std::path::PathBuf;

/// Identifies one file of a [`Sources`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct FileId(u32);

/// A range of bytes in one file.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Span {
    pub file: FileId,
    pub start: u32,
    pub end: u32,
}

impl Span {
    pub(crate) fn new(file: FileId, range: Range<usize>) -> Self {
        Self { file, start: range.start as u32, end: range.end as u32 }
    }

    /// From the start of this span to the end of `last`.
    pub(crate) fn to(self, last: Span) -> Span {
        Span { end: last.end, ..self }
    }

    pub(crate) fn contains(self, inner: Span) -> bool {
        self.file == inner.file && self.start <= inner.start && inner.end <= self.end
    }

    pub fn range(self) -> Range<usize> {
        self.start as usize..self.end as usize
    }
}

/// Where a rule file came from, which decides how its includes and names resolve.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Origin {
    Disk(PathBuf),
    Library,
    Text,
}

#[derive(Debug)]
pub struct Source {
    pub name: String,
    pub text: String,
    pub origin: Origin,
}

#[derive(Debug, Default)]
pub struct Sources {
    files: Vec<Source>,
}

impl Sources {
    pub(crate) fn add(&mut self, source: Source) -> FileId {
        self.files.push(source);
        FileId(self.files.len() as u32 - 1)
    }

    pub fn file(&self, file: FileId) -> &Source {
        &self.files[file.0 as usize]
    }

    /// Of the files that were read from disk.
    pub fn paths(&self) -> impl Iterator<Item = &PathBuf> {
        self.files
            .iter()
            .filter_map(|file| if let Origin::Disk(path) = &file.origin { Some(path) } else { None })
    }

    pub fn text(&self, span: Span) -> &str {
        &self.file(span.file).text[span.range()]
    }

    pub fn is_library(&self, span: Span) -> bool {
        self.file(span.file).origin == Origin::Library
    }

    pub fn is_on_disk(&self, span: Span) -> bool {
        matches!(self.file(span.file).origin, Origin::Disk(_))
    }

    /// The line on which `span` starts, counted from 1.
    pub fn line(&self, span: Span) -> usize {
        self.file(span.file).text[..span.start as usize].matches('\n').count() + 1
    }

    /// `file:line`
    pub fn locate(&self, span: Span) -> String {
        format!("{}:{}", self.file(span.file).name, self.line(span))
    }
}
