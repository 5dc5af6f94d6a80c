//! From gates that must hold to a problem with the same number of models.
//!
//! A gate that must hold needs no variable: it becomes clauses, or a linear constraint, over its
//! inputs. For example, requiring `a ∨ (b ∧ c)` gives the clauses `a ∨ b` and `a ∨ c`. Every other
//! gate is left to the [`Tseitin`] encoder, so the inputs determine every variable.

use worlds_base::{Budget, Meter, Stop};

use super::graph::{Gate, Gates, Lits};
use super::sink::ClauseSink;
use super::tseitin::Tseitin;
use crate::literal::{FALSE, TRUE};
use crate::tuning::{DISTRIBUTED_LITERALS, STEPS_PER_ENCODED_GATE};
use crate::{Lit, Problem, Var};

impl Gates {
    /// The problem that says that all of `required` hold, and its literal for each `watched` signal.
    ///
    /// The atoms are its first variables. A later input gets a variable only if one of the signals
    /// depends on it. The variables of inputs are the problem's independent support.
    pub fn encode(
        &self,
        required: &[Lit],
        watched: &[Lit],
        budget: &Budget,
    ) -> Result<(Problem, Vec<Lit>), Stop> {
        self.encode_narrow(required, watched, usize::MAX, budget)
    }

    /// As [`Gates::encode`], except that a clause or conjunction of more than `max_inputs` signals,
    /// which is at least 2, becomes a tree of short ones. A compiler can take a tree apart.
    pub fn encode_narrow(
        &self,
        required: &[Lit],
        watched: &[Lit],
        max_inputs: usize,
        budget: &Budget,
    ) -> Result<(Problem, Vec<Lit>), Stop> {
        let mut requirements = Requirements {
            gates: self,
            readers: self.readers(required.iter().chain(watched).copied()),
            required: vec![false; 2 * self.nodes()],
            encoder: Tseitin::new(self, Problem::default(), max_inputs.max(2)),
        };
        let (mut clauses, mut meter) = (Vec::new(), Meter::new(budget));
        for &root in required {
            clauses.push((Lits::new(), root));
            while let Some((unless, signal)) = clauses.pop() {
                meter.tick(STEPS_PER_ENCODED_GATE)?;
                requirements.require(unless, signal, &mut clauses);
            }
        }
        let mut encoder = requirements.encoder;
        let variable = |&signal: &Lit| match encoder.literal(self, signal) {
            constant @ (TRUE | FALSE) => {
                let output = encoder.sink.new_output();
                encoder.sink.define_and(output, &[constant]);
                output
            }
            literal => literal,
        };
        let watched = watched.iter().map(variable).collect();
        while encoder.define_next(self) {
            meter.tick(STEPS_PER_ENCODED_GATE)?;
        }
        let nodes = (0..self.nodes()).map(|node| Var::new(node).positive());
        let inputs = nodes.filter(|&node| self.gate(node).is_none());
        let support: Vec<_> =
            inputs.filter_map(|input| Some(encoder.known(input)?.var())).collect();
        encoder.sink.set_support(support);
        Ok((encoder.sink, watched))
    }
}

struct Requirements<'a> {
    gates: &'a Gates,
    readers: Vec<u32>,
    /// The signals that are already required, by [`Lit::index`].
    required: Vec<bool>,
    encoder: Tseitin<Problem>,
}

impl<'a> Requirements<'a> {
    fn clause(&mut self, signals: impl IntoIterator<Item = Lit>) {
        self.encoder.clause(self.gates, signals);
    }

    /// The inputs of a conjunction, or of a negated one, that nothing else reads.
    fn private(&self, signal: Lit) -> Option<&'a Lits> {
        match self.gates.gate(signal) {
            Some(Gate::And(inputs)) if self.readers[signal.var().index()] == 1 => Some(inputs),
            _ => None,
        }
    }

    /// Requires `signal` or one of `unless`. What remains of that job is pushed on `later`.
    fn require(&mut self, unless: Lits, signal: Lit, later: &mut Vec<(Lits, Lit)>) {
        let outright = unless.is_empty();
        match signal {
            TRUE => return,
            FALSE => return self.clause(unless),
            _ if outright && std::mem::replace(&mut self.required[signal.index()], true) => return,
            _ => {}
        }
        let with = |more: &[Lit]| unless.iter().chain(more).copied().collect::<Lits>();
        let owned = outright || self.private(signal).is_some();
        match self.gates.gate(signal) {
            Some(Gate::And(inputs)) if owned && signal.is_positive() => {
                later.extend(inputs.iter().rev().map(|&input| (unless.clone(), input)));
            }
            Some(Gate::And(inputs)) if owned => self.disjunction(unless, inputs, later),
            Some(Gate::And(inputs))
                if !signal.is_positive() && inputs.len() <= DISTRIBUTED_LITERALS =>
            {
                self.clause(inputs.iter().map(|&input| !input).chain(unless));
            }
            Some(&Gate::Xor([a, b])) if unless.len() <= DISTRIBUTED_LITERALS => {
                let b = b.signed(signal.is_positive());
                self.clause(with(&[a, b]));
                self.clause(with(&[!a, !b]));
            }
            Some(Gate::Linear(linear)) if outright => {
                let (sign, bound) = match signal.is_positive() {
                    true => (1, linear.bound()),
                    false => (-1, 1 - linear.bound()),
                };
                let terms = self.encoder.terms(self.gates, linear.terms()).into_iter();
                let terms = terms.map(|(coefficient, literal)| (sign * coefficient, literal));
                self.encoder.sink.add_linear(terms, bound).expect("it was in normal form");
            }
            _ => self.clause(with(&[signal])),
        }
    }

    /// Requires one of `clause`, or that one of `inputs` is false.
    fn disjunction(&mut self, mut clause: Lits, inputs: &[Lit], later: &mut Vec<(Lits, Lit)>) {
        let (mut pending, mut conjunctions) = (Lits::from_slice(inputs), Lits::new());
        while let Some(input) = pending.pop() {
            match self.private(input) {
                Some(inner) if input.is_positive() => pending.extend_from_slice(inner),
                Some(_) => conjunctions.push(!input),
                None => clause.push(!input),
            }
        }
        match conjunctions[..] {
            [only] if clause.len() <= DISTRIBUTED_LITERALS => later.push((clause, only)),
            _ => self.clause(clause.into_iter().chain(conjunctions)),
        }
    }
}
