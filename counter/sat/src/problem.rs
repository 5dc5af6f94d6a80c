//! What is to be counted: constraints, weights and a projection.

use std::sync::Arc;

use dashu::rational::RBig;
use itertools::Itertools;
use smallvec::SmallVec;

use crate::footprint::Dimensions;
use crate::linear::Normal;
use crate::lists::Lists;
use crate::weights::Weights;
use crate::{Linear, Lit, Overflow, Var};

/// Clauses and linear constraints, with the weights and the projection to count them under.
///
/// Its count is the sum, over the assignments to the projection that extend to a model, of the
/// product of their literals' weights. Without a projection every variable is in it, and a literal
/// weighs 1 unless told. Methods panic if given a variable that the problem does not have.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Problem {
    variables: usize,
    clauses: Lists<Lit>,
    linears: Vec<Linear>,
    /// Copies of a problem share them.
    weights: Arc<Weights>,
    projection: Option<Vec<Var>>,
    support: Option<Vec<Var>>,
}

impl Problem {
    /// A problem with `variables` variables and no constraint.
    pub fn new(variables: usize) -> Self {
        assert!(variables <= Var::LIMIT, "too many variables");
        Problem { variables, ..Self::default() }
    }

    /// How many variables there are.
    pub fn variables(&self) -> usize {
        self.variables
    }

    /// Every variable, in order.
    pub fn vars(&self) -> impl DoubleEndedIterator<Item = Var> + ExactSizeIterator + Clone + use<> {
        (0..self.variables).map(Var::new)
    }

    /// Adds a variable.
    pub fn new_var(&mut self) -> Var {
        assert!(self.variables < Var::LIMIT, "too many variables");
        self.variables += 1;
        Var::new(self.variables - 1)
    }

    /// Requires one of `lits` to be true. The clause is kept sorted and without repeats, or
    /// dropped if it holds a literal and its negation. The empty clause has no model.
    pub fn add_clause(&mut self, lits: impl IntoIterator<Item = Lit>) {
        let mut lits: SmallVec<[Lit; 16]> = lits.into_iter().collect();
        lits.sort_unstable();
        lits.dedup();
        self.assert_known(lits.last().map(|lit| lit.var()));
        if lits.windows(2).all(|pair| pair[0] != !pair[1]) {
            self.clauses.push(lits);
        }
    }

    /// The clauses.
    pub fn clauses(&self) -> impl ExactSizeIterator<Item = &[Lit]> + Clone {
        self.clauses.iter()
    }

    pub(crate) fn clause(&self, number: usize) -> &[Lit] {
        &self.clauses[number]
    }

    /// Requires at least `bound` of `lits` to be true.
    pub fn add_at_least(&mut self, lits: impl IntoIterator<Item = Lit>, bound: usize) {
        let bound = i64::try_from(bound).unwrap_or(i64::MAX);
        self.add_linear(lits.into_iter().map(|lit| (1, lit)), bound)
            .expect("ones have a small sum");
    }

    /// Requires at most `bound` of `lits` to be true.
    pub fn add_at_most(&mut self, lits: impl IntoIterator<Item = Lit>, bound: usize) {
        let negated = lits.into_iter().map(|lit| !lit).collect_vec();
        let bound = negated.len().saturating_sub(bound);
        self.add_at_least(negated, bound);
    }

    /// Requires `Σ coefficient · literal ≥ bound`. Coefficients may have any sign, and variables
    /// may repeat. A constraint that amounts to a clause, or to units, is stored as such.
    pub fn add_linear(
        &mut self,
        terms: impl IntoIterator<Item = (i64, Lit)>,
        bound: i64,
    ) -> Result<(), Overflow> {
        self.add_inequality(None, terms, bound)
    }

    /// Requires `gate ↔ (Σ coefficient · literal ≥ bound)`, as [`Problem::add_linear`] reads it.
    pub fn add_reified(
        &mut self,
        gate: Lit,
        terms: impl IntoIterator<Item = (i64, Lit)>,
        bound: i64,
    ) -> Result<(), Overflow> {
        self.add_inequality(Some(gate), terms, bound)
    }

    pub(crate) fn add_inequality(
        &mut self,
        gate: Option<Lit>,
        terms: impl IntoIterator<Item = (i64, Lit)>,
        bound: i64,
    ) -> Result<(), Overflow> {
        let not_gate = gate.map(|gate| !gate);
        let linear = match Linear::normal(terms, bound, gate)? {
            Normal::Linear(linear) => linear,
            Normal::Constant(value) => {
                if !value || gate.is_some() {
                    self.add_clause(gate.map(|gate| gate.signed(value)));
                }
                return Ok(());
            }
        };
        let lits = || linear.terms().iter().map(|term| term.1);
        let slack = linear.total() - linear.bound();
        if linear.bound() == 1 {
            self.add_clause(lits().chain(not_gate));
            lits().cartesian_product(gate).for_each(|(lit, gate)| self.add_clause([!lit, gate]));
        } else if linear.terms().iter().all(|term| term.0 > slack) {
            lits().for_each(|lit| self.add_clause(not_gate.into_iter().chain([lit])));
            if let Some(gate) = gate {
                self.add_clause(lits().map(|lit| !lit).chain([gate]));
            }
        } else {
            self.assert_known(lits().chain(gate).map(Lit::var));
            self.linears.push(linear);
        }
        Ok(())
    }

