//! Running one command under a [`warden`], and collecting what it prints.

use std::ffi::OsStr;
use std::io::{self, ErrorKind, Read};
use std::net::Shutdown;
use std::os::fd::OwnedFd;
use std::os::unix::net::UnixStream;
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::{Command, Stdio};
use std::thread;
use std::time::Duration;

use tempfile::TempDir;
use worlds_base::{Budget, Error, Stop};

use crate::warden::{self, End, Limits, Usage};

/// At least this many bytes from the end of each stream are kept.
const KEPT_OUTPUT: u64 = 32 << 20;
const KEPT_MESSAGES: u64 = 1 << 20;
const TICK: Duration = Duration::from_millis(20);

/// Where the commands of one job run.
pub(crate) struct Place<'a> {
    /// The `worlds` executable.
    pub worlds: &'a Path,
    /// The job's `TMPDIR`, which goes when the job does.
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

impl<'a> Place<'a> {
    pub fn new(worlds: &'a Path, budget: &'a Budget) -> io::Result<Self> {
        Ok(Place { worlds, scratch: TempDir::with_prefix("worlds-")?, budget })
    }

    /// Runs `words` in `directory`. It leaves no process behind, also when the budget stops it.
    pub fn run(
        &self,
        words: &[impl AsRef<OsStr>],
        directory: &Path,
        limits: Limits,
    ) -> Result<Finished, Error> {
        let (mut ours, theirs) = UnixStream::pair()?;
        let mut warden = Command::new(self.worlds)
            .arg0(warden::NAME)
            .arg(serde_json::to_string(&limits).map_err(io::Error::from)?)
            .arg(self.scratch.path())
            .args(words)
            .current_dir(directory)
            .env("TMPDIR", self.scratch.path())
            .process_group(0)
            .stdin(OwnedFd::from(theirs))
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()?;
        let (out, err) = (warden.stdout.take(), warden.stderr.take());
        let out = thread::spawn(|| tail(out.expect("it is piped"), KEPT_OUTPUT));
        let err = thread::spawn(|| tail(err.expect("it is piped"), KEPT_MESSAGES));
        let report = self.await_report(&mut ours);
        drop(ours);
        warden.wait()?;
        let (end, usage) = serde_json::from_slice(&report?)
            .map_err(|_| io::Error::other("the process that watched a job was killed"))?;
        if end == End::Abandoned {
            return Err(self.budget.check().err().unwrap_or(Stop::Interrupted).into());
        }
        let [out, err] = [out, err].map(|reader| reader.join().expect("reading does not panic"));
        Ok(Finished { end, usage, out: out?, err: err? })
    }

    fn await_report(&self, warden: &mut UnixStream) -> io::Result<Vec<u8>> {
        let mut report = Vec::new();
        warden.set_read_timeout(Some(TICK))?;
        loop {
            match warden.read_to_end(&mut report) {
                Err(error) if error.kind() == ErrorKind::WouldBlock => {}
                done => return done.map(|_| report),
            }
            if self.budget.check().is_err() {
                warden.shutdown(Shutdown::Write)?;
            }
        }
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
