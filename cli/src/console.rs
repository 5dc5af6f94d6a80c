//! The command's side of the terminal: output, messages, progress, signals and the exit code.

use std::fmt::Display;
use std::io::{self, BufWriter, Write};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::Path;
use std::process::{self, ExitCode};
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicUsize};
use std::thread::{sleep, spawn};
use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressStyle};
use random_worlds::{
    Budget, Diagnostic, Error, Failure, FailureKind, Formula, Session, Source, Stop,
};
use random_worlds::{Unfinished, check_writable, usable_memory, write_file};
use serde::Serialize;

use crate::flags::{Common, advised};

const TICK: Duration = Duration::from_millis(50);
/// How long output may go on after the time is up or a signal came. It is a little longer than the
/// library takes to stop, so that only a reader that does not read uses it up.
const PATIENCE: Duration = Duration::from_millis(700);
/// A command that ends sooner than this shows no spinner.
const PROGRESS_AFTER: Duration = Duration::from_millis(500);

/// One run of a command.
pub struct Console {
    pub flags: Common,
    /// The library's session, under `--threads`, `--time` and `--memory`.
    pub session: Session,
    streams: Arc<Streams>,
    has_printed: AtomicBool,
}

/// What the threads that watch over the command share with it.
struct Streams {
    budget: Budget,
    spinner: ProgressBar,
    /// The number of writes in progress, any of which a reader may block.
    writes: AtomicUsize,
}

/// The JSON document of any command: what it found, and why it failed if it did.
#[derive(Serialize)]
struct Document<T> {
    #[serde(flatten)]
    found: T,
    #[serde(skip_serializing_if = "Option::is_none")]
    error: Option<Failure>,
}

impl Console {
    /// Runs `command`, and reports how it ended.
    pub fn open(flags: Common, command: impl FnOnce(&Console) -> Result<(), Error>) -> ExitCode {
        let console = Console::new(flags);
        let outcome =
            catch_unwind(AssertUnwindSafe(|| console.watch().and_then(|()| command(&console))));
        console.streams.spinner.finish_and_clear();
        let (code, failure, message) = match outcome.map(|outcome| outcome.map_err(advised)) {
            Ok(Ok(())) => return ExitCode::SUCCESS,
            Ok(Err(Error::Io(error))) if error.kind() == io::ErrorKind::BrokenPipe => {
                return ExitCode::SUCCESS;
            }
            Ok(Err(error @ Error::Stopped(_))) => (1, (&error).into(), format!("stopped: {error}")),
            Ok(Err(error @ Error::Io(_))) => (2, (&error).into(), format!("error: {error}")),
            Ok(Err(error)) => (2, (&error).into(), error.to_string()),
            Err(_) => {
                let cause = "internal error; please report it";
                (2, Failure::new(FailureKind::Internal, cause), format!("error: {cause}"))
            }
        };
        console.note(message);
        if console.flags.json && !console.has_printed.load(Relaxed) {
            drop(console.print_json(&Document { found: (), error: Some(failure) }));
        }
        ExitCode::from(code)
    }

    fn new(flags: Common) -> Self {
        let memory = flags.memory.unwrap_or_else(usable_memory);
        let (mut budget, mut session) = (Budget::unlimited(), Session::default());
        if let Some(time) = flags.time {
            (budget, session) = (budget.with_time(time), session.with_time(time));
        }
        let budget = budget.with_process_memory(memory);
        let style = ProgressStyle::with_template("{spinner} {elapsed} {wide_msg}");
        let spinner = ProgressBar::new_spinner().with_style(style.expect("the template is valid"));
        let streams = Arc::new(Streams { budget: budget.clone(), spinner, writes: 0.into() });
        let listener = Arc::clone(&streams);
        let session = session.with_budget(budget).with_threads(flags.threads.unwrap_or(0));
        let session = session.on_warning(move |warning| listener.warn(warning.clone()));
        Console { flags, session, streams, has_printed: false.into() }
    }

    /// Starts the threads that handle signals, show progress, and end a command that is blocked.
    fn watch(&self) -> Result<(), Error> {
        let [signals, progress, output] = [(); 3].map(|()| Arc::clone(&self.streams));
        let mut first = None;
        let on_signal = move || {
            signals.budget.interrupt();
            if first.get_or_insert_with(Instant::now).elapsed() > 2 * PATIENCE {
                give_up(Stop::Interrupted);
            }
        };
        ctrlc::set_handler(on_signal).map_err(io::Error::other)?;
        spawn(move || output.guard());
        if !progress.spinner.is_hidden() {
            spawn(move || progress.spin());
        }
        Ok(())
    }

