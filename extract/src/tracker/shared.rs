//! Keeps the facts of shared entities with them, and drops an entity when nothing uses it, as a fresh run would not have it.

use std::borrow::Cow;
use std::sync::Arc;

use fixedbitset::FixedBitSet;
use irlog_engine::{Delta, Updates, Word};
use irlog_llvm::Module;
use rustc_hash::{FxHashMap, FxHashSet};

use super::Snapshot;
use crate::catalog::{Catalog, Fact, Shared, Use};
use crate::schema::{Schema, Writer};
use crate::{Log, Names};

/// How many bodies have each use. Most edits take away no last one, and then there is nothing to sweep.
#[derive(Default)]
pub(super) struct Users(FxHashMap<Use, u32>);

impl Users {
    /// Returns whether a use has gone, or an attachment has come.
    pub fn follow(&mut self, old: &Catalog, new: &Catalog) -> bool {
        let mut matters = false;
        for (before, body) in new.changed_bodies(old) {
            for &used in &body.uses {
                let count = self.0.entry(used).or_default();
                matters |= *count == 0 && used >> 32 != 0;
                *count += 1;
            }
            for used in before.into_iter().flat_map(|before| &before.uses) {
                let count = self.0.get_mut(used).expect("it was counted");
                *count -= 1;
                matters |= *count == 0 && self.0.remove(used).is_some();
            }
        }
        matters
    }
}

/// Gives each entity that was described its uses, and the facts that have it as their first column.
pub(super) fn store(catalog: &mut Catalog, log: Log, out: &Writer<'_>) {
    let mut facts: FxHashMap<Word, Vec<Fact>> = FxHashMap::default();
    for &relation in &out.needed {
        out.shared
            .get(relation)
            .iter()
            .for_each(|row| facts.entry(row[0]).or_default().push((relation, row.into())));
    }
    for (id, uses) in log.described {
        let facts = facts.remove(&id).unwrap_or_default();
        if catalog.get(id).is_none_or(|entity| entity.uses != uses || *entity.facts != facts) {
            let entity = catalog.get_mut(id);
            (entity.uses, entity.facts) = (uses, facts.into());
        }
    }
}

pub(super) fn changes(
    old: &Snapshot,
    new: &mut Snapshot,
    users: &mut Users,
    modules: &[Module],
    out: &mut Writer<'_>,
) -> Delta {
    let mut delta = Delta::new();
    if users.follow(&old.catalog, &new.catalog) || shared_uses_differ(&old.catalog, &new.catalog) {
        new.attachments = Arc::new(sweep(&mut new.catalog, users));
        if let Some(relation) = out.relation(Schema::metadata_kind) {
            for (from, to, difference) in
                [(&old.attachments, &new.attachments, -1), (&new.attachments, &old.attachments, 1)]
            {
                for &used in from.difference(to) {
                    delta
                        .entry(relation)
                        .or_default()
                        .push(&[Word::from(used as u32), (used >> 32) - 1], difference);
                }
            }
        }
    }
    for (before, after) in changed(&old.catalog, &new.catalog) {
        let [before, after] = [before, after].map(|entity| entity.map_or(&[][..], |entity| &entity.facts));
        if !std::ptr::eq(before, after) {
            // The last update of a row decides, so one that stays is not lost.
            before.iter().for_each(|(relation, row)| delta.entry(*relation).or_default().push(row, -1));
            after.iter().for_each(|(relation, row)| delta.entry(*relation).or_default().push(row, 1));
        }
    }
    if let Some(relation) = out.relation(Schema::name) {
        out.add_shared_names(&Names::new(modules.iter().collect(), Cow::Borrowed(&new.catalog)));
        new.names = Arc::new(std::mem::take(out.shared.table(relation)));
        delta.insert(relation, Updates::between(&old.names, &new.names));
    }
    delta
}

fn changed<'c>(
    old: &'c Catalog,
    new: &'c Catalog,
) -> impl Iterator<Item = (Option<&'c Shared>, Option<&'c Shared>)> {
    let pairs = (0..new.shared.len() as Word).map(|id| (old.get(id), new.get(id)));
    pairs.filter(|(old, new)| old.map(std::ptr::from_ref) != new.map(std::ptr::from_ref))
}

fn shared_uses_differ(old: &Catalog, new: &Catalog) -> bool {
    !Arc::ptr_eq(&old.symbols, &new.symbols)
        || changed(old, new).filter_map(|(old, new)| old.zip(new)).any(|(old, new)| old.uses != new.uses)
}

/// Drops the entities that no symbol and no body leads to. Returns the attachments that are left.
fn sweep(catalog: &mut Catalog, users: &Users) -> FxHashSet<Use> {
    let (mut is_used, mut attachments) =
        (FixedBitSet::with_capacity(catalog.shared.len()), FxHashSet::default());
    let roots: Vec<Use> =
        catalog.symbols.all.iter().map(|symbol| symbol.id).chain(users.0.keys().copied()).collect();
    let mut todo: Vec<&[Use]> = vec![&roots];
    while let Some(uses) = todo.pop() {
        for &used in uses {
            if used >> 32 != 0 {
                attachments.insert(used);
            } else if !is_used.put(used as usize) {
                todo.push(&catalog.get(used).expect("what is used exists").uses);
            }
        }
    }
    is_used.zeroes().for_each(|id| catalog.shared[id] = None);
    attachments
}
