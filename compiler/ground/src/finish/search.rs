//! Counting completions with the counter. One counter, and its cache, serves all states.

use std::collections::BTreeSet;
use std::sync::Arc;

use dashu::integer::{IBig, UBig};
use dashu::rational::RBig;
use itertools::Itertools;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use worlds_base::{Budget, Stop};
use worlds_counter::{Counter, Lit, Options, Outcome, TallyCounter};

use super::{Boxed, Finisher, OUTCOMES, Totals};
use crate::encode::Encoder;
use crate::instance::Instance;
use crate::statistic::Condition;

/// The part of the memory budget that the caches of one finisher may take.
const CACHE_SHARE: u64 = 8;

/// Goals that one counter serves. The first is in its problem, with the knowledge base.
struct Family {
    goals: Vec<usize>,
    required: Vec<Lit>,
}

/// A query that only lists atoms is assumed in the knowledge base's counter. The gates of any
/// other would tie components together, so it gets a counter of its own.
fn families(instance: &Instance) -> Vec<Family> {
    let known = &instance.goals[0].required;
    let mut families = vec![Family { goals: vec![0], required: known.clone() }];
    for (index, goal) in instance.goals.iter().enumerate().skip(1) {
        let plain = matches!(&goal.statistics[0], Condition::All(parts) if parts.is_empty());
        if plain && goal.required.iter().all(|lit| lit.var().index() < instance.atoms.count()) {
            families[0].goals.push(index);
        } else {
            families.push(Family {
                goals: vec![index],
                required: [&known[..], &goal.required].concat(),
            });
        }
    }
    families
}

/// The assumptions under which the goal at `place` in a family is counted.
fn asking(instance: &Instance, goals: &[usize], place: usize, given: &[Lit]) -> Vec<Lit> {
    [given, if place == 0 { &[] } else { &instance.goals[goals[place]].required }].concat()
}

fn options(counters: usize, budget: &Budget) -> Options {
    // Each thread may be at work on a case of its own.
    let caches = (counters * rayon::current_num_threads().div_ceil(2)) as u64;
    let cache_bytes = usize::try_from(budget.memory() / CACHE_SHARE / caches).ok();
    Options { cache_bytes }
}

struct Constrained<'a> {
    instance: &'a Instance,
    scale: UBig,
    /// Each with its setting and its goals.
    counters: Vec<(Counter<IBig>, usize, Vec<usize>)>,
}

pub(super) fn with_constraints<'a>(
    instance: &'a Instance,
    budget: &Budget,
) -> Result<Boxed<'a>, Stop> {
    let ((gates, statistics), families) = (instance.with_statistics(budget)?, families(instance));
    let (options, mut counters) = (options(statistics.len() * families.len(), budget), Vec::new());
    for ((setting, statistics), family) in
        statistics.iter().enumerate().cartesian_product(&families)
    {
        let required =
            [&family.required[..], &[statistics[0], statistics[family.goals[0]]]].concat();
        let (problem, _) = Encoder::encode(&gates, &required, &[], budget)?;
        let counter = Counter::new(&problem, &options, instance.whole_weights(), budget)?;
        counters.push((counter, setting, family.goals.clone()));
    }
    Ok(Box::new(Constrained { instance, scale: instance.scale(), counters }))
}

impl<'a> Finisher<'a> for Constrained<'a> {
    fn count(&mut self, assumptions: &[Lit], budget: &Budget) -> Result<Option<Totals>, Stop> {
        let (instance, mut totals) = (self.instance, self.instance.zeros());
        for (counter, setting, goals) in &mut self.counters {
            for (place, goal) in goals.iter().enumerate() {
                let count = counter.count(&asking(instance, goals, place, assumptions), budget)?;
                totals[*setting * instance.goals.len() + goal] =
                    RBig::from_parts(count, self.scale.clone());
            }
        }
        Ok(Some(totals))
    }

    fn fork(&self) -> Boxed<'a> {
        let counters =
            self.counters.iter().map(|(c, setting, goals)| (c.fork(), *setting, goals.clone()));
        Box::new(Constrained { scale: self.scale.clone(), counters: counters.collect(), ..*self })
    }
}

/// A family's counter, which tallies the sums that its statistics read.
struct Tally {
    counter: TallyCounter<IBig>,
    goals: Arc<[usize]>,
    /// The sum behind each tally, and how many of its signals are always true.
    sums: Arc<[(usize, u64)]>,
    /// For each outcome met, the settings whose statistics accept it.
    verdicts: FxHashMap<Outcome, SmallVec<[u32; 4]>>,
}

