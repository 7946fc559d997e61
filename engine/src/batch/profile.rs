//! Where an evaluation spent its time.

use std::time::Duration;

/// One rule's share, summed over all threads and partitions.
#[derive(Clone, Debug, Default)]
pub struct RuleProfile {
    pub time: Duration,
    pub tuples: usize,
    pub runs: usize,
    /// The join orders that it ran with.
    pub orders: Vec<OrderProfile>,
}

#[derive(Clone, Debug)]
pub struct OrderProfile {
    /// The positions of the body's literals in order of evaluation, each with the mask of the columns searched.
    pub literals: Vec<(usize, u64)>,
    /// Whether it started from only the new tuples of its first atom.
    pub is_incremental: bool,
    pub time: Duration,
}

impl RuleProfile {
    pub(super) fn record(
        &mut self,
        time: Duration,
        tuples: usize,
        is_incremental: bool,
        literals: &[(usize, u64)],
    ) {
        self.tuples += tuples;
        self.runs += 1;
        self.add_time(time, is_incremental, literals);
    }

    pub(super) fn merge(&mut self, other: RuleProfile) {
        self.tuples += other.tuples;
        self.runs += other.runs;
        other
            .orders
            .iter()
            .for_each(|order| self.add_time(order.time, order.is_incremental, &order.literals));
    }

    fn add_time(&mut self, time: Duration, is_incremental: bool, literals: &[(usize, u64)]) {
        self.time += time;
        match self.orders.iter_mut().find(|it| it.is_incremental == is_incremental && it.literals == literals)
        {
            Some(order) => order.time += time,
            None => self.orders.push(OrderProfile { literals: literals.to_vec(), is_incremental, time }),
        }
    }
}
