//! Belief against N: a panel for each query, a curve for each setting, and the limit.

use itertools::Itertools;
use worlds_language::Theory;

use worlds_base::plot::{Axis, Chart, Level, Scale, Series};
use worlds_finite::{Point, describe_setting};
use worlds_limit::{Basis, Limit, Verdict};

/// A chart for each query. `limits` has one entry for each query, or none.
pub fn charts(theory: &Theory, points: &[Point], limits: &[Limit]) -> Vec<Chart> {
    let (least, most) = points.iter().map(|point| point.n).minmax().into_option().unwrap_or((1, 1));
    let scale = if most >= 40 * least { Scale::Log } else { Scale::Whole };
    let chart = |(query, statement): (usize, &worlds_language::Statement)| {
        let curve = |tau| {
            let at = points.iter().filter(|point| point.tau == tau).sorted_by_key(|point| point.n);
            let points =
                at.filter_map(|p| Some((p.n as f64, p.beliefs.as_ref()?[query]))).collect();
            let label = if tau.0.is_empty() {
                "at size N".into()
            } else {
                format!("τ = {}", describe_setting(theory, &tau))
            };
            Series { label, points, ..Series::default() }
        };
        Chart {
            title: statement.text(),
            x: Axis::new("domain size N", scale),
            y: Axis { covers: vec![0.0, 1.0], ..Axis::new("degree of belief", Scale::Linear) },
            series: points.iter().map(|point| point.tau.clone()).unique().map(curve).collect(),
            levels: limits.get(query).and_then(level).into_iter().collect(),
        }
    };
    theory.queries.iter().enumerate().map(chart).collect()
}

fn level(limit: &Limit) -> Option<Level> {
    let label = match limit.verdict {
        Verdict::Value if limit.basis == Some(Basis::Extrapolation) => "estimated limit",
        Verdict::Value => "limit",
        Verdict::Oscillates => "lim inf to lim sup",
        Verdict::ToleranceDependent => "range of limits",
        Verdict::Unknown | Verdict::Inconsistent => return None,
    };
    let band = limit.lower.zip(limit.upper).filter(|(lower, upper)| lower < upper);
    Some(Level { label: label.to_owned(), value: limit.estimate, band })
}
