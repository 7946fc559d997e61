//! Sessions over IR, through the library.

mod edits;
mod facts;
mod random;
mod reloads;

use std::collections::BTreeSet;
use std::io::Write;
use std::process::{Command, Stdio};

use irlog::{Analysis, Change, Edit, Error, Inputs, LIBRARY, Module, Session, Setup, Side};

const STOCK: &str = include_str!("stock.ll");

fn module(name: &str, text: &str) -> Module {
    Module::read(name, text.into(), None).unwrap_or_else(|error| panic!("{error}\n{text}"))
}

fn outputs(names: &str) -> Analysis {
    Analysis::from_text("test.dl", &format!(".include \"llvm.dl\"\n.output {names}")).unwrap()
}

/// Both kinds of clobber, and every relation of the schema but those in `except`.
fn everything(except: &[&str]) -> Analysis {
    let provided = LIBRARY.provided.iter().copied().filter(|name| !except.contains(name));
    outputs(&Vec::from_iter(provided.chain(["clobber", "summary_clobber", "calls"])).join(", "))
}

/// Those whose tuples are names.
const NAMING: [&str; 3] = ["name", "symbol_name", "demangled_name"];

fn filter(command: &[&str], input: &str) -> String {
    let child =
        Command::new(command[0]).args(&command[1..]).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn();
    let mut child = child.unwrap();
    child.stdin.take().unwrap().write_all(input.as_bytes()).unwrap();
    let done = child.wait_with_output().unwrap();
    assert!(done.status.success(), "{command:?}");
    String::from_utf8(done.stdout).unwrap()
}

fn opt(passes: &str, ir: &str) -> String {
    filter(&["opt-22", "-S", &format!("-passes={passes}")], ir)
}

/// A session that is compared with a fresh run after every step, and whose changes have to add up to its outputs.
struct Checked<'a> {
    analysis: &'a Analysis,
    session: Session,
    replayed: BTreeSet<(String, Vec<String>)>,
}

impl<'a> Checked<'a> {
    fn open(analysis: &'a Analysis, modules: &[(&str, &str)]) -> Self {
        let modules = modules.iter().map(|(name, text)| module(name, text)).collect();
        let (session, change) = Session::open(analysis, modules, &Setup::default()).unwrap();
        let mut checked = Self { analysis, session, replayed: BTreeSet::new() };
        checked.check(&change, &[]);
        checked
    }

    #[track_caller]
    fn step(&mut self, work: impl FnOnce(&mut Session) -> Result<Change, Error>) -> Result<Change, Error> {
        let (text, before) = (self.text(), self.rows());
        let outcome = work(&mut self.session);
        match &outcome {
            Ok(change) => self.check(change, &before),
            Err(error) => {
                assert_eq!(self.text(), text, "after {error}");
                assert_eq!(self.rows(), before, "after {error}");
            }
        }
        outcome
    }

    #[track_caller]
    fn commit(&mut self, edits: &[Edit<&str>]) -> Change {
        self.step(|session| session.commit(edits)).unwrap_or_else(|error| panic!("{error}"))
    }

    #[track_caller]
    fn refusal(&mut self, edits: &[Edit<&str>]) -> String {
        self.step(|session| session.commit(edits)).err().expect("the edits are refused").to_string()
    }

    #[track_caller]
    fn reload(&mut self, name: &str, text: &str) -> Change {
        self.step(|session| session.reload([module(name, text)])).unwrap()
    }

    fn text(&self) -> String {
        let text: String =
            self.session.modules().iter().map(|it| String::from_utf8(it.text()).unwrap()).collect();
        // These comments follow the order of LLVM's use lists, which means nothing.
        text.lines().flat_map(|line| [line.split("; preds").next().unwrap(), "\n"]).collect()
    }

    fn rows(&self) -> Vec<Vec<Vec<String>>> {
        self.session.results().outputs().map(|output| output.listing().rows()).collect()
    }

    /// Each line is `+` or `-`, a relation, and its cells by name.
    fn lines(&self, change: &Change) -> Vec<String> {
        let mut lines = Vec::new();
        for (side, sign) in [(Side::Removed, '-'), (Side::Added, '+')] {
            for relation in change.relations() {
                let rows = self.session.in_names(change, side, relation).rows();
                lines.extend(rows.iter().map(|row| format!("{sign}{relation} {}", row.join(" "))));
            }
        }
        lines
    }

    fn evaluated(&self, change: &Change) -> Vec<String> {
        let described = self.session.describe(&Vec::from_iter(change.evaluated_functions())).unwrap();
        described.into_iter().map(|function| function.name).collect()
    }

    #[track_caller]
    fn check(&mut self, change: &Change, before: &[Vec<Vec<String>>]) {
        let (fresh, now) = (self.analysis.run(&Inputs::new(self.session.modules())).unwrap(), self.rows());
        for (at, relation) in change.relations().enumerate() {
            assert_eq!(now[at], fresh.rows(relation).unwrap(), "{relation}\n{}", self.text());
            for row in change.removed(relation) {
                assert!(self.replayed.remove(&(relation.into(), row)), "{relation}");
            }
            for row in change.added(relation) {
                assert!(self.replayed.insert((relation.into(), row)), "{relation}");
            }
            for (side, rows) in [(Side::Added, Some(&now[at])), (Side::Removed, before.get(at))] {
                let mut named = self.session.in_names(change, side, relation).rows();
                let is_metadata = |cell: &String| cell.contains('!') || cell.starts_with("#0.");
                named.retain(|row| side == Side::Added || !row.iter().any(is_metadata));
                assert!(named.iter().all(|row| rows.unwrap().contains(row)), "{side:?} {relation} {named:?}");
            }
        }
        assert_eq!(self.replayed.len(), now.iter().map(Vec::len).sum::<usize>());
    }
}
