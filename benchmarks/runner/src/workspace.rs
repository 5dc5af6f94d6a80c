//! Running one command under a [`supervisor`], and collecting what it prints.

use std::ffi::OsStr;
use std::io::{self, Read};
use std::path::Path;
use std::process::{Command, Stdio};
use std::sync::mpsc;
use std::thread;

use tempfile::TempDir;
use worlds_base::{Budget, Error, Stop, os};

use crate::supervisor::{self, End, Limits, Usage};
use crate::tuning::{BUDGET_CHECK_INTERVAL, KEPT_MESSAGES, KEPT_OUTPUT};

/// Where the commands of one job run.
pub(crate) struct Workspace<'a> {
    /// The `worlds` executable.
    pub worlds: &'a Path,
    /// The job's `TMPDIR`, which is removed when the job ends.
    pub scratch: TempDir,
    pub budget: &'a Budget,
}

/// A command that ended, by itself or at one of its limits.
pub(crate) struct Finished {
    pub end: End,
    pub usage: Usage,
    pub out: String,
    pub err: String,
}

impl<'a> Workspace<'a> {
    pub fn new(worlds: &'a Path, budget: &'a Budget) -> io::Result<Self> {
        Ok(Workspace { worlds, scratch: TempDir::with_prefix("worlds-")?, budget })
    }

    /// Runs `words` in `directory`. It leaves no process behind, also when the budget stops it.
    pub fn run(
        &self,
        words: &[impl AsRef<OsStr>],
        directory: &Path,
        limits: Limits,
    ) -> Result<Finished, Error> {
        let mut child = os::ignore_terminal_signals(&mut Command::new(self.worlds))
            .arg(supervisor::FLAG)
            .arg(serde_json::to_string(&limits).map_err(io::Error::from)?)
            .arg(self.scratch.path())
            .args(words)
            .current_dir(directory)
            .env("TMPDIR", self.scratch.path())
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()?;
        let (mut lifeline, out, err) =
            (child.stdin.take(), child.stdout.take(), child.stderr.take());
        let out = thread::spawn(|| tail(out.expect("it is piped"), KEPT_OUTPUT));
        let err = thread::spawn(|| tail(err.expect("it is piped"), KEPT_MESSAGES));
        let (sender, ended) = mpsc::channel();
        thread::spawn(move || sender.send(child.wait()));
        let status = loop {
            match ended.recv_timeout(BUDGET_CHECK_INTERVAL) {
                Ok(status) => break status?,
                // Closing the supervisor's standard input calls the job off.
                Err(_) => drop(lifeline.take_if(|_| self.budget.check().is_err())),
            }
        };
        let lost = || io::Error::other("the process that supervised a job was killed");
        // The job's processes may then still hold the pipes open, so the readers are not awaited.
        if !status.success() {
            return Err(lost().into());
        }
        let [out, err] = [out, err].map(|reader| reader.join().expect("reading does not panic"));
        let (out, err) = (out?, err?);
        let (err, report) = err.rsplit_once('\n').ok_or_else(lost)?;
        let (end, usage) = serde_json::from_str(report).map_err(|_| lost())?;
        if end == End::Abandoned {
            return Err(self.budget.check().err().unwrap_or(Stop::Interrupted).into());
        }
        Ok(Finished { end, usage, out, err: err.to_owned() })
    }
}

/// The whole of a stream, or if it is long, whole lines from its end.
fn tail(mut stream: impl Read, kept: u64) -> io::Result<String> {
    let (mut text, mut cut) = (Vec::new(), false);
    while stream.by_ref().take(kept).read_to_end(&mut text)? as u64 == kept {
        cut |= text.drain(..text.len() - kept as usize).len() > 0;
    }
    let first_line = || text.iter().position(|&byte| byte == b'\n').unwrap_or(text.len());
    Ok(String::from_utf8_lossy(&text[if cut { first_line() } else { 0 }..]).into_owned())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_long_stream_is_cut_between_lines() {
        assert_eq!(tail("s 1\n".as_bytes(), 4).unwrap(), "s 1\n");
        assert_eq!(tail("c a long remark, s 7\ns 12\n".as_bytes(), 8).unwrap(), "\ns 12\n");
    }
}
