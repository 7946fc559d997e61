//! Plain Datalog beside Ascent, Crepe and, if it is on the PATH, compiled Soufflé, as whole processes.
//!
//!     cargo bench --bench datalog -- [WORD...]
//!
//! It runs the workloads that have one of the words in their name, or else all. Each engine first lists its tuples, which
//! have to be irlog's. The timed runs only count them.

#[path = "../common/mod.rs"]
mod common;
mod plot;
mod workloads;

use std::path::{Path, PathBuf};
use std::time::Duration;

use common::{IRLOG, Measured, checksum, succeeds, time_and_memory as cell};
use workloads::{WORKLOADS, Workload};

const ROUNDS: usize = 3;
const SHUFFLES: u64 = 4;
const PEERS: [&str; 3] = ["Ascent", "Crepe", "Soufflé"];

/// irlog's figures, and those of each of `PEERS` that can take part.
struct Row {
    ours: Measured,
    peers: [Option<Measured>; 3],
}

impl Row {
    fn lead(&self) -> f64 {
        self.peers
            .iter()
            .flatten()
            .map(|peer| peer.0.div_duration_f64(self.ours.0))
            .fold(f64::INFINITY, f64::min)
    }
}

fn main() -> anyhow::Result<()> {
    let words = Vec::from_iter(common::arguments());
    succeeds(&[env!("CARGO"), "build", "--quiet", "--release", "--package", "irlog-peers"]);
    println!(
        "| Workload | Tuples | Threads | irlog | {} | Lead | Shuffled |\n|{}",
        PEERS.join(" | "),
        " --- |".repeat(9)
    );
    let mut leads = Vec::new();
    for workload in
        WORKLOADS.iter().filter(|it| words.is_empty() || words.iter().any(|word| it.name.contains(word)))
    {
        let case = Case::new(workload)?;
        let (tuples, spread) = (case.check(), case.spread_when_shuffled()?);
        let rows = [1, 2].map(|threads| case.measure(threads));
        for (threads, row) in (1..).zip(&rows) {
            let peers = row.peers.map(|peer| peer.map(cell).unwrap_or_default()).join(" | ");
            let spread = if threads == 1 { format!("{spread:.2}") } else { String::new() };
            println!(
                "| {} | {tuples} | {threads} | {} | {peers} | {:.1} | {spread} |",
                workload.name,
                cell(row.ours),
                row.lead()
            );
        }
        leads.push((workload.name, rows.map(|row| row.lead())));
    }
    let mean = |at: usize| (leads.iter().map(|it| it.1[at].ln()).sum::<f64>() / leads.len() as f64).exp();
    println!("\nThe geometric mean of the lead is {:.1} on one thread, and {:.1} on two.", mean(0), mean(1));
    plot::draw(&leads, &common::scratch("datalog").join("lead.svg"))
}

struct Case {
    workload: &'static Workload,
    folder: String,
    rules: String,
    /// Compiled to count.
    souffle: Option<String>,
}

impl Case {
    fn new(workload: &'static Workload) -> anyhow::Result<Self> {
        let folder = common::scratch(&format!("datalog/{}", workload.name.replace([',', ' '], "-")));
        workload.write_facts(&folder)?;
        let rules = std::fs::read_to_string(format!(
            "{}/benches/datalog/rules/{}.dl",
            common::ROOT,
            workload.program
        ))?;
        let [count, list] =
            [format!(".printsize {}", workload.output), format!(".output {}(IO=stdout)", workload.output)];
        let files = [("count", count), ("list", list)]
            .map(|(mode, line)| (folder.join(format!("{mode}.dl")), format!("{rules}{line}\n")));
        files.iter().try_for_each(|(path, text)| std::fs::write(path, text))?;
        let souffle = common::has_souffle().then(|| common::compile_with_souffle(&files[0].0));
        Ok(Self { workload, folder: folder.display().to_string(), rules, souffle })
    }

    fn ours(&self, file: &str, threads: usize) -> Vec<String> {
        common::words(&[
            IRLOG,
            "run",
            &format!("{}/{file}.dl", self.folder),
            "-F",
            &self.folder,
            &format!("-j{threads}"),
        ])
    }

    /// The commands of each peer, of which its fastest counts. With two threads, that may be its serial form.
    fn peers(&self, mode: &str, threads: usize) -> [Vec<Vec<String>>; 3] {
        let binary: PathBuf = Path::new(IRLOG).with_file_name("irlog-peers");
        let (binary, threads_set) = (binary.display().to_string(), format!("RAYON_NUM_THREADS={threads}"));
        let built_in = |engine: &str| {
            common::words(&["env", &threads_set, &binary, engine, self.workload.program, &self.folder, mode])
        };
        // Its interpreter lists, which saves compiling each program twice.
        let list = format!("{}/list.dl", self.folder);
        let souffle = |binary: &String| match mode {
            "list" => common::words(&["souffle", "-w", "-j2", "-F", &self.folder, &list]),
            _ => common::words(&[binary, "-F", &self.folder, &format!("-j{threads}")]),
        };
        [
            ["ascent", "ascent-par"].into_iter().take(threads).map(built_in).collect(),
            (self.workload.program != "distances").then(|| built_in("crepe")).into_iter().collect(),
            self.souffle.iter().map(souffle).collect(),
        ]
    }

    /// Gives the number of tuples.
    fn check(&self) -> usize {
        let expected = checksum(&self.ours("list", 1));
        for command in self.peers("list", 2).concat().into_iter().chain([self.ours("list", 2)]) {
            assert_eq!(checksum(&command), expected, "{command:?} gives other tuples");
        }
        expected.0
    }

    fn measure(&self, threads: usize) -> Row {
        let peers = self.peers("count", threads);
        let mut measured =
            common::each_of(ROUNDS, &[vec![self.ours("count", threads)], peers.concat()].concat())
                .into_iter();
        let ours = measured.next().expect("it is the first");
        Row { ours, peers: peers.map(|commands| measured.by_ref().take(commands.len()).min()) }
    }

    /// The slowest time over the fastest, among several orders of the atoms in each body.
    fn spread_when_shuffled(&self) -> anyhow::Result<f64> {
        let mut commands = vec![self.ours("count", 1)];
        for seed in 0..SHUFFLES {
            let mut random = fastrand::Rng::with_seed(seed);
            let shuffled = |line: &str| {
                let Some((head, body)) = line.strip_suffix('.').and_then(|rule| rule.split_once(" :- "))
                else {
                    return format!("{line}\n");
                };
                let body = body.replace("), ", ")\n");
                let mut atoms = Vec::from_iter(body.lines());
                random.shuffle(&mut atoms);
                format!("{head} :- {}.\n", atoms.join(", "))
            };
            let text =
                String::from_iter(self.rules.lines().map(shuffled)) + ".printsize " + self.workload.output;
            std::fs::write(format!("{}/shuffled{seed}.dl", self.folder), text)?;
            commands.push(self.ours(&format!("shuffled{seed}"), 1));
        }
        let times: Vec<Duration> = common::each_of(ROUNDS, &commands).into_iter().map(|it| it.0).collect();
        Ok(times
            .iter()
            .max()
            .zip(times.iter().min())
            .map_or(1.0, |(most, least)| most.div_duration_f64(*least)))
    }
}
