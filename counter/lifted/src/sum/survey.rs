//! Predicts how often a program's nodes will be evaluated, from a few evenly spread terms of each
//! sum. This is Knuth's estimate of the size of a search tree (1975).

use dashu::integer::IBig;
use itertools::Itertools;
use smallvec::{SmallVec, smallvec};
use worlds_base::Wide;
use worlds_language::Tolerances;

use super::bounds::{Range, SolvedBounds, value};
use super::forecast::Forecast;
use super::program::{BoundId, Function, Node, NodeId, Program, Sum};
use crate::Failure;
use crate::cells::build::Tabulation;
use crate::cells::elevation::Elevation;
use crate::cells::poly::Poly;
use crate::cells::recursion::Recursion;
use crate::cells::system::RowPolynomial;
use crate::tuning::OVERSAMPLING;

/// Values of the variables, and the number of calls that they stand for. A *scout* stands for no
/// call: it keeps to the ends of the sums, to show how far the keys of the caches range.
type SampledCall = (SmallVec<[i64; 10]>, f64);

/// Averages over the calls of one node.
#[derive(Clone, Default)]
pub struct Usage {
    pub lookups: f64,
    pub calls: f64,
    pub terms: f64,
    /// The bits in a sum's coefficients, and the number of different sizes of its class.
    pub size: f64,
    pub sizes: f64,
    /// The bits in a product's powers of 2, and in its other constant powers.
    pub bits: [f64; 2],
    /// How far these vary within a sum.
    pub spread: [f64; 2],
    /// The exponent of each node that a product raises.
    pub exponents: Vec<f64>,
    /// The rows in a product of row polynomials, and the terms of one.
    pub rows: [f64; 2],
}

fn log2(base: &IBig) -> f64 {
    Wide::from(base).log10() / std::f64::consts::LOG10_2
}

