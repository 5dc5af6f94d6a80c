//! Instances too large to enumerate, where the cache fills up. Their clauses lie in a narrow band,
//! so a sweep over the variables counts them.

use crate::{Lit, Problem, Var, count};
use dashu::integer::UBig;
use dashu::rational::RBig;
use itertools::Itertools;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use worlds_base::Budget;

use super::counts::search;
use super::seeds;

const BAND: usize = 10;

/// A problem and its count.
fn banded(seed: u64) -> (Problem, RBig) {
    let mut random = ChaCha8Rng::seed_from_u64(seed);
    let mut problem = Problem::new(random.random_range(32..44));
    // By the values of the latest variables, the newest in the lowest bit.
    let mut counts = vec![0u128; 1 << BAND];
    counts[0] = 1;
    for newest in 0..problem.variables() {
        counts = (0..1 << BAND)
            .map(|state| counts[state >> 1] + counts[state >> 1 | 1 << (BAND - 1)])
            .collect();
        for _ in 0..if newest < BAND { 0 } else { random.random_range(1..=3) } {
            let ages =
                [0].into_iter().chain((0..3).map(|_| random.random_range(1..BAND))).collect_vec();
            let clause =
                ages.iter().map(|age| Var::new(newest - age).lit(random.random())).collect_vec();
            for (state, count) in counts.iter_mut().enumerate() {
                let holds = |lit: &Lit| {
                    (state >> (newest - lit.var().index()) & 1 == 1) == lit.is_positive()
                };
                *count *= u128::from(clause.iter().any(holds));
            }
            problem.add_clause(clause);
        }
    }
    (problem, UBig::from(counts.iter().sum::<u128>()).into())
}

#[test]
fn counts_survive_eviction() {
    let mut evicting = 0;
    for seed in seeds(20) {
        let (problem, expected) = banded(seed);
        let (roomy, cramped) = (search(&problem, 1 << 26), search(&problem, 1 << 15));
        assert_eq!((&roomy.0, &cramped.0), (&expected, &expected), "seed {seed}");
        assert_eq!(count(&problem, &Budget::unlimited()).unwrap().value, expected, "seed {seed}");
        evicting += usize::from(cramped.1.hits > 0 && cramped.1.decisions > roomy.1.decisions);
    }
    println!("eviction cost decisions in {evicting} instances");
    assert!(evicting > 0);
}
