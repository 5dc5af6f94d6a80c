//! Times the library's main calls on each file that is named, and prints a table with tabs.
//!
//! A knowledge base is counted at N = 4 and τ = 1/4, and taken to the limit. A formula is counted and
//! compiled, and its circuit is counted and asked for its marginals. A base of conditionals is asked
//! the queries beside it, in each system. A plausibility space is surveyed. The first row is the
//! overhead of a call.

use std::fmt::Display;
use std::hint::black_box;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::time::{Duration, Instant};

use random_worlds::{Conditionals, Input, Request, Session, System};

/// The time that each call may take.
const TIME: Duration = Duration::from_secs(30);
const SIZE: usize = 4;
const EMPTY_CALLS: u32 = 10_000;

/// Runs one call and prints its row.
fn time<T, E: Display>(file: &Path, name: &str, call: impl FnOnce() -> Result<T, E>) -> Option<T> {
    let start = Instant::now();
    let result = black_box(call());
    let seconds = start.elapsed().as_secs_f64();
    let outcome = result.as_ref().map_or_else(E::to_string, |_| "ok".to_owned());
    println!("{}\t{name}\t{seconds:.6}\t{}", file.display(), outcome.lines().next().unwrap_or(""));
    result.ok()
}

/// It is `None` if a call failed.
fn calls(file: &Path, session: &Session) -> Option<()> {
    match time(file, "load", || Input::read(session.read(file)?, session))? {
        Input::KnowledgeBase(kb) => {
            let sized = Request::at(SIZE).tau("1/4".parse().expect("it is a tolerance"));
            let counted = time(file, "count", || kb.count(&sized));
            // In the default session, a limit has the time that users get.
            let kb = kb.within(&Session::default());
            time(file, "limit", || kb.beliefs(&Request::default())).and(counted).map(drop)
        }
        Input::Formula(formula) => {
            time(file, "count", || formula.count())?;
            let circuit = time(file, "compile", || formula.compile())?;
            time(file, "count the circuit", || circuit.count())?;
            time(file, "marginals", || circuit.marginals()).map(drop)
        }
        Input::Conditionals(base) => {
            let queries = [session.read(Conditionals::queries_beside(file)?).ok()?];
            let ask = |it: System| time(file, it.name(), || base.entail(&queries, &[it], false));
            System::ALL.map(ask).iter().all(Option::is_some).then_some(())
        }
        Input::Space(space) => time(file, "survey", || space.survey()).map(drop),
    }
}

fn main() -> ExitCode {
    println!("file\tcall\tseconds\toutcome");
    let session = Session::default().with_time(TIME);
    let empty_calls = || (0..EMPTY_CALLS).try_for_each(|_| session.run(|_| Ok(())));
    time(Path::new("-"), &format!("{EMPTY_CALLS} empty calls"), empty_calls);
    let files = std::env::args_os().skip(1).map(PathBuf::from);
    ExitCode::from(u8::from(files.filter(|file| calls(file, &session).is_none()).count() > 0))
}