    /// Fails if `--time` is up, `--memory` is used up, or a signal came.
    pub fn check(&self) -> Result<(), Error> {
        Ok(self.streams.budget.check()?)
    }

    /// Reads an input, after making sure that `output` is another file and can be written.
    pub fn read(&self, path: &Path, output: Option<&Path>) -> Result<Source, Error> {
        if let Some(output) = output.filter(|&output| output != "-") {
            if output.is_file() && output.canonicalize().ok() == path.canonicalize().ok() {
                let message = format!("the output would replace the input, {}", path.display());
                return Err(Diagnostic::new(message).help("give the output another name").into());
            }
            check_writable(output)?;
        }
        self.session.read(path)
    }

    /// Writes to a file, or for `-` to standard output.
    pub fn write(
        &self,
        path: &Path,
        write: impl FnOnce(&mut dyn Write) -> Result<(), Error>,
    ) -> Result<(), Error> {
        if path == "-" {
            self.print(write)
        } else {
            self.streams.writing(|| write_file(path, write))
        }
    }

    /// Writes to standard output.
    pub fn print(
        &self,
        write: impl FnOnce(&mut dyn Write) -> Result<(), Error>,
    ) -> Result<(), Error> {
        self.has_printed.store(true, Relaxed);
        self.streams.writing(|| {
            self.streams.spinner.finish_and_clear();
            let mut out = BufWriter::with_capacity(1 << 16, io::stdout().lock());
            let outcome = write(&mut out);
            outcome.and(out.flush().map_err(Error::from))
        })
    }

    /// Writes one JSON document to standard output.
    pub fn print_json(&self, document: &impl Serialize) -> Result<(), Error> {
        let text = serde_json::to_vec(document).map_err(io::Error::from)?;
        self.print(|out| Ok(out.write_all(&text).and_then(|()| writeln!(out))?))
    }

    /// Prints what a call found: as JSON under `--json`, and otherwise by `for_people`.
    pub fn show<T: Serialize>(
        &self,
        result: Result<T, Unfinished<T>>,
        for_people: impl FnOnce(&T, &mut dyn Write) -> io::Result<()>,
    ) -> Result<(), Error> {
        let (found, error) = match result {
            Ok(found) => (found, None),
            Err(Unfinished { found: Some(found), error }) => (*found, Some(advised(error))),
            Err(Unfinished { found: None, error }) => return Err(error),
        };
        let printed = match self.flags.json {
            true => self.print_json(&Document { found, error: error.as_ref().map(Failure::from) }),
            false => self.print(|out| Ok(for_people(&found, out)?)),
        };
        error.map_or(printed, Err)
    }

    /// Says how the file of a formula was read, and returns the formula.
    pub fn noted(&self, formula: Formula) -> Formula {
        formula.notes().iter().for_each(|note| self.note(format!("note: {note}")));
        formula
    }

    /// Writes a message to standard error.
    pub fn note(&self, message: impl Display) {
        self.streams.note(message);
    }
}

impl Streams {
    fn writing<T>(&self, write: impl FnOnce() -> T) -> T {
        self.writes.fetch_add(1, Relaxed);
        let outcome = write();
        self.writes.fetch_sub(1, Relaxed);
        outcome
    }

    /// If standard error cannot be written, there is nobody to tell.
    fn note(&self, message: impl Display) {
        self.writing(|| self.spinner.suspend(|| drop(writeln!(io::stderr(), "{message}"))));
    }

    /// A warning with no fix to suggest, such as a new name in a query, is often meant. It gets
    /// one line.
    fn warn(&self, warning: Diagnostic) {
        match &warning.span {
            Some(place) if warning.help.is_empty() => {
                self.note(format!("note: {place}: {}", warning.message));
            }
            _ => self.note(format!("{}\n", advised(warning.into()))),
        }
    }

    /// Ends the process once output has gone on for too long after the command had to stop.
    fn guard(&self) {
        let mut waited = Duration::ZERO;
        loop {
            sleep(TICK);
            if self.writes.load(Relaxed) > 0
                && let Err(stop @ (Stop::Time | Stop::Interrupted)) = self.budget.check()
            {
                waited += TICK;
                if waited >= PATIENCE {
                    give_up(stop);
                }
            }
        }
    }

    fn spin(&self) {
        sleep(PROGRESS_AFTER);
        while !self.spinner.is_finished() {
            self.spinner.set_message(self.budget.progress());
            sleep(TICK);
        }
    }
}

/// Exits at once. Standard error may be blocked too, so another thread tries to give the reason.
fn give_up(stop: Stop) -> ! {
    spawn(move || drop(writeln!(io::stderr(), "stopped: {stop}; the output is incomplete")));
    sleep(TICK);
    process::exit(1)
}
