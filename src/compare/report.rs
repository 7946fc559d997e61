//! What a comparison found. Where the other side is not LLVM, the names with `llvm` stand for that.

use serde::Serialize;

use super::{Against, DrawnFunction};
use crate::SourceLine;

#[derive(Debug, Default, Serialize)]
pub struct Report {
    /// As on the command line.
    pub subject: &'static str,
    pub against: Against,
    #[serde(flatten)]
    pub totals: Totals,
    pub kinds: Vec<Kind>,
    pub modules: Vec<ModuleTotals>,
    /// The gravest class first, and in it the largest group.
    pub groups: Vec<Group>,
    /// Some of each group, in the order of the groups.
    pub differences: Vec<Finding>,
    pub failures: Vec<Failure>,
    pub runs: Vec<Run>,
    /// Some of the facts that the runs refute, ours first. `runs` counts them all.
    pub refutations: Vec<Finding>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub functions: Vec<DrawnFunction>,
}

impl Report {
    /// Whether nothing is contradictory, every program could be started, and no run refutes the rules.
    pub fn holds(&self) -> bool {
        self.totals.counts.contradictory == 0
            && self.runs.iter().all(|run| run.started && run.rules.refuted == 0)
    }
}

/// The gravest first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Class {
    /// The two answers cannot both be true.
    Contradictory,
    /// LLVM's answer says something that ours does not.
    LlvmFiner,
    RulesFiner,
    /// Ours is finer, and LLVM met one of its limits.
    LlvmGaveUp,
    /// LLVM crashed or ran out of time in that function.
    LlvmFailed,
    Same,
}

/// Each query is in one class.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Counts {
    pub same: usize,
    pub rules_finer: usize,
    pub llvm_finer: usize,
    pub llvm_gave_up: usize,
    pub contradictory: usize,
    pub llvm_failed: usize,
    /// Not a class: the queries on which LLVM neither gave up nor said "may".
    pub llvm_decided: usize,
}

impl Counts {
    pub fn queries(&self) -> usize {
        self.same
            + self.rules_finer
            + self.llvm_finer
            + self.llvm_gave_up
            + self.contradictory
            + self.llvm_failed
    }

    pub fn of(&mut self, class: Class) -> &mut usize {
        match class {
            Class::Contradictory => &mut self.contradictory,
            Class::LlvmFiner => &mut self.llvm_finer,
            Class::RulesFiner => &mut self.rules_finer,
            Class::LlvmGaveUp => &mut self.llvm_gave_up,
            Class::LlvmFailed => &mut self.llvm_failed,
            Class::Same => &mut self.same,
        }
    }

    pub(super) fn add(&mut self, other: Self) {
        self.same += other.same;
        self.rules_finer += other.rules_finer;
        self.llvm_finer += other.llvm_finer;
        self.llvm_gave_up += other.llvm_gave_up;
        self.contradictory += other.contradictory;
        self.llvm_failed += other.llvm_failed;
        self.llvm_decided += other.llvm_decided;
    }
}

#[derive(Clone, Copy, Debug, Default, Serialize)]
pub struct Totals {
    #[serde(flatten)]
    pub counts: Counts,
    /// Left out of functions that have more than the limit.
    pub not_asked: usize,
    /// Wall time from a module in memory to all its answers, with the same number of cores for each side.
    pub rules_seconds: f64,
    pub llvm_seconds: f64,
}

#[derive(Debug, Serialize)]
pub struct ModuleTotals {
    pub module: String,
    #[serde(flatten)]
    pub totals: Totals,
}

/// One sort of query.
#[derive(Debug, Serialize)]
pub struct Kind {
    pub kind: &'static str,
    #[serde(flatten)]
    pub counts: Counts,
}

/// Differences that are alike.
#[derive(Debug, Serialize)]
pub struct Group {
    pub class: Class,
    pub group: String,
    pub count: usize,
    /// How many of them are among the report's differences.
    pub shown: usize,
}

/// One query.
#[derive(Debug, Serialize)]
pub struct Finding {
    pub class: Class,
    pub group: String,
    pub module: String,
    pub function: String,
    /// The two answers.
    pub rules: String,
    pub llvm: String,
    /// What it is about, and then the instructions that the answers name.
    pub instructions: Vec<Mention>,
    /// A shell command that explains our answer.
    pub why: String,
    /// "rules", "llvm" or both, if a run shows them wrong.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub refuted: Vec<&'static str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub observed: Option<String>,
}

/// An instruction, or a block.
#[derive(Debug, Serialize)]
pub struct Mention {
    pub name: String,
    pub ir: String,
    pub source: Option<SourceLine>,
}

#[derive(Debug, PartialEq, Serialize)]
pub struct Failure {
    pub module: String,
    /// Or "the analysis", where LLVM takes the module as a whole.
    pub function: String,
    pub cause: String,
}

#[derive(Debug, Serialize)]
pub struct Run {
    /// The one with `main`.
    pub module: String,
    pub started: bool,
    /// How it ended, or why it did not start. What it showed up to then counts.
    pub outcome: String,
    pub seconds: f64,
    pub rules: Checked,
    pub llvm: Checked,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Checked {
    /// Those that a run could refute.
    pub facts: usize,
    /// Those that this run could have.
    pub exercised: usize,
    pub refuted: usize,
}
