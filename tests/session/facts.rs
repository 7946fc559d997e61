//! Facts about the IR that a session is given, from files and by request.

use irlog::engine::{Monitor, Options};
use irlog::{Analysis, Edit, Fact, Session, Setup};

use crate::module;

const RULES: &str = ".include \"llvm.dl\"
    .type Note = [inst: Inst, weight: number]
    .decl marked(inst: Inst) .input marked
    .decl noted(note: Note) .input noted
    .decl out(inst: Inst, opcode: symbol) .output out
    out(inst, opcode) :- (marked(inst) ; noted([inst, _])), opcode(inst, opcode).";
const IR: &str =
    "define void @f(ptr %p) {\nentry:\n  %0 = load i8, ptr %p\n  store i8 0, ptr %p\n  ret void\n}";

fn open(fact_folder: &std::path::Path) -> Session {
    let setup = Setup { fact_folder, allows_missing_facts: true, ..Setup::default() };
    Session::open(&Analysis::from_text("test.dl", RULES).unwrap(), vec![module("m", IR)], &setup).unwrap().0
}

fn out(session: &Session) -> Vec<String> {
    session.results().rows("out").unwrap().iter().map(|row| row.join(" ")).collect()
}

#[test]
fn an_inserted_fact_follows_its_entity_and_goes_with_it() {
    let mut session = open(tempfile::tempdir().unwrap().path());
    let key = session.describe(&["@f:%entry#1"]).unwrap().remove(0).key;
    session
        .change_facts(&[Fact::new("marked", ["@f:%0"]), Fact::new("noted", [format!("[{key}, 3]")])], &[])
        .unwrap();
    session.commit(&[Edit::Insert { before: "@f:%0", text: "alloca i8".into() }]).unwrap();
    assert_eq!(out(&session), ["@f:%1 load", "@f:%entry#2 store"]);
    assert_eq!(
        session.commit(&[Edit::Erase(&key), Edit::Erase(&"@f:%1".into())]).unwrap().removed("out").len(),
        2
    );
    let error = session.change_facts(&[Fact::new("marked", [&key])], &[]).err().unwrap();
    assert_eq!(
        error.to_string(),
        format!("marked({key}): expected the name of something in the IR for `inst`")
    );
}

#[test]
fn a_name_in_a_file_means_what_it_would_in_a_fresh_run() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("marked.facts"), "@f:%0\n").unwrap();
    let mut session = open(folder.path());
    let error = session.commit(&[Edit::Erase("@f:%0")]).err().unwrap();
    assert!(error.to_string().contains("marked.facts:1"), "{error}");
    assert_eq!(out(&session), ["@f:%0 load"]);
    session.commit(&[Edit::Insert { before: "@f:%0", text: "alloca i8".into() }]).unwrap();
    assert_eq!(out(&session), ["@f:%0 alloca"]);
}

#[test]
fn an_edit_that_reaches_the_memory_ceiling_is_taken_back() {
    let rules = ".include \"llvm.dl\" .decl out(inst: Inst, n: number) .output out
        out(inst, range(0, count)) :- store(inst, value, _), integer_value(value, count).";
    let (analysis, monitor) = (Analysis::from_text("test.dl", rules).unwrap(), Monitor::with_ceiling(1));
    let setup = Setup { options: Options { monitor: &monitor, ..Options::default() }, ..Setup::default() };
    let (mut session, _) =
        Session::open(&analysis, vec![module("m", &IR.replace("i8 0", "i8 1"))], &setup).unwrap();
    let store = |value: &str| [Edit::Insert { before: "@f:%0", text: format!("store i64 {value}, ptr %p") }];
    let text = session.modules()[0].text();
    assert!(session.commit(&store("1000000000000")).err().unwrap().to_string().contains("memory ceiling"));
    assert!(session.reload([module("m", &IR.replace("i8 0", "i64 1000000000000"))]).is_err());
    assert_eq!((session.modules()[0].text(), out(&session)), (text, vec!["@f:%entry#1 0".into()]));
    let change = session.commit(&store("2")).unwrap();
    assert_eq!([change.added("out").len(), change.removed("out").len()], [2, 0]);
}

#[test]
fn rules_that_an_empty_table_has_kept_idle_start_when_it_fills() {
    let rules = ".include \"llvm.dl\"
        .decl given(on: number) .input given
        .decl enabled(on: number)
        enabled(on) :- given(on), on > 0.
        .decl out(access: Inst, by: Clobber) .output out
        out(access, by) :- enabled(_), summary_clobber(access, by).";
    let analysis = Analysis::from_text("rules.dl", rules).unwrap();
    let module = module("f.ll", include_str!("../../examples/counter.ll"));
    let setup = Setup { allows_missing_facts: true, ..Setup::default() };
    let (mut session, _) = Session::open(&analysis, vec![module], &setup).unwrap();
    let on = [Fact::new("given", [1])];
    assert_eq!(session.change_facts(&on, &[]).unwrap().added("out").len(), 4);
    assert_eq!(session.change_facts(&[], &on).unwrap().removed("out").len(), 4);
    session.commit(&[Edit::Erase("@count:%note#0")]).unwrap();
    assert_eq!(session.change_facts(&on, &[]).unwrap().added("out").len(), 3);
}
