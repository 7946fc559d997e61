//! Seeded random programs over partitioned facts, against a slow and obvious evaluator.

mod edits;
mod generate;
mod model;
mod reference;

use std::collections::BTreeSet;

use irlog_engine::explain::{Depths, Explainer, Goal, Verdict};
use irlog_engine::text::{Entities, Values};
use irlog_engine::{Facts, Library, Options, Ownership, Part, Plan, Program, Word};

use crate::fuzz::mutate::seeds;
use model::{INPUTS, Model, SCHEMA, Tuples, Value};

const LIBRARY: Library = Library {
    files: &[("schema.dl", SCHEMA)],
    entity_types: &[("Local", Ownership::Owned), ("Common", Ownership::Shared)],
    provided: &["r0", "r1", "r2", "r3", "r4"],
};

struct Numbered;

impl Entities for Numbered {
    fn write_name(&self, entity: Word, out: &mut String) {
        *out += &Value::Thing(entity).to_string();
    }

    fn find(&self, name: &str) -> Option<Word> {
        name.strip_prefix('e')?.parse().ok()
    }
}

fn facts(plan: &Plan, inputs: &[Tuples]) -> Facts {
    let mut facts = Facts {
        shared: Part::new(plan),
        partitions: (0..generate::PARTITIONS).map(|_| Part::new(plan)).collect(),
    };
    for (relation, tuples) in inputs.iter().enumerate() {
        let Some(id) = plan.provided(&format!("r{relation}")) else { continue };
        for tuple in tuples {
            let row: Vec<Word> = tuple.iter().map(|value| value.word()).collect();
            let owner = if let Value::Thing(first) = tuple[0] { (first >> 32) as usize } else { 0 };
            if owner == 0 || !plan.is_partitioned(id) {
                &mut facts.shared
            } else {
                &mut facts.partitions[owner - 1]
            }
            .table(id)
            .insert(&row);
        }
    }
    facts
}

/// `None` for the few programs whose `magic` relations are negated inside a cycle.
fn plan(program: Program, text: &str) -> Option<Plan> {
    let refusal = |report: irlog_engine::Report| {
        assert!(report.to_string().contains("negation inside a cycle"), "{report}\n{text}")
    };
    Plan::new(program).map_err(refusal).ok()
}

fn spelled(tuples: &Tuples) -> BTreeSet<String> {
    tuples.iter().map(|tuple| tuple.iter().map(Value::to_string).collect::<Vec<_>>().join(" ")).collect()
}

fn case(seed: u64) -> (Model, String, Program, Vec<Tuples>) {
    let (model, inputs) = generate::generate(seed);
    let text = model.to_string();
    let program = LIBRARY
        .load_text("random.dl", &text)
        .unwrap_or_else(|report| panic!("seed {seed}: {report}"))
        .program;
    let expected = reference::evaluate(&model, inputs);
    (model, text, program, expected)
}

#[test]
fn random_programs_agree_with_the_obvious_evaluator() {
    let (mut local, mut crossing, mut demanded, mut tuples) = (0, 0, 0, 0);
    for seed in seeds(4000) {
        let (model, text, program, expected) = case(seed);
        let Some(plan) = plan(program, &text) else { continue };
        let database = plan
            .evaluate(
                facts(&plan, &expected[..INPUTS]),
                &Options { threads: 1 + seed as usize % 2, ..Options::default() },
            )
            .unwrap();
        for relation in (INPUTS..expected.len()).filter(|&relation| model.relations[relation].is_output) {
            let (name, values) =
                (format!("r{relation}"), Values { program: plan.program(), entities: &Numbered });
            let found = crate::rows(database.table(plan.program().find(&name).unwrap()), &name, values);
            assert_eq!(found.len(), expected[relation].len(), "seed {seed}, {name}\n{text}");
            assert_eq!(
                BTreeSet::from_iter(found),
                spelled(&expected[relation]),
                "seed {seed}, {name}\n{text}"
            );
            tuples += expected[relation].len();
        }
        local += usize::from(plan.phases().iter().any(|phase| !phase.local.is_empty()));
        crossing += usize::from(!plan.is_local());
        demanded +=
            usize::from(plan.program().relations().any(|(_, relation)| relation.name.ends_with(".asked")));
    }
    assert!(
        local > 500 && crossing > 500 && demanded > 100 && tuples > 5_000,
        "{local} {crossing} {demanded} {tuples}"
    );
}

