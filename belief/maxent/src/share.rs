//! The weight of a query among the worlds of one peak, to leading order in N.

use std::collections::BTreeMap;
use std::f64::consts::TAU;
use std::rc::Rc;

use itertools::Itertools;
use rustc_hash::FxHashMap;
use worlds_base::Wide;

use super::Attempt;
use super::census::{Census, unnamed};
use super::lattice::Compensation;
use super::names::{Places, Selection, Weights};
use super::number::{Machine, Number, Precision};
use super::peak::{Peak, Size};
use super::prop::{Atom, Prop};
use super::region::entails;

/// Coefficients of `N^degree`.
#[derive(Clone, Copy, Debug)]
pub struct Share {
    pub degree: i128,
    pub yes: Wide,
    pub no: Wide,
    /// The worlds in which the query turns on a borderline comparison.
    pub open: Wide,
}

impl Share {
    pub const NOTHING: Share =
        Share { degree: i128::MIN, yes: Wide::ZERO, no: Wide::ZERO, open: Wide::ZERO };

    pub fn add(&mut self, other: Share) {
        if other.degree > self.degree {
            *self = other;
        } else if other.degree == self.degree {
            (self.yes, self.no, self.open) =
                (self.yes + other.yes, self.no + other.no, self.open + other.open);
        }
    }

    pub fn halved(self) -> Share {
        let [yes, no, open] = [self.yes, self.no, self.open].map(|part| part * Wide::from(0.5));
        Share { yes, no, open, ..self }
    }

    /// The least and the greatest probability of the query.
    pub fn range(self) -> (f64, f64) {
        let total = self.yes + self.no + self.open;
        ((self.yes / total).to_f64(), ((self.yes + self.open) / total).to_f64())
    }
}

/// What is left of a query once the sizes of classes are known.
pub struct Case {
    /// Which of the census's populations this is.
    pub population: usize,
    /// The part of that population's worlds that it covers.
    pub fraction: f64,
    /// `None` if it turns on a borderline comparison.
    pub query: Option<Prop>,
}

/// A query made ready for one peak.
pub struct Reading {
    pub selection: Selection,
    pub census: Rc<Census>,
    /// The number of constants in each bounded class that are counted, and not drawn.
    pub bystanders: BTreeMap<Prop, u64>,
    pub cases: Vec<Case>,
    /// The query's rows over large classes, and their truth where it is plain or entailed.
    pub rows: BTreeMap<usize, Option<bool>>,
}

/// How far the setting and the precision can be relied on.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Trust {
    /// The setting is only the limit of those that matter, so a tie here means nothing.
    Limit,
    /// A tie may be a small difference.
    Rounded,
    /// A tie is exact.
    Exact,
}

/// `whole` keeps the factors that cancel unless there is another peak to compare with.
pub fn read(peak: &Peak, query: Prop, whole: bool, trust: Trust) -> Attempt<Reading> {
    let Peak { work, region, setting, .. } = peak;
    let props = &work.props;
    let query = props.substitute(query, |atom| region.scenario.decides(atom).map(Prop::from));
    let (mut known, mut rows) = (FxHashMap::default(), BTreeMap::new());
    let (mut bounded, mut varying) = (Vec::new(), Vec::new());
    for atom in props.atoms(query) {
        let classes = match atom {
            Atom::AtLeast(class, _) => vec![class],
            Atom::Row(row) => work.rows[row].classes().collect(),
            _ => continue,
        };
        let (before, mut is_large) = (bounded.len(), false);
        for class in classes {
            match peak.size(class)? {
                Size::Large(_) => is_large = true,
                Size::Bounded => bounded.push(class),
                Size::Empty => {}
            }
        }
        let value = match atom {
            Atom::Row(row)
                if is_large && (work.rows[row].is_linear() || bounded.len() == before) =>
            {
                bounded.truncate(before);
                let mut value = peak.test(row, |_| 0)?;
                for holds in [true, false] {
                    let may_follow =
                        value.is_none() && trust > Trust::Limit && work.rows[row].is_linear();
                    if may_follow && entails(work, &region.scenario, (row, holds), setting)? {
                        value = Some(holds);
                    }
                }
                rows.insert(row, value);
                value
            }
            _ if bounded.len() > before => {
                varying.push(atom);
                continue;
            }
            Atom::Row(row) => peak.test(row, |_| 0)?,
            _ => Some(is_large),
        };
        known.extend(value.map(|value| (atom, value)));
    }
    let selection = match whole {
        true => region.names.select_all(work, query),
        false => region.names.select(work, query, !bounded.is_empty()),
    };
    let census = match selection.is_confined && region.small != Prop::FALSE {
        true => region.census(work, &bounded.into_iter().sorted().dedup().collect_vec())?,
        false => Rc::new(Census::none()),
    };
    let mut bystanders = region.names.bystanders(work, query);
    bystanders.retain(|_, _| selection.is_confined);

    let query = props.substitute(query, |atom| known.get(&atom).copied().map(Prop::from));
    let is_borderline = |row: &usize| rows.get(row) == Some(&None);
    let row = |atom| if let Atom::Row(row) = atom { Some(row) } else { None };
    let borderline =
        props.atoms(query).into_iter().filter_map(row).filter(is_borderline).collect_vec();
    let is_tie = !borderline.is_empty() && trust == Trust::Exact;
    let tosses = if is_tie { peak.tosses(&borderline)? } else { None };
    let tosses = tosses.map_or(vec![None], |tosses| tosses.into_iter().map(Some).collect());
    let mut settled: FxHashMap<_, Option<Prop>> = FxHashMap::default();
    let mut cases = Vec::new();
    for (population, sizes) in census.populations.iter().enumerate() {
        let value = |&atom: &Atom| match atom {
            Atom::Row(row) => peak.test(row, |class| census.size(class, sizes)),
            Atom::AtLeast(class, least) => Ok(Some(census.size(class, sizes) >= least)),
            _ => Ok(None),
        };
        work.budget.spend(300 + (20 * sizes.len() * varying.len()) as u64)?;
        let values: Vec<Option<bool>> = varying.iter().map(value).try_collect()?;
        for &toss in &tosses {
            let value = |atom: Atom| match row(atom).filter(is_borderline) {
                Some(row) => toss.map(|toss| toss == (row == borderline[0])),
                None => values[varying.iter().position(|&other| other == atom)?],
            };
            let query = *settled.entry((values.clone(), toss)).or_insert_with(|| {
                let rest = props.substitute(query, |atom| value(atom).map(Prop::from));
                (!props.atoms(rest).into_iter().any(Atom::is_global)).then_some(rest)
            });
            cases.push(Case { population, fraction: 1.0 / tosses.len() as f64, query });
        }
    }
    // Such a row compares large classes too, and nothing shows that it does so alike on every path.
    for row in varying.into_iter().filter_map(row).filter(|&row| !work.rows[row].is_linear()) {
        rows.insert(row, None);
    }
    Ok(Reading { selection, census, bystanders, cases, rows })
}

