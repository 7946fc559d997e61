//! The `irlog` binary, as a user runs it.

mod authoring;
mod checks;
mod classification;
mod cluster;
mod cluster_security;
mod compare;
mod containers;
mod docs;
mod exit_status;
mod fact_files;
mod findings;
mod later_optimisation;
mod manual;
mod memory_limit;
mod modules;
#[path = "../../engine/tests/engine/fuzz/mutate.rs"]
mod mutate;
mod newer_llvm;
mod output;
mod passes;
mod pieces;
mod points_to;
mod projects;
mod referee;
mod report;
mod session;
mod targets;
mod terminal;

use std::path::Path;
use std::process::Command;

const ROOT: &str = env!("CARGO_MANIFEST_DIR");
/// `scripts/valgrind` puts a wrapper in its place.
const IRLOG: &str = match option_env!("IRLOG_WRAPPER") {
    Some(wrapper) => wrapper,
    None => env!("CARGO_BIN_EXE_irlog"),
};
const COUNTER: &str = include_str!("../../examples/counter.ll");

/// A folder of its own, with `irlog` on the PATH.
struct Shell(tempfile::TempDir);

struct Ran {
    code: Option<i32>,
    out: String,
    err: String,
}

impl Shell {
    fn with(files: &[(&str, &str)]) -> Self {
        let shell = Self(tempfile::tempdir().unwrap());
        files.iter().for_each(|(name, text)| shell.write(name, text));
        shell
    }

    fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        let path = self.0.path().join(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, contents).unwrap();
    }

    fn read(&self, name: &str) -> String {
        std::fs::read_to_string(self.0.path().join(name)).unwrap()
    }

    fn run(&self, line: &str) -> Ran {
        let binaries = Path::new(IRLOG).parent().unwrap();
        let path = format!("{}:{}", binaries.display(), std::env::var("PATH").unwrap());
        let done = Command::new("bash")
            .args(["-o", "pipefail", "-c", line])
            .env("PATH", path)
            .current_dir(self.0.path())
            .output()
            .unwrap();
        let [out, err] = [done.stdout, done.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        Ran { code: done.status.code(), out, err }
    }

    /// What a command prints, which has to succeed without a message.
    #[track_caller]
    fn output(&self, line: &str) -> String {
        let ran = self.run(line);
        assert_eq!((ran.code, ran.err.as_str()), (Some(0), ""), "{line}\n{}", ran.out);
        ran.out
    }

    /// The exit status of `irlog compare ARGUMENTS`, and its report.
    #[track_caller]
    fn compare(&self, arguments: &str) -> (i32, serde_json::Value) {
        let ran = self.run(&format!("irlog compare --format json {arguments}"));
        let report = serde_json::from_str(&ran.out).unwrap_or_else(|_| panic!("{arguments}\n{}", ran.err));
        (ran.code.unwrap(), report)
    }

    /// The message of a command that has to fail in an orderly way.
    #[track_caller]
    fn error(&self, line: &str) -> String {
        let ran = self.run(line);
        assert_eq!(ran.code, Some(1), "{line}\n{}{}", ran.out, ran.err);
        ran.err
    }
}

#[test]
fn the_librarys_own_tests_pass() {
    assert!(
        Shell::with(&[]).output(&format!("irlog test '{ROOT}/tests/rules'")).ends_with(" passed, 0 failed\n")
    );
}

#[test]
fn the_library_is_free_of_warnings_and_documents_each_public_relation() {
    let loaded = irlog::LIBRARY
        .load_text(
            "all",
            &irlog::LIBRARY.files.iter().map(|file| format!(".include \"{}\"\n", file.0)).collect::<String>(),
        )
        .unwrap();
    assert_eq!(loaded.warnings.to_string(), "");
    assert!(irlog::reference::entries().iter().all(|entry| !entry.description.is_empty()));
}

/// `query` loads only the file that declares its relation.
#[test]
fn each_file_of_the_library_includes_what_it_needs() {
    for (name, _) in irlog::LIBRARY.files {
        let loaded = irlog::LIBRARY.load_text("alone", &format!(".include \"{name}\""));
        assert_eq!(loaded.err().map(|report| report.to_string()), None, "{name}");
    }
}

#[test]
fn every_provided_relation_is_declared_and_extracted() {
    let outputs = irlog::LIBRARY.provided.join(", ");
    let shell = Shell::with(&[
        ("all.dl", &format!(".include \"schema.dl\"\n.printsize {outputs}")),
        ("rest.ll", modules::REST),
    ]);
    let sizes = shell.output(&format!(
        "irlog run all.dl rest.ll '{ROOT}'/tests/rules/schema/{{instructions,globals,control_flow}}.ll '{ROOT}/tests/rules/blocks/variables.ll'"
    ));
    assert_eq!(sizes.lines().count(), irlog::LIBRARY.provided.len());
    assert_eq!(sizes.lines().filter(|line| line.ends_with("\t0")).collect::<Vec<_>>(), [""; 0]);
}

/// Speed, and `--function`, rest on this.
#[test]
fn clobber_never_leaves_a_function() {
    for relation in ["clobber", "no_alias", "may_alias", "must_alias"] {
        assert!(irlog::Analysis::query(relation).unwrap().plan().is_local(), "{relation}");
    }
}

#[test]
fn the_librarys_invariants_hold_on_its_tests_and_on_random_modules() {
    let shell = Shell::with(&[]);
    shell.output("for seed in 1 2 3 4 5 6; do llvm-stress-22 -seed $seed -size 300 -o $seed.ll; done");
    let rules = format!("'{ROOT}/tests/rules/invariants.dl'");
    let each = format!(
        "for module in *.ll '{ROOT}'/tests/rules/*/*.ll; do irlog run {rules} \"$module\" || exit; done"
    );
    assert_eq!(shell.output(&each), "");
}
