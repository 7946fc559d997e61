//! Evaluates a recursion a few values at a time, if it never changes one of its columns: `x` in `path(x, z) :- path(x, y), ...`.
//!
//! The pieces are independent. So each stays in cache, threads share them with no exchange, and the sets that keep tuples
//! distinct last only as long as a piece does.

use std::sync::Mutex;

use super::fixpoint::{Extent, Pipelines, Worker};
use super::table::Table;
use super::tables::Others;
use super::{Options, Part, RuleProfile, share};
use crate::heap::Word;
use crate::monitor::Stopped;
use crate::plan::{Plan, Stratum};
use crate::program::{RelationId, Rule};

/// A piece of about this many tuples fits the second cache, with its set.
const PIECE: usize = 1 << 15;

pub(super) struct Pivot {
    relation: RelationId,
    column: usize,
    /// The rules that do not read the relation, and those that do.
    pub start: Stratum,
    steps: Stratum,
}

impl Pivot {
    pub fn of(plan: &Plan, stratum: &Stratum) -> Option<Self> {
        let &[relation] = &stratum.relations[..] else { return None };
        let is_step = |&rule: &usize| plan.reads(rule).any(|it| it.0 == relation);
        let (steps, start): (Vec<usize>, Vec<usize>) = stratum.rules.iter().copied().partition(is_step);
        let keeps = |rule: &Rule, column: usize| {
            let own = rule.head.terms[column];
            own.variable().is_some()
                && rule.atoms().iter().all(|it| it.0.relation != relation || it.0.terms[column] == own)
        };
        let mut columns = 0..plan.program.relation(relation).columns.len();
        let column = columns.find(|&column| {
            !steps.is_empty() && steps.iter().all(|&it| keeps(&plan.program.rules[it], column))
        })?;
        let [start, steps] = [start, steps].map(|rules| Stratum { rules, ..stratum.clone() });
        Some(Self { relation, column, start, steps })
    }

    /// `whole` has what the rules of `start` derive, and gets the rest. Returns a profile for each thread.
    pub fn finish(
        &self,
        plan: &Plan,
        options: &Options<'_>,
        whole: &mut [Table],
    ) -> Result<Vec<Vec<RuleProfile>>, Stopped> {
        let (at, arity) = (self.relation.index(), whole[self.relation.index()].arity());
        let first = std::mem::replace(&mut whole[at], Table::new(arity));
        let mut seeds: Vec<&[Word]> = first.iter().collect();
        seeds.sort_unstable_by_key(|row| row[self.column]);
        let (left, all) = (Mutex::new(&seeds[..]), Mutex::new(Table::new(arity)));
        let take = |count: usize| {
            let mut left = left.lock().expect("taking does not panic");
            let last = left.get(count.min(left.len()).checked_sub(1)?)?[self.column];
            let end = left.partition_point(|row| row[self.column] <= last);
            left.split_off(..end)
        };
        let work = |_: &mut dyn Iterator<Item = ()>| {
            let (mut worker, Part(mut own)) =
                (Worker::new(plan, options, Extent::Piece, Pipelines::default()), Part::new(plan));
            let mut count = 1;
            while let Some(piece) = take(count) {
                piece.iter().for_each(|row| own[at].push_distinct(row));
                let outcome = worker.evaluate(&self.steps, &mut own, Others { shared: &[], whole });
                let mut all = all.lock().expect("appending does not panic");
                let tuples = all.rows.len + own[at].rows.len;
                let too_many =
                    (tuples > crate::limits::TUPLES).then_some(Stopped { rule: self.steps.rules[0], tuples });
                if let Some(stopped) = outcome.err().or(too_many) {
                    take(usize::MAX);
                    return Err(Stopped { tuples, ..stopped });
                }
                all.absorb(&own[at], true);
                count = (piece.len() * PIECE / own[at].rows.len).clamp(1, 4 * piece.len());
                own[at].clear();
            }
            Ok(worker.profile)
        };
        let profiles = share(vec![(); options.threads.min(seeds.len())], options.threads, work);
        whole[at] = all.into_inner().expect("appending does not panic");
        profiles.into_iter().collect()
    }
}
