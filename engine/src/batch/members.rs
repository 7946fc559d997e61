//! Which rows a relation of one or two columns has, in less room than a hash set of them, and with fewer cache misses.

use super::bitmap::Bitmap;
use super::blocks::Blocks;
use super::rows::Rows;
use crate::heap::Word;

pub struct Members {
    form: Form,
    /// How many of the stored rows it has noted.
    pub covered: usize,
    /// With this many rows, a denser form is worth trying.
    review_at: usize,
}

enum Form {
    Bitmap(Bitmap),
    Blocks(Blocks),
}

impl Members {
    /// Smaller tables stay in cache anyway.
    pub const LEAST_ROWS: usize = 1 << 11;

    /// One with room for `rows` and `more`, unless their values are too far apart.
    pub fn new(rows: &Rows, more: &[Word]) -> Option<Self> {
        if !(1..=2).contains(&rows.arity) {
            return None;
        }
        let mut bounds = [(0, 0); 2];
        for (column, bound) in bounds[2 - rows.arity..].iter_mut().enumerate() {
            let values = [&rows.words[..], more].into_iter().flat_map(|words| words.chunks_exact(rows.arity));
            *bound = values
                .map(|row| row[column] as i64)
                .fold((i64::MAX, i64::MIN), |(low, high), it| (low.min(it), high.max(it)));
        }
        let blocks = || Blocks::new(bounds).filter(|_| rows.arity == 2).map(Form::Blocks);
        let form = Bitmap::new(bounds, rows.len).map(Form::Bitmap).or_else(blocks)?;
        Some(Self { form, covered: 0, review_at: 2 * rows.len })
    }

    /// Appends the new rows among at most a batch. If it has to be made anew, it returns how many words it has taken.
    pub fn insert(&mut self, rows: &mut Rows, words: &[Word]) -> Result<(), usize> {
        if matches!(self.form, Form::Blocks(_)) && rows.len >= self.review_at {
            match Self::new(rows, words) {
                Some(denser @ Self { form: Form::Bitmap(_), .. }) => *self = denser,
                _ => self.review_at = 2 * rows.len,
            }
        }
        let unnoted = &rows.words[self.covered * rows.arity..];
        let outcome = match &mut self.form {
            Form::Bitmap(bitmap) => bitmap.cover(unnoted, rows.arity).map(|()| bitmap.append(rows, words)),
            Form::Blocks(blocks) => blocks.cover(unnoted).map(|()| blocks.append(rows, words)),
        };
        rows.len = rows.words.len() / rows.arity;
        self.covered = rows.len;
        outcome.unwrap_or(Err(0))
    }

    /// Calls `visit` with each of `rows`, and whether it is a member. A lone column is the second, after a 0.
    #[inline(always)]
    pub fn search(
        &self,
        rows: impl Iterator<Item = [Word; 2]> + Clone,
        mut visit: impl FnMut([Word; 2], bool),
    ) {
        match &self.form {
            Form::Bitmap(bitmap) => rows.for_each(|row| visit(row, bitmap.contains(&row))),
            Form::Blocks(blocks) => {
                blocks.warm(rows.clone());
                rows.for_each(|row| visit(row, blocks.contains(row)));
            }
        }
    }

    /// The bytes that it would allocate to take `count` more rows.
    pub fn growth(&self, count: usize) -> usize {
        if let Form::Blocks(blocks) = &self.form { blocks.growth(count) } else { 0 }
    }
}
