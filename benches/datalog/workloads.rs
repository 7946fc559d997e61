//! The inputs of the Datalog programs, made from a fixed seed.

use std::collections::BTreeSet;
use std::path::Path;

use fastrand::Rng;

type Rows = BTreeSet<Vec<u64>>;

pub struct Workload {
    pub name: &'static str,
    /// In `rules/`.
    pub program: &'static str,
    pub output: &'static str,
    /// Its ids are scattered over 63 bits.
    is_wide: bool,
    facts: fn(&mut Rng) -> Vec<(&'static str, Rows)>,
}

const fn workload(
    name: &'static str,
    [program, output]: [&'static str; 2],
    facts: fn(&mut Rng) -> Vec<(&'static str, Rows)>,
) -> Workload {
    Workload { name, program, output, is_wide: false, facts }
}

const fn wide(workload: Workload) -> Workload {
    Workload { is_wide: true, ..workload }
}

const CLOSURE: [&str; 2] = ["closure", "path"];

pub const WORKLOADS: [Workload; 13] = [
    workload("closure, small", CLOSURE, |random| vec![("edge", pairs(random, 1200, 600))]),
    workload("closure, random", CLOSURE, |random| vec![("edge", pairs(random, 6000, 3000))]),
    wide(workload("closure, sparse ids", CLOSURE, |random| vec![("edge", pairs(random, 6000, 3000))])),
    workload("closure, chain", CLOSURE, |_| vec![("edge", (0..3000).map(|n| vec![n, n + 1]).collect())]),
    workload("closure, forest", CLOSURE, |random| vec![("edge", tree(random, 400_000, |n| 0..n))]),
    workload("same generation", ["generation", "same"], |random| {
        vec![("edge", tree(random, 8000, |n| n / 3..n))]
    }),
    workload("Andersen", ["andersen", "points"], |random| pointers(random, 100, 400)),
    wide(workload("Andersen, sparse ids", ["andersen", "points"], |random| pointers(random, 3, 1200))),
    workload("CSPA", ["cspa", "value_alias"], |random| {
        vec![("assign", clustered(random, 40, 150, 130)), ("dereference", clustered(random, 40, 150, 50))]
    }),
    workload("triangles, skewed", ["triangle", "triangle"], |random| {
        let mut node = || (200_000f64.powf(random.f64().powf(0.8))) as u64;
        vec![("edge", (0..400_000).map(|_| vec![node(), node()]).collect())]
    }),
    workload("strings", ["strings", "source"], |random| vec![("entry", tree(random, 400_000, |n| 0..n))]),
    workload("distances, random", ["distances", "distance"], |random| {
        roads(pairs(random, 200_000, 50_000), 16, random)
    }),
    workload("distances, grid", ["distances", "distance"], |random| {
        let steps =
            (0..90_000).flat_map(|n| [[n, n + 1], [n, n + 300]]).flat_map(|[a, b]| [vec![a, b], vec![b, a]]);
        roads(steps.collect(), 4, random)
    }),
];

impl Workload {
    pub fn write_facts(&self, folder: &Path) -> std::io::Result<()> {
        let mut random = Rng::with_seed(7);
        for (relation, rows) in (self.facts)(&mut random) {
            let mut lines: Vec<String> = rows.iter().map(|row| self.line(row)).collect();
            random.shuffle(&mut lines);
            std::fs::write(folder.join(format!("{relation}.facts")), lines.concat())?;
        }
        if self.is_wide { std::fs::write(folder.join("wide"), "") } else { Ok(()) }
    }

    fn line(&self, row: &[u64]) -> String {
        if let ("strings", &[parent, id]) = (self.program, row) {
            let key = |n: u64| if n == 0 { "root".into() } else { format!("inode-{n}") };
            return format!(
                "{}\t{}\tname_{}{}\n",
                key(id),
                key(parent),
                id % 5000,
                [".rs", "", ".md", ""][id as usize % 4]
            );
        }
        let cell = |&n: &u64| if self.is_wide { Rng::with_seed(n).u64(..1 << 63) } else { n }.to_string();
        Vec::from_iter(row.iter().map(cell)).join("\t") + "\n"
    }
}

fn pairs(random: &mut Rng, count: u64, nodes: u64) -> Rows {
    clustered(random, 1, nodes, count)
}

/// In each of `groups` of `size` nodes, `count` pairs.
fn clustered(random: &mut Rng, groups: u64, size: u64, count: u64) -> Rows {
    (0..groups * count)
        .map(|n| Vec::from_iter([(); 2].map(|()| n / count * size + random.u64(..size))))
        .collect()
}

fn tree(random: &mut Rng, nodes: u64, parents: fn(u64) -> std::ops::Range<u64>) -> Rows {
    (1..nodes).map(|n| vec![random.u64(parents(n)), n]).collect()
}

fn pointers(random: &mut Rng, groups: u64, size: u64) -> Vec<(&'static str, Rows)> {
    let shares = [("address", 30), ("assign", 90), ("load", 10), ("store", 10)];
    shares.map(|(relation, percent)| (relation, clustered(random, groups, size, size * percent / 100))).into()
}

fn roads(pairs: Rows, starts: u64, random: &mut Rng) -> Vec<(&'static str, Rows)> {
    let roads = pairs.into_iter().map(|pair| vec![pair[0], pair[1], random.u64(1..100)]).collect();
    vec![("road", roads), ("start", (0..starts).map(|n| vec![n * 3001]).collect())]
}
