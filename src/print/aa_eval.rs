//! `aa-eval`: every pair of pointers, accesses and calls of each function, in LLVM's order, and a summary.

use std::io::{self, Write};

use irlog_engine::Word;
use irlog_llvm::{Instruction, Module, Opcode, Shape};
use rustc_hash::{FxHashMap, FxHashSet};

use super::{InModule, View};

pub(super) const RULES: &str = "
    .include \"aa_eval.dl\"
    .output aa_eval.apart, aa_eval.overlapping, aa_eval.depends";

const ALIAS_ANSWERS: [(&str, &str); 4] = [
    ("NoAlias", "no alias"),
    ("MayAlias", "may alias"),
    ("PartialAlias", "partial alias"),
    ("MustAlias", "must alias"),
];
const MOD_REF_ANSWERS: [(&str, &str); 4] =
    [("NoModRef", "no mod/ref"), ("Just Mod", "mod"), ("Just Ref", "ref"), ("Both ModRef", "mod & ref")];

struct Evaluation {
    /// `(a, b, whether their metadata counts)`
    apart: FxHashSet<(Word, Word, bool)>,
    distances: FxHashMap<(Word, Word), i64>,
    /// A position in `MOD_REF_ANSWERS`.
    effects: FxHashMap<(Word, Word), usize>,
    alias_counts: [usize; 4],
    mod_ref_counts: [usize; 4],
}

/// A load or store, standing for its pointer and type.
struct Pointer {
    access: Word,
    name: String,
    /// As in `i32* %p`.
    typed_name: String,
}

pub(super) fn print<'r>(
    view: &View<'r>,
    functions: impl Iterator<Item = InModule<'r>>,
    out: &mut dyn Write,
) -> io::Result<()> {
    let mut evaluation = Evaluation {
        apart: view.tuples("aa_eval.apart").map(|row| (row[0], row[1], row[2] == 1)).collect(),
        distances: view.tuples("aa_eval.overlapping").map(|row| ((row[0], row[1]), row[2] as i64)).collect(),
        effects: FxHashMap::default(),
        alias_counts: [0; 4],
        mod_ref_counts: [0; 4],
    };
    let write = view.results.values().program.heap().symbol("write");
    for row in view.tuples("aa_eval.depends") {
        *evaluation.effects.entry((row[0], row[1])).or_default() |= if row[2] == write { 1 } else { 2 };
    }
    let mut any = false;
    for function in functions {
        any = true;
        evaluation.function(view, function, out)?;
    }
    if any { evaluation.summary(out) } else { Ok(()) }
}

