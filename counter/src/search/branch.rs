//! The choice of the variable to branch on.

use super::bits::members;
use super::component::{Component, Store};
use super::formula::Formula;
use super::split::Splitter;
use crate::{Solver, Var};

/// How many occurrences a part in the latest conflict is worth.
const ACTIVITY: f32 = 10.0;

impl Splitter {
    /// Among the shown variables in the top bag of `component`, the one with the best mix of
    /// occurrences and recent conflicts.
    pub(super) fn choose(
        &mut self,
        (formula, solver): (&Formula, &Solver),
        store: &Store,
        component: &Component,
    ) -> Var {
        let (vars, rows) = (store.vars(component), store.rows(component));
        let shown = vars.iter().flat_map(|chunk| members(chunk.word, chunk.within(&formula.shown)));
        let first = shown.clone().next().expect("a relevant component has a shown variable");
        let layout = &formula.layout;
        let mut candidates = shown.take_while(|&var| var < layout.reach[first] as usize);
        if candidates.clone().nth(1).is_none() {
            return Var::new(first);
        }
        vars.iter().for_each(|chunk| self.vars[chunk.word as usize] = chunk.bits);
        rows.iter().for_each(|chunk| self.rows[chunk.word as usize] = chunk.active);
        let mut best = (f32::NEG_INFINITY, first);
        for var in &mut candidates {
            let long = formula.mentions[var].iter().map(|chunk| chunk.within(&self.rows));
            let binary =
                formula.neighbours[var].iter().map(|n| n.binary & self.vars[n.word as usize]);
            let occurrences: u32 = long.chain(binary).map(u64::count_ones).sum();
            let score = occurrences as f32 + ACTIVITY * solver.activity(var);
            if score > best.0 {
                best = (score, var);
            }
            self.steps += 12;
        }
        vars.iter().for_each(|chunk| self.vars[chunk.word as usize] = 0);
        rows.iter().for_each(|chunk| self.rows[chunk.word as usize] = 0);
        Var::new(best.1)
    }
}
