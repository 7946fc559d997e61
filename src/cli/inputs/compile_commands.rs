//! Makes the IR of each file in a `compile_commands.json`, with clang, in parallel.

use std::collections::BTreeSet;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::SystemTime;

use anyhow::{Context, Result, anyhow, bail, ensure};
use indicatif::{ProgressBar, ProgressStyle};
use irlog::llvm::{MAJOR, Source, expand_response_file};
use rayon::prelude::*;
use rustc_hash::FxHashSet;

use super::clang_command::{find_rejected_options, rewrite_command};
use super::compile_cache::{CacheKey, CompileCache};
use super::dependency_file::parse_dependencies;
use super::{Expansion, Input};
use crate::cli::terminal;

/// Names the clang to run, where it is not `clang-22`.
const COMPILER_VARIABLE: &str = "IRLOG_CLANG";

/// Files in languages for which clang makes no IR.
const SKIPPED_EXTENSIONS: [&str; 11] =
    ["s", "sx", "asm", "nasm", "rc", "f", "for", "f77", "f90", "f95", "swift"];

#[derive(serde::Deserialize)]
struct Entry {
    directory: PathBuf,
    file: PathBuf,
    command: Option<String>,
    arguments: Option<Vec<String>>,
}

struct Job {
    source_path: PathBuf,
    /// `source_path`, from the current directory if it is under that.
    name: String,
    key: CacheKey,
}

/// What became of a job.
struct JobResult {
    dependencies: Vec<PathBuf>,
    ignored_options: Vec<String>,
    bitcode: Result<Vec<u8>>,
}

/// `build_path` is the database, or the directory that has it. A file that does not compile is reported and left out.
pub fn build(build_path: &Path, cache_directory: Option<&Path>, expansion: &mut Expansion) -> Result<()> {
    let database_path =
        if build_path.is_file() { build_path.into() } else { build_path.join("compile_commands.json") };
    expansion.dependencies.insert(database_path.clone());
    let compiler = std::env::var_os(COMPILER_VARIABLE).unwrap_or_else(|| format!("clang-{MAJOR}").into());
    let jobs = read_jobs(&database_path, &compiler)?;
    let cache = CompileCache::open(cache_directory.unwrap_or(&database_path.with_file_name(".irlog")))?;
    cache.retain_keys(jobs.iter().map(|job| &job.key));
    let style = ProgressStyle::with_template("compiling {bar:30} {pos}/{len} {elapsed}")
        .expect("the template is valid");
    let progress = ProgressBar::new(jobs.len() as u64).with_style(style);
    let run = |job: &Job| (run_job(job, &compiler, &cache), progress.inc(1)).0;
    let results: Vec<JobResult> = jobs.par_iter().with_max_len(1).map(run).collect();
    progress.finish_and_clear();
    let (mut ignored_options, input_count) = (BTreeSet::new(), expansion.inputs.len());
    for (job, result) in jobs.into_iter().zip(results) {
        expansion.dependencies.extend(result.dependencies.into_iter().chain([job.source_path]));
        ignored_options.extend(result.ignored_options);
        match result.bitcode {
            Ok(bytes) => {
                expansion.inputs.push(Input::new(Source::new(&job.name, bytes), false, job.key.target))
            }
            Err(error) => {
                terminal::report_error(&error.context(format!("cannot compile {}", job.name)));
                expansion.failed_names.push(job.name);
            }
        }
    }
    if !ignored_options.is_empty() {
        let options = Vec::from_iter(ignored_options).join(" ");
        terminal::say_quoted(
            "warning",
            &format!("compiled without options that clang does not have: {options}"),
        );
    }
    ensure!(expansion.inputs.len() > input_count, "no file of {} compiled to IR", database_path.display());
    Ok(())
}

fn read_jobs(database_path: &Path, compiler: &OsString) -> Result<Vec<Job>> {
    let describe = || format!("cannot read {}", database_path.display());
    let bytes = std::fs::read(database_path)
        .map_err(|error| anyhow!("{error}; CMake writes that file with -DCMAKE_EXPORT_COMPILE_COMMANDS=ON"))
        .with_context(describe)?;
    let entries: Vec<Entry> =
        serde_json::from_slice(bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&bytes))
            .with_context(describe)?;
    let (compiler_version, current_directory) = (query_version(compiler)?, std::env::current_dir()?);
    let (mut jobs, mut skipped_names, mut keys) = (Vec::new(), Vec::new(), FxHashSet::default());
    for entry in entries {
        let working_directory = std::path::absolute(database_path.with_file_name("").join(&entry.directory))?;
        let source_path = working_directory.join(&entry.file);
        let source_path = source_path.canonicalize().unwrap_or(source_path);
        let name = source_path.strip_prefix(&current_directory).unwrap_or(&source_path).display().to_string();
        let command =
            split_command(entry, &working_directory).with_context(|| format!("{}: {name}", describe()))?;
        let extension = source_path.extension().unwrap_or_default();
        if SKIPPED_EXTENSIONS.iter().any(|skipped| extension.eq_ignore_ascii_case(skipped)) {
            skipped_names.push(name);
        } else if !command.iter().any(|word| word == "c-header" || word == "c++-header") {
            let (target, arguments) = (find_target(&command), rewrite_command(&command));
            let key =
                CacheKey { compiler_version: compiler_version.clone(), working_directory, arguments, target };
            if keys.insert(key.clone()) {
                jobs.push(Job { source_path, name, key });
            }
        }
    }
    if let [first, ..] = &skipped_names[..] {
        let count = skipped_names.len();
        let message =
            format!("no IR for {count} of the files, such as {first}: clang has no front end for them");
        terminal::say_quoted("warning", &message);
    }
    Ok(jobs)
}

