//! The statistics that can be met last, in any large world of the other statements.
//!
//! If a predicate occurs only as the target of statistics on one proportion, and has an atom of its own
//! for each tuple of the class, then those atoms can be chosen to give any share. The class must be
//! large or empty.

use dashu::rational::RBig;
use itertools::Itertools;
use worlds_language::{Formula, Proportion, Symbol, Term};

use crate::statistic::{Interval, Statistic};
use crate::subtheory::Subtheory;

/// A statement that can be met last.
pub struct FreeStatistic<'a> {
    pub statement: usize,
    pub proportion: &'a Proportion,
    /// Whether the share must be met exactly, so that the size of the class must be a multiple of its
    /// denominator.
    pub is_exact: bool,
}

/// The free statistics of a part, in order.
pub fn free_statistics(part: &Subtheory) -> Vec<FreeStatistic<'_>> {
    let formulas = part.theory.formulas().collect_vec();
    let uses =
        formulas.iter().enumerate().flat_map(|(i, f)| f.symbols().into_iter().map(move |s| (s, i)));
    let statistic = |&i: &usize| match formulas[i] {
        Formula::Compare(comparison) => Statistic::of(comparison),
        _ => None,
    };
    let free = |(symbol, uses): (Symbol, Vec<usize>)| {
        let statistics: Vec<_> = uses.iter().map(statistic).collect::<Option<_>>()?;
        let proportion = statistics.iter().map(|s| s.proportion).all_equal_value().ok()?;
        let Proportion { vars, body, condition } = proportion;
        let target = if let Formula::Not(inner) = body { &**inner } else { body };
        let Formula::Atom(pred, terms) = target else { return None };
        let bounds = statistics.iter().map(|statistic| statistic.bounds(true, &RBig::ZERO));
        let bounds = bounds.fold(Interval::UNIT, |all, bounds| all.meet(&bounds));
        let is_tight = |s: &Statistic| part.options.fixed(s.tolerance) == Some(RBig::ZERO);
        let is_extreme = [true, false].map(Interval::certain).contains(&bounds);
        let is_exact = bounds.is_settled() && !is_extreme && statistics.iter().any(is_tight);
        let is_free = Symbol::Pred(*pred) == symbol
            && vars.iter().all(|&var| terms.contains(&Term::Var(var)))
            && !condition.symbols().contains(&symbol)
            && bounds.lower <= bounds.upper;
        is_free.then(|| {
            uses.into_iter().map(move |statement| FreeStatistic { statement, proportion, is_exact })
        })
    };
    let all = uses.into_group_map().into_iter().filter_map(free).flatten();
    all.sorted_by_key(|free| free.statement).collect()
}
