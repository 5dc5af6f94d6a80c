//! Counting completions by #SAT search. Each structure is a list of assumptions, so one counter and
//! its component cache serve them all.

use std::collections::BTreeSet;
use std::sync::Arc;

use dashu::integer::{IBig, UBig};
use dashu::rational::RBig;
use itertools::Itertools;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use worlds_base::{Budget, Stop};
use worlds_counter::{Counter, Lit, Options, Outcome, TallyCounter};
use worlds_ground::{Condition, GroundTheory};

use super::counter::{BoxedCounter, CompletionCounter, Totals, zeros};
use crate::tuning::{CACHE_DIVISOR, MOST_OUTCOMES};

/// The goals that one counter serves. Its clauses hold the knowledge base and the first goal, and
/// the other goals are assumed.
struct GoalGroup {
    goals: Vec<usize>,
    required: Vec<Lit>,
}

/// A query that is a conjunction of literals is counted by the knowledge base's own counter, with
/// those literals as assumptions. The gates of any other query would tie components together, so it
/// gets a counter of its own.
fn groups(ground: &GroundTheory) -> Vec<GoalGroup> {
    let known = &ground.goals[0].required;
    let mut groups = vec![GoalGroup { goals: vec![0], required: known.clone() }];
    for (index, goal) in ground.goals.iter().enumerate().skip(1) {
        let plain = matches!(&goal.statistics[0], Condition::All(parts) if parts.is_empty());
        if plain && goal.required.iter().all(|lit| lit.var().index() < ground.atoms.count()) {
            groups[0].goals.push(index);
        } else {
            groups.push(GoalGroup {
                goals: vec![index],
                required: [&known[..], &goal.required].concat(),
            });
        }
    }
    groups
}

/// The assumptions under which the goal at `place` in a group is counted.
fn assumptions_for(
    ground: &GroundTheory,
    goals: &[usize],
    place: usize,
    given: &[Lit],
) -> Vec<Lit> {
    [given, if place == 0 { &[] } else { &ground.goals[goals[place]].required }].concat()
}

fn options(counters: usize, budget: &Budget) -> Options {
    // Other threads may be counting other cases, with caches of their own.
    let caches = (counters * rayon::current_num_threads().div_ceil(2)) as u64;
    let cache_bytes = usize::try_from(budget.memory() / CACHE_DIVISOR / caches).ok();
    Options { cache_bytes }
}

struct WithConstraints<'a> {
    ground: &'a GroundTheory,
    scale: UBig,
    /// Each counter, with the setting and the goals that it serves.
    counters: Vec<(Counter<IBig>, usize, Vec<usize>)>,
}

pub(super) fn with_constraints<'a>(
    ground: &'a GroundTheory,
    budget: &Budget,
) -> Result<BoxedCounter<'a>, Stop> {
    let ((gates, statistics), groups) = (ground.with_statistics(budget)?, groups(ground));
    let (options, mut counters) = (options(statistics.len() * groups.len(), budget), Vec::new());
    for ((setting, statistics), group) in statistics.iter().enumerate().cartesian_product(&groups) {
        let required = [&group.required[..], &[statistics[0], statistics[group.goals[0]]]].concat();
        let (problem, _) = gates.encode(&required, &[], budget)?;
        let counter = Counter::new(&problem, &options, ground.integer_weights(), budget)?;
        counters.push((counter, setting, group.goals.clone()));
    }
    Ok(Box::new(WithConstraints { ground, scale: ground.scale(), counters }))
}

impl<'a> CompletionCounter<'a> for WithConstraints<'a> {
    fn count(&mut self, assumptions: &[Lit], budget: &Budget) -> Result<Option<Totals>, Stop> {
        let (ground, mut totals) = (self.ground, zeros(self.ground));
        for (counter, setting, goals) in &mut self.counters {
            for (place, goal) in goals.iter().enumerate() {
                let count =
                    counter.count(&assumptions_for(ground, goals, place, assumptions), budget)?;
                totals[*setting * ground.goals.len() + goal] =
                    RBig::from_parts(count, self.scale.clone());
            }
        }
        Ok(Some(totals))
    }

    fn fork(&self) -> BoxedCounter<'a> {
        let counters =
            self.counters.iter().map(|(c, setting, goals)| (c.fork(), *setting, goals.clone()));
        Box::new(WithConstraints {
            scale: self.scale.clone(),
            counters: counters.collect(),
            ..*self
        })
    }
}

/// A group's counter, which tallies the sums that its statistics read.
struct Tally {
    counter: TallyCounter<IBig>,
    goals: Arc<[usize]>,
    /// The sum behind each tally, and how many of its signals are always true.
    sums: Arc<[(usize, u64)]>,
    /// For each outcome met, the settings whose statistics accept it.
    accepted_by: FxHashMap<Outcome, SmallVec<[u32; 4]>>,
}

