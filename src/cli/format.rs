//! Relations on standard output. In every format, a user's text stays text.

use std::io::{self, IsTerminal, Write};

use irlog::engine::program::Kind;
use irlog::engine::text::Listing;
use irlog::engine::{is_terminal_control, printable};
use irlog::{Output, Results};

use super::escape::escape_json;
use super::sarif;

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub enum Format {
    /// Aligned columns under their names
    Table,
    /// Tab-separated; with several relations, each line starts with its relation's name
    Tsv,
    /// One object, with a list of rows for each relation
    Json,
    /// A Graphviz graph, with an edge for each row
    Dot,
    /// The findings alone, in SARIF 2.1.0
    Sarif,
}

impl Default for Format {
    fn default() -> Self {
        if io::stdout().is_terminal() { Self::Table } else { Self::Tsv }
    }
}

impl Format {
    /// Prints `outputs`, which are among the `results`, and the sizes that the rules ask for.
    pub fn write(self, results: &Results<'_>, outputs: &[Output<'_>], out: &mut dyn Write) -> io::Result<()> {
        let sized = &Vec::from_iter(results.outputs().filter(|output| output.relation.prints_size));
        match self {
            Self::Sarif => return sarif::write(&results.checks(), &results.findings(), out),
            Self::Table => {
                outputs.iter().enumerate().try_for_each(|(at, &output)| table(output, at > 0, out))?
            }
            Self::Tsv => outputs.iter().try_for_each(|&output| tsv(output, outputs.len() > 1, out))?,
            Self::Json => return json(outputs, sized, out),
            Self::Dot => dot(outputs, out)?,
        }
        let comment = if self == Self::Dot { "// " } else { "" };
        sized
            .iter()
            .try_for_each(|output| writeln!(out, "{comment}{}\t{}", output.name, output.tuples().count()))
    }
}

/// Calls `visit` with the cells of each row, made safe for a terminal.
fn printable_rows(listing: &Listing<'_>, visit: impl FnMut(&[String]) -> io::Result<()>) -> io::Result<()> {
    visit_rows(listing, printable, visit)
}

fn visit_rows(
    listing: &Listing<'_>,
    escape_cell: impl Fn(&str) -> String,
    mut visit: impl FnMut(&[String]) -> io::Result<()>,
) -> io::Result<()> {
    let (mut cells, mut digits) = (vec![String::new(); listing.columns().len()], itoa::Buffer::new());
    (0..listing.len()).try_for_each(|row| {
        cells
            .iter_mut()
            .enumerate()
            .for_each(|(column, cell)| *cell = escape_cell(listing.cell(row, column, &mut digits)));
        visit(&cells)
    })
}

fn table(output: Output<'_>, follows_another: bool, out: &mut dyn Write) -> io::Result<()> {
    /// One long cell does not push all the others apart.
    const WIDEST: usize = 60;
    let listing = output.listing();
    let header: Vec<String> = listing.columns().iter().map(|column| column.name.clone()).collect();
    let mut widths: Vec<usize> = header.iter().map(|name| name.chars().count()).collect();
    printable_rows(&listing, |cells| {
        widths
            .iter_mut()
            .zip(cells)
            .for_each(|(width, cell)| *width = cell.chars().count().min(WIDEST).max(*width));
        Ok(())
    })?;
    let plural = if listing.len() == 1 { "" } else { "s" };
    writeln!(
        out,
        "{}{} ({} tuple{plural})",
        if follows_another { "\n" } else { "" },
        output.name,
        listing.len()
    )?;
    let mut line = |cells: &[String]| {
        let Some((last, others)) = cells.split_last() else { return Ok(()) };
        others.iter().zip(&widths).try_for_each(|(cell, &width)| write!(out, "{cell:width$}  "))?;
        writeln!(out, "{last}")
    };
    line(&header)?;
    line(&widths.iter().map(|&width| "-".repeat(width)).collect::<Vec<_>>())?;
    printable_rows(&listing, line)
}

