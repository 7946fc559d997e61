use irlog_engine::Options;
use irlog_engine::export::{to_ascent, to_souffle};
use irlog_engine::program::FileOptions;

use crate::{evaluate, output, plan};

#[rustfmt::skip]
#[path = "generated/tour.rs"]
mod tour;

const TOUR: &str = include_str!("generated/tour.dl");

#[test]
fn the_ascent_module_is_current_and_gives_the_same_tuples() {
    let plan = plan(TOUR);
    let is_current = to_ascent(&plan).unwrap().text == include_str!("generated/tour.rs");
    assert!(is_current, "run `irlog export tour.dl --to ascent -D DIR`, and copy DIR/program.rs to tour.rs");
    let mut program = tour::Program::default();
    program.run();
    program.out.sort();
    let found: Vec<String> = program.out.iter().map(|(name, n)| format!("{name} {n}")).collect();
    assert_eq!(found, output(&plan, &evaluate(&plan, Options::default()), "out"));
}

#[test]
fn what_ascent_cannot_express_is_named() {
    let rules = ".decl f(x: float) .decl n(x: number) .decl s(x: symbol) .input f, n, s .output f, n, s
        n(x) <= n(y) :- x < y. s(x) :- s(x), match(\"a\", x).";
    let report = to_ascent(&plan(rules)).err().unwrap();
    let constructs: Vec<&str> = report
        .diagnostics()
        .iter()
        .map(|it| it.message.trim_start_matches("Ascent cannot express "))
        .collect();
    assert_eq!(
        constructs,
        ["floats, which it cannot hash", "subsumption", "`match`, without a crate for regular expressions"]
    );
}

/// The Soufflé dialect is also irlog's, so this checks the export's rewriting without Soufflé.
#[test]
fn the_souffle_program_is_self_contained_and_means_the_same() {
    let original = plan(TOUR);
    let exported = plan(&to_souffle(&original, &|_| FileOptions::default()).unwrap().text);
    let [before, after] =
        [original, exported].map(|plan| output(&plan, &evaluate(&plan, Options::default()), "out"));
    assert_eq!(before, after);
    assert_eq!(before.len(), 18);
}
