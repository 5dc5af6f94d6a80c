//! Plots of beliefs: a panel for each query, against N, a parameter or the size of a sort.

use std::sync::Arc;

use itertools::Itertools;
use worlds_base::plot::{self, Axis, Chart, Level, Scale, Series};
use worlds_base::{Diagnostic, Error};
use worlds_language::Reduction;
use worlds_limit::{Limit, Options, TypicalWorld, Verdict, curves};
use worlds_results::{AtSize, Beliefs, InTheLimit, Named, Variation, describe};

use super::mosaic::mosaics;
use super::version::Version;
use crate::tuning::{LOG_SCALE_RATIO, MOST_PANELS, SHORTEST_BAR};
use crate::{KnowledgeBase, Request};

const SIZE: &str = "N";

/// The beliefs at one setting, as the plot needs them.
struct Sample {
    /// The parameters, then N, then the sizes of sorts. The first that varies is the horizontal axis.
    place: Vec<Coordinate>,
    /// The tolerances, in words.
    tau: String,
    /// For each query.
    values: Vec<Option<f64>>,
    intervals: Vec<Option<(f64, f64)>>,
}

struct Coordinate {
    name: String,
    value: f64,
    is_size: bool,
}

impl KnowledgeBase {
    /// Draws what `request` found, as SVG, unless no size had finished.
    pub(super) fn plot(
        &self,
        versions: Arc<Vec<Version>>,
        request: &Request,
        beliefs: &Beliefs,
    ) -> Option<String> {
        let mut worlds = Vec::new();
        let (queries, samples, levels): (Vec<_>, _, Vec<_>) = match &beliefs.limits {
            None => {
                let queries = beliefs.points.iter().take(1).flat_map(|point| &point.queries);
                (queries.map(|it| &it.query).collect(), sized(&beliefs.points), Vec::new())
            }
            Some(limits) => {
                let settings = limits.chunk_by(InTheLimit::has_setting_of).collect_vec();
                let first = settings.first().copied().unwrap_or_default();
                let queries = first.iter().map(|it| &it.query).collect();
                if settings.iter().any(|other| other[0].variation != first[0].variation) {
                    (queries, settings.into_iter().map(limit_sample).collect(), Vec::new())
                } else {
                    let levels = first.iter().filter(|_| settings.len() == 1).map(|it| level(it));
                    if settings.len() == 1 {
                        worlds = self.typical(Arc::clone(&versions), request).unwrap_or_default();
                    }
                    (
                        queries,
                        self.approach(versions, request).unwrap_or_default(),
                        levels.collect(),
                    )
                }
            }
        };
        if queries.len() > MOST_PANELS {
            let message = format!("only the first {MOST_PANELS} queries are drawn");
            self.session.warn([Diagnostic::new(message)]);
        }
        let charts = queries.iter().take(MOST_PANELS).enumerate().map(|(index, query)| Chart {
            levels: levels.get(index).cloned().flatten().into_iter().collect(),
            ..chart(query, index, &samples)
        });
        let charts = charts.chain(worlds.iter().flat_map(mosaics).take(MOST_PANELS));
        (!queries.is_empty()).then(|| plot::svg(&charts.collect_vec()))
    }

    /// The typical world of each part that has relations, at the first setting.
    fn typical(
        &self,
        versions: Arc<Vec<Version>>,
        request: &Request,
    ) -> Result<Vec<TypicalWorld>, Error> {
        self.run(request, move |kb, request, budget| {
            let setting = kb.settings(&versions, request)?.remove(0);
            Ok(worlds_limit::describe(&setting.version.theory, &setting.options, budget).worlds)
        })
    }

    /// The beliefs at growing sizes, for a few tolerances. Where they can be neither counted nor
    /// sampled, the plot has the limit alone.
    fn approach(
        &self,
        versions: Arc<Vec<Version>>,
        request: &Request,
    ) -> Result<Vec<Sample>, Error> {
        self.run(request, move |kb, request, budget| {
            let mut samples = Vec::new();
            let settings = kb.settings(&versions, request)?;
            let reduction = Reduction::new(&versions[0].theory, &versions[0].questions, None)?;
            let effort =
                settings[0].options.effort / (settings.len() * reduction.theories().len()) as u32;
            for (index, theory) in
                reduction.theories().enumerate().filter(|it| !it.1.queries.is_empty())
            {
                for setting in &settings {
                    for point in
                        curves(&theory, &Options { effort, ..setting.options.clone() }, budget)?
                    {
                        let entry =
                            setting.evidence(&reduction, index, &point, |it| point.belief(it));
                        samples.push(size_sample(&entry, tau_label(&entry.tau)));
                    }
                }
            }
            Ok(samples)
        })
    }
}

