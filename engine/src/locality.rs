//! Finds the strata that can be evaluated one partition at a time.
//!
//! The application splits its facts into partitions (for IR, groups of functions) and a shared remainder. An
//! entity is owned by one partition, or shared. A derived relation is stored the same way when each of its rules
//! starts from one atom, the *root*, and reaches the atoms of its own cycle only through *anchors*: columns whose
//! value decides where the tuple is stored. A record is stored where its first field is, and so is an
//! algebraic value.

use crate::binding::{Bound, all_columns, columns};
use crate::library::Ownership;
use crate::program::{Atom, Compound, Kind, Literal, Program, Relation, RelationId, Rule, Term};
use crate::strata::Strata;

/// What holds for every tuple of a relation. Each field but the first is a mask of columns.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Placement {
    /// Stored in parts, and not as one table.
    pub is_partitioned: bool,
    /// The tuple is stored with this column's owner, or with the shared tuples if it has none.
    pub anchors: u64,
    /// The value is shared, or owned by the partition that stores the tuple.
    near: u64,
    /// The value always has an owner.
    owned: u64,
    /// The value never has one.
    shared: u64,
}

impl Placement {
    fn of_input(relation: &Relation) -> Self {
        let all = all_columns(relation.columns.len());
        let with = |wanted| {
            (0..).zip(&relation.columns).map(|(at, it)| u64::from(it.ownership == wanted) << at).sum()
        };
        let (owned, shared): (u64, u64) = (with(Ownership::Owned), with(Ownership::Shared));
        match relation.is_provided {
            false => Self { shared, ..Self::default() },
            true if shared & 1 == all & 1 => Self { shared: all, ..Self::default() },
            true => Self { is_partitioned: true, anchors: owned | 1, near: all, owned, shared },
        }
    }

    /// Whether no tuple mentions anything that a partition owns.
    pub(crate) fn is_all_shared(self, arity: usize) -> bool {
        self.shared == all_columns(arity)
    }

    /// Whether every tuple does.
    pub(crate) fn is_owned(self) -> bool {
        self.owned != 0
    }

    fn meet(self, other: Self) -> Self {
        Self {
            is_partitioned: self.is_partitioned,
            anchors: self.anchors & other.anchors,
            near: self.near & other.near,
            owned: self.owned & other.owned,
            shared: self.shared & other.shared,
        }
    }
}

/// Which tuples an atom has to see while a partition is evaluated.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Read {
    Own,
    OwnAndShared,
    Whole,
}

/// What is known of a rule's variables, relative to the partition that stores the root's tuple.
#[derive(Clone, Debug)]
struct Reach<'p> {
    compounds: &'p [Compound],
    /// The position of the root in the body. A rule without one needs no partition.
    root: Option<usize>,
    /// Stored with the root's tuple.
    home: Bound,
    near: Bound,
    owned: Bound,
    shared: Bound,
}

impl<'p> Reach<'p> {
    fn from_root(program: &'p Program, rule: &Rule, root: Option<usize>, placements: &[Placement]) -> Self {
        let none = Bound::none(rule);
        let mut reach = Self {
            compounds: &program.compounds,
            root,
            home: none.clone(),
            near: none.clone(),
            owned: none.clone(),
            shared: none,
        };
        reach.spread(&rule.body, root, placements);
        reach
    }

    fn spread(&mut self, body: &[Literal], root: Option<usize>, placements: &[Placement]) {
        let mut before = None;
        while before.replace(self.size()) != Some(self.size()) {
            for (index, literal) in body.iter().enumerate() {
                self.learn(literal, root == Some(index), placements);
                self.near.extend(literal.terms().filter(|&term| self.shared.knows(term)));
                self.home
                    .extend(literal.terms().filter(|&term| self.near.knows(term) && self.owned.has(term)));
            }
        }
        for literal in body {
            if let Literal::Aggregate(aggregate) = literal {
                let mut inner = self.clone();
                inner.spread(&aggregate.body, None, placements);
                // The body may have no solution, so it proves nothing about the rule's variables.
                let mut own = Vec::new();
                literal.visit_atoms(&mut |atom, _| {
                    own.extend(atom.terms.iter().filter(|it| !aggregate.inputs.contains(it)))
                });
                self.near.extend(own.iter().copied().filter(|&term| inner.near.knows(term)));
                self.home.extend(own.iter().copied().filter(|&term| inner.home.has(term)));
            }
        }
    }

    fn size(&self) -> usize {
        [&self.home, &self.near, &self.owned, &self.shared].into_iter().map(Bound::len).sum()
    }

