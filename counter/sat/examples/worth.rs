//! Measures what each technique of the counter is worth, by counting files without it.
//!
//! `cargo run --release -p worlds-counter --features ablation --example worth -- FILE…`
//!
//! It prints a Markdown table. Work is measured in steps on one thread, so every run prints the same.

use std::error::Error;
use std::path::PathBuf;

use itertools::Itertools;
use worlds_base::{Budget, Source, Stop};
use worlds_counter::{Ablation, Count, Problem, count, formats};

/// A count without a technique is given up after this many times the steps of the whole counter.
const PATIENCE: u64 = 4;

/// The count, unless it takes more steps than are `allowed`, and the steps taken.
fn measure(problem: &Problem, allowed: u64) -> Result<(Option<Count>, u64), Stop> {
    let budget = Budget::unlimited().with_steps(allowed);
    match count(problem, &budget) {
        Ok(count) => Ok((Some(count), budget.steps_spent().min(allowed))),
        Err(Stop::Steps) => Ok((None, allowed)),
        Err(stop) => Err(stop),
    }
}

fn main() -> Result<(), Box<dyn Error>> {
    rayon::ThreadPoolBuilder::new().num_threads(1).use_current_thread().build_global()?;
    let paths = std::env::args_os().skip(1).map(PathBuf::from).collect_vec();
    // For each ablation, the ratio of its steps to those of the whole counter on each file.
    let mut ratios = Ablation::ALL.map(|_| Vec::new());
    for path in &paths {
        let source = Source::new(path.display().to_string(), std::fs::read_to_string(path)?);
        let problem = formats::read(&source, &Default::default(), &Budget::unlimited())?.problem;
        let (expected, steps) = measure(&problem, u64::MAX / PATIENCE)?;
        let expected = expected.ok_or("the count did not finish")?.value;
        for (ablation, ratios) in Ablation::ALL.into_iter().zip(&mut ratios) {
            let (found, spent) = ablation.during(|| measure(&problem, PATIENCE * steps))?;
            if found.is_some_and(|found| found.value != expected) {
                return Err(format!(
                    "leaving out {ablation:?} changes the count of {}",
                    path.display()
                )
                .into());
            }
            ratios.push(spent as f64 / steps as f64);
        }
    }
    println!("| without | geometric mean | least | most | on |\n| --- | --: | --: | --: | --- |");
    for (ablation, ratios) in Ablation::ALL.into_iter().zip(ratios) {
        let (least, most) = ratios.iter().minmax().into_option().ok_or("name some files")?;
        let mean = (ratios.iter().map(|ratio| ratio.ln()).sum::<f64>() / paths.len() as f64).exp();
        let worst = paths.iter().zip(&ratios).filter(|(_, ratio)| *ratio == most);
        let worst = worst.filter_map(|(path, _)| path.file_stem()?.to_str()).join(", ");
        let over = if *most >= PATIENCE as f64 { "over " } else { "" };
        println!("| {ablation:?} | {over}{mean:.2} | {least:.2} | {over}{most:.2} | {worst} |");
    }
    Ok(())
}
