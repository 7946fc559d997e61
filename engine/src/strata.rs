//! Groups relations into strata, so that a relation is complete before it is negated or aggregated.

use petgraph::algo::{astar, kosaraju_scc};
use petgraph::graph::{DiGraph, NodeIndex};

use crate::diagnostic::Diagnostic;
use crate::program::{Atom, Dependence, Program, RelationId, Rule};

pub struct Strata {
    /// Relations that depend on one another. Each group comes after those that it reads.
    pub groups: Vec<Vec<RelationId>>,
    group_of: Vec<usize>,
    /// An edge leads from a head to each relation of its body, and holds the atom's place in the rules.
    reads: DiGraph<(), (usize, usize)>,
}

/// Fails, showing the cycles, when relations depend on their own negation or aggregate.
pub(crate) fn stratify(program: &Program) -> Result<Strata, Vec<Diagnostic>> {
    let strata = Strata::of(program);
    let mut faults = strata.faults(program);
    faults.sort_by_key(|(rule, ..)| strata.group_of(rule.head.relation));
    faults.dedup_by_key(|(rule, ..)| strata.group_of(rule.head.relation));
    let errors: Vec<_> =
        faults.into_iter().map(|(rule, atom, how)| strata.cycle(program, rule, atom, how)).collect();
    if errors.is_empty() { Ok(strata) } else { Err(errors) }
}

impl Strata {
    pub fn of(program: &Program) -> Self {
        let mut reads = DiGraph::new();
        let nodes: Vec<NodeIndex> = program.relations.iter().map(|_| reads.add_node(())).collect();
        for (index, rule) in program.rules.iter().enumerate() {
            for (position, (atom, _)) in rule.atoms().into_iter().enumerate() {
                reads.add_edge(
                    nodes[rule.head.relation.index()],
                    nodes[atom.relation.index()],
                    (index, position),
                );
            }
        }
        let relations =
            |group: Vec<NodeIndex>| group.iter().map(|node| RelationId(node.index() as u32)).collect();
        let groups: Vec<Vec<RelationId>> = kosaraju_scc(&reads).into_iter().map(relations).collect();
        let mut group_of = vec![0; nodes.len()];
        for (index, group) in groups.iter().enumerate() {
            group.iter().for_each(|relation| group_of[relation.index()] = index);
        }
        Self { groups, group_of, reads }
    }

    pub fn group_of(&self, relation: RelationId) -> usize {
        self.group_of[relation.index()]
    }

    pub fn together(&self, a: RelationId, b: RelationId) -> bool {
        self.group_of(a) == self.group_of(b)
    }

    pub fn is_recursive(&self, relation: RelationId) -> bool {
        let node = NodeIndex::new(relation.index());
        self.groups[self.group_of(relation)].len() > 1 || self.reads.contains_edge(node, node)
    }

    /// The atoms that are negated or aggregated inside their own cycle.
    pub(crate) fn faults<'p>(&self, program: &'p Program) -> Vec<(&'p Rule, &'p Atom, Dependence)> {
        let atoms = program
            .rules
            .iter()
            .flat_map(|rule| rule.atoms().into_iter().map(move |(atom, how)| (rule, atom, how)));
        atoms
            .filter(|(rule, atom, how)| {
                *how != Dependence::Positive && self.together(rule.head.relation, atom.relation)
            })
            .collect()
    }

    /// The rules and atoms along a shortest way by which `from` reads `to`.
    pub(crate) fn path<'p>(
        &self,
        program: &'p Program,
        from: RelationId,
        to: RelationId,
    ) -> Vec<(&'p Rule, &'p Atom)> {
        let found =
            astar(&self.reads, NodeIndex::new(from.index()), |node| node.index() == to.index(), |_| 1, |_| 0);
        let (_, nodes) = found.expect("both are on one cycle");
        let step = |pair: &[NodeIndex]| {
            let (rule, position) =
                self.reads[self.reads.find_edge(pair[0], pair[1]).expect("an edge of the path")];
            (&program.rules[rule], program.rules[rule].atoms()[position].0)
        };
        nodes.windows(2).map(step).collect()
    }

    fn cycle(&self, program: &Program, rule: &Rule, atom: &Atom, how: Dependence) -> Diagnostic {
        let name = |relation: RelationId| &program.relation(relation).name;
        let (head, read) = (name(rule.head.relation), name(atom.relation));
        let (noun, verb) = if how == Dependence::Negative {
            ("negation", "negates")
        } else {
            ("aggregate", "aggregates over")
        };
        let mut error = Diagnostic::error(atom.span, format!("`{read}` depends on its own {noun}"))
            .here(format!("`{head}` {verb} `{read}`"));
        let mut cycle = format!("{head} -> {read}");
        for (rule, atom) in self.path(program, atom.relation, rule.head.relation) {
            error = error
                .label(atom.span, format!("`{}` reads `{}`", name(rule.head.relation), name(atom.relation)));
            cycle = format!("{cycle} -> {}", name(atom.relation));
        }
        error.help(format!("`{read}` has to be complete before that; break the cycle {cycle}"))
    }
}
