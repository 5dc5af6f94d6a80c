//! The `worlds` command. It parses arguments, asks the library `random_worlds`, and prints.

mod belief;
mod check;
mod compile;
mod console;
mod count;
mod entail;
mod flags;
mod ground;
mod input;
mod manual;
mod models;
mod plausibility;
mod run;
mod table;

use std::io::{self, Write};
use std::process::ExitCode;

use clap::{CommandFactory, Parser};
use itertools::Itertools;
use random_worlds::{Failure, FailureKind};

/// Degrees of belief from statistical knowledge bases, and exact model counting.
#[derive(Parser)]
#[command(
    name = "worlds",
    version,
    after_help = "\
Examples:
  worlds belief examples/hepatitis.kb --explain
  worlds count formula.cnf
  worlds help belief"
)]
struct Cli {
    #[command(subcommand)]
    command: Command,
    #[command(flatten)]
    common: flags::Common,
}

// Only the chosen command's flags are built, which saves a tenth of the time of a small job. A doc
// comment on a struct of flags would replace the summary that is given here.
#[derive(clap::Subcommand)]
#[command(defer = true)]
enum Command {
    /// Degrees of belief: in the limit, or at given sizes
    Belief(belief::Args),
    /// Write a knowledge base as a file with one model for each world
    Ground(ground::Args),
    /// Count models or worlds exactly
    Count(count::Args),
    /// Compile to a decision-DNNF circuit, or convert one to another format
    Compile(compile::Args),
    /// Draw worlds or models uniformly, or in proportion to their weights
    Sample(models::Sample),
    /// Find a most probable model or world
    #[command(after_help = "Example:\n  worlds best weighted.cnf --assume 3")]
    Best(input::File),
    /// Print every model, projected model or world, as it is found
    #[command(after_help = "Example:\n  worlds list examples/posets.kb -n 3")]
    List(input::File),
    /// Look for errors in a file, and say what it holds
    #[command(after_help = "Example:\n  worlds check examples/elephant.kb")]
    Check(input::File),
    /// Run a batch of jobs, resumably, and write its tables and plots
    Run(run::Args),
    /// Propositional default entailment from a base of conditionals
    Entail(entail::Args),
    /// Properties of, and questions about, a plausibility space
    Plausibility(plausibility::Args),
    /// Print a shell's completion script
    Completions(manual::Completions),
    /// Print a manual page
    Man(manual::Manual),
}

fn main() -> ExitCode {
    random_worlds::experiment::intercept();
    let Cli { command, common } = Cli::try_parse().unwrap_or_else(|error| refuse(&error));
    console::Console::open(common, |console| match command {
        Command::Belief(args) => args.run(console),
        Command::Ground(args) => args.run(console),
        Command::Count(args) => args.run(console),
        Command::Compile(args) => args.run(console),
        Command::Sample(args) => args.run(console),
        Command::Best(file) => models::best(&file, console),
        Command::List(file) => models::list(&file, console),
        Command::Check(file) => check::run(file, console),
        Command::Run(args) => args.run(console),
        Command::Entail(args) => args.run(console),
        Command::Plausibility(args) => args.run(console),
        Command::Completions(args) => args.run(Cli::command(), console),
        Command::Man(args) => args.run(Cli::command(), console),
    })
}

/// Exits as clap does, after printing an `error` document if `--json` is among the arguments.
fn refuse(error: &clap::Error) -> ! {
    if error.use_stderr()
        && std::env::args_os().take_while(|it| it != "--").any(|it| it == "--json")
    {
        let text = error.to_string();
        let cause = text.trim_start_matches("error: ").split("\n\n").next().unwrap_or_default();
        let failure = Failure::new(FailureKind::Usage, cause.split_whitespace().join(" "));
        drop(writeln!(io::stdout(), "{}", serde_json::json!({ "error": failure })));
    }
    error.exit()
}
