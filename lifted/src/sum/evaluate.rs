//! Evaluates a program at one size.

use dashu::integer::IBig;
use itertools::Itertools;
use rustc_hash::FxHashMap;
use worlds_base::{Budget, Stop};
use worlds_compiler::Tolerances;

use super::bounds::{Limits, Overflow, Range, value};
use super::forms::Key;
use super::recursion::{self, Tallies};
use super::{BoundId, Node, NodeId, Program, Raised, Sum};
use crate::number::{Number, Total};
use crate::system::poly::{COUNT, Poly};
use crate::system::states::Machine;

/// Why an evaluation has no value.
pub enum Failure {
    Stopped(Stop),
    Overflow,
}

impl From<Stop> for Failure {
    fn from(stop: Stop) -> Self {
        Failure::Stopped(stop)
    }
}

impl From<Overflow> for Failure {
    fn from(_: Overflow) -> Self {
        Failure::Overflow
    }
}

/// Passes work on to a budget in portions.
pub struct Meter<'a> {
    pub budget: &'a Budget,
    pub steps: u64,
}

impl Meter<'_> {
    #[inline]
    pub fn spend(&mut self, steps: u64) -> Result<(), Stop> {
        self.steps += steps;
        if self.steps < 50_000 {
            Ok(())
        } else {
            self.budget.spend(std::mem::take(&mut self.steps))
        }
    }
}

pub struct Evaluator<'a, T: Number> {
    program: &'a Program,
    meter: Meter<'a>,
    setting: Option<Tolerances>,
    limits: Limits,
    /// N, and then the variables.
    values: Vec<i64>,
    /// Whether every term is taken without its sign.
    absolute: bool,
    tables: T::Tables,
    known: Vec<FxHashMap<Key, T>>,
    /// The bytes that `known` may still take.
    room: i64,
    runs: FxHashMap<(NodeId, Vec<i64>), Tallies<T>>,
}

impl<'a, T: Number> Evaluator<'a, T> {
    pub fn new(program: &'a Program, n: usize, absolute: bool, budget: &'a Budget) -> Self {
        let mut values = vec![0; COUNT as usize];
        values[0] = n as i64;
        Evaluator {
            program,
            meter: Meter { budget, steps: 0 },
            setting: None,
            limits: Limits::default(),
            values,
            absolute,
            tables: T::Tables::default(),
            known: vec![FxHashMap::default(); program.nodes.len()],
            room: 0,
            runs: FxHashMap::default(),
        }
    }

    pub fn root(&mut self, tolerances: &Tolerances, root: NodeId) -> Result<T, Failure> {
        if self.setting.as_ref() != Some(tolerances) {
            self.set(tolerances)?;
        }
        self.node(root)
    }

    /// Moves to another setting, and keeps the values that do not depend on it.
    fn set(&mut self, tolerances: &Tolerances) -> Result<(), Failure> {
        self.setting = Some(tolerances.clone());
        self.limits = Limits::new(self.program, self.values[0] as usize, tolerances)?;
        let tables = self.known.iter_mut().zip(&self.program.traits);
        tables
            .filter(|entry| entry.1.uses_tolerance)
            .for_each(|entry| *entry.0 = FxHashMap::default());
        self.room = (self.meter.budget.memory_left() / 4).min(1 << 29) as i64;
        Ok(self.meter.budget.check()?)
    }

    fn node(&mut self, id: NodeId) -> Result<T, Failure> {
        let traits = &self.program.traits[id];
        if !traits.recurs {
            return self.compute(id);
        }
        let key = traits.keys.at(&self.values);
        if let Some(known) = self.known[id].get(&key) {
            return Ok(known.clone());
        }
        let result = self.compute(id)?;
        self.room -= 2 * size_of::<(Key, T)>() as i64 + 8 * result.words() as i64;
        if self.room < 0 {
            let largest = self.known.iter_mut().max_by_key(|table| table.len());
            largest.into_iter().for_each(|table| *table = FxHashMap::default());
            self.room = (self.meter.budget.memory_left() / 8).min(1 << 27) as i64;
        }
        self.known[id].insert(key, result.clone());
        Ok(result)
    }

    fn compute(&mut self, id: NodeId) -> Result<T, Failure> {
        match &self.program.nodes[id] {
            Node::Falling(start, factors) => {
                let start = value(start, &self.values)?;
                let product =
                    (0..*factors as i64).map(|i| IBig::from(start - i)).tree_reduce(|a, b| a * b);
                Ok(T::constant(&product.unwrap_or(IBig::ONE), 1))
            }
            Node::Cases(cases) => {
                let mut total = Total::default();
                for &case in cases {
                    total.add(self.node(case)?);
                }
                Ok(total.finish())
            }
            Node::Product { bounds, factors, powers } => self.product(bounds, factors, powers),
            Node::Sum(sum) => {
                let outer = self.values[sum.variable as usize];
                let result = self.sum(sum);
                self.values[sum.variable as usize] = outer;
                result
            }
            Node::Recursion { machine, bounds, body } => self.recursion(id, machine, bounds, *body),
        }
    }

