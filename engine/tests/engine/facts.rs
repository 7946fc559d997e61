use irlog_engine::program::Kind;
use irlog_engine::text::{Listing, NoEntities, Values, read_facts};
use irlog_engine::{Plan, Table};

use crate::{plan, rows};

fn declare_input(columns: &str, options: &str) -> Plan {
    plan(&format!(
        ".type P = [n: number, s: symbol] .type T = A {{}} | B {{p: P}} .decl r({columns}) .input r({options})"
    ))
}

/// The rows of `text`, and its warnings, each after its line number.
fn read_with_warnings(columns: &str, options: &str, text: &str) -> (Vec<String>, Vec<String>) {
    let plan = declare_input(columns, options);
    let values = Values { program: plan.program(), entities: &NoEntities };
    let relation = plan.program().relation(plan.program().find("r").unwrap());
    let mut table = Table::new(relation.columns.len());
    let warnings =
        read_facts(text.as_bytes(), &relation.inputs[0], &relation.columns, values, &mut table).unwrap();
    (
        rows(&table, "r", values),
        warnings.iter().map(|warning| format!("{}: {}", warning.line, warning.message)).collect(),
    )
}

/// Reads `bytes` as the input of a relation with those columns and options, and writes it back with the same options.
pub fn read(columns: &str, options: &str, bytes: impl AsRef<[u8]>) -> Result<(Vec<String>, String), String> {
    let plan = declare_input(columns, options);
    let (program, mut written) = (plan.program(), Vec::new());
    let (relation, values) =
        (program.relation(program.find("r").unwrap()), Values { program, entities: &NoEntities });
    let mut table = Table::new(relation.columns.len());
    read_facts(bytes.as_ref(), &relation.inputs[0], &relation.columns, values, &mut table)
        .map_err(|error| error.to_string())?;
    Listing::new(&table, &relation.columns, values).write(&relation.inputs[0], &mut written).unwrap();
    Ok((rows(&table, "r", values), String::from_utf8(written).unwrap()))
}

const PAIR: &str = "n: number, s: symbol";

#[test]
fn files_as_people_save_them_give_the_same_tuples() {
    for text in [
        "1\ta b\n-2\té\n",
        "\u{feff}1\ta b\r\n-2\té\r\n",
        "\n1\ta b\n\n \n-2\té",
        "1\ta b\t\r-2\té\t\r",
        "1\ta b\n1\ta b\n -2 \té\n\t\n",
    ] {
        assert_eq!(
            read(PAIR, "", text),
            Ok((vec!["-2 é".into(), "1 a b".into()], "-2\té\n1\ta b\n".into())),
            "{text:?}"
        );
    }
}

#[test]
fn options_apply_to_reading_and_writing() {
    assert_eq!(read(PAIR, "delimiter=\";\", headers=true", "x;y\n1;a\n").unwrap().1, "n;s\n1;a\n");
    let quoted = "1,\"a,\"\"b\"\"\nc\"\n";
    assert_eq!(read(PAIR, "rfc4180=true", quoted), Ok((vec!["1 a,\"b\"\nc".into()], quoted.into())));
}

#[test]
fn records_and_branches_are_read() {
    assert_eq!(
        read("t: T", "", "$A\n$B([1, \"x, y\"])\n$B(nil)\n").unwrap().0,
        ["$A", "$B([1, \"x, y\"])", "$B(nil)"]
    );
    assert_eq!(read("p: P, n: number", "delimiter=\",\"", "[1, x],2\n").unwrap().0, ["[1, x] 2"]);
}

#[test]
fn a_string_in_a_record_is_quoted_only_if_it_needs_that() {
    let rows = "[1, \"a, b\"]\n[2, \" a\"]\n[3, \"\\\"a\\\"\"]\n[4, \"(\"]\n[5, f(a, b)]\n[6, a b]\n";
    assert_eq!(read("p: P", "", rows).unwrap().1, rows);
}

