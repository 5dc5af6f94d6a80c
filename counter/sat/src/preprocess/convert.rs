//! From a problem to the clauses under simplification, and back.

use dashu::rational::RBig;
use itertools::Itertools;

use super::formula::Formula;
use super::ledger::{Ledger, Role, Variable};
use super::{Goal, Reduced};
use crate::{Linear, Lit, Problem, Var};

impl Formula {
    /// The clauses of `problem` with their units propagated, and all the variables that are frozen.
    pub(super) fn load(problem: &Problem, goal: Goal) -> (Formula, Vec<Var>) {
        let role = if problem.projection().is_some() { Role::Hidden } else { Role::Support };
        let mut all = problem.vars().map(|var| Variable::new(var, role)).collect_vec();
        problem
            .projection()
            .into_iter()
            .flatten()
            .for_each(|var| all[var.index()].role = Role::Support);
        if let Some(support) = problem.support() {
            all.iter_mut().for_each(|variable| variable.role = variable.role.min(Role::Defined));
            support.iter().for_each(|var| all[var.index()].role = Role::Support);
        }
        let constrained = problem.linears().iter().flat_map(Linear::lits);
        for var in constrained.map(Lit::var) {
            all[var.index()].is_frozen = true;
        }
        if goal == Goal::Equivalence {
            all.iter_mut().for_each(|variable| variable.is_frozen |= variable.role != Role::Hidden);
        }
        let mut ledger = Ledger::default();
        for (var, on, off) in problem.weights() {
            if all[var.index()].role != Role::Hidden {
                ledger.weigh(&mut all[var.index()], [on.clone(), off.clone()]);
            }
        }
        let frozen = all
            .iter()
            .filter(|variable| variable.is_frozen)
            .map(|variable| variable.name)
            .collect();

        let mut places = vec![None; all.len()];
        problem.clauses().flatten().for_each(|lit| places[lit.var().index()] = Some(lit.var()));
        let mut vars = Vec::new();
        for (variable, place) in all.into_iter().zip(&mut places) {
            match place {
                Some(place) => {
                    *place = Var::new(vars.len());
                    vars.push(variable);
                }
                None => ledger.free(variable),
            }
        }
        let mut formula = Formula::new(vars, ledger);
        let rename =
            |lit: &Lit| places[lit.var().index()].expect("it occurs").lit(lit.is_positive());
        for wanted in [true, false] {
            for clause in problem.clauses().filter(|clause| (clause.len() < 2) == wanted) {
                formula.add(clause.iter().map(rename));
            }
        }
        formula.propagate();
        formula.take_steps();
        (formula, frozen)
    }

    /// The problem that a compact formula stands for, with the constraints that were set aside.
    pub(super) fn unload(&self, linears: &[Linear], frozen: &[Var]) -> Reduced {
        let Formula { vars, ledger, is_refuted, .. } = self;
        if *is_refuted {
            let mut problem = Problem::new(frozen.len());
            problem.add_clause([]);
            return Reduced { problem, factor: RBig::ONE, names: frozen.to_vec() };
        }
        let left = vars
            .iter()
            .chain(&ledger.retired)
            .sorted_by_key(|variable| variable.name)
            .collect_vec();
        let mut places = vec![Var::new(0); left.last().map_or(0, |last| last.name.index() + 1)];
        left.iter()
            .enumerate()
            .for_each(|(place, variable)| places[variable.name.index()] = Var::new(place));
        let rename = |lit: Lit| places[lit.var().index()].lit(lit.is_positive());

        let mut problem = Problem::new(left.len());
        for id in self.ids() {
            let lits = self.lits(id).iter();
            problem.add_clause(
                lits.map(|lit| rename(vars[lit.var().index()].name.lit(lit.is_positive()))),
            );
        }
        ledger.ties.iter().for_each(|tie| problem.add_clause(tie.iter().copied().map(rename)));
        for linear in linears {
            let terms = linear.terms().iter().map(|&(coefficient, lit)| (coefficient, rename(lit)));
            problem
                .add_inequality(linear.gate().map(rename), terms, linear.bound())
                .expect("it fitted");
        }
        for (name, [on, off]) in &ledger.weights {
            problem.set_weight(rename(name.positive()), on.clone());
            problem.set_weight(rename(name.negative()), off.clone());
        }
        let at_least =
            |role| left.iter().positions(move |variable| variable.role >= role).map(Var::new);
        if left.iter().any(|variable| variable.role == Role::Hidden) {
            problem.set_projection(at_least(Role::Defined));
        }
        if left.iter().any(|variable| variable.role == Role::Defined) {
            problem.set_support(at_least(Role::Support));
        }
        Reduced {
            problem,
            factor: ledger.factor(),
            names: left.iter().map(|variable| variable.name).collect(),
        }
    }
}
