//! Each command, format and session request, on a twelve-line module and on those that are given.
//!
//!     cargo bench --bench interfaces -- [MODULE...]

mod common;

use std::io::{BufRead, BufReader, Write};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use common::{IRLOG, ROOT};

/// `RULES` is `examples/forward.dl`, `OUT` a scratch path, and `ACCESS` and `FUNCTION` are of the module's first clobber.
const COMMANDS: [&str; 21] = [
    "query clobber MODULE",
    "query clobber MODULE --format=table",
    "query clobber MODULE --format=json",
    "query clobber MODULE --format=dot",
    "query clobber MODULE --function FUNCTION",
    "run RULES MODULE -D OUT",
    "why clobber(ACCESS,_) MODULE",
    "why-not clobber(ACCESS,ACCESS) MODULE",
    "export RULES MODULE -D OUT",
    "scan MODULE",
    "scan MODULE --format=sarif",
    "opt MODULE -o OUT.bc",
    "opt MODULE -S",
    "opt MODULE --passes=print<memoryssa>",
    "opt MODULE --passes=simplify-values -o OUT.bc",
    "compare memoryssa MODULE",
    "compare memoryssa MODULE --format=json",
    "compare memoryssa MODULE --format=html",
    "check RULES",
    "relations",
    "--version",
];

const REQUESTS: [&str; 4] = ["start", "reload", "describe", "dump"];

fn main() -> anyhow::Result<()> {
    let modules = Vec::from_iter(common::modules());
    let names = Vec::from_iter(modules.iter().map(|module| module.rsplit('/').next().unwrap_or(module)));
    println!("| Command | `{}` |\n|{}", names.join("` | `"), " --- |".repeat(1 + names.len()));
    let (rules, out) = (
        format!("{ROOT}/examples/forward.dl"),
        common::scratch("interfaces").join("out").display().to_string(),
    );
    let mut columns = Vec::new();
    for module in &modules {
        let clobbers =
            String::from_utf8(Command::new(IRLOG).args(["query", "clobber", module]).output()?.stdout)?;
        let access = clobbers.split('\t').next().unwrap_or_default();
        let function = access.split(":%").next().unwrap_or_default();
        let blanks = [
            ("RULES", &*rules),
            ("OUT", &out),
            ("MODULE", module),
            ("ACCESS", access),
            ("FUNCTION", function),
        ];
        let fill =
            |word: &str| blanks.iter().fold(word.to_owned(), |word, (blank, text)| word.replace(blank, text));
        let commands = COMMANDS
            .map(|command| Vec::from_iter([IRLOG.into()].into_iter().chain(command.split(' ').map(fill))));
        let mut column =
            Vec::from_iter(common::each_of(3, &commands).into_iter().map(common::time_and_memory));
        let requests = [
            serde_json::json!({"reload": module}),
            serde_json::json!({"describe": [access]}),
            serde_json::json!({"dump": out}),
        ];
        let times = session(&rules, module, &requests)?;
        column.extend(times.iter().map(|time| format!("{:.1} ms", time.as_secs_f64() * 1e3)));
        columns.push(column);
    }
    let labels = COMMANDS
        .map(|it| format!("`{}`", it.replace(" MODULE", "")))
        .into_iter()
        .chain(REQUESTS.map(|it| format!("`session`: {it}")));
    for (row, label) in labels.enumerate() {
        println!("| {label} | {} |", Vec::from_iter(columns.iter().map(|column| &*column[row])).join(" | "));
    }
    Ok(())
}

/// The time to its first line, and to the reply to each request.
fn session(rules: &str, module: &str, requests: &[serde_json::Value]) -> anyhow::Result<Vec<Duration>> {
    let mut start = Instant::now();
    let mut child = Command::new(IRLOG)
        .args(["session", rules, module])
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .spawn()?;
    let (mut input, output) = child.stdin.take().zip(child.stdout.take()).expect("both are piped");
    let (mut replies, mut times) = (BufReader::new(output).lines(), Vec::new());
    for request in [None].into_iter().chain(requests.iter().map(Some)) {
        request.map(|request| writeln!(input, "{request}")).transpose()?;
        let reply = replies.next().expect("it replies")?;
        anyhow::ensure!(!reply.starts_with("{\"error\""), "{reply}");
        times.push(std::mem::replace(&mut start, Instant::now()).elapsed());
    }
    drop(input);
    child.wait()?;
    Ok(times)
}
