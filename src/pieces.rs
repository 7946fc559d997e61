//! Reads one bitcode file in pieces, on every core or only for some functions, where the results stay the same.
//!
//! Each piece has a context of its own, with every global and some of the bodies. LLVM does not tell which metadata
//! nodes of two contexts are one, or which numbers the whole module would give them. So pieces serve only rules that
//! keep nodes within a function, and results that show none.

use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use irlog_engine::program::{Column, Kind, Program};
use irlog_engine::{RelationId, Word};
use irlog_llvm::{Bodies, ReadError, Source, quoted_name};

use crate::function_names::among;
use crate::{Analysis, Module, Output, Results};

/// A piece is worth its own copy of the globals from about this many bytes of the file.
const PIECE_BYTES: usize = 100_000;

/// Loads the rules while it reads `source`, on up to `threads` threads. The modules are for [`Analysis::run`] with those
/// `functions`. If [`Results::needs_whole_module`] then holds, run it again on [`Source::read`]'s.
pub fn read_pieces<E: Send>(
    load: impl FnOnce() -> Result<Analysis, E> + Send,
    source: &Source,
    functions: &[String],
    threads: usize,
) -> Result<(Analysis, Result<Vec<Module>, ReadError>), E> {
    let (analysis, pieces) = match functions {
        [] => read_on_every_core(load, source, threads)?,
        _ => {
            let analysis = load()?;
            let takes_all = !(analysis.is_local() && analysis.accepts_pieces());
            let takes = |_, name: &[u8]| takes_all || may_be_among(name, functions);
            (analysis, vec![source.read_piece(&Bodies { takes: &takes, takes_referenced: true })])
        }
    };
    let is_whole = |piece: &Result<Module, ReadError>| piece.as_ref().is_ok_and(|it| !it.is_piece());
    let is_clean =
        |piece: &Result<Module, ReadError>| piece.as_ref().is_ok_and(|it| it.warnings().next().is_none());
    let modules = match pieces.iter().position(is_whole) {
        Some(whole) => pieces.into_iter().skip(whole).take(1).collect(),
        None if pieces.iter().all(is_clean) => pieces.into_iter().collect(),
        // What LLVM says about a piece would depend on which bodies it got.
        None => source.read(None).map(|module| vec![module]),
    };
    Ok((analysis, modules))
}

type Pieces = Vec<Result<Module, ReadError>>;

/// Each thread takes the next body that no other has. The first starts at once, and takes all unless the rules let others join.
fn read_on_every_core<E: Send>(
    load: impl FnOnce() -> Result<Analysis, E> + Send,
    source: &Source,
    threads: usize,
) -> Result<(Analysis, Pieces), E> {
    let (taken, pieces) = (AtomicUsize::new(0), Mutex::new(Vec::new()));
    let takes = |position: usize, _: &[u8]| taken.fetch_max(position + 1, Relaxed) <= position;
    let read = || {
        let piece = source.read_piece(&Bodies { takes: &takes, takes_referenced: false });
        pieces.lock().expect("no thread panicked").push(piece);
    };
    let join_in = |analysis: &Analysis| {
        let can_skip = source.can_skip_bodies() && analysis.accepts_pieces();
        let count = if can_skip { threads.min(source.bytes().len() / PIECE_BYTES) } else { 1 };
        rayon::scope(|scope| (1..count).for_each(|_| scope.spawn(|_| read())));
    };
    let analysis = rayon::join(read, || load().inspect(join_in)).1?;
    Ok((analysis, pieces.into_inner().expect("no thread panicked")))
}

/// A function with no name goes by its number, which is not known yet.
fn may_be_among(name: &[u8], functions: &[String]) -> bool {
    let mut printed = String::from("@");
    quoted_name(name, &mut printed);
    name.is_empty() || among(functions)(&printed)
}

impl Analysis {
    /// The library's local rules compare nodes only within a function. A user's could count those of the module.
    fn accepts_pieces(&self) -> bool {
        let program = self.plan().program();
        let lists_nodes = |id: RelationId| {
            let relation = program.relation(id);
            relation.name == "constant_kind"
                || relation.columns.iter().any(|column| column.type_name == "Metadata")
        };
        let own_rules = program.rules().iter().filter(|rule| !program.sources().is_library(rule.span));
        let own_reads = own_rules.flat_map(|rule| rule.atoms()).map(|(atom, _)| atom.relation);
        let outputs = self.outputs.iter().map(|it| it.0);
        (self.is_local() || self.is_library_that_gathers_no_nodes())
            && self.plan().provided("name").is_none()
            && !own_reads.chain(outputs).any(lists_nodes)
    }

    fn is_library_that_gathers_no_nodes(&self) -> bool {
        let program = self.plan().program();
        let mut gathered = self.plan().phases().iter().flat_map(|phase| &phase.gathers);
        program.rules().iter().all(|rule| program.sources().is_library(rule.span))
            && !gathered.any(|&id| may_hold_nodes(&program.relation(id).columns, program, &mut Vec::new()))
    }
}

/// `seen` has the record types that have been looked into.
fn may_hold_nodes(columns: &[Column], program: &Program, seen: &mut Vec<u32>) -> bool {
    columns.iter().any(|column| match column.kind {
        Kind::Compound(compound) if !seen.contains(&compound) => {
            seen.push(compound);
            let mut branches = program.compounds()[compound as usize].branches.iter();
            branches.any(|branch| may_hold_nodes(&branch.fields, program, seen))
        }
        _ => ["Metadata", "Tag", "Entity"].contains(&column.type_name.as_str()),
    })
}

impl Results<'_> {
    /// Whether they came from pieces, and have a metadata node that only the whole module could name.
    pub fn needs_whole_module(&self, modules: &[Module]) -> bool {
        let is_node = |entity: Word| entity >> 32 == 0 && self.names.is_metadata(entity);
        let shows_node = |output: Output<'_>| {
            output
                .tuples()
                .any(|row| self.plan.program().entities(&output.relation.columns, row).any(is_node))
        };
        modules.iter().any(Module::is_piece) && self.outputs().any(shows_node)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Which thread gets which body is a race, but the number of readers is not.
    #[test]
    fn a_second_thread_reads_only_if_no_rule_compares_nodes_across_functions() {
        let padding = "x".repeat(3 * PIECE_BYTES);
        let text = format!("@padding = global [{} x i8] c\"{padding}\"", padding.len());
        let source = Source::new("m", Module::read("m", text.into(), None).unwrap().bitcode());
        let count_readers = |analysis| read_on_every_core(|| analysis, &source, 2).unwrap().1.len();
        assert_eq!(count_readers(Analysis::query("clobber")), 2);
        assert_eq!(count_readers(Analysis::query("potential_value")), 2);
        let rules = ".include \"llvm.dl\"\n.decl same(a: Inst, b: Inst)\n.output same
            same(a, b) :- call_argument(a, _, node), call_argument(b, _, node).";
        assert_eq!(count_readers(Analysis::from_text("same.dl", rules)), 1);
    }
}
