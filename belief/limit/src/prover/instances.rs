//! Ground instances of clauses, and the SAT call on them.
//!
//! An atom is *possible* once it is positive in some instance. A clause is instantiated only where
//! all its guards are possible: elsewhere a guard can be made false at no cost to other clauses.

use std::collections::VecDeque;

use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;
use worlds_base::{Budget, Stop};
use worlds_counter::{Lit, SatSolver, Var};
use worlds_language::{Fresh, Pred, Symbol, Term};

use super::clauses::{Clause, Clauses, Head, Literal, Premise};
use crate::tuning::prover::{EXTRA_DEPTH, MATCHES, SEARCH_STEPS};

/// Indices of ground terms.
type Tuple = SmallVec<[u32; 4]>;
/// A position, and the ground term there.
type Argument = (usize, u32);
/// A term for each variable of a clause, or [`UNBOUND`].
type Binding = SmallVec<[u32; 8]>;
const UNBOUND: u32 = u32::MAX;

/// A finite set of ground clauses that the premises imply.
#[derive(Default)]
pub struct Instances {
    terms: Vec<(Symbol, Tuple, usize)>,
    term_index: FxHashMap<(Symbol, Tuple), u32>,
    atoms: Vec<(Head, Tuple, bool)>,
    atom_index: FxHashMap<(Head, Tuple), u32>,
    /// Possible atoms that have yet to trigger their clauses.
    queue: VecDeque<u32>,
    /// The others: by head, and by head with the term at one position.
    tables: FxHashMap<(Head, Option<Argument>), Vec<u32>>,
    clauses: Vec<(Option<Premise>, SmallVec<[Lit; 4]>)>,
    max_depth: usize,
    matches: usize,
}

impl Instances {
    pub(super) fn new(
        clauses: &Clauses,
        background: &[Premise],
        premises: &[Premise],
        budget: &Budget,
    ) -> Result<Self, Stop> {
        let mut this = Instances { max_depth: clauses.depth + EXTRA_DEPTH, ..Self::default() };
        let mut allowed = MATCHES.0;
        for premise in premises.iter().chain(background) {
            for clause in &clauses.all[clauses.premises[premise.0].0.clone()] {
                allowed += MATCHES.1;
                if clause.guards == 0 {
                    this.instantiate(clause, &[]);
                }
                // A constant names an element even if only guards mention it.
                let terms = clause.literals[..clause.guards].iter().flat_map(|l| &l.arguments);
                for name in terms.filter(|term| matches!(term, Term::Const(_))) {
                    this.term(name, &[]);
                }
            }
        }
        if this.terms.is_empty() {
            this.term(&Term::Const(Fresh::default().constant()), &[]);
        }
        let active: FxHashSet<Premise> = premises.iter().copied().collect();
        let in_play = |owner: Premise| clauses.premises[owner.0].1 || active.contains(&owner);
        let (mut fired, mut charged) = (FxHashSet::default(), 0);
        while let Some(atom) = this.queue.pop_front().filter(|_| this.matches < allowed) {
            this.index(atom);
            let head = this.atoms[atom as usize].0;
            for &(number, position) in clauses.triggers.get(&head).into_iter().flatten() {
                let clause = &clauses.all[number];
                if !clause.owner.is_none_or(in_play) {
                    continue;
                }
                allowed += MATCHES.1 * usize::from(clause.owner.is_some() && fired.insert(number));
                let mut binding = Binding::from_elem(UNBOUND, clause.variables);
                if this.matches(&clause.literals[position], atom, &mut binding) {
                    let rest = (0..clause.guards).filter(|&other| other != position);
                    this.join(clause, rest.collect(), &binding, allowed);
                }
            }
            budget.spend(200 + 100 * (this.matches - charged) as u64)?;
            charged = this.matches;
        }
        Ok(this)
    }

    /// False only if nothing could make an atom true that has these ground terms where one is given.
    pub fn is_possible(&self, pred: Pred, arguments: &[Option<Term>]) -> bool {
        let given = arguments.iter().enumerate().filter_map(|(i, term)| Some((i, term.as_ref()?)));
        let given = given.map(|(i, term)| Some((i, self.find(term, &[])?)));
        let Some(given) = given.collect::<Option<Vec<_>>>() else { return !self.queue.is_empty() };
        let table = self.tables.get(&(Head::Pred(pred), given.first().copied()));
        let fits =
            |&atom: &u32| given.iter().all(|&(i, term)| self.atoms[atom as usize].1[i] == term);
        !self.queue.is_empty() || table.is_some_and(|table| table.iter().any(fits))
    }

    /// The premises behind a contradiction among the instances, if the solver finds one in time.
    pub(super) fn refute(&self, budget: &Budget) -> Result<Option<Vec<Premise>>, Stop> {
        let size = self.clauses.len() as u64;
        budget.spend(20_000 + 500 * size)?;
        // The first variables are the atoms, and each later one switches on a premise.
        let mut solver = SatSolver::new(self.atoms.len());
        let mut owners = self.clauses.iter().filter_map(|(owner, _)| *owner).unique().collect_vec();
        let switches: FxHashMap<_, _> =
            owners.iter().map(|&owner| (owner, solver.gates().input())).collect();
        for (owner, literals) in &self.clauses {
            solver.add_clause(literals.iter().copied().chain(owner.map(|owner| !switches[&owner])));
        }
        let assumptions = owners.iter().map(|owner| switches[owner]).collect_vec();
        let steps = SEARCH_STEPS.0 + SEARCH_STEPS.1 * size;
        if budget.attempt(steps, |budget| solver.solve(&assumptions, budget))? != Some(false) {
            return Ok(None);
        }
        owners.retain(|owner| solver.in_core(switches[owner]));
        Ok(Some(owners))
    }

