//! Drawing all the atoms of one element again, under rules that tie its links to each other.
//!
//! In an order, a partition or a graph without triangles, an element cannot change its place one link at
//! a time, and links that are drawn independently break the rules. But a *twin* of another element, with
//! the same links to all the rest, usually breaks none. So the element becomes a twin of a *model*, and
//! one Gibbs scan over its atoms then makes it differ as far as the rules allow. The twin is the launch
//! state of Jain and Neal (2004). The way back is a scan from a twin of one of its old neighbours.
//!
//! Now and then a scan starts from a twin with no links, since no twin founds a new class of a partition.

use itertools::Itertools;
use worlds_language::Sort;

use super::walker::{Landscape, Walker};
use crate::network::CountNetwork;
use crate::network::table::{Kind, Tuple};
use crate::tuning::{
    ISOLATION, LEAST_GIBBS_CHANCE, LIBERATING_POWER, MOST_ATOMS_IN_A_MOVE, READ_STEPS,
    neighbourhood,
};

/// The predicates that say something of the elements of one sort.
pub struct Twinning {
    pub sort: Sort,
    /// Each unary or binary predicate, with an argument that the element fills.
    ports: Vec<(usize, usize)>,
}

/// A table, and one of its tuples.
type Atom = (usize, Tuple);

/// Where a scan starts: at a twin of the model, which may lack its links with all other elements.
#[derive(Clone, Copy)]
struct Launch {
    model: usize,
    is_isolated: bool,
}

impl Twinning {
    /// The move for a sort, if a rule ties together the links of one of the `free` tables about it.
    pub fn new(network: &CountNetwork, sort: Sort, free: &[usize]) -> Option<Self> {
        let (mut ports, mut atoms) = (Vec::new(), 0);
        for &index in free {
            let table = &network.tables[index];
            let axes = table.sorts.iter().positions(|&it| it == sort);
            let axes = axes.take(if table.is_symmetric { 1 } else { 2 });
            for axis in axes.filter(|_| table.kind == Kind::Predicate && table.sorts.len() <= 2) {
                ports.push((index, axis));
                atoms += table.sizes.iter().product::<usize>() / table.sizes[axis];
            }
        }
        let is_tied = ports.iter().any(|port| network.tied.contains(&port.0));
        (is_tied && atoms <= MOST_ATOMS_IN_A_MOVE).then_some(Twinning { sort, ports })
    }
}

impl Walker<'_, '_> {
    /// The way back would start from `back`, and would have to draw `there` as its own way back. A
    /// model is drawn among all the other elements, but that of a linked way back among the neighbours.
    pub(super) fn twin(&mut self, twinning: &Twinning, landscape: Landscape) -> Option<f64> {
        let [element, model] = self.two_elements(twinning.sort);
        let size = self.state.network.sizes[twinning.sort.0];
        let models = |walker: &mut Self, is_isolated| match is_isolated {
            true => (0..size).filter(|&other| other != element).collect(),
            false => walker.neighbours(twinning, element),
        };
        let there = Launch { model, is_isolated: self.random.unit() < ISOLATION };
        let is_isolated = self.random.unit() < ISOLATION;
        let before = models(self, is_isolated);
        let back = Launch { model: self.random.pick(&before), is_isolated };
        let ratio = self.redraw(twinning, element, [there, back], landscape)?;
        let after = models(self, there.is_isolated);
        after.contains(&model).then(|| ratio + (before.len() as f64 / after.len() as f64).ln())
    }

    /// A twin move that needs no way back, so only a warm-up may use it. It is accepted if the
    /// element gains far more freedom and the state stays a world. It is meant for a *stray*: an
    /// element that resembles no other, such as the last one in a fourth layer of an order. No scan
    /// from a twin could restore a stray, so the balanced move never moves one.
    pub fn liberate(&mut self, twinning: &Twinning, prices: &[f64]) {
        let landscape = Landscape { is_strict: true, ..Landscape::new(prices) };
        let [element, model] = self.two_elements(twinning.sort);
        let margin = LIBERATING_POWER * (self.state.network.sizes[twinning.sort.0] as f64).ln();
        let launches = [model, element].map(|model| Launch { model, is_isolated: false });
        let ratio = self.redraw(twinning, element, launches, landscape);
        self.decide(ratio.map_or(f64::NEG_INFINITY, |ratio| ratio - margin), landscape);
    }

