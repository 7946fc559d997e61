//! Ten copies of a program, each with its own names for what it defines.

use std::collections::HashSet;
use std::path::Path;

use regex::{Captures, Regex};

use crate::common::succeeds;

const PARTS: usize = 100;

pub struct Copies {
    pub linked: String,
    /// The parts of the first copy, then those of the second, and so on.
    pub files: Vec<String>,
}

impl Copies {
    /// Those in `folder` are used again.
    pub fn of(module: &str, folder: &Path) -> anyhow::Result<Self> {
        let at = |name: String| folder.join(name).display().to_string();
        let files = Vec::from_iter((0..10 * PARTS).map(|number| at(format!("{number}.bc"))));
        let (linked, scratch) = (at("linked.bc".into()), at("scratch.ll".into()));
        if Path::new(&linked).exists() {
            return Ok(Self { linked, files });
        }
        let text_of = |file: &str| {
            succeeds(&["llvm-dis-22", file, "-o", &scratch]);
            std::fs::read_to_string(&scratch)
        };
        let whole = text_of(module)?;
        let definition =
            Regex::new(r"(?m)^(?:define [^@]*@([\w.]+)|@([\w.]+) = (?:internal|private|dso_local))")?;
        let defined: HashSet<&str> =
            definition.captures_iter(&whole).map(|it| it.extract::<1>().1[0]).collect();
        let symbol = Regex::new(r"@([\w.]+)")?;
        let write_copy = |text: &str, copy: usize, file: &str| {
            let rename = |it: &Captures<'_>| match defined.contains(&it[1]) {
                true => format!("@copy{copy}.{}", &it[1]),
                false => it[0].into(),
            };
            std::fs::write(&scratch, &*symbol.replace_all(text, rename))
                .map(|()| succeeds(&["llvm-as-22", &scratch, "-o", file]))
        };
        succeeds(&["llvm-split-22", "-j", &PARTS.to_string(), module, "-o", &at("part".into())]);
        for part in 0..PARTS {
            // As from a compiler, each file declares only what it uses.
            let part_file = at(format!("part{part}"));
            succeeds(&["opt-22", "-passes=strip-dead-prototypes", &part_file, "-o", &part_file]);
            let text = text_of(&part_file)?;
            (0..10).try_for_each(|copy| write_copy(&text, copy, &files[copy * PARTS + part]))?;
        }
        let wholes = Vec::from_iter((0..10).map(|copy| at(format!("whole{copy}.bc"))));
        wholes.iter().enumerate().try_for_each(|(copy, file)| write_copy(&whole, copy, file))?;
        succeeds(&Vec::from_iter(
            ["llvm-link-22", "-o", &linked].into_iter().chain(wholes.iter().map(String::as_str)),
        ));
        Ok(Self { linked, files })
    }
}
