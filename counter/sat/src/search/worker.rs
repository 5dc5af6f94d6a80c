//! The search of one thread, on an explicit stack, so that it can pause and resume.
//!
//! A learned clause follows from the whole formula, not from one component, so it can cut real
//! models from a component while some other component has none. The search therefore keeps this
//! invariant: *everything outside the component being counted has a model*. When a branch splits,
//! all pieces but the first to be counted are given to the SAT solver beforehand. Every value found
//! is then true of its component alone, and nothing need ever be withdrawn from the cache.

use std::mem::take;
use std::sync::Arc;

use worlds_base::{Meter, Stop};

use super::algebra::{Algebra, Branch};
use super::cache::Cache;
use super::component::{Component, Height, Located, Store};
use super::formula::IndexedFormula;
use super::job::Job;
use super::small::SmallCounter;
use super::split::{Pieces, Splitter};
use super::statistics::Statistics;
use crate::ablation::Ablation;
use crate::tuning::{MAX_DEAD_ENDS, PACKED_STEPS, STEPS_PER_COMPONENT};
use crate::{Lit, Solver};

/// Which branch of its component a frame is in. A value of `None` means no model.
pub(super) enum Stage<V> {
    /// The only branch of the whole formula.
    Root,
    First {
        decision: Lit,
        offer: Option<Arc<Job<V>>>,
    },
    Second {
        first: Option<V>,
    },
    /// Another thread has the second branch.
    Waiting {
        decision: Lit,
        first: Option<V>,
        job: Arc<Job<V>>,
    },
    /// The second branch of another thread's frame.
    Helping(Arc<Job<V>>),
}

/// The heights of a worker's stacks.
#[derive(Clone, Copy)]
pub(super) struct Base {
    store: Height,
    keys: usize,
    components: usize,
    lits: usize,
    free: usize,
    values: usize,
}

pub(super) struct Frame<V> {
    pub(super) component: Component,
    pub(super) stage: Stage<V>,
    /// The solver's level beneath this frame.
    pub(super) level: usize,
    /// The solver's level within its branch.
    branch_level: usize,
    /// The length of the trail when its component was split off, and when its branch was split.
    since: usize,
    until: usize,
    doublings: usize,
    /// The worker's steps when it was opened.
    pub(super) opened: u64,
    pub(super) base: Base,
}

/// What to do next with the top frame.
pub(super) enum Step<V> {
    /// Split its branch into components. This starts the branch afresh, so the search resumes here
    /// after any step that was stopped.
    Expand,
    /// Ask the SAT solver whether its branch has a model.
    Prove,
    /// Start on the next piece of its branch, or multiply their values.
    Descend,
    /// Its branch has no model.
    Refute,
    Wait,
    /// There is no frame.
    Idle,
    Done(Option<V>),
}

pub(super) struct Worker<A: Algebra> {
    pub(super) formula: Arc<IndexedFormula>,
    pub(super) cache: Arc<Cache<A::Value>>,
    pub(super) algebra: A,
    pub(super) solver: Solver,
    splitter: Splitter,
    small: SmallCounter,
    pub(super) store: Store,
    pieces: Pieces,
    pub(super) values: Vec<A::Value>,
    pub(super) frames: Vec<Frame<A::Value>>,
    pub(super) step: Step<A::Value>,
    /// How many frames, from the bottom, are in a branch known to have a model.
    pub(super) proven: usize,
    /// The branches refuted since one had a model.
    pub(super) failures: u32,
    /// The depth of the shallowest frame whose first branch has been counted.
    pub(super) finished_depth: usize,
    whole: Component,
    /// The assumptions of the root, one to a level.
    assumed: Vec<Lit>,
    pub(super) statistics: Statistics,
}

impl<A: Algebra> Worker<A> {
    pub(super) fn new(
        formula: Arc<IndexedFormula>,
        cache: Arc<Cache<A::Value>>,
        solver: Solver,
        algebra: A,
    ) -> Self {
        let mut store = Store::default();
        Worker {
            whole: store.push_all(&formula),
            splitter: Splitter::new(&formula),
            small: SmallCounter::new(&formula),
            formula,
            cache,
            algebra,
            solver,
            store,
            pieces: Pieces::default(),
            values: Vec::new(),
            frames: Vec::new(),
            step: Step::Idle,
            proven: 0,
            failures: 0,
            finished_depth: usize::MAX,
            assumed: Vec::new(),
            statistics: Statistics::default(),
        }
    }

    /// An idle worker with the same cache, and a copy of the clauses learned so far.
    pub(super) fn fork(&self) -> Self {
        let mut solver = self.solver.clone();
        solver.retreat(0);
        Worker::new(self.formula.clone(), self.cache.clone(), solver, self.algebra.clone())
    }