#[test]
fn a_row_that_does_not_fit_is_named_with_its_cause() {
    let error = |text: &[u8]| read(PAIR, "", text).unwrap_err();
    assert_eq!(
        error(b"1,a\n"),
        "1: expected 2 columns separated by \"\\t\", found 1; to split at \",\", add `delimiter=\",\"` to the `.input`"
    );
    assert_eq!(error(b"1\ta\n2\tb\tc\n"), "2: expected 2 columns separated by \"\\t\", found 3");
    assert!(
        error(b"id\tname\n")
            .ends_with("found `id`; if this line is a header, add `headers=true` to the `.input`")
    );
    assert!(
        error(b"1\ta\n9223372036854775808\tb\n")
            .starts_with("2: column 1 (`n`): expected a whole number from -2^63")
    );
    assert_eq!(error(b"1\ta\n2\t\xe9\n"), "2: this is not UTF-8 text; save the file as UTF-8");
}

#[test]
fn a_quote_that_never_closes_is_an_error() {
    assert_eq!(
        read(PAIR, "rfc4180=true", "1,a\n2,\"b\n3,c\n").unwrap_err(),
        "2: a quoted cell starts here and never ends"
    );
}

#[test]
fn a_header_with_the_declared_names_matches_columns_by_name() {
    let columns = "from: symbol, to: symbol, cost: number";
    for (options, text) in [
        ("", "to\tcost\tfrom\nb\t1\ta\n"),
        ("", "\u{feff}\r\n TO\tFrom \t\"cost\"\t\r\nb\ta\t1\t\r\n"),
        (", rfc4180=true", "cost,\"from\",to\n1,a,b\n"),
        ("", "source\ttarget\tcost\na\tb\t1\n"),
    ] {
        let found = read_with_warnings(columns, &format!("headers=true{options}"), text);
        assert_eq!(found, (vec!["a b 1".into()], vec![]), "{text:?}");
    }
    assert_eq!(read_with_warnings("a: number, A: number", "headers=true", "A\ta\n1\t2\n").0, ["2 1"]);
    assert!(
        read(PAIR, "headers=true", "s\tn\na\tb\n").unwrap_err().starts_with("2: column 2 (`n`): expected")
    );
}

#[test]
fn a_header_with_only_some_names_out_of_order_gets_a_warning() {
    let (rows, warnings) = read_with_warnings("from: symbol, to: symbol", "headers=true", "to\tnext\na\tb\n");
    assert_eq!(rows, ["a b"]);
    assert!(
        warnings[0].starts_with("1: the header has `to` as column 1, and the declaration as column 2"),
        "{warnings:?}"
    );
}

#[test]
fn a_blank_line_is_a_tuple_of_one_string_or_of_no_columns() {
    for options in ["", "rfc4180=true"] {
        for line_end in ["\n", "\r\n", "\r"] {
            let read = |columns: &str, text: &str| {
                read_with_warnings(columns, options, &text.replace('\n', line_end))
            };
            assert_eq!(read("s: symbol", "a\nb\n"), (vec!["a".into(), "b".into()], vec![]));
            assert_eq!(read("s: symbol", ""), (vec![], vec![]));
            let (rows, warnings) = read("s: symbol", "a\n\nb\n\n");
            assert_eq!(rows, ["", "a", "b"]);
            assert_eq!(
                warnings,
                ["2: this blank line is read as the empty string, like 1 other line from line 4 on"]
            );
            assert_eq!(
                read("", "\n"),
                (vec!["".into()], vec!["1: this blank line is read as the tuple `()`".into()])
            );
            assert_eq!(read("", "()\n"), (vec!["".into()], vec![]));
            assert_eq!(read("n: number", "\n1\n\n"), (vec!["1".into()], vec![]));
            assert_eq!(read("s: symbol, t: symbol", "\n"), (vec![], vec![]));
        }
    }
    assert_eq!(read_with_warnings("s: symbol", "rfc4180=true", "\"\"\n"), (vec!["".into()], vec![]));
    assert_eq!(read_with_warnings("s: symbol", "headers=true", "\ns\na\n"), (vec!["a".into()], vec![]));
}

