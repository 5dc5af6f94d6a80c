//! A hash-consed graph of gates, with constant folding.
//!
//! A *signal* is a [`Lit`] whose variable is a node of the graph, or one of the two constants. A
//! node is an input or a gate. Each gate is numbered after its inputs, and none of those is constant.

use std::hash::BuildHasher;
use std::mem::replace;

use hashbrown::HashTable;
use itertools::Either;
use rustc_hash::FxBuildHasher;
use smallvec::SmallVec;
use worlds_base::{Budget, Stop};

use super::adder::Adder;
use crate::literal::{FALSE, TRUE};
use crate::tuning::{FEW_GATES, SPLICED_INPUTS};
use crate::{Linear, Lit, Normal, Overflow, Var};

/// A list of literals that is usually short.
pub type Lits = SmallVec<[Lit; 4]>;

/// A function of other signals.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Gate {
    /// All of its inputs hold. They are sorted, and there are at least two.
    And(Lits),
    /// Exactly one of its inputs holds. Both are positive.
    Xor([Lit; 2]),
    /// An inequality over its inputs holds.
    Linear(Box<Linear>),
}

impl Gate {
    /// The signals that it reads.
    #[inline]
    pub fn inputs(&self) -> impl Iterator<Item = Lit> {
        match self {
            Gate::And(inputs) => Either::Left(inputs.iter().copied()),
            Gate::Xor(inputs) => Either::Left(inputs.iter().copied()),
            Gate::Linear(linear) => Either::Right(linear.terms().iter().map(|term| term.1)),
        }
    }
}

/// A graph in which equal gates are one node. Its first nodes are inputs, called its *atoms*, and
/// [`Gates::input`] adds more inputs later.
#[derive(Clone, Debug)]
pub struct Gates {
    atoms: usize,
    /// The nodes after the atoms. An input has no gate.
    gates: Vec<Option<Gate>>,
    /// The index of each gate, with 32 bits of its hash, so that the table can grow without hashing
    /// the gates again.
    known: HashTable<(u32, u32)>,
    spliced: usize,
}

impl Gates {
    /// A graph whose only nodes are the variables below `atoms`.
    pub fn new(atoms: usize) -> Self {
        Gates { atoms, gates: Vec::new(), known: HashTable::new(), spliced: SPLICED_INPUTS }
    }

    /// Sets the length up to which a conjunction is spliced into the conjunctions that read it.
    /// With `usize::MAX`, `(a ∧ b) ∧ c` and `a ∧ (b ∧ c)` are one node at any length.
    pub fn splicing(self, inputs: usize) -> Self {
        Gates { spliced: inputs, ..self }
    }

    /// A clone, if the budget has the memory for one.
    pub fn copy(&self, budget: &Budget) -> Result<Gates, Stop> {
        if self.gates.len() > FEW_GATES {
            let table = self.known.allocation_size();
            budget.reserve((size_of_val(&self.gates[..]) + table) as u64)?;
        }
        Ok(self.clone())
    }

    /// How many atoms there are.
    #[inline]
    pub fn atoms(&self) -> usize {
        self.atoms
    }

    /// How many inputs and gates there are.
    #[inline]
    pub fn nodes(&self) -> usize {
        self.atoms + self.gates.len()
    }

    /// Adds an input.
    pub fn input(&mut self) -> Lit {
        self.gates.push(None);
        Var::new(self.nodes() - 1).positive()
    }

    /// The gate behind a signal of either sign, unless it is an input or a constant.
    #[inline]
    pub fn gate(&self, signal: Lit) -> Option<&Gate> {
        self.gates.get(signal.var().index().checked_sub(self.atoms)?)?.as_ref()
    }

    /// For each node, how often it is read by `roots` and by the gates behind them.
    pub fn readers(&self, roots: impl IntoIterator<Item = Lit>) -> Vec<u32> {
        let mut readers = vec![0u32; self.nodes()];
        for root in roots.into_iter().filter(|root| root.var() != TRUE.var()) {
            readers[root.var().index()] += 1;
        }
        for (index, gate) in self.gates.iter().enumerate().rev() {
            if let Some(gate) = gate.as_ref().filter(|_| readers[self.atoms + index] > 0) {
                gate.inputs().for_each(|input| readers[input.var().index()] += 1);
            }
        }
        readers
    }

    /// What is left of `roots`, and of the gates behind them, once some atoms have values. The
    /// atoms keep their numbers. Later inputs keep only their order.
    pub fn restrict(
        &self,
        roots: &[Lit],
        value: impl Fn(Var) -> Option<bool>,
    ) -> (Gates, Vec<Lit>) {
        let mut rest = Gates::new(self.atoms).splicing(self.spliced);
        let known = |atom: Var| value(atom).map_or(atom.positive(), |value| TRUE.signed(value));
        let mut images: Vec<_> = (0..self.atoms).map(|atom| known(Var::new(atom))).collect();
        let image = |images: &[Lit], signal: Lit| {
            images.get(signal.var().index()).unwrap_or(&TRUE).signed(signal.is_positive())
        };
        let readers = self.readers(roots.iter().copied());
        for (gate, &readers) in self.gates.iter().zip(&readers[self.atoms..]) {
            images.push(match gate {
                None => rest.input(),
                _ if readers == 0 => FALSE,
                Some(Gate::And(inputs)) => {
                    rest.and(inputs.iter().map(|&input| image(&images, input)))
                }
                &Some(Gate::Xor([a, b])) => rest.xor(image(&images, a), image(&images, b)),
                Some(Gate::Linear(linear)) => {
                    let terms = linear.terms().iter().map(|&(c, input)| (c, image(&images, input)));
                    rest.linear(terms, linear.bound()).expect("it was in normal form")
                }
            });
        }
        (rest, roots.iter().map(|&root| image(&images, root)).collect())
    }

