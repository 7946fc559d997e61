//! `irlog session` and `irlog watch`, while they run.

use std::collections::BTreeSet;
use std::io::{BufRead, BufReader, Read, Write};
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{Receiver, channel};
use std::time::Duration;

use serde_json::{Value, json};

use crate::mutate::{mutated, seeds};
use crate::{COUNTER, Shell};

/// The binary, with the lines of both its outputs in the order in which it wrote them.
pub struct Running {
    child: Child,
    lines: Receiver<String>,
}

impl Running {
    pub fn start(shell: &Shell, arguments: &str) -> Self {
        let (reader, writer) = std::io::pipe().unwrap();
        let mut command = Command::new(crate::IRLOG);
        command.args(arguments.split(' ')).current_dir(shell.0.path()).stdin(Stdio::piped());
        let child = command.stdout(writer.try_clone().unwrap()).stderr(writer).spawn().unwrap();
        let (sender, lines) = channel();
        let reader: Box<dyn Read + Send> = Box::new(reader);
        std::thread::spawn(move || {
            BufReader::new(reader).lines().try_for_each(|line| sender.send(line.unwrap()))
        });
        Self { child, lines }
    }

    /// The limit only keeps a failure from hanging.
    fn line(&self) -> String {
        self.lines.recv_timeout(Duration::from_secs(120)).expect("it writes a line")
    }

    pub fn reply(&self) -> Value {
        let line = self.line();
        serde_json::from_str(&line).unwrap_or_else(|_| panic!("{line}"))
    }

    pub fn ask(&mut self, request: impl ToString) -> Value {
        writeln!(self.child.stdin.as_mut().unwrap(), "{}", request.to_string()).unwrap();
        self.reply()
    }

    /// The tuples of the next report that has any. A slow save may be seen half done, which gives errors and empty reports.
    pub fn changes(&self) -> Vec<String> {
        let mut tuples = Vec::new();
        loop {
            match self.line() {
                line if line.starts_with("+ ") || line.starts_with("- ") => {
                    tuples.push(line.replace('\t', " "))
                }
                line if line.ends_with(" ms") && !tuples.is_empty() => return tuples,
                _ => {}
            }
        }
    }

    /// No tuple may come before it.
    pub fn complains(&self, message: &str) {
        let lines = std::iter::repeat_with(|| self.line())
            .inspect(|line| assert!(!line.starts_with("+ ") && !line.starts_with("- ")));
        lines.skip_while(|line| !line.contains(message)).find(|line| line == "keeping the last good results");
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        let _ = (self.child.kill(), self.child.wait());
    }
}

const PATHS: &str = ".decl edge(from: number, to: symbol) .input edge
    .decl path(from: number, to: symbol) .output path
    path(x, y) :- edge(x, y).
    path(x, z) :- path(x, y), edge(to_number(y), z).";
const CLOBBERS: &str = ".include \"llvm.dl\"\n.output clobber";

fn without_the_store() -> String {
    let lines = COUNTER.lines().filter(|line| !line.contains("store i32 1,"));
    lines.collect::<Vec<_>>().join("\n")
}

