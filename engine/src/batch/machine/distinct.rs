//! The step that drops repeated bindings before a join multiplies them.

use super::Run;
use crate::batch::steps::Register;
use crate::batch::table::Table;

/// After this many bindings, a filter that has dropped under a quarter lets the rest through.
const TRIAL: usize = 1 << 13;

/// Then it starts afresh, which bounds its memory.
const MOST_ROWS: usize = 1 << 20;

#[derive(Default)]
pub(super) struct Filter {
    seen: Option<Table>,
    given: usize,
    kept: usize,
}

impl Run<'_, '_> {
    /// Leaves in `registers` the bindings that are new in this run, and counts them.
    pub(super) fn distinct(&mut self, registers: &[Register], filter: usize, len: usize) -> usize {
        let Filter { given, kept, .. } = self.scratch.filters[filter];
        if given >= TRIAL && 4 * kept > 3 * given {
            return len;
        }
        self.transpose(registers.iter().copied(), len);
        let filter = &mut self.scratch.filters[filter];
        filter.seen.take_if(|seen| seen.rows.len > MOST_ROWS);
        let seen = filter.seen.get_or_insert_with(|| Table::new(registers.len()));
        let first = seen.rows.len;
        seen.insert_batch(&self.scratch.words[..len * registers.len()], len);
        for (column, &register) in registers.iter().enumerate() {
            let new = (first..seen.rows.len).map(|row| seen.rows.word(row, column));
            self.columns[register].iter().zip(new).for_each(|(cell, word)| cell.set(word));
        }
        (filter.given, filter.kept) = (given + len, kept + seen.rows.len - first);
        seen.rows.len - first
    }
}
