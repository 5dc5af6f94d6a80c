//! When sweeps get a turn in the portfolio.
//!
//! A sweep knows how many variables are left and what the latest one cost. It goes on only while that
//! promises an end within the round. The layers of a hopeless one soon grow too long for that, so it
//! costs little.

use std::sync::Arc;

use itertools::Itertools;
use worlds_base::{Budget, Meter, Stop};

use super::member::{Latest, Member, Version, Winner};
use crate::Problem;
use crate::ablation::Ablation;
use crate::decompose::path_order;
use crate::footprint::Footprint;
use crate::search::Algebra;
use crate::sweep::Sweep;
use crate::tuning::{FIRST_ROUND, SWEEP_SETUPS, SWEEP_SHARE};

pub(super) struct Sweeps<'a, A: Algebra> {
    given: Arc<Version<'a>>,
    /// The versions for which sweeps were started: the given one, and the last reduced one.
    started: [Option<Arc<Version<'a>>>; 2],
    running: Vec<(Arc<Version<'a>>, Sweep<A>)>,
    algebra: fn(&Problem) -> A,
    /// The bound on their memory together.
    bytes: usize,
}

impl<'a, A: Algebra> Sweeps<'a, A> {
    pub(super) fn new(given: Arc<Version<'a>>, algebra: fn(&Problem) -> A, bytes: usize) -> Self {
        Sweeps { given, started: [None, None], running: Vec::new(), algebra, bytes }
    }

    /// Starts on the given version, or else on the latest, once that is a small part of a round.
    fn start(
        &mut self,
        latest: &Arc<Version<'a>>,
        steps: u64,
        meter: &mut Meter,
    ) -> Result<(), Stop> {
        let place = |version: &Version| usize::from(matches!(version, Version::Reduced(_)));
        let is_due = |version: &&Arc<Version<'a>>| {
            !self.started[place(version)].as_ref().is_some_and(|known| Arc::ptr_eq(known, version))
                && steps > FIRST_ROUND.max(SWEEP_SETUPS * version.setup())
                && version.search_bytes() <= self.bytes
                && !Ablation::Sweeps.is_in_force()
        };
        let Some(version) = [&self.given, latest].into_iter().find(is_due).cloned() else {
            return Ok(());
        };
        self.running.retain(|(known, _)| place(known) != place(&version));
        let problem = version.problem();
        Footprint::SEARCH.reserve(problem.dimensions(), meter.budget())?;
        for order in [problem.vars().collect(), path_order(problem, meter)?].into_iter().dedup() {
            meter.tick(version.setup() / 2)?;
            let sweep = Sweep::new(problem, order, (self.algebra)(problem));
            self.running.extend(sweep.map(|sweep| (version.clone(), sweep)));
        }
        self.started[place(&version)] = Some(version.clone());
        Ok(())
    }

    /// Always advances the sweep that seems nearest to its end.
    fn run(&mut self, steps: u64, meter: &mut Meter) -> Result<Option<Winner<'a, A>>, Stop> {
        let allowed = steps.saturating_mul(SWEEP_SHARE);
        let deadline = meter.total().saturating_add(allowed);
        while let Some(place) = self.running.iter().position_min_by_key(|s| s.1.steps_left())
            && self.running[place].1.steps_left() <= allowed
            && meter.total() < deadline
        {
            if self.running.iter().map(|s| s.1.bytes()).sum::<usize>() > self.bytes {
                if self.running.iter_mut().any(|s| s.1.forget()) {
                    continue;
                }
                let worst = self.running.iter().position_max_by_key(|s| s.1.steps_left());
                self.running.remove(worst.expect("a sweep is running"));
            } else if let Some(value) = self.running[place].1.advance(meter)? {
                let (version, Sweep { algebra, statistics, .. }) = self.running.remove(place);
                return Ok(Some(Winner { version, algebra, value, statistics }));
            }
        }
        Ok(None)
    }
}

impl<'a, A: Algebra> Member<'a, A> for Sweeps<'a, A> {
    fn turn(
        &mut self,
        latest: &Latest<'a>,
        steps: u64,
        budget: &Budget,
    ) -> Result<Option<Winner<'a, A>>, Stop> {
        let mut meter = Meter::new(budget);
        self.start(&latest.version, steps, &mut meter)?;
        let winner = self.run(steps, &mut meter)?;
        let spent = meter.flush();
        if winner.is_some() { Ok(winner) } else { spent.map(|()| None) }
    }
}
