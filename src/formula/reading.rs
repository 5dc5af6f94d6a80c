//! Making a formula, from clauses or from a file, and saying what it holds.

use std::fmt;
use std::path::Path;
use std::sync::Arc;

use dashu::rational::RBig;
use itertools::Itertools;
use serde::{Deserialize, Serialize};
use worlds_base::{Diagnostic, Error, Remedy, Source};
use worlds_counter::formats::{self, MAX_VARIABLES, Reading, Task};
use worlds_counter::{Lit, Problem};

use super::Formula;
use crate::Session;

/// What a [`Formula`] holds. It displays as a line for each size and note.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct FormulaSummary {
    /// `formula` or `decision-DNNF`.
    pub kind: String,
    /// What its count is: `mc`, `wmc`, `pmc` or `pwmc`.
    pub task: String,
    /// Sentences on how the file was read.
    pub notes: Vec<String>,
    /// The number of `variables` and, where they apply, of `gates`, `edges`, `clauses`, `linear_constraints`,
    /// `shown_variables` and `weighted_variables`.
    #[serde(flatten)]
    pub sizes: worlds_results::Named<usize>,
}

impl fmt::Display for FormulaSummary {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (label, size) in &self.sizes {
            writeln!(f, "  {}: {size}", label.replace('_', " "))?;
        }
        self.notes.iter().try_for_each(|note| writeln!(f, "note: {note}"))
    }
}

impl Formula {
    /// The conjunction of `clauses` over the variables from 1 to `variables`, in the default
    /// [`Session`].
    pub fn new<C: AsRef<[i32]>>(
        clauses: impl IntoIterator<Item = C>,
        variables: usize,
    ) -> Result<Self, Error> {
        if variables > MAX_VARIABLES {
            let message = format!("a formula has at most {MAX_VARIABLES} variables");
            return Err(Error::TooLarge(Diagnostic::new(message)));
        }
        Formula::of(Problem::new(variables), variables, &Session::default()).changed(
            |formula, problem| {
                clauses.into_iter().try_for_each(|clause| {
                    let lits = clause.as_ref().iter().map(|&number| formula.literal(number, "use"));
                    lits.process_results(|lits| problem.add_clause(lits))
                })
            },
        )
    }

    /// The formula with further constraints. Each has terms, which are coefficients of literals, and
    /// a bound that the sum for the true literals may not pass.
    pub fn at_most(&self, constraints: &[(Vec<(i32, i32)>, i32)]) -> Result<Self, Error> {
        if self.circuit.is_some() {
            return Err(Diagnostic::new("a circuit takes no further constraints").into());
        }
        self.changed(|formula, problem| {
            constraints.iter().try_for_each(|(terms, bound)| {
                let negated = |&(coefficient, number): &(i32, i32)| {
                    formula.literal(number, "use").map(|lit| (-i64::from(coefficient), lit))
                };
                let terms: Vec<_> = terms.iter().map(negated).try_collect()?;
                let added = problem.add_linear(terms, -i64::from(*bound));
                added.map_err(|_| Diagnostic::new("the coefficients add up to too much"))
            })
        })
    }

    /// The formula with these weights on literals. A literal that has never been given one weighs 1.
    pub fn weighted(&self, weights: impl IntoIterator<Item = (i32, RBig)>) -> Result<Self, Error> {
        let mut weighted = self.changed(|formula, problem| {
            weights.into_iter().try_for_each(|(number, weight)| {
                let lit = formula.literal(number, "weigh")?;
                problem.set_weight(lit, weight);
                Ok(())
            })
        })?;
        weighted.task.weighted = true;
        Ok(weighted)
    }

    /// The formula projected on the variables `shown`, so that only they tell models apart.
    pub fn projected(&self, shown: &[i32]) -> Result<Self, Error> {
        if self.circuit.is_some() {
            let error = Diagnostic::new("a circuit cannot be projected");
            return Err(error.help("project the formula, and then compile it").into());
        }
        let mut projected = self.changed(|formula, problem| {
            let vars = shown.iter().map(|&number| formula.literal(number, "show").map(Lit::var));
            vars.process_results(|vars| problem.set_projection(vars))
        })?;
        projected.task.projected = true;
        Ok(projected)
    }

    /// Reads a CNF, KNF, OPB or circuit file, in the default [`Session`].
    pub fn load(path: impl AsRef<Path>) -> Result<Self, Error> {
        let session = Session::default();
        Formula::read(session.read(path)?, &Reading::default(), &session)
    }

    /// Reads the text of a CNF, KNF, OPB or circuit file. A circuit is verified to be decomposable
    /// and deterministic.
    pub fn read(source: Source, reading: &Reading, session: &Session) -> Result<Self, Error> {
        Formula::parse(source, reading.clone(), true, session)
    }

    /// As [`Formula::read`], without verifying a circuit. The counts of a flawed one are wrong.
    pub fn read_trusted(
        source: Source,
        reading: &Reading,
        session: &Session,
    ) -> Result<Self, Error> {
        Formula::parse(source, reading.clone(), false, session)
    }

    fn parse(
        source: Source,
        reading: Reading,
        verifies: bool,
        session: &Session,
    ) -> Result<Self, Error> {
        let instance = session.run(move |budget| {
            budget.report(format!("reading {}", source.name()));
            let instance = formats::read(&source, &reading, budget)?;
            match if verifies { instance.verify(budget) } else { Ok(()) } {
                Err(Error::Input(flaw)) => Err(flaw.remedy(Remedy::TrustCircuit).into()),
                outcome => outcome.map(|()| instance),
            }
        })?;
        let formats::Instance { problem, circuit, task, variables, notes, .. } = instance;
        let circuit = circuit.map(Arc::new);
        Ok(Formula { circuit, task, notes, ..Formula::of(problem, variables, session) })
    }

    /// Says what the formula holds.
    pub fn summary(&self) -> FormulaSummary {
        let (problem, circuit) = (&self.problem, self.circuit.as_ref());
        let sizes = [
            ("variables", Some(self.variables)),
            ("gates", circuit.map(|circuit| circuit.gates())),
            ("edges", circuit.map(|circuit| circuit.edges())),
            ("clauses", circuit.is_none().then(|| problem.clauses().len())),
            ("linear_constraints", circuit.is_none().then(|| problem.linears().len())),
            ("shown_variables", problem.projection().map(<[_]>::len)),
            ("weighted_variables", problem.is_weighted().then(|| problem.weights().len())),
        ];
        FormulaSummary {
            kind: if circuit.is_some() { "decision-DNNF" } else { "formula" }.to_owned(),
            task: self.task.to_string(),
            notes: self.notes.clone(),
            sizes: sizes
                .into_iter()
                .filter_map(|(name, size)| Some((name.into(), size?)))
                .collect(),
        }
    }

    /// The formula of a problem whose first `variables` variables define the others.
    pub(crate) fn of(problem: Problem, variables: usize, session: &Session) -> Self {
        Formula {
            variables,
            task: Task::of(&problem),
            problem: Arc::new(problem),
            rounding: None,
            circuit: None,
            compiled: Arc::default(),
            assumptions: Vec::new(),
            notes: Vec::new(),
            session: session.clone(),
        }
    }

    /// The formula with a copy of its problem that `change` has edited.
    fn changed(
        &self,
        change: impl FnOnce(&Formula, &mut Problem) -> Result<(), Diagnostic>,
    ) -> Result<Self, Error> {
        let mut problem = Problem::clone(&self.problem);
        change(self, &mut problem)?;
        Ok(Formula { problem: Arc::new(problem), compiled: Arc::default(), ..self.clone() })
    }
}
