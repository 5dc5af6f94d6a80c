//! `worlds completions` and `worlds man`, both generated from the arguments' definitions.

use clap::Command;
use clap_complete::Shell;
use clap_mangen::Man;
use random_worlds::{Diagnostic, Error};

use crate::console::Console;

#[derive(clap::Args)]
#[command(after_help = "Example:\n  source <(worlds completions bash)")]
pub struct Completions {
    /// The shell to complete for
    shell: Shell,
}

impl Completions {
    pub fn run(self, mut cli: Command, console: &Console) -> Result<(), Error> {
        // The generator panics on a closed pipe, so it writes to memory.
        let mut script = Vec::new();
        clap_complete::generate(self.shell, &mut cli, "worlds", &mut script);
        console.print(|out| Ok(out.write_all(&script)?))
    }
}

#[derive(clap::Args)]
#[command(after_help = "Example:\n  worlds man belief | man -l -")]
pub struct Manual {
    /// The command to describe [default: worlds itself]
    command: Option<String>,
}

impl Manual {
    pub fn run(self, mut page: Command, console: &Console) -> Result<(), Error> {
        page.build();
        if let Some(name) = &self.command {
            let unknown = || {
                Diagnostic::new(format!("there is no command `{name}`"))
                    .help("`worlds --help` lists them")
            };
            page = page.find_subcommand(name).ok_or_else(unknown)?.clone();
        }
        console.print(|out| Ok(Man::new(page).render(out)?))
    }
}
