//! The plots of a report, and those of beliefs in particular.

use std::collections::BTreeMap;

use itertools::Itertools;
use worlds_base::number::parse_rational;
use worlds_base::plot::{Axis, Chart, Level, Mark, Scale, Series, svg};

use super::results::{Case, Results};
use crate::record::{Belief, Instance, Task};
use crate::tuning::MAX_PLOTS;

pub(super) struct Plot {
    /// A name for its file, without the extension.
    pub name: String,
    pub svg: String,
}

/// Draws the charts. A name keeps only what is safe in any file system, and is made unique.
pub(super) fn draw(charts: impl Iterator<Item = (String, Chart)>) -> Vec<Plot> {
    let mut uses: BTreeMap<String, usize> = BTreeMap::new();
    let plot = |(name, chart): (String, Chart)| {
        let words =
            name.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
        let name: String = { words }.join("-").to_lowercase().chars().take(80).collect();
        let count = *uses.entry(name.clone()).and_modify(|count| *count += 1).or_insert(1);
        Plot { name: if count == 1 { name } else { format!("{name}_{count}") }, svg: svg(&[chart]) }
    };
    charts.take(MAX_PLOTS).map(plot).collect()
}

impl Results<'_> {
    /// Belief against N, for each query of each knowledge base.
    pub fn convergence_plots(&self) -> Vec<Plot> {
        let beliefs = self.cases.iter().flat_map(|case| {
            case.beliefs()
                .iter()
                .map(move |belief| ((case.varied_file(), belief.query.as_str()), (case, belief)))
        });
        let topics = beliefs.clone().map(|(topic, _)| topic).unique().collect_vec();
        let groups = beliefs.into_group_map();
        draw(topics.iter().filter_map(|topic @ (file, query)| {
            let chart = convergence(format!("{file}: {query}"), &groups[topic])?;
            Some((format!("convergence {file} {query}"), chart))
        }))
    }

    /// Each belief against each parameter or sort that is swept. Where there are only counts, their
    /// times are drawn instead.
    pub fn sweep_plots(&self) -> Vec<Plot> {
        // By file, swept name and query, the points of each line.
        let mut charts = BTreeMap::<_, Vec<(String, (f64, f64))>>::new();
        for case in &self.cases {
            for (name, value) in case.instance.variation.values() {
                // The name of a file of evidence is no place on an axis.
                let Ok(x) = parse_rational(&value).map(|it| it.to_f64().value()) else { continue };
                let mut rest = case.instance.clone();
                rest.variation.parameters.remove(name);
                let is_sort = rest.variation.sorts.remove(name).is_some();
                let mut add = |query, line: String, y: Option<f64>| {
                    let point = y.map(|y| (line.trim_start_matches(", ").to_owned(), (x, y)));
                    charts.entry((case.file, name, is_sort, query)).or_default().extend(point);
                };
                for belief in case.beliefs() {
                    let line = Instance { query: None, ..rest.clone() }.details();
                    add(Some(&belief.query), line, belief.probability);
                }
                for (&variant, repeats) in case.cells.iter().filter(|_| case.beliefs().is_empty()) {
                    add(
                        None,
                        self.variants[variant].name.clone() + &rest.details(),
                        repeats.solved(),
                    );
                }
            }
        }
        draw(charts.into_iter().filter_map(|((file, name, is_sort, query), points)| {
            let labels = points.iter().map(|(label, _)| label.clone()).unique().collect_vec();
            let lines = points.into_iter().sorted_by(|a, b| a.1.0.total_cmp(&b.1.0));
            let mut lines = lines.into_group_map();
            lines.values().find(|points| points.len() > 1)?;
            let line = |label: String| Series {
                points: lines.remove(&label).unwrap_or_default(),
                label,
                ..Series::default()
            };
            let topic = query.map_or("time", String::as_str);
            let chart = Chart {
                title: format!("{file}: {topic}"),
                x: match is_sort {
                    true => Axis::new(format!("size of {name}"), Scale::Whole),
                    false => Axis::new(name, Scale::Linear),
                },
                y: query.map_or(Axis::new("seconds", Scale::Log), |_| belief_axis()),
                series: labels.into_iter().map(line).collect(),
                ..Chart::default()
            };
            Some((format!("sweep {name} {file} {topic}"), chart))
        }))
    }
}

pub(super) fn size_axis(low: f64, high: f64) -> Axis {
    Axis::new("domain size N", if high > 30.0 * low { Scale::Log } else { Scale::Whole })
}

fn belief_axis() -> Axis {
    Axis { covers: vec![0.0, 1.0], ..Axis::new("degree of belief", Scale::Linear) }
}

fn convergence(title: String, beliefs: &[(&Case, &Belief)]) -> Option<Chart> {
    let point =
        |(case, belief): &(&Case, &Belief)| Some((case.instance.n? as f64, belief.probability?));
    let bar = |(case, it): &(&Case, &Belief)| Some((case.instance.n? as f64, it.lower?, it.upper?));
    let (low, high) = beliefs.iter().filter_map(point).map(|(n, _)| n).minmax().into_option()?;
    // A sweep at one size would give a plot of one point for each of its values.
    if low == high && beliefs[0].0.instance.variation.values().next().is_some() {
        return None;
    }
    let lines = beliefs.chunk_by(|a, b| a.0.instance.tau == b.0.instance.tau).map(|line| Series {
        label: line[0]
            .0
            .instance
            .tau
            .as_ref()
            .map_or("default τ".to_owned(), |tau| format!("τ = {tau}")),
        points: line.iter().filter_map(point).collect(),
        bars: line.iter().filter_map(bar).collect(),
        mark: Mark::Line,
    });
    let limit = beliefs.iter().find(|(case, _)| case.instance.task == Task::Limit);
    let limit = limit.filter(|(_, limit)| limit.basis.is_some()).map(|(_, limit)| {
        let name = if limit.proved == Some(true) { "limit" } else { "estimated limit" };
        Level {
            label: name.to_owned(),
            value: limit.probability,
            band: limit.lower.zip(limit.upper),
        }
    });
    Some(Chart {
        title,
        x: size_axis(low, high),
        y: belief_axis(),
        series: lines.filter(|line| !line.points.is_empty()).collect(),
        levels: limit.into_iter().collect(),
        ..Chart::default()
    })
}
