//! The count of a theory: a product over parts, of a sum over cases, of a product over parts.

use std::collections::BTreeSet;

use dashu::rational::RBig;
use itertools::Itertools;
use rayon::prelude::*;
use worlds_base::{Budget, Diagnostic, Error, Semiring, Stop};
use worlds_language::{Counts, Theory, Tolerances};

use crate::finish::Totals;
use crate::instance::Instance;
use crate::race::{Race, add, fixed_frontier};
use crate::size::Size;
use crate::statistic::inner_tolerances;
use crate::symmetry::frontier::Frontier;
use crate::symmetry::layers::Layers;
use crate::symmetry::pinning::{Case, cases, merge};
use crate::task::Task;

/// One of several independent shares of a count.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Share {
    /// Which one, from 0.
    pub index: usize,
    /// How many there are.
    pub of: usize,
}

/// A split deals out at least this many states for each share, so that the shares are even.
const STATES_PER_SHARE: usize = 16;
/// About the most work that every share repeats, once there are that many states.
const REPEATED_WORK: u64 = 1 << 31;

/// The counts at size `n`, for each setting of the tolerances.
///
/// ```
/// use worlds_base::Budget;
/// use worlds_language::{Theory, Tolerances};
///
/// let transitive = Theory::from_text("forall x, y, z (R(x, y) and R(y, z) -> R(x, z))").unwrap();
/// let settings = [Tolerances::default()];
/// let counts = worlds_ground::count(&transitive, 4, &settings, &Budget::unlimited());
/// assert_eq!(counts.unwrap()[0].kb, 3994.into());
/// ```
pub fn count(
    theory: &Theory,
    n: usize,
    settings: &[Tolerances],
    budget: &Budget,
) -> Result<Vec<Counts>, Error> {
    split(theory, n, settings, Share { index: 0, of: 1 }, budget)
}

/// One share of [`count`]. The shares add up to it exactly, whatever machines, threads and budgets
/// they ran with, provided that they ran the same version with the same settings.
pub fn split(
    theory: &Theory,
    n: usize,
    settings: &[Tolerances],
    share: Share,
    budget: &Budget,
) -> Result<Vec<Counts>, Error> {
    if share.index >= share.of {
        let Share { index, of } = share;
        return Err(Diagnostic::new(format!("there is no share {index} among {of}")).into());
    }
    let job = Job {
        settings,
        budget,
        solve: &|task, instance, share| solve(task, instance, share, budget),
    };
    job.theory(theory, n, Some(share).filter(|share| share.of > 1))
}

fn solve(
    task: &Task,
    instance: &Instance,
    share: Option<Share>,
    budget: &Budget,
) -> Result<Totals, Stop> {
    let mut race = Race::new(instance);
    let Some(Share { index, of }) = share else {
        return match race.plainly(budget)? {
            Some(totals) => Ok(totals),
            None => {
                race.count(&Layers::new(task, instance, true, budget)?, Frontier::root(), budget)
            }
        };
    };
    let layers = Layers::new(task, instance, true, budget)?;
    let states = of.saturating_mul(STATES_PER_SHARE);
    let frontier = fixed_frontier(&layers, instance.atoms.count(), states, REPEATED_WORK, budget)?;
    let mine = frontier.states.iter().skip(index).step_by(of).cloned().collect();
    race.count(&layers, frontier.only(mine), budget)
}

/// The cases of a task differ only in where their constants are pinned, so any is the largest.
fn largest(cases: &[Case]) -> Size {
    cases.first().map_or(Size::default(), |case| case.task.size(case.task.symbols()))
}

/// The parts of a task with their cases, unless one is too large to ground.
pub(crate) fn admitted<'a>(
    whole: &Task<'a>,
    budget: &Budget,
) -> Result<Vec<(Task<'a>, Vec<Case<'a>>)>, Error> {
    Size::default().admit(whole.n, budget)?;
    let admit = |part: Task<'a>| {
        budget.check()?;
        let cases = cases(&part);
        largest(&cases).admit(whole.n, budget)?;
        Ok((part, cases))
    };
    whole.parts().into_iter().map(admit).collect()
}

/// The total weight of the interpretations of the symbols that no formula mentions.
fn unmentioned(whole: &Task, budget: &Budget) -> Result<RBig, Error> {
    let (theory, mentioned, mut powers) = (whole.theory, whole.symbols(), Vec::new());
    for symbol in theory.vocabulary.symbols().filter(|symbol| !mentioned.contains(symbol)) {
        let base = theory.choices(symbol, whole.n);
        let signature = &theory.vocabulary[symbol];
        let tuples = (whole.n as f64).powi(signature.arity as i32);
        let bytes = tuples * (base.to_string().len() as f64) / 2.0;
        if 8.0 * bytes > budget.memory() as f64 {
            let (n, name) = (whole.n, &signature.name);
            let message =
                format!("the count at N = {n} is too large: `{name}` has {tuples:.1e} atoms");
            return Err(Diagnostic::new(message).help("try a smaller size").into());
        }
        budget.spend(bytes as u64)?;
        powers.push(base.pow(tuples as _));
    }
    Ok(RBig::product_of(powers.into_iter()))
}

