//! From the text of rule files to one syntax tree, with includes resolved.

pub(crate) mod ast;
mod clause;
mod include;
mod item;
mod parser;
mod token;

pub(crate) use include::Loader;
pub(crate) use token::unquote;
