//! The worlds of one region at one setting. They gather at its optimum, so a statement about the
//! sizes of large classes is true in nearly all of them or in nearly none, unless it is borderline.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::rc::Rc;

use dashu::rational::RBig;
use itertools::Itertools;
use rustc_hash::FxHashMap;
use worlds_base::linalg::Field;
use worlds_base::{Semiring, Wide};

use crate::Attempt;
use crate::context::Context;
use crate::inequality::Term;
use crate::lattice;
use crate::number::{Long, Real, operation_cost};
use crate::optimum::{Optimum, margin};
use crate::prop::Prop;
use crate::region::Region;
use crate::system::{Constraint, Setting, System};

#[derive(Clone)]
pub enum Size {
    /// This share of the domain. At the zero setting it may be 0.
    Large(Long),
    Bounded,
    Empty,
}

pub struct Mode<'a> {
    pub context: &'a Context<'a>,
    pub region: Rc<Region>,
    pub setting: &'a Setting,
    pub optimum: Rc<Optimum>,
    sizes: RefCell<FxHashMap<Prop, Size>>,
}

/// How the rows that were left out fare at the optimum.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Fit {
    /// They hold with room to spare, so they change nothing.
    Slack,
    /// They hold at τ = 0, so they leave the optimum in the limit where it is.
    Exact,
    Borderline,
    Violated,
}

/// The tight constraints and the share of cells that gives them each list of coefficients. Two peaks
/// with one profile have the same number of worlds, up to the constants and the bounded classes.
#[derive(PartialEq)]
pub enum Profile {
    Listed(Vec<(Option<usize>, bool)>, Histogram),
    Named(Prop, Vec<(usize, bool)>),
}

type Histogram = BTreeMap<Vec<(RBig, RBig)>, RBig>;

pub struct Cut {
    /// The constraints that hold the worlds to a slice of the peak, and how many are independent.
    pub binding: Vec<usize>,
    pub rank: usize,
    /// The number of different planes through the top of the peak that the worlds keep to one side of.
    pub halvings: usize,
}

const MAX_LISTED: usize = 256;

impl<'a> Mode<'a> {
    pub fn new(
        context: &'a Context,
        region: Rc<Region>,
        setting: &'a Setting,
        optimum: Rc<Optimum>,
    ) -> Self {
        Mode { context, region, setting, optimum, sizes: RefCell::default() }
    }

    fn precision(&self) -> usize {
        self.optimum.bits.max(64)
    }

    /// The weight of a set of cells, as a share of that of the large ones.
    pub fn mass(&self, cells: Prop) -> Attempt<Long> {
        let (cells, precision) =
            (self.context.cells(cells, &self.region.system.classes)?, self.precision());
        self.context.budget.spend(cells.size() * operation_cost(precision))?;
        Ok(cells.weigh(&self.optimum.weights, precision)[cells.root()].over(&self.optimum.total))
    }

    pub fn size(&self, class: Prop) -> Attempt<Size> {
        if let Some(size) = self.sizes.borrow().get(&class) {
            return Ok(size.clone());
        }
        let Mode { context, region, .. } = self;
        let size = if context.meet(region.large, class)? {
            Size::Large(self.mass(context.props.all([region.populated(self.setting), class]))?)
        } else if context.meet(region.small, class)? {
            Size::Bounded
        } else {
            Size::Empty
        };
        self.sizes.borrow_mut().insert(class, size.clone());
        Ok(size)
    }

    /// Whether a row holds in nearly all worlds or in nearly none, or `None` if it is borderline.
    pub fn test(&self, row: usize, bounded: impl Fn(Prop) -> i128) -> Attempt<Option<bool>> {
        let (row, precision) = (&self.context.inequalities[row], self.precision());
        self.context.budget.spend(10 * row.terms.len() as u64 * operation_cost(precision))?;
        // Each term is a power of N, times the shares of large classes, times a whole number.
        let mut terms = Vec::new();
        for term in &row.terms {
            let (mut degree, mut share, mut count) =
                (0, Long::from_wide(Wide::ONE, precision), RBig::ONE);
            for &class in &term.of {
                match self.size(class)? {
                    Size::Large(mass) => (degree, share) = (degree + 1, share.times(&mass)),
                    Size::Bounded => count *= RBig::from(bounded(class)),
                    Size::Empty => count = RBig::ZERO,
                }
            }
            if !count.is_zero() {
                terms.push((degree, share, &term.exact * &count, &term.slack * &count));
            }
        }
        let leading = terms.into_iter().max_set_by_key(|term| term.0);
        if leading.iter().all(|term| term.0 == 0) {
            return Ok(Some(
                leading.iter().fold(RBig::ZERO, |sum, term| sum + &term.2) <= RBig::ZERO,
            ));
        }
        if leading.iter().all(|term| term.2 <= RBig::ZERO && term.3 >= RBig::ZERO) {
            return Ok(Some(true));
        }
        let tau = self.setting.of(row.tolerance);
        let (mut sum, mut scale) = (Long::ZERO, Wide::ZERO);
        for (_, share, exact, slack) in leading {
            let value = share
                .times(&Term { of: (), exact, slack }.coefficient(&tau.real(precision), precision));
            (sum, scale) = (sum.plus(&value), scale + value.wide().abs());
        }
        Ok((sum.wide().abs() > scale * margin(self.optimum.bits)).then(|| sum < Long::ZERO))
    }

