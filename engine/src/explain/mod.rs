//! Why a tuple holds, and why one does not.
//!
//! An evaluation that keeps its history notes which rule's turn derived each run of rows, and nothing else. A proof is
//! found afterwards, from the top: that rule is solved again for the one tuple, with premises from earlier turns.

mod absence;
mod goal;
mod proof;

use std::collections::VecDeque;

pub use goal::{Goal, Question};
use rustc_hash::FxHashMap;

use crate::batch::{Database, History};
use crate::heap::Word;
use crate::plan::Plan;
use crate::program::{Atom, Kind, Literal, RelationId, Role, Rule, Term, Variable};
use crate::source::Span;
use crate::text::{Printer, Values};

/// What a node says, and so what its children are.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verdict {
    /// A rule derives the tuple from the children.
    Derived,
    /// The tuple is in the input, or is written as a fact.
    Given,
    /// A comparison holds.
    Test,
    /// An aggregate has this value. The children are the tuples that give it, or the first few of them.
    Aggregate,
    /// No tuple matches. The children, if it was followed, are the rules that could have derived one.
    Absent,
    /// A rule derives nothing. The children hold, up to the last, which stops it.
    Stopped,
    /// A comparison, a computation or an aggregate does not come out as needed.
    Fails,
    /// A negation fails, because its child holds.
    Present,
    /// The tuple was derived, and then removed in favour of its child.
    Subsumed,
}

#[derive(Clone, Debug)]
pub struct Node {
    pub verdict: Verdict,
    /// In the syntax of a rule file, with values in place of variables.
    pub claim: String,
    /// The rule that derives it or is stopped, or else the atom in its parent's rule.
    pub span: Option<Span>,
    /// The `inline` rules that are part of that rule.
    pub inlined: Vec<(String, Span)>,
    /// The entities in the claim's own columns.
    pub entities: Vec<Word>,
    pub children: Vec<usize>,
    /// It has more children than are listed.
    pub is_cut: bool,
}

/// Nodes refer to one another by position, and a tuple that is used twice has one node.
#[derive(Debug, Default)]
pub struct Explanation {
    pub nodes: Vec<Node>,
    pub roots: Vec<usize>,
}

impl Explanation {
    /// Repeated premises and stopped rules were made before they were seen to be repeats.
    fn drop_unreachable(&mut self) {
        let (mut order, mut positions) = (Vec::new(), vec![None; self.nodes.len()]);
        let mut todo: Vec<usize> = self.roots.iter().rev().copied().collect();
        while let Some(node) = todo.pop() {
            if positions[node].is_none() {
                positions[node] = Some(order.len());
                order.push(self.nodes[node].clone());
                todo.extend(self.nodes[node].children.iter().rev());
            }
        }
        let references = order.iter_mut().flat_map(|node| &mut node.children).chain(&mut self.roots);
        references.for_each(|node| *node = positions[*node].expect("it was reached"));
        self.nodes = order;
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Depths {
    /// Levels of a proof.
    pub proof: usize,
    /// Missing tuples, one below the other, whose own rules are looked into.
    pub absences: usize,
}

/// A node whose children are still to be found.
enum Task {
    Prove(RelationId, Vec<Word>),
    Miss(Atom),
}

pub struct Explainer<'a> {
    values: Values<'a>,
    plan: &'a Plan,
    history: History<'a>,
    rules_by_head: Vec<Vec<usize>>,
    strata: crate::strata::Strata,
    result: Explanation,
    known: FxHashMap<(RelationId, Vec<Term>, bool), usize>,
    /// Breadth first, so that a shared node is reached first by its shortest way.
    todo: VecDeque<(usize, Task, Depths)>,
}

impl<'a> Explainer<'a> {
    /// The most tuples that one goal or one aggregate shows.
    const MOST_LISTED: usize = 10;

