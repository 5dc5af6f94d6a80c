//! The plots of times: the cactus, scatter plots, and time against N.

use itertools::Itertools;
use worlds_base::plot::{Axis, Chart, Level, Mark, Scale, Series};

use super::compare::{Pair, Side};
use super::plots::{Plot, draw, size_axis};
use super::results::{Case, Results};
use super::tables::time;
use crate::record::Instance;

impl<'a> Results<'a> {
    /// The cactus plot, and scatter plots against the peers.
    pub fn timing_plots(&'a self) -> Vec<Plot> {
        let (ours, peers) = self.opponents();
        // The first of ours meets every peer, and the others only the best.
        let meetings = peers.iter().rev().map(|peer| (&ours[0], peer));
        let meetings = meetings.chain(ours[1..].iter().cartesian_product(peers.last()));
        let scatters = meetings.filter_map(|(side, peer)| {
            Some((format!("scatter {} {}", side.name, peer.name), self.scatter(side, peer)?))
        });
        draw([("cactus".to_owned(), self.cactus())].into_iter().chain(scatters))
    }

    fn cactus(&self) -> Chart {
        let series = |side: Side| {
            let scores = self.cases.iter().filter_map(|case| side.score(case));
            let times = scores.filter(|score| score.is_solved()).map(|score| score.seconds);
            let times = times.sorted_by(f64::total_cmp).zip(1..);
            let points = times.map(|(time, rank)| (f64::from(rank), time)).collect();
            Series { label: side.name, points, ..Series::default() }
        };
        Chart {
            title: "Instances solved within a time".to_owned(),
            x: Axis { covers: vec![0.0], ..Axis::new("instances solved", Scale::Whole) },
            y: Axis::new("seconds for each", Scale::Log),
            series: self.sides().into_iter().map(series).collect(),
            ..Chart::default()
        }
    }

    fn scatter(&'a self, ours: &Side, peer: &Side) -> Option<Chart> {
        let pairs = self.pairs(ours, peer);
        let point = |pair: &Pair| (pair.ours.seconds, pair.theirs.seconds);
        let times = pairs.iter().map(point).flat_map(<[f64; 2]>::from);
        let own_limits = distinct(pairs.iter().map(|pair| pair.ours.limit));
        let their_limits = distinct(pairs.iter().map(|pair| pair.theirs.limit));
        let limits = own_limits.iter().chain(&their_limits).copied();
        let (low, high) = times.chain(limits).minmax().into_option()?;
        let walls = own_limits.iter().map(|&limit| Series {
            label: if their_limits.contains(&limit) { String::new() } else { level(limit).label },
            points: vec![(limit, low), (limit, high)],
            mark: Mark::Dashes,
            ..Series::default()
        });
        let diagonal = |label: &str, factor: f64| {
            let points = vec![(low, low * factor), (high / factor, high)];
            (low * factor <= high).then(|| Series {
                label: label.to_owned(),
                points,
                mark: Mark::Guide,
                ..Series::default()
            })
        };
        // Every family is listed, so that it has one colour in all the plots.
        let mut groups = pairs.iter().into_group_map_by(|pair| pair.case.family);
        let families = self.cases.iter().map(|case| case.family).unique().map(|family| {
            let points = groups.remove(family).into_iter().flatten().map(point).collect_vec();
            let label = if points.is_empty() { "" } else { family };
            Series { label: label.to_owned(), points, mark: Mark::Dots, ..Series::default() }
        });
        let guides = [diagonal("1×, 10×, 100×", 1.0), diagonal("", 10.0), diagonal("", 100.0)];
        let axis = |side: &Side| Axis {
            covers: vec![low, high],
            ..Axis::new(format!("{}, seconds", side.name), Scale::Log)
        };
        Some(Chart {
            title: format!("{} against {}", ours.name, peer.name),
            x: axis(ours),
            y: axis(peer),
            series: walls.chain(guides.into_iter().flatten()).chain(families).collect(),
            levels: their_limits.iter().copied().map(level).collect(),
            ..Chart::default()
        })
    }

    /// Time against N, for each series that some counter solved at several sizes.
    pub fn scaling_plots(&self) -> Vec<Plot> {
        let series = |case: &Case| Instance { n: None, ..case.instance.clone() };
        draw(self.cases.chunk_by(|a, b| series(a) == series(b)).filter_map(|cases| {
            // Every counter is listed, so that it has one colour in all the plots.
            let lines = self.counters().into_iter().map(|counter| {
                let point = |case: &Case| {
                    let score = counter.score(case).filter(|score| score.is_solved())?;
                    Some((case.instance.n? as f64, score.seconds))
                };
                let points = cases.iter().filter_map(point).collect_vec();
                let label = if points.is_empty() { String::new() } else { counter.name };
                Series { label, points, ..Series::default() }
            });
            let lines = lines.collect_vec();
            lines.iter().find(|line| line.points.len() > 1)?;
            let sizes = lines.iter().flat_map(|line| &line.points).map(|point| point.0);
            let (low, high) = sizes.minmax().into_option()?;
            // A limit that nothing came up against would only squeeze the lines.
            let cells = cases.iter().flat_map(|case| case.cells.values());
            let unsolved = cells.filter(|cell| cell.median().is_some() && cell.solved().is_none());
            let title = format!("{}{}", cases[0].file, series(&cases[0]).details());
            let chart = Chart {
                title: title.clone(),
                x: size_axis(low, high),
                y: Axis::new("seconds", Scale::Log),
                series: lines,
                levels: distinct(unsolved.map(|cell| cell.limit)).into_iter().map(level).collect(),
                ..Chart::default()
            };
            Some((format!("time {title}"), chart))
        }))
    }
}

fn distinct(limits: impl Iterator<Item = f64>) -> Vec<f64> {
    limits.sorted_by(f64::total_cmp).dedup().collect()
}

/// A time limit, as a dashed horizontal line.
fn level(limit: f64) -> Level {
    Level { label: format!("limit of {}", time(limit)), value: Some(limit), band: None }
}
