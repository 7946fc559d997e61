//! The usual subsumption, which keeps the least or the greatest value for each key, done as tuples arrive. A worse one is
//! then never stored.

use super::table::Table;
use crate::builtin::{Comparison, Patterns};
use crate::heap::{Heap, Word};
use crate::program::{Kind, Literal, RelationId, Rule};

pub(super) struct Best {
    pub relation: RelationId,
    column: usize,
    kind: Kind,
    /// Holds of a better value and a worse one.
    is_better: Comparison,
    /// The other columns, numbered.
    keys: Table,
    /// By key: its best value, and the row that has it.
    leaders: Vec<(Word, u32)>,
    scratch: (Vec<Word>, Vec<u32>),
}

impl Best {
    /// For `r(key, worse) <= r(key, better) :- better < worse`, with any columns as the key, and in either direction.
    pub fn of(rule: &Rule) -> Option<Self> {
        let [
            Literal::Positive(worse),
            Literal::Positive(better),
            Literal::Compare { comparison, kind, operands },
        ] = &rule.body[..]
        else {
            return None;
        };
        let column =
            worse.terms.iter().zip(&better.terms).position(|(a, b)| a != b).filter(|_| rule.subsumes)?;
        let mut variables = worse
            .terms
            .iter()
            .chain([&better.terms[column]])
            .map(|it| it.variable())
            .collect::<Option<Vec<_>>>()?;
        variables.sort_by_key(|it| it.index());
        variables.dedup();
        let is_plain = variables.len() == worse.terms.len() + 1
            && worse.terms[column + 1..] == better.terms[column + 1..];
        let left_is_less = match comparison {
            Comparison::Less | Comparison::LessOrEqual => true,
            Comparison::Greater | Comparison::GreaterOrEqual => false,
            _ => return None,
        };
        let (better, worse) = (better.terms[column], worse.terms[column]);
        let better_is_left = [[worse, better], [better, worse]].iter().position(|it| it == operands)? == 1;
        is_plain.then(|| Self {
            relation: rule.head.relation,
            column,
            kind: *kind,
            is_better: if better_is_left == left_is_less { Comparison::Less } else { Comparison::Greater },
            keys: Table::new(rule.head.terms.len() - 1),
            leaders: Vec::new(),
            scratch: Default::default(),
        })
    }

    /// Adds to `table` those of at most a batch of rows that lead, and removes those that they overtake.
    pub fn insert(&mut self, table: &mut Table, words: &[Word], heap: &Heap) {
        let (arity, (keys, numbers)) = (table.arity(), &mut self.scratch);
        keys.clear();
        numbers.clear();
        for row in words.chunks_exact(arity) {
            keys.extend(row.iter().enumerate().filter(|it| it.0 != self.column).map(|it| it.1));
        }
        self.keys.insert_numbered(keys, words.len() / arity, |number| numbers.push(number as u32));
        let patterns = &mut Patterns::default();
        for (row, &number) in words.chunks_exact(arity).zip(&*numbers) {
            let leader = (row[self.column], table.rows.len as u32);
            match self.leaders.get_mut(number as usize) {
                None => self.leaders.push(leader),
                Some(old) if self.is_better.holds(self.kind, leader.0, old.0, heap, patterns) => {
                    table.removed.grow_and_insert(std::mem::replace(old, leader).1 as usize)
                }
                Some(_) => continue,
            }
            table.push_distinct(row);
        }
    }
}
