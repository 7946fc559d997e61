//! What makes two shared entities the same: in two modules, or in two readings of one.

use std::sync::Arc;

use irlog_engine::Word;
use irlog_llvm::{Kept, Module};
use rustc_hash::FxHashMap;

use crate::catalog::Catalog;
use crate::symbols::Globals;
use crate::{LinkError, constants, metadata, symbols, types};

#[derive(Default)]
pub(crate) struct Keys {
    pub globals: FxHashMap<symbols::Key, Word>,
    pub constants: FxHashMap<constants::Key, Word>,
    pub types: FxHashMap<types::Key, Word>,
    /// This and the next are filled only for a session.
    pub nodes: FxHashMap<metadata::Key, Word>,
    /// After the position of their module.
    pub nodes_by_handle: FxHashMap<(usize, Kept), Word>,
}

impl Keys {
    /// Gives `catalog` the symbols of `modules`. `known` is as for [`symbols::resolve`].
    pub fn link(
        &mut self,
        modules: &[Module],
        known: &[Arc<Globals>],
        catalog: &mut Catalog,
    ) -> Result<(), LinkError> {
        let id_for = |key| *self.globals.entry(key).or_insert_with(|| catalog.add_shared());
        catalog.symbols = Arc::new(symbols::resolve(modules, known, id_for)?);
        Ok(())
    }

    pub fn keep_those_in(&mut self, catalog: &Catalog) {
        let exists = |id: &mut Word| catalog.get(*id).is_some();
        self.globals.retain(|_, id| exists(id));
        self.constants.retain(|_, id| exists(id));
        self.types.retain(|_, id| exists(id));
        self.nodes.retain(|_, id| exists(id));
        self.nodes_by_handle.retain(|&handle, id| catalog.has_handle(*id, handle));
    }
}
