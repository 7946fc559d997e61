//! A rule file, ready to run over modules and fact files.

use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use irlog_engine::text::Values;
use irlog_engine::{Facts, Loaded, Options, Plan, Program, RelationId, Report};
use irlog_extract::Names;
use irlog_llvm::Module;

use crate::fact_files::FactFile;
use crate::function_names::{among, is_named};
use crate::results::Tables;
use crate::{Error, LIBRARY, Results};

/// What one run reads, and how it runs.
#[derive(Clone, Copy)]
pub struct Inputs<'m> {
    /// Their symbols resolve across them.
    pub modules: &'m [Module],
    /// Where `.input` finds its files.
    pub fact_folder: &'m Path,
    /// Unless it is empty, only the tuples about these functions are requested. A name is a symbol, with or without its
    /// `@`, or a demangled name. It selects each function that has it.
    pub functions: &'m [String],
    pub options: Options<'m>,
}

impl<'m> Inputs<'m> {
    pub fn new(modules: &'m [Module]) -> Self {
        Self { modules, fact_folder: Path::new(""), functions: &[], options: Options::default() }
    }
}

pub struct Analysis {
    plan: Plan,
    warnings: Report,
    pub(crate) fact_warning_handler: OnceLock<fn(&str)>,
    /// The outputs in the order of their declarations, with the names to show for them.
    pub(crate) outputs: Vec<(RelationId, String)>,
}

impl Analysis {
    /// `folders` are searched for includes that are not beside the including file.
    pub fn from_file(path: &Path, folders: &[PathBuf]) -> Result<Self, Error> {
        Self::reporting(LIBRARY.load_file(path, folders)?)
    }

    /// `name` stands for the text in messages.
    pub fn from_text(name: &str, text: &str) -> Result<Self, Error> {
        Self::reporting(LIBRARY.load_text(name, text)?)
    }

    /// The bundled checks, with the checks and models in `rules` if that is given. Its own outputs are left out.
    pub fn scan(rules: Option<&Path>, folders: &[PathBuf]) -> Result<Self, Error> {
        let checks = ".include \"checks/all.dl\"";
        let mut loaded = match rules {
            Some(path) => LIBRARY.load_file_and_text(path, folders, "scan", checks)?,
            None => LIBRARY.load_text("scan", checks)?,
        };
        loaded.program.clear_outputs();
        Self::reporting(loaded)
    }

    fn reporting(mut loaded: Loaded) -> Result<Self, Error> {
        crate::findings::add_outputs(&mut loaded.program);
        Self::new(loaded)
    }

    /// Computes one relation of the library. One that only answers questions is asked about each function's accesses.
    pub fn query(relation: &str) -> Result<Self, Error> {
        // Checking the whole library would take longer than analysing a small module.
        let mentions = |text: String| LIBRARY.files.iter().find(|file| file.1.contains(&text));
        let home = mentions(format!(" all_{relation}(")).or_else(|| mentions(format!("\n.decl {relation}(")));
        let file = home.map_or("queries.dl", |file| file.0);
        let mut loaded = LIBRARY.load_text("query", &format!(".include \"{file}\""))?;
        let program = &mut loaded.program;
        let listing = program.find(&format!("query.all_{relation}"));
        program.add_output(listing.map_or_else(|| find_relation(program, relation), Ok)?);
        let mut analysis = Self::new(loaded)?;
        analysis.outputs[0].1 = relation.into();
        Ok(analysis)
    }

    pub fn new(Loaded { program, warnings }: Loaded) -> Result<Self, Error> {
        let outputs = program
            .relations()
            .filter(|(_, it)| it.is_output())
            .map(|(id, it)| (id, it.name.clone()))
            .collect();
        Ok(Self { plan: Plan::new(program)?, warnings, fact_warning_handler: OnceLock::new(), outputs })
    }

    pub fn plan(&self) -> &Plan {
        &self.plan
    }

    pub fn warnings(&self) -> &Report {
        &self.warnings
    }

