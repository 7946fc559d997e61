//! The tuples of `rules/findings.dl`, placed in the source.

use std::path::PathBuf;

use irlog_engine::text::Entities;
use irlog_engine::{Program, RelationId, Word};
use irlog_extract::Names;
use irlog_llvm::{Frame, SourceLocation, Value};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::source_lines::path_of;
use crate::{Results, SourceLines};

const RELATIONS: [&str; 3] = ["finding", "finding_step", "check_description"];

const SYSTEM_FOLDERS: [&str; 5] = ["/usr/include", "/usr/lib", "/usr/local/cuda", "/opt/rocm", "/rustc"];

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Level {
    Note,
    #[default]
    Warning,
    Error,
}

#[derive(Clone, Debug)]
pub struct Check {
    pub name: String,
    pub level: Level,
    pub summary: Option<String>,
}

#[derive(Clone, Debug)]
pub struct Finding {
    pub check: Check,
    pub at: Step,
    /// What leads to it, in order.
    pub steps: Vec<Step>,
    /// Each call that was inlined to bring it there, the innermost first.
    pub inlined: Vec<Step>,
    /// It stays the same for as long as a session keeps the finding.
    pub key: [Word; 3],
}

#[derive(Clone, Debug)]
pub struct Step {
    pub message: String,
    /// As results print it: `@f:%p`.
    pub entity: String,
    pub module: String,
    /// Of an instruction.
    pub ir: Option<String>,
    pub source: Option<Source>,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Source {
    /// As the compiler was given it.
    pub file: String,
    pub line: u32,
    /// In bytes from 1, or 0 if it is not known.
    pub column: u32,
    pub path: PathBuf,
    /// `None` if the file is not there.
    pub text: Option<String>,
}

impl Level {
    pub fn name(self) -> &'static str {
        ["note", "warning", "error"][self as usize]
    }
}

/// Those of the library, unless the program has none, or has taken their names for its own.
fn relations(program: &Program) -> Option<[RelationId; 3]> {
    let find = |name: &str| {
        let mut all = program.relations();
        all.find(|(_, it)| it.is_exported && it.name == name).map(|it| it.0)
    };
    let [findings, steps, checks] = RELATIONS.map(find);
    Some([findings?, steps?, checks?])
}

/// Makes outputs of them, if some rule derives a finding.
pub(crate) fn add_outputs(program: &mut Program) {
    let is_derived = |ids: &[RelationId; 3]| program.rules().iter().any(|rule| rule.head.relation == ids[0]);
    relations(program).filter(is_derived).into_iter().flatten().for_each(|id| program.add_output(id));
}

impl Results<'_> {
    fn finding_relations(&self) -> Option<[RelationId; 3]> {
        relations(self.plan.program())
            .filter(|ids| ids.iter().all(|id| self.outputs.iter().any(|it| it.0 == *id)))
    }

    /// Whether the output with that name is shown by [`Results::findings`].
    pub fn is_about_findings(&self, output: &str) -> bool {
        self.finding_relations()
            .is_some_and(|ids| self.outputs.iter().any(|it| it.1 == output && ids.contains(&it.0)))
    }

    /// Those that have a description or a finding, by name.
    pub fn checks(&self) -> Vec<Check> {
        let Some([findings, _, described]) = self.finding_relations() else { return Vec::new() };
        let (heap, database) = (self.plan.program().heap(), self.database());
        let level =
            |word: Word| [Level::Note, Level::Error].into_iter().find(|it| it.name() == heap.text(word));
        let described = database.table(described).iter().map(|row| Check {
            name: heap.text(row[0]).into(),
            level: level(row[1]).unwrap_or_default(),
            summary: Some(heap.text(row[2]).into()),
        });
        let names: FxHashSet<Word> = database.table(findings).iter().map(|row| row[0]).collect();
        let others = names.iter().map(|&name| Check {
            name: heap.text(name).into(),
            level: Level::Warning,
            summary: None,
        });
        let mut checks: Vec<Check> = described.chain(others).collect();
        checks.sort_by(|a, b| a.name.cmp(&b.name).then((&b.summary, b.level).cmp(&(&a.summary, a.level))));
        checks.dedup_by(|a, b| a.name == b.name);
        checks
    }

    /// In the order of the source, and then of the IR. Copies that the compiler has made of one line count once.
    pub fn findings(&self) -> Vec<Finding> {
        let Some([findings, steps, _]) = self.finding_relations() else { return Vec::new() };
        let (heap, database, names) = (self.plan.program().heap(), self.database(), &self.names);
        let (checks, placer) = (self.checks(), Placer { names, lines: SourceLines::default() });
        let mut paths = FxHashMap::<[Word; 2], Vec<&[Word]>>::default();
        database.table(steps).iter().for_each(|row| paths.entry([row[0], row[1]]).or_default().push(row));
        for path in paths.values_mut() {
            path.sort_by_key(|row| (row[2] as i64, names.rank(row[3]), heap.text(row[4])));
            path.dedup_by_key(|row| row[2]);
        }
        let mut rows: Vec<&[Word]> =
            database.table(findings).iter().filter(|row| self.is_selected(row[1])).collect();
        rows.sort_by_cached_key(|row| {
            (names.rank(row[1]), names.name(row[1]), heap.text(row[0]), heap.text(row[2]))
        });
        let finding = |row: &[Word]| {
            let path = paths.get(&[row[0], row[1]]).into_iter().flatten();
            let mut steps: Vec<Step> = path.map(|step| placer.step(step[3], heap.text(step[4]))).collect();
            steps.dedup_by(|a, b| a.source.is_some() && a.source == b.source);
            Finding {
                check: checks.iter().find(|it| it.name == heap.text(row[0])).expect("each has one").clone(),
                at: placer.step(row[1], heap.text(row[2])),
                steps,
                inlined: placer.inlined(row[1]),
                key: [row[0], row[1], row[2]],
            }
        };
        let mut all = rows.into_iter().map(finding).collect();
        merge_findings(&mut all);
        all
    }
}

