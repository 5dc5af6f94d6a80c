//! Chooses the order in which a [name table](super::name_table) places its groups of names.
//!
//! To place a name it is enough to know how many taken members fit its facts. Those numbers are linear
//! in the numbers of members with each outcome, and so are the counts that the table is about. So the
//! table needs a *column* only for a basis of the counts and of the groups still to come. Its size is a
//! polynomial in the number of names, whose degree is the rank of that basis. The order is chosen from
//! the last group backwards, to keep the rank low for as many names as possible.

use std::collections::BTreeMap;

use dashu::rational::RBig;
use itertools::Itertools;
use worlds_base::linalg::clear_denominators;

use super::generating::{Effect, GeneratingFunction};
use super::symbol::Symbol;
use crate::Reason;
use crate::normal_form::logic::Logic;

/// A group of names, and the number of taken members that fit it as an affine form in the columns.
pub struct Stage {
    pub group: Symbol,
    /// A coefficient for each column that the table has while the group is placed.
    pub form: Vec<i128>,
    constant: i128,
    denominator: i128,
    /// The number of columns that later groups need.
    pub kept: usize,
}

impl Stage {
    /// The number of taken members that fit the group, if the columns have these `values`.
    pub fn fitting(&self, values: impl Iterator<Item = i32>) -> i64 {
        let terms = self.form.iter().zip(values).map(|(times, value)| times * i128::from(value));
        let sum = self.constant + terms.sum::<i128>();
        (if self.denominator == 1 { sum } else { sum / self.denominator }) as i64
    }
}

/// What each outcome adds to a count: the sum of `residual` and of a `combination` of the columns.
#[derive(Clone)]
struct Reduced {
    count: Symbol,
    residual: Vec<RBig>,
    combination: Vec<RBig>,
}

impl Reduced {
    /// The residual, scaled to begin with 1, unless it is zero.
    fn direction(&self) -> Option<Vec<RBig>> {
        let first = self.residual.iter().find(|entry| !entry.is_zero())?;
        Some(self.residual.iter().map(|entry| entry / first).collect())
    }

    /// One step of Gaussian elimination, as `column` joins the columns.
    fn eliminate(&mut self, column: &Reduced) {
        let pivot = column.residual.iter().position(|entry| !entry.is_zero());
        let times = pivot.map_or(RBig::ZERO, |at| &self.residual[at] / &column.residual[at]);
        if !times.is_zero() {
            let own = self.residual.iter_mut().chain(&mut self.combination);
            let theirs = column.residual.iter().chain(&column.combination);
            own.zip(theirs).for_each(|(own, theirs)| *own -= &times * theirs);
        }
        self.combination.push(times);
    }
}

/// The columns, which begin with `counts`, and the stages in order. A column is dropped only after
/// all those that follow it. The members of each `whole` class are all taken, and any of an `open` one.
pub fn stages(
    logic: &mut Logic,
    counts: &[Symbol],
    groups: &BTreeMap<Symbol, usize>,
    whole: &[(GeneratingFunction, usize)],
    open: &[GeneratingFunction],
) -> Result<(Vec<Symbol>, Vec<Stage>), Reason> {
    // Amounts are measured from where each member of a whole class has its first outcome.
    let first = |outcomes: &GeneratingFunction, count| {
        outcomes.0.keys().next().map_or(0, |effect| effect.on(count))
    };
    let origin =
        |count| whole.iter().map(|it| i128::from(first(&it.0, count)) * it.1 as i128).sum::<i128>();
    let effects = || open.iter().flat_map(|outcomes| outcomes.0.keys());
    let reduced = |&count: &Symbol| {
        let changes = whole.iter().flat_map(|(outcomes, _)| {
            outcomes.0.keys().skip(1).map(move |effect| effect.on(count) - first(outcomes, count))
        });
        let amounts = effects().map(|effect| effect.on(count)).chain(changes);
        Reduced { count, residual: amounts.map(RBig::from).collect(), combination: Vec::new() }
    };
    // Names that fit few outcomes make few terms, so among equals they are placed first.
    let breadth = |count| effects().filter(|effect: &&Effect| effect.on(count) != 0).count();
    let by_breadth = groups.keys().sorted_by_key(|&&group| breadth(group));
    let mut waiting = by_breadth.chain(counts.iter().rev()).map(reduced).collect_vec();
    let (mut columns, mut stages) = (Vec::new(), Vec::new());
    while let Some(last) = waiting.len().checked_sub(1) {
        logic.spend(waiting.len() * (1 + waiting[0].residual.len() / 2))?;
        let next = if columns.len() < counts.len() { last } else { best(&waiting, groups) };
        let (mut next, kept) = (waiting.remove(next), columns.len());
        if kept < counts.len() || next.direction().is_some() {
            columns.push(next.count);
            waiting.iter_mut().for_each(|other| other.eliminate(&next));
            next.eliminate(&next.clone());
            if kept < counts.len() {
                continue;
            }
        }
        let integers = clear_denominators(next.combination.iter().chain([&RBig::ONE])).into_iter();
        let small = integers.map(|it| i64::try_from(it).map(i128::from));
        let mut form: Vec<_> = small.try_collect().map_err(|_| Reason::ManyNames)?;
        let denominator = form.pop().expect("it was chained");
        let at_origin = form.iter().zip(&columns).map(|(times, &it)| times * origin(it));
        let constant = denominator * origin(next.count) - at_origin.sum::<i128>();
        stages.push(Stage { group: next.count, form, constant, denominator, kept });
    }
    stages.reverse();
    Ok((columns, stages))
}

/// The last group that needs no new column, or else the last whose column would serve the most names.
fn best(waiting: &[Reduced], groups: &BTreeMap<Symbol, usize>) -> usize {
    let mut served = BTreeMap::<_, (usize, usize)>::new();
    for (index, group) in waiting.iter().enumerate().rev() {
        let Some(direction) = group.direction() else { return index };
        served.entry(direction).or_insert((0, index)).0 += groups[&group.count];
    }
    served.into_values().max().expect("a group is waiting").1
}
