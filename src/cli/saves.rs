//! Waits for files to be saved.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::mpsc::{Receiver, channel};
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use notify::{Event, RecommendedWatcher, RecursiveMode, Watcher};

/// A save is several events, and a build saves several files.
const QUIET: Duration = Duration::from_millis(25);
/// Events about other files in the same folder must not put an answer off for ever.
const LONGEST_WAIT: Duration = Duration::from_millis(500);

pub struct Saves {
    watcher: RecommendedWatcher,
    events: Receiver<notify::Result<Event>>,
}

/// The paths that events were about. `None` if some were lost.
pub struct Touched(Option<BTreeSet<PathBuf>>);

/// Where a save of `path` can happen: there, and where a symbolic link leads.
fn places(path: &Path) -> impl Iterator<Item = PathBuf> {
    let absolute = std::path::absolute(path).unwrap_or_else(|_| path.into());
    let resolved = absolute
        .ancestors()
        .skip(1)
        .find_map(|folder| Some(folder.canonicalize().ok()?.join(absolute.strip_prefix(folder).ok()?)));
    resolved.into_iter().chain(path.canonicalize())
}

impl Saves {
    pub fn new() -> Result<Self> {
        let (sender, events) = channel();
        Ok(Self { watcher: notify::recommended_watcher(sender).context("cannot watch files")?, events })
    }

    /// It watches their folders, because a save by renaming replaces the file. While one is missing, it watches the folder
    /// above. Of a directory among `files`, it watches the entries too.
    pub fn watch<'p>(&mut self, files: impl Iterator<Item = &'p Path>) -> Result<()> {
        let folder = |place: PathBuf| place.ancestors().skip(1).find(|it| it.is_dir()).map(Path::to_owned);
        let places = files.flat_map(|path| {
            places(path)
                .chain(path.canonicalize().ok().filter(|path| path.is_dir()).map(|path| path.join("*")))
        });
        for folder in BTreeSet::from_iter(places.filter_map(folder)) {
            let outcome = self.watcher.watch(&folder, RecursiveMode::NonRecursive);
            // If it has just gone, an event about that is on its way.
            if folder.is_dir() {
                outcome.with_context(|| format!("cannot watch {}", folder.display()))?;
            }
        }
        Ok(())
    }

    pub fn wait(&self) -> Touched {
        let writes =
            |event: &notify::Result<Event>| !event.as_ref().is_ok_and(|event| event.kind.is_access());
        let first = self.events.iter().find(writes);
        let started = Instant::now();
        let next = || (started.elapsed() < LONGEST_WAIT).then(|| self.events.recv_timeout(QUIET).ok())?;
        let events: Vec<_> = first.into_iter().chain(std::iter::from_fn(next).filter(writes)).collect();
        let paths =
            events.into_iter().map(|event| event.ok().filter(|it| !it.need_rescan()).map(|it| it.paths));
        Touched(paths.collect::<Option<Vec<_>>>().map(|paths| paths.into_iter().flatten().collect()))
    }
}

impl Touched {
    pub fn includes(&self, file: &Path) -> bool {
        let has = |paths: &BTreeSet<PathBuf>| {
            places(file).any(|place| place.ancestors().any(|it| paths.contains(it)))
        };
        self.0.as_ref().is_none_or(has)
    }

    /// Whether an event was about an entry of `directory`.
    pub fn includes_entry_of(&self, directory: &Path) -> bool {
        let Ok(directory) = directory.canonicalize() else { return false };
        self.0.iter().flatten().any(|path| path.parent() == Some(&directory))
    }
}
