//! Starting a command, and measuring and killing every process that it leads to.
//!
//! Linux lets a process adopt its orphaned descendants, so nothing can escape there. Elsewhere a
//! process is lost from view once its parent has ended, though Unix still kills it with its group.

use std::process::{Child, Command};
use std::{io, thread};

/// How a process ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Exit {
    /// It exited with this code.
    Code(i32),
    /// It was killed by this signal.
    Signal(i32),
}

/// What the processes of a tree used, by the system's own accounts. Only Unix keeps them.
#[derive(Clone, Copy, Debug, Default)]
pub struct Resources {
    /// The processor time of all of them.
    pub cpu_seconds: f64,
    /// The peak resident memory of the largest one.
    pub peak_bytes: u64,
}

/// News of a [`ProcessTree`].
#[derive(Clone, Copy, Debug)]
pub enum Event {
    /// The process that was started has ended.
    FirstEnded(Exit),
    /// No process is left.
    AllEnded(Resources),
}

/// A command and all its descendants. The tree takes every child of the calling process as its
/// own, so only a process that does nothing else may start one.
#[derive(Debug)]
pub struct ProcessTree {
    /// The process that was started, until its group has been killed.
    leader: Option<u32>,
}

impl ProcessTree {
    /// Starts `command`. Another thread calls `notify` with each [`Event`].
    pub fn spawn(
        command: &mut Command,
        notify: impl Fn(Event) + Send + 'static,
    ) -> io::Result<Self> {
        #[cfg(target_os = "linux")]
        // SAFETY: each call sets a flag of its own process, and touches no memory or lock.
        unsafe {
            libc::prctl(libc::PR_SET_CHILD_SUBREAPER, 1);
            // If this process is itself killed, at least the first process goes with it.
            std::os::unix::process::CommandExt::pre_exec(command, || {
                libc::prctl(libc::PR_SET_PDEATHSIG, libc::SIGKILL);
                Ok(())
            });
        }
        let first = ignore_terminal_signals(command).spawn()?;
        let leader = Some(first.id());
        thread::spawn(move || reap(first, notify));
        Ok(ProcessTree { leader })
    }

    /// The resident memory of all its processes together.
    pub fn resident_bytes(&self) -> u64 {
        descendants().into_iter().map(|(_, bytes)| bytes).sum()
    }

    /// Kills every process that is in view. One of them may be starting another, so call this
    /// until [`Event::AllEnded`] arrives.
    pub fn kill(&mut self) {
        let (leader, descendants) = (self.leader.take(), descendants());
        let processes = descendants.into_iter().map(|(id, _)| id);
        cfg_select! {
            unix => {
                let group = leader.map(|id| -(id as i32));
                for target in group.into_iter().chain(processes.map(|id| id as i32)) {
                    // SAFETY: the call touches no memory.
                    unsafe { libc::kill(target, libc::SIGKILL) };
                }
            }
            _ => {
                let (_, table) = (leader, process_table());
                for process in processes.filter_map(|id| table.process(sysinfo::Pid::from_u32(id))) {
                    process.kill();
                }
            }
        }
    }
}

/// Puts the command in a process group of its own, which Ctrl-C in the terminal does not reach.
pub fn ignore_terminal_signals(command: &mut Command) -> &mut Command {
    cfg_select! {
        unix => std::os::unix::process::CommandExt::process_group(command, 0),
        windows => {
            const CREATE_NEW_PROCESS_GROUP: u32 = 0x200;
            std::os::windows::process::CommandExt::creation_flags(command, CREATE_NEW_PROCESS_GROUP)
        }
        _ => command,
    }
}

/// Blocks SIGHUP if it is being ignored, since a handler that is set later would undo `nohup`.
/// Call it before any thread is started: threads inherit the block.
pub fn respect_nohup() {
    #[cfg(unix)]
    // SAFETY: both structures are plain integers, and each pointer is null or outlives its call.
    unsafe {
        let (mut action, mut signals): (libc::sigaction, libc::sigset_t) = std::mem::zeroed();
        libc::sigaction(libc::SIGHUP, std::ptr::null(), &mut action);
        if action.sa_sigaction == libc::SIG_IGN {
            libc::sigemptyset(&mut signals);
            libc::sigaddset(&mut signals, libc::SIGHUP);
            libc::pthread_sigmask(libc::SIG_BLOCK, &signals, std::ptr::null_mut());
        }
    }
}

