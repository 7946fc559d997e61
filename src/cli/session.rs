//! `irlog session`: a request on each line of standard input, and a reply to each on standard output.

use std::collections::BTreeMap;
use std::fmt;
use std::io::{self, BufRead, Read, Write};
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use irlog::{Change, Description, Fact, Side};
use serde::de::{Deserialize, Deserializer, Error, MapAccess, Visitor};
use serde_json::{Value, json};

use super::escape::escape_json;
use super::inputs::{Reload, Reloader};
use super::program::Program;
use super::resources::keep;
use super::{Resources, files, format, output, run};

#[derive(clap::Args)]
#[command(after_help = "Example:\n  echo '{\"insert\": {\"edge\": [[1, 2]]}}' | irlog session paths.dl")]
pub struct Session {
    #[command(flatten)]
    program: Program,
    /// Give the number of rows in place of each list of them
    #[arg(long)]
    counts: bool,
}

/// In bytes.
const LONGEST_REQUEST: u64 = 1 << 30;

/// The rows of each relation. Unlike a plain map, it rejects a repeated key, which would drop the earlier rows. No deeper
/// object needs that check, as an object is never a valid row or cell.
#[derive(Default)]
struct Rows(BTreeMap<String, Vec<Vec<Value>>>);

impl<'de> Deserialize<'de> for Rows {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(Self::default())
    }
}

impl<'de> Visitor<'de> for Rows {
    type Value = Self;

    fn expecting(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str("an object with a list of rows for each relation")
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut entries: A) -> Result<Self, A::Error> {
        while let Some(relation) = entries.next_key::<String>()? {
            if self.0.contains_key(&relation) {
                return Err(A::Error::custom(format!("duplicate relation `{relation}`")));
            }
            self.0.insert(relation, entries.next_value()?);
        }
        Ok(self)
    }
}

#[derive(serde::Deserialize)]
#[serde(deny_unknown_fields)]
struct Request {
    insert: Option<Rows>,
    remove: Option<Rows>,
    reload: Option<PathBuf>,
    describe: Option<Vec<String>>,
    dump: Option<PathBuf>,
}

enum Reply {
    Change(Change),
    Other(Value),
}

