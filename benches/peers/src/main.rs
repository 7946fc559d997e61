//! `irlog-peers ENGINE PROGRAM FOLDER count|list` runs one program of `benches/datalog/rules/` on the facts in a folder.
//!
//! It is a program of its own so that it does not load LLVM. Ids have 32 bits wherever they fit.

mod in_ascent;
#[allow(clippy::all)]
mod in_crepe {
    pub mod narrow {
        type Id = u32;
        include!("in_crepe.rs");
    }
    pub mod wide {
        type Id = u64;
        include!("in_crepe.rs");
    }
}

use std::fmt::Debug;
use std::io::{BufWriter, Write};
use std::path::PathBuf;
use std::str::FromStr;

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

struct Job {
    folder: PathBuf,
    lists: bool,
}

impl Job {
    /// The text is never freed, so that strings need not be copied.
    fn read<T: FromStr<Err: Debug>, const N: usize>(
        &self,
        relation: &str,
    ) -> impl Iterator<Item = [T; N]> + use<T, N> {
        self.cells(relation).map(|row| row.map(|cell| cell.parse().expect("it is a number")))
    }

    fn cells<const N: usize>(&self, relation: &str) -> impl Iterator<Item = [&'static str; N]> + use<N> {
        let text = std::fs::read_to_string(self.folder.join(format!("{relation}.facts")))
            .expect("the facts are there");
        text.leak().lines().map(|line| {
            let mut cells = line.split('\t');
            std::array::from_fn(|_| cells.next().expect("the row is whole"))
        })
    }

    /// Ends the process, without freeing anything.
    fn finish<T>(&self, count: usize, rows: impl Iterator<Item = T>, text: impl Fn(T) -> String) -> ! {
        let mut out = BufWriter::new(std::io::stdout().lock());
        match self.lists {
            true => rows.map(text).try_for_each(|row| writeln!(out, "{row}")),
            false => writeln!(out, "{count}"),
        }
        .and_then(|()| out.flush())
        .expect("the suite reads it all");
        std::process::exit(0)
    }
}

fn main() {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let [engine, program, folder, mode] = &arguments[..] else {
        panic!("expected ENGINE PROGRAM FOLDER count|list")
    };
    let job = Job { folder: folder.into(), lists: mode == "list" };
    match (engine.as_str(), job.folder.join("wide").exists()) {
        ("ascent", false) => in_ascent::narrow::run(program, &job),
        ("ascent", true) => in_ascent::wide::run(program, &job),
        ("ascent-par", false) => in_ascent::narrow_parallel::run(program, &job),
        ("ascent-par", true) => in_ascent::wide_parallel::run(program, &job),
        ("crepe", false) => in_crepe::narrow::run(program, &job),
        ("crepe", true) => in_crepe::wide::run(program, &job),
        _ => panic!("there is no engine {engine}"),
    }
}