/// Waits for every child of this process, including the orphans that it adopts.
#[cfg(unix)]
fn reap(first: Child, notify: impl Fn(Event)) {
    const MAXRSS_UNIT: u64 = if cfg!(target_os = "macos") { 1 } else { 1024 };
    let seconds = |time: libc::timeval| time.tv_sec as f64 + time.tv_usec as f64 / 1e6;
    let mut total = Resources::default();
    loop {
        let mut status = 0;
        // SAFETY: `rusage` is plain integers, and both pointers outlive the call.
        let (id, usage) = unsafe {
            let mut usage: libc::rusage = std::mem::zeroed();
            (libc::wait4(-1, &mut status, 0, &mut usage), usage)
        };
        if id < 0 && io::Error::last_os_error().kind() != io::ErrorKind::Interrupted {
            return notify(Event::AllEnded(total));
        }
        total.cpu_seconds += seconds(usage.ru_utime) + seconds(usage.ru_stime);
        total.peak_bytes = total.peak_bytes.max(usage.ru_maxrss as u64 * MAXRSS_UNIT);
        if id == first.id() as i32 {
            notify(Event::FirstEnded(match libc::WIFEXITED(status) {
                true => Exit::Code(libc::WEXITSTATUS(status)),
                false => Exit::Signal(libc::WTERMSIG(status)),
            }));
        }
    }
}

#[cfg(not(unix))]
fn reap(mut first: Child, notify: impl Fn(Event)) {
    let code = first.wait().ok().and_then(|status| status.code());
    notify(Event::FirstEnded(Exit::Code(code.unwrap_or(-1))));
    notify(Event::AllEnded(Resources::default()));
}

/// The id and the resident bytes of each process below this one.
#[cfg(target_os = "linux")]
fn descendants() -> Vec<(u32, u64)> {
    let numbers = |path: std::path::PathBuf| -> Vec<u64> {
        let text = std::fs::read_to_string(path).unwrap_or_default();
        text.split_whitespace().flat_map(str::parse).collect()
    };
    let children = |id: u32| {
        let threads = std::fs::read_dir(format!("/proc/{id}/task")).into_iter().flatten().flatten();
        threads.flat_map(|thread| numbers(thread.path().join("children"))).map(|id| id as u32)
    };
    // SAFETY: the call touches no memory.
    let page = unsafe { libc::sysconf(libc::_SC_PAGESIZE) } as u64;
    let pages = |id: u32| numbers(format!("/proc/{id}/statm").into()).get(1).copied().unwrap_or(0);
    below_this_process(children).into_iter().map(|id| (id, pages(id) * page)).collect()
}

#[cfg(not(target_os = "linux"))]
use descendants_in_table as descendants;

/// The same for any system. It reads the table of all processes, which is much slower.
#[cfg(any(test, not(target_os = "linux")))]
fn descendants_in_table() -> Vec<(u32, u64)> {
    let table = process_table();
    let find = |id: u32| table.process(sysinfo::Pid::from_u32(id));
    let children = |id: u32| {
        let parent = find(id);
        // Windows reuses the id of a parent that has ended, so a child must also be the younger.
        let is_child = move |process: &&sysinfo::Process| {
            parent.is_some_and(|parent| {
                process.parent() == Some(parent.pid())
                    && process.start_time() >= parent.start_time()
            })
        };
        table.processes().values().filter(is_child).map(|process| process.pid().as_u32())
    };
    below_this_process(children)
        .into_iter()
        .filter_map(|id| Some((id, find(id)?.memory())))
        .collect()
}

#[cfg(any(test, not(target_os = "linux")))]
fn process_table() -> sysinfo::System {
    let wanted = sysinfo::ProcessRefreshKind::nothing().with_memory().without_tasks();
    sysinfo::System::new_with_specifics(sysinfo::RefreshKind::nothing().with_processes(wanted))
}

fn below_this_process<I: Iterator<Item = u32>>(children: impl Fn(u32) -> I) -> Vec<u32> {
    let mut found = vec![std::process::id()];
    let mut next = 0;
    while let Some(&id) = found.get(next) {
        found.extend(children(id).filter(|&child| child != std::process::id()));
        next += 1;
    }
    found.split_off(1)
}

#[cfg(all(test, target_os = "linux"))]
mod tests {
    use std::io::Read;
    use std::process::Stdio;

    use super::*;

    #[test]
    fn both_ways_of_listing_find_a_child_and_its_child() {
        let mut command = Command::new("sh");
        command.args(["-c", "cat; true"]).stdin(Stdio::piped()).stdout(Stdio::piped());
        let mut shell = command.spawn().unwrap();
        io::Write::write_all(shell.stdin.as_mut().unwrap(), b"!").unwrap();
        shell.stdout.as_mut().unwrap().read_exact(&mut [0]).unwrap();
        let lists = [descendants(), descendants_in_table()];
        shell.wait().unwrap();
        for list in &lists {
            assert!(matches!(list[..], [(id, 1..), (_, 1..)] if id == shell.id()), "{list:?}");
        }
        assert_eq!(lists[0][1].0, lists[1][1].0);
    }
}
