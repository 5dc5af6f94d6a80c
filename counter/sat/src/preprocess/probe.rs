//! Techniques that need only unit propagation: finding equivalent literals, probing for failed
//! literals (Freeman, 1995), and distilling clauses (Han and Somenzi, 2007).

use petgraph::algo::kosaraju_scc;
use petgraph::graph::DiGraph;
use worlds_base::{Meter, Stop};

use super::formula::{Formula, Id, Lits};
use super::ledger::Role;
use crate::tuning::HUGE_CLAUSE;
use crate::{Lit, Solver};

impl Formula {
    /// Merges the literals on each cycle of binary implications.
    pub(super) fn merge_cycles(&mut self) {
        let binaries = self.ids().map(|id| self.lits(id)).filter(|lits| lits.len() == 2);
        let arcs = binaries.flat_map(|c| [(!c[0], c[1]), (!c[1], c[0])]);
        let graph =
            DiGraph::<(), ()>::from_edges(arcs.map(|(a, b)| (a.index() as u32, b.index() as u32)));
        self.steps += 40 * (graph.node_count() + graph.edge_count()) as u64;
        for cycle in kosaraju_scc(&graph) {
            for node in &cycle[1..] {
                self.equate(Lit::from_index(cycle[0].index()), Lit::from_index(node.index()));
            }
        }
    }

    /// Vivifies by propagation alone: makes a clause's literals false one by one, and keeps those
    /// that it took to reach a conflict.
    pub(super) fn distill(&mut self, meter: &mut Meter) -> Result<(), Stop> {
        let mut solver = Solver::new(&self.problem());
        for id in 0..self.end() as Id {
            if !(3..=HUGE_CLAUSE).contains(&self.lits(id).len()) || self.clause(id).is_distilled {
                continue;
            }
            let mut lits = Lits::from_slice(self.lits(id));
            lits.sort_by_key(|&lit| std::cmp::Reverse(self.count(lit)));
            for _ in 0..2 {
                let mut is_open = true;
                lits.retain(|&mut lit| {
                    let is_needed = is_open && solver.value(lit) != Some(false);
                    is_open = is_open && (!is_needed || solver.assume(!lit));
                    is_needed
                });
                lits.reverse();
                solver.backtrack(0);
            }
            let mut kept = Some(id);
            if lits.len() < self.lits(id).len() {
                solver.add_clause(lits.iter().copied());
                kept = self.rewrite(id, |lit| lits.contains(&lit));
            }
            kept.into_iter().for_each(|id| self.clause_mut(id).is_distilled = true);
            self.is_refuted |= !solver.is_consistent();
            meter.tick(50 + solver.take_steps())?;
        }
        Ok(())
    }

    /// Tries both values of each variable. What both imply is a unit, and a literal that follows
    /// the variable both ways is equivalent to it.
    pub(super) fn probe(&mut self, meter: &mut Meter) -> Result<(), Stop> {
        let mut solver = Solver::new(&self.problem());
        let (mut implied, mut units) = (Vec::new(), Vec::new());
        for var in self.variables() {
            meter.tick(solver.take_steps())?;
            let (lit, start) = (var.positive(), solver.trail().len());
            let variable = &mut self.vars[var.index()];
            if std::mem::replace(&mut variable.is_probed, true)
                || variable.role == Role::Gone
                || solver.value(lit).is_some()
            {
                continue;
            }
            if solver.assume(lit) {
                implied.clear();
                implied.extend_from_slice(&solver.trail()[start + 1..]);
                solver.backtrack(0);
                if solver.assume(!lit) {
                    for &other in &implied {
                        match solver.value(other) {
                            Some(true) => units.push(other),
                            Some(false) => self.equate(lit, other),
                            None => {}
                        }
                    }
                } else {
                    units.push(lit);
                }
            } else {
                units.push(!lit);
            }
            solver.backtrack(0);
            for unit in units.drain(..) {
                self.add([unit]);
                if !solver.add_clause([unit]) {
                    self.is_refuted = true;
                    return Ok(());
                }
            }
        }
        self.vars.iter_mut().for_each(|variable| variable.is_probed = false);
        Ok(())
    }
}
