//! Evaluates a program at one size.

mod calls;
mod coefficients;
pub mod draw;
mod products;
mod prune;
mod series;
mod spending;

use std::sync::Arc;

use dashu::integer::IBig;
use itertools::Itertools;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use worlds_base::{Budget, Meter};
use worlds_language::Tolerances;

use super::bounds::{SolvedBounds, value};
use super::cache::{Pool, Workspace};
use super::completions::Completions;
use super::incremental::Tallies;
use super::program::{BoundId, Node, NodeId, Program, Raised};
use crate::Failure;
use crate::cells::build::Tabulation;
use crate::cells::poly::Poly;
use crate::number::{Number, Total, surjections};
use crate::tuning::{MAX_VARIABLES, SHARED_STEPS};

pub struct Evaluator<'a, T: Number> {
    program: &'a Program,
    meter: Meter<'a>,
    setting: Option<Tolerances>,
    solved: Arc<SolvedBounds>,
    /// N, and then the variables.
    values: Vec<i64>,
    /// Whether every term is taken without its sign.
    absolute: bool,
    /// The steps that may still go on the bounds that let negligible terms be skipped.
    pub bound_steps: f64,
    spending: FxHashMap<NodeId, spending::Spending>,
    workspace: Workspace<T>,
    pool: Option<Arc<Pool<T>>>,
    runs: FxHashMap<(NodeId, [Vec<i64>; 2]), Tallies<T>>,
    completions: Completions<T>,
    products: products::Products<T>,
    /// The bytes that one cache may take.
    capacity: u64,
    /// The values of recursive calls, and the number of them that are under way.
    recursive_calls: FxHashMap<(usize, SmallVec<[i64; 4]>), T>,
    depth: usize,
}

impl<'a, T: Number> Evaluator<'a, T> {
    pub fn new(program: &'a Program, n: usize, absolute: bool, budget: &'a Budget) -> Self {
        let mut values = vec![0; MAX_VARIABLES];
        values[0] = n as i64;
        // Floating point keeps to one thread, since its rounding would depend on where a sum was
        // divided.
        let helpers = if T::IS_EXACT { rayon::current_num_threads() - 1 } else { 0 };
        let capacity = budget.memory_left() / 4;
        Evaluator {
            program,
            meter: Meter::new(budget),
            setting: None,
            solved: Arc::default(),
            values,
            absolute,
            bound_steps: 0.0,
            spending: FxHashMap::default(),
            workspace: Workspace::new(capacity),
            pool: (helpers > 0).then(|| Arc::new(Pool::new(helpers, capacity))),
            runs: FxHashMap::default(),
            completions: Completions::default(),
            products: Default::default(),
            capacity,
            recursive_calls: FxHashMap::default(),
            depth: 0,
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
        self.solved =
            Arc::new(SolvedBounds::new(self.program, self.values[0] as usize, tolerances)?);
        self.products = Default::default();
        self.workspace.cache.forget_tolerances(self.program);
        if let Some(pool) = &self.pool {
            pool.shared().forget_tolerances(self.program);
            pool.spare()
                .iter_mut()
                .for_each(|workspace| workspace.cache.forget_tolerances(self.program));
        }
        Ok(self.meter.budget().check()?)
    }

    fn node(&mut self, id: NodeId) -> Result<T, Failure> {
        let dependencies = &self.program.dependencies[id];
        if !dependencies.recurs {
            return self.compute(id);
        }
        let key = dependencies.keys.at(&self.values);
        if let Some(known) = self.workspace.cache.get(id, &key) {
            return Ok(known.clone());
        }
        let shared = self.pool.as_ref().and_then(|pool| pool.shared().get(id, &key).cloned());
        let start = self.meter.total();
        let value = shared.map_or_else(|| self.compute(id), Ok)?;
        if let Some(pool) = self.pool.as_ref().filter(|_| self.meter.total() > start + SHARED_STEPS)
        {
            pool.shared().insert(id, key.clone(), value.clone());
        }
        self.workspace.cache.insert(id, key, value.clone());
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
                let outer = self.values[sum.variable.index()];
                let result = self.sum(id, sum);
                self.values[sum.variable.index()] = outer;
                result
            }
            Node::Tabulated { tabulation, bounds, body } => {
                self.tabulated(id, tabulation, bounds, *body)
            }
            Node::Call { function, arguments, .. } => {
                let sizes = arguments.iter().map(|argument| value(argument, &self.values));
                self.call((*function, sizes.try_collect()?))
            }
            Node::Coefficient { rows, arguments } => {
                let arguments = arguments.iter().map(|argument| value(argument, &self.values));
                let arguments: SmallVec<[_; 8]> = arguments.try_collect()?;
                self.coefficient(rows, &arguments)
            }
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
        if !self.solved.hold(bounds, &self.values)? {
            return Ok(T::zero());
        }
        let mut product = T::one();
        for &factor in factors {
            let factor = self.node(factor)?;
            if factor.is_zero() {
                return Ok(factor);
            }
            product = factor.mul(&product);
        }
        for (base, exponent) in &powers.nodes {
            let exponent = value(exponent, &self.values)?;
            if exponent != 0 {
                product = product.mul(&self.node(*base)?.power(exponent));
            }
        }
        for (base, exponent) in &powers.constants {
            product = product.mul(&self.constant(base, value(exponent, &self.values)?));
        }
        Ok(product)
    }

    fn tabulated(
        &mut self,
        id: NodeId,
        tabulation: &Tabulation,
        bounds: &[BoundId],
        body: NodeId,
    ) -> Result<T, Failure> {
        let limits = match tabulation {
            Tabulation::Recursion(it) => {
                [self.solved.floors(it, bounds), self.solved.caps(it, bounds)]
            }
            Tabulation::NameTable(_) => Default::default(),
        };
        let key = (id, limits);
        let tallies = match (self.runs.remove(&key), tabulation) {
            (Some(tallies), _) => tallies,
            (None, Tabulation::Recursion(recursion)) => {
                let sizes = recursion.blocks.iter().map(|block| value(&block.0, &self.values));
                let sizes: Vec<_> = sizes.try_collect()?;
                self.completions.evaluate(
                    recursion,
                    &sizes,
                    &key.1,
                    self.absolute,
                    &mut self.meter,
                )?
            }
            (None, Tabulation::NameTable(name_table)) => {
                let tallies = match &name_table.elevation {
                    Some(class) => {
                        let size = value(&class.size, &self.values)?;
                        class.apply(&name_table.tallies, size, &mut self.meter)?
                    }
                    None => name_table.tallies.clone(),
                };
                let converted = |weight| T::whole(weight).unsigned_if(self.absolute);
                tallies.into_iter().map(|(counts, weight)| (counts, converted(weight))).collect()
            }
        };
        let mut total = Total::default();
        for (counts, weight) in &tallies {
            self.meter.tick(T::STEP + 4 * weight.words() as u64)?;
            self.values[1..]
                .iter_mut()
                .zip(counts)
                .for_each(|(value, &count)| *value = count.into());
            total.add(self.node(body)?.mul(weight));
        }
        if !tabulation.counts().is_empty() {
            self.runs.insert(key, tallies);
        }
        Ok(total.finish())
    }
}
