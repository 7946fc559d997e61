use irlog_engine::explain::{Depths, Explainer, Explanation};
use irlog_engine::text::{NoEntities, Values};
use irlog_engine::{Facts, Library, Options, Plan};

/// The explanation of `goal`, a line a node: its verdict, its claim, and the line of its rule.
fn explain(rules: &str, goal: &str, absences: usize) -> Vec<String> {
    let ((explanation, plan), mut lines) = (explanation(rules, goal, absences).unwrap(), Vec::new());
    flatten(&explanation, explanation.roots[0], 0, &plan, &mut lines);
    lines
}

pub fn explanation(rules: &str, goal: &str, absences: usize) -> Result<(Explanation, Plan), String> {
    let mut program = Library::default().load_text("test.dl", rules).unwrap().program;
    let goal: irlog_engine::explain::Goal = goal.parse()?;
    let question = program.ask(program.find(&goal.relation).ok_or("no such relation")?, goal)?;
    let plan = Plan::new(program).map_err(|report| report.to_string())?;
    let (mut facts, values) = (Facts::new(&plan), Values { program: plan.program(), entities: &NoEntities });
    facts.shared.table(question.asked).insert(&question.key(values)?);
    let database = plan.evaluate(facts, &Options { keeps_history: true, ..Options::default() }).unwrap();
    let matches: Vec<_> = database.table(question.answers).iter().collect();
    let (explainer, depths) = (Explainer::new(&plan, &database, values), Depths { proof: 100, absences });
    let explanation = explainer.explain(&question, question.pattern(values)?, &matches, depths);
    Ok((explanation, plan))
}

fn flatten(explanation: &Explanation, node: usize, depth: usize, plan: &Plan, lines: &mut Vec<String>) {
    let node = &explanation.nodes[node];
    let line = node.span.map_or(String::new(), |span| format!(" @{}", plan.program().sources().line(span)));
    lines.push(format!("{}{:?} {}{line}", " ".repeat(depth), node.verdict, node.claim));
    node.children.iter().for_each(|&child| flatten(explanation, child, depth + 1, plan, lines));
}

const PATHS: &str = r#".decl edge, path(a: symbol, b: symbol) .decl closed(a: symbol)
edge("a", "b"). edge("b", "a"). edge("b", "c"). edge("c", "d"). closed("d").
path(x, y) :- edge(x, y).
path(x, z) :- path(x, y), edge(y, z), !closed(z)."#;

#[test]
fn a_proof_through_a_cycle_is_well_founded() {
    let expected = [
        r#"Derived path("a", "c") @4"#,
        r#" Derived path("a", "b") @3"#,
        r#"  Given edge("a", "b") @2"#,
        r#" Given edge("b", "c") @2"#,
        r#" Absent closed("c")"#,
    ];
    assert_eq!(explain(PATHS, "path(a, \"c\")", 0), expected);
}

#[test]
fn why_not_names_what_stops_each_rule() {
    let lines = explain(PATHS, "path(a, d)", 0);
    let outline: Vec<&str> = lines
        .iter()
        .map(String::as_str)
        .filter(|line| !line.contains("Derived") && !line.contains("Given edge"))
        .collect();
    let expected = [
        r#"Absent path("a", "d")"#,
        " Stopped path(x, y) @3",
        r#"  Absent edge("a", "d")"#,
        " Stopped path(x, z) @4",
        r#"  Present !closed("d")"#,
        r#"   Given closed("d") @2"#,
    ];
    assert_eq!(outline, expected);
}

#[test]
fn why_not_follows_a_missing_tuple_down() {
    let rules = ".decl n, big, out(x: number) n(1).\nbig(x) :- n(x), x > 5.\nout(x) :- big(x).";
    let top = ["Absent out(1)", " Stopped out(x) @3", "  Absent big(1)"];
    assert_eq!(explain(rules, "out(1)", 0), top);
    assert_eq!(
        explain(rules, "out(1)", 1)[3..],
        ["   Stopped big(x) @2", "    Given n(1) @1", "    Fails 1 > 5"]
    );
}

#[test]
fn a_proof_goes_through_aggregates_and_components() {
    let rules = ".comp C { .decl n, best(x: number) n(2). n(5).\nbest(max x : n(x)). }\n.init c = C .decl out(x: number)\nout(x + k) :- c.best(x), k = count : c.n(_).";
    let expected = [
        "Derived out(7) @4",
        " Derived c.best(5) @2",
        "  Aggregate 5 = max x : { c.n(x) }",
        "   Given c.n(5) @1",
        " Aggregate 2 = count : { c.n(_) }",
        "  Given c.n(2) @1",
        "  Given c.n(5) @1",
    ];
    assert_eq!(explain(rules, "out(_)", 0), expected);
}

#[test]
fn subsumed_tuples_serve_in_proofs_and_are_explained() {
    let rules =
        ".decl best(x: number) best(1).\nbest(x + 1) :- best(x), x < 2.\nbest(x) <= best(y) :- x < y.";
    assert_eq!(explain(rules, "best(2)", 0), ["Derived best(2) @2", " Given best(1) @1", " Test 1 < 2"]);
    assert_eq!(explain(rules, "best(1)", 0)[..2], ["Subsumed best(1) @3", " Derived best(2) @2"]);
}

#[test]
fn relations_that_only_answer_questions_are_explained() {
    for qualifier in ["magic", "inline"] {
        let rules = format!(".decl small(x: number) {qualifier}\nsmall(x) :- x < 3.");
        assert_eq!(explain(&rules, "small(1)", 0), ["Derived small(1) @2", " Test 1 < 3"]);
        assert_eq!(
            explain(&rules, "small(4)", 0),
            ["Absent small(4)", " Stopped small(x) @2", "  Fails 4 < 3"]
        );
    }
}

#[test]
fn an_inline_relation_keeps_its_subsumption_and_closure_when_asked() {
    let least = ".decl n(x: number) inline n(1). n(2).\nn(a) <= n(b) :- b < a.";
    assert_eq!(explain(least, "n(2)", 0)[0], "Subsumed n(2) @2");
    assert!(
        explain(".decl same(a: number, b: number) inline eqrel same(1, 2).", "same(2, 1)", 0)[0]
            .starts_with("Derived")
    );
}
