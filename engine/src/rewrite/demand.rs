//! Computes a relation only for the keys that it is asked about: the magic-sets rewrite (Bancilhon, Maier,
//! Sagiv and Ullman, 1986).
//!
//! Each calling stratum gets a copy of the relation for each set of columns that it gives. A second relation
//! collects the keys, and guards every rule of the copy. Nothing bounds the cost, so this is only for `magic` relations, and
//! for those that have no other way to be computed. [`super::automatic`] restricts the others afterwards.

use rustc_hash::FxHashMap;

use super::modes::{Caller, Modes, cannot_be_listed, find_eligible, too_few_columns};
use super::sips::{self, Callees};
use crate::binding::{Bound, columns, ungrounded};
use crate::check::ungrounded_error;
use crate::diagnostic::Diagnostic;
use crate::limits;
use crate::program::{Atom, Literal, Program, RelationId, Role, Rule, Strategy, Term};
use crate::strata::Strata;

/// By index of an added rule that collects keys or stores a prefix: the head of the rule that it was split from, in the same
/// variables. Its tuples are needed only where that head is.
pub(super) type ServedHeads = FxHashMap<usize, Atom>;

pub(super) fn restrict(program: &Program) -> Result<(Program, ServedHeads), Vec<Diagnostic>> {
    let (strata, by_head) = (Strata::of(program), program.rules_by_head());
    let is_eligible = find_eligible(program, &by_head);
    let select = |strategy: Strategy| -> Vec<bool> {
        program
            .relations()
            .map(|(id, relation)| relation.strategy == strategy && is_eligible[id.index()])
            .collect()
    };
    let (mut on_demand, mut may_inherit_demand) = (select(Strategy::OnDemand), select(Strategy::Automatic));
    // The first error names the innermost call, which is the one that the user has to change.
    let mut first_errors = None;
    loop {
        let modes = Modes::new(program, &strata, &by_head, &on_demand);
        match Rewrite::run(&modes) {
            Ok(rewritten) => return Ok(rewritten),
            Err(Failure::Errors(errors)) => return Err(first_errors.unwrap_or(errors)),
            Err(Failure::UnboundColumns { caller, error }) => {
                let errors = first_errors.unwrap_or_else(|| vec![error]);
                if !std::mem::take(&mut may_inherit_demand[caller.index()]) {
                    return Err(errors);
                }
                on_demand[caller.index()] = true;
                first_errors = Some(errors);
            }
            Err(Failure::BetterInFull(relations)) => {
                relations.iter().for_each(|it| on_demand[it.index()] = false)
            }
        }
    }
}

enum Failure {
    Errors(Vec<Diagnostic>),
    /// A rule of `caller` binds too few columns of a call. The callers of `caller` may bind the others.
    UnboundColumns {
        caller: RelationId,
        error: Diagnostic,
    },
    /// Relations that are called with no key.
    BetterInFull(Vec<RelationId>),
}

/// The calls of one context share their copies.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Context {
    number: usize,
    /// Under a negation, one call's keys must not mix with another's: they may depend on its absent answers.
    shares_across_strata: bool,
}

#[derive(Clone, Copy)]
struct Copied {
    answers: RelationId,
    keys: RelationId,
}

/// The rule whose calls are being rewritten.
#[derive(Clone, Copy)]
struct Site<'a> {
    rule: &'a Rule,
    caller: &'a Caller<'a>,
    context: Context,
    stores_prefixes: bool,
}

struct Rewrite<'a> {
    modes: &'a Modes<'a>,
    result: Program,
    copies: FxHashMap<(Context, RelationId, u64), Copied>,
    todo: Vec<(Context, RelationId, u64)>,
    served_heads: ServedHeads,
    contexts: usize,
    better_in_full: Vec<RelationId>,
}

impl<'a> Rewrite<'a> {
    fn run(modes: &'a Modes<'a>) -> Result<(Program, ServedHeads), Failure> {
        let program = modes.program;
        let mut rewrite = Rewrite {
            modes,
            result: program.without_rules(),
            copies: FxHashMap::default(),
            todo: Vec::new(),
            served_heads: ServedHeads::default(),
            contexts: 0,
            better_in_full: Vec::new(),
        };
        for group in &modes.strata.groups {
            let whole: Vec<RelationId> =
                group.iter().copied().filter(|it| !modes.on_demand[it.index()]).collect();
            let context = rewrite.new_context(&whole);
            for rule in whole.iter().flat_map(|&relation| modes.rules(relation)) {
                let missing =
                    if modes.is_marked(rule.head.relation) { ungrounded(rule, 0) } else { Vec::new() };
                if !missing.is_empty() {
                    return Err(Failure::Errors(vec![cannot_be_listed(program, rule.head.relation)]));
                }
                rewrite.attempt(rule, None, context)?;
            }
        }
        while let Some(key @ (context, relation, mask)) = rewrite.todo.pop() {
            let copy = rewrite.copies[&key];
            for rule in modes.rules(relation) {
                rewrite.attempt(rule, Some((copy, mask)), context)?;
            }
        }
        if !rewrite.better_in_full.is_empty() {
            return Err(Failure::BetterInFull(rewrite.better_in_full));
        }
        rewrite.check_stratified()?;
        Ok((rewrite.result, rewrite.served_heads))
    }

