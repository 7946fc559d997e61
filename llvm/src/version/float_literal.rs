//! Rewrites a floating-point literal of LLVM 23 to the same bits in the spelling of LLVM 22.

use rustc_apfloat::ieee::{BFloat, Double, Half, Quad, Single, X87DoubleExtended};
use rustc_apfloat::ppc::DoubleDouble;
use rustc_apfloat::{Float, Round, Status};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum FloatType {
    Half,
    BFloat,
    Single,
    Double,
    X87,
    Quad,
    DoubleDouble,
}

impl FloatType {
    pub fn from_keyword(keyword: &[u8]) -> Option<Self> {
        Some(match keyword {
            b"half" => Self::Half,
            b"bfloat" => Self::BFloat,
            b"float" => Self::Single,
            b"double" => Self::Double,
            b"x86_fp80" => Self::X87,
            b"fp128" => Self::Quad,
            b"ppc_fp128" => Self::DoubleDouble,
            _ => return None,
        })
    }
}

/// `None` if LLVM 22 reads `literal` as the same value already, or if it is no valid literal of `float_type`.
pub fn translate_literal(literal: &str, float_type: FloatType) -> Option<String> {
    let format_wide = |letter: char, bits: u128| format!("0x{letter}{:032X}", bits.rotate_left(64));
    Some(match float_type {
        FloatType::Half => format!("0xH{:04X}", parse_bits::<Half>(literal)?),
        FloatType::BFloat => format!("0xR{:04X}", parse_bits::<BFloat>(literal)?),
        FloatType::Single => format!("0x{:016X}", widen_single(parse_bits::<Single>(literal)? as u32)),
        FloatType::Double => format!("0x{:016X}", parse_bits::<Double>(literal)?),
        FloatType::X87 => format!("0xK{:020X}", parse_bits::<X87DoubleExtended>(literal)?),
        FloatType::Quad => format_wide('L', parse_bits::<Quad>(literal)?),
        FloatType::DoubleDouble => format_wide('M', parse_bits::<DoubleDouble>(literal)?),
    })
}

fn parse_bits<F: Float>(literal: &str) -> Option<u128> {
    if let Some(digits) = literal.strip_prefix("f0x") {
        return u128::from_str_radix(digits, 16).ok().filter(|_| digits.len() * 4 == F::BITS);
    }
    let magnitude = literal.strip_prefix(['+', '-']).unwrap_or(literal);
    let parse_payload = |prefix: &str| {
        let payload = u128::from_str_radix(magnitude.strip_prefix(prefix)?.strip_suffix(')')?, 16).ok()?;
        (payload >> (F::PRECISION - 2) == 0).then_some(payload)
    };
    let value = match magnitude {
        "inf" => F::INFINITY,
        "qnan" => F::qnan(None),
        _ if let Some(payload) = parse_payload("nan(0x") => F::qnan(Some(payload)),
        _ if let Some(payload) = parse_payload("snan(0x") => F::snan(Some(payload)),
        _ if magnitude.contains('.') => parse_finite(magnitude)?,
        _ => return None,
    };
    Some(if literal.starts_with('-') { -value } else { value }.to_bits())
}

fn parse_finite<F: Float>(magnitude: &str) -> Option<F> {
    let parsed = F::from_str_r(magnitude, Round::NearestTiesToEven).ok()?;
    // LLVM 22 reads a decimal as a double, and converts that to a narrower type if no bit is lost.
    let is_valid_in_both =
        !magnitude.starts_with("0x") && (F::BITS == 64 || F::BITS < 64 && parsed.status == Status::OK);
    (!is_valid_in_both && !parsed.status.contains(Status::OVERFLOW)).then_some(parsed.value)
}

/// LLVM 22 spells a `float` as the equal `double`. A conversion instruction would make a signalling NaN quiet.
fn widen_single(bits: u32) -> u64 {
    match f32::from_bits(bits) {
        value if value.is_nan() => {
            u64::from(bits >> 31) << 63 | 0x7FF << 52 | u64::from(bits & 0x7F_FFFF) << 29
        }
        value => f64::from(value).to_bits(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_spelling_gives_the_same_bits() {
        for (keyword, literal, expected) in [
            ("float", "-1.000000e-01", "0xBFB99999A0000000"),
            ("float", "f0x00000001", "0x36A0000000000000"),
            ("float", "-inf", "0xFFF0000000000000"),
            ("float", "+snan(0x1)", "0x7FF0000020000000"),
            ("float", "-nan(0x2)", "0xFFF8000040000000"),
            ("double", "0x1.8p+1", "0x4008000000000000"),
            ("double", "f0x400921FB54442D18", "0x400921FB54442D18"),
            ("half", "1.000000e-01", "0xH2E66"),
            ("bfloat", "+qnan", "0xR7FC0"),
            ("x86_fp80", "1.000000e+00", "0xK3FFF8000000000000000"),
            ("x86_fp80", "+inf", "0xK7FFF8000000000000000"),
            ("fp128", "2.000000e+00", "0xL00000000000000004000000000000000"),
            ("ppc_fp128", "1.000000e+00", "0xM3FF00000000000000000000000000000"),
        ] {
            let float_type = FloatType::from_keyword(keyword.as_bytes()).unwrap();
            assert_eq!(
                translate_literal(literal, float_type).as_deref(),
                Some(expected),
                "{keyword} {literal}"
            );
        }
    }

    #[test]
    fn older_spellings_and_invalid_literals_are_not_translated() {
        for literal in
            ["1.500000e+00", "0x3FB99999A0000000", "7", "f0x1", "1.0e+99", "+nan(0x400000)", "1.2.3"]
        {
            assert_eq!(translate_literal(literal, FloatType::Single), None, "{literal}");
        }
        assert_eq!(translate_literal("1.000000e-01", FloatType::Double), None);
    }
}
