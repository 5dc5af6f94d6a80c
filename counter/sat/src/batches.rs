//! Cutting a very large problem into batches of its components, which are solved one at a time.
//!
//! A portfolio holds several copies of its problem, and rereads them in every round. A batch is small
//! enough to end in the first round, and to stay in the processor's cache.

use itertools::Itertools;
use petgraph::unionfind::UnionFind;
use rayon::prelude::*;
use worlds_base::{Budget, Stop};

use crate::footprint::{Footprint, default_cache_bytes};
use crate::tuning::{BATCH_SIZE, BATCHED_SIZE};
use crate::{Linear, Lit, Problem, Var};

/// Whole components of a problem.
#[derive(Default)]
pub(crate) struct Batch<'a> {
    /// In increasing order. The batch's own problem numbers them from 0.
    pub(crate) vars: Vec<Var>,
    /// The numbers of its clauses in the whole problem.
    clauses: Vec<u32>,
    linears: Vec<&'a Linear>,
}

fn size(problem: &Problem) -> usize {
    problem.variables() + problem.size()
}

/// The batches of a problem, unless it is small or mostly one component.
pub(crate) fn batches<'a>(
    problem: &'a Problem,
    budget: &Budget,
) -> Result<Option<Vec<Batch<'a>>>, Stop> {
    if size(problem) < BATCHED_SIZE {
        return Ok(None);
    }
    Footprint::PROBLEM.reserve(problem.dimensions(), budget)?;
    Ok(cut(problem, BATCH_SIZE))
}

/// For each variable, one variable that stands for its component.
pub(crate) fn components(problem: &Problem) -> Vec<u32> {
    let mut components = UnionFind::<u32>::new(problem.variables());
    let clauses = problem.clauses().flat_map(|clause| clause.iter().copied().tuple_windows());
    let linears = problem.linears().iter().flat_map(|linear| linear.lits().tuple_windows());
    clauses.chain(linears).for_each(|(a, b): (Lit, Lit)| {
        components.union(a.var().index() as u32, b.var().index() as u32);
    });
    components.into_labeling()
}

pub(crate) fn cut(problem: &Problem, target: usize) -> Option<Vec<Batch<'_>>> {
    let roots = components(problem);
    let root = |var: Var| roots[var.index()] as usize;
    let mut sizes = vec![0; roots.len()];
    problem.vars().for_each(|var| sizes[root(var)] += 1);
    for clause in problem.clauses() {
        // An empty clause belongs to no component, and ends the count at once anyway.
        sizes[root(clause.first()?.var())] += clause.len();
    }
    for linear in problem.linears() {
        sizes[root(linear.lits().next()?.var())] += linear.terms().len();
    }
    if 2 * sizes.iter().max()? > size(problem) {
        return None;
    }

    let (mut batches, mut filled) = (Vec::<Batch>::new(), target);
    let mut place = |size: usize| {
        if size > 0 && filled + size > target {
            batches.push(Batch::default());
            filled = 0;
        }
        filled += size;
        batches.len().saturating_sub(1)
    };
    let places = sizes.into_iter().map(&mut place).collect_vec();
    let home = |var: Var| places[root(var)];
    problem.vars().for_each(|var| batches[home(var)].vars.push(var));
    for (clause, number) in problem.clauses().zip(0..) {
        batches[home(clause[0].var())].clauses.push(number);
    }
    for linear in problem.linears() {
        batches[home(linear.lits().next()?.var())].linears.push(linear);
    }
    Some(batches)
}

impl Batch<'_> {
    /// The batch as a problem of its own, with the weights, projection and support of its
    /// variables.
    fn problem(&self, whole: &Problem) -> Problem {
        let rename = |lit: Lit| {
            Var::new(self.vars.partition_point(|&var| var < lit.var())).lit(lit.is_positive())
        };
        let own = |set: &[Var]| {
            self.vars
                .iter()
                .positions(|var| set.binary_search(var).is_ok())
                .map(Var::new)
                .collect_vec()
        };
        let mut problem = Problem::new(self.vars.len());
        for &number in &self.clauses {
            problem.add_clause(whole.clause(number as usize).iter().copied().map(rename));
        }
        self.linears.iter().for_each(|linear| problem.push_linear(linear.renamed(rename)));
        let lits = self.vars.iter().flat_map(|var| [var.positive(), var.negative()]);
        for lit in lits.filter(|&lit| !whole.weight(lit).is_one()) {
            problem.set_weight(rename(lit), whole.weight(lit).clone());
        }
        if let Some(shown) = whole.projection() {
            problem.set_projection(own(shown));
        }
        if let Some(support) = whole.support() {
            problem.set_support(own(support));
        }
        problem
    }
}

/// Solves the batches of `whole` side by side, each within its share of the cache. If `solve` gives
/// `None`, which means that a batch has no model, the result is `None` and the remaining batches
/// are not started.
pub(crate) fn solve_all<T: Send>(
    whole: &Problem,
    batches: &[Batch],
    budget: &Budget,
    solve: impl Fn(&Problem, usize) -> Result<Option<T>, Stop> + Sync,
) -> Result<Option<Vec<T>>, Stop> {
    let cache_bytes = default_cache_bytes(budget) / rayon::current_num_threads();
    let one = |batch: &Batch| solve(&batch.problem(whole), cache_bytes).map_err(Some)?.ok_or(None);
    match batches.par_iter().map(one).collect() {
        Ok(values) => Ok(Some(values)),
        Err(stop) => stop.map_or(Ok(None), Err),
    }
}
