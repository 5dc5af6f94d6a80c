//! One incremental SAT solver whose models are the worlds of a base.
//!
//! Questions are asked by assumptions, so what the solver learns serves all later ones.

use batsat::{Callbacks, ClauseKind, Lit, Solver, SolverInterface, SolverOpts, Var, lbool};
use rustc_hash::FxHashMap;
use worlds_base::{Budget, Stop};

use super::{Base, Conditional, Formula, World};

/// Atoms, in ascending order, with the values that replace theirs.
pub type Patch = [(usize, bool)];

/// How many rounds of a refinement deal with one set each, before patches are worth their cost.
/// Tests lower it so that small bases reach every path.
pub const PLAIN_ROUNDS: usize = if cfg!(test) { 0 } else { 8 };

pub struct Oracle<'a> {
    base: &'a Base,
    budget: &'a Budget,
    solver: Solver<Watch<'a>>,
    /// Atom `i` is variable `i`, and this is the next one. It is true in every model.
    truth: Lit,
    conjunctions: FxHashMap<Vec<Lit>, Lit>,
    /// For each conditional of the base, the literal that says it is falsified.
    pub falsified: Vec<Lit>,
}

/// About how many nanoseconds an easy call takes for each gate.
const STEPS_PER_GATE: u64 = 50;
const STEPS_PER_CONFLICT: u64 = 2000;

/// Charges conflicts to the budget, and ends a call when that is spent.
struct Watch<'a> {
    budget: &'a Budget,
    outcome: Result<(), Stop>,
}

impl Callbacks for Watch<'_> {
    fn on_new_clause(&mut self, _: &[Lit], kind: ClauseKind) {
        if kind == ClauseKind::Learnt {
            self.outcome = self.budget.spend(STEPS_PER_CONFLICT);
        }
    }

    fn stop(&self) -> bool {
        self.outcome.is_err()
    }
}

impl<'a> Oracle<'a> {
    pub fn new(base: &'a Base, budget: &'a Budget) -> Self {
        let mut solver = Solver::new(SolverOpts::default(), Watch { budget, outcome: Ok(()) });
        let truth = Lit::new(solver.var_of_int(base.atoms.len() as u32), true);
        solver.add_clause_reuse(&mut vec![truth]);
        let (conjunctions, falsified) = Default::default();
        let mut oracle = Oracle { base, budget, solver, truth, conjunctions, falsified };
        oracle.falsified = base.conditionals.iter().map(|c| oracle.side(c, false, &[])).collect();
        oracle
    }

    /// One whose models falsify none of `rules`.
    pub fn obeying(base: &'a Base, rules: impl Iterator<Item = usize>, budget: &'a Budget) -> Self {
        let mut oracle = Oracle::new(base, budget);
        oracle.keeping(rules).into_iter().for_each(|rule| oracle.add_clause(&[rule]));
        oracle
    }

    pub fn constant(&self, value: bool) -> Lit {
        self.truth.apply_sign(value)
    }

    fn atom(&self, atom: usize, value: bool) -> Lit {
        Lit::new(Var::unsafe_from_idx(atom as u32), value)
    }

    pub fn fresh(&mut self) -> Lit {
        Lit::new(self.solver.new_var_default(), true)
    }

    pub fn add_clause(&mut self, clause: &[Lit]) {
        self.solver.add_clause_reuse(&mut clause.to_vec());
    }

    /// A literal equivalent to the conjunction.
    pub fn and(&mut self, parts: impl IntoIterator<Item = Lit>) -> Lit {
        let mut parts: Vec<Lit> = parts.into_iter().filter(|&part| part != self.truth).collect();
        parts.sort_unstable();
        parts.dedup();
        if parts.contains(&!self.truth) || parts.windows(2).any(|pair| pair[0] == !pair[1]) {
            return !self.truth;
        }
        if parts.len() <= 1 {
            return parts.pop().unwrap_or(self.truth);
        }
        *self.conjunctions.entry(parts).or_insert_with_key(|parts| {
            // Its inputs fix a gate, so the solver never decides it.
            let gate = Lit::new(self.solver.new_var(lbool::UNDEF, false), true);
            for &part in parts {
                self.solver.add_clause_reuse(&mut vec![!gate, part]);
            }
            self.solver
                .add_clause_reuse(&mut parts.iter().map(|&part| !part).chain([gate]).collect());
            gate
        })
    }

    /// A literal equivalent to the disjunction.
    pub fn or(&mut self, parts: impl IntoIterator<Item = Lit>) -> Lit {
        !self.and(parts.into_iter().map(|part| !part))
    }