    /// The gates that `roots` depend on, each after its inputs, with their nodes.
    pub fn behind(&self, roots: &[Lit]) -> impl DoubleEndedIterator<Item = (usize, &Gate)> {
        let readers = self.readers(roots.iter().copied());
        let nodes = (self.atoms..self.nodes()).zip(&self.gates);
        nodes.filter_map(move |(node, gate)| {
            Some((node, gate.as_ref().filter(|_| readers[node] > 0)?))
        })
    }

    /// `roots`, with each conjunction among them replaced by its parts, to any depth.
    pub fn conjuncts(&self, roots: &[Lit]) -> Vec<Lit> {
        let (mut pending, mut parts) = (roots.to_vec(), Vec::new());
        let mut seen = vec![false; 2 * self.nodes() + 1];
        let last = seen.len() - 1;
        while let Some(signal) = pending.pop() {
            match self.gate(signal) {
                // The last place serves the constant false.
                _ if signal == TRUE || replace(&mut seen[signal.index().min(last)], true) => {}
                Some(Gate::And(inputs)) if signal.is_positive() => pending.extend(inputs),
                _ => parts.push(signal),
            }
        }
        parts.reverse();
        parts
    }

    fn intern(&mut self, gate: Gate) -> Lit {
        let gates = &mut self.gates;
        let spread = |hash: u32| u64::from(hash) << 32 | u64::from(hash);
        let hash = FxBuildHasher.hash_one(&gate) as u32;
        let entry = self.known.entry(
            spread(hash),
            |&(index, other)| other == hash && gates[index as usize].as_ref() == Some(&gate),
            |&(_, hash)| spread(hash),
        );
        let index = entry.or_insert((gates.len() as u32, hash)).get().0 as usize;
        if index == gates.len() {
            gates.push(Some(gate));
        }
        Var::new(self.atoms + index).positive()
    }

    /// All of `inputs` hold.
    pub fn and(&mut self, inputs: impl IntoIterator<Item = Lit>) -> Lit {
        let mut kept = Lits::new();
        for input in inputs {
            match self.gate(input) {
                _ if input == FALSE => return FALSE,
                _ if input == TRUE => {}
                Some(Gate::And(inner)) if input.is_positive() && inner.len() <= self.spliced => {
                    kept.extend_from_slice(inner);
                }
                _ => kept.push(input),
            }
        }
        kept.sort_unstable();
        kept.dedup();
        match kept[..] {
            [] => TRUE,
            [only] => only,
            _ if kept.windows(2).any(|pair| pair[0] == !pair[1]) => FALSE,
            _ => self.intern(Gate::And(kept)),
        }
    }

    /// At least one of `inputs` holds.
    pub fn or(&mut self, inputs: impl IntoIterator<Item = Lit>) -> Lit {
        !self.and(inputs.into_iter().map(|input| !input))
    }

    /// Exactly one of `a` and `b` holds.
    pub fn xor(&mut self, a: Lit, b: Lit) -> Lit {
        let (low, high) = (a.var().min(b.var()), a.var().max(b.var()));
        let plain = match () {
            _ if low == high => FALSE,
            _ if high == TRUE.var() => low.negative(),
            _ => self.intern(Gate::Xor([low.positive(), high.positive()])),
        };
        plain.signed(a.is_positive() == b.is_positive())
    }

    /// `Σ coefficient · signal ≥ bound`.
    pub fn linear(
        &mut self,
        terms: impl IntoIterator<Item = (i64, Lit)>,
        mut bound: i64,
    ) -> Result<Lit, Overflow> {
        let mut open = Vec::new();
        for (coefficient, signal) in terms {
            match signal {
                TRUE => bound = bound.checked_sub(coefficient).ok_or(Overflow)?,
                FALSE => {}
                _ => open.push((coefficient, signal)),
            }
        }
        let linear = match Linear::normal(open, bound, None)? {
            Normal::Constant(value) => return Ok(TRUE.signed(value)),
            Normal::Linear(linear) => linear,
        };
        let inputs = linear.terms().iter().map(|term| term.1);
        let slack = linear.total() - linear.bound();
        Ok(match () {
            _ if linear.bound() == 1 => self.or(inputs),
            _ if linear.terms().iter().all(|term| term.0 > slack) => self.and(inputs),
            _ => self.intern(Gate::Linear(Box::new(linear))),
        })
    }

    /// At least `bound` of `inputs` hold.
    pub fn at_least(&mut self, inputs: &[Lit], bound: u64) -> Lit {
        let bound = bound.min(inputs.len() as u64 + 1) as i64;
        self.linear(inputs.iter().map(|&input| (1, input)), bound).expect("ones have a small sum")
    }

    /// At most `bound` of `inputs` hold.
    pub fn at_most(&mut self, inputs: &[Lit], bound: u64) -> Lit {
        let negated: Vec<_> = inputs.iter().map(|&input| !input).collect();
        self.at_least(&negated, (inputs.len() as u64).saturating_sub(bound))
    }

    /// Exactly `number` of `inputs` hold.
    pub fn exactly(&mut self, inputs: &[Lit], number: u64) -> Lit {
        let bounds = [self.at_least(inputs, number), self.at_most(inputs, number)];
        self.and(bounds)
    }
}

impl Adder for Gates {
    fn add(&mut self, [a, b, c]: [Lit; 3]) -> (Lit, Lit) {
        let differ = self.xor(a, b);
        let carries = [self.and([a, b]), self.and([differ, c])];
        (self.xor(differ, c), self.or(carries))
    }
}
