//! One job: preparing its input, running its counter, and judging how that ended.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::fmt::Display;
use std::fs;
use std::io;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use itertools::{Itertools, chain};
use worlds_base::{Budget, Diagnostic, Error, Source, Stop, write_file};
use worlds_counter::Problem;
use worlds_counter::encoding::Encoding;
use worlds_counter::formats::{self, Syntax};
use worlds_finite::Engine;
use worlds_results::FailureKind;

use crate::answer::{self, Answer};
use crate::counter::{ADAPTER, Counter, ENCODINGS};
use crate::record::{FORMAT, Record, Setting, Status, Task, machine};
use crate::supervisor::{End, Limits, Usage};
use crate::template;
use crate::tuning::{GROUNDING_TIME, LIMIT_TIME, LIMIT_TIME_SHARE};
use crate::workload::{InputForm, Job};
use crate::workspace::{Finished, Workspace};

/// How tools say that an allocation failed.
const OUT_OF_MEMORY: [&str; 5] =
    ["bad_alloc", "memoryerror", "out of memory", "memory allocation of", "cannot allocate memory"];

/// Why a job has no answer.
pub(crate) struct Unsolved {
    pub status: Status,
    pub message: String,
}

/// Runs a job, with `bytes` of memory unless it has a limit of its own. It fails only if the
/// outcome says nothing about the job, as when the run is interrupted or the disk is full.
pub(crate) fn execute(
    job: &Job,
    counter: &Counter,
    workspace: &Workspace,
    bytes: u64,
) -> Result<Record, Error> {
    let setting = &job.setting;
    let time = Duration::from_secs_f64(setting.time_limit);
    let limits = Limits { time, bytes: setting.memory_limit.unwrap_or(bytes) };
    let (mut usage, mut solve_seconds) = (Usage::default(), None);
    let outcome = match prepare(job, counter, workspace, limits)? {
        Err(failure) => Err(failure),
        Ok(input) => {
            let finished = match counter.configuration.command {
                Some(_) => run_external(counter, &input, Some(job), workspace, limits)?,
                None => {
                    let words = worlds_command(job, counter, workspace.worlds, limits);
                    workspace.run(&words, &counter.directory, limits)?
                }
            };
            usage = finished.usage;
            solve_seconds = answer::own_seconds(&finished.out);
            let read = |out: &str| match counter.configuration.command {
                None => answer::of_worlds(out, &setting.instance),
                Some(_) => counter.configuration.reading.answer(out),
            };
            match judge(&finished, limits, read)? {
                Ok(_) if solve_seconds.unwrap_or(usage.seconds) > setting.time_limit => {
                    Err(Unsolved {
                        status: Status::Timeout,
                        message: "it answered too late".into(),
                    })
                }
                outcome => outcome,
            }
        }
    };
    let (status, answer, message) = match outcome {
        Ok(answer) => (Status::Ok, answer, None),
        Err(failure) => (failure.status, Answer::default(), Some(failure.message)),
    };
    // A later run must know which share of the memory was too small.
    let memory_limit = setting.memory_limit.or((status == Status::Memout).then_some(bytes));
    let microseconds = |seconds: f64| (seconds * 1e6).round() / 1e6;
    Ok(Record {
        format: FORMAT,
        setting: Setting { memory_limit, ..setting.clone() },
        status,
        count: answer.count,
        seconds: microseconds(usage.seconds),
        solve_seconds: solve_seconds.map(microseconds),
        cpu_seconds: microseconds(usage.cpu_seconds),
        peak_bytes: usage.peak_bytes,
        beliefs: answer.beliefs,
        engine_used: answer.engine,
        message,
        tool: counter.tool.clone(),
        machine: machine().to_owned(),
        finished: humantime::format_rfc3339_millis(SystemTime::now()).to_string(),
        key: job.key.clone(),
    })
}

