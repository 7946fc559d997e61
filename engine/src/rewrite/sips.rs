//! Sideways information passing: in which order a body makes its on-demand calls, and what each is told.
//!
//! The order follows shared variables, not the order in which the literals are written.

use crate::binding::{Bound, all_columns};
use crate::program::{Atom, Literal, Term};

/// What the order depends on.
pub(super) trait Callees {
    fn is_on_demand(&self, atom: &Atom) -> bool;
    /// Whether the callee can answer when given the columns of `mask`.
    fn accepts(&self, atom: &Atom, mask: u64) -> bool;
    /// Whether to tell the callee as much as the body can, even at the price of a cross product.
    fn wants_everything(&self, atom: &Atom) -> bool;
}

/// The positions of the literals of `body` in order of evaluation, and the literals that can never be evaluated.
pub(super) fn order(body: &[Literal], bound: &mut Bound, callees: &impl Callees) -> (Vec<usize>, Vec<usize>) {
    let mut waiting: Vec<usize> = (0..body.len()).collect();
    let mut order = Vec::new();
    let has_greedy_call = |waiting: &[usize]| {
        waiting.iter().any(|&it| matches!(&body[it], Literal::Positive(atom) if callees.is_on_demand(atom) && callees.wants_everything(atom)))
    };
    loop {
        let greedy = has_greedy_call(&waiting);
        let ranked = waiting
            .iter()
            .enumerate()
            .filter_map(|(at, &it)| Some((rank(&body[it], bound, greedy, body, callees)?, at)));
        let Some((_, at)) = ranked.min() else { return (order, waiting) };
        let next = waiting.remove(at);
        bound.extend(body[next].terms());
        order.push(next);
    }
}

/// Lower goes first. `None` when the literal cannot be evaluated yet.
fn rank(
    literal: &Literal,
    bound: &Bound,
    greedy: bool,
    body: &[Literal],
    callees: &impl Callees,
) -> Option<(u8, u32)> {
    // A constant may select many rows, so beside other bindings it makes a product, which can dwarf the whole callee.
    let takes_constants = greedy || bound.len() == 0;
    let is_connected = |atom: &Atom| {
        atom.terms.iter().any(|&term| bound.knows(term) && (takes_constants || term.variable().is_some()))
    };
    match literal {
        Literal::Positive(atom) if callees.is_on_demand(atom) => {
            let mask = bound.mask(&atom.terms);
            let free = (all_columns(atom.terms.len()) & !mask).count_ones();
            let class = match (mask, callees.wants_everything(atom)) {
                (0, _) if free > 0 => 6,
                (_, true) => 4,
                (_, false) => 2,
            };
            // Between equals, the call that is given an earlier column goes first, wherever it is written.
            callees.accepts(atom, mask).then_some((class, free * 128 + mask.trailing_zeros()))
        }
        Literal::Positive(atom) if is_connected(atom) || literal.variables().next().is_none() => Some((1, 0)),
        Literal::Positive(atom) => Some((if greedy { 3 } else { 5 }, first_column_fed(atom, body, callees))),
        _ if !bound.enables(literal) => None,
        _ => {
            let mut calls = false;
            literal.visit_atoms(&mut |atom, _| calls |= callees.is_on_demand(atom));
            // A negated or aggregated call waits for every atom that can narrow its keys.
            Some((if calls { 5 } else { 0 }, u32::MAX))
        }
    }
}

/// The first column of any on-demand call that `atom` gives a value to. Relations tend to recurse from there.
fn first_column_fed(atom: &Atom, body: &[Literal], callees: &impl Callees) -> u32 {
    let calls = body.iter().filter_map(|it| if let Literal::Positive(call) = it { Some(call) } else { None });
    let is_fed = |term: &Term| term.variable().is_some() && atom.terms.contains(term);
    let fed =
        calls.filter(|call| callees.is_on_demand(call)).filter_map(|call| call.terms.iter().position(is_fed));
    fed.min().map_or(u32::MAX - 1, |column| column as u32)
}
