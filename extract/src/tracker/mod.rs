//! Follows modules as they change, and gives the change of their facts. An entity keeps its id for as long as it exists.

mod bodies;
mod shared;

use std::borrow::Cow;
use std::sync::Arc;

use irlog_engine::session::Update;
use irlog_engine::{Plan, Table, Word};
use irlog_llvm::{Edited, Module};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::catalog::{Catalog, Use};
use crate::keys::Keys;
use crate::schema::Schema;
use crate::symbols::Symbol;
use crate::{Extraction, Extractor, LinkError, Log, Names};
use bodies::Origin;

#[derive(Default)]
pub struct Tracker {
    now: Snapshot,
    keys: Keys,
    users: shared::Users,
}

/// The state of a tracker. Taking one copies little.
#[derive(Clone, Default)]
pub struct Snapshot {
    catalog: Catalog,
    /// The tuples of `metadata_kind`, and those of `name` for shared entities. No one entity decides them.
    attachments: Arc<FxHashSet<Use>>,
    names: Arc<Table>,
}

impl Snapshot {
    /// `modules` are those that it was taken with.
    pub fn names<'m>(&'m self, modules: Vec<&'m Module>) -> Names<'m> {
        Names::new(modules, Cow::Borrowed(&self.catalog))
    }
}

/// Why the modules differ from those of the last update.
#[derive(Clone, Copy)]
pub enum Cause<'a> {
    /// They were read, and these are the ones that they replace, each after its position.
    Read(&'a [(usize, Module)]),
    Edited(&'a Edited),
}

impl Tracker {
    pub fn snapshot(&self) -> &Snapshot {
        &self.now
    }

    /// Goes back to a state from before an update, which may have failed.
    pub fn restore(&mut self, snapshot: Snapshot) {
        self.now = snapshot;
        self.keys.keep_those_in(&self.now.catalog);
        self.users = shared::Users::default();
        self.users.follow(&Catalog::default(), &self.now.catalog);
    }

    /// Ends an update that will not be taken back to `before`.
    pub fn confirm(&mut self, before: &Snapshot) {
        // They are collected whenever unused entities are.
        if !Arc::ptr_eq(&before.attachments, &self.now.attachments) {
            self.keys.keep_those_in(&self.now.catalog);
        }
    }

    /// The function whose body is that partition.
    pub fn function_in(&self, partition: usize) -> Option<Word> {
        let body = self.now.catalog.bodies.get(partition.checked_sub(1)?)?;
        (!body.slots.is_empty()).then_some(body.function)
    }

    /// `old` is a snapshot of it now. It has to be followed by [`Tracker::confirm`] or
    /// [`Tracker::restore`]. `plan` needs the same relations each time.
    pub fn update(
        &mut self,
        old: &Snapshot,
        modules: &[Module],
        plan: &Plan,
        cause: Cause<'_>,
    ) -> Result<Update, LinkError> {
        let (edited, replaced) = match cause {
            Cause::Read(replaced) => (None, replaced),
            Cause::Edited(edited) => (Some(edited), &[][..]),
        };
        let is_linked = edited.is_none_or(|edited| edited.changes_symbols);
        if is_linked {
            let known = if edited.is_none() { &old.catalog.symbols.of_modules[..] } else { &[] };
            self.keys.link(modules, known, &mut self.now.catalog)?;
        }
        let (catalog, keys) = (std::mem::take(&mut self.now.catalog), std::mem::take(&mut self.keys));
        let mut all = Extraction::new(plan, catalog, keys, Some(Log::default()));
        let (symbols, needs_names) = (all.catalog.symbols.clone(), all.out.needs(Schema::name));
        let moves: FxHashMap<_, _> =
            edited.iter().flat_map(|it| &it.functions).map(|it| (it.0, &it.1[..])).collect();
        // An edit can give a global another id, as when it stops being internal. Then whatever uses it has changed too.
        let ids_changed = is_linked
            && edited.is_some()
            && symbols.of_modules.iter().zip(&old.catalog.symbols.of_modules).any(|(new, old)| {
                new.ids.iter().any(|(handle, id)| old.ids.get(handle).is_some_and(|old| old != id))
            });
        let is_stale = |symbol: &&Symbol| {
            let differs =
                |old: &Symbol| old.handle != symbol.handle || needs_names && old.name != symbol.name;
            ids_changed
                || moves.contains_key(&symbol.handle)
                || is_linked && old.catalog.symbols.get(symbol.id).is_none_or(differs)
        };
        let stale: Vec<&Symbol> = symbols.all.iter().filter(is_stale).collect();
        let bodies: FxHashMap<Word, usize> =
            old.catalog.bodies.iter().map(|body| body.function).zip(0..).collect();
        for of_module in stale.chunk_by(|a, b| a.module == b.module) {
            let mut extractor = Extractor::new(&mut all, &modules[of_module[0].module], of_module[0].module);
            for symbol in of_module {
                let global = symbol.global(extractor.module).expect("it is linked");
                extractor.global(global, symbol.id);
                let origin = match old.catalog.symbols.get(symbol.id) {
                    Some(old) if old.handle == symbol.handle => {
                        Origin::Edited(moves.get(&old.handle).copied())
                    }
                    Some(symbol) => {
                        let module = replaced
                            .iter()
                            .find(|it| it.0 == symbol.module)
                            .map_or(&modules[symbol.module], |it| &it.1);
                        Origin::Read { symbol, symbols: &old.catalog.symbols, module }
                    }
                    None => Origin::Edited(None),
                };
                let function = global.as_function().filter(|function| function.is_definition());
                extractor.track_body(symbol.id, function, bodies.get(&symbol.id).copied(), origin);
            }
        }
        for (&function, &at) in bodies.iter().filter(|_| is_linked) {
            symbols.get(function).is_none().then(|| all.drop_body(at));
        }
        (self.now.catalog, self.keys) = (all.catalog, all.keys);
        shared::store(&mut self.now.catalog, all.log.expect("it was given one"), &all.out);
        let shared = shared::changes(old, &mut self.now, &mut self.users, modules, &mut all.out);
        let changed = self.now.catalog.changed_bodies(&old.catalog);
        Ok(Update {
            shared,
            partitions: changed.map(|(_, body)| (body.partition(), body.facts.clone())).collect(),
        })
    }
}
