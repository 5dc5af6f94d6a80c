//! The `worlds` command: arguments in, text out.

mod belief;
mod check;
mod compile;
mod count;
mod counting;
mod entail;
mod ground;
mod knowledge;
mod manual;
mod plausibility;
mod propositional;
mod relational;
mod run;
mod sample;
mod session;
mod table;

use std::process::ExitCode;

use clap::Parser;

use session::{Options, Session};

const EXAMPLES: &str = "\
Examples:
  worlds belief examples/hepatitis.kb --explain
  worlds count formula.cnf
  worlds help belief";

/// Degrees of belief from statistical knowledge bases, and exact model counting.
#[derive(Parser)]
#[command(name = "worlds", version, after_help = EXAMPLES)]
struct Cli {
    #[command(subcommand)]
    command: Command,
    #[command(flatten)]
    options: Options,
}

#[derive(clap::Subcommand)]
enum Command {
    Belief(belief::Belief),
    Ground(ground::Ground),
    Count(count::Count),
    Compile(compile::Compile),
    Sample(sample::Sample),
    Check(check::Check),
    Run(run::Batch),
    Entail(entail::Entail),
    Plausibility(plausibility::Plausibility),
    Completions(manual::Completions),
    Man(manual::Manual),
}

fn main() -> ExitCode {
    worlds_runner::warden::intercept();
    let Cli { command, mut options } = Cli::parse();
    if let Command::Belief(belief) = &command {
        options.time = options.time.or(belief.default_time());
    }
    Session::supervise(options, |session| match command {
        Command::Belief(args) => args.run(session),
        Command::Ground(args) => args.run(session),
        Command::Count(args) => args.run(session),
        Command::Compile(args) => args.run(session),
        Command::Sample(args) => args.run(session),
        Command::Check(args) => args.run(session),
        Command::Completions(args) => args.run(session),
        Command::Man(args) => args.run(session),
        Command::Run(args) => args.run(session),
        Command::Entail(args) => args.run(session),
        Command::Plausibility(args) => args.run(session),
    })
}
