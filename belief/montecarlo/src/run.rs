//! One of the independent runs: its chain, and what it has seen.
//!
//! A run works in batches, and tunes itself only between them. Once it has found a world, each batch
//! is a fixed share of its age, so the tuning changes ever more seldom and its bias fades.

use std::collections::VecDeque;

use worlds_base::{Budget, Stop};

use crate::chain::Chain;
use crate::course::Course;
use crate::observer::{Batch, Observer};
use crate::random::Random;
use crate::start::{Snapshot, Start};
use crate::state::State;
use crate::tuning::{
    BATCHES_IN_AGE, BATCHES_TO_LIBERATE, FIRM, KEPT, KEPT_WHEN_WARM, RIGID, WARM_SWEEPS,
};

pub struct ChainRun<'a> {
    course: &'a Course,
    number: usize,
    /// The world that it starts from, if the course does not say.
    origin: Option<Snapshot>,
    random: Random,
    chain: Chain<'a>,
    observer: Observer,
    /// The latest batches, which cover a share of the age.
    pub batches: VecDeque<Batch>,
    /// All its work, and that since it found a world.
    steps: u64,
    age: Option<u64>,
    /// The sweeps of the batches that it has dropped.
    warm_up: f64,
    restarts: usize,
    /// Whether its stray elements are yet to be freed. A run that was placed in a phase keeps them.
    may_liberate: bool,
}

impl<'a> ChainRun<'a> {
    pub fn new(
        course: &'a Course,
        number: usize,
        origin: Option<Snapshot>,
        seed: u64,
        budget: &Budget,
    ) -> Result<Self, Stop> {
        let mut random = Random::new(seed);
        let start = origin.as_ref().map_or(course.start(number), |it| (Start::At(it), FIRM));
        Ok(ChainRun {
            chain: Chain::new(course, start, &mut random, budget)?,
            observer: Observer::new(&course.network),
            batches: VecDeque::new(),
            may_liberate: origin.is_none() && !course.is_tempered(),
            course,
            number,
            origin,
            random,
            steps: 0,
            age: None,
            warm_up: 0.0,
            restarts: 0,
        })
    }

    pub fn has_world(&self) -> bool {
        self.age.is_some()
    }

    /// The world that it was last anchored in, if that was one.
    pub fn last_world(&self) -> Option<State<'a>> {
        Some(self.chain.last_anchored()).filter(State::is_world)
    }

    /// The constraint that has kept it from a world for longest.
    pub fn obstacle(&self) -> usize {
        self.chain.penalties.most_broken()
    }

    pub fn shortest_batch(&self) -> f64 {
        self.chain.shortest_batch()
    }

    /// Works in whole batches until it has done `steps` in all.
    pub fn advance(&mut self, steps: u64, budget: &Budget) -> Result<(), Stop> {
        while self.steps < steps {
            let shortest = self.shortest_batch() * 1.4f64.powi(self.restarts as i32);
            let length = (shortest as u64).max(self.age.unwrap_or(0) / BATCHES_IN_AGE);
            let batch = self.chain.batch(length, &mut self.observer, &mut self.random, budget)?;
            self.record(batch);
            if self.batches.len() >= BATCHES_TO_LIBERATE && std::mem::take(&mut self.may_liberate) {
                let age = self.age.unwrap_or(0);
                self.steps += self.chain.liberate(age, &mut self.random, budget)?;
            }
            // One replica usually finds a world sooner, and sets the prices for the others.
            if self.course.is_tempered() && (self.has_world() || self.restarts % 2 == 1) {
                self.chain.ladder.extend();
            }
            if self.chain.is_lost() {
                self.restarts += 1;
                // A chain can drift to where no single move lowers its penalty. So most restarts
                // have empty relations, and penalties that are high from the start.
                let start = match (&self.origin, self.restarts % 3) {
                    (Some(origin), _) => (Start::At(origin), RIGID),
                    (None, 0) => self.course.start(self.number + self.restarts / 3),
                    _ => (Start::Unlinked, RIGID),
                };
                self.chain = Chain::new(self.course, start, &mut self.random, budget)?;
                (self.age, self.batches) = (None, VecDeque::new());
            }
        }
        Ok(())
    }

    fn record(&mut self, batch: Batch) {
        self.steps += batch.steps;
        let Some(age) = self.age.or(batch.has_world.then_some(0)) else { return };
        let age = *self.age.insert(age + batch.steps);
        self.batches.push_back(batch);
        let mut covered: u64 = self.batches.iter().map(|batch| batch.steps).sum();
        let is_untuned = self.course.network.is_unconstrained() && !self.course.is_tempered();
        let kept = if is_untuned && self.warm_up >= WARM_SWEEPS { KEPT_WHEN_WARM } else { KEPT };
        while covered as f64 > kept * age as f64 {
            let dropped = self.batches.pop_front().expect("some steps are covered");
            covered -= dropped.steps;
            self.warm_up += dropped.sweeps;
        }
    }
}
