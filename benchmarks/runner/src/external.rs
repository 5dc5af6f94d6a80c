//! Counting one problem with another tool.

use std::path::{Path, PathBuf};
use std::time::Duration;

use dashu::integer::UBig;
use worlds_base::{Budget, Diagnostic, Error, Stop};
use worlds_counter::Problem;
use worlds_counter::encoding::Encoding;

use crate::counter::{Counter, package_version};
use crate::execute::{judge, run_external, write_cnf};
use crate::record::Status;
use crate::supervisor::Limits;
use crate::template;
use crate::workspace::Workspace;

/// What a tool is told of its time when the budget has no deadline.
const UNLIMITED: Duration = Duration::from_secs(1_000_000);

/// An external #SAT tool.
#[derive(Clone, Debug)]
pub struct External {
    counter: Counter,
    worlds: PathBuf,
}

impl External {
    /// `command` is the name of a preset, or a command line in which `{}` stands for the file. The
    /// executable `worlds` acts as its [supervisor](crate::supervisor).
    pub fn new(command: &str, worlds: &Path) -> Result<Self, Diagnostic> {
        let words = Counter::preset(command).map_or_else(|| template::split(command), Ok)?;
        if words.is_empty() {
            return Err(Diagnostic::new("the counter's command is empty"));
        }
        let mut counter = Counter::new(command, Path::new("."));
        counter.set_command(words, |_| None);
        counter.check_placeholders()?;
        let program = counter.program()?;
        counter.package().map(|package| package_version(&program, package)).transpose()?;
        Ok(External { counter, worlds: worlds.to_owned() })
    }
}

/// The tool is held to what is left of the budget, and no process or file is left behind.
impl worlds_finite::ModelCounter for External {
    fn count(&self, problem: &Problem, budget: &Budget) -> Result<UBig, Error> {
        let workspace = Workspace::new(&self.worlds, budget)?;
        let input = workspace.scratch.path().join("grounding.cnf");
        write_cnf(&input, problem, Encoding::default(), budget)?;
        let limits =
            Limits { time: budget.time_left().unwrap_or(UNLIMITED), bytes: budget.memory_left() };
        let finished = run_external(&self.counter, &input, None, &workspace, limits)?;
        let read = |out: &str| {
            let count = self.counter.configuration.reading.answer(out)?.count.unwrap_or_default();
            count.parse().map_err(|_| "its count is not an exact whole number".to_owned())
        };
        judge(&finished, limits, read)?.map_err(|failure| match failure.status {
            Status::Timeout => Stop::Time.into(),
            Status::Memout => Stop::Memory.into(),
            _ => {
                let name = &self.counter.name;
                Diagnostic::new(format!("the counter `{name}` failed: {}", failure.message)).into()
            }
        })
    }
}
