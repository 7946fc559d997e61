//! The reference of the library, from the `///` comments of its rule files.

use irlog_engine::Program;
use irlog_engine::program::{Relation, Strategy};

use crate::LIBRARY;

pub struct Entry {
    pub name: String,
    /// As it is declared: `clobber(access: Inst, by: Clobber)`.
    pub signature: String,
    pub description: String,
    pub file: String,
    /// Its callers have to give some of its columns, or at least gain by it.
    pub is_on_demand: bool,
}

/// Every public relation, in the order of the library's layers.
pub fn entries() -> Vec<Entry> {
    let program = LIBRARY.load_library().program;
    let mut public: Vec<&Relation> =
        program.relations().map(|(_, relation)| relation).filter(|it| it.is_exported).collect();
    let layer = |relation: &Relation| {
        LIBRARY.files.iter().position(|(name, _)| *name == program.sources().file(relation.span.file).name)
    };
    public.sort_by_key(|relation| (layer(relation), relation.span));
    public.into_iter().map(|relation| entry(&program, relation)).collect()
}

fn entry(program: &Program, relation: &Relation) -> Entry {
    let columns: Vec<String> =
        relation.columns.iter().map(|column| format!("{}: {}", column.name, column.type_name)).collect();
    Entry {
        name: relation.name.clone(),
        signature: format!("{}({})", relation.name, columns.join(", ")),
        description: relation.doc.replace('\n', " "),
        file: program.sources().file(relation.span.file).name.clone(),
        is_on_demand: relation.strategy == Strategy::OnDemand,
    }
}

/// The entries that mention all of `words`, with those that have one in their name first.
pub fn search(words: &[String]) -> Vec<Entry> {
    let words: Vec<String> = words.iter().map(|word| word.to_lowercase()).collect();
    let mut found = entries();
    found.retain(|entry| {
        words.iter().all(|word| {
            format!("{} {} {}", entry.signature, entry.description, entry.file).to_lowercase().contains(word)
        })
    });
    found.sort_by_key(|entry| {
        (!words.contains(&entry.name), !words.iter().any(|word| entry.name.contains(word)))
    });
    found
}

/// `docs/relations.md`
pub fn markdown() -> String {
    let mut text = String::from(
        "# Relations\n\n`.include \"llvm.dl\"` brings in all of these. `irlog relations WORD` searches them, and `irlog relations \
         --markdown` writes\nthis page from the comments in `rules/`. A relation that is *on demand* is computed only for the values \
         that a rule asks about.\n",
    );
    for entries in entries().chunk_by(|a, b| a.file == b.file) {
        let file = &entries[0].file;
        let source = LIBRARY.files.iter().find(|(name, _)| name == file).map_or("", |(_, text)| text);
        let header = source
            .lines()
            .map_while(|line| line.strip_prefix("// "))
            .take_while(|line| !line.starts_with("Reads:"));
        text += &format!(
            "\n## [{file}](../rules/{file})\n\n{}\n\n| Relation | Holds when |\n| --- | --- |\n",
            header.collect::<Vec<_>>().join("\n")
        );
        for entry in entries {
            let note = if entry.is_on_demand { " *On demand.*" } else { "" };
            text += &format!("| `{}` | {}{note} |\n", entry.signature, entry.description.replace('|', "\\|"));
        }
    }
    text
}