const VANISHING: &str =
    "what is known of the constants has a probability that vanishes with the tolerances";
const REMAINDERS: &str = "the weight of a finite class may depend on the remainder of N";

/// The share of a query, or why this peak does not give it.
pub fn share(peak: &Peak, reading: &Reading, whole: bool) -> Attempt<Result<Share, &'static str>> {
    let Peak { work, region, setting, optimum, .. } = peak;
    let Reading { selection, census, bystanders, cases, .. } = reading;
    let large = region.populated(setting);
    if large != region.large {
        let degree = |cells| region.names.degree(work, *selection, cells);
        if !census.kinds.is_empty() || degree(large)? != degree(region.large)? {
            return Ok(Err(VANISHING));
        }
    }
    let places = Places { large, kinds: &census.kinds, classes: &region.system.classes };
    let weights = optimum.rounded_weights();
    let mut terms = FxHashMap::default();
    for query in cases.iter().map(|case| case.query).unique() {
        let circuit =
            region.names.circuit(work, *selection, query.unwrap_or(Prop::TRUE), places)?;
        terms.insert(query, circuit.terms(&Weights(&weights), optimum.total.wide()));
    }
    let masses: Vec<Wide> =
        census.kinds.iter().map(|&kind| peak.mass(kind).map(|m| m.wide())).try_collect()?;
    let is_alone = !whole && census.populations.len() == 1;
    let mut share = Share::NOTHING;
    for case in cases {
        let population = &census.populations[case.population];
        let places =
            |(&class, &count)| Wide::from(census.size(class, population) as f64).pow(count);
        let common = bystanders.iter().map(places).fold(Wide::from(case.fraction), |a, b| a * b);
        let degree = population.iter().sum::<i128>() - i128::from(bystanders.values().sum::<u64>());
        for term in &terms[&case.query] {
            work.budget.spend(50 + 100 * population.len() as u64)?;
            let Some(unnamed) = unnamed(population, &term.named) else { continue };
            let ways = (0..masses.len()).map(|kind| match is_alone {
                true => relative_ways(masses[kind], population[kind], unnamed[kind]),
                false => ways(masses[kind], unnamed[kind]),
            });
            let weight = ways.fold(term.value * common, |all, each| all * each);
            let mut part = Share { degree: degree + term.degree, ..Share::NOTHING };
            match (case.query, term.holds) {
                (None, _) => part.open = weight,
                (_, true) => part.yes = weight,
                (_, false) => part.no = weight,
            }
            share.add(part);
        }
    }

    let totals = census.populations.iter().map(|population| population.iter().sum::<i128>());
    let is_certain = share.open.is_zero() && (share.yes.is_zero() || share.no.is_zero());
    if (whole || !is_certain) && totals.clone().any(|total| total > 0) {
        if !is_alone && totals.clone().any(|total| total > MAX_WEIGHED) {
            return Ok(Err("a finite class is too large to be weighed precisely"));
        }
        match region.compensation(work, &optimum.tight)? {
            Compensation::Full => {}
            Compensation::Within if !whole && totals.clone().all_equal() => {}
            _ if !whole && region.rounds_alike(work, census, &optimum.tight)? => {}
            _ => return Ok(Err(REMAINDERS)),
        }
    }
    Ok(Ok(share))
}

/// The logarithm of the factorial of this still has eight digits after the point.
const MAX_WEIGHED: i128 = 10_000_000;

/// `mass^count / count!`
fn ways(mass: Wide, count: i128) -> Wide {
    let n = count.min(MAX_WEIGHED) as f64;
    let log_factorial = match count {
        ..100 => (1..=count).map(|k| k as f64).product::<f64>().ln(),
        _ => n * n.ln() - n + (TAU * n).ln() / 2.0 + 1.0 / (12.0 * n) - 1.0 / (360.0 * n.powi(3)),
    };
    mass.pow(n as u64) * Machine.exp(&-log_factorial)
}

/// `ways(mass, count) / ways(mass, whole)`
fn relative_ways(mass: Wide, whole: i128, count: i128) -> Wide {
    (count + 1..=whole).fold(Wide::ONE, |all, k| all * Wide::from(k as f64) / mass)
}
