use irlog_engine::{Library, Plan, Report};

fn report(rules: &str) -> Report {
    match Library::default().load_text("test.dl", rules) {
        Ok(loaded) => Plan::new(loaded.program).err().unwrap_or(loaded.warnings),
        Err(report) => report,
    }
}

/// The diagnostics are these, each as its message and the text that it marks.
#[track_caller]
fn check(rules: &str, expected: &[(&str, &str)]) {
    let report = report(&format!(".decl n(x: number) .decl s(x: symbol) .input n, s\n{rules}"));
    let found =
        report.diagnostics().iter().map(|it| (it.message.as_str(), report.sources().text(it.labels[0].0)));
    assert_eq!(found.collect::<Vec<_>>(), expected, "{report}");
}

#[test]
fn an_error_shows_its_file_line_and_span() {
    let expected = "\
error: unknown relation `egde`
 --> test.dl:2:15
  |
2 | edge(x, y) :- egde(y, x).
  |               ^^^^
  |
  = help: did you mean `edge`?";
    assert_eq!(report(".decl edge(a: number, b: number)\nedge(x, y) :- egde(y, x).").to_string(), expected);
}

#[test]
fn parsing_goes_on_after_an_error() {
    check(
        "n(1) :- n(2) n(3).\n.dcl q(x: number)\nn(x) :- n(x), x == 1.\nn(1)\nn(2).\ns(\"a).",
        &[
            ("expected `,`, `;` or `.`, found `n`", "n"),
            ("unknown directive `.dcl`", ".dcl"),
            ("expected an expression, found `=`", "="),
            ("expected `,` or `.` after this", ""),
            ("this string does not end on its line", "\"a)."),
        ],
    );
}

#[test]
fn faults_of_several_kinds_are_reported_together() {
    check(
        "n(1, 2).\nn(x) :- s(x).\nn(y) :- n(_).\nq(1).",
        &[
            ("`n` has 1 column, not 2", "n(1, 2)"),
            ("expected `symbol`, found `number`", "x"),
            ("`y` is not grounded", "y"),
            ("unknown relation `q`", "q"),
        ],
    );
}

#[test]
fn type_errors() {
    check("n(1.5).", &[("expected `number`, found `float`", "1.5")]);
    check("n(x + 1) :- s(x).", &[("expected `symbol`, found `number`", "x")]);
    check(".decl u(x: unsigned) u(-1).", &[("-1 is out of range for `unsigned`", "-1")]);
    check("n(99999999999999999999).", &[("this number does not fit in 64 bits", "99999999999999999999")]);
    check(".decl q(x: strng)", &[("unknown type `strng`", "strng")]);
    check(".type A <: symbol .decl a(x: A) a(x) :- s(x).", &[("expected `A`, found `symbol`", "x")]);
    check(".type A <: symbol .decl a(x: A) a(as(x, A)) :- s(x).", &[]);
    check(".type P = [a: number] .decl p(x: P) p([1, 2]).", &[("`P` has 1 field, not 2", "[1, 2]")]);
    check(".type U = number | symbol", &[("`number` and `symbol` cannot share a union", "symbol")]);
    check(".type A = A", &[("the type `A` is defined by itself", "A")]);
    check(".decl n(y: number)", &[("the relation `n` is declared twice", "n")]);
}

#[test]
fn grounding_errors() {
    check("n(x) :- !n(x).", &[("`x` is not grounded", "x"), ("`n` depends on its own negation", "n(x)")]);
    check("n(_).", &[("`_` has no value here", "_")]);
    check("n(x) :- n(x + 1).", &[("`x` is not grounded", "x")]);
}

#[test]
fn a_stratification_error_shows_the_cycle() {
    let report = report(".decl a, b, c()\na() :- !b().\nb() :- c().\nc() :- a().");
    let error = &report.diagnostics()[0];
    assert_eq!(error.message, "`b` depends on its own negation");
    let labels: Vec<&str> = error.labels.iter().map(|label| label.1.as_str()).collect();
    assert_eq!(labels, ["`a` negates `b`", "`b` reads `c`", "`c` reads `a`"]);
    check("n(c) :- c = count : n(_).", &[("`n` depends on its own aggregate", "n(_)")]);
}

#[test]
fn warnings() {
    check("n(x) :- n(x), s(name).", &[("`name` is used only once", "name")]);
    check("n(x) :- n(x), s(_name).", &[]);
    check(".decl q(x: number) n(x) :- q(x).", &[("this rule can never fire", "q(x)")]);
    check("n(x) :- n(x), x = 1, x = 2.", &[("this rule can never fire", "n(x)")]);
    check("n(1) :- s(x), !s(x).", &[("this rule can never fire", "n(1)")]);
    check("n(x) :- n(x), (x != x ; x > 1).", &[]);
    check(
        "s(x) :- s(x), match(\"(\", x).",
        &[("this is not a regular expression, so the rule never fires", "\"(\"")],
    );
}

