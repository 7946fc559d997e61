//! Sessions of plain Datalog, where random programs do not reach.

use irlog_engine::session::{Session, Update};
use irlog_engine::text::{NoEntities, Values};
use irlog_engine::{Monitor, Options, Report, Updates};

use crate::{output, plan};

/// Each change is `+` or `-` and the cells of a row of `given`, with tabs between them.
fn change(session: &mut Session, changes: &[impl AsRef<str>]) -> Result<usize, Report> {
    let plan = session.plan().clone();
    let (values, input) =
        (Values { program: plan.program(), entities: &NoEntities }, plan.program().find("given").unwrap());
    let mut updates = Updates::default();
    for (sign, cells) in changes.iter().map(|it| it.as_ref().split_at(1)) {
        let cells = cells.split('\t').zip(&plan.program().relation(input).columns);
        let row: Vec<_> = cells.map(|(cell, column)| values.parse(column.kind, cell).unwrap()).collect();
        updates.push(&row, if sign == "+" { 1 } else { -1 });
    }
    let outcome = session.update(Update { shared: [(input, updates)].into(), ..Update::default() })?;
    Ok(outcome.outputs.values().map(Updates::len).sum())
}

fn out(session: &Session) -> Vec<String> {
    output(session.plan(), session.database(), "out")
}

#[test]
fn shortest_paths_grow_back_when_an_edge_goes() {
    let rules = ".decl given(a: number, b: number, length: number) .input given
        .decl out(node: number, distance: number) .output out
        out(0, 0).
        out(b, d + length) :- out(a, d), given(a, b, length).
        out(node, d) <= out(node, less) :- less < d.";
    let mut session = Session::new(plan(rules), &Options::default());
    change(&mut session, &["+0\t1\t1", "+1\t2\t1", "+2\t1\t1", "+0\t2\t9", "+2\t0\t1"]).unwrap();
    assert_eq!(out(&session), ["0 0", "1 1", "2 2"]);
    change(&mut session, &["-0\t1\t1"]).unwrap();
    assert_eq!(out(&session), ["0 0", "1 10", "2 9"]);
    change(&mut session, &["-0\t2\t9"]).unwrap();
    assert_eq!(out(&session), ["0 0"]);
}

#[test]
fn a_top_element_outlives_the_tuples_that_it_came_from() {
    let rules = ".decl given(n: number) .input given
        .decl out(n: number) .output out
        out(n) :- given(n).
        out(n + 1) :- out(n), n < 5.
        out(n) <= out(5) :- n < 5.";
    let mut session = Session::new(plan(rules), &Options::default());
    change(&mut session, &["+1"]).unwrap();
    assert_eq!(out(&session), ["5"]);
    change(&mut session, &["-1", "+7"]).unwrap();
    assert_eq!(out(&session), ["7"]);
}

#[test]
fn facts_are_a_set() {
    let mut session = Session::new(
        plan(".decl given(n: number) .input given .decl out(n: number) .output out out(n) :- given(n)."),
        &Options::default(),
    );
    assert_eq!(change(&mut session, &["+1", "+1", "-2"]).unwrap(), 1);
    assert_eq!(change(&mut session, &["+1", "+2"]).unwrap(), 1);
    assert_eq!(change(&mut session, &["-1"]).unwrap(), 1);
    assert_eq!(out(&session), ["2"]);
}

#[test]
fn a_large_change_gives_only_the_difference() {
    let rules =
        ".decl given(n: number) .input given .decl out(n: number) .output out out(n / 10) :- given(n).";
    let mut session = Session::new(plan(rules), &Options::default());
    change(&mut session, &Vec::from_iter((0..3000).map(|n| format!("+{n}")))).unwrap();
    assert_eq!(
        change(&mut session, &Vec::from_iter((0..2990).filter(|&n| n != 5).map(|n| format!("-{n}"))))
            .unwrap(),
        298
    );
    assert_eq!(out(&session), ["0", "299"]);
}

#[test]
fn an_update_that_reaches_the_ceiling_changes_nothing() {
    let rules = ".decl given(n: number) .input given .output given
        .decl out(n: number) .output out
        out(n) :- given(limit), n = range(0, limit).";
    // Any process is above this ceiling, which is noticed once an update has derived a few megabytes.
    let monitor = Monitor::with_ceiling(1);
    let mut session = Session::new(plan(rules), &Options { monitor: &monitor, ..Options::default() });
    change(&mut session, &["+2"]).unwrap();
    let report = change(&mut session, &["-2", "+1000000000000"]).unwrap_err();
    assert!(report.to_string().contains("while `out` was growing"), "{report}");
    assert_eq!(out(&session), ["0", "1"]);
    assert_eq!(change(&mut session, &["+3"]).unwrap(), 2);
    assert_eq!(out(&session), ["0", "1", "2"]);
    assert_eq!(output(session.plan(), session.database(), "given"), ["2", "3"]);
}

#[test]
fn records_that_nothing_holds_are_collected() {
    let rules = ".type List = [head: number, tail: List]
        .decl given(list: List, count: number) .input given
        .decl lists(list: List) lists([n, list]) :- given(list, count), n = range(0, count).
        .decl out(list: List) .output out
        out([0, list]) :- lists([0, list]).
        out([7, nil]).";
    let mut session = Session::new(plan(rules), &Options::default());
    change(&mut session, &["+nil\t1"]).unwrap();
    assert!(!session.collect_garbage());
    change(&mut session, &["+[1, nil]\t60000"]).unwrap();
    change(&mut session, &["-[1, nil]\t60000", "+[3, [4, nil]]\t1"]).unwrap();
    assert!(session.collect_garbage());
    assert!(session.plan().program().heap().record(&[123, 456]) < 20);
    assert_eq!(out(&session), ["[0, [3, [4, nil]]]", "[0, nil]", "[7, nil]"]);
    assert_eq!(change(&mut session, &["-[3, [4, nil]]\t1"]).unwrap(), 1);
    assert_eq!(out(&session), ["[0, nil]", "[7, nil]"]);
}
