//! What an application adds to the language: rule files, opaque types, and relations that it fills.

/// Whether the values of a type belong to a partition of the input, such as a function.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ownership {
    Owned,
    Shared,
    Either,
}

/// The default is plain Datalog.
#[derive(Clone, Debug, Default)]
pub struct Library {
    /// Rule files that `.include` finds by name, as `(name, text)`. The first includes all that users need.
    pub files: &'static [(&'static str, &'static str)],
    /// Types, declared in `files`, whose values the application hands out. They compare for equality only.
    pub entity_types: &'static [(&'static str, Ownership)],
    /// Relations, declared in `files`, that the application fills.
    ///
    /// A tuple is stored in the partition that owns its first column, or with the shared tuples when none does.
    /// Its other columns hold values of that same partition, or shared ones.
    pub provided: &'static [&'static str],
}
