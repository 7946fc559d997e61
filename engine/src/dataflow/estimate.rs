//! Guesses sizes for the join orders of a dataflow. They are chosen once, before any derived tuple exists, and have to
//! suit inputs that may start empty.

use std::collections::BTreeSet;

use crate::batch::Table;
use crate::binding::columns;
use crate::order::Statistics;
use crate::plan::Stratum;
use crate::program::{Atom, Dependence, Kind, Program, RelationId, Role};

/// An input with fewer rows says little about what it will become.
const TELLING_ROWS: usize = 1000;

pub(super) struct Estimates<'a> {
    pub program: &'a Program,
    tables: &'a [Table],
    derived: &'a BTreeSet<RelationId>,
    /// By relation.
    rows: Vec<f64>,
}

impl<'a> Estimates<'a> {
    pub fn new(program: &'a Program, tables: &'a [Table], derived: &'a BTreeSet<RelationId>) -> Self {
        let rows = tables.iter().map(|table| table.len().max(TELLING_ROWS) as f64).collect();
        Self { program, tables, derived, rows }
    }

    /// Takes the relations of `stratum` to be as large as the largest that their rules read.
    pub fn add(&mut self, stratum: &Stratum) {
        let atoms = stratum.rules.iter().flat_map(|&rule| self.program.rules[rule].atoms());
        let read = atoms.filter(|(atom, how)| {
            *how == Dependence::Positive && !stratum.relations.contains(&atom.relation)
        });
        let largest = read.map(|(atom, _)| self.rows[atom.relation.index()]).fold(0.0, f64::max);
        for &relation in &stratum.relations {
            let is_demand = matches!(self.program.relation(relation).role, Role::DemandFor(_));
            // Demand exists to restrict a rule, so it has to come first.
            self.rows[relation.index()] =
                (largest + stratum.rules.len() as f64) / if is_demand { 100.0 } else { 1.0 };
        }
    }
}

impl Statistics for Estimates<'_> {
    fn rows(&self, atom: &Atom) -> f64 {
        self.rows[atom.relation.index()].max(1.0)
    }

    fn fan_out(&self, atom: &Atom, mask: u64) -> f64 {
        let table = &self.tables[atom.relation.index()];
        if !self.derived.contains(&atom.relation) && table.len() >= TELLING_ROWS {
            return table.fan_out(mask);
        }
        // The power of the size that is left once a column is given. A first column is usually a key, and so are entities.
        let left = |column: usize| match self.program.relation(atom.relation).columns[column].kind {
            _ if atom.terms[column].variable().is_none() => 0.8,
            _ if column == 0 => 0.1,
            Kind::Entity | Kind::Compound(_) => 0.25,
            _ => 0.6,
        };
        self.rows(atom).powf(columns(mask).map(left).product())
    }
}
