//! The library's `clobber` beside its own export, compiled by Ascent and, if that is on the PATH, by Soufflé.
//!
//!     cargo bench --bench library -- MODULE...
//!
//! The first run compiles the peers, which takes a quarter of an hour or more. All have to give the same tuples.

mod ascent;
#[path = "../common/mod.rs"]
mod common;

use common::{IRLOG, checksum, succeeds, time_and_memory as cell, words};

const RULES: &str = ".include \"clobber.dl\"\n.output clobber(IO=stdout)\n";

fn main() -> anyhow::Result<()> {
    let folder = common::scratch("library");
    let at = |name: &str| folder.join(name).display().to_string();
    let (rules, facts, exported) = (at("clobber.dl"), at("facts"), at("facts/program.dl"));
    std::fs::write(&rules, RULES)?;
    succeeds(&[IRLOG, "export", &rules, "-D", &at("ascent/src"), "--to", "ascent"]);
    let ascent = ascent::compile(&folder.join("ascent"))?;
    println!(
        "| Module | irlog | irlog on the export | Ascent | Lead | Soufflé | Lead |\n|{}",
        " --- |".repeat(7)
    );
    for module in common::arguments() {
        succeeds(&[IRLOG, "export", &rules, &module, "-D", &facts]);
        let souffle = common::has_souffle().then(|| common::compile_with_souffle(exported.as_ref()));
        let mut commands = vec![
            words(&[IRLOG, "run", "-j1", &rules, &module]),
            words(&[IRLOG, "run", "-j1", &exported, "-F", &facts]),
            words(&[&ascent, &facts]),
        ];
        commands.extend(souffle.map(|binary| words(&[&binary, "-j1", "-F", &facts])));
        let expected = checksum(&commands[0]);
        commands[1..].iter().for_each(|it| assert_eq!(checksum(it), expected, "{it:?} gives other tuples"));
        let measured = common::each_of(1, &commands);
        // The lead is that of irlog on the export, which reads the same program and files as the peers.
        let peer = |at: usize| {
            let lead = |&it: &common::Measured| {
                format!("{} | {:.1}", cell(it), it.0.div_duration_f64(measured[1].0))
            };
            measured.get(at).map_or(" | ".into(), lead)
        };
        let name = module.rsplit('/').next().unwrap_or(&module);
        println!("| `{name}` | {} | {} | {} | {} |", cell(measured[0]), cell(measured[1]), peer(2), peer(3));
    }
    Ok(())
}
