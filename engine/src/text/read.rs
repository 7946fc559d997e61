//! Reads a fact file. A line that does not fit its relation is an error: nothing is dropped or guessed.

use super::header::match_header;
use super::split::{CellSplitter, split_lines};
use super::value::Values;
use crate::batch::Table;
use crate::diagnostic::{counted, printable};
use crate::heap::Word;
use crate::program::{Column, FileOptions, Kind};

#[derive(Debug, thiserror::Error)]
#[error("{line}: {message}")]
pub struct FactError {
    /// Counted from 1.
    pub line: usize,
    pub message: String,
}

/// A line that was read in one of several possible ways.
#[derive(Debug)]
pub struct FactWarning {
    /// Counted from 1.
    pub line: usize,
    pub message: String,
}

/// Adds the rows of a file to `table`.
pub fn read_facts(
    bytes: &[u8],
    options: &FileOptions,
    columns: &[Column],
    values: Values<'_>,
    table: &mut Table,
) -> Result<Vec<FactWarning>, FactError> {
    let text = std::str::from_utf8(bytes).map_err(|error| FactError {
        line: bytes[..error.valid_up_to()].split(|&byte| byte == b'\n').count(),
        message: "this is not UTF-8 text; save the file as UTF-8".into(),
    })?;
    let text = text.strip_prefix('\u{feff}').unwrap_or(text);
    let mut reader = Reader {
        options,
        columns,
        values,
        words: Vec::new(),
        rows: 0,
        expects_header: options.headers,
        cell_indices: (0..columns.len()).collect(),
        blank_lines: Vec::new(),
        warnings: Vec::new(),
    };
    if options.rfc4180 { reader.quoted(text) } else { reader.plain(text) }?;
    table.insert_all(&reader.words, reader.rows);
    let blank_line_warning = reader.describe_blank_lines();
    Ok(reader.warnings.into_iter().chain(blank_line_warning).collect())
}

struct Reader<'a> {
    options: &'a FileOptions,
    columns: &'a [Column],
    values: Values<'a>,
    words: Vec<Word>,
    rows: usize,
    expects_header: bool,
    /// For each column, the index of its cell in a line.
    cell_indices: Vec<usize>,
    /// The numbers of the blank lines that were read as a tuple.
    blank_lines: Vec<usize>,
    warnings: Vec<FactWarning>,
}

