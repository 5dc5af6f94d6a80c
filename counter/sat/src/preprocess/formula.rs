//! The clauses under simplification, with their occurrence lists, units and equivalences.

use smallvec::SmallVec;

use super::ledger::{Ledger, Role, Variable};
use super::oracle::Effort;
use crate::footprint::Dimensions;
use crate::tuning::EAGER_CLAUSE;
use crate::{Lit, Problem, Var};

pub(super) type Lits = SmallVec<[Lit; 12]>;

/// The number of a clause. It lasts until [`Formula::compact`].
pub(super) type Id = u32;

#[derive(Clone, Copy, Default)]
pub(super) struct Clause {
    start: u32,
    /// Zero once it is removed.
    len: u32,
    /// A bit for each variable, modulo 64.
    pub signature: u64,
    /// Whether distillation has tried it.
    pub is_distilled: bool,
    /// The effort that vivification has spent on it. `sifted` is the same for sparsification.
    pub vivified: Effort,
    pub sifted: Effort,
}

/// Clauses are sorted, have at least two literals, and never change: a stronger one is added anew.
#[derive(Clone, Default)]
pub(super) struct Formula {
    pub vars: Vec<Variable>,
    pub ledger: Ledger,
    pub is_refuted: bool,
    /// Whether the values of `vars` are a model. Simplification keeps them one.
    pub has_model: bool,
    /// The clauses before this one have been tried as subsumers.
    pub subsumed_to: usize,
    /// The work done since it was last spent.
    pub steps: u64,
    arena: Vec<Lit>,
    clauses: Vec<Clause>,
    /// Indexed by literal. A list may still name clauses that have been removed.
    occurs: Vec<SmallVec<[Id; 4]>>,
    counts: Vec<u32>,
    /// For each literal, whether it is a unit, and an equivalent literal, or itself.
    is_true: Vec<bool>,
    images: Vec<Lit>,
    /// Variables that were fixed or replaced, and still occur.
    pending: Vec<Var>,
    removed: usize,
}

impl Formula {
    pub fn new(vars: Vec<Variable>, ledger: Ledger) -> Self {
        let literals = 2 * vars.len();
        Formula {
            vars,
            ledger,
            occurs: vec![SmallVec::new(); literals],
            counts: vec![0; literals],
            is_true: vec![false; literals],
            images: (0..literals).map(Lit::from_index).collect(),
            steps: 10 * literals as u64,
            ..Self::default()
        }
    }

    pub fn variables(&self) -> impl DoubleEndedIterator<Item = Var> + Clone + use<> {
        (0..self.vars.len()).map(Var::new)
    }

    /// One more than the number of the latest clause.
    pub fn end(&self) -> usize {
        self.clauses.len()
    }

    /// The clauses that are not removed.
    pub fn ids(&self) -> impl Iterator<Item = Id> + Clone {
        (0..self.clauses.len() as Id).filter(|&id| self.clauses[id as usize].len > 0)
    }

    /// Empty if the clause is removed.
    #[inline]
    pub fn lits(&self, id: Id) -> &[Lit] {
        let Clause { start, len, .. } = self.clauses[id as usize];
        &self.arena[start as usize..][..len as usize]
    }

    #[inline]
    pub fn clause(&self, id: Id) -> &Clause {
        &self.clauses[id as usize]
    }

    pub fn clause_mut(&mut self, id: Id) -> &mut Clause {
        &mut self.clauses[id as usize]
    }

    /// How many clauses hold `lit`.
    #[inline]
    pub fn count(&self, lit: Lit) -> usize {
        self.counts[lit.index()] as usize
    }

    /// How many clauses mention `var`.
    #[inline]
    pub fn degree(&self, var: Var) -> usize {
        self.count(var.positive()) + self.count(var.negative())
    }

    /// The clauses that hold `lit`, and some removed ones unless it was just [tidied](Self::tidy).
    #[inline]
    pub fn occurrences(&self, lit: Lit) -> &[Id] {
        &self.occurs[lit.index()]
    }

    #[inline]
    pub fn tidy(&mut self, lit: Lit) {
        let list = &mut self.occurs[lit.index()];
        if list.len() != self.counts[lit.index()] as usize {
            self.steps += 3 * list.len() as u64;
            list.retain(|id| self.clauses[*id as usize].len > 0);
        }
    }

    /// The number of variables that occur, and of their occurrences.
    pub fn size(&self) -> (usize, usize) {
        let degrees = self.variables().map(|var| self.degree(var)).filter(|&degree| degree > 0);
        degrees.fold((0, 0), |(vars, lits), degree| (vars + 1, lits + degree))
    }

    pub fn dimensions(&self) -> Dimensions {
        let (variables, literals) = self.size();
        Dimensions { variables, weighted: self.ledger.weights.len(), paired: 0, literals }
    }

    /// The number of variables that are counted and outside the support.
    #[cfg(test)]
    pub fn defined(&self) -> usize {
        self.vars.iter().filter(|variable| variable.role == Role::Defined).count()
    }

    #[inline]
    fn representative(&mut self, mut lit: Lit) -> Lit {
        while self.images[lit.index()] != lit {
            let further = self.images[self.images[lit.index()].index()];
            self.images[lit.index()] = further;
            lit = further;
        }
        lit
    }

