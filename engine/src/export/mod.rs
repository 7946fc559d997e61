//! A plan's rewritten program, in the languages of other engines.

mod aggregates;
mod ascent;
mod souffle;

pub use self::ascent::to_ascent;
use rustc_hash::FxHashSet;
pub use souffle::to_souffle;

use crate::diagnostic::{Diagnostic, Report};
use crate::plan::Plan;
use crate::program::{Kind, Literal, Program, RelationId, Rule, Variable};

/// A program as text, and the fact files that it reads.
pub struct Export {
    pub text: String,
    /// Each input relation of the plan that is needed, with its name in `text`.
    pub inputs: Vec<(RelationId, String)>,
}

/// A program in the shape that the other engines take, with an identifier for everything in it.
struct Portable {
    program: Program,
    /// By relation; `None` for one that is not needed.
    relations: Vec<Option<String>>,
    /// For each compound type, its name and those of its branches.
    compounds: Vec<(String, Vec<String>)>,
}

impl Portable {
    /// `allows_negation` says whether an aggregate may negate an atom that depends on the rule around it.
    fn new(plan: &Plan, reserved: &[&str], allows_negation: bool, errors: &mut Vec<Diagnostic>) -> Self {
        let mut program = plan.program.clone();
        aggregates::flatten(&mut program, allows_negation, errors);
        let is_untyped = |literal: &Literal| matches!(literal, Literal::Pack { kind, .. } if !matches!(kind, Kind::Compound(_)));
        let untyped = program.rules.iter().filter(|rule| rule.body.iter().any(is_untyped));
        errors.extend(
            untyped.map(|rule| {
                Diagnostic::error(rule.span, "a record with no declared type cannot be exported")
            }),
        );
        let needed = crate::rewrite::needed(&program);
        let mut taken: FxHashSet<String> = reserved.iter().map(|&word| word.to_owned()).collect();
        let mut identifier = |name: &str| {
            let plain: String =
                name.chars().map(|it| if it.is_ascii_alphanumeric() { it } else { '_' }).collect();
            let plain = if plain.starts_with('_') { format!("h{plain}") } else { plain };
            let mut candidates =
                [plain.clone()].into_iter().chain((2..).map(|number| format!("{plain}_{number}")));
            candidates
                .find(|candidate| taken.insert(candidate.clone()))
                .expect("there is always another number")
        };
        let relations =
            program.relations().map(|(id, it)| needed[id.index()].then(|| identifier(&it.name))).collect();
        let compounds = program.compounds.iter().map(|compound| {
            let branches = compound.branches.iter().filter(|_| compound.is_algebraic);
            (identifier(&compound.name), branches.map(|branch| identifier(&branch.name)).collect())
        });
        Self { relations, compounds: compounds.collect(), program }
    }

    fn name(&self, relation: RelationId) -> &str {
        self.relations[relation.index()].as_deref().expect("a rule uses only needed relations")
    }

    fn needed(&self) -> impl Iterator<Item = (RelationId, &crate::program::Relation, &str)> {
        self.program
            .relations()
            .filter_map(|(id, relation)| Some((id, relation, self.relations[id.index()].as_deref()?)))
    }

    fn finish(self, text: String, errors: Vec<Diagnostic>) -> Result<Export, Report> {
        if !errors.is_empty() {
            return Err(Report::new(errors, self.program.sources));
        }
        Ok(Export {
            text,
            inputs: self
                .needed()
                .filter(|it| it.1.is_input())
                .map(|(id, _, name)| (id, name.to_owned()))
                .collect(),
        })
    }
}

/// The number keeps it apart from keywords, and from other variables of that name.
fn variable_name(rule: &Rule, variable: Variable) -> String {
    let name: String = rule.variables[variable.index()]
        .name
        .chars()
        .filter(|it| it.is_ascii_alphanumeric() || *it == '_')
        .collect();
    let name = name.trim_start_matches(|it: char| !it.is_ascii_alphabetic());
    format!("{}_{}", if name.is_empty() { "v" } else { name }.to_lowercase(), variable.index())
}

/// The literals in an order in which each can be evaluated, with atoms taken by how many of their columns are known.
fn evaluation_order<'b>(
    body: &'b [Literal],
    bound: &mut crate::binding::Bound,
) -> Vec<(&'b Literal, crate::binding::Bound)> {
    let (mut waiting, mut order): (Vec<&Literal>, _) = (body.iter().collect(), Vec::new());
    while !waiting.is_empty() {
        let rank = |literal: &Literal| match literal {
            Literal::Positive(_) if order.is_empty() => 2,
            Literal::Positive(_) if literal.variables().all(|it| bound.contains(it)) => 1,
            Literal::Positive(atom)
                if atom.terms.first().is_some_and(|it| it.variable().is_some() && bound.knows(*it)) =>
            {
                2
            }
            Literal::Positive(_) if literal.variables().any(|it| bound.contains(it)) => 4,
            Literal::Positive(_) => 5,
            Literal::Aggregate(_) | Literal::Range { .. } => 3,
            _ => 0,
        };
        let enabled = (0..waiting.len()).filter(|&at| bound.enables(waiting[at]));
        let next = waiting.remove(enabled.min_by_key(|&at| rank(waiting[at])).expect("the rule is grounded"));
        order.push((next, bound.clone()));
        bound.extend(next.terms());
    }
    order
}
