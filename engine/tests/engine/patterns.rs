//! `match` has the meaning of C++'s `std::regex_match` in ECMAScript syntax.

use irlog_engine::Heap;
use irlog_engine::builtin::{Comparison, Patterns};
use irlog_engine::program::Kind;

use crate::check;

/// `None` if neither `match` nor `!match` holds.
fn evaluate_match(pattern: &str, text: &str) -> Option<bool> {
    let (heap, mut patterns) = (Heap::default(), Patterns::default());
    let [matches, differs] = [Comparison::Matches, Comparison::DoesNotMatch]
        .map(|test| test.holds(Kind::Symbol, heap.symbol(pattern), heap.symbol(text), &heap, &mut patterns));
    (matches != differs).then_some(matches)
}

#[track_caller]
fn check_patterns(cases: &[(&str, &str, &str)]) {
    for &(pattern, matching, other) in cases {
        assert_eq!(evaluate_match(pattern, matching), Some(true), "{pattern} on {matching:?}");
        assert_eq!(evaluate_match(pattern, other), Some(false), "{pattern} on {other:?}");
    }
}

#[test]
fn an_escape_with_no_meaning_is_its_character() {
    check(
        r#".decl out(s: symbol) out(s) :- (s = "<init>" ; s = "init"), match("\\<init\\>", s)."#,
        &["<init>"],
    );
    check_patterns(&[
        (r"\A\z\a\pL\_\/", "AzapL_/", ""),
        (r"\x41\u0042\cJ\0\v", "AB\n\0\x0b", "AB"),
        ("a]}", "a]}", "a"),
    ]);
}

#[test]
fn brackets_have_no_nesting_and_no_set_operations() {
    check_patterns(&[
        ("[[]", "[", "]"),
        ("[a[b]]", "b]", "b"),
        ("[a&&b]", "&", "c"),
        ("[a~~b]", "~", "c"),
        ("[+--]", ",", "a"),
        ("[a-c-e]", "-", "d"),
        ("[]a]|b", "b", "a"),
        ("[^]", "\n", ""),
        (r"[\b]", "\x08", "b"),
        (r"[^\W_]", "a", "_"),
        ("[[:digit:][.a.]]+", "1a", "b"),
        ("[:alpha:]", ":", "b"),
    ]);
}

#[test]
fn a_pattern_matches_bytes() {
    check_patterns(&[
        ("..", "é", "e"),
        (".", "a", "\r"),
        ("é", "é", "e"),
        (r"\xc3\xa9", "é", "Ã©"),
        (r"\w+", "e_1", "é"),
        (r"\d+", "3", "٣"),
        (r"\s+", "\x0b", "\u{a0}"),
        (r"a\b.*", "aé", "ab"),
    ]);
}

#[test]
fn lookaheads_backreferences_and_stacked_quantifiers_are_supported() {
    check_patterns(&[
        (r"(?!java\.).*", "org.A", "java.A"),
        ("(?=.*b)a.*", "ab", "ac"),
        (r"(a|b)\1", "bb", "ab"),
        ("a++a", "aa", "a"),
        ("a{2}{2}", "aaaa", "aa"),
        ("(?:)*a|^b$", "b", "b\n"),
    ]);
}

#[test]
fn what_is_not_ecmascript_has_the_meaning_of_the_regex_crate() {
    check_patterns(&[
        ("(?i)ab", "AB", "A"),
        (r"\p{L}", "é", "1"),
        ("(?u).", "é", "ab"),
        ("(?P<name>a)", "a", "b"),
    ]);
    for pattern in ["(", "a)(b", "[a", "a{x}", "*a", r"(a)\2", "[b-a]", "\\"] {
        assert_eq!(evaluate_match(pattern, "a"), None, "{pattern}");
    }
}