    /// `database` has to have kept its history.
    pub fn new(plan: &'a Plan, database: &'a Database, values: Values<'a>) -> Self {
        Self {
            values,
            plan,
            history: History::new(plan, database, crate::Options::default().monitor),
            rules_by_head: plan.program.rules_by_head(),
            strata: crate::strata::Strata::of(&plan.program),
            result: Explanation::default(),
            known: FxHashMap::default(),
            todo: VecDeque::new(),
        }
    }

    /// Proves the first few of `matches`, the tuples that answer `question`. If there are none, says what stops each rule.
    pub fn explain(
        mut self,
        question: &Question,
        pattern: Vec<Term>,
        matches: &[&[Word]],
        depths: Depths,
    ) -> Explanation {
        let program = &self.plan.program;
        let asks =
            self.rules_by_head[question.answers.index()].iter().flat_map(|&rule| program.rules[rule].atoms());
        let called =
            asks.map(|(atom, _)| atom.relation).find(|&it| program.declared(it) == question.relation);
        let relation = called.expect("a question calls its relation");
        for tuple in matches.iter().take(Self::MOST_LISTED) {
            let root = self.tuple(relation, tuple.to_vec(), depths);
            self.result.roots.push(root);
        }
        if matches.is_empty() {
            let atom = Atom { relation, terms: pattern, span: program.relation(relation).span };
            let root = self.absent(atom, Depths { absences: depths.absences + 1, ..depths });
            self.result.roots.push(root);
        }
        while let Some((node, task, depths)) = self.todo.pop_front() {
            match task {
                Task::Prove(relation, tuple) => self.prove(node, relation, &tuple, depths),
                Task::Miss(atom) => self.miss(node, &atom, depths),
            }
        }
        self.result.drop_unreachable();
        self.result
    }

    fn add(&mut self, verdict: Verdict, literal: &Literal, rule: Option<&Rule>) -> usize {
        let (program, values) = (&self.plan.program, self.values);
        let term = |term: Term, kind: Kind| match (term, kind) {
            (Term::Constant(word), _) => values.quoted(kind, word),
            (Term::Variable(variable), _)
                if let Some(name) =
                    rule.map(|it| &it.variables[variable.index()].name).filter(|it| !it.is_empty()) =>
            {
                name.clone()
            }
            _ => "_".into(),
        };
        let relation = |id: RelationId| program.relation(program.declared(id)).name.clone();
        let branch =
            |compound: u32, branch: usize| program.compounds[compound as usize].branches[branch].name.clone();
        let claim = Printer { program, relation: &relation, branch: &branch, term: &term }.literal(literal);
        let mut entities = Vec::new();
        if let Literal::Positive(atom) | Literal::Negative(atom) = literal {
            let cells = atom
                .terms
                .iter()
                .zip(&program.relation(atom.relation).columns)
                .filter(|(_, it)| it.kind == Kind::Entity);
            entities
                .extend(cells.filter_map(
                    |(term, _)| if let Term::Constant(word) = term { Some(*word) } else { None },
                ));
        }
        self.result.nodes.push(Node {
            verdict,
            claim,
            span: None,
            inlined: Vec::new(),
            entities,
            children: Vec::new(),
            is_cut: false,
        });
        self.result.nodes.len() - 1
    }

    /// The node for a tuple that holds.
    fn tuple(&mut self, relation: RelationId, tuple: Vec<Word>, depths: Depths) -> usize {
        let terms: Vec<Term> = tuple.iter().map(|&word| Term::Constant(word)).collect();
        if let Some(&known) = self.known.get(&(relation, terms.clone(), true)) {
            return known;
        }
        let node = self.add(
            Verdict::Given,
            &Literal::Positive(Atom { relation, terms: terms.clone(), span: Span::default() }),
            None,
        );
        self.known.insert((relation, terms, true), node);
        self.todo.push_back((node, Task::Prove(relation, tuple), depths));
        node
    }

