//! Many SAT calls on one formula, each costing only as much as its answer differs from one known
//! model.
//!
//! Most questions that preprocessing asks have a model, and a solver would assign every variable to
//! find it. Here the unassigned variables keep their known values, so only the clauses of a literal
//! that was flipped can be false, and only those are repaired.

use worlds_base::{Budget, Meter, Stop};

use crate::lists::Lists;
use crate::tuning::MAX_REPAIRS;
use crate::{Lit, Problem, Solver, Var};

/// How many conflicts the SAT solver may spend on a question.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Effort {
    #[default]
    None,
    Slight,
    Fair,
    Great,
    /// The question has been answered.
    Settled,
}

impl Effort {
    /// What to record of a question that was tried this hard.
    pub fn after(self, answer: Option<bool>) -> Effort {
        if answer.is_some() { Effort::Settled } else { self }
    }

    /// The conflicts allowed to a question about a variable.
    pub fn per_variable(self) -> u64 {
        if self < Effort::Great { 1000 } else { 10_000 }
    }

    /// The conflicts allowed to a question about a clause, of which there are many more.
    pub fn per_clause(self) -> u64 {
        match self {
            Effort::None | Effort::Slight => 0,
            Effort::Fair => 5,
            Effort::Great | Effort::Settled => 200,
        }
    }
}

pub(super) struct Oracle<'a> {
    pub solver: Solver,
    /// The literals of the latest model that are false in the known one.
    pub flipped: Vec<Lit>,
    /// Indexed by literal.
    known: Vec<bool>,
    /// The clauses of three or more literals, which propagation alone does not repair. `occurs`
    /// lists, for each literal, those that hold it.
    clauses: Lists<Lit>,
    occurs: Lists<u32>,
    budget: &'a Budget,
    meter: Meter<'a>,
    /// The conflicts allowed to one question.
    conflicts: u64,
}

impl<'a> Oracle<'a> {
    /// `model` must satisfy `problem`.
    pub fn new(
        problem: &Problem,
        model: impl Fn(Var) -> bool,
        conflicts: u64,
        budget: &'a Budget,
    ) -> Self {
        let known: Vec<bool> = problem.vars().flat_map(|var| [model(var), !model(var)]).collect();
        debug_assert!(problem.holds(|lit| known[lit.index()]));
        let mut clauses = Lists::default();
        problem
            .clauses()
            .filter(|clause| clause.len() > 2)
            .for_each(|clause| clauses.push(clause.iter().copied()));
        let held = clauses
            .iter()
            .zip(0..)
            .flat_map(|(clause, id)| clause.iter().map(move |lit| (lit.index(), id)));
        let occurs = Lists::grouped(known.len(), held);
        let mut solver = Solver::new(problem);
        problem.vars().for_each(|var| solver.prefer(var.lit(model(var))));
        Oracle {
            solver,
            flipped: Vec::new(),
            known,
            clauses,
            occurs,
            budget,
            meter: Meter::new(budget),
            conflicts,
        }
    }

    /// Whether a model extends the trail and `assumptions`, if that is settled within the limit.
    /// The known model must satisfy the clauses under the trail.
    pub fn solve(&mut self, assumptions: &[Lit]) -> Result<Option<bool>, Stop> {
        let (level, start) = (self.solver.level(), self.solver.trail().len());
        let is_consistent = assumptions.iter().all(|&lit| self.solver.decide(lit));
        let mut answer = if is_consistent { self.repair(start)? } else { Some(false) };
        self.solver.retreat(level);
        if answer.is_none() && self.conflicts > MAX_REPAIRS {
            answer = self.solver.solve(assumptions, self.conflicts, self.budget)?;
            let model =
                (0..self.known.len() / 2).map(Var::new).map(|var| var.lit(self.solver.phase(var)));
            self.flipped = model.filter(|lit| !self.known[lit.index()]).collect();
        }
        self.meter.tick(50 + self.solver.take_steps())?;
        Ok(answer)
    }

    fn repair(&mut self, start: usize) -> Result<Option<bool>, Stop> {
        let floor = self.solver.level();
        for _ in 0..self.conflicts.min(MAX_REPAIRS) {
            if self.repair_once(start)? {
                return Ok(Some(true));
            }
            while !self.solver.is_consistent() {
                if self.solver.level() == floor {
                    return Ok(Some(false));
                }
                self.solver.retreat(self.solver.level() - 1);
            }
        }
        Ok(None)
    }

    /// Makes each false clause true by a decision, until none is left or there is a conflict.
    fn repair_once(&mut self, start: usize) -> Result<bool, Stop> {
        let Oracle { solver, known, clauses, occurs, flipped, meter, .. } = self;
        flipped.clear();
        let mut next = start;
        while let Some(&lit) = solver.trail().get(next) {
            next += 1;
            if known[lit.index()] {
                continue;
            }
            flipped.push(lit);
            let weakened = &occurs[(!lit).index()];
            meter.tick(5 + 10 * weakened.len() as u64)?;
            for &id in weakened {
                let clause = &clauses[id as usize];
                if clause.iter().any(|&lit| solver.value(lit).unwrap_or(known[lit.index()])) {
                    continue;
                }
                let unset = clause.iter().filter(|&&lit| solver.value(lit).is_none());
                let gentlest = unset.min_by_key(|&&lit| occurs[(!lit).index()].len());
                if !solver.decide(*gentlest.expect("propagation leaves no clause false")) {
                    return Ok(false);
                }
            }
        }
        Ok(true)
    }

    /// Calls `keep` on each selector in turn, with the later ones and those already kept assumed.
    /// Halving the list makes that `n log n` assumptions in all.
    pub fn sieve(
        &mut self,
        selectors: &[Lit],
        keep: &mut impl FnMut(&mut Self, Lit) -> Result<bool, Stop>,
    ) -> Result<Vec<Lit>, Stop> {
        if let [] | [_] = selectors {
            let kept = selectors.first().map_or(Ok(false), |&only| keep(self, only))?;
            return Ok(if kept { selectors.to_vec() } else { Vec::new() });
        }
        let (level, (first, second)) =
            (self.solver.level(), selectors.split_at(selectors.len() / 2));
        let mut kept = Vec::new();
        for (half, is_first) in [(first, true), (second, false)] {
            for &selector in if is_first { second } else { &kept } {
                self.solver.assume(selector);
            }
            kept.extend(self.sieve(half, keep)?);
            self.solver.backtrack(level);
        }
        Ok(kept)
    }
}
