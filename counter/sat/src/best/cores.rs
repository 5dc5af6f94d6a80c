//! The most probable model as weighted MaxSAT, by the core-guided algorithm OLL (Morgado, Dodaro and
//! Marques-Silva, 2014).
//!
//! The heavier literal of each variable is *soft*: a model that falsifies it has its weight divided
//! by a *cost* above one. A core is a set of soft literals that cannot all hold. Every model pays
//! the least of their costs once, so that is divided out of each, and is charged instead for each
//! failure among them after the first. This keeps the order of the models. A model that satisfies
//! all the soft literals that are left is therefore the best. Costs are exact rationals.
//!
//! Costly literals are assumed first (stratification), and cores are relaxed only once no more can
//! be found without that (weight-aware core extraction).

use dashu::base::BitTest;
use dashu::rational::RBig;
use itertools::Itertools;
use rustsat::encodings::card::{BoundUpper, BoundUpperIncremental, Totalizer};
use rustsat::instances::{BasicVarManager, Cnf, ManageVars};
use rustsat::types;
use worlds_base::{Budget, Stop, Wide};

use crate::circuit::{Best, Weights};
use crate::encoding::totalizer::{from_rustsat, to_rustsat};
use crate::encoding::{Encoding, encode};
use crate::footprint::Footprint;
use crate::tuning::{
    LITERALS_PER_CORE_STEP, STEPS_PER_ASSUMPTION, STEPS_PER_CORE_CONFLICT, STEPS_PER_COST_WORD,
    STEPS_PER_ENCODED_GATE,
};
use crate::{Lit, Problem, SatSolver};

/// A search that can be stopped and resumed.
pub(crate) struct CoreSearch<'a> {
    problem: &'a Problem,
    solver: SatSolver,
    softs: Vec<Soft>,
    /// For each core, the count of its false literals, and the cost of each after the first.
    sums: Vec<(Totalizer, RBig)>,
    /// The bounds that have yet to become soft literals.
    delayed: Vec<Bound>,
    /// The least magnitude that is assumed.
    stratum: f64,
}

struct Soft {
    lit: Lit,
    cost: RBig,
    /// The logarithm of the cost, rounded. It decides only the order of the work.
    magnitude: f64,
    /// The next bound on the same sum. This one implies it, so it waits until this one is in a core.
    looser: Option<Bound>,
}

impl Soft {
    fn new(lit: Lit, cost: RBig, looser: Option<Bound>) -> Self {
        Soft { lit, magnitude: Wide::from(&cost).log10().max(0.0), cost, looser }
    }
}

/// At most `most` literals of the core numbered `sum` are false.
#[derive(Clone, Copy)]
struct Bound {
    sum: usize,
    most: usize,
}

impl<'a> CoreSearch<'a> {
    /// No weight may be negative.
    pub fn new(problem: &'a Problem, budget: &Budget) -> Result<Self, Stop> {
        let clausal = encode(problem, Encoding::default(), |_| false, budget)?;
        Footprint::SOLVER.reserve(clausal.dimensions(), budget)?;
        let (mut solver, mut softs) = (SatSolver::new(clausal.variables()), Vec::new());
        for clause in clausal.clauses() {
            budget.spend(STEPS_PER_ENCODED_GATE)?;
            solver.add_clause(clause.iter().copied());
        }
        for (var, on, off) in problem.weights().filter(|weights| problem.is_shown(weights.0)) {
            budget.check()?;
            let (heavier, low, high) = (var.lit(on > off), on.min(off), on.max(off));
            if low.is_zero() {
                solver.add_clause([heavier]);
            } else if low != high {
                softs.push(Soft::new(heavier, high / low, None));
            }
        }
        let (sums, delayed) = (Vec::new(), Vec::new());
        // At the usual price, the search would leave the compiler no time on a large problem.
        solver.steps_per_conflict =
            STEPS_PER_CORE_CONFLICT + clausal.size() as u64 / LITERALS_PER_CORE_STEP;
        Ok(CoreSearch { problem, solver, softs, sums, delayed, stratum: f64::INFINITY })
    }

