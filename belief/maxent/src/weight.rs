//! The weight of a query among the worlds of one peak, to leading order in N.

use std::collections::BTreeMap;
use std::f64::consts::TAU;
use std::rc::Rc;

use itertools::Itertools;
use rustc_hash::FxHashMap;
use worlds_base::Wide;

use crate::constants::{Places, Selection, Weights};
use crate::finite::{FiniteCells, unnamed};
use crate::lattice::Compensation;
use crate::mode::{Mode, Size};
use crate::number::{MACHINE_BITS, Real};
use crate::prop::{Atom, Prop};
use crate::region::entails;
use crate::{Attempt, Obstacle};

/// Coefficients of `N^degree`.
#[derive(Clone, Copy, Debug)]
pub struct QueryWeight {
    pub degree: i128,
    pub yes: Wide,
    pub no: Wide,
    /// The worlds in which the query turns on a borderline comparison.
    pub open: Wide,
}

impl QueryWeight {
    pub const NOTHING: QueryWeight =
        QueryWeight { degree: i128::MIN, yes: Wide::ZERO, no: Wide::ZERO, open: Wide::ZERO };

    pub fn add(&mut self, other: QueryWeight) {
        if other.degree > self.degree {
            *self = other;
        } else if other.degree == self.degree {
            (self.yes, self.no, self.open) =
                (self.yes + other.yes, self.no + other.no, self.open + other.open);
        }
    }