    /// The node for an atom that nothing matches. Its variables stand for any value.
    fn absent(&mut self, mut atom: Atom, depths: Depths) -> usize {
        atom.terms.iter_mut().filter(|term| term.variable().is_some()).for_each(|term| *term = Term::Any);
        let key = (atom.relation, atom.terms.clone(), false);
        if let Some(&known) = self.known.get(&key) {
            return known;
        }
        let node = self.add(Verdict::Absent, &Literal::Positive(atom.clone()), None);
        self.known.insert(key, node);
        self.todo.push_back((node, Task::Miss(atom), depths));
        node
    }

    fn place(&mut self, node: usize, rule: &Rule) {
        let inlined = rule
            .inlined
            .iter()
            .map(|&(relation, span)| (self.plan.program.relation(relation).name.clone(), span));
        let node = &mut self.result.nodes[node];
        node.span = Some(rule.span);
        for step in inlined {
            node.inlined.extend((!node.inlined.contains(&step)).then_some(step));
        }
    }

    /// The rule with its head equated to `pattern`, and without what rewrites added: stored parts are put back, and the
    /// keys of a demand are left out. Each `_` of an atom becomes a variable, so that a solution names the whole tuple.
    fn unfold(&self, rule: &Rule, pattern: &[Term]) -> Rule {
        let program = &self.plan.program;
        let mut unfolded = Rule { body: Vec::new(), subsumes: false, ..rule.clone() };
        let given = rule.head.terms.iter().zip(pattern).zip(&program.relation(rule.head.relation).columns);
        let given = given.filter(|((_, value), _)| **value != Term::Any);
        unfolded.body.extend(given.map(|((&term, &value), column)| Literal::equal(column.kind, term, value)));
        let mut todo: Vec<Literal> = rule.body.iter().rev().cloned().collect();
        while let Some(literal) = todo.pop() {
            match &literal {
                Literal::Positive(atom)
                    if matches!(program.relation(atom.relation).role, Role::DemandFor(_)) => {}
                Literal::Positive(atom) if program.relation(atom.relation).role == Role::Subgoal => {
                    let part = &program.rules[self.rules_by_head[atom.relation.index()][0]];
                    todo.extend(part.body.iter().rev().cloned());
                }
                _ => unfolded.body.push(literal),
            }
        }
        let mut body = std::mem::take(&mut unfolded.body);
        unfolded.name_wildcards(&mut body, program);
        Rule { body, ..unfolded }
    }

    /// Solutions of `body`, each with a value for every variable that it binds, and `Any` for the others.
    fn solve(&mut self, rule: &Rule, body: Vec<Literal>, enough: usize) -> Vec<Solution> {
        let mut variables: Vec<Variable> = body.iter().flat_map(Literal::variables).collect();
        variables.sort_unstable();
        variables.dedup();
        let head =
            Atom { terms: variables.iter().copied().map(Term::Variable).collect(), ..rule.head.clone() };
        let rows = self.history.solve(&Rule { head, body, ..rule.clone() }, enough);
        rows.into_iter().map(|row| Solution(variables.iter().copied().zip(row).collect())).collect()
    }
}

/// Sorted by variable.
struct Solution(Vec<(Variable, Word)>);

impl Solution {
    fn term(&self, term: Term) -> Term {
        let found =
            term.variable().and_then(|variable| self.0.binary_search_by_key(&variable, |it| it.0).ok());
        found.map_or(term, |at| Term::Constant(self.0[at].1))
    }

    fn literal(&self, literal: &Literal) -> Literal {
        let mut literal = literal.clone();
        literal.rewrite_terms(&mut |term| *term = self.term(*term));
        literal
    }

    fn tuple(&self, atom: &Atom) -> Vec<Word> {
        let word = |&term: &Term| {
            if let Term::Constant(word) = self.term(term) {
                word
            } else {
                unreachable!("the atom was solved")
            }
        };
        atom.terms.iter().map(word).collect()
    }
}
