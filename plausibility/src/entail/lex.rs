//! Lexicographic inference (Lehmann, 1995), by MaxSAT on one layer after another.

use worlds_base::Stop;

use super::maxsat::cheapest;
use super::query::QuerySolver;
use super::{Answer, Evidence, World};

impl QuerySolver<'_> {
    /// Compares the two sides, given a world of least rank on each, and that those ranks tie.
    pub fn lexicographic(&mut self, verifying: World, falsifying: World) -> Result<Answer, Stop> {
        let rank = self.layers.rank(&verifying);
        let mut sides = [(self.verified, verifying), (self.falsified, falsifying)]
            .map(|(side, world)| (self.within_rank(&[side], rank), world));
        for layer in self.layers.finite[..rank].iter().rev() {
            let mut counts = Vec::new();
            for (assumptions, world) in &mut sides {
                let prices = layer.iter().map(|&c| (c, 1));
                let best = cheapest(&mut self.oracle, prices, assumptions, u64::MAX)?;
                let (count, best) = best.expect("the earlier world meets the assumptions");
                *world = best;
                counts.push(count);
            }
            if counts[0] != counts[1] {
                break;
            }
        }
        let [(_, verifying), (_, falsifying)] = sides;
        let entailed = self.layers.profile(&verifying) < self.layers.profile(&falsifying);
        Ok(Answer::new(entailed, Evidence::Profiles { verifying, falsifying }))
    }
}
