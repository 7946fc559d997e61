//! The cost bound of automatic demand, on seeded random programs over skewed facts.

use fastrand::Rng;
use irlog_engine::program::Role;
use irlog_engine::{Executor, Facts, Monitor, Options, Word};

use crate::fuzz::mutate::seeds;
use crate::{output, plan};

const INPUT_COUNT: usize = 4;
const ROW_COUNT: u64 = 30;

/// Stands for the qualifier of each derived relation.
const QUALIFIER: &str = "QUALIFIER";

/// Rules over the inputs `r0` to `r3`, with the output `out`. A relation negates only those of a lower level.
fn generate_rules(random: &mut Rng) -> String {
    let (mut arities, mut levels) = (vec![1, 2, 2, 3], vec![0; INPUT_COUNT]);
    for index in 0..random.usize(3..7) {
        arities.push(random.usize(2..4));
        levels.push(levels[levels.len() - 1] + usize::from(index == 0 || random.bool()));
    }
    let format_name =
        |relation: usize| if relation + 1 == arities.len() { "out".into() } else { format!("r{relation}") };
    let mut text = String::from(".output out\n");
    for (head, &arity) in arities.iter().enumerate() {
        let columns = Vec::from_iter((0..arity).map(|column| format!("c{column}: number"))).join(", ");
        text += &format!(".decl {}({columns}) ", format_name(head));
        if head < INPUT_COUNT {
            text += &format!(".input r{head}\n");
            continue;
        }
        text += &format!("{QUALIFIER}\n");
        for rule_index in 0..random.usize(1..4) {
            let (mut body, mut variable_count) = (Vec::new(), 0);
            for atom_index in 0..random.usize(1..4) {
                let is_negated = atom_index > 0 && random.u8(..10) == 0;
                let max_level = levels[head] - usize::from(is_negated || rule_index == 0);
                let relation = random.usize(..levels.partition_point(|&level| level <= max_level));
                let (bound_count, join_column) = (variable_count, random.usize(..arities[relation]));
                let terms = (0..arities[relation]).map(|column| {
                    if bound_count > 0 && (column == join_column || is_negated || random.bool()) {
                        format!("v{}", random.usize(..bound_count))
                    } else if column != join_column && random.u8(..6) == 0 {
                        random.u8(..2).to_string()
                    } else {
                        variable_count += 1;
                        format!("v{}", variable_count - 1)
                    }
                });
                let (sign, terms) = (if is_negated { "!" } else { "" }, Vec::from_iter(terms).join(", "));
                body.push(format!("{sign}{}({terms})", format_name(relation)));
                if random.u8(..8) == 0 {
                    body.push(format!(
                        "v{variable_count} = (v{} + 1) % {ROW_COUNT}",
                        random.usize(..variable_count)
                    ));
                    variable_count += 1;
                }
            }
            let terms = Vec::from_iter((0..arity).map(|_| format!("v{}", random.usize(..variable_count))));
            text += &format!("{}({}) :- {}.\n", format_name(head), terms.join(", "), body.join(", "));
        }
    }
    text
}

struct Measurement {
    rows: Vec<String>,
    /// The input tuples that the outputs need, and all derived tuples.
    tuple_count: usize,
    /// Of those, the ones in key relations.
    key_count: usize,
}

