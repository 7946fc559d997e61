//! Bounds on a program's size, each far above real use. Input past one is refused at once.

/// Brackets, operators and components inside one another.
pub const NESTING: usize = 200;
/// Columns of a relation. A set of columns is one 64-bit mask.
pub const ARITY: usize = 64;
/// Files that include one another.
pub const INCLUDE_DEPTH: usize = 64;
/// Component instances in a program, bases included.
pub const INSTANCES: usize = 10_000;
/// Rules that one clause becomes through its disjunctions, or through `inline` relations.
pub const ALTERNATIVES: usize = 4_096;
/// Atoms, constraints and operators in one rule.
pub const BODY: usize = 1_000;
/// Copies of on-demand relations in a program.
pub const DEMAND_COPIES: usize = 10_000;
/// Tuples in one relation, or in one partition's share of it. A row number has 32 bits.
pub const TUPLES: usize = 1 << 31;
/// Faulty rules after which checking stops. Each may cost a search of all names for a similar one.
pub const FAULTS: usize = 200;
