//! `irlog watch`: prints what changes in the outputs whenever an input or a rule file is saved.

use std::collections::BTreeSet;
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};
use std::time::Instant;

use anyhow::{Result, ensure};
use irlog::engine::text::Listing;
use irlog::engine::{Word, printable};
use irlog::{Change, Module, Session, Setup, Side};
use rustc_hash::FxHashSet;

use super::inputs::{Reload, Reloader};
use super::program::Program;
use super::saves::{Saves, Touched};
use super::{Resources, files, findings, output, terminal};

#[derive(clap::Args)]
#[command(after_help = "Examples:\n  irlog watch my-analysis.dl program.ll\n  irlog watch -p build")]
pub struct Watch {
    #[command(flatten)]
    program: Program,
}

struct Watching<'a> {
    program: &'a Program,
    resources: &'a Resources,
    session: Session,
    reloader: Reloader,
    rule_files: BTreeSet<PathBuf>,
    /// What was saved and could not be used. Another save may put that right, so each is tried again after the next.
    waiting: Waiting,
    /// The findings as they were last derived, each with its key.
    findings: Vec<([Word; 3], String)>,
    /// `Break` once standard output is closed.
    output_state: ControlFlow<()>,
}

#[derive(Default)]
struct Waiting {
    /// With the message that was shown.
    rules: Option<String>,
    modules: BTreeSet<PathBuf>,
    /// Whether to expand the inputs again, where they are not just plain files.
    inputs: bool,
    facts: bool,
}

/// The tuples that were removed and those that were added, each as its relation and its cells, or as a finding.
type Lines = [Vec<String>; 2];

impl Watch {
    pub fn execute(self, resources: &Resources) -> Result<()> {
        let (program, mut saves, started) = (&self.program, Saves::new()?, Instant::now());
        saves.watch(program.ir.iter().chain(&program.rules).map(PathBuf::as_path))?;
        let (analysis, session, change, reloader) = program.open(resources)?;
        let rule_files = program.rule_files(&analysis);
        let mut watching = Watching {
            program,
            resources,
            session,
            reloader,
            rule_files,
            waiting: Waiting::default(),
            findings: Vec::new(),
            output_state: ControlFlow::Continue(()),
        };
        saves.watch(watching.files())?;
        watching.output_state = report("watching", watching.lines(&change), started)?;
        drop((analysis, change));
        // The dependencies of the inputs were not watched while they were first built.
        watching.waiting.inputs = !watching.reloader.has_only_plain_files();
        watching.step(Watching::reload_inputs)?;
        while watching.output_state.is_continue() {
            let touched = saves.wait();
            // Before reading, so that a save into a new folder is not missed; and after, for new includes.
            saves.watch(watching.files())?;
            watching.follow(&touched)?;
            saves.watch(watching.files())?;
        }
        Ok(())
    }
}

