//! A program made ready to run: rewritten, and its strata put in phases.
//!
//! A phase first runs its global strata, then its local ones on the shared tuples, then its local ones in every
//! partition. A new phase begins when a rule needs the whole of a relation that is stored in parts.

use petgraph::graphmap::DiGraphMap;
use petgraph::visit::DfsPostOrder;

use crate::diagnostic::Report;
use crate::locality::{Locality, Read};
use crate::program::{Program, RelationId};
use crate::rewrite;
use crate::strata::Strata;

#[derive(Clone)]
pub struct Stratum {
    pub relations: Vec<RelationId>,
    /// Positions in [`Program::rules`], ordered so that one pass carries a new tuple as far as possible.
    pub rules: Vec<usize>,
    /// Relations that nothing reads after this stratum: in parts if it is local, and otherwise as a whole.
    pub(crate) last_uses: Vec<RelationId>,
}

#[derive(Clone, Default)]
pub struct Phase {
    /// Relations whose parts are joined into one table first.
    pub gathers: Vec<RelationId>,
    pub global: Vec<Stratum>,
    pub local: Vec<Stratum>,
    /// Of `gathers`, those whose parts nothing else reads.
    pub(crate) spent_parts: Vec<RelationId>,
    /// Relations that nothing reads as a whole after the local strata.
    pub(crate) spent_wholes: Vec<RelationId>,
}

impl Stratum {
    /// `relations` has a flag for each, which is the same for all of one stratum.
    pub(crate) fn is_in(&self, relations: &[bool]) -> bool {
        relations[self.relations[0].index()]
    }
}

#[derive(Clone)]
pub struct Plan {
    pub(crate) program: Program,
    pub(crate) locality: Locality,
    /// The last one only gathers the outputs.
    pub(crate) phases: Vec<Phase>,
    needed: Vec<bool>,
}

impl Plan {
    /// Fails when an on-demand relation is asked in a way that it cannot answer.
    pub fn new(program: Program) -> Result<Self, Report> {
        let sources = program.sources.clone();
        let program = rewrite::rewrite(program).map_err(|errors| Report::new(errors, sources))?;
        Ok(Self::of_rewritten(program, &[]))
    }

    /// The strata of `global` are not partitioned, even if they could be.
    pub(crate) fn of_rewritten(program: Program, global: &[RelationId]) -> Self {
        let strata = Strata::of(&program);
        let (locality, needed) = (Locality::of(&program, &strata, global), rewrite::needed(&program));
        let mut plan = Self { program, locality, phases: Vec::new(), needed };
        plan.schedule(&strata);
        plan.mark_last_uses();
        plan
    }

    /// The rewritten program. A relation has the same id in it as in the original.
    pub fn program(&self) -> &Program {
        &self.program
    }

    pub fn phases(&self) -> &[Phase] {
        &self.phases
    }

    /// Whether the outputs depend on `relation`.
    pub fn needs(&self, relation: RelationId) -> bool {
        self.needed[relation.index()]
    }

    /// The application's relations that the outputs need, each after its name.
    pub fn all_provided(&self) -> impl Iterator<Item = (&str, RelationId)> {
        let needed = self.program.relations().filter(|(id, it)| it.is_provided && self.needs(*id));
        needed.map(|(id, it)| (it.name.as_str(), id))
    }

    /// The relation to fill with the application's facts of that name, if the outputs need them.
    pub fn provided(&self, name: &str) -> Option<RelationId> {
        self.all_provided().find(|it| it.0 == name).map(|it| it.1)
    }

    pub fn is_partitioned(&self, relation: RelationId) -> bool {
        self.locality.placements[relation.index()].is_partitioned
    }

    /// Whether what is derived in one partition never depends on another.
    pub fn is_local(&self) -> bool {
        self.phases.iter().rev().skip(1).all(|phase| phase.gathers.is_empty())
    }