    fn index(&mut self, atom: u32) {
        let (head, tuple, _) = &self.atoms[atom as usize];
        for key in tuple.iter().copied().enumerate().map(Some).chain([None]) {
            self.tables.entry((*head, key)).or_default().push(atom);
        }
    }

    /// Extends the binding over the `rest` of the guards, the most selective first.
    fn join(&mut self, clause: &Clause, mut rest: Vec<usize>, binding: &Binding, allowed: usize) {
        let tables = rest.iter().map(|&guard| self.table(&clause.literals[guard], binding));
        let Some((next, table)) = tables.enumerate().min_by_key(|(_, table)| table.len()) else {
            return self.instantiate(clause, binding);
        };
        let table = table.to_vec();
        let guard = &clause.literals[rest.swap_remove(next)];
        for atom in table {
            if self.matches >= allowed {
                return;
            }
            let mut extended = binding.clone();
            if self.matches(guard, atom, &mut extended) {
                self.join(clause, rest.clone(), &extended, allowed);
            }
        }
    }

    /// The shortest list that holds every indexed atom that matches.
    fn table(&self, guard: &Literal, binding: &[u32]) -> &[u32] {
        let bound = guard.arguments.iter().enumerate();
        let keys = bound.filter_map(|(i, term)| Some((i, self.find(term, binding)?)));
        let lists = keys.map(Some).chain([None]).map(|key| self.tables.get(&(guard.head, key)));
        let lists = lists.map(|list| list.map_or(&[][..], Vec::as_slice));
        lists.min_by_key(|list| list.len()).unwrap_or_default()
    }

    fn matches(&mut self, guard: &Literal, atom: u32, binding: &mut [u32]) -> bool {
        self.matches += 1;
        self.unify(&guard.arguments, &self.atoms[atom as usize].1, binding)
    }

    fn unify(&self, patterns: &[Term], terms: &[u32], binding: &mut [u32]) -> bool {
        patterns.len() == terms.len()
            && patterns.iter().zip(terms).all(|(pattern, &term)| {
                let (symbol, inner, _) = &self.terms[term as usize];
                match pattern {
                    Term::Var(var) if binding[var.index] == UNBOUND => {
                        binding[var.index] = term;
                        true
                    }
                    Term::Var(var) => binding[var.index] == term,
                    Term::Const(name) => *symbol == Symbol::Const(*name),
                    Term::Apply(func, patterns) => {
                        *symbol == Symbol::Func(*func) && self.unify(patterns, inner, binding)
                    }
                }
            })
    }

    /// Records one instance, unless it is trivially true or has a term that is too deep.
    fn instantiate(&mut self, clause: &Clause, binding: &[u32]) {
        self.matches += 3;
        let mut literals = SmallVec::<[Lit; 4]>::new();
        for literal in clause.literals.iter().filter(|literal| literal.head != Head::Domain) {
            let terms = literal.arguments.iter().map(|term| self.term(term, binding));
            let Some(tuple) = terms.collect::<Option<Tuple>>() else { return };
            if literal.head == Head::Merged && tuple[0] == tuple[1] {
                return;
            }
            literals.push(
                Var::new(self.atom(literal.head, tuple) as usize)
                    .positive()
                    .signed(literal.positive),
            );
        }
        for literal in literals.iter().filter(|literal| literal.is_positive()) {
            self.make_possible(literal.var().index() as u32);
        }
        self.clauses.push((clause.owner, literals));
    }

    fn make_possible(&mut self, atom: u32) {
        if !std::mem::replace(&mut self.atoms[atom as usize].2, true) {
            self.queue.push_back(atom);
        }
    }

    fn atom(&mut self, head: Head, tuple: Tuple) -> u32 {
        *self.atom_index.entry((head, tuple.clone())).or_insert_with(|| {
            self.atoms.push((head, tuple, false));
            self.atoms.len() as u32 - 1
        })
    }

    /// The index of a term that is bound and exists already.
    fn find(&self, term: &Term, binding: &[u32]) -> Option<u32> {
        let key = match term {
            Term::Var(var) => {
                return binding.get(var.index).copied().filter(|&term| term != UNBOUND);
            }
            Term::Const(name) => (Symbol::Const(*name), Tuple::new()),
            Term::Apply(func, inner) => {
                let inner = inner.iter().map(|term| self.find(term, binding));
                (Symbol::Func(*func), inner.collect::<Option<_>>()?)
            }
        };
        self.term_index.get(&key).copied()
    }

    /// The index of a bound term, which is made if it is new and not too deep.
    fn term(&mut self, term: &Term, binding: &[u32]) -> Option<u32> {
        let key: (Symbol, Tuple) = match term {
            Term::Var(var) => return Some(binding[var.index]),
            Term::Const(name) => (Symbol::Const(*name), Tuple::new()),
            Term::Apply(func, inner) => {
                let inner = inner.iter().map(|term| self.term(term, binding));
                (Symbol::Func(*func), inner.collect::<Option<_>>()?)
            }
        };
        if let Some(&known) = self.term_index.get(&key) {
            return Some(known);
        }
        let depth = key.1.iter().map(|&term| self.terms[term as usize].2 + 1).max().unwrap_or(0);
        if depth > self.max_depth {
            return None;
        }
        let index = self.terms.len() as u32;
        self.terms.push((key.0, key.1.clone(), depth));
        self.term_index.insert(key, index);
        let exists = self.atom(Head::Domain, Tuple::from_slice(&[index]));
        self.make_possible(exists);
        Some(index)
    }
}
