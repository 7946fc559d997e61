//! The operators, comparisons and aggregates of the language, and what each computes.
//!
//! Integer arithmetic wraps. An operation with no result, such as a division by zero, gives `None`,
//! and the rule then derives nothing from that binding: the outcome cannot depend on the order of a join.

mod comparison;
mod conversion;
mod fold;
mod number;
mod operator;
mod pattern;

pub use comparison::{Comparison, Patterns, order};
pub use fold::{Accumulator, Fold};
pub(crate) use number::integer;
pub use number::{float, parse_number, range};
pub(crate) use operator::FUNCTIONS;
pub use operator::Operator;
pub(crate) use pattern::Pattern;
