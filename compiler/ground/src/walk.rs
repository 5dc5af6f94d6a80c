//! Walking over assignments: depth first with propagation, and across threads.

use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use rayon::prelude::*;
use worlds_base::{Budget, Stop};
use worlds_counter::{Lit, Problem, Solver, Var};

/// A solver that moves from one list of assumptions to the next, and keeps their common start.
#[derive(Clone)]
pub(crate) struct Cursor {
    pub solver: Solver,
    /// One for each of the solver's first levels.
    assumed: Vec<Lit>,
}

impl Cursor {
    pub fn new(problem: &Problem, budget: &Budget) -> Result<Self, Stop> {
        Ok(Cursor { solver: Solver::within(problem, budget)?, assumed: Vec::new() })
    }

    /// Makes `assumptions` the only ones in force, and says whether propagation found no conflict.
    pub fn go_to(&mut self, assumptions: &[Lit]) -> bool {
        let kept = self.assumed.iter().zip(assumptions).take_while(|(old, new)| old == new).count();
        self.solver.backtrack(kept);
        self.assumed.truncate(kept);
        for &lit in &assumptions[kept..] {
            self.solver.assume(lit);
            self.assumed.push(lit);
        }
        self.solver.is_consistent()
    }
}

/// What a depth-first walk has come to.
pub(crate) enum Node {
    /// A decision, which set this many literals. A conflict counts as one.
    Decision(usize),
    /// An assignment without a conflict, at which the walk turns back.
    Leaf,
}

/// Decides `atoms` in order, in every way, until at most `spare` of them are open.
pub(crate) fn depth_first(
    solver: &mut Solver,
    atoms: &[Var],
    spare: usize,
    mut visit: impl FnMut(&Solver, Node) -> Result<(), Stop>,
) -> Result<(), Stop> {
    // The decisions whose other branch is still to come: their levels, and places in `atoms`.
    let mut pending = Vec::new();
    let (mut next, mut consistent) = (0, true);
    loop {
        let mut open = (next..atoms.len()).filter(|&i| solver.value(atoms[i].positive()).is_none());
        let first = open.clone().next().unwrap_or(atoms.len());
        let decision = if consistent && open.nth(spare).is_some() {
            pending.push((solver.level(), first));
            next = first;
            atoms[next].positive()
        } else {
            if consistent {
                visit(solver, Node::Leaf)?;
            }
            let Some((level, place)) = pending.pop() else { return Ok(()) };
            solver.backtrack(level);
            next = place;
            atoms[next].negative()
        };
        let before = solver.trail().len();
        consistent = solver.assume(decision);
        visit(solver, Node::Decision(if consistent { solver.trail().len() - before } else { 1 }))?;
    }
}

/// Hands each of `items` to one of `workers`, which run in parallel. The first error stops all.
pub(crate) fn share_out<T: Sync, W: Send>(
    items: &[T],
    workers: &mut [W],
    work: impl Fn(&mut W, &T) -> Result<(), Stop> + Sync,
) -> Result<(), Stop> {
    // Neighbours have much in common, so they are handed out together.
    let batches =
        items.chunks((items.len() / (256 * workers.len())).clamp(1, 64)).collect::<Vec<_>>();
    let next = AtomicUsize::new(0);
    workers.par_iter_mut().try_for_each(|worker| {
        while let Some(batch) = batches.get(next.fetch_add(1, Relaxed)) {
            let done = batch.iter().try_for_each(|item| work(worker, item));
            done.inspect_err(|_| next.store(batches.len(), Relaxed))?;
        }
        Ok(())
    })
}

/// How many workers a job of about this many nanoseconds, in this many pieces, deserves.
pub(crate) fn workers_for(work: u64, pieces: usize) -> usize {
    rayon::current_num_threads().min(pieces).min((work >> 20) as usize).max(1)
}

/// At most `wanted` of `items`, evenly spread.
pub(crate) fn spread<T>(items: &[T], wanted: usize) -> impl ExactSizeIterator<Item = &T> {
    let wanted = wanted.min(items.len());
    (0..wanted).map(move |i| &items[(2 * i + 1) * items.len() / (2 * wanted)])
}