    fn learn(&mut self, literal: &Literal, is_root: bool, placements: &[Placement]) {
        match literal {
            Literal::Positive(atom) => {
                let placement = placements[atom.relation.index()];
                let at = |mask: u64| columns(mask).map(|column| atom.terms[column]);
                self.owned.extend(at(placement.owned));
                self.shared.extend(at(placement.shared));
                let read = if is_root { Read::Own } else { self.read_by_anchor(atom, placements) };
                if read != Read::Whole {
                    self.near.extend(at(placement.near));
                }
                if read == Read::Own {
                    self.home.extend(at(placement.anchors));
                }
            }
            Literal::Pack { kind, record, fields } => {
                let fields = match kind {
                    Kind::Compound(compound) => self.compounds[*compound as usize].split_branch(fields).1,
                    // A record that is only compared has no declared type, and so no branch.
                    _ => &fields[..],
                };
                for class in [&mut self.near, &mut self.shared] {
                    if class.knows(*record) || class.knows_all(fields) {
                        class.extend(literal.terms());
                    }
                }
                for class in [&mut self.home, &mut self.owned] {
                    if let Some(&first) =
                        fields.first().filter(|&&first| class.has(first) || class.has(*record))
                    {
                        class.extend([first, *record]);
                    }
                }
            }
            Literal::Apply { .. } | Literal::Range { .. } => self.shared.extend(literal.terms()),
            Literal::Aggregate(aggregate) => self.shared.extend([aggregate.result]),
            Literal::Negative(_) | Literal::Compare { .. } => {}
        }
    }

    fn read_by_anchor(&self, atom: &Atom, placements: &[Placement]) -> Read {
        let placement = placements[atom.relation.index()];
        let mut anchors = columns(placement.anchors).map(|column| atom.terms[column]);
        if anchors.clone().any(|term| self.home.has(term)) {
            Read::Own
        } else if anchors.any(|term| self.near.knows(term)) {
            Read::OwnAndShared
        } else {
            Read::Whole
        }
    }

    /// How each atom of `rule` is read, in the order of [`Rule::atoms`].
    fn reads(&self, rule: &Rule, placements: &[Placement]) -> Vec<Read> {
        let mut reads = Vec::new();
        for (index, literal) in rule.body.iter().enumerate() {
            let is_root = self.root == Some(index);
            literal.visit_atoms(&mut |atom, _| {
                reads.push(if is_root { Read::Own } else { self.read_by_anchor(atom, placements) })
            });
        }
        reads
    }

    fn head(&self, rule: &Rule) -> Placement {
        let mask = |class: &Bound| class.mask(&rule.head.terms);
        let variables = |class: &Bound| mask(class) & !mask(&Bound::none(rule));
        Placement {
            is_partitioned: true,
            anchors: if self.root.is_some() { variables(&self.home) } else { mask(&self.shared) },
            near: mask(&self.near),
            owned: variables(&self.owned),
            shared: mask(&self.shared),
        }
    }
}

#[derive(Clone)]
pub struct Locality {
    /// By relation.
    pub placements: Vec<Placement>,
    /// By rule: whether it has to run in each partition.
    pub is_rooted: Vec<bool>,
    /// By rule, and then in the order of [`Rule::atoms`]. In a stratum that is not partitioned, all are `Whole`.
    pub reads: Vec<Vec<Read>>,
    /// The relation of each of those atoms.
    pub relations: Vec<Vec<RelationId>>,
}

impl Locality {
    pub fn of(program: &Program, strata: &Strata, global: &[RelationId]) -> Self {
        let read = |rule: &Rule| rule.atoms().iter().map(|it| it.0.relation).collect();
        let relations: Vec<Vec<RelationId>> = program.rules.iter().map(read).collect();
        let mut locality = Self {
            placements: program.relations.iter().map(Placement::of_input).collect(),
            is_rooted: vec![false; program.rules.len()],
            reads: relations.iter().map(|read| vec![Read::Whole; read.len()]).collect(),
            relations,
        };
        let by_head = program.rules_by_head();
        for group in &strata.groups {
            let rules: Vec<usize> = group.iter().flat_map(|it| by_head[it.index()].iter().copied()).collect();
            let reads_parts = |&rule: &usize| {
                locality.relations[rule].iter().any(|it| locality.placements[it.index()].is_partitioned)
            };
            let may_be_local = rules.iter().any(reads_parts) && !global.contains(&group[0]);
            let is_placed = program.relation(group[0]).is_input()
                || may_be_local && locality.settle(program, group, &rules, true);
            if !is_placed {
                locality.settle(program, group, &rules, false);
            }
        }
        locality
    }