    fn new_context(&mut self, relations: &[RelationId]) -> Context {
        self.contexts += 1;
        Context { number: self.contexts, shares_across_strata: !self.modes.negates_a_call(relations) }
    }

    /// Goes on past a relation that is called with no key, since a fresh start for each would be quadratic.
    fn attempt(
        &mut self,
        rule: &Rule,
        guard: Option<(Copied, u64)>,
        context: Context,
    ) -> Result<(), Failure> {
        match self.rule(rule.clone(), guard, context) {
            Err(Failure::BetterInFull(relations)) => self.better_in_full.extend(relations),
            Err(_) if !self.better_in_full.is_empty() => {}
            outcome => return outcome,
        }
        Ok(())
    }

    fn rule(
        &mut self,
        mut rule: Rule,
        guard: Option<(Copied, u64)>,
        context: Context,
    ) -> Result<(), Failure> {
        let caller = Caller { modes: self.modes, head: rule.head.relation };
        let mut before = Vec::new();
        if let Some((copy, mask)) = guard {
            let terms = columns(mask).map(|column| rule.head.terms[column]).collect();
            before.push(Literal::Positive(Atom { relation: copy.keys, terms, span: rule.head.span }));
            rule.head.relation = copy.answers;
        }
        let whole = Rule { body: [&before[..], &rule.body[..]].concat(), ..rule.clone() };
        let missing = ungrounded(&whole, 0);
        if !missing.is_empty() {
            return Err(Failure::Errors(ungrounded_error(&whole, &missing)));
        }
        let mut body = std::mem::take(&mut rule.body);
        let answers_arrive_late = guard.is_some() || self.modes.strata.is_recursive(caller.head);
        let site = Site {
            rule: &rule,
            caller: &caller,
            context,
            stores_prefixes: answers_arrive_late && !rule.subsumes,
        };
        let evaluated = self.body(&mut body, before, site)?;
        // In the order in which the calls get their keys, which `why-not` follows.
        rule.body = if rule.subsumes { body } else { evaluated };
        self.result.rules.push(rule);
        Ok(())
    }

    /// Redirects the on-demand calls of `body`, which is evaluated after the literals `start`. Returns the two
    /// together, in that order of evaluation.
    fn body(
        &mut self,
        body: &mut [Literal],
        start: Vec<Literal>,
        site: Site<'_>,
    ) -> Result<Vec<Literal>, Failure> {
        let has_call = |literal: &Literal| {
            let mut found = false;
            literal.visit_atoms(&mut |atom, _| found |= site.caller.is_on_demand(atom));
            found
        };
        if !body.iter().any(has_call) {
            return Ok([&start[..], body].concat());
        }
        let mut bound = Bound::of(site.rule, start.iter().flat_map(Literal::terms));
        let (order, mut stuck) = sips::order(body, &mut bound.clone(), site.caller);
        // The rule is grounded, so whatever is stuck waits for a call that is asked too little. That call reports it.
        stuck.sort_by_key(|&it| !matches!(body[it], Literal::Positive(_)));
        let (mut before, mut passed, mut tests) = (start, Vec::new(), Vec::new());
        for index in order.into_iter().chain(stuck) {
            let (is_call, is_positive) =
                (has_call(&body[index]), matches!(body[index], Literal::Positive(_)));
            let is_only_a_test =
                is_call && !is_positive && body[index].variables().all(|it| bound.contains(it));
            if let Literal::Positive(atom) | Literal::Negative(atom) = &body[index]
                && is_call
            {
                self.check_call(atom, bound.mask(&atom.terms), site.caller)?;
            }
            if is_call && is_positive && site.stores_prefixes && before.len() > 1 {
                let later = (0..body.len()).filter(|it| !passed.contains(it)).flat_map(|it| body[it].terms());
                if let Some(prefix) =
                    self.store(&before, later.filter(|&term| bound.knows(term)), &bound, site.rule)
                {
                    before = vec![prefix];
                }
            }
            match &mut body[index] {
                Literal::Positive(atom) | Literal::Negative(atom) if is_call => {
                    self.call(atom, bound.mask(&atom.terms), &before, site)?
                }
                Literal::Aggregate(aggregate) => drop(self.body(
                    &mut aggregate.body,
                    before.clone(),
                    Site { stores_prefixes: false, ..site },
                )?),
                _ => {}
            }
            bound.extend(body[index].terms());
            if is_only_a_test {
                tests.push(body[index].clone());
            } else {
                before.push(body[index].clone());
                passed.push(index);
            }
        }
        Ok([before, tests].concat())
    }

