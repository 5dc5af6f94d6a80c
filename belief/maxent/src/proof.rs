//! The proof that a belief is the same on every path of tolerances.
//!
//! Multipliers that were the same on the sampled paths are *settled*, and the rest are unknown. Cells
//! that agree in the unknown constraints have a fixed ratio, so a claim about a sum over cells holds
//! on every path if it holds within each pattern that can have the lowest rank. That is claimed of
//! the query, and of each settled constraint, which confirms its multiplier.

use std::cell::OnceCell;
use std::collections::BTreeMap;
use std::rc::Rc;

use dashu::base::Gcd;
use dashu::integer::{IBig, UBig};
use dashu::rational::RBig;
use itertools::Itertools;
use worlds_base::Wide;

use crate::concentration::SAME;
use crate::constants::{Algebra, Places};
use crate::context::Context;
use crate::finite::unnamed;
use crate::inequality::Term;
use crate::lattice::Compensation;
use crate::mode::Mode;
use crate::number::{MACHINE_BITS, Real};
use crate::optimum::Optimum;
use crate::pareto::{Fronts, ParetoFront, Pattern};
use crate::paths::equal_setting;
use crate::prop::Prop;
use crate::ranking::{Form, Rankings, at_most, bounded};
use crate::region::{Region, entails};
use crate::system::Setting;
use crate::weight::{ResidualQuery, Trust, read};
use crate::{Attempt, Halt, Obstacle, unsure};

pub enum Proof {
    Complete,
    /// The powers of the tolerances on a path that could not be ruled out.
    Suspect(Vec<usize>),
}

/// What a sum should be, as a share of the weight of its cells.
#[derive(Clone, Copy)]
enum Sign {
    Zero,
    NotPositive,
    Negative,
    Positive,
}

/// For each pattern, a signed sum of weights and the sum of their magnitudes.
type Sums = BTreeMap<Pattern, (Wide, Wide)>;

fn add(sums: &mut Sums, front: ParetoFront, coefficient: Wide) -> Attempt<()> {
    for (pattern, weight) in front.ok_or(Halt::Unsure(Obstacle::NotEveryPath))? {
        let sum = sums.entry(pattern).or_insert((Wide::ZERO, Wide::ZERO));
        *sum = (sum.0 + weight * coefficient, sum.1 + (weight * coefficient).abs());
    }
    Ok(())
}

/// Tries to show that a region gives a query `value` on every path. `settings` are samples.
pub fn prove(
    context: &Context,
    region: &Rc<Region>,
    (query, value): (Prop, f64),
    settings: &[Setting],
    power: usize,
) -> Attempt<Proof> {
    let optima = settings.iter().map(|setting| region.optimum(context, setting, MACHINE_BITS));
    if !region.regular || region.doubt.is_some() || !region.nonlinear.is_empty() {
        return unsure(Obstacle::NotEveryPath);
    }
    let optima: Option<Vec<Rc<Optimum>>> = optima.collect::<Attempt<_>>()?;
    let optima = optima.ok_or(Halt::Unsure(Obstacle::NotEveryPath))?;
    let mode = Mode::new(context, region.clone(), &settings[0], optima[0].clone());
    let residual = read(&mode, query, false, Trust::Rounded)?;
    let prover = Prover::new(context, region, &optima, power)?;
    let mut found = prover.settled_constraints(&optima[0])?;
    for (&row, &holds) in &residual.rows {
        found = if found.is_none() { prover.comparison(row, holds)? } else { found };
    }
    found = if found.is_none() { prover.belief(&mode, &residual, value)? } else { found };
    found.map_or(Ok(Proof::Complete), |values| prover.suspect(&values))
}

/// Each claim gives values for the unknowns under which it may fail, or `None` if it is proved.
struct Prover<'a> {
    context: &'a Context<'a>,
    region: &'a Region,
    /// The constraints whose multipliers are unknown, and those whose multipliers are settled.
    unknown: Vec<usize>,
    settled: Vec<usize>,
    /// The tolerances whose powers are unknowns. Any other serves one default, and may be taken as
    /// one unit, since a lower power only asks less of the multipliers.
    tolerances: Vec<usize>,
    classes: Vec<(Vec<(usize, i64)>, Wide)>,
    power: usize,
    rankings: OnceCell<Rankings>,
    growing: OnceCell<Vec<bool>>,
}

