//! Fixed programs, on inputs large enough for several batches and threads, against two independent engines.

use irlog_engine::{Facts, Options};

use crate::plan;

fn random_pairs(seed: u64, count: usize, nodes: u64, spread: u64) -> Vec<(u64, u64)> {
    let mut random = fastrand::Rng::with_seed(seed);
    (0..count).map(|_| (random.u64(..nodes) * spread, random.u64(..nodes) * spread)).collect()
}

#[track_caller]
fn check(rules: &str, inputs: &[(&str, &[(u64, u64)])], mut expected: Vec<(u64, u64)>) {
    let declarations: String = inputs
        .iter()
        .map(|(name, _)| format!(".decl {name}(x: number, y: number) .input {name}\n"))
        .collect();
    let plan = plan(&format!("{declarations} .decl out(x: number, y: number) .output out {rules}"));
    expected.sort_unstable();
    expected.dedup();
    assert!(expected.len() > 100, "the input exercises the program");
    for threads in [1, 3] {
        let mut facts = Facts::new(&plan);
        for (name, pairs) in inputs {
            pairs
                .iter()
                .for_each(|&(x, y)| facts.shared.table(plan.program().find(name).unwrap()).insert(&[x, y]));
        }
        let database = plan.evaluate(facts, &Options { threads, ..Options::default() }).unwrap();
        let mut found: Vec<(u64, u64)> =
            database.table(plan.program().find("out").unwrap()).iter().map(|row| (row[0], row[1])).collect();
        found.sort_unstable();
        assert!(found == expected, "{} tuples, and the oracle has {}", found.len(), expected.len());
    }
}

#[test]
fn transitive_closure_agrees_with_ascent_for_dense_and_sparse_ids() {
    for spread in [1, 1_000_003] {
        let edges = random_pairs(1, 500, 300, spread);
        let expected = ascent::ascent_run! {
            relation edge(u64, u64) = edges.clone();
            relation path(u64, u64);
            path(x, y) <-- edge(x, y);
            path(x, z) <-- path(x, y), edge(y, z);
        };
        check(
            "out(x, y) :- edge(x, y). out(x, z) :- out(x, y), edge(y, z).",
            &[("edge", &edges)],
            expected.path.clone(),
        );
        check(
            "out(x, y) :- edge(x, y). out(x, z) :- out(x, y), out(y, z).",
            &[("edge", &edges)],
            expected.path,
        );
    }
}

#[test]
fn andersen_agrees_with_ascent() {
    let [address, assign, load, store] =
        [(2, 120), (3, 200), (4, 60), (5, 60)].map(|(seed, count)| random_pairs(seed, count, 200, 1));
    let expected = ascent::ascent_run! {
        relation points(u64, u64) = address.clone();
        relation assign(u64, u64) = assign.clone();
        relation load(u64, u64) = load.clone();
        relation store(u64, u64) = store.clone();
        points(y, x) <-- assign(y, z), points(z, x);
        points(y, w) <-- load(y, x), points(x, z), points(z, w);
        points(z, w) <-- store(y, x), points(y, z), points(x, w);
    };
    let rules = "out(y, x) :- address(y, x).
        out(y, x) :- assign(y, z), out(z, x).
        out(y, w) :- load(y, x), out(x, z), out(z, w).
        out(z, w) :- store(y, x), out(y, z), out(x, w).";
    check(
        rules,
        &[("address", &address), ("assign", &assign), ("load", &load), ("store", &store)],
        expected.points,
    );
}

#[test]
fn shortest_paths_agree_with_ascents_lattice() {
    let edges = random_pairs(6, 3000, 600, 1);
    let expected = ascent::ascent_run! {
        relation edge(u64, u64) = edges.clone();
        lattice distance(u64, ascent::Dual<u64>);
        distance(edges[0].0, ascent::Dual(0));
        distance(y, ascent::Dual(d.0 + (x * y) % 17 + 1)) <-- distance(x, d), edge(x, y);
    };
    let rules = format!(
        "out({}, 0). out(y, d + x * y % 17 + 1) :- out(x, d), edge(x, y). out(x, a) <= out(x, b) :- b < a.",
        edges[0].0
    );
    check(
        &rules,
        &[("edge", &edges)],
        expected.distance.iter().map(|(node, distance)| (*node, distance.0)).collect(),
    );
}

mod same_generation {
    crepe::crepe! {
        @input
        struct Parent(u64, u64);
        struct Same(u64, u64);
        struct Sibling(u64, u64);
        @output
        struct Cousin(u64, u64);

        Sibling(x, y) <- Parent(p, x), Parent(p, y), (x != y);
        Same(x, y) <- Sibling(x, y);
        Same(x, y) <- Parent(a, x), Same(a, b), Parent(b, y);
        Cousin(x, y) <- Same(x, y), !Sibling(x, y);
    }

    #[test]
    fn agrees_with_crepe() {
        let mut random = fastrand::Rng::with_seed(7);
        let parents: Vec<(u64, u64)> = (1..500).map(|child| (random.u64(..child), child)).collect();
        let mut oracle = Crepe::new();
        oracle.extend(parents.iter().map(|&(parent, child)| Parent(parent, child)));
        let rules = ".decl sibling, same(x: number, y: number)
            sibling(x, y) :- parent(p, x), parent(p, y), x != y.
            same(x, y) :- sibling(x, y).
            same(x, y) :- parent(a, x), same(a, b), parent(b, y).
            out(x, y) :- same(x, y), !sibling(x, y).";
        super::check(
            rules,
            &[("parent", &parents)],
            oracle.run().0.into_iter().map(|Cousin(x, y)| (x, y)).collect(),
        );
    }
}
