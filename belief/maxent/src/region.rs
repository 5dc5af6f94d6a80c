//! What a scenario leaves possible at large N: its large, bounded and empty cells, and its optimum.

use std::cell::{OnceCell, RefCell};
use std::rc::Rc;

use dashu::integer::UBig;
use itertools::Itertools;
use rustc_hash::FxHashMap;
use worlds_base::Wide;

use super::census::{Bound, Census, LARGEST};
use super::curved::{Climber, Summits};
use super::lattice::{self, Compensation};
use super::names::{Names, Places, Weights};
use super::newton::Solver;
use super::number::{Bits, MACHINE_BITS, Machine, Number};
use super::optimum::{Optimum, Outcome};
use super::prop::{Atom, Prop};
use super::scenario::Scenario;
use super::support::support;
use super::system::{Setting, System};
use super::work::Work;
use super::{Attempt, Halt, unsure};

/// The smallest tolerance that is ever written out as a fraction is 2 to minus this.
const MAX_EXACT_BITS: usize = 20_000;

pub struct Region {
    pub scenario: Scenario,
    pub system: System,
    /// The rows that are not linear. They are left out, and then checked at the optimum.
    pub sides: Vec<(usize, bool)>,
    /// See [`Support`](super::support::Support).
    pub large: Prop,
    pub top: Prop,
    pub regular: bool,
    /// The constraints on large cells that can only hold with equality.
    pub equalities: Vec<usize>,
    /// The cells that can have members, but only a bounded number.
    pub small: Prop,
    bounds: Vec<Bound>,
    pub names: Names,
    /// Why it is not known whether there are worlds. The entropy is still an upper bound.
    pub doubt: Option<&'static str>,
    period: OnceCell<UBig>,
    summits: OnceCell<Attempt<Summits>>,
    censuses: RefCell<FxHashMap<Vec<Prop>, Rc<Census>>>,
    outcomes: RefCell<FxHashMap<(Setting, usize), Outcome>>,
    exact: RefCell<FxHashMap<Setting, Option<Rc<Region>>>>,
}

impl Region {
    /// `None` if the scenario is proved to have no worlds: at `setting`, or at all small tolerances
    /// if that is zero.
    pub fn new(work: &Work, scenario: &Scenario, setting: &Setting) -> Attempt<Option<Region>> {
        let props = &work.props;
        let literals = scenario.rows.iter().map(|(&row, &holds)| (row, holds)).collect_vec();
        let (linear, sides): (Vec<_>, Vec<_>) =
            literals.iter().copied().partition(|l| work.rows[l.0].is_linear());
        if linear.iter().any(|l| setting.of(work.rows[l.0].tolerance).shift > MAX_EXACT_BITS) {
            return unsure("its tolerances are too far apart to be written out");
        }
        let system = System::new(&work.rows, &literals, setting);
        let outside = |wanted: fn(i128) -> bool| {
            let capped = scenario.sizes.iter().filter(|size| size.1.1.is_some_and(wanted));
            props.all(capped.map(|size| !*size.0))
        };
        let (inhabited, unbounded) = (outside(|most| most == 0), outside(|_| true));
        let Some(found) = support(work, &system, unbounded)? else { return Ok(None) };
        let (large, mut small) = (found.large, Prop::FALSE);
        if inhabited != unbounded {
            let allowed = support(work, &system, inhabited)?.map_or(large, |wider| wider.large);
            if work.meet(allowed, !large)? {
                small = props.all([allowed, !large]);
            }
        }

        let present = work.cells(large, &system.classes)?.present();
        let (equalities, finite): (Vec<usize>, Vec<usize>) =
            found.equalities.iter().partition(|&&index| system[index].touches(&present));
        let mut bounds = Vec::new();
        for (&class, &(least, most)) in &scenario.sizes {
            bounds.extend(
                most.filter(|&most| most > 0).map(|most| Bound { terms: vec![(class, 1)], most }),
            );
            if least > 0 && (most.is_some() || !work.meet(large, class)?) {
                bounds.push(Bound { terms: vec![(class, -1)], most: -least });
            }
        }
        let mut doubt = None;
        for &index in &finite {
            let term = |(class, entry): (usize, _)| {
                let entry = i128::try_from(entry).unwrap_or(LARGEST).clamp(-LARGEST, LARGEST);
                if entry.abs() == LARGEST && small != Prop::FALSE {
                    doubt = Some("a statistic of a finite class has too many digits");
                }
                (system.classes[class], entry)
            };
            let terms = system[index].integral().into_iter().map(term).collect();
            bounds.push(Bound { terms, most: -i128::from(system[index].strict) });
        }
        let is_strict = equalities.iter().any(|&index| system[index].strict);
        if small == Prop::FALSE && (is_strict || bounds.iter().any(|bound| bound.most < 0)) {
            return Ok(None);
        }
        let Some(names) = Names::new(work, scenario.evidence, large, small)? else {
            return Ok(None);
        };

        let first = found
            .optimum
            .map(|optimum| ((Setting::default(), MACHINE_BITS), Outcome::Solved(optimum)));
        let mut region = Region {
            scenario: scenario.clone(),
            system,
            sides,
            large,
            top: found.top,
            regular: found.regular,
            equalities,
            small,
            bounds,
            names,
            doubt,
            period: OnceCell::new(),
            summits: OnceCell::new(),
            censuses: RefCell::default(),
            outcomes: RefCell::new(first.into_iter().collect()),
            exact: RefCell::default(),
        };
        if small != Prop::FALSE && region.doubt.is_none() {
            match region.census(work, &[]) {
                Ok(census) if census.populations.is_empty() => return Ok(None),
                Ok(_) if region.compensation(work, &region.equalities)? != Compensation::Full => {
                    region.doubt = Some("an exact equality ties a finite class to large ones");
                }
                // The equalities bind the bounded cells as they bind the large ones.
                Ok(_) if is_strict => return Ok(None),
                Ok(_) => {}
                Err(Halt::Unsure(reason)) => region.doubt = Some(reason),
                Err(stop) => return Err(stop),
            }
        }
        Ok(Some(region))
    }

