//! A relation's tuples in a fixed order, as cells of text.
//!
//! Numbers sort by value, entities by rank, and strings and records by their text, so the order does not depend on
//! which thread derived what, or on how ids were handed out.

use std::io::{self, Write};

use rayon::slice::ParallelSliceMut;
use rustc_hash::FxHashMap;

use super::quoted;
use super::split::CellSplitter;
use super::value::Values;
use crate::batch::Table;
use crate::diagnostic::printable;
use crate::heap::Word;
use crate::program::{Column, FileOptions, Kind};

pub struct Listing<'a> {
    columns: &'a [Column],
    /// One key for each cell, row after row. Keys sort as their values should.
    keys: Vec<Word>,
    len: usize,
    /// For each column that is not an integer, its distinct values in order. A key is a position there.
    texts: Vec<Texts>,
}

#[derive(Default)]
struct Texts {
    all: String,
    spans: Vec<(usize, usize)>,
}

const SIGN: Word = 1 << 63;

impl<'a> Listing<'a> {
    pub fn new(table: &Table, columns: &'a [Column], values: Values<'_>) -> Self {
        Self::of_rows(table.iter(), columns, values)
    }

    pub fn of_rows<'r>(
        rows: impl Iterator<Item = &'r [Word]>,
        columns: &'a [Column],
        values: Values<'_>,
    ) -> Self {
        let (mut keys, arity) = (Vec::new(), columns.len());
        let len = rows.map(|row| keys.extend_from_slice(row)).count();
        let texts = columns
            .iter()
            .enumerate()
            .map(|(at, column)| to_keys(&mut keys, at, arity, column.kind, values))
            .collect();
        match arity {
            0 => {}
            1 => sort(&mut keys),
            2 => sort(keys.as_chunks_mut::<2>().0),
            3 => sort(keys.as_chunks_mut::<3>().0),
            _ => {
                let mut rows: Vec<&[Word]> = keys.chunks(arity).collect();
                sort(&mut rows);
                keys = rows.concat();
            }
        }
        Self { columns, keys, len, texts }
    }

    pub fn columns(&self) -> &'a [Column] {
        self.columns
    }

    pub fn len(&self) -> usize {
        self.len
    }

    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    #[inline]
    pub fn cell<'c>(&'c self, row: usize, column: usize, digits: &'c mut itoa::Buffer) -> &'c str {
        let key = self.keys[row * self.columns.len() + column];
        match self.columns[column].kind {
            Kind::Number => digits.format((key ^ SIGN) as i64),
            Kind::Unsigned => digits.format(key),
            _ => self.texts[column].get(self.texts[column].spans[key as usize]),
        }
    }

    /// Every cell as a string of its own.
    pub fn rows(&self) -> Vec<Vec<String>> {
        let mut digits = itoa::Buffer::new();
        let row = |row| {
            (0..self.columns.len()).map(|column| self.cell(row, column, &mut digits).to_owned()).collect()
        };
        (0..self.len).map(row).collect()
    }

    /// Writes a fact file that reads back, with the same `options`, as the same tuples. If that needs `rfc4180`, it writes
    /// nothing and fails with [`io::ErrorKind::InvalidData`].
    pub fn write(&self, options: &FileOptions, out: &mut dyn Write) -> io::Result<()> {
        if options.rfc4180 && !self.columns.is_empty() {
            return self.write_quoted(options, out);
        }
        let Some((row, column, cause)) = self.find_unreadable_cell(options) else {
            return self.write_plain(options, |_| false, out);
        };
        let value = String::from_iter(self.cell(row, column, &mut itoa::Buffer::new()).chars().take(60));
        let message = format!(
            "the value {} in column `{}` {cause}, so it would not be read back; add `rfc4180=true` to the `.output`",
            printable(&quoted(&value)),
            self.columns[column].name
        );
        Err(io::Error::new(io::ErrorKind::InvalidData, message))
    }

    /// Writes a line of tab-separated cells for each row, for display. A tab or a line break is written as its escape.
    pub fn write_escaped(&self, out: &mut dyn Write) -> io::Result<()> {
        self.write_plain(&FileOptions::default(), |character| matches!(character, '\t' | '\n' | '\r'), out)
    }

    /// Whether the file would start with U+FEFF, which a reader drops as a byte order mark.
    fn starts_with_bom(&self, options: &FileOptions) -> bool {
        let has_first_cell = !options.headers && !self.is_empty() && !self.columns.is_empty();
        has_first_cell && self.cell(0, 0, &mut itoa::Buffer::new()).starts_with('\u{feff}')
    }

    /// The row and column of a cell that needs quotes, with the cause.
    fn find_unreadable_cell(&self, options: &FileOptions) -> Option<(usize, usize, String)> {
        if self.starts_with_bom(options) {
            return Some((0, 0, "starts with a byte order mark".into()));
        }
        let (delimiter, mut digits) = (options.delimiter.as_str(), itoa::Buffer::new());
        let splitter = CellSplitter::new(delimiter, self.columns);
        let is_special = |character: char| matches!(character, '\n' | '\r') || delimiter.contains(character);
        // `texts` leaves out the integers.
        let has_special = "-0123456789".contains(is_special)
            || self.texts.iter().any(|texts| texts.all.contains(is_special));
        if !has_special && !splitter.skips_brackets() {
            return None;
        }
        let mut line = String::new();
        (0..self.len).find_map(|row| {
            line.clear();
            for column in 0..self.columns.len() {
                line.extend([if column == 0 { "" } else { delimiter }, self.cell(row, column, &mut digits)]);
            }
            let mut read_back = Vec::with_capacity(self.columns.len());
            splitter.split(&line, &mut read_back);
            (0..self.columns.len()).find_map(|column| {
                let cell = self.cell(row, column, &mut digits);
                let is_joined_by_break = column > 0 && delimiter.contains(['\n', '\r']);
                let cause = if cell.contains(['\n', '\r']) {
                    "contains a line break".into()
                } else if is_joined_by_break || read_back.get(column) != Some(&cell) {
                    format!("conflicts with the delimiter {delimiter:?}")
                } else {
                    return None;
                };
                Some((row, column, cause))
            })
        })
    }

    fn write_quoted(&self, options: &FileOptions, out: &mut dyn Write) -> io::Result<()> {
        let quote_style =
            if self.starts_with_bom(options) { csv::QuoteStyle::Always } else { csv::QuoteStyle::Necessary };
        let mut writer = csv::WriterBuilder::new()
            .delimiter(options.delimiter.as_bytes()[0])
            .quote_style(quote_style)
            .from_writer(out);
        if options.headers {
            writer.write_record(self.columns.iter().map(|column| &column.name))?;
        }
        let mut digits = itoa::Buffer::new();
        for row in 0..self.len {
            (0..self.columns.len())
                .try_for_each(|column| writer.write_field(self.cell(row, column, &mut digits)))?;
            writer.write_record(None::<&str>)?;
        }
        writer.flush()
    }

    fn write_plain(
        &self,
        options: &FileOptions,
        is_escaped: impl Fn(char) -> bool + Copy,
        out: &mut dyn Write,
    ) -> io::Result<()> {
        let mut digits = itoa::Buffer::new();
        let needs_escapes: Vec<bool> =
            self.texts.iter().map(|texts| texts.all.contains(is_escaped)).collect();
        let mut buffer = if options.headers {
            Vec::from_iter(self.columns.iter().map(|column| column.name.as_str())).join(&options.delimiter)
                + "\n"
        } else {
            String::new()
        };
        for row in 0..self.len {
            for (column, &needs_escapes) in needs_escapes.iter().enumerate() {
                buffer.push_str(if column == 0 { "" } else { &options.delimiter });
                let cell = self.cell(row, column, &mut digits);
                match needs_escapes {
                    true => cell.chars().for_each(|it| {
                        if is_escaped(it) { buffer.extend(it.escape_default()) } else { buffer.push(it) }
                    }),
                    false => buffer.push_str(cell),
                }
            }
            buffer.push_str(if self.columns.is_empty() { "()\n" } else { "\n" });
            if buffer.len() > 1 << 16 {
                out.write_all(buffer.as_bytes())?;
                buffer.clear();
            }
        }
        out.write_all(buffer.as_bytes())
    }
}

