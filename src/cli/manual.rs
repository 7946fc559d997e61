//! `irlog completions` and `irlog man`, which are made from the same text as `--help`.

use std::path::PathBuf;

use anyhow::Result;
use clap::Command;
use clap_mangen::Man;

use super::output;

#[derive(clap::Args)]
#[command(after_help = "Examples:
  irlog completions bash > ~/.local/share/bash-completion/completions/irlog
  irlog completions fish > ~/.config/fish/completions/irlog.fish")]
pub struct Completions {
    /// Whose syntax to write
    shell: clap_complete::Shell,
}

#[derive(clap::Args)]
#[command(after_help = "Examples:\n  irlog man | man -l -\n  irlog man -D ~/.local/share/man/man1")]
pub struct Pages {
    /// Write irlog.1 there, and a page for each command [default: print irlog.1]
    #[arg(short = 'D', long, value_name = "DIR")]
    output_dir: Option<PathBuf>,
}

impl Completions {
    pub fn execute(self, mut irlog: Command) -> Result<()> {
        // The generator panics on a closed pipe.
        let mut script = Vec::new();
        clap_complete::generate(self.shell, &mut irlog, "irlog", &mut script);
        output::to_stdout(|out| out.write_all(&script))
    }
}

impl Pages {
    pub fn execute(self, irlog: Command) -> Result<()> {
        let mut irlog = irlog.disable_help_subcommand(true);
        irlog.build();
        let Some(folder) = self.output_dir else {
            return output::to_stdout(|out| Man::new(irlog).render(out));
        };
        [&irlog].into_iter().chain(irlog.get_subcommands()).try_for_each(|command| {
            let page = Man::new(command.clone());
            output::to_file(&output::place_inside(&folder, &page.get_filename())?, |out| page.render(out))
        })
    }
}
