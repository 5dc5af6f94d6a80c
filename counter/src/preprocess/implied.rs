//! What the clauses imply: the backbone, shorter clauses, and clauses that can be spared.

use itertools::Itertools;
use worlds_base::{Budget, Stop};

use super::formula::{Formula, Id, Lits};
use super::oracle::Oracle;
use super::knob;
use crate::{Lit, Problem, Solver, Var};

impl Formula {
    /// Looks for the model that the other steps here start from. Simplification keeps it a model.
    pub(super) fn find_model(&mut self, budget: &Budget) -> Result<(), Stop> {
        let mut solver = Solver::new(&self.problem());
        self.is_refuted = solver.solve(&[], u64::MAX, budget)? == Some(false);
        self.variables().for_each(|var| self.vars[var.index()].value = solver.phase(var));
        Ok(())
    }

    fn oracle<'a>(&self, conflicts: u64, budget: &'a Budget) -> Oracle<'a> {
        Oracle::new(&self.problem(), |var| self.vars[var.index()].value, conflicts, budget)
    }

    /// Fixes the variables that have the same value in all models.
    pub(super) fn fix_backbone(&mut self, conflicts: u64, budget: &Budget) -> Result<(), Stop> {
        if self.vars.iter().all(|variable| variable.is_unfixed) {
            return Ok(());
        }
        let mut oracle = self.oracle(conflicts, budget);
        for var in self.variables() {
            let lit = var.lit(self.vars[var.index()].value);
            if self.vars[var.index()].is_unfixed {
                continue;
            }
            match oracle.solve(&[!lit])? {
                Some(true) => oracle.flipped.iter().for_each(|lit| self.vars[lit.var().index()].is_unfixed = true),
                Some(false) => {
                    oracle.solver.add_clause([lit]);
                    self.add([lit]);
                }
                None => {}
            }
        }
        Ok(())
    }

    /// Drops from each clause the literals without which it is still implied.
    pub(super) fn vivify(&mut self, conflicts: u64, budget: &Budget) -> Result<(), Stop> {
        let is_open = |&id: &Id| self.lits(id).len() > 2 && !self.clause(id).is_prime;
        let open = self.ids().filter(is_open).collect_vec();
        if open.is_empty() {
            return Ok(());
        }
        let mut oracle = self.oracle(conflicts, budget);
        oracle.repairs = knob("VREP", 20);
        for id in open {
            let mut lits = Lits::from_slice(self.lits(id));
            for place in (0..lits.len()).rev() {
                let mut only_this: Lits = lits.iter().map(|&lit| !lit).collect();
                only_this[place] = lits[place];
                if oracle.solve(&only_this)? == Some(false) {
                    lits.remove(place);
                }
            }
            let mut kept = Some(id);
            if lits.len() < self.lits(id).len() {
                oracle.solver.add_clause(lits.iter().copied());
                kept = self.rewrite(id, |lit| lits.contains(&lit));
            }
            kept.into_iter().for_each(|id| self.clause_mut(id).is_prime = true);
        }
        Ok(())
    }

    /// Removes clauses that the others imply, the longest first.
    pub(super) fn sparsify(&mut self, conflicts: u64, budget: &Budget) -> Result<(), Stop> {
        let min = knob("SPMIN", 2);
        let (mut open, needed): (Vec<Id>, Vec<Id>) = self.ids().partition(|&id| !self.clause(id).is_needed && (conflicts > 0 || !self.clause(id).is_sifted) && self.lits(id).len() >= min);
        if open.is_empty() {
            return Ok(());
        }
        open.sort_by_key(|&id| std::cmp::Reverse(self.lits(id).len()));
        let first = self.vars.len();
        let mut problem = Problem::new(first + open.len());
        let selectors: Vec<Lit> = problem.vars().skip(first).map(Var::positive).collect();
        needed.iter().for_each(|&id| problem.add_clause(self.lits(id).iter().copied()));
        for (&id, &selector) in open.iter().zip(&selectors) {
            problem.add_clause(self.lits(id).iter().copied().chain([!selector]));
        }
        let model = |var: Var| self.vars.get(var.index()).is_none_or(|variable| variable.value);
        let mut oracle = Oracle::new(&problem, model, 0, budget);
        oracle.repairs = conflicts as usize;
        oracle.sieve(&selectors, &mut |oracle, selector| {
            let id = open[selector.var().index() - first];
            let falsified: Lits = self.lits(id).iter().map(|&lit| !lit).collect();
            let is_needed = oracle.solve(&falsified)? != Some(false);
            match is_needed {
                true if conflicts == 0 => self.clause_mut(id).is_sifted = true,
                true => self.clause_mut(id).is_needed = true,
                false => self.remove(id),
            }
            Ok(is_needed)
        })?;
        Ok(())
    }
}
