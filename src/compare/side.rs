//! A side of a comparison that is rules: the library's, or a user's versions of its relations.

use std::path::PathBuf;
use std::sync::LazyLock;

use irlog_engine::{Database, Facts, Library, Loaded, Options, Program, RelationId, Report, Word};
use irlog_extract::Names;
use rustc_hash::FxHashSet;

use super::unit::{Ids, Unit};
use super::{Settings, Topic};
use crate::analysis::find_relation;
use crate::{Analysis, Error, Inputs, LIBRARY};

/// The default is the library's.
#[derive(Clone, Debug, Default)]
pub struct Rules {
    /// It may declare its own version of a compared relation, or add to the library's or to what that reads.
    pub file: Option<PathBuf>,
    /// Searched for its includes.
    pub folders: Vec<PathBuf>,
    /// Stands for the subject's main relation, `no_alias` or `clobber`.
    pub relation: Option<String>,
}

/// Which relations answer.
pub(super) struct Choice {
    pub main: String,
    /// The compared relations that the user's file declares.
    pub declared: Vec<&'static str>,
    pub is_library: bool,
}

pub(super) struct Side {
    pub choice: Choice,
    pub warnings: Option<Report>,
    rules: Rules,
    /// The compared relations that the user's file can be asked about.
    visible: Vec<String>,
    analysis: Analysis,
}

/// The questions are provided as the schema is, so that they are stored with their functions.
static PROVIDED: LazyLock<Vec<&str>> = LazyLock::new(|| {
    [
        LIBRARY.provided,
        &[
            "compared_alias.accesses",
            "compared_alias.call_and_access",
            "compared_reach.within",
            "compared_reach.across",
        ],
    ]
    .concat()
});

impl Side {
    pub fn new<T: Topic>(rules: &Rules) -> Result<Self, Error> {
        let library = Library { provided: &PROVIDED, ..LIBRARY };
        let alone = rules.file.as_ref().map(|file| LIBRARY.load_file(file, &rules.folders)).transpose()?;
        let find = |name: &str| alone.as_ref().and_then(|it| Some((&it.program, it.program.find(name)?)));
        let is_declared =
            |name: &&str| find(name).is_some_and(|(program, id)| !program.relation(id).is_exported);
        let choice = Choice {
            main: rules.relation.clone().unwrap_or(T::RELATIONS[0].into()),
            declared: T::RELATIONS.iter().copied().filter(is_declared).collect(),
            is_library: rules.file.is_none() && rules.relation.is_none(),
        };
        if !choice.is_library {
            check_columns::<T>(&choice, alone.as_ref().map(|it| &it.program))?;
        }
        let bridge = format!(".include \"compare.dl\"\n{}", T::bridge(&choice));
        let mut loaded = match &rules.file {
            Some(file) => library.load_file_and_text(file, &rules.folders, "compare", &bridge)?,
            None => library.load_text("compare", &bridge)?,
        };
        let streamed =
            loaded.program.relations().find(|(_, it)| it.inputs.iter().any(|file| file.standard_stream));
        if let Some((_, relation)) = streamed {
            // The rules are evaluated many times.
            return Err(Error::Comparison(format!(
                "`{}` cannot be read from standard input here",
                relation.name
            )));
        }
        keep_only_answers(&mut loaded);
        let names = T::RELATIONS.iter().copied().chain([choice.main.as_str()]);
        let visible = names.filter(|name| find(name).is_some()).map(str::to_owned).collect();
        let side = Self {
            choice,
            warnings: alone.map(|it| it.warnings),
            rules: rules.clone(),
            visible,
            analysis: Analysis::new(loaded)?,
        };
        side.require_effect::<T>().map(|()| side)
    }

    /// A file that changes no answer would pass every check, and so mislead.
    fn require_effect<T: Topic>(&self) -> Result<(), Error> {
        let (plan, Some(file)) = (self.analysis.plan(), &self.rules.file) else { return Ok(()) };
        let sources = plan.program().sources();
        let is_users = |span: irlog_engine::Span| sources.is_on_disk(span);
        let has_rule = plan.program().rules().iter().any(|rule| {
            plan.needs(rule.head.relation)
                && (is_users(rule.span) || rule.inlined.iter().any(|it| is_users(it.1)))
        });
        let has_facts = plan.program().relations().any(|(id, it)| plan.needs(id) && !it.inputs.is_empty());
        if has_rule || has_facts || !self.choice.declared.is_empty() || self.rules.relation.is_some() {
            return Ok(());
        }
        Err(Error::Comparison(format!(
            "{} changes nothing that `compare {}` asks about; define one of {}, or name your version of `{}` with --relation",
            file.display(),
            T::NAME,
            T::RELATIONS.iter().map(|name| format!("`{name}`")).collect::<Vec<_>>().join(", "),
            T::RELATIONS[0],
        )))
    }

