//! What evaluating a program will take, from a few evenly spread terms of each sum (after Knuth's
//! estimate of a search tree). It does no long arithmetic, and is deterministic.

use dashu::integer::IBig;
use itertools::Itertools;
use rustc_hash::FxHashMap;
use smallvec::{SmallVec, smallvec};
use worlds_base::Wide;
use worlds_compiler::Tolerances;

use super::bounds::{Limits, Overflow, Range, value};
use super::trials::Forecast;
use super::{BoundId, Node, NodeId, Program, Sum, recursion};
use crate::number::{self, Number};
use crate::system::Feeder;
use crate::system::machine::Machine;
use crate::system::poly::Poly;

/// The calls of one node that are looked at, at the least and at the most.
const SAMPLES: [usize; 2] = [16, 1000];
/// A sum draws this many times as many terms as are kept, since the bounds within may rule most out.
const SPARE: usize = 4;
/// A closer look may take this share of the time that the first one foresaw.
const CLOSER_LOOK: f64 = 0.004;

#[derive(Clone, Copy, Debug, Default)]
pub struct Cost {
    /// The terms of all sums.
    pub terms: f64,
    /// Nanoseconds, in floating point.
    pub float: f64,
    /// Nanoseconds, in exact arithmetic.
    pub exact: f64,
    /// The bytes that exact arithmetic cannot do without.
    pub bytes: f64,
}

impl Cost {
    pub const INFINITE: Cost =
        Cost { terms: f64::INFINITY, float: f64::INFINITY, exact: f64::INFINITY, bytes: 0.0 };
}

/// Values of the variables, and the number of calls that they stand for.
type Sample = (SmallVec<[i64; 10]>, f64);

/// Averages over the calls of one node.
#[derive(Clone, Default)]
struct Usage {
    lookups: f64,
    calls: f64,
    terms: f64,
    /// The bits in a sum's coefficients, and the number of different sizes of its population.
    size: f64,
    sizes: f64,
    /// The bits in a product's powers of 2, and in its other constant powers.
    bits: [f64; 2],
    /// How far these vary within a sum.
    spread: [f64; 2],
    /// The exponent of each node that a product raises.
    exponents: Vec<f64>,
}

fn log2(base: &IBig) -> f64 {
    Wide::from(base).log10() / std::f64::consts::LOG10_2
}

