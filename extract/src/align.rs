//! Finds the locals of a function again in a new reading of it. A poor match costs only a larger change.

use std::collections::VecDeque;
use std::hash::{BuildHasher, Hash};
use std::ops::Range;

use imara_diff::{Algorithm, Diff, InternedInput};
use irlog_engine::Word;
use irlog_llvm::{Function, Opcode, Value};
use rustc_hash::{FxBuildHasher, FxHashMap};

/// Three hashes of a local, from strict to lax: of all that it is computed from; of its operands; of what it is.
pub(crate) type Likeness = [u64; 3];

fn hash(value: impl Hash) -> u64 {
    FxBuildHasher.hash_one(value)
}

/// `id_of` gives the ids of globals, whose names may have changed.
pub(crate) fn likenesses<'m>(
    function: Function<'m>,
    id_of: &dyn Fn(Value<'m>) -> Option<Word>,
) -> Vec<Likeness> {
    let locals = function.locals();
    let mut seen: FxHashMap<Value<'m>, Seen> = locals.iter().copied().zip((0..).map(Seen::Local)).collect();
    let what = |(position, local): (usize, &Value<'m>)| {
        let name = local.name();
        // Compilers number the names that they repeat.
        let stem = name.iter().rposition(|it| !it.is_ascii_digit()).map(|end| &name[..=end]);
        [match local.as_instruction() {
            Some(inst) => hash((inst.opcode() as u32, stem)),
            None if local.as_block().is_some() => hash(stem),
            None => hash(position),
        }; 3]
    };
    let mut all: Vec<Likeness> = locals.iter().enumerate().map(what).collect();
    // A function's stack slots differ only in their uses.
    let is_slot =
        |local: &Value<'m>| local.as_instruction().is_some_and(|it| it.opcode() == Opcode::LLVMAlloca);
    let mut slot_uses: Vec<Option<u64>> = locals.iter().map(|local| is_slot(local).then_some(0)).collect();
    for (at, local) in locals.iter().enumerate() {
        for operand in local.operands() {
            let constant =
                || Seen::Constant(hash((id_of(operand), operand.signed(), operand.constant_kind())));
            let [deep, shallow] = match *seen.entry(operand).or_insert_with(constant) {
                Seen::Local(from) => {
                    slot_uses[from] = slot_uses[from].map(|uses| hash((uses, all[at][0])));
                    [all[from][0], all[from][2]]
                }
                Seen::Constant(hash) => [hash; 2],
            };
            all[at] = [hash((all[at][0], deep)), hash((all[at][1], shallow)), all[at][2]];
        }
    }
    all.iter_mut().zip(slot_uses).for_each(|(likeness, uses)| likeness[0] ^= uses.unwrap_or(0));
    all
}

#[derive(Clone, Copy)]
enum Seen {
    /// At that position.
    Local(usize),
    /// With that hash.
    Constant(u64),
}

/// For each of `new`, the position of the one in `old` that it is.
pub(crate) fn align(old: &[Likeness], new: &[Likeness]) -> Vec<Option<u32>> {
    let mut matches = vec![None; new.len()];
    align_part(&[old, new], [0..old.len(), 0..new.len()], 0, &mut matches);
    // What is left may have moved.
    let mut left: Vec<Option<u32>> = (0..old.len() as u32).map(Some).collect();
    matches.iter().flatten().for_each(|&at| left[at as usize] = None);
    let mut unmatched: FxHashMap<Likeness, VecDeque<u32>> = FxHashMap::default();
    left.into_iter().flatten().for_each(|at| unmatched.entry(old[at as usize]).or_default().push_back(at));
    for (found, likeness) in matches.iter_mut().zip(new).filter(|it| it.0.is_none()) {
        *found = unmatched.get_mut(likeness).and_then(VecDeque::pop_front);
    }
    matches
}

/// Matches what is in the same order at this `level`, and tries the next between those.
fn align_part(
    sides: &[&[Likeness]; 2],
    [old, new]: [Range<usize>; 2],
    level: usize,
    matches: &mut [Option<u32>],
) {
    if old.is_empty() || new.is_empty() || level == Likeness::default().len() {
        return;
    }
    // Most of a function is usually in its common start and end, which need no interning.
    let agree = |(from, to): &(usize, usize)| sides[0][*from][level] == sides[1][*to][level];
    let start = old
        .clone()
        .zip(new.clone())
        .take_while(agree)
        .map(|(from, to)| matches[to] = Some(from as u32))
        .count();
    let (old, new) = (old.start + start..old.end, new.start + start..new.end);
    let end = old
        .clone()
        .rev()
        .zip(new.clone().rev())
        .take_while(agree)
        .map(|(from, to)| matches[to] = Some(from as u32))
        .count();
    let (old, new) = (old.start..old.end - end, new.start..new.end - end);
    let mut input = InternedInput::default();
    input.update_before(sides[0][old.clone()].iter().map(|likeness| likeness[level]));
    input.update_after(sides[1][new.clone()].iter().map(|likeness| likeness[level]));
    let diff = Diff::compute(Algorithm::Histogram, &input);
    let kept = (0..old.len() as u32).filter(|&at| !diff.is_removed(at));
    for (from, to) in kept.zip((0..new.len() as u32).filter(|&at| !diff.is_added(at))) {
        matches[new.start + to as usize] = Some(old.start as u32 + from);
    }
    let within = |whole: &Range<usize>, part: Range<u32>| {
        whole.start + part.start as usize..whole.start + part.end as usize
    };
    for hunk in diff.hunks() {
        align_part(sides, [within(&old, hunk.before), within(&new, hunk.after)], level + 1, matches);
    }
}
