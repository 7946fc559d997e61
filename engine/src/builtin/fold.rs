//! Aggregates.

use std::cmp::Ordering;

use super::{Operator, float, order};
use crate::heap::{Heap, Word};
use crate::program::Kind;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, serde::Serialize, serde::Deserialize)]
pub enum Fold {
    Count,
    Sum,
    Min,
    Max,
    Mean,
    /// 1 when the body has a solution, otherwise 0. It is how a conjunction is negated.
    Exists,
}

impl Fold {
    pub fn spelling(self) -> &'static str {
        match self {
            Self::Count | Self::Exists => "count",
            Self::Sum => "sum",
            Self::Min => "min",
            Self::Max => "max",
            Self::Mean => "mean",
        }
    }

    /// The kind of the result, when the values are of `kind`.
    pub fn result_kind(self, kind: Kind) -> Kind {
        match self {
            Self::Count | Self::Exists => Kind::Number,
            Self::Mean => Kind::Float,
            _ => kind,
        }
    }

    /// Whether two solutions with the same value count twice.
    pub fn counts_repeats(self) -> bool {
        matches!(self, Self::Count | Self::Sum | Self::Mean)
    }
}

/// An aggregate in progress.
#[derive(Clone, Default)]
pub struct Accumulator {
    count: Word,
    value: Word,
    /// Float addition depends on its order, so the terms are kept and added in sorted order.
    terms: Vec<f64>,
}

impl Accumulator {
    #[inline]
    pub fn add(&mut self, fold: Fold, kind: Kind, value: Word, heap: &Heap) {
        let replaces = |wanted: Ordering| self.count == 0 || order(kind, value, self.value, heap) == wanted;
        match fold {
            Fold::Min if replaces(Ordering::Less) => self.value = value,
            Fold::Max if replaces(Ordering::Greater) => self.value = value,
            Fold::Sum if kind != Kind::Float => self.value = self.value.wrapping_add(value),
            Fold::Sum | Fold::Mean => {
                self.terms.extend(Operator::ToFloat.apply(kind, [value; 3], heap).map(f64::from_bits));
            }
            _ => {}
        }
        self.count += 1;
    }

    /// `None` for the minimum, maximum or mean of nothing.
    pub fn finish(mut self, fold: Fold, kind: Kind) -> Option<Word> {
        self.terms.sort_unstable_by(f64::total_cmp);
        let total: f64 = self.terms.iter().sum();
        match fold {
            Fold::Count => Some(self.count),
            Fold::Exists => Some(self.count.min(1)),
            Fold::Sum => Some(if kind == Kind::Float { float(total) } else { self.value }),
            Fold::Min | Fold::Max => (self.count > 0).then_some(self.value),
            Fold::Mean => (self.count > 0).then(|| float(total / self.count as f64)),
        }
    }
}