struct WithTallies<'a> {
    ground: &'a GroundTheory,
    scale: UBig,
    /// `None` if there are too many sums to tally.
    tallies: Option<Vec<Tally>>,
}

pub(super) fn with_tallies<'a>(
    ground: &'a GroundTheory,
    budget: &Budget,
) -> Result<BoxedCounter<'a>, Stop> {
    let groups = groups(ground);
    let options = options(groups.len(), budget);
    let tallies = groups.into_iter().map(|group| Tally::new(ground, group, &options, budget));
    let tallies = tallies.collect::<Result<_, Stop>>()?;
    Ok(Box::new(WithTallies { ground, scale: ground.scale(), tallies }))
}

impl Tally {
    fn new(
        ground: &GroundTheory,
        group: GoalGroup,
        options: &Options,
        budget: &Budget,
    ) -> Result<Option<Self>, Stop> {
        let mut read = BTreeSet::new();
        let statistics = [0, group.goals[0]].map(|goal| &ground.goals[goal].statistics);
        statistics.into_iter().flatten().for_each(|condition| condition.reads(&mut read));
        let read = read.into_iter().collect_vec();
        let (problem, tallies) = ground.tallied(&group.required, &read, budget)?;
        let tallies = tallies.iter().map(|lits| lits.iter().map(|&lit| (1, lit)).collect_vec());
        let (tallies, weights) = (tallies.collect_vec(), ground.integer_weights());
        let fixed =
            |(sum, tally): (usize, &Vec<_>)| (sum, (ground.sums[sum].len() - tally.len()) as u64);
        let counter =
            TallyCounter::new(&problem, options, weights, &tallies, MOST_OUTCOMES, budget)?;
        Ok(counter.map(|counter| Tally {
            counter,
            goals: group.goals.into(),
            sums: read.into_iter().zip(&tallies).map(fixed).collect(),
            accepted_by: FxHashMap::default(),
        }))
    }

    /// For each setting, the weight of the outcomes that it accepts.
    fn filter(
        &mut self,
        ground: &GroundTheory,
        outcomes: Vec<(Outcome, IBig)>,
        budget: &Budget,
    ) -> Result<Vec<IBig>, Stop> {
        let (mut counts, mut values) =
            (vec![IBig::ZERO; ground.settings], vec![0; ground.sums.len()]);
        if self.accepted_by.len() > MOST_OUTCOMES {
            self.accepted_by.clear();
        }
        for batch in outcomes.chunks(1024) {
            let known = self.accepted_by.len();
            for (outcome, weight) in batch {
                let accepting = self.accepted_by.entry(*outcome).or_insert_with(|| {
                    for (&(sum, fixed), value) in self.sums.iter().zip(self.counter.sums(*outcome))
                    {
                        values[sum] = fixed + value.unsigned_abs();
                    }
                    let holds = |goal: usize, setting: u32| {
                        ground.goals[goal].statistics[setting as usize].holds(&values)
                    };
                    let settings = 0..ground.settings as u32;
                    settings
                        .filter(|&s| [0, self.goals[0]].into_iter().dedup().all(|g| holds(g, s)))
                        .collect()
                });
                accepting.iter().for_each(|&setting| counts[setting as usize] += weight);
            }
            let judged = self.accepted_by.len() - known;
            budget.spend(((10 * batch.len() + 100 * judged) * ground.settings) as u64)?;
        }
        Ok(counts)
    }
}

impl<'a> CompletionCounter<'a> for WithTallies<'a> {
    fn count(&mut self, assumptions: &[Lit], budget: &Budget) -> Result<Option<Totals>, Stop> {
        let (ground, mut totals) = (self.ground, zeros(self.ground));
        let Some(tallies) = &mut self.tallies else { return Ok(None) };
        for tally in tallies {
            for place in 0..tally.goals.len() {
                let assumptions = assumptions_for(ground, &tally.goals, place, assumptions);
                let Some(outcomes) = tally.counter.distribution(&assumptions, budget)? else {
                    return Ok(None);
                };
                let counts = tally.filter(ground, outcomes, budget)?;
                for (row, count) in totals.chunks_mut(ground.goals.len()).zip(counts) {
                    row[tally.goals[place]] = RBig::from_parts(count, self.scale.clone());
                }
            }
        }
        Ok(Some(totals))
    }

    fn fork(&self) -> BoxedCounter<'a> {
        let fork = |tally: &Tally| Tally {
            counter: tally.counter.fork(),
            goals: Arc::clone(&tally.goals),
            sums: Arc::clone(&tally.sums),
            accepted_by: FxHashMap::default(),
        };
        let tallies = self.tallies.as_ref().map(|tallies| tallies.iter().map(fork).collect());
        Box::new(WithTallies { scale: self.scale.clone(), tallies, ..*self })
    }
}
