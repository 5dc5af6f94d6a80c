//! Definability by Padoa's method: some variables determine another if no two models agree on them
//! and differ on it. One SAT call on two copies of the clauses tests that (Lagniez, Lonca and
//! Marquis, 2016).

use std::cmp::Ordering;

use itertools::Itertools;
use worlds_base::{Budget, Meter, Stop};

use super::formula::Formula;
use super::gate::GateFinder;
use super::ledger::Role;
use super::oracle::{Effort, Oracle};
use crate::{Lit, Problem, Var};

/// Two copies of the clauses, and a selector for each variable that makes its copies agree. The
/// variables of the first copy come first, then those of the second, and then the selectors.
struct Twins {
    variables: usize,
}

impl Twins {
    fn twin(&self, lit: Lit) -> Lit {
        Lit::from_index(lit.index() + 2 * self.variables)
    }

    fn selector(&self, var: Var) -> Lit {
        self.twin(self.twin(var.positive()))
    }

    /// An oracle in which the copies agree on the variables that are `shared`.
    fn oracle<'a>(
        &self,
        formula: &Formula,
        shared: impl Fn(Var) -> bool,
        effort: Effort,
        budget: &'a Budget,
    ) -> Oracle<'a> {
        let mut problem = Problem::new(3 * self.variables);
        for lits in formula.ids().map(|id| formula.lits(id)) {
            problem.add_clause(lits.iter().copied());
            problem.add_clause(lits.iter().map(|&lit| self.twin(lit)));
        }
        for var in formula.variables() {
            let unless = (!shared(var)).then(|| !self.selector(var));
            for lit in [var.positive(), var.negative()] {
                problem.add_clause([lit, !self.twin(lit)].into_iter().chain(unless));
            }
        }
        let model = |var: Var| {
            var.index() >= 2 * self.variables || formula.vars[var.index() % self.variables].value
        };
        Oracle::new(&problem, model, effort.per_variable(), budget)
    }

    /// Whether the copies can differ on `var`, if that is settled.
    fn may_differ(
        &self,
        formula: &Formula,
        var: Var,
        oracle: &mut Oracle,
    ) -> Result<Option<bool>, Stop> {
        let lit = var.lit(formula.vars[var.index()].value);
        oracle.solve(&[lit, !self.twin(lit)])
    }
}

impl Formula {
    /// Takes out of the support the outputs of gates whose inputs all come before them, or else all
    /// after them. Encoders number their gates so, and no such definitions can form a cycle.
    pub(super) fn orient_gates(&mut self, meter: &mut Meter) -> Result<(), Stop> {
        let (mut finder, mut best) = (GateFinder::default(), Vec::new());
        for side in [Ordering::Less, Ordering::Greater] {
            let mut outputs = Vec::new();
            for var in self.variables() {
                let is_input = |input: Var, role| input.cmp(&var) == side && role == Role::Support;
                if self.vars[var.index()].role == Role::Support
                    && finder.find(self, var, is_input).is_some()
                {
                    outputs.push(var);
                }
                meter.tick(20 + self.take_steps())?;
            }
            best = std::cmp::max_by_key(outputs, best, Vec::len);
        }
        for var in best {
            (self.vars[var.index()].role, self.vars[var.index()].is_touched) =
                (Role::Defined, true);
        }
        Ok(())
    }

    /// Takes out of the support each variable that the rest of it determines. Those that are
    /// cheapest to eliminate are tried first.
    pub(super) fn shrink_support(&mut self, effort: Effort, budget: &Budget) -> Result<(), Stop> {
        let twins = Twins { variables: self.vars.len() };
        let in_support = |var: Var| self.vars[var.index()].role == Role::Support;
        let is_settled = |var: Var| self.vars[var.index()].independent >= effort;
        let cost = |&var: &Var| {
            let variable = &self.vars[var.index()];
            (variable.is_frozen || variable.is_weighted, self.degree(var), std::cmp::Reverse(var))
        };
        let open = self.variables().filter(|&var| in_support(var) && !is_settled(var));
        let selectors =
            open.sorted_by_cached_key(cost).map(|var| twins.selector(var)).collect_vec();
        if selectors.is_empty() {
            return Ok(());
        }
        let mut oracle =
            twins.oracle(self, |var| in_support(var) && is_settled(var), effort, budget);
        oracle.sieve(&selectors, &mut |oracle, selector| {
            let var = Var::new(selector.var().index() % twins.variables);
            let answer = twins.may_differ(self, var, oracle)?;
            let variable = &mut self.vars[var.index()];
            match answer {
                Some(false) => (variable.role, variable.is_touched) = (Role::Defined, true),
                _ => variable.independent = effort.after(answer),
            }
            Ok(variable.role == Role::Support)
        })?;
        Ok(())
    }

    /// Shows each hidden variable that the shown ones determine. The count stays the same, and
    /// the search may then branch on it.
    pub(super) fn reveal_defined(&mut self, effort: Effort, budget: &Budget) -> Result<(), Stop> {
        let is_hidden = |var: Var| self.vars[var.index()].role == Role::Hidden;
        let open = self
            .variables()
            .filter(|&var| is_hidden(var) && self.vars[var.index()].independent < effort)
            .collect_vec();
        if open.is_empty() {
            return Ok(());
        }
        let twins = Twins { variables: self.vars.len() };
        let mut oracle = twins.oracle(self, |var| !is_hidden(var), effort, budget);
        for var in open {
            let answer = twins.may_differ(self, var, &mut oracle)?;
            if answer == Some(false) {
                self.vars[var.index()].role = Role::Defined;
                oracle.solver.add_clause([twins.selector(var)]);
            } else {
                self.vars[var.index()].independent = effort.after(answer);
            }
        }
        Ok(())
    }
}
