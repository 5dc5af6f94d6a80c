//! Measures how often the intervals hold the exact belief.
//!
//! `cargo run --release -p worlds-montecarlo --example calibrate -- HALF CASES STEPS [SHAPE]`
//!
//! `HALF` is `development` or `held-out`, `CASES` the number of each shape, and `STEPS` the work for each.

#[path = "../tests/shapes/mod.rs"]
mod shapes;

use shapes::{Case, shapes};
use worlds_montecarlo::Sampling;

/// Knowledge bases and those fully answered, and then intervals and those that hold the truth.
#[derive(Default)]
struct Score {
    cases: usize,
    answered: usize,
    widths: Vec<f64>,
    held: usize,
}

impl Score {
    fn print(&mut self, name: &str) {
        self.widths.sort_by(f64::total_cmp);
        let Score { cases, answered, widths, held } = &*self;
        let (intervals, median) = (widths.len(), widths.get(widths.len() / 2).unwrap_or(&f64::NAN));
        println!(
            "{name:22} answered {answered}/{cases}, held {held}/{intervals}, median width {median:.4}"
        );
    }
}

fn main() {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let [half, cases, steps, only @ ..] = &arguments[..] else { panic!("give HALF CASES STEPS") };
    let (cases, steps) = (cases.parse().unwrap(), steps.parse::<f64>().unwrap() as u64);
    let is_held_out = half == "held-out";
    let file = match is_held_out {
        true => include_str!("../tests/shapes/held-out.txt"),
        false => include_str!("../tests/shapes/development.txt"),
    };
    let mut total = Score::default();
    for shape in shapes(file).into_iter().chain([("random", "")]) {
        if !only.is_empty() && !only.iter().any(|name| name == shape.0) {
            continue;
        }
        let case = |seed| match shape.0 {
            "random" => Some((seed, Case::random(is_held_out, seed)?)),
            _ => Some((seed, Case::of_shape(shape, seed)?)),
        };
        let mut own = Score::default();
        for (seed, case) in (0..10 * cases as u64).filter_map(case).take(cases) {
            let beliefs = case.sample(Sampling { seed, ..Sampling::default() }, steps).beliefs;
            let found = beliefs.iter().zip(&case.truth).filter_map(|(it, truth)| {
                let it = it.as_ref().ok()?;
                Some((it.width(), it.lower - 1e-9 <= *truth && *truth <= it.upper + 1e-9))
            });
            let (widths, held): (Vec<f64>, Vec<bool>) = found.unzip();
            let held = held.into_iter().filter(|&is_held| is_held).count();
            if held < beliefs.len() {
                eprintln!(
                    "seed {seed}: {}\nexact {:?}, found {beliefs:.4?}\n",
                    case.text.trim(),
                    case.truth
                );
            }
            for score in [&mut own, &mut total] {
                score.cases += 1;
                score.answered += usize::from(widths.len() == beliefs.len());
                score.widths.extend(&widths);
                score.held += held;
            }
        }
        own.print(shape.0);
    }
    total.print("all");
}