struct CostSurvey<'a> {
    program: &'a Program,
    solved: SolvedBounds,
    samples: Vec<Vec<SampledCall>>,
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
    ) -> Result<Vec<Usage>, Failure> {
        let solved = SolvedBounds::new(self, n, tolerances)?;
        let mut survey = CostSurvey {
            program: self,
            solved,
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

impl CostSurvey<'_> {
    /// The next of a sequence that is spread evenly over [0, 1).
    fn draw(&mut self) -> f64 {
        self.draws += 1;
        (self.draws as f64 * 0.618_033_988_749_895).fract()
    }

    /// At most `most` of `samples`, standing for as many calls.
    fn thin(&mut self, mut samples: Vec<SampledCall>, most: usize) -> Vec<SampledCall> {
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

    fn visit(&mut self, id: NodeId) -> Result<Usage, Failure> {
        let (mut samples, dependencies) =
            (std::mem::take(&mut self.samples[id]), &self.program.dependencies[id]);
        let mut usage =
            Usage { calls: samples.iter().map(|sample| sample.1).sum(), ..Usage::default() };
        if usage.calls == 0.0 {
            return Ok(usage);
        }
        if dependencies.recurs {
            let keys = samples.iter().map(|sample| dependencies.keys.at(&sample.0)).collect_vec();
            let different: f64 =
                (0..dependencies.keys.len()).map(|i| span(keys.iter().map(|key| key[i]))).product();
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
        let mut samples = self.thin(samples, OVERSAMPLING * self.kept);
        let parts = match &self.program.nodes[id] {
            Node::Falling(..) | Node::Onto(..) => Vec::new(),
            Node::Cases(cases) => cases.clone(),
            Node::Product { bounds, factors, powers } => {
                samples.retain(|sample| self.solved.hold(bounds, &sample.0).unwrap_or(true));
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
            Node::Call { function, arguments, .. } => {
                let function = self.program.functions[function];
                self.visit_call(id, function, arguments, &samples, &mut usage)?;
                Vec::new()
            }
            Node::Coefficient { rows, arguments } => {
                self.visit_coefficient(rows, arguments, &samples, &mut usage)?;
                Vec::new()
            }
            Node::Tabulated { tabulation: Tabulation::NameTable(name_table), body, .. } => {
                let (tallies, outer) = (&name_table.tallies, &samples[0].0);
                let gap = tallies.len().div_ceil(OVERSAMPLING * self.kept).max(1);
                let entries = match name_table.elevation {
                    Some(_) => Elevation::entries(tallies),
                    None => tallies.len(),
                };
                let calls = gap as f64 * entries as f64 / tallies.len() as f64;
                for ((counts, _), seed) in tallies.iter().step_by(gap).zip(0..) {
                    let mut counts = counts.clone();
                    if let Some(class) = &name_table.elevation {
                        class.example(tallies, value(&class.size, outer)?, &mut counts, seed);
                    }
                    let values = [outer[0]].into_iter().chain(counts.into_iter().map(i64::from));
                    self.samples[*body].push((values.collect(), calls));
                }
                usage.terms = tallies.len() as f64;
                Vec::new()
            }
            Node::Tabulated { tabulation: Tabulation::Recursion(recursion), bounds, body } => {
                let typical = &samples[samples.len() / 2].0;
                self.visit_recursion(id, recursion, (bounds, *body), typical, &mut usage)?;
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
        samples: Vec<SampledCall>,
        usage: &mut Usage,
    ) -> Result<Vec<SampledCall>, Failure> {
        let has_terms = |sample: &SampledCall| {
            self.solved.range(sum, &sample.0).map_or(true, |range| range.low <= range.high)
        };
        let samples = samples.into_iter().filter(has_terms).collect();
        let samples = self.thin(samples, self.kept);
        let (mut kept, mut sizes, draws) =
            (Vec::new(), Vec::new(), (OVERSAMPLING * self.kept).div_ceil(samples.len().max(1)));
        let variable = sum.variable.index();
        for (values, weight) in samples {
            let Range { size, low, high, .. } = self.solved.range(sum, &values)?;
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

    /// A call from outside a recursion stands for all its calls with smaller arguments, which is the
    /// most that there can be. So those from inside need not be followed.
    fn visit_call(
        &mut self,
        id: NodeId,
        Function { body, is_recursive }: Function,
        arguments: &[Poly],
        samples: &[SampledCall],
        usage: &mut Usage,
    ) -> Result<(), Failure> {
        let draws = (OVERSAMPLING * self.kept).div_ceil(samples.len().max(1));
        for (values, weight) in samples {
            let sizes = arguments.iter().map(|argument| value(argument, values));
            let inner: SmallVec<[_; 10]> =
                [Ok(values[0])].into_iter().chain(sizes).try_collect()?;
            let total = inner[1..].iter().sum::<i64>().max(1) as f64;
            usage.size = usage.size.max(total * total.log2());
            if body > id {
                continue;
            }
            let smaller: f64 = inner[1..].iter().map(|&size| (size + 1) as f64).product();
            for _ in (0..draws).filter(|_| is_recursive) {
                let mut less = inner.clone();
                less[1..].iter_mut().for_each(|size| *size = (*size as f64 * self.draw()) as i64);
                self.samples[body].push((less, weight * smaller / draws as f64));
            }
            self.samples[body].push((inner, *weight));
        }
        Ok(())
    }

    /// Its terms are the coefficients of all the products that it expands, and its sizes those of one.
    fn visit_coefficient(
        &mut self,
        rows: &[RowPolynomial<NodeId>],
        arguments: &[Poly],
        samples: &[SampledCall],
        usage: &mut Usage,
    ) -> Result<(), Failure> {
        let at = |polys: &[Poly], values: &[i64]| -> Result<Vec<_>, _> {
            polys.iter().map(|poly| value(poly, values)).collect()
        };
        let all: Vec<_> = samples.iter().map(|sample| at(arguments, &sample.0)).try_collect()?;
        let (degrees, first_row) = (rows[0].most.len(), arguments.len() - rows.len());
        // The number of rows of the last kind follows from the others.
        let spans = (degrees..arguments.len() - 1).map(|i| span(all.iter().map(|it| it[i])));
        let products = spans.product::<f64>().min(usage.calls);
        for ((values, weight), own) in samples.iter().zip(&all) {
            let inner: SmallVec<_> = values[..1].iter().chain(&own[..first_row]).copied().collect();
            let (share, mut bases) = (weight / usage.calls, vec![1.0; degrees]);
            for (row, &members) in rows.iter().zip(&own[first_row..]).filter(|it| *it.1 > 0) {
                let most = at(&row.most, &inner)?;
                let terms: f64 = most.iter().map(|&most| (most + 1) as f64).product();
                let mut middle = inner.clone();
                for (index, most) in most.into_iter().enumerate() {
                    bases[index] += members as f64 * most as f64;
                    usage.size += share * members as f64 * most as f64;
                    middle[index + 1] = most / 2;
                }
                self.samples[row.coefficient].push((middle, share * products * terms));
                usage.rows = [usage.rows[0] + share * members as f64, usage.rows[1].max(terms)];
            }
            let length = own.iter().zip(bases).fold(0.0, |all, (&it, base)| all * base + it as f64);
            usage.sizes += share * (length + 1.0);
        }
        usage.terms = products * usage.sizes;
        Ok(())
    }

    fn visit_recursion(
        &mut self,
        id: NodeId,
        recursion: &Recursion,
        (bounds, body): (&[BoundId], NodeId),
        values: &[i64],
        usage: &mut Usage,
    ) -> Result<(), Failure> {
        let sizes: Vec<_> =
            recursion.blocks.iter().map(|block| value(&block.0, values)).try_collect()?;
        let limits = [self.solved.floors(recursion, bounds), self.solved.caps(recursion, bounds)];
        let Forecast { configurations, tallies, samples } =
            self.program.trials.forecast(id, recursion, &sizes, &limits);
        let total = sizes.iter().sum::<i64>().max(1) as f64;
        (usage.terms, usage.sizes) =
            (usage.calls * configurations, configurations / (total * total));
        let heaviest = recursion.two_tables.iter().flatten().flatten().map(|two_tables| {
            let neutral = two_tables
                .iter()
                .filter(|table| table.gains == [0, 0] || recursion.states.len() == 1);
            log2(
                &neutral
                    .map(|table| table.weight.signum() * &table.weight)
                    .sum::<IBig>()
                    .max(IBig::ONE),
            )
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
fn bits(powers: &[(IBig, Poly)], values: &[i64]) -> Result<[f64; 2], Failure> {
    let mut bits = [0.0; 2];
    for (base, exponent) in powers {
        bits[usize::from(*base != IBig::from(2))] += log2(base) * value(exponent, values)? as f64;
    }
    Ok(bits)
}