/// Writes a relation in which `strings` fill the cells in turn, and checks that it reads back. Returns the error of writing.
fn check_round_trip(columns: &str, options: &str, strings: &[String], row_count: usize) -> Option<String> {
    let plan = declare_input(columns, options);
    let (program, heap) = (plan.program(), plan.program().heap());
    let (relation, values) =
        (program.relation(program.find("r").unwrap()), Values { program, entities: &NoEntities });
    let (mut table, mut symbols) =
        (Table::new(relation.columns.len()), strings.iter().map(|text| heap.symbol(text)).cycle());
    for _ in 0..row_count {
        let row = relation.columns.iter().zip(&mut symbols).map(|(column, symbol)| match column.kind {
            Kind::Symbol => symbol,
            Kind::Compound(_) if column.type_name == "P" => heap.record(&[1, symbol]),
            Kind::Compound(_) => heap.record(&[1, heap.record(&[1, symbol])]),
            _ => -1i64 as u64,
        });
        table.insert(&Vec::from_iter(row));
    }
    let mut written = Vec::new();
    if let Err(error) =
        Listing::new(&table, &relation.columns, values).write(&relation.inputs[0], &mut written)
    {
        assert!(written.is_empty());
        return Some(error.to_string());
    }
    let context =
        format!("r({columns}) with ({options}): {strings:?} as {:?}", String::from_utf8_lossy(&written));
    let mut read_back = Table::new(table.arity());
    read_facts(&written, &relation.inputs[0], &relation.columns, values, &mut read_back).expect(&context);
    assert!(read_back.len() == table.len() && table.iter().all(|row| read_back.contains(row)), "{context}");
    None
}

#[test]
fn a_value_that_would_not_be_read_back_is_an_error_on_writing() {
    for (options, text, expected) in [
        ("", "a\tb", r#"the value "a\tb" in column `s` conflicts with the delimiter "\t""#),
        ("", "a\nb", r#"the value "a\nb" in column `s` contains a line break"#),
        ("", "a\r", r#"the value "a\r" in column `s` contains a line break"#),
        ("delimiter=\",\"", "a,b", r#"the value "a,b" in column `s` conflicts with the delimiter ",""#),
        ("delimiter=\"::\"", "a:", r#"the value "a:" in column `s` conflicts with the delimiter "::""#),
        ("", "\u{feff}a", "in column `s` starts with a byte order mark"),
    ] {
        let error = check_round_trip("s: symbol, n: number", options, &[text.into()], 1).unwrap();
        assert!(
            error.contains(expected) && error.ends_with("add `rfc4180=true` to the `.output`"),
            "{error}"
        );
    }
    for (columns, options, text) in [
        ("s: symbol", "", ""),
        ("s: symbol", "", "a\\tb"),
        (PAIR, "delimiter=\",\"", "a\tb"),
        ("p: P", "", "a\tb\r\n"),
    ] {
        assert_eq!(check_round_trip(columns, options, &[text.into()], 1), None);
    }
}

#[test]
fn random_strings_are_read_back_or_rejected() {
    let pieces = [
        "a", "nil", "()", " ", "\t", "\n", "\r", "\u{feff}", "\u{a0}", ",", ":", "-", "\"", "\\", "[", "]",
        "(", ")", "{", "}",
    ];
    let relations =
        ["", "s: symbol", "s: symbol, t: symbol", PAIR, "p: P", "s: symbol, t: T, p: P, u: symbol"];
    let formats = [
        "delimiter=\"\\t\"",
        "delimiter=\",\"",
        "delimiter=\" \"",
        "delimiter=\"-\"",
        "delimiter=\"::\"",
        "rfc4180=true",
        "rfc4180=true, delimiter=\"\\t\"",
    ];
    let mut written_count = 0;
    for seed in crate::fuzz::mutate::seeds(20_000) {
        let mut random = fastrand::Rng::with_seed(seed);
        let generate_string =
            |_| (0..random.usize(..4)).map(|_| pieces[random.usize(..pieces.len())]).collect();
        let strings: Vec<String> = (0..3).map(generate_string).collect();
        let options = format!("{}, headers={}", formats[random.usize(..formats.len())], random.bool());
        match check_round_trip(
            relations[random.usize(..relations.len())],
            &options,
            &strings,
            random.usize(..3),
        ) {
            Some(error) => assert!(
                !options.contains("rfc4180") && error.contains("`rfc4180=true`"),
                "{options}: {error}"
            ),
            None => written_count += 1,
        }
    }
    assert!(written_count > 10_000, "{written_count}");
}
