//! The lines of the source files that debug info names.

use std::cell::RefCell;
use std::ffi::OsStr;
use std::fmt;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use irlog_llvm::SourceLocation;
use rustc_hash::FxHashMap;

/// Reads each file once. One that cannot be read has no lines.
#[derive(Default)]
pub struct SourceLines(RefCell<FxHashMap<PathBuf, Vec<String>>>);

#[derive(Clone, Debug, serde::Serialize)]
pub struct SourceLine {
    /// `file:line:column`
    pub location: String,
    /// `None` if the file is not there.
    pub text: Option<String>,
}

impl SourceLines {
    pub fn at(&self, at: SourceLocation<'_>) -> SourceLine {
        let text = self.line(&path_of(at), at.line);
        SourceLine { location: at.to_string(), text: text.map(|text| text.trim().to_owned()) }
    }

    /// With its indentation. `number` counts from 1.
    pub(crate) fn line(&self, path: &Path, number: u32) -> Option<String> {
        let mut files = self.0.borrow_mut();
        let lines = files.entry(path.into()).or_insert_with_key(|path| {
            let bytes = path.is_file().then(|| std::fs::read(path).ok()).flatten().unwrap_or_default();
            String::from_utf8_lossy(&bytes)
                .trim_start_matches('\u{feff}')
                .lines()
                .map(str::to_owned)
                .collect()
        });
        lines.get((number as usize).checked_sub(1)?).cloned()
    }
}

pub(crate) fn path_of(at: SourceLocation<'_>) -> PathBuf {
    [at.directory, at.file].map(OsStr::from_bytes).iter().collect()
}

impl fmt::Display for SourceLine {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&self.location)?;
        self.text.iter().try_for_each(|text| write!(out, ": {text}"))
    }
}