    pub fn halved(self) -> QueryWeight {
        let [yes, no, open] = [self.yes, self.no, self.open].map(|part| part * Wide::from(0.5));
        QueryWeight { yes, no, open, ..self }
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
pub struct ResidualQuery {
    pub selection: Selection,
    pub finite_cells: Rc<FiniteCells>,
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
pub fn read(mode: &Mode, query: Prop, whole: bool, trust: Trust) -> Attempt<ResidualQuery> {
    let Mode { context, region, setting, .. } = mode;
    let props = &context.props;
    let query = props.substitute(query, |atom| region.scenario.decides(atom).map(Prop::from));
    let (mut known, mut rows) = (FxHashMap::default(), BTreeMap::new());
    let (mut bounded, mut varying) = (Vec::new(), Vec::new());
    for atom in props.atoms(query) {
        let classes = match atom {
            Atom::AtLeast(class, _) => vec![class],
            Atom::Inequality(row) => context.inequalities[row].classes().collect(),
            _ => continue,
        };
        let (before, mut is_large) = (bounded.len(), false);
        for class in classes {
            match mode.size(class)? {
                Size::Large(_) => is_large = true,
                Size::Bounded => bounded.push(class),
                Size::Empty => {}
            }
        }
        let value = match atom {
            Atom::Inequality(row)
                if is_large
                    && (context.inequalities[row].is_linear() || bounded.len() == before) =>
            {
                bounded.truncate(before);
                let mut value = mode.test(row, |_| 0)?;
                for holds in [true, false] {
                    let may_follow = value.is_none()
                        && trust > Trust::Limit
                        && context.inequalities[row].is_linear();
                    if may_follow && entails(context, &region.scenario, (row, holds), setting)? {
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
            Atom::Inequality(row) => mode.test(row, |_| 0)?,
            _ => Some(is_large),
        };
        known.extend(value.map(|value| (atom, value)));
    }
    let selection = match whole {
        true => region.constants.select_all(context, query),
        false => region.constants.select(context, query, !bounded.is_empty()),
    };
    let finite_cells = match selection.is_confined && region.small != Prop::FALSE {
        true => {
            region.finite_cells(context, &bounded.into_iter().sorted().dedup().collect_vec())?
        }
        false => Rc::new(FiniteCells::none()),
    };
    let mut bystanders = region.constants.bystanders(context, query);
    bystanders.retain(|_, _| selection.is_confined);

    let query = props.substitute(query, |atom| known.get(&atom).copied().map(Prop::from));
    let is_borderline = |row: &usize| rows.get(row) == Some(&None);
    let row = |atom| if let Atom::Inequality(row) = atom { Some(row) } else { None };
    let borderline =
        props.atoms(query).into_iter().filter_map(row).filter(is_borderline).collect_vec();
    let is_tie = !borderline.is_empty() && trust == Trust::Exact;
    let tosses = if is_tie { mode.tosses(&borderline)? } else { None };
    let tosses = tosses.map_or(vec![None], |tosses| tosses.into_iter().map(Some).collect());
    let mut settled: FxHashMap<_, Option<Prop>> = FxHashMap::default();
    let mut cases = Vec::new();
    for (population, sizes) in finite_cells.populations.iter().enumerate() {
        let value = |&atom: &Atom| match atom {
            Atom::Inequality(row) => mode.test(row, |class| finite_cells.size(class, sizes)),
            Atom::AtLeast(class, least) => Ok(Some(finite_cells.size(class, sizes) >= least)),
            _ => Ok(None),
        };
        context.budget.spend(300 + (20 * sizes.len() * varying.len()) as u64)?;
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
    for row in
        varying.into_iter().filter_map(row).filter(|&row| !context.inequalities[row].is_linear())
    {
        rows.insert(row, None);
    }
    Ok(ResidualQuery { selection, finite_cells, bystanders, cases, rows })
}

/// The share of a query, or why this peak does not give it.
pub fn share(
    mode: &Mode,
    residual: &ResidualQuery,
    whole: bool,
) -> Attempt<Result<QueryWeight, Obstacle>> {
    let Mode { context, region, setting, optimum, .. } = mode;
    let ResidualQuery { selection, finite_cells, bystanders, cases, .. } = residual;
    let large = region.populated(setting);
    if large != region.large {
        let degree = |cells| region.constants.degree(context, *selection, cells);
        if !finite_cells.kinds.is_empty() || degree(large)? != degree(region.large)? {
            return Ok(Err(Obstacle::Vanishing));
        }
    }
    let places = Places { large, kinds: &finite_cells.kinds, classes: &region.system.classes };
    let weights = optimum.rounded_weights();
    let mut terms = FxHashMap::default();
    for query in cases.iter().map(|case| case.query).unique() {
        let circuit =
            region.constants.circuit(context, *selection, query.unwrap_or(Prop::TRUE), places)?;
        terms.insert(query, circuit.terms(&Weights(&weights), optimum.total.wide()));
    }
    let masses: Vec<Wide> =
        finite_cells.kinds.iter().map(|&kind| mode.mass(kind).map(|m| m.wide())).try_collect()?;
    let is_alone = !whole && finite_cells.populations.len() == 1;
    let mut share = QueryWeight::NOTHING;
    for case in cases {
        let population = &finite_cells.populations[case.population];
        let places =
            |(&class, &count)| Wide::from(finite_cells.size(class, population) as f64).pow(count);
        let common = bystanders.iter().map(places).fold(Wide::from(case.fraction), |a, b| a * b);
        let degree = population.iter().sum::<i128>() - i128::from(bystanders.values().sum::<u64>());
        for term in &terms[&case.query] {
            context.budget.spend(50 + 100 * population.len() as u64)?;
            let Some(unnamed) = unnamed(population, &term.named) else { continue };
            let ways = (0..masses.len()).map(|kind| match is_alone {
                true => relative_ways(masses[kind], population[kind], unnamed[kind]),
                false => ways(masses[kind], unnamed[kind]),
            });
            let weight = ways.fold(term.value * common, |all, each| all * each);
            let mut part = QueryWeight { degree: degree + term.degree, ..QueryWeight::NOTHING };
            match (case.query, term.holds) {
                (None, _) => part.open = weight,
                (_, true) => part.yes = weight,
                (_, false) => part.no = weight,
            }
            share.add(part);
        }
    }

    let totals = finite_cells.populations.iter().map(|population| population.iter().sum::<i128>());
    let is_certain = share.open.is_zero() && (share.yes.is_zero() || share.no.is_zero());
    if (whole || !is_certain) && totals.clone().any(|total| total > 0) {
        if !is_alone && totals.clone().any(|total| total > MAX_WEIGHED) {
            return Ok(Err(Obstacle::HugeFiniteClass));
        }
        match region.compensation(context, &optimum.tight)? {
            Compensation::Full => {}
            Compensation::Within if !whole && totals.clone().all_equal() => {}
            _ if !whole && region.rounds_alike(context, finite_cells, &optimum.tight)? => {}
            _ => return Ok(Err(Obstacle::Rounding)),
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
    mass.pow(n as u64) * Wide::exp(&-log_factorial, MACHINE_BITS)
}

/// `ways(mass, count) / ways(mass, whole)`
fn relative_ways(mass: Wide, whole: i128, count: i128) -> Wide {
    (count + 1..=whole).fold(Wide::ONE, |all, k| all * Wide::from(k as f64) / mass)
}
