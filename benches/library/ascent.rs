//! Makes a program of an exported Ascent module: it reads a folder of facts, and prints `clobber`.

use std::path::Path;

use regex::Regex;

use crate::common::succeeds;

const MANIFEST: &str = r#"[package]
name = "exported"
edition = "2024"

[dependencies]
# As one function, the rules take LLVM far longer to optimise.
ascent = { version = "0.8", features = ["segment-codegen"] }
mimalloc = "3"

[workspace]
"#;

const MAIN: &str = r#"mod program;

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() {
    use std::io::Write;
    let (folder, mut program) = (std::env::args().nth(1).unwrap(), Box::new(program::Program::default()));
    let mut symbols = std::collections::HashSet::<program::Symbol>::new();
    let mut symbol = |text: &str| symbols.get(text).cloned().unwrap_or_else(|| {
        let new = program::Symbol::from(text);
        symbols.insert(new.clone());
        new
    });
    // INPUTS
    program.run();
    let mut out = std::io::BufWriter::new(std::io::stdout().lock());
    program.clobber.iter().for_each(|(access, by)| writeln!(out, "{access}\t{by}").unwrap());
    out.flush().unwrap();
    std::process::exit(0);
}
"#;

/// `folder` has the module as `src/program.rs`. Gives the binary, which is kept until that changes.
pub fn compile(folder: &Path) -> anyhow::Result<String> {
    let module = std::fs::read_to_string(folder.join("src/program.rs"))?;
    let binary = folder.join("target/release/exported").display().to_string();
    let compiled = folder.join("compiled.rs");
    if std::fs::read_to_string(&compiled).is_ok_and(|text| text == module) {
        return Ok(binary);
    }
    let read = |[name, types]: [&str; 2]| {
        let cell = |of| if of == "Symbol" { "symbol(cell())," } else { "cell().parse().unwrap()," };
        let cells = String::from_iter(types.split(", ").map(cell));
        format!(
            r#"for line in std::fs::read_to_string(format!("{{folder}}/{name}.facts")).unwrap().lines() {{
                let mut cells = line.split('\t');
                let mut cell = || cells.next().unwrap();
                program.{name}.push(({cells}));
            }}"#
        )
    };
    let input = Regex::new(r"relation (\w+)\((.*)\); // input")?;
    let inputs = String::from_iter(input.captures_iter(&module).map(|it| read(it.extract().1)));
    std::fs::write(folder.join("src/main.rs"), MAIN.replace("// INPUTS", &inputs))?;
    let manifest = folder.join("Cargo.toml").display().to_string();
    std::fs::write(&manifest, MANIFEST)?;
    let target = folder.join("target").display().to_string();
    succeeds(&[
        env!("CARGO"),
        "build",
        "--quiet",
        "--release",
        "--manifest-path",
        &manifest,
        "--target-dir",
        &target,
    ]);
    std::fs::write(compiled, module)?;
    Ok(binary)
}
