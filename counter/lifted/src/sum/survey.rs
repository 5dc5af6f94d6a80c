//! How a program's nodes will be used, from a few evenly spread terms of each sum (after Knuth's
//! estimate of a search tree).

use dashu::integer::IBig;
use itertools::Itertools;
use smallvec::{SmallVec, smallvec};
use worlds_base::Wide;
use worlds_language::Tolerances;

use super::bounds::{Limits, Overflow, Range, value};
use super::trials::Forecast;
use super::{BoundId, Node, NodeId, Program, Sum, recursion};
use crate::system::Feeder;
use crate::system::machine::Machine;
use crate::system::poly::Poly;

/// A sum draws this many times as many terms as are kept, since the bounds within may rule most out.
pub const SPARE: usize = 4;

/// Values of the variables, and the number of calls that they stand for. A *scout* stands for none:
/// it keeps to the ends of the sums, to show how far keys range.
type Sample = (SmallVec<[i64; 10]>, f64);

/// Averages over the calls of one node.
#[derive(Clone, Default)]
pub struct Usage {
    pub lookups: f64,
    pub calls: f64,
    pub terms: f64,
    /// The bits in a sum's coefficients, and the number of different sizes of its population.
    pub size: f64,
    pub sizes: f64,
    /// The bits in a product's powers of 2, and in its other constant powers.
    pub bits: [f64; 2],
    /// How far these vary within a sum.
    pub spread: [f64; 2],
    /// The exponent of each node that a product raises.
    pub exponents: Vec<f64>,
}

fn log2(base: &IBig) -> f64 {
    Wide::from(base).log10() / std::f64::consts::LOG10_2
}

struct Survey<'a> {
    program: &'a Program,
    limits: Limits,
    samples: Vec<Vec<Sample>>,
    draws: u64,
    /// The most calls of one node to go on with.
    kept: usize,
}

impl Program {
    pub(super) fn survey(
        &self,
        n: usize,
        tolerances: &Tolerances,
        kept: usize,
    ) -> Result<Vec<Usage>, Overflow> {
        let limits = Limits::new(self, n, tolerances)?;
        let mut survey = Survey {
            program: self,
            limits,
            samples: vec![Vec::new(); self.nodes.len()],
            draws: 0,
            kept,
        };
        self.roots.iter().for_each(|&root| {
            survey.samples[root].extend([1.0, 0.0].map(|calls| (smallvec![n as i64], calls)))
        });
        let mut usages: Vec<_> =
            (0..self.nodes.len()).rev().map(|id| survey.visit(id)).try_collect()?;
        usages.reverse();
        Ok(usages)
    }
}

