//! Comparisons, and tests on strings.

use std::cmp::Ordering;

use rustc_hash::FxHashMap;

use super::Pattern;
use crate::heap::{Heap, Word};
use crate::program::Kind;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, serde::Serialize, serde::Deserialize)]
pub enum Comparison {
    Equal,
    NotEqual,
    Less,
    LessOrEqual,
    Greater,
    GreaterOrEqual,
    Matches,
    DoesNotMatch,
    Contains,
    DoesNotContain,
}

impl Comparison {
    pub fn spelling(self) -> &'static str {
        match self {
            Self::Equal => "=",
            Self::NotEqual => "!=",
            Self::Less => "<",
            Self::LessOrEqual => "<=",
            Self::Greater => ">",
            Self::GreaterOrEqual => ">=",
            Self::Matches => "match",
            Self::DoesNotMatch => "!match",
            Self::Contains => "contains",
            Self::DoesNotContain => "!contains",
        }
    }

    pub fn is_on_text(self) -> bool {
        matches!(self, Self::Matches | Self::DoesNotMatch | Self::Contains | Self::DoesNotContain)
    }

    pub fn negated(self) -> Self {
        match self {
            Self::Equal => Self::NotEqual,
            Self::NotEqual => Self::Equal,
            Self::Less => Self::GreaterOrEqual,
            Self::LessOrEqual => Self::Greater,
            Self::Greater => Self::LessOrEqual,
            Self::GreaterOrEqual => Self::Less,
            Self::Matches => Self::DoesNotMatch,
            Self::DoesNotMatch => Self::Matches,
            Self::Contains => Self::DoesNotContain,
            Self::DoesNotContain => Self::Contains,
        }
    }

    #[inline(always)]
    pub fn holds(self, kind: Kind, a: Word, b: Word, heap: &Heap, patterns: &mut Patterns) -> bool {
        match self {
            Self::Equal => a == b,
            Self::NotEqual => a != b,
            Self::Less => order(kind, a, b, heap).is_lt(),
            Self::LessOrEqual => order(kind, a, b, heap).is_le(),
            Self::Greater => order(kind, a, b, heap).is_gt(),
            Self::GreaterOrEqual => order(kind, a, b, heap).is_ge(),
            Self::Matches => patterns.matches(a, b, heap) == Some(true),
            Self::DoesNotMatch => patterns.matches(a, b, heap) == Some(false),
            Self::Contains => heap.text(b).contains(heap.text(a)),
            Self::DoesNotContain => !heap.text(b).contains(heap.text(a)),
        }
    }
}

/// A total order on the values of `kind`. NaN is the greatest float.
#[inline(always)]
pub fn order(kind: Kind, a: Word, b: Word, heap: &Heap) -> Ordering {
    match kind {
        Kind::Number => (a as i64).cmp(&(b as i64)),
        Kind::Float => f64::from_bits(a).total_cmp(&f64::from_bits(b)),
        Kind::Symbol => heap.text(a).cmp(heap.text(b)),
        _ => a.cmp(&b),
    }
}

/// Compiled regular expressions, by the symbol of their text.
#[derive(Default)]
pub struct Patterns(FxHashMap<Word, Option<Pattern>>);

impl Patterns {
    /// `None` when the pattern is not a regular expression.
    fn matches(&mut self, pattern: Word, text: Word, heap: &Heap) -> Option<bool> {
        let regex = self.0.entry(pattern).or_insert_with(|| Pattern::new(heap.text(pattern)).ok());
        regex.as_ref()?.is_match(heap.text(text))
    }
}
