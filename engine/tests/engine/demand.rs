use irlog_engine::{Executor, Monitor, Options};

use crate::{check, evaluate, output, plan};

/// `out`, and how many tuples were derived in all.
fn measure(rules: &str) -> (Vec<String>, usize) {
    let plan = plan(&format!("{rules} .output out"));
    let database = evaluate(&plan, Options { profile: true, ..Options::default() });
    (output(&plan, &database, "out"), database.profile().iter().map(|rule| rule.tuples).sum())
}

/// Its closure has 500,500 pairs.
const CHAIN: &str =
    ".decl edge, path(x: number, y: number) .decl out(x: number) edge(x, x + 1) :- x = range(0, 1000).
    path(x, y) :- edge(x, y).";

#[test]
fn a_recursion_is_computed_only_for_the_keys_that_are_asked() {
    for recursion in [
        "path(x, y), edge(y, z)",
        "edge(y, z), path(x, y)",
        "edge(x, y), path(y, z)",
        "path(y, z), path(x, y)",
    ] {
        for question in ["path(997, y)", "path(x, y), start(x)", "!path(y, x), path(x, y), start(x)"] {
            let rules = format!(
                "{CHAIN} path(x, z) :- {recursion}. .decl start(x: number) start(997). out(y) :- {question}."
            );
            let (found, tuples) = measure(&rules);
            assert_eq!(found, ["998", "999", "1000"], "{recursion}; {question}");
            // The edges, and at most one walk along them for each key.
            assert!(tuples < 10_000, "{recursion}; {question}: {tuples} tuples");
        }
    }
}

#[test]
fn a_product_is_computed_only_for_the_keys_that_are_asked() {
    let (found, tuples) = measure(
        ".decl n, out(x: number) n(range(0, 1000)).
         .decl close(x: number, y: number) close(x, y) :- n(x), n(y), x - y < 2, y - x < 2.
         out(y) :- close(5, y).",
    );
    assert_eq!(found, ["4", "5", "6"]);
    assert!(tuples < 1100, "{tuples} tuples");
}

