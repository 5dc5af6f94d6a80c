//! Splitting a component after some of its variables are assigned.
//!
//! The component was connected, so each piece of what is left holds a *boundary* variable, one that
//! shared a constraint with a newly assigned one. Pieces are grown from boundary variables, and the
//! piece that takes the last of them gets all that remains, unvisited.

use std::mem::take;

use super::component::{Component, RowChunk, Store};
use super::formula::IndexedFormula;
use crate::ablation::Ablation;
use crate::bits::{Chunk, bit, contains, meets, members};
use crate::{Lit, Solver, Var};

/// What splitting yields. Literals and variables have the problem's names.
#[derive(Clone, Default)]
pub(super) struct Pieces {
    pub(super) components: Vec<Component>,
    /// The marked literals that became true.
    pub(super) lits: Vec<Lit>,
    /// The marked variables that are in no active constraint.
    pub(super) free: Vec<Var>,
}

/// Working space, as dense bit sets. They are all empty between calls.
#[derive(Clone)]
pub(super) struct Splitter {
    /// The variables not yet in a piece.
    pub(super) vars: Vec<u64>,
    /// The active rows not yet in a piece.
    pub(super) rows: Vec<u64>,
    touched: Vec<u64>,
    pub(super) boundary: Vec<u64>,
    /// How many of `vars` are on the boundary.
    unreached: u32,
    pub(super) found_vars: Vec<u64>,
    found_rows: Vec<u64>,
    /// The variables of the piece being grown, in the order found.
    pub(super) queue: Vec<u32>,
    /// Its wide rows whose variables are still to be taken in.
    wide_queue: Vec<usize>,
    assigned: Vec<Lit>,
    pub(super) steps: u64,
}

impl Splitter {
    pub(super) fn new(formula: &IndexedFormula) -> Self {
        let vars = vec![0; formula.variables().div_ceil(64)];
        let rows = vec![0; formula.lits.len().div_ceil(64)];
        Splitter {
            boundary: vars.clone(),
            found_vars: vars.clone(),
            touched: rows.clone(),
            found_rows: rows.clone(),
            vars,
            rows,
            unreached: 0,
            queue: Vec::new(),
            wide_queue: Vec::new(),
            assigned: Vec::new(),
            steps: 0,
        }
    }

    /// Splits `parent`, whose variables were unassigned up to position `since` of the trail. It
    /// is taken to be connected unless `since` is `None`, which stands for the whole trail. Returns
    /// how many shown variables that are not marked came free.
    pub(super) fn split(
        &mut self,
        (formula, solver): (&IndexedFormula, &Solver),
        parent: &Component,
        since: Option<usize>,
        store: &mut Store,
        pieces: &mut Pieces,
    ) -> usize {
        store.vars(parent).iter().for_each(|chunk| self.vars[chunk.word as usize] = chunk.bits);
        for chunk in store.rows(parent) {
            self.rows[chunk.word as usize] = chunk.active;
            self.touched[chunk.word as usize] = chunk.touched;
        }
        self.steps += 40 + 10 * (store.vars(parent).len() + store.rows(parent).len()) as u64;
        self.assigned.clear();
        for &lit in &solver.trail()[since.unwrap_or(0)..] {
            let var = lit.var().index();
            if contains(&self.vars, var) {
                self.vars[var / 64] ^= bit(var);
                self.assigned.push(lit);
                if contains(&formula.marked, var) {
                    pieces.lits.push(formula.outer(lit));
                }
            }
        }
        if since.is_none() {
            self.boundary.copy_from_slice(&self.vars);
        } else {
            self.find_boundary(formula, solver);
        }
        self.drop_satisfied(formula, solver);
        if !Ablation::Pruning.is_in_force() {
            self.prune(formula, solver, store.vars(parent).iter().map(|chunk| chunk.word));
        }
        let doublings = self.drop_free(formula, store.vars(parent), &mut pieces.free);
        for index in (parent.from.vars..parent.to.vars).rev() {
            let word = store.vars[index].word as usize;
            while let Some(seed) = (self.boundary[word] & self.vars[word]).checked_ilog2() {
                self.grow(formula, 64 * word + seed as usize);
                pieces.components.push(self.emit(formula, parent, store));
            }
            self.boundary[word] = 0;
        }
        doublings
    }

    fn find_boundary(&mut self, formula: &IndexedFormula, solver: &Solver) {
        for lit in &self.assigned {
            for near in &formula.neighbours[lit.var().index()] {
                self.boundary[near.word as usize] |= near.all & self.vars[near.word as usize];
            }
        }
        if formula.lits.len() == 64 * formula.wide as usize {
            return;
        }
        let wide = |lit: &Lit| {
            let mentions = formula.mentions[lit.var().index()].iter().rev();
            mentions.take_while(|chunk| chunk.word >= formula.wide)
        };
        for chunk in self.assigned.iter().flat_map(wide) {
            let fresh = chunk.within(&self.rows) & !self.found_rows[chunk.word as usize];
            self.found_rows[chunk.word as usize] |= fresh;
            for row in members(chunk.word, fresh) {
                // An inequality that stays active keeps its variables together, so one will do.
                let inequality = row.checked_sub(64 * formula.linear as usize);
                let stays = inequality.is_some_and(|inequality| solver.shortfall(inequality) > 0);
                let vars = formula.lits[row].iter().rev().map(|lit| lit.var().index());
                for var in vars.filter(|&var| contains(&self.vars, var)) {
                    self.boundary[var / 64] |= bit(var);
                    self.steps += 2;
                    if stays {
                        break;
                    }
                }
            }
        }
        self.assigned.iter().flat_map(wide).for_each(|c| self.found_rows[c.word as usize] = 0);
    }

