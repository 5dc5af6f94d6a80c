//! Running jobs as the tasks of Slurm arrays.
//!
//! Each submission is a batch: a folder with a workload `T.json` for each task `T`, which writes only
//! its own journal `T.jsonl`. `sbatch` prints the array's id straight into a file of that folder, so
//! the id is kept even if the runner dies at that moment.

use std::collections::HashSet;
use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::process::Command;

use itertools::Itertools;
use worlds_base::{Budget, Diagnostic, Error, write_file};

use crate::journal::{self, Journal, Records};
use crate::record::Status;
use crate::schedule;
use crate::tuning::{SLURM_SPARE_BYTES, SLURM_SPARE_TIME};
use crate::workload::{Series, Workload};

/// The file of a batch that holds what `sbatch` printed: `ID`, or `ID;CLUSTER`.
const ARRAY_ID: &str = "array-id";

/// The `[slurm]` table of an experiment.
#[derive(Debug)]
pub(crate) struct Settings {
    /// Arguments for `sbatch`. They come last, so they override ours.
    pub options: Vec<String>,
    /// The most tasks in one array.
    pub tasks: usize,
}

/// The batches that were submitted from one results folder.
pub(crate) struct Cluster {
    folder: PathBuf,
}

impl Cluster {
    pub fn new(out: &Path) -> io::Result<Self> {
        Ok(Cluster { folder: std::path::absolute(out)?.join("slurm") })
    }

    /// The files of every batch that have this extension.
    fn files(&self, extension: &str) -> Vec<PathBuf> {
        let list =
            |path: PathBuf| fs::read_dir(path).into_iter().flatten().flatten().map(|e| e.path());
        let files = list(self.folder.clone()).flat_map(list);
        files.filter(|path| path.extension().is_some_and(|e| e == extension)).sorted().collect()
    }

    /// The workloads of the tasks that are queued or running.
    pub fn live_tasks(&self) -> Result<HashSet<PathBuf>, Error> {
        let mut live = HashSet::new();
        for workloads in self.files("json").chunk_by(|a, b| a.parent() == b.parent()) {
            let batch = workloads[0].parent().expect("it was found in a folder");
            for (_, task) in queue(batch)?.lines().filter_map(|line| line.trim().split_once('_')) {
                // A line that does not name one task, such as `7_[2-9]`, keeps the whole batch.
                match task.parse::<usize>() {
                    Ok(task) => live.extend([batch.join(format!("{task}.json"))]),
                    Err(_) => live.extend(workloads.iter().cloned()),
                }
            }
        }
        Ok(live)
    }

    /// Copies the tasks' new records into the journal, and returns their number.
    pub fn collect(&self, journal: &mut Journal) -> Result<usize, Error> {
        let mut collected = 0;
        for path in self.files("jsonl") {
            let records = journal::peek(&path)?.into_values();
            for record in records.sorted_by(|a, b| a.finished.cmp(&b.finished)) {
                let known = journal.records.get(&record.key);
                if known
                    .is_none_or(|old| old.status == Status::Error && old.finished < record.finished)
                {
                    journal.append(record)?;
                    collected += 1;
                }
            }
        }
        journal.sync()?;
        Ok(collected)
    }

    /// Removes the files of the tasks that had ended when their records were collected. Logs that
    /// are not empty stay.
    pub fn tidy(&self, live: &HashSet<PathBuf>) {
        let mut finished = HashSet::new();
        for workload in self.files("json").into_iter().filter(|workload| !live.contains(workload)) {
            let log = workload.with_extension("log");
            let empty = fs::metadata(&log).is_ok_and(|log| log.len() == 0).then_some(log);
            // Whatever cannot be removed is harmless, and is tried again next time.
            for path in
                [workload.with_extension("jsonl"), workload.clone()].into_iter().chain(empty)
            {
                drop(fs::remove_file(path));
            }
            if !live.iter().any(|task| task.parent() == workload.parent()) {
                finished.insert(workload.with_file_name(ARRAY_ID));
            }
        }
        for id in finished {
            drop(fs::remove_file(&id));
            drop(id.parent().map(fs::remove_dir));
        }
    }

    /// The keys of the `live` tasks' jobs.
    pub fn busy(&self, live: &HashSet<PathBuf>) -> Result<HashSet<String>, Error> {
        let mut busy = HashSet::new();
        for workload in self.files("json").into_iter().filter(|workload| live.contains(workload)) {
            let jobs = read_workload(&workload)?.series.into_iter().flat_map(|series| series.jobs);
            busy.extend(jobs.map(|job| job.key));
        }
        Ok(busy)
    }