/// The file that the counter is given.
fn prepare(
    job: &Job,
    counter: &Counter,
    workspace: &Workspace,
    limits: Limits,
) -> Result<Result<PathBuf, Unsolved>, Error> {
    let path = &job.input.path;
    let plain = workspace.scratch.path().join(path.file_stem().unwrap_or_default());
    let written = match &job.feed {
        InputForm::AsItIs => Ok(path.clone()),
        InputForm::Unpacked => Source::read(path).map_err(Error::from).and_then(|source| {
            fs::write(&plain, source.text())?;
            Ok(plain)
        }),
        InputForm::Rewritten => {
            let target = workspace.scratch.path().join("input.cnf");
            rewrite(job, counter, &target, workspace.budget).map(|()| target)
        }
        InputForm::Grounded(format) => {
            let target = workspace.scratch.path().join(format!("grounding.{format}"));
            let mut words = arguments(workspace.worlds, "ground", job);
            words.extend(["--threads=1", "--format", format, "-o"].map(OsString::from));
            words.push(target.clone().into());
            words.extend(
                counter.configuration.encoding.iter().map(|e| format!("--encoding={e}").into()),
            );
            let limits = Limits { time: limits.time.max(GROUNDING_TIME), ..limits };
            let finished = workspace.run(&words, &counter.directory, limits)?;
            return Ok(judge(&finished, limits, |_| Ok(target)).map(|outcome| {
                outcome.map_err(|f| Unsolved { message: format!("grounding: {}", f.message), ..f })
            })?);
        }
    };
    match written.as_ref().err().and_then(Error::refusal) {
        Some(why) => Ok(Err(Unsolved { status: Status::Error, message: why.to_string() })),
        None => written.map(Ok),
    }
}

/// Writes the problem that `worlds count` reads from a job's file.
fn rewrite(job: &Job, counter: &Counter, target: &Path, budget: &Budget) -> Result<(), Error> {
    let task = job.setting.instance.kind.as_ref().and_then(|kind| kind.parse().ok());
    let reading = formats::Reading { task, ..formats::Reading::default() };
    let instance = formats::read(&Source::read(&job.input.path)?, &reading, budget)?;
    if instance.circuit.is_some() {
        return Err(Diagnostic::new("a circuit cannot be rewritten as a CNF").into());
    }
    let encoding = counter.configuration.encoding.as_deref();
    let encoding = ENCODINGS.into_iter().find(|&(name, _)| Some(name) == encoding);
    write_cnf(target, &instance.problem, encoding.unwrap_or_default().1, budget)
}

pub(crate) fn write_cnf(
    path: &Path,
    problem: &Problem,
    encoding: Encoding,
    budget: &Budget,
) -> Result<(), Error> {
    write_file(path, |out| {
        formats::write(problem, Syntax::Cnf, encoding, None::<&str>, out, budget)
    })
}

/// `worlds SUBCOMMAND FILE`, with the evidence, sizes, parameters, tolerances and query of a job.
fn arguments(worlds: &Path, subcommand: &str, job: &Job) -> Vec<OsString> {
    let instance = &job.setting.instance;
    let n = instance.n.map(|n| format!("-n{n}"));
    let tau = instance.tau.iter().flat_map(|tau| tau.split_whitespace());
    let query = instance.query.iter().flat_map(|query| ["-q".to_owned(), query.clone()]);
    let sorts = assignments(&instance.variation.sorts).map(|size| format!("-n{size}"));
    let parameters =
        assignments(&instance.variation.parameters).map(|value| format!("--set={value}"));
    let tau = tau.map(|tau| format!("--tau={tau}"));
    let flags = chain!(n, sorts, parameters, tau, query);
    let start = [worlds.into(), subcommand.into(), job.input.path.clone().into()];
    let evidence = job.evidence.iter().flat_map(|it| ["--evidence".into(), it.path.clone().into()]);
    chain!(start, evidence, flags.map(OsString::from)).collect()
}

/// Words such as `Film=20`.
fn assignments(values: &BTreeMap<String, impl Display>) -> impl Iterator<Item = String> {
    values.iter().map(|(name, value)| format!("{name}={value}"))
}

fn worlds_command(job: &Job, counter: &Counter, worlds: &Path, limits: Limits) -> Vec<OsString> {
    let Setting { instance, engine, share, .. } = &job.setting;
    let subcommand = if instance.task == Task::Count { "count" } else { "belief" };
    let time = limits.time.mul_f64(LIMIT_TIME_SHARE);
    let is_estimate = engine.as_deref() == Some("estimate");
    let plans_its_time = instance.task == Task::Limit
        || is_estimate
        || engine.as_deref() == Some(Engine::MonteCarlo.name());
    let is_short = plans_its_time && time < LIMIT_TIME;
    let flags = [
        ("--threads", Some(counter.configuration.threads.to_string())),
        ("--memory", Some(format!("{}B", limits.bytes))),
        ("--time", is_short.then(|| format!("{}ms", time.as_millis()))),
        ("--engine", engine.clone().filter(|_| !is_estimate)),
        ("--task", instance.kind.clone()),
        ("--share", share.clone()),
    ];
    let own = &counter.configuration.arguments;
    let unset = |flag: &str| own.iter().all(|word| word.split('=').next() != Some(flag));
    let flags = flags.into_iter().filter(|(flag, _)| unset(flag));
    let flags = flags.filter_map(|(flag, value)| Some(format!("{flag}={}", value?)));
    let mut words = arguments(worlds, subcommand, job);
    words.extend((is_estimate && instance.task == Task::Belief).then(|| "--estimate".into()));
    words.extend(flags.chain(own.clone()).chain(["--json".to_owned()]).map(OsString::from));
    words
}

