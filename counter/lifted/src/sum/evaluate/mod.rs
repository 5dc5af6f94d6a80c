//! Evaluates a program at one size.

mod series;

use std::sync::Arc;

use dashu::integer::IBig;
use itertools::Itertools;
use rustc_hash::FxHashMap;
use worlds_base::{Budget, Meter, Stop};
use worlds_language::Tolerances;

use super::bounds::{Limits, Overflow, value};
use super::memory::{Desk, Team};
use super::recursion::{self, Tallies};
use super::{BoundId, Node, NodeId, Program, Raised};
use crate::number::{Number, Total, surjections};
use crate::system::Feeder;
use crate::system::poly::{COUNT, Poly};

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

/// A value that took more steps than this is shared between threads.
const DEAR: u64 = 20_000;

pub struct Evaluator<'a, T: Number> {
    program: &'a Program,
    meter: Meter<'a>,
    setting: Option<Tolerances>,
    limits: Arc<Limits>,
    /// N, and then the variables.
    values: Vec<i64>,
    /// Whether every term is taken without its sign.
    absolute: bool,
    desk: Desk<T>,
    team: Option<Arc<Team<T>>>,
    runs: FxHashMap<(NodeId, Vec<i64>), Tallies<T>>,
}

impl<'a, T: Number> Evaluator<'a, T> {
    pub fn new(program: &'a Program, n: usize, absolute: bool, budget: &'a Budget) -> Self {
        let mut values = vec![0; COUNT as usize];
        values[0] = n as i64;
        // Rounding would depend on where the threads happened to divide a sum.
        let helpers = if T::IS_EXACT { rayon::current_num_threads() - 1 } else { 0 };
        let room = budget.memory_left() / 4;
        Evaluator {
            program,
            meter: Meter::new(budget),
            setting: None,
            limits: Arc::default(),
            values,
            absolute,
            desk: Desk::new(room),
            team: (helpers > 0).then(|| Arc::new(Team::new(helpers, room))),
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
        self.limits = Arc::new(Limits::new(self.program, self.values[0] as usize, tolerances)?);
        self.desk.known.forget_tolerances(self.program);
        if let Some(team) = &self.team {
            team.dear().forget_tolerances(self.program);
            team.idle().iter_mut().for_each(|desk| desk.known.forget_tolerances(self.program));
        }
        Ok(self.meter.budget().check()?)
    }

    fn node(&mut self, id: NodeId) -> Result<T, Failure> {
        let traits = &self.program.traits[id];
        if !traits.recurs {
            return self.compute(id);
        }
        let key = traits.keys.at(&self.values);
        if let Some(known) = self.desk.known.get(id, &key) {
            return Ok(known.clone());
        }
        let shared = self.team.as_ref().and_then(|team| team.dear().get(id, &key).cloned());
        let start = self.meter.total();
        let value = shared.map_or_else(|| self.compute(id), Ok)?;
        if let Some(team) = self.team.as_ref().filter(|_| self.meter.total() > start + DEAR) {
            team.dear().insert(id, key.clone(), value.clone());
        }
        self.desk.known.insert(id, key, value.clone());
        Ok(value)
    }

    fn compute(&mut self, id: NodeId) -> Result<T, Failure> {
        match &self.program.nodes[id] {
            Node::Falling(start, factors) => {
                let start = value(start, &self.values)?;
                let product = (0..value(factors, &self.values)?)
                    .map(|i| IBig::from(start - i))
                    .tree_reduce(|a, b| a * b);
                Ok(T::constant(&product.unwrap_or(IBig::ONE), 1))
            }
            Node::Onto(elements, names) => {
                let maps = surjections(*names, value(elements, &self.values)?, &mut self.meter)?;
                Ok(T::whole(maps))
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
            Node::Fed { feeder, bounds, body } => self.fed(id, feeder, bounds, *body),
        }
    }

    fn constant(&self, base: &IBig, exponent: i64) -> T {
        T::constant(base, exponent).unsigned_if(self.absolute)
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

    fn fed(
        &mut self,
        id: NodeId,
        feeder: &Feeder,
        bounds: &[BoundId],
        body: NodeId,
    ) -> Result<T, Failure> {
        let caps = match feeder {
            Feeder::Machine(machine) => recursion::caps(machine, &self.limits, bounds),
            Feeder::Roll(_) => Vec::new(),
        };
        let key = (id, caps);
        let tallies = match (self.runs.remove(&key), feeder) {
            (Some(tallies), _) => tallies,
            (None, Feeder::Machine(machine)) => {
                let sizes = machine.blocks.iter().map(|block| value(&block.0, &self.values));
                let sizes: Vec<_> = sizes.try_collect()?;
                recursion::run(machine, &sizes, &key.1, self.absolute, &mut self.meter)?
            }
            (None, Feeder::Roll(roll)) => {
                let tallies = roll.tallies.iter();
                tallies
                    .map(|(counts, weight)| {
                        (counts.clone(), T::whole(weight.clone()).unsigned_if(self.absolute))
                    })
                    .collect()
            }
        };
        let mut total = Total::default();
        for (counts, weight) in &tallies {
            self.meter.tick(T::STEP + 4 * weight.words() as u64)?;
            self.values[1..]
                .iter_mut()
                .zip(counts)
                .for_each(|(value, &count)| *value = count.into());
            total.add(self.node(body)?.times(weight));
        }
        if !feeder.counts().is_empty() {
            self.runs.insert(key, tallies);
        }
        Ok(total.finish())
    }
}