impl Reader<'_> {
    fn plain(&mut self, text: &str) -> Result<(), FactError> {
        let (mut cells, splitter) = (Vec::new(), CellSplitter::new(&self.options.delimiter, self.columns));
        for (line, content) in (1..).zip(split_lines(text)) {
            splitter.split(content, &mut cells);
            self.read_line(line, &cells)?;
        }
        Ok(())
    }

    fn quoted(&mut self, text: &str) -> Result<(), FactError> {
        let mut builder = csv::ReaderBuilder::new();
        builder.delimiter(self.options.delimiter.as_bytes()[0]).has_headers(false).flexible(true);
        let (mut reader, mut record) = (builder.from_reader(text.as_bytes()), csv::StringRecord::new());
        let (mut line, mut end) = (1, 0);
        loop {
            // `reader` skips blank lines, which may be tuples.
            let start = text.len() - text[end..].trim_start_matches(['\r', '\n']).len();
            for _ in split_lines(&text[end..start]) {
                self.read_line(line, &[])?;
                line += 1;
            }
            if !reader.read_record(&mut record).expect("flexible reading of text in memory cannot fail") {
                return Ok(());
            }
            end = reader.position().byte() as usize;
            // It stops between a CR and its LF.
            end += usize::from(text[..end].ends_with('\r') && text[end..].starts_with('\n'));
            let source = &text[start..end];
            // The reader would take all the rest of the file for that one cell.
            if end == text.len()
                && source.matches('"').count() % 2 == 1
                && record.iter().any(|cell| cell.contains('\n'))
            {
                return Err(FactError { line, message: "a quoted cell starts here and never ends".into() });
            }
            self.read_line(line, &record.iter().collect::<Vec<_>>())?;
            line += split_lines(source).count();
        }
    }

    fn read_line(&mut self, line: usize, cells: &[&str]) -> Result<(), FactError> {
        let is_blank = self.is_blank(cells);
        // The header of a relation with no columns is a blank line.
        if self.expects_header && (!is_blank || self.columns.is_empty()) {
            self.expects_header = false;
            match match_header(cells, self.columns) {
                Ok(cell_indices) => self.cell_indices = cell_indices,
                Err(message) => self.warnings.push(FactWarning { line, message }),
            }
            return Ok(());
        }
        let cells = match self.columns {
            _ if !is_blank => cells,
            [] | [Column { kind: Kind::Symbol, .. }] if !self.expects_header => {
                self.blank_lines.push(line);
                &[""]
            }
            _ => return Ok(()),
        };
        self.row(cells).map_err(|message| FactError { line, message })
    }

    /// Whether `cells` hold no value. Spaces are a value, as are several empty cells, if all of the columns are strings.
    fn is_blank(&self, cells: &[&str]) -> bool {
        let is_symbol = |column: &Column| column.kind == Kind::Symbol;
        match self.columns {
            // With `rfc4180`, a blank line has no cell, so one empty cell was written as `""`.
            [column] if is_symbol(column) => {
                cells.iter().all(|cell| cell.is_empty()) && !(self.options.rfc4180 && cells.len() == 1)
            }
            columns => {
                cells.iter().all(|cell| cell.trim_ascii().is_empty())
                    && !(columns.len() > 1 && cells.len() == columns.len() && columns.iter().all(is_symbol))
            }
        }
    }

    fn describe_blank_lines(&self) -> Option<FactWarning> {
        let (&line, others) = self.blank_lines.split_first()?;
        let tuple = if self.columns.is_empty() { "the tuple `()`" } else { "the empty string" };
        let mut message = format!("this blank line is read as {tuple}");
        if let Some(next) = others.first() {
            message += &format!(", like {} from line {next} on", counted(others.len(), "other line"));
        }
        Some(FactWarning { line, message })
    }

    fn row(&mut self, cells: &[&str]) -> Result<(), String> {
        let cells = if cells == ["()"] && self.columns.is_empty() { &[] } else { cells };
        // Spreadsheets leave separators after the last column.
        let surplus = cells.iter().skip(self.columns.len()).rev().take_while(|cell| cell.is_empty()).count();
        let cells = &cells[..cells.len() - surplus];
        if cells.len() != self.columns.len() {
            return Err(self.wrong_width(cells));
        }
        for (&at, column) in self.cell_indices.iter().zip(self.columns) {
            let cell = cells[at];
            let word = self.values.parse(column.kind, cell).map_err(|wanted| {
                let found = printable(&cell.chars().take(60).collect::<String>());
                let advice = match () {
                    () if cell.starts_with('"') => "; for quoted cells, add `rfc4180=true` to the `.input`",
                    () if self.rows == 0
                        && !self.options.headers
                        && cell.starts_with(char::is_alphabetic) =>
                    {
                        "; if this line is a header, add `headers=true` to the `.input`"
                    }
                    () => "",
                };
                format!("column {} (`{}`): expected {wanted}, found `{found}`{advice}", at + 1, column.name)
            })?;
            self.words.push(word);
        }
        self.rows += 1;
        Ok(())
    }

    fn wrong_width(&self, cells: &[&str]) -> String {
        let wanted = self.columns.len();
        let fits = |other: &&str| cells.len() == 1 && cells[0].split(other).count() == wanted;
        let advice = match ["\t", ",", ";", "|", " "].into_iter().find(fits) {
            Some(other) => format!("; to split at {other:?}, add `delimiter={other:?}` to the `.input`"),
            None if cells.iter().any(|cell| cell.starts_with('"')) && !self.options.rfc4180 => {
                "; for quoted cells, add `rfc4180=true` to the `.input`".into()
            }
            None => String::new(),
        };
        format!(
            "expected {} separated by {:?}, found {}{advice}",
            counted(wanted, "column"),
            self.options.delimiter,
            cells.len()
        )
    }
}