/// Runs an external counter's command on `input`.
pub(crate) fn run_external(
    counter: &Counter,
    input: &Path,
    job: Option<&Job>,
    workspace: &Workspace,
    limits: Limits,
) -> Result<Finished, Error> {
    let (scratch, setting) = (workspace.scratch.path(), job.map(|job| &job.setting));
    let adapter = scratch.join("adapter.py");
    if counter.package().is_some() {
        fs::write(&adapter, ADAPTER)?;
    }
    let text = |path: &Path| Some(path.to_string_lossy().into_owned());
    let value = |name: &str| match name {
        "" => text(input),
        "worlds" => text(workspace.worlds),
        "tmp" => text(scratch),
        "adapter" => text(&adapter),
        "seconds" => Some(limits.time.as_secs_f64().ceil().to_string()),
        "milliseconds" => Some(limits.time.as_millis().to_string()),
        "mebibytes" => Some((limits.bytes >> 20).to_string()),
        "threads" => Some(counter.configuration.threads.to_string()),
        "n" => Some(setting?.instance.n?.to_string()),
        "tau" => setting?.instance.tau.clone(),
        "parameters" => Some(assignments(&setting?.instance.variation.parameters).join(" ")),
        "sorts" => Some(assignments(&setting?.instance.variation.sorts).join(" ")),
        "evidence" => text(&job?.evidence.as_ref()?.path),
        "query" => setting?.instance.query.clone(),
        "repeat" => Some(setting?.repeat.to_string()),
        _ => None,
    };
    let words: Vec<String> = counter.words().map(|word| template::fill(word, value)).collect();
    let time = limits.time.saturating_add(counter.configuration.startup);
    workspace.run(&words, &counter.directory, Limits { time, ..limits })
}

/// What `read` makes of the output if the command ended well, and otherwise why the job failed. A
/// full disk is not the fault of the job, so it is an error of the whole run.
pub(crate) fn judge<T>(
    finished: &Finished,
    limits: Limits,
    read: impl FnOnce(&str) -> Result<T, String>,
) -> io::Result<Result<T, Unsolved>> {
    let fail = |status, message| Ok(Err(Unsolved { status, message }));
    let cause = match &finished.end {
        End::Time => return fail(Status::Timeout, "it was stopped at the time limit".into()),
        End::Memory => return fail(Status::Memout, "it passed the memory limit".into()),
        End::Abandoned => "it was called off".to_owned(),
        End::NotStarted(error) => format!("it could not be started: {error}"),
        End::Signal(signal) => format!("it was killed by signal {signal}"),
        // SAT solvers exit with 10 and 20, and some counters follow them.
        End::Code(0 | 10 | 20) => match read(&finished.out) {
            Ok(value) => return Ok(Ok(value)),
            Err(cause) => cause,
        },
        End::Code(code) => format!("it exited with code {code}"),
    };
    let said =
        last_lines(if finished.err.trim().is_empty() { &finished.out } else { &finished.err });
    let message = if said.is_empty() { cause } else { format!("{cause}\n{said}") };
    let lower = message.to_lowercase();
    // `worlds` names the cause in its JSON or, when it is run as an external counter, in words.
    let reported = answer::failure_of_worlds(&finished.out);
    let ran_out = |kind, stop: Stop| reported == Some(kind) || lower.contains(&stop.to_string());
    let late = finished.usage.seconds >= limits.time.as_secs_f64() / 2.0;
    if lower.contains("no space left on device") || lower.contains("disk quota exceeded") {
        Err(io::Error::new(
            io::ErrorKind::StorageFull,
            format!("a job found the disk full: {said}"),
        ))
    } else if ran_out(FailureKind::Memory, Stop::Memory)
        || OUT_OF_MEMORY.iter().any(|sign| lower.contains(sign))
    {
        fail(Status::Memout, message)
    } else if ran_out(FailureKind::Time, Stop::Time) || late && answer::gave_up(&finished.out) {
        fail(Status::Timeout, message)
    } else {
        fail(Status::Error, message)
    }
}

/// The end of a stream, without the characters that would drive a terminal.
fn last_lines(text: &str) -> String {
    let text = text.trim();
    let end = &text[text.ceil_char_boundary(text.len().saturating_sub(600))..];
    let end = end.split_once('\n').filter(|_| end.len() < text.len()).map_or(end, |(_, rest)| rest);
    end.chars().filter(|&c| c == '\n' || !c.is_control()).collect()
}
