//! One incremental SAT solver whose models are the worlds of a base.
//!
//! Questions are asked by assumptions, so what the solver learns serves all later ones.

use worlds_base::{Budget, Stop};
use worlds_counter::gates::TRUE;
use worlds_counter::{Lit, SatSolver, Var};

use super::{Base, Conditional, Formula, World};

/// Atoms, in ascending order, with the values that replace theirs.
pub type Patch = [(usize, bool)];

pub struct Oracle<'a> {
    base: &'a Base,
    budget: &'a Budget,
    /// Atom `i` is its variable `i`.
    pub solver: SatSolver,
    /// For each conditional of the base, the literal that says it is falsified.
    pub falsified: Vec<Lit>,
}

impl<'a> Oracle<'a> {
    pub fn new(base: &'a Base, budget: &'a Budget) -> Self {
        let solver = SatSolver::new(base.atoms.len());
        let mut oracle = Oracle { base, budget, solver, falsified: Vec::new() };
        oracle.falsified = base.conditionals.iter().map(|c| oracle.side(c, false, &[])).collect();
        oracle
    }

    /// An oracle whose models falsify none of `rules`.
    pub fn obeying(base: &'a Base, rules: impl Iterator<Item = usize>, budget: &'a Budget) -> Self {
        let mut oracle = Oracle::new(base, budget);
        oracle.keeping(rules).into_iter().for_each(|rule| oracle.solver.add_clause([rule]));
        oracle
    }

    /// Adds literals whose conjunction says that `formula` has `value` in the world that `patch`
    /// makes of a model. Nested conjunctions share one gate, which makes every call quicker.
    fn conjuncts(&mut self, formula: &Formula, value: bool, patch: &Patch, all: &mut Vec<Lit>) {
        match formula {
            Formula::Constant(constant) => all.push(TRUE.signed(*constant == value)),
            Formula::Atom(atom) => match patch.binary_search_by_key(atom, |&(atom, _)| atom) {
                Ok(at) => all.push(TRUE.signed(patch[at].1 == value)),
                Err(_) => all.push(Var::new(*atom).lit(value)),
            },
            Formula::Not(inner) => self.conjuncts(inner, !value, patch, all),
            Formula::And(parts) | Formula::Or(parts) => {
                if matches!(formula, Formula::And(_)) == value {
                    parts.iter().for_each(|part| self.conjuncts(part, value, patch, all));
                } else {
                    let mut opposite = Vec::new();
                    self.conjuncts(formula, !value, patch, &mut opposite);
                    all.push(!self.solver.gates().and(opposite));
                }
            }
        }
    }

    /// The literal that says that the patched world verifies `conditional`, or else falsifies it.
    pub fn side(&mut self, conditional: &Conditional, verified: bool, patch: &Patch) -> Lit {
        let mut all = Vec::new();
        self.conjuncts(&conditional.antecedent, true, patch, &mut all);
        self.conjuncts(&conditional.consequent, verified, patch, &mut all);
        self.solver.gates().and(all)
    }

    /// The assumptions that none of these conditionals is falsified.
    pub fn keeping(&self, conditionals: impl IntoIterator<Item = usize>) -> Vec<Lit> {
        conditionals.into_iter().map(|c| !self.falsified[c]).collect()
    }

    /// A world with these assumptions. If there is none, [`SatSolver::in_core`] says why.
    pub fn solve(&mut self, assumptions: &[Lit]) -> Result<Option<World>, Stop> {
        let is_satisfiable = self.solver.solve(assumptions, self.budget)?;
        let holds = |lit: Lit| self.solver.value(lit);
        Ok(is_satisfiable.then(|| World {
            atoms: (0..self.base.atoms.len())
                .map(|atom| holds(Var::new(atom).positive()))
                .collect(),
            falsified: (0..self.falsified.len()).filter(|&c| holds(self.falsified[c])).collect(),
        }))
    }

    /// Those of `conditionals` that the latest call assumed not to be falsified, and that are in its
    /// unsatisfiable core.
    pub fn blamed(&self, conditionals: impl IntoIterator<Item = usize>) -> Vec<usize> {
        conditionals.into_iter().filter(|&c| self.solver.in_core(!self.falsified[c])).collect()
    }

    /// A patch of few atoms after which `world` meets `assumptions`, which must have a world.
    ///
    /// With k independent conflicts, a refinement would have to rule out 2^k worlds one by one.
    /// Ruling out every world that one patch improves deals with them all at once.
    pub fn patch(&mut self, world: &World, assumptions: &[Lit]) -> Result<Box<Patch>, Stop> {
        let atoms = world.atoms.iter().enumerate();
        let mut unchanged: Vec<Lit> =
            atoms.map(|(atom, &value)| Var::new(atom).lit(value)).collect();
        // Calls that fail are cheap, so start with every atom fixed, and free one from each core.
        loop {
            if let Some(near) = self.solve(&[assumptions, &unchanged].concat())? {
                let atoms = near.atoms.into_iter().enumerate();
                return Ok(atoms.filter(|&(atom, value)| value != world.atoms[atom]).collect());
            }
            let last = unchanged.iter().rposition(|&atom| self.solver.in_core(atom));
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
