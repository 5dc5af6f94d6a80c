//! The small process that stands between the runner and one job, and enforces the job's limits.
//!
//! Every process that the job starts descends from its supervisor, which can therefore measure them
//! all and kill them all. The supervisor is a fresh process, and not a thread of the runner, because
//! Linux starts a child's peak memory at that of its parent.
//!
//! Its standard input is a pipe from the runner, which closes however the runner ends, and the job
//! is then called off. The job writes to the supervisor's standard output and standard error. Once
//! the job is over, the supervisor adds its report as the last line of standard error.

use std::ffi::OsString;
use std::io::{self, Read, Write};
use std::process::{Command, Stdio};
use std::sync::mpsc;
use std::time::{Duration, Instant};
use std::{env, fs, thread};

use serde::{Deserialize, Serialize};
use worlds_base::os::{self, Event, Exit, ProcessTree, Resources};

use crate::tuning::{KILL_PATIENCE, MEMORY_READING_INTERVAL};

/// The first argument that makes an executable act as a supervisor.
pub(crate) const FLAG: &str = "--supervise-one-job";

/// What one job may use.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) struct Limits {
    pub time: Duration,
    pub bytes: u64,
}

/// How a job's first process ended.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) enum End {
    Code(i32),
    Signal(i32),
    Time,
    Memory,
    /// The runner or the user called it off.
    Abandoned,
    NotStarted(String),
}

/// What a job used, over all of its processes.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Usage {
    pub seconds: f64,
    pub cpu_seconds: f64,
    pub peak_bytes: u64,
}

/// If this process was started as a supervisor, does that job and exits. The executable that is
/// given to this crate as `worlds` must call it first in `main`. Under `nohup` it also keeps
/// hang-ups from any handler that is set later.
pub fn intercept() {
    os::respect_nohup();
    let mut arguments = env::args_os().skip(1);
    if arguments.next().is_some_and(|first| first == FLAG) {
        std::process::exit(i32::from(serve(&arguments.collect::<Vec<_>>()).is_err()));
    }
}

fn serve(arguments: &[OsString]) -> io::Result<()> {
    let [limits, scratch, program, arguments @ ..] = arguments else {
        return Err(io::ErrorKind::InvalidInput.into());
    };
    let limits = serde_json::from_slice(limits.as_encoded_bytes())?;
    let report = supervise(Command::new(program).args(arguments).stdin(Stdio::null()), limits)?;
    let told = write!(io::stderr(), "\n{}", serde_json::to_string(&report)?);
    // The runner would remove the job's files, but it is gone.
    told.or_else(|_| fs::remove_dir_all(scratch))
}

fn supervise(command: &mut Command, limits: Limits) -> io::Result<(End, Usage)> {
    // `None` is a request to call the job off.
    let (sender, events) = mpsc::channel();
    let send = move |event: Option<Event>| _ = sender.send(event);
    let (notify, abandon) = (send.clone(), move || send(None));
    ctrlc::set_handler(abandon.clone()).map_err(io::Error::other)?;
    let start = Instant::now();
    let mut tree = match ProcessTree::spawn(command, move |event| notify(Some(event))) {
        Ok(tree) => tree,
        Err(error) => return Ok((End::NotStarted(error.to_string()), Usage::default())),
    };
    thread::spawn(move || {
        drop(io::stdin().read(&mut [0]));
        abandon();
    });

    // A reading counts once the next confirms it, since a fork doubles the sum for an instant.
    let (mut peak, mut previous) = (0, 0);
    let end = loop {
        let left = limits.time.saturating_sub(start.elapsed());
        match events.recv_timeout(left.min(MEMORY_READING_INTERVAL)) {
            Ok(Some(Event::FirstEnded(Exit::Code(code)))) => break End::Code(code),
            Ok(Some(Event::FirstEnded(Exit::Signal(signal)))) => break End::Signal(signal),
            Ok(_) => break End::Abandoned,
            Err(_) if start.elapsed() >= limits.time => break End::Time,
            Err(_) => {}
        }
        let reading = tree.resident_bytes();
        peak = peak.max(previous.min(reading));
        previous = reading;
        if peak > limits.bytes {
            break End::Memory;
        }
    };

    let stop = Instant::now();
    let Resources { cpu_seconds, peak_bytes } = loop {
        tree.kill();
        match events.recv_timeout(MEMORY_READING_INTERVAL / 10) {
            Ok(Some(Event::AllEnded(resources))) => break resources,
            _ if stop.elapsed() > KILL_PATIENCE => break Resources::default(),
            _ => {}
        }
    };
    let peak_bytes = peak_bytes.max(peak);
    let end = if peak_bytes > limits.bytes && end != End::Abandoned { End::Memory } else { end };
    Ok((end, Usage { seconds: (stop - start).as_secs_f64(), cpu_seconds, peak_bytes }))
}
