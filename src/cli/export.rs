//! `irlog export`.

use std::path::PathBuf;

use anyhow::{Result, ensure};
use irlog::export::Target;
use irlog::{Analysis, Inputs};

use super::inputs::{IR_HELP, InputArguments, Project};
use super::resources::keep;
use super::{files, output};

#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  irlog export my-analysis.dl program.ll -D exported\n  souffle -F exported -D . exported/program.dl"
)]
pub struct Export {
    /// The rule file
    rules: PathBuf,
    #[arg(help = IR_HELP)]
    ir: Vec<PathBuf>,
    #[command(flatten)]
    project: Project,
    /// Where to write program.dl or program.rs, and a NAME.facts for each input
    #[arg(short = 'D', long, value_name = "DIR")]
    output_dir: PathBuf,
    #[command(flatten)]
    folders: files::Folders,
    /// The engine
    #[arg(long, default_value = "souffle", value_parser = ["souffle", "ascent"])]
    to: String,
}

impl Export {
    pub fn execute(self) -> Result<()> {
        let (analysis, modules) = files::read_rules_and_modules(
            || Ok(Analysis::from_file(&self.rules, &self.folders.include_dir)?),
            InputArguments::new(&self.ir, &self.project),
        )?;
        files::warn_of_headers(&analysis, &self.folders.fact_dir);
        let inputs = Inputs { fact_folder: &self.folders.fact_dir, ..Inputs::new(keep(modules)) };
        let exported =
            analysis.export(&inputs, if self.to == "ascent" { Target::Ascent } else { Target::Souffle })?;
        let (folder, (program, text)) = (&self.output_dir, &exported.program);
        let relations = analysis.plan().program().relations().map(|(_, relation)| relation);
        let read = relations.flat_map(|relation| {
            relation
                .inputs
                .iter()
                .map(|options| self.folders.fact_dir.join(options.input_file(&relation.name)))
        });
        let read: Vec<PathBuf> =
            read.chain([self.rules.clone()]).filter_map(|path| path.canonicalize().ok()).collect();
        for name in exported.fact_files.iter().map(|(name, _)| name.as_str()).chain([*program]) {
            let path = output::place_inside(folder, name)?;
            ensure!(
                !path.canonicalize().is_ok_and(|path| read.contains(&path)),
                "{} is an input; choose another folder for -D",
                path.display()
            );
        }
        output::to_file(&folder.join(program), |out| out.write_all(text.as_bytes()))?;
        exported.fact_files.iter().try_for_each(|(name, relation)| {
            output::to_file(&folder.join(name), |out| exported.write_facts(*relation, out))
        })
    }
}
