//! One of the independent runs: a chain, its tuning, and what it has seen.
//!
//! A run works in batches, and tunes itself only between them. Once it has found a world, each batch
//! is a fixed share of its age, so the tuning changes ever more seldom and its bias fades.

use std::collections::VecDeque;

use worlds_base::{Budget, Stop};
use worlds_language::World;

use crate::ladder::Ladder;
use crate::moves::{Landscape, Move, Schedule, Walker};
use crate::network::Network;
use crate::observer::{Batch, Observer};
use crate::penalties::Penalties;
use crate::random::Random;
use crate::start::Start;
use crate::tuning::{
    BATCHES_IN_AGE, BATCHES_TO_RESTART, CHECK_STEPS, FIRM, KEPT, MOST_TEMPERED_BITS, RIGID, SOFT,
    SWEEP_STEPS, TURN_STEPS, shortest_batch,
};

/// What the runs of one estimate share.
pub struct Course {
    pub network: Network,
    pub moves: Vec<(Move, f64)>,
    /// Worlds near the peaks of the entropy in the limit, with the highest first.
    pub peaks: Vec<World>,
}

impl Course {
    /// Whether the worlds are small enough for states to cross a whole ladder.
    pub fn is_tempered(&self) -> bool {
        self.network.bits() <= MOST_TEMPERED_BITS
    }

    /// About the steps in which every atom is tried once.
    pub fn sweep(&self) -> f64 {
        SWEEP_STEPS * (self.network.bits() + self.network.evidence.movable.len() as f64).max(1.0)
    }

    /// The start of a run, and how firm its constraints are at first. Soft ones anneal it.
    fn start(&self, number: usize) -> (Start<'_>, f64) {
        match (number % 4, self.peaks.len()) {
            (0, 1..) => (Start::Like(&self.peaks[0]), FIRM),
            (2, peaks @ 1..) => (Start::Like(&self.peaks[(number / 4 + 1) % peaks]), FIRM),
            (0 | 1, _) => (Start::Uniform, SOFT),
            _ => (Start::Scattered, FIRM),
        }
    }
}

/// A chain from one start.
struct Chain<'a> {
    ladder: Ladder<'a>,
    penalties: Penalties,
    schedule: Schedule<'a>,
}

pub struct Run<'a> {
    course: &'a Course,
    number: usize,
    random: Random,
    chain: Chain<'a>,
    observer: Observer,
    /// The latest batches, which cover a share of the age.
    pub batches: VecDeque<Batch>,
    /// All its work, and that since it found a world.
    steps: u64,
    age: Option<u64>,
    restarts: usize,
    /// The batches in a row that have met no world.
    barren: usize,
}

impl<'a> Chain<'a> {
    fn new(
        course: &'a Course,
        (start, firmness): (Start, f64),
        random: &mut Random,
        budget: &Budget,
    ) -> Result<Self, Stop> {
        let mut state = start.state(&course.network, random, budget)?;
        let penalties = Penalties::new(&course.network, firmness);
        let landscape = Landscape { prices: &penalties.prices, coldness: 1.0, is_strict: false };
        let schedule =
            Schedule::new(&course.moves, &mut Walker { state: &mut state, random }, landscape);
        Ok(Chain { ladder: Ladder::new(state), penalties, schedule })
    }
}

impl<'a> Run<'a> {
    pub fn new(
        course: &'a Course,
        number: usize,
        seed: u64,
        budget: &Budget,
    ) -> Result<Self, Stop> {
        let mut random = Random::new(seed);
        Ok(Run {
            chain: Chain::new(course, course.start(number), &mut random, budget)?,
            observer: Observer::new(&course.network),
            batches: VecDeque::new(),
            course,
            number,
            random,
            steps: 0,
            age: None,
            restarts: 0,
            barren: 0,
        })
    }

    pub fn has_world(&self) -> bool {
        self.age.is_some()
    }

    /// The constraint that has kept it from a world for longest.
    pub fn obstacle(&self) -> usize {
        self.chain.penalties.most_broken()
    }

    /// Works in whole batches until it has done `steps` in all.
    pub fn advance(&mut self, steps: u64, budget: &Budget) -> Result<(), Stop> {
        while self.steps < steps {
            let shortest = shortest_batch(self.course.sweep()) * 1.4f64.powi(self.restarts as i32);
            let length = (shortest as u64).max(self.age.unwrap_or(0) / BATCHES_IN_AGE);
            let batch = self.batch(length, budget)?;
            self.chain.penalties.adapt();
            self.chain.schedule.adapt();
            self.chain.ladder.adapt();
            self.record(batch);
            // One replica usually finds a world sooner, and sets the prices for the others.
            if self.course.is_tempered() && (self.has_world() || self.restarts % 2 == 1) {
                self.chain.ladder.extend();
            }
            if self.barren == BATCHES_TO_RESTART {
                self.restarts += 1;
                // A chain can drift to where no single move lowers its penalty. So every other restart
                // is from the empty world, with the penalties high from the start.
                let start = match self.restarts % 2 {
                    0 => self.course.start(self.number + self.restarts / 2),
                    _ => (Start::Empty, RIGID),
                };
                self.chain = Chain::new(self.course, start, &mut self.random, budget)?;
                (self.age, self.barren, self.batches) = (None, 0, VecDeque::new());
            }
        }
        Ok(())
    }

    fn batch(&mut self, length: u64, budget: &Budget) -> Result<Batch, Stop> {
        let Chain { ladder, penalties, schedule } = &mut self.chain;
        let turns =
            (self.course.sweep().min(CHECK_STEPS as f64) / 2.0 / TURN_STEPS).ceil() as usize;
        // The cold replica is the one that is watched, so it gets a third of the time.
        let cold_turns = turns * ladder.rungs.len().div_ceil(2);
        let (mut steps, mut reported) = (0, 0);
        while steps < length {
            for (index, rung) in ladder.rungs.iter_mut().enumerate() {
                let mut walker = Walker { state: &mut rung.state, random: &mut self.random };
                walker.state.steps = 0;
                for _ in 0..if index == 0 { cold_turns } else { turns } {
                    let (prices, coldness) = (&penalties.prices[..], rung.coldness);
                    schedule.turn(&mut walker, Landscape { prices, coldness, is_strict: false });
                    if index == 0 {
                        let is_world = penalties.watch(walker.state);
                        self.observer.visit(&mut walker, is_world, &penalties.prices);
                    }
                }
                steps += walker.state.steps;
            }
            ladder.exchange(penalties, &mut self.random);
            if steps >= length.min(reported + CHECK_STEPS) {
                budget.spend(steps - std::mem::replace(&mut reported, steps))?;
            }
        }
        Ok(self.observer.close(steps, std::mem::take(&mut ladder.descents)))
    }

    fn record(&mut self, batch: Batch) {
        self.steps += batch.steps;
        self.barren = if batch.has_world { 0 } else { self.barren + 1 };
        let Some(age) = self.age.or(batch.has_world.then_some(0)) else { return };
        let age = *self.age.insert(age + batch.steps);
        self.batches.push_back(batch);
        let mut covered: u64 = self.batches.iter().map(|batch| batch.steps).sum();
        while covered as f64 > KEPT * age as f64 {
            covered -= self.batches.pop_front().expect("some steps are covered").steps;
        }
    }
}