fn query_version(compiler: &OsString) -> Result<String> {
    let output =
        Command::new(compiler).arg("--version").stdin(Stdio::null()).output().with_context(|| {
            format!(
                "cannot run {}; install it, or name another clang in {COMPILER_VARIABLE}",
                compiler.display()
            )
        })?;
    Ok(String::from_utf8_lossy(&output.stdout).into())
}

/// With its response files expanded.
fn split_command(entry: Entry, working_directory: &Path) -> Result<Vec<String>> {
    let words = match (entry.arguments, entry.command) {
        (Some(arguments), _) => arguments,
        (None, Some(command)) => shlex::split(&command).context("its `command` has an unclosed quote")?,
        (None, None) => bail!("it has neither `command` nor `arguments`"),
    };
    let mut expanded = Vec::new();
    for word in words {
        match word.strip_prefix('@') {
            Some(path) => {
                let argument = format!("@{}", working_directory.join(path).display());
                expanded.extend(
                    expand_response_file(argument.as_ref())?.iter().map(|word| word.display().to_string()),
                );
            }
            None => expanded.push(word),
        }
    }
    Ok(expanded)
}

/// CMake puts the objects of a target under `NAME.dir`, and Meson under `NAME.p`.
fn find_target(command: &[String]) -> Option<String> {
    let output = command.iter().skip_while(|word| *word != "-o").nth(1)?;
    let mut directories = Path::new(output).parent()?.iter().filter_map(|component| component.to_str());
    directories.find_map(|name| name.strip_suffix(".dir").or(name.strip_suffix(".p"))).map(String::from)
}

fn run_job(job: &Job, compiler: &OsString, cache: &CompileCache) -> JobResult {
    let entry = cache.get_entry(&job.key);
    let ((mut dependencies, is_current), mut ignored_options) = (entry.read_record(), Vec::new());
    let mut get_bitcode = || {
        if !is_current {
            let start_time = SystemTime::now();
            let mut output_arguments = ["-MD", "-MT", "bitcode", "-MF"].map(OsString::from).to_vec();
            output_arguments.extend([
                entry.dependency_file_path().into(),
                "-o".into(),
                entry.bitcode_path().into(),
            ]);
            run_compiler(compiler, &job.key, &output_arguments, &mut ignored_options)?;
            let text = std::fs::read(entry.dependency_file_path()).unwrap_or_default();
            dependencies = parse_dependencies(&String::from_utf8_lossy(&text), &job.key.working_directory);
            dependencies.push(job.source_path.clone());
            entry.write_record(&dependencies, start_time)?;
        }
        std::fs::read(entry.bitcode_path()).context("clang wrote no bitcode")
    };
    let bitcode = get_bitcode();
    JobResult { dependencies, ignored_options, bitcode }
}

/// If clang rejects options that only gcc has, it runs again without them, and they are added to `ignored_options`.
fn run_compiler(
    compiler: &OsString,
    key: &CacheKey,
    output_arguments: &[OsString],
    ignored_options: &mut Vec<String>,
) -> Result<()> {
    loop {
        let output = Command::new(compiler)
            .args(key.arguments.iter().filter(|argument| !ignored_options.contains(argument)))
            .args(output_arguments)
            .current_dir(&key.working_directory)
            .stdin(Stdio::null())
            .output()
            .with_context(|| {
                format!("cannot run {} in {}", compiler.display(), key.working_directory.display())
            })?;
        if output.status.success() {
            return Ok(());
        }
        let messages = String::from_utf8_lossy(&output.stderr);
        let mut rejected = find_rejected_options(&messages);
        rejected.retain(|option| key.arguments.contains(option) && !ignored_options.contains(option));
        ensure!(!rejected.is_empty(), "clang ended with {}\n{}", output.status, messages.trim_end());
        ignored_options.extend(rejected);
    }
}