impl Watching<'_> {
    fn files(&self) -> impl Iterator<Item = &Path> {
        let facts = self.session.fact_files().map(|(path, _)| path);
        self.reloader.dependencies().chain(self.rule_files.iter().map(PathBuf::as_path)).chain(facts)
    }

    /// Fails only if it cannot print.
    fn follow(&mut self, touched: &Touched) -> Result<()> {
        let is_plain = self.reloader.has_only_plain_files();
        let modules =
            Vec::from_iter(self.program.ir.iter().filter(|path| is_plain && touched.includes(path)));
        let is_touched = |path: &Path| touched.includes(path) || touched.includes_entry_of(path);
        let inputs = !is_plain && self.reloader.dependencies().any(is_touched);
        let facts = self.session.fact_files().any(|(path, _)| touched.includes(path));
        let rules = self.rule_files.iter().any(|path| touched.includes(path));
        if facts || rules || inputs || !modules.is_empty() {
            self.waiting.modules.extend(modules.into_iter().cloned());
            self.waiting.facts |= facts;
            self.waiting.inputs |= inputs;
            self.step(Self::reload_modules)?;
            self.step(Self::reload_inputs)?;
            self.step(Self::reload_facts)?;
        }
        // The file that an include was missing is not among `rule_files`.
        if rules || self.waiting.rules.is_some() {
            self.waiting.rules.take_if(|_| rules);
            self.step(Self::reload_rules)?;
        }
        Ok(())
    }

    /// `work` gives what it read, and what that changed.
    fn step(&mut self, work: impl FnOnce(&mut Self) -> Result<Option<(String, Lines)>>) -> Result<()> {
        let started = Instant::now();
        match work(self) {
            Ok(Some((cause, lines))) if self.output_state.is_continue() => {
                self.output_state = report(&cause, lines, started)?;
            }
            Ok(_) => {}
            Err(error) => complain(&error),
        }
        Ok(())
    }

    fn reload_modules(&mut self) -> Result<Option<(String, Lines)>> {
        let mut modules: Vec<Module> = Vec::new();
        // One that cannot be read has to be saved again anyway.
        self.waiting.modules.retain(|path| {
            files::read_file(path).map(|reloaded| modules.extend(reloaded)).inspect_err(complain).is_ok()
        });
        if modules.is_empty() {
            return Ok(None);
        }
        let cause = join_names(&modules);
        let setup = self.waiting.facts.then(|| self.program.setup(self.resources));
        let change = replace_modules(&mut self.session, modules, setup)?;
        self.waiting.modules.clear();
        self.waiting.facts = false;
        Ok(Some((cause, self.lines(&change))))
    }

    fn reload_inputs(&mut self) -> Result<Option<(String, Lines)>> {
        if !self.waiting.inputs {
            return Ok(None);
        }
        let (program, setup) = (self.program, self.program.setup(self.resources));
        let (mut change, mut reopened) = (None, None);
        let cause = self.reloader.reload(&program.input_arguments(), |reload| match reload {
            Reload::ChangedModules(modules) if modules.is_empty() => Ok(None),
            Reload::ChangedModules(modules) => {
                let cause = join_names(&modules);
                change =
                    Some(replace_modules(&mut self.session, modules, self.waiting.facts.then_some(setup))?);
                Ok(Some(cause))
            }
            Reload::AllModules(modules) => {
                reopened = Some(Session::open(&program.analysis()?, modules, &setup)?.0);
                Ok(Some("inputs".to_owned()))
            }
        })?;
        self.waiting.inputs = false;
        self.waiting.facts &= cause.is_none();
        let lines = match reopened {
            Some(session) => {
                let old = self.all_lines();
                self.session = session;
                Some(self.compare_with_lines(&old))
            }
            None => change.map(|change| self.lines(&change)),
        };
        Ok(cause.zip(lines))
    }

    fn reload_facts(&mut self) -> Result<Option<(String, Lines)>> {
        if !self.waiting.facts {
            return Ok(None);
        }
        let change = self.session.reload_facts(&self.program.setup(self.resources))?;
        self.waiting.facts = false;
        Ok(Some(("facts".into(), self.lines(&change))))
    }

    fn reload_rules(&mut self) -> Result<Option<(String, Lines)>> {
        let Some(path) = &self.program.rules else { return Ok(None) };
        let shown = self.waiting.rules.take();
        let lines = self.try_rules(path).inspect_err(|error| {
            self.waiting.rules = Some(format!("{error:#}"));
            if let Some(irlog::Error::Rules(report)) = error.downcast_ref() {
                self.rule_files.extend(report.sources().paths().cloned());
            }
        });
        match lines {
            Err(_) if shown == self.waiting.rules => Ok(None),
            lines => Ok(Some((path.display().to_string(), lines?))),
        }
    }

    fn try_rules(&mut self, path: &Path) -> Result<Lines> {
        refuse_empty(path)?;
        let analysis = self.program.analysis()?;
        let old = self.all_lines();
        self.session.replace_rules(&analysis, &self.program.setup(self.resources))?;
        terminal::show(analysis.warnings());
        self.rule_files = self.program.rule_files(&analysis);
        Ok(self.compare_with_lines(&old))
    }

    /// Other rules, or another session, have other keys, so the outputs are compared as text.
    fn compare_with_lines(&mut self, old: &[String]) -> Lines {
        self.follow_findings();
        let new = self.all_lines();
        let only_in = |these: &[String], others: &[String]| {
            let others: FxHashSet<&String> = others.iter().collect();
            these.iter().filter(|line| !others.contains(line)).cloned().collect()
        };
        [only_in(old, &new), only_in(&new, old)]
    }

    fn all_lines(&self) -> Vec<String> {
        let results = self.session.results();
        let outputs = results.outputs().filter(|output| !results.is_about_findings(output.name));
        let findings = self.findings.iter().map(|it| it.1.clone());
        outputs.flat_map(|output| lines(output.name, &output.listing())).chain(findings).collect()
    }

    fn lines(&mut self, change: &Change) -> Lines {
        let [gone, come] = self.follow_findings();
        let results = self.session.results();
        [(Side::Removed, gone), (Side::Added, come)].map(|(side, findings)| {
            let relations = change.relations().filter(|name| !results.is_about_findings(name));
            let tuples = relations.flat_map(|name| lines(name, &self.session.in_names(change, side, name)));
            tuples.chain(findings).collect()
        })
    }

    /// Those that have gone and come. One that has only moved to another line is neither.
    fn follow_findings(&mut self) -> Lines {
        let now = self.session.results().findings().iter().map(|it| (it.key, findings::render(it))).collect();
        let before = std::mem::replace(&mut self.findings, now);
        [(&before, &self.findings), (&self.findings, &before)].map(|(these, others)| {
            let (keys, texts): (FxHashSet<_>, FxHashSet<_>) = others.iter().map(|it| (it.0, &it.1)).unzip();
            these
                .iter()
                .filter(|it| !keys.contains(&it.0) && !texts.contains(&it.1))
                .map(|it| it.1.clone())
                .collect()
        })
    }
}

