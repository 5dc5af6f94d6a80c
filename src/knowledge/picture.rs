//! A plot of beliefs against N: a panel for each query, a curve for each setting, and the limit.

use itertools::Itertools;
use worlds_base::Error;
use worlds_base::plot::{self, Axis, Chart, Level, Scale, Series};
use worlds_limit::{Limit, Verdict};
use worlds_results::{AtSize, Beliefs, InTheLimit};

use super::beliefs::{at_size, no_query};
use crate::tuning::LOG_SCALE_RATIO;
use crate::{KnowledgeBase, Question};

impl KnowledgeBase {
    /// Draws the `beliefs` that `question` gave, as SVG. To show how a limit is approached, it counts
    /// the worlds of some small sizes.
    pub fn plot(&self, question: &Question, beliefs: &Beliefs) -> Result<String, Error> {
        let charts = match &beliefs.limits {
            None => {
                let queries = beliefs.points.iter().take(1).flat_map(|point| &point.queries);
                let chart = |(index, query)| chart(query, index, &beliefs.points, None);
                queries.map(|entry| entry.query.as_str()).enumerate().map(chart).collect_vec()
            }
            Some(limits) => self.approaches(question, limits)?,
        };
        if charts.is_empty() { Err(no_query().into()) } else { Ok(plot::svg(&charts)) }
    }

    /// For each query, the beliefs at small sizes. The limit is drawn if there is just one setting.
    fn approaches(&self, question: &Question, limits: &[InTheLimit]) -> Result<Vec<Chart>, Error> {
        let points = self.within(&self.limit_session()).run(question, |kb, question, budget| {
            let (theory, mut points) = (kb.parse(question)?.theory, Vec::new());
            for options in kb.limit_options(&theory, question)? {
                points.extend(worlds_limit::curves(&theory, &options, budget)?);
            }
            Ok(points.into_iter().map(|point| at_size(&theory, point)).collect_vec())
        })?;
        let first = limits.iter().take_while(|entry| entry.tau == limits[0].tau).collect_vec();
        let level = |entry| level(entry).filter(|_| first.len() == limits.len());
        let charts = first.iter().enumerate();
        Ok(charts
            .map(|(index, &entry)| chart(&entry.query, index, &points, level(entry)))
            .collect())
    }
}

/// The panel of the query with this index.
fn chart(query: &str, index: usize, points: &[AtSize], level: Option<Level>) -> Chart {
    let (least, most) = points.iter().map(|point| point.n).minmax().into_option().unwrap_or((1, 1));
    let is_wide = most as f64 >= LOG_SCALE_RATIO * least as f64;
    let curve = |label: String| {
        let on_curve = points.iter().filter(|point| setting(point) == label);
        let places = on_curve.sorted_by_key(|point| point.n);
        let places = places.filter_map(|at| Some((at.n as f64, at.queries[index].probability?)));
        Series { points: places.collect(), label, ..Series::default() }
    };
    Chart {
        title: query.to_owned(),
        x: Axis::new("domain size N", if is_wide { Scale::Log } else { Scale::Whole }),
        y: Axis { covers: vec![0.0, 1.0], ..Axis::new("degree of belief", Scale::Linear) },
        series: points.iter().map(setting).unique().map(curve).collect(),
        levels: Vec::from_iter(level),
    }
}

fn setting(point: &AtSize) -> String {
    if point.tau.is_empty() { "at size N".into() } else { format!("τ = {}", point.tolerances()) }
}

fn level(limit: &Limit) -> Option<Level> {
    let label = match limit.verdict {
        Verdict::Value if !limit.proved => "estimated limit",
        Verdict::Value => "limit",
        Verdict::Oscillates => "lim inf to lim sup",
        Verdict::ToleranceDependent => "range of limits",
        Verdict::Unknown | Verdict::Inconsistent => return None,
    };
    let band = limit.lower.zip(limit.upper).filter(|(lower, upper)| lower < upper);
    Some(Level { label: label.to_owned(), value: limit.estimate, band })
}