    /// Adds literals whose conjunction says that `formula` has `value` in the world that `patch`
    /// makes of a model. Nested conjunctions share one gate, which makes every call quicker.
    fn conjuncts(&mut self, formula: &Formula, value: bool, patch: &Patch, all: &mut Vec<Lit>) {
        match formula {
            Formula::Constant(constant) => all.push(self.constant(*constant == value)),
            Formula::Atom(atom) => match patch.binary_search_by_key(atom, |&(atom, _)| atom) {
                Ok(at) => all.push(self.constant(patch[at].1 == value)),
                Err(_) => all.push(self.atom(*atom, value)),
            },
            Formula::Not(inner) => self.conjuncts(inner, !value, patch, all),
            Formula::And(parts) | Formula::Or(parts) => {
                if matches!(formula, Formula::And(_)) == value {
                    parts.iter().for_each(|part| self.conjuncts(part, value, patch, all));
                } else {
                    let mut opposite = Vec::new();
                    self.conjuncts(formula, !value, patch, &mut opposite);
                    all.push(!self.and(opposite));
                }
            }
        }
    }

    /// The literal that says that the patched world verifies `conditional`, or else falsifies it.
    pub fn side(&mut self, conditional: &Conditional, verified: bool, patch: &Patch) -> Lit {
        let mut all = Vec::new();
        self.conjuncts(&conditional.antecedent, true, patch, &mut all);
        self.conjuncts(&conditional.consequent, verified, patch, &mut all);
        self.and(all)
    }

    /// The assumptions that none of these conditionals is falsified.
    pub fn keeping(&self, conditionals: impl IntoIterator<Item = usize>) -> Vec<Lit> {
        conditionals.into_iter().map(|c| !self.falsified[c]).collect()
    }

    /// A world with these assumptions. If there is none, [`Oracle::core`] says why.
    pub fn solve(&mut self, assumptions: &[Lit]) -> Result<Option<World>, Stop> {
        self.budget.spend(STEPS_PER_GATE * self.conjunctions.len() as u64)?;
        let outcome = self.solver.solve_limited(assumptions);
        self.solver.cb().outcome?;
        let holds = |lit: Lit| self.solver.value_lit(lit) == lbool::TRUE;
        Ok((outcome == lbool::TRUE).then(|| World {
            atoms: (0..self.base.atoms.len()).map(|atom| holds(self.atom(atom, true))).collect(),
            falsified: (0..self.falsified.len()).filter(|&c| holds(self.falsified[c])).collect(),
        }))
    }

    /// Assumptions of the latest call that have no world together, sorted.
    pub fn core(&self) -> Vec<Lit> {
        let mut core = self.solver.unsat_core().iter().map(|&lit| !lit).collect::<Vec<_>>();
        core.sort_unstable();
        core
    }

    /// Those of `conditionals` whose keeping is in the core.
    pub fn blamed(&self, conditionals: impl IntoIterator<Item = usize>) -> Vec<usize> {
        let core = self.core();
        let in_core = |c: &usize| core.binary_search(&!self.falsified[*c]).is_ok();
        conditionals.into_iter().filter(in_core).collect()
    }

    /// A patch of few atoms after which `world` meets `assumptions`, which must have a world.
    ///
    /// Independent choices multiply the worlds that a refinement must rule out, and one patch deals
    /// with all their combinations. It also steers the search to the rare worlds that it fails on.
    pub fn patch(&mut self, world: &World, assumptions: &[Lit]) -> Result<Box<Patch>, Stop> {
        let atoms = world.atoms.iter().enumerate();
        let mut unchanged: Vec<Lit> = atoms.map(|(atom, &value)| self.atom(atom, value)).collect();
        // Calls that fail cost little, so it asks for no change, and gives up one atom of each core.
        loop {
            if let Some(near) = self.solve(&[assumptions, &unchanged].concat())? {
                let atoms = near.atoms.into_iter().enumerate();
                return Ok(atoms.filter(|&(atom, value)| value != world.atoms[atom]).collect());
            }
            let core = self.core();
            let last = unchanged.iter().rposition(|atom| core.binary_search(atom).is_ok());
            unchanged.remove(last.expect("the assumptions alone have a world"));
        }
    }

    /// Improves `world`, which meets `assumptions`, until no world that meets them falsifies a
    /// proper subset of what it falsifies in `group`. The assumptions then hold it to that subset.
    pub fn shrink(
        &mut self,
        mut world: World,
        group: &[usize],
        assumptions: &mut Vec<Lit>,
    ) -> Result<World, Stop> {
        let mut open = group.to_vec();
        loop {
            assumptions.extend(self.keeping(open.extract_if(.., |c| !world.falsifies(*c))));
            let Some(conditional) = open.pop() else { return Ok(world) };
            assumptions.push(!self.falsified[conditional]);
            match self.solve(assumptions)? {
                Some(better) => world = better,
                None => drop(assumptions.pop()),
            }
        }
    }
}
