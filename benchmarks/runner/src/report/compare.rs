//! Setting one variant against others.

use std::collections::HashSet;

use itertools::Itertools;

use super::results::{Case, Results};
use crate::record::Status;

/// A time of zero would make a ratio infinite.
const RESOLUTION: f64 = 1e-6;

/// Contenders that act as one: on each instance the best of them stands for all.
#[derive(Clone)]
pub(super) struct Side {
    pub name: String,
    members: Vec<usize>,
}

/// What a side made of an instance.
#[derive(Clone, Copy)]
pub(super) struct Score {
    /// The limit, unless it was solved.
    pub seconds: f64,
    pub solved: bool,
    /// Every member ended in an error.
    pub failed: bool,
}

/// The two sides' scores on one instance.
pub(super) struct Pair<'a> {
    pub case: &'a Case<'a>,
    pub ours: Score,
    pub theirs: Score,
}

impl Side {
    /// It is `None` if no member has a job here, or one is still to run.
    pub fn score(&self, case: &Case) -> Option<Score> {
        let mut best: Option<Score> = None;
        for cell in self.members.iter().filter_map(|member| case.cells.get(member)) {
            let score = Score {
                seconds: cell.solved().unwrap_or(cell.limit).max(RESOLUTION),
                solved: cell.solved().is_some(),
                failed: cell.median()?.status == Some(Status::Error),
            };
            let rank = |score: &Score| (!score.solved, score.failed, score.seconds.to_bits());
            best = best.into_iter().chain([score]).min_by_key(rank);
        }
        best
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

    /// Our sides, and their peers, the last of which is the best peer if there are several. Where
    /// none is ours, or all are our counters, the first is set against the rest.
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

    /// The instances on which two sides are compared. A peer's errors are left out. Under
    /// `stop_after`, only the first size at which the peer needs longer than that is taken.
    pub fn pairs(&'a self, ours: &Side, peer: &Side) -> Vec<Pair<'a>> {
        let mut passed = HashSet::new();
        let pair = |case: &'a Case<'a>| {
            let theirs = peer.score(case).filter(|score| !score.failed)?;
            if let (Some(enough), Some(_)) = (case.stop_after, case.instance.n) {
                let line = (&case.instance.file, &case.instance.tau, &case.instance.query);
                if theirs.solved && theirs.seconds <= enough || !passed.insert(line) {
                    return None;
                }
            }
            Some(Pair { case, ours: ours.score(case)?, theirs })
        };
        self.cases.iter().filter_map(pair).collect()
    }
}

impl Pair<'_> {
    /// How many times as fast ours was.
    pub fn ratio(&self) -> f64 {
        self.theirs.seconds / self.ours.seconds
    }
}

pub(super) fn geometric_mean(values: impl Iterator<Item = f64>) -> Option<f64> {
    let (sum, count) = values.fold((0.0, 0), |(sum, count), value| (sum + value.ln(), count + 1));
    (count > 0).then(|| (sum / f64::from(count)).exp())
}
