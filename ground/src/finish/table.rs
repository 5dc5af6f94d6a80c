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
use crate::walk::{Node, assume_only, depth_first};

/// With more open atoms than this, there is no point in trying.
const OPEN: usize = 100;

#[derive(Clone)]
pub(super) struct Table {
    gates: Arc<Gates>,
    /// The signal of each of the [`Totals`].
    roots: Vec<Lit>,
    /// The most constrained first, so that propagation prunes the rows.
    order: Vec<Var>,
    counters: [Column; SPARE],
    solver: Solver,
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
            solver: Solver::new(&problem),
        })
    }
}

impl<'a> Finisher<'a> for Table {
    fn count(&mut self, assumptions: &[Lit], budget: &Budget) -> Result<Option<Totals>, Stop> {
        let Table { gates, roots, order, counters, solver, set_up } = self;
        let mut totals = vec![0u128; roots.len()];
        if assume_only(solver, assumptions) {
            let value = |atom: Var| solver.value(atom.positive());
            let open = order.iter().copied().filter(|&atom| value(atom).is_none()).collect_vec();
            if open.len() > OPEN {
                return Ok(None);
            }
            budget.spend(*set_up)?;
            let (rest, roots) = gates.restrict(roots, value);
            let (mut program, mut work) = (Program::new(&rest, &open, &roots), 0);
            depth_first(solver, &open, SPARE, |solver, node| {
                work += 100;
                if let Node::Leaf = node {
                    let mut unused = counters.iter();
                    work += program.cost();
                    let rows = program.run(open.iter().map(|atom| {
                        let known = solver.value(atom.positive()).map(Column::constant);
                        known.unwrap_or_else(|| *unused.next().expect("few atoms are open"))
                    }));
                    let rows = rows.collect::<smallvec::SmallVec<[u32; 8]>>();
                    // Each counter that no atom took shows every assignment twice.
                    totals
                        .iter_mut()
                        .zip(rows)
                        .for_each(|(t, r)| *t += u128::from(r >> unused.len()));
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
