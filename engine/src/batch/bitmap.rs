//! Keeps the rows of a dense relation of one or two columns distinct, with a bit for each possible row.

use super::rows::Rows;
use crate::heap::Word;

pub struct Bitmap {
    /// The least value and the number of values of each column. A lone column counts as the second.
    first: [Word; 2],
    span: [Word; 2],
    bits: Vec<u64>,
}

/// A hash set takes 100 to 200 bits a row, and misses the cache far sooner.
const MOST_BITS_PER_ROW: u128 = 256;

/// A bitmap of this many bits stays in cache, however few are set.
const SMALL: u128 = 1 << 22;

impl Bitmap {
    /// With room for values from `low` to `high` in each column, unless that would be too sparse for `rows`.
    pub fn new(bounds: [(i64, i64); 2], rows: usize) -> Option<Self> {
        // With a margin, so that a range that keeps growing is rebuilt only a logarithmic number of times.
        let margin = |(low, high): (i64, i64)| high.abs_diff(low).div_ceil(8);
        let first = bounds.map(|it| (it.0 as Word).wrapping_sub(margin(it)));
        let span = bounds.map(|it| it.1.abs_diff(it.0).saturating_add(2 * margin(it) + 1));
        let size = u128::from(span[0]) * u128::from(span[1]);
        (size <= SMALL.max(MOST_BITS_PER_ROW * rows as u128)).then(|| Self {
            first,
            span,
            bits: vec![0; size.div_ceil(64) as usize],
        })
    }

    #[inline(always)]
    fn position(&self, row: &[Word]) -> Option<usize> {
        let [a, b] = if let [a, b] = *row { [a, b] } else { [0, row[0]] };
        let [a, b] = [a.wrapping_sub(self.first[0]), b.wrapping_sub(self.first[1])];
        (a < self.span[0] && b < self.span[1]).then(|| (a * self.span[1] + b) as usize)
    }

    #[inline(always)]
    pub fn contains(&self, row: &[Word]) -> bool {
        self.position(row).is_some_and(|position| self.bits[position / 64] >> (position % 64) & 1 == 1)
    }

    /// Whether the bit was clear.
    #[inline(always)]
    fn set(&mut self, position: usize) -> bool {
        let (word, bit) = (&mut self.bits[position / 64], 1 << (position % 64));
        std::mem::replace(word, *word | bit) & bit == 0
    }

    /// Notes rows that are already stored. Fails if one is out of range.
    pub fn cover(&mut self, words: &[Word], arity: usize) -> Option<()> {
        words
            .chunks_exact(arity)
            .try_for_each(|row| self.position(row).map(|position| _ = self.set(position)))
    }

    /// Appends the words of the new rows. At one that is out of range it stops, and returns how many words it has taken.
    pub fn append(&mut self, stored: &mut Rows, words: &[Word]) -> Result<(), usize> {
        match stored.arity {
            1 => self.append_of::<1>(&mut stored.words, words),
            _ => self.append_of::<2>(&mut stored.words, words),
        }
    }

    /// Every row is written, and kept only if it is new: a branch on that would be mispredicted half the time.
    fn append_of<const ARITY: usize>(&mut self, stored: &mut Vec<Word>, words: &[Word]) -> Result<(), usize> {
        let mut end = stored.len();
        stored.resize(end + words.len(), 0);
        let outcome = words.as_chunks::<ARITY>().0.iter().enumerate().try_for_each(|(index, row)| {
            let position = self.position(row).ok_or(index * ARITY)?;
            stored[end..end + ARITY].copy_from_slice(row);
            end += ARITY * usize::from(self.set(position));
            Ok(())
        });
        stored.truncate(end);
        outcome
    }
}
