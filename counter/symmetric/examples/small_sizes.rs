//! What symmetry costs at small sizes: the time of `count` over that of the same engine with no
//! layers ("plain"), and over that of counting the exported groundings. One thread, τ = 1/4.
//!
//! `cargo run --release -p worlds-symmetric --example small_sizes -- examples/counting/transitive.kb …`

use std::time::{Duration, Instant};

use dashu::rational::RBig;
use worlds_base::{Budget, Error, Source, Stop};
use worlds_ground::grounding;
use worlds_language::{Counts, Theory, Tolerances};
use worlds_symmetric::{Route, count};

const PLAIN: Route = Route { order: 0, layers: 0, backend: 0 };
const LARGEST: usize = 5;
/// A size is no longer small if the plain route takes this long.
const SMALL: Duration = Duration::from_millis(50);
/// The routes take turns for this long, and at least [`REPEATS`] times.
const SPAN: Duration = Duration::from_millis(100);
const REPEATS: usize = 7;

fn repeats() -> impl Iterator<Item = usize> {
    let start = Instant::now();
    (0..).take_while(move |&repeat| repeat < REPEATS || start.elapsed() < SPAN)
}

fn timed<T>(best: &mut Duration, run: impl FnOnce() -> T) -> T {
    let start = Instant::now();
    let result = run();
    *best = start.elapsed().min(*best);
    result
}

fn exported(theory: &Theory, n: usize, at: &Tolerances, budget: &Budget) -> Result<Counts, Error> {
    let count = |query| -> Result<RBig, Error> {
        let problem = grounding(theory, n, at, query, budget)?.problem;
        Ok(worlds_counter::count(&problem, budget)?.value)
    };
    let queries = theory.queries.iter().map(|query| count(Some(&query.formula)));
    Ok(Counts { kb: count(None)?, queries: queries.collect::<Result<_, _>>()? })
}

/// The best times of `count`, the plain route and the export, if the size is small.
fn times(theory: &Theory, n: usize) -> Result<Option<[Duration; 3]>, Error> {
    let settings = [Tolerances::uniform(theory, &(RBig::ONE / RBig::from(4u8)))];
    let budget = Budget::unlimited();
    let expected = match PLAIN.count(theory, n, &settings, &budget.with_time(SMALL)) {
        Err(Error::Stopped(Stop::Time)) => return Ok(None),
        outcome => outcome?.counts,
    };
    let [mut chosen, mut plain, mut export] = [Duration::MAX; 3];
    for _ in repeats() {
        let counts = timed(&mut chosen, || count(theory, n, &settings, &budget))?;
        let routed = timed(&mut plain, || PLAIN.count(theory, n, &settings, &budget))?;
        assert_eq!(counts, routed.counts, "the routes disagree at N = {n}");
    }
    // The export runs apart, since it would leave cold caches to whichever route came next.
    for _ in repeats() {
        let limited = budget.with_time(SMALL);
        match timed(&mut export, || exported(theory, n, &settings[0], &limited)) {
            // It counts as the time that it took.
            Err(Error::Stopped(Stop::Time)) => break,
            outcome => assert_eq!(expected[0], outcome?, "the export disagrees at N = {n}"),
        }
    }
    Ok(Some([chosen, plain, export]))
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    rayon::ThreadPoolBuilder::new().num_threads(1).use_current_thread().build_global()?;
    let mut rows = Vec::new();
    println!("{:<32} N {:>10} {:>7} {:>7}", "file", "count", "/plain", "/export");
    for path in std::env::args().skip(1) {
        let theory = Theory::parse(&Source::read(&path)?)?;
        for n in 1..=LARGEST {
            let Some([chosen, plain, export]) = times(&theory, n)? else { break };
            let ratios = [plain, export].map(|other| chosen.div_duration_f64(other));
            println!("{path:<32} {n} {chosen:>10.1?} {:>7.2} {:>7.2}", ratios[0], ratios[1]);
            rows.push(ratios);
        }
    }
    for (column, name) in ["plain", "export"].into_iter().enumerate() {
        let ratios = rows.iter().map(|row| row[column]);
        let worst = ratios.clone().reduce(f64::max).ok_or("give one or more .kb files")?;
        let mean = (ratios.map(f64::ln).sum::<f64>() / rows.len() as f64).exp();
        println!("over {name}: worst {worst:.2}, geometric mean {mean:.2}");
    }
    Ok(())
}
