//! Strings and records, interned so that every value is one word and equal values are equal words.

use std::cell::Cell;
use std::hash::{BuildHasher, Hash};
use std::ops::Deref;
use std::sync::{RwLock, RwLockWriteGuard};

use hashbrown::HashTable;
use rustc_hash::FxBuildHasher;
use smallvec::SmallVec;

use crate::batch::read_ahead;

/// A value of any type: the bits of a number, or the id of a string, a record or an entity.
pub type Word = u64;

/// The empty record reference.
pub const NIL: Word = 0;

/// Stands for a record that was looked for and not made. No table has it.
const ABSENT: Word = Word::MAX;

/// Shared by every thread of an evaluation. Reading takes no lock.
pub struct Heap {
    pub(crate) symbols: Interner<str, Box<str>>,
    pub(crate) records: Interner<[Word], SmallVec<Word, 3>>,
}

impl Default for Heap {
    fn default() -> Self {
        let heap = Self { symbols: Interner::new(), records: Interner::new() };
        // Takes id 0 without being findable, so that no record equals nil.
        heap.records.values.push(SmallVec::new());
        heap
    }
}

impl Heap {
    /// One whose values are numbered elsewhere.
    pub(crate) fn following(symbols: Authority<str>, records: Authority<[Word]>) -> Self {
        let mut heap = Self::default();
        (heap.symbols.authority, heap.records.authority) = (Some(symbols), Some(records));
        heap
    }

    pub fn symbol(&self, text: &str) -> Word {
        self.symbols.intern(&mut self.symbols.lock(), text)
    }

    pub fn text(&self, symbol: Word) -> &str {
        self.symbols.get(symbol)
    }

    pub fn record(&self, fields: &[Word]) -> Word {
        self.records.intern(&mut self.records.lock(), fields)
    }

    pub(crate) fn records(&self) -> usize {
        self.records.values.count()
    }

    /// A copy with all the strings and the first `count` records.
    pub(crate) fn with_records(&self, count: usize) -> Self {
        let copy = Self::default();
        self.symbols.values.iter().for_each(|(_, text)| _ = copy.symbol(text));
        self.records.values.iter().take(count).skip(1).for_each(|(_, fields)| _ = copy.record(fields));
        copy
    }

    /// Gives `ids` the records whose `length` fields stand one after another in `words`. Unless it `creates` them, it may
    /// give [`ABSENT`] for new ones.
    pub(crate) fn pack(&self, words: &[Word], length: usize, ids: &[Cell<Word>], creates: bool) {
        let records = &self.records;
        let each = || ids.iter().enumerate().map(|(at, id)| (&words[at * length..][..length], id));
        // In passes, so that the cache misses of each overlap, and other threads seldom wait.
        let known = records.ids.read().expect("interning does not panic");
        for (fields, id) in each() {
            let hash = hash(fields);
            id.set(known.find(widen(hash), |it| it.1 == hash).map_or(ABSENT, |it| it.0.into()));
        }
        drop(known);
        let stored = |id: &Cell<Word>| (id.get() != ABSENT).then(|| &records.values[id.get() as usize]);
        read_ahead(ids.iter().filter_map(stored).map(|it| it.len() as u64));
        let mut all = None;
        for (fields, id) in each().filter(|(fields, id)| stored(id).map_or(creates, |it| it[..] != **fields))
        {
            id.set(records.intern(all.get_or_insert_with(|| records.lock()), fields));
        }
    }

    /// Nil has no fields. A value of an algebraic type has the number of its branch first.
    pub fn fields(&self, record: Word) -> &[Word] {
        self.records.get(record)
    }
}

/// Each entry is an id and 32 bits of its value's hash, which is enough to grow without reading the values.
type Ids = HashTable<(u32, u32)>;

/// Calls [`Interner::after`] in another process. It gives nothing once that is gone, and the evaluation has failed.
pub(crate) type Authority<T> = Box<dyn Fn(usize, Option<Box<T>>) -> Vec<Box<T>> + Send + Sync>;

/// `Stored` holds a `T`.
pub(crate) struct Interner<T: ?Sized, Stored> {
    values: boxcar::Vec<Stored>,
    ids: RwLock<Ids>,
    authority: Option<Authority<T>>,
}

impl<T: ?Sized + Hash + Eq, Stored> Interner<T, Stored>
where
    Stored: Deref<Target = T> + for<'a> From<&'a T>,
    for<'a> Box<T>: From<&'a T>,
    for<'a> &'a T: Default,
{
    fn new() -> Self {
        Self { values: boxcar::Vec::new(), ids: RwLock::default(), authority: None }
    }

    fn lock(&self) -> RwLockWriteGuard<'_, Ids> {
        self.ids.write().expect("interning does not panic")
    }

    /// All values but the first `known`, once `new` is among them.
    pub fn after(&self, known: usize, new: Option<&T>) -> Vec<&T> {
        let mut ids = self.lock();
        new.into_iter().for_each(|new| _ = self.intern(&mut ids, new));
        (known..self.values.count()).map(|id| &*self.values[id]).collect()
    }

    #[inline]
    fn get(&self, id: Word) -> &T {
        self.values.get(id as usize).map_or_else(|| self.fetch(id), Stored::deref)
    }

    #[cold]
    fn fetch(&self, id: Word) -> &T {
        self.catch_up(&mut self.lock(), None);
        self.values.get(id as usize).map(|value| &**value).unwrap_or_default()
    }

    #[cold]
    fn catch_up(&self, ids: &mut Ids, new: Option<&T>) {
        let authority = self.authority.as_ref().expect("the id comes from this heap");
        for value in authority(self.values.count(), new.map(Box::from)) {
            self.add(ids, hash(&*value), &value);
        }
    }

    fn intern(&self, ids: &mut Ids, value: &T) -> Word {
        let hash = hash(value);
        let is_value = |&(id, other): &(u32, u32)| other == hash && *self.values[id as usize] == *value;
        let find = |ids: &Ids| ids.find(widen(hash), is_value).map(|it| it.0);
        Word::from(find(ids).unwrap_or_else(|| match self.authority {
            None => self.add(ids, hash, value),
            Some(_) => {
                self.catch_up(ids, Some(value));
                find(ids).unwrap_or_default()
            }
        }))
    }

    fn add(&self, ids: &mut Ids, hash: u32, value: &T) -> u32 {
        let id = u32::try_from(self.values.push(value.into())).expect("fewer than 2^32 values");
        ids.insert_unique(widen(hash), (id, hash), |&(_, hash)| widen(hash));
        id
    }
}

fn hash(value: &(impl Hash + ?Sized)) -> u32 {
    FxBuildHasher.hash_one(value) as u32
}

fn widen(hash: u32) -> u64 {
    u64::from(hash) << 32 | u64::from(hash)
}
