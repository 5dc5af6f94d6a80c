//! Tree decompositions of a problem's primal graph, and the order of branching that they give.

mod layout;

use std::time::{Duration, Instant};

use goatd::elimination::Order;
use goatd::{Graph, TreeDecomposition};
use itertools::Itertools;
use worlds_base::{Budget, Stop};

pub(crate) use self::layout::Layout;
use crate::{Problem, Var};

/// A constraint over more variables joins them in a path, not a clique.
const MAX_CLIQUE: usize = 200;

/// The graph that joins variables which share a constraint, without the `absent` ones.
pub(crate) fn primal_graph(problem: &Problem, absent: &[Var]) -> Graph {
    let mut present = vec![true; problem.variables()];
    let units = problem.clauses().filter(|clause| clause.len() == 1).map(|clause| clause[0].var());
    units.chain(absent.iter().copied()).for_each(|var| present[var.index()] = false);
    let (mut edges, mut vars) = (Vec::new(), Vec::new());
    let mut join = |lits: &mut dyn Iterator<Item = crate::Lit>| {
        vars.clear();
        vars.extend(lits.map(|lit| lit.var().index()).filter(|&v| present[v]).map(|v| v as u32));
        if vars.len() <= MAX_CLIQUE {
            edges.extend(vars.iter().copied().array_combinations().map(|[a, b]| (a, b)));
        } else {
            edges.extend(vars.iter().copied().tuple_windows::<(_, _)>());
        }
    };
    problem.clauses().for_each(|clause| join(&mut clause.iter().copied()));
    for linear in problem.linears() {
        join(&mut linear.terms().iter().map(|term| term.1).chain(linear.gate()));
    }
    Graph::new(problem.variables() as u32, edges)
}

pub(crate) fn decompose(
    graph: &Graph,
    method: u32,
    seed: u64,
    budget: &Budget,
) -> Result<TreeDecomposition, Stop> {
    let _clock = goatd::meter::arm(Instant::now());
    let before = goatd::meter::units_spent();
    let time = Some(Duration::from_millis(200));
    let eliminate = |order| goatd::elimination::decompose(graph, order, seed, time);
    let tree = match method {
        0 => eliminate(Order::MinDegree),
        1 => eliminate(Order::MinFill),
        2 => eliminate(Order::NestedDissection),
        3 => goatd::flowcutter::decompose(
            graph,
            goatd::flowcutter::Budget::steps(100000, seed as u32 + 1),
        ),
        _ => goatd::portfolio::decompose_standard(graph, seed, time),
    };
    budget.spend(goatd::meter::units_spent() - before)?;
    Ok(tree.expect("the options are valid"))
}

/// The layout that costs least to find.
pub(crate) fn quick_layout(
    problem: &Problem,
    absent: &[Var],
    budget: &Budget,
) -> Result<Layout, Stop> {
    let tree = decompose(
        &primal_graph(problem, absent),
        crate::tune!("TD", 1.0) as u32,
        crate::tune!("SEED", 0.0) as u64,
        budget,
    )?;
    Ok(Layout::new(&tree))
}
