//! Metadata attachments, and the nodes that they lead to.

use std::hash::{Hash, Hasher};

use irlog_engine::Word;
use irlog_llvm::{Lasting, Metadata, MetadataOperand, Value};
use rustc_hash::{FxHashSet, FxHasher};

use crate::Extractor;
use crate::schema::Schema::{self, *};

/// Finds a node again when its module is read again. Two nodes of one reading never share a key, and a node's facts are
/// written anew for each reading, so a poor match costs only a larger change.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Key {
    module: usize,
    structure: u64,
    /// Counts the nodes with that structure.
    repeat: u32,
}

impl<'m> Extractor<'_, '_, 'm> {
    /// All or nothing, so that which nodes exist does not depend on which of these relations is asked for.
    pub fn needs_metadata(&self) -> bool {
        self.all.out.needs_any(&[
            metadata,
            metadata_kind,
            metadata_operand,
            metadata_length,
            metadata_child,
            metadata_string,
            metadata_integer,
            metadata_symbol,
            name,
        ])
    }

    pub fn attachments(&mut self, value: Value<'m>, id: Word) {
        for (kind, node) in value.metadata() {
            let (node, kind) = (self.node(node), self.attachment_kind(kind));
            let out = &mut self.all.out;
            // Only a global can have one attachment twice.
            if id >> 32 == 0 {
                out.add_repeatable(Schema::metadata, [id, kind, node])
            } else {
                out.add(Schema::metadata, [id, kind, node])
            }
            match &mut self.all.log {
                Some(log) => log.uses.push((kind + 1) << 32 | node),
                None if self.attached.insert((node, kind)) => out.add(metadata_kind, [node, kind]),
                None => {}
            }
        }
    }

    pub fn attachment_kind(&mut self, kind: u32) -> Word {
        let symbol = || self.all.out.heap.symbol(&self.module.metadata_kind_name(kind));
        *self.metadata_kinds.entry(kind).or_insert_with(symbol)
    }

    /// Its facts, and those of the nodes that it leads to, are written when it is first met.
    pub fn node(&mut self, node: Metadata<'m>) -> Word {
        let id = self.known_node(node).unwrap_or_else(|| self.exclusively(|it| it.new_node(node)));
        self.all.note_use(id)
    }

    fn known_node(&mut self, node: Metadata<'m>) -> Option<Word> {
        self.nodes.get(&node).copied().or_else(|| {
            let id = *self.all.keys.nodes_by_handle.get(&self.handle(Lasting::Metadata(node)))?;
            Some(*self.nodes.entry(node).or_insert(id))
        })
    }

    /// Children get their ids first, except around a cycle, as they are part of their parent's structure.
    fn new_node(&mut self, first: Metadata<'m>) -> Word {
        let (mut todo, mut entered, mut met) = (vec![(first, None)], FxHashSet::default(), Vec::new());
        while let Some((node, operands)) = todo.pop() {
            match operands {
                None if self.known_node(node).is_some() || !entered.insert(node) => {}
                None => {
                    let operands = node.operands();
                    let children: Vec<_> =
                        operands.iter().rev().filter_map(child).map(|it| (it, None)).collect();
                    todo.push((node, Some(operands)));
                    todo.extend(children);
                }
                Some(operands) => {
                    let id = self.identify(node, &operands);
                    self.nodes.insert(node, id);
                    met.push((id, operands));
                }
            }
        }
        met.into_iter().for_each(|(id, operands)| self.write_node(id, &operands));
        self.nodes[&first]
    }

    fn identify(&mut self, node: Metadata<'m>, operands: &[MetadataOperand<'m>]) -> Word {
        let handle = self.handle(Lasting::Metadata(node));
        let id = if self.all.log.is_none() {
            self.all.catalog.add_shared()
        } else {
            let structure = self.structure(node, operands);
            let (all, repeats) = (&mut *self.all, self.structures.entry(structure).or_default());
            let id = loop {
                let key = Key { module: self.index, structure, repeat: *repeats };
                *repeats += 1;
                let id = *all.keys.nodes.entry(key).or_insert_with(|| all.catalog.add_shared());
                if all.catalog.handle(id, self.index).and_then(|kept| self.module.recall(kept)).is_none() {
                    break id;
                }
            };
            all.keys.nodes_by_handle.insert(handle, id);
            id
        };
        self.all.catalog.set_handle(id, handle);
        id
    }

    fn structure(&self, node: Metadata<'m>, operands: &[MetadataOperand<'m>]) -> u64 {
        let mut hasher = FxHasher::default();
        // Scopes, loops and the unopened nodes of debug info all look alike, so they are counted within one function.
        (node.is_distinct() || operands.is_empty()).then_some(self.root).hash(&mut hasher);
        for part in operands {
            match *part {
                MetadataOperand::Node(child) => self.nodes.get(&child).hash(&mut hasher),
                MetadataOperand::Text(text) => text.hash(&mut hasher),
                MetadataOperand::Constant(value) => value.signed().hash(&mut hasher),
                MetadataOperand::Null => hasher.write_u8(2),
            }
        }
        hasher.finish()
    }

    fn write_node(&mut self, id: Word, operands: &[MetadataOperand<'m>]) {
        let start = self.all.begin_entity();
        self.all.out.add(metadata_length, [id, operands.len() as Word]);
        for (position, part) in (0..).zip(operands) {
            let (relation, word) = match *part {
                MetadataOperand::Node(child) => (metadata_child, self.all.note_use(self.nodes[&child])),
                MetadataOperand::Text(text) => (metadata_string, self.all.out.text(text)),
                MetadataOperand::Constant(value) if let Some(integer) = value.signed() => {
                    (metadata_integer, integer as Word)
                }
                MetadataOperand::Constant(value) if value.as_global().is_some() => {
                    (metadata_symbol, self.all.out.text(value.name()))
                }
                _ => continue,
            };
            self.all.out.add(relation, [id, position, word]);
        }
        self.all.end_entity(start, Some(id));
    }
}

fn child<'m>(part: &MetadataOperand<'m>) -> Option<Metadata<'m>> {
    if let MetadataOperand::Node(node) = *part { Some(node) } else { None }
}
