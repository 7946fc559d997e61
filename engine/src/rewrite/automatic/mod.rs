//! Automatic demand: restricts relations without a qualifier to the keys that their callers query, at a bounded cost.
//!
//! It takes the *baseline*, which is the program as it would run with `no_magic` on all of these relations. Unlike the
//! rewrite of `magic` relations it makes no copy and stores no join. It adds a *key relation* for each adornment (a set of
//! bound columns) of a restricted relation, and a *guard*, an atom of that key relation, to each rule.
//!
//! # The bound
//!
//! Let N be the number of tuples that the baseline reads or derives. For every input:
//!
//! 1. A guard only filters, so each relation of the baseline holds a subset of its baseline tuples.
//! 2. Each added rule is a semi-join: its head is a function of one row of one atom, its *source*, and all other literals
//!    only test that row (see [`key_rules`]). So each added tuple is a projection of one row of the baseline, or of the
//!    constants of one call.
//! 3. [`budget`] enumerates these projections from the rules alone, and allows `MAX_PROJECTIONS` = 8 for each relation.
//!
//! So the result holds at most 9 N tuples, and 64 more for each call with constant keys. A relation that does not fit these
//! conditions is computed in full, which cannot fail.

mod budget;
mod key_rules;

use std::collections::VecDeque;

use rustc_hash::FxHashMap;

use self::budget::Projection;
use super::demand::ServedHeads;
use super::sips::{self, Callees};
use crate::binding::{Bound, columns};
use crate::program::{Atom, Literal, Program, RelationId, Role, Rule, Strategy, Term};
use crate::strata::Strata;

/// The rules of a relation are evaluated once for each of its adornments.
const MAX_ADORNMENTS: usize = 3;

pub(super) fn restrict(baseline: Program, served_heads: &ServedHeads) -> Program {
    let is_automatic = |rule: &Rule| baseline.relation(rule.head.relation).strategy == Strategy::Automatic;
    if !baseline.rules.iter().any(is_automatic) {
        return baseline;
    }
    let mut is_restricted = find_candidates(&baseline);
    let mut adornments = vec![Vec::new(); baseline.relations.len()];
    // Each failed attempt rejects a relation or replaces an adornment with a smaller one, so the loop terminates.
    while is_restricted.contains(&true) {
        match Rewrite::run(&baseline, served_heads, &Restricted(&is_restricted), &mut adornments) {
            Ok(program) => return program,
            Err(rejected) => rejected.iter().for_each(|relation| is_restricted[relation.index()] = false),
        }
    }
    baseline
}

/// By relation: whether it may be far larger than what its callers query.
fn find_candidates(program: &Program) -> Vec<bool> {
    let (strata, by_head) = (Strata::of(program), program.rules_by_head());
    let mut is_candidate = vec![false; program.relations.len()];
    for &id in strata.groups.iter().flatten() {
        let relation = program.relation(id);
        let rules = || by_head[id.index()].iter().map(|&index| &program.rules[index]);
        let passes_demand = |rule: &Rule| {
            rule.atoms()
                .iter()
                .any(|(atom, _)| is_candidate[atom.relation.index()] || is_magic_call(program, atom))
        };
        let may_be_large =
            || relation.columns.len() > 1 && (strata.is_recursive(id) || rules().any(is_product));
        // A `magic` relation still has rules if a call gave it no key. That call may get one from a guard.
        let is_eligible = matches!(relation.strategy, Strategy::Automatic | Strategy::OnDemand)
            && !relation.is_output()
            // A tuple outside the keys may subsume one inside them.
            && !rules().any(|rule| rule.subsumes);
        is_candidate[id.index()] = is_eligible && (rules().any(passes_demand) || may_be_large());
    }
    is_candidate
}

/// Whether the head combines the values of several atoms.
fn is_product(rule: &Rule) -> bool {
    let atoms = rule.atoms();
    let is_joined =
        |term: &&Term| term.variable().is_some() && atoms.iter().any(|(atom, _)| atom.terms.contains(term));
    let covers_head =
        |atom: &Atom| rule.head.terms.iter().filter(is_joined).all(|term| atom.terms.contains(term));
    !atoms.is_empty() && !atoms.iter().any(|(atom, _)| covers_head(atom))
}

fn is_magic_call(program: &Program, atom: &Atom) -> bool {
    matches!(program.relation(atom.relation).role,
        Role::PartOf(original) if program.relation(original).strategy == Strategy::OnDemand)
}

