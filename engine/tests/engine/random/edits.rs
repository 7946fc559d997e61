//! Random programs under random changes of their facts, against a fresh batch run after every change.

use std::collections::BTreeSet;
use std::sync::Arc;

use fastrand::Rng;
use irlog_engine::session::{Packed, Session, Update};
use irlog_engine::{Database, Executor, Facts, Library, Options, Ownership, Plan, RelationId, Updates, Word};

use super::model::{INPUTS, Tuples};
use super::{LIBRARY, case, facts, generate, plan, seeds};

type Outputs = BTreeSet<(RelationId, Vec<Word>)>;

fn outputs(plan: &Plan, database: &Database) -> Outputs {
    let outputs = plan.program().relations().filter(|it| it.1.is_output());
    outputs.flat_map(|(id, _)| database.table(id).iter().map(move |row| (id, row.to_vec()))).collect()
}

fn update(plan: &Plan, old: &Facts, new: &Facts) -> Update {
    let inputs: Vec<RelationId> =
        plan.program().relations().filter(|it| it.1.is_input()).map(|it| it.0).collect();
    let shared = inputs.iter().map(|&id| (id, Updates::between(old.shared.get(id), new.shared.get(id))));
    let partitions = (1..).zip(&new.partitions).map(|(at, part)| (at, Arc::new(Packed::of(part, &inputs))));
    Update { shared: shared.collect(), partitions: partitions.collect() }
}

fn edit(inputs: &mut [Tuples], random: &mut Rng) {
    let candidates = generate::facts(random);
    for _ in 0..[1, 1, 1, 2, 10][random.usize(..5)] {
        let relation = random.usize(..INPUTS);
        match random.u8(..20) {
            0 => inputs[relation].clear(),
            1..8 => _ = random.choice(inputs[relation].clone()).map(|tuple| inputs[relation].remove(&tuple)),
            _ => inputs[relation].extend(random.choice(&candidates[relation]).cloned()),
        }
    }
}

/// Returns how many tuples changed, and in how many steps some partition was spared.
fn follow(plan: &Plan, seed: u64, mut inputs: Vec<Tuples>, text: &str) -> (usize, usize) {
    let options = Options { threads: 1 + seed as usize % 2, ..Options::default() };
    let (mut session, mut random) = (Session::new(plan.clone(), &options), Rng::with_seed(seed));
    let (mut old, mut replayed, mut counts) = (Facts::new(plan), Outputs::new(), (0, 0));
    for step in 0..12 {
        let new = facts(plan, &inputs);
        let outcome = session.update(update(plan, &old, &new)).unwrap();
        for (&relation, updates) in &outcome.outputs {
            for (row, difference) in updates.iter() {
                let tuple = (relation, row.to_vec());
                let follows = if difference > 0 { replayed.insert(tuple) } else { replayed.remove(&tuple) };
                assert!(follows, "seed {seed}, step {step}\n{text}");
                counts.0 += usize::from(step > 0);
            }
        }
        counts.1 += usize::from((1..generate::PARTITIONS as usize).contains(&outcome.evaluated.len()));
        let expected = outputs(plan, &plan.evaluate(facts(plan, &inputs), &options).unwrap());
        assert_eq!(outputs(plan, session.database()), expected, "seed {seed}, step {step}\n{text}");
        assert_eq!(replayed, expected, "seed {seed}, step {step}\n{text}");
        old = new;
        edit(&mut inputs, &mut random);
    }
    counts
}

#[test]
fn sessions_follow_random_edits() {
    let (mut changed, mut spared) = (0, 0);
    for seed in seeds(1500) {
        let (_, text, program, expected) = case(seed);
        let Some(plan) = plan(program, &text) else { continue };
        let counts = follow(&plan, seed, expected[..INPUTS].to_vec(), &text);
        (changed, spared) = (changed + counts.0, spared + counts.1);
    }
    assert!(changed > 2000 && spared > 1000, "{changed} {spared}");
}

/// With every entity shared, nothing is local, and dataflow maintains the whole program.
#[test]
fn dataflow_follows_random_edits() {
    let library =
        Library { entity_types: &[("Local", Ownership::Shared), ("Common", Ownership::Shared)], ..LIBRARY };
    let mut changed = 0;
    for seed in seeds(1000) {
        let (model, inputs) = generate::generate(seed);
        let text = model.to_string();
        let Some(plan) = plan(library.load_text("random.dl", &text).unwrap().program, &text) else {
            continue;
        };
        assert!(plan.phases().iter().all(|phase| phase.local.is_empty()));
        changed += follow(&plan, seed, inputs, &text).0;
    }
    assert!(changed > 2000, "{changed}");
}

#[test]
fn the_dataflow_executor_agrees_with_the_batch_one() {
    let mut tuples = 0;
    for seed in seeds(1500) {
        let (_, text, program, expected) = case(seed);
        let Some(plan) = plan(program, &text) else { continue };
        let [batch, dataflow] = [Executor::Batch, Executor::Dataflow].map(|executor| {
            let options = Options { executor, threads: 1 + seed as usize % 3, ..Options::default() };
            outputs(&plan, &plan.evaluate(facts(&plan, &expected[..INPUTS]), &options).unwrap())
        });
        assert_eq!(dataflow, batch, "seed {seed}\n{text}");
        tuples += batch.len();
    }
    assert!(tuples > 2000, "{tuples}");
}
