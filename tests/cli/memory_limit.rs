//! Runs that need more address space than `ulimit -v` allows.

use crate::Shell;

#[test]
fn an_exhausted_address_space_is_an_error_and_not_an_abort() {
    let shell = Shell::with(&[("r.dl", ".decl n(x: symbol) .output n n(\"ab\"). n(cat(x, x)) :- n(x).")]);
    let run = |options: &str| shell.error(&format!("ulimit -v 1000000; irlog run r.dl -j 2 {options}"));
    assert!(run("").starts_with("error: stopped at the memory ceiling"));
    let message = run("--memory-limit 100GB");
    assert!(message.starts_with("error: out of memory: cannot allocate"), "{message}");
    assert!(message.ends_with("limited to 1024 MB; raise that with `ulimit -v`\n"), "{message}");
}

#[test]
fn a_module_that_does_not_fit_is_not_called_corrupt() {
    // A splat of this type is stored element by element, in 4 GB.
    let module = "@table = global <500000000 x i64> splat (i64 1)";
    let message = Shell::with(&[("m.ll", module)]).error("ulimit -v 1000000; irlog query defined -j 1 m.ll");
    assert!(message.contains("m.ll: LLVM ran out of memory"), "{message}");
}
