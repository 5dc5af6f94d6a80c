//! Times the library's main calls on each file that is named, and prints a table with tabs.
//!
//! A knowledge base is counted at N = 4 and τ = 1/4, and taken to the limit. A formula is counted and
//! compiled, and its circuit is counted and asked for its marginals. A base of conditionals is asked
//! the queries beside it, in each system. A plausibility space is surveyed. The first rows are
//! the times of some very small calls, which `python.py` makes too.

use std::fmt::{Debug, Display};
use std::hint::black_box;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::time::{Duration, Instant};

use random_worlds::{Conditionals, Error, Formula, Input, KnowledgeBase, Request, Session, System};

/// The time that each call may take.
const TIME: Duration = Duration::from_secs(30);
const SIZE: usize = 4;
/// A small call is timed by the fastest of these batches.
const BATCHES: u32 = 20;
const CALLS_IN_A_BATCH: u32 = 200;

/// Runs one call and prints its row.
fn time<T, E: Display>(file: &Path, name: &str, call: impl FnOnce() -> Result<T, E>) -> Option<T> {
    let start = Instant::now();
    let result = black_box(call());
    let seconds = start.elapsed().as_secs_f64();
    let outcome = result.as_ref().map_or_else(E::to_string, |_| "ok".to_owned());
    println!("{}\t{name}\t{seconds:.6}\t{}", file.display(), outcome.lines().next().unwrap_or(""));
    result.ok()
}

/// Prints the row of a call that is too quick to time alone.
fn repeat<T, E: Debug>(name: &str, call: impl Fn() -> Result<T, E>) {
    let batch = |_| {
        let start = Instant::now();
        (0..CALLS_IN_A_BATCH).for_each(|_| drop(black_box(call().expect("its input is valid"))));
        start.elapsed().as_secs_f64() / f64::from(CALLS_IN_A_BATCH)
    };
    println!("-\t{name}\t{:.7}\tok", (0..BATCHES).map(batch).fold(f64::INFINITY, f64::min));
}

fn small_calls() -> Result<(), Error> {
    let (session, clauses) = (Session::default(), [vec![1, 2], vec![-2, 3]]);
    let kb = KnowledgeBase::new("||Hep(x) | Jaun(x)||_x ~= 0.8\nJaun(Eric)")?;
    let (circuit, sized) =
        (Formula::new(&clauses, 4)?.compile()?, Request::at(8).tau("1/4".parse()?));
    let asked = sized.clone().query("Hep(Eric)");
    repeat("nothing", || session.run(|_| Ok(())));
    repeat("count a new formula", || Formula::new(&clauses, 4)?.count());
    repeat("count a circuit", || circuit.assume(&[2])?.count());
    repeat("count worlds", || kb.count(&sized));
    repeat("belief at a size", || kb.beliefs(&asked));
    repeat("belief in the limit", || kb.belief("Hep(Eric)"));
    Ok(())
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
    small_calls().expect("their inputs are valid");
    let files = std::env::args_os().skip(1).map(PathBuf::from);
    ExitCode::from(u8::from(files.filter(|file| calls(file, &session).is_none()).count() > 0))
}
