//! Numbers as words, and ranges of them.

use crate::heap::Word;
use crate::program::Kind;

/// The word for a float. There is one zero and one NaN, so that equal floats join.
pub fn float(value: f64) -> Word {
    if value.is_nan() { f64::NAN.to_bits() } else { (value + 0.0).to_bits() }
}

/// Reads a decimal, `0x` or `0b` integer, or a float. Fails when the value does not fit `kind`.
pub fn parse_number(kind: Kind, text: &str) -> Option<Word> {
    let text = text.trim_ascii();
    if kind == Kind::Float {
        return text.parse().ok().map(float);
    }
    let (negative, digits) = text.strip_prefix('-').map_or((false, text), |digits| (true, digits));
    let magnitude = match digits.as_bytes() {
        [b'0', b'x', ..] => Word::from_str_radix(&digits[2..], 16),
        [b'0', b'b', ..] => Word::from_str_radix(&digits[2..], 2),
        _ => digits.parse(),
    };
    let magnitude = i128::from(magnitude.ok()?);
    integer(kind, if negative { -magnitude } else { magnitude })
}

/// The word for an integer as a value of a numeric `kind`, if it fits.
pub(crate) fn integer(kind: Kind, value: i128) -> Option<Word> {
    match kind {
        Kind::Float => Some(float(value as f64)),
        Kind::Unsigned => Word::try_from(value).ok(),
        _ => i64::try_from(value).ok().map(|value| value as Word),
    }
}

/// The values of `range(start, end, step)`: `end` is left out, and a zero step gives `start` alone.
/// Without a step it counts by one towards `end`.
pub fn range(kind: Kind, start: Word, end: Word, step: Option<Word>) -> impl Iterator<Item = Word> {
    let widen = move |word: Word| if kind == Kind::Number { i128::from(word as i64) } else { word.into() };
    let mut next = Some(start);
    std::iter::from_fn(move || {
        let current = next?;
        let (towards_end, direction) = if kind == Kind::Float {
            let (value, end) = (f64::from_bits(current), f64::from_bits(end));
            let step = step.map_or(if f64::from_bits(start) <= end { 1.0 } else { -1.0 }, f64::from_bits);
            next = Some(float(value + step));
            (end.partial_cmp(&value)?, step.partial_cmp(&0.0)?)
        } else {
            let step = step.map_or(if widen(start) <= widen(end) { 1 } else { -1 }, widen);
            next = integer(kind, widen(current) + step);
            (widen(end).cmp(&widen(current)), step.cmp(&0))
        };
        next = next.filter(|&next| next != current);
        (towards_end.is_ne() && (direction.is_eq() || direction == towards_end)).then_some(current)
    })
}
