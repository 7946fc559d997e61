//! Types and their layouts.

use irlog_engine::Word;
use irlog_llvm::{Lasting, Layout, Shape, Type};

use crate::Extractor;
use crate::schema::Schema;

/// Types from two modules are one entity when they read the same and are laid out the same.
#[derive(PartialEq, Eq, Hash)]
pub(crate) struct Key {
    text: String,
    layout: Option<Layout>,
    parts: Vec<Word>,
    offsets: Vec<u64>,
    index_bits: u32,
}

pub(crate) struct Described<'m> {
    pub id: Word,
    pub shape: Shape<'m>,
    pub layout: Option<Layout>,
    pub offsets: Vec<u64>,
    /// For a pointer or a vector of them.
    pub index_bits: u32,
}

impl<'m> Extractor<'_, '_, 'm> {
    /// Its facts are written when it is first met.
    #[inline]
    pub fn type_id(&mut self, of: Type<'m>) -> Word {
        let id = self
            .types
            .get(&of)
            .map(|known| known.id)
            .unwrap_or_else(|| self.exclusively(|it| it.new_type(of)));
        self.all.note_use(id)
    }

    fn new_type(&mut self, of: Type<'m>) -> Word {
        let (shape, layout, offsets) = (of.shape(), self.module.layout(of), self.module.field_offsets(of));
        let (kind, parts) = match &shape {
            Shape::Void => ("void", vec![]),
            Shape::Integer { .. } => ("integer", vec![]),
            Shape::Float => ("float", vec![]),
            Shape::Pointer { .. } => ("pointer", vec![]),
            Shape::Array { element, .. } => ("array", vec![*element]),
            Shape::Vector { element, .. } => ("vector", vec![*element]),
            Shape::Struct { fields } => ("struct", fields.clone()),
            Shape::Function { result, parameters, .. } => {
                ("function", [&[*result], &parameters[..]].concat())
            }
            Shape::Other => ("other", vec![]),
        };
        let start = self.all.begin_entity();
        let parts: Vec<Word> = parts.into_iter().map(|part| self.type_id(part)).collect();
        let index_bits = match &shape {
            Shape::Pointer { space } => self.module.index_width(*space).0,
            Shape::Vector { element, .. } => self.types[element].index_bits,
            _ => 0,
        };
        let key =
            Key { text: of.to_string(), layout, parts: parts.clone(), offsets: offsets.clone(), index_bits };
        let known = self.all.keys.types.get(&key).copied();
        let id = known.unwrap_or_else(|| self.all.catalog.add_shared());
        self.all.catalog.set_handle(id, self.handle(Lasting::Type(of)));
        self.all.end_entity(start, known.is_none().then_some(id));
        let described = Described { id, shape, layout, offsets, index_bits };
        if known.is_none() {
            self.all.keys.types.insert(key, id);
            self.write_type(&described, kind, &parts);
        }
        self.types.insert(of, described);
        id
    }

    fn write_type(&mut self, described: &Described<'m>, kind: &'static str, parts: &[Word]) {
        let (out, id) = (&mut self.all.out, described.id);
        let kind = out.keyword(kind);
        out.add(Schema::type_kind, [id, kind]);
        if let Some(Layout { size, stride, alignment, is_scalable }) = described.layout {
            out.add(
                if is_scalable { Schema::scalable_type_size } else { Schema::type_size },
                [id, size, stride],
            );
            out.add(Schema::type_alignment, [id, alignment]);
        }
        match described.shape {
            Shape::Integer { bits } => out.add(Schema::integer_type, [id, bits.into()]),
            Shape::Pointer { space } => {
                out.add(Schema::pointer_type, [id, space.into(), described.index_bits.into()]);
                (!self.module.index_width(space).1).then(|| out.add(Schema::non_integral_type, [id]));
            }
            Shape::Array { length, .. } | Shape::Vector { length, .. } => {
                out.add(Schema::element_type, [id, parts[0], length])
            }
            Shape::Struct { .. } => {
                let fields = (0..).zip(parts.iter().zip(&described.offsets));
                fields.for_each(|(position, (&field, &offset))| {
                    out.add(Schema::field_type, [id, position, field, offset])
                });
            }
            Shape::Function { is_variadic, .. } => {
                (-1i64..).zip(parts).for_each(|(position, &part)| {
                    out.add(Schema::signature_type, [id, position as Word, part])
                });
                is_variadic.then(|| out.add(Schema::variadic_type, [id]));
            }
            Shape::Void | Shape::Float | Shape::Other => {}
        }
    }
}