fn join_names(modules: &[Module]) -> String {
    Vec::from_iter(modules.iter().map(Module::name)).join(", ")
}

/// With a `setup`, the fact files are read again in the same step.
fn replace_modules(session: &mut Session, modules: Vec<Module>, setup: Option<Setup<'_>>) -> Result<Change> {
    Ok(match setup {
        Some(setup) => session.reload_with_facts(modules, &setup)?,
        None => session.reload(modules)?,
    })
}

/// It would be valid, but it is what a file looks like while it is being written.
fn refuse_empty(path: &Path) -> Result<()> {
    ensure!(path.metadata().map_or(true, |file| file.len() > 0), "{} is empty", path.display());
    Ok(())
}

fn complain(error: &anyhow::Error) {
    _ = terminal::fail(error);
    terminal::say("keeping the last good results");
}

fn lines(relation: &str, listing: &Listing<'_>) -> Vec<String> {
    let line = |cells: Vec<String>| {
        cells.iter().fold(relation.to_owned(), |line, cell| line + "\t" + &printable(cell))
    };
    listing.rows().into_iter().map(line).collect()
}

fn report(cause: &str, [removed, added]: Lines, started: Instant) -> Result<ControlFlow<()>> {
    let signed = removed.iter().map(|line| ('-', line)).chain(added.iter().map(|line| ('+', line)));
    let output_state = output::stream_to_stdout(|out| {
        signed
            .into_iter()
            .try_for_each(|(sign, line)| line.lines().try_for_each(|line| writeln!(out, "{sign} {line}")))
    })?;
    let (added, removed, time) = (added.len(), removed.len(), started.elapsed().as_millis());
    if output_state.is_continue() {
        terminal::say_quoted(&printable(cause), &format!("{added} added, {removed} removed in {time} ms"));
    }
    Ok(output_state)
}
