//! The files that a program's `.input` directives name.

use std::fs::File;
use std::io::{BufRead, BufReader, Read};
use std::path::{Path, PathBuf};

use irlog_engine::program::{Column, FileOptions, Kind};
use irlog_engine::text::{FactWarning, Values, read_facts};
use irlog_engine::{Plan, RelationId, Table};

use crate::Error;

#[derive(Clone)]
pub(crate) struct FactFile {
    pub relation: RelationId,
    pub path: PathBuf,
    pub options: FileOptions,
}

impl FactFile {
    /// Those that the outputs need.
    pub fn all(plan: &Plan, folder: &Path) -> Vec<Self> {
        let needed = plan.program().relations().filter(|(id, _)| plan.needs(*id));
        let of_relation =
            needed.flat_map(|(id, it)| it.inputs.iter().map(move |options| (id, &it.name, options)));
        let file = |(relation, name, options): (RelationId, &String, &FileOptions)| Self {
            relation,
            path: if options.standard_stream {
                "<stdin>".into()
            } else {
                folder.join(options.input_file(name))
            },
            options: options.clone(),
        };
        of_relation.map(file).collect()
    }

    pub fn read(&self) -> Result<Vec<u8>, Error> {
        let standard_input = || {
            let mut bytes = Vec::new();
            std::io::stdin().read_to_end(&mut bytes).map(|_| bytes)
        };
        let bytes = if self.options.standard_stream { standard_input() } else { std::fs::read(&self.path) };
        bytes.map_err(|cause| Error::Unreadable { path: self.path.clone(), cause })
    }

    /// Whether it starts with the names of its `columns`, and these would be read as a row of strings.
    pub fn has_unmarked_header(&self, columns: &[Column]) -> bool {
        // `a b` is a likely row of `edge(a, b)`.
        let is_telling = columns.iter().any(|column| column.name.len() > 1);
        let takes_any_text = columns.iter().all(|column| column.kind == Kind::Symbol);
        // A pipe can be read only once.
        if self.options.headers || !is_telling || !takes_any_text || !self.path.is_file() {
            return false;
        }
        let lines = File::open(&self.path).into_iter().flat_map(|file| BufReader::new(file).lines());
        lines.map_while(Result::ok).find(|line| !line.trim().is_empty()).is_some_and(|line| {
            let cells = line.split(&self.options.delimiter);
            let cells = cells.map(|cell| cell.trim_matches(['\u{feff}', '"', ' ']).to_lowercase());
            cells.filter(|cell| !cell.is_empty()).eq(columns.iter().map(|column| column.name.to_lowercase()))
        })
    }

    /// Adds the rows in `bytes` to `table`. Returns the warnings, each after its path and line.
    pub fn parse(&self, bytes: &[u8], values: Values<'_>, table: &mut Table) -> Result<Vec<String>, Error> {
        let warnings =
            read_facts(bytes, &self.options, &values.program.relation(self.relation).columns, values, table)
                .map_err(|cause| Error::Facts { path: self.path.clone(), cause })?;
        let format_warning =
            |FactWarning { line, message }| format!("{}:{line}: {message}", self.path.display());
        Ok(warnings.into_iter().map(format_warning).collect())
    }
}
