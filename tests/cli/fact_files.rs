//! Fact files, as the commands read and write them.

use crate::Shell;

#[test]
fn a_blank_line_that_is_a_tuple_gets_one_warning() {
    let rules = ".decl text(s: symbol) .input text .decl length(n: number) .output length length(strlen(s)) :- text(s).";
    let from_stdin = rules.replace(".input text", ".input text(IO=stdin)");
    let shell = Shell::with(&[("r.dl", rules), ("stdin.dl", &from_stdin), ("text.facts", "abc\n\n")]);
    for (command, path, expected) in [
        ("irlog run r.dl", "./text.facts", "0\n3\n"),
        ("irlog run stdin.dl < text.facts", "<stdin>", "0\n3\n"),
        ("irlog session r.dl < /dev/null", "./text.facts", "[[0],[3]]"),
    ] {
        let ran = shell.run(command);
        assert_eq!(ran.err, format!("warning: {path}:2: this blank line is read as the empty string\n"));
        assert!(ran.code == Some(0) && ran.out.contains(expected), "{command}: {}", ran.out);
    }
}

#[test]
fn a_string_with_a_tab_is_written_only_with_quotes() {
    let rules = r#".decl r(s: symbol) r("a\tb\r\n"). r(""). .output r"#;
    let shell = Shell::with(&[
        ("plain.dl", rules),
        ("quoted.dl", &format!("{rules}(rfc4180=true)")),
        ("read.dl", r#".decl r(s: symbol) .input r(filename="out/r.csv", rfc4180=true) .output r"#),
        ("out/r.csv", "earlier\n"),
    ]);
    assert!(shell.error("irlog run plain.dl -D out").contains("add `rfc4180=true` to the `.output`"));
    assert!(
        shell.output(r#"echo '{"dump": "out"}' | irlog session plain.dl"#).contains("add `rfc4180=true`")
    );
    assert_eq!(shell.read("out/r.csv"), "earlier\n");
    shell.output(r#"echo '{"dump": "out"}' | irlog session quoted.dl"#);
    assert_eq!(shell.output("irlog run read.dl"), "\na\\tb\\r\\n\n");
}
