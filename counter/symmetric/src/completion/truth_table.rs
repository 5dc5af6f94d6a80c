//! Counting completions by truth table: the gates are evaluated on 512 assignments at once.
//!
//! It beats search where few atoms are open and a statistic ties them all together.

use std::cmp::Reverse;
use std::sync::Arc;

use dashu::rational::RBig;
use itertools::Itertools;
use worlds_base::{Budget, Stop};
use worlds_counter::gates::Gates;
use worlds_counter::{Lit, Solver, Var};
use worlds_ground::GroundTheory;

use super::bit_parallel::{COLUMN_ATOMS, Column, Program};
use super::counter::{BoxedCounter, CompletionCounter, Totals};
use crate::tuning::{STEPS_BETWEEN_CHECKS, TABLE_DEPTH};
use crate::walk::{Propagator, Visit, depth_first};

#[derive(Clone)]
pub(super) struct TruthTable {
    gates: Arc<Gates>,
    /// The signal of each of the [`Totals`].
    roots: Vec<Lit>,
    /// The atoms, most constrained first, so that propagation rules out many rows.
    order: Vec<Var>,
    patterns: [Column; COLUMN_ATOMS],
    propagator: Propagator,
    /// About the steps that compiling the program for one structure takes.
    compile_steps: u64,
}

impl TruthTable {
    /// The theory must have no weights.
    pub fn new(ground: &GroundTheory, budget: &Budget) -> Result<Self, Stop> {
        let (mut gates, statistics) = ground.with_statistics(budget)?;
        let required = ground.goals.iter().map(|goal| gates.and(goal.required.iter().copied()));
        let (required, mut roots) = (required.collect_vec(), Vec::new());
        for statistics in statistics {
            let known = gates.and([required[0], statistics[0]]);
            roots.extend(required.iter().zip(statistics).map(|(&r, s)| gates.and([known, r, s])));
        }
        let (problem, _) = gates.encode(&ground.goals[0].required, &[], budget)?;
        let readers = gates.readers([required[0]]);
        let order = (0..gates.atoms()).sorted_by_key(|&atom| Reverse(readers[atom]));
        Ok(TruthTable {
            compile_steps: gates
                .behind(&roots)
                .map(|(_, gate)| 15 * gate.inputs().count() as u64)
                .sum(),
            order: order.map(Var::new).collect(),
            gates: Arc::new(gates),
            roots,
            patterns: std::array::from_fn(Column::pattern),
            propagator: Propagator::new(&problem, budget)?,
        })
    }
}

/// Whether the table would have too many rows, judging by the decisions on one path through `open`.
fn is_deep(solver: &mut Solver, open: &[Var]) -> bool {
    let (level, mut decisions) = (solver.level(), 0);
    for atom in open {
        if solver.is_consistent() && solver.value(atom.positive()).is_none() {
            decisions += 1;
            solver.assume(atom.lit(decisions % 2 == 0));
        }
    }
    solver.backtrack(level);
    decisions > TABLE_DEPTH + COLUMN_ATOMS
}

impl<'a> CompletionCounter<'a> for TruthTable {
    fn count(&mut self, assumptions: &[Lit], budget: &Budget) -> Result<Option<Totals>, Stop> {
        let TruthTable { gates, roots, order, patterns, propagator, compile_steps } = self;
        let mut totals = vec![0u64; roots.len()];
        if propagator.go_to(assumptions) {
            let solver = &mut propagator.solver;
            let value = |atom: Var| solver.value(atom.positive());
            let open = order.iter().copied().filter(|&atom| value(atom).is_none()).collect_vec();
            if is_deep(solver, &open) {
                return Ok(None);
            }
            budget.spend(*compile_steps)?;
            let (rest, roots) = gates.restrict(roots, |atom| solver.value(atom.positive()));
            let (mut program, mut work) = (Program::new(&rest, &open, &roots), 0);
            depth_first(solver, &open, COLUMN_ATOMS, |solver, node| {
                work += 100;
                if let Visit::Leaf = node {
                    let mut unused = patterns.iter();
                    work += program.cost();
                    let rows = program.run(&mut open.iter().map(|atom| {
                        let known = solver.value(atom.positive()).map(Column::constant);
                        known.unwrap_or_else(|| *unused.next().expect("few atoms are open"))
                    }));
                    // Each pattern that no atom took doubles the rows of every assignment.
                    let repeats = unused.len();
                    totals
                        .iter_mut()
                        .zip(rows)
                        .for_each(|(sum, rows)| *sum += u64::from(rows >> repeats));
                }
                if work > STEPS_BETWEEN_CHECKS {
                    budget.spend(std::mem::take(&mut work))
                } else {
                    Ok(())
                }
            })?;
            budget.spend(work)?;
        }
        Ok(Some(totals.into_iter().map(RBig::from).collect()))
    }

    fn fork(&self) -> BoxedCounter<'a> {
        Box::new(self.clone())
    }
}
