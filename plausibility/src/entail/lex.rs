//! Lexicographic inference, by core-guided MaxSAT on one layer after another.

use varisat::Lit;
use worlds_base::Stop;

use super::oracle::Oracle;
use super::question::Question;
use super::{Answer, Evidence, World};

impl Question<'_> {
    /// Compares the two sides, given a world of least rank on each, and that those ranks tie.
    pub fn lexicographic(&mut self, verifying: World, falsifying: World) -> Result<Answer, Stop> {
        let rank = self.layers.rank(&verifying);
        let mut sides = [(self.verified, verifying), (self.falsified, falsifying)]
            .map(|(side, world)| (self.within_rank(&[side], rank), world));
        for layer in self.layers.finite[..rank].iter().rev() {
            let mut counts = Vec::new();
            for (assumptions, world) in &mut sides {
                *world = fewest(&mut self.oracle, layer, assumptions)?;
                counts.push(layer.iter().filter(|&&c| world.falsifies(c)).count());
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

/// The demand that fewer than some number of `inputs` be true.
struct Bound {
    inputs: Vec<Lit>,
    /// For each prefix of the inputs, whether that number of them are true.
    reached: Vec<Lit>,
}

impl Bound {
    /// That none be true.
    fn new(oracle: &mut Oracle, inputs: Vec<Lit>) -> Bound {
        let mut any = oracle.constant(false);
        let reached = inputs.iter().map(|&input| {
            any = oracle.or([any, input]);
            any
        });
        Bound { reached: reached.collect(), inputs }
    }

    /// Allows one more.
    fn loosen(&mut self, oracle: &mut Oracle) {
        let (mut before, mut more) = (oracle.constant(false), oracle.constant(false));
        for (&input, reached) in self.inputs.iter().zip(&mut self.reached) {
            let step = oracle.and([before, input]);
            more = oracle.or([more, step]);
            before = std::mem::replace(reached, more);
        }
    }

    fn holds(&self) -> Lit {
        !self.reached[self.reached.len() - 1]
    }
}

/// A world that meets `assumptions`, which must have one, and falsifies as little of `layer` as
/// possible. The assumptions then admit exactly such worlds.
///
/// This is the OLL algorithm: each core costs 1, its bounds are loosened, and a new bound says that
/// only one of them may make use of that.
fn fewest(oracle: &mut Oracle, layer: &[usize], assumptions: &mut Vec<Lit>) -> Result<World, Stop> {
    let mut bounds: Vec<Bound> =
        layer.iter().map(|&c| Bound::new(oracle, vec![oracle.falsified[c]])).collect();
    // Cores wait here until no disjoint one is left, which keeps them small.
    let mut cores: Vec<Vec<Bound>> = Vec::new();
    let hard = assumptions.len();
    loop {
        assumptions.truncate(hard);
        assumptions.extend(bounds.iter().map(Bound::holds));
        match oracle.solve(assumptions)? {
            Some(world) if cores.is_empty() => return Ok(world),
            Some(_) => {
                for mut core in cores.drain(..) {
                    let broken = core.iter().map(|bound| !bound.holds()).collect();
                    core.push(Bound::new(oracle, broken));
                    core.iter_mut().for_each(|bound| bound.loosen(oracle));
                    bounds.extend(core);
                }
                bounds.retain(|bound| bound.holds() != oracle.constant(true));
            }
            None => {
                let core = oracle.core();
                let in_core = |bound: &mut Bound| core.binary_search(&bound.holds()).is_ok();
                cores.push(bounds.extract_if(.., in_core).collect());
            }
        }
    }
}
