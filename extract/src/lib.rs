//! Turns LLVM modules into the relations of `rules/schema.dl`. It records what the IR says and concludes nothing.
//!
//! Only the relations that a plan needs are filled. Functions go in the engine's partitions; globals, constants, types
//! and metadata are shared. [`extract`] does this once, and a [`Tracker`] again and again as the modules change.

mod align;
mod attributes;
mod body;
mod catalog;
mod constants;
mod control_flow;
mod instruction;
mod keys;
mod locals;
mod metadata;
mod names;
mod once;
mod operation;
mod schema;
mod symbols;
mod tracker;
mod types;

use std::sync::Mutex;

use irlog_engine::{Plan, Word};
use irlog_llvm::{Attribute, Kept, Lasting, Metadata, Module, Type, Value};
use rustc_hash::{FxHashMap, FxHashSet};

pub use constants::demangle;
pub use names::Names;
pub use once::extract;
pub use schema::{ENTITY_TYPES, RELATIONS};
pub use symbols::LinkError;
pub use tracker::{Cause, Snapshot, Tracker};

use catalog::{Catalog, Use};
use keys::Keys;
use schema::Writer;

/// What all the modules share.
struct Extraction<'a> {
    out: Writer<'a>,
    catalog: Catalog,
    keys: Keys,
    /// Where several threads extract, the true `catalog` and `keys`. See [`Extractor::exclusively`].
    common: Option<&'a Mutex<(Catalog, Keys)>>,
    /// Only for a session.
    log: Option<Log>,
    /// The symbol for each opcode that has been met, by its number.
    opcodes: [Option<Word>; 128],
}

/// Notes what refers to what, so that a shared entity can go when its last use does.
#[derive(Default)]
struct Log {
    /// Of the entities and the body that are being described, innermost last.
    uses: Vec<Use>,
    /// The shared entities whose facts have been written, with their uses.
    described: Vec<(Word, Box<[Use]>)>,
    /// Drops most repeats before they have to be sorted.
    recent: Vec<Use>,
}

impl Log {
    /// The uses from `start` on, sorted.
    fn take_uses(&mut self, start: usize) -> Box<[Use]> {
        const SLOTS: usize = 256;
        self.recent.clear();
        self.recent.resize(if self.uses.len() - start > SLOTS { SLOTS } else { 1 }, Use::MAX);
        let mask = self.recent.len() - 1;
        let is_new = |&used: &Use| {
            std::mem::replace(&mut self.recent[(used ^ used >> 27) as usize & mask], used) != used
        };
        let mut uses: Vec<Use> = self.uses.drain(start..).filter(is_new).collect();
        uses.sort_unstable();
        uses.dedup();
        uses.into()
    }
}

impl<'a> Extraction<'a> {
    fn new(plan: &'a Plan, catalog: Catalog, keys: Keys, log: Option<Log>) -> Self {
        Self { out: Writer::new(plan), catalog, keys, common: None, log, opcodes: [None; 128] }
    }

    #[inline]
    fn note_use(&mut self, id: Word) -> Word {
        self.log.iter_mut().for_each(|log| log.uses.push(id));
        id
    }

    /// The uses up to the matching [`Extraction::end_entity`] are those of one shared entity.
    fn begin_entity(&self) -> usize {
        self.log.as_ref().map_or(0, |log| log.uses.len())
    }

    /// `described` is `None` if the entity was known, and its facts were not written.
    fn end_entity(&mut self, start: usize, described: Option<Word>) {
        if let Some(log) = &mut self.log {
            let described = described.map(|id| (id, log.take_uses(start)));
            log.described.extend(described);
            log.uses.truncate(start);
        }
    }
}

/// Extracts from one module, and remembers what each of its handles became.
struct Extractor<'e, 'a, 'm> {
    all: &'e mut Extraction<'a>,
    module: &'m Module,
    index: usize,
    /// The global whose own facts or body are being written.
    root: Word,
    shared: FxHashMap<Value<'m>, Word>,
    /// Of the current function.
    locals: FxHashMap<Value<'m>, Word>,
    types: FxHashMap<Type<'m>, types::Described<'m>>,
    nodes: FxHashMap<Metadata<'m>, Word>,
    /// How many nodes with each structure have been met.
    structures: FxHashMap<u64, u32>,
    attributes: FxHashMap<Attribute<'m>, Word>,
    metadata_kinds: FxHashMap<u32, Word>,
    /// The pairs of node and kind that have been seen.
    attached: FxHashSet<(Word, Word)>,
    /// The module-level assembly, interned once for all the globals.
    assembly: Option<Word>,
    /// Kept to save an allocation for each instruction.
    operands: Vec<Word>,
}

impl<'e, 'a, 'm> Extractor<'e, 'a, 'm> {
    fn new(all: &'e mut Extraction<'a>, module: &'m Module, index: usize) -> Self {
        Self {
            all,
            module,
            index,
            root: 0,
            shared: FxHashMap::default(),
            locals: FxHashMap::default(),
            types: FxHashMap::default(),
            nodes: FxHashMap::default(),
            structures: FxHashMap::default(),
            attributes: FxHashMap::default(),
            metadata_kinds: FxHashMap::default(),
            attached: FxHashSet::default(),
            assembly: None,
            operands: Vec::new(),
        }
    }

    /// Runs `meet` with the catalog and the keys to itself. They are needed only for what is new to the module.
    fn exclusively<R>(&mut self, meet: impl FnOnce(&mut Self) -> R) -> R {
        let Some(common) = self.all.common.take() else { return meet(self) };
        let (catalog, keys) = &mut *common.lock().expect("no thread panicked");
        let mut exchange = |all: &mut Extraction<'_>| {
            std::mem::swap(&mut all.catalog, catalog);
            std::mem::swap(&mut all.keys, keys);
        };
        exchange(self.all);
        let result = meet(self);
        exchange(self.all);
        self.all.common = Some(common);
        result
    }

    fn handle(&self, lasting: Lasting<'m>) -> (usize, Kept) {
        (self.index, self.module.keep(lasting))
    }
}