    /// Leaves stale bits in `touched`, which only counts within the active rows.
    fn drop_satisfied(&mut self, formula: &IndexedFormula, solver: &Solver) {
        let has_linears = formula.lits.len() > 64 * formula.linear as usize;
        for &lit in &self.assigned {
            let (satisfied, shortened) = (lit.index(), (!lit).index());
            for chunk in &formula.satisfies[satisfied] {
                self.rows[chunk.word as usize] &= !chunk.bits;
            }
            for chunk in &formula.satisfies[shortened] {
                self.touched[chunk.word as usize] |= chunk.bits;
            }
            if has_linears {
                for chunk in formula.mentions[lit.var().index()].iter().rev() {
                    let Some(word) = chunk.word.checked_sub(formula.linear) else { break };
                    self.touched[chunk.word as usize] |= chunk.bits;
                    for inequality in members(word, chunk.within(&self.rows)) {
                        let met = u64::from(solver.shortfall(inequality) <= 0);
                        self.rows[chunk.word as usize] &= !(met << (inequality % 64));
                    }
                }
            }
        }
        self.steps += 20 * self.assigned.len() as u64;
    }

    /// Removes the variables that are in no constraint, and counts the boundary that is left.
    fn drop_free(
        &mut self,
        formula: &IndexedFormula,
        parent: &[Chunk],
        free: &mut Vec<Var>,
    ) -> usize {
        let mut doublings = 0;
        for &Chunk { word, .. } in parent {
            for var in members(word, self.boundary[word as usize]) {
                let mut near = formula.neighbours[var].iter();
                if meets(&formula.mentions[var], &self.rows)
                    || near.any(|near| near.binary & self.vars[near.word as usize] != 0)
                {
                    self.unreached += 1;
                    continue;
                }
                self.vars[var / 64] ^= bit(var);
                if contains(&formula.marked, var) {
                    free.push(formula.order.vars[var]);
                } else {
                    doublings += usize::from(contains(&formula.shown, var));
                }
            }
        }
        self.steps += 5 * (u64::from(self.unreached) + doublings as u64);
        doublings
    }

    /// Grows a piece until it is whole or holds the rest of the boundary.
    fn grow(&mut self, formula: &IndexedFormula, seed: usize) {
        self.queue.clear();
        self.wide_queue.clear();
        self.join(formula, seed);
        let mut next = 0;
        while self.unreached > 0 {
            if let Some(row) = self.wide_queue.pop() {
                for var in formula.lits[row].iter().map(|lit| lit.var().index()) {
                    if contains(&self.vars, var) {
                        self.join(formula, var);
                    }
                }
                continue;
            }
            let Some(&from) = self.queue.get(next) else { break };
            next += 1;
            for near in &formula.neighbours[from as usize] {
                for var in members(near.word, near.all & self.vars[near.word as usize]) {
                    if near.binary & bit(var) != 0
                        || meets(&formula.mentions[var], &self.found_rows)
                    {
                        self.join(formula, var);
                    }
                }
            }
        }
        self.steps += 10 * (next + self.queue.len()) as u64;
    }

    #[inline]
    fn join(&mut self, formula: &IndexedFormula, var: usize) {
        self.vars[var / 64] ^= bit(var);
        self.found_vars[var / 64] |= bit(var);
        self.unreached -= u32::from(contains(&self.boundary, var));
        self.queue.push(var as u32);
        for chunk in &formula.mentions[var] {
            let fresh = chunk.within(&self.rows);
            self.rows[chunk.word as usize] ^= fresh;
            self.found_rows[chunk.word as usize] |= fresh;
            if chunk.word >= formula.wide {
                self.wide_queue.extend(members(chunk.word, fresh));
            }
        }
    }

    /// Moves the piece just grown to the store, in order of words.
    fn emit(
        &mut self,
        formula: &IndexedFormula,
        parent: &Component,
        store: &mut Store,
    ) -> Component {
        let from = store.height();
        let last = self.unreached == 0;
        let rest = |set: &mut u64| if last { take(set) } else { 0 };
        let row_chunk = |word: u32, active: u64| RowChunk {
            word,
            active,
            touched: self.touched[word as usize] & active,
        };
        if last || 4 * self.queue.len() >= store.vars(parent).len() + store.rows(parent).len() {
            for index in parent.from.vars..parent.to.vars {
                let word = store.vars[index].word;
                let at = word as usize;
                let bits = take(&mut self.found_vars[at]) | rest(&mut self.vars[at]);
                if bits != 0 {
                    store.vars.push(Chunk { word, bits });
                }
            }
            for index in parent.from.rows..parent.to.rows {
                let word = store.rows[index].word;
                let at = word as usize;
                let active = take(&mut self.found_rows[at]) | rest(&mut self.rows[at]);
                if active != 0 {
                    store.rows.push(row_chunk(word, active));
                }
            }
        } else {
            for &var in &self.queue {
                let bits = take(&mut self.found_vars[var as usize / 64]);
                if bits != 0 {
                    store.vars.push(Chunk { word: var / 64, bits });
                }
                for &Chunk { word, .. } in &formula.mentions[var as usize] {
                    let active = take(&mut self.found_rows[word as usize]);
                    if active != 0 {
                        store.rows.push(row_chunk(word, active));
                    }
                }
            }
            store.vars[from.vars..].sort_unstable_by_key(|chunk| chunk.word);
            store.rows[from.rows..].sort_unstable_by_key(|chunk| chunk.word);
        }
        store.seal(from, formula)
    }
}