    pub fn nonlinear(&self) -> Attempt<Fit> {
        let mut worst = Fit::Slack;
        for &(index, holds) in &self.region.nonlinear {
            let row = &self.context.inequalities[index];
            let sizes: Vec<Size> = row.classes().map(|class| self.size(class)).try_collect()?;
            let is_plain = |size: &Size| matches!(size, Size::Large(mass) if *mass > Long::ZERO);
            let is_loosened = holds && row.tolerance.is_some() && self.setting.is_zero();
            worst = worst.max(match self.test(index, |_| 0)? {
                _ if sizes.iter().any(|size| matches!(size, Size::Bounded)) => Fit::Violated,
                Some(value) if value == holds => Fit::Slack,
                Some(_) => Fit::Violated,
                None if is_loosened
                    && self.region.small == Prop::FALSE
                    && sizes.iter().all(is_plain) =>
                {
                    Fit::Exact
                }
                None => Fit::Borderline,
            });
        }
        Ok(worst)
    }

    /// The tight constraints that make no difference to the optimum. Each cuts the peak in two.
    fn idle(&self) -> Vec<usize> {
        let idle = self.optimum.idle.iter().copied();
        idle.filter(|index| !self.region.equalities.contains(index)).collect()
    }

    /// How the tight constraints cut the peak, if the idle ones are independent of the others and,
    /// unless they are the same, of each other. Only an exact tie shows that a constraint is idle.
    pub fn cut(&self) -> Attempt<Option<Cut>> {
        let (tight, idle) = (&self.optimum.tight, self.idle());
        let binding = tight.iter().copied().filter(|index| !idle.contains(index)).collect_vec();
        let rank = self.rank(&[], &binding)?;
        let halvings =
            self.system(&[], &idle).constraints.iter().map(Constraint::integral).unique().count();
        let is_independent = idle.is_empty() || self.rank(&[], tight)? == rank + halvings;
        Ok(is_independent.then_some(Cut { binding, rank, halvings }))
    }

    /// Some rows, followed by some of the region's constraints.
    fn system(&self, rows: &[usize], constraints: &[usize]) -> System {
        let own = constraints.iter().map(|&index| &self.region.system[index]);
        let literals = rows.iter().map(|&row| (row, true)).chain(own.map(|c| (c.row, !c.strict)));
        System::new(&self.context.inequalities, &literals.collect_vec(), self.setting)
    }

    fn rank(&self, rows: &[usize], constraints: &[usize]) -> Attempt<usize> {
        let system = self.system(rows, constraints);
        let cells = self.context.cells(self.region.large, &system.classes)?;
        lattice::rank(&system, &system.all(), &cells, &self.context.budget)
    }

    /// The equally likely truth values of the first of `rows`, whose two sides are exactly equal at
    /// the optimum. They must be one row, or a row and its opposite, that fluctuates freely.
    pub fn tosses(&self, rows: &[usize]) -> Attempt<Option<Vec<bool>>> {
        let are_opposite = |system: System| system.opposites(&[0, 1])[0].is_some();
        if rows.len() > 2
            || rows.iter().any(|&row| !self.context.inequalities[row].is_linear())
            || rows.len() == 2 && !are_opposite(self.system(rows, &[]))
        {
            return Ok(None);
        }
        let Some(Cut { binding, rank, .. }) = self.cut()? else { return Ok(None) };
        let idle = self.idle();
        for (place, row) in rows.iter().enumerate() {
            if idle.iter().any(|&index| are_opposite(self.system(&[*row], &[index]))) {
                return Ok(Some(vec![place == 1]));
            }
        }
        Ok((idle.is_empty() && self.rank(rows, &binding)? > rank).then(|| vec![true, false]))
    }

    /// The profile of the constraints in `tight`.
    pub fn profile(&self, mut tight: Vec<usize>) -> Attempt<Profile> {
        let Mode { context, region, .. } = self;
        let system = &region.system;
        if self.setting.is_zero() && region.top != region.large {
            // What binds the cells that vanish is not seen here.
            tight = system.all();
        }
        let used = system.classes_of(&tight);
        let cells = context.cells(region.large, &system.classes)?;
        let Some(signatures) =
            cells.signatures(|class| used[class], MAX_LISTED).filter(|_| cells.inputs < 50)
        else {
            let rows = tight.iter().map(|&index| (system[index].row, system[index].strict));
            return Ok(Profile::Named(region.large, rows.collect()));
        };
        let histogram = |constraints: &[usize]| {
            let mut histogram = Histogram::new();
            for (classes, share) in &signatures {
                let value = |&index: &usize| {
                    let terms =
                        system[index].terms.iter().filter(|term| classes.contains(&term.of));
                    terms.fold((RBig::ZERO, RBig::ZERO), |sum, t| {
                        (sum.0 + &t.exact, sum.1 + &t.slack)
                    })
                };
                *histogram.entry(constraints.iter().map(value).collect()).or_default() +=
                    share.to_rational();
            }
            histogram
        };
        let kind = |index: usize| (system[index].tolerance, system[index].strict);
        tight.sort_by_cached_key(|&index| (kind(index), histogram(&[index])));
        Ok(Profile::Listed(tight.iter().map(|&index| kind(index)).collect(), histogram(&tight)))
    }
}