/// Nanoseconds for a product of numbers with so many bits.
fn multiplication(a: f64, b: f64) -> f64 {
    number::multiplication(a / 64.0, b / 64.0)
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
    pub fn cost(&self, n: usize, tolerances: &Tolerances) -> Cost {
        let look = |kept| {
            let usages = self.survey(n, tolerances, kept);
            usages.map_or(Cost::INFINITE, |usages| self.price(n, &usages))
        };
        let first = look(SAMPLES[0]);
        let kept = CLOSER_LOOK * first.exact.min(4.0 * first.float)
            / (100 * SPARE * self.nodes.len()) as f64;
        if kept < 2.0 * SAMPLES[0] as f64 { first } else { look(SAMPLES[1].min(kept as usize)) }
    }

    fn survey(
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
        self.roots.iter().for_each(|&root| survey.samples[root].push((smallvec![n as i64], 1.0)));
        let mut usages: Vec<_> =
            (0..self.nodes.len()).rev().map(|id| survey.visit(id)).try_collect()?;
        usages.reverse();
        Ok(usages)
    }

    fn price(&self, n: usize, usages: &[Usage]) -> Cost {
        let (mut cost, mut windows) = (Cost::default(), FxHashMap::default());
        // The bits of each value that are written out, and those of all of it.
        let (mut written, mut whole) = (Vec::<f64>::new(), Vec::<f64>::new());
        for (node, usage) in self.nodes.iter().zip(usages) {
            let Usage { calls, terms, size, spread, .. } = *usage;
            let (mut float, mut exact) = (30.0 * usage.lookups, 60.0 * usage.lookups);
            let (short, long) = match node {
                Node::Falling(_, factors) => {
                    (factors.as_constant().unwrap_or(8) as f64 * (n as f64).log2(), 0.0)
                }
                Node::Onto(_, names) => {
                    let bits = *names as f64 * (n as f64).log2();
                    let work =
                        calls * (n.min(*names) as f64) * (200.0 + multiplication(bits, bits) / 2.0);
                    (float, exact) = (float + work, exact + work);
                    (bits, 0.0)
                }
                Node::Cases(cases) => {
                    let most =
                        |bits: &[f64]| cases.iter().map(|&case| bits[case]).fold(0.0, f64::max);
                    exact += calls * cases.len() as f64 * (50.0 + most(&whole) / 30.0);
                    (most(&written), most(&whole))
                }
                Node::Product { factors, powers, .. } => {
                    let mut short = 0.0;
                    for &factor in factors {
                        exact += calls * (40.0 + multiplication(short, written[factor]));
                        short += written[factor];
                    }
                    let raised = powers.nodes.iter().zip(&usage.exponents);
                    let raised: f64 =
                        raised.map(|(power, exponent)| written[power.0] * exponent).sum();
                    let count = (powers.nodes.len() + powers.constants.len()) as f64;
                    float += calls * (10.0 + 60.0 * count);
                    exact += calls * (50.0 * count + multiplication(raised, raised) / 4.0);
                    let inner: f64 = factors.iter().map(|&factor| whole[factor]).sum();
                    (short + raised, inner + raised + usage.bits[0] + usage.bits[1])
                }
                Node::Sum(sum @ Sum { body, yes, no, .. }) => {
                    let width = terms / calls.max(1e-300);
                    let nodes: f64 = yes
                        .nodes
                        .iter()
                        .chain(&no.nodes)
                        .map(|&(node, power)| written[node] * power as f64)
                        .sum();
                    let (inner, inner_whole) =
                        body.map_or((0.0, 0.0), |body| (written[body], whole[body]));
                    let uneven = spread[1] + nodes * width;
                    float += 80.0 * calls;
                    exact += 150.0 * calls;
                    if sum.is_window() {
                        // Nodes with the same weights find many of their windows already made.
                        let sharing = windows.entry((yes, no)).or_insert(0.0);
                        *sharing += f64::from(u8::from(calls > 0.0));
                        let fresh = calls.min(usage.sizes) / f64::max(*sharing, 1.0);
                        float += 3.0
                            * calls
                            * width.min(4.0 * size.sqrt()).min(if calls > fresh {
                                30.0
                            } else {
                                f64::MAX
                            });
                        let step = 30.0 + (size / 40.0).min(size.sqrt());
                        let moves = width.min(4.0 * usage.sizes / fresh.max(1.0) + 12.0);
                        let moves = if fresh > 4.0 { moves } else { width };
                        exact += (fresh * moves + calls.min(fresh * width.sqrt()) * width.min(4.0))
                            * step;
                    } else {
                        float += 25.0 * terms;
                        let stride = width.clamp(
                            1.0,
                            number::stride(size as usize / 100, inner as usize / 64) as f64,
                        );
                        exact += terms * (130.0 + size / 60.0 + inner / 15.0);
                        exact += terms / stride * multiplication(size, inner + 24.0 * stride);
                        exact += calls
                            * (width + 1.0).log2()
                            * (spread[0] / 40.0 + multiplication(uneven, uneven + inner) / 4.0);
                    }
                    (
                        size + inner + spread[0] + uneven + nodes * size / 2.0,
                        size + inner_whole + nodes * size,
                    )
                }
                Node::Fed { body, .. } => {
                    float += terms * (recursion::SITUATION + Wide::STEP) as f64;
                    exact += terms * (300.0 + size / 15.0);
                    cost.bytes = cost.bytes.max(usage.sizes * 100.0);
                    (size + written[*body], size + whole[*body])
                }
            };
            written.push(short);
            whole.push(long.max(short));
            cost.terms += terms;
            cost.float += float;
            cost.exact += exact;
        }
        for &root in &self.roots {
            cost.exact += whole[root] / 10.0;
            cost.bytes = cost.bytes.max(whole[root] / 2.0);
        }
        let setup = 1500.0 * (self.nodes.len() + self.bounds.len()) as f64;
        Cost { float: cost.float + setup, exact: cost.exact + setup, ..cost }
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
        samples
    }

    fn visit(&mut self, id: NodeId) -> Result<Usage, Overflow> {
        let (mut samples, traits) =
            (std::mem::take(&mut self.samples[id]), &self.program.traits[id]);
        let mut usage =
            Usage { calls: samples.iter().map(|sample| sample.1).sum(), ..Usage::default() };
        if samples.is_empty() {
            return Ok(usage);
        }
        if traits.recurs {
            let keys = samples.iter().map(|sample| traits.keys.at(&sample.0)).collect_vec();
            let different: f64 =
                (0..traits.keys.len()).map(|i| span(keys.iter().map(|key| key[i]))).product();
            (usage.lookups, usage.calls) = (usage.calls, usage.calls.min(different));
            samples.iter_mut().for_each(|sample| sample.1 *= usage.calls / usage.lookups);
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
                self.samples[*body]
                    .extend(roll.tallies.iter().map(|tally| (values(&tally.0), 1.0)));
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
                let (draws, offset) = (draws.min(width as usize), self.draw());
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