/// Keeps the first of the findings with one check, message and location, and sorts them by source location. They may be
/// of several programs that share a file.
pub fn merge_findings(findings: &mut Vec<Finding>) {
    let mut seen = FxHashSet::default();
    findings.retain(|Finding { check, at, .. }| {
        // Without debug info, the location is in the IR. A name has its file only in a program where that is needed.
        let entity = at.entity.strip_prefix(&format!("{}:", at.module)).unwrap_or(&at.entity);
        let location = match &at.source {
            Some(source) => {
                (source.path.canonicalize().unwrap_or(source.path.clone()), source.line, source.column, None)
            }
            None => (at.module.clone().into(), 0, 0, Some(entity.to_owned())),
        };
        seen.insert((check.name.clone(), at.message.clone(), location))
    });
    findings
        .sort_by(|a, b| (a.at.source.is_none(), &a.at.source).cmp(&(b.at.source.is_none(), &b.at.source)));
}

struct Placer<'a, 'm> {
    names: &'a Names<'m>,
    lines: SourceLines,
}

impl<'m> Placer<'_, 'm> {
    fn step(&self, entity: Word, message: &str) -> Step {
        let module = self.names.module(entity);
        let inst = self.names.value(entity).and_then(Value::as_instruction);
        Step {
            message: message.into(),
            entity: self.names.name(entity),
            module: module.name().into(),
            ir: inst.map(|inst| module.instruction_line(inst)),
            source: self
                .frames(entity)
                .first()
                .map(|it| it.location)
                .or_else(|| location_of(entity, self.names))
                .map(|at| self.source(at)),
        }
    }

    fn inlined(&self, entity: Word) -> Vec<Step> {
        let step = |pair: &[Frame<'_>]| {
            let message = format!("`{}` is inlined here", String::from_utf8_lossy(pair[0].function));
            Step { source: Some(self.source(pair[1].location)), ..self.step(entity, &message) }
        };
        self.frames(entity).windows(2).map(step).collect()
    }

    /// From the innermost that is the author's own: a wrapper in a system header would tell them little.
    fn frames(&self, entity: Word) -> Vec<Frame<'m>> {
        let inst = self.names.value(entity).and_then(Value::as_instruction);
        let mut frames = inst.map(|it| it.frames()).unwrap_or_default();
        frames.retain(|frame| frame.location.line != 0);
        let is_own = |frame: &Frame<'_>| {
            !SYSTEM_FOLDERS.iter().any(|folder| path_of(frame.location).starts_with(folder))
        };
        frames.split_off(frames.iter().position(is_own).unwrap_or(0))
    }

    fn source(&self, at: SourceLocation<'_>) -> Source {
        let (file, path) = (String::from_utf8_lossy(at.file), path_of(at));
        Source {
            file: file.into(),
            line: at.line,
            column: at.column,
            text: self.lines.line(&path, at.line),
            path,
        }
    }
}

/// Its own place, or that of its block's first instruction that has one, or else that of its function.
pub(crate) fn location_of<'m>(entity: Word, names: &Names<'m>) -> Option<SourceLocation<'m>> {
    let value = names.value(entity)?;
    let inside = value.as_block().into_iter().flat_map(|block| block.instructions()).map(|inst| *inst);
    let function = names.function(entity).and_then(|it| names.value(it));
    [value].into_iter().chain(inside).chain(function).find_map(Value::source_location)
}
