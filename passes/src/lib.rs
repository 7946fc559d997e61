//! Turns the edit relations of one pass into rewrites of a module. It knows nothing of when an edit is right.

mod vocabulary;

use irlog_engine::program::Kind;
use irlog_engine::text::{Entities, Values};
use irlog_engine::{Database, Program, RelationId, Word};
use irlog_extract::Names;
use irlog_llvm::{Edited, Module, Rewrites};
use rustc_hash::{FxHashMap, FxHashSet};

use vocabulary::{Row, VERBS};

#[derive(Debug, thiserror::Error)]
pub enum PassError {
    #[error("two edits conflict:\n  {0}\n  {1}")]
    Conflict(String, String),
    #[error("{edit}: {message}")]
    Invalid { edit: String, message: String },
}

/// The relations of one instance of the component `Edits`.
pub struct Pass {
    /// For each verb, its tuples with the rule that derived each.
    edits: Vec<RelationId>,
    /// Where each of those rules is.
    rules: Vec<Vec<String>>,
    spared: RelationId,
    again: RelationId,
}

/// What a pass has decided about a module. It borrows neither the module nor the tuples.
pub struct Decisions<'p> {
    pass: &'p Pass,
    rewrites: Rewrites,
    /// For each rewrite: its verb, its rule, and the function that it is in.
    origins: Vec<(usize, Word, Word)>,
    functions: FxHashMap<Word, String>,
    spared: FxHashSet<Word>,
    pub asks_again: bool,
}

impl Pass {
    /// Makes outputs of the relations of `instance`.
    pub fn new(program: &mut Program, instance: &str) -> Self {
        let find = |program: &Program, name: &str| {
            program.find(&format!("{instance}.{name}")).expect("it is an instance of `Edits`")
        };
        let (edits, rules): (Vec<_>, _) =
            VERBS.iter().map(|verb| program.trace_rules(find(program, verb.relation))).unzip();
        let [spared, again] = ["spares", "again"].map(|name| find(program, name));
        let pass = Self { edits, rules, spared, again };
        pass.outputs().for_each(|relation| program.add_output(relation));
        pass
    }

    pub fn outputs(&self) -> impl Iterator<Item = RelationId> {
        self.edits.iter().copied().chain([self.spared, self.again])
    }

    /// Whether any rule derives an edit.
    pub fn has_rules(&self) -> bool {
        self.rules.iter().any(|places| !places.is_empty())
    }

    /// The edits in `database`, which is about `module` alone, but for those in spared functions.
    pub fn decide(
        &self,
        program: &Program,
        database: &Database,
        names: &Names<'_>,
        module: &Module,
    ) -> Result<Decisions<'_>, PassError> {
        let mut decisions = Decisions {
            pass: self,
            rewrites: Rewrites::new(module),
            origins: Vec::new(),
            functions: FxHashMap::default(),
            spared: database.table(self.spared).iter().map(|row| row[0]).collect(),
            asks_again: !database.table(self.again).is_empty(),
        };
        let mut claimed = FxHashMap::default();
        let describe =
            |verb: usize, row: &[Word]| self.describe(verb, row, Values { program, entities: names });
        for (number, verb) in VERBS.iter().enumerate() {
            for row in self.sorted(number, database, program, names) {
                let (&rule, words) = row.split_last().expect("the last column is the rule");
                let function = names.function(words[0]).unwrap_or(words[0]);
                if decisions.spares(function) {
                    continue;
                }
                match claimed.insert((verb.group, &words[..verb.key]), (number, row)) {
                    Some((other, earlier)) if other == number && earlier.starts_with(words) => continue,
                    Some((other, earlier)) => {
                        return Err(PassError::Conflict(describe(other, earlier), describe(number, row)));
                    }
                    None => {}
                }
                let read =
                    names.value(words[0]).zip((verb.read)(&Row { words, names, heap: program.heap() }));
                let (subject, rewrite) = read.ok_or_else(|| PassError::Invalid {
                    edit: describe(number, row),
                    message: "it names something that is no value".into(),
                })?;
                decisions.rewrites.add(module, subject, rewrite);
                decisions.origins.push((number, rule, function));
                decisions.functions.entry(function).or_insert_with(|| names.name(function));
            }
        }
        Ok(decisions)
    }

    /// In the order of the IR, so that the result depends neither on ids nor on threads.
    fn sorted<'d>(
        &self,
        verb: usize,
        database: &'d Database,
        program: &Program,
        names: &Names<'_>,
    ) -> Vec<&'d [Word]> {
        let mut rows: Vec<(Word, &[Word])> =
            database.table(self.edits[verb]).iter().map(|row| (names.rank(row[0]), row)).collect();
        let text = |row: &[Word]| self.describe(verb, row, Values { program, entities: names });
        let columns = &program.relation(self.edits[verb]).columns;
        let position = |row: &[Word]| (columns[1].kind == Kind::Number).then(|| row[1] as i64);
        rows.sort_unstable_by(|a, b| {
            (a.0, position(a.1)).cmp(&(b.0, position(b.1))).then_with(|| text(a.1).cmp(&text(b.1)))
        });
        rows.into_iter().map(|it| it.1).collect()
    }

    fn describe(&self, verb: usize, row: &[Word], values: Values<'_>) -> String {
        let (&rule, words) = row.split_last().expect("the last column is the rule");
        let columns = &values.program.relation(self.edits[verb]).columns;
        let cells: Vec<String> =
            words.iter().zip(columns).map(|(&word, column)| values.quoted(column.kind, word)).collect();
        format!(
            "{}({}), from the rule at {}",
            VERBS[verb].relation,
            cells.join(", "),
            self.rules[verb][rule as usize]
        )
    }
}

impl Decisions<'_> {
    pub fn is_empty(&self) -> bool {
        self.rewrites.is_empty()
    }

    pub fn spares(&self, function: Word) -> bool {
        self.spared.contains(&function)
    }

    /// Rewrites and verifies the module that they are about. Only if it `notes_changes` does it say what has changed.
    pub fn apply(self, module: Module, notes_changes: bool) -> Result<(Module, Edited), PassError> {
        self.rewrites.apply(module, notes_changes).map_err(|fault| {
            let (verb, rule, function) = self.origins[fault.position];
            let (relation, place) = (VERBS[verb].relation, &self.pass.rules[verb][rule as usize]);
            let edit = format!("{relation} in {}, from the rule at {place}", self.functions[&function]);
            PassError::Invalid { edit, message: fault.message }
        })
    }
}
