//! The schedule of a count or a compilation.
//!
//! How long a search takes depends, by factors of hundreds, on the order of branching and on how far
//! the problem was preprocessed, and nothing cheap predicts it well. So preprocessing and several
//! searches take turns, in rounds of doubling length. An easy problem ends in the first round.
//! Searches that climb quickly towards their root get the longest turns.

mod contender;

use std::borrow::Cow;
use std::sync::Arc;

use rayon::prelude::*;
use worlds_base::{Budget, Stop};

use self::contender::Contender;
use crate::decompose::Recipe;
use crate::preprocess::{Goal, Preprocessor, Reduced};
use crate::search::{Algebra, Search};
use crate::{Options, Problem};

const FIRST_ROUND: u64 = 1_000_000;
/// In longer rounds threads share one search; in shorter ones each takes a search of its own.
const TEAM_ROUND: u64 = 60_000_000;
const MAX_CONTENDERS: usize = 8;
/// The order in which recipes enter. After these, better and better decompositions do.
const RECIPES: [Recipe; 6] = [
    Recipe::MinFill,
    Recipe::Dynamic,
    Recipe::Natural,
    Recipe::IncidenceDissection,
    Recipe::Reverse,
    Recipe::Incidence,
];

/// The problem at some stage of preprocessing.
pub(crate) enum Version<'a> {
    Given(Cow<'a, Problem>),
    Reduced(Reduced),
}

impl Version<'_> {
    pub(crate) fn problem(&self) -> &Problem {
        match self {
            Version::Given(problem) => problem,
            Version::Reduced(reduced) => &reduced.problem,
        }
    }

    /// About the steps that it takes to start a search.
    fn setup(&self) -> u64 {
        200 * (self.problem().size() + self.problem().variables()) as u64
    }
}

/// The search that finished first.
pub(crate) struct Winner<'a, A: Algebra> {
    pub(crate) version: Arc<Version<'a>>,
    pub(crate) search: Search<A>,
    pub(crate) value: Option<A::Value>,
}

/// Finds the value of `problem`, or of a reduction of it, in the algebra made for that version.
pub(crate) fn race<'a, A: Algebra>(
    problem: &'a Problem,
    goal: Goal,
    threads: usize,
    algebra: fn(&Problem) -> A,
    budget: &Budget,
) -> Result<Winner<'a, A>, Stop> {
    let latest = Arc::new(Version::Given(problem.propagated(budget)?));
    let mut reducer = Reducer::new(latest.clone(), goal);
    let cache_bytes = Options::default().cache_bytes(budget);
    let mut field = Field { latest, entered: 0, contenders: Vec::new(), algebra, cache_bytes };
    let mut steps = FIRST_ROUND;
    loop {
        let mut run = |threads| field.round(steps, threads, budget);
        let (winner, reduced) = if threads > 1 && steps > FIRST_ROUND && reducer.is_due(steps) {
            let mut reduced = Ok(None);
            let winner = rayon::in_place_scope(|scope| {
                let reducing = budget.clone();
                let (reducer, reduced) = (&mut reducer, &mut reduced);
                scope.spawn(move |_| *reduced = reducer.turn(steps, &reducing));
                run(threads - 1)
            });
            (winner?, reduced)
        } else {
            let winner = run(threads)?;
            let due = winner.is_none() && reducer.is_due(steps);
            (winner, if due { reducer.turn(steps, budget) } else { Ok(None) })
        };
        if let Some(winner) = winner {
            return Ok(winner);
        }
        if let Some(reduced) = reduced? {
            field.adopt(reduced);
        }
        steps = steps.saturating_mul(2);
    }
}

/// The preprocessor, with its place in the schedule.
struct Reducer<'a> {
    given: Arc<Version<'a>>,
    goal: Goal,
    preprocessor: Option<Preprocessor>,
    /// The variables, literals and support of the last version that it gave.
    measure: [usize; 3],
    /// The length of round at which it next has a turn.
    due: u64,
    /// How many turns in a row have been in vain.
    idle: u32,
}

impl<'a> Reducer<'a> {
    fn new(given: Arc<Version<'a>>, goal: Goal) -> Self {
        let measure = Self::measure(given.problem());
        Reducer { given, goal, preprocessor: None, measure, due: 0, idle: 0 }
    }

    fn measure(problem: &Problem) -> [usize; 3] {
        let support = problem.support().or(problem.projection());
        [problem.variables(), problem.size(), support.map_or(problem.variables(), <[_]>::len)]
    }

    fn is_due(&self, steps: u64) -> bool {
        steps >= self.due
    }

    /// Works for a while, and gives a new version if it is enough of a change.
    fn turn(&mut self, steps: u64, budget: &Budget) -> Result<Option<Reduced>, Stop> {
        let allowed =
            (crate::tune!("PRE", 2.0) as u64 * steps >> self.idle).max(self.given.setup());
        let new = || Preprocessor::new(self.given.problem(), self.goal, &[]);
        let preprocessor = self.preprocessor.get_or_insert_with(new);
        let finished = preprocessor.run(allowed, budget)?;
        self.due = if finished { u64::MAX } else { steps.saturating_mul(4).max(allowed / 2) };
        let reduced = preprocessor.reduced();
        let measure = Self::measure(&reduced.problem);
        if crate::tune!("V", 0.0) > 0.0 {
            println!("  pre {}M {measure:?} {finished}", allowed / 1000000);
        }
        if measure.iter().zip(self.measure).all(|(new, old)| 100 * new >= 93 * old) {
            self.idle += 1;
            return Ok(None);
        }
        (self.measure, self.idle) = (measure, 0);
        Ok(Some(reduced))
    }
}

