//! What a pass says that it did, and declined to do.

use std::fmt;

use irlog_engine::RelationId;
use irlog_engine::text::Entities;
use irlog_passes::Decisions;

use crate::Results;
use crate::findings::location_of;

#[derive(Clone, Debug)]
pub struct Remark {
    pub pass: String,
    /// "done" or "declined"
    pub outcome: String,
    pub message: String,
    /// Its name before the pass ran.
    pub subject: String,
    /// `file:line:column`, if there is debug info.
    pub location: Option<String>,
}

impl fmt::Display for Remark {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.location.iter().try_for_each(|location| write!(out, "{location}: "))?;
        write!(out, "{}: {}: {}: {}", self.pass, self.outcome, self.subject, self.message)
    }
}

/// In the order of the IR. Nothing is said of the inside of a spared function, nor said to be done to one.
pub(super) fn all(
    pass: &str,
    relation: RelationId,
    results: &Results<'_>,
    decisions: &Decisions<'_>,
) -> Vec<Remark> {
    let (names, heap) = (results.names(), results.plan.program().heap());
    let is_shown = |row: &&[u64]| match names.function(row[0]) {
        Some(function) => !decisions.spares(function),
        None => !decisions.spares(row[0]) || heap.text(row[1]) == "declined",
    };
    let mut rows: Vec<&[u64]> = results.database().table(relation).iter().filter(is_shown).collect();
    rows.sort_by_cached_key(|row| (names.rank(row[0]), heap.text(row[1]), heap.text(row[2])));
    let remark = |row: &[u64]| Remark {
        pass: pass.into(),
        outcome: heap.text(row[1]).into(),
        message: heap.text(row[2]).into(),
        subject: names.name(row[0]),
        location: location_of(row[0], names).map(|at| at.to_string()),
    };
    rows.into_iter().map(remark).collect()
}
