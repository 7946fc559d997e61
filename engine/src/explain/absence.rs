//! Why no tuple matches: how far each rule gets, and the literal that stops it.

use super::{Depths, Explainer, Solution, Verdict};
use crate::binding::{Bound, columns};
use crate::program::{Atom, Literal, RelationId, Role, Rule, Term};

impl Explainer<'_> {
    pub(super) fn miss(&mut self, node: usize, atom: &Atom, depths: Depths) {
        let program = &self.plan.program;
        let rules: Vec<&Rule> =
            self.rules_by_head[atom.relation.index()].iter().map(|&rule| &program.rules[rule]).collect();
        let Some(absences) = depths.absences.checked_sub(1) else {
            self.result.nodes[node].is_cut = !rules.is_empty();
            return;
        };
        let depths = Depths { absences, ..depths };
        if rules.iter().filter(|rule| rule.subsumes).any(|rule| self.was_subsumed(node, rule, atom, depths)) {
            return;
        }
        let other_guards = self.find_other_guards(atom);
        let applies = |rule: &&Rule| {
            !rule.subsumes && !rule.atoms().iter().any(|(atom, _)| other_guards.contains(&atom.relation))
        };
        for written in rules.into_iter().filter(applies) {
            let rule = self.unfold(written, &atom.terms);
            let (equalities, order) =
                (atom.terms.iter().filter(|&&term| term != Term::Any).count(), self.blaming_order(&rule));
            let Some((passed, solution)) = self.furthest(&rule, &order) else { continue };
            // The head does not fit. Among facts that is no news.
            if passed < equalities && rule.body.len() == equalities {
                continue;
            }
            let stopped = self.add(Verdict::Stopped, &Literal::Positive(written.head.clone()), Some(written));
            self.place(stopped, written);
            // The way there is shown, but not proved.
            self.premises(stopped, &rule, &order[..passed], &solution, Depths { proof: 0, absences: 0 });
            let obstacle = self.obstacle(solution.literal(&order[passed]), &rule, depths);
            let nodes = &mut self.result.nodes;
            nodes[stopped].children.push(obstacle);
            let last_claim = |it: usize| nodes[it].children.last().map(|&last| &nodes[last].claim);
            let repeats = |&other: &usize| {
                nodes[other].span == nodes[stopped].span && last_claim(other) == last_claim(stopped)
            };
            if !nodes[node].children.iter().any(repeats) {
                nodes[node].children.push(stopped);
            }
        }
    }

    /// Automatic demand has a version of each rule for each key relation, and only the version that was queried for `atom`
    /// has queried its own calls. Returns the key relations of the other versions.
    fn find_other_guards(&self, atom: &Atom) -> Vec<RelationId> {
        let key_relations = &self.plan.program.relation(atom.relation).key_relations;
        let is_queried = |&&(mask, keys): &&(u64, RelationId)| {
            let key: Option<Vec<_>> = columns(mask).map(|column| atom.terms[column].constant()).collect();
            key.is_some_and(|key| self.history.birth(keys, &key).is_some())
        };
        let Some(queried) = key_relations.iter().find(is_queried) else { return Vec::new() };
        key_relations.iter().filter(|&other| other != queried).map(|&(_, keys)| keys).collect()
    }

    fn was_subsumed(&mut self, node: usize, written: &Rule, atom: &Atom, depths: Depths) -> bool {
        let rule = self.unfold(written, &atom.terms);
        let (mut body, first) =
            (rule.body.clone(), atom.terms.iter().filter(|&&term| term != Term::Any).count());
        let [Literal::Positive(lesser), Literal::Positive(greater), ..] = &rule.body[first..] else {
            unreachable!("it is a subsumption rule")
        };
        body[first] = Literal::Positive(Atom {
            relation: self.history.with_subsumed(lesser.relation),
            ..lesser.clone()
        });
        let Some(solution) = self.solve(&rule, body, 1).into_iter().next() else { return false };
        let winner = self.tuple(greater.relation, solution.tuple(greater), depths);
        self.place(node, written);
        (self.result.nodes[node].verdict, self.result.nodes[node].children) =
            (Verdict::Subsumed, vec![winner]);
        true
    }

    /// As written, but with each literal once it is connected to what is known. A rule that asks on demand keeps its own
    /// order, because only there does a missing answer mean "no" and not "never asked".
    fn blaming_order(&self, rule: &Rule) -> Vec<Literal> {
        let mut callees = rule.atoms().into_iter().map(|(atom, _)| self.plan.program.relation(atom.relation));
        let is_fixed =
            callees.any(|callee| matches!(callee.role, Role::PartOf(_)) || !callee.key_relations.is_empty());
        let (mut waiting, mut order, mut bound) = (rule.body.clone(), Vec::new(), Bound::none(rule));
        while !waiting.is_empty() {
            let is_connected =
                |it: &Literal| it.variables().next().is_none() || it.terms().any(|term| bound.knows(term));
            let connected = waiting.iter().position(|it| bound.enables(it) && (is_fixed || is_connected(it)));
            let next = waiting.remove(
                connected
                    .or_else(|| waiting.iter().position(|it| bound.enables(it)))
                    .expect("the rule is grounded"),
            );
            bound.extend(next.terms());
            order.push(next);
        }
        order
    }

    /// The length of the longest start of `order` that has a solution, and one such. `None` if that is all of it.
    fn furthest(&mut self, rule: &Rule, order: &[Literal]) -> Option<(usize, Solution)> {
        let mut solution = Solution(Vec::new());
        for passed in 0..order.len() {
            match self.solve(rule, order[..=passed].to_vec(), 1).into_iter().next() {
                Some(further) => solution = further,
                None => return Some((passed, solution)),
            }
        }
        None
    }

    /// The node for a literal that fails, and whose known variables are constants by now.
    fn obstacle(&mut self, literal: Literal, rule: &Rule, depths: Depths) -> usize {
        let (negated, body) = match literal {
            Literal::Positive(atom) => return self.absent(atom, depths),
            Literal::Negative(atom) => (atom.clone(), vec![Literal::Positive(atom)]),
            Literal::Aggregate(aggregate) if let Some(atom) = aggregate.negated.clone() => {
                (atom, aggregate.body)
            }
            other => return self.add(Verdict::Fails, &other, Some(rule)),
        };
        let node = self.add(Verdict::Present, &Literal::Negative(negated), Some(rule));
        self.solutions_as_children(node, rule, body, 1, depths);
        self.result.nodes[node].is_cut = false;
        node
    }
}
