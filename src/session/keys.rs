//! Keys: text that stands for one entity for as long as it exists, however it is renumbered, and never for another.

use irlog_engine::Word;
use irlog_engine::text::Entities;
use irlog_extract::Names;

/// Writes keys. Given names, it also reads keys and names.
pub(super) struct Keys<'n, 'm>(pub Option<&'n Names<'m>>);

pub(super) fn key(entity: Word) -> String {
    let mut key = String::new();
    Keys(None).write_name(entity, &mut key);
    key
}

/// `None` unless `text` has the form of a key.
pub(super) fn parse(text: &str) -> Option<Word> {
    let (high, low) = text.strip_prefix('#')?.split_once('.')?;
    Some(Word::from(high.parse::<u32>().ok()?) << 32 | Word::from(low.parse::<u32>().ok()?))
}

impl Entities for Keys<'_, '_> {
    fn write_name(&self, entity: Word, out: &mut String) {
        out.extend([
            "#",
            itoa::Buffer::new().format(entity >> 32),
            ".",
            itoa::Buffer::new().format(entity as u32),
        ]);
    }

    fn find(&self, text: &str) -> Option<Word> {
        let names = self.0?;
        parse(text).map_or_else(|| names.find(text), |entity| names.exists(entity).then_some(entity))
    }
}