    pub(crate) fn push_linear(&mut self, linear: Linear) {
        self.linears.push(linear);
    }

    /// The same variables, weights, projection and support.
    pub(crate) fn without_constraints(&self) -> Problem {
        Problem {
            weights: self.weights.clone(),
            projection: self.projection.clone(),
            support: self.support.clone(),
            ..Problem::new(self.variables)
        }
    }

    pub(crate) fn without_clauses(&self) -> Problem {
        Problem { linears: self.linears.clone(), ..self.without_constraints() }
    }

    /// The linear constraints.
    pub fn linears(&self) -> &[Linear] {
        &self.linears
    }

    /// The linear constraints as inequalities without gates.
    pub(crate) fn inequalities(&self) -> impl Iterator<Item = Linear> {
        self.linears.iter().flat_map(Linear::inequalities)
    }

    /// How many literals the constraints hold in all.
    pub fn size(&self) -> usize {
        self.clauses.items().len() + self.linears.iter().map(|l| l.terms().len()).sum::<usize>()
    }

    pub(crate) fn dimensions(&self) -> Dimensions {
        let paired = 2 * self.clauses().filter(|clause| clause.len() == 2).count();
        Dimensions {
            variables: self.variables,
            weighted: self.weights.pairs.len(),
            paired,
            literals: self.size() - paired,
        }
    }

    /// Whether every constraint holds when `is_true` says which literals do.
    pub fn holds(&self, is_true: impl Fn(Lit) -> bool) -> bool {
        self.clauses().all(|clause| clause.iter().any(|&lit| is_true(lit)))
            && self.linears.iter().all(|linear| linear.holds(&is_true))
    }

    /// Sets the weight of one literal, and leaves its negation's as it was.
    pub fn set_weight(&mut self, lit: Lit, weight: RBig) {
        self.assert_known([lit.var()]);
        Arc::make_mut(&mut self.weights).set(lit, weight);
    }

    /// The weight of a literal.
    pub fn weight(&self, lit: Lit) -> &RBig {
        self.weights.of_literal(lit)
    }

    /// Each variable that was given a weight, in order, with its weights when true and when false.
    pub fn weights(&self) -> impl ExactSizeIterator<Item = (Var, &RBig, &RBig)> + Clone {
        self.weights.pairs.iter().map(|(&var, (on, off))| (var, on, off))
    }

    /// Whether any literal was given a weight.
    pub fn is_weighted(&self) -> bool {
        !self.weights.pairs.is_empty()
    }

    /// Multiplies the weight of every model, and so the count, by `factor`. A preprocessor leaves one
    /// for the variables that it has removed.
    pub fn set_factor(&mut self, factor: RBig) {
        Arc::make_mut(&mut self.weights).factor = factor;
    }

    /// The factor of every model's weight, which is 1 unless set.
    pub fn factor(&self) -> &RBig {
        &self.weights.factor
    }

    /// Counts assignments to `vars` only. The weights of other variables are ignored.
    pub fn set_projection(&mut self, vars: impl IntoIterator<Item = Var>) {
        self.projection = Some(self.sorted(vars));
    }

    /// The projection, sorted, if there is one.
    pub fn projection(&self) -> Option<&[Var]> {
        self.projection.as_deref()
    }

    /// Whether `var` is in the projection, as all are if there is none.
    pub fn is_shown(&self, var: Var) -> bool {
        self.projection().is_none_or(|shown| shown.binary_search(&var).is_ok())
    }

    /// Promises that `vars`, which lie within the projection, are an independent support: models
    /// that agree on them agree on the whole projection. The counter trusts it and may count
    /// wrongly if it is false.
    pub fn set_support(&mut self, vars: impl IntoIterator<Item = Var>) {
        self.support = Some(self.sorted(vars));
    }

    /// The independent support that was promised, sorted.
    pub fn support(&self) -> Option<&[Var]> {
        self.support.as_deref()
    }

    fn sorted(&self, vars: impl IntoIterator<Item = Var>) -> Vec<Var> {
        let vars = vars.into_iter().sorted_unstable().dedup().collect_vec();
        self.assert_known(vars.last().copied());
        vars
    }

    fn assert_known(&self, vars: impl IntoIterator<Item = Var>) {
        for var in vars {
            assert!(var.index() < self.variables, "the problem has no variable {var:?}");
        }
    }
}

impl Weights {
    /// The weights under which a circuit compiled from `problem` has that problem's count. The
    /// variables outside a projection, which the circuit leaves out, are held false.
    pub fn of(problem: &Problem) -> Self {
        let mut weights = Weights::clone(&problem.weights);
        let hidden = problem.vars().filter(|&var| !problem.is_shown(var));
        weights.pairs.extend(hidden.map(|var| (var, (RBig::ZERO, RBig::ONE))));
        weights
    }
}
