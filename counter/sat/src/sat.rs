//! An incremental SAT solver over gates that stops when its budget does. It wraps `batsat`.

use batsat::{Callbacks, ClauseKind, SolverInterface, SolverOpts, lbool};
use worlds_base::{Budget, Stop};

use crate::gates::{ClauseSink, FALSE, Gates, TRUE, Tseitin};
use crate::tuning::{SAT_STEPS_PER_CONFLICT, SAT_STEPS_PER_GATE};
use crate::{Lit, Var};

/// Answers many questions about one growing set of clauses, and keeps what it learns. Clauses,
/// assumptions and answers are all in the signals of its [`Gates`], constants included.
///
/// ```
/// use worlds_base::Budget;
/// use worlds_counter::SatSolver;
///
/// let budget = Budget::unlimited();
/// let mut solver = SatSolver::new(0);
/// let [a, b, c] = [(); 3].map(|()| solver.gates().input());
/// let both = solver.gates().and([a, b]);
/// solver.add_clause([!both]);
/// assert!(solver.solve(&[a], &budget)? && solver.value(!b));
/// assert!(!solver.solve(&[a, c, b], &budget)?);
/// assert!(solver.in_core(a) && solver.in_core(b) && !solver.in_core(c));
/// # Ok::<(), worlds_base::Stop>(())
/// ```
pub struct SatSolver {
    gates: Gates,
    encoder: Tseitin<Batsat>,
    /// The nodes below this one are in the solver.
    encoded: usize,
    /// Whether the latest call assumed [`FALSE`], and so never reached the solver.
    assumed_false: bool,
    /// What a conflict costs. The default suits small problems.
    pub(crate) steps_per_conflict: u64,
}

impl SatSolver {
    /// A solver without clauses, whose first `atoms` variables are inputs.
    pub fn new(atoms: usize) -> Self {
        let gates = Gates::new(atoms).splicing(0);
        let meter = ConflictMeter { budget: None, price: 0, outcome: Ok(()) };
        let solver = batsat::Solver::new(SolverOpts::default(), meter);
        let encoder = Tseitin::new(&gates, Batsat { solver, buffer: Vec::new() }, usize::MAX);
        let steps_per_conflict = SAT_STEPS_PER_CONFLICT;
        SatSolver { gates, encoder, encoded: atoms, assumed_false: false, steps_per_conflict }
    }

    /// The graph, for new inputs and gates. The solver defines every one of them.
    pub fn gates(&mut self) -> &mut Gates {
        &mut self.gates
    }

    fn encode_new_nodes(&mut self) {
        for node in self.encoded..self.gates.nodes() {
            self.encoder.literal(&self.gates, Var::new(node).positive());
            while self.encoder.define_next(&self.gates) {}
        }
        self.encoded = self.gates.nodes();
    }

    /// Requires one of the signals to hold, from now on.
    pub fn add_clause(&mut self, signals: impl IntoIterator<Item = Lit>) {
        self.encode_new_nodes();
        self.encoder.clause(&self.gates, signals);
    }

    /// Whether there is a model in which all the assumptions hold. If so, [`SatSolver::value`]
    /// reads it. If not, [`SatSolver::in_core`] says which assumptions are to blame.
    pub fn solve(&mut self, assumptions: &[Lit], budget: &Budget) -> Result<bool, Stop> {
        self.encode_new_nodes();
        budget.spend(SAT_STEPS_PER_GATE * (self.gates.nodes() - self.gates.atoms()) as u64)?;
        self.assumed_false = assumptions.contains(&FALSE);
        if self.assumed_false {
            return Ok(false);
        }
        let assumptions: Vec<_> = assumptions.iter().filter_map(|&a| self.literal(a)).collect();
        let solver = &mut self.encoder.sink.solver;
        let (budget, price) = (Some(budget.clone()), self.steps_per_conflict);
        *solver.cb_mut() = ConflictMeter { budget, price, outcome: Ok(()) };
        let answer = solver.solve_limited(&assumptions);
        solver.cb().outcome.map(|()| answer == lbool::TRUE)
    }

    /// The solver's literal for a signal, unless it is a constant or newer than the latest call.
    fn literal(&self, signal: Lit) -> Option<batsat::Lit> {
        self.encoder.known(signal).filter(|literal| literal.var() != TRUE.var()).map(to_batsat)
    }

    /// Whether a signal holds in the model of the latest call. It must be older than that call.
    pub fn value(&self, signal: Lit) -> bool {
        let solver = &self.encoder.sink.solver;
        self.literal(signal).map_or(signal == TRUE, |lit| solver.value_lit(lit) == lbool::TRUE)
    }

    /// Whether a signal is in the unsatisfiable core of the latest call, which found no model. The
    /// core is a subset of the assumptions that has no model. It need not be minimal.
    pub fn in_core(&self, signal: Lit) -> bool {
        let solver = &self.encoder.sink.solver;
        match self.assumed_false {
            true => signal == FALSE,
            false => self.literal(signal).is_some_and(|lit| solver.unsat_core_contains_lit(!lit)),
        }
    }
}

fn to_batsat(lit: Lit) -> batsat::Lit {
    batsat::Lit::new(batsat::Var::unsafe_from_idx(lit.var().index() as u32), lit.is_positive())
}

struct Batsat {
    solver: batsat::Solver<ConflictMeter>,
    buffer: Vec<batsat::Lit>,
}

impl ClauseSink for Batsat {
    fn new_input(&mut self) -> Lit {
        Var::new(self.solver.new_var_default().idx() as usize).positive()
    }

    fn new_output(&mut self) -> Lit {
        Var::new(self.solver.new_var(lbool::UNDEF, false).idx() as usize).positive()
    }

    fn push_clause(&mut self, clause: impl Iterator<Item = Lit>) {
        self.buffer.clear();
        self.buffer.extend(clause.map(to_batsat));
        self.solver.add_clause_reuse(&mut self.buffer);
    }
}

/// Charges each conflict to the budget of the current call, and ends the call when that is spent.
struct ConflictMeter {
    budget: Option<Budget>,
    price: u64,
    outcome: Result<(), Stop>,
}

impl Callbacks for ConflictMeter {
    fn on_new_clause(&mut self, _: &[batsat::Lit], kind: ClauseKind) {
        if let (ClauseKind::Learnt, Some(budget)) = (kind, &self.budget) {
            self.outcome = self.outcome.and(budget.spend(self.price));
        }
    }

    fn stop(&self) -> bool {
        self.outcome.is_err()
    }
}
