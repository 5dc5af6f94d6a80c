//! When the preprocessor gets a turn in the portfolio, and for how long.

use std::sync::Arc;

use worlds_base::{Budget, Stop};

use super::member::Version;
use crate::Problem;
use crate::ablation::Ablation;
use crate::footprint::Footprint;
use crate::preprocess::{Goal, Preprocessor, Reduced};
use crate::tuning::{FRUITLESS_TURNS, LATE_HALVINGS, LATE_STEPS_PER_LITERAL, WORTHWHILE_PERCENT};

pub(super) struct Preprocessing<'a> {
    given: Arc<Version<'a>>,
    goal: Goal,
    preprocessor: Option<Preprocessor>,
    /// The [`measures`] of the latest version of the problem that it produced.
    measures: [usize; 3],
    /// It has its next turn in the first round of at least this length, unless it has finished.
    due: Option<u64>,
    /// How many turns in a row have reduced too little.
    fruitless: u32,
}

/// The numbers of variables, of literals and of variables in the support.
fn measures(problem: &Problem) -> [usize; 3] {
    let support = problem.support().or(problem.projection());
    [problem.variables(), problem.size(), support.map_or(problem.variables(), <[_]>::len)]
}

impl<'a> Preprocessing<'a> {
    pub(super) fn new(given: Arc<Version<'a>>, goal: Goal) -> Self {
        let measures = measures(given.problem());
        Preprocessing { given, goal, preprocessor: None, measures, due: Some(0), fruitless: 0 }
    }

    /// Frees its memory, and takes no more turns.
    pub(super) fn retire(&mut self) {
        (self.preprocessor, self.due) = (None, None);
    }

    /// Takes its turn in a round of `steps`, and gives a new version if that is enough of a change.
    /// A turn cut short loses work, so it takes a double turn in every other round, unless it runs
    /// `beside` the searches.
    pub(super) fn turn(
        &mut self,
        steps: u64,
        beside: bool,
        budget: &Budget,
    ) -> Result<Option<Reduced>, Stop> {
        if self.due.is_none_or(|due| steps < due) || Ablation::Preprocessing.is_in_force() {
            return Ok(None);
        }
        let share = if beside { steps } else { steps.saturating_mul(2) };
        let [_, literals, _] = self.measures;
        let is_late = steps > LATE_STEPS_PER_LITERAL * literals as u64;
        let halvings = self.fruitless.saturating_sub(FRUITLESS_TURNS).max(if is_late {
            LATE_HALVINGS
        } else {
            0
        });
        let allowed = (share >> halvings).max(self.given.setup());
        self.due = Some(share.saturating_mul(2).max(allowed / 2));
        let reduced = match self.reduce(allowed, budget) {
            Err(Stop::Memory) => {
                self.retire();
                return Ok(None);
            }
            reduced => reduced?,
        };
        let measures = measures(&reduced.problem);
        if measures
            .iter()
            .zip(self.measures)
            .all(|(new, old)| 100 * new >= WORTHWHILE_PERCENT * old)
        {
            self.fruitless += 1;
            return Ok(None);
        }
        (self.measures, self.fruitless) = (measures, 0);
        Ok(Some(reduced))
    }

    fn reduce(&mut self, steps: u64, budget: &Budget) -> Result<Reduced, Stop> {
        let problem = self.given.problem();
        if self.preprocessor.is_none() {
            Footprint::PREPROCESSOR.reserve(problem.dimensions(), budget)?;
        }
        let new = || Preprocessor::new(problem, self.goal);
        let preprocessor = self.preprocessor.get_or_insert_with(new);
        let finished = preprocessor.run(steps, budget)?;
        let reduced = preprocessor.reduced(budget)?;
        if finished {
            self.retire();
        }
        Ok(reduced)
    }
}
