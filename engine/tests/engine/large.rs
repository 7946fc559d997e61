//! The batch executor changes its methods with the size of tables and the spread of their values. Dataflow does not.

use std::collections::BTreeSet;

use irlog_engine::{Executor, Facts, Options, Word};

/// Dense, too sparse for a bitmap, too sparse for runs of bits, negative, and of both signs.
const SPREADS: [fn(i64) -> i64; 5] = [
    |n| n,
    |n| n * 9973,
    |n| n << 40,
    |n| -5 - n * 9973,
    |n| (n - 300).wrapping_mul(0x9e37_79b9_7f4a_7c15_u64 as i64),
];

/// `edge` has clusters, so that closures stay small, and a hub in each.
fn agree(rules: &str) {
    agree_on_clusters(400, 8, rules);
}

fn agree_on_clusters(clusters: i64, size: i64, rules: &str) {
    let plan = crate::plan(&format!(".decl edge(a: number, b: number) .input edge {rules} .output out"));
    let [edge, out] = ["edge", "out"].map(|name| plan.program().find(name).unwrap());
    for (seed, spread) in SPREADS.into_iter().enumerate() {
        let run = |executor, threads| {
            let (mut facts, mut random) = (Facts::new(&plan), fastrand::Rng::with_seed(seed as u64));
            for _ in 0..5000 {
                let cluster = size * random.i64(0..clusters);
                let ends = [random.i64(0..size), random.i64(-3..size).max(0)];
                facts.shared.table(edge).insert(&ends.map(|node| spread(cluster + node) as Word));
            }
            let database =
                plan.evaluate(facts, &Options { executor, threads, ..Options::default() }).unwrap();
            let rows: BTreeSet<Vec<Word>> = database.table(out).iter().map(Vec::from).collect();
            assert_eq!(rows.len(), database.table(out).len(), "a row is repeated");
            rows
        };
        let expected = run(Executor::Dataflow, 1);
        assert!(expected.len() > 500, "{}", expected.len());
        for threads in [1, 2] {
            assert!(run(Executor::Batch, threads) == expected, "spread {seed}, {threads} threads");
        }
    }
}

const OUT: &str = ".decl out(a: number, b: number) out(a, b) :- edge(a, b).";

#[test]
fn recursions_that_keep_a_column() {
    for step in
        ["out(a, b), edge(b, c)", "edge(a, b), out(b, c)", "out(a, b), edge(b, c), !edge(c, b), a < c"]
    {
        agree(&format!("{OUT} out(a, c) :- {step}."));
    }
}

#[test]
fn recursions_that_keep_none() {
    for step in ["out(a, b), out(b, c)", "edge(x, a), out(x, y), edge(y, c)", "out(c, b), edge(b, a), a != 8"]
    {
        agree(&format!("{OUT} out(a, c) :- {step}."));
    }
}

#[test]
fn joins_that_repeat_themselves() {
    // Arithmetic keeps the values from being numbered afresh, so some are negative and some far apart.
    let halved = ".decl half(a: number, b: number) half(a, b - 300) :- edge(a, b), (a + b) % 3 != 1.";
    for rules in [
        "out(a, c) :- out(a, b), out(b, c).",
        "out(a, c) :- edge(a, b), b < a, out(b, x), out(x, c).",
        "out(c, a) :- out(b, a), half(b, c).",
        "out(a, c) :- out(a, b), out(b, c). out(a, b) <= out(b, a) :- a < b, a % 5 = 0, a = b + 1.",
    ] {
        agree_on_clusters(24, 30, &format!("{OUT} {halved} {rules}"));
    }
    let wide = ".decl path, out(a: number, b: number, c: number) .output path
        path(a, b, c) :- edge(a, b), edge(b, c), (a + c) % 3 = 0.
        out(a, b, z) :- path(a, x, b), path(b, x, z).";
    agree_on_clusters(2, 40, wide);
}

#[test]
fn values_that_outgrow_their_range() {
    agree(&format!("{OUT} out(b, a * 1000) :- out(a, b), a > 0, a < 1000000000000, a % 8 = 0."));
    agree(".decl out(a: number) out(a) :- edge(a, _). out(a * 7) :- out(a), a > 0, a < 10000000.");
}

#[test]
fn cyclic_rules() {
    agree(".decl out(a: number, b: number, c: number) out(a, b, c) :- edge(a, b), edge(b, c), edge(c, a).");
    agree(
        ".decl out(a: number, d: number) out(a, d) :- edge(a, b), edge(b, c), edge(c, d), edge(a, d), b < c.",
    );
}

#[test]
fn best_values() {
    for better in ["m < n", "m > n"] {
        agree(&format!(
            ".decl out(a: number, b: number, n: number) out(a, b, n) <= out(a, b, m) :- {better}.
             out(a, b, 1) :- edge(a, b). out(a, c, min(n + 1, 4)) :- out(a, b, n), edge(b, c)."
        ));
    }
    agree(&format!("{OUT} out(a, n) :- out(b, n), edge(a, b). out(a, n) <= out(a, m) :- m < n."));
}

#[test]
fn ids_in_aggregates() {
    agree(".decl out(a: number, n: number) out(a, n) :- edge(a, _), n = count : { edge(a, b), b > a }.");
    agree(".decl out(a: number, n: number) out(a, n) :- edge(a, _), n = max b : edge(a, b).");
}

/// New rows are many, and each would find hundreds of others before a small table drops nearly all of those.
#[test]
fn recursions_that_look_up_their_new_rows() {
    let closure = "
        .decl step, rare, near, out(a: number, b: number) .output out, near
        step(a, (a * 7 + k * k) % 300) :- a = range(0, 300), k = range(1, 3).
        rare(1000 + a, a * 31) :- a = range(0, 8).
        near(a, b) :- step(a, b).
        near(a, c) :- near(a, b), step(b, c).
        near(a, b) :- out(a, b), a < 0.";
    for rule in [
        "out(a, c) :- rare(a, q), near(q, s), near(s, c), s % 50 = q % 50.",
        "out(a, s) :- rare(a, q), near(q, s), near(s, t), near(t, q), t = s + 1.",
    ] {
        let plan = crate::plan(&format!("{closure} {rule}"));
        let run = |executor| {
            crate::output(&plan, &crate::evaluate(&plan, Options { executor, ..Options::default() }), "out")
        };
        let expected = run(Executor::Dataflow);
        assert!(expected.len() > 500 && run(Executor::Batch) == expected, "{rule}");
    }
}

/// There are enough rows for threads to share. Some records are found, some looked for in vain, and some made late.
#[test]
fn records_that_are_only_searched_for() {
    let plan = crate::plan(
        ".type Pair = [a: number, b: number]
        .decl n(a: number) n(a) :- a = range(0, 40000).
        .decl made, late(pair: Pair) made([a, a % 7]) :- n(a), a % 3 = 0.
        late([a, 1]) :- n(a), !made([a, 1]).
        .decl out(a: number, b: number) .output out
        out(a, b) :- n(a), b = range(0, 4), made([a, b]).
        out(a, -1) :- n(a), !late([a, 1]).",
    );
    let found = (0..40000).step_by(3).filter(|a| a % 7 < 4);
    let rows = found.flat_map(|a| [(a % 7 == 1).then(|| format!("{a} -1")), Some(format!("{a} {}", a % 7))]);
    let expected: Vec<String> = rows.flatten().collect();
    for threads in [1, 2, 4] {
        let database = crate::evaluate(&plan, Options { threads, ..Options::default() });
        assert!(crate::output(&plan, &database, "out") == expected, "{threads} threads");
    }
}