    /// Adds a clause that the others imply. A unit takes effect at [`Formula::propagate`].
    pub fn add(&mut self, given: impl IntoIterator<Item = Lit>) -> Option<Id> {
        let mut lits = Lits::new();
        for lit in given {
            let lit = self.representative(lit);
            if self.is_true[lit.index()] {
                return None;
            } else if !self.is_true[(!lit).index()] {
                lits.push(lit);
            }
        }
        lits.sort_unstable();
        lits.dedup();
        match lits[..] {
            [] => self.is_refuted = true,
            [unit] => {
                self.is_true[unit.index()] = true;
                self.ledger.fix(&mut self.vars[unit.var().index()], unit.is_positive());
                self.pending.push(unit.var());
            }
            _ if lits.windows(2).any(|pair| pair[0] == !pair[1]) => {}
            _ => return Some(self.push(&lits, Clause::default())),
        }
        None
    }

    fn push(&mut self, lits: &[Lit], marks: Clause) -> Id {
        let (id, mut signature) = (self.clauses.len() as Id, 0);
        for lit in lits {
            self.occurs[lit.index()].push(id);
            self.counts[lit.index()] += 1;
            signature |= 1 << (lit.var().index() % 64);
        }
        let start = u32::try_from(self.arena.len()).expect("clauses fit in 16 GiB");
        self.clauses.push(Clause { start, len: lits.len() as u32, signature, ..marks });
        self.arena.extend_from_slice(lits);
        self.steps += 20 + 15 * lits.len() as u64;
        id
    }

    pub fn remove(&mut self, id: Id) {
        let Clause { start, len, .. } = self.clauses[id as usize];
        for lit in &self.arena[start as usize..][..len as usize] {
            self.counts[lit.index()] -= 1;
            self.vars[lit.var().index()].is_touched = true;
        }
        self.clauses[id as usize].len = 0;
        self.removed += 1;
        self.steps += 5 + 3 * u64::from(len);
    }

    /// Removes a variable with all its clauses. The caller accounts for both.
    pub fn discard(&mut self, var: Var) {
        self.vars[var.index()].role = Role::Gone;
        for lit in [var.positive(), var.negative()] {
            self.tidy(lit);
            std::mem::take(&mut self.occurs[lit.index()])
                .into_iter()
                .for_each(|id| self.remove(id));
        }
    }

    /// Replaces a clause by the literals of it to `keep`.
    pub fn rewrite(&mut self, id: Id, keep: impl Fn(Lit) -> bool) -> Option<Id> {
        let lits: Lits = self.lits(id).iter().copied().filter(|&lit| keep(lit)).collect();
        self.remove(id);
        self.add(lits)
    }

    /// Records that two literals are equivalent. It takes effect at [`Formula::propagate`].
    pub fn equate(&mut self, a: Lit, b: Lit) {
        let (a, b) = (self.representative(a), self.representative(b));
        if a.var() == b.var() || [a, !a, b, !b].iter().any(|lit| self.is_true[lit.index()]) {
            self.is_refuted |= a == !b;
            if a.var() != b.var() {
                self.add([a, !b]);
                self.add([!a, b]);
            }
            return;
        }
        let rank = |lit: Lit| (self.vars[lit.var().index()].rank(), std::cmp::Reverse(lit.var()));
        let (kept, gone) = if rank(a) > rank(b) { (a, b) } else { (b, a) };
        self.images[gone.index()] = kept;
        self.images[(!gone).index()] = !kept;
        let places = [kept.var().index(), gone.var().index()];
        let [into, from] = self.vars.get_disjoint_mut(places).expect("the variables differ");
        self.ledger.merge(into, from, kept.is_positive() == gone.is_positive());
        self.pending.push(gone.var());
    }

    /// Rewrites the clauses until no fixed or replaced variable occurs.
    pub fn propagate(&mut self) {
        let mut long = Vec::new();
        while !self.is_refuted && !self.pending.is_empty() {
            while let Some(var) = self.pending.pop() {
                for lit in [var.positive(), var.negative()] {
                    for id in std::mem::take(&mut self.occurs[lit.index()]) {
                        match self.lits(id).len() {
                            0 => {}
                            _ if self.is_true[lit.index()] => self.remove(id),
                            1..=EAGER_CLAUSE => _ = self.rewrite(id, |_| true),
                            _ => long.push(id),
                        }
                    }
                }
            }
            for id in long.drain(..) {
                if !self.lits(id).is_empty() {
                    self.rewrite(id, |_| true);
                }
            }
        }
    }

    /// Propagates, retires the variables that no longer occur, and renumbers the rest in order.
    pub fn compact(&mut self) {
        self.propagate();
        if self.is_refuted || (self.removed == 0 && self.size().0 == self.vars.len()) {
            return;
        }
        let (mut vars, mut names) = (Vec::new(), Vec::with_capacity(self.vars.len()));
        for var in self.variables() {
            let variable = self.vars[var.index()];
            names.push(Var::new(vars.len()));
            if self.degree(var) > 0 {
                vars.push(variable);
            } else if variable.role != Role::Gone {
                self.ledger.free(variable);
            }
        }
        let mut fresh = Formula::new(vars, std::mem::take(&mut self.ledger));
        let mut lits = Vec::new();
        for id in self.ids() {
            lits.clear();
            lits.extend(
                self.lits(id).iter().map(|lit| names[lit.var().index()].lit(lit.is_positive())),
            );
            fresh.push(&lits, *self.clause(id));
            fresh.subsumed_to += usize::from((id as usize) < self.subsumed_to);
        }
        fresh.steps += self.steps;
        fresh.has_model = self.has_model;
        *self = fresh;
    }

    /// The clauses alone, for a solver.
    pub fn problem(&self) -> Problem {
        let mut problem = Problem::new(self.vars.len());
        self.ids().for_each(|id| problem.add_clause(self.lits(id).iter().copied()));
        problem
    }

    /// The work done since the last call.
    pub fn take_steps(&mut self) -> u64 {
        std::mem::take(&mut self.steps)
    }
}
