//! Times the library's main calls on each file that is named, and prints a table with tabs.
//!
//! A `.kb` is read, counted at N = 4 and τ = 1/4, and taken to the limit. A formula is read, counted
//! and compiled. A circuit, read or compiled, is checked, counted and asked for its marginals. A `.cl` is
//! read, layered and asked the queries beside it in each system. A `.toml` space is read and checked.

use std::fmt::Display;
use std::hint::black_box;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::time::{Duration, Instant};

use worlds_base::{Budget, Diagnostic, Source, Wide};
use worlds_counter::circuit::{Distribution, Weights};
use worlds_counter::{compile, count, formats};
use worlds_finite::{Engine, Engines, Tau, Theory};
use worlds_limit::{Options, limits};
use worlds_plausibility::check::Property;
use worlds_plausibility::entail::{Base, Reasoner, System};
use worlds_plausibility::space::{Space, survey};

/// The budget of each call.
const TIME: Duration = Duration::from_secs(30);
const SIZE: usize = 4;

/// Runs one call and prints its line.
fn time<T, E: Display>(
    file: &Path,
    name: &str,
    call: impl FnOnce(&Budget) -> Result<T, E>,
) -> Option<T> {
    let start = Instant::now();
    let result = black_box(call(&Budget::unlimited().with_time(TIME)));
    let seconds = start.elapsed().as_secs_f64();
    let outcome = result.as_ref().map_or_else(E::to_string, |_| "ok".to_owned());
    println!("{}\t{name}\t{seconds:.6}\t{}", file.display(), outcome.lines().next().unwrap_or(""));
    result.ok()
}

/// It is `None` if a call failed.
fn knowledge_base(file: &Path, source: &Source) -> Option<()> {
    let theory = time(file, "Theory::parse", |_| Theory::parse(source))?;
    let tau = "1/4".parse().expect("it is a tolerance");
    let counts = time(file, "Engines::count", |budget| {
        Engines::new(&theory, Engine::Auto).count(SIZE, &Tau::settings(&[tau], &theory)?, budget)
    });
    time(file, "limits", |budget| limits(&theory, &Options::default(), budget))?;
    counts.map(drop)
}

/// It is `None` if a call failed.
fn propositional(file: &Path, source: &Source) -> Option<()> {
    let reading = formats::Reading::default();
    let instance = time(file, "formats::read", |budget| formats::read(source, &reading, budget))?;
    let problem = &instance.problem;
    let circuit = instance.circuit.or_else(|| {
        time(file, "count", |budget| count(problem, budget))?;
        time(file, "compile", |budget| compile(problem, budget))
    })?;
    let weights = Weights::of(problem);
    let checked = time(file, "Circuit::check", |budget| circuit.check(budget));
    time(file, "Circuit::count", |budget| circuit.count(&weights, budget))?;
    if weights.negative().is_none() {
        time(file, "Distribution::marginals", |_| {
            let mut distribution = Distribution::new(&circuit);
            let has_models = distribution.weigh(|var| weights.rounded(var)) != Wide::from(0.0);
            Ok::<_, Diagnostic>(has_models.then(|| distribution.marginals().sum::<f64>()))
        })?;
    }
    checked.map(drop)
}

/// It is `None` if a call failed.
fn conditionals(file: &Path, source: &Source) -> Option<()> {
    let mut base = time(file, "Base::parse", |_| Base::parse(source, &mut Vec::new()))?;
    let queries = time(file, "Base::parse_queries", |_| {
        base.parse_queries(&Source::read(file.with_extension("clq"))?, &mut Vec::new())
    })?;
    let reasoner = time(file, "Reasoner::new", |budget| Reasoner::new(&base, budget))?;
    let asked = System::ALL.map(|system| {
        time(file, &format!("Reasoner::ask_all {}", system.name()), |budget| {
            reasoner
                .ask_all(&queries, system, TIME / 3, budget, |_, answer| drop(black_box(answer)))
        })
    });
    asked.into_iter().collect()
}

/// It is `None` if a call failed.
fn space(file: &Path, source: &Source) -> Option<()> {
    let measure =
        time(file, "Space::parse", |budget| Space::parse(source, budget))?.measure.ok()?;
    time(file, "survey", |budget| survey(&*measure, Property::ALL, budget)).map(drop)
}

fn calls(file: &Path) -> Option<()> {
    let source = time(file, "Source::read", |_| Source::read(file))?;
    match source.extension().as_deref() {
        Some("kb") => knowledge_base(file, &source),
        Some("cl") => conditionals(file, &source),
        Some("toml") => space(file, &source),
        _ => propositional(file, &source),
    }
}

fn main() -> ExitCode {
    println!("file\tcall\tseconds\toutcome");
    let files = std::env::args_os().skip(1).map(PathBuf::from);
    ExitCode::from(u8::from(files.filter(|file| calls(file).is_none()).count() > 0))
}
