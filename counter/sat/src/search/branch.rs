//! The choice of the literal to branch on, by the VSADS score (Sang, Beame and Kautz, 2005).

use super::component::{Component, RowChunk, Store};
use super::formula::IndexedFormula;
use super::split::Splitter;
use crate::ablation::Ablation;
use crate::bits::{contains, members};
use crate::tuning::{ACTIVITY_DECISIONS, ACTIVITY_WEIGHT};
use crate::{Lit, Solver, Var};

impl Splitter {
    /// Among the candidates of `component`, the one with the best mix of occurrences and recent
    /// conflicts. They are the shown variables of its top bag, or of its shortest clauses. The search
    /// has made so many `decisions`.
    pub(super) fn choose(
        &mut self,
        (formula, solver): (&IndexedFormula, &Solver),
        store: &Store,
        component: &Component,
        decisions: u64,
    ) -> Lit {
        let (vars, rows) = (store.vars(component), store.rows(component));
        let shown = vars.iter().flat_map(|chunk| members(chunk.word, chunk.within(&formula.shown)));
        let first = shown.clone().next().expect("a relevant component has a shown variable");
        let top_bag = shown.take_while(|&var| var < formula.order.reach[first] as usize);
        let as_before = |var: usize| Var::new(var).lit(solver.phase(Var::new(var)));
        if top_bag.clone().nth(1).is_none() {
            return as_before(first);
        }
        vars.iter().for_each(|chunk| self.vars[chunk.word as usize] = chunk.bits);
        rows.iter().for_each(|chunk| self.rows[chunk.word as usize] = chunk.active);
        self.queue.clear();
        if formula.order.fails_first {
            self.list_shortest(formula, rows);
        }
        if self.queue.is_empty() {
            self.queue.extend(top_bag.map(|var| as_before(var).index() as u32));
        }
        // Activities decay only at conflicts, so where those are rare they are out of date.
        let freshness = ACTIVITY_DECISIONS * solver.conflicts() as f32 / (decisions + 1) as f32;
        let activity_weight = if Ablation::Activities.is_in_force() {
            0.0
        } else {
            ACTIVITY_WEIGHT * freshness.min(1.0)
        };
        let mut best = (f32::NEG_INFINITY, as_before(first));
        for lit in self.queue.iter().map(|&index| Lit::from_index(index as usize)) {
            let var = lit.var().index();
            let long = formula.mentions[var].iter().map(|chunk| chunk.within(&self.rows));
            let binary =
                formula.neighbours[var].iter().map(|n| n.binary & self.vars[n.word as usize]);
            let occurrences: u32 = long.chain(binary).map(u64::count_ones).sum();
            let score = occurrences as f32 + activity_weight * solver.activity(var);
            if score > best.0 {
                best = (score, lit);
            }
        }
        self.steps += 12 * self.queue.len() as u64;
        vars.iter().for_each(|chunk| self.vars[chunk.word as usize] = 0);
        rows.iter().for_each(|chunk| self.rows[chunk.word as usize] = 0);
        best.1
    }

    /// Puts in the queue the shown literals of the clauses that have the fewest literals left.
    fn list_shortest(&mut self, formula: &IndexedFormula, rows: &[RowChunk]) {
        let clauses = rows.iter().take_while(|chunk| chunk.word < formula.linear);
        let mut fewest = usize::MAX;
        for lits in clauses.flat_map(|c| members(c.word, c.active)).map(|row| &formula.lits[row]) {
            let open = lits.iter().filter(|lit| contains(&self.vars, lit.var().index()));
            let length = open.clone().count();
            if length < fewest {
                fewest = length;
                self.queue.clear();
            }
            if length == fewest {
                let shown = open.filter(|lit| contains(&formula.shown, lit.var().index()));
                self.queue.extend(shown.map(|lit| lit.index() as u32));
            }
            self.steps += 4 + lits.len() as u64;
        }
    }
}
