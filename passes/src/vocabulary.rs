//! The edit relations of `rules/edits.dl`, and the rewrite that each tuple stands for.

use irlog_engine::{Heap, Word};
use irlog_extract::Names;
use irlog_llvm::{Replacement, Rewrite};

pub(crate) struct Verb {
    pub relation: &'static str,
    /// Two edits of one group conflict if they differ, but not in their first `key` columns.
    pub group: &'static str,
    pub key: usize,
    pub read: for<'m, 't> fn(&Row<'m, 't, '_>) -> Option<Rewrite<'m, 't>>,
}

const fn verb(
    relation: &'static str,
    key: usize,
    read: for<'m, 't> fn(&Row<'m, 't, '_>) -> Option<Rewrite<'m, 't>>,
) -> Verb {
    Verb { relation, group: relation, key, read }
}

pub(crate) const VERBS: [Verb; 14] = [
    verb("replace_use", 2, |row| {
        Some(Rewrite::ReplaceUse { position: row.number(1), new: row.potential(2)? })
    }),
    verb("replace_uses", 1, |row| Some(Rewrite::ReplaceUses { new: row.potential(1)? })),
    Verb {
        group: "replace_uses",
        ..verb("rebuild", 1, |row| Some(Rewrite::Rebuild { model: row.names.value(row.words[1])? }))
    },
    verb("erase", 1, |_| Some(Rewrite::Erase)),
    verb("retype_pointer", 1, |row| Some(Rewrite::Retype { space: row.number(1) })),
    verb("retype_operand", 2, |row| Some(Rewrite::Narrow { position: row.number(1), space: row.number(2) })),
    verb("fold_branch", 1, |row| Some(Rewrite::FoldBranch { target: row.names.value(row.words[1])? })),
    Verb { group: "fold_branch", ..verb("make_unreachable", 1, |_| Some(Rewrite::MakeUnreachable)) },
    verb("set_metadata", 2, |row| Some(Rewrite::SetMetadata { kind: row.text(1), node: row.text(2) })),
    verb("set_attribute", 3, |row| {
        Some(Rewrite::SetAttribute { position: row.number(1), text: row.text(2) })
    }),
    Verb {
        group: "set_attribute",
        ..verb("remove_attribute", 3, |row| {
            Some(Rewrite::RemoveAttribute { position: row.number(1), name: row.text(2) })
        })
    },
    verb("return_instead", 1, |row| Some(Rewrite::ReturnInstead { order: row.number(1) })),
    verb("clone_callee", 1, |row| Some(Rewrite::CloneCallee { within: "", suffix: row.text(1) })),
    verb("clone_callee_within", 2, |row| {
        Some(Rewrite::CloneCallee { within: row.text(1), suffix: row.text(2) })
    }),
];

pub(crate) struct Row<'m, 't, 'r> {
    pub words: &'r [Word],
    pub names: &'r Names<'m>,
    pub heap: &'t Heap,
}

impl<'m, 't> Row<'m, 't, '_> {
    fn number(&self, column: usize) -> i64 {
        self.words[column] as i64
    }

    fn text(&self, column: usize) -> &'t str {
        self.heap.text(self.words[column])
    }

    /// The branches are those of `Potential`, in `rules/constants.dl`.
    fn potential(&self, column: usize) -> Option<Replacement<'m>> {
        Some(match *self.heap.fields(self.words[column]) {
            [0, n] => Replacement::Integer(n as i64),
            [1] => Replacement::Zero,
            [2] => Replacement::Undefined,
            [3, value] => Replacement::Address(self.names.value(value)?, 0),
            [4, base, offset] => Replacement::Address(self.names.value(base)?, offset as i64),
            _ => return None,
        })
    }
}