    /// Assumes the best of `group`, and weakens that until its rules bear it out. Fails if it cannot be partitioned.
    fn settle(
        &mut self,
        program: &Program,
        group: &[RelationId],
        rules: &[usize],
        is_partitioned: bool,
    ) -> bool {
        for relation in group {
            let all = all_columns(program.relation(*relation).columns.len());
            let anchors = if is_partitioned { all } else { 0 };
            self.placements[relation.index()] =
                Placement { is_partitioned, anchors, near: all, owned: all, shared: all };
        }
        // Which columns are owned or shared does not depend on the roots, and is needed to choose them.
        self.weaken(program, rules, |_, rule, placements| {
            let reach = Reach::from_root(program, rule, None, placements);
            Placement { anchors: u64::MAX, near: u64::MAX, ..reach.head(rule) }
        });
        if !is_partitioned {
            return true;
        }
        let mut reaches = rustc_hash::FxHashMap::default();
        self.weaken(program, rules, |index, rule, placements| {
            reaches.entry(index).insert_entry(best_reach(program, rule, group, placements)).get().head(rule)
        });
        let reads = |index: usize| reaches[&index].reads(&program.rules[index], &self.placements);
        let reads: Vec<Vec<Read>> = rules.iter().map(|&index| reads(index)).collect();
        let stays_home = |(&index, reads): (&usize, &Vec<Read>)| {
            program.rules[index]
                .atoms()
                .iter()
                .zip(reads)
                .all(|((atom, _), &read)| read != Read::Whole || !group.contains(&atom.relation))
        };
        // Rules that read only shared tuples need no root, and no gathering either.
        let gains = reaches.values().any(|reach| reach.root.is_some())
            || reads.iter().flatten().any(|&read| read != Read::Whole);
        if !rules.iter().zip(&reads).all(stays_home) || !gains {
            return false;
        }
        for (&index, reads) in rules.iter().zip(reads) {
            (self.is_rooted[index], self.reads[index]) = (reaches[&index].root.is_some(), reads);
        }
        true
    }

    fn weaken(
        &mut self,
        program: &Program,
        rules: &[usize],
        mut head: impl FnMut(usize, &Rule, &[Placement]) -> Placement,
    ) {
        let mut stale = vec![true; rules.len()];
        while stale.contains(&true) {
            for (at, &index) in rules.iter().enumerate() {
                if !std::mem::take(&mut stale[at]) {
                    continue;
                }
                let rule = &program.rules[index];
                let (own, derived) = (rule.head.relation, head(index, rule, &self.placements));
                let placement = &mut self.placements[own.index()];
                if std::mem::replace(placement, placement.meet(derived)) != *placement {
                    // The other rules for it may now prefer another root.
                    for (is_stale, &other) in stale.iter_mut().zip(rules) {
                        let is_sibling = other != index && program.rules[other].head.relation == own;
                        *is_stale |= is_sibling || self.relations[other].contains(&own);
                    }
                }
            }
        }
    }
}

/// Of the possible roots, the one that keeps the cycle in one partition, then anchors the head, then reads least.
fn best_reach<'p>(
    program: &'p Program,
    rule: &Rule,
    group: &[RelationId],
    placements: &[Placement],
) -> Reach<'p> {
    let atoms = rule.atoms();
    let rootless = Reach::from_root(program, rule, None, placements);
    let is_root = |&index: &usize| {
        let Literal::Positive(atom) = &rule.body[index] else { return false };
        columns(placements[atom.relation.index()].anchors)
            .any(|column| !rootless.shared.knows(atom.terms[column]))
    };
    let mut best = None;
    for root in (0..rule.body.len()).filter(is_root) {
        let reach = Reach::from_root(program, rule, Some(root), placements);
        let reads = reach.reads(rule, placements);
        let gathered = atoms
            .iter()
            .zip(&reads)
            .filter(|(it, read)| **read == Read::Whole && placements[it.0.relation.index()].is_partitioned);
        let leaves_cycle = gathered.clone().any(|((atom, _), _)| group.contains(&atom.relation));
        let is_anchored = reach.head(rule).anchors & placements[rule.head.relation.index()].anchors != 0;
        let faults = (leaves_cycle, !is_anchored, gathered.count());
        if faults == (false, false, 0) {
            return reach;
        }
        if best.as_ref().is_none_or(|(least, _)| faults < *least) {
            best = Some((faults, reach));
        }
    }
    best.map_or(rootless, |(_, reach)| reach)
}

impl Bound {
    /// Like `knows`, but false for a constant, which has no owner.
    fn has(&self, term: Term) -> bool {
        term.variable().is_some_and(|variable| self.contains(variable))
    }
}