#[test]
fn a_session_changes_facts_atomically() {
    let shell = Shell::with(&[("paths.dl", PATHS), ("facts/edge.facts", "1\t2\n")]);
    let mut session = Running::start(&shell, "session paths.dl -F facts");
    assert_eq!(session.reply(), json!({"added": {"path": [[1, "2"]]}, "removed": {"path": []}}));
    let reply =
        session.ask(json!({"insert": {"edge": [[2, "a \"b"], [0, "2"]]}, "remove": {"edge": [[1, "2"]]}}));
    assert_eq!(
        reply,
        json!({"added": {"path": [[0, "2"], [0, "a \"b"], [2, "a \"b"]]}, "removed": {"path": [[1, "2"]]}})
    );
    let refused = [
        (r#"{"insert": {"edge": [[7, "8"], ["x", "9"]]}}"#, "edge(x, 9): expected a whole number"),
        (r#"{"insert": {"edge": [[7]]}}"#, "edge(7): `edge` has 2 columns"),
        (r#"{"insert": {"path": [[7, "8"]]}}"#, "path(7, 8): `path` is not an `.input`"),
        (r#"{"insert": {"egde": [[7, "8"]]}}"#, "there is no relation `egde`; did you mean `edge`?"),
        (r#"{"insert": {"edge": [[7, null]]}}"#, "null cannot be a cell of `edge`"),
        (r#"{"insert": {}, "dump": "out"}"#, "a request has `insert`, `remove` or both"),
        (r#"{"inzert": {}}"#, "cannot read the request: unknown field `inzert`"),
        (r#"{"insert": "#, "cannot read the request: EOF"),
        (r#"{"reload": "x.ll"}"#, "x.ll is not one of this session's IR files"),
        ("[]", "a request is one JSON object"),
        ("", "a request is one JSON object"),
        (" \t\r", "a request is one JSON object"),
        (
            r#"{"insert": {"edge": [[7, "8"]], "edge": [[8, "9"]]}}"#,
            "cannot read the request: duplicate relation `edge`",
        ),
        (
            r#"{"remove": {"edge": [], "\u0065dge": [[0, "2"]]}}"#,
            "cannot read the request: duplicate relation `edge`",
        ),
        (
            r#"{"insert": null, "insert": {"edge": [[7, "8"]]}}"#,
            "cannot read the request: duplicate field `insert`",
        ),
        (r#"{"dump": "a", "dump": "b"}"#, "cannot read the request: duplicate field `dump`"),
        (r#"{"insert": {"edge": [{"a": 1, "a": 2}]}}"#, "cannot read the request: invalid type: map"),
        (r#"{"insert": {"edge": [[7, {"a": 1, "a": 2}]]}}"#, r#"{"a":2} cannot be a cell of `edge`"#),
    ];
    for (request, message) in refused {
        let reply = session.ask(request);
        assert!(reply["error"].as_str().is_some_and(|it| it.starts_with(message)), "{request}: {reply}");
    }
    assert_eq!(session.ask("\u{feff}{\"dump\": \"out\"}\r"), json!({"dumped": ["out/path.csv"]}));
    assert_eq!(shell.read("out/path.csv"), "0\t2\n0\ta \"b\n2\ta \"b\n");
}

#[test]
fn a_session_counts_and_ends_with_its_input() {
    let shell = Shell::with(&[("paths.dl", PATHS)]);
    let ran =
        shell.run(r#"printf '{"insert": {"edge": [[1, "2"], [2, "3"]]}}' | irlog session paths.dl --counts"#);
    assert_eq!(
        ran.out,
        "{\"added\":{\"path\":0},\"removed\":{\"path\":0}}\n{\"added\":{\"path\":3},\"removed\":{\"path\":0}}\n"
    );
    assert_eq!(
        (ran.code, ran.err.as_str()),
        (Some(0), "warning: ./edge.facts does not exist, so it counts as empty\n")
    );
    assert!(shell.error("irlog session paths.dl -F . < /dev/null").contains("cannot read ./edge.facts"));
    assert!(
        shell.error("irlog session paths.dl - < /dev/null").contains("standard input cannot be read again")
    );
}

#[test]
fn a_session_reloads_one_file_describes_keys_and_dumps_as_run_does() {
    let other = include_str!("../session/stock.ll");
    let shell = Shell::with(&[("c.dl", CLOBBERS), ("counter.ll", COUNTER), ("other.ll", other)]);
    let mut session = Running::start(&shell, "session c.dl counter.ll other.ll");
    let first = session.reply();
    shell.write("counter.ll", &COUNTER[..COUNTER.len() - 20]);
    assert!(
        session.ask(json!({"reload": "counter.ll"}))["error"].as_str().unwrap().starts_with("counter.ll:")
    );
    shell.write("counter.ll", without_the_store());
    shell.write("other.ll", "this would not parse, were it read");
    let reply = session.ask(json!({"reload": shell.0.path().join("counter.ll")}));
    let (added, removed) =
        (reply["added"]["clobber"].as_array().unwrap(), reply["removed"]["clobber"].as_array().unwrap());
    assert!(removed.iter().all(|row| first["added"]["clobber"].as_array().unwrap().contains(row)));
    assert_eq!([added.len(), removed.len()], [1, 2]);
    let described = session.ask(json!({"describe": added[0]}));
    let sum = json!({"key": added[0][0], "name": "@count:%sum", "text": "%sum = load i32, ptr %total, align 4", "source": null});
    assert_eq!([&described["described"][0], &described["described"][1]["name"]], [&sum, &json!("@count")]);
    assert_eq!(
        session.ask(json!({"describe": ["@add"]}))["described"][0]["source"],
        json!({"file": "stock.c", "line": 24, "column": 0})
    );
    assert!(
        session.ask(json!({"describe": [removed[0][0]]}))["error"]
            .as_str()
            .unwrap()
            .starts_with("the IR has no #")
    );
    session.ask(json!({"dump": "kept"}));
    shell.write("other.ll", other);
    shell.output("irlog run c.dl counter.ll other.ll -D fresh && diff -r kept fresh");
}

#[test]
fn a_session_rejects_an_empty_file_or_another_target_and_keeps_its_results() {
    use crate::targets::{CALLEE, CALLER, CALLS, with_triple};
    let [caller, callee] = [CALLER, CALLEE].map(|body| with_triple("x86_64-linux-gnu", body));
    let shell = Shell::with(&[("r.dl", CALLS), ("a.ll", &caller), ("b.ll", &callee)]);
    let mut session = Running::start(&shell, "session r.dl a.ll b.ll --counts");
    assert_eq!(session.reply()["added"]["edge"], 1);
    for (text, message) in
        [(String::new(), "b.ll is empty"), (with_triple("i686-linux-gnu", CALLEE), "b.ll (i686")]
    {
        shell.write("b.ll", text);
        let reply = session.ask(json!({"reload": "b.ll"}));
        assert!(reply["error"].as_str().is_some_and(|error| error.contains(message)), "{reply}");
    }
    shell.write("b.ll", with_triple("x86_64-pc-linux-musl", CALLEE));
    assert_eq!(session.ask(json!({"reload": "b.ll"})), json!({"added": {"edge": 0}, "removed": {"edge": 0}}));
    session.ask(json!({"dump": "out"}));
    assert_eq!(shell.read("out/edge.csv"), "@caller\t@callee\n");
}

#[test]
fn watch_survives_renames_and_broken_files() {
    let shell = Shell::with(&[("c.dl", CLOBBERS), ("build/counter.ll", COUNTER)]);
    let watch = Running::start(&shell, "watch c.dl build/counter.ll");
    assert_eq!(watch.changes().len(), 4);
    let removal = [
        "- clobber @count:%entry#0 @count",
        "- clobber @count:%sum @count:%entry#0",
        "+ clobber @count:%sum @count",
    ];
    for _ in 0..2 {
        shell.write("build/new", without_the_store());
        shell.output("mv build/new build/counter.ll");
        assert_eq!(watch.changes(), removal);
        shell.write("build/counter.ll", &COUNTER[..COUNTER.len() - 20]);
        watch.complains("build/counter.ll:");
        shell.write("build/counter.ll", "");
        watch.complains("build/counter.ll is empty");
        shell.output("rm -r build");
        watch.complains("cannot read build/counter.ll");
        shell.write("build/counter.ll", COUNTER);
        assert_eq!(watch.changes().len(), 3);
    }
}

#[test]
fn watch_follows_rules_their_includes_and_facts() {
    let main = ".include \"llvm.dl\"\n.include \"parts/part.dl\"\n.decl wanted(opcode: symbol) .input wanted\n.output out";
    let part = |body: &str| format!(".decl out(inst: Value)\nout(inst) :- opcode(inst, opcode), {body}.");
    let shell = Shell::with(&[
        ("main.dl", main),
        ("parts/part.dl", &part("wanted(opcode)")),
        ("counter.ll", COUNTER),
        ("wanted.facts", "ret"),
    ]);
    let watch = Running::start(&shell, "watch main.dl counter.ll");
    assert_eq!(watch.changes(), ["+ out @count:%done#2"]);
    shell.write("wanted.facts", "ret\nload");
    assert_eq!(watch.changes(), ["+ out @count:%sum", "+ out @count:%last"]);
    shell.write("parts/part.dl", part("wantd(opcode)"));
    watch.complains("unknown relation `wantd`");
    shell.write("counter.ll", COUNTER.replace("%last = load i32, ptr %log", "%last = freeze i32 0"));
    assert_eq!(watch.changes(), ["- out @count:%last"]);
    shell.write("parts/part.dl", part("wanted(opcode), !memory_use(inst)"));
    assert_eq!(watch.changes(), ["- out @count:%sum"]);
    shell.write("main.dl", format!("{main}\n.include \"later.dl\""));
    watch.complains("later.dl");
    shell.write("later.dl", "wanted(\"br\").");
    assert_eq!(watch.changes().len(), 2);
}

#[test]
fn watch_shows_the_findings_that_come_and_go() {
    let freed = |line: &str| {
        format!(
            "declare void @free(ptr)\ndefine void @f(ptr %p) {{\ncall void @free(ptr %p)\n{line}\nret void\n}}"
        )
    };
    let shell = Shell::with(&[("r.dl", ".include \"checks/use_after_free.dl\""), ("m.ll", &freed(""))]);
    let watch = Running::start(&shell, "watch r.dl m.ll");
    assert!(watch.line().starts_with("watching: 0 added"));
    shell.write("m.ll", freed("%x = load i8, ptr %p"));
    assert_eq!(
        watch.changes()[0],
        "+ m.ll: @f:%x: warning: memory is used after it has been freed [use-after-free]"
    );
    shell.write("m.ll", freed("%other = add i8 1, 1\n%x = load i8, ptr %p"));
    shell.write("m.ll", freed(""));
    assert!(watch.changes()[0].starts_with("- m.ll: @f:%x: warning"));
}

#[test]
fn watch_applies_two_saves_that_link_only_together() {
    let shell = Shell::with(&[("c.dl", CLOBBERS), ("a.ll", COUNTER), ("b.ll", "; nothing yet")]);
    let watch = Running::start(&shell, "watch c.dl a.ll b.ll");
    watch.changes();
    shell.write("b.ll", without_the_store());
    watch.complains("@count is defined in both a.ll and b.ll");
    shell.write("a.ll", "; moved");
    assert_eq!(watch.changes().len(), 3);
}

#[test]
fn watch_applies_a_fact_file_and_ir_that_fit_only_each_other() {
    let rules = ".include \"llvm.dl\"\n.decl marked(f: Function) .input marked .output marked";
    let shell = Shell::with(&[("r.dl", rules), ("marked.facts", "@old"), ("m.ll", "declare void @old()")]);
    let watch = Running::start(&shell, "watch r.dl m.ll");
    assert_eq!(watch.changes(), ["+ marked @old"]);
    shell.write("m.ll", "declare void @new()");
    watch.complains("found `@old`");
    shell.write("next", "@new");
    shell.output("mv next marked.facts");
    assert_eq!(watch.changes(), ["- marked @old", "+ marked @new"]);
}

#[test]
fn the_dataflow_engine_runs_the_library() {
    let shell = Shell::with(&[("stock.ll", include_str!("../session/stock.ll"))]);
    let [batch, dataflow] = ["batch", "dataflow"]
        .map(|it| shell.output(&format!("irlog query summary_clobber stock.ll --engine {it}")));
    assert!(batch == dataflow && batch.lines().count() > 20);
    assert!(
        shell
            .error("irlog query clobber stock.ll --engine dataflow --profile")
            .contains("--profile needs --engine batch")
    );
}

/// Each gets one reply, and the replies add up to the state at the end.
#[test]
fn damaged_requests_change_only_what_their_replies_say() {
    let requests = [
        r#"{"insert": {"edge": [[1, "2"], [2, "3"], [3, "a"]]}, "remove": {"edge": [[4, "1"]]}}"#,
        r#"{"remove": {"edge": [[2, "3"], [1, "2"]]}, "insert": {"edge": [[4, "1"], [3, "4"]]}}"#,
        r#"{"describe": ["@count:%sum", "@count"]}"#,
        r#"{"reload": "m.ll"}"#,
    ];
    let rules = format!("{PATHS}\n{CLOBBERS}");
    let shell = Shell::with(&[("r.dl", &rules), ("edge.facts", ""), ("m.ll", COUNTER)]);
    let (mut session, mut paths) = (Running::start(&shell, "session r.dl m.ll"), BTreeSet::new());
    let key = session.reply()["added"]["clobber"][0][0].as_str().unwrap().to_owned();
    let mut refused = 0;
    for seed in seeds(3000) {
        let request = mutated(&requests[seed as usize % 4].replace("@count:%sum", &key), seed);
        let reply = session.ask(request.replace('\n', " "));
        let rows = |side: &str| reply[side]["path"].as_array().into_iter().flatten().map(Value::to_string);
        rows("removed").for_each(|row| assert!(paths.remove(&row), "{request}"));
        rows("added").for_each(|row| assert!(paths.insert(row), "{request}"));
        refused += u64::from(reply["error"].is_string());
    }
    session.ask(json!({"dump": "out"}));
    assert_eq!(shell.read("out/path.csv").lines().count(), paths.len());
    assert!(!paths.is_empty() && refused > seeds(3000).end / 2);
}
