//! Bounds that cut a sum short before the counts of its tests are complete.

use std::collections::BTreeSet;
use std::iter::repeat;

use itertools::Itertools;

use super::Bound;
use crate::system::outcomes::Outcomes;
use crate::system::poly::is_count;
use crate::system::{Check, System, Test};

/// What the tests imply before their counts are complete. Those that are complete are left out,
/// unless `all` are wanted.
pub fn relaxations(system: &System, all: bool) -> Vec<Bound> {
    let populations = system.populations.iter().collect_vec();
    let feeding =
        |(index, outcomes): (usize, &Outcomes)| outcomes.symbols().into_iter().zip(repeat(index));
    let feeders = system.populations.keys().enumerate().flat_map(feeding).into_group_map();
    let relax = |test: &Test| {
        let is_inequality = matches!(test.check, Check::NonPositive | Check::Compare { .. });
        let counts: BTreeSet<_> = test.symbols().filter(|&symbol| is_count(symbol)).collect();
        if !is_inequality || counts.is_empty() && !all {
            return None;
        }
        let (mut test, mut slopes) = (test.clone(), Vec::new());
        for (index, &count) in (0..test.arguments.len()).cartesian_product(&counts) {
            let (slope, rest) = test.arguments[index].divide(count);
            slopes.push((index, count, slope.as_constant()?));
            test.arguments[index] = rest;
        }
        let mut slack = Vec::new();
        for &index in
            counts.iter().filter_map(|count| feeders.get(count)).flatten().sorted().dedup()
        {
            let (outcomes, size) = populations[index];
            let gains = outcomes.0.keys().map(|effect| {
                let mut gain = vec![0; test.arguments.len()];
                slopes.iter().for_each(|&(index, count, slope)| {
                    gain[index] += slope * i128::from(effect.on(count))
                });
                gain
            });
            let gains = gains.sorted().dedup().collect_vec();
            if gains.iter().flatten().any(|&gain| gain != 0) {
                slack.push((size.is_closed().then(|| size.clone()), gains));
            }
        }
        Some(Bound { test, variable: None, slack })
    };
    system.tests.iter().filter_map(relax).collect()
}
