//! The settings of the tolerances on their way to 0.

use dashu::integer::UBig;
use dashu::rational::RBig;
use itertools::Itertools;
use worlds_language::{Theory, Tolerance, Tolerances};

use crate::Options;

/// At level k the largest free tolerance is 1/(5 * 2^k).
pub fn tau(level: usize) -> f64 {
    0.2 / (1u64 << level) as f64
}

pub struct Paths {
    fixed: Vec<Option<RBig>>,
    /// The power of τ that each tolerance takes: above 1 if it must be far below another.
    powers: Vec<usize>,
    /// The tolerances that are in use and go to 0.
    pub free: Vec<Tolerance>,
    /// The smallest positive fixed tolerance in use, or 1.
    finest_fixed: f64,
}

/// Up to this many free tolerances are each shrunk alone.
const FEW: usize = 6;
/// Higher powers are out of reach anyway.
const MAX_POWER: usize = 8;

impl Paths {
    pub fn new(theory: &Theory, options: &Options) -> Paths {
        let fixed =
            (0..theory.tolerances.len()).map(|i| options.fixed(Some(Tolerance(i)))).collect_vec();
        let formulas = theory.statements.iter().chain(&theory.queries);
        let used = formulas.flat_map(|statement| statement.formula.tolerances()).sorted().dedup();
        let (free, set): (Vec<_>, Vec<_>) =
            used.partition(|tolerance| fixed[tolerance.0].is_none());
        let mut powers = vec![1; fixed.len()];
        for _ in 1..MAX_POWER {
            for (smaller, larger) in theory.priorities.iter().filter(|(_, b)| fixed[b.0].is_none())
            {
                powers[smaller.0] = powers[smaller.0].max(powers[larger.0] + 1).min(MAX_POWER);
            }
        }
        let values = set.iter().flat_map(|t| &fixed[t.0]).map(|tau| tau.to_f64().value());
        let finest_fixed = values.filter(|&tau| tau > 0.0).fold(1.0, f64::min);
        Paths { fixed, powers, free, finest_fixed }
    }

    /// The setting at `level`, with the tolerances of `group` halved `extra` more times.
    pub fn setting(&self, level: usize, group: &[Tolerance], extra: usize) -> Tolerances {
        let value = |(i, fixed): (usize, &Option<RBig>)| {
            let extra = if group.contains(&Tolerance(i)) { extra } else { 0 };
            let below = (UBig::from(5u8) << level).pow(self.powers[i]) << extra;
            fixed.clone().unwrap_or_else(|| RBig::from_parts(1.into(), below))
        };
        Tolerances(self.fixed.iter().enumerate().map(value).collect())
    }

    /// The smallest positive tolerance in use at `level`.
    pub fn finest(&self, level: usize) -> f64 {
        let free = self.free.iter().map(|t| tau(level).powi(self.powers[t.0] as i32));
        free.fold(self.finest_fixed, f64::min)
    }

    /// Groups to shrink ahead of the rest. Any two tolerances are split both ways round.
    pub fn groups(&self) -> Vec<Vec<Tolerance>> {
        match self.free.len() {
            0 | 1 => Vec::new(),
            2..=FEW => self.free.iter().map(|&tolerance| vec![tolerance]).collect(),
            many => {
                let with = |(bit, value)| {
                    let chosen =
                        self.free.iter().enumerate().filter(|(i, _)| i >> bit & 1 == value);
                    chosen.map(|(_, &tolerance)| tolerance).collect()
                };
                (0..=(many - 1).ilog2()).cartesian_product([0, 1]).map(with).collect()
            }
        }
    }
}
