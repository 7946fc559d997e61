//! Rule files as they are written.

use crate::builtin::{Comparison, Fold, Operator};
use crate::source::Span;

/// An identifier, perhaps qualified with dots.
#[derive(Clone, Debug)]
pub struct Name {
    pub text: String,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub enum Item {
    Include(Name),
    Type(TypeDeclaration),
    Relation(RelationDeclaration),
    Directive(Directive),
    Clause(Box<Clause>),
    Component(Component),
    Instance { name: Name, of: ComponentUse },
    Override(Name),
}

#[derive(Clone, Debug)]
pub struct TypeDeclaration {
    pub name: Name,
    pub definition: TypeDefinition,
}

#[derive(Clone, Debug)]
pub enum TypeDefinition {
    Subtype(Name),
    /// With one member, another name for it.
    Union(Vec<Name>),
    Record(Vec<Field>),
    Algebraic(Vec<(Name, Vec<Field>)>),
}

#[derive(Clone, Debug)]
pub struct Field {
    pub name: Name,
    pub type_name: Name,
}

#[derive(Clone, Debug)]
pub struct RelationDeclaration {
    pub name: Name,
    pub columns: Vec<Field>,
    pub qualifiers: Vec<Name>,
    pub doc: String,
}

impl RelationDeclaration {
    pub fn is(&self, qualifier: &str) -> bool {
        self.qualifiers.iter().any(|name| name.text == qualifier)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Direction {
    Input,
    Output,
    PrintSize,
}

#[derive(Clone, Debug)]
pub struct Directive {
    pub direction: Direction,
    pub relation: Name,
    pub options: Vec<(Name, Name)>,
}

#[derive(Clone, Debug)]
pub struct Component {
    pub name: Name,
    pub parameters: Vec<Name>,
    pub bases: Vec<ComponentUse>,
    pub items: Vec<Item>,
}

#[derive(Clone, Debug)]
pub struct ComponentUse {
    pub name: Name,
    pub arguments: Vec<Name>,
}

#[derive(Clone, Debug)]
pub struct Clause {
    pub head: Atom,
    /// The heads that were written after this one. Each has a clause of its own, in which this is `None`.
    pub other_heads: Option<Vec<Atom>>,
    /// The right side of `head <= subsumer :- body`.
    pub subsumer: Option<Atom>,
    pub body: Formula,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub struct Atom {
    pub relation: Name,
    pub arguments: Vec<Expression>,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub enum Formula {
    Atom(Atom),
    Compare(Comparison, [Expression; 2]),
    Not(Box<Formula>),
    /// Empty, it is `true`.
    All(Vec<Formula>),
    /// Empty, it is `false`.
    Any(Vec<Formula>),
}

#[derive(Clone, Debug)]
pub struct Expression {
    pub node: Node,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub enum Node {
    Variable(String),
    Wildcard,
    Constant(Constant),
    Record(Vec<Expression>),
    Branch(Name, Vec<Expression>),
    Cast(Box<Expression>, Name),
    Apply(Operator, Vec<Expression>),
    Range(Vec<Expression>),
    Aggregate(Fold, Option<Box<Expression>>, Box<Formula>),
}

#[derive(Clone, Debug)]
pub enum Constant {
    /// A number, an unsigned or a float, as its use decides.
    Integer(i128),
    Unsigned(u64),
    Float(f64),
    Text(String),
    Nil,
}

impl Expression {
    /// The expressions directly inside this one, not counting those of an aggregate.
    pub fn operands(&self) -> &[Expression] {
        match &self.node {
            Node::Record(all) | Node::Branch(_, all) | Node::Apply(_, all) | Node::Range(all) => all,
            Node::Cast(operand, _) => std::slice::from_ref(operand),
            _ => &[],
        }
    }

    /// Visits this expression and those inside it, outside aggregates.
    pub fn visit<'a>(&'a self, visit: &mut impl FnMut(&'a Expression)) {
        visit(self);
        self.operands().iter().for_each(|operand| operand.visit(visit));
    }
}

impl Formula {
    /// Visits every expression, outside aggregates.
    pub fn visit<'a>(&'a self, visit: &mut impl FnMut(&'a Expression)) {
        match self {
            Formula::Atom(atom) => atom.arguments.iter().for_each(|argument| argument.visit(visit)),
            Formula::Compare(_, sides) => sides.iter().for_each(|side| side.visit(visit)),
            Formula::Not(inner) => inner.visit(visit),
            Formula::All(parts) | Formula::Any(parts) => parts.iter().for_each(|part| part.visit(visit)),
        }
    }
}
