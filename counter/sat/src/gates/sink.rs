//! Where clauses go, and the clauses that define each kind of gate.
//!
//! Every new variable is defined in both directions. Each assignment to the inputs therefore
//! extends in exactly one way, and the number of models does not change.

use dashu::integer::IBig;
use itertools::Itertools;

use super::adder::Adder;
use crate::literal::{FALSE, TRUE};
use crate::tuning::XOR_INPUTS;
use crate::{Lit, Problem};

/// Something that takes variables and clauses: a [`Problem`], or a SAT solver.
pub(crate) trait ClauseSink: Sized {
    /// A new variable that may take either value.
    fn new_input(&mut self) -> Lit;

    /// A new variable that the clauses will define, so that a solver need never decide it.
    fn new_output(&mut self) -> Lit {
        self.new_input()
    }

    /// Adds a clause that holds no constant.
    fn push_clause(&mut self, clause: impl Iterator<Item = Lit>);

    /// Adds a clause, which may hold [`TRUE`] and [`FALSE`].
    fn require(&mut self, clause: impl IntoIterator<Item = Lit, IntoIter: Clone>) {
        let clause = clause.into_iter();
        if !clause.clone().contains(&TRUE) {
            self.push_clause(clause.filter(|&lit| lit != FALSE));
        }
    }

    /// Requires `output ↔ (Σ coefficient · literal ≥ bound)`, for an inequality in normal form.
    fn define_linear(&mut self, output: Lit, terms: Vec<(i64, Lit)>, bound: i64) {
        let terms = terms.into_iter().map(|(coefficient, lit)| (IBig::from(coefficient), lit));
        let holds = ClauseAdder(self).inequality(terms, bound.into());
        self.define_and(output, &[holds]);
    }

    /// Requires `output` to be the conjunction of `inputs`.
    fn define_and(&mut self, output: Lit, inputs: &[Lit]) {
        inputs.iter().for_each(|&input| self.require([!output, input]));
        self.require(inputs.iter().map(|&input| !input).chain([output]));
    }

    /// Requires `output` to say that an odd number of `inputs` are true. They must be few.
    fn define_parity(&mut self, output: Lit, inputs: &[Lit]) {
        for values in 0..1u32 << inputs.len() {
            let differs = |(place, lit): (usize, &Lit)| lit.signed(values >> place & 1 == 0);
            let odd = values.count_ones() % 2 == 1;
            self.require(inputs.iter().enumerate().map(differs).chain([output.signed(odd)]));
        }
    }

    /// A literal for "`high` if `condition`, else `low`", where `low` implies `high`.
    fn monotone_ite(&mut self, condition: Lit, high: Lit, low: Lit) -> Lit {
        if (high, low) == (TRUE, FALSE) {
            return condition;
        }
        let output = self.new_output();
        self.require([!low, output]);
        self.require([!condition, !high, output]);
        self.require([!output, high]);
        self.require([!output, condition, low]);
        output
    }
}

/// Writes each full adder straight into a sink, with two variables where gates would take five.
pub(crate) struct ClauseAdder<'a, S>(pub &'a mut S);

impl<S: ClauseSink> Adder for ClauseAdder<'_, S> {
    fn add(&mut self, mut bits: [Lit; 3]) -> (Lit, Lit) {
        bits.sort_unstable();
        let [a, b, c] = bits;
        if b.var() == TRUE.var() {
            return if b == c { (a, b) } else { (!a, a) };
        }
        let (sum, carry) = (self.0.new_output(), self.0.new_output());
        self.0.define_parity(sum, &bits);
        for [x, y] in [[a, b], [a, c], [b, c]] {
            self.0.require([!x, !y, carry]);
            self.0.require([x, y, !carry]);
        }
        (sum, carry)
    }
}

impl Problem {
    /// Requires an odd number of `lits` to be true. A long XOR is cut into a chain of short ones, over
    /// new variables that they define.
    pub fn add_xor(&mut self, lits: impl IntoIterator<Item = Lit>) {
        let mut lits = lits.into_iter().sorted_unstable().collect_vec();
        while lits.len() > XOR_INPUTS + 1 {
            let (link, inputs) = (self.new_output(), lits.split_off(lits.len() - XOR_INPUTS));
            self.define_parity(link, &inputs);
            lits.push(link);
        }
        self.define_parity(TRUE, &lits);
    }
}

impl ClauseSink for Problem {
    fn new_input(&mut self) -> Lit {
        self.new_var().positive()
    }

    fn push_clause(&mut self, clause: impl Iterator<Item = Lit>) {
        self.add_clause(clause);
    }

    fn define_linear(&mut self, output: Lit, terms: Vec<(i64, Lit)>, bound: i64) {
        self.add_reified(output, terms, bound).expect("the inequality is in normal form");
    }
}
