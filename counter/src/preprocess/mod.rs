//! Simplification that keeps the count.
//!
//! Every step either keeps the models, or quantifies away a variable that is hidden or that the
//! others determine. Linear constraints are set aside with their variables frozen.

mod agenda;
mod define;
mod eliminate;
mod formula;
mod gate;
mod implied;
mod ledger;
mod oracle;
mod probe;
mod subsume;

pub use agenda::Step;

use dashu::rational::RBig;
use itertools::Itertools;
use worlds_base::{Budget, Stop};

use crate::{Circuit, CircuitBuilder, Linear, Lit, Problem, Var};
use agenda::STAGES;
use formula::Formula;
use ledger::{Ledger, Role, Variable};

pub(crate) fn knob(name: &'static str, default: usize) -> usize {
    static K: std::sync::LazyLock<Vec<(String, usize)>> = std::sync::LazyLock::new(|| std::env::vars().filter_map(|(k, v)| Some((k.strip_prefix("K_")?.to_owned(), v.parse().ok()?))).collect());
    K.iter().find(|k| k.0 == name).map_or(default, |k| k.1)
}

/// What the reduced problem must have in common with the given one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Goal {
    /// The count, under any values of the frozen variables.
    Count,
    /// The models, as projected. Every shown variable is frozen, and no hidden one becomes shown.
    Equivalence,
}

/// A smaller problem, whose count times `factor` is that of the given one.
#[derive(Clone, Debug)]
pub struct Reduced {
    /// It is satisfiable exactly if the given one is.
    pub problem: Problem,
    /// What the variables that are gone contribute.
    pub factor: RBig,
    /// By variable, and ascending: its name in the given problem. All frozen ones are here.
    pub names: Vec<Var>,
}

impl Reduced {
    /// The circuit of the given problem, which had `variables` variables, from that of this one.
    /// It requires [`Goal::Equivalence`].
    pub fn restore(&self, circuit: &Circuit, variables: usize) -> Circuit {
        let mut builder = CircuitBuilder::new(variables);
        let root = builder.embed(circuit, |lit| self.names[lit.var().index()].lit(lit.is_positive()));
        builder.finish(root)
    }

    /// What a literal of the given problem is called now, if its variable is left.
    pub fn rename(&self, lit: Lit) -> Option<Lit> {
        Some(Var::new(self.names.binary_search(&lit.var()).ok()?).lit(lit.is_positive()))
    }
}

/// A step that has spent this much for each literal gives way to the next, and is resumed later.
const PATIENCE: u64 = 2000;

/// Simplifies a problem a little at a time.
pub struct Preprocessor {
    formula: Formula,
    linears: Vec<Linear>,
    frozen: Vec<Var>,
    goal: Goal,
    /// The next step: its stage, and its place there.
    next: (usize, usize),
    /// The size of the clauses when the stage last began.
    size_before: (usize, usize),
    /// Whether a step gave way, so that the stages must be gone through again.
    has_skipped: bool,
    fruitful: Vec<Step>,
}