/// The samples of a grid. A default tolerance changes with the size and the parameters, so a curve is
/// labelled by those tolerances that are the same all along it.
fn sized(points: &[AtSize]) -> Vec<Sample> {
    let places = points.chunk_by(|a, b| (a.n, &a.variation) == (b.n, &b.variation)).collect_vec();
    let label = |setting: usize| {
        let along = || places.iter().filter_map(|place| place.get(setting));
        let mut fixed = places[0][setting].tau.clone();
        fixed.retain(|name, value| along().all(|point| point.tau[name] == *value));
        match fixed.len() == places[0][setting].tau.len() {
            true => tau_label(&fixed),
            false => fixed
                .iter()
                .map(|(name, it)| format!("{name}={it}"))
                .chain(["default τ".into()])
                .join(", "),
        }
    };
    let labels = (0..places.first().map_or(0, |place| place.len())).map(label).collect_vec();
    let samples = places.iter().flat_map(|place| place.iter().zip(&labels));
    samples.map(|(point, label)| size_sample(point, label.clone())).collect()
}

fn tau_label(tau: &Named) -> String {
    if tau.is_empty() { String::new() } else { format!("τ = {}", describe(tau)) }
}

fn size_sample(point: &AtSize, tau: String) -> Sample {
    let values = point.queries.iter().map(|entry| entry.probability).collect();
    let intervals = point.queries.iter().map(|entry| entry.lower.zip(entry.upper)).collect();
    Sample { place: place(&point.variation, point.n), tau, values, intervals }
}

fn limit_sample(entries: &[InTheLimit]) -> Sample {
    let values = entries.iter().map(|entry| entry.estimate).collect();
    let intervals = entries.iter().map(|it| it.estimate.and(it.lower.zip(it.upper))).collect();
    let (place, tau) = (place(&entries[0].variation, None), tau_label(&entries[0].tau));
    Sample { place, tau, values, intervals }
}

fn place(Variation { parameters, sizes }: &Variation, n: Option<usize>) -> Vec<Coordinate> {
    let coordinate = |name: &str, value, is_size| Coordinate { name: name.into(), value, is_size };
    let parameters =
        parameters.iter().map(|(name, it)| coordinate(name, it.rounded().to_f64(), false));
    let sizes =
        n.map(|n| (SIZE, n)).into_iter().chain(sizes.iter().map(|(sort, &size)| (&**sort, size)));
    parameters.chain(sizes.map(|(name, size)| coordinate(name, size as f64, true))).collect()
}

/// The panel of the query with this index. It has a curve for each combination of the tolerances and
/// of the coordinates that vary, other than the horizontal one.
fn chart(query: &str, index: usize, samples: &[Sample]) -> Chart {
    let place = samples.first().map_or(&[][..], |sample| &sample.place);
    let values = |axis: usize| samples.iter().map(move |sample| sample.place[axis].value);
    let varying = (0..place.len()).filter(|&axis| !values(axis).all_equal()).collect_vec();
    let axis = varying.first().copied().or(place.iter().position(|it| it.is_size));
    let mut curves = Named::<Series>::new();
    for sample in samples {
        let others = varying.iter().skip(1).map(|&other| &sample.place[other]);
        let others = others.map(|Coordinate { name, value, .. }| format!("{name} = {value}"));
        let label = others.chain([sample.tau.clone()]).filter(|part| !part.is_empty()).join(", ");
        let x = axis.map_or(1.0, |axis| sample.place[axis].value);
        let Series { points, bars, .. } = curves.entry(label).or_default();
        points.extend(sample.values[index].map(|y| (x, y)));
        let interval = sample.intervals[index].filter(|it| it.1 - it.0 > SHORTEST_BAR);
        bars.extend(interval.map(|(lower, upper)| (x, lower, upper)));
    }
    let x = match axis.map(|axis| (&place[axis], values(axis).minmax().into_option())) {
        Some((Coordinate { name, is_size: false, .. }, _)) => Axis::new(name, Scale::Linear),
        Some((Coordinate { name, .. }, range)) => {
            let is_wide = range.is_some_and(|(least, most)| most >= LOG_SCALE_RATIO * least);
            let title =
                if name == SIZE { "domain size N".into() } else { format!("size of {name}") };
            Axis::new(title, if is_wide { Scale::Log } else { Scale::Whole })
        }
        None => Axis::new("domain size N", Scale::Whole),
    };
    let series = curves.into_iter().map(|(label, mut series)| {
        series.points.sort_by(|a, b| a.0.total_cmp(&b.0));
        Series { label, ..series }
    });
    let y = Axis { covers: vec![0.0, 1.0], ..Axis::new("degree of belief", Scale::Linear) };
    Chart { title: query.to_owned(), x, y, series: series.collect(), ..Chart::default() }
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
