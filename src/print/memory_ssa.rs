//! `print<memoryssa>`: each function's IR, with a comment before each access.

use std::io::{self, Write};

use irlog_engine::Word;
use irlog_llvm::Function;
use rustc_hash::{FxHashMap, FxHashSet};

use super::View;

pub(super) const RULES: &str = "
    .include \"llvm.dl\"
    .output memory_def, memory_phi_operand, defining_access, clobbering_state";

pub(super) fn print<'r>(
    view: &View<'r>,
    functions: impl Iterator<Item = Function<'r>>,
    out: &mut dyn Write,
) -> io::Result<()> {
    let pairs =
        |relation| view.tuples(relation).map(|row| (row[0], row[1])).collect::<FxHashMap<Word, Word>>();
    let (defining, clobbering) = (pairs("defining_access"), pairs("clobbering_state"));
    let defs: FxHashSet<Word> = view.tuples("memory_def").map(|row| row[0]).collect();
    let incoming: FxHashMap<(Word, Word), Word> =
        view.tuples("memory_phi_operand").map(|row| ((row[0], row[1]), row[2])).collect();
    for function in functions {
        let mut preds: FxHashMap<Word, Vec<Word>> = FxHashMap::default();
        for block in function.blocks() {
            let edges = block.successors().map(|next| (view.ids[&*next], view.ids[&*block]));
            edges
                .filter(|edge| incoming.contains_key(edge))
                .for_each(|(phi, pred)| preds.entry(phi).or_default().push(pred));
        }
        // LLVM numbers the definitions first, and then the phis.
        let own_defs = function
            .blocks()
            .flat_map(|block| block.instructions())
            .map(|inst| view.ids[&*inst])
            .filter(|id| defs.contains(id));
        let own_phis = function.blocks().map(|block| view.ids[&*block]).filter(|id| preds.contains_key(id));
        let numbers: FxHashMap<Word, usize> = own_defs.chain(own_phis).zip(1..).collect();
        let version = |state: Word| numbers.get(&state).map_or("liveOnEntry".into(), usize::to_string);
        let text = function.annotated(|value| {
            let id = view.ids[&value];
            Some(if let Some(preds) = preds.get(&id) {
                let operands = preds
                    .iter()
                    .map(|&pred| format!("{{{},{}}}", label(view, pred), version(incoming[&(id, pred)])));
                format!("; {} = MemoryPhi({})\n", version(id), operands.collect::<Vec<_>>().join(","))
            } else if defs.contains(&id) {
                format!("; {} = MemoryDef({})\n", version(id), version(defining[&id]))
            } else {
                format!("; MemoryUse({})\n", version(*clobbering.get(&id)?))
            })
        });
        write!(out, "MemorySSA for function: {}\n{text}", super::bare_name(function))?;
    }
    Ok(())
}

/// LLVM shows a named block without its `%`.
fn label(view: &View<'_>, block: Word) -> String {
    let names = view.results.names();
    let mut label = irlog_engine::printable(&String::from_utf8_lossy(
        names.value(block).expect("a block is a value").name(),
    ));
    if label.is_empty() {
        names.write_local_name(block, &mut label);
    }
    label
}