    /// Drops any work in hand and starts on the whole formula. Assumptions that begin as the last
    /// ones did are not propagated again.
    pub(super) fn start(&mut self, assumptions: &[Lit]) {
        if let Some(base) = self.frames.first().map(|frame| frame.base) {
            self.unwind(base);
            self.frames.clear();
        }
        let inner = assumptions.iter().map(|&lit| self.formula.inner(lit));
        let kept = inner.clone().zip(&self.assumed).take_while(|(new, old)| new == *old).count();
        self.assumed.truncate(kept);
        self.assumed.extend(inner.skip(kept));
        self.solver.retreat(kept);
        self.assumed[kept..].iter().for_each(|&lit| _ = self.solver.decide(lit));
        (self.proven, self.failures) = (0, 0);
        self.push_frame(self.whole, Stage::Root, self.solver.level(), 0);
    }

    /// Opens a frame whose branch has been assumed above `level`.
    #[inline]
    pub(super) fn push_frame(
        &mut self,
        component: Component,
        stage: Stage<A::Value>,
        level: usize,
        since: usize,
    ) {
        let base = Base {
            store: self.store.height(),
            keys: self.store.keys.len(),
            components: self.pieces.components.len(),
            lits: self.pieces.lits.len(),
            free: self.pieces.free.len(),
            values: self.values.len(),
        };
        let branch_level = self.solver.level();
        self.frames.push(Frame {
            component,
            stage,
            level,
            branch_level,
            since,
            until: 0,
            doublings: 0,
            opened: self.statistics.steps,
            base,
        });
        self.step = Step::Expand;
    }

    /// Works until about `steps` are done, or until the step is to wait, idle or done.
    pub(super) fn advance(&mut self, steps: u64, meter: &mut Meter) -> Result<(), Stop> {
        let goal = self.statistics.steps.saturating_add(steps);
        while self.statistics.steps < goal {
            match std::mem::replace(&mut self.step, Step::Expand) {
                Step::Expand => self.expand(meter)?,
                Step::Prove => self.prove(meter)?,
                Step::Descend => self.descend(meter)?,
                Step::Refute => self.refute(meter)?,
                resting => {
                    self.step = resting;
                    break;
                }
            }
            self.account(meter)?;
        }
        Ok(())
    }

    /// Spends the steps that its parts have taken.
    #[inline]
    fn account(&mut self, meter: &mut Meter) -> Result<(), Stop> {
        let own = take(&mut self.splitter.steps) + take(&mut self.small.steps);
        let done = self.solver.take_steps() + own + 20;
        self.statistics.steps += done;
        meter.tick(done)
    }

    #[inline]
    pub(super) fn top(&mut self) -> &mut Frame<A::Value> {
        self.frames.last_mut().expect("a busy worker has a frame")
    }

    #[inline]
    pub(super) fn unwind(&mut self, base: Base) {
        self.store.truncate(base.store);
        self.store.keys.truncate(base.keys);
        self.pieces.components.truncate(base.components);
        self.pieces.lits.truncate(base.lits);
        self.pieces.free.truncate(base.free);
        self.values.truncate(base.values);
    }

    fn expand(&mut self, meter: &mut Meter) -> Result<(), Stop> {
        let frame = self.top();
        let Frame { component, base, branch_level, .. } = *frame;
        let since = (!matches!(frame.stage, Stage::Root)).then_some(frame.since);
        self.unwind(base);
        if !self.solver.retreat(branch_level) {
            self.step = Step::Refute;
            return Ok(());
        }
        let context = (&*self.formula, &self.solver);
        let doublings =
            self.splitter.split(context, &component, since, &mut self.store, &mut self.pieces);
        (self.top().doublings, self.top().until) = (doublings, self.solver.trail().len());
        let viable =
            self.look_up(base.components, meter)? && self.check_siblings(base.components, meter)?;
        self.step = if viable { Step::Descend } else { Step::Refute };
        Ok(())
    }

    /// Replaces each piece from `start` on by its value, if it is cached or small. Returns false if
    /// one has no model.
    fn look_up(&mut self, start: usize, meter: &mut Meter) -> Result<bool, Stop> {
        let mut kept = start;
        for index in start..self.pieces.components.len() {
            let mut piece = self.pieces.components[index];
            let value = if self.locate(&piece).0.is_trivial::<A>()
                && let Some((value, _)) = self.count_small(&piece, meter)
            {
                value
            } else {
                piece.key = self.store.push_key(&piece, &self.formula, &self.solver);
                self.splitter.steps += 60 + (piece.key.to - piece.key.from) as u64;
                if let Some(value) = self.cache.get(piece.key.hash, self.store.key(piece.key)) {
                    self.statistics.hits += 1;
                    value
                } else if let Some((value, steps)) = self.count_small(&piece, meter) {
                    self.remember(&piece, &value, steps);
                    if self.small.steps > PACKED_STEPS {
                        self.account(meter)?;
                    }
                    value
                } else {
                    self.pieces.components[kept] = piece;
                    kept += 1;
                    continue;
                }
            };
            let Some(value) = value else { return Ok(false) };
            self.values.push(value);
        }
        self.pieces.components.truncate(kept);
        Ok(true)
    }

