use irlog_engine::{Facts, Library, Monitor, Options, Plan};

use crate::{check, evaluate, output, plan};

#[track_caller]
fn value(of: &str, expression: &str, expected: &[&str]) {
    check(&format!(".decl out(x: {of})\nout({expression})."), expected);
    // The same at run time, where nothing can be folded.
    let zero = if of == "symbol" { "cat(zero, {})" } else { "zero + ({})" }.replace("{}", expression);
    let fact = if of == "symbol" { "\"\"" } else { "0" };
    check(&format!(".decl z, out(x: {of})\nz({fact}).\nout({zero}) :- z(zero)."), expected);
}

#[test]
fn operators_have_souffles_precedence() {
    value("number", "1 + 2 * 3 - 4", &["3"]);
    value("number", "-2 ^ 2", &["-4"]);
    value("number", "2 ^ 3 ^ 2", &["512"]);
    value("number", "1 bor 6 band 3 bshl 1", &["7"]);
    value("number", "lnot 0 land 2 lxor 0", &["1"]);
    value("number", "min(3, 1, 2) + max(0x10, 0b11)", &["17"]);
}

#[test]
fn integers_wrap() {
    value("number", "9223372036854775807 + 1", &["-9223372036854775808"]);
    value("number", "-9223372036854775808 / -1", &["-9223372036854775808"]);
    value("number", "3 ^ 41", &["-420491770248316829"]);
    value("unsigned", "0 - 1", &["18446744073709551615"]);
    value("number", "1 bshl 65", &["2"]);
}

#[test]
fn signedness_decides_division_shifts_and_order() {
    value("number", "-7 / 2 * 10 + -7 % 2", &["-31"]);
    value("number", "-8 bshr 1", &["-4"]);
    value("number", "-1 bshru 60", &["15"]);
    value("unsigned", "max(0 - 1, 1) / 0xffffffffffffffff", &["1"]);
}

#[test]
fn an_operation_with_no_result_derives_nothing() {
    check(".decl n, out(x: number)\nn(0). n(2).\nout(6 / x) :- n(x).\nout(7 % x) :- n(x).", &["1", "3"]);
    value("number", "to_number(\"seven\")", &[]);
    value("number", "0 ^ -1", &[]);
}

