//! Conversions from strings. The expected values follow from the definitions of C's `strtoll`, `strtoull` and `strtod`.

use irlog_engine::Heap;
use irlog_engine::builtin::Operator;
use irlog_engine::program::Kind;

use crate::check;

fn convert(operator: Operator, text: &str) -> Option<u64> {
    let heap = Heap::default();
    operator.apply(Kind::Symbol, [heap.symbol(text), 0, 0], &heap)
}

#[test]
fn an_integer_is_the_longest_prefix_that_is_one() {
    for (text, expected) in [
        ("3.9", Some(3)),
        ("-3.9", Some(-3)),
        ("1e3", Some(1)),
        (" \t+12 apples", Some(12)),
        ("010", Some(10)),
        ("0x1fg", Some(31)),
        ("-0x10", Some(-16)),
        ("0xg", Some(0)),
        ("0X10", Some(0)),
        (" 0x10", Some(0)),
        ("0b1012", Some(5)),
        ("-9223372036854775808", Some(i64::MIN)),
        ("9223372036854775808", None),
        ("0b2", None),
        ("", None),
        ("- 1", None),
        ("-+1", None),
        (".5", None),
    ] {
        assert_eq!(convert(Operator::ToNumber, text), expected.map(|value| value as u64), "{text:?}");
    }
    for (text, expected) in [
        ("3.9", Some(3)),
        ("7u", Some(7)),
        ("0xffffffffffffffff", Some(u64::MAX)),
        ("18446744073709551616", None),
        ("-1", None),
    ] {
        assert_eq!(convert(Operator::ToUnsigned, text), expected, "{text:?}");
    }
}

#[test]
fn a_float_is_the_longest_prefix_that_is_one() {
    for (text, expected) in [
        (" -2.5kg", Some(-2.5)),
        ("1,5", Some(1.0)),
        (".5.5", Some(0.5)),
        ("5.", Some(5.0)),
        ("1e", Some(1.0)),
        ("1E+2e3", Some(100.0)),
        ("1e-99999999999999999999", Some(0.0)),
        ("-Infinite", Some(f64::NEG_INFINITY)),
        ("nan(1)", Some(f64::NAN)),
        ("0x1.8p1", Some(3.0)),
        ("0X.8", Some(0.5)),
        ("0x1.00000000000008", Some(1.0)),
        ("0x1.000000000000080000000001", Some(1.0 + f64::EPSILON)),
        ("0x1.fffffffffffffp1023", Some(f64::MAX)),
        ("0x1p-1074", Some(f64::from_bits(1))),
        ("0xg", Some(0.0)),
        (".", None),
        ("e5", None),
        ("é", None),
    ] {
        assert_eq!(convert(Operator::ToFloat, text), expected.map(f64::to_bits), "{text:?}");
    }
}

#[test]
fn rules_convert_constants_and_columns_alike() {
    let rules = r#".decl text, out(s: symbol) text("4.5 kg").
        out(to_string(to_number("3.9"))). out(to_string(0.0 / 0.0)).
        out(to_string(to_unsigned(s))), out(to_string(to_float(s))) :- text(s)."#;
    check(rules, &["3", "4", "4.500000", "nan"]);
}