impl Session {
    pub fn execute(self, resources: &Resources) -> Result<()> {
        let (_, mut session, change, mut reloader) = self.program.open(resources)?;
        let (mut input, mut reply) = (io::stdin().lock(), Reply::Change(change));
        while self.send(reply)?.is_continue() {
            let mut line = Vec::new();
            let mut limited = input.by_ref().take(LONGEST_REQUEST);
            if limited.read_until(b'\n', &mut line).context("cannot read a request")? == 0 {
                break;
            }
            let outcome = if line.len() as u64 == LONGEST_REQUEST && !line.ends_with(b"\n") {
                input.skip_until(b'\n').context("cannot read a request")?;
                Err(anyhow::anyhow!("a request has at most {LONGEST_REQUEST} bytes"))
            } else {
                self.answer(
                    line.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&line).trim_ascii(),
                    &mut session,
                    &mut reloader,
                )
            };
            reply = outcome.unwrap_or_else(|error| Reply::Other(json!({ "error": format!("{error:#}") })));
        }
        keep(session);
        Ok(())
    }

    fn answer(&self, request: &[u8], session: &mut irlog::Session, reloader: &mut Reloader) -> Result<Reply> {
        ensure!(request.starts_with(b"{"), "a request is one JSON object on one line");
        Ok(match serde_json::from_slice(request).context("cannot read the request")? {
            Request { insert, remove, reload: None, describe: None, dump: None }
                if insert.is_some() || remove.is_some() =>
            {
                Reply::Change(session.change_facts(&facts(insert)?, &facts(remove)?)?)
            }
            Request { insert: None, remove: None, reload: Some(path), describe: None, dump: None } => {
                Reply::Change(self.reload(&path, session, reloader)?)
            }
            Request { insert: None, remove: None, reload: None, describe: Some(keys), dump: None } => {
                Reply::Other(
                    json!({ "described": Vec::from_iter(session.describe(&keys)?.into_iter().map(described)) }),
                )
            }
            Request { insert: None, remove: None, reload: None, describe: None, dump: Some(folder) } => {
                let written = run::write_files(&session.results(), &folder)?;
                Reply::Other(
                    json!({ "dumped": Vec::from_iter(written.iter().map(|it| it.to_string_lossy())) }),
                )
            }
            _ => bail!(
                "a request has `insert`, `remove` or both, or else one of `reload`, `describe` and `dump`"
            ),
        })
    }

    /// Unless every input is one module, `path` only has to exist, and all the inputs are checked for changes.
    fn reload(&self, path: &Path, session: &mut irlog::Session, reloader: &mut Reloader) -> Result<Change> {
        if reloader.has_only_plain_files() {
            return Ok(session.reload(files::read_file(self.input(path)?)?)?);
        }
        ensure!(path.exists(), "{} is not one of this session's inputs", path.display());
        reloader.reload(&self.program.input_arguments(), |reload| match reload {
            Reload::ChangedModules(modules) => Ok(session.reload(modules)?),
            Reload::AllModules(_) => bail!("the program has gained or lost a module; start a new session"),
        })
    }

    /// The input that `path` leads to, as the command line spelled it.
    fn input(&self, path: &Path) -> Result<&PathBuf> {
        let inputs = &self.program.ir;
        let same_file = || {
            let wanted = path.canonicalize().ok()?;
            inputs.iter().find(|input| input.canonicalize().is_ok_and(|input| input == wanted))
        };
        let found = inputs.iter().find(|input| *input == path).or_else(same_file);
        found.with_context(|| format!("{} is not one of this session's IR files", path.display()))
    }

    fn send(&self, reply: Reply) -> Result<ControlFlow<()>> {
        output::stream_to_stdout(|out| {
            match &reply {
                Reply::Change(change) => self.write_change(change, out)?,
                Reply::Other(value) => write!(out, "{}", escape_json(&value.to_string()))?,
            }
            writeln!(out)
        })
    }

    fn write_change(&self, change: &Change, out: &mut dyn Write) -> io::Result<()> {
        for (side, opening) in [(Side::Added, "{\"added\":{"), (Side::Removed, "},\"removed\":{")] {
            write!(out, "{opening}")?;
            for (at, relation) in change.relations().enumerate() {
                write!(out, "{}\"{relation}\":", if at == 0 { "" } else { "," })?;
                if self.counts {
                    write!(out, "{}", change.tuples(side, relation).count())?;
                    continue;
                }
                let listing = change.listing(side, relation);
                write!(out, "[")?;
                for row in 0..listing.len() {
                    out.write_all(if row == 0 { b"" } else { b"," })?;
                    format::json_row(&listing, row, ",", out)?;
                }
                write!(out, "]")?;
            }
        }
        write!(out, "}}}}")
    }
}

fn facts(rows: Option<Rows>) -> Result<Vec<Fact>> {
    let mut facts = Vec::new();
    for (relation, rows) in rows.unwrap_or_default().0 {
        let cell = |cell: Value| match cell {
            Value::String(text) => Ok(text),
            Value::Number(number) => Ok(number.to_string()),
            other => bail!(
                "{other} cannot be a cell of `{relation}`: give a number, or a string such as \"[1, nil]\""
            ),
        };
        for row in rows {
            facts.push(Fact {
                cells: row.into_iter().map(cell).collect::<Result<_>>()?,
                relation: relation.clone(),
            });
        }
    }
    Ok(facts)
}

fn described(Description { key, name, text, source }: Description<'_>) -> Value {
    let source = source
        .map(|at| json!({ "file": String::from_utf8_lossy(at.file), "line": at.line, "column": at.column }));
    json!({ "key": key, "name": name, "text": text, "source": source })
}
