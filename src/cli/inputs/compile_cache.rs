//! Keeps the bitcode of each compiler command, with what it was made from, in a directory of irlog's own.

use std::fs::{self, File};
use std::hash::BuildHasher;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use anyhow::{Context, Result};
use rustc_hash::{FxBuildHasher, FxHashSet};
use serde::{Deserialize, Serialize};

/// Another irlog waits for as long as this exists.
pub struct CompileCache {
    directory: PathBuf,
    _lock: File,
}

/// Identifies one compilation. With the contents of the files that it reads, it decides the bitcode.
#[derive(PartialEq, Eq, Hash, Clone, Serialize, Deserialize)]
pub struct CacheKey {
    pub compiler_version: String,
    pub working_directory: PathBuf,
    pub arguments: Vec<String>,
    /// The executable or library that the object is for. Two targets may compile one file with the same arguments.
    pub target: Option<String>,
}

#[derive(Serialize, Deserialize)]
struct Record {
    key: CacheKey,
    dependencies: Vec<(PathBuf, Option<FileState>)>,
}

/// The modification time and the length.
type FileState = (SystemTime, u64);

/// The files of one key.
pub struct CacheEntry<'k> {
    key: &'k CacheKey,
    stem: PathBuf,
}

impl CompileCache {
    pub fn open(parent: &Path) -> Result<Self> {
        let open = || {
            let directory = std::path::absolute(parent.join("clang-bitcode"))?;
            fs::create_dir_all(&directory)?;
            fs::write(directory.join(".gitignore"), "*\n")?;
            let lock = File::create(directory.join(".lock"))?;
            lock.lock()?;
            std::io::Result::Ok(Self { directory, _lock: lock })
        };
        open().with_context(|| {
            format!("cannot write to {}; name another directory with --cache-dir", parent.display())
        })
    }

    pub fn get_entry<'k>(&self, key: &'k CacheKey) -> CacheEntry<'k> {
        CacheEntry { key, stem: self.directory.join(format!("{:016x}", FxBuildHasher.hash_one(key))) }
    }

    /// Removes the files of all other keys. One that cannot be removed only takes space.
    pub fn retain_keys<'k>(&self, keys: impl Iterator<Item = &'k CacheKey>) {
        let stems: FxHashSet<PathBuf> = keys.map(|key| self.get_entry(key).stem).collect();
        for path in self.directory.read_dir().into_iter().flatten().flatten().map(|entry| entry.path()) {
            if path.extension().is_some() && !stems.contains(&path.with_extension("")) {
                _ = fs::remove_file(path);
            }
        }
    }
}

impl CacheEntry<'_> {
    pub fn bitcode_path(&self) -> PathBuf {
        self.stem.with_extension("bc")
    }

    pub fn dependency_file_path(&self) -> PathBuf {
        self.stem.with_extension("d")
    }

    /// The files that the last successful compilation read, and whether its bitcode is still current.
    pub fn read_record(&self) -> (Vec<PathBuf>, bool) {
        let bytes = fs::read(self.stem.with_extension("json")).unwrap_or_default();
        let Ok(Record { key, dependencies }) = serde_json::from_slice(&bytes) else {
            return (Vec::new(), false);
        };
        let is_unchanged =
            |(path, state): &(PathBuf, Option<FileState>)| state.is_some() && get_state(path) == *state;
        let is_current =
            key == *self.key && dependencies.iter().all(is_unchanged) && self.bitcode_path().is_file();
        (dependencies.into_iter().map(|(path, _)| path).collect(), is_current)
    }

    /// A file that was saved after the compiler's `start_time` may have been read before that, so it counts as changed.
    pub fn write_record(&self, dependencies: &[PathBuf], start_time: SystemTime) -> Result<()> {
        let describe = |path: &PathBuf| (path.clone(), get_state(path).filter(|state| state.0 <= start_time));
        let record =
            Record { key: self.key.clone(), dependencies: dependencies.iter().map(describe).collect() };
        let path = self.stem.with_extension("json");
        fs::write(&path, serde_json::to_vec(&record)?)
            .with_context(|| format!("cannot write {}", path.display()))
    }
}

fn get_state(path: &Path) -> Option<FileState> {
    let metadata = path.metadata().ok()?;
    Some((metadata.modified().ok()?, metadata.len()))
}
