//! Taking the limit: each query is put to the parts that it touches, by the surest method that
//! answers it.

use std::collections::BTreeMap;

use itertools::Itertools;
use worlds_base::{Budget, Diagnostic, Error};
use worlds_language::{Expr, Formula, Theory};

use super::consistency::{self, Clash};
use super::inquiry::NO_CLASS;
use super::parts::Parts;
use super::plan::Plan;
use super::round::Round;
use super::{Basis, Evidence, Limit, Limits, Method, Options, extrapolate};
use worlds_finite::Point;
use worlds_language::syntax::{contains, operands};
use worlds_method::wording::tolerance_advice;

/// The degree of belief in each query of a theory.
///
/// If the budget runs out or is interrupted, what was decided is still returned, and the other
/// queries are [`Unknown`](super::Verdict::Unknown) with the reason. A forced method that does not
/// apply is an [`Error::Input`].
///
/// ```
/// use worlds_base::Budget;
/// use worlds_limit::{Options, limits};
/// use worlds_language::Theory;
///
/// let theory = Theory::from_text(
///     "||Hep(x) | Jaun(x)||_x ~= 0.8
///      Jaun(Eric)
///      query Hep(Eric)",
/// )?;
/// let found = limits(&theory, &Options::default(), &Budget::unlimited())?;
/// assert_eq!(found.limits[0].estimate, Some(0.8));
/// # Ok::<(), worlds_base::Error>(())
/// ```
pub fn limits(theory: &Theory, options: &Options, budget: &Budget) -> Result<Limits, Error> {
    let mut found = match options.method {
        Method::Extrapolate => extrapolate::solve(theory, options, budget)?,
        _ if is_plain(theory) => by_parts(theory, options, budget)?,
        Method::Auto => extrapolate::solve(theory, options, budget)?,
        _ => return Err(Diagnostic::new("this method takes no weights or cardinalities").into()),
    };
    for (limit, query) in found.limits.iter_mut().zip(&theory.queries) {
        limit.notes.extend(tolerance_advice(theory, &query.formula, limit));
        limit.proved &= limit.basis != Some(Basis::Extrapolation);
    }
    let evidence = |point: &Point| {
        let has = |i: usize| point.beliefs.as_ref().is_some_and(|beliefs| !beliefs[i].is_nan());
        let columns = (0..theory.queries.len()).map(|i| has(i).then_some(i)).collect();
        Evidence { point: point.clone(), columns }
    };
    found.evidence = found.points.iter().map(evidence).collect();
    Ok(found)
}

/// Whether all worlds weigh the same, and every count in a comparison is a proportion.
fn is_plain(theory: &Theory) -> bool {
    let counts = |f: &Formula| operands(f).iter().any(|operand| matches!(operand, Expr::Size(..)));
    theory.weights.is_empty()
        && !theory.statements.iter().chain(&theory.queries).any(|s| contains(&s.formula, counts))
}

fn by_parts(theory: &Theory, options: &Options, budget: &Budget) -> Result<Limits, Error> {
    let inconsistent = |clash: Clash| {
        let notes = clash.notes(theory);
        let limit = |query| Limit { notes: notes.clone(), ..Limit::inconsistent(query) };
        Ok(Limits { limits: theory.queries.iter().map(limit).collect(), ..Limits::default() })
    };
    let parts = Parts::new(theory);
    let plans = theory.queries.iter().map(|query| Plan::new(&query.formula, &parts));
    let mut first = Round::new(theory, &parts, options, plans.enumerate().collect());
    first.infer(budget);
    let standing = match consistency::check(&parts, options, budget) {
        Ok(standing) => standing,
        Err(clash) => return inconsistent(clash),
    };
    if options.method == Method::Direct
        && let Some(query) = theory.queries.first()
        && first.says_nothing()
        && budget.check().is_ok()
    {
        let error = query.span.error(format!("direct inference does not apply: {NO_CLASS}"));
        return Err(error.help("leave out `--method`, to try the other methods too").into());
    }
    first.consult(budget)?;
    let mut second = Round::new(theory, &parts, options, first.entangled(&standing));
    second.consult(budget)?;
    let rounds = [first, second];
    if let Some(part) = rounds.iter().find_map(Round::refuted) {
        return inconsistent(Clash::within(part, budget));
    }
    let limits: BTreeMap<_, _> = rounds.iter().flat_map(|round| round.limits(&standing)).collect();
    let points = rounds.into_iter().flat_map(|round| round.points).collect_vec();
    Ok(Limits { limits: limits.into_values().collect(), points, evidence: Vec::new() })
}
