//! The rules' answers beside LLVM's, query by query, and both beside a run of the program.
//!
//! ```
//! use irlog::compare::{Comparison, Settings, Subject};
//!
//! let ir = "
//!     define i32 @f(ptr noalias %a, ptr %b) {
//!       store i32 1, ptr %a
//!       store i32 2, ptr %b
//!       %x = load i32, ptr %a
//!       ret i32 %x
//!     }";
//! let modules = [irlog::Module::read("f.ll", ir.into(), None)?];
//! let report = Comparison::of_library(Subject::Alias).run(&modules, &Settings::default())?;
//! assert_eq!((report.totals.counts.same, report.differences.len()), (3, 0));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! LLVM and the program run in forked children. Compare while no other thread is in LLVM.

mod address_spaces;
mod alias;
mod drawing;
mod last_writers;
mod memdep;
mod memory_ssa;
pub mod passes;
mod programs;
mod reachability;
mod report;
mod side;
mod tally;
mod topic;
mod unit;
mod values;

use std::path::{Path, PathBuf};
use std::time::Duration;

use irlog_engine::Options;
use irlog_llvm::Module;

pub use drawing::{DrawnAccess, DrawnBlock, DrawnFunction};
pub use report::*;
pub use side::Rules;

use crate::Error;
use crate::function_names::is_named;
use side::Side;
use topic::Topic;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Subject {
    Alias,
    MemorySsa,
    MemDep,
    Reachability,
    PotentialValues,
    AddressSpaces,
}

/// Calls the generic `$function` with the [`Topic`] of `$subject`.
macro_rules! for_topic {
    ($subject:expr, $($function:ident)::+($($argument:expr),*)) => {
        match $subject {
            Subject::Alias => $($function)::+::<alias::Alias>($($argument),*),
            Subject::MemorySsa => $($function)::+::<memory_ssa::MemorySsa>($($argument),*),
            Subject::MemDep => $($function)::+::<memdep::MemDep>($($argument),*),
            Subject::Reachability => $($function)::+::<reachability::Reachability>($($argument),*),
            Subject::PotentialValues => $($function)::+::<values::Values>($($argument),*),
            Subject::AddressSpaces => $($function)::+::<address_spaces::AddressSpaces>($($argument),*),
        }
    };
}

#[derive(Clone, Copy)]
pub struct Settings<'a> {
    /// Unless it is empty, only these functions are compared. The `@` is optional.
    pub functions: &'a [String],
    /// Where `.input` finds its files.
    pub fact_folder: &'a Path,
    /// The triple that the modules were read with, for the `why` commands.
    pub triple: Option<&'a str>,
    /// Lifts those of LLVM's limits that it has options for.
    pub lifts_limits: bool,
    /// For LLVM on one function, and for one run of a program.
    pub timeout: Duration,
    /// For one function. Past it, each access is paired only with its neighbours.
    pub max_queries: usize,
    /// How many differences of each group are described. All are counted.
    pub shown: usize,
    /// Draws the functions that have a described difference.
    pub draws: bool,
    /// Runs the modules' programs, which may do whatever this process can.
    pub execution: Option<Execution<'a>>,
    /// Is given the name of each module, as its turn comes.
    pub on_module: &'a dyn Fn(&str),
    pub options: Options<'a>,
}

#[derive(Clone, Copy, Default)]
pub struct Execution<'a> {
    pub arguments: &'a [String],
    /// Shared libraries, besides those of C and C++.
    pub libraries: &'a [PathBuf],
}

impl Settings<'_> {
    fn selects(&self, function: &str) -> bool {
        self.functions.is_empty() || self.functions.iter().any(|wanted| is_named(function, wanted))
    }
}

impl Default for Settings<'_> {
    fn default() -> Self {
        Self {
            functions: &[],
            fact_folder: Path::new(""),
            triple: None,
            lifts_limits: false,
            timeout: Duration::from_secs(120),
            max_queries: 20_000_000,
            shown: 1000,
            draws: false,
            execution: None,
            on_module: &|_| {},
            options: Options::default(),
        }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Against {
    #[default]
    Llvm,
    Library,
    /// For [`Subject::MemDep`]: the library's `clobber` of each load.
    MemorySsa,
}

pub struct Comparison {
    subject: Subject,
    against: Against,
    ours: Side,
    /// `None` for LLVM.
    theirs: Option<Side>,
}

impl Comparison {
    /// The library beside LLVM.
    pub fn of_library(subject: Subject) -> Self {
        Self::new(subject, &Rules::default(), Against::Llvm).expect("the built-in rules are valid")
    }

    pub fn new(subject: Subject, rules: &Rules, against: Against) -> Result<Self, Error> {
        let side = |rules: &Rules| for_topic!(subject, Side::new(rules));
        let theirs = match against {
            Against::Llvm => None,
            Against::Library => Some(side(&Rules::default())?),
            Against::MemorySsa if subject == Subject::MemDep => {
                Some(side(&Rules { relation: Some("clobber_as_memdep".into()), ..Rules::default() })?)
            }
            Against::MemorySsa => {
                return Err(Error::Comparison("only `memdep` can be set against MemorySSA".into()));
            }
        };
        Ok(Self { subject, against, ours: side(rules)?, theirs })
    }

    /// What is suspicious about the user's rules.
    pub fn warnings(&self) -> Option<&irlog_engine::Report> {
        self.ours.warnings.as_ref()
    }

    /// Each module is analysed alone, as LLVM would.
    pub fn run(&self, modules: &[Module], settings: &Settings<'_>) -> Result<Report, Error> {
        for_topic!(self.subject, tally::compare(self, modules, settings))
    }
}
