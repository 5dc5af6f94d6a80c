//! `worlds run`: a batch of jobs, with its tables and plots.

use std::io::Write;
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::time::Duration;

use bytesize::ByteSize;
use serde::Serialize;
use worlds_base::Error;
use worlds_base::units::parse_memory;
use worlds_runner::{Activity, Experiment, Overrides, Report, Run, parse_job_time, run_task};

use crate::session::Session;
use crate::table::write_table;

/// Run a batch of jobs, resumably, and write its tables and plots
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
pub struct Batch {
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
    #[arg(long, value_name = "TIME", value_parser = parse_job_time)]
    job_time: Option<Duration>,
    /// The memory limit of each job, in place of the file's [default: --memory]
    #[arg(long, value_name = "SIZE", value_parser = parse_memory)]
    job_memory: Option<ByteSize>,
    /// Skip larger sizes once a job takes this long, in the sets that have a stop_after
    #[arg(long, value_name = "TIME", value_parser = parse_job_time)]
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

#[derive(Serialize)]
struct Document<'a> {
    out: std::borrow::Cow<'a, str>,
    pending: usize,
    #[serde(flatten)]
    activity: &'a Activity,
    #[serde(flatten)]
    report: &'a Report,
}

impl Batch {
    pub fn run(self, session: &Session) -> Result<(), Error> {
        if self.task {
            return run_task(&self.experiment, &session.budget);
        }
        let overrides = Overrides {
            variables: self.set,
            time: self.job_time,
            memory: self.job_memory.or(session.options.memory).map(|memory| memory.as_u64()),
            stop_after: self.stop_after,
            repeats: self.repeats.map(NonZeroUsize::get),
            jobs: self.jobs.or(session.options.threads).map(NonZeroUsize::get),
            only: self.only,
        };
        let experiment = Experiment::read(&self.experiment, &std::env::current_exe()?, &overrides)?;
        let stem = self.experiment.file_stem().unwrap_or_default();
        let out = self.out.unwrap_or_else(|| format!("{}-results", stem.display()).into());
        if self.dry_run {
            let jobs = experiment.list(&out)?;
            return match session.options.json {
                true => session.print_json(&serde_json::json!({ "jobs": jobs })),
                false => session
                    .print(|out| Ok(jobs.iter().try_for_each(|job| writeln!(out, "{job}"))?)),
            };
        }

        let mut run = Run::open(&experiment, &out)?;
        let ended = match self.slurm {
            true => run.submit(self.retry),
            false => run.run_here(self.retry, &session.budget),
        };
        // The report is written while printing, so that a spent budget cannot cut it short.
        let printed = session.print(|stdout| {
            let (report, activity) = (&run.report()?, &run.activity);
            if !session.options.json {
                return Ok(print(stdout, report, activity, &out, self.slurm)?);
            }
            let document = Document {
                out: out.to_string_lossy(),
                pending: report.pending(),
                activity,
                report,
            };
            serde_json::to_writer(&mut *stdout, &document).map_err(std::io::Error::from)?;
            Ok(writeln!(stdout)?)
        });
        ended.and(printed)
    }
}

fn print(
    out: &mut dyn Write,
    report: &Report,
    activity: &Activity,
    folder: &Path,
    slurm: bool,
) -> std::io::Result<()> {
    for table in &report.tables {
        writeln!(out, "{}", table.title)?;
        write_table(out, table.columns.clone(), table.rows.iter().cloned())?;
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
    if report.pending() > 0 {
        writeln!(out, "The same command {}.", if slurm { "collects the rest" } else { "resumes" })?;
    }
    writeln!(out, "Report: {}", folder.join("report.html").display())
}
