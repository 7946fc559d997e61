//! Sends what some rules derive through a relation of their own.

use crate::library::Ownership;
use crate::program::{Atom, Column, Kind, Literal, Program, RelationId, Role, Rule, Term, VariableInfo};

impl Program {
    /// A new relation that has each tuple of `id` with the number of a rule that derives it, and where those rules are.
    pub fn trace_rules(&mut self, id: RelationId) -> (RelationId, Vec<String>) {
        let derives = |&rule: &usize| self.rules[rule].head.relation == id && !self.rules[rule].subsumes;
        let rules: Vec<usize> = (0..self.rules.len()).filter(derives).collect();
        let places = rules.iter().map(|&rule| self.sources.locate(self.rules[rule].span)).collect();
        (self.divert(id, &rules, true), places)
    }

    /// Has `rules` derive a new relation, from which `id` takes their tuples. If it is `numbered`, it has one more column:
    /// the position of the rule in `rules`.
    pub(crate) fn divert(&mut self, id: RelationId, rules: &[usize], numbered: bool) -> RelationId {
        let whole = self.relation(id).clone();
        let number = Column {
            name: "rule".into(),
            type_name: "number".into(),
            kind: Kind::Number,
            ownership: Ownership::Shared,
        };
        let columns = whole.columns.iter().cloned().chain(numbered.then_some(number)).collect();
        let part = self.add_relation(whole.auxiliary(format!("{}.part", whole.name), columns, Role::Subgoal));
        for (number, &rule) in (0..).zip(rules) {
            self.rules[rule].head.relation = part;
            self.rules[rule].head.terms.extend(numbered.then_some(Term::Constant(number)));
        }
        let (span, head) = (whole.span, Atom { relation: id, terms: Vec::new(), span: whole.span });
        let mut copy = Rule {
            head,
            body: Vec::new(),
            variables: Vec::new(),
            subsumes: false,
            inlined: Vec::new(),
            span,
        };
        let variable = |column: &Column| {
            copy.add_variable(VariableInfo { name: column.name.clone(), kind: column.kind, span })
        };
        copy.head.terms = whole.columns.iter().map(variable).collect();
        let terms = copy.head.terms.iter().copied().chain(numbered.then_some(Term::Any)).collect();
        copy.body.push(Literal::Positive(Atom { relation: part, terms, span }));
        self.rules.push(copy);
        part
    }
}
