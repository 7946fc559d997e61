//! A tuple that someone asks about, as in `path("a", _)`, and how a program is made to answer.

use crate::diagnostic::counted;
use crate::heap::Word;
use crate::program::{Program, RelationId, Role, Strategy, Term};
use crate::rewrite::pattern_rule;
use crate::text::{Values, take_field};

/// Values are written as they print; a string may be quoted, and `_` is any value.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Goal {
    pub relation: String,
    pub arguments: Vec<Option<String>>,
}

impl std::str::FromStr for Goal {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let malformed =
            || format!("`{text}` is not a tuple; write it as in `relation(value, \"string\", _)`");
        let (relation, mut rest) = text.trim().trim_end_matches('.').split_once('(').ok_or_else(malformed)?;
        let mut arguments = Vec::new();
        while rest.trim() != ")" {
            if !arguments.is_empty() {
                rest = rest.strip_prefix(',').ok_or_else(malformed)?;
            }
            let is_quoted = rest.trim_start().starts_with('"');
            arguments.push(match take_field(&mut rest) {
                field if is_quoted => Some(field),
                field if field.trim().is_empty() => return Err(malformed()),
                field => Some(field.trim().to_owned()).filter(|field| field != "_"),
            });
        }
        Ok(Self { relation: relation.trim().into(), arguments })
    }
}

/// A goal that has been added to a program.
#[derive(Clone, Debug)]
pub struct Question {
    pub goal: Goal,
    pub relation: RelationId,
    /// To be filled with [`Question::key`].
    pub asked: RelationId,
    /// An output, with the tuples that match.
    pub answers: RelationId,
}

impl Program {
    /// Adds the rule that answers `goal`, which is about `relation`. Its given columns are a demand, like any caller's.
    pub fn ask(&mut self, relation: RelationId, goal: Goal) -> Result<Question, String> {
        let declared = self.relation(relation);
        if declared.columns.len() != goal.arguments.len() {
            let names: Vec<&str> = declared.columns.iter().map(|column| column.name.as_str()).collect();
            return Err(format!(
                "`{}({})` has {}, not {}",
                declared.name,
                names.join(", "),
                counted(names.len(), "column"),
                goal.arguments.len()
            ));
        }
        // An inline relation has no tuples of its own to explain, so a twin of it is called instead. One with facts,
        // subsumption or a closure is never copied into its callers, and needs none.
        let mut rules: Vec<_> =
            self.rules.iter().filter(|rule| rule.head.relation == relation).cloned().collect();
        let is_plain =
            !declared.is_input() && !declared.is_equivalence && rules.iter().all(|rule| !rule.subsumes);
        if declared.strategy == Strategy::Inline && is_plain {
            let twin = declared.auxiliary(declared.name.clone(), declared.columns.clone(), Role::Declared);
            let twin = self.add_relation(crate::program::Relation { strategy: Strategy::OnDemand, ..twin });
            rules.iter_mut().for_each(|rule| rule.head.relation = twin);
            self.rules.extend(rules);
            return self.ask(twin, goal);
        }
        let declared = self.relation(relation);
        let all: Vec<u32> = (0..declared.columns.len() as u32).collect();
        let given: Vec<u32> =
            all.iter().copied().filter(|&column| goal.arguments[column as usize].is_some()).collect();
        let keys = given.iter().map(|&column| declared.columns[column as usize].clone()).collect();
        let asked = declared.auxiliary(format!("{}.question", declared.name), keys, Role::Question);
        let answers = declared.auxiliary(
            format!("{}.answers", declared.name),
            declared.columns.clone(),
            Role::Declared,
        );
        let (asked, answers) = (self.add_relation(asked), self.add_relation(answers));
        self.add_output(answers);
        self.rules.push(pattern_rule(self, &[(answers, &all), (asked, &given), (relation, &all)]));
        Ok(Question { goal, relation, asked, answers })
    }
}

impl Question {
    /// The goal's arguments as constants and wildcards.
    pub fn pattern(&self, values: Values<'_>) -> Result<Vec<Term>, String> {
        let columns = &values.program.relation(self.relation).columns;
        let term = |(argument, column): (&Option<String>, &crate::program::Column)| {
            let Some(text) = argument else { return Ok(Term::Any) };
            let complain = |wanted| {
                format!(
                    "for `{}` of `{}`, expected {wanted}, found `{text}`",
                    column.name, self.goal.relation
                )
            };
            values.parse(column.kind, text).map(Term::Constant).map_err(complain)
        };
        self.goal.arguments.iter().zip(columns).map(term).collect()
    }

    /// The one row of [`Question::asked`].
    pub fn key(&self, values: Values<'_>) -> Result<Vec<Word>, String> {
        let word = |term: Term| if let Term::Constant(word) = term { Some(word) } else { None };
        Ok(self.pattern(values)?.into_iter().filter_map(word).collect())
    }
}