impl<'a> Prover<'a> {
    fn new(
        context: &'a Context,
        region: &'a Region,
        optima: &[Rc<Optimum>],
        power: usize,
    ) -> Attempt<Self> {
        let system = &region.system;
        let present = context.cells(region.large, &system.classes)?.present();
        let opposites = system.opposites(&system.all());
        let can_bind = |&index: &usize| {
            let mut terms = system[index].terms.iter().filter(|term| present[term.of]);
            terms.any(|term| {
                term.exact > RBig::ZERO || term.exact.is_zero() && term.slack < RBig::ZERO
            })
        };
        let net = |index: usize, optimum: &Optimum| {
            optimum.multipliers[index]
                - opposites[index].map_or(0.0, |other| optimum.multipliers[other])
        };
        let is_settled = |&index: &usize| {
            let terms = || system[index].terms.iter().filter(|term| present[term.of]);
            let agrees =
                |o: &Rc<Optimum>| o.sharp && (net(index, o) - net(index, &optima[0])).abs() < SAME;
            terms().any(|term| term.exact < RBig::ZERO)
                && terms().any(|term| term.exact > RBig::ZERO)
                && optima.iter().all(agrees)
        };
        let (settled, unknown): (Vec<usize>, Vec<usize>) =
            system.all().into_iter().filter(can_bind).partition(is_settled);
        let mut classes = vec![(Vec::new(), Wide::ONE); system.classes.len()];
        for &index in &settled {
            for term in &system[index].terms {
                let exponent = -optima[0].multipliers[index] * term.exact.to_f64().value();
                classes[term.of].1 = classes[term.of].1 * Wide::exp(&exponent, MACHINE_BITS);
            }
        }
        for (place, &index) in unknown.iter().enumerate() {
            for (class, entry) in system[index].integral() {
                let entry =
                    i32::try_from(entry).map_err(|_| Halt::Unsure(Obstacle::NotEveryPath))?;
                classes[class].0.push((place, entry.into()));
            }
        }
        let ordered = context.priorities.iter().flat_map(|&(strong, weak)| [strong, weak]);
        let own = |index: &usize| system[*index].tolerance;
        let is_plain =
            |index: &&usize| system[**index].is_default() && system[**index].is_loosened();
        let (plain, others): (Vec<&usize>, Vec<&usize>) = unknown.iter().partition(is_plain);
        let shared = plain.into_iter().filter_map(own).duplicates();
        let tolerances = shared.chain(others.into_iter().filter_map(own)).chain(ordered);
        let tolerances = tolerances.sorted().dedup().collect();
        let (rankings, growing) = (OnceCell::new(), OnceCell::new());
        Ok(Prover {
            context,
            region,
            unknown,
            settled,
            tolerances,
            classes,
            power,
            rankings,
            growing,
        })
    }