struct Tallied<'a> {
    instance: &'a Instance,
    scale: UBig,
    /// `None` if there are too many sums to tally.
    tallies: Option<Vec<Tally>>,
}

pub(super) fn with_tallies<'a>(instance: &'a Instance, budget: &Budget) -> Result<Boxed<'a>, Stop> {
    let families = families(instance);
    let options = options(families.len(), budget);
    let tallies = families.into_iter().map(|family| Tally::new(instance, family, &options, budget));
    let tallies = tallies.collect::<Result<_, Stop>>()?;
    Ok(Box::new(Tallied { instance, scale: instance.scale(), tallies }))
}

impl Tally {
    fn new(
        instance: &Instance,
        family: Family,
        options: &Options,
        budget: &Budget,
    ) -> Result<Option<Self>, Stop> {
        let mut read = BTreeSet::new();
        let statistics = [0, family.goals[0]].map(|goal| &instance.goals[goal].statistics);
        statistics.into_iter().flatten().for_each(|condition| condition.reads(&mut read));
        let read = read.into_iter().collect_vec();
        let (problem, tallies) = instance.tallied(&family.required, &read, budget)?;
        let tallies = tallies.iter().map(|lits| lits.iter().map(|&lit| (1, lit)).collect_vec());
        let (tallies, weights) = (tallies.collect_vec(), instance.whole_weights());
        let fixed =
            |(sum, tally): (usize, &Vec<_>)| (sum, (instance.sums[sum].len() - tally.len()) as u64);
        let counter = TallyCounter::new(&problem, options, weights, &tallies, OUTCOMES, budget)?;
        Ok(counter.map(|counter| Tally {
            counter,
            goals: family.goals.into(),
            sums: read.into_iter().zip(&tallies).map(fixed).collect(),
            verdicts: FxHashMap::default(),
        }))
    }

    /// For each setting, the weight of the outcomes that it accepts.
    fn filter(
        &mut self,
        instance: &Instance,
        outcomes: Vec<(Outcome, IBig)>,
        budget: &Budget,
    ) -> Result<Vec<IBig>, Stop> {
        let (mut counts, mut values) =
            (vec![IBig::ZERO; instance.settings], vec![0; instance.sums.len()]);
        if self.verdicts.len() > OUTCOMES {
            self.verdicts.clear();
        }
        for batch in outcomes.chunks(1024) {
            let known = self.verdicts.len();
            for (outcome, weight) in batch {
                let accepting = self.verdicts.entry(*outcome).or_insert_with(|| {
                    for (&(sum, fixed), value) in self.sums.iter().zip(self.counter.sums(*outcome))
                    {
                        values[sum] = fixed + value.unsigned_abs();
                    }
                    let holds = |goal: usize, setting: u32| {
                        instance.goals[goal].statistics[setting as usize].holds(&values)
                    };
                    let settings = 0..instance.settings as u32;
                    settings
                        .filter(|&s| [0, self.goals[0]].into_iter().dedup().all(|g| holds(g, s)))
                        .collect()
                });
                accepting.iter().for_each(|&setting| counts[setting as usize] += weight);
            }
            let judged = self.verdicts.len() - known;
            budget.spend(((10 * batch.len() + 100 * judged) * instance.settings) as u64)?;
        }
        Ok(counts)
    }
}

impl<'a> Finisher<'a> for Tallied<'a> {
    fn count(&mut self, assumptions: &[Lit], budget: &Budget) -> Result<Option<Totals>, Stop> {
        let (instance, mut totals) = (self.instance, self.instance.zeros());
        let Some(tallies) = &mut self.tallies else { return Ok(None) };
        for tally in tallies {
            for place in 0..tally.goals.len() {
                let assumptions = asking(instance, &tally.goals, place, assumptions);
                let Some(outcomes) = tally.counter.distribution(&assumptions, budget)? else {
                    return Ok(None);
                };
                let counts = tally.filter(instance, outcomes, budget)?;
                for (row, count) in totals.chunks_mut(instance.goals.len()).zip(counts) {
                    row[tally.goals[place]] = RBig::from_parts(count, self.scale.clone());
                }
            }
        }
        Ok(Some(totals))
    }

    fn fork(&self) -> Boxed<'a> {
        let fork = |tally: &Tally| Tally {
            counter: tally.counter.fork(),
            goals: Arc::clone(&tally.goals),
            sums: Arc::clone(&tally.sums),
            verdicts: FxHashMap::default(),
        };
        let tallies = self.tallies.as_ref().map(|tallies| tallies.iter().map(fork).collect());
        Box::new(Tallied { scale: self.scale.clone(), tallies, ..*self })
    }
}
