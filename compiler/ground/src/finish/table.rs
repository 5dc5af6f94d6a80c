//! Counting completions by truth table: the gates are evaluated on 512 assignments at once.
//!
//! It beats search where few atoms are open and a statistic ties them all together.

use std::cmp::Reverse;
use std::sync::Arc;

use dashu::rational::RBig;
use itertools::Itertools;
use worlds_base::{Budget, Stop};
use worlds_counter::{Lit, Solver, Var};

use super::program::{Column, Program, SPARE};
use super::{Boxed, Finisher, Totals};
use crate::encode::Encoder;
use crate::gates::Gates;
use crate::instance::Instance;
use crate::walk::{Cursor, Node, depth_first};

/// With this many decisions before a table, there are too many tables.
const DEPTH: usize = 26;

#[derive(Clone)]
pub(super) struct Table {
    gates: Arc<Gates>,
    /// The signal of each of the [`Totals`].
    roots: Vec<Lit>,
    /// The most constrained first, so that propagation prunes the rows.
    order: Vec<Var>,
    counters: [Column; SPARE],
    cursor: Cursor,
    /// About the nanoseconds that compiling one program takes.
    set_up: u64,
}

impl Table {
    /// The instance has no weights.
    pub fn new(instance: &Instance, budget: &Budget) -> Result<Self, Stop> {
        let (mut gates, statistics) = instance.with_statistics(budget)?;
        let required = instance.goals.iter().map(|goal| gates.and(goal.required.iter().copied()));
        let (required, mut roots) = (required.collect_vec(), Vec::new());
        for statistics in statistics {
            let known = gates.and([required[0], statistics[0]]);
            roots.extend(required.iter().zip(statistics).map(|(&r, s)| gates.and([known, r, s])));
        }
        let (problem, _) = Encoder::encode(&gates, &instance.goals[0].required, &[], budget)?;
        let readers = gates.readers([required[0]]);
        let order = (0..gates.atoms()).sorted_by_key(|&atom| Reverse(readers[atom]));
        Ok(Table {
            set_up: gates.behind(&roots).map(|(_, gate)| 15 * gate.inputs().count() as u64).sum(),
            order: order.map(Var::new).collect(),
            gates: Arc::new(gates),
            roots,
            counters: std::array::from_fn(Column::counter),
            cursor: Cursor::new(&problem, budget)?,
        })
    }
}

/// Whether one descent, with alternating values, takes too many decisions.
fn is_deep(solver: &mut Solver, open: &[Var]) -> bool {
    let (level, mut decisions) = (solver.level(), 0);
    for atom in open {
        if solver.is_consistent() && solver.value(atom.positive()).is_none() {
            decisions += 1;
            solver.assume(atom.lit(decisions % 2 == 0));
        }
    }
    solver.backtrack(level);
    decisions > DEPTH + SPARE
}

impl<'a> Finisher<'a> for Table {
    fn count(&mut self, assumptions: &[Lit], budget: &Budget) -> Result<Option<Totals>, Stop> {
        let Table { gates, roots, order, counters, cursor, set_up } = self;
        let mut totals = vec![0u64; roots.len()];
        if cursor.go_to(assumptions) {
            let solver = &mut cursor.solver;
            let value = |atom: Var| solver.value(atom.positive());
            let open = order.iter().copied().filter(|&atom| value(atom).is_none()).collect_vec();
            if is_deep(solver, &open) {
                return Ok(None);
            }
            budget.spend(*set_up)?;
            let (rest, roots) = gates.restrict(roots, |atom| solver.value(atom.positive()));
            let (mut program, mut work) = (Program::new(&rest, &open, &roots), 0);
            depth_first(solver, &open, SPARE, |solver, node| {
                work += 100;
                if let Node::Leaf = node {
                    let mut unused = counters.iter();
                    work += program.cost();
                    let rows = program.run(&mut open.iter().map(|atom| {
                        let known = solver.value(atom.positive()).map(Column::constant);
                        known.unwrap_or_else(|| *unused.next().expect("few atoms are open"))
                    }));
                    // Each counter that no atom took shows every assignment twice.
                    let repeats = unused.len();
                    totals
                        .iter_mut()
                        .zip(rows)
                        .for_each(|(sum, rows)| *sum += u64::from(rows >> repeats));
                }
                if work > 50_000 { budget.spend(std::mem::take(&mut work)) } else { Ok(()) }
            })?;
            budget.spend(work)?;
        }
        Ok(Some(totals.into_iter().map(RBig::from).collect()))
    }

    fn fork(&self) -> Boxed<'a> {
        Box::new(self.clone())
    }
}
