//! Expands the paths on the command line: response files, directories, archives and objects.

use std::io::Read;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use irlog::llvm::{Contents, Source, expand_response_file};
use rayon::prelude::*;
use rustc_hash::FxHashSet;
use walkdir::{DirEntry, WalkDir};

use super::{Expansion, Input};
use crate::cli::not_ir::explain_missing_bitcode;
use crate::cli::terminal;

/// The files in a directory that are read. One that is compiled code may have no bitcode.
const EXTENSIONS: [&str; 7] = ["bc", "ll", "o", "obj", "a", "lib", "rlib"];

struct FileEntry {
    path: PathBuf,
    is_from_directory: bool,
}

pub fn expand_paths(arguments: &[PathBuf], expansion: &mut Expansion) -> Result<()> {
    let (mut files, mut directories) = (Vec::new(), Vec::new());
    for path in expand_response_files(arguments, expansion)? {
        if path.is_dir() {
            list_directory(&path, &mut files, expansion)?;
            directories.push(path);
        } else {
            files.push(FileEntry { path, is_from_directory: false });
        }
    }
    let mut identities = FxHashSet::default();
    let get_identity =
        |path: &Path| path.metadata().ok().filter(|_| path != "-").map(|file| (file.dev(), file.ino()));
    files.retain(|file| identities.insert(get_identity(&file.path).ok_or_else(|| file.path.clone())));
    expansion.dependencies.extend(files.iter().map(|file| file.path.clone()));
    let results: Vec<Result<Vec<Input>>> = files.par_iter().map(read_inputs).collect();
    for inputs in results {
        expansion.inputs.extend(inputs?);
    }
    // The members of a thin archive are named by their paths.
    let paths = expansion.inputs.iter().map(|input| PathBuf::from(input.source.name()));
    expansion.dependencies.extend(paths.filter(|path| path.is_file()));
    match directories.first().filter(|_| expansion.inputs.is_empty()) {
        Some(directory) => {
            bail!("{} has no .bc or .ll file, and no object with bitcode", directory.display())
        }
        None => Ok(()),
    }
}

fn expand_response_files(arguments: &[PathBuf], expansion: &mut Expansion) -> Result<Vec<PathBuf>> {
    let mut paths = Vec::new();
    for argument in arguments {
        match argument.to_str().and_then(|text| text.strip_prefix('@')).filter(|_| !argument.exists()) {
            Some(response_file) => {
                expansion.dependencies.insert(response_file.into());
                let words = expand_response_file(argument.as_os_str())?;
                ensure!(!words.is_empty(), "the response file {response_file} names no input");
                paths.extend(words.into_iter().map(PathBuf::from));
            }
            None => paths.push(argument.clone()),
        }
    }
    Ok(paths)
}

/// In the order of their paths, without hidden files and directories.
fn list_directory(directory: &Path, files: &mut Vec<FileEntry>, expansion: &mut Expansion) -> Result<()> {
    let is_visible =
        |entry: &DirEntry| entry.depth() == 0 || !entry.file_name().as_encoded_bytes().starts_with(b".");
    for entry in WalkDir::new(directory).sort_by_file_name().into_iter().filter_entry(is_visible) {
        let path = entry.with_context(|| format!("cannot list {}", directory.display()))?.into_path();
        if path.is_dir() {
            expansion.dependencies.insert(path);
        } else if path.extension().is_some_and(|extension| EXTENSIONS.iter().any(|known| extension == *known))
        {
            files.push(FileEntry { path, is_from_directory: true });
        }
    }
    Ok(())
}

fn read_inputs(file: &FileEntry) -> Result<Vec<Input>> {
    let source = read_source(&file.path)?;
    let name = source.name().to_owned();
    let Contents { modules, mut names_without_bitcode } = source.unpack()?;
    if modules.is_empty() && !file.is_from_directory {
        return Err(explain_missing_bitcode(&name));
    }
    // These members of an rlib are rustc's metadata, and hold no code.
    names_without_bitcode.retain(|member| !member.contains("(lib.rmeta"));
    if let ([first, ..], false) = (&names_without_bitcode[..], modules.is_empty()) {
        let count = names_without_bitcode.len();
        let message =
            format!("{name}: no bitcode in {count} of its members, such as {first}; their code is external");
        terminal::say_quoted("warning", &message);
    }
    let is_explicit = !file.is_from_directory && matches!(&modules[..], [only] if only.name() == name);
    Ok(modules.into_iter().map(|source| Input::new(source, is_explicit, None)).collect())
}

fn read_source(path: &Path) -> Result<Source> {
    let mut bytes = Vec::new();
    let name = if path == "-" { "<stdin>".into() } else { path.display().to_string() };
    let read = if path == "-" {
        std::io::stdin().read_to_end(&mut bytes)
    } else {
        std::fs::File::open(path).and_then(|mut file| file.read_to_end(&mut bytes))
    };
    read.with_context(|| format!("cannot read {name}"))?;
    Ok(Source::new(&name, bytes))
}
