//! Why a tuple holds.

use super::{Depths, Explainer, Solution, Verdict};
use crate::builtin::{Comparison, Fold};
use crate::heap::Word;
use crate::program::{Aggregate, Literal, RelationId, Role, Rule, Term};

impl Explainer<'_> {
    pub(super) fn prove(&mut self, node: usize, relation: RelationId, tuple: &[Word], depths: Depths) {
        let program = &self.plan.program;
        let Some(birth) = self.history.birth(relation, tuple) else { return };
        let written = &program.rules[birth.rule];
        let is_own_input = |id: RelationId| {
            program.relation(id).role == Role::PartOf(relation) && program.relation(id).is_input()
        };
        if matches!(&written.body[..], [Literal::Positive(atom)] if is_own_input(atom.relation)) {
            return;
        }
        self.place(node, written);
        let rule = self.unfold(written, &tuple.iter().map(|&word| Term::Constant(word)).collect::<Vec<_>>());
        if rule.body.len() == tuple.len() {
            return;
        }
        self.result.nodes[node].verdict = Verdict::Derived;
        let Some(remaining) = depths.proof.checked_sub(1) else {
            self.result.nodes[node].is_cut = true;
            return;
        };
        let (mut body, mut recursive) = (rule.body.clone(), Vec::new());
        for literal in &mut body {
            if let Literal::Positive(atom) = literal
                && self.strata.together(atom.relation, relation)
            {
                recursive.push(atom.clone());
                atom.relation = self.history.with_subsumed(atom.relation);
            }
        }
        // Premises from earlier turns make the proof well-founded, and the earliest make it short.
        let solutions = self.solve(&rule, body, if recursive.is_empty() { 1 } else { usize::MAX });
        let latest = |solution: &Solution| {
            recursive
                .iter()
                .filter_map(|atom| self.history.birth(atom.relation, &solution.tuple(atom)))
                .map(|it| it.turn)
                .max()
        };
        let solution = solutions.into_iter().min_by_key(latest).expect("the rule derived the tuple");
        assert!(latest(&solution) < Some(birth.turn), "a tuple is derived from earlier ones");
        // Demand reorders a body. The reader knows it as it was written, with what was inlined after that.
        let mut premises = rule.body.clone();
        premises.sort_by_key(|literal| match literal {
            Literal::Positive(atom) | Literal::Negative(atom) if rule.span.contains(atom.span) => {
                atom.span.start
            }
            _ => u32::MAX,
        });
        self.premises(node, &rule, &premises, &solution, Depths { proof: remaining, ..depths });
    }

    /// Adds a child to `node` for each of `literals` that says something. They hold under `solution`.
    pub(super) fn premises(
        &mut self,
        node: usize,
        rule: &Rule,
        literals: &[Literal],
        solution: &Solution,
        depths: Depths,
    ) {
        for literal in literals {
            let child = match solution.literal(literal) {
                Literal::Positive(atom) => self.tuple(atom.relation, solution.tuple(&atom), depths),
                Literal::Negative(atom) => self.absent(atom, depths),
                Literal::Aggregate(aggregate) => self.aggregate(aggregate, rule, depths),
                Literal::Compare { comparison: Comparison::Equal, .. } => continue,
                test @ Literal::Compare { .. } => self.add(Verdict::Test, &test, Some(rule)),
                _ => continue,
            };
            let claims =
                |it: &usize| *it == child || self.result.nodes[*it].claim == self.result.nodes[child].claim;
            if !self.result.nodes[node].children.iter().any(claims) {
                self.result.nodes[node].children.push(child);
            }
        }
    }

    /// The node for an aggregate whose inputs and result are constants.
    fn aggregate(&mut self, aggregate: Aggregate, rule: &Rule, depths: Depths) -> usize {
        if let Some(atom) = &aggregate.negated {
            return self.add(Verdict::Absent, &Literal::Positive(atom.clone()), Some(rule));
        }
        let node = self.add(Verdict::Aggregate, &Literal::Aggregate(aggregate.clone()), Some(rule));
        let is_extreme = matches!(aggregate.fold, Fold::Min | Fold::Max);
        let mut body = aggregate.body;
        body.extend(is_extreme.then(|| Literal::equal(aggregate.kind, aggregate.value, aggregate.result)));
        self.solutions_as_children(node, rule, body, if is_extreme { 1 } else { Self::MOST_LISTED }, depths);
        self.result.nodes[node].is_cut &= !is_extreme;
        node
    }

    pub(super) fn solutions_as_children(
        &mut self,
        node: usize,
        rule: &Rule,
        mut body: Vec<Literal>,
        most: usize,
        depths: Depths,
    ) {
        let mut rule = rule.clone();
        rule.name_wildcards(&mut body, &self.plan.program);
        let solutions = self.solve(&rule, body.clone(), most + 1);
        self.result.nodes[node].is_cut = solutions.len() > most;
        solutions.iter().take(most).for_each(|solution| self.premises(node, &rule, &body, solution, depths));
    }
}
