//! The worlds near one peak of the entropy, which are nearly all the worlds of its case.

use itertools::Itertools;
use worlds_language::Tolerance;

use crate::halt::{Attempt, Obstacle, ensure};
use crate::model::{Model, TableEntry};
use crate::optimum::{Peak, Reading, Search, Sensitivity};
use crate::tuning::{BORDERLINE, LEAST_LINKED_ENTROPY, MIRRORED};

/// A quantity in each [`Reading`].
pub type Readings<T = f64> = [T; 3];

/// Whether a typical large world has some kind of element or tuple.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Presence {
    /// It has none: each would cost a factor that is exponential in N.
    Absent,
    /// Their share tends to 0, but there may be a few.
    Doubtful,
    /// They have a positive share.
    Firm,
}

/// A setting that a tuple of some cells can have.
pub struct Possibility {
    pub entry: TableEntry,
    /// Its probability or, for an edge, N times that.
    pub chance: Readings,
    pub is_edge: bool,
    pub presence: Presence,
}

/// A block model at one peak.
#[derive(Clone, Copy)]
pub struct Typical<'a> {
    pub search: &'a Search,
    pub peak: &'a Peak,
    pub sensitivity: Sensitivity,
}

impl<'a> Typical<'a> {
    pub fn model(self) -> &'a Model {
        &self.search.model
    }

    /// The value of an unknown. The first unknowns are the shares of the cells.
    pub fn unknown(self, number: usize) -> Readings {
        Reading::ALL.map(|reading| self.peak[reading].unknowns[number])
    }

    pub fn presence(self, unknown: usize) -> Presence {
        let ([coarse, sharp, _], model) = (self.unknown(unknown), self.model());
        match sharp {
            // In a sparse or a linked model, something may vanish for costing only a power of N.
            0.0 if !model.is_sparse() && !model.is_linked() && !self.sensitivity.is_degenerate => {
                Presence::Absent
            }
            _ if sharp > coarse / 2.0 => Presence::Firm,
            _ => Presence::Doubtful,
        }
    }

    /// Whether each kind of element and of tuple is either common or exponentially rare.
    pub fn is_clear_cut(self) -> bool {
        let model = self.model();
        let is_clear = |unknown| self.presence(unknown) != Presence::Doubtful;
        !model.is_sparse() && !model.is_linked() && (0..model.unknowns).all(is_clear)
    }

    /// The cells whose share is not 0.
    pub fn cells(self) -> impl Iterator<Item = usize> + Clone {
        let shares = &self.peak[Reading::Sharp].unknowns[..self.model().cells.len()];
        shares.iter().positions(|&share| share > 0.0)
    }

    /// The settings of a group for a tuple of these cells.
    pub fn possibilities(
        self,
        group: usize,
        cells: &[usize],
    ) -> impl Iterator<Item = Possibility> + use<'a> {
        let (kind, entries) = self.model().settings(group, cells);
        entries.iter().map(move |&entry| {
            let (outcome, unknown) = (&kind.outcomes[entry.outcome], kind.first + entry.outcome);
            let chance = self.unknown(unknown).map(|chance| chance / f64::from(outcome.ways));
            let presence =
                if outcome.is_edge { Presence::Doubtful } else { self.presence(unknown) };
            Possibility { entry, chance, is_edge: outcome.is_edge, presence }
        })
    }

    /// How many tolerances move the peak as they shrink.
    pub fn binding_tolerances(self) -> usize {
        let constraints = &self.search.program(Reading::Loose).constraints;
        let binding = constraints
            .iter()
            .zip(&self.peak[Reading::Loose].multipliers)
            .filter(|pair| *pair.1 != 0.0);
        let comparisons = binding.filter_map(|(constraint, _)| constraint.comparison.as_ref());
        comparisons
            .filter(|side| side.vanishing_slack.is_some())
            .map(|side| side.tolerance)
            .unique()
            .count()
    }

    /// Fails if the peak rests on something that the block model does not describe.
    pub fn audit(self) -> Attempt<()> {
        let (model, program) = (self.model(), self.search.program(Reading::Sharp));
        ensure(
            Reading::ALL.iter().all(|&reading| self.peak[reading].is_optimum),
            Obstacle::NoOptimum,
        )?;
        let (firm, fading): (Vec<_>, Vec<_>) =
            self.cells().partition(|&cell| self.presence(cell) == Presence::Firm);
        // A class whose share tends to 0 may keep a few unnamed members. They would change the
        // beliefs about the names that are in such a class.
        ensure(model.form.pinned.is_empty() || fading.is_empty(), Obstacle::FiniteClass)?;
        ensure(firm.iter().all(|&cell| self.has_examples(cell, &firm)), Obstacle::FiniteClass)?;

        ensure(!self.has_hubs(), Obstacle::FiniteClass)?;

        let values = self.search.values(self.peak, Reading::Sharp);
        let entropies =
            model.groups.iter().zip(&program.tuple_entropies).filter(|(group, _)| group.is_linked);
        ensure(
            entropies.into_iter().all(|(_, &node)| values[node] > LEAST_LINKED_ENTROPY),
            Obstacle::NoEntropy,
        )?;
        for (constraint, &multiplier) in
            program.constraints.iter().zip(&self.peak[Reading::Sharp].multipliers)
        {
            let Some(side) = &constraint.comparison else { continue };
            if side.owners.is_some_and(|owners| values[owners] == 0.0) {
                continue;
            }
            if values[side.class[0]] == 0.0 {
                let has_members = values[side.class[1]] * program.size > BORDERLINE
                    || side.named.iter().any(|named| named.is_member);
                ensure(!side.is_denied && !has_members, Obstacle::FiniteClass)?;
            } else if let Some(owners) = side.owners {
                // Rows that are on the threshold by chance fall on both sides of it. That does no harm
                // if a vanishing tolerance gives them room, or a fixed one treats all elements alike.
                let is_sharp = side.is_denied
                    || side.tolerance.is_none()
                    || side.vanishing_slack.is_none() && values[owners] < 1.0 - BORDERLINE;
                ensure(
                    !is_sharp || constraint.has_slack(&values) || multiplier.abs() > BORDERLINE,
                    Obstacle::Borderline,
                )?;
            }
        }
        Ok(())
    }

    /// Whether the number of a cell's members grows about like N. Its share may still tend to 0, as that
    /// of the fixed points does when a positive share of the elements are mapped to them.
    pub fn is_numerous(self, cell: usize) -> bool {
        let [coarse, sharp, _] = self.unknown(cell);
        sharp * self.nearly_linear_growth() > coarse
    }

    /// From the coarse reading to the sharp one, N grows by more than this, and its logarithm by less.
    fn nearly_linear_growth(self) -> f64 {
        let [coarse, sharp, _] = Reading::ALL.map(|reading| self.search.program(reading).size);
        (sharp / coarse).powf(0.75)
    }

    /// Whether many edges lead to a class that has only a few members. The rate of such an edge grows
    /// like N, and not like its logarithm.
    fn has_hubs(self) -> bool {
        let pairs = self
            .model()
            .groups
            .iter()
            .positions(|group| group.arity == 2 && self.model().is_sparse());
        let tuples = pairs.cartesian_product(self.cells()).cartesian_product(self.cells());
        let mut settings = tuples.flat_map(|((group, a), b)| self.possibilities(group, &[a, b]));
        settings
            .any(|p| p.is_edge && p.chance[1] > self.nearly_linear_growth() * p.chance[0].max(1.0))
    }

    /// Whether each row body of which a cell needs an example is true of a positive share of elements.
    fn has_examples(self, cell: usize, firm: &[usize]) -> bool {
        let model = self.model();
        let mut missing = model.cells[cell].wanted;
        let pairs = model.groups.iter().positions(|group| group.arity == 2);
        for ((group, &other), slot) in pairs.cartesian_product(firm).cartesian_product([0, 1]) {
            if missing == 0 {
                break;
            }
            let cells = if slot == 0 { [cell, other] } else { [other, cell] };
            let found = self.possibilities(group, &cells).filter(|p| p.presence == Presence::Firm);
            found.for_each(|possibility| missing &= !possibility.entry.bodies[slot]);
        }
        missing == 0
    }

    /// What tells this peak from any other that is not its mirror image. There is nothing if a strict or
    /// exact comparison is tight, since that leaves only a part of the worlds near the peak.
    pub fn fingerprint(self) -> Option<Fingerprint> {
        let (program, point) = (self.search.program(Reading::Sharp), &self.peak[Reading::Sharp]);
        let values = self.search.values(self.peak, Reading::Sharp);
        let (mut forces, mut prices) = (Vec::new(), Vec::new());
        for (constraint, &multiplier) in program.constraints.iter().zip(&point.multipliers) {
            let Some(side) = &constraint.comparison else { continue };
            let bound = constraint.bounds[0];
            let price = program.weight * multiplier.abs() * values[constraint.shift(multiplier)];
            prices.extend((price.abs() > BORDERLINE).then_some(price));
            let gain = program.weight * multiplier.abs() * values[side.class[0]];
            match side.tolerance.filter(|_| !side.is_denied) {
                Some(tolerance) => forces.extend((gain > BORDERLINE).then_some((tolerance, gain))),
                None if values[bound.above] > (1.0 - BORDERLINE) * values[bound.below] => {
                    return None;
                }
                None => {}
            }
        }
        let shares = self.model().occurrences(&point.unknowns).into_iter();
        let shares = shares.filter(|&it| it.min(1.0 - it) > MIRRORED).sorted_by(f64::total_cmp);
        prices.sort_by(f64::total_cmp);
        forces.sort_by(|a, b| a.0.cmp(&b.0).then(a.1.total_cmp(&b.1)));
        Some(Fingerprint { shares: shares.collect(), forces, prices })
    }
}

/// What the mirror images of a peak have in common.
pub struct Fingerprint {
    /// The shares of the cells, and of the tuples with each outcome, sorted. Those of 0 and 1 are left out.
    shares: Vec<f64>,
    /// For each comparison that binds: its tolerance, and the entropy that a unit of that buys.
    forces: Vec<(Tolerance, f64)>,
    /// What the tuples of lower order cost in each comparison, sorted. Those of pinned names are among them.
    prices: Vec<f64>,
}

impl Fingerprint {
    pub fn matches(&self, other: &Self) -> bool {
        fn all<T>(a: &[T], b: &[T], is_near: impl Fn(&T, &T) -> bool) -> bool {
            a.len() == b.len() && a.iter().zip(b).all(|(a, b)| is_near(a, b))
        }
        let is_near = |a: &f64, b: &f64| (a / b - 1.0).abs() <= BORDERLINE;
        all(&self.shares, &other.shares, |a, b| (a - b).abs() <= MIRRORED)
            && all(&self.forces, &other.forces, |a, b| a.0 == b.0 && is_near(&a.1, &b.1))
            && all(&self.prices, &other.prices, is_near)
    }
}
