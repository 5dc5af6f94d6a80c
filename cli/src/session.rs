//! What every command runs inside: threads, budgets, Ctrl-C, progress and the exit code.

use std::fmt::Display;
use std::io::{self, BufWriter, Write};
use std::num::NonZeroUsize;
use std::path::Path;
use std::process::ExitCode;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, Instant};

use bytesize::ByteSize;
use indicatif::{ProgressBar, ProgressStyle};
use worlds_base::units::{parse_memory, parse_time};
use worlds_base::{Budget, Diagnostic, Error, Source, Stop, write_file};
use worlds_language::limits::STACK_BYTES;

/// The flags that every command takes.
#[derive(clap::Args)]
#[command(next_help_heading = "Common options")]
pub struct Options {
    /// Print one JSON document
    #[arg(long, global = true)]
    pub json: bool,
    /// Worker threads [default: all cores]
    #[arg(long, global = true, value_name = "K", value_parser = parse_threads)]
    pub threads: Option<NonZeroUsize>,
    /// Stop after this long, such as 30s or 2h
    #[arg(long, global = true, value_name = "TIME", value_parser = parse_time)]
    pub time: Option<Duration>,
    /// Stay within this much memory, such as 4GiB [default: 3/4 of the machine's]
    #[arg(long, global = true, value_name = "SIZE", value_parser = parse_memory)]
    pub memory: Option<ByteSize>,
}

const MAX_THREADS: usize = 1024;
/// More than this many only spin against each other, for seconds.
const THREADS_PER_CORE: usize = 8;

fn parse_threads(text: &str) -> Result<NonZeroUsize, String> {
    let threads = text.parse().ok().filter(|k: &NonZeroUsize| k.get() <= MAX_THREADS);
    threads.ok_or(format!("expected a whole number from 1 to {MAX_THREADS}"))
}

/// How a command ends when it must be abandoned.
type LastWords = Box<dyn FnOnce(&Session, Stop) -> Result<(), Error> + Send>;

/// One run of a command.
pub struct Session {
    pub options: Options,
    /// Carries `--time`, `--memory` and Ctrl-C.
    pub budget: Budget,
    spinner: ProgressBar,
    last_words: Mutex<Option<LastWords>>,
    /// Held while results are written, so that they are never cut short.
    printing: Mutex<()>,
}

const TICK: Duration = Duration::from_millis(50);
/// How long a command has to notice its budget, before it is abandoned.
const GRACE: Duration = Duration::from_millis(500);
const PROGRESS_AFTER: Duration = Duration::from_millis(500);

impl Session {
    /// Runs `command` on the thread pool, and watches it from this thread.
    pub fn supervise(
        options: Options,
        command: impl FnOnce(&Session) -> Result<(), Error> + Send + 'static,
    ) -> ExitCode {
        let session = Arc::new(Session::new(options));
        let result = session.watch(command);
        session.spinner.finish_and_clear();
        let (code, message) = match result {
            Ok(()) => return ExitCode::SUCCESS,
            Err(Error::Io(error)) if error.kind() == io::ErrorKind::BrokenPipe => {
                return ExitCode::SUCCESS;
            }
            Err(Error::Stopped(stop)) => (1, format!("stopped: {stop}")),
            Err(
                Error::Input(diagnostic)
                | Error::DoesNotApply(diagnostic)
                | Error::TooLarge(diagnostic),
            ) => (2, diagnostic.to_string()),
            Err(Error::Io(error)) => (2, format!("error: {error}")),
        };
        session.note(message);
        ExitCode::from(code)
    }

    fn new(options: Options) -> Self {
        let mut budget = Budget::unlimited();
        if let Some(time) = options.time {
            budget = budget.with_time(time);
        }
        if let Some(memory) = options.memory {
            budget = budget.with_memory(memory.as_u64());
        }
        let style = ProgressStyle::with_template("{spinner} {elapsed} {wide_msg}");
        let spinner = ProgressBar::new_spinner().with_style(style.expect("the template is valid"));
        Session { options, budget, spinner, last_words: Mutex::new(None), printing: Mutex::new(()) }
    }