    /// Has `handler` called with each warning about a fact file that a run or a session reads. Only the first call counts.
    pub fn set_fact_warning_handler(&self, handler: fn(&str)) {
        self.fact_warning_handler.get_or_init(|| handler);
    }

    /// The fact files whose first row looks like a header, though their `.input` does not say `headers=true`.
    pub fn unmarked_headers(&self, fact_folder: &Path) -> Vec<PathBuf> {
        let has_one =
            |it: &FactFile| it.has_unmarked_header(&self.plan.program().relation(it.relation).columns);
        FactFile::all(&self.plan, fact_folder).into_iter().filter(has_one).map(|file| file.path).collect()
    }

    pub fn run<'a>(&'a self, inputs: &Inputs<'a>) -> Result<Results<'a>, Error> {
        // The order of the facts decides which proof is found.
        let threads = if inputs.options.keeps_history { 1 } else { inputs.options.threads };
        let (facts, names) = self.facts_for(inputs, &among(inputs.functions), threads)?;
        self.evaluate(facts, names, inputs)
    }

    pub(crate) fn evaluate<'a>(
        &'a self,
        facts: Facts,
        names: Names<'a>,
        inputs: &Inputs<'a>,
    ) -> Result<Results<'a>, Error> {
        let mut selected = Vec::new();
        for requested in inputs.functions {
            let get_full_name = |id| format!("{}:{}", names.module(id).name(), names.name_in_module(id));
            let previous_count = selected.len();
            selected.extend(
                names.functions().map(|(id, _)| id).filter(|&id| is_named(&get_full_name(id), requested)),
            );
            if selected.len() == previous_count {
                let known = names.functions().map(|(_, name)| name.trim_start_matches('@'));
                return Err(Error::unknown("function", requested.trim_start_matches('@'), known));
            }
        }
        let database = Tables::OfRun(self.plan.evaluate(facts, &inputs.options)?);
        Ok(Results { plan: &self.plan, outputs: &self.outputs, database, names, selected })
    }

    /// The input relations that the outputs need, and the names of the entities in them.
    pub fn facts<'m>(&self, inputs: &Inputs<'m>) -> Result<(Facts, Names<'m>), Error> {
        self.facts_for(inputs, &among(inputs.functions), 1)
    }

    /// Where no function's results depend on another's body, only the bodies that are `wanted` are extracted.
    pub(crate) fn facts_for<'m>(
        &self,
        inputs: &Inputs<'m>,
        wanted: &dyn Fn(&str) -> bool,
        threads: usize,
    ) -> Result<(Facts, Names<'m>), Error> {
        self.require_modules(inputs.modules)?;
        let (plan, files) = (&self.plan, FactFile::all(&self.plan, inputs.fact_folder));
        let takes_all = !self.is_local();
        let has_body = |name: &str| takes_all || wanted(name);
        let (mut facts, names) = irlog_extract::extract(inputs.modules, plan, &has_body, threads)?;
        for file in &files {
            let values = Values { program: plan.program(), entities: &names };
            for warning in file.parse(&file.read()?, values, facts.shared.table(file.relation))? {
                self.fact_warning_handler.get().inspect(|handler| handler(&warning));
            }
        }
        Ok((facts, names))
    }

    /// Whether no function's results depend on another's body. A fact file may name an entity of any function.
    pub(crate) fn is_local(&self) -> bool {
        self.plan.is_local() && FactFile::all(&self.plan, Path::new("")).is_empty()
    }

    /// Fails if the rules read the IR, and there is none.
    pub(crate) fn require_modules(&self, modules: &[Module]) -> Result<(), Error> {
        let missing = self.plan.all_provided().next().filter(|_| modules.is_empty());
        missing.map_or(Ok(()), |(name, _)| Err(Error::NoModule(name.into())))
    }
}

pub(crate) fn find_relation(program: &Program, name: &str) -> Result<RelationId, Error> {
    let visible = program
        .relations()
        .map(|(_, it)| it)
        .filter(|it| it.is_exported || !program.sources().is_library(it.span));
    program.find(name).ok_or_else(|| Error::unknown("relation", name, visible.map(|it| it.name.as_str())))
}
