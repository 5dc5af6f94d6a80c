//! The canonical extensions of a state by one step.

use itertools::Itertools;
use worlds_base::{Budget, Stop};
use worlds_counter::Var;

use super::bits::Bits;
use super::canonical::{Canoniser, Fact};
use super::frontier::{Frontier, State};
use super::group::Point;
use super::layers::{Layers, Step};
use super::relevance::Relevance;
use crate::walk::{Cursor, Node, depth_first};

pub(super) struct Extension {
    /// Equal for extensions that may be merged.
    pub form: Bits,
    /// The true atoms, unless they are the form.
    pub truths: Option<Bits>,
    /// The fraction of the labelled structures of this form that are let through, as a pair.
    pub kept: (u32, u32),
}

/// A point that a step adds, among the points that it becomes interchangeable with.
///
/// When a frontier stands for all labelled structures, each class arises with each of its points
/// as the newest. So only extensions whose newest point has the greatest colour need a canonical
/// form, and the others are made up for by a factor. This is the idea of orderly generation.
struct Newest {
    point: usize,
    orbit: std::ops::RangeInclusive<usize>,
    /// The colours that the parent gives, and those of the extension.
    inherited: Vec<u64>,
    colours: Vec<u64>,
}

impl Newest {
    fn find(layers: &Layers, from: &Frontier, fresh: &[Var], swaps: &[bool]) -> Option<Self> {
        from.swapped.as_ref().filter(|swapped| swapped.iter().all(|&point| swaps[point]))?;
        let (old, new) = (layers.group.touched(&from.decided), layers.group.touched(fresh));
        let point =
            (1..swaps.len()).rfind(|&point| new[point] && !old[point] && swaps[point - 1])?;
        let first = (0..point).rfind(|&below| !swaps[below]).map_or(0, |below| below + 1);
        let last = (point..swaps.len()).find(|&above| !swaps[above])?;
        let colours = vec![0; swaps.len()];
        Some(Newest { point, orbit: first..=last, inherited: colours.clone(), colours })
    }

    /// [`Extension::kept`], if this extension is let through.
    fn admits(&mut self, canoniser: &Canoniser, fresh: &[Fact]) -> Option<(u32, u32)> {
        self.colours.copy_from_slice(&self.inherited);
        canoniser.tint(fresh, &mut self.colours);
        let (own, orbit) = (self.colours[self.point], &self.colours[self.orbit.clone()]);
        let ties = || orbit.iter().filter(|&&colour| colour == own).count();
        orbit.iter().all(|&colour| colour <= own).then(|| (ties() as u32, orbit.len() as u32))
    }
}

pub(super) struct Extender<'a> {
    layers: &'a Layers<'a>,
    from: &'a Frontier,
    fresh: Vec<Var>,
    cursor: Cursor,
    canoniser: Canoniser<'a>,
    relevance: Option<Relevance<'a>>,
    newest: Option<Newest>,
    /// How many more decisions it may take before it stops with [`Stop::Steps`].
    pub decisions: usize,
}

/// The steps gathered before they are spent.
const BATCH: u64 = 50_000;

impl<'a> Extender<'a> {
    pub fn new(layers: &'a Layers<'a>, from: &'a Frontier, step: Step) -> Self {
        let (decided, forgets) = (layers.decided(step), layers.forgets(step));
        let (fresh, swaps) = (&decided[from.decided.len()..], layers.group.stabiliser(decided));
        let marks = if forgets { Relevance::MARKS } else { 1 };
        Extender {
            layers,
            from,
            fresh: fresh.to_vec(),
            cursor: layers.cursor.clone(),
            canoniser: Canoniser::new(&layers.group, &swaps, marks),
            relevance: forgets.then(|| Relevance::new(layers.instance)),
            newest: Newest::find(layers, from, fresh, &swaps).filter(|_| !forgets),
            decisions: usize::MAX,
        }
    }

    /// Emits the extensions of `state`, and returns the cost, which is the same on every machine.
    pub fn extend(
        &mut self,
        state: &State,
        budget: &Budget,
        mut emit: impl FnMut(Extension),
    ) -> Result<u64, Stop> {
        let Extender { layers, from, fresh, cursor, canoniser, relevance, newest, decisions } =
            self;
        let assumptions = from.assumptions(state);
        if !cursor.go_to(&assumptions) {
            return Ok(0);
        }
        let solver = &mut cursor.solver;
        let (mut spent, mut work) = (0, solver.trail().len() as u64 * layers.propagation / 2);
        let fact = |atom: Var| Fact { atom: atom.index() as u32, mark: 0 };
        let old = assumptions.iter().filter(|lit| lit.is_positive());
        let (mut truths, mut facts) = (old.map(|lit| fact(lit.var())).collect_vec(), Vec::new());
        let inherited = truths.len();
        if let Some(newest) = newest {
            newest.inherited.fill(0);
            canoniser.tint(&truths, &mut newest.inherited);
        }
        depth_first(solver, fresh, 0, |solver, node| {
            if work - spent > BATCH {
                budget.spend(work - std::mem::replace(&mut spent, work))?;
            }
            if let Node::Decision(literals) = node {
                work += 30 + literals as u64 * layers.propagation;
                *decisions = decisions.checked_sub(1).ok_or(Stop::Steps)?;
                return Ok(());
            }
            let value = |atom: Var| solver.value(atom.positive());
            truths.truncate(inherited);
            truths
                .extend(fresh.iter().copied().filter(|&atom| value(atom) == Some(true)).map(fact));
            let admits = |newest: &mut Newest| newest.admits(canoniser, &truths[inherited..]);
            let Some(kept) = newest.as_mut().map_or(Some((1, 1)), admits) else { return Ok(()) };
            if let Some(relevance) = relevance {
                work += relevance.cost;
                relevance.facts(value, &mut facts);
                let form = canoniser.form(&facts, budget)?;
                let label = |point: Point| canoniser.labels[point as usize];
                let images =
                    truths.iter().map(|fact| layers.group.image(fact.atom as usize, label));
                emit(Extension {
                    form,
                    truths: Some(Bits::new(layers.group.shapes.len(), images)),
                    kept,
                });
            } else {
                emit(Extension { form: canoniser.form(&truths, budget)?, truths: None, kept });
            }
            work += 100 + std::mem::take(&mut canoniser.work);
            Ok(())
        })?;
        budget.spend(work - spent)?;
        Ok(work)
    }
}