fn tsv(output: Output<'_>, names_rows: bool, out: &mut dyn Write) -> io::Result<()> {
    if !names_rows && !io::stdout().is_terminal() {
        return output.listing().write_escaped(out);
    }
    let prefix = if names_rows { format!("{}\t", output.name) } else { String::new() };
    // Bidirectional controls are data to a program that reads the rows. Writing to a terminal escapes them.
    let escape_cell = |cell: &str| {
        let mut escaped = String::with_capacity(cell.len());
        for character in cell.chars() {
            if character.is_control() {
                escaped.extend(character.escape_default())
            } else {
                escaped.push(character)
            }
        }
        escaped
    };
    visit_rows(&output.listing(), escape_cell, |cells| {
        writeln!(out, "{prefix}{}", if cells.is_empty() { "()".into() } else { cells.join("\t") })
    })
}

fn json(outputs: &[Output<'_>], sized: &[Output<'_>], out: &mut dyn Write) -> io::Result<()> {
    let separator = |position: usize| if position == 0 { "" } else { "," };
    write!(out, "{{")?;
    for (at, output) in outputs.iter().enumerate() {
        let listing = output.listing();
        write!(out, "{}\n  \"{}\": [", separator(at), output.name)?;
        for row in 0..listing.len() {
            write!(out, "{}\n    ", separator(row))?;
            json_row(&listing, row, ", ", out)?;
        }
        write!(out, "{}]", if listing.is_empty() { "" } else { "\n  " })?;
    }
    let only_sized = sized.iter().filter(|output| outputs.iter().all(|listed| listed.name != output.name));
    for (at, output) in (outputs.len()..).zip(only_sized) {
        write!(out, "{}\n  \"{}\": {}", separator(at), output.name, output.tuples().count())?;
    }
    writeln!(out, "\n}}")
}

pub fn json_row(listing: &Listing<'_>, row: usize, separator: &str, out: &mut dyn Write) -> io::Result<()> {
    let mut digits = itoa::Buffer::new();
    out.write_all(b"[")?;
    for (at, column) in listing.columns().iter().enumerate() {
        let cell = listing.cell(row, at, &mut digits);
        out.write_all(if at == 0 { b"" } else { separator.as_bytes() })?;
        match column.kind {
            Kind::Number | Kind::Unsigned => out.write_all(cell.as_bytes())?,
            Kind::Float if cell.parse().is_ok_and(f64::is_finite) => out.write_all(cell.as_bytes())?,
            _ if cell.contains(is_terminal_control) => {
                out.write_all(escape_json(&serde_json::to_string(cell)?).as_bytes())?
            }
            _ => serde_json::to_writer(&mut *out, cell)?,
        }
    }
    out.write_all(b"]")
}

pub fn dot_string(text: &str) -> String {
    format!(
        "\"{}\"",
        text.replace('\\', "\\\\").replace('"', "\\\"").replace('&', "&amp;").replace('\n', "\\l")
    )
}

/// An edge leads from a row's first column to the next of the same kind, or else to its second. The rest is its label.
fn dot(outputs: &[Output<'_>], out: &mut dyn Write) -> io::Result<()> {
    writeln!(out, "digraph {{\n  node [shape=box];")?;
    for output in outputs {
        let columns = &output.relation.columns;
        let target = (1..columns.len()).find(|&at| columns[at].kind == columns[0].kind).unwrap_or(1);
        printable_rows(&output.listing(), |cells| {
            let Some(to) = cells.get(target) else {
                return writeln!(out, "  {};", dot_string(cells.first().map_or(output.name, String::as_str)));
            };
            let rest = cells
                .iter()
                .enumerate()
                .filter(|&(at, _)| at != 0 && at != target)
                .map(|(_, cell)| cell.as_str());
            let label: Vec<&str> =
                (outputs.len() > 1).then_some(output.name).into_iter().chain(rest).collect();
            let label = if label.is_empty() {
                String::new()
            } else {
                format!(" [label={}]", dot_string(&label.join(", ")))
            };
            writeln!(out, "  {} -> {}{label};", dot_string(&cells[0]), dot_string(to))
        })?;
    }
    writeln!(out, "}}")
}
