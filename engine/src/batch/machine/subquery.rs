//! The steps that run a body of their own: aggregates, and negated conjunctions.

use super::{Run, select};
use crate::batch::steps::Subquery;
use crate::batch::table::Table;
use crate::builtin::Accumulator;
use crate::heap::Word;
use crate::monitor::Exhausted;

/// The results of one aggregate so far, by the row number of its inputs.
pub(super) struct Memo {
    inputs: Table,
    results: Vec<Option<Word>>,
}

impl Run<'_, '_> {
    /// It costs about as much as a join, so its results are not remembered.
    pub(super) fn exists(&mut self, subquery: &Subquery, len: usize) -> Result<usize, Exhausted> {
        let columns = self.columns;
        for &(from, to) in &subquery.inputs {
            columns[to].iter().zip(&columns[from][..len]).for_each(|(to, from)| to.set(from.get()));
        }
        columns[subquery.group][..len].iter().zip(0..).for_each(|(cell, number)| cell.set(number));
        columns[subquery.to][..len].iter().for_each(|cell| cell.set(0));
        self.steps(&subquery.steps, len).map(|()| len)
    }

    pub(super) fn aggregate(&mut self, subquery: &Subquery, len: usize) -> Result<usize, Exhausted> {
        let (columns, to) = (self.columns, &self.columns[subquery.to]);
        let fresh = || Memo { inputs: Table::new(subquery.inputs.len()), results: Vec::new() };
        let mut memo = self.memos.aggregates[subquery.memo].take().unwrap_or_else(fresh);
        self.transpose(subquery.inputs.iter().map(|input| input.0), len);
        let (known, mut cells) = (memo.results.len(), to.iter());
        let number = |row: usize| cells.next().expect("a cell for each binding").set(row as Word);
        memo.inputs.insert_numbered(&self.scratch.words[..len * subquery.inputs.len()], len, number);
        let new = memo.inputs.rows.len - known;
        if new > 0 {
            for (group, number) in columns[subquery.group][..new].iter().enumerate() {
                number.set(group as Word);
                let values = memo.inputs.rows.row(known + group);
                subquery
                    .inputs
                    .iter()
                    .zip(values)
                    .for_each(|(input, &value)| columns[input.1][group].set(value));
            }
            self.scratch.accumulators.push(vec![Accumulator::default(); new]);
            let outcome = self.steps(&subquery.steps, new);
            let accumulators = self.scratch.accumulators.pop().expect("just pushed");
            outcome?;
            memo.results.extend(accumulators.into_iter().map(|it| it.finish(subquery.fold, subquery.kind)));
            self.scratch.meter.charge(0, new * (subquery.inputs.len() + 4) * 8)?;
        }
        let passed = select(&mut self.scratch.chosen, len, |index| {
            memo.results[to[index].get() as usize].inspect(|&value| to[index].set(value)).is_some()
        });
        // Inputs that never repeat would otherwise take memory in proportion to the join.
        self.memos.aggregates[subquery.memo] = Some(memo).filter(|memo| memo.results.len() < 1 << 20);
        Ok(passed)
    }
}
