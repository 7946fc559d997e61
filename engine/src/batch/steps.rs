//! What a rule is compiled to: steps over columns of bindings.
//!
//! A step that can multiply its bindings copies the live columns to new ones, so it can resume after each full
//! batch. Any other step works in place.

use crate::builtin::{Comparison, Fold, Operator};
use crate::heap::Word;
use crate::locality::Read;
use crate::program::{Kind, RelationId};

/// The number of a column in the machine's pool.
pub(super) type Register = usize;

pub(super) struct Lookup {
    pub relation: RelationId,
    pub read: Read,
    /// The columns that are searched, and the registers with their values.
    pub mask: u64,
    pub keys: Vec<Register>,
    /// Further columns with given values, which are compared in each row that is found.
    pub checks: Vec<(usize, Register)>,
    /// When both parts are read, and traced: a given entity that decides which of them can have the tuple.
    pub anchor: Option<Register>,
    /// The literal's position in the body, which selects the rows of its first part that a run may see.
    pub window: Option<usize>,
    pub postings: Register,
}

/// `keep` lists the registers to compact when bindings are dropped, and `carry` those to copy, as `(from, to)`.
pub(super) enum Step {
    Constant {
        value: Word,
        to: Register,
    },
    Join {
        lookup: Lookup,
        carry: Vec<(Register, Register)>,
        fetch: Vec<(usize, Register)>,
    },
    /// A last join that may repeat itself.
    Union(Union),
    Test {
        lookup: Lookup,
        wanted: bool,
        keep: Vec<Register>,
    },
    Compare {
        comparison: Comparison,
        kind: Kind,
        operands: [Register; 2],
        keep: Vec<Register>,
    },
    Apply {
        operator: Operator,
        kind: Kind,
        operands: [Register; 3],
        to: Register,
        keep: Vec<Register>,
    },
    Pack {
        fields: Vec<Register>,
        to: Register,
        /// One that is only searched for need not be made: if it is new, no table has it.
        creates: bool,
    },
    Unpack {
        record: Register,
        length: usize,
        fetch: Vec<(usize, Register)>,
        keep: Vec<Register>,
    },
    Range {
        kind: Kind,
        bounds: Vec<Register>,
        to: Register,
        carry: Vec<(Register, Register)>,
    },
    Aggregate(Subquery),
    /// Drops bindings that an earlier one repeats, where a variable has been left behind.
    Distinct {
        registers: Vec<Register>,
        filter: usize,
    },
    /// Two atoms give the same variable, and for each binding the one with fewer values goes first. That bounds the work
    /// of a cyclic rule on skewed data, as a worst-case optimal join does.
    Fork(Box<[Way; 2]>),
    /// Ends a subquery.
    Accumulate {
        fold: Fold,
        kind: Kind,
        group: Register,
        value: Register,
    },
    /// Ends a subquery that only asks whether there is a solution.
    Witness {
        group: Register,
        found: Register,
    },
    Emit(Vec<Register>),
}

/// A join of one whole table that fetches one column, and leaves a key behind.
pub(super) struct Union {
    pub lookup: Lookup,
    pub carry: Vec<(Register, Register)>,
    pub fetch: (usize, Register),
    pub state: usize,
}

/// One order of the rest of a rule.
pub(super) struct Way {
    /// The search that its `steps` begin with.
    pub lookup: Lookup,
    pub carry: Vec<(Register, Register)>,
    pub steps: Vec<Step>,
}

/// Runs `steps` once for each combination of inputs that has not been seen before.
pub(super) struct Subquery {
    pub fold: Fold,
    pub kind: Kind,
    pub memo: usize,
    pub inputs: Vec<(Register, Register)>,
    /// Numbers the new combinations, inside `steps`.
    pub group: Register,
    pub steps: Vec<Step>,
    pub to: Register,
    pub keep: Vec<Register>,
}

#[derive(Default)]
pub(super) struct Pipeline {
    pub steps: Vec<Step>,
    pub registers: usize,
    pub memos: usize,
    pub filters: usize,
    pub unions: usize,
    /// The searches on tables that may still grow.
    pub searches: Vec<(RelationId, u64)>,
    /// The positions of the body's literals in order of evaluation, each with the columns that it is searched by.
    pub order: Vec<(usize, u64)>,
    /// The same positions, each with the bindings to expect after it from whole tables. Empty if it is a short rule.
    pub expected: Vec<(usize, f64)>,
}

impl Pipeline {
    /// The bindings to expect in all, if the atom at `position` sees only that `share` of its rows.
    pub fn work(&self, position: usize, share: f64) -> f64 {
        let first = self.expected.iter().position(|it| it.0 == position).unwrap_or(0);
        // Those of a union are mostly never made.
        let counted = self.expected.len().saturating_sub(self.unions.min(1));
        (0..counted).zip(&self.expected).map(|(at, it)| if at < first { it.1 } else { it.1 * share }).sum()
    }
}
