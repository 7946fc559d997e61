//! How time and memory grow with ten times the input, as whole processes: on hard shapes, and on copies of a program.
//!
//!     cargo bench --bench scale -- [MODULE...]

#[path = "../common/mod.rs"]
mod common;
mod copies;
mod shapes;

use common::{IRLOG, Measured, time_and_memory as cell};

const JOBS: [&str; 3] = ["clobber", "memdep", "potential_value"];

/// A run that needs more ends with an error.
const MEMORY: &str = "--memory-limit=12G";

fn main() -> anyhow::Result<()> {
    let folder = common::scratch("scale");
    println!("| Input | `{}` |\n|{}", JOBS.join("` | `"), " --- |".repeat(1 + JOBS.len()));
    for module in common::arguments() {
        let name = module.rsplit('/').next().unwrap_or(&module);
        let copies = copies::Copies::of(&module, &common::scratch(&format!("scale/{name}")))?;
        let [alone, linked] = [vec![module.clone()], vec![copies.linked]];
        row(&format!("Ten of `{name}`, as one module"), &alone, &linked);
        row("The same, as 1,000 files", &copies.files[..copies.files.len() / 10], &copies.files);
        let [one, two] = ["-j1", "-j2"].map(|threads| JOBS.map(|job| query(job, &[&linked[0], threads])));
        let gain = |(one, two): (Option<Measured>, Option<Measured>)| {
            one.zip(two).map(|(one, two)| format!("{:.2}", one.0.div_duration_f64(two.0))).unwrap_or_default()
        };
        println!(
            "| Two threads over one, on that module | {} |",
            Vec::from_iter(one.into_iter().zip(two).map(gain)).join(" | ")
        );
    }
    for shape in shapes::SHAPES {
        let write = |size: usize| {
            let path = folder.join(format!("{}-{size}.ll", shape.name.replace(' ', "-")));
            std::fs::write(&path, (shape.write)(size)).map(|()| [path.display().to_string()])
        };
        row(&format!("{} {}", shape.size, shape.name), &write(shape.size / 10)?, &write(shape.size)?);
    }
    Ok(())
}

fn query(relation: &str, arguments: &[&str]) -> Option<Measured> {
    common::attempt(&common::words(&[&[IRLOG, "query", relation, MEMORY], arguments].concat()))
}

fn row(name: &str, tenth: &[String], whole: &[String]) {
    let growth = |job: &str| {
        let [tenth, whole] =
            [tenth, whole].map(|files| query(job, &Vec::from_iter(files.iter().map(String::as_str))));
        tenth.zip(whole).map_or("fails".into(), |(tenth, whole)| {
            let (time, memory) = (whole.0.div_duration_f64(tenth.0), whole.1 as f64 / tenth.1 as f64);
            format!("{}: {time:.1} and {memory:.1} times", cell(whole))
        })
    };
    println!("| {name} | {} |", JOBS.map(growth).join(" | "));
}