    fn constant(&self, base: &IBig, exponent: i64) -> T {
        let power = T::constant(base, exponent);
        if self.absolute { power.abs() } else { power }
    }

    fn product(
        &mut self,
        bounds: &[BoundId],
        factors: &[NodeId],
        powers: &Raised<Poly>,
    ) -> Result<T, Failure> {
        if !self.limits.hold(bounds, &self.values)? {
            return Ok(T::zero());
        }
        let mut product = T::one();
        for &factor in factors {
            let factor = self.node(factor)?;
            if factor.is_zero() {
                return Ok(factor);
            }
            product = factor.times(&product);
        }
        for (base, exponent) in &powers.nodes {
            let exponent = value(exponent, &self.values)?;
            if exponent != 0 {
                product = product.times(&self.node(*base)?.power(exponent));
            }
        }
        for (base, exponent) in &powers.constants {
            product = product.times(&self.constant(base, value(exponent, &self.values)?));
        }
        Ok(product)
    }

    /// The product of the nodes of one side of a sum.
    fn side_nodes(&mut self, side: &Raised<i64>) -> Result<T, Failure> {
        side.nodes.iter().try_fold(T::one(), |product, &(node, power)| {
            Ok(product.times(&self.node(node)?.power(power)))
        })
    }

    /// `product` times a side to a power. Constants are raised afresh, which loses no digits.
    fn times_side(&self, mut product: T, side: &Raised<i64>, nodes: &T, exponent: i64) -> T {
        if exponent != 0 {
            if !side.nodes.is_empty() {
                product = product.times(&nodes.power(exponent));
            }
            for (base, power) in &side.constants {
                product = product.times(&self.constant(base, power * exponent));
            }
        }
        product
    }

    fn sum(&mut self, sum: &Sum) -> Result<T, Failure> {
        let Range { size, mut low, mut high, has_gaps } = self.limits.range(sum, &self.values)?;
        if low > high {
            return Ok(T::zero());
        }
        let (yes, no) = (self.side_nodes(&sum.yes)?, self.side_nodes(&sum.no)?);
        high = if yes.is_zero() { high.min(0) } else { high };
        low = if no.is_zero() { low.max(size) } else { low };
        let weigh = |this: &Self, product, yeses, noes| {
            this.times_side(this.times_side(product, &sum.yes, &yes, yeses), &sum.no, &no, noes)
        };
        if sum.body.is_none() && !has_gaps && low < high {
            let weights = [weigh(self, T::one(), 1, 0), weigh(self, T::one(), 0, 1)];
            if let Some((window, [yeses, noes])) =
                T::window(&mut self.tables, size, low..=high, weights, &mut self.meter)?
            {
                return Ok(weigh(self, window, yeses, noes));
            }
        }
        if low > high {
            return Ok(T::zero());
        }
        let is_weighted = low < high && !(sum.yes.is_empty() && sum.no.is_empty());
        let ratio = is_weighted.then(|| weigh(self, T::one(), 1, -1));
        let mut coefficient = T::binomial(&mut self.tables, size, low);
        let mut total = Total::default();
        for k in low..=high {
            self.values[sum.variable as usize] = k;
            let mut words = coefficient.words();
            if !has_gaps || self.limits.hold(&sum.bounds, &self.values)? {
                let term =
                    sum.body.map_or(Ok(T::one()), |body| self.node(body))?.times(&coefficient);
                words += term.words();
                total.add(term);
            }
            self.meter.spend(T::STEP + 4 * words as u64)?;
            if k < high {
                coefficient.scale((size - k) as u64, k as u64 + 1);
                if let Some(ratio) = &ratio {
                    coefficient = coefficient.times(ratio);
                }
            }
        }
        Ok(weigh(self, total.finish(), low, size - low))
    }

    fn recursion(
        &mut self,
        id: NodeId,
        machine: &Machine,
        bounds: &[BoundId],
        body: NodeId,
    ) -> Result<T, Failure> {
        let key = (id, recursion::caps(machine, &self.limits, bounds));
        let tallies = match self.runs.remove(&key) {
            Some(tallies) => tallies,
            None => {
                let sizes: Vec<_> = machine
                    .blocks
                    .iter()
                    .map(|block| value(&block.0, &self.values))
                    .try_collect()?;
                recursion::run(machine, &sizes, &key.1, self.absolute, &mut self.meter)?
            }
        };
        let mut total = Total::default();
        for (counts, weight) in &tallies {
            self.meter.spend(T::STEP + 4 * weight.words() as u64)?;
            self.values[1..]
                .iter_mut()
                .zip(counts)
                .for_each(|(value, &count)| *value = count.into());
            total.add(self.node(body)?.times(weight));
        }
        self.runs.insert(key, tallies);
        Ok(total.finish())
    }
}
