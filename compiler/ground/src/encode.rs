//! From gates to a propositional problem with the same models.
//!
//! A gate that must hold becomes clauses or a linear constraint over its inputs. Any other gets
//! a variable, defined in both directions, so the atoms determine every variable.

use worlds_base::{Budget, Stop};
use worlds_counter::{Lit, Problem, Var};

use crate::gates::{FALSE, Gate, Gates, Lits, TRUE};

/// A conjunction is distributed over a clause only while the clause is this short.
const DISTRIBUTED: usize = 6;
/// About the nanoseconds that encoding one gate takes.
const STEPS: u64 = 100;

pub struct Encoder<'a> {
    gates: &'a Gates,
    readers: Vec<u32>,
    variables: Vec<Option<Var>>,
    /// The signals that are already required, by [`Lit::index`].
    required: Vec<bool>,
    undefined: Vec<Lit>,
    problem: Problem,
    budget: &'a Budget,
    encoded: u64,
}

impl<'a> Encoder<'a> {
    /// The problem that says that `required` hold, and its literals for the `watched` signals,
    /// none of which is a constant.
    pub fn encode(
        gates: &'a Gates,
        required: &[Lit],
        watched: &[Lit],
        budget: &'a Budget,
    ) -> Result<(Problem, Vec<Lit>), Stop> {
        let atoms = gates.atoms();
        let mut encoder = Encoder {
            gates,
            readers: gates.readers(required.iter().chain(watched).copied()),
            variables: (0..gates.nodes()).map(|i| (i < atoms).then(|| Var::new(i))).collect(),
            required: vec![false; 2 * gates.nodes()],
            undefined: Vec::new(),
            problem: Problem::new(atoms),
            budget,
            encoded: 0,
        };
        let mut clauses = Vec::new();
        for &root in required {
            clauses.push((Lits::new(), root));
            while let Some((unless, signal)) = clauses.pop() {
                encoder.tick()?;
                encoder.require(unless, signal, &mut clauses);
            }
        }
        let watched = watched.iter().map(|&signal| encoder.literal(signal)).collect();
        while let Some(signal) = encoder.undefined.pop() {
            encoder.tick()?;
            encoder.define(signal);
        }
        encoder.problem.set_support((0..atoms).map(Var::new));
        Ok((encoder.problem, watched))
    }

    fn tick(&mut self) -> Result<(), Stop> {
        self.encoded += 1;
        if self.encoded.is_multiple_of(1024) { self.budget.spend(1024 * STEPS) } else { Ok(()) }
    }

    fn literal(&mut self, signal: Lit) -> Lit {
        let variable = self.variables[signal.var().index()].get_or_insert_with(|| {
            self.undefined.push(signal.var().positive());
            self.problem.new_var()
        });
        variable.lit(signal.is_positive())
    }

    fn clause(&mut self, signals: impl IntoIterator<Item = Lit>) {
        let literals: Lits = signals.into_iter().map(|signal| self.literal(signal)).collect();
        self.problem.add_clause(literals);
    }

    /// The inputs of a conjunction, or of a negated one, that nothing else reads.
    fn private(&self, signal: Lit) -> Option<&'a Lits> {
        match self.gates.gate(signal) {
            Some(Gate::And(inputs)) if self.readers[signal.var().index()] == 1 => Some(inputs),
            _ => None,
        }
    }

    /// Requires `signal` or one of `unless`, leaving parts of that job in `later`.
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
            Some(Gate::And(inputs)) if !signal.is_positive() && inputs.len() <= DISTRIBUTED => {
                self.clause(inputs.iter().map(|&input| !input).chain(unless));
            }
            Some(&Gate::Xor([a, b])) if unless.len() <= DISTRIBUTED => {
                let b = b.signed(signal.is_positive());
                self.clause(with(&[a, b]));
                self.clause(with(&[!a, !b]));
            }
            Some(Gate::Linear(linear)) if outright => {
                let (sign, bound) = match signal.is_positive() {
                    true => (1, linear.bound()),
                    false => (-1, 1 - linear.bound()),
                };
                let terms = self.terms(linear.terms(), sign);
                self.problem.add_linear(terms, bound).expect("it was in normal form");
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
            [only] if clause.len() <= DISTRIBUTED => later.push((clause, only)),
            _ => self.clause(clause.into_iter().chain(conjunctions)),
        }
    }

    fn terms(&mut self, terms: &[(i64, Lit)], sign: i64) -> Vec<(i64, Lit)> {
        terms
            .iter()
            .map(|&(coefficient, input)| (sign * coefficient, self.literal(input)))
            .collect()
    }

    fn define(&mut self, output: Lit) {
        match self.gates.gate(output).expect("atoms need no definition") {
            Gate::And(inputs) => {
                inputs.iter().for_each(|&input| self.clause([!output, input]));
                self.clause(inputs.iter().map(|&input| !input).chain([output]));
            }
            &Gate::Xor([a, b]) => {
                for (x, y) in [(false, false), (false, true), (true, false), (true, true)] {
                    self.clause([a.signed(x), b.signed(y), output.signed(x != y)]);
                }
            }
            Gate::Linear(linear) => {
                let (gate, terms) = (self.literal(output), self.terms(linear.terms(), 1));
                self.problem
                    .add_reified(gate, terms, linear.bound())
                    .expect("it was in normal form");
            }
        }
    }
}
