//! Tree decompositions of a problem, and the orders of branching that they give.

mod layout;

use std::time::{Duration, Instant};

use goatd::elimination::{Order, Prepared, RunConfig, RunOutcome};
use goatd::{Graph, TreeDecomposition, meter};
use itertools::Itertools;
use worlds_base::{Budget, Stop};

pub(crate) use self::layout::Layout;
use self::layout::cost;
use crate::footprint::{Dimensions, Footprint};
use crate::{Lit, Problem};

/// Bounds on the time of one elimination, by goatd's repeatable clock. After the first it takes
/// short cuts, and after twice that it puts what is left in one bag.
const LEAST_TIME: Duration = Duration::from_millis(60);
const TIME_PER_EDGE: Duration = Duration::from_nanos(300);

/// A way to order the branching. Which is best differs from problem to problem by large factors.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Recipe {
    /// Eliminate the variable that adds the fewest edges.
    MinFill,
    /// Bisect the graph again and again.
    Dissection,
    /// As `MinFill`, but a long constraint is a vertex of its own and not a clique.
    Incidence,
    /// Heed only occurrences and conflicts.
    Dynamic,
    /// As `Dynamic`, within the clauses that have the fewest literals left. Where a clause lists the
    /// values of an unknown, that is the unknown with the fewest values.
    FailFirst,
    /// Follow the problem's numbering, which is often the order in which a circuit computes.
    Natural,
    /// Follow it backwards.
    Reverse,
    /// As `Dissection`, on the graph of `Incidence`.
    IncidenceDissection,
}

impl Recipe {
    /// Whether it decomposes the primal graph, and so bounds the search by its width.
    pub(crate) fn is_primal(self) -> bool {
        matches!(self, Recipe::MinFill | Recipe::Dissection)
    }

    /// The best layout found in about `steps`, after at least one try.
    pub(crate) fn layout(
        self,
        problem: &Problem,
        seed: u64,
        steps: u64,
        budget: &Budget,
    ) -> Result<Layout, Stop> {
        let (order, max_clique) = match self {
            Recipe::MinFill => (Order::MinFill, largest_clique(problem)),
            Recipe::Dissection => (Order::NestedDissection, largest_clique(problem)),
            Recipe::Incidence => (Order::MinFill, 3),
            Recipe::IncidenceDissection => (Order::NestedDissection, 3),
            Recipe::Dynamic => return Ok(Layout::flat(problem.variables())),
            Recipe::FailFirst => {
                return Ok(Layout { fails_first: true, ..Layout::flat(problem.variables()) });
            }
            Recipe::Natural => return Ok(Layout::fixed(problem.vars())),
            Recipe::Reverse => return Ok(Layout::fixed(problem.vars().rev())),
        };
        if sizes(problem).all(|size| size < 2) {
            return Ok(Layout::fixed(problem.vars()));
        }
        let edges = sizes(problem).map(|size| if size <= max_clique { pairs(size) } else { size });
        let (variables, literals) = (problem.variables(), edges.sum());
        let size = Dimensions { variables, literals, ..Dimensions::default() };
        Footprint::DECOMPOSITION.reserve(size, budget)?;
        let graph = graph(problem, max_clique);
        let time = Some(LEAST_TIME.max(TIME_PER_EDGE * graph.edges().len() as u32));
        let config = RunConfig::default().with_budgets(time, None);
        let _clock = meter::arm(Instant::now());
        let effort = budget.with_steps(u64::MAX);
        let mut charged = meter::units_spent();
        let mut prepared = Prepared::new(&graph, time).expect("the time is valid");
        let mut best: Option<TreeDecomposition> = None;
        for seed in seed << 32.. {
            if let Ok(RunOutcome::Completed(tree) | RunOutcome::CompletedAtDeadline(_, tree)) =
                prepared.run(order, seed, config)
                && best.as_ref().is_none_or(|best| cost(&tree) < cost(best))
            {
                best = Some(tree);
            }
            let before = std::mem::replace(&mut charged, meter::units_spent());
            effort.spend(2 * (charged - before) + 300 * u64::from(graph.num_vertices() + 10))?;
            if effort.steps_spent() >= steps || graph.edges().len() < 50 {
                break;
            }
        }
        Ok(best.map_or_else(
            || Layout::flat(problem.variables()),
            |tree| Layout::new(&tree, problem.variables()),
        ))
    }
}

/// How many variables each constraint has.
fn sizes(problem: &Problem) -> impl Iterator<Item = usize> {
    problem.clauses().map(<[Lit]>::len).chain(problem.linears().iter().map(|l| l.terms().len()))
}

fn pairs(size: usize) -> usize {
    size * size.saturating_sub(1) / 2
}

/// The size up to which constraints can be cliques while the graph stays near linear in size.
fn largest_clique(problem: &Problem) -> usize {
    let edges = |limit| sizes(problem).filter(|&size| size <= limit).map(pairs).sum::<usize>();
    [256, 64]
        .into_iter()
        .find(|&limit| edges(limit) <= 1_000_000 + 8 * problem.size())
        .unwrap_or(16)
}

/// Joins the variables of each constraint: in a clique up to `max_clique`, else by a new vertex.
fn graph(problem: &Problem, max_clique: usize) -> Graph {
    let mut present = vec![true; problem.variables()];
    let units = problem.clauses().filter(|clause| clause.len() == 1).map(|clause| clause[0].var());
    units.for_each(|var| present[var.index()] = false);
    let (mut vertices, mut edges, mut vars) = (problem.variables() as u32, Vec::new(), Vec::new());
    let mut join = |lits: &mut dyn Iterator<Item = Lit>| {
        vars.clear();
        vars.extend(lits.map(|lit| lit.var().index()).filter(|&v| present[v]).map(|v| v as u32));
        if vars.len() <= max_clique {
            edges.extend(vars.iter().copied().array_combinations().map(|[a, b]| (a, b)));
        } else {
            edges.extend(vars.iter().map(|&var| (var, vertices)));
            vertices += 1;
        }
    };
    problem.clauses().for_each(|clause| join(&mut clause.iter().copied()));
    problem.linears().iter().for_each(|linear| join(&mut linear.lits()));
    Graph::new(vertices, edges)
}
