//! Writing results, so that neither a failure nor a signal leaves a partial file.

use std::fs::File;
use std::io::{self, BufWriter, ErrorKind, IsTerminal, Write};
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

use super::escape::EscapingWriter;
use super::temporary_file;

/// A closed pipe ends only the writing: the command goes on to its other outputs and its exit status.
pub fn to_stdout(write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<()> {
    stream_to_stdout(write).map(drop)
}

/// As [`to_stdout`], for a command that runs for as long as it has a reader. Returns `Break` if the pipe is closed.
pub fn stream_to_stdout(write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<ControlFlow<()>> {
    write_stream(io::stdout().lock(), write).context("cannot write to standard output")
}

fn write_stream(
    stream: impl Write + IsTerminal,
    write: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> io::Result<ControlFlow<()>> {
    let is_terminal = stream.is_terminal();
    let mut buffered = BufWriter::with_capacity(1 << 16, stream);
    let out: &mut dyn Write =
        if is_terminal { &mut EscapingWriter::new(&mut buffered) } else { &mut buffered };
    match write(out).and_then(|()| out.flush()) {
        Err(error) if error.kind() == ErrorKind::BrokenPipe => Ok(ControlFlow::Break(())),
        outcome => outcome.map(ControlFlow::Continue),
    }
}

/// Replaces the file at `path` only once all of the new one is written. A device, such as `/dev/null`, is written to.
pub fn to_file(path: &Path, write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<()> {
    let attempt = || -> io::Result<()> {
        let old = path.metadata().ok();
        if old.as_ref().is_some_and(|old| !old.is_file()) {
            return write_stream(File::create(path)?, write).map(drop);
        }
        let path = path.canonicalize().or_else(|_| std::path::absolute(path))?;
        let draft = temporary_file::create(path.parent().unwrap_or(&path))?;
        old.map_or(Ok(()), |old| draft.as_file().set_permissions(old.permissions()))?;
        let mut out = BufWriter::new(draft.as_file());
        write(&mut out).and_then(|()| out.flush())?;
        drop(out);
        draft.persist(&path).map(drop).map_err(|failure| failure.error)
    };
    attempt().with_context(|| format!("cannot write {}", path.display()))
}

/// The place in `folder` of a file that rules have named, with its folders made. They may be someone else's, and may have
/// come with a link.
pub fn place_inside(folder: &Path, name: &str) -> Result<PathBuf> {
    let create = |folder: &Path| {
        std::fs::create_dir_all(folder)
            .and_then(|()| folder.canonicalize())
            .with_context(|| format!("cannot create {}", folder.display()))
    };
    let (root, path) = (create(folder)?, folder.join(name));
    let existing = path.ancestors().find_map(|part| part.canonicalize().ok());
    ensure!(
        existing.is_some_and(|part| part.starts_with(root)),
        "cannot write {}: a link leads out of {}",
        path.display(),
        folder.display()
    );
    path.parent().map(create).transpose()?;
    Ok(path)
}
