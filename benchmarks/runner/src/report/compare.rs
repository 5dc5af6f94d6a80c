//! Comparing the times of one tool with those of another.

use std::collections::HashSet;

use itertools::Itertools;

use super::results::{Case, Results};
use crate::record::{Instance, Status};
use crate::tuning::LEAST_SECONDS;

/// Variants that are compared as one: on each instance, the best of them stands for all.
#[derive(Clone)]
pub(super) struct Side {
    pub name: String,
    members: Vec<usize>,
}

/// How far a side got with an instance, from best to worst.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Reached {
    Answer,
    /// It ran out of time or memory.
    Limit,
    Error,
    /// It was never run, because a smaller size was too hard.
    Nothing,
}

/// A side's result on one instance.
#[derive(Clone, Copy)]
pub(super) struct Score<'a> {
    pub reached: Reached,
    /// The time limit, unless it was solved.
    pub seconds: f64,
    pub limit: f64,
    pub engine: Option<&'a str>,
}

/// The two sides' scores on one instance.
pub(super) struct Pair<'a> {
    pub case: &'a Case<'a>,
    pub ours: Score<'a>,
    pub theirs: Score<'a>,
}

impl Side {
    /// It is `None` if no member has a job here, or one is still to run.
    pub fn score<'a>(&self, case: &Case<'a>) -> Option<Score<'a>> {
        let members = self.members.iter().filter_map(|member| case.cells.get(member));
        let scores = members.map(|repeats| {
            let median = repeats.median()?;
            let reached = match median.status {
                Some(Status::Ok) => Reached::Answer,
                Some(Status::Timeout | Status::Memout) => Reached::Limit,
                Some(Status::Error) => Reached::Error,
                None => Reached::Nothing,
            };
            let seconds = repeats.solved().unwrap_or(repeats.limit).max(LEAST_SECONDS);
            Some(Score { reached, seconds, limit: repeats.limit, engine: median.engine() })
        });
        let scores: Vec<Score> = scores.collect::<Option<_>>()?;
        scores.into_iter().min_by_key(|score| (score.reached, score.seconds.to_bits()))
    }
}

impl Score<'_> {
    pub fn is_solved(&self) -> bool {
        self.reached == Reached::Answer
    }
}

impl<'a> Results<'a> {
    /// Each tool, with its variants together.
    pub fn sides(&self) -> Vec<Side> {
        let groups = self.variants.iter().map(|variant| &variant.group).unique();
        let members =
            |group: &String| self.variants.iter().positions(|c| c.group == *group).collect();
        groups.map(|group| Side { name: group.clone(), members: members(group) }).collect()
    }

    /// Each variant, as a side of its own.
    pub fn counters(&self) -> Vec<Side> {
        let variants = self.variants.iter().enumerate();
        variants.map(|(index, it)| Side { name: it.name.clone(), members: vec![index] }).collect()
    }

    /// Our sides, and their peers, the last of which is the best peer if there are several. If no
    /// side is ours, or all are counters of ours, the first is compared with the rest.
    pub fn opponents(&self) -> (Vec<Side>, Vec<Side>) {
        let is_ours = |side: &Side| self.variants[side.members[0]].ours;
        let (mut ours, mut peers): (Vec<Side>, Vec<Side>) =
            self.sides().into_iter().partition(is_ours);
        if ours.is_empty() || peers.is_empty() && self.variants.iter().all(|c| c.counts) {
            ours = self.sides();
            peers = ours.split_off(1);
        }
        if peers.len() > 1 {
            let members = peers.iter().flat_map(|peer| peer.members.clone()).collect();
            peers.push(Side { name: "best peer".to_owned(), members });
        }
        (ours, peers)
    }

    /// The instances on which two sides are compared: both ran, and the peer did not end in an
    /// error. Under `stop_after`, a series gives only the first size at which either needs longer.
    pub fn pairs(&'a self, side: &Side, peer: &Side) -> Vec<Pair<'a>> {
        let mut taken = HashSet::new();
        let pair = |case: &'a Case<'a>| {
            let theirs = peer.score(case).filter(|score| score.reached < Reached::Error)?;
            let ours = side.score(case).filter(|score| score.reached < Reached::Nothing)?;
            if let (Some(enough), Some(_)) = (case.stop_after, case.instance.n) {
                let is_quick = |score: Score| score.is_solved() && score.seconds <= enough;
                let series = Instance { n: None, ..case.instance.clone() };
                if is_quick(ours) && is_quick(theirs) || !taken.insert(series) {
                    return None;
                }
            }
            Some(Pair { case, ours, theirs })
        };
        self.cases.iter().filter_map(pair).collect()
    }
}

impl Pair<'_> {
    /// How many times as fast ours was. It says nothing if neither side solved the instance.
    pub fn ratio(&self) -> Option<f64> {
        let is_known = self.ours.is_solved() || self.theirs.is_solved();
        is_known.then(|| self.theirs.seconds / self.ours.seconds)
    }
}

pub(super) fn geometric_mean(values: impl Iterator<Item = f64>) -> Option<f64> {
    let (sum, count) = values.fold((0.0, 0), |(sum, count), value| (sum + value.ln(), count + 1));
    (count > 0).then(|| (sum / f64::from(count)).exp())
}
