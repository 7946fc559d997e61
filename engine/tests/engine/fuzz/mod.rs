//! Damaged rules, facts and questions get a message or an answer, and never a panic.

pub mod mutate;

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use irlog_engine::export::{to_ascent, to_souffle};
use irlog_engine::{Executor, Facts, Library, Monitor, Options, Plan};

use crate::explain::explanation;
use crate::{facts, output};
use mutate::{mutated, seeds};

const TOUR: &str = include_str!("../generated/tour.dl");

/// What the tour leaves out.
const REST: &str = r#".type Small <: number .type Large <: number .type Size = Small | Large
.decl road(from: Size, to: Size, length: float)
road(1, 2, 0.5). road(2, 3, 1.5). road(3, 1, 2.0). road(1, 3, 4.0).
.decl best(to: Size, length: float)
best(1, 0.0).
best(y, min(a + b, 9.0)) :- best(x, a), road(x, y, b).
best(x, a) <= best(x, b) :- b < a.
.decl twice(x: unsigned, y: unsigned) magic
twice(x, x * 2) :- x < 5.
.comp Base { .decl item(x: symbol) overridable item("a"). }
.comp Derived : Base { .override item item("ab"). item("b"). }
.init d = Derived
.decl out(name: symbol, n: float)
.output out
out(to_string(x), a), out("all", mean b : best(_, b)) :- best(x, a), !(road(x, _, 0.5), best(x, 0.0)).
out(s, to_float(y)) :- d.item(s), match("a.*", s), twice(to_unsigned(strlen(s)), y)."#;

/// Runs `attempt` on each mutation, and requires that it both takes and refuses some.
fn fuzz(usual: u64, texts: &[&str], attempt: impl Fn(usize, &str) -> bool + std::panic::RefUnwindSafe) {
    assert!(texts.iter().enumerate().all(|(at, text)| attempt(at, text)));
    let is_taken = |&seed: &u64| {
        let at = seed as usize % texts.len();
        let text = mutated(texts[at], seed);
        std::panic::catch_unwind(|| attempt(at, &text)).unwrap_or_else(|_| panic!("seed {seed}:\n{text}"))
    };
    let (taken, count) = (seeds(usual).filter(is_taken).count() as u64, seeds(usual).end);
    assert!(taken > count / 100 && taken < count, "{taken} of {count}");
}

#[test]
fn rules_that_are_taken_give_the_same_on_both_executors() {
    let monitor = Monitor::with_ceiling(300 << 20);
    let (compared_count, skipped_count) = (AtomicUsize::new(0), AtomicUsize::new(0));
    const USUAL: u64 = 3000;
    let (texts, is_long_run) = ([TOUR, REST], seeds(USUAL).end > USUAL);
    fuzz(USUAL, &texts, |at, text| {
        let planned = Library::default().load_text("fuzz.dl", text).and_then(|it| Plan::new(it.program));
        let Ok(plan) =
            planned.inspect_err(|report| assert!(report.to_string().contains("fuzz.dl:"), "{report}"))
        else {
            return false;
        };
        let _ = (to_souffle(&plan, &|_| Default::default()), to_ascent(&plan));
        let run = |executor| {
            let options = Options { executor, monitor: &monitor, ..Options::default() };
            let database = plan.evaluate(Facts::new(&plan), &options).ok()?;
            let outputs = plan.program().relations().filter(|(_, relation)| relation.is_output());
            Some(Vec::from_iter(outputs.map(|(_, relation)| output(&plan, &database, &relation.name))))
        };
        // Some never end, and stop at the ceiling.
        let outputs = run(Executor::Batch).and_then(|it| Some((it, run(Executor::Dataflow)?)));
        // Past the usual seeds, some changed subsumptions are no order, and which tuple stays is open.
        let changed = |line: &str| line.contains(") <= ") && !texts[at].contains(line);
        match outputs {
            Some((batch, dataflow)) if batch == dataflow => compared_count.fetch_add(1, Relaxed),
            Some((batch, dataflow)) if !(is_long_run && text.lines().any(changed)) => {
                panic!("{batch:?}\n{dataflow:?}")
            }
            _ => skipped_count.fetch_add(1, Relaxed),
        };
        true
    });
    // The limit is on the whole process, so a test that runs in parallel can make every evaluation stop.
    let (compared_count, skipped_count) = (compared_count.into_inner(), skipped_count.into_inner());
    let summary = format!("{compared_count} comparisons ran, and {skipped_count} were skipped");
    println!("{summary}");
    assert!(
        compared_count as u64 > seeds(USUAL).end / 100 && skipped_count * 10 < compared_count,
        "{summary}"
    );
}

#[test]
fn facts_that_are_taken_are_written_back_as_the_same_tuples() {
    let files = [
        ("n: number, u: unsigned, f: float, s: symbol", "", "-1\t2\t0.5\ta b\n3\t4\t1e3\tc\n"),
        ("p: P, t: T", "", "[1, a]\t$B([2, \"b, c\"])\nnil\t$A\n"),
        ("p: P, n: number", "delimiter=\",\"", "[1, a],2\n[3, b],4\n"),
        ("s: symbol, n: number", "rfc4180=true, headers=true", "s,n\r\n\"a,\"\"b\"\"\nc\",1\r\nd,2\r\n"),
    ];
    fuzz(10_000, &files.map(|file| file.2), |at, text| {
        let read = |text: &str| facts::read(files[at].0, files[at].1, text);
        let first =
            read(text).inspect_err(|error| assert!(error.starts_with(|it: char| it.is_ascii_digit())));
        first.inspect(|first| assert_eq!(read(&first.1).as_ref(), Ok(first))).is_ok()
    });
}

#[test]
fn questions_that_are_taken_are_about_their_relation() {
    let goals =
        ["g.path(1, 4)", "out(\"reached\", _)", "list([2, [1, nil]])", "small($Square(2))", "same(0, 5)"];
    fuzz(3000, &goals, |_, goal| {
        let relation = goal.split('(').next().unwrap().trim();
        let claim = explanation(TOUR, goal, 3).map(|(it, _)| it.nodes[it.roots[0]].claim.clone());
        claim.inspect(|claim| assert!(claim.contains(relation), "{claim}")).is_ok()
    });
}