#[test]
fn keys_are_not_multiplied_by_the_rows_that_a_constant_selects() {
    let rules =
        ".decl kind(x: number, name: symbol) .decl step, reach(x: number, y: number) .decl out(x: number)
        kind(range(0, 500), \"load\"). kind(range(500, 1000), \"store\").
        step(1, 600). step(600, 2). step(3, 4).
        reach(x, y) :- step(x, y). reach(x, z) :- reach(x, y), step(y, z).
        out(y) :- kind(x, \"load\"), kind(y, \"store\"), reach(x, y).";
    let (found, tuples) = measure(rules);
    assert_eq!(found, ["600"]);
    assert!(tuples < 5_000, "{tuples} tuples");
}

#[test]
fn copies_do_not_double_with_each_layer() {
    let layer = |n: usize| {
        format!(
            ".decl r{}(x: number, y: number) r{0}(x, y) :- edge(x, y), !r{n}(y, x), !r{n}(x, x).\n",
            n + 1
        )
    };
    let rules = format!(
        "{CHAIN} .decl r0(x: number, y: number) r0(x, y) :- edge(x, y). r0(x, z) :- r0(x, y), edge(y, z), z < 9.
         {} out(y) :- r10(5, y).",
        String::from_iter((0..10).map(layer))
    );
    check(&rules, &["6"]);
    let relations = plan(&format!("{rules} .output out")).program().relations().count();
    assert!(relations < 200, "{relations} relations");
}

#[test]
fn only_what_the_outputs_need_is_evaluated() {
    let (found, tuples) =
        measure(".decl endless, out(x: number) endless(0). endless(x + 1) :- endless(x). out(range(1, 2)).");
    assert_eq!((found, tuples), (vec!["1".to_owned()], 1));
}

#[test]
fn a_magic_relation_can_be_a_recursive_function() {
    let rules = ".decl fib(n: number, value: number) magic
        fib(n, n) :- n < 2.
        fib(n, a + b) :- n >= 2, fib(n - 1, a), fib(n - 2, b).
        .decl out(x: number) out(value) :- fib(80, value).";
    check(rules, &["23416728348467685"]);
}

#[test]
fn keys_that_would_never_end_are_not_followed() {
    let rules = ".decl p(x: number, y: number) .decl out(y: number)
        p(1, 7). p(2, 8). p(x, y) :- p(z, y), p(x, _), z = x + 1.
        out(y) :- p(1, y).";
    check(rules, &["7", "8"]);
}

#[test]
fn a_recursion_that_negates_an_unmarked_relation_gets_it_in_full() {
    let rules = format!(
        "{CHAIN} path(x, z) :- path(x, y), edge(y, z), z < 9. out(0). out(x + 1) :- out(x), x < 12, !path(x, 3)."
    );
    check(&rules, &["0"]);
}

/// No atom has both `p` and `v` together with `c`, and the first column of each is the same constant.
#[test]
fn bindings_before_a_call_are_not_stored() {
    let (found, tuples) = measure(
        ".decl pointer, value(id: number, x: number) .decl store, points_to(c: number, x: number, y: number)
        .decl holds(a: number, b: number) .decl out(n: number)
        pointer(i, i), value(i, i + 1), points_to(0, i, i) :- i = range(0, 500).
        store(0, p, v) :- pointer(i, p), value(i, v).
        holds(a, b) :- store(c, p, v), points_to(c, p, a), points_to(c, v, b).
        points_to(c, v, b) :- points_to(c, v, a), holds(a, b), a < 0.
        .output holds, points_to
        out(count : holds(_, _)).",
    );
    assert_eq!(found, ["499"]);
    assert!(tuples < 5_000, "{tuples} tuples");
}

/// Join orders on dataflow come from estimates. Starting from the keys would pair each key with every instruction.
#[test]
fn keys_do_not_lead_dataflow_to_a_product() {
    let store = ".decl reachable, instruction, pointer, value, holds(a: number, b: number)
        .decl store, points_to(c: number, x: number, y: number)
        reachable(0, 0).
        instruction(i, 0), pointer(i, i), value(i, i + 1), points_to(0, i, i) :- i = range(0, 2000).
        store(c, p, v) :- reachable(c, f), instruction(i, f), pointer(i, p), value(i, v).
        holds(a, b) :- store(c, p, v), points_to(c, p, a), points_to(c, v, b).
        points_to(c, v, b) :- points_to(c, v, a), holds(a, b), a < 0.
        .output holds, points_to out(count : holds(_, _)).";
    let product =
        ".decl n(x: number) n(range(0, 2000)). .decl pair(x: number, y: number) pair(x, y) :- n(x), n(y).";
    for (rules, expected) in [
        (store.to_owned(), "1999"),
        (format!("{product} out(count : pair(5, _))."), "2000"),
        (format!("{product} out(count : pair(_, 5))."), "2000"),
    ] {
        let (plan, monitor) =
            (plan(&format!("{rules} .decl out(n: number) .output out")), Monitor::default());
        let options = Options { executor: Executor::Dataflow, monitor: &monitor, ..Options::default() };
        assert_eq!(output(&plan, &evaluate(&plan, options), "out"), [expected]);
        assert!(monitor.tuples() < 400_000, "{} bindings\n{rules}", monitor.tuples());
    }
}

#[test]
fn keys_pass_through_joins_computations_and_aggregates() {
    for (query, expected) in [
        ("start(a), edge(a, b), edge(b, c), path(c, y)", "1000"),
        ("start(a), path(a + 2, y)", "1000"),
        ("start(a), y = count : path(a, _)", "3"),
        ("path(999, y) ; path(y, 1), y > 0", "1000"),
    ] {
        let (found, tuples) = measure(&format!(
            "{CHAIN} path(x, z) :- path(x, y), edge(y, z). .decl start(x: number) start(997). out(y) :- {query}."
        ));
        assert_eq!(found, [expected], "{query}");
        assert!(tuples < 1_100, "{query}: {tuples} tuples");
    }
}

#[test]
fn keys_restrict_the_calls_of_a_magic_relation() {
    let (found, tuples) = measure(
        ".decl n, out(x: number) n(range(0, 1000)).
         .decl is_next(x: number, y: number) magic is_next(x, y) :- y - x > 0, y - x < 2.
         .decl next(x: number, y: number) next(x, y) :- n(x), n(y), is_next(x, y).
         out(y) :- next(5, y).",
    );
    assert_eq!(found, ["6"]);
    assert!(tuples < 2_100, "{tuples} tuples");
}

#[test]
fn a_relation_passes_on_the_columns_that_a_magic_call_needs() {
    let rules = ".decl double(x: number, y: number) magic double(x, 2 * x) :- true.
        .decl inner, outer(x: number, y: number) inner(x, y) :- double(x, y). outer(x, y) :- inner(x, y).
        .decl out(y: number) out(y) :- outer(21, y).";
    check(rules, &["42"]);
}

/// If `least` shared a cycle with the keys of `product`, `copy` could take the tuple that is subsumed later.
#[test]
fn keys_do_not_put_a_subsumption_in_a_cycle() {
    let rules = ".decl n, least, copy, out(x: number) n(1). n(2). n(3).
        .decl product(x: number, y: number) product(x, x * y) :- n(x), n(y).
        least(3). least(y) :- product(1, y), y > 1. least(x) <= least(y) :- y < x.
        copy(x) :- least(x).
        out(y) :- copy(x), product(x, y).";
    check(rules, &["2", "4", "6"]);
}