    pub fn relation(&self, name: &str) -> RelationId {
        let plan = self.analysis.plan();
        plan.provided(name).or_else(|| plan.program().find(name)).expect("compare.dl declares it")
    }

    pub fn symbol(&self, text: &str) -> Word {
        self.analysis.plan().program().heap().symbol(text)
    }

    /// The facts that answers about these `bodies`, in ascending order, need.
    pub fn extract(
        &self,
        unit: &Unit<'_>,
        bodies: &[usize],
        settings: &Settings<'_>,
    ) -> Result<(Facts, Ids), Error> {
        self.extract_named(unit, bodies, settings).map(|(facts, ids, _)| (facts, ids))
    }

    /// The same, with the names of the entities.
    pub fn extract_named<'m>(
        &self,
        unit: &Unit<'m>,
        bodies: &[usize],
        settings: &Settings<'m>,
    ) -> Result<(Facts, Ids, Names<'m>), Error> {
        let wanted: FxHashSet<&str> = bodies.iter().map(|&body| unit.function_names[body].as_str()).collect();
        let inputs =
            Inputs { fact_folder: settings.fact_folder, ..Inputs::new(std::slice::from_ref(unit.module)) };
        let (facts, names) = self.analysis.facts_for(&inputs, &|name| wanted.contains(name), 1)?;
        Ok((facts, Ids::new(&names, &unit.bodies, bodies.iter().copied()), names))
    }

    /// Adds a new question, which belongs with the function of its first column.
    pub fn add(facts: &mut Facts, relation: RelationId, row: &[Word]) {
        facts.partitions[(row[0] >> 32) as usize - 1].table(relation).push_distinct(row);
    }

    pub fn evaluate(&self, facts: Facts, options: &Options<'_>) -> Result<Database, Error> {
        Ok(self.analysis.plan().evaluate(facts, options)?)
    }

    /// The shell command that explains why `goal` holds, or why it does not.
    pub fn why(&self, (goal, holds): &(String, bool), unit: &Unit<'_>, settings: &Settings<'_>) -> String {
        let text = |path: &std::path::Path| path.display().to_string();
        let is_in_file = self.visible.iter().any(|name| goal.split('(').next() == Some(name));
        let file = self.rules.file.as_deref().filter(|_| is_in_file);
        let module = if unit.module.name() == "<stdin>" { "-" } else { unit.module.name() };
        let mut words: Vec<String> = vec!["irlog".into(), if *holds { "why" } else { "why-not" }.into()];
        words.extend(file.map(text));
        words.extend([goal.clone(), module.into()]);
        words.extend(self.rules.folders.iter().flat_map(|folder| ["-I".into(), text(folder)]));
        if !["", "."].contains(&text(settings.fact_folder).as_str()) {
            words.extend(["-F".into(), text(settings.fact_folder)]);
        }
        words.extend(unit.triple.iter().flat_map(|triple| ["--mtriple".into(), triple.into()]));
        shlex::Quoter::new()
            .allow_nul(true)
            .join(words.iter().map(String::as_str))
            .expect("any text is allowed")
    }
}

/// The user's own outputs would only cost time.
fn keep_only_answers(loaded: &mut Loaded) {
    let program = &mut loaded.program;
    let answers: Vec<RelationId> = (program.relations())
        .filter(|(_, it)| it.is_output() && it.is_exported && it.name.starts_with("compared_"))
        .map(|(id, _)| id)
        .collect();
    program.clear_outputs();
    answers.into_iter().for_each(|id| program.add_output(id));
}

/// Says in the user's terms what would otherwise be a type error in rules that they did not write.
fn check_columns<T: Topic>(choice: &Choice, users: Option<&Program>) -> Result<(), Error> {
    let library = LIBRARY.load_library().program;
    let pairs =
        choice.declared.iter().map(|&name| (name, name)).chain([(choice.main.as_str(), T::RELATIONS[0])]);
    for (name, model) in pairs {
        let program = users
            .filter(|users| users.find(name).is_some() || library.find(name).is_none())
            .unwrap_or(&library);
        let [given, wanted] = [(program, name), (&library, model)]
            .map(|(it, name)| find_relation(it, name).map(|id| it.relation(id)));
        let (given, wanted) = (given?, wanted?);
        if !given.columns.iter().map(|it| it.kind).eq(wanted.columns.iter().map(|it| it.kind)) {
            let columns: Vec<String> =
                wanted.columns.iter().map(|it| format!("{}: {}", it.name, it.type_name)).collect();
            let place = program.sources().locate(given.span);
            return Err(Error::Comparison(format!(
                "{place}: to be compared, `{name}` needs the columns ({})",
                columns.join(", ")
            )));
        }
    }
    Ok(())
}
