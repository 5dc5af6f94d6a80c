//! The `worlds` command: arguments in, text out.

mod run;
mod session;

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
    Run(run::Args),
}

fn main() -> ExitCode {
    worlds_benchmarks::warden::intercept();
    let Cli { command, options } = Cli::parse();
    Session::supervise(options, |session| match command {
        Command::Run(args) => run::run(args, session),
    })
}
