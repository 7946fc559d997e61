//! A session of plain Datalog, all of which is maintained by dataflow: the transitive closure of a random graph.

use irlog::{Analysis, Fact, Inputs, Session, Setup};

use crate::{Rows, medians, ms, percentile, timed};

const RULES: &str = "
    .decl edge(from: number, to: number) .input edge
    .decl path(from: number, to: number) .output path
    path(x, y) :- edge(x, y).
    path(x, z) :- path(x, y), edge(y, z).";

pub fn closure() -> Rows {
    let (mut random, folder) =
        (fastrand::Rng::with_seed(1), tempfile::tempdir().expect("there is a temporary folder"));
    let edges: Vec<[u32; 2]> = (0..2400).map(|_| [random.u32(..1500), random.u32(..1500)]).collect();
    let text: String = edges.iter().map(|[from, to]| format!("{from}\t{to}\n")).collect();
    std::fs::write(folder.path().join("edge.facts"), text).expect("it can be written");
    let (analysis, fact_folder) =
        (Analysis::from_text("paths.dl", RULES).expect("they are valid"), folder.path());
    let run = || analysis.run(&Inputs { fact_folder, ..Inputs::new(&[]) }).expect("it runs");
    let open = || {
        Session::open(&analysis, Vec::new(), &Setup { fact_folder, ..Setup::default() }).expect("it starts").0
    };
    let [batch, start] = medians(|_| [timed(run), timed(open)]);
    let (mut session, mut times) = (open(), Vec::new());
    for edge in edges[..100].iter().map(|edge| [Fact::new("edge", edge)]) {
        times.push(timed(|| session.change_facts(&[], &edge).expect("it is a fact")));
        times.push(timed(|| session.change_facts(&edge, &[]).expect("it is a fact")));
    }
    assert!(session.results().rows("path") == run().rows("path"), "the session agrees with a fresh run");
    vec![
        ("Tuples", run().output("path").expect("it is an output").tuples().count().to_string()),
        ("Batch run", ms(batch)),
        ("Session, started", ms(start)),
        ("First change, which builds the dataflow", ms(times[0])),
        ("One edge, median", ms(percentile(times.clone(), 50))),
        ("One edge, 95th percentile", ms(percentile(times, 95))),
    ]
}