    /// Goes on until it has the answer of [`best`](super::best).
    pub fn resume(&mut self, budget: &Budget) -> Result<Option<Best>, Stop> {
        loop {
            let assuming = STEPS_PER_ASSUMPTION * self.softs.len() as u64;
            budget.spend(assuming + self.solver.steps_per_conflict)?;
            let magnitudes = self.softs.iter().map(|soft| soft.magnitude);
            let next = magnitudes.filter(|&magnitude| magnitude < self.stratum).reduce(f64::max);
            let assumed = self.softs.iter().positions(|soft| soft.magnitude >= self.stratum);
            let mut assumed = assumed.collect_vec();
            let lits = assumed.iter().map(|&soft| self.softs[soft].lit).collect_vec();
            if !self.solver.solve(&lits, budget)? {
                assumed.retain(|&soft| self.solver.in_core(self.softs[soft].lit));
                if assumed.is_empty() {
                    return Ok(None);
                }
                self.charge(&assumed, budget)?;
            } else if !self.delayed.is_empty() {
                while let Some(bound) = self.delayed.pop() {
                    self.soften(bound, budget)?;
                }
            } else if let Some(next) = next {
                self.stratum = next / 2.0;
            } else {
                let (problem, solver) = (self.problem, &self.solver);
                let model =
                    problem.vars().map(|v| problem.is_shown(v) && solver.value(v.positive()));
                return Ok(Best::new(model.collect(), &Weights::of(problem)));
            }
        }
    }

    /// Moves the least cost in a core from its literals to their sum. A stop changes nothing.
    fn charge(&mut self, core: &[usize], budget: &Budget) -> Result<(), Stop> {
        let costs = core.iter().map(|&soft| &self.softs[soft].cost);
        let words = costs.clone().map(|cost| cost.numerator().bit_len() as u64 / 64 + 1);
        budget.spend(words.map(|words| words * (STEPS_PER_COST_WORD + words)).sum())?;
        let least = costs.min().expect("the core is not empty").clone();
        let failures = core.iter().map(|&soft| !self.softs[soft].lit).collect_vec();
        for &soft in core {
            let soft = &mut self.softs[soft];
            self.delayed.extend(soft.looser);
            *soft = Soft::new(soft.lit, &soft.cost / &least, None);
        }
        self.softs.retain(|soft| !soft.cost.is_one());
        if failures.len() > 1 {
            self.delayed.push(Bound { sum: self.sums.len(), most: 1 });
            self.sums.push((failures.iter().map(to_rustsat).collect(), least));
        }
        self.solver.add_clause(failures);
        Ok(())
    }

    /// Makes a soft literal of a bound. The work is done in full before a stop is reported.
    fn soften(&mut self, Bound { sum, most }: Bound, budget: &Budget) -> Result<(), Stop> {
        let ((totalizer, cost), gates) = (&mut self.sums[sum], self.solver.gates());
        let mut vars = BasicVarManager::from_next_free(types::Var::new(gates.nodes() as u32));
        let mut clauses = Cnf::new();
        totalizer.encode_ub_change(most..=most, &mut clauses, &mut vars).expect("the bound is low");
        while gates.nodes() < vars.n_used() as usize {
            gates.input();
        }
        clauses.iter().for_each(|clause| self.solver.add_clause(clause.iter().map(from_rustsat)));
        // A bound that every assignment meets has no literal.
        if let Some(lit) = totalizer.enforce_ub(most).expect("the bound is encoded").first() {
            let looser = Bound { sum, most: most + 1 };
            self.softs.push(Soft::new(from_rustsat(lit), cost.clone(), Some(looser)));
        }
        budget.spend(STEPS_PER_ENCODED_GATE * clauses.len() as u64)
    }
}