impl Preprocessor {
    /// Propagates the units, in linear time. The `frozen` variables will survive.
    pub fn new(problem: &Problem, goal: Goal, frozen: &[Var]) -> Self {
        let role = if problem.projection().is_some() { Role::Hidden } else { Role::Support };
        let mut all = problem.vars().map(|var| Variable::new(var, role)).collect_vec();
        problem.projection().into_iter().flatten().for_each(|var| all[var.index()].role = Role::Support);
        if let Some(support) = problem.support() {
            all.iter_mut().for_each(|variable| variable.role = variable.role.min(Role::Defined));
            support.iter().for_each(|var| all[var.index()].role = Role::Support);
        }
        let linears = problem.linears().to_vec();
        let constrained = linears.iter().flat_map(|l| l.terms().iter().map(|term| term.1).chain(l.gate()));
        for var in constrained.map(Lit::var).chain(frozen.iter().copied()) {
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
        let frozen = all.iter().filter(|variable| variable.is_frozen).map(|variable| variable.name).collect();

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
        let rename = |lit: &Lit| places[lit.var().index()].expect("it occurs").lit(lit.is_positive());
        for wanted in [true, false] {
            for clause in problem.clauses().filter(|clause| (clause.len() < 2) == wanted) {
                formula.add(clause.iter().map(rename));
            }
        }
        formula.propagate();
        formula.take_steps();
        Preprocessor { formula, linears, frozen, goal, next: (0, 0), size_before: (0, 0), has_skipped: false, fruitful: Vec::new() }
    }

    /// Works for about `steps`, and says whether there is nothing left to try. It may be called
    /// again, best with several times as many.
    pub fn run(&mut self, steps: u64, budget: &Budget) -> Result<bool, Stop> {
        let allowance = budget.with_steps(steps);
        loop {
            let (size, defined) = (self.size(), self.formula.defined());
            let Some(stage) = STAGES.get(self.next.0).filter(|_| size.0 > 0 && self.next.0 < knob("STAGES", 9)) else {
                self.next.0 = if std::mem::take(&mut self.has_skipped) && size.0 > 0 { 0 } else { STAGES.len() };
                return Ok(self.next.0 > 0);
            };
            if allowance.spend(4 * self.formula.vars.len() as u64).is_err() {
                return budget.check().map(|()| false);
            }
            let Some(&step) = stage.steps.get(self.next.1) else {
                let shrank = size.0 * 100 < self.size_before.0 * 97 || size.1 * 100 < self.size_before.1 * 90;
                self.next = (self.next.0 + usize::from(!(stage.repeats && shrank)), 0);
                self.size_before = size;
                continue;
            };
            let patience = (steps / 2).max(PATIENCE * size.1 as u64);
            let t = std::time::Instant::now();
            let s0 = allowance.steps_spent();
            if self.goal == Goal::Count || !matches!(step, Step::Reveal | Step::Support) {
                match step.apply(&mut self.formula, stage.effort, &allowance.with_steps(patience)) {
                    Ok(()) => self.next.1 += 1,
                    Err(Stop::Steps) if allowance.check().is_ok() => {
                        self.has_skipped = true;
                        self.next.1 += 1;
                    }
                    Err(Stop::Steps) => {}
                    Err(stop) => return Err(stop),
                }
            } else {
                self.next.1 += 1;
            }
            if knob("V", 0) > 0 {
                eprintln!("  {} {step:?}\t{:?} cl={} sup={} {:.2}ms steps={:.2}", self.next.0, self.formula.size(), self.formula.ids().count(), self.formula.vars.iter().filter(|v| v.role == Role::Support).count(), t.elapsed().as_secs_f64() * 1e3, (allowance.steps_spent() - s0) as f64 / 1e6);
            }
            if (self.size(), self.formula.defined()) != (size, defined) && !self.fruitful.contains(&step) {
                self.fruitful.push(step);
            }
        }
    }

    /// The steps that have changed the problem.
    pub fn fruitful(&self) -> &[Step] {
        &self.fruitful
    }

    /// The number of variables in the clauses, and of their occurrences.
    pub fn size(&self) -> (usize, usize) {
        if self.formula.is_refuted { (0, 0) } else { self.formula.size() }
    }

    /// The problem as it stands.
    pub fn reduced(&mut self) -> Reduced {
        self.formula.compact();
        let Formula { vars, ledger, is_refuted, .. } = &self.formula;
        if *is_refuted {
            let mut problem = Problem::new(self.frozen.len());
            problem.add_clause([]);
            return Reduced { problem, factor: RBig::ONE, names: self.frozen.clone() };
        }
        let left = vars.iter().chain(&ledger.retired).sorted_by_key(|variable| variable.name).collect_vec();
        let mut places = vec![Var::new(0); left.last().map_or(0, |last| last.name.index() + 1)];
        left.iter().enumerate().for_each(|(place, variable)| places[variable.name.index()] = Var::new(place));
        let rename = |lit: Lit| places[lit.var().index()].lit(lit.is_positive());

        let mut problem = Problem::new(left.len());
        for id in self.formula.ids() {
            let lits = self.formula.lits(id).iter();
            problem.add_clause(lits.map(|lit| rename(vars[lit.var().index()].name.lit(lit.is_positive()))));
        }
        ledger.ties.iter().for_each(|tie| problem.add_clause(tie.iter().copied().map(rename)));
        for linear in &self.linears {
            let terms = linear.terms().iter().map(|&(coefficient, lit)| (coefficient, rename(lit)));
            let added = match linear.gate() {
                Some(gate) => problem.add_reified(rename(gate), terms, linear.bound()),
                None => problem.add_linear(terms, linear.bound()),
            };
            added.expect("it fitted before");
        }
        for (name, [on, off]) in &ledger.weights {
            problem.set_weight(rename(name.positive()), on.clone());
            problem.set_weight(rename(name.negative()), off.clone());
        }
        let at_least = |role| left.iter().positions(move |variable| variable.role >= role).map(Var::new);
        if left.iter().any(|variable| variable.role == Role::Hidden) {
            problem.set_projection(at_least(Role::Defined));
        }
        if left.iter().any(|variable| variable.role == Role::Defined) {
            problem.set_support(at_least(Role::Support));
        }
        Reduced { problem, factor: ledger.factor(), names: left.iter().map(|variable| variable.name).collect() }
    }
}
