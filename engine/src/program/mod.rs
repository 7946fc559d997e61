//! A checked program: flat, typed rules over numbered relations. Every later stage reads this form.
//!
//! Components, disjunctions and nested expressions are gone. A body is an unordered set of literals whose
//! arguments are variables or constants.

mod relation;
mod rule;

use std::sync::Arc;

use smallvec::SmallVec;

pub use self::relation::{Branch, Column, Compound, FileOptions, Kind, Relation, RelationId, Role, Strategy};
pub use self::rule::{Aggregate, Atom, Dependence, Literal, Rule, Term, Variable, VariableInfo};
use crate::heap::{Heap, Word};
use crate::library::Ownership;
use crate::source::Sources;

#[derive(Clone)]
pub struct Program {
    pub(crate) relations: Vec<Relation>,
    pub(crate) rules: Vec<Rule>,
    pub(crate) compounds: Vec<Compound>,
    pub(crate) heap: Arc<Heap>,
    pub(crate) sources: Arc<Sources>,
}

impl Program {
    pub fn relation(&self, id: RelationId) -> &Relation {
        &self.relations[id.index()]
    }

    pub fn relations(&self) -> impl Iterator<Item = (RelationId, &Relation)> {
        (0..).map(RelationId).zip(&self.relations)
    }

    /// The relation that `name` means in a user's rule.
    pub fn find(&self, name: &str) -> Option<RelationId> {
        self.relations().find(|(_, relation)| relation.name == name).map(|(id, _)| id)
    }

    pub fn rules(&self) -> &[Rule] {
        &self.rules
    }

    pub fn compounds(&self) -> &[Compound] {
        &self.compounds
    }

    pub fn heap(&self) -> &Heap {
        &self.heap
    }

    /// The words of a record that is not nil, with their kinds. `compound` is the position of its type.
    pub fn fields(&self, record: Word, compound: u32) -> impl Iterator<Item = (Word, Kind)> {
        let (compound, words) = (&self.compounds[compound as usize], self.heap.fields(record));
        let branch = &compound.branches[if compound.is_algebraic { words[0] as usize } else { 0 }];
        let tag = compound.is_algebraic.then_some(Kind::Number);
        words.iter().copied().zip(tag.into_iter().chain(branch.fields.iter().map(|field| field.kind)))
    }

    /// Those in `row`, also inside its records.
    pub fn entities(&self, columns: &[Column], row: &[Word]) -> impl Iterator<Item = Word> {
        let mut todo: SmallVec<(Word, Kind), 8> =
            row.iter().copied().zip(columns.iter().map(|it| it.kind)).collect();
        std::iter::from_fn(move || {
            loop {
                match todo.pop()? {
                    (entity, Kind::Entity) => return Some(entity),
                    (record, Kind::Compound(id)) if record != crate::NIL => {
                        todo.extend(self.fields(record, id))
                    }
                    _ => {}
                }
            }
        })
    }

    pub fn sources(&self) -> &Sources {
        &self.sources
    }

    /// Has the same effect as `.output` in the rule file.
    pub fn add_output(&mut self, id: RelationId) {
        let outputs = &mut self.relations[id.index()].outputs;
        if outputs.is_empty() {
            outputs.push(FileOptions::default());
        }
    }

    /// Undoes every `.output` and `.printsize`.
    pub fn clear_outputs(&mut self) {
        self.relations
            .iter_mut()
            .for_each(|relation| (relation.outputs, relation.prints_size) = (Vec::new(), false));
    }

    /// The declared relation on whose behalf `id` exists.
    pub fn declared(&self, id: RelationId) -> RelationId {
        match self.relation(id).role {
            Role::PartOf(whole) | Role::DemandFor(whole) => self.declared(whole),
            Role::Declared | Role::Subgoal | Role::Question => id,
        }
    }

    /// Whether automatic demand added `id`. Such a relation is the first atom of a rule that it guards, and the first atom
    /// of one of its own rules is that rule's source.
    pub(crate) fn is_automatic_keys(&self, id: RelationId) -> bool {
        matches!(self.relation(id).role, Role::DemandFor(callee) if !self.relation(callee).key_relations.is_empty())
    }

    /// A copy for a rewrite to fill with rules.
    pub(crate) fn without_rules(&self) -> Self {
        Self {
            relations: self.relations.clone(),
            rules: Vec::new(),
            compounds: self.compounds.clone(),
            heap: self.heap.clone(),
            sources: self.sources.clone(),
        }
    }

    pub(crate) fn add_relation(&mut self, relation: Relation) -> RelationId {
        self.relations.push(relation);
        RelationId(self.relations.len() as u32 - 1)
    }

    /// Adds a relation with the variables among `terms` of `rule` as its columns, and returns the atom for it.
    pub(crate) fn add_subgoal(
        &mut self,
        rule: &Rule,
        purpose: &str,
        terms: impl Iterator<Item = Term>,
    ) -> Atom {
        let mut variables: Vec<Variable> = terms.filter_map(Term::variable).collect();
        variables.sort_unstable();
        variables.dedup();
        let columns = variables.iter().map(|variable| &rule.variables[variable.index()]).map(|info| Column {
            name: info.name.clone(),
            type_name: String::new(),
            kind: info.kind,
            ownership: Ownership::Either,
        });
        let head = self.relation(rule.head.relation);
        let subgoal = head.auxiliary(format!("{}.{purpose}", head.name), columns.collect(), Role::Subgoal);
        let terms = variables.into_iter().map(Term::Variable).collect();
        Atom { relation: self.add_relation(subgoal), terms, span: rule.head.span }
    }

    /// For each relation, the positions in [`Program::rules`] of those that derive or subsume it.
    pub fn rules_by_head(&self) -> Vec<Vec<usize>> {
        let mut by_head = vec![Vec::new(); self.relations.len()];
        for (index, rule) in self.rules.iter().enumerate() {
            by_head[rule.head.relation.index()].push(index);
        }
        by_head
    }
}
