//! Which entities exist. It borrows no module, so it lasts while they are edited and replaced.
//!
//! The high half of an id is 0 for a shared entity, and otherwise the number of its partition. No id is used twice.

use std::sync::Arc;

use irlog_engine::session::Packed;
use irlog_engine::{RelationId, Word};
use irlog_llvm::Kept;
use smallvec::SmallVec;

use crate::symbols::Symbols;

/// A copy shares all its parts, so it is a cheap snapshot.
#[derive(Clone, Default)]
pub(crate) struct Catalog {
    /// By id.
    pub shared: Vec<Option<Arc<Shared>>>,
    /// In the order of their ids.
    pub bodies: Vec<Arc<Body>>,
    pub symbols: Arc<Symbols>,
}

pub(crate) type Fact = (RelationId, SmallVec<Word, 4>);

#[derive(Clone, Default)]
pub(crate) struct Shared {
    pub spelling: Spelling,
    /// What it is in each module that has it, after that module's position. A global's is among the symbols.
    pub handles: SmallVec<(usize, Kept), 1>,
    /// This and `facts` are filled only for a session.
    pub uses: Box<[Use]>,
    pub facts: Arc<[Fact]>,
}

#[derive(Clone, Default)]
pub(crate) enum Spelling {
    #[default]
    OfHandle,
    /// The handle is a metadata node, and the entity is that node as an operand.
    AsOperand,
    /// No handle to it would last.
    Text(String),
}

/// A shared entity that something refers to. The high half is 0, or one more than the kind by which a node is attached.
pub(crate) type Use = Word;

#[derive(Default)]
pub(crate) struct Body {
    pub function: Word,
    /// No local of it has a lower id, and none of an earlier body one as high.
    pub first: Word,
    /// The low halves of the ids of its locals, in their order. Empty once the function has no body.
    pub slots: Box<[u32]>,
    /// This and the rest are filled only for a session.
    pub next_slot: u32,
    pub uses: Box<[Use]>,
    pub facts: Arc<Packed>,
    /// Equal for two readings of a function only if their facts are. Empty if it was not computed.
    pub digest: Box<[Word]>,
}

impl Body {
    pub fn partition(&self) -> usize {
        (self.first >> 32) as usize
    }

    pub fn ids(&self) -> impl Iterator<Item = Word> {
        self.slots.iter().map(|&slot| self.first >> 32 << 32 | Word::from(slot))
    }
}

impl Catalog {
    pub fn add_shared(&mut self) -> Word {
        self.shared.push(Some(Arc::default()));
        self.shared.len() as Word - 1
    }

    pub fn get(&self, id: Word) -> Option<&Shared> {
        self.shared.get(usize::try_from(id).ok()?)?.as_deref()
    }

    pub fn get_mut(&mut self, id: Word) -> &mut Shared {
        Arc::make_mut(self.shared[id as usize].as_mut().expect("the entity exists"))
    }

    /// In place of the one from an earlier reading of that module.
    pub fn set_handle(&mut self, id: Word, handle: (usize, Kept)) {
        if !self.has_handle(id, handle) {
            let handles = &mut self.get_mut(id).handles;
            match handles.binary_search_by_key(&handle.0, |it| it.0) {
                Ok(at) => handles[at] = handle,
                Err(at) => handles.insert(at, handle),
            }
        }
    }

    pub fn handle(&self, id: Word, module: usize) -> Option<Kept> {
        let handles = &self.get(id)?.handles;
        handles.binary_search_by_key(&module, |it| it.0).ok().map(|at| handles[at].1)
    }

    pub fn has_handle(&self, id: Word, (module, kept): (usize, Kept)) -> bool {
        self.handle(id, module) == Some(kept)
    }

    /// Each body that is not the one in `old`, after that one if there is any.
    pub fn changed_bodies<'c>(&'c self, old: &'c Self) -> impl Iterator<Item = (Option<&'c Body>, &'c Body)> {
        let pairs =
            self.bodies.iter().enumerate().map(|(at, body)| (old.bodies.get(at).map(|it| &**it), &**body));
        pairs.filter(|&(old, new)| old.is_none_or(|old| !std::ptr::eq(old, new)))
    }

    /// The position in `bodies` of the one that would have the local `id`.
    pub fn body_of(&self, id: Word) -> Option<usize> {
        let partition = ((id >> 32) as usize).checked_sub(1)?;
        let is_alone = self.bodies.get(partition).is_some_and(|body| body.first == id >> 32 << 32)
            && self.bodies.get(partition + 1).is_none_or(|next| next.first > id);
        let at = if is_alone {
            partition
        } else {
            self.bodies.partition_point(|it| it.first <= id).checked_sub(1)?
        };
        (self.bodies[at].partition() == partition + 1).then_some(at)
    }
}
