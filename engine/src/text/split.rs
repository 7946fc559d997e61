//! Splits a fact file without quotes into lines and cells. The writer uses it to check that each row reads back.

use crate::program::{Column, Kind};

/// A line ends with LF, CRLF or CR.
pub(super) fn split_lines(text: &str) -> impl Iterator<Item = &str> {
    text.lines().flat_map(|line| line.strip_suffix('\r').unwrap_or(line).split('\r'))
}

pub(super) struct CellSplitter<'a> {
    delimiter: &'a str,
    skips_brackets: bool,
}

impl<'a> CellSplitter<'a> {
    pub fn new(delimiter: &'a str, columns: &[Column]) -> Self {
        let has_records = columns.iter().any(|column| matches!(column.kind, Kind::Compound(_)));
        Self { delimiter, skips_brackets: has_records && delimiter.contains([',', ' ']) }
    }

    /// Whether a delimiter inside brackets separates nothing, because records have commas and spaces of their own.
    pub fn skips_brackets(&self) -> bool {
        self.skips_brackets
    }

    /// Replaces the contents of `cells` with the cells of `line`.
    #[inline]
    pub fn split<'t>(&self, line: &'t str, cells: &mut Vec<&'t str>) {
        cells.clear();
        match self.delimiter.as_bytes() {
            _ if self.skips_brackets => split_outside_brackets(line, self.delimiter, cells),
            &[byte] => cells.extend(line.split(char::from(byte))),
            _ => cells.extend(line.split(self.delimiter)),
        }
    }
}

fn split_outside_brackets<'t>(line: &'t str, delimiter: &str, cells: &mut Vec<&'t str>) {
    let (mut depth, mut start) = (0, 0);
    for (at, character) in line.char_indices() {
        depth += i32::from(matches!(character, '[' | '('))
            - i32::from(matches!(character, ']' | ')') && depth > 0);
        if depth == 0 && at >= start && line[at..].starts_with(delimiter) {
            cells.push(&line[start..at]);
            start = at + delimiter.len();
        }
    }
    cells.push(&line[start..]);
}
