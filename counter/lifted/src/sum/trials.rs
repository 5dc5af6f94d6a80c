//! What a machine will take: it is run on ever larger domains, and the last two are extrapolated.

use std::sync::{Arc, Mutex, PoisonError};

use itertools::Itertools;
use rustc_hash::FxHashMap;
use worlds_base::{Budget, Meter, Wide};

use super::{NodeId, recursion};
use crate::number::Number;
use crate::system::machine::Machine;

/// The steps after which trial runs give way to extrapolation.
const TRIAL_STEPS: u64 = 400_000;

pub struct Forecast {
    pub situations: f64,
    /// The number of different values of the counts, and some of them.
    pub tallies: f64,
    pub samples: Vec<Vec<i64>>,
}

/// The steps that a run took and, if it finished, the values of the counts.
type Trial = (u64, Option<Arc<[Vec<i32>]>>);

/// A node, with the sizes of its blocks and the caps of its counts.
type Question = (NodeId, [Vec<i64>; 2]);

/// The runs so far. Large domains all shrink to the same few.
#[derive(Clone, Debug, Default)]
pub struct Trials(Arc<Mutex<FxHashMap<Question, Trial>>>);

impl Trials {
    fn run(&self, id: NodeId, machine: &Machine, sizes: Vec<i64>, caps: Vec<i64>) -> Trial {
        let mut known = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let trial = known.entry((id, [sizes, caps])).or_insert_with_key(|(_, [sizes, caps])| {
            let budget = Budget::unlimited().with_steps(8 * TRIAL_STEPS);
            let mut meter = Meter::new(&budget);
            let tallies = recursion::run::<Wide>(machine, sizes, caps, true, &mut meter).ok();
            (meter.total(), tallies.map(|all| all.into_iter().map(|tally| tally.0).collect()))
        });
        trial.clone()
    }

    pub fn forecast(&self, id: NodeId, machine: &Machine, sizes: &[i64], caps: &[i64]) -> Forecast {
        let total = sizes.iter().sum::<i64>().max(1);
        // The elements, situations and tallies of the last two runs.
        let mut runs = [[0.5, 1.0, 1.0]; 2];
        let (mut elements, mut tallies) = (total.min(2), Arc::default());
        loop {
            let shrink =
                |amount: i64| (amount as f64 * elements as f64 / total as f64).ceil() as i64;
            // Rounding the running totals keeps the sum right.
            let ends = sizes.iter().scan(0, |end, size| {
                *end += size;
                Some(shrink(*end))
            });
            let small = [0].into_iter().chain(ends).tuple_windows().map(|(start, end)| end - start);
            let cap = |&cap: &i64| if cap == i64::MAX { cap } else { shrink(cap).max(cap.min(2)) };
            let (steps, found) =
                self.run(id, machine, small.collect(), caps.iter().map(cap).collect());
            tallies = found.unwrap_or(tallies);
            let situations = steps / (recursion::SITUATION + Wide::STEP);
            runs = [
                runs[1],
                [elements as u64, situations, tallies.len() as u64].map(|x| x.max(1) as f64),
            ];
            if elements == total || steps > TRIAL_STEPS {
                break;
            }
            elements = total.min(elements + 2 * (elements + 4).div_euclid(6));
        }
        let ([before, last], scale) = (runs, total as f64 / runs[1][0]);
        let reach = scale.ln() / (last[0] / before[0]).ln();
        let [situations, all] =
            [1, 2].map(|i| last[i] * (last[i] / before[i]).max(1.0).powf(reach));
        let scaled =
            |counts: &Vec<i32>| counts.iter().map(|&c| (f64::from(c) * scale) as i64).collect();
        Forecast { situations, tallies: all, samples: tallies.iter().map(scaled).collect() }
    }
}
