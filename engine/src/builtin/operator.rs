//! Arithmetic, string functions and conversions.

use super::conversion::parse_prefix;
use super::float;
use crate::heap::{Heap, Word};
use crate::program::Kind;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, serde::Serialize, serde::Deserialize)]
pub enum Operator {
    Add,
    Subtract,
    Multiply,
    Divide,
    Remainder,
    Power,
    Negate,
    BitAnd,
    BitOr,
    BitXor,
    BitNot,
    ShiftLeft,
    ShiftRight,
    ShiftRightUnsigned,
    And,
    Or,
    Xor,
    Not,
    Min,
    Max,
    Concatenate,
    Length,
    Substring,
    ToNumber,
    ToUnsigned,
    ToFloat,
    ToString,
}

/// Operators that are written as calls, with the least and the most arguments that each takes.
pub(crate) const FUNCTIONS: [(Operator, usize, usize); 9] = [
    (Operator::Min, 2, usize::MAX),
    (Operator::Max, 2, usize::MAX),
    (Operator::Concatenate, 2, usize::MAX),
    (Operator::Length, 1, 1),
    (Operator::Substring, 3, 3),
    (Operator::ToNumber, 1, 1),
    (Operator::ToUnsigned, 1, 1),
    (Operator::ToFloat, 1, 1),
    (Operator::ToString, 1, 1),
];

