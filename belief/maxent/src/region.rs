//! What a scenario leaves possible at large N: its large, bounded and empty cells, and its optimum.

use std::cell::{OnceCell, RefCell};
use std::rc::Rc;

use dashu::integer::UBig;
use itertools::Itertools;
use rustc_hash::FxHashMap;
use worlds_base::Wide;

use crate::constants::{Constants, Places, Weights};
use crate::context::Context;
use crate::finite::{Bound, FiniteCells, LARGEST};
use crate::lattice::{self, Compensation};
use crate::newton::Solver;
use crate::nonlinear::{LocalMaxima, LocalSearch};
use crate::number::{Long, MACHINE_BITS, Real};
use crate::optimum::{Optimum, Outcome};
use crate::prop::{Atom, Prop};
use crate::scenario::Scenario;
use crate::support::support;
use crate::system::{Setting, System};
use crate::{Attempt, Halt, Obstacle, unsure};

/// The smallest tolerance that is ever written out as a fraction is 2 to minus this.
const MAX_EXACT_BITS: usize = 20_000;

pub struct Region {
    pub scenario: Scenario,
    pub system: System,
    /// The rows that are not linear. They are left out, and then checked at the optimum.
    pub nonlinear: Vec<(usize, bool)>,
    /// See [`Support`](super::support::Support).
    pub large: Prop,
    pub top: Prop,
    pub regular: bool,
    /// The constraints on large cells that can only hold with equality.
    pub equalities: Vec<usize>,
    /// The cells that can have members, but only a bounded number.
    pub small: Prop,
    bounds: Vec<Bound>,
    pub constants: Constants,
    /// Why it is not known whether there are worlds. The entropy is still an upper bound.
    pub doubt: Option<Obstacle>,
    period: OnceCell<UBig>,
    local_maxima: OnceCell<Attempt<LocalMaxima>>,
    finite_cells: RefCell<FxHashMap<Vec<Prop>, Rc<FiniteCells>>>,
    outcomes: RefCell<FxHashMap<(Setting, usize), Outcome>>,
    exact: RefCell<FxHashMap<Setting, Option<Rc<Region>>>>,
}

