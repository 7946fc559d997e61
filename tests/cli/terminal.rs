//! No control character in a user's text reaches a terminal.

use crate::Shell;
use crate::findings::IR;

/// A right-to-left override, an isolate, two directional marks, a line separator and the 8-bit form of `ESC [`.
const CONTROLS: &str = "\u{202e}\u{2066}\u{200f}\u{61c}\u{2028}\u{9b}";
const ESCAPED: &str = r"\u{202e}\u{2066}\u{200f}\u{61c}\u{2028}\u{9b}";
const JSON_ESCAPED: &str = r"\u202e\u2066\u200f\u061c\u2028\u009b";

fn write_inputs() -> Shell {
    let cells = format!(".decl r, s(text: symbol) .output r r(\"a{CONTROLS}\"). s(\"b\").");
    Shell::with(&[
        ("my file.c", &format!("int get(int *p) {{\n\t/* é */ return *p; // {CONTROLS}\n}}\n")),
        ("m.ll", IR),
        (&format!("named{CONTROLS}.ll"), IR),
        (&format!("--{CONTROLS}"), ""),
        ("finds.dl", &format!(".include \"llvm.dl\" finding(\"c\", x, \"{CONTROLS}\") :- load(x, _).")),
        ("one.dl", &cells),
        ("two.dl", &format!("{cells} .output s")),
        (&format!("named{CONTROLS}.dl"), &format!(".decl r(x: number)\n/* {CONTROLS} */ r(y).")),
        ("includes.dl", &format!(".include \"{CONTROLS}\"")),
        ("fails.ll", &format!("; HOLDS: opcode(_, \"{CONTROLS}\")\n{IR}")),
    ])
}

#[test]
fn every_command_escapes_controls_on_a_terminal() {
    let shell = write_inputs();
    for (command, expected) in [
        ("scan --rules finds.dl m.ll", ESCAPED),
        ("scan --rules finds.dl m.ll --format sarif", JSON_ESCAPED),
        ("why 'load(_, _)' m.ll", ESCAPED),
        ("why 'load(_, _)' m.ll --format json", JSON_ESCAPED),
        ("run one.dl", ESCAPED),
        ("run one.dl --format tsv", ESCAPED),
        ("run two.dl --format tsv", ESCAPED),
        ("run one.dl --format dot", r"\\u{202e}"),
        ("run one.dl --format json", JSON_ESCAPED),
        ("session one.dl < /dev/null", JSON_ESCAPED),
        ("check named*.dl", ESCAPED),
        ("check includes.dl", ESCAPED),
        ("test fails.ll", ESCAPED),
        ("opt -S named*.ll", ESCAPED),
        ("compare alias named*.ll", ESCAPED),
        ("compare alias named*.ll --format json", JSON_ESCAPED),
        ("query load named*.ll m.ll", ESCAPED),
        ("scan --*", ESCAPED),
    ] {
        // `script` gives the command a pseudo-terminal.
        let shown = shell.run(&format!("SHELL=/bin/bash script -qc \"irlog {command}\" /dev/null")).out;
        assert!(shown.contains(expected), "{command}: {shown:?}");
        assert!(!shown.contains(|character| CONTROLS.contains(character)), "{command}: {shown:?}");
    }
}

#[test]
fn source_lines_are_escaped_in_a_log_too() {
    let shown = write_inputs().output("irlog scan --rules finds.dl m.ll");
    assert!(shown.contains(&format!("return *p; // {ESCAPED}\n")), "{shown:?}");
}

#[test]
fn a_diagnostic_points_at_the_text_after_an_escape() {
    let message = write_inputs().error("irlog check named*.dl");
    let lines: Vec<&str> = message.lines().collect();
    let index = lines.iter().position(|line| line.ends_with(&format!("/* {ESCAPED} */ r(y)."))).unwrap();
    assert_eq!(lines[index + 1].find('^'), lines[index].find('y'), "{message}");
}

#[test]
fn data_for_a_program_keeps_its_bidirectional_controls() {
    let shell = write_inputs();
    assert_eq!(shell.output("irlog run one.dl"), format!("a{CONTROLS}\n"));
    assert!(shell.output("irlog run two.dl").starts_with("r\ta\u{202e}\u{2066}\u{200f}"));
    let json: serde_json::Value =
        serde_json::from_str(&shell.output("irlog run one.dl --format json")).unwrap();
    assert_eq!(json["r"][0][0], format!("a{CONTROLS}"));
}
