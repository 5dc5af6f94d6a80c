//! Simplification that keeps the count.
//!
//! Every step either keeps the models, or quantifies away a variable that is hidden or that the
//! others determine. Linear constraints are set aside with their variables frozen.

mod define;
mod eliminate;
mod formula;
mod gate;
mod implied;
mod ledger;
mod oracle;
mod probe;
mod subsume;

use dashu::rational::RBig;
use itertools::Itertools;
use worlds_base::{Budget, Stop};

use crate::meter::Meter;
use crate::{Circuit, CircuitBuilder, Linear, Lit, Problem, Var};
use eliminate::Growth;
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

/// The techniques of the preprocessor.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Step {
    /// Merges the literals on a cycle of binary clauses.
    Cycles,
    /// Removes and strengthens clauses by other single clauses.
    Subsume,
    /// Removes gates whose output nothing reads.
    Prune,
    /// Eliminates defined and hidden variables by resolution.
    Eliminate,
    /// Finds units and equivalences by trying both values of a variable.
    Probe,
    /// Finds one model, or that there is none.
    Model,
    /// Fixes the variables that have one value in all models.
    Backbone,
    /// Shortens clauses.
    Vivify,
    /// Removes implied clauses.
    Sparsify,
    /// Shrinks the independent support.
    Support,
    /// Adds to the projection the variables that it determines.
    Reveal,
}

impl Step {
    /// Every technique.
    pub const ALL: [Step; 11] = [Step::Cycles, Step::Subsume, Step::Prune, Step::Eliminate, Step::Probe, Step::Model, Step::Backbone, Step::Vivify, Step::Sparsify, Step::Support, Step::Reveal];
}

/// Simplifies a problem a little at a time.
pub struct Preprocessor {
    formula: Formula,
    linears: Vec<Linear>,
    frozen: Vec<Var>,
    goal: Goal,
    has_model: bool,
    is_finished: bool,
    fruitful: Vec<Step>,
    round: usize,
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
        Preprocessor { formula, linears, frozen, goal, has_model: false, is_finished: false, fruitful: Vec::new(), round: 0 }
    }

    /// Works for about `steps`, and says whether there is nothing left to try. It may be called
    /// again, best with several times as many.
    pub fn run(&mut self, steps: u64, budget: &Budget) -> Result<bool, Stop> {
        let allowance = budget.with_steps(steps);
        static PLAN: std::sync::LazyLock<String> = std::sync::LazyLock::new(|| std::env::var("PLAN").unwrap_or("cpsE/ombrdEvsS".into()));
        while !self.is_finished {
            let before = self.formula.size();
            let mut is_complete = true;
            let plan = PLAN.split('/').nth(self.round).unwrap_or(PLAN.split('/').last().unwrap());
            for c in plan.chars() {
                let step = match c { 'c' => Step::Cycles, 's' => Step::Subsume, 'p' => Step::Prune, 'E' | 'X' | 'A' => Step::Eliminate, 'o' => Step::Probe, 'm' => Step::Model, 'b' => Step::Backbone, 'v' | 'u' => Step::Vivify, 'S' | 'T' => Step::Sparsify, 'd' => Step::Support, _ => Step::Reveal };
                if allowance.check().is_err() {
                    return budget.check().map(|()| false);
                }
                let t = std::time::Instant::now();
                let s0 = allowance.steps_spent();
                match self.apply(step, c, &allowance.with_steps(steps / 3)) {
                    Err(Stop::Steps) => is_complete = false,
                    outcome => outcome?,
                }
                if knob("V", 0) > 0 {
                    eprintln!("  {c} {step:?}\t{:?} cl={} sup={} {:.2}ms steps={:.2}", self.formula.size(), self.formula.ids().count(), self.formula.vars.iter().filter(|v| v.role == Role::Support).count(), t.elapsed().as_secs_f64() * 1e3, (allowance.steps_spent() - s0) as f64 / 1e6);
                }
            }
            let after = self.formula.size();
            self.round += 1;
            let stalled = self.round >= PLAN.split('/').count() && after.0 * 100 >= before.0 * 98 && after.1 * 100 >= before.1 * 95;
            self.is_finished = self.formula.is_refuted || after.0 == 0 || (is_complete && stalled);
            if stalled {
                break;
            }
        }
        Ok(self.is_finished)
    }

    fn apply(&mut self, step: Step, c: char, budget: &Budget) -> Result<(), Stop> {
        let formula = &mut self.formula;
        if !matches!(step, Step::Cycles | Step::Subsume | Step::Prune | Step::Eliminate) {
            formula.compact();
        }
        if formula.is_refuted {
            return Ok(());
        }
        let state = |formula: &Formula| (formula.is_refuted, formula.size(), formula.vars.iter().filter(|variable| variable.role == Role::Defined).count());
        let before = state(formula);
        let conflicts = knob("CONF", 200) as u64;
        let meter = &mut Meter::new(budget);
        let outcome = match step {
            Step::Cycles => Ok(formula.merge_cycles()),
            Step::Subsume => formula.subsume(meter),
            Step::Prune => {
                let to = std::mem::replace(&mut formula.subsumed_to, usize::MAX);
                let outcome = formula.eliminate(Growth::Vanish, meter).map(drop);
                formula.subsumed_to = to;
                outcome
            }
            Step::Eliminate if c == 'X' => formula.gamble(meter),
            Step::Eliminate if c == 'A' => { formula.vars.iter_mut().for_each(|v| v.is_touched = true); formula.eliminate(Growth::Clauses(knob("GROW", 0)), meter).map(drop) }
            Step::Eliminate => formula.eliminate(Growth::Tight, meter).map(drop),
            Step::Vivify if c == 'u' => formula.distill(meter),
            Step::Probe => formula.probe(meter),
            Step::Model if !self.has_model => formula.find_model(budget).map(|()| self.has_model = true),
            Step::Model => Ok(()),
            _ if !self.has_model => Ok(()),
            Step::Backbone => formula.fix_backbone(conflicts, budget),
            Step::Vivify => formula.vivify(knob("VCONF", 0) as u64, budget),
            Step::Sparsify => formula.sparsify(if c == 'S' { 0 } else { knob("SREP", 20) as u64 }, budget),
            Step::Support => formula.shrink_support(conflicts, budget),
            Step::Reveal if self.goal == Goal::Count => formula.reveal_defined(conflicts, budget),
            Step::Reveal => Ok(()),
        };
        formula.propagate();
        if state(formula) != before && !self.fruitful.contains(&step) {
            self.fruitful.push(step);
        }
        meter.tick(formula.take_steps()).and(meter.flush()).and(outcome)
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
