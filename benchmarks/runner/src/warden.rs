//! The small process that stands between the runner and one job.
//!
//! Every process that the job starts descends from its warden, even one that leaves the process
//! group, so the warden can measure them all and kill them all. Its standard input is a socket to
//! the runner, which closes however the runner dies. It is a fresh process because Linux starts a
//! child's peak memory at that of its parent.

use std::ffi::OsString;
use std::io::{self, Read, Write};
use std::os::fd::AsFd;
use std::os::unix::net::UnixStream;
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::path::Path;
use std::process::{Command, ExitStatus, Stdio};
use std::sync::mpsc::{self, Sender};
use std::time::{Duration, Instant};
use std::{env, fs, ptr, thread};

use serde::{Deserialize, Serialize};

/// The name under which an executable acts as a warden.
pub(crate) const NAME: &str = "worlds-warden";

const TICK: Duration = Duration::from_millis(10);
/// How long to wait for processes that outlive SIGKILL, as one stuck on a dead disk does.
const PATIENCE: Duration = Duration::from_secs(5);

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

enum Event {
    Ended(End, Instant),
    /// No process is left.
    Reaped(Usage),
}

/// If this process was started as a warden, does that job and exits. The executable that is given
/// to this crate as `worlds` must call it first in `main`. Under `nohup` it also keeps hang-ups
/// from any handler that is set later.
pub fn intercept() {
    respect_nohup();
    let mut arguments = env::args_os();
    if arguments.next().is_some_and(|name| name == NAME) {
        std::process::exit(i32::from(serve(&arguments.collect::<Vec<_>>()).is_err()));
    }
}

/// A handler would undo `nohup`, so an ignored SIGHUP is blocked. Later threads inherit that.
fn respect_nohup() {
    // SAFETY: both structures are plain integers, and each pointer is null or outlives its call.
    unsafe {
        let (mut action, mut signals): (libc::sigaction, libc::sigset_t) = std::mem::zeroed();
        libc::sigaction(libc::SIGHUP, ptr::null(), &mut action);
        if action.sa_sigaction == libc::SIG_IGN {
            libc::sigemptyset(&mut signals);
            libc::sigaddset(&mut signals, libc::SIGHUP);
            libc::pthread_sigmask(libc::SIG_BLOCK, &signals, ptr::null_mut());
        }
    }
}

fn serve(arguments: &[OsString]) -> io::Result<()> {
    let [limits, scratch, program, arguments @ ..] = arguments else {
        return Err(io::ErrorKind::InvalidInput.into());
    };
    let limits = serde_json::from_slice(limits.as_encoded_bytes())?;
    let mut runner = UnixStream::from(io::stdin().as_fd().try_clone_to_owned()?);
    let mut command = Command::new(program);
    command.args(arguments).stdin(Stdio::null()).process_group(0);
    let outcome = guard(command, limits)?;
    let told = runner.write_all(&serde_json::to_vec(&outcome)?);
    if told.is_err() {
        fs::remove_dir_all(scratch)?;
    }
    told
}

