//! Parallel tempering: replicas at falling coldness, of which neighbours trade places.
//!
//! The hottest replica feels neither constraints nor weights, so it forgets where it has been. A state
//! that travels from there to the cold end may arrive in any phase. Even and odd pairs take turns, and
//! the rungs are spaced so that all are refused equally often (Syed, Bouchard-Côté, Deligiannidis and
//! Doucet, 2022).

use itertools::Itertools;

use crate::penalties::Penalties;
use crate::random::Random;
use crate::state::State;
use crate::tuning::{FIRST_RUNGS, MOST_RUNGS, SCANS_TO_SPACE};

/// The replicas, from the coldest. Without tempering there is only one.
pub struct Ladder<'a> {
    pub rungs: Vec<Rung<'a>>,
    /// How often a state has come down from the hot end.
    pub descents: u64,
    scans: usize,
    /// For each pair of neighbours, the sum of its chances of being refused in those scans.
    refusals: Vec<f64>,
}

#[derive(Clone)]
pub struct Rung<'a> {
    pub coldness: f64,
    pub state: State<'a>,
    /// Whether the state has been at the hot end since it was last at the cold one.
    is_fresh: bool,
}

impl<'a> Ladder<'a> {
    /// A ladder with only its cold rung.
    pub fn new(state: State<'a>) -> Self {
        let rungs = vec![Rung { coldness: 1.0, state, is_fresh: false }];
        Ladder { rungs, refusals: Vec::new(), descents: 0, scans: 0 }
    }

    /// Adds the hotter rungs, unless it has them.
    pub fn extend(&mut self) {
        if self.rungs.len() == 1 {
            for index in 1..FIRST_RUNGS {
                let coldness = (1.0 - index as f64 / (FIRST_RUNGS - 1) as f64).powi(2);
                self.rungs.push(Rung { coldness, ..self.rungs[0].clone() });
            }
            (self.refusals, self.scans) = (vec![0.0; FIRST_RUNGS - 1], 0);
        }
    }

    /// Offers every second pair of neighbours a trade.
    pub fn exchange(&mut self, penalties: &Penalties, random: &mut Random) {
        let energies = self.rungs.iter().map(|rung| penalties.energy(&rung.state)).collect_vec();
        for (index, refusals) in self.refusals.iter_mut().enumerate() {
            let [cold, hot] = &mut self.rungs[index..index + 2] else {
                unreachable!("it is a pair")
            };
            let gain = (cold.coldness - hot.coldness) * (energies[index] - energies[index + 1]);
            *refusals += 1.0 - gain.min(0.0).exp();
            if index % 2 == self.scans % 2 && random.accepts(gain) {
                std::mem::swap(&mut cold.state, &mut hot.state);
                std::mem::swap(&mut cold.is_fresh, &mut hot.is_fresh);
            }
        }
        self.scans += 1;
        if let [coldest, .., hottest] = &mut self.rungs[..] {
            self.descents += u64::from(std::mem::take(&mut coldest.is_fresh));
            hottest.is_fresh = true;
        }
    }

    /// Spaces the rungs again, once there have been enough scans to tell how.
    pub fn adapt(&mut self) {
        if self.scans < SCANS_TO_SPACE || self.refusals.is_empty() {
            return;
        }
        // The constant keeps the rungs apart where nothing is refused, and damps the noise.
        let barriers = self.refusals.iter().map(|sum| sum / self.scans as f64 + 0.1).collect_vec();
        let (total, gaps) = (barriers.iter().sum::<f64>(), barriers.len());
        let wanted = (total / 0.55).clamp(2.0, (MOST_RUNGS - 1) as f64);
        let gaps =
            if (wanted / gaps as f64 - 1.0).abs() > 0.25 { wanted.ceil() as usize } else { gaps };
        let (mut index, mut passed) = (0, 0.0);
        let rung = |place: usize| {
            let goal = total * place as f64 / gaps as f64;
            while index + 1 < barriers.len() && passed + barriers[index] < goal {
                (passed, index) = (passed + barriers[index], index + 1);
            }
            let share = if place == gaps { 1.0 } else { (goal - passed) / barriers[index] };
            let [cold, hot] = [index, index + 1].map(|it| self.rungs[it].coldness);
            let source =
                if gaps == barriers.len() { place } else { index + share.round() as usize };
            Rung { coldness: cold + share * (hot - cold), ..self.rungs[source].clone() }
        };
        self.rungs = (0..=gaps).map(rung).collect();
        (self.refusals, self.scans) = (vec![0.0; gaps], self.scans % 2);
    }
}