/// `None` if the evaluation reaches the memory limit, as a product of three large columns may.
fn measure(rules: &str, qualifier: &str, seed: u64, executor: Executor) -> Option<Measurement> {
    let (plan, mut random) = (plan(&rules.replace(QUALIFIER, qualifier)), Rng::with_seed(seed));
    let (program, mut facts, mut input_count) = (plan.program(), Facts::new(&plan), 0);
    for (id, relation) in program.relations().filter(|(_, relation)| relation.is_input()) {
        // A column is a key, or has one value for all rows, as a context does. Joins on the latter are products.
        let strides = Vec::from_iter(relation.columns.iter().map(|_| [0, 1, 1, 1, 7][random.usize(..5)]));
        for index in 0..ROW_COUNT {
            let row: Vec<Word> = strides.iter().map(|stride| index * stride % ROW_COUNT).collect();
            facts.shared.table(id).insert(&row);
        }
        input_count += if plan.needs(id) { facts.shared.get(id).len() } else { 0 };
    }
    let monitor = Monitor::with_ceiling(4 << 30);
    let options = Options {
        executor,
        profile: executor == Executor::Batch,
        threads: 1,
        monitor: &monitor,
        ..Options::default()
    };
    let database = plan.evaluate(facts, &options).ok()?;
    let counts = program.rules().iter().zip(database.profile());
    let keys = counts
        .clone()
        .filter(|(rule, _)| matches!(program.relation(rule.head.relation).role, Role::DemandFor(_)));
    Some(Measurement {
        rows: output(&plan, &database, "out"),
        tuple_count: input_count + counts.map(|(_, profile)| profile.tuples).sum::<usize>(),
        key_count: keys.map(|(_, profile)| profile.tuples).sum(),
    })
}

#[test]
fn automatic_demand_derives_a_bounded_multiple_of_the_tuples() {
    let (mut rewritten_count, mut cheaper_count, mut max_ratio) = (0, 0, 0f64);
    for seed in seeds(1000) {
        let rules = generate_rules(&mut Rng::with_seed(seed));
        let Some(baseline) = measure(&rules, "no_magic", seed, Executor::Batch) else { continue };
        let automatic = measure(&rules, "", seed, Executor::Batch)
            .unwrap_or_else(|| panic!("seed {seed}: out of memory\n{rules}"));
        assert!(automatic.rows == baseline.rows, "seed {seed}: the outputs differ\n{rules}");
        let counts = format!("{} tuples, and {} with no_magic", automatic.tuple_count, baseline.tuple_count);
        assert!(
            automatic.tuple_count - automatic.key_count <= baseline.tuple_count,
            "seed {seed}: {counts}\n{rules}"
        );
        assert!(automatic.tuple_count <= 9 * baseline.tuple_count, "seed {seed}: {counts}\n{rules}");
        if automatic.key_count > 0 && baseline.tuple_count < 2_000 {
            let dataflow = measure(&rules, "", seed, Executor::Dataflow).expect("the relations are small");
            assert!(dataflow.rows == baseline.rows, "seed {seed}: the outputs differ on dataflow\n{rules}");
        }
        rewritten_count += usize::from(automatic.key_count > 0);
        cheaper_count += usize::from(automatic.tuple_count < baseline.tuple_count);
        max_ratio = max_ratio.max(automatic.tuple_count as f64 / baseline.tuple_count as f64);
    }
    let summary =
        format!("{rewritten_count} rewritten, {cheaper_count} with fewer tuples, worst ratio {max_ratio:.2}");
    println!("{summary}");
    assert!(rewritten_count > 100 && cheaper_count > 10, "{summary}");
}

#[test]
fn many_calls_with_keys_from_one_relation_stay_within_the_bound() {
    let calls = (0..100).map(|constant| format!("out(x) :- r0(x), r1(x, {constant}).\n"));
    let rules = format!(
        ".decl r0(x: number) .input r0 .decl r1(x: number, y: number) {QUALIFIER} .decl out(x: number) .output out
        r1(x, y) :- r0(x), r0(y), x < 2, y < 2. {}",
        String::from_iter(calls)
    );
    for seed in 0..5 {
        let [baseline, automatic] =
            ["no_magic", ""].map(|qualifier| measure(&rules, qualifier, seed, Executor::Batch).unwrap());
        assert_eq!(automatic.rows, baseline.rows);
        assert!(automatic.tuple_count <= 9 * baseline.tuple_count, "{} tuples", automatic.tuple_count);
    }
}