impl Operator {
    pub fn spelling(self) -> &'static str {
        match self {
            Self::Add => "+",
            Self::Subtract | Self::Negate => "-",
            Self::Multiply => "*",
            Self::Divide => "/",
            Self::Remainder => "%",
            Self::Power => "^",
            Self::BitAnd => "band",
            Self::BitOr => "bor",
            Self::BitXor => "bxor",
            Self::BitNot => "bnot",
            Self::ShiftLeft => "bshl",
            Self::ShiftRight => "bshr",
            Self::ShiftRightUnsigned => "bshru",
            Self::And => "land",
            Self::Or => "lor",
            Self::Xor => "lxor",
            Self::Not => "lnot",
            Self::Min => "min",
            Self::Max => "max",
            Self::Concatenate => "cat",
            Self::Length => "strlen",
            Self::Substring => "substr",
            Self::ToNumber => "to_number",
            Self::ToUnsigned => "to_unsigned",
            Self::ToFloat => "to_float",
            Self::ToString => "to_string",
        }
    }

    /// The kind of the operand at `position`, when the first is of `kind`.
    pub fn operand_kind(self, kind: Kind, position: usize) -> Kind {
        if self == Self::Substring && position > 0 { Kind::Number } else { kind }
    }

    /// The kind of the result, when the first operand is of `kind`.
    pub fn result_kind(self, kind: Kind) -> Kind {
        match self {
            Self::Length | Self::ToNumber => Kind::Number,
            Self::ToUnsigned => Kind::Unsigned,
            Self::ToFloat => Kind::Float,
            Self::ToString => Kind::Symbol,
            _ => kind,
        }
    }

    /// The result for operands whose first is of `kind`. Unused operands are ignored.
    #[inline(always)]
    pub fn apply(self, kind: Kind, [a, b, c]: [Word; 3], heap: &Heap) -> Option<Word> {
        match kind {
            Kind::Number => self.on_integers(true, a, b, heap),
            Kind::Unsigned => self.on_integers(false, a, b, heap),
            Kind::Float => self.on_floats(f64::from_bits(a), f64::from_bits(b), heap),
            _ => self.on_text(a, b, c, heap),
        }
    }

    #[inline(always)]
    fn on_integers(self, signed: bool, a: Word, b: Word, heap: &Heap) -> Option<Word> {
        let (x, y) = (a as i64, b as i64);
        Some(match self {
            Self::Add => a.wrapping_add(b),
            Self::Subtract => a.wrapping_sub(b),
            Self::Multiply => a.wrapping_mul(b),
            Self::Divide | Self::Remainder if b == 0 => return None,
            Self::Divide if signed => x.wrapping_div(y) as Word,
            Self::Divide => a / b,
            Self::Remainder if signed => x.wrapping_rem(y) as Word,
            Self::Remainder => a % b,
            Self::Power if signed && y < 0 => match x {
                0 => return None,
                1 | -1 => wrapping_power(a, b & 1),
                _ => 0,
            },
            Self::Power => wrapping_power(a, b),
            Self::Negate => a.wrapping_neg(),
            Self::BitAnd => a & b,
            Self::BitOr => a | b,
            Self::BitXor => a ^ b,
            Self::BitNot => !a,
            Self::ShiftLeft => a << (b & 63),
            Self::ShiftRight if signed => (x >> (b & 63)) as Word,
            Self::ShiftRight | Self::ShiftRightUnsigned => a >> (b & 63),
            Self::And => Word::from(a != 0 && b != 0),
            Self::Or => Word::from(a != 0 || b != 0),
            Self::Xor => Word::from((a != 0) != (b != 0)),
            Self::Not => Word::from(a == 0),
            Self::Min if signed => x.min(y) as Word,
            Self::Min => a.min(b),
            Self::Max if signed => x.max(y) as Word,
            Self::Max => a.max(b),
            Self::ToNumber | Self::ToUnsigned => a,
            Self::ToFloat => float(if signed { x as f64 } else { a as f64 }),
            Self::ToString if signed => heap.symbol(itoa::Buffer::new().format(x)),
            Self::ToString => heap.symbol(itoa::Buffer::new().format(a)),
            Self::Concatenate | Self::Length | Self::Substring => unreachable!("checked to take text"),
        })
    }

    fn on_floats(self, a: f64, b: f64, heap: &Heap) -> Option<Word> {
        Some(float(match self {
            Self::Add => a + b,
            Self::Subtract => a - b,
            Self::Multiply => a * b,
            Self::Divide => a / b,
            Self::Power => a.powf(b),
            Self::Negate => -a,
            Self::Min => a.min(b),
            Self::Max => a.max(b),
            Self::ToFloat => a,
            Self::ToNumber => return Some(a as i64 as Word),
            Self::ToUnsigned => return Some(a as Word),
            Self::ToString if a.is_nan() => return Some(heap.symbol("nan")),
            Self::ToString => return Some(heap.symbol(&format!("{a:.6}"))),
            _ => unreachable!("checked not to take floats"),
        }))
    }

    fn on_text(self, a: Word, b: Word, c: Word, heap: &Heap) -> Option<Word> {
        let text = heap.text(a);
        match self {
            Self::Min => Some(if text <= heap.text(b) { a } else { b }),
            Self::Max => Some(if text >= heap.text(b) { a } else { b }),
            Self::Concatenate => Some(heap.symbol(&[text, heap.text(b)].concat())),
            Self::Length => Some(text.len() as Word),
            Self::Substring => {
                // A negative start or length is a huge one, as in Soufflé.
                let rest = text.as_bytes().get(b as usize..).unwrap_or_default();
                Some(heap.symbol(&String::from_utf8_lossy(&rest[..rest.len().min(c as usize)])))
            }
            Self::ToNumber => parse_prefix(Kind::Number, text),
            Self::ToUnsigned => parse_prefix(Kind::Unsigned, text),
            Self::ToFloat => parse_prefix(Kind::Float, text),
            Self::ToString => Some(a),
            _ => unreachable!("checked not to take text"),
        }
    }
}

fn wrapping_power(mut base: Word, mut exponent: Word) -> Word {
    let mut result: Word = 1;
    while exponent != 0 {
        if exponent & 1 == 1 {
            result = result.wrapping_mul(base);
        }
        base = base.wrapping_mul(base);
        exponent >>= 1;
    }
    result
}
