//! A Markov chain from one start: the turns of its replicas, and its tuning between batches.
//!
//! A chain that leaves the worlds could fall into states that have far more entropy, and never come
//! back. So an *excursion* that lasts too long is taken back. Every turn is reversible, and an excursion
//! and its reverse are equally long, so the worlds keep their weights.

use worlds_base::{Budget, Stop};

use crate::course::Course;
use crate::ladder::Ladder;
use crate::moves::{Landscape, Move, Schedule, Walker};
use crate::network::EVIDENCE;
use crate::observer::{Batch, Observer};
use crate::penalties::Penalties;
use crate::random::Random;
use crate::start::Start;
use crate::state::State;
use crate::tuning::{
    BATCHES_TO_RESTART, CHECK_STEPS, EXCURSION_BATCHES, FRICTION, LIBERATING_TRIES,
    LONGEST_EXCURSION, PLACINGS_IN_BATCH, RESOLUTION, RIGID, TURN_STEPS, shortest_batch,
};

pub struct Chain<'a> {
    course: &'a Course,
    pub ladder: Ladder<'a>,
    pub penalties: Penalties,
    schedule: Schedule<'a>,
    /// The turns of a hot replica between two exchanges.
    turns: usize,
    /// Whether it is always in a world, so that a turn can count for as much as it usually lasts.
    is_unconstrained: bool,
    /// It keeps the relations sparse, and so easy to mend, until there is a world.
    friction: f64,
    excursion: Excursion,
    /// The least distance from the worlds at the end of a batch, and the batches since then.
    nearest: i64,
    barren: usize,
}

struct Excursion {
    /// The turns since the state was last a world, if it has been one.
    turns: Option<u64>,
    most_turns: u64,
}

impl Excursion {
    /// Takes note of the end of a turn.
    fn follow(&mut self, state: &mut State) {
        self.turns = if state.is_world() { Some(0) } else { self.turns.map(|turns| turns + 1) };
        match self.turns {
            None | Some(0) => state.anchor(),
            Some(turns) if turns > self.most_turns => {
                state.retreat();
                self.turns = Some(0);
            }
            Some(_) => {}
        }
    }
}

impl<'a> Chain<'a> {
    /// A chain in which each atom that goes the wrong way costs about `firmness` at first.
    pub fn new(
        course: &'a Course,
        (start, firmness): (Start, f64),
        random: &mut Random,
        budget: &Budget,
    ) -> Result<Self, Stop> {
        let mut state = start.state(&course.network, random, budget)?;
        let mut penalties = Penalties::new(&course.network, firmness);
        // Otherwise a chain would leave its start at once, for whichever phase fits the facts by chance.
        if !matches!(start, Start::Uniform) {
            Walker { state: &mut state, random }.impose_facts();
            penalties.prices[EVIDENCE] = RIGID / RESOLUTION as f64;
        }
        if matches!(start, Start::Unlinked) {
            Walker { state: &mut state, random }.mend_named();
        }
        let friction = if matches!(start, Start::Unlinked) { FRICTION } else { 0.0 };
        let landscape = Landscape { friction, ..Landscape::new(&penalties.prices) };
        state.tune_sweeps();
        let schedule = Schedule::new(
            &course.moves,
            course.is_tempered(),
            &mut Walker { state: &mut state, random },
            landscape,
        );
        // Trying the moves must not carry it out of a phase that was hard to find.
        let is_placed = matches!(start, Start::At(_));
        if is_placed {
            state.retreat();
        }
        Ok(Chain {
            course,
            ladder: Ladder::new(state),
            penalties,
            schedule,
            turns: (course.sweep().min(CHECK_STEPS as f64) / 2.0 / TURN_STEPS).ceil() as usize,
            is_unconstrained: course.network.is_unconstrained(),
            friction,
            excursion: Excursion { turns: is_placed.then_some(0), most_turns: LONGEST_EXCURSION },
            nearest: i64::MAX,
            barren: 0,
        })
    }