/// The searches that are in the race.
struct Field<'a, A: Algebra> {
    latest: Arc<Version<'a>>,
    /// How many searches of the latest version have been started.
    entered: usize,
    contenders: Vec<Contender<'a, A>>,
    algebra: fn(&Problem) -> A,
    cache_bytes: usize,
}

impl<'a, A: Algebra> Field<'a, A> {
    fn adopt(&mut self, reduced: Reduced) {
        self.latest = Arc::new(Version::Reduced(reduced));
        self.entered = 0;
        self.contenders.truncate(2);
    }

    /// Starts new searches, for about a quarter of `steps`.
    fn enter(&mut self, steps: u64, budget: &Budget) -> Result<(), Stop> {
        let (problem, setup) = (self.latest.problem(), self.latest.setup());
        let given = matches!(*self.latest, Version::Given(_));
        let effort = budget.with_steps(u64::MAX);
        loop {
            // A large problem is first preprocessed, which costs less than decomposing it.
            let is_first =
                self.entered == 0 && (!given || setup <= crate::tune!("RAW", 4.0) as u64 * steps);
            if !is_first && effort.steps_spent() + setup > steps / 4
                || given && self.entered > 0 && steps == FIRST_ROUND
            {
                return Ok(());
            }
            let (recipe, tries) = match RECIPES.get(self.entered) {
                Some(&recipe) => (recipe, steps / 32),
                None if effort.steps_spent() > 0 => return Ok(()),
                None => (
                    [Recipe::MinFill, Recipe::Dissection][self.entered % 2],
                    (steps / 8).min(1 << 28),
                ),
            };
            let layout = recipe.layout(problem, &[], self.entered as u64, tries, &effort)?;
            let search =
                Search::new(problem, layout, (self.algebra)(problem), self.cache_bytes, &effort)?;
            self.contenders.truncate(MAX_CONTENDERS - 1);
            self.contenders.push(Contender::new(self.latest.clone(), recipe, search));
            self.entered += 1;
        }
    }

    /// A contender's claim on the steps of a round.
    fn weight(&self, contender: &Contender<A>) -> f64 {
        let prior =
            if contender.recipe == Recipe::MinFill { crate::tune!("PRIOR", 3.0) } else { 1.0 };
        let outdated = if Arc::ptr_eq(&contender.version, &self.latest) { 1.0 } else { 0.25 };
        prior * outdated / (2.0 + contender.doublings()).powf(crate::tune!("POW", 2.0))
    }

    /// Shares `steps` among the contenders, and leaves the most promising first.
    fn round(
        &mut self,
        steps: u64,
        threads: usize,
        budget: &Budget,
    ) -> Result<Option<Winner<'a, A>>, Stop> {
        self.enter(steps, budget)?;
        let weights: Vec<_> =
            self.contenders.iter().map(|contender| self.weight(contender)).collect();
        let unit = steps as f64 / weights.iter().sum::<f64>();
        let turn = |(place, contender): (usize, &mut Contender<A>), threads| {
            let least = if contender.spent == 0 { steps / 8 } else { steps / 64 };
            let allowed = ((weights[place] * unit) as u64).max(least);
            if crate::tune!("V", 0.0) > 1.0 {
                println!(
                    "    {:?} n={} spent {}M summit {:?} doublings {:.1} gets {}M",
                    contender.recipe,
                    contender.version.problem().variables(),
                    contender.spent / 1000000,
                    contender.search.summit(),
                    contender.doublings(),
                    allowed / 1000000
                );
            }
            match contender.turn(allowed, threads, budget) {
                Err(Stop::Steps) => budget.check().err().map(Err),
                outcome => Some(outcome.map(|value| (place, value))),
            }
        };
        let outcome = if threads > 1 && weights.len() >= threads && steps < TEAM_ROUND {
            self.contenders
                .par_iter_mut()
                .enumerate()
                .with_max_len(1)
                .find_map_any(|entry| turn(entry, 1))
        } else {
            let threads = if steps > FIRST_ROUND { threads } else { 1 };
            self.contenders.iter_mut().enumerate().find_map(|entry| turn(entry, threads))
        };
        let mut contenders = std::mem::take(&mut self.contenders);
        if let Some(Ok((place, value))) = outcome {
            let Contender { version, search, recipe, spent, .. } = contenders.swap_remove(place);
            if crate::tune!("V", 0.0) > 0.0 {
                print!("[{recipe:?} n={} {}M] ", version.problem().variables(), spent / 1000000);
            }
            return Ok(Some(Winner { version, search, value }));
        }
        contenders.sort_by(|a, b| self.weight(b).total_cmp(&self.weight(a)));
        match outcome {
            // Each cache is bounded as if it were the only one.
            Some(Err(Stop::Memory)) if contenders.len() > 1 => contenders.truncate(1),
            Some(Err(stop)) => return Err(stop),
            _ => {}
        }
        self.contenders = contenders;
        Ok(None)
    }
}
