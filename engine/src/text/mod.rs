//! Values and fact files as text, in Soufflé's formats.

mod header;
mod literal;
mod read;
mod split;
mod value;
mod write;

pub(crate) use literal::Printer;
pub use literal::quoted;
pub use read::{FactError, FactWarning, read_facts};
pub(crate) use value::take_field;
pub use value::{Entities, NoEntities, Values};
pub use write::Listing;
