//! Makes the IR of a Cargo package and its dependencies, by building them in a target directory of irlog's own.

use std::fs;
use std::io::{IsTerminal, Write};
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};
use irlog::llvm::Source;
use rustc_hash::FxHashMap;
use serde::Deserialize;

use super::dependency_file::parse_dependencies;
use super::{Expansion, Input};

/// Unlike RUSTFLAGS, a wrapper adds to the project's own flags. Cargo passes `--target` for every crate but build scripts,
/// procedural macros and their dependencies. One codegen unit without LTO gives one file with just that crate.
const RUSTC_WRAPPER: &str = r#"#!/bin/sh
case " $* " in
*" --target "*)
  exec "$@" --emit=llvm-ir -Ccodegen-units=1 -Clto=off -Clinker-plugin-lto=no -Cdebuginfo=2 -Awarnings ;;
esac
exec "$@"
"#;

#[derive(Deserialize)]
struct Metadata {
    target_directory: PathBuf,
    workspace_root: PathBuf,
}

/// A message of Cargo's about one compiled crate.
#[derive(Deserialize)]
struct Artifact {
    package_id: String,
    manifest_path: PathBuf,
    target: Target,
    filenames: Vec<PathBuf>,
    executable: Option<PathBuf>,
}

#[derive(Deserialize)]
struct Target {
    name: String,
}

/// `arguments` are for `cargo build`.
pub fn build(
    manifest_path: &Path,
    arguments: &[String],
    cache_directory: Option<&Path>,
    expansion: &mut Expansion,
) -> Result<()> {
    expansion.dependencies.insert(manifest_path.into());
    let manifest_path =
        manifest_path.canonicalize().with_context(|| format!("cannot read {}", manifest_path.display()))?;
    let mut command = create_command(&manifest_path, "metadata");
    let metadata: Metadata =
        serde_json::from_slice(&run_cargo(command.args(["--no-deps", "--format-version=1"]))?)?;
    let directory = match cache_directory {
        Some(directory) => std::path::absolute(directory)?.join("cargo"),
        None => metadata.target_directory.join("irlog"),
    };
    let wrapper_path = write_wrapper(&directory).with_context(|| {
        format!("cannot write to {}; name another directory with --cache-dir", directory.display())
    })?;
    let has_target =
        arguments.iter().any(|argument| argument == "--target" || argument.starts_with("--target="))
            || std::env::var_os("CARGO_BUILD_TARGET").is_some();
    let mut command = create_command(&manifest_path, "build");
    command
        .args(["--message-format=json-render-diagnostics", "--keep-going"])
        .args((!has_target).then_some("--target=host-tuple"))
        .args(arguments)
        .envs([
            ("CARGO_TARGET_DIR", &directory),
            ("CARGO_BUILD_BUILD_DIR", &directory),
            ("RUSTC_WRAPPER", &wrapper_path),
        ]);
    let messages = run_cargo(&mut command)?;
    let mut artifacts: Vec<Artifact> =
        messages.split(|&byte| byte == b'\n').filter_map(|line| serde_json::from_slice(line).ok()).collect();
    artifacts.sort_by_cached_key(|artifact| {
        (artifact.target.name.clone(), artifact.package_id.clone(), artifact.executable.clone())
    });
    let (ir_paths, input_count) = (index_ir_files(&directory), expansion.inputs.len());
    for artifact in artifacts {
        let ir_path = artifact.filenames.iter().find_map(|path| ir_paths.get(&get_identity(path)?));
        let name = artifact.target.name;
        let Some(ir_path) = ir_path else {
            ensure!(artifact.executable.is_none(), "cannot find the IR of the executable {name}");
            continue;
        };
        if artifact.package_id.starts_with("path+") {
            let text = fs::read_to_string(ir_path.with_extension("d")).unwrap_or_default();
            expansion.dependencies.extend(parse_dependencies(&text, &metadata.workspace_root));
            expansion.dependencies.insert(artifact.manifest_path);
        }
        let bytes = fs::read(ir_path).with_context(|| format!("cannot read {}", ir_path.display()))?;
        let module_name = if artifact.executable.is_some() { format!("bin/{name}") } else { name.clone() };
        expansion.inputs.push(Input::new(
            Source::new(&module_name, bytes),
            false,
            artifact.executable.map(|_| name),
        ));
    }
    ensure!(
        expansion.inputs.len() > input_count,
        "{} has no crate but procedural macros",
        manifest_path.display()
    );
    Ok(())
}

/// It runs in the package's directory, so that the package's toolchain and configuration apply.
fn create_command(manifest_path: &Path, subcommand: &str) -> Command {
    let mut command = Command::new("cargo");
    command
        .arg(subcommand)
        .arg("--manifest-path")
        .arg(manifest_path)
        .current_dir(manifest_path.with_file_name(""));
    command.args((!std::io::stderr().is_terminal()).then_some("--quiet"));
    command
}

/// Returns its standard output. Cargo shows its own progress and errors.
fn run_cargo(command: &mut Command) -> Result<Vec<u8>> {
    let output =
        command.stdin(Stdio::null()).stderr(Stdio::inherit()).output().context("cannot run cargo")?;
    ensure!(output.status.success(), "cargo ended with {}", output.status);
    Ok(output.stdout)
}

/// Another irlog may be running the script, so it is replaced by renaming.
fn write_wrapper(directory: &Path) -> std::io::Result<PathBuf> {
    let path = directory.join("rustc-wrapper");
    if fs::read(&path).ok().as_deref() != Some(RUSTC_WRAPPER.as_bytes()) {
        fs::create_dir_all(directory)?;
        let mut file =
            tempfile::Builder::new().permissions(fs::Permissions::from_mode(0o755)).tempfile_in(directory)?;
        file.write_all(RUSTC_WRAPPER.as_bytes())?;
        file.persist(&path)?;
    }
    Ok(path)
}

/// The IR file beside each compiled file under `directory`. The key is the identity of the compiled file, because Cargo
/// reports a hard link to it, and because earlier builds leave their files too.
fn index_ir_files(directory: &Path) -> FxHashMap<(u64, u64), PathBuf> {
    let entries =
        walkdir::WalkDir::new(directory).into_iter().filter_entry(|entry| entry.file_name() != "incremental");
    let find_ir = |path: PathBuf| {
        let stem = path.file_stem()?.to_str()?;
        let stems = [stem].into_iter().chain(stem.strip_prefix("lib"));
        let ir_path =
            stems.map(|stem| path.with_file_name(format!("{stem}.ll"))).find(|ir_path| ir_path.is_file())?;
        Some((get_identity(&path)?, ir_path))
    };
    entries.flatten().filter_map(|entry| find_ir(entry.into_path())).collect()
}

fn get_identity(path: &Path) -> Option<(u64, u64)> {
    path.metadata().ok().map(|metadata| (metadata.dev(), metadata.ino()))
}