    /// Works for at least `length` steps, and then tunes itself.
    pub fn batch(
        &mut self,
        length: u64,
        observer: &mut Observer,
        random: &mut Random,
        budget: &Budget,
    ) -> Result<Batch, Stop> {
        let (mut steps, mut reported, mut turns) = (0, 0, 0);
        while steps < length {
            steps += self.scan(observer, random);
            turns += self.turns as u64;
            if steps >= length.min(reported + CHECK_STEPS) {
                budget.spend(steps - std::mem::replace(&mut reported, steps))?;
            }
        }
        if self.excursion.turns.is_none() && self.ladder.rungs.len() == 1 {
            let state = &mut self.ladder.rungs[0].state;
            let before = state.steps;
            Walker { state, random }
                .place_names(&self.penalties.prices, length / PLACINGS_IN_BATCH);
            budget.spend(state.steps - before)?;
            steps += state.steps - before;
        }
        let sweeps = steps as f64 / self.course.thinned_sweep(&self.ladder.rungs[0].state);
        let batch =
            Batch { sweeps, ..observer.close(steps, std::mem::take(&mut self.ladder.descents)) };
        self.excursion.most_turns = (EXCURSION_BATCHES * turns).min(LONGEST_EXCURSION);
        self.friction = (self.friction - FRICTION / BATCHES_TO_RESTART as f64).max(0.0);
        let distance = self.ladder.rungs[0].state.violations().iter().sum();
        self.barren = if batch.has_world || distance < self.nearest { 0 } else { self.barren + 1 };
        self.nearest = self.nearest.min(distance);
        self.penalties.adapt();
        self.schedule.adapt();
        self.ladder.adapt();
        self.ladder.rungs.iter_mut().for_each(|rung| rung.state.tune_sweeps());
        Ok(batch)
    }

    /// Goes back to the last world, and moves its elements out of places that have little freedom. It
    /// upsets the balance, so it belongs to the warm-up. Returns the steps.
    pub fn liberate(
        &mut self,
        most_steps: u64,
        random: &mut Random,
        budget: &Budget,
    ) -> Result<u64, Stop> {
        let (state, mut steps) = (&mut self.ladder.rungs[0].state, 0);
        for (proposal, _) in &self.course.moves {
            let Move::Twin(twinning) = proposal else { continue };
            state.retreat();
            for _ in 0..LIBERATING_TRIES * state.network.sizes[twinning.sort.0] {
                state.steps = 0;
                Walker { state, random }.liberate(twinning, &self.penalties.prices);
                state.anchor();
                budget.spend(state.steps)?;
                steps += state.steps;
                if steps > most_steps {
                    break;
                }
            }
            self.excursion.turns = Some(0);
        }
        Ok(steps)
    }

    /// The cold state as it was last anchored. Without tempering, that is the last world, if any.
    pub fn last_anchored(&self) -> State<'a> {
        let mut state = self.ladder.rungs[0].state.clone();
        state.retreat();
        state
    }

    /// The steps of its first batches. They are fewer while its relations are sparse.
    pub fn shortest_batch(&self) -> f64 {
        shortest_batch(self.course.thinned_sweep(&self.ladder.rungs[0].state))
    }

    /// Whether it has gone too long without meeting a world or coming nearer to one.
    pub fn is_lost(&self) -> bool {
        self.barren >= BATCHES_TO_RESTART
    }

    /// Gives each replica its turns, and offers the neighbours a trade. Returns the steps.
    fn scan(&mut self, observer: &mut Observer, random: &mut Random) -> u64 {
        let (replicas, mut steps) = (self.ladder.rungs.len(), 0);
        for (index, rung) in self.ladder.rungs.iter_mut().enumerate() {
            let mut walker = Walker { state: &mut rung.state, random };
            walker.state.steps = 0;
            // The cold replica is the one that is watched, so it gets a third of the time.
            let mut left = (self.turns * if index == 0 { replicas.div_ceil(2) } else { 1 }) as f64;
            while left > 0.0 {
                let (coldness, plain) = (rung.coldness, Landscape::new(&self.penalties.prices));
                let landscape = Landscape { coldness, friction: self.friction, ..plain };
                let length = self.schedule.turn(&mut walker, landscape);
                // Where an excursion can be taken back, the state after a turn depends on its move.
                let length = if self.is_unconstrained { length } else { 1.0 };
                left -= length;
                // Replicas trade places, which no journal could take back.
                match replicas {
                    1 => self.excursion.follow(walker.state),
                    _ => walker.state.anchor(),
                }
                if index == 0 {
                    let is_world = self.penalties.watch(walker.state);
                    self.friction = if is_world { 0.0 } else { self.friction };
                    observer.visit(&mut walker, length, is_world, &self.penalties.prices);
                }
            }
            steps += walker.state.steps;
        }
        self.ladder.exchange(&self.penalties, random);
        steps
    }
}
