//! The unit of work: one value for each of up to [`BATCH`] bindings.

use std::cell::Cell;

use crate::heap::Word;

/// Large enough to pay for dispatch, and small enough that a rule's columns stay in the first two caches.
pub const BATCH: usize = 512;

/// Cells, because a step reads some columns of the same pool while it writes others.
pub type Column = [Cell<Word>; BATCH];

/// Mixes one more word into a hash. From 0 it is a bijection, and its high bits are the good ones.
#[inline(always)]
pub fn mix(hash: u64, word: Word) -> u64 {
    (hash.rotate_left(26) ^ word).wrapping_mul(0x9e37_79b9_7f4a_7c15)
}

/// The hash of each binding's values in `keys`.
pub fn hash_columns(keys: &[&Column], hashes: &[Cell<Word>]) {
    hashes.iter().zip(keys[0]).for_each(|(hash, word)| hash.set(mix(0, word.get())));
    for key in &keys[1..] {
        hashes.iter().zip(*key).for_each(|(hash, word)| hash.set(mix(hash.get(), word.get())));
    }
}

/// Tables larger than this many bytes are worth reading ahead. It is far below the size of a cache, because a stratum's
/// many tables share that.
pub const CACHED_BYTES: usize = 1 << 14;

/// Reads `values` for nothing but bringing them into cache. No load depends on another, so they overlap.
#[inline(always)]
pub fn read_ahead(values: impl Iterator<Item = u64>) {
    std::hint::black_box(values.fold(0, |all, value| all ^ value));
}
