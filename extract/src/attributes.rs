//! The attributes of a function or a call, with the packed ones spelled out.

use irlog_engine::Word;
use irlog_llvm::{Attribute, AttributeValue, Slot, Value};

use crate::Extractor;
use crate::schema::Schema;

/// In the order of their two bits each: read, then write.
const MEMORIES: [&str; 6] = ["argmem", "inaccessiblemem", "errnomem", "other", "target_mem0", "target_mem1"];

impl<'m> Extractor<'_, '_, 'm> {
    pub fn attributes(&mut self, subject: Value<'m>, id: Word, parameters: u32) {
        subject.attributes(Slot::Function).for_each(|attribute| self.function_attribute(attribute, id));
        let slots = [Slot::Return].into_iter().chain((0..parameters).map(Slot::Parameter));
        for (position, slot) in (-1i64..).zip(slots) {
            subject
                .attributes(slot)
                .for_each(|attribute| self.parameter_attribute(attribute, id, position as Word));
        }
    }

    fn attribute_name(&mut self, attribute: Attribute<'m>) -> Word {
        *self.attributes.entry(attribute).or_insert_with(|| self.all.out.text(attribute.name()))
    }

    fn function_attribute(&mut self, attribute: Attribute<'m>, id: Word) {
        let name = self.attribute_name(attribute);
        let out = &mut self.all.out;
        match attribute.value() {
            AttributeValue::Text(text) if out.needs(Schema::string_attribute) => {
                out.add(Schema::string_attribute, [id, name, out.text(text)])
            }
            AttributeValue::Text(_) => {}
            AttributeValue::Integer(bits) => {
                out.add(Schema::attribute, [id, name, bits]);
                for bit in (0..2 * MEMORIES.len())
                    .filter(|bit| attribute.name() == b"memory" && bits >> bit & 1 == 0)
                {
                    let [memory, effect] =
                        [MEMORIES[bit / 2], ["read", "write"][bit % 2]].map(|word| out.keyword(word));
                    out.add(Schema::memory_excludes, [id, memory, effect]);
                }
            }
            _ => out.add(Schema::attribute, [id, name, 0]),
        }
    }

    fn parameter_attribute(&mut self, attribute: Attribute<'m>, id: Word, position: Word) {
        let (name, value) = (self.attribute_name(attribute), attribute.value());
        let number = if let AttributeValue::Integer(number) = value { number } else { 0 };
        // A string attribute may have the name of a built-in one, and none of its meaning.
        if !matches!(value, AttributeValue::Text(_)) {
            self.all.out.add(Schema::parameter_attribute, [id, position, name, number]);
        }
        match value {
            AttributeValue::Type(of) => {
                let of = self.type_id(of);
                self.all.out.add(Schema::parameter_type, [id, position, name, of]);
            }
            AttributeValue::Ranges(ranges) => {
                ranges.iter().for_each(|&[low, high]| {
                    self.all.out.add(Schema::parameter_range, [id, position, name, low as Word, high as Word])
                });
            }
            AttributeValue::Integer(bits) if attribute.name() == b"captures" => {
                for (channel, bits) in [("return", bits as usize), ("other", bits as usize >> 4)] {
                    let address = ["none", "is_null", "all", "all"][bits & 3];
                    let provenance = ["none", "read", "all", "all"][bits >> 2 & 3];
                    let [channel, address, provenance] =
                        [channel, address, provenance].map(|word| self.all.out.keyword(word));
                    self.all.out.add(Schema::captures, [id, position, channel, address, provenance]);
                }
            }
            _ => {}
        }
    }
}
