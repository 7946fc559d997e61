//! The command line. It owns files and the terminal: results go to standard output, and messages to standard error.

mod check;
mod cluster;
mod compare;
mod escape;
mod export;
mod files;
mod findings;
mod format;
mod inputs;
mod manual;
mod not_ir;
mod opt;
mod output;
mod profile;
mod program;
mod progress;
mod proof;
mod relations;
mod resources;
mod run;
mod sarif;
mod saves;
mod scan;
mod session;
mod temporary_file;
mod terminal;
mod test;
mod watch;
mod why;

use std::process::ExitCode;

use clap::{CommandFactory, Parser, Subcommand};
use irlog::engine::is_terminal_control;

use resources::Resources;

#[derive(Parser)]
#[command(name = "irlog", version = version(), about = "Datalog for LLVM IR")]
#[command(after_help = "Examples:
  irlog query clobber program.ll
  irlog run my-analysis.dl program.ll
  irlog scan -p build")]
struct Cli {
    #[command(subcommand)]
    command: Command,
    #[command(flatten)]
    limits: resources::Limits,
}

#[derive(Subcommand)]
enum Command {
    /// Evaluate a rule file
    Run(run::Run),
    /// Print one relation of the library
    Query(run::Query),
    /// Look for bugs with the bundled checks
    Scan(scan::Scan),
    /// Print what changes in the outputs whenever an input or a rule file is saved
    Watch(watch::Watch),
    /// Keep the outputs current for another program, in JSON lines
    Session(session::Session),
    /// Run passes over a module, as LLVM's opt does
    Opt(opt::Opt),
    /// Set the rules' answers beside LLVM's, and check both against a run
    Compare(compare::Compare),
    /// Prove that a tuple holds
    Why(why::Why),
    /// Show what stops each rule from deriving a tuple
    WhyNot(why::Why),
    /// Report the errors and warnings of rule files, without running them
    Check(check::Check),
    /// Check rule files against the expectations in the comments of .ll files
    Test(test::Test),
    /// List or search the relations of the library
    Relations(relations::Relations),
    /// Write facts and one self-contained program, for Soufflé or Ascent
    Export(export::Export),
    /// Print a script that completes these commands in a shell
    Completions(manual::Completions),
    /// Write the man pages
    Man(manual::Pages),
}

fn version() -> &'static str {
    resources::keep(format!("{} (LLVM {})", env!("CARGO_PKG_VERSION"), irlog::llvm::version())).as_str()
}

pub fn main() -> ExitCode {
    let arguments = opt::with_double_dashes(std::env::args_os().collect());
    let cli = match Cli::try_parse_from(&arguments) {
        Ok(cli) => cli,
        // clap would echo the argument as it is, and a shell pattern can make one from any file name.
        Err(error)
            if error.use_stderr()
                && arguments
                    .iter()
                    .any(|argument| argument.to_string_lossy().contains(is_terminal_control)) =>
        {
            terminal::say(error.to_string().trim_end());
            return ExitCode::from(2);
        }
        Err(error) => error.exit(),
    };
    let outcome = Resources::new(&cli.limits).and_then(|resources| match cli.command {
        Command::Run(command) => command.execute(&resources),
        Command::Query(command) => command.execute(&resources),
        Command::Scan(command) => command.execute(&resources),
        Command::Watch(command) => command.execute(&resources),
        Command::Session(command) => command.execute(&resources),
        Command::Opt(command) => command.execute(&resources),
        Command::Compare(command) => command.execute(&resources),
        Command::Why(command) => command.execute(true, &resources),
        Command::WhyNot(command) => command.execute(false, &resources),
        Command::Check(command) => command.execute(),
        Command::Test(command) => command.execute(&resources),
        Command::Relations(command) => command.execute(),
        Command::Export(command) => command.execute(),
        Command::Completions(command) => command.execute(Cli::command()),
        Command::Man(command) => command.execute(Cli::command()),
    });
    outcome.map_or_else(|error| terminal::fail(&error), |()| terminal::get_exit_code())
}