    /// Submits the pending jobs of every series that is not `busy`. Returns their number, and
    /// the array's id.
    pub fn submit(
        &self,
        workload: &Workload,
        records: &Records,
        busy: &HashSet<String>,
        settings: &Settings,
    ) -> Result<Option<(usize, String)>, Error> {
        let free = workload.series.iter().filter(|series| series.is_free(records, busy));
        let pending = free.map(|series| Series {
            jobs: series.pending(records).cloned().collect(),
            family: String::new(),
            ..*series
        });
        let pending = pending.filter(|series| !series.jobs.is_empty()).collect_vec();
        let jobs = pending.iter().map(|series| series.jobs.len()).sum();
        if jobs == 0 {
            return Ok(None);
        }
        let mut tasks = vec![Vec::new(); settings.tasks.min(pending.len())];
        for (index, series) in (0..tasks.len()).cycle().zip(pending) {
            tasks[index].push(series);
        }

        fs::create_dir_all(&self.folder)?;
        let batch =
            tempfile::Builder::new().prefix("worlds-").rand_bytes(10).tempdir_in(&self.folder);
        let batch = batch?.keep();
        let quoted = |path: &Path| {
            shlex::try_quote(&path.to_string_lossy()).map(String::from).map_err(io::Error::other)
        };
        let (worlds, folder) = (quoted(&workload.worlds)?, quoted(&batch)?);
        let mut sbatch = Command::new("sbatch");
        sbatch
            .current_dir(&batch)
            .args(["--parsable", "--output=%a.log", "--job-name"])
            .args(batch.file_name())
            .arg(format!("--array=0-{}", tasks.len() - 1))
            .args(resources(workload, &tasks))
            .args(&settings.options)
            .arg(format!("--wrap=exec {worlds} run --task {folder}/\"$SLURM_ARRAY_TASK_ID.json\""));
        for (index, series) in tasks.into_iter().enumerate() {
            let task = Workload {
                worlds: workload.worlds.clone(),
                counters: workload.counters.clone(),
                series,
            };
            let json = serde_json::to_vec(&task).map_err(io::Error::from)?;
            write_file(&batch.join(format!("{index}.json")), |out| Ok(out.write_all(&json)?))?;
        }
        call(sbatch.stdout(File::create(batch.join(ARRAY_ID))?))?;
        let (id, _) = array_id(&batch).ok_or(Diagnostic::new("sbatch printed no job id"))?;
        Ok(Some((jobs, id.to_string())))
    }
}

/// The id of a batch's array, and its cluster if `sbatch` named one.
fn array_id(batch: &Path) -> Option<(u32, Option<String>)> {
    // A site's wrapper of `sbatch` may print other lines too.
    fs::read_to_string(batch.join(ARRAY_ID)).ok()?.lines().find_map(|line| {
        let mut fields = line.trim().split(';');
        Some((fields.next()?.parse().ok()?, fields.next().map(str::to_owned)))
    })
}

/// A line such as `7_2` for each task of a batch that is in the queue, in any partition.
fn queue(batch: &Path) -> Result<String, Diagnostic> {
    let mut squeue = Command::new("squeue");
    squeue.args(["--noheader", "--array", "--all", "--format=%i"]);
    // These variables would filter the queue, or ask another cluster.
    let names = std::env::vars_os().filter_map(|(name, _)| name.into_string().ok());
    for name in names.filter(|name| name.starts_with("SQUEUE_") || name == "SLURM_CLUSTERS") {
        squeue.env_remove(name);
    }
    match array_id(batch) {
        Some((id, Some(cluster))) => {
            squeue.args([format!("--jobs={id}"), format!("--clusters={cluster}")])
        }
        Some((id, None)) => squeue.args([&format!("--jobs={id}"), "--federation"]),
        // `sbatch` can time out after Slurm has accepted the array, which then has only its name.
        None => squeue.arg("--name").args(batch.file_name()),
    };
    match call(&mut squeue) {
        // Slurm forgets a job some minutes after it ends.
        Err(error) if error.message.contains("Invalid job id") => Ok(String::new()),
        listed => listed,
    }
}

/// The options that ask for enough time, cores and memory for every task.
fn resources(workload: &Workload, tasks: &[Vec<Series>]) -> Vec<String> {
    let configuration = |series: &Series| &workload.counters[series.counter].configuration;
    let seconds = |series: &Series| {
        let startup = configuration(series).startup.as_secs_f64();
        series.jobs.iter().map(|job| job.setting.time_limit + startup).sum::<f64>()
    };
    let longest = tasks.iter().map(|task| task.iter().map(seconds).sum()).fold(0.0, f64::max);
    let minutes = ((longest + SLURM_SPARE_TIME.as_secs_f64()) / 60.0).ceil();
    let threads =
        tasks.iter().flatten().map(|series| configuration(series).threads).max().unwrap_or(1);
    let jobs = tasks.iter().flatten().flat_map(|series| &series.jobs);
    let bytes = jobs.filter_map(|job| job.setting.memory_limit).max();
    let memory =
        bytes.map(|bytes| format!("--mem={}M", bytes.saturating_add(SLURM_SPARE_BYTES) >> 20));
    [format!("--time={minutes}"), format!("--cpus-per-task={threads}")]
        .into_iter()
        .chain(memory)
        .collect()
}

fn call(command: &mut Command) -> Result<String, Diagnostic> {
    let name = command.get_program().to_string_lossy().into_owned();
    let output = command.output().map_err(|error| {
        Diagnostic::new(format!("cannot run {name}: {error}"))
            .help("submit from a machine that has Slurm's commands, or run the jobs on this one")
    })?;
    if !output.status.success() {
        let said = String::from_utf8_lossy(&output.stderr);
        return Err(Diagnostic::new(format!("{name} failed: {}", said.trim())));
    }
    Ok(String::from_utf8_lossy(&output.stdout).into_owned())
}

fn read_workload(path: &Path) -> Result<Workload, Diagnostic> {
    let read = || -> io::Result<Workload> { Ok(serde_json::from_slice(&fs::read(path)?)?) };
    read().map_err(|error| Diagnostic::new(format!("cannot read {}: {error}", path.display())))
}

/// Runs one task of an array, from its workload. A task that Slurm requeues goes on where it was.
pub fn run_task(workload: &Path, budget: &Budget) -> Result<(), Error> {
    let task = read_workload(workload)?;
    let mut journal = Journal::open(&workload.with_extension("jsonl"))?;
    let (_, failure) = schedule::run(&task, &mut journal, &HashSet::new(), 1, budget);
    journal.sync()?;
    failure.map_or(Ok(()), Err)
}
