//! Builds the rules that derive the keys of one call, as a tree of semi-joins (Yannakakis, 1981).
//!
//! Each rule scans one atom, its source. Its other literals compute functions of the source's row or test that row, so it
//! derives at most one tuple for each row. The body is implied by the literals before the call, so no key is missed.

use super::budget::Projection;
use crate::binding::Bound;
use crate::limits;
use crate::program::{Atom, Literal, Program, Role, Rule, Term};

/// The possible sources for `call`, each with the mask of the columns that it determines. A source is an index into
/// `earlier`. The first is `None`, and stands for the constants alone.
pub(super) fn list_sources(rule: &Rule, call: &Atom, earlier: &[Literal]) -> Vec<(Option<usize>, u64)> {
    let functions = collect_functions(earlier);
    let atoms = (0..earlier.len()).filter(|&index| matches!(earlier[index], Literal::Positive(_)));
    let compute_mask = |source: Option<usize>| {
        let terms = source.into_iter().flat_map(|index| earlier[index].terms());
        compute_closure(rule, terms, &functions).mask(&call.terms)
    };
    std::iter::once(None).chain(atoms.map(Some)).map(|source| (source, compute_mask(source))).collect()
}

/// Adds to `program` the rules that derive `head` from `source`, one of [`list_sources`]. Returns their projections.
pub(super) fn add_rules(
    program: &mut Program,
    rule: &Rule,
    head: Atom,
    source: Option<usize>,
    earlier: &[Literal],
) -> Vec<Projection> {
    let get_atom =
        |index: usize| if let Literal::Positive(atom) = &earlier[index] { Some(atom) } else { None };
    let atoms = (0..earlier.len()).filter(|&index| Some(index) != source).filter_map(get_atom).collect();
    let source = source.and_then(get_atom);
    // A recursive call with the keys of its caller adds none.
    if source.is_some_and(|guard| guard.relation == head.relation && guard.terms == head.terms) {
        return Vec::new();
    }
    let functions = collect_functions(earlier);
    let mut builder = Builder { program, rule, head: &head, atoms, functions, projections: Vec::new() };
    let body = builder.build_body(source);
    builder.add_rule(head.clone(), source, body);
    builder.projections
}

/// The literals that have at most one solution for given inputs, and read no relation.
fn collect_functions(literals: &[Literal]) -> Vec<Literal> {
    let is_function = |literal: &&Literal| {
        matches!(literal, Literal::Compare { .. } | Literal::Apply { .. } | Literal::Pack { .. })
    };
    literals.iter().filter(is_function).cloned().collect()
}

/// The variables that `terms` determine through `functions`.
fn compute_closure(rule: &Rule, terms: impl IntoIterator<Item = Term>, functions: &[Literal]) -> Bound {
    let mut closure = Bound::of(rule, terms);
    closure.saturate(functions);
    closure
}

struct Builder<'a> {
    program: &'a mut Program,
    rule: &'a Rule,
    head: &'a Atom,
    /// The literals before the call that are not in the tree yet.
    atoms: Vec<&'a Atom>,
    functions: Vec<Literal>,
    projections: Vec<Projection>,
}

impl Builder<'_> {
    /// `source`, the functions of its row, and a test for each atom that shares a variable with these.
    fn build_body(&mut self, source: Option<&Atom>) -> Vec<Literal> {
        let mut body = Vec::from_iter(source.cloned().map(Literal::Positive));
        let bound = compute_closure(self.rule, body.iter().flat_map(Literal::terms), &self.functions);
        body.extend(self.functions.extract_if(.., |function| bound.enables(function)));
        let is_connected = |atom: &mut &Atom| {
            compute_closure(self.rule, atom.terms.iter().copied(), &self.functions).intersects(&bound)
        };
        let children: Vec<&Atom> = self.atoms.extract_if(.., is_connected).collect();
        body.extend(children.into_iter().map(|child| Literal::Positive(self.build_test(child, &bound))));
        body
    }

    /// An atom over variables of `bound` that holds if `source` has a matching row that passes its own tests.
    fn build_test(&mut self, source: &Atom, bound: &Bound) -> Atom {
        let body = self.build_body(Some(source));
        if body.len() == 1 {
            let terms = source.terms.iter().map(|&term| if bound.knows(term) { term } else { Term::Any });
            return Atom { terms: terms.collect(), ..source.clone() };
        }
        let shared = body
            .iter()
            .flat_map(Literal::terms)
            .filter(|&term| term.variable().is_some() && bound.knows(term));
        let test = self.program.add_subgoal(self.rule, "keys", shared.take(limits::ARITY));
        self.program.relations[test.relation.index()].role =
            Role::DemandFor(self.program.declared(self.head.relation));
        self.add_rule(test.clone(), Some(source), body);
        test
    }

    fn add_rule(&mut self, head: Atom, source: Option<&Atom>, body: Vec<Literal>) {
        self.projections.push(Projection { head: head.clone(), source: source.cloned() });
        self.program.rules.push(Rule { head, body, subsumes: false, ..self.rule.clone() });
    }
}
