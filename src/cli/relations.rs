//! `irlog relations`.

use anyhow::{Result, bail};
use irlog::engine::closest;
use irlog::reference;

use super::output;

#[derive(clap::Args)]
#[command(after_help = "Examples:\n  irlog relations\n  irlog relations alias")]
pub struct Relations {
    /// Show only the relations whose name, columns or description have all these words
    #[arg(value_name = "WORD")]
    words: Vec<String>,
    /// Write the whole reference as Markdown
    #[arg(long, conflicts_with = "words")]
    markdown: bool,
}

impl Relations {
    pub fn execute(self) -> Result<()> {
        if self.markdown {
            return output::to_stdout(|out| out.write_all(reference::markdown().as_bytes()));
        }
        let (found, words) = (reference::search(&self.words), self.words.join(" "));
        if found.is_empty() {
            let all = reference::entries();
            let similar = closest(&words, all.iter().map(|entry| entry.name.as_str()));
            bail!(
                "no relation mentions `{words}`{}",
                similar.map_or(String::new(), |name| format!("; did you mean `{name}`?"))
            );
        }
        output::to_stdout(|out| {
            found.iter().try_for_each(|entry| {
                let note = if entry.is_on_demand { ", on demand" } else { "" };
                writeln!(out, "{}  [{}{note}]\n    {}", entry.signature, entry.file, entry.description)
            })
        })
    }
}