type Solve<'a> = dyn Fn(&Task, &Instance, Option<Share>) -> Result<Totals, Stop> + Sync + 'a;

pub(crate) struct Job<'a> {
    pub settings: &'a [Tolerances],
    pub budget: &'a Budget,
    /// Counts what cannot be taken apart any further.
    pub solve: &'a Solve<'a>,
}

impl Job<'_> {
    pub fn theory(
        &self,
        theory: &Theory,
        n: usize,
        share: Option<Share>,
    ) -> Result<Vec<Counts>, Error> {
        let whole = Task::with_queries(theory, n);
        let parts = admitted(&whole, self.budget)?;
        let unmentioned = unmentioned(&whole, self.budget)?;
        let tasks = parts.iter().map(|part| &part.0).collect_vec();
        let count = |index: usize, share| self.sum(tasks[index], &parts[index].1, share);
        let totals = self.product(&whole, &tasks, share, count)?;
        let counts = |row: &[RBig]| Counts {
            kb: &row[0] * &unmentioned,
            queries: row[1..].iter().map(|count| count * &unmentioned).collect(),
        };
        Ok(totals.chunks(1 + theory.queries.len()).map(counts).collect())
    }

    fn constant(&self, task: &Task, value: RBig) -> Totals {
        vec![value; self.settings.len() * (1 + task.asked.len())]
    }

    /// Multiplies the counts of `parts`. Only the largest is split into shares.
    fn product(
        &self,
        whole: &Task,
        parts: &[&Task],
        share: Option<Share>,
        count: impl Fn(usize, Option<Share>) -> Result<Totals, Stop>,
    ) -> Result<Totals, Stop> {
        let sizes = parts.iter().map(|part| part.size(part.symbols()).bytes());
        let order = sizes.enumerate().sorted_by(|a, b| a.1.total_cmp(&b.1)).collect_vec();
        let idle = parts.is_empty() && share.is_some_and(|share| share.index > 0);
        let mut totals = self.constant(whole, if idle { RBig::ZERO } else { RBig::ONE });
        for (rank, &(index, _)) in order.iter().enumerate() {
            let counts = count(index, share.filter(|_| rank + 1 == order.len()))?;
            let asked = parts[index].asked.keys().collect_vec();
            // A query that says nothing about a part leaves it its whole count.
            let columns = whole.asked.keys().map(|q| asked.binary_search(&q).map_or(0, |i| i + 1));
            let columns = [0].into_iter().chain(columns).collect_vec();
            let factors =
                counts.chunks(1 + asked.len()).flat_map(|row| columns.iter().map(|&i| &row[i]));
            totals.iter_mut().zip(factors).for_each(|(total, factor)| *total *= factor);
            if totals.iter().all(RBig::is_zero) {
                break;
            }
        }
        Ok(totals)
    }

    fn sum(&self, task: &Task, cases: &[Case], share: Option<Share>) -> Result<Totals, Stop> {
        let cases = merge(cases);
        let count = |case: &Case| {
            let parts = case.task.parts();
            let count = |index: usize, share| self.connected(&parts[index], share);
            self.product(&case.task, &parts.iter().collect_vec(), share, count)
        };
        // A tiny case is not worth waking a thread for, and a large one has the threads to itself.
        let counts: Result<Vec<_>, Stop> = match (1e4..1e7).contains(&largest(&cases).bytes()) {
            true => cases.par_iter().map(count).collect(),
            false => cases.iter().map(count).collect(),
        };
        let mut totals = self.constant(task, RBig::ZERO);
        for (counts, case) in counts?.into_iter().zip(cases) {
            add(&mut totals, counts, &case.ways.into());
        }
        Ok(totals)
    }

    /// Grounds once for each group of settings that give the same gates.
    fn connected(&self, task: &Task, share: Option<Share>) -> Result<Totals, Stop> {
        let (inner, width) = (inner_tolerances(task), 1 + task.asked.len());
        let all: BTreeSet<_> = task.formulas().flat_map(|formula| formula.tolerances()).collect();
        let values = |setting: usize, of: &BTreeSet<_>| {
            of.iter().map(|&tolerance| self.settings[setting].of(Some(tolerance))).collect_vec()
        };
        let mut totals = self.constant(task, RBig::ZERO);
        for group in (0..self.settings.len()).into_group_map_by(|&s| values(s, &inner)).values() {
            let alike = group.iter().copied().into_group_map_by(|&setting| values(setting, &all));
            let alike = alike.into_values().sorted().collect_vec();
            let settings = alike.iter().map(|same| &self.settings[same[0]]).collect_vec();
            let instance = Instance::new(task, task.atoms(), &settings, self.budget)?;
            let counts = (self.solve)(task, &instance, share)?;
            for (same, row) in alike.iter().zip(counts.chunks(width)) {
                same.iter()
                    .for_each(|setting| totals[setting * width..][..width].clone_from_slice(row));
            }
        }
        Ok(totals)
    }
}