fn contains_atom(literal: &Literal, predicate: impl Fn(&Atom) -> bool) -> bool {
    let mut is_found = false;
    literal.visit_atoms(&mut |atom, _| is_found |= predicate(atom));
    is_found
}

/// By relation of the baseline: whether it gets guards.
struct Restricted<'a>(&'a [bool]);

impl Callees for Restricted<'_> {
    fn is_on_demand(&self, atom: &Atom) -> bool {
        self.0[atom.relation.index()]
    }

    fn accepts(&self, _: &Atom, _: u64) -> bool {
        true
    }

    fn wants_everything(&self, _: &Atom) -> bool {
        false
    }
}

struct Rewrite<'a> {
    restricted: &'a Restricted<'a>,
    /// By relation: masks of bound columns, none of which contains another. They are kept from one attempt to the next.
    adornments: &'a mut [Vec<u64>],
    /// At first its rules are only the added ones.
    result: Program,
    /// The adornments whose rules are still to be guarded, each with its key relation.
    pending: VecDeque<(RelationId, u64, RelationId)>,
    projections: Vec<Projection>,
    rejected: Vec<RelationId>,
    has_replaced_adornment: bool,
}

impl<'a> Rewrite<'a> {
    /// Fails with the relations to compute in full. If there are none, `adornments` has changed.
    fn run(
        baseline: &Program,
        served_heads: &ServedHeads,
        restricted: &'a Restricted<'a>,
        adornments: &'a mut [Vec<u64>],
    ) -> Result<Program, Vec<RelationId>> {
        let mut rewrite = Self {
            restricted,
            adornments,
            result: baseline.without_rules(),
            pending: VecDeque::new(),
            projections: Vec::new(),
            rejected: Vec::new(),
            has_replaced_adornment: false,
        };
        let get_served_head = |index: usize| served_heads.get(&index).unwrap_or(&baseline.rules[index].head);
        let (mut rules, mut to_guard) = (Vec::new(), FxHashMap::<RelationId, Vec<usize>>::default());
        for (index, rule) in baseline.rules.iter().enumerate() {
            // Inserting a fact costs less than testing a guard.
            if restricted.is_on_demand(get_served_head(index)) && !rule.body.is_empty() {
                to_guard.entry(get_served_head(index).relation).or_default().push(index);
            } else {
                rules.push((index, rewrite.rewrite_rule(rule, None)));
            }
        }
        while let Some((relation, mask, keys)) = rewrite.pending.pop_front() {
            for &index in to_guard.get(&relation).into_iter().flatten() {
                let rule = &baseline.rules[index];
                let guard = build_guard(rule, get_served_head(index), mask, keys);
                rules.push((index, rewrite.rewrite_rule(rule, guard)));
            }
        }
        let Self { mut result, projections, rejected, has_replaced_adornment, .. } = rewrite;
        if has_replaced_adornment || !rejected.is_empty() {
            return Err(rejected);
        }
        rules.sort_by_key(|&(index, _)| index);
        result.rules.splice(..0, rules.into_iter().map(|(_, rule)| rule));
        let is_added = |relation: RelationId| relation.index() >= baseline.relations.len();
        let mut invalid = budget::find_excess(&result, &projections, is_added);
        if invalid.is_empty() {
            invalid = find_unsafe_cycles(&result, is_added);
        }
        if invalid.is_empty() {
            Ok(result)
        } else {
            Err(invalid.iter().map(|&keys| result.declared(keys)).collect())
        }
    }

    fn rewrite_rule(&mut self, rule: &Rule, guard: Option<Atom>) -> Rule {
        let guard = Vec::from_iter(guard.map(Literal::Positive));
        let ordered = self.add_key_rules(rule, &rule.body, guard);
        // `why-not` follows the order in which calls get their keys. A subsumption rule has its first atoms fixed.
        Rule { body: if rule.subsumes { rule.body.clone() } else { ordered }, ..rule.clone() }
    }