fn guard(mut command: Command, limits: Limits) -> io::Result<(End, Usage)> {
    #[cfg(target_os = "linux")]
    // SAFETY: each call sets a flag of its own process, and touches no memory or lock.
    unsafe {
        libc::prctl(libc::PR_SET_CHILD_SUBREAPER, 1);
        // Should the warden itself be killed, at least the first process goes with it.
        command.pre_exec(|| {
            libc::prctl(libc::PR_SET_PDEATHSIG, libc::SIGKILL);
            Ok(())
        });
    }
    let (sender, events) = mpsc::channel();
    let abandon = {
        let sender = sender.clone();
        move || drop(sender.send(Event::Ended(End::Abandoned, Instant::now())))
    };
    ctrlc::set_handler(abandon.clone()).map_err(io::Error::other)?;
    let start = Instant::now();
    let leader = match command.spawn() {
        Ok(child) => child.id() as i32,
        Err(error) => return Ok((End::NotStarted(error.to_string()), Usage::default())),
    };
    thread::spawn(move || reap(leader, &sender));
    thread::spawn(move || {
        drop(io::stdin().read(&mut [0]));
        abandon();
    });

    // A reading counts once the next confirms it, since a fork doubles the sum for an instant.
    let (mut peak, mut previous) = (0, 0);
    let (end, stop) = loop {
        let left = limits.time.saturating_sub(start.elapsed());
        if let Ok(Event::Ended(end, at)) = events.recv_timeout(left.min(TICK)) {
            break (end, at);
        }
        let reading = descendants().into_iter().map(resident_bytes).sum();
        peak = peak.max(previous.min(reading));
        previous = reading;
        if peak > limits.bytes {
            break (End::Memory, Instant::now());
        }
        if start.elapsed() >= limits.time {
            break (End::Time, Instant::now());
        }
    };

    kill(-leader);
    let usage = loop {
        match events.recv_timeout(TICK / 10) {
            Ok(Event::Reaped(usage)) => break usage,
            _ if stop.elapsed() > PATIENCE => break Usage::default(),
            _ => descendants().into_iter().for_each(kill),
        }
    };
    let peak_bytes = usage.peak_bytes.max(peak);
    let end = if peak_bytes > limits.bytes && end != End::Abandoned { End::Memory } else { end };
    Ok((end, Usage { seconds: (stop - start).as_secs_f64(), peak_bytes, ..usage }))
}

/// Waits for every child, orphans of the job included.
fn reap(leader: i32, events: &Sender<Event>) {
    const MAXRSS_UNIT: u64 = if cfg!(target_os = "macos") { 1 } else { 1024 };
    let seconds = |time: libc::timeval| time.tv_sec as f64 + time.tv_usec as f64 / 1e6;
    let mut total = Usage::default();
    loop {
        let mut status = 0;
        // SAFETY: `rusage` is plain integers, and both pointers outlive the call.
        let (pid, usage) = unsafe {
            let mut usage: libc::rusage = std::mem::zeroed();
            (libc::wait4(-1, &mut status, 0, &mut usage), usage)
        };
        if pid < 0 && io::Error::last_os_error().kind() != io::ErrorKind::Interrupted {
            return drop(events.send(Event::Reaped(total)));
        }
        total.cpu_seconds += seconds(usage.ru_utime) + seconds(usage.ru_stime);
        total.peak_bytes = total.peak_bytes.max(usage.ru_maxrss as u64 * MAXRSS_UNIT);
        if pid == leader {
            let status = ExitStatus::from_raw(status);
            let end = status.code().map_or(End::Signal(status.signal().unwrap_or(0)), End::Code);
            drop(events.send(Event::Ended(end, Instant::now())));
        }
    }
}

/// Kills a process, or a group if `target` is negative.
fn kill(target: i32) {
    // SAFETY: it touches no memory.
    unsafe { libc::kill(target, libc::SIGKILL) };
}

/// The processes below this one, where the system lists them.
fn descendants() -> Vec<i32> {
    let mut found = vec![std::process::id() as i32];
    let mut next = 0;
    while let Some(pid) = found.get(next) {
        for task in fs::read_dir(format!("/proc/{pid}/task")).into_iter().flatten().flatten() {
            found.extend(numbers::<i32>(&task.path().join("children")));
        }
        next += 1;
    }
    found.split_off(1)
}

fn resident_bytes(pid: i32) -> u64 {
    // SAFETY: it touches no memory.
    let page = unsafe { libc::sysconf(libc::_SC_PAGESIZE) } as u64;
    numbers::<u64>(format!("/proc/{pid}/statm").as_ref()).get(1).map_or(0, |pages| pages * page)
}

fn numbers<T: std::str::FromStr>(path: &Path) -> Vec<T> {
    fs::read_to_string(path).unwrap_or_default().split_whitespace().flat_map(str::parse).collect()
}
