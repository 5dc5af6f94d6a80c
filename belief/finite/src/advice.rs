//! What to change when a size has no world.

use dashu::rational::RBig;
use itertools::Itertools;
use worlds_language::{Formula, Theory};

use crate::Point;

/// A sentence for the points that have no world, if there are any.
pub fn no_world_advice(theory: &Theory, points: &[Point]) -> Option<String> {
    let last = points.iter().filter(|point| point.beliefs.is_none()).max_by_key(|point| point.n)?;
    let known = || theory.statements.iter().map(|statement| &statement.formula);
    let names =
        known().map(|f| if let Formula::Distinct(names) = f { names.len() } else { 0 }).max();
    let tolerances =
        known().flat_map(Formula::tolerances).map(|tolerance| &last.tau.0[tolerance.0]);
    let finest = tolerances.filter(|tau| !tau.is_zero()).min();
    let inhabited = points.iter().filter(|point| point.beliefs.is_some() && point.tau == last.tau);
    let enough = finest.map(|tau| (RBig::ONE / tau).ceil() * 2 + 2);
    let advice = match (inhabited.map(|point| point.n).find_or_last(|&n| n > last.n), names, enough) {
        (Some(n), ..) => format!("N = {n} has worlds at the same tolerances"),
        (_, Some(names), _) if names > last.n => format!("{names} distinct names need `-n {names}` or more"),
        (.., Some(enough)) if enough > last.n.into() => format!(
            "shares of few elements move in steps too coarse for the tolerance: try `-n {enough}`, or a larger `--tau`"
        ),
        _ => "try a larger `--tau` or `-n`, as each level of exceptions needs 1/τ times more elements; without `-n`, statements that clash at every large size are named".to_owned(),
    };
    Some(format!("No world of size {} satisfies the knowledge base; {advice}.", last.n))
}
