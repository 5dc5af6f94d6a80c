//! Preprocessing that keeps the count, in the manner of B+E (Lagniez, Lonca and Marquis, 2016).
//!
//! Every technique either keeps the models, or quantifies away a variable that is hidden or that the
//! others determine, or sums out variables that contribute a constant factor. Linear constraints are
//! set aside, and their variables are *frozen*: no technique may remove them.

mod convert;
mod define;
mod eliminate;
mod formula;
mod gate;
mod implied;
mod ledger;
mod oracle;
mod private;
mod probe;
mod subsume;
mod techniques;

use dashu::rational::RBig;
use worlds_base::{Budget, Stop};

use crate::footprint::Footprint;
use crate::{Circuit, Linear, Problem, Var};
use formula::Formula;
use techniques::TIERS;
#[cfg(test)]
pub(crate) use techniques::Technique;

use crate::tuning::{REPEAT_PERCENT, TECHNIQUE_STEPS};

/// What the reduced problem must have in common with the given one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Goal {
    /// The count.
    Count,
    /// The models, as projected. Every shown variable is frozen, and no hidden one becomes shown.
    Equivalence,
}

/// A smaller problem, whose count times `factor` is that of the given one.
#[derive(Clone, Debug)]
pub(crate) struct Reduced {
    /// It is satisfiable exactly if the given one is.
    pub problem: Problem,
    /// What the variables that are gone contribute.
    pub factor: RBig,
    /// The name that each variable had in the given problem, in increasing order. All frozen ones
    /// are here.
    pub names: Vec<Var>,
}

impl Reduced {
    /// The circuit of the given problem, which had `variables` variables, from that of this one.
    /// It requires [`Goal::Equivalence`].
    pub fn restore(&self, circuit: Circuit, variables: usize) -> Circuit {
        circuit.renamed(&self.names, variables)
    }
}

/// Simplifies a problem a little at a time.
pub(crate) struct Preprocessor {
    formula: Formula,
    linears: Vec<Linear>,
    frozen: Vec<Var>,
    goal: Goal,
    /// The next technique: its tier, and its place there.
    next: (usize, usize),
    /// The size of the clauses when the tier last began.
    size_before: (usize, usize),
    /// Whether a technique ran out of steps, so that the tiers must be gone through again.
    has_skipped: bool,
    /// The techniques that have changed the problem.
    #[cfg(test)]
    pub fruitful: Vec<Technique>,
}

impl Preprocessor {
    /// Propagates the units, in linear time.
    pub fn new(problem: &Problem, goal: Goal) -> Self {
        let (formula, frozen) = Formula::load(problem, goal);
        let linears = problem.linears().to_vec();
        Preprocessor {
            formula,
            linears,
            frozen,
            goal,
            next: (0, 0),
            size_before: (0, 0),
            has_skipped: false,
            #[cfg(test)]
            fruitful: Vec::new(),
        }
    }

    /// Works for about `steps`, and says whether there is nothing left to try. It may be called
    /// again, best with several times as many.
    pub fn run(&mut self, steps: u64, budget: &Budget) -> Result<bool, Stop> {
        let allowance = budget.with_steps(steps);
        while let Some(tier) = TIERS.get(self.next.0) {
            let size = self.size();
            #[cfg(test)]
            let defined = self.formula.defined();
            if size.0 == 0 {
                return Ok(true);
            } else if allowance.spend(4 * self.formula.vars.len() as u64).is_err() {
                return budget.check().map(|()| false);
            }
            let Some(&technique) = tier.techniques.get(self.next.1) else {
                let (vars, lits) = std::mem::replace(&mut self.size_before, size);
                let shrank = size.0 * 100 < vars * REPEAT_PERCENT.0
                    || size.1 * 100 < lits * REPEAT_PERCENT.1;
                self.next = (self.next.0 + usize::from(!(tier.repeats && shrank)), 0);
                continue;
            };
            if self.goal == Goal::Count || !technique.changes_roles() {
                let patience =
                    allowance.with_steps((steps / 2).max(TECHNIQUE_STEPS * size.1 as u64));
                match technique.apply(&mut self.formula, tier.effort, &patience) {
                    Err(Stop::Steps) if allowance.check().is_err() => continue,
                    Err(Stop::Steps) => self.has_skipped = true,
                    // A technique that does not fit in memory is left out.
                    Err(Stop::Memory) => budget.reserve(0)?,
                    outcome => outcome?,
                }
            }
            self.next.1 += 1;
            #[cfg(test)]
            if (self.size(), self.formula.defined()) != (size, defined) {
                self.fruitful.push(technique);
            }
        }
        if std::mem::take(&mut self.has_skipped) {
            self.next = (0, 0);
        }
        Ok(self.next.0 == TIERS.len())
    }

    /// The number of variables in the clauses, and of their occurrences.
    fn size(&self) -> (usize, usize) {
        if self.formula.is_refuted { (0, 0) } else { self.formula.size() }
    }

    /// The problem as it stands.
    pub fn reduced(&mut self, budget: &Budget) -> Result<Reduced, Stop> {
        // The constraints that were set aside come back too.
        let mut size = self.formula.dimensions();
        size.literals += self.linears.iter().map(|linear| linear.terms().len()).sum::<usize>();
        Footprint::PREPROCESSOR.reserve(size, budget)?;
        self.formula.compact();
        Ok(self.formula.unload(&self.linears, &self.frozen))
    }
}
