//! From a syntax tree to a [`Program`]: names, types and groundedness. Reports every fault that it can.

mod clause;
mod grounding;
mod infer;
mod lint;
mod relations;
mod scope;
mod types;

use std::sync::Arc;

use crate::diagnostic::{Diagnostic, Severity};
use crate::heap::Heap;
use crate::library::Library;
use crate::limits;
use crate::program::Program;
use crate::source::Sources;
use crate::syntax::ast::Item;

pub(crate) use grounding::ungrounded_error;

/// What a clause can refer to.
struct Declarations<'a> {
    scopes: scope::Scopes<'a>,
    types: types::Types,
    relations: relations::Relations,
    heap: Heap,
}

/// The program, unless `diagnostics` gains an error.
pub(crate) fn check(
    items: &[Item],
    sources: &Arc<Sources>,
    library: &Library,
    diagnostics: &mut Vec<Diagnostic>,
) -> Option<Program> {
    let (scopes, items) = scope::expand(items, sources, diagnostics);
    if !diagnostics.is_empty() {
        return None;
    }
    let types = types::Types::declare(&items, &scopes, library).map_err(|it| diagnostics.extend(it)).ok()?;
    let relations = relations::Relations::declare(&items, &scopes, &types, sources, library, diagnostics);
    let declarations = Declarations { scopes, types, relations, heap: Heap::default() };
    let (mut rules, mut faulty) = (Vec::new(), 0);
    for &(scope, item) in &items {
        if let Item::Clause(clause) = item {
            let before = diagnostics.len();
            rules.extend(clause::lower(clause, scope, &declarations, diagnostics));
            faulty += usize::from(diagnostics[before..].iter().any(|it| it.severity == Severity::Error));
            if faulty == limits::FAULTS {
                return None;
            }
            lint::single_uses(clause, diagnostics);
        }
    }
    let all_lowered = diagnostics.iter().all(|it| it.severity == Severity::Warning);
    let mut program = Program {
        relations: declarations.relations.relations,
        rules,
        compounds: declarations.types.compounds,
        heap: Arc::new(declarations.heap),
        sources: Arc::clone(sources),
    };
    grounding::check(&mut program, diagnostics);
    diagnostics.extend(crate::strata::stratify(&program).err().into_iter().flatten());
    if all_lowered {
        lint::rules_that_never_fire(&program, diagnostics);
    }
    diagnostics.iter().all(|it| it.severity == Severity::Warning).then_some(program)
}
