//! The choice of who counts, shared by `belief` and `count`.

use std::sync::Arc;

use clap::ValueEnum;
use worlds_base::{Diagnostic, Error};
use worlds_finite::Engine;
use worlds_runner::External;

/// The flags that choose who counts.
#[derive(clap::Args)]
#[command(next_help_heading = "For knowledge bases")]
pub struct Counting {
    /// How to count worlds
    #[arg(long, value_enum, default_value = "auto")]
    engine: EngineName,
    /// Count the groundings with another #SAT tool: a preset, or a command with {} for the file
    #[arg(long, value_name = "COMMAND")]
    counter: Option<String>,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum EngineName {
    /// The cheaper of lifted and ground, part by part
    Auto,
    /// Ground and count up to symmetry: any knowledge base, small sizes
    Ground,
    /// Polynomial in N, where the knowledge base allows it
    Lifted,
    /// Try every world
    Enumerate,
}

impl Counting {
    pub fn engine(&self) -> Result<Engine, Error> {
        Ok(match (self.engine, &self.counter) {
            (EngineName::Auto | EngineName::Ground, Some(command)) => {
                Engine::External(Arc::new(External::new(command, &std::env::current_exe()?)?))
            }
            (_, Some(_)) => {
                let error =
                    Diagnostic::new("--counter counts groundings, so it needs the ground engine");
                return Err(error.help("remove --engine").into());
            }
            (EngineName::Auto, _) => Engine::Auto,
            (EngineName::Ground, _) => Engine::Ground,
            (EngineName::Lifted, _) => Engine::Lifted,
            (EngineName::Enumerate, _) => Engine::Enumerate,
        })
    }

    /// Fails unless our own ground engine may do the job, for `what` that only it can do.
    pub fn require_ground(&self, what: &str) -> Result<(), Diagnostic> {
        match (self.engine, &self.counter) {
            (EngineName::Auto | EngineName::Ground, None) => Ok(()),
            _ => Err(Diagnostic::new(format!("--engine and --counter do not apply to {what}"))),
        }
    }
}