impl Region {
    /// `None` if the scenario is proved to have no worlds: at `setting`, or at all small tolerances
    /// if that is zero.
    pub fn new(
        context: &Context,
        scenario: &Scenario,
        setting: &Setting,
    ) -> Attempt<Option<Region>> {
        let props = &context.props;
        let literals =
            scenario.inequalities.iter().map(|(&row, &holds)| (row, holds)).collect_vec();
        let (linear, nonlinear): (Vec<_>, Vec<_>) =
            literals.iter().copied().partition(|l| context.inequalities[l.0].is_linear());
        if linear
            .iter()
            .any(|l| setting.of(context.inequalities[l.0].tolerance).shift > MAX_EXACT_BITS)
        {
            return unsure(Obstacle::FarApart);
        }
        let system = System::new(&context.inequalities, &literals, setting);
        let outside = |wanted: fn(i128) -> bool| {
            let capped = scenario.sizes.iter().filter(|size| size.1.1.is_some_and(wanted));
            props.all(capped.map(|size| !*size.0))
        };
        let (inhabited, unbounded) = (outside(|most| most == 0), outside(|_| true));
        let Some(found) = support(context, &system, unbounded)? else { return Ok(None) };
        let (large, mut small) = (found.large, Prop::FALSE);
        if inhabited != unbounded {
            let allowed = support(context, &system, inhabited)?.map_or(large, |wider| wider.large);
            if context.meet(allowed, !large)? {
                small = props.all([allowed, !large]);
            }
        }

        let present = context.cells(large, &system.classes)?.present();
        let (equalities, finite): (Vec<usize>, Vec<usize>) =
            found.equalities.iter().partition(|&&index| system[index].touches(&present));
        let mut bounds = Vec::new();
        for (&class, &(least, most)) in &scenario.sizes {
            bounds.extend(
                most.filter(|&most| most > 0).map(|most| Bound { terms: vec![(class, 1)], most }),
            );
            if least > 0 && (most.is_some() || !context.meet(large, class)?) {
                bounds.push(Bound { terms: vec![(class, -1)], most: -least });
            }
        }
        let mut doubt = None;
        for &index in &finite {
            let term = |(class, entry): (usize, _)| {
                let entry = i128::try_from(entry).unwrap_or(LARGEST).clamp(-LARGEST, LARGEST);
                if entry.abs() == LARGEST && small != Prop::FALSE {
                    doubt = Some(Obstacle::GrowingFiniteClass);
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
        let Some(constants) = Constants::new(context, scenario.evidence, large, small)? else {
            return Ok(None);
        };

        let first = found
            .optimum
            .map(|optimum| ((Setting::default(), MACHINE_BITS), Outcome::Solved(optimum)));
        let mut region = Region {
            scenario: scenario.clone(),
            system,
            nonlinear,
            large,
            top: found.top,
            regular: found.regular,
            equalities,
            small,
            bounds,
            constants,
            doubt,
            period: OnceCell::new(),
            local_maxima: OnceCell::new(),
            finite_cells: RefCell::default(),
            outcomes: RefCell::new(first.into_iter().collect()),
            exact: RefCell::default(),
        };
        if small != Prop::FALSE && region.doubt.is_none() {
            match region.finite_cells(context, &[]) {
                Ok(finite_cells) if finite_cells.populations.is_empty() => return Ok(None),
                Ok(_)
                    if region.compensation(context, &region.equalities)? != Compensation::Full =>
                {
                    region.doubt = Some(Obstacle::FiniteEquality);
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

    /// Whether the region is a polytope with one shape on every path, and is known to have worlds.
    pub fn is_plain(&self) -> bool {
        self.regular && self.doubt.is_none() && self.nonlinear.is_empty()
    }

    /// The tolerances that occur.
    pub fn tolerances<'a>(&'a self, context: &'a Context) -> impl Iterator<Item = usize> {
        self.scenario.inequalities.keys().filter_map(|&row| context.inequalities[row].tolerance)
    }

    /// The region itself if its shape is the same on every path, else its shape at `setting`.
    pub fn at(
        self: &Rc<Self>,
        context: &Context,
        setting: &Setting,
    ) -> Attempt<Option<Rc<Region>>> {
        if self.regular || setting.is_zero() {
            return Ok(Some(self.clone()));
        }
        if !self.exact.borrow().contains_key(setting) {
            let region = Region::new(context, &self.scenario, setting)?.map(Rc::new);
            self.exact.borrow_mut().insert(setting.clone(), region);
        }
        Ok(self.exact.borrow()[setting].clone())
    }

    /// The cells with a positive share at `setting`.
    pub fn populated(&self, setting: &Setting) -> Prop {
        if setting.is_zero() { self.top } else { self.large }
    }

    /// There are worlds at all large multiples of this size, and at no other size.
    pub fn period(&self, context: &Context) -> Attempt<&UBig> {
        if self.equalities.is_empty() {
            return Ok(self.period.get_or_init(|| UBig::ONE));
        }
        if let Some(period) = self.period.get() {
            return Ok(period);
        }
        let cells = context.cells(self.large, &self.system.classes)?;
        let period = lattice::period(&self.system, &self.equalities, &cells, &context.budget)?;
        Ok(self.period.get_or_init(|| period))
    }

    pub fn compensation(&self, context: &Context, tight: &[usize]) -> Attempt<Compensation> {
        if self.small == Prop::FALSE || tight.is_empty() {
            return Ok(Compensation::Full);
        }
        let [large, small] =
            [self.large, self.small].map(|of| context.cells(of, &self.system.classes));
        lattice::compensation(&*large?, &*small?, &self.system.classes_of(tight), &context.budget)
    }

    /// Whether the populations of a census are all rounded alike by the `tight` constraints.
    pub fn rounds_alike(
        &self,
        context: &Context,
        finite_cells: &FiniteCells,
        tight: &[usize],
    ) -> Attempt<bool> {
        let cells = |&of: &Prop| context.cells(of, &self.system.classes);
        let kinds: Vec<_> = finite_cells.kinds.iter().map(cells).try_collect()?;
        let (bounded, wanted) =
            ((&kinds[..], &finite_cells.populations[..]), self.system.classes_of(tight));
        lattice::compensates(&*cells(&self.large)?, bounded, &wanted, &context.budget)
    }

    /// The leading populations of the bounded cells, fine enough to give the sizes of `asked`.
    pub fn finite_cells(&self, context: &Context, asked: &[Prop]) -> Attempt<Rc<FiniteCells>> {
        if let Some(finite_cells) = self.finite_cells.borrow().get(asked) {
            return Ok(finite_cells.clone());
        }
        let named = self.constants.bystanders(context, Prop::TRUE).into_iter();
        let inhabited = named.map(|(class, _)| Bound { terms: vec![(class, -1)], most: -1 });
        let bounds = self.bounds.iter().cloned().chain(inhabited).collect_vec();
        let mut finite_cells = FiniteCells::new(context, self.small, &bounds, asked)?;
        let places = Places { large: self.large, kinds: &finite_cells.kinds, classes: &[] };
        let confined = self.constants.select(context, Prop::TRUE, true);
        let circuit = self.constants.circuit(context, confined, Prop::TRUE, places)?;
        let terms = circuit.terms(&Weights(&[]), Wide::ONE);
        let placements = terms.into_iter().map(|term| (term.named, term.degree)).collect_vec();
        finite_cells.populate(context, &bounds, &placements)?;
        let finite_cells = Rc::new(finite_cells);
        self.finite_cells.borrow_mut().insert(asked.to_vec(), finite_cells.clone());
        Ok(finite_cells)
    }

    /// No setting gives the region a higher total weight, in the limit.
    pub fn upper_bound(&self, context: &Context) -> Attempt<Option<Wide>> {
        let optimum = self.optimum(context, &Setting::default(), MACHINE_BITS)?;
        Ok(optimum.map(|optimum| optimum.total.wide()))
    }

    /// The solutions at τ = 0 that also satisfy the rows that are not linear.
    pub fn local_maxima(&self, context: &Context) -> Attempt<LocalMaxima> {
        self.local_maxima.get_or_init(|| LocalSearch::new(context, self)?.highest()).clone()
    }

    /// The solution with so many bits, or `None` if it was not reached.
    pub fn optimum(
        &self,
        context: &Context,
        setting: &Setting,
        bits: usize,
    ) -> Attempt<Option<Rc<Optimum>>> {
        Ok(match self.outcome(context, setting, bits)? {
            Outcome::Solved(optimum) => Some(optimum),
            Outcome::Diverged(_) => None,
        })
    }

    fn outcome(&self, context: &Context, setting: &Setting, bits: usize) -> Attempt<Outcome> {
        let own =
            self.system.constraints.iter().filter(|constraint| constraint.tolerance.is_some());
        let own = own.map(|constraint| setting.of(constraint.tolerance)).collect_vec();
        let key = (Setting(if setting.is_zero() { Vec::new() } else { own }), bits);
        if let Some(outcome) = self.outcomes.borrow().get(&key) {
            return Ok(outcome.clone());
        }
        let cells = context.cells(self.populated(setting), &self.system.classes)?;
        let chosen = (&self.system, &self.system.all()[..]);
        let outcome = if bits == MACHINE_BITS {
            let zero = self.outcomes.borrow().get(&(Setting::default(), bits)).cloned();
            let solver = Solver::<Wide>::new(bits, chosen, &cells, setting, &context.budget);
            solver.solve(zero.as_ref().map(Outcome::multipliers), 1000)?
        } else {
            let start = self.outcome(context, setting, MACHINE_BITS)?;
            let solver = Solver::<Long>::new(bits, chosen, &cells, setting, &context.budget);
            solver.solve(Some(start.multipliers()), 1000 + bits)?
        };
        self.outcomes.borrow_mut().insert(key, outcome.clone());
        Ok(outcome)
    }
}

/// Whether a scenario has no world at `setting` in which `row` differs from `holds`.
pub fn entails(
    context: &Context,
    scenario: &Scenario,
    (row, holds): (usize, bool),
    setting: &Setting,
) -> Attempt<bool> {
    let mut scenario = scenario.clone();
    scenario.assume(Atom::Inequality(row), !holds);
    Ok(Region::new(context, &scenario, setting)?.is_none())
}
