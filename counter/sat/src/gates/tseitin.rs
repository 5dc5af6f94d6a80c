//! The Tseitin encoding (Tseitin, 1968): one variable for each gate, and clauses that define it.

use super::graph::{Gate, Gates, Lits};
use super::sink::ClauseSink;
use crate::Lit;
use crate::literal::TRUE;

/// Encodes the gates that are asked for, and those behind them. The graph may grow between calls.
pub(crate) struct Tseitin<S> {
    pub sink: S,
    /// The sink's literal for each node that has one.
    literals: Vec<Option<Lit>>,
    /// The gates that have a variable, but no definition yet.
    undefined: Vec<Lit>,
    /// A conjunction or clause with more inputs than this becomes a tree of shorter ones.
    max_inputs: usize,
}

impl<S: ClauseSink> Tseitin<S> {
    /// An encoder into an empty sink. The atoms of `gates` become its first variables.
    pub fn new(gates: &Gates, mut sink: S, max_inputs: usize) -> Self {
        let literals = (0..gates.atoms()).map(|_| Some(sink.new_input())).collect();
        Tseitin { sink, literals, undefined: Vec::new(), max_inputs }
    }

    /// The sink's literal for a signal, if it has one. A constant stands for itself.
    #[inline]
    pub fn known(&self, signal: Lit) -> Option<Lit> {
        match self.literals.get(signal.var().index()) {
            Some(literal) => literal.map(|literal| literal.signed(signal.is_positive())),
            None => (signal.var() == TRUE.var()).then_some(signal),
        }
    }

    /// The sink's literal for a signal. A new one means nothing until [`Tseitin::define_next`]
    /// has returned false.
    #[inline]
    pub fn literal(&mut self, gates: &Gates, signal: Lit) -> Lit {
        self.known(signal).unwrap_or_else(|| {
            let literal = if gates.gate(signal).is_some() {
                self.undefined.push(signal.var().positive());
                self.sink.new_output()
            } else {
                self.sink.new_input()
            };
            self.literals.resize(gates.nodes(), None);
            self.literals[signal.var().index()] = Some(literal);
            literal.signed(signal.is_positive())
        })
    }

    /// The same terms over the sink's literals.
    pub fn terms(&mut self, gates: &Gates, terms: &[(i64, Lit)]) -> Vec<(i64, Lit)> {
        terms.iter().map(|&(factor, signal)| (factor, self.literal(gates, signal))).collect()
    }

    /// Requires one of the signals to hold.
    pub fn clause(&mut self, gates: &Gates, signals: impl IntoIterator<Item = Lit>) {
        let negated = self.conjunction(gates, signals.into_iter().map(|signal| !signal));
        self.sink.require(negated.iter().map(|&literal| !literal));
    }

    /// At most `max_inputs` literals whose conjunction is that of the signals.
    fn conjunction(&mut self, gates: &Gates, signals: impl Iterator<Item = Lit>) -> Lits {
        let mut literals: Lits = signals.map(|signal| self.literal(gates, signal)).collect();
        while literals.len() > self.max_inputs {
            let define = |few: &[Lit]| {
                let output = self.sink.new_output();
                self.sink.define_and(output, few);
                output
            };
            literals = literals.chunks((self.max_inputs / 4).max(2)).map(define).collect();
        }
        literals
    }

    /// Defines one gate that still lacks its definition, and says whether there was one.
    pub fn define_next(&mut self, gates: &Gates) -> bool {
        let Some(signal) = self.undefined.pop() else { return false };
        let output = self.literal(gates, signal);
        match gates.gate(signal).expect("only gates wait for a definition") {
            Gate::And(inputs) => {
                let inputs = self.conjunction(gates, inputs.iter().copied());
                self.sink.define_and(output, &inputs);
            }
            Gate::Xor(inputs) => {
                let inputs = inputs.map(|input| self.literal(gates, input));
                self.sink.define_parity(output, &inputs);
            }
            Gate::Linear(linear) => {
                let terms = self.terms(gates, linear.terms());
                self.sink.define_linear(output, terms, linear.bound());
            }
        }
        true
    }
}
