//! Sessions beside fresh runs.
//!
//!     cargo bench --bench incremental -- [--only=start|edits|reloads|memory|datalog] [MODULE...]
//!
//! A twelve-line module is always included.

#[path = "../common/mod.rs"]
mod common;
mod datalog;
mod edits;

use std::time::{Duration, Instant};

use common::{IRLOG, time_and_memory};
use edits::Edits;
use irlog::{Analysis, Edit, Inputs, Module, Session, Setup};

// As in the binary.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// The outputs of each column.
const RELATIONS: [&str; 3] =
    ["clobber", "summary_clobber", "clobber, memdep, potential_value, address_space"];
const ROUNDS: usize = 7;
const EDITS: usize = 1000;
const EDITS_FOR_MEMORY: usize = 10_000;

fn main() {
    let parts: Vec<String> =
        std::env::args().filter_map(|it| Some(it.strip_prefix("--only=")?.to_owned())).collect();
    let is_wanted = |part: &str| parts.is_empty() || parts.iter().any(|it| it == part);
    let measure = |part: &str, rows: &dyn Fn() -> Rows| if is_wanted(part) { rows() } else { Rows::new() };
    for path in common::modules() {
        let mut columns = RELATIONS.map(|relation| measure("start", &|| start(relation, &path)));
        let bytes = std::fs::read(&path).unwrap_or_else(|error| panic!("cannot read {path}: {error}"));
        let growth = measure("memory", &|| memory_growth(&bytes));
        for (column, relation) in columns.iter_mut().zip(RELATIONS) {
            column.extend(measure("edits", &|| updates(relation, &bytes)));
            column.extend(measure("reloads", &|| reloads(relation, &bytes)));
        }
        println!(
            "\n| `{}` | `{}` |\n| --- | --- | --- | --- |",
            path.rsplit('/').next().unwrap_or(&path),
            RELATIONS.join("` | `")
        );
        for (row, (what, _)) in columns[0].iter().enumerate() {
            println!("| {what} | {} |", columns.each_ref().map(|column| column[row].1.as_str()).join(" | "));
        }
        growth.iter().for_each(|(what, sizes)| println!("| {what} | | {sizes} | |"));
    }
    if is_wanted("datalog") {
        println!("\n| Transitive closure of 2,400 random edges among 1,500 nodes | |\n| --- | --- |");
        datalog::closure().iter().for_each(|(what, figure)| println!("| {what} | {figure} |"));
    }
}

