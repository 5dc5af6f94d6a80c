//! Gate detection: finding clauses that fix the value of a variable once its neighbours have theirs.
//!
//! Clauses on a variable define it exactly when they have no model with that variable struck out.
//! A tiny search for such a core finds AND, XOR, if-then-else and any other small function alike.

use super::formula::{Formula, Id};
use super::ledger::Role;
use crate::tuning::GATE_BRANCHES;
use crate::{Lit, Var};

/// The most clauses that one search looks at, since it keeps sets of them in a `u128`.
const MAX_CLAUSES: usize = 128;

/// Two sets of neighbouring variables, as bits. For a clause, they are those that occur negatively
/// and positively. For an assignment, they are those that are false and true.
type Signs = [u64; 2];

/// Some clauses that have no model, and the variables whose values that depends on.
#[derive(Clone, Copy)]
struct Core {
    clauses: u128,
    vars: u64,
}

/// Buffers that are kept between searches.
#[derive(Default)]
pub(super) struct GateFinder {
    ids: Vec<Id>,
    clauses: Vec<Signs>,
    neighbours: Vec<Var>,
    /// For each variable, its place among the neighbours, if it is there.
    places: Vec<u8>,
    branches: u32,
    steps: u64,
}

impl GateFinder {
    /// Clauses that define `var` by variables that may be inputs.
    pub fn find(
        &mut self,
        formula: &mut Formula,
        var: Var,
        is_input: impl Fn(Var, Role) -> bool,
    ) -> Option<Vec<Id>> {
        self.load(formula, var, is_input);
        self.branches = 0;
        let core = self.refute([0; 2], self.without_pure_literals());
        formula.steps += std::mem::take(&mut self.steps);
        Some(members(core?.clauses).map(|place| self.ids[place]).collect())
    }

    fn load(&mut self, formula: &Formula, var: Var, is_input: impl Fn(Var, Role) -> bool) {
        let GateFinder { ids, clauses, neighbours, places, .. } = self;
        places.resize(formula.vars.len(), 0);
        ids.clear();
        clauses.clear();
        neighbours.clear();
        ids.extend(
            formula.occurrences(var.positive()).iter().chain(formula.occurrences(var.negative())),
        );
        self.steps += 10 * ids.len() as u64;
        let fits = |lit: &Lit| {
            lit.var() == var || is_input(lit.var(), formula.vars[lit.var().index()].role)
        };
        ids.retain(|&id| {
            (1..=65).contains(&formula.lits(id).len()) && formula.lits(id).iter().all(fits)
        });
        ids.sort_by_key(|&id| formula.lits(id).len());
        ids.truncate(MAX_CLAUSES);
        self.steps += 30 * ids.len() as u64;
        ids.retain(|&id| {
            let mut signs = [0; 2];
            for lit in formula.lits(id).iter().filter(|lit| lit.var() != var) {
                let place = &mut places[lit.var().index()];
                if neighbours.get(usize::from(*place)) != Some(&lit.var()) {
                    if neighbours.len() == 64 {
                        return false;
                    }
                    *place = neighbours.len() as u8;
                    neighbours.push(lit.var());
                }
                signs[usize::from(lit.is_positive())] |= 1 << *place;
            }
            clauses.push(signs);
            true
        });
    }

    /// The clauses that can be part of a minimal core.
    fn without_pure_literals(&self) -> u128 {
        let mut open = u128::MAX.unbounded_shr(128 - self.clauses.len() as u32);
        loop {
            let signs = members(open).map(|place| self.clauses[place]);
            let [negative, positive] = signs.fold([0; 2], |a, b| [a[0] | b[0], a[1] | b[1]]);
            let is_pure = |&place: &usize| {
                (self.clauses[place][0] | self.clauses[place][1]) & (negative ^ positive) != 0
            };
            match members(open).filter(is_pure).fold(0, |set, place| set | 1 << place) {
                0 => return open,
                pure => open &= !pure,
            }
        }
    }

    /// A core among the `open` clauses under `values`, by branching on a shortest clause.
    fn refute(&mut self, values: Signs, mut open: u128) -> Option<Core> {
        self.steps += 10 + 3 * u64::from(open.count_ones());
        let mut shortest = (u32::MAX, 0, 0);
        for place in members(open) {
            let [negative, positive] = self.clauses[place];
            let unset = (negative | positive) & !(values[0] | values[1]);
            if negative & values[0] | positive & values[1] != 0 {
                open &= !(1 << place);
            } else if unset == 0 {
                return Some(Core { clauses: 1 << place, vars: negative | positive });
            } else if unset.count_ones() < shortest.0 {
                shortest = (unset.count_ones(), place, unset);
            }
        }
        let (length, place, unset) = shortest;
        self.branches += u32::from(length > 1);
        if open == 0 || self.branches > GATE_BRANCHES {
            return None;
        }
        let [negative, positive] = self.clauses[place];
        let var = unset & unset.wrapping_neg();
        let with = |sign: bool| {
            if sign { [values[0], values[1] | var] } else { [values[0] | var, values[1]] }
        };
        let first = self.refute(with(positive & var != 0), open)?;
        if first.vars & var == 0 {
            return Some(first);
        }
        let second = match length {
            1 => Core { clauses: 1 << place, vars: negative | positive },
            _ => self.refute(with(positive & var == 0), open)?,
        };
        Some(match second.vars & var {
            0 => second,
            _ => Core {
                clauses: first.clauses | second.clauses,
                vars: (first.vars | second.vars) & !var,
            },
        })
    }
}

fn members(mut set: u128) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let place = set.trailing_zeros() as usize;
        set &= set.wrapping_sub(1);
        (place < 128).then_some(place)
    })
}
