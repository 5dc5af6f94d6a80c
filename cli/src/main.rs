//! The `worlds` command: arguments in, text out.

mod belief;
mod ground;
mod knowledge;
mod check;
mod compile;
mod count;
mod propositional;
mod run;
mod sample;
mod session;
mod table;

use std::process::ExitCode;

use clap::Parser;

use session::{Options, Session};

/// Degrees of belief from statistical knowledge bases, and exact model counting.
#[derive(Parser)]
#[command(name = "worlds", version)]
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
    Count(count::Args),
    Compile(compile::Args),
    Sample(sample::Args),
    Check(check::Args),
    Run(run::Args),
}

fn main() -> ExitCode {
    worlds_benchmarks::warden::intercept();
    let Cli { command, mut options } = Cli::parse();
    if let Command::Belief(belief) = &command {
        options.time = options.time.or(belief.default_time());
    }
    Session::supervise(options, |session| match command {
        Command::Belief(args) => args.run(session),
        Command::Ground(args) => args.run(session),
        Command::Count(args) => count::run(args, session),
        Command::Compile(args) => compile::run(args, session),
        Command::Sample(args) => sample::run(args, session),
        Command::Check(args) => check::run(args, session),
        Command::Run(args) => run::run(args, session),
    })
}
