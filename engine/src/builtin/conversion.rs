//! `to_number`, `to_unsigned` and `to_float` of a string. As in Soufflé, which calls C++'s `stoll`, `stoull` and `stod`,
//! each reads the longest prefix that is a number. Fact files are stricter: see [`parse_number`](super::parse_number).

use super::{float, integer};
use crate::heap::Word;
use crate::program::Kind;

/// `None` if `text` does not start with a number, or if an integer is out of range for `kind`.
pub(super) fn parse_prefix(kind: Kind, text: &str) -> Option<Word> {
    if kind == Kind::Float {
        return parse_float_prefix(text).map(float);
    }
    // A radix prefix counts only at the very start, or after a minus sign there.
    let (is_negative, unsigned) = text.strip_prefix('-').map_or((false, text), |rest| (true, rest));
    let parse_signed = |text: &str, radix: u32| {
        let (is_negative, digits) = split_sign(text);
        parse_digits(digits, radix, is_negative)
    };
    let value = match unsigned.split_at_checked(2) {
        Some(("0x", digits)) if count_digits(digits, 16) > 0 => parse_digits(digits, 16, is_negative),
        Some(("0b", digits)) if is_negative => parse_digits(digits, 2, true),
        Some(("0b", rest)) => parse_signed(rest, 2),
        _ => parse_signed(text, 10),
    };
    integer(kind, value?)
}

/// Skips the white space of C's `isspace` and one sign. Returns whether that was a minus, and the rest.
fn split_sign(text: &str) -> (bool, &str) {
    let text = text.trim_start_matches([' ', '\t', '\n', '\x0b', '\x0c', '\r']);
    (text.starts_with('-'), text.strip_prefix(['-', '+']).unwrap_or(text))
}

fn count_digits(text: &str, radix: u32) -> usize {
    text.chars().take_while(|character| character.is_digit(radix)).count()
}

fn parse_digits(text: &str, radix: u32, is_negative: bool) -> Option<i128> {
    let magnitude = i128::from(u64::from_str_radix(&text[..count_digits(text, radix)], radix).ok()?);
    Some(if is_negative { -magnitude } else { magnitude })
}

fn parse_float_prefix(text: &str) -> Option<f64> {
    let (is_negative, text) = split_sign(text);
    let starts_with =
        |prefix: &str| text.get(..prefix.len()).is_some_and(|start| start.eq_ignore_ascii_case(prefix));
    let magnitude = if starts_with("inf") {
        f64::INFINITY
    } else if starts_with("nan") {
        f64::NAN
    } else if starts_with("0x") {
        split_float(&text[2..], 16, ['p', 'P'])
            .map_or(0.0, |(whole, fraction, exponent)| round_hexadecimal(whole, fraction, exponent))
    } else {
        let (whole, fraction, exponent) = split_float(text, 10, ['e', 'E'])?;
        format!("0{whole}.{fraction}e{exponent}").parse().ok()?
    };
    Some(if is_negative { -magnitude } else { magnitude })
}

/// The digits before and after the point, and the exponent. `None` if there is no digit.
fn split_float(text: &str, radix: u32, exponent_markers: [char; 2]) -> Option<(&str, &str, i64)> {
    let (whole, rest) = text.split_at(count_digits(text, radix));
    let (fraction, rest) =
        rest.strip_prefix('.').map_or(("", rest), |rest| rest.split_at(count_digits(rest, radix)));
    let exponent = rest.strip_prefix(exponent_markers).map_or(0, |signed| {
        let digits =
            signed.strip_prefix(['-', '+']).unwrap_or(signed).chars().map_while(|digit| digit.to_digit(10));
        // Any exponent this large overflows or underflows.
        let magnitude = digits.fold(0, |value, digit| (10 * value + i64::from(digit)).min(1 << 40));
        if signed.starts_with('-') { -magnitude } else { magnitude }
    });
    (whole.len() + fraction.len() > 0).then_some((whole, fraction, exponent))
}

/// The double nearest to `whole`.`fraction` times two to the power `exponent`, with ties to even.
fn round_hexadecimal(whole: &str, fraction: &str, exponent: i64) -> f64 {
    const MIN_EXPONENT: i64 = -1074;
    let (mut mantissa, mut exponent) = (0u128, exponent - 4 * fraction.len() as i64);
    for digit in whole.chars().chain(fraction.chars()).filter_map(|digit| digit.to_digit(16)) {
        if mantissa >> 64 == 0 {
            mantissa = mantissa << 4 | u128::from(digit);
        } else {
            // Later digits can only break a tie.
            mantissa |= u128::from(digit != 0);
            exponent += 4;
        }
    }
    // Rounding once, to the precision of the result, makes the scaling below exact, also for a subnormal.
    let bit_count = i64::from(u128::BITS - mantissa.leading_zeros());
    let shift = (bit_count - i64::from(f64::MANTISSA_DIGITS)).max(MIN_EXPONENT - exponent).max(0);
    if mantissa == 0 || shift > bit_count {
        return 0.0;
    }
    if shift > 0 {
        mantissa = (mantissa + (1 << (shift - 1)) - 1 + (mantissa >> shift & 1)) >> shift;
    }
    // In two steps, because the power alone may be out of range.
    let exponent = (exponent + shift).min(2000) as i32;
    mantissa as f64 * 2f64.powi(exponent / 2) * 2f64.powi(exponent - exponent / 2)
}
