//! Holding an estimate from hidden blocks against Monte Carlo.
//!
//! The search for blocks may miss the best division. Chains at a finite size know nothing of blocks, so
//! they are an independent witness. But beliefs at such sizes are still some way from their limit. So an
//! estimate is withdrawn only if the chains have mixed, are far from it, and are not coming nearer.

use itertools::Itertools;
use worlds_base::{Budget, Error};
use worlds_finite::Point;
use worlds_method::explanation::{Extrapolation, ExtrapolationObstacle as Obstacle, Relational};
use worlds_method::{Belief, Finding, Reason};

use super::counts::Counter;
use super::tuning::{CHECKED_SIZES, CHECKING_SHARE, FAR, NEARING, SAMPLED_WIDTHS};
use crate::subtheory::Subtheory;

/// What `find` gives for a part, after the check, and the estimates that it was checked against.
pub fn cross_checked(
    part: &Subtheory,
    find: impl Fn(&Subtheory) -> Vec<Finding>,
    budget: &Budget,
) -> Result<(Vec<Finding>, Vec<Point>), Error> {
    let mut findings = find(part);
    let hidden = Relational::HighestFound { is_linked: true }.into();
    let doubted = findings.iter().positions(|it| it.notes.contains(&hidden)).collect_vec();
    if doubted.is_empty() {
        return Ok((findings, Vec::new()));
    }
    let mut counter = Counter::new(&part.theory, &part.options);
    let setting = counter.usual_setting(CHECKED_SIZES[1]);
    let (width, steps) = (SAMPLED_WIDTHS.trend, part.options.steps() as f64 * CHECKING_SHARE);
    let mixed = counter.sample(&part.theory, &CHECKED_SIZES, &setting, width, steps, budget)?;
    if counter.points.is_empty() {
        return Ok((findings, Vec::new()));
    }
    // The chains are at fixed tolerances, so the blocks are found again at those.
    let mut fixed = part.clone();
    fixed.options.tau = setting.0.into_iter().map(Some).collect();
    let peers = if fixed.options.tau == part.options.tau { findings.clone() } else { find(&fixed) };
    for query in doubted {
        let Some(Belief::Value(limit, _)) = peers[query].belief() else { continue };
        let gaps = mixed.iter().map(|at| (at[query].lower - limit).max(limit - at[query].upper));
        let finding = &mut findings[query];
        let remarks = match gaps.collect_tuple() {
            Some((first, second)) if second > FAR.max(NEARING * first) => {
                let reason = Reason::Undecided(Obstacle::Contradicted.into());
                finding.outcome = Finding::declined(reason).outcome;
                finding.notes.retain(|note| *note != hidden);
                &mut finding.notes
            }
            _ => &mut finding.explanation,
        };
        remarks.extend(counter.trend(query).map(Into::into));
        remarks.push(Extrapolation::BlocksGive(limit).into());
    }
    Ok((findings, counter.points))
}

#[cfg(test)]
mod tests {
    use worlds_language::Theory;
    use worlds_method::Options;

    use super::*;

    /// The check of a search that claims this density for the graphs with no triangle.
    fn checked(density: f64) -> Finding {
        let text = "forall x, y (E(x, y) -> E(y, x))
                    forall x, y, z not (E(x, y) and E(y, z) and E(x, z))
                    query E(A, B)";
        let part = Subtheory::whole(&Theory::from_text(text).unwrap(), &Options::default());
        let mut claim = Finding::estimated(Belief::exactly(density));
        claim.notes.push(Relational::HighestFound { is_linked: true }.into());
        cross_checked(&part, |_| vec![claim.clone()], &Budget::unlimited()).unwrap().0.remove(0)
    }

    #[test]
    fn only_a_wrong_division_is_withdrawn() {
        let right = checked(0.25);
        assert!(right.belief().is_some() && right.explanation.len() == 2, "{right:?}");
        assert_eq!(checked(0.0).belief(), None);
    }
}
