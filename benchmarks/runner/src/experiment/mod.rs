//! Reading an experiment file into a workload.

mod counters;
mod files;
mod grid;
mod knowledge;
mod reader;

use std::collections::{HashMap, HashSet};
use std::path::{self, Path};

use worlds_base::fields::Fields;
use worlds_base::{Diagnostic, Error, Source};

use crate::fingerprint::Fingerprint;
use crate::slurm;
use crate::tuning::{ARRAY_TASKS, MAX_CORES};
use crate::workload::Workload;
pub(crate) use reader::Known;
pub use reader::{Overrides, parse_job_time};
use reader::{Reader, words};

const TOP_KEYS: [&str; 6] = ["title", "jobs", "set", "counter", "variables", "slurm"];

/// A checked experiment: its files are hashed and its counters are found.
#[derive(Debug)]
pub struct Experiment {
    pub(crate) title: String,
    pub(crate) workload: Workload,
    pub(crate) cores: usize,
    /// What an index says of each file.
    pub(crate) known: HashMap<String, Known>,
    pub(crate) slurm: slurm::Settings,
}

impl Experiment {
    /// Reads the experiment at `path`. Its jobs will use the executable `worlds`.
    pub fn read(path: &Path, worlds: &Path, overrides: &Overrides) -> Result<Self, Error> {
        let source = Source::read(path)?;
        Fields::read(&source, |top| Self::from_fields(top, &source, path, worlds, overrides))
    }

    fn from_fields(
        top: Fields,
        source: &Source,
        path: &Path,
        worlds: &Path,
        overrides: &Overrides,
    ) -> Result<Self, Error> {
        let top = top.only(&[&grid::KEYS[..], &TOP_KEYS].concat())?;
        let mut reader = Reader {
            source,
            top,
            folder: path::absolute(path)?.parent().unwrap_or(Path::new("/")).to_owned(),
            overrides,
            variables: variables(top, overrides)?,
            worlds: Fingerprint::of(worlds)?,
            defined: Vec::new(),
            counters: Vec::new(),
            series: Vec::new(),
            keys: HashSet::new(),
            known: HashMap::new(),
        };
        reader.defined = reader.definitions()?;
        let sets = top.tables("set")?;
        if sets.is_empty() {
            reader.add_set(top)?;
        }
        for set in sets {
            reader.add_set(set.only(&grid::KEYS)?)?;
        }
        reader.check_counters()?;

        let mut slurm = slurm::Settings { options: Vec::new(), tasks: ARRAY_TASKS };
        for table in top.tables("slurm")? {
            let table = table.only(&["options", "tasks"])?;
            slurm.options = words(table, "options")?.iter().map(|word| reader.fill(word)).collect();
            let is_reserved = |option: &&String| {
                ["--quiet", "-Q", "--test-only", "--wrap"]
                    .contains(&option.split('=').next().unwrap_or(""))
            };
            if let Some(option) = slurm.options.iter().find(is_reserved) {
                let error =
                    table.error("options", format!("`{option}` cannot be passed to sbatch"));
                return Err(error
                    .help("the runner gives the script, and needs the id that sbatch prints")
                    .into());
            }
            slurm.tasks = table.number("tasks", 1_000_000)?.unwrap_or(ARRAY_TASKS);
        }
        let cores = overrides.jobs.or(top.number("jobs", MAX_CORES)?);
        let stem = || path.file_stem().unwrap_or_default().to_string_lossy().into_owned();
        Ok(Experiment {
            title: top.item("title")?.map_or_else(stem, |title| title.text),
            cores: cores
                .unwrap_or_else(|| std::thread::available_parallelism().map_or(1, usize::from)),
            workload: Workload {
                worlds: worlds.to_owned(),
                counters: reader.counters,
                series: reader.series,
            },
            known: reader.known,
            slurm,
        })
    }
}

impl Reader<'_> {
    /// Refuses an experiment in which a counter that was asked for would do nothing.
    fn check_counters(&self) -> Result<(), Diagnostic> {
        let is_used = |name: &String| {
            self.counters.iter().any(|c| c.name == *name || c.group.as_ref() == Some(name))
        };
        if let Some(name) = self.overrides.only.iter().find(|name| !is_used(name)) {
            return Err(Diagnostic::new(format!("the experiment has no counter `{name}`")));
        }
        let busy: HashSet<usize> = self.series.iter().map(|series| series.counter).collect();
        match (0..self.counters.len()).find(|index| !busy.contains(index)) {
            Some(unused) => Err(self
                .top
                .error(
                    "counters",
                    format!("the counter `{}` has no job", self.counters[unused].name),
                )
                .help("a .kb needs sizes, such as n = \"2..8\"")
                .help("a command is given only the formats in its `reads`, by default [\"cnf\"]")),
            None if busy.is_empty() => Err(self.top.error("counters", "no counters are named")),
            None => Ok(()),
        }
    }
}

/// The file's `[variables]`, overridden by the caller's. A path among the caller's is made absolute,
/// since it is relative to the working directory and not to the experiment.
fn variables(top: Fields, overrides: &Overrides) -> Result<HashMap<String, String>, Error> {
    let mut variables = HashMap::new();
    for table in top.tables("variables")? {
        for name in table.keys() {
            variables.extend(table.item(&name.text)?.map(|value| (name.text, value.text)));
        }
    }
    for (name, value) in &overrides.variables {
        let path = Path::new(value);
        let is_path = path.is_dir() || value.contains('/') && path.exists();
        let value =
            if is_path { path::absolute(path)?.display().to_string() } else { value.clone() };
        variables.insert(name.clone(), value);
    }
    Ok(variables)
}
