//! The tables that set tools against each other.

use itertools::Itertools;

use super::compare::{Pair, Side, geometric_mean};
use super::results::Results;
use super::tables::{Table, figure, or_dash, time};

impl<'a> Results<'a> {
    fn families(&self) -> Vec<&str> {
        self.cases.iter().map(|case| case.family).unique().collect()
    }

    /// For each of our sides, its ratios overall, and then the same by family.
    pub fn speedups(&'a self) -> (Table, Vec<Table>) {
        let (ours, peers) = self.opponents();
        let mut note = "The geometric mean of the peer's time over the counter's, so above 1 the counter is faster. \
            An instance that was not solved counts at its time limit; one on which the peer ended in \
            an error is left out. A tool with variants is taken at its best on each instance."
            .to_owned();
        if let Some(enough) = self.cases.iter().find_map(|case| case.stop_after) {
            let enough = time(enough);
            note += &format!(
                " Each series is taken at the first size where the peer needs more than {enough}."
            );
        }
        let ratio = |pairs: &[&Pair]| geometric_mean(pairs.iter().map(|pair| pair.ratio()));
        let times = |ratio: f64| format!("{}×", figure(ratio));
        let (mut overall, mut by_family) = (Vec::new(), Vec::new());
        for side in &ours {
            let pairs = peers.iter().map(|peer| self.pairs(side, peer)).collect_vec();
            for (peer, pairs) in peers.iter().zip(&pairs).filter(|(_, pairs)| !pairs.is_empty()) {
                let pairs = pairs.iter().collect_vec();
                let number = |test: fn(&Pair) -> bool| {
                    pairs.iter().filter(|pair| test(pair)).count().to_string()
                };
                let worst = pairs.iter().map(|pair| pair.ratio()).reduce(f64::min);
                overall.push(vec![
                    side.name.clone(),
                    peer.name.clone(),
                    or_dash(ratio(&pairs).map(times)),
                    or_dash(worst.map(times)),
                    pairs.len().to_string(),
                    number(|pair| pair.ratio() > 1.0),
                    number(|pair| pair.ratio() < 1.0),
                    format!(
                        "{} / {}",
                        number(|pair| !pair.ours.solved),
                        number(|pair| !pair.theirs.solved)
                    ),
                ]);
            }
            let grouped =
                pairs.iter().map(|pairs| pairs.iter().into_group_map_by(|pair| pair.case.family));
            let grouped = grouped.collect_vec();
            let cell = |pairs: &Vec<&Pair>| {
                let size = match pairs[..] {
                    [pair] => pair.case.instance.n.map(|n| format!("\nN = {n}")),
                    _ => None,
                };
                Some(times(ratio(pairs)?) + &size.unwrap_or_default())
            };
            let row = |family: &str| {
                let cells =
                    grouped.iter().map(|groups| groups.get(family).and_then(cell)).collect_vec();
                let compared = cells.iter().any(Option::is_some);
                compared.then(|| {
                    [family.to_owned()].into_iter().chain(cells.into_iter().map(or_dash)).collect()
                })
            };
            let columns = ["family"].into_iter().chain(peers.iter().map(|peer| peer.name.as_str()));
            let rows = self.families().into_iter().filter_map(row);
            let note = "The geometric mean of each peer's time over this counter's, as above.";
            by_family.push(Table::new(
                format!("Speed-up of {} by family", side.name),
                note,
                1,
                columns,
                rows,
            ));
        }
        by_family.retain(|table| table.rows.len() > 1);
        let columns = [
            "counter",
            "peer",
            "speed-up",
            "worst",
            "instances",
            "faster",
            "slower",
            "unsolved (counter / peer)",
        ];
        (Table::new("Speed-up", &note, 2, columns, overall.into_iter()), by_family)
    }

    pub fn solved_by_family(&self) -> Table {
        let sides = self.sides();
        let groups = self.cases.iter().into_group_map_by(|case| case.family);
        let row = |family: &str| {
            let cell = |side: &Side| {
                let scores =
                    groups[family].iter().filter_map(|case| side.score(case)).collect_vec();
                let solved = scores.iter().filter(|score| score.solved).count();
                let mean = geometric_mean(scores.iter().map(|score| score.seconds))?;
                Some(format!("{solved} of {}\n{}", scores.len(), time(mean)))
            };
            [family.to_owned()].into_iter().chain(sides.iter().map(cell).map(or_dash)).collect()
        };
        let columns = ["family"].into_iter().chain(sides.iter().map(|side| side.name.as_str()));
        let note = "Instances solved, and the geometric mean of the times with each unsolved one at its limit.";
        let rows = self.families().into_iter().filter(|_| groups.len() > 1).map(row);
        Table::new("Solved by family", note, 1, columns, rows)
    }
}
