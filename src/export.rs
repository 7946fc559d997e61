//! An analysis with its facts, as files for another engine.

use std::io::{self, Write};

use irlog_engine::export::{to_ascent, to_souffle};
use irlog_engine::program::{FileOptions, Kind};
use irlog_engine::text::{Entities, Listing, Values};
use irlog_engine::{Facts, RelationId, Word};
use irlog_extract::Names;
use rustc_hash::FxHashMap;

use crate::{Analysis, Error, Inputs};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Target {
    Souffle,
    Ascent,
}

pub struct Exported<'a> {
    analysis: &'a Analysis,
    facts: Facts,
    names: DistinctNames<'a>,
    /// The name of the program's file, and its text.
    pub program: (&'static str, String),
    /// The name of each fact file, with its relation.
    pub fact_files: Vec<(String, RelationId)>,
}

impl Analysis {
    /// With no modules, an analysis of IR is exported without facts.
    pub fn export<'a>(&'a self, inputs: &Inputs<'a>, target: Target) -> Result<Exported<'a>, Error> {
        let (facts, names, has_facts) = match self.facts(inputs) {
            Err(Error::NoModule(_)) => {
                let (facts, names) = irlog_extract::extract(&[], self.plan(), &|_| true, 1)?;
                (facts, names, false)
            }
            other => other.map(|(facts, names)| (facts, names, true))?,
        };
        let mut exported = Exported {
            analysis: self,
            facts,
            names: DistinctNames::new(names),
            program: ("", String::new()),
            fact_files: Vec::new(),
        };
        let (file, export) = match target {
            Target::Souffle => {
                ("program.dl", to_souffle(self.plan(), &|relation| exported.options(relation))?)
            }
            Target::Ascent => ("program.rs", to_ascent(self.plan())?),
        };
        exported.program = (file, export.text);
        exported
            .fact_files
            .extend(export.inputs.into_iter().filter(|_| has_facts).map(|(id, name)| (name + ".facts", id)));
        Ok(exported)
    }
}

impl Exported<'_> {
    fn tuples(&self, relation: RelationId) -> impl Iterator<Item = &[Word]> {
        [&self.facts.shared]
            .into_iter()
            .chain(&self.facts.partitions)
            .flat_map(move |part| part.get(relation).iter())
    }

    /// Cells are quoted only where a string has a tab or a line break, or could be taken for a byte order mark.
    fn options(&self, relation: RelationId) -> FileOptions {
        let program = self.analysis.plan().program();
        let strings = program
            .relation(relation)
            .columns
            .iter()
            .enumerate()
            .filter(|(_, column)| column.kind == Kind::Symbol);
        let breaks_a_row = |at: usize| {
            self.tuples(relation)
                .any(|tuple| program.heap().text(tuple[at]).contains(['\t', '\n', '\r', '\u{feff}']))
        };
        FileOptions { rfc4180: strings.map(|(at, _)| at).any(breaks_a_row), ..FileOptions::default() }
    }

    pub fn write_facts(&self, relation: RelationId, out: &mut dyn Write) -> io::Result<()> {
        let program = self.analysis.plan().program();
        let listing = Listing::of_rows(
            self.tuples(relation),
            &program.relation(relation).columns,
            Values { program, entities: &self.names },
        );
        listing.write(&self.options(relation), out)
    }
}

/// Other engines know an entity only by its name, so two that print alike, such as structs of two modules, are numbered.
struct DistinctNames<'m> {
    names: Names<'m>,
    shared: Vec<String>,
}

impl<'m> DistinctNames<'m> {
    fn new(names: Names<'m>) -> Self {
        let mut uses: FxHashMap<String, usize> = FxHashMap::default();
        let distinct = |entity: Word| {
            let name = names.name(entity);
            let count = uses.entry(name.clone()).and_modify(|count| *count += 1).or_insert(1);
            if *count == 1 { name } else { format!("{name} ({count})") }
        };
        let shared =
            names.all().take_while(|&entity| names.function(entity).is_none()).map(distinct).collect();
        Self { names, shared }
    }
}

impl Entities for DistinctNames<'_> {
    fn write_name(&self, entity: Word, out: &mut String) {
        match self.shared.get(entity as usize) {
            Some(name) => out.push_str(name),
            None => self.names.write_name(entity, out),
        }
    }

    fn find(&self, name: &str) -> Option<Word> {
        self.names.find(name)
    }
}
