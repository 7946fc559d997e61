//! A session's own input facts: those from files, and those that it is told to insert and remove.

use std::collections::BTreeMap;
use std::io::ErrorKind;
use std::path::Path;
use std::sync::Once;

use irlog_engine::program::{Column, Kind};
use irlog_engine::text::Values;
use irlog_engine::{Database, Delta, Plan, Program, RelationId, Table, Updates, Word};
use irlog_extract::Names;

use super::keys::Keys;
use crate::Error;
use crate::analysis::find_relation;
use crate::fact_files::FactFile;

/// A tuple of an `.input` relation. A cell is spelled as in a fact file, and an entity may also be a key.
#[derive(Clone, Debug)]
pub struct Fact {
    pub relation: String,
    pub cells: Vec<String>,
}

impl Fact {
    pub fn new(relation: &str, cells: impl IntoIterator<Item = impl ToString>) -> Self {
        Self { relation: relation.into(), cells: cells.into_iter().map(|cell| cell.to_string()).collect() }
    }

    /// Adds it to `delta`, unless no output depends on it.
    pub(super) fn add_to(
        &self,
        delta: &mut Delta,
        difference: i32,
        plan: &Plan,
        names: &Names<'_>,
    ) -> Result<(), Error> {
        let (program, name) = (plan.program(), &self.relation);
        let wrong = |fault: String| Error::Request(format!("{name}({}): {fault}", self.cells.join(", ")));
        find_relation(program, name)?;
        let input = program.relations().find(|(_, it)| it.name == *name && !it.inputs.is_empty());
        let (id, relation) = input.ok_or_else(|| wrong(format!("`{name}` is not an `.input`")))?;
        if relation.columns.len() != self.cells.len() {
            return Err(wrong(format!("`{name}` has {} columns", relation.columns.len())));
        }
        let values = Values { program, entities: &Keys(Some(names)) };
        let parse = |(cell, column): (&String, &Column)| {
            let word = values.parse(column.kind, cell);
            word.map_err(|wanted| wrong(format!("expected {wanted} for `{}`", column.name)))
        };
        let row: Vec<Word> = self.cells.iter().zip(&relation.columns).map(parse).collect::<Result<_, _>>()?;
        plan.needs(id).then(|| delta.entry(id).or_default().push(&row, difference));
        Ok(())
    }
}

/// The fact files as they were read. A name in one means what it would in a fresh run, so it is looked up again whenever
/// the IR changes.
pub(crate) struct Files {
    /// With `None` for one that is missing.
    pub all: Vec<(FactFile, Option<Vec<u8>>)>,
    warning_handler: Option<fn(&str)>,
    /// The same bytes are parsed many times, and their warnings are reported once.
    warned: Once,
}

pub(super) type Tables = BTreeMap<RelationId, Table>;

impl Files {
    pub fn new(warning_handler: Option<fn(&str)>) -> Self {
        Self { all: Vec::new(), warning_handler, warned: Once::new() }
    }

    /// The current contents of the files, with the same warning handler.
    pub fn read(&self, plan: &Plan, fact_directory: &Path, may_be_missing: bool) -> Result<Self, Error> {
        let read = |file: FactFile| match file.read() {
            Err(Error::Unreadable { cause, .. }) if may_be_missing && cause.kind() == ErrorKind::NotFound => {
                Ok((file, None))
            }
            bytes => Ok((file, Some(bytes?))),
        };
        let all = FactFile::all(plan, fact_directory).into_iter().map(read).collect::<Result<_, Error>>()?;
        Ok(Self { all, ..Self::new(self.warning_handler) })
    }

    /// With `only_entities`, just the relations that can mention the IR.
    pub fn parse(&self, program: &Program, names: &Names<'_>, only_entities: bool) -> Result<Tables, Error> {
        let (mut tables, mut warnings) = (Tables::new(), Vec::new());
        for (file, bytes) in &self.all {
            let columns = &program.relation(file.relation).columns;
            if !only_entities || has_entities(program, columns) {
                let table = tables.entry(file.relation).or_insert_with(|| Table::new(columns.len()));
                if let Some(bytes) = bytes {
                    warnings.extend(file.parse(bytes, Values { program, entities: names }, table)?);
                }
            }
        }
        if let Some(handler) = self.warning_handler {
            self.warned.call_once(|| warnings.iter().for_each(|warning| handler(warning)));
        }
        Ok(tables)
    }
}

/// Adds to `delta` what turns `old` into `new`. A relation that `old` lacks was empty.
pub(super) fn add_difference(delta: &mut Delta, old: &Tables, new: &Tables) {
    for (&relation, new) in new {
        delta.insert(relation, Updates::between(old.get(&relation).unwrap_or(&Table::new(new.arity())), new));
    }
}

/// Adds to `delta` the removal of each fact that mentions an entity that is gone.
pub(super) fn drop_orphans(delta: &mut Delta, plan: &Plan, database: &Database, names: &Names<'_>) {
    let program = plan.program();
    let inputs =
        program.relations().filter(|(_, it)| !it.inputs.is_empty() && has_entities(program, &it.columns));
    for (id, relation) in inputs {
        let is_orphan =
            |row: &&[Word]| program.entities(&relation.columns, row).any(|entity| !names.exists(entity));
        database
            .table(id)
            .iter()
            .filter(is_orphan)
            .for_each(|row| delta.entry(id).or_default().push(row, -1));
    }
}

fn has_entities(program: &Program, columns: &[Column]) -> bool {
    let (mut todo, mut seen): (Vec<&Column>, _) = (columns.iter().collect(), Vec::new());
    while let Some(column) = todo.pop() {
        match column.kind {
            Kind::Entity => return true,
            Kind::Compound(id) if !seen.contains(&id) => {
                seen.push(id);
                todo.extend(
                    program.compounds()[id as usize].branches.iter().flat_map(|branch| &branch.fields),
                );
            }
            _ => {}
        }
    }
    false
}