impl Survey<'_> {
    /// The next of a sequence that is spread evenly over [0, 1).
    fn draw(&mut self) -> f64 {
        self.draws += 1;
        (self.draws as f64 * 0.618_033_988_749_895).fract()
    }

    /// At most `most` of `samples`, standing for as many calls.
    fn thin(&mut self, mut samples: Vec<Sample>, most: usize) -> Vec<Sample> {
        let scouts = samples.extract_if(.., |sample| sample.1 == 0.0).collect_vec();
        let total: f64 = samples.iter().map(|sample| sample.1).sum();
        if samples.len() > most {
            let (mut mark, gap) = (self.draw(), total / most as f64);
            samples.retain_mut(|sample| {
                mark += sample.1 / gap;
                sample.1 = mark.floor() * gap;
                mark = mark.fract();
                sample.1 > 0.0
            });
        }
        samples.extend(scouts.first().into_iter().chain(scouts.last()).cloned());
        samples
    }

    fn visit(&mut self, id: NodeId) -> Result<Usage, Overflow> {
        let (mut samples, traits) =
            (std::mem::take(&mut self.samples[id]), &self.program.traits[id]);
        let mut usage =
            Usage { calls: samples.iter().map(|sample| sample.1).sum(), ..Usage::default() };
        if usage.calls == 0.0 {
            return Ok(usage);
        }
        if traits.recurs {
            let keys = samples.iter().map(|sample| traits.keys.at(&sample.0)).collect_vec();
            let different: f64 =
                (0..traits.keys.len()).map(|i| span(keys.iter().map(|key| key[i]))).product();
            (usage.lookups, usage.calls) = (usage.calls, usage.calls.min(different));
            // Each key is worked out once, however often it is asked for.
            if usage.calls < usage.lookups {
                let unlike = samples.iter().cloned().zip(keys).unique_by(|entry| entry.1.clone());
                let unlike = unlike.map(|entry| entry.0.0).collect_vec();
                let each = usage.calls / unlike.len() as f64;
                samples.retain(|sample| sample.1 == 0.0);
                samples.extend(unlike.into_iter().map(|values| (values, each)));
            }
        }
        let mut samples = self.thin(samples, SPARE * self.kept);
        let parts = match &self.program.nodes[id] {
            Node::Falling(..) | Node::Onto(..) => Vec::new(),
            Node::Cases(cases) => cases.clone(),
            Node::Product { bounds, factors, powers } => {
                samples.retain(|sample| self.limits.hold(bounds, &sample.0).unwrap_or(true));
                usage.exponents = vec![0.0; powers.nodes.len()];
                for (values, weight) in &samples {
                    let share = weight / usage.calls;
                    for (mean, bits) in usage.bits.iter_mut().zip(bits(&powers.constants, values)?)
                    {
                        *mean += share * bits.abs();
                    }
                    for (mean, (_, exponent)) in usage.exponents.iter_mut().zip(&powers.nodes) {
                        *mean += share * value(exponent, values)? as f64;
                    }
                }
                factors.iter().copied().chain(powers.nodes.iter().map(|power| power.0)).collect()
            }
            Node::Sum(sum) => {
                samples = self.visit_sum(sum, samples, &mut usage)?;
                sum.yes.nodes.iter().chain(&sum.no.nodes).map(|power| power.0).collect()
            }
            Node::Fed { feeder: Feeder::Roll(roll), body, .. } => {
                let values = |counts: &[i32]| {
                    [samples[0].0[0]].into_iter().chain(counts.iter().map(|&c| c.into())).collect()
                };
                let gap = roll.tallies.len().div_ceil(SPARE * self.kept).max(1);
                let some = roll.tallies.iter().step_by(gap);
                self.samples[*body].extend(some.map(|tally| (values(&tally.0), gap as f64)));
                usage.terms = roll.tallies.len() as f64;
                Vec::new()
            }
            Node::Fed { feeder: Feeder::Machine(machine), bounds, body } => {
                let typical = &samples[samples.len() / 2].0;
                self.visit_machine(id, machine, (bounds, *body), typical, &mut usage)?;
                Vec::new()
            }
        };
        parts.into_iter().for_each(|part| self.samples[part].extend(samples.iter().cloned()));
        Ok(usage)
    }

    /// Returns the samples in which the sum has terms.
    fn visit_sum(
        &mut self,
        sum: &Sum,
        samples: Vec<Sample>,
        usage: &mut Usage,
    ) -> Result<Vec<Sample>, Overflow> {
        let has_terms = |sample: &Sample| {
            self.limits.range(sum, &sample.0).map_or(true, |range| range.low <= range.high)
        };
        let samples = samples.into_iter().filter(has_terms).collect();
        let samples = self.thin(samples, self.kept);
        let (mut kept, mut sizes, draws) =
            (Vec::new(), Vec::new(), (SPARE * self.kept).div_ceil(samples.len().max(1)));
        let variable = sum.variable as usize;
        for (values, weight) in samples {
            let Range { size, low, high, .. } = self.limits.range(sum, &values)?;
            let (width, share) = ((high - low + 1) as f64, weight / usage.calls);
            usage.terms += weight * width;
            let is_plain = sum.yes.constants.is_empty() && sum.no.constants.is_empty();
            let fewer = high.min(size - low) as f64 * (size as f64 + 1.0).log2();
            usage.size +=
                weight * width * if is_plain { fewer.min(size as f64) } else { size as f64 };
            sizes.push(size);
            let at = |k: i64| {
                let mut inner = values.clone();
                inner.resize(inner.len().max(variable + 1), 0);
                inner[variable] = k;
                inner
            };
            for (base, power) in sum.yes.constants.iter().chain(&sum.no.constants) {
                usage.spread[usize::from(*base != IBig::from(2))] +=
                    share * width * *power as f64 * log2(base);
            }
            if let Some(body) = sum.body {
                if let Node::Product { powers, .. } = &self.program.nodes[body] {
                    let ends: Vec<_> = [low, (low + high) / 2, high]
                        .iter()
                        .map(|&k| bits(&powers.constants, &at(k)))
                        .try_collect()?;
                    for (i, spread) in usage.spread.iter_mut().enumerate() {
                        *spread += share
                            * ends
                                .iter()
                                .tuple_windows()
                                .map(|(a, b)| (a[i] - b[i]).abs())
                                .sum::<f64>();
                    }
                }
                let ends = [low, high].map(|k| (at(k), 0.0));
                self.samples[body].extend(ends.into_iter().filter(|_| weight == 0.0));
                let (draws, offset) =
                    (if weight > 0.0 { draws.min(width as usize) } else { 0 }, self.draw());
                let ks =
                    (0..draws).map(|i| low + ((i as f64 + offset) / draws as f64 * width) as i64);
                self.samples[body]
                    .extend(ks.map(|k| (at(k.min(high)), weight * width / draws as f64)));
            }
            kept.push((values, weight));
        }
        usage.size /= usage.terms.max(1e-300);
        usage.sizes = span(sizes.into_iter());
        Ok(kept)
    }

    fn visit_machine(
        &mut self,
        id: NodeId,
        machine: &Machine,
        (bounds, body): (&[BoundId], NodeId),
        values: &[i64],
        usage: &mut Usage,
    ) -> Result<(), Overflow> {
        let sizes: Vec<_> =
            machine.blocks.iter().map(|block| value(&block.0, values)).try_collect()?;
        let caps = recursion::caps(machine, &self.limits, bounds);
        let Forecast { situations, tallies, samples } =
            self.program.trials.forecast(id, machine, &sizes, &caps);
        let total = sizes.iter().sum::<i64>().max(1) as f64;
        (usage.terms, usage.sizes) = (usage.calls * situations, situations / (total * total));
        let heaviest = machine.links.iter().flatten().flatten().map(|links| {
            let idle =
                links.iter().filter(|link| link.gains == [0, 0] || machine.states.len() == 1);
            log2(&idle.map(|link| link.weight.signum() * &link.weight).sum::<IBig>().max(IBig::ONE))
        });
        usage.size = total * (total.log2() + total * heaviest.fold(0.0, f64::max) / 6.0);
        let calls = usage.calls * tallies / samples.len() as f64;
        let sample = |counts: Vec<i64>| ([values[0]].into_iter().chain(counts).collect(), calls);
        self.samples[body].extend(samples.into_iter().map(sample));
        Ok(())
    }
}

/// The number of integers from the least of some to the greatest.
fn span(values: impl Iterator<Item = i64>) -> f64 {
    values.minmax().into_option().map_or(0.0, |(least, most)| (most - least + 1) as f64)
}

/// The bits in the powers of 2, and in the others.
fn bits(powers: &[(IBig, Poly)], values: &[i64]) -> Result<[f64; 2], Overflow> {
    let mut bits = [0.0; 2];
    for (base, exponent) in powers {
        bits[usize::from(*base != IBig::from(2))] += log2(base) * value(exponent, values)? as f64;
    }
    Ok(bits)
}
