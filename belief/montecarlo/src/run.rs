//! One of the independent runs: its chain, and what it has seen.
//!
//! A run works in batches, and tunes itself only between them. Once it has found a world, each batch
//! is a fixed share of its age, so the tuning changes ever more seldom and its bias fades.

use std::collections::VecDeque;

use worlds_base::{Budget, Stop};

use crate::chain::Chain;
use crate::course::Course;
use crate::moves::Move;
use crate::observer::{Batch, Observer};
use crate::random::Random;
use crate::start::{Snapshot, Start};
use crate::state::State;
use crate::tuning::{
    BATCHES_IN_AGE, BATCHES_TO_LIBERATE, FIRM, KEPT, KEPT_WHEN_WARM, RIGID, WARM_SWEEPS,
};

/// Whether a run has freed its stray elements. That upsets the balance, so only later batches count.
#[derive(Clone, Copy, PartialEq)]
enum Liberation {
    /// It has no twin moves, or has tempering, or was placed in a phase that it must keep to.
    Never,
    Due,
    /// It had then done so many steps.
    Done(u64),
}

pub struct ChainRun<'a> {
    course: &'a Course,
    number: usize,
    /// The world that it starts from, if the course does not say.
    origin: Option<Snapshot>,
    random: Random,
    chain: Chain<'a>,
    observer: Observer,
    /// The latest batches, which cover a share of the age.
    batches: VecDeque<Batch>,
    /// All its work, and that since it found a world or was liberated.
    steps: u64,
    age: Option<u64>,
    /// The sweeps of the batches that it has dropped.
    warm_up: f64,
    restarts: usize,
    liberation: Liberation,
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
        let has_twins = course.moves.iter().any(|it| matches!(it.0, Move::Twin(_)));
        let is_due = has_twins && origin.is_none() && !course.is_tempered();
        Ok(ChainRun {
            chain: Chain::new(course, start, &mut random, budget)?,
            observer: Observer::new(&course.network),
            batches: VecDeque::new(),
            liberation: if is_due { Liberation::Due } else { Liberation::Never },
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

    /// The batches that an estimate may use.
    pub fn samples(&self) -> impl Iterator<Item = &Batch> {
        self.batches.iter().filter(|_| self.liberation != Liberation::Due)
    }

    /// Whether it has a world, but liberation leaves it fewer than `least` batches to show.
    pub fn is_held_back(&self, least: usize) -> bool {
        self.has_world() && self.liberation != Liberation::Never && self.samples().count() < least
    }

    /// Its steps up to the end of its liberation, if it has had one.
    pub fn discarded_steps(&self) -> u64 {
        if let Liberation::Done(steps) = self.liberation { steps } else { 0 }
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
            if self.liberation == Liberation::Due && self.batches.len() >= BATCHES_TO_LIBERATE {
                let age = self.age.unwrap_or(0);
                self.steps += self.chain.liberate(age, &mut self.random, budget)?;
                self.liberation = Liberation::Done(self.steps);
                (self.age, self.batches, self.warm_up) = (Some(0), VecDeque::new(), 0.0);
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
                if self.liberation != Liberation::Never {
                    self.liberation = Liberation::Due;
                }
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

#[cfg(test)]
mod tests {
    use worlds_language::{Theory, Tolerances};

    use super::*;
    use crate::network::CountNetwork;

    #[test]
    fn only_batches_after_liberation_are_samples() {
        let text = "forall x, y, z (R(x, y) and R(y, z) -> R(x, z))\nquery R(A, B)";
        let (theory, budget) = (Theory::from_text(text).unwrap(), Budget::unlimited());
        let network = CountNetwork::new(&theory, None, 26, &Tolerances::default(), &budget);
        let course = Course::new(network.unwrap());
        let mut run = ChainRun::new(&course, 2, None, 0, &budget).unwrap();
        for _ in 0..200 {
            run.advance(run.steps + 1, &budget).unwrap();
            let covered: u64 = run.samples().map(|batch| batch.steps).sum();
            match run.liberation {
                Liberation::Done(steps) => assert!(covered <= run.steps - steps),
                _ => assert_eq!(covered, 0),
            }
        }
        assert!(run.discarded_steps() > 0 && run.samples().count() > 0);
    }
}
