//! Moves each part of a body that is connected neither to the head nor to the rest into a relation with no
//! columns. It only has to hold once, and left in place it would multiply the work of the rest.

use petgraph::unionfind::UnionFind;

use crate::program::{Literal, Program, Rule};

pub(super) fn split(program: &mut Program) {
    for index in 0..program.rules.len() {
        while let Some(part) = take_independent_part(&mut program.rules[index]) {
            let rule = program.rules[index].clone();
            let head = program.add_subgoal(&rule, "condition", std::iter::empty());
            program.rules[index].body.push(Literal::Positive(head.clone()));
            program.rules.push(Rule { head, body: part, ..rule });
        }
    }
}

fn take_independent_part(rule: &mut Rule) -> Option<Vec<Literal>> {
    let is_join =
        |literal: &&Literal| matches!(literal, Literal::Positive(_)) && literal.variables().next().is_some();
    if rule.subsumes || rule.body.iter().filter(is_join).count() < 2 {
        return None;
    }
    let mut parts = UnionFind::new(rule.variables.len());
    for literal in &rule.body {
        for (a, b) in literal.variables().zip(literal.variables().skip(1)) {
            parts.union(a.0, b.0);
        }
    }
    let part_of = |literal: &Literal| literal.variables().next().map(|variable| parts.find(variable.0));
    let mut kept: Vec<_> =
        rule.head.terms.iter().filter_map(|term| Some(parts.find(term.variable()?.0))).collect();
    if kept.is_empty() {
        kept.extend(rule.body.iter().find_map(part_of));
    }
    let independent =
        rule.body.iter().filter(is_join).filter_map(part_of).find(|part| !kept.contains(part))?;
    Some(rule.body.extract_if(.., |literal| part_of(literal) == Some(independent)).collect())
}