    /// Adds the key rules for the calls in `body`, which is evaluated after `earlier`. Returns both, in evaluation order.
    fn add_key_rules(&mut self, rule: &Rule, body: &[Literal], mut earlier: Vec<Literal>) -> Vec<Literal> {
        let restricted = self.restricted;
        let has_call = |literal: &Literal| contains_atom(literal, |atom| restricted.is_on_demand(atom));
        if !body.iter().any(has_call) {
            return [&earlier, body].concat();
        }
        // No literal moves across a `magic` call, whose keys come from the literals before it.
        let is_barrier = |literal: &Literal| contains_atom(literal, |atom| is_magic_call(&self.result, atom));
        let segments: Vec<&[Literal]> = body.chunk_by(|a, b| !is_barrier(a) && !is_barrier(b)).collect();
        for segment in segments {
            let mut bound = Bound::of(rule, earlier.iter().flat_map(Literal::terms));
            let (order, unordered) = sips::order(segment, &mut bound, restricted);
            for literal in order.into_iter().chain(unordered).map(|index| &segment[index]) {
                match literal {
                    Literal::Positive(call) | Literal::Negative(call) if has_call(literal) => {
                        self.add_call(rule, call, &earlier)
                    }
                    Literal::Aggregate(aggregate) => {
                        drop(self.add_key_rules(rule, &aggregate.body, earlier.clone()))
                    }
                    _ => {}
                }
                earlier.push(literal.clone());
            }
        }
        earlier
    }

    fn add_call(&mut self, rule: &Rule, call: &Atom, earlier: &[Literal]) {
        let sources = key_rules::list_sources(rule, call, earlier);
        let Some(mask) = self.select_adornment(call.relation, sources.iter().map(|&(_, mask)| mask)) else {
            return self.rejected.push(call.relation);
        };
        let &(source, _) =
            sources.iter().find(|(_, bound)| mask & !bound == 0).expect("a source binds `mask`");
        let head = Atom {
            relation: self.get_key_relation(call.relation, mask),
            terms: columns(mask).map(|column| call.terms[column]).collect(),
            span: call.span,
        };
        self.projections.extend(key_rules::add_rules(&mut self.result, rule, head, source, earlier));
    }

    /// A subset of one of the `available` masks. `None` if they are all empty, or `relation` has too many adornments.
    fn select_adornment(
        &mut self,
        relation: RelationId,
        available: impl DoubleEndedIterator<Item = u64> + Clone,
    ) -> Option<u64> {
        let known = &mut self.adornments[relation.index()];
        if let Some(&mask) = known.iter().find(|&&mask| available.clone().any(|bound| mask & !bound == 0)) {
            return Some(mask);
        }
        // The first of the largest.
        let mask = available.rev().max_by_key(|mask| mask.count_ones()).filter(|&mask| mask != 0)?;
        self.has_replaced_adornment |= known.extract_if(.., |larger| mask & !*larger == 0).count() > 0;
        known.push(mask);
        (known.len() <= MAX_ADORNMENTS).then_some(mask)
    }

    fn get_key_relation(&mut self, relation: RelationId, mask: u64) -> RelationId {
        let original = self.result.relation(relation);
        if let Some(&(_, keys)) = original.key_relations.iter().find(|&&(known, _)| known == mask) {
            return keys;
        }
        let key_columns = columns(mask).map(|column| original.columns[column].clone()).collect();
        let keys =
            original.auxiliary(format!("{}.keys", original.name), key_columns, Role::DemandFor(relation));
        let keys = self.result.add_relation(keys);
        self.result.relations[relation.index()].key_relations.push((mask, keys));
        self.pending.push_back((relation, mask, keys));
        keys
    }
}

/// The guard for `rule`, which derives `served_head` or a part of a body that does. Such a part may bind only some of the
/// head's variables, and the others become `_`, so that the guard adds no binding.
fn build_guard(rule: &Rule, served_head: &Atom, mask: u64, keys: RelationId) -> Option<Atom> {
    let bound = Bound::of(rule, rule.body.iter().flat_map(Literal::terms));
    let terms = columns(mask).map(|column| served_head.terms[column]);
    let terms: Vec<Term> = terms.map(|term| if bound.knows(term) { term } else { Term::Any }).collect();
    terms.iter().any(|&term| term != Term::Any).then_some(Atom {
        relation: keys,
        terms,
        span: served_head.span,
    })
}

/// The added relations that close a cycle through a negation, an aggregate or a subsumption. In the last case, other
/// rules of the cycle would see tuples that are subsumed later.
fn find_unsafe_cycles(program: &Program, is_added: impl Fn(RelationId) -> bool) -> Vec<RelationId> {
    let strata = Strata::of(program);
    let mut on_cycles = Vec::new();
    for (rule, negated, _) in strata.faults(program) {
        let path = strata.path(program, negated.relation, rule.head.relation);
        on_cycles.extend(path.iter().map(|(rule, _)| rule.head.relation).chain([rule.head.relation]));
    }
    for rule in program.rules.iter().filter(|rule| rule.subsumes) {
        on_cycles.extend(&strata.groups[strata.group_of(rule.head.relation)]);
    }
    on_cycles.retain(|&relation| is_added(relation));
    on_cycles
}
