//! At a fixed tolerance, the exact beliefs at growing sizes approach the limit.

use itertools::Itertools;
use worlds_base::Budget;
use worlds_base::number::parse_rational;
use worlds_finite::{Engine, Engines};
use worlds_language::{Theory, Tolerances};
use worlds_method::explanation::Relational;
use worlds_method::{Finding, Remark};
use worlds_testing::seeds;

use crate::generate::Sample;
use crate::{findings, parse, value};

const TAU: &str = "1/10";
/// At multiples of 10, the ends of each stated interval are whole numbers of elements.
const SIZES: [usize; 6] = [10, 20, 40, 80, 160, 320];
/// The steps for all the counts of one knowledge base, and for one that seems to disagree.
const STEPS: [u64; 2] = [100_000_000, 2_000_000_000];
/// A belief that is this near to the limit confirms it.
const NEAR: f64 = 0.02;
/// A slightly larger tolerance, and how far it can move a limit without abolishing or reviving a class.
const WIDER_TAU: &str = "3/20";
const SMOOTH: f64 = 0.15;

/// What the counts say of a limit, from best to worst.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
enum Agreement {
    /// The beliefs at the last size are near it.
    Reached,
    /// They are moving towards it, fast enough to get there.
    Approached,
    /// Too few sizes could be counted.
    Uncounted,
    /// They are elsewhere, but the limit jumps at a slightly larger tolerance. It then rests on a cost
    /// that is too small to show at these sizes.
    Critical,
    Contradicted,
}

/// What the beliefs in one query, at sizes that double, say of its limit.
fn agreement(beliefs: &[f64], limit: f64) -> Agreement {
    let &[.., before, last] = beliefs else { return Agreement::Uncounted };
    let (error, progress) = ((last - limit).abs(), (before - limit).abs() - (last - limit).abs());
    if error <= NEAR {
        Agreement::Reached
    } else if error <= NEAR + 4.0 * progress {
        // An error like 1/√N is 2.4 times the last progress, and one like 1/N is equal to it.
        Agreement::Approached
    } else {
        Agreement::Contradicted
    }
}

/// Counts at growing sizes until every limit is reached or the steps are spent. The result has the worst
/// agreement, and the beliefs by size and query.
fn compare(theory: &Theory, limits: &[Option<f64>], steps: u64) -> (Agreement, Vec<Vec<f64>>) {
    let engines = Engines::new(theory, Engine::Lifted);
    let settings = [Tolerances::uniform(theory, &parse_rational(TAU).unwrap())];
    let budget = Budget::unlimited().with_steps(steps);
    let (mut worst, mut beliefs) = (Agreement::Uncounted, Vec::<Vec<f64>>::new());
    for n in SIZES {
        let Ok(mut points) = engines.estimated_points(n, &settings, &budget) else { break };
        beliefs.extend(points.remove(0).beliefs);
        let each = limits.iter().enumerate().filter_map(|(query, &limit)| {
            Some(agreement(&beliefs.iter().map(|all| all[query]).collect_vec(), limit?))
        });
        worst = match beliefs.is_empty() && n > SIZES[0] {
            true => Agreement::Contradicted,
            false => each.max().unwrap(),
        };
        if worst == Agreement::Reached {
            break;
        }
    }
    (worst, beliefs)
}

fn is_critical(theory: &Theory, limits: &[Option<f64>]) -> bool {
    let wider = findings(theory, Some(WIDER_TAU));
    let mut pairs = wider.iter().map(value).zip(limits).filter_map(|(a, &b)| a.zip(b));
    pairs.any(|((wider, _), limit)| (wider - limit).abs() > SMOOTH)
}

/// What a typical world has, by the method's own account of it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum Feature {
    DenseRelation,
    SparseRelation,
    VanishingClass,
}

fn features(found: &[Finding]) -> Vec<Feature> {
    let remarks = found.iter().flat_map(|finding| finding.notes.iter().chain(&finding.explanation));
    let each = remarks.flat_map(|remark| match remark {
        Remark::Relational(Relational::Vanishes { .. }) => vec![Feature::VanishingClass],
        Remark::Relational(Relational::World(world)) => (world.relations.iter())
            .map(|(_, is_sparse, _)| match is_sparse {
                true => Feature::SparseRelation,
                false => Feature::DenseRelation,
            })
            .collect(),
        _ => Vec::new(),
    });
    each.unique().collect()
}

#[test]
fn exact_beliefs_approach_the_limit() {
    let seeds = seeds(100);
    let total = seeds.end as usize;
    let (mut agreements, mut confirmed, mut faults) = (Vec::new(), Vec::new(), Vec::new());
    for seed in seeds {
        let text = Sample::new(seed).text();
        let theory = parse(&text);
        let found = findings(&theory, Some(TAU));
        let limits = found.iter().map(|finding| Some(value(finding)?.0)).collect_vec();
        if limits.iter().all(Option::is_none) {
            continue;
        }
        let (mut agreement, mut beliefs) = compare(&theory, &limits, STEPS[0]);
        if agreement == Agreement::Contradicted && is_critical(&theory, &limits) {
            agreement = Agreement::Critical;
        } else if agreement == Agreement::Contradicted {
            (agreement, beliefs) = compare(&theory, &limits, STEPS[1]);
        }
        match agreement {
            Agreement::Reached => confirmed.extend(features(&found)),
            Agreement::Contradicted => {
                faults.push(format!(
                    "seed {seed}:\n{text}\nlimits {limits:?}\ncounted {beliefs:.4?}"
                ));
            }
            _ => {}
        }
        agreements.push(agreement);
    }
    let (agreements, confirmed) = (agreements.into_iter().counts(), confirmed.into_iter().counts());
    println!(
        "Of {total} knowledge bases: {agreements:?}. Those that were reached have {confirmed:?}."
    );
    assert!(faults.is_empty(), "{}", faults.join("\n\n"));
    assert!(agreements[&Agreement::Reached] >= total / 2);
    for feature in [Feature::DenseRelation, Feature::SparseRelation, Feature::VanishingClass] {
        assert!(confirmed.get(&feature) >= Some(&(total / 20)), "too few have a {feature:?}");
    }
}