    /// For when only the lowest rank matters, and not the weight that has it.
    fn ranks(&self) -> Fronts<'_> {
        Fronts {
            classes: &self.classes,
            costly: vec![true; self.unknown.len()],
            budget: &self.context.budget,
        }
    }

    /// For when the weights matter: a pattern is dropped only for multipliers that must grow.
    fn weights(&self) -> Attempt<Fronts<'_>> {
        if self.growing.get().is_none() {
            let must_grow = |place| {
                let found = self.rankings()?.find(&vec![bounded(place)], &self.context.budget)?;
                Ok(found.is_none())
            };
            let growing = (0..self.unknown.len()).map(must_grow).collect::<Attempt<_>>()?;
            self.growing.get_or_init(|| growing);
        }
        Ok(Fronts { costly: self.growing.get().cloned().unwrap_or_default(), ..self.ranks() })
    }

    fn front(&self, fronts: &Fronts, class: Prop) -> Attempt<ParetoFront> {
        let cells = self.context.props.all([self.region.large, class]);
        let cells = self.context.cells(cells, &self.region.system.classes)?;
        self.context.budget.spend(cells.size() * (50 + self.unknown.len() as u64))?;
        let leaf = |marks: &[usize], scale| fronts.leaf(scale, marks.iter().copied());
        Ok(cells.evaluate(
            Some(Vec::new()),
            leaf,
            |a, b| fronts.times(&a, b),
            |a, b| fronts.plus(&a, b),
        ))
    }

    fn power_of(&self, tolerance: usize) -> usize {
        self.unknown.len()
            + self.tolerances.binary_search(&tolerance).unwrap_or(self.tolerances.len())
    }

    fn rankings(&self) -> Attempt<&Rankings> {
        if let Some(rankings) = self.rankings.get() {
            return Ok(rankings);
        }
        let system = &self.region.system;
        let mut rankings = Rankings::new(self.unknown.len(), self.tolerances.len());
        for &(strong, weak) in &self.context.priorities {
            rankings.require(self.power_of(strong), self.power, self.power_of(weak));
        }
        for &index in &self.unknown {
            let (mut above, mut below) = (Vec::new(), Vec::new());
            for term in &system[index].terms {
                let front = self.front(&self.ranks(), system.classes[term.of])?;
                for (mut form, _) in front.ok_or(Halt::Unsure(Obstacle::NotEveryPath))? {
                    form.resize(rankings.unknowns(), 0);
                    let mut is_above = term.exact > RBig::ZERO;
                    if let Some(tolerance) =
                        system[index].tolerance.filter(|_| term.exact.is_zero())
                    {
                        (form[self.power_of(tolerance)], is_above) = (1, term.slack < RBig::ZERO);
                    }
                    if is_above { above.push(form) } else { below.push(form) }
                }
            }
            self.context
                .budget
                .spend((40 * above.len() * below.len() * rankings.unknowns()) as u64)?;
            rankings.constrain(
                above,
                below,
                system[index].tolerance.is_none_or(|t| self.tolerances.contains(&t)),
            );
        }
        Ok(self.rankings.get_or_init(|| rankings))
    }

    /// That the sum of each pattern that can have the lowest rank has some sign.
    fn claim(&self, sums: &Sums, sign: Sign) -> Attempt<Option<Vec<IBig>>> {
        let is_fine = |&(sum, scale): &(Wide, Wide)| {
            let share = if scale.is_zero() { 0.0 } else { (sum / scale).to_f64() };
            match sign {
                Sign::Zero => share.abs() <= 10.0 * SAME,
                Sign::NotPositive => share <= 10.0 * SAME,
                Sign::Negative => share < -10.0 * SAME,
                Sign::Positive => share > 10.0 * SAME,
            }
        };
        if sums.values().all(is_fine) {
            return Ok(None);
        }
        let rankings = self.rankings()?;
        let form = |pattern: &Pattern| -> Form {
            pattern.iter().copied().pad_using(rankings.unknowns(), |_| 0).collect()
        };
        let bad =
            sums.iter().filter(|entry| !is_fine(entry.1)).map(|entry| form(entry.0)).collect_vec();
        self.context.budget.spend((20 * bad.len() * sums.len() * rankings.unknowns()) as u64)?;
        rankings.find(&at_most(&bad, &sums.keys().map(form).collect_vec()), &self.context.budget)
    }

    /// The terms of a row at τ = 0, by pattern.
    fn sums<T>(&self, terms: &[Term<T>], class: impl Fn(&T) -> Prop) -> Attempt<Sums> {
        let (fronts, mut sums) = (self.weights()?, Sums::new());
        for term in terms {
            add(&mut sums, self.front(&fronts, class(&term.of))?, Wide::from(&term.exact))?;
        }
        Ok(sums)
    }

    /// The settled multipliers are right. Those of classes that do not vanish are fixed by τ = 0.
    fn settled_constraints(&self, optimum: &Optimum) -> Attempt<Option<Vec<IBig>>> {
        let system = &self.region.system;
        let top = self.context.cells(self.region.top, &system.classes)?.present();
        for &index in &self.settled {
            if !system[index].terms.iter().any(|term| top[term.of] && !term.exact.is_zero()) {
                let sums = self.sums(&system[index].terms, |&class| system.classes[class])?;
                let sign =
                    if optimum.multipliers[index] > SAME { Sign::Zero } else { Sign::NotPositive };
                if let Some(values) = self.claim(&sums, sign)? {
                    return Ok(Some(values));
                }
            }
        }
        Ok(None)
    }

    /// A comparison in the query has the same truth on every path.
    fn comparison(&self, index: usize, holds: Option<bool>) -> Attempt<Option<Vec<IBig>>> {
        let (context, row) = (self.context, &self.context.inequalities[index]);
        let Some(holds) = holds.filter(|_| row.is_linear()) else {
            return unsure(Obstacle::NotEveryPath);
        };
        let alike = self.region.scenario.sharing(context, row.tolerance);
        if entails(context, &alike, (index, holds), &equal_setting(context))? {
            return Ok(None);
        }
        // Terms that only carry the tolerance can help a row to hold, but not to fail.
        let terms =
            row.terms.iter().filter(|term| !holds || !term.exact.is_zero()).cloned().collect_vec();
        self.claim(
            &self.sums(&terms, |of| of[0])?,
            if holds { Sign::Negative } else { Sign::Positive },
        )
    }

    /// What is left of the query has probability `value`.
    fn belief(
        &self,
        mode: &Mode,
        residual: &ResidualQuery,
        value: f64,
    ) -> Attempt<Option<Vec<IBig>>> {
        let ResidualQuery { selection, finite_cells, cases, .. } = residual;
        let Ok(Some(query)) = cases.iter().map(|case| case.query).all_equal_value() else {
            return unsure(Obstacle::NotEveryPath);
        };
        let certain = [0.0, 1.0].into_iter().find(|&end| value == end);
        let fronts = if certain.is_some() { self.ranks() } else { self.weights()? };
        let Region { large, system, constants: names, .. } = self.region;
        let places = Places { large: *large, kinds: &finite_cells.kinds, classes: &system.classes };
        let circuit = names.circuit(self.context, *selection, query, places)?;
        let terms = circuit.terms(&fronts, mode.optimum.total.wide());
        self.context.budget.spend((100 * terms.len() * finite_cells.populations.len()) as u64)?;
        let ways = terms.iter().cartesian_product(&finite_cells.populations).filter_map(
            |(term, population)| {
                Some((
                    term,
                    unnamed(population, &term.named)?,
                    term.degree + population.iter().sum::<i128>(),
                ))
            },
        );
        let leading = ways.max_set_by_key(|way| way.2);
        if leading.iter().all(|way| Some(f64::from(way.0.holds)) == certain) {
            return Ok(None);
        }
        // The elements without a name must be a common factor.
        let is_crowded = !residual.bystanders.is_empty() && finite_cells.populations.len() > 1;
        if is_crowded || !leading.iter().map(|way| &way.1).all_equal() {
            return unsure(Obstacle::NotEveryPath);
        }
        // On another path other constraints bind, and the multipliers must weigh bounded cells there too.
        let binding = [&self.unknown[..], &mode.optimum.tight].concat();
        let needed = if finite_cells.populations.len() == 1 {
            Compensation::Within
        } else {
            Compensation::Full
        };
        if !finite_cells.kinds.is_empty()
            && self.region.compensation(self.context, &binding)? < needed
        {
            return unsure(Obstacle::NotEveryPath);
        }
        let mut sums = Sums::new();
        for (term, ..) in &leading {
            add(&mut sums, term.value.clone(), (f64::from(term.holds) - value).into())?;
        }
        let found = self.claim(&sums, Sign::Zero)?;
        if found.is_some() && certain.is_none() && self.follows_from_statistic(&sums)? {
            return Ok(None);
        }
        Ok(found)
    }

    /// Whether `sums` is a multiple of an equality whose multiplier is unknown. The equality then
    /// makes its terms cancel across patterns.
    fn follows_from_statistic(&self, sums: &Sums) -> Attempt<bool> {
        let system = &self.region.system;
        let opposites = system.opposites(&self.unknown);
        for &index in self.unknown.iter().filter(|&&i| opposites[i].is_some_and(|other| other > i))
        {
            let equality = self.sums(&system[index].terms, |&class| system.classes[class])?;
            let ratios = equality.iter().filter(|entry| !entry.1.0.is_zero());
            let ratios = ratios.filter_map(|(pattern, sum)| Some(sums.get(pattern)?.0 / sum.0));
            for ratio in ratios.take(4) {
                let mut rest = sums.clone();
                for (pattern, &(sum, scale)) in &equality {
                    let less = |known: &(Wide, Wide)| {
                        (known.0 - sum * ratio, known.1 + (scale * ratio).abs())
                    };
                    // A pattern outside the evidence must not be able to lead.
                    rest.insert(
                        pattern.clone(),
                        sums.get(pattern).map_or((Wide::ONE, Wide::ONE), less),
                    );
                }
                if self.claim(&rest, Sign::Zero)?.is_none() {
                    return Ok(true);
                }
            }
        }
        Ok(false)
    }

    fn suspect(&self, values: &[IBig]) -> Attempt<Proof> {
        let (rankings, system) = (self.rankings()?, &self.region.system);
        let nonzero = values.iter().filter(|value| !value.is_zero());
        let divisor = nonzero.fold(UBig::ZERO, |all, value| all.gcd(value));
        let mut powers = vec![1; self.context.tolerances];
        for (place, &index) in self.unknown.iter().enumerate() {
            let Some(tolerance) = system[index].tolerance else { continue };
            let mut power = values[self.power_of(tolerance)].clone();
            if !self.tolerances.contains(&tolerance) {
                power += rankings.gap(place, values);
            }
            powers[tolerance] = usize::try_from(power / &divisor)
                .map_err(|_| Halt::Unsure(Obstacle::NotEveryPath))?;
        }
        Ok(Proof::Suspect(powers))
    }
}