    fn schedule(&mut self, strata: &Strata) {
        let by_head = self.program.rules_by_head();
        // The phase from which a relation's parts can be read, and the one from which all of it can.
        let mut ready = vec![(0, 0); self.program.relations.len()];
        let mut gathered = vec![false; ready.len()];
        for group in strata.groups.iter().filter(|group| self.needed[group[0].index()]) {
            let rules = self.order_rules(group, &by_head);
            let reads: Vec<(RelationId, Read)> =
                rules.iter().flat_map(|&rule| self.reads(rule)).filter(|it| !group.contains(&it.0)).collect();
            let earliest = |&(relation, read): &(RelationId, Read)| {
                let (parts, whole) = ready[relation.index()];
                if read == Read::Whole { whole } else { parts }
            };
            let phase = reads.iter().map(earliest).max().unwrap_or(0);
            self.phases.resize_with(self.phases.len().max(phase + 1), Phase::default);
            for (relation, read) in reads {
                if read == Read::Whole
                    && self.is_partitioned(relation)
                    && !std::mem::replace(&mut gathered[relation.index()], true)
                {
                    self.phases[ready[relation.index()].1].gathers.push(relation);
                }
            }
            if rules.is_empty() {
                continue;
            }
            let is_local = self.is_partitioned(group[0]);
            group
                .iter()
                .for_each(|relation| ready[relation.index()] = (phase, phase + usize::from(is_local)));
            let Phase { local, global, .. } = &mut self.phases[phase];
            if is_local { local } else { global }.push(Stratum {
                relations: group.clone(),
                rules,
                last_uses: Vec::new(),
            });
        }
        let outputs = self
            .program
            .relations()
            .filter(|(id, it)| it.is_output() && self.is_partitioned(*id) && !gathered[id.index()]);
        self.phases.push(Phase { gathers: outputs.map(|(id, _)| id).collect(), ..Phase::default() });
    }

    pub(crate) fn reads(&self, rule: usize) -> impl Iterator<Item = (RelationId, Read)> {
        self.locality.relations[rule].iter().copied().zip(self.locality.reads[rule].iter().copied())
    }

    /// Reverse postorder from where tuples enter the cycle. A relation's subsumption rules follow its others.
    fn order_rules(&self, group: &[RelationId], by_head: &[Vec<usize>]) -> Vec<usize> {
        let mut feeds = DiGraphMap::<Option<RelationId>, ()>::new();
        for &head in group {
            for &rule in &by_head[head.index()] {
                let inside: Vec<RelationId> =
                    self.reads(rule).map(|it| it.0).filter(|it| group.contains(it)).collect();
                feeds.extend(inside.iter().map(|&read| (Some(read), Some(head))));
                feeds.extend(inside.is_empty().then_some((None, Some(head))));
            }
        }
        let mut search = DfsPostOrder::empty(&feeds);
        let mut order = Vec::new();
        for start in [None].into_iter().chain(group.iter().copied().map(Some)) {
            search.move_to(start);
            order.extend(std::iter::from_fn(|| search.next(&feeds)).flatten());
        }
        let rules_of = |head: &RelationId| {
            let mut rules = by_head[head.index()].clone();
            rules.sort_by_key(|&rule| self.program.rules[rule].subsumes);
            rules
        };
        order.iter().rev().flat_map(rules_of).collect()
    }

    fn mark_last_uses(&mut self) {
        let mut later_in_parts = vec![false; self.program.relations.len()];
        let mut later_whole: Vec<bool> = self.program.relations().map(|(_, it)| it.is_output()).collect();
        let last = |later: &mut [bool], mut used: Vec<RelationId>| {
            used.retain(|relation| !std::mem::replace(&mut later[relation.index()], true));
            used
        };
        let mut phases = std::mem::take(&mut self.phases);
        for phase in phases.iter_mut().rev() {
            for stratum in phase.local.iter_mut().rev() {
                let (whole, parts): (Vec<_>, Vec<_>) =
                    self.uses(stratum).partition(|it| it.1 || !self.is_partitioned(it.0));
                stratum.last_uses = last(&mut later_in_parts, parts.into_iter().map(|it| it.0).collect());
                phase.spent_wholes.extend(last(&mut later_whole, whole.into_iter().map(|it| it.0).collect()));
            }
            for stratum in phase.global.iter_mut().rev() {
                stratum.last_uses = last(&mut later_whole, self.uses(stratum).map(|it| it.0).collect());
            }
            phase.spent_parts = last(&mut later_in_parts, phase.gathers.clone());
        }
        self.phases = phases;
    }

    /// What `stratum` reads or derives, and whether it reads that as a whole.
    fn uses(&self, stratum: &Stratum) -> impl Iterator<Item = (RelationId, bool)> {
        let reads = stratum.rules.iter().flat_map(|&rule| self.reads(rule));
        let own = stratum.relations.iter().map(|&relation| (relation, false));
        reads.map(|(relation, read)| (relation, read == Read::Whole)).chain(own)
    }
}