type Rows = Vec<(&'static str, String)>;

fn read(bytes: &[u8]) -> Module {
    Module::read("module", bytes.into(), None).expect("the module is valid")
}

/// Each has a heap of its own, in which no record exists yet.
fn query(relation: &str) -> Analysis {
    Analysis::from_text("rules.dl", &rules_for(relation)).expect("it is in the library")
}

fn rules_for(relation: &str) -> String {
    format!(".include \"llvm.dl\"\n.output {relation}")
}

fn open(relation: &str, bytes: &[u8]) -> Session {
    Session::open(&query(relation), vec![read(bytes)], &Setup::default()).expect("the session starts").0
}

fn timed<T>(work: impl FnOnce() -> T) -> Duration {
    let start = Instant::now();
    let _result = work();
    start.elapsed()
}

fn percentile(mut times: Vec<Duration>, percent: usize) -> Duration {
    times.sort();
    times[times.len() * percent / 100]
}

fn medians<const N: usize>(mut round: impl FnMut(usize) -> [Duration; N]) -> [Duration; N] {
    let rounds: Vec<[Duration; N]> = (0..ROUNDS).map(&mut round).collect();
    std::array::from_fn(|at| percentile(rounds.iter().map(|round| round[at]).collect(), 50))
}

fn ms(time: Duration) -> String {
    let milliseconds = time.as_secs_f64() * 1000.0;
    format!("{milliseconds:.*} ms", usize::from(milliseconds < 100.0))
}

fn start(relation: &str, path: &str) -> Rows {
    let folder = tempfile::tempdir().expect("there is a temporary folder");
    let rules = folder.path().join("rules.dl").display().to_string();
    std::fs::write(&rules, rules_for(relation)).expect("it can be written");
    let [run, session] =
        common::processes(ROUNDS, [&[IRLOG, "run", &rules, path], &[IRLOG, "session", &rules, path]]);
    let ratios =
        format!("{:.2} and {:.2} times", session.0.div_duration_f64(run.0), session.1 as f64 / run.1 as f64);
    vec![
        ("`irlog run`", time_and_memory(run)),
        ("`irlog session`, started", format!("{}: {ratios}", time_and_memory(session))),
    ]
}

fn updates(relation: &str, bytes: &[u8]) -> Rows {
    let mut session = open(relation, bytes);
    let (mut edits, mut fresh, mut times) = (Edits::new(&session), Vec::new(), Vec::new());
    for step in 0..EDITS {
        if step % (EDITS / ROUNDS) == 0 {
            let analysis = query(relation);
            fresh.push(timed(|| analysis.run(&Inputs::new(session.modules())).expect("it runs")));
        }
        let edit = edits.next(&session);
        times.push(timed(|| drop(session.commit(&[edit]).expect("the edit is valid"))));
    }
    let analysis = query(relation);
    let expected = analysis.run(&Inputs::new(session.modules())).expect("it runs");
    for output in relation.split(", ") {
        assert!(
            session.results().rows(output) == expected.rows(output),
            "the session agrees with a fresh run"
        );
    }
    drop(expected);
    let fresh = percentile(fresh, 50);
    let faster = |percent: usize| {
        let time = percentile(times.clone(), percent);
        format!("{}: {:.0} times faster", ms(time), fresh.div_duration_f64(time))
    };
    vec![
        ("Extract and evaluate afresh", ms(fresh)),
        ("One edit, median", faster(50)),
        ("One edit, 95th percentile", faster(95)),
        ("One edit, slowest", ms(times.iter().copied().max().unwrap_or_default())),
    ]
}

fn reloads(relation: &str, bytes: &[u8]) -> Rows {
    let mut editor = open("load", bytes);
    let mut edits = Edits::new(&editor);
    let mut session = open(relation, bytes);
    let [parse, reload] = medians(|_| {
        editor.commit(&[edits.next(&editor)]).expect("the edit is valid");
        let edited = editor.modules()[0].bitcode();
        [timed(|| read(&edited)), timed(|| session.reload([read(&edited)]).expect("it links"))]
    });
    let [restart, everything] = medians(|round| {
        editor.commit(&store_in_every_function(&editor, round)).expect("the edits are valid");
        let edited = editor.modules()[0].bitcode();
        [timed(|| open(relation, &edited)), timed(|| session.reload([read(&edited)]).expect("it links"))]
    });
    let ratio =
        |time: Duration, to: Duration| format!("{}: {:.2} times", ms(time), time.div_duration_f64(to));
    vec![
        ("Parse and verify", ms(parse)),
        ("Reload, one function changed", ratio(reload, parse)),
        ("Read and start again", ms(restart)),
        ("Reload, every function changed", ratio(everything, restart)),
    ]
}

/// At the start of each, where it changes what every load from live-on-entry memory sees.
fn store_in_every_function(session: &Session, round: usize) -> Vec<Edit<String>> {
    let names = session.names();
    let first = |function: u64| {
        names.locals(function).find(|&it| names.value(it).is_some_and(|it| it.opcode().is_some()))
    };
    let text = format!("store i32 {round}, ptr inttoptr (i64 64 to ptr)");
    names
        .functions()
        .filter_map(|it| first(it.0))
        .map(|it| Edit::Insert { before: names.name(it), text: text.clone() })
        .collect()
}

fn memory_growth(bytes: &[u8]) -> Rows {
    let mut session = open(RELATIONS[1], bytes);
    let (mut edits, mut sizes) = (Edits::new(&session), Vec::new());
    let count = |session: &Session| session.names().all().count();
    let at_first = count(&session);
    for step in 1..=EDITS_FOR_MEMORY {
        // A small module would otherwise become a large one.
        if step % 100 == 0 && count(&session) > 2 * at_first {
            session.reload([read(bytes)]).expect("it links");
            edits = Edits::new(&session);
        }
        session.commit(&[edits.next(&session)]).expect("the edit is valid");
        let resident = || memory_stats::memory_stats().expect("the system tells").physical_mem / 1_000_000;
        sizes.extend((step % 3000 == 1000).then(|| resident().to_string()));
    }
    vec![("Resident MB after 1,000, 4,000, 7,000 and 10,000 edits", sizes.join(", "))]
}