    /// Keeps the bindings that wait for an answer in a relation (a "supplementary" one), so that the answer finds them by
    /// its key, and need not undo the joins and computations that made the key.
    fn store(
        &mut self,
        prefix: &[Literal],
        needed: impl Iterator<Item = Term>,
        bound: &Bound,
        rule: &Rule,
    ) -> Option<Literal> {
        let in_head = rule.head.terms.iter().copied().filter(|&term| bound.knows(term));
        let terms: Vec<Term> = needed.chain(in_head).collect();
        if Bound::of(rule, terms.iter().copied()).len() > limits::ARITY {
            return None;
        }
        let head = self.result.add_subgoal(rule, "waiting", terms.into_iter());
        self.add_prefix_rule(head.clone(), prefix, rule);
        Some(Literal::Positive(head))
    }

    fn add_prefix_rule(&mut self, head: Atom, prefix: &[Literal], served: &Rule) {
        self.served_heads.insert(self.result.rules.len(), served.head.clone());
        self.result.rules.push(Rule { head, body: prefix.to_vec(), subsumes: false, ..served.clone() });
    }

    fn check_call(&self, atom: &Atom, mask: u64, caller: &Caller<'_>) -> Result<(), Failure> {
        let (modes, relation) = (self.modes, atom.relation);
        if !modes.accepts(relation, mask) {
            return Err(Failure::UnboundColumns {
                caller: caller.head,
                error: too_few_columns(modes, atom, mask),
            });
        }
        if mask == 0 && modes.rules(relation).all(|it| ungrounded(it, 0).is_empty()) {
            return Err(Failure::BetterInFull(vec![relation]));
        }
        Ok(())
    }

    fn call(
        &mut self,
        atom: &mut Atom,
        mask: u64,
        before: &[Literal],
        site: Site<'_>,
    ) -> Result<(), Failure> {
        let (Site { rule, caller, context, .. }, relation) = (site, atom.relation);
        let is_shared = context.shares_across_strata || self.modes.strata.together(caller.head, relation);
        let context = if is_shared { context } else { self.new_context(&[relation]) };
        let copy = self.copy(context, relation, mask, atom)?;
        let head = Atom {
            relation: copy.keys,
            terms: columns(mask).map(|it| atom.terms[it]).collect(),
            span: atom.span,
        };
        let is_head = |literal: &Literal| matches!(literal, Literal::Positive(it) if it.relation == head.relation && it.terms == head.terms);
        if !before.iter().any(is_head) {
            self.add_prefix_rule(head, before, rule);
        }
        atom.relation = copy.answers;
        Ok(())
    }

    fn copy(
        &mut self,
        context: Context,
        relation: RelationId,
        mask: u64,
        call: &Atom,
    ) -> Result<Copied, Failure> {
        if let Some(&copy) = self.copies.get(&(context, relation, mask)) {
            return Ok(copy);
        }
        let original = self.modes.program.relation(relation);
        if self.copies.len() >= limits::DEMAND_COPIES {
            let message = format!("on-demand relations need more than {} copies", limits::DEMAND_COPIES);
            return Err(Failure::Errors(vec![Diagnostic::error(call.span, message)]));
        }
        let key_columns = columns(mask).map(|column| original.columns[column].clone()).collect();
        let answers =
            original.auxiliary(original.name.clone(), original.columns.clone(), Role::PartOf(relation));
        let keys =
            original.auxiliary(format!("{}.asked", original.name), key_columns, Role::DemandFor(relation));
        let copy =
            Copied { answers: self.result.add_relation(answers), keys: self.result.add_relation(keys) };
        self.copies.insert((context, relation, mask), copy);
        self.todo.push((context, relation, mask));
        Ok(copy)
    }

    fn check_stratified(&self) -> Result<(), Failure> {
        let (program, strata) = (&self.result, Strata::of(&self.result));
        let Some(&(rule, negated, _)) = strata.faults(program).first() else { return Ok(()) };
        let cycle = strata.path(program, negated.relation, rule.head.relation);
        let name = |relation: RelationId| &program.relation(program.declared(relation)).name;
        let mut asks = cycle
            .iter()
            .filter(|(rule, _)| matches!(program.relation(rule.head.relation).role, Role::DemandFor(_)));
        let (call, feedback) = asks.next_back().expect("only demand can close a new cycle");
        let message =
            format!("demand for `{}` passes through a negation inside a cycle", name(call.head.relation));
        let help = format!(
            "ask `{}` without negating it, or compute the answers that can matter in a relation outside the cycle",
            name(negated.relation)
        );
        let mut error = Diagnostic::error(call.head.span, message).help(help);
        error = error.label(feedback.span, "the keys come from this recursion, which depends on the answers");
        if negated.span != call.head.span {
            error =
                error.label(negated.span, format!("`{}` has to be complete here", name(negated.relation)));
        }
        Err(Failure::Errors(vec![error]))
    }
}
