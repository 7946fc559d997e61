//! Tests of rule files, written as comments in small `.ll` files.
//!
//! ```text
//! ; RULES: dead_store.dl             the rule file, relative to this one
//! ; HOLDS: dead_store(@f:%entry#1)   some tuple matches
//! ; ABSENT: dead_store(@g:%entry#1)  no tuple matches
//! ; EXPECT: dead_store               exactly the tuples on the indented lines that follow
//! ;   dead_store(@f:%entry#1)
//! ```

use std::ops::Range;
use std::path::{Path, PathBuf};

use irlog_engine::explain::Goal;
use irlog_engine::{Loaded, Options};

use crate::analysis::find_relation;
use crate::{Error, Inputs, LIBRARY, Module, Questions};

const KEYWORDS: [&str; 4] = ["RULES", "HOLDS", "ABSENT", "EXPECT"];

#[derive(Debug, thiserror::Error)]
pub enum TestError {
    #[error("{path}:{line}: {message}")]
    Directive { path: PathBuf, line: usize, message: String },
    #[error(transparent)]
    Ir(#[from] irlog_llvm::ReadError),
    #[error(transparent)]
    Run(#[from] Error),
}

enum Wanted {
    Some,
    None,
    /// The tuples, and the lines that list them.
    Exactly(Vec<String>, Range<usize>),
}

struct Expectation {
    /// Counted from 0.
    line: usize,
    goal: String,
    wanted: Wanted,
}

pub struct TestFile {
    path: PathBuf,
    text: String,
    rules: Option<PathBuf>,
    expectations: Vec<Expectation>,
}

pub struct Mismatch {
    pub line: usize,
    pub message: String,
    /// Whether [`Outcome::blessed`] mends it.
    pub is_blessable: bool,
}

pub struct Outcome {
    pub mismatches: Vec<Mismatch>,
    /// The file, with each `EXPECT` listing what the rules derive. `HOLDS` and `ABSENT` are never rewritten.
    pub blessed: String,
}

impl TestFile {
    pub fn read(path: &Path) -> Result<Self, TestError> {
        let text =
            std::fs::read_to_string(path).map_err(|cause| Error::Unreadable { path: path.into(), cause })?;
        let mut file = Self { path: path.into(), text: text.clone(), rules: None, expectations: Vec::new() };
        if text.is_empty() {
            return Err(file.fault(0, "the file is empty".into()));
        }
        for (line, content) in text.lines().enumerate() {
            let Some((code, comment)) = split_comment(content) else { continue };
            if !code.trim_start_matches(['\u{feff}', ' ', '\t']).is_empty() {
                match find_directive_keyword(comment) {
                    Some(keyword) => {
                        return Err(file.fault(line, format!("`{keyword}` needs a line of its own")));
                    }
                    None => continue,
                }
            }
            if let Some(Expectation { wanted: Wanted::Exactly(tuples, lines), goal, .. }) =
                file.expectations.last_mut()
                && lines.end == line
                && comment
                    .trim_start()
                    .strip_prefix(goal.split('(').next().unwrap_or(goal))
                    .is_some_and(|rest| rest.starts_with('('))
            {
                tuples.push(comment.trim().into());
                lines.end += 1;
                continue;
            }
            let comment = comment.trim_start_matches([';', ' ', '\t']);
            let (keyword, rest) = comment.split_once(':').unwrap_or_default();
            file.directive(line, keyword, rest.trim())?;
            if !KEYWORDS.contains(&keyword) {
                file.reject_ignored_expectation(line, comment)?;
            }
        }
        if file.rules.is_some() && file.expectations.is_empty() {
            return Err(file.fault(0, "the file has `RULES`, but no `HOLDS`, `ABSENT` or `EXPECT`".into()));
        }
        Ok(file)
    }

    /// Fails if `comment`, which is no directive, was evidently meant as one or as a tuple of the last `EXPECT`.
    fn reject_ignored_expectation(&self, line: usize, comment: &str) -> Result<(), TestError> {
        if let Some(keyword) = find_directive_keyword(comment) {
            return Err(self.fault(line, format!("malformed directive; did you mean `; {keyword}: ...`?")));
        }
        if let Some(Expectation { wanted: Wanted::Exactly(_, lines), goal, .. }) = self.expectations.last()
            && let Some(tuple) = parse_tuple(comment)
            && (lines.end == line || goal.split('(').next().map(str::trim) == Some(&tuple.relation))
        {
            let message =
                format!("`EXPECT: {goal}` takes only tuples of its relation, on the lines directly below it");
            return Err(self.fault(line, message));
        }
        Ok(())
    }

    fn directive(&mut self, line: usize, keyword: &str, rest: &str) -> Result<(), TestError> {
        let wanted = match keyword {
            "HOLDS" => Wanted::Some,
            "ABSENT" => Wanted::None,
            "EXPECT" => Wanted::Exactly(Vec::new(), line + 1..line + 1),
            "RULES" if self.rules.is_some() => {
                return Err(self.fault(line, "a test has one rule file".into()));
            }
            "RULES" => {
                self.rules = Some(self.path.with_file_name(rest));
                return Ok(());
            }
            // A misspelt directive would otherwise be a test that cannot fail.
            _ => {
                match irlog_engine::closest(keyword, KEYWORDS).filter(|_| keyword == keyword.to_uppercase()) {
                    Some(meant) => {
                        return Err(self
                            .fault(line, format!("unknown directive `{keyword}`; did you mean `{meant}`?")));
                    }
                    None => return Ok(()),
                }
            }
        };
        self.expectations.push(Expectation { line, goal: rest.into(), wanted });
        Ok(())
    }

    fn fault(&self, line: usize, message: String) -> TestError {
        TestError::Directive { path: self.path.clone(), line: line + 1, message }
    }

    /// How many expectations it has. With none, it is not a test.
    pub fn expectations(&self) -> usize {
        self.expectations.len()
    }

    /// The file that `RULES` names, or else the `.dl` file of the same name, or else the library.
    fn load_rules(&self) -> Result<Loaded, Error> {
        Ok(
            match self
                .rules
                .clone()
                .or_else(|| Some(self.path.with_extension("dl")).filter(|path| path.is_file()))
            {
                Some(path) => LIBRARY.load_file(&path, &[])?,
                None => LIBRARY.load_library(),
            },
        )
    }

    pub fn run(&self, options: Options<'_>) -> Result<Outcome, TestError> {
        let loaded = self.load_rules()?;
        let goal = |Expectation { line, goal, wanted }: &Expectation| {
            let relation = goal.split('(').next().unwrap_or(goal).trim();
            let id = find_relation(&loaded.program, relation)
                .map_err(|error| self.fault(*line, error.to_string()))?;
            match wanted {
                Wanted::Exactly(..) if relation == goal => Ok(Goal {
                    relation: relation.into(),
                    arguments: vec![None; loaded.program.relation(id).columns.len()],
                }),
                _ => goal.parse().map_err(|message| self.fault(*line, message)),
            }
        };
        let goals = self.expectations.iter().map(goal).collect::<Result<Vec<Goal>, TestError>>()?;
        let place = |error: Error| match error {
            Error::Goal { position, message } => self.fault(self.expectations[position].line, message),
            other => other.into(),
        };
        let questions = Questions::new(loaded, goals).map_err(place)?;
        let modules = [Module::read(&self.path.display().to_string(), self.text.clone().into(), None)?];
        let fact_folder = self.path.parent().unwrap_or(Path::new(""));
        let answers =
            questions.run(&Inputs { fact_folder, options, ..Inputs::new(&modules) }).map_err(place)?;
        Ok(self.judge((0..self.expectations.len()).map(|position| answers.tuples(position)).collect()))
    }

    fn judge(&self, found: Vec<Vec<String>>) -> Outcome {
        let newline = if self.text.contains("\r\n") { "\r\n" } else { "\n" };
        let mut lines: Vec<String> = self.text.split_inclusive('\n').map(str::to_owned).collect();
        let mut mismatches = Vec::new();
        // From the end, so that rewriting one listing does not move the others.
        for (Expectation { line, goal, wanted }, found) in self.expectations.iter().zip(found).rev() {
            let message = match wanted {
                Wanted::Some if found.is_empty() => format!("{goal} does not hold"),
                Wanted::None if !found.is_empty() => format!("{} holds", found[0]),
                Wanted::Exactly(listed, place)
                    if let differences = differences(listed, &found)
                        && !differences.is_empty() =>
                {
                    let indent = lines[*line]
                        .split(';')
                        .next()
                        .unwrap_or_default()
                        .trim_start_matches('\u{feff}')
                        .to_owned();
                    let ending = if lines[*line].ends_with('\n') { "" } else { newline };
                    lines[*line] += ending;
                    lines.splice(
                        place.clone(),
                        found.iter().map(|tuple| format!("{indent};   {tuple}{newline}")),
                    );
                    format!("{goal} differs{differences}")
                }
                _ => continue,
            };
            mismatches.push(Mismatch {
                line: line + 1,
                message,
                is_blessable: matches!(wanted, Wanted::Exactly(..)),
            });
        }
        mismatches.reverse();
        Outcome { mismatches, blessed: lines.concat() }
    }
}

/// Splits a line of IR at its first semicolon outside a string. LLVM writes a quote inside a string as `\22`.
fn split_comment(line: &str) -> Option<(&str, &str)> {
    let mut is_in_string = false;
    line.split_once(|character| {
        is_in_string ^= character == '"';
        character == ';' && !is_in_string
    })
}

/// `None` unless all of `text` is a tuple, whose relation is one word.
fn parse_tuple(text: &str) -> Option<Goal> {
    let is_name_character = |character: char| character.is_alphanumeric() || "_.".contains(character);
    let relation = text.trim().split_once('(')?.0;
    text.parse().ok().filter(|_| !relation.is_empty() && relation.chars().all(is_name_character))
}

/// The keyword in the first word of `comment`, if a tuple follows. For an upper-case word, which is unlikely to be
/// prose, a single word may follow too.
fn find_directive_keyword(comment: &str) -> Option<&'static str> {
    let (word, rest) = comment.trim_start_matches([';', ' ', '\t']).split_once([':', ' ', '\t'])?;
    let (upper_case, rest) = (word.to_uppercase(), rest.trim_start_matches([':', ' ', '\t']));
    let has_argument =
        parse_tuple(rest).is_some() || word == upper_case && rest.split_whitespace().count() == 1;
    KEYWORDS
        .into_iter()
        .find(|keyword| has_argument && upper_case.split(['-', '_']).any(|part| part == *keyword))
}

/// A line for each tuple that is only in one of the two, however the listed ones are spaced.
fn differences(listed: &[String], found: &[String]) -> String {
    let parsed =
        |tuples: &[String]| tuples.iter().map(|tuple| tuple.parse().ok()).collect::<Vec<Option<Goal>>>();
    let only_in = |these: &[String], those: &[String], label: &str| {
        let those = parsed(those);
        let lone =
            these.iter().zip(parsed(these)).filter(|(_, goal)| goal.is_none() || !those.contains(goal));
        lone.map(|(tuple, _)| format!("\n    {label} {tuple}")).collect::<String>()
    };
    only_in(listed, found, "missing:   ") + &only_in(found, listed, "unexpected:")
}
