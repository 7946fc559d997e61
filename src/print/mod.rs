//! The library's answers in the formats of LLVM's own printers.

mod aa_eval;
mod memory_ssa;

use std::io::Write;

use irlog_engine::Word;
use irlog_llvm::{Function, Module, Value};
use rustc_hash::FxHashMap;

use crate::{Analysis, Inputs, Results};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Printer {
    MemorySsa,
    AliasEvaluation,
}

impl Printer {
    pub const ALL: [(&str, Self); 2] =
        [("print<memoryssa>", Self::MemorySsa), ("aa-eval", Self::AliasEvaluation)];

    /// By the name of LLVM's pass.
    pub fn named(name: &str) -> Option<Self> {
        Self::ALL.iter().find(|(known, _)| *known == name).map(|(_, printer)| *printer)
    }

    /// The rules whose results [`Printer::print`] takes.
    pub fn analysis(self) -> Analysis {
        let rules = match self {
            Self::MemorySsa => memory_ssa::RULES,
            Self::AliasEvaluation => aa_eval::RULES,
        };
        Analysis::from_text("printer", rules).expect("the built-in rules are valid")
    }

    pub fn print(
        self,
        results: &Results<'_>,
        inputs: &Inputs<'_>,
        out: &mut dyn Write,
    ) -> std::io::Result<()> {
        let names = results.names();
        let ids = names.all().filter_map(|id| Some((names.value(id)?, id))).collect();
        let view = View { results, ids };
        let functions = inputs
            .modules
            .iter()
            .flat_map(|module| module.definitions().map(move |function| (module, function)));
        let functions = functions
            .filter(|(_, function)| view.ids.get(&***function).is_some_and(|&id| results.is_selected(id)));
        match self {
            Self::MemorySsa => memory_ssa::print(&view, functions.map(|(_, function)| function), out),
            Self::AliasEvaluation => aa_eval::print(&view, functions, out),
        }
    }
}

/// Results, with the way from an LLVM value to its entity.
struct View<'r> {
    results: &'r Results<'r>,
    ids: FxHashMap<Value<'r>, Word>,
}

type InModule<'r> = (&'r Module, Function<'r>);

impl<'r> View<'r> {
    fn tuples(&self, relation: &str) -> impl Iterator<Item = &'r [Word]> + use<'r> {
        self.results.output(relation).expect("the printer's rules have that output").tuples()
    }
}

fn bare_name(function: Function<'_>) -> String {
    irlog_engine::printable(&String::from_utf8_lossy(function.name()))
}
