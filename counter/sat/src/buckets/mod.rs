//! Bucket elimination (Dechter, 1999) on decision diagrams, as in ADDMC (Dudek, Phan and Vardi, 2020):
//! dynamic programming from the leaves of a tree decomposition to its root.
//!
//! Each variable in turn is summed out of the product of the factors that mention it. The search
//! meets each assignment to a bag on its own, whereas a diagram shares the work among all those that
//! have the same effect. Hidden variables are quantified away first, while every factor is a BDD.

mod diagrams;
mod node;
mod sift;

use std::cmp::Reverse;

use dashu::integer::IBig;
use itertools::Itertools;
use worlds_base::{Meter, Stop};

use self::diagrams::Diagrams;
use self::diagrams::Operation::{Or, Product, Sum};
use self::node::Diagram;
use crate::lists::Lists;
use crate::literal::places;
use crate::number::WeightedSums;
use crate::tuning::DIAGRAM_DEPTH;
use crate::{Lit, Problem, Var};

/// A function, and the places in the order of elimination of the variables that it may depend on.
#[derive(Clone)]
struct Factor {
    diagram: Diagram,
    scope: Vec<usize>,
}

/// The elimination of one problem, which can be stopped by its budget and resumed.
pub(crate) struct Buckets {
    diagrams: Diagrams,
    /// The variables in the order of their elimination, and how many are gone.
    order: Vec<Var>,
    next: usize,
    /// Both are indexed by variable: its place in `order`, and its level in the diagrams.
    places: Vec<usize>,
    levels: Vec<u32>,
    /// For each place, the clauses whose first variable is there.
    clauses: Lists<usize>,
    /// The same for the factors. Those that have no variable are in an extra bucket at the end.
    buckets: Vec<Vec<Factor>>,
    /// Whether the next bucket has its clauses as a factor.
    is_filled: bool,
    pub(crate) weights: WeightedSums<IBig>,
}

/// The union of some places. It fails if a diagram over them could overflow the stack.
fn scope(places: impl Iterator<Item = usize>) -> Result<Vec<usize>, Stop> {
    let scope = places.sorted().dedup().collect_vec();
    if scope.len() <= DIAGRAM_DEPTH { Ok(scope) } else { Err(Stop::Memory) }
}

impl Buckets {
    /// Starts on a problem that has only clauses, within so many `bytes`. Its hidden variables go in
    /// `order`, and then its shown ones. The diagrams at first test them in the order `tested`.
    pub(crate) fn new(
        problem: &Problem,
        mut order: Vec<Var>,
        tested: &[Var],
        weights: WeightedSums<IBig>,
        bytes: usize,
    ) -> Self {
        order.sort_by_key(|&var| problem.is_shown(var));
        let (levels, places) = (places(tested), places(&order));
        let first = |clause: &[Lit]| clause.iter().map(|lit| places[lit.var().index()]).min();
        let firsts = problem.clauses().map(|clause| first(clause).unwrap_or(order.len()));
        Buckets {
            diagrams: Diagrams::new(bytes),
            levels: levels.into_iter().map(|level| level as u32).collect(),
            clauses: Lists::grouped(order.len() + 1, firsts.zip(0..)),
            buckets: vec![Vec::new(); order.len() + 1],
            order,
            next: 0,
            places,
            is_filled: false,
            weights,
        }
    }

    /// Carries on until the weight of the models is known.
    pub(crate) fn resume(&mut self, problem: &Problem, meter: &mut Meter) -> Result<IBig, Stop> {
        loop {
            if !self.is_filled {
                let own = self.own_factor(problem, meter)?;
                self.buckets[self.next].sort_by_key(|factor| Reverse(factor.scope.len()));
                self.buckets[self.next].push(own);
                self.is_filled = true;
            }
            let factor = self.combine(problem, meter)?;
            let bucket = &mut self.buckets[self.next];
            bucket.truncate(bucket.len().saturating_sub(2));
            if factor.diagram == Diagram::ZERO || bucket.is_empty() && self.next == self.order.len()
            {
                return Ok(self.diagrams.value(factor.diagram).clone());
            } else if bucket.is_empty() {
                let place = factor.scope.first().copied().unwrap_or(self.order.len());
                self.buckets[place].push(factor);
                (self.next, self.is_filled) = (self.next + 1, false);
            } else {
                bucket.push(factor);
            }
            if self.diagrams.has_garbage(self.order.len()) {
                let roots = self.buckets.iter_mut().flatten().map(|factor| &mut factor.diagram);
                self.diagrams.tidy(&mut roots.collect_vec(), &mut self.levels, meter)?;
            }
        }
    }

    /// The clauses of the next bucket, times the weights of its variable.
    fn own_factor(&mut self, problem: &Problem, meter: &mut Meter) -> Result<Factor, Stop> {
        let clauses = self.clauses[self.next].iter().map(|&index| problem.clause(index));
        let scope = scope(clauses.clone().flatten().map(|lit| self.places[lit.var().index()]))?;
        let (mut product, level) = (Diagram::ONE, |var: Var| self.levels[var.index()]);
        for clause in clauses {
            meter.tick(100 * clause.len() as u64)?;
            let mut diagram = Diagram::ZERO;
            for lit in clause.iter().sorted_by_key(|lit| Reverse(level(lit.var()))) {
                let mut branches = [diagram; 2];
                branches[usize::from(lit.is_positive())] = Diagram::ONE;
                diagram = self.diagrams.decision(level(lit.var()), branches);
            }
            product = self.diagrams.apply(Product, product, diagram, meter)?;
        }
        if let Some(&var) = self.order.get(self.next).filter(|&&var| problem.is_shown(var))
            && let [Some(off), Some(on)] =
                [false, true].map(|value| self.weights.of(var.lit(value)))
        {
            let branches = [off, on].map(|weight| self.diagrams.constant(weight.clone()));
            let weight = self.diagrams.decision(level(var), branches);
            product = self.diagrams.apply(Product, product, weight, meter)?;
        }
        Ok(Factor { diagram: product, scope })
    }

    /// The product of the last two factors of the next bucket. If it has no others, its variable is
    /// eliminated.
    fn combine(&mut self, problem: &Problem, meter: &mut Meter) -> Result<Factor, Stop> {
        let bucket = &self.buckets[self.next];
        let last = &bucket[bucket.len().saturating_sub(2)..];
        let mut scope = scope(last.iter().flat_map(|factor| factor.scope.iter().copied()))?;
        let [a, b] = [0, 1].map(|index| last.get(index).map_or(Diagram::ONE, |f| f.diagram));
        meter.tick(200 + 20 * scope.len() as u64)?;
        let Some(&var) = self.order.get(self.next).filter(|_| bucket.len() <= 2) else {
            return Ok(Factor { diagram: self.diagrams.apply(Product, a, b, meter)?, scope });
        };
        scope.retain(|&place| place != self.next);
        let step = (self.levels[var.index()], if problem.is_shown(var) { Sum } else { Or });
        Ok(Factor { diagram: self.diagrams.eliminate(step, a, b, meter)?, scope })
    }
}
