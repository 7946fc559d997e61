//! Relations, the types of their columns, and their files.

use super::Term;
use crate::library::Ownership;
use crate::source::Span;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, serde::Serialize, serde::Deserialize)]
pub struct RelationId(pub(crate) u32);

impl RelationId {
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

/// How a word is to be read.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, serde::Serialize, serde::Deserialize)]
pub enum Kind {
    Number,
    Unsigned,
    Float,
    Symbol,
    /// Handed out by the application.
    Entity,
    /// A record or algebraic type, by its position in [`Program::compounds`](super::Program::compounds).
    Compound(u32),
}

/// A column of a relation, or a field of a record.
#[derive(Clone, Debug)]
pub struct Column {
    pub name: String,
    pub type_name: String,
    pub kind: Kind,
    pub ownership: Ownership,
}

/// A record type has one branch, and nil. An algebraic type has any number of named ones.
#[derive(Clone, Debug)]
pub struct Compound {
    pub name: String,
    pub is_algebraic: bool,
    pub branches: Vec<Branch>,
}

impl Compound {
    /// The branch that the `fields` of a [`Literal::Pack`](super::Literal::Pack) are for, and the branch's own fields.
    pub fn split_branch<'t>(&self, fields: &'t [Term]) -> (usize, &'t [Term]) {
        match fields {
            [Term::Constant(branch), rest @ ..] if self.is_algebraic => (*branch as usize, rest),
            _ => (0, fields),
        }
    }
}

#[derive(Clone, Debug)]
pub struct Branch {
    pub name: String,
    pub fields: Vec<Column>,
}

/// The options of one `.input` or `.output`.
#[derive(Clone, Debug, PartialEq)]
pub struct FileOptions {
    pub filename: Option<String>,
    pub delimiter: String,
    pub headers: bool,
    pub rfc4180: bool,
    /// `IO=stdin` or `IO=stdout`.
    pub standard_stream: bool,
}

impl FileOptions {
    /// The file that an `.input` of `relation` reads.
    pub fn input_file(&self, relation: &str) -> String {
        self.filename.clone().unwrap_or_else(|| format!("{relation}.facts"))
    }
}

impl Default for FileOptions {
    fn default() -> Self {
        Self {
            filename: None,
            delimiter: "\t".into(),
            headers: false,
            rfc4180: false,
            standard_stream: false,
        }
    }
}

/// How much of a relation is computed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Strategy {
    /// The keys that are asked for, where the cost of that is bounded.
    Automatic,
    /// `magic`: the keys that are asked for.
    OnDemand,
    /// `no_magic`, and the library's default: all of it.
    InFull,
    /// `inline`: none; its rules are copied into their callers.
    Inline,
}

#[derive(Clone, Debug)]
pub struct Relation {
    pub name: String,
    pub columns: Vec<Column>,
    pub span: Span,
    /// The `///` comment before its declaration.
    pub doc: String,
    /// Declared by the library, and visible to users' rules.
    pub is_exported: bool,
    /// Filled by the application.
    pub is_provided: bool,
    pub is_equivalence: bool,
    pub strategy: Strategy,
    pub inputs: Vec<FileOptions>,
    pub outputs: Vec<FileOptions>,
    pub prints_size: bool,
    pub role: Role,
    /// Unless it is empty, automatic demand computes only the tuples whose columns in one of these masks are in the
    /// relation beside that mask.
    pub(crate) key_relations: Vec<(u64, RelationId)>,
}

/// Whether a relation was written by someone, or how a rewrite derived it from one that was.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    Declared,
    /// Some of the tuples of that relation: its facts, or its answers to one caller.
    PartOf(RelationId),
    /// The keys that a caller asks that relation about.
    DemandFor(RelationId),
    /// The solutions of a part of one rule's body.
    Subgoal,
    /// The given columns of a goal. They are filled in once its entities are known.
    Question,
}

impl Relation {
    /// A relation that a rewrite adds on behalf of this one.
    pub(crate) fn auxiliary(&self, name: String, columns: Vec<Column>, role: Role) -> Relation {
        Relation {
            name,
            columns,
            span: self.span,
            doc: String::new(),
            is_exported: false,
            is_provided: false,
            is_equivalence: false,
            strategy: Strategy::InFull,
            inputs: Vec::new(),
            outputs: Vec::new(),
            prints_size: false,
            role,
            key_relations: Vec::new(),
        }
    }

    pub fn is_input(&self) -> bool {
        self.is_provided || !self.inputs.is_empty() || self.role == Role::Question
    }

    pub fn is_output(&self) -> bool {
        self.prints_size || !self.outputs.is_empty()
    }
}
