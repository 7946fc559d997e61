//! What the benchmarks share.

// Each uses a part of it.
#![allow(dead_code)]

use std::hash::BuildHasher;
use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};
use std::process::{Command, ExitStatus, Stdio};
use std::time::{Duration, Instant};

pub const IRLOG: &str = env!("CARGO_BIN_EXE_irlog");
pub const ROOT: &str = env!("CARGO_MANIFEST_DIR");

/// Wall time, and peak resident bytes.
pub type Measured = (Duration, u64);

/// The binary that the variable `IRLOG` names, or else the one that Cargo built.
pub fn get_irlog_path() -> String {
    std::env::var("IRLOG").unwrap_or_else(|_| IRLOG.into())
}

/// Without the option that Cargo adds.
pub fn arguments() -> impl Iterator<Item = String> {
    std::env::args().skip(1).filter(|argument| !argument.starts_with("--"))
}

/// A twelve-line module, and those on the command line.
pub fn modules() -> impl Iterator<Item = String> {
    [format!("{ROOT}/examples/counter.ll")].into_iter().chain(arguments())
}

/// A folder under `target/` that lasts from run to run.
pub fn scratch(name: &str) -> PathBuf {
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join(name);
    std::fs::create_dir_all(&folder).expect("the folder can be made");
    folder
}

pub fn words(command: &[&str]) -> Vec<String> {
    command.iter().map(|&word| word.into()).collect()
}

pub fn processes<const N: usize>(rounds: usize, commands: [&[&str]; N]) -> [Measured; N] {
    each_of(rounds, &commands.map(words)).try_into().expect("there is one for each")
}

/// For each command, its median time and its most memory. They take turns, so that a busy moment slows them all.
pub fn each_of(rounds: usize, commands: &[Vec<String>]) -> Vec<Measured> {
    let rounds: Vec<Vec<Measured>> =
        (0..rounds).map(|_| commands.iter().map(|it| process(it)).collect()).collect();
    let summary = |command: usize| {
        let mut runs: Vec<Measured> = rounds.iter().map(|round| round[command]).collect();
        runs.sort();
        (runs[runs.len() / 2].0, runs.iter().map(|run| run.1).max().unwrap_or(0))
    };
    (0..commands.len()).map(summary).collect()
}

pub fn succeeds(command: &[&str]) {
    process(&words(command));
}

fn process(command: &[String]) -> Measured {
    attempt(command).unwrap_or_else(|| panic!("{command:?} failed"))
}

pub fn attempt(command: &[String]) -> Option<Measured> {
    let usage = measure_usage(command);
    usage.status.success().then_some((usage.wall_time, usage.peak_bytes))
}

/// The resources that one process and its children used.
pub struct Usage {
    pub status: ExitStatus,
    pub wall_time: Duration,
    pub cpu_time: Duration,
    pub peak_bytes: u64,
}

/// Runs `command` through GNU time, as a child's peak memory starts at the size of its parent.
pub fn measure_usage(command: &[String]) -> Usage {
    let report = tempfile::NamedTempFile::new().expect("cannot create a temporary file");
    let timer =
        words(&["time", "--quiet", "--format=%U %S %M", "--output", &report.path().to_string_lossy()]);
    let start = Instant::now();
    let status = start_with(&[&timer, command].concat(), Stdio::null()).wait().expect("cannot wait for time");
    let wall_time = start.elapsed();
    let report = std::io::read_to_string(report).expect("cannot read the report of time");
    let fields = Vec::from_iter(report.split_whitespace().flat_map(str::parse::<f64>));
    let [user_seconds, system_seconds, kibibytes] = fields[..] else {
        panic!("expected three numbers from time, got {report:?}")
    };
    let cpu_time = Duration::from_secs_f64(user_seconds + system_seconds);
    Usage { status, wall_time, cpu_time, peak_bytes: kibibytes as u64 * 1024 }
}

/// The last component of `path`, which labels a module in the tables.
pub fn get_file_name(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path)
}

pub fn read_module(path: &str) -> irlog::Module {
    let bytes = std::fs::read(path).unwrap_or_else(|error| panic!("cannot read {path}: {error}"));
    irlog::Module::read(path, bytes, None).unwrap_or_else(|error| panic!("cannot parse {path}: {error}"))
}

pub fn count_instructions(path: &str) -> usize {
    let module = read_module(path);
    module.definitions().flat_map(|function| function.blocks()).flat_map(|block| block.instructions()).count()
}

fn start_with(command: &[String], output: Stdio) -> std::process::Child {
    let child = Command::new(&command[0]).args(&command[1..]).stdin(Stdio::null()).stdout(output).spawn();
    child.unwrap_or_else(|error| panic!("cannot run {}: {error}", command[0]))
}

/// How many rows of two cells or more a command prints, and a hash of them that does not depend on their order.
pub fn checksum(command: &[String]) -> (usize, u64) {
    let mut child = start_with(command, Stdio::piped());
    let lines = BufReader::new(child.stdout.take().expect("it is piped"))
        .lines()
        .map(|line| line.expect("it is text"));
    // Soufflé frames its rows, and names their columns first.
    let rows = lines.scan(false, |is_heading, line| {
        *is_heading = line.starts_with("-----") || *is_heading && !line.starts_with("=====");
        Some((!*is_heading && line.contains('\t')).then_some(line))
    });
    let hasher = std::hash::BuildHasherDefault::<std::hash::DefaultHasher>::default();
    let sum = rows
        .flatten()
        .fold((0, 0u64), |(count, sum), row| (count + 1, sum.wrapping_add(hasher.hash_one(row))));
    assert!(child.wait().is_ok_and(|status| status.success()), "{command:?} failed");
    sum
}

pub fn has_souffle() -> bool {
    Command::new("souffle").arg("--version").output().is_ok()
}

/// Gives the binary, which is kept for the next program with that text.
pub fn compile_with_souffle(program: &Path) -> String {
    let hash = rustc_hash::FxBuildHasher.hash_one(std::fs::read(program).expect("it was just written"));
    let binary = scratch("souffle").join(format!("p{hash:x}")).display().to_string();
    if !Path::new(&binary).exists() {
        succeeds(&["souffle", "-w", "-j2", "-o", &binary, &program.display().to_string()]);
    }
    binary
}

pub fn time_and_memory((time, bytes): Measured) -> String {
    format!("{} ms, {} MB", time.as_millis(), bytes / 1_000_000)
}