#[test]
fn strings() {
    value(
        "symbol",
        r#"cat("a", "b", to_string(-1), substr("hello", 1, 3), substr("x", 5, 1))"#,
        &["ab-1ell"],
    );
    value("number", r#"strlen("é\t") + to_number("0x10")"#, &["19"]);
    let words = r#".decl word, out(w: symbol) word("ab"). word("abc"). word("b1")."#;
    check(&format!(r#"{words} out(w) :- word(w), match("a.", w)."#), &["ab"]);
    check(&format!(r#"{words} out(w) :- word(w), !match("[a-z]\d", w), contains("bc", w)."#), &["abc"]);
    check(&format!(r#"{words} out(w) :- word(w), w > "ab"."#), &["abc", "b1"]);
}

#[test]
fn floats() {
    value("float", "1 / 4 + 2 ^ 2", &["4.25"]);
    value("float", "0.1", &["0.10000000000000001"]);
    value("float", "1.0 / 0.0", &["inf"]);
    check(".decl out(x: float) out(0.0). out(-1.0 * 0.0). out(-2.5).", &["-2.5", "0"]);
}

#[test]
fn ranges() {
    value("number", "range(1, 4)", &["1", "2", "3"]);
    value("number", "range(3, 0)", &["1", "2", "3"]);
    value("number", "range(0, 7, 3)", &["0", "3", "6"]);
    value("number", "range(0, 7, -1)", &[]);
    value("number", "range(9223372036854775806, 9223372036854775807, 5)", &["9223372036854775806"]);
    value("float", "range(0.0, 1.0, 0.5)", &["0", "0.5"]);
    check(".decl out(n: number) out(n) :- n = count : { x = range(0, 2000), x % 2 = 0 }.", &["1000"]);
}

#[test]
fn disjunction_negation_and_several_heads() {
    let numbers = ".decl n, even, out(x: number) n(range(0, 6)).";
    check(&format!("{numbers} out(x) :- n(x), (x < 1 ; x > 4)."), &["0", "5"]);
    check(&format!("{numbers} out(x) :- n(x), !(x < 1 ; x > 2, x != 4)."), &["1", "2", "4"]);
    check(
        &format!("{numbers} even(x), out(x + 1) :- n(x), x % 2 = 0. out(x) :- even(x), x > 3."),
        &["1", "3", "4", "5"],
    );
}

#[test]
fn aggregates_over_nothing() {
    let empty = ".decl none(x: number) .decl out(name: symbol, n: number)";
    let all = r#"out("count", count : none(_)). out("sum", sum x : none(x)). out("min", min x : none(x))."#;
    check(&format!("{empty} {all}"), &["count 0", "sum 0"]);
}

#[test]
fn aggregates_count_each_solution() {
    let edges = ".decl e(x: number, y: number) e(1, 5). e(2, 5). e(2, 7). .decl out(x: number, n: number)";
    check(&format!("{edges} out(0, sum y : e(_, y))."), &["0 17"]);
    check(&format!("{edges} out(x, count : {{ e(x, y), e(_, y) }}) :- e(x, _)."), &["1 2", "2 3"]);
    check(&format!("{edges} out(x, n) :- n = max y : {{ e(x, y) }}."), &["2 7"]);
    check(&format!("{edges} out(x, to_number(2.0 * mean y : e(x, y))) :- e(x, _)."), &["1 10", "2 12"]);
}

#[test]
fn records_and_branches() {
    let lists = ".type List = [head: number, tail: List] .decl list(l: List) list(nil). list([n, l]) :- list(l), (l = nil, n = 1 ; l = [1, _], n = 2).";
    check(&format!("{lists} .decl out(l: List) out(l) :- list(l), !list([_, l])."), &["[2, [1, nil]]"]);
    let shapes =
        ".type Shape = Dot {} | Square {side: number} | Named {name: symbol} .decl shape, out(s: Shape)";
    let rules = r#"shape($Dot). shape($Square(2)). shape($Named("n")). out($Square(x * x)) :- shape($Square(x)). out($Dot) :- shape($Dot())."#;
    check(&format!("{shapes} {rules}"), &["$Dot", "$Square(4)"]);
}

#[test]
fn a_long_list_prints() {
    let plan = plan(
        ".type List = [n: number, rest: List] .decl list(l: List) .decl out(l: List) .output out
         list([0, nil]). list([n + 1, l]) :- list(l), l = [n, _], n < 100000.
         out(l) :- list(l), l = [100000, _].",
    );
    assert!(output(&plan, &evaluate(&plan, Options::default()), "out")[0].starts_with("[100000, [99999, "));
}

#[test]
fn union_types_take_their_members() {
    let types = ".type A <: symbol .type B <: symbol .type Either = A | B .decl a(x: A) .decl b(x: B) .decl both(x: Either)";
    check(
        &format!(
            r#"{types} .decl out(x: A) a("a"). b("b"). both(x) :- a(x) ; b(x). out(x) :- both(x), a(x)."#
        ),
        &["a"],
    );
}

#[test]
fn components_inherit_override_and_take_parameters() {
    let rules =
        ".comp Base<T> { .decl seed(x: T) overridable .decl twice(x: T) seed(1). twice(2 * x) :- seed(x). }
        .comp Other : Base<number> { .override seed seed(5). }
        .comp Holder<C> { .init inner = C }
        .init a = Base<number> .init b = Holder<Other>
        .decl out(x: number) out(x) :- a.twice(x) ; b.inner.twice(x).";
    check(rules, &["2", "10"]);
}

#[test]
fn eqrel_is_an_equivalence() {
    check(
        ".decl out(a: number, b: number) eqrel out(1, 2). out(3, 2). out(7, 7).",
        &["1 1", "1 2", "1 3", "2 1", "2 2", "2 3", "3 1", "3 2", "3 3", "7 7"],
    );
}

#[test]
fn subsumption_ends_a_recursion_over_a_cycle() {
    let rules = ".decl edge(a: number, b: number, cost: number) .decl out(node: number, cost: number)
        edge(0, 1, 9). edge(0, 2, 1). edge(2, 1, 1). edge(1, 0, 1). edge(1, 3, 1).
        out(0, 0). out(b, c + d) :- out(a, c), edge(a, b, d).
        out(n, c) <= out(n, d) :- d <= c.";
    check(rules, &["0 0", "1 2", "2 1", "3 3"]);
}

#[test]
fn subsumption_keeps_the_widest_intervals() {
    let rules = ".decl out(low: number, high: number)
        out(1, 1). out(20, 20). out(low, min(high + 1, 5)) :- out(low, high), low = 1.
        out(a, b) <= out(c, d) :- c <= a, b <= d.";
    check(rules, &["1 5", "20 20"]);
}

#[test]
fn inline_relations_may_rely_on_their_callers() {
    let rules =
        ".decl small(x: number) inline small(x) :- x < 2. small(7). .decl n, out(x: number) n(range(0, 9)).";
    check(&format!("{rules} out(x) :- n(x), small(x)."), &["0", "1", "7"]);
    check(&format!("{rules} out(x) :- n(x), !small(x), x > 5."), &["6", "8"]);
    check(&format!("{rules} out(count : {{ n(x), small(x) }})."), &["3"]);
}

#[test]
fn hints_are_accepted() {
    check(
        r#".pragma "magic-transform" "*" .decl e(x: number) btree .decl out(x: number) brie magic
           e(1). out(x) :- e(x), e(x). .plan 0:(2, 1), 1:(1, 2)"#,
        &["1"],
    );
}

#[test]
fn a_saved_file_reads_as_a_clean_one() {
    check("\u{feff}.decl out(größe: symbol)\r\n\r\n// note\r\nout(\"é\"). /* a\r\nb */", &["é"]);
}

#[test]
fn includes_are_found_beside_the_file_and_taken_once() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::create_dir(folder.path().join("parts")).unwrap();
    let write = |name: &str, text: &str| std::fs::write(folder.path().join(name), text).unwrap();
    write("parts/a.dl", ".include \"b.dl\"\nout(1).");
    write("parts/b.dl", ".include \"a.dl\"\n.decl out(x: number)");
    write("main.dl", "#include \"parts/a.dl\"\n.include \"parts/b.dl\"\n.output out");
    let plan = Plan::new(Library::default().load_file(&folder.path().join("main.dl"), &[]).unwrap().program)
        .unwrap();
    assert_eq!(output(&plan, &evaluate(&plan, Options::default()), "out"), ["1"]);
}

#[test]
fn a_users_names_never_collide_with_the_librarys() {
    const TEXT: &str = ".decl _helper, public, doubled(x: number) _helper(1). public(x) :- _helper(x). doubled(2 * x) :- public(x).";
    let library = Library { files: &[("lib.dl", TEXT)], ..Library::default() };
    let rules = ".include \"lib.dl\" .decl _helper, public, out(x: number) .output out
        _helper(10). public(20). out(x) :- _helper(x) ; public(x) ; doubled(x).";
    let plan = Plan::new(library.load_text("test.dl", rules).unwrap().program).unwrap();
    assert_eq!(output(&plan, &evaluate(&plan, Options::default()), "out"), ["2", "10", "20"]);
    assert!(library.load_text("test.dl", ".include \"lib.dl\" .output _helper").is_err());
}

#[test]
fn a_runaway_rule_stops_at_the_ceiling_and_is_named() {
    let numbers = ".decl n(x: number) .output n n(0).\nn(x + 1) :- n(x).";
    let strings = ".decl n(x: symbol) .output n n(\"ab\").\nn(cat(x, x)) :- n(x).";
    for rules in [numbers, strings] {
        let (plan, monitor) = (plan(rules), Monitor::with_ceiling(1));
        let report = plan
            .evaluate(Facts::new(&plan), &Options { monitor: &monitor, ..Options::default() })
            .err()
            .unwrap();
        assert!(report.diagnostics()[0].message.ends_with("while `n` was growing"), "{report}");
        assert_eq!(report.sources().locate(report.diagnostics()[0].labels[0].0), "test.dl:2");
    }
}

#[test]
fn only_the_author_of_a_recursion_is_told_to_bound_it() {
    let library = Library {
        files: &[("lib.dl", ".decl endless(x: number) endless(0). endless(x + 1) :- endless(x).")],
        ..Library::default()
    };
    for (rules, expected) in [
        (".include \"lib.dl\" .output endless", "help: this rule is part of the library"),
        (".decl n(x: number) .output n n(0). n(x + 1) :- n(x).", "help: a recursion that computes"),
        (".decl n(x: number) .output n n(range(0, 1000000000)).", "help: if the result really is this large"),
    ] {
        let plan = Plan::new(library.load_text("test.dl", rules).unwrap().program).unwrap();
        let options = Options { monitor: &Monitor::with_ceiling(1), ..Options::default() };
        let message = plan.evaluate(Facts::new(&plan), &options).err().unwrap().to_string();
        assert!(message.contains(expected) && message.contains("--memory-limit"), "{message}");
        assert_eq!(message.contains("needs a bound"), expected.contains("recursion"), "{message}");
    }
}

/// The relation starts dense, drifts in both directions, and then gets a row that no bitmap could hold.
#[test]
fn rows_stay_distinct_as_a_relation_stops_being_dense() {
    let rules = ".decl pair(x: number, y: number) .decl out(n: number)
        pair(0, 0).
        pair(x + 1, y), pair(x, y - 1) :- pair(x, y), x < 299, y > -299, x >= 0.
        pair(-9223372036854775808, 9223372036854775807), pair(0, 0) :- pair(250, -250).
        out(count : pair(_, _)).";
    // The corner (299, -299) has no neighbour that may step to it.
    check(rules, &["90000"]);
}

#[test]
fn records_and_branches_that_are_only_compared_need_no_declared_type() {
    let declarations = ".type Shape = Dot {} | Square {side: number} | Circle {radius: number}
        .decl n, out(x: number) n(1). n(2).";
    for (left, right, equal, unequal) in [
        ("[1, 3]", "[2, 3]", &[][..], &["1", "2"][..]),
        ("[1, 3]", "[1, 3]", &["1", "2"], &[]),
        ("[x, 3]", "[2, 3]", &["2"], &["1"]),
        ("[[x, \"a\"], 0.5]", "[[2, \"a\"], 0.5]", &["2"], &["1"]),
        ("[x, nil]", "[x, [x]]", &[], &["1", "2"]),
        ("[x]", "nil", &[], &["1", "2"]),
        ("$Square(x)", "$Square(2)", &["2"], &["1"]),
        ("$Square(x)", "$Circle(x)", &[], &["1", "2"]),
        ("[$Square(x), $Dot()]", "[$Square(1), $Dot()]", &["1"], &["2"]),
    ] {
        for (comparison, expected) in [("=", equal), ("!=", unequal)] {
            check(&format!("{declarations} out(x) :- n(x), {left} {comparison} {right}."), expected);
            let counted = format!("1 = count : {{ n(1), {left} {comparison} {right} }}");
            check(&format!("{declarations} out(x) :- n(x), {counted}."), expected);
        }
    }
}