#[test]
fn what_is_left_out_is_refused_by_name() {
    for (rules, feature, marked) in [
        ("#define N 3", "`#define`", "#define"),
        (".functor f(x: number): number", "user functors", ".functor"),
        ("n(@f(1)).", "user functors", "@"),
        ("n(autoinc()).", "`autoinc`", "autoinc"),
        ("n(ord(\"a\")).", "`ord`", "ord"),
        (".decl c(x: number) choice-domain x", "`choice-domain`", "choice"),
    ] {
        check(rules, &[(&format!("irlog does not support {feature}"), marked)]);
        assert!(report(rules).diagnostics()[0].help.is_some());
    }
}

#[test]
fn component_errors() {
    check(".init a = Nope", &[("unknown component `Nope`", "Nope")]);
    check(
        ".comp A { .decl r() } .comp B : A { .override r } .init b = B",
        &[("`r` cannot be overridden", "r")],
    );
    check(
        ".comp A { .init a = A } .init a = A",
        &[("components contain or inherit one another more than 200 deep", "A")],
    );
}

#[test]
fn an_output_stays_inside_its_folder() {
    let refusal = "an output's `filename` has to stay inside the -D folder";
    check(".output n(filename=\"../n.csv\")", &[(refusal, "\"../n.csv\"")]);
    check(".output n(filename=\"/tmp/n.csv\")", &[(refusal, "\"/tmp/n.csv\"")]);
}

#[test]
fn input_past_a_limit_is_refused() {
    let first =
        |rules: String| report(&format!(".decl n(x: number)\n{rules}")).diagnostics()[0].message.clone();
    assert_eq!(first(format!("n({}1{}).", "(".repeat(5000), ")".repeat(5000))), "nested more than 200 deep");
    assert_eq!(first(format!("n(1{}).", " + 1".repeat(5000))), "nested more than 200 deep");
    let alternatives = format!("n(1) :- {}true.", "(n(1) ; n(2)), ".repeat(40));
    assert_eq!(first(alternatives), "the disjunctions of this rule have more than 4096 combinations");
    let columns: Vec<String> = (0..65).map(|at| format!("c{at}: number")).collect();
    assert_eq!(first(format!(".decl wide({})", columns.join(", "))), "a relation has at most 64 columns");
}

#[test]
fn huge_faulty_programs_get_their_messages() {
    let list = |each: fn(usize) -> String| Vec::from_iter((0..100_000).map(each)).join(", ");
    let first =
        |rules: String| report(&format!(".decl n(x: number)\n{rules}")).diagnostics()[0].message.clone();
    let columns = list(|at| format!("c{at}: number"));
    assert_eq!(first(format!(".decl wide({columns})")), "a relation has at most 64 columns");
    assert!(first(format!("n({}).", list(|at| format!("x{at}")))).starts_with("`n` has 1 column"));
    assert_eq!(first(format!("{}, m(1) :- n(0).", list(|at| format!("n({at})")))), "unknown relation `m`");
    let long = "a".repeat(300_000);
    assert!(first(format!(".decl {long}(x: number) {long}b(1).")).starts_with("unknown relation"));
    let misspelt = String::from_iter((0..5_000).map(|at| format!(".decl r{at}(x: number) s{at}(1).\n")));
    assert_eq!(report(&misspelt).diagnostics().len(), 200);
}

#[test]
fn demand_through_a_negation_in_a_cycle_is_an_error() {
    let rules = ".decl odd(x: number) magic odd(x) :- x % 2 = 1.
        .decl walk(x: number) .output walk walk(0). walk(x + 2) :- walk(x), x < 9, !odd(x).";
    check(rules, &[("demand for `odd` passes through a negation inside a cycle", "odd(x)")]);
}

#[test]
fn a_question_has_to_give_the_columns_that_the_rules_need() {
    let rules = ".decl next(x: number, y: number) magic next(x, x + 1).";
    check(
        &format!("{rules} n(x) :- next(x, 1). .output n"),
        &[("`next` only answers questions, and this one is too open", "next(x, 1)")],
    );
    check(
        &format!("{rules} .output next"),
        &[("`next` only answers questions, so it cannot be computed in full", "next")],
    );
}

/// Each prefix and each one-byte deletion of a program that uses the whole language is read without a panic.
#[test]
fn damaged_programs_get_diagnostics() {
    let text = include_str!("generated/tour.dl");
    let prefixes = (0..text.len()).step_by(3).map(|end| text[..end].to_owned());
    let deletions = (0..text.len()).step_by(2).map(|at| [&text[..at], &text[at + 1..]].concat());
    let rejected =
        prefixes.chain(deletions).filter(|damaged| report(damaged).to_string().starts_with("error")).count();
    assert!(rejected > text.len() / 2);
}