    /// The other elements that are most like this one, by their Hamming distance from it.
    fn neighbours(&mut self, twinning: &Twinning, element: usize) -> Vec<usize> {
        let (network, bits) = (self.state.network, &self.state.bits);
        let mut distances = vec![0; network.sizes[twinning.sort.0]];
        for &(index, axis) in &twinning.ports {
            let table = &network.tables[index];
            for (other, distance) in distances.iter_mut().enumerate() {
                *distance += if table.sorts.len() == 1 {
                    u32::from(table.holds(bits, &[element]) != table.holds(bits, &[other]))
                } else {
                    let [own, its] = [element, other].map(|it| table.row(bits, &[it; 2], 1 - axis));
                    own.iter().zip(its).map(|(a, b)| (a ^ b).count_ones()).sum()
                };
            }
        }
        self.state.steps += 2 * READ_STEPS * (distances.len() * twinning.ports.len()) as u64;
        let others = (0..distances.len()).filter(|&other| other != element);
        let least = others.clone().map(|other| distances[other]).min().unwrap_or(0);
        others.filter(|&other| distances[other] <= neighbourhood(least)).collect()
    }

    /// Scans from `back` to the present atoms, and then from `there` at random.
    /// Returns the logarithm of the first chance over the second.
    fn redraw(
        &mut self,
        twinning: &Twinning,
        element: usize,
        [there, back]: [Launch; 2],
        landscape: Landscape,
    ) -> Option<f64> {
        let atoms = self.atoms_about(twinning, element);
        let old = atoms.iter().map(|(table, tuple)| self.state.holds(*table, tuple)).collect_vec();
        let opening = self.state.last_commit();
        let mut scan = |launch, wanted| {
            self.copy(twinning.sort, &atoms, element, launch);
            self.gibbs_scan(&atoms, wanted, landscape)
        };
        let ratio = scan(back, Some(&old[..])).and_then(|back| Some(back - scan(there, None)?));
        self.state.reopen(opening);
        ratio
    }

    /// The atoms about an element that may change, in a random order.
    fn atoms_about(&mut self, twinning: &Twinning, element: usize) -> Vec<Atom> {
        let (network, mut atoms) = (self.state.network, Vec::new());
        for &(index, axis) in &twinning.ports {
            let table = &network.tables[index];
            let is_repeat = |tuple: &Tuple| axis == 1 && table.is_square() && tuple[0] == element;
            let tuples = table.through(axis, element);
            let tuples = tuples.filter(|it| network.is_site(index, it) && !is_repeat(it));
            atoms.extend(tuples.map(|tuple| (index, tuple)));
        }
        for place in 1..atoms.len() {
            atoms.swap(place, self.random.below(place + 1));
        }
        self.state.steps += 8 * READ_STEPS * atoms.len() as u64;
        atoms
    }

    /// Makes an element a twin of a model. Its links with the model are those of the model with itself.
    fn copy(&mut self, sort: Sort, atoms: &[Atom], element: usize, launch: Launch) {
        let Launch { model, is_isolated } = launch;
        for (index, tuple) in atoms {
            let places = tuple.iter().zip(&self.state.network.tables[*index].sorts);
            let is_cut =
                is_isolated && places.clone().any(|(&it, &own)| (it, own) != (element, sort));
            let image =
                places.map(|(&it, &own)| if (it, own) == (element, sort) { model } else { it });
            self.set(*index, tuple, !is_cut && self.state.holds(*index, &image.collect::<Tuple>()));
        }
        self.state.steps += 3 * READ_STEPS * atoms.len() as u64;
        self.state.settle();
        self.state.commit();
    }

    /// Draws each atom in turn given all the rest, or gives it the `wanted` value. Returns the logarithm
    /// of the chance of those values, unless it is 0.
    fn gibbs_scan(
        &mut self,
        atoms: &[Atom],
        wanted: Option<&[bool]>,
        landscape: Landscape,
    ) -> Option<f64> {
        let mut total = 0.0;
        for (place, (table, tuple)) in atoms.iter().enumerate() {
            self.state.flip(*table, tuple);
            self.state.settle();
            self.state.steps += 6 * READ_STEPS;
            let rise = landscape.coldness * self.state.growth(landscape.prices);
            let chance = match 1.0 / (1.0 + rise.exp()) {
                chance if chance < LEAST_GIBBS_CHANCE => 0.0,
                chance if chance > 1.0 - LEAST_GIBBS_CHANCE => 1.0,
                chance => chance,
            };
            let is_flipped = match wanted {
                Some(wanted) => self.state.holds(*table, tuple) == wanted[place],
                None => self.random.unit() < chance,
            };
            if is_flipped {
                self.state.commit();
            } else {
                self.state.undo();
            }
            total +=
                Some(if is_flipped { chance } else { 1.0 - chance }).filter(|&it| it > 0.0)?.ln();
        }
        Some(total)
    }
}