/// Finding a proof asserts that it is well-founded.
#[test]
fn random_tuples_are_proved_or_refuted() {
    let (mut proved, mut refuted) = (0, 0);
    for seed in seeds(500) {
        let (model, text, mut program, expected) = case(seed);
        let relation = expected.len() - 1;
        let held = expected[relation].last().filter(|_| seed % 2 == 0).cloned();
        let tuple = held.unwrap_or_else(|| {
            model.relations[relation].columns.iter().map(|sort| sort.some_value()).collect()
        });
        let goal = Goal {
            relation: format!("r{relation}"),
            arguments: tuple.iter().map(|value| Some(value.to_string())).collect(),
        };
        program.clear_outputs();
        let question = program.ask(program.find(&goal.relation).unwrap(), goal).unwrap();
        let Some(plan) = plan(program, &text) else { continue };
        let (mut facts, values) =
            (facts(&plan, &expected[..INPUTS]), Values { program: plan.program(), entities: &Numbered });
        facts.shared.table(question.asked).insert(&question.key(values).unwrap());
        let database = plan.evaluate(facts, &Options { keeps_history: true, ..Options::default() }).unwrap();
        let matches: Vec<_> = database.table(question.answers).iter().collect();
        let depths = Depths { proof: 1000, absences: 2 };
        let explanation = Explainer::new(&plan, &database, values).explain(
            &question,
            question.pattern(values).unwrap(),
            &matches,
            depths,
        );
        let holds =
            matches!(explanation.nodes[explanation.roots[0]].verdict, Verdict::Derived | Verdict::Given);
        assert_eq!(holds, expected[relation].contains(&tuple), "seed {seed}\n{text}");
        *if holds { &mut proved } else { &mut refuted } += 1;
        // Every tuple that the explanation rests on is true.
        for node in
            explanation.nodes.iter().filter(|node| matches!(node.verdict, Verdict::Derived | Verdict::Given))
        {
            let Goal { relation, arguments } = node.claim.parse().unwrap();
            let relation: usize = relation[1..].parse().unwrap();
            let cells = arguments.into_iter().flatten().collect::<Vec<_>>().join(" ");
            assert!(
                model.relations[relation].keeps_least || spelled(&expected[relation]).contains(&cells),
                "seed {seed}: {}\n{text}",
                node.claim
            );
        }
    }
    assert!(proved > 50 && refuted > 50, "{proved} {refuted}");
}

/// The first partition loses a tuple and the second does not, so the two are gathered in different ways.
#[test]
fn a_gathered_relation_is_found_in_whole_after_subsumption() {
    let rules = ".include \"schema.dl\"
        .decl least(a: Thing, n: number) least(a, n) :- r2(a, n). least(a, n) <= least(a, m) :- m < n.
        .decl found(a: Thing) .output found
        .decl any(a: Thing) any(a) :- r1(_, _), r2(a, _).
        found(b) :- r1(a, _), any(b), a != b, least(b, 1).";
    let plan = Plan::new(LIBRARY.load_text("test.dl", rules).unwrap().program).unwrap();
    let [first, second] = [1 << 32, 2 << 32].map(Value::Thing);
    let mut inputs = vec![Tuples::new(); INPUTS];
    inputs[1].extend([vec![first, first]]);
    inputs[2].extend([(first, 1), (first, 2), (second, 1)].map(|(a, n)| vec![a, Value::Number(n)]));
    let database = plan.evaluate(facts(&plan, &inputs), &Options::default()).unwrap();
    assert_eq!(database.table(plan.program().find("found").unwrap()).iter().collect::<Vec<_>>(), [[2 << 32]]);
}