    fn watch(
        self: &Arc<Self>,
        command: impl FnOnce(&Session) -> Result<(), Error> + Send + 'static,
    ) -> Result<(), Error> {
        let budget = self.budget.clone();
        let mut first = None;
        let on_signal = move || {
            budget.interrupt();
            // A later signal means that the results are stuck behind a reader that does not read.
            if first.get_or_insert_with(Instant::now).elapsed() > 2 * GRACE {
                std::process::exit(1);
            }
        };
        ctrlc::set_handler(on_signal).map_err(io::Error::other)?;
        let most =
            || THREADS_PER_CORE * std::thread::available_parallelism().map_or(1, usize::from);
        let threads = self.options.threads.map_or(0, NonZeroUsize::get);
        rayon::ThreadPoolBuilder::new()
            .num_threads(if threads > THREADS_PER_CORE { threads.min(most()) } else { threads })
            .stack_size(STACK_BYTES)
            .panic_handler(|_| ())
            .build_global()
            .map_err(io::Error::other)?;
        let (sender, receiver) = mpsc::channel();
        let session = Arc::clone(self);
        rayon::spawn(move || drop(sender.send(command(&session))));

        let start = Instant::now();
        let mut overrun = None;
        loop {
            match receiver.recv_timeout(TICK) {
                Ok(result) => return result,
                Err(RecvTimeoutError::Disconnected) => {
                    return Err(Diagnostic::new("internal error; please report it").into());
                }
                Err(RecvTimeoutError::Timeout) => {}
            }
            let Ok(printing) = self.printing.try_lock() else { continue };
            if start.elapsed() > PROGRESS_AFTER {
                self.spinner.set_message(self.budget.progress());
            }
            let Err(stop) = self.budget.check() else {
                overrun = None;
                continue;
            };
            let grace = if stop == Stop::Memory { TICK } else { GRACE };
            if overrun.get_or_insert_with(Instant::now).elapsed() >= grace {
                drop(printing);
                let last_words = lock(&self.last_words).take();
                return last_words.map_or(Err(stop.into()), |speak| speak(self, stop));
            }
        }
    }

    /// Sets what to print if the command is stuck in a step that does not look at the budget.
    pub fn if_abandoned(
        &self,
        last_words: impl FnOnce(&Session, Stop) -> Result<(), Error> + Send + 'static,
    ) {
        *lock(&self.last_words) = Some(Box::new(last_words));
    }

    /// Reads an input, for a command that may write `output`, which must be another file.
    pub fn read(&self, path: &Path, output: Option<&Path>) -> Result<Source, Error> {
        let target = output.and_then(|path| path.canonicalize().ok()).filter(|path| path.is_file());
        if target.is_some() && target == path.canonicalize().ok() {
            let message = format!("the output would replace the input, {}", path.display());
            return Err(Diagnostic::new(message).help("give the output another name").into());
        }
        Source::read_within(path, &self.budget)
    }

    /// Writes to a file, or for `-` to standard output.
    pub fn write(
        &self,
        path: &Path,
        write: impl FnOnce(&mut dyn Write) -> Result<(), Error>,
    ) -> Result<(), Error> {
        if path == "-" { self.print(write) } else { write_file(path, write) }
    }

    /// Writes results to standard output. It withdraws what [`Session::if_abandoned`] set.
    pub fn print(
        &self,
        write: impl FnOnce(&mut dyn Write) -> Result<(), Error>,
    ) -> Result<(), Error> {
        let _printing = lock(&self.printing);
        lock(&self.last_words).take();
        self.spinner.finish_and_clear();
        let mut out = BufWriter::with_capacity(1 << 16, io::stdout().lock());
        write(&mut out)?;
        Ok(out.flush()?)
    }

    /// Writes one JSON document to standard output.
    pub fn print_json(&self, document: &impl serde::Serialize) -> Result<(), Error> {
        self.print(|out| {
            serde_json::to_writer(&mut *out, document).map_err(io::Error::from)?;
            Ok(writeln!(out)?)
        })
    }

    /// Writes a message to standard error, where a failure to write has nobody to tell.
    pub fn note(&self, message: impl Display) {
        self.spinner.suspend(|| drop(writeln!(io::stderr(), "{message}")));
    }
}

/// A panic on another thread must not keep finished results from being printed.
pub fn lock<T>(mutex: &Mutex<T>) -> std::sync::MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