impl Evaluation {
    fn function<'r>(
        &mut self,
        view: &View<'r>,
        (module, function): InModule<'r>,
        out: &mut dyn Write,
    ) -> io::Result<()> {
        let instructions = || function.blocks().flat_map(|block| block.instructions());
        let listed = |is_wanted: fn(Instruction<'_>) -> bool| -> Vec<(Word, String)> {
            instructions()
                .filter(|&inst| is_wanted(inst))
                .map(|inst| (view.ids[&*inst], inst.standalone_text()))
                .collect()
        };
        let (loads, stores) = (
            listed(|inst| inst.opcode() == Opcode::LLVMLoad),
            listed(|inst| inst.opcode() == Opcode::LLVMStore),
        );
        let (calls, pointers) =
            (listed(|inst| inst.argument_count().is_some()), pointers(view, module, instructions()));
        writeln!(
            out,
            "Function: {}: {} pointers, {} call sites",
            super::bare_name(function),
            pointers.len(),
            calls.len()
        )?;
        for (later, earlier) in pairs(&pointers) {
            let (a, b) = if earlier.name < later.name { (earlier, later) } else { (later, earlier) };
            writeln!(
                out,
                "  {}:\t{}, {}",
                self.alias(a.access, b.access, false),
                a.typed_name,
                b.typed_name
            )?;
        }
        for (a, b) in
            loads.iter().flat_map(|load| stores.iter().map(move |store| (load, store))).chain(pairs(&stores))
        {
            writeln!(out, "  {}: {} <-> {}", self.alias(a.0, b.0, true), a.1, b.1)?;
        }
        for (call, text) in &calls {
            for pointer in &pointers {
                writeln!(
                    out,
                    "  {}:  Ptr: {}\t<->{text}",
                    self.mod_ref(*call, pointer.access),
                    pointer.typed_name
                )?;
            }
        }
        for (a, b) in calls.iter().flat_map(|a| calls.iter().map(move |b| (a, b))).filter(|(a, b)| a.0 != b.0)
        {
            writeln!(out, "  {}: {} <-> {}", self.mod_ref(a.0, b.0), a.1, b.1)?;
        }
        Ok(())
    }

    fn alias(&mut self, a: Word, b: Word, is_tagged: bool) -> String {
        let (answer, distance) = match self.distances.get(&(a, b)) {
            _ if self.apart.contains(&(a, b, is_tagged)) => (0, None),
            None => (1, None),
            Some(0) => (3, None),
            distance => (2, distance),
        };
        self.alias_counts[answer] += 1;
        ALIAS_ANSWERS[answer].0.to_owned()
            + &distance.map_or(String::new(), |bytes| format!(" (off {bytes})"))
    }

    fn mod_ref(&mut self, call: Word, other: Word) -> &'static str {
        let answer = self.effects.get(&(call, other)).copied().unwrap_or(0);
        self.mod_ref_counts[answer] += 1;
        MOD_REF_ANSWERS[answer].0
    }

    fn summary(&self, out: &mut dyn Write) -> io::Result<()> {
        writeln!(out, "===== Alias Analysis Evaluator Report =====")?;
        let sections = [
            (self.alias_counts, ALIAS_ANSWERS, "Alias", "Pointer Alias", "Evaluator Summary: No pointers!"),
            (
                self.mod_ref_counts,
                MOD_REF_ANSWERS,
                "ModRef",
                "Mod/Ref",
                "Mod/Ref Evaluator Summary: no mod/ref!",
            ),
        ];
        for (counts, answers, queries, title, if_none) in sections {
            let total: usize = counts.iter().sum();
            if total == 0 {
                writeln!(out, "  Alias Analysis {if_none}")?;
                continue;
            }
            writeln!(out, "  {total} Total {queries} Queries Performed")?;
            for (count, (_, words)) in counts.iter().zip(answers) {
                writeln!(
                    out,
                    "  {count} {words} responses ({}.{}%)",
                    count * 100 / total,
                    count * 1000 / total % 10
                )?;
            }
            let shares = counts.map(|count| format!("{}%", count * 100 / total));
            writeln!(out, "  Alias Analysis Evaluator {title} Summary: {}", shares.join("/"))?;
        }
        Ok(())
    }
}

/// Each element with each one before it.
fn pairs<T>(all: &[T]) -> impl Iterator<Item = (&T, &T)> {
    all.iter().enumerate().flat_map(move |(at, later)| all[..at].iter().map(move |earlier| (later, earlier)))
}

fn pointers<'r>(
    view: &View<'r>,
    module: &Module,
    instructions: impl Iterator<Item = Instruction<'r>>,
) -> Vec<Pointer> {
    let mut seen = FxHashSet::default();
    let pointer = |inst: Instruction<'r>| {
        let (pointer, accessed) = match (inst.opcode(), &inst.operands().collect::<Vec<_>>()[..]) {
            (Opcode::LLVMLoad, &[pointer]) => (pointer, inst.type_of()),
            (Opcode::LLVMStore, &[value, pointer]) => (pointer, value.type_of()),
            _ => return None,
        };
        let space = match pointer.type_of().shape() {
            Shape::Pointer { space: space @ 1.. } => format!(" addrspace({space})"),
            _ => String::new(),
        };
        seen.insert((pointer, accessed)).then(|| {
            let name = module.operand_text(pointer, false);
            Pointer { access: view.ids[&*inst], typed_name: format!("{accessed}{space}* {name}"), name }
        })
    };
    instructions.filter_map(pointer).collect()
}