impl Texts {
    fn get(&self, (start, end): (usize, usize)) -> &str {
        &self.all[start..end]
    }
}

fn sort<T: Ord + Send>(rows: &mut [T]) {
    if rows.len() > 1 << 17 { rows.par_sort_unstable() } else { rows.sort_unstable() }
}

/// Replaces the values of one column with their keys.
fn to_keys(words: &mut [Word], column: usize, arity: usize, kind: Kind, values: Values<'_>) -> Texts {
    let mut texts = Texts::default();
    if matches!(kind, Kind::Number | Kind::Unsigned) {
        let flip = if kind == Kind::Number { SIGN } else { 0 };
        words.iter_mut().skip(column).step_by(arity).for_each(|word| *word ^= flip);
        return texts;
    }
    let (mut numbers, mut distinct) = (FxHashMap::<Word, usize>::default(), Vec::new());
    for word in words.iter_mut().skip(column).step_by(arity) {
        *word = *numbers.entry(*word).or_insert_with(|| {
            let start = texts.all.len();
            values.write(kind, *word, &mut texts.all);
            let rank = match kind {
                Kind::Entity => values.entities.rank(*word),
                Kind::Float => *word,
                _ => 0,
            };
            distinct.push((rank, (start, texts.all.len()), distinct.len()));
            distinct.len() - 1
        }) as Word;
    }
    let order = |a: &(Word, _, _), b: &(Word, _, _)| {
        crate::builtin::order(
            if kind == Kind::Float { kind } else { Kind::Unsigned },
            a.0,
            b.0,
            values.program.heap(),
        )
        .then_with(|| texts.get(a.1).cmp(texts.get(b.1)))
    };
    distinct.sort_unstable_by(order);
    let (mut ranks, mut first) = (vec![0; distinct.len()], 0);
    // Values that print alike share a key, so that the later columns decide.
    for alike in distinct.chunk_by(|a, b| order(a, b).is_eq()) {
        alike.iter().for_each(|value| ranks[value.2] = first);
        first += alike.len() as Word;
    }
    words.iter_mut().skip(column).step_by(arity).for_each(|word| *word = ranks[*word as usize]);
    texts.spans = distinct.into_iter().map(|value| value.1).collect();
    texts
}
