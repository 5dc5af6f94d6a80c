//! `worlds run`.

use std::io::{self, Write};
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::time::Duration;

use random_worlds::experiment::{Experiment, Overrides, Progress, Venue, parse_job_time, run_task};
use random_worlds::{Error, units::parse_memory};

use crate::console::Console;
use crate::flags::reading;
use crate::table::write_table;

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  worlds run sweep.toml --dry-run
  worlds run sweep.toml --out results --jobs 4 --job-time 20s
  worlds run sweep.toml --out results --slurm

The smallest experiment:
  files = [\"elephant.kb\", \"instances/*.cnf\"]
  n = \"2..12\"
  tau = [\"1/4\", \"1/8\"]

Here --time bounds the whole run; the same command resumes it.")]
pub struct Args {
    /// The experiment, in TOML
    experiment: PathBuf,
    /// The folder of results [default: NAME-results, for NAME.toml]
    #[arg(long, short, value_name = "DIR")]
    out: Option<PathBuf>,
    /// List the jobs, and run nothing
    #[arg(long)]
    dry_run: bool,
    /// Collect what Slurm has finished, and submit the rest as an array
    #[arg(long)]
    slurm: bool,
    /// Also run again the jobs that ended in an error
    #[arg(long)]
    retry: bool,
    /// Give {NAME} a value, in paths and commands
    #[arg(long, value_name = "NAME=VALUE", value_parser = parse_variable)]
    set: Vec<(String, String)>,
    /// Use only these counters or groups
    #[arg(long, value_name = "NAMES", value_delimiter = ',')]
    only: Vec<String>,
    /// Cores to keep busy; a job takes one for each of its threads [default: all]
    #[arg(long, short, value_name = "K")]
    jobs: Option<NonZeroUsize>,
    /// The time limit of each job, in place of the file's
    #[arg(long, value_name = "TIME", value_parser = reading(parse_job_time))]
    job_time: Option<Duration>,
    /// The memory limit of each job, in place of the file's [default: --memory]
    #[arg(long, value_name = "SIZE", value_parser = reading(parse_memory))]
    job_memory: Option<u64>,
    /// Skip larger sizes once a job takes this long, in the sets that have a stop_after
    #[arg(long, value_name = "TIME", value_parser = reading(parse_job_time))]
    stop_after: Option<Duration>,
    /// How often to run each job, in place of the file's
    #[arg(long, value_name = "K")]
    repeats: Option<NonZeroUsize>,
    /// The file is the plan of one task of a Slurm array
    #[arg(long, hide = true)]
    task: bool,
}

fn parse_variable(text: &str) -> Result<(String, String), &'static str> {
    let parts = text.split_once('=').filter(|(name, _)| !name.is_empty());
    parts.map(|(name, value)| (name.to_owned(), value.to_owned())).ok_or("expected NAME=VALUE")
}

impl Args {
    pub fn run(self, console: &Console) -> Result<(), Error> {
        let Console { flags, session, .. } = console;
        if self.task {
            return session.run(move |budget| run_task(&self.experiment, budget));
        }
        let overrides = Overrides {
            variables: self.set,
            time: self.job_time,
            memory: self.job_memory.or(flags.memory),
            stop_after: self.stop_after,
            repeats: self.repeats.map(NonZeroUsize::get),
            jobs: self.jobs.map(NonZeroUsize::get).or(flags.threads),
            only: self.only,
        };
        let stem = self.experiment.file_stem().unwrap_or_default();
        let out = self.out.unwrap_or_else(|| format!("{}-results", stem.display()).into());
        let worlds = std::env::current_exe()?;
        let experiment = Experiment::read(self.experiment, out, worlds, overrides, session)?;
        if self.dry_run {
            let jobs = experiment.jobs()?;
            return console.show(Ok(serde_json::json!({ "jobs": jobs })), |_, out| {
                jobs.iter().try_for_each(|job| writeln!(out, "{job}"))
            });
        }
        let venue = if self.slurm { Venue::Slurm } else { Venue::Here };
        console.show(experiment.run(venue, self.retry), |it, out| write(it, self.slurm, out))
    }
}

fn write(progress: &Progress, slurm: bool, out: &mut dyn Write) -> io::Result<()> {
    let Progress { report, activity, .. } = progress;
    for table in &report.tables {
        writeln!(out, "{}", table.title)?;
        write_table(out, &table.columns, &table.rows)?;
        writeln!(out)?;
    }
    write!(out, "{}", report.state())?;
    match &activity.array {
        Some(array) => {
            writeln!(out, " {} submitted to Slurm, as array {array}.", activity.submitted)?
        }
        None if slurm => writeln!(out, " {} collected now.", activity.collected)?,
        None => writeln!(out, " {} run now.", activity.ran)?,
    }
    if activity.queued > 0 {
        writeln!(out, "{} left to Slurm, whose queue holds them.", activity.queued)?;
    }
    if progress.pending > 0 {
        writeln!(out, "The same command {}.", if slurm { "collects the rest" } else { "resumes" })?;
    }
    writeln!(out, "Report: {}", Path::new(&progress.out).join("report.html").display())
}