    /// The tolerances that occur.
    pub fn tolerances<'a>(&'a self, work: &'a Work) -> impl Iterator<Item = usize> {
        self.scenario.rows.keys().filter_map(|&row| work.rows[row].tolerance)
    }

    /// The region itself if its shape is the same on every path, else its shape at `setting`.
    pub fn at(self: &Rc<Self>, work: &Work, setting: &Setting) -> Attempt<Option<Rc<Region>>> {
        if self.regular || setting.is_zero() {
            return Ok(Some(self.clone()));
        }
        if !self.exact.borrow().contains_key(setting) {
            let region = Region::new(work, &self.scenario, setting)?.map(Rc::new);
            self.exact.borrow_mut().insert(setting.clone(), region);
        }
        Ok(self.exact.borrow()[setting].clone())
    }

    /// The cells with a positive share at `setting`.
    pub fn populated(&self, setting: &Setting) -> Prop {
        if setting.is_zero() { self.top } else { self.large }
    }

    /// There are worlds at all large multiples of this size, and at no other size.
    pub fn period(&self, work: &Work) -> Attempt<&UBig> {
        if self.equalities.is_empty() {
            return Ok(self.period.get_or_init(|| UBig::ONE));
        }
        if let Some(period) = self.period.get() {
            return Ok(period);
        }
        let cells = work.cells(self.large, &self.system.classes)?;
        let period = lattice::period(&self.system, &self.equalities, &cells, &work.budget)?;
        Ok(self.period.get_or_init(|| period))
    }

    pub fn compensation(&self, work: &Work, tight: &[usize]) -> Attempt<Compensation> {
        if self.small == Prop::FALSE || tight.is_empty() {
            return Ok(Compensation::Full);
        }
        let [large, small] =
            [self.large, self.small].map(|of| work.cells(of, &self.system.classes));
        lattice::compensation(&*large?, &*small?, &self.system.classes_of(tight), &work.budget)
    }

    /// Whether the populations of a census are all rounded alike by the `tight` constraints.
    pub fn rounds_alike(&self, work: &Work, census: &Census, tight: &[usize]) -> Attempt<bool> {
        let cells = |&of: &Prop| work.cells(of, &self.system.classes);
        let kinds: Vec<_> = census.kinds.iter().map(cells).try_collect()?;
        let (bounded, wanted) =
            ((&kinds[..], &census.populations[..]), self.system.classes_of(tight));
        lattice::compensates(&*cells(&self.large)?, bounded, &wanted, &work.budget)
    }

    /// The leading populations of the bounded cells, fine enough to give the sizes of `asked`.
    pub fn census(&self, work: &Work, asked: &[Prop]) -> Attempt<Rc<Census>> {
        if let Some(census) = self.censuses.borrow().get(asked) {
            return Ok(census.clone());
        }
        let named = self.names.bystanders(work, Prop::TRUE).into_iter();
        let inhabited = named.map(|(class, _)| Bound { terms: vec![(class, -1)], most: -1 });
        let bounds = self.bounds.iter().cloned().chain(inhabited).collect_vec();
        let mut census = Census::new(work, self.small, &bounds, asked)?;
        let places = Places { large: self.large, kinds: &census.kinds, classes: &[] };
        let confined = self.names.select(work, Prop::TRUE, true);
        let circuit = self.names.circuit(work, confined, Prop::TRUE, places)?;
        let terms = circuit.terms(&Weights(&[]), Wide::ONE);
        let placements = terms.into_iter().map(|term| (term.named, term.degree)).collect_vec();
        census.populate(work, &bounds, &placements)?;
        let census = Rc::new(census);
        self.censuses.borrow_mut().insert(asked.to_vec(), census.clone());
        Ok(census)
    }

    /// No setting gives the region a higher total weight, in the limit.
    pub fn ceiling(&self, work: &Work) -> Attempt<Option<Wide>> {
        let optimum = self.optimum(work, &Setting::default(), MACHINE_BITS)?;
        Ok(optimum.map(|optimum| optimum.total.wide()))
    }

    /// The solutions at τ = 0 that also satisfy the rows that are not linear.
    pub fn summits(&self, work: &Work) -> Attempt<Summits> {
        self.summits.get_or_init(|| Climber::new(work, self)?.highest()).clone()
    }

    /// The solution with so many bits, or `None` if it was not reached.
    pub fn optimum(
        &self,
        work: &Work,
        setting: &Setting,
        bits: usize,
    ) -> Attempt<Option<Rc<Optimum>>> {
        Ok(match self.outcome(work, setting, bits)? {
            Outcome::Solved(optimum) => Some(optimum),
            Outcome::Diverged(_) => None,
        })
    }

    fn outcome(&self, work: &Work, setting: &Setting, bits: usize) -> Attempt<Outcome> {
        let own =
            self.system.constraints.iter().filter(|constraint| constraint.tolerance.is_some());
        let own = own.map(|constraint| setting.of(constraint.tolerance)).collect_vec();
        let key = (Setting(if setting.is_zero() { Vec::new() } else { own }), bits);
        if let Some(outcome) = self.outcomes.borrow().get(&key) {
            return Ok(outcome.clone());
        }
        let cells = work.cells(self.populated(setting), &self.system.classes)?;
        let chosen = (&self.system, &self.system.all()[..]);
        let outcome = if bits == MACHINE_BITS {
            let zero = self.outcomes.borrow().get(&(Setting::default(), bits)).cloned();
            let solver = Solver::new(Machine, chosen, &cells, setting, &work.budget);
            solver.solve(zero.as_ref().map(Outcome::multipliers), 1000)?
        } else {
            let start = self.outcome(work, setting, MACHINE_BITS)?;
            let solver = Solver::new(Bits(bits), chosen, &cells, setting, &work.budget);
            solver.solve(Some(start.multipliers()), 1000 + bits)?
        };
        self.outcomes.borrow_mut().insert(key, outcome.clone());
        Ok(outcome)
    }
}

/// Whether a scenario has no world at `setting` in which `row` differs from `holds`.
pub fn entails(
    work: &Work,
    scenario: &Scenario,
    (row, holds): (usize, bool),
    setting: &Setting,
) -> Attempt<bool> {
    let mut scenario = scenario.clone();
    scenario.assume(Atom::Row(row), !holds);
    Ok(Region::new(work, &scenario, setting)?.is_none())
}
