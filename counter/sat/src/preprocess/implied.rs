//! Techniques that ask a SAT solver what the clauses imply: the backbone, vivification, which shortens
//! clauses (Piette, Hamadi and Saïs, 2008), and sparsification, which removes implied ones.

use itertools::Itertools;
use worlds_base::{Budget, Stop};

use super::formula::{Formula, Id, Lits};
use super::oracle::{Effort, Oracle};
use crate::tuning::HUGE_CLAUSE;
use crate::{Lit, Problem, Solver, Var};

impl Formula {
    /// Looks for the model that the other steps here start from.
    pub(super) fn find_model(&mut self, budget: &Budget) -> Result<(), Stop> {
        if self.has_model || self.is_refuted {
            return Ok(());
        }
        let mut solver = Solver::new(&self.problem());
        self.is_refuted = solver.solve(&[], u64::MAX, budget)? == Some(false);
        self.variables().for_each(|var| self.vars[var.index()].value = solver.phase(var));
        self.has_model = true;
        Ok(())
    }

    fn oracle<'a>(&self, conflicts: u64, budget: &'a Budget) -> Oracle<'a> {
        Oracle::new(&self.problem(), |var| self.vars[var.index()].value, conflicts, budget)
    }

    /// Fixes the variables that have the same value in all models.
    pub(super) fn fix_backbone(&mut self, effort: Effort, budget: &Budget) -> Result<(), Stop> {
        if self.vars.iter().all(|variable| variable.unfixed >= effort) {
            return Ok(());
        }
        let mut oracle = self.oracle(effort.per_variable(), budget);
        for var in self.variables() {
            let lit = var.lit(self.vars[var.index()].value);
            if self.vars[var.index()].unfixed >= effort {
                continue;
            }
            match oracle.solve(&[!lit])? {
                Some(true) => oracle
                    .flipped
                    .iter()
                    .for_each(|lit| self.vars[lit.var().index()].unfixed = Effort::Settled),
                Some(false) => {
                    oracle.solver.add_clause([lit]);
                    self.add([lit]);
                }
                None => self.vars[var.index()].unfixed = effort,
            }
        }
        Ok(())
    }

    /// Drops from each clause the literals without which it is still implied.
    pub(super) fn vivify(&mut self, effort: Effort, budget: &Budget) -> Result<(), Stop> {
        let is_open = |&id: &Id| {
            (3..=HUGE_CLAUSE).contains(&self.lits(id).len()) && self.clause(id).vivified < effort
        };
        let open = self.ids().filter(is_open).collect_vec();
        if open.is_empty() {
            return Ok(());
        }
        let mut oracle = self.oracle(effort.per_clause(), budget);
        for id in open {
            let (mut lits, mut tried) = (Lits::from_slice(self.lits(id)), Effort::Settled);
            for place in (0..lits.len()).rev() {
                let mut only_this: Lits = lits.iter().map(|&lit| !lit).collect();
                only_this[place] = lits[place];
                let answer = oracle.solve(&only_this)?;
                tried = tried.min(effort.after(answer));
                if answer == Some(false) {
                    lits.remove(place);
                }
            }
            let mut kept = Some(id);
            if lits.len() < self.lits(id).len() {
                oracle.solver.add_clause(lits.iter().copied());
                kept = self.rewrite(id, |lit| lits.contains(&lit));
            }
            kept.into_iter().for_each(|id| self.clause_mut(id).vivified = tried);
        }
        Ok(())
    }

    /// Removes clauses that the others imply, the longest first.
    pub(super) fn sparsify(&mut self, effort: Effort, budget: &Budget) -> Result<(), Stop> {
        let (mut open, needed): (Vec<Id>, Vec<Id>) =
            self.ids().partition(|&id| self.clause(id).sifted < effort);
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
        let mut oracle = Oracle::new(&problem, model, effort.per_clause(), budget);
        oracle.sieve(&selectors, &mut |oracle, selector| {
            let id = open[selector.var().index() - first];
            let falsified: Lits = self.lits(id).iter().map(|&lit| !lit).collect();
            let answer = oracle.solve(&falsified)?;
            match answer {
                Some(false) => self.remove(id),
                _ => self.clause_mut(id).sifted = effort.after(answer),
            }
            Ok(answer != Some(false))
        })?;
        Ok(())
    }
}
