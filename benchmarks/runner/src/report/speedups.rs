//! The tables that compare tools with each other.

use itertools::Itertools;

use super::compare::{Pair, Reached, Side, geometric_mean};
use super::results::Results;
use super::tables::{Table, figure, or_dash, time};

const NOTE: &str = "The geometric mean of the peer's time over the counter's, so above 1 the counter \
    is faster. It is over the instances that both ran and at least one solved, leaving out the \
    peer's errors. An unsolved instance counts at its time limit, which makes the ratio a bound: ≥ \
    if the peer left some unsolved, ≤ if the counter did, and ~ (no bound at all) if both did. A \
    tool with variants is taken at its best on each instance.";

/// A ratio, marked by the directions in which the true one may differ.
fn marked(ratio: f64, may_be_higher: bool, may_be_lower: bool) -> String {
    let mark = match (may_be_higher, may_be_lower) {
        (false, false) => "",
        (true, false) => "≥ ",
        (false, true) => "≤ ",
        (true, true) => "~ ",
    };
    format!("{mark}{}×", figure(ratio))
}

fn mean(pairs: &[&Pair]) -> Option<String> {
    let mean = geometric_mean(pairs.iter().filter_map(|pair| pair.ratio()))?;
    let only_ours = pairs.iter().any(|pair| pair.ours.is_solved() && !pair.theirs.is_solved());
    let only_theirs = pairs.iter().any(|pair| pair.theirs.is_solved() && !pair.ours.is_solved());
    Some(marked(mean, only_ours, only_theirs))
}

fn worst(pairs: &[&Pair]) -> Option<String> {
    let ratios = || pairs.iter().filter_map(|pair| Some((pair.ratio()?, pair)));
    let (ratio, pair) = ratios().min_by(|a, b| a.0.total_cmp(&b.0))?;
    Some(marked(ratio, !pair.theirs.is_solved(), ratios().any(|(_, pair)| !pair.ours.is_solved())))
}

fn overall(side: &Side, peer: &Side, pairs: &[Pair]) -> Vec<String> {
    let such = |test: fn(&Pair) -> bool| pairs.iter().filter(|pair| test(pair)).collect_vec();
    let known = such(|pair| pair.ratio().is_some());
    let measured = such(|pair| pair.ours.is_solved() && pair.theirs.is_solved());
    let unsolved = [such(|pair| !pair.ours.is_solved()), such(|pair| !pair.theirs.is_solved())];
    vec![
        side.name.clone(),
        peer.name.clone(),
        or_dash(mean(&known)),
        or_dash(worst(&known)),
        known.len().to_string(),
        such(|pair| pair.ratio().is_some_and(|ratio| ratio > 1.0)).len().to_string(),
        such(|pair| pair.ratio().is_some_and(|ratio| ratio < 1.0)).len().to_string(),
        unsolved.iter().map(Vec::len).join(" / "),
        or_dash(mean(&measured).map(|mean| format!("{mean} on {}", measured.len()))),
    ]
}

/// The mean for one family, with our engines, and with the size if only one was compared.
fn of_family(pairs: &[&Pair]) -> Option<String> {
    let size = pairs.iter().exactly_one().ok().and_then(|pair| pair.case.instance.n);
    let engines = pairs.iter().filter_map(|pair| pair.ours.engine).unique().map(str::to_owned);
    let details = size.map(|n| format!("N = {n}")).into_iter().chain(engines).join(", ");
    Some(format!("{}\n{details}", mean(pairs)?).trim_end().to_owned())
}

impl<'a> Results<'a> {
    fn families(&self) -> Vec<&str> {
        self.cases.iter().map(|case| case.family).unique().collect()
    }

    /// For each of our sides, its ratios overall, and then the same by family.
    pub fn speedups(&'a self) -> (Table, Vec<Table>) {
        let (ours, peers) = self.opponents();
        let (mut rows, mut by_family) = (Vec::new(), Vec::new());
        for side in &ours {
            let pairs = peers.iter().map(|peer| self.pairs(side, peer)).collect_vec();
            let compared = peers.iter().zip(&pairs).filter(|(_, pairs)| !pairs.is_empty());
            rows.extend(compared.map(|(peer, pairs)| overall(side, peer, pairs)));

            let family_of = |pair: &&Pair<'a>| pair.case.family;
            let grouped = pairs.iter().map(|all| all.iter().into_group_map_by(family_of));
            let grouped = grouped.collect_vec();
            let row = |family: &str| {
                let cells = grouped.iter().map(|of| of_family(of.get(family)?)).collect_vec();
                let is_compared = cells.iter().any(Option::is_some);
                let cells = [family.to_owned()].into_iter().chain(cells.into_iter().map(or_dash));
                is_compared.then(|| cells.collect())
            };
            let title = format!("Speed-up of {} by family", side.name);
            let note = "The geometric mean of each peer's time over this counter's, as above.";
            let columns = ["family"].into_iter().chain(peers.iter().map(|peer| peer.name.as_str()));
            let rows = self.families().into_iter().filter_map(row);
            by_family.push(Table::new(title, note, 1, columns, rows));
        }
        by_family.retain(|table| table.rows.len() > 1);
        let cutoff = self.cases.iter().find_map(|case| case.stop_after).map(|enough| {
            let enough = time(enough);
            format!(
                " Each series is taken at the first size where either needs more than {enough}."
            )
        });
        let note = NOTE.to_owned() + &cutoff.unwrap_or_default();
        let columns = [
            "counter",
            "peer",
            "speed-up",
            "worst",
            "instances",
            "faster",
            "slower",
            "unsolved (counter / peer)",
            "where both solved",
        ];
        (Table::new("Speed-up", &note, 2, columns, rows.into_iter()), by_family)
    }

    /// The speed-up of each counter over each other, for those that have an instance in common.
    pub fn all_speedups(&'a self) -> Table {
        let counters = self.counters();
        let cell = |row: &Side, column: &Side| {
            let pairs = (row.name != column.name).then(|| self.pairs(row, column))?;
            // Leaving out the errors of both makes each cell the inverse of its mirror image.
            let pairs = pairs.iter().filter(|pair| pair.ours.reached < Reached::Error);
            let known = pairs.filter(|pair| pair.ratio().is_some()).collect_vec();
            Some(format!("{}\non {}", mean(&known)?, known.len()))
        };
        let cells = |row| counters.iter().map(|column| cell(row, column)).collect_vec();
        let cells = counters.iter().map(cells).collect_vec();
        let compared = cells.iter().positions(|row| row.iter().any(Option::is_some)).collect_vec();
        let name = |&index: &usize| counters[index].name.clone();
        let row = |row: &usize| {
            let cells = compared.iter().map(|&column| or_dash(cells[*row][column].clone()));
            [name(row)].into_iter().chain(cells).collect()
        };
        let note = "The geometric mean of the column's time over the row's, so above 1 the row is faster. \
            It is over the instances that both ran without an error and at least one solved. An \
            unsolved instance counts at its time limit: ≥ and ≤ mark a bound, and ~ no bound at all.";
        let columns = ["counter".to_owned()].into_iter().chain(compared.iter().map(name));
        Table::new("Speed-up between any two counters", note, 1, columns, compared.iter().map(row))
    }

    pub fn solved_by_family(&self) -> Table {
        let sides = self.sides();
        let groups = self.cases.iter().into_group_map_by(|case| case.family);
        let row = |family: &str| {
            let cell = |side: &Side| {
                let scores =
                    groups[family].iter().filter_map(|case| side.score(case)).collect_vec();
                let solved = scores.iter().filter(|score| score.is_solved()).count();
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