    #[inline]
    fn locate<'a>(
        &'a mut self,
        component: &'a Component,
    ) -> (Located<'a>, &'a mut SmallCounter, &'a mut A) {
        let Worker { formula, solver, store, small, algebra, .. } = self;
        (Located { formula, solver, store, component }, small, algebra)
    }

    #[inline]
    fn count_small(
        &mut self,
        piece: &Component,
        meter: &mut Meter,
    ) -> Option<(Option<A::Value>, u64)> {
        let now = self.statistics.steps;
        let (piece, small, algebra) = self.locate(piece);
        let value = small.value(piece, (algebra, meter), now)?;
        self.statistics.packed += 1;
        Some(value)
    }

    /// Lets packed counting compare itself with the search, which took `steps` on this piece.
    #[inline]
    pub(super) fn offer_trial(&mut self, piece: &Component, steps: u64, meter: &mut Meter) {
        let now = self.statistics.steps;
        let (piece, small, algebra) = self.locate(piece);
        small.try_against(piece, (algebra, meter), (steps, now));
    }

    /// Caches the value of a piece, whose own search took `steps`.
    #[inline]
    pub(super) fn remember(&mut self, piece: &Component, value: &Option<A::Value>, steps: u64) {
        let bytes = value.as_ref().map_or(0, A::bytes);
        self.splitter.steps += 80;
        let cost = steps + STEPS_PER_COMPONENT;
        self.cache.insert(piece.key.hash, self.store.key(piece.key), value.clone(), bytes, cost);
    }

    /// Arranges for the largest piece from `start` on to be counted first, and says whether all the
    /// others have models. This is what keeps the invariant.
    fn check_siblings(&mut self, start: usize, meter: &mut Meter) -> Result<bool, Stop> {
        if self.pieces.components.len() < start + 2 {
            return Ok(true);
        }
        self.pieces.components[start..].sort_unstable_by_key(|piece| (piece.relevant, piece.size));
        let mut settled = start;
        for index in start..self.pieces.components.len() - 1 {
            let piece = self.pieces.components[index];
            if !self.has_model(&piece, meter)? {
                return Ok(false);
            }
            if !piece.relevant {
                self.remember(&piece, &Some(self.algebra.number(1)), 0);
                settled += 1;
            }
        }
        self.pieces.components.drain(start..settled);
        Ok(true)
    }

    fn has_model(&mut self, piece: &Component, meter: &mut Meter) -> Result<bool, Stop> {
        self.statistics.sat_calls += 1;
        self.solver.solve_among(self.store.each_var(piece), meter)
    }

    fn descend(&mut self, meter: &mut Meter) -> Result<(), Stop> {
        let Frame { base, until, doublings, .. } = *self.top();
        if self.pieces.components.len() == base.components {
            let branch = Branch {
                lits: &self.pieces.lits[base.lits..],
                free: &self.pieces.free[base.free..],
                doublings,
                parts: self.values.drain(base.values..),
            };
            let value = self.algebra.product(branch, meter)?;
            (self.proven, self.failures) = (self.frames.len(), 0);
            return self.close(Some(value), meter);
        }
        let piece = self.pieces.components.pop().expect("the branch has a piece left");
        if piece.relevant {
            let decision = self.splitter.choose(
                (&self.formula, &self.solver),
                &self.store,
                &piece,
                self.statistics.decisions,
            );
            let level = self.solver.level();
            self.statistics.decisions += 1;
            self.solver.decide(decision);
            self.push_frame(piece, Stage::First { decision, offer: None }, level, until);
        } else {
            let value = self.has_model(&piece, meter)?.then(|| self.algebra.number(1));
            self.deliver(&piece, value, 0);
        }
        Ok(())
    }

    /// After many dead ends in a row, gives the shallowest branch not known to have a model to
    /// the SAT solver, which can restart and jump. The frames above it hold no counted work.
    fn refute(&mut self, meter: &mut Meter) -> Result<(), Stop> {
        self.failures += u32::from(!Ablation::DeadEndProofs.is_in_force());
        if self.failures > MAX_DEAD_ENDS && self.proven + 1 < self.frames.len() {
            self.frames.truncate(self.proven + 1);
            self.step = Step::Prove;
            return Ok(());
        }
        self.close(None, meter)
    }

    fn prove(&mut self, meter: &mut Meter) -> Result<(), Stop> {
        let Frame { component, branch_level, .. } = *self.top();
        self.failures = 0;
        if self.solver.retreat(branch_level) && self.has_model(&component, meter)? {
            self.proven = self.frames.len();
            return Ok(());
        }
        self.close(None, meter)
    }
}
