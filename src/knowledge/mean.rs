//! The limit of a mean, from the limits of the beliefs that it is a weighted sum of.

use dashu::rational::RBig;
use itertools::Itertools;
use worlds_base::Error;
use worlds_limit::{Limit, Verdict};

use crate::tuning::{CANCELLED, CONCENTRATION_MARGIN, LEAST_CONCENTRATION};

/// A constant plus a weighted sum of beliefs.
pub struct Sum<'a> {
    constant: f64,
    terms: Vec<(f64, &'a Limit)>,
}

impl<'a> Sum<'a> {
    pub fn new(constant: &RBig, terms: impl Iterator<Item = (&'a RBig, &'a Limit)>) -> Self {
        let terms = terms.map(|(weight, limit)| (weight.to_f64().value(), limit)).collect();
        Sum { constant: constant.to_f64().value(), terms }
    }

    /// The limit of the sum. `blank` supplies the query.
    ///
    /// If one term has no limit and the others do, the sum has none for the same reason. If two have
    /// none, they may cancel, so the sum is unknown.
    pub fn limit(&self, blank: Limit) -> Limit {
        let limits = || self.terms.iter().map(|&(_, limit)| limit);
        if let Some(clash) = limits().find(|limit| limit.verdict == Verdict::Inconsistent) {
            return clash.clone();
        }
        let open = self.terms.iter().filter(|(_, limit)| limit.verdict != Verdict::Value);
        let verdict = match open.at_most_one() {
            Ok(None) => Verdict::Value,
            Ok(Some(&(weight, only))) if weight != 0.0 => only.verdict,
            _ => Verdict::Unknown,
        };
        let is_known = verdict != Verdict::Unknown;
        // The bounds of an unknown verdict are proved, so they cannot rest on an estimate.
        let (lower, upper) =
            self.range(|it| is_known || it.proved || it.verdict == Verdict::Unknown);
        let estimate = self.total(|_, limit| limit.estimate.unwrap_or_default());
        let opening = "The mean of a proportion is the belief about a new name, such as @1.";
        let reasons = limits().flat_map(|limit| &limit.explanation).unique().cloned();
        Limit {
            verdict,
            estimate: (verdict == Verdict::Value).then_some(estimate),
            lower: Some(lower),
            upper: Some(upper),
            basis: limits().filter_map(|limit| limit.basis).max(),
            proved: is_known && limits().all(|limit| limit.proved),
            consistency: limits().map(|limit| limit.consistency).max().unwrap_or(blank.consistency),
            notes: limits().flat_map(|limit| &limit.notes).unique().cloned().collect(),
            explanation: [opening.to_owned()].into_iter().chain(reasons).collect(),
            ..blank
        }
    }

    /// The limit of a mean of conditional proportions, for which the sum is only a candidate.
    ///
    /// `between` gives the belief that the number lies between two bounds. If that is 1 for bounds
    /// around the candidate, the mean lies there too.
    pub fn confirmed(
        &self,
        blank: Limit,
        between: impl FnOnce(&RBig, &RBig) -> Result<Limit, Error>,
    ) -> Result<Limit, Error> {
        let (mut candidate, (least, most)) = (self.limit(blank.clone()), self.range(|_| false));
        let unknown = |reason: &str, more: Vec<String>| {
            let notes = [reason.to_owned()].into_iter().chain(more).collect();
            Limit { lower: Some(least), upper: Some(most), notes, ..blank }
        };
        let lower = candidate.lower.unwrap_or(least) - CONCENTRATION_MARGIN;
        let upper = candidate.upper.unwrap_or(most) + CONCENTRATION_MARGIN;
        let bounds = RBig::simplest_from_f64(lower).zip(RBig::simplest_from_f64(upper));
        let Some((low, high)) = bounds.filter(|_| candidate.verdict == Verdict::Value) else {
            let reason = "No value was found for the belief about a new member of the class, which \
                          is the candidate for this mean.";
            return Ok(unknown(reason, candidate.notes));
        };
        let near = between(&low, &high)?;
        let sure = near
            .lower
            .filter(|&sure| near.verdict == Verdict::Value && sure >= LEAST_CONCENTRATION);
        let Some(sure) = sure else {
            let reason = format!(
                "The mean would be {:.6} if the number were near that in almost every world, and \
                 this was not shown.",
                candidate.estimate.unwrap_or_default()
            );
            return Ok(unknown(&reason, Vec::new()));
        };
        let slack = (1.0 - sure) * (most - least);
        candidate
            .explanation
            .push("In almost every world, the number is near this value.".to_owned());
        Ok(Limit {
            lower: Some(least.max(lower - slack)),
            upper: Some(most.min(upper + slack)),
            basis: candidate.basis.max(near.basis),
            proved: candidate.proved && near.proved,
            ..candidate
        })
    }

    /// The least and greatest values of the sum. A term that is not trusted ranges from 0 to 1.
    fn range(&self, is_trusted: impl Fn(&Limit) -> bool) -> (f64, f64) {
        let end = |is_upper: bool| {
            self.total(|weight, limit| match is_upper == (weight >= 0.0) {
                true => limit.upper.filter(|_| is_trusted(limit)).unwrap_or(1.0),
                false => limit.lower.filter(|_| is_trusted(limit)).unwrap_or(0.0),
            })
        };
        (end(false), end(true))
    }

    /// The sum, given a value for each term. What is left when terms cancel is only rounding error.
    fn total(&self, value: impl Fn(f64, &Limit) -> f64) -> f64 {
        let terms = self.terms.iter().map(|&(weight, limit)| weight * value(weight, limit));
        let terms = terms.chain([self.constant]).collect_vec();
        let (sum, size) = (terms.iter().sum::<f64>(), terms.iter().map(|it| it.abs()).sum::<f64>());
        if sum.abs() <= CANCELLED * size { 0.0 } else { sum }
    }
}
