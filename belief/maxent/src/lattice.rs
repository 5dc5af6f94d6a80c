//! What the constraints can add up to when every cell holds a whole number of elements.

use std::rc::Rc;

use dashu::base::{ExtendedGcd, UnsignedAbs};
use dashu::integer::{IBig, UBig};
use itertools::Itertools;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use rustc_hash::FxHashSet;
use worlds_base::Budget;

use super::Attempt;
use super::cells::Cells;
use super::system::System;

/// The integer combinations of some vectors, in echelon form: the row at each place starts there.
struct Lattice(Vec<Option<Vec<IBig>>>);

impl Lattice {
    /// Adds a vector, and says whether it was there already.
    fn insert(&mut self, mut vector: Vec<IBig>, budget: &Budget) -> Attempt<bool> {
        let mut known = true;
        for (place, slot) in self.0.iter_mut().enumerate() {
            if vector[place].is_zero() {
                continue;
            }
            let Some(row) = slot else {
                *slot = Some(vector);
                return Ok(false);
            };
            let words: usize =
                vector.iter().map(|entry| entry.as_sign_words().1.len().pow(2)).sum();
            budget.spend((30 * vector.len() + 10 * words) as u64)?;
            let combine = |a: &IBig, b: &IBig| {
                row.iter().zip(&vector).map(|(x, y)| a * x + b * y).collect_vec()
            };
            if (&vector[place] % &row[place]).is_zero() {
                vector = combine(&-(&vector[place] / &row[place]), &IBig::ONE);
            } else {
                let (divisor, a, b) = (&row[place]).gcd_ext(&vector[place]);
                let rest = combine(&-(&vector[place] / &divisor), &(&row[place] / &divisor));
                (*row, vector, known) = (combine(&a, &b), rest, false);
            }
        }
        Ok(known)
    }

    /// Whether all the vectors are there. The first that is not is added.
    fn has_all(
        &mut self,
        vectors: impl Iterator<Item = Vec<IBig>>,
        budget: &Budget,
    ) -> Attempt<bool> {
        let known = vectors.map(|vector| self.insert(vector, budget));
        known.process_results(|mut known| known.all(|is_known| is_known))
    }
}

/// One cell, and differences that generate those between any two, as vectors over `wanted` classes.
fn generators(cells: &Cells, wanted: &[bool]) -> (Vec<IBig>, Vec<Vec<IBig>>) {
    let mut pairs = FxHashSet::default();
    let leaf = |marks: &[usize], _| marks.iter().copied().filter(|&m| wanted[m]).collect_vec();
    let times = |left: Vec<usize>, right: &Vec<usize>| [&left[..], right].concat();
    let plus = |left: Vec<usize>, right: &Vec<usize>| {
        pairs.insert((left.clone(), right.clone()));
        left
    };
    let cell = cells.values(leaf, times, plus).pop().unwrap_or_default();
    let vector = |plus: &[usize], minus: &[usize]| {
        let mut vector = vec![IBig::ZERO; wanted.len()];
        plus.iter().for_each(|&class| vector[class] += 1);
        minus.iter().for_each(|&class| vector[class] -= 1);
        vector
    };
    let differences = pairs.into_iter().map(|(plus, minus)| vector(&plus, &minus));
    (vector(&cell, &[]), differences.unique().collect())
}

/// The sizes at which the `equalities` have a solution in integers are the multiples of this.
pub fn period(
    system: &System,
    equalities: &[usize],
    cells: &Cells,
    budget: &Budget,
) -> Attempt<UBig> {
    let rows = equalities.iter().map(|&index| system[index].integral()).collect_vec();
    let image = |vector: &[IBig], size: u8| {
        rows.iter().map(|row| super::simplex::dot(vector, row)).chain([size.into()]).collect()
    };
    let (cell, differences) = generators(cells, &system.classes_of(equalities));
    let mut lattice = Lattice(vec![None; rows.len() + 1]);
    for difference in &differences {
        lattice.insert(image(difference, 0), budget)?;
    }
    lattice.insert(image(&cell, 1), budget)?;
    let last = lattice.0.pop().flatten().expect("a rational solution has a multiple in integers");
    Ok((&last[rows.len()]).unsigned_abs())
}

/// How far moving elements among the large cells can undo, in some constraints, what the elements
/// of bounded cells do. Where it can, the multipliers weigh those elements exactly; elsewhere there
/// is a further factor, which may depend on the remainder of N.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Compensation {
    None,
    /// A move from one bounded cell to another can be undone.
    Within,
    /// So can a move from a large cell to a bounded one.
    Full,
}

pub fn compensation(
    large: &Cells,
    small: &Cells,
    wanted: &[bool],
    budget: &Budget,
) -> Attempt<Compensation> {
    let (large_cell, mut lattice) = moves(large, wanted, budget)?;
    let (small_cell, needed) = generators(small, wanted);
    if !lattice.has_all(needed.into_iter(), budget)? {
        return Ok(Compensation::None);
    }
    let across = small_cell.iter().zip(&large_cell).map(|(a, b)| a - b).collect();
    Ok(if lattice.insert(across, budget)? { Compensation::Full } else { Compensation::Within })
}

/// Whether moves among the large cells undo every change within one of the `kinds` of bounded cell,
/// and every change from one of their `populations` to another.
pub fn compensates(
    large: &Cells,
    (kinds, populations): (&[Rc<Cells>], &[Vec<i128>]),
    wanted: &[bool],
    budget: &Budget,
) -> Attempt<bool> {
    let (large_cell, mut lattice) = moves(large, wanted, budget)?;
    let (cells, within): (Vec<_>, Vec<_>) = kinds.iter().map(|k| generators(k, wanted)).unzip();
    let change = |(before, after): (&Vec<i128>, &Vec<i128>)| {
        let entry = |class: usize| {
            let each = cells.iter().zip(before.iter().zip(after));
            each.map(|(cell, (a, b))| (&cell[class] - &large_cell[class]) * (b - a)).sum()
        };
        (0..wanted.len()).map(entry).collect()
    };
    let across = populations.iter().tuple_windows().map(change);
    lattice.has_all(within.into_iter().flatten().chain(across), budget)
}

/// One of the cells, and what moving elements among them can add to the `wanted` classes.
fn moves(cells: &Cells, wanted: &[bool], budget: &Budget) -> Attempt<(Vec<IBig>, Lattice)> {
    let (cell, differences) = generators(cells, wanted);
    let mut lattice = Lattice(vec![None; wanted.len()]);
    for vector in differences {
        lattice.insert(vector, budget)?;
    }
    Ok((cell, lattice))
}

const PRIME: u64 = (1 << 61) - 1;

fn multiply(a: u64, b: u64) -> u64 {
    let product = u128::from(a) * u128::from(b);
    ((product as u64 & PRIME) + (product >> 61) as u64) % PRIME
}

/// The rank of the `chosen` constraints at τ = 0, as functions of a cell. It is found modulo a large
/// prime, at generic points of the cells' affine hull.
pub fn rank(system: &System, chosen: &[usize], cells: &Cells, budget: &Budget) -> Attempt<usize> {
    let modulus = IBig::from(PRIME);
    let residue =
        |entry: IBig| u64::try_from((entry % &modulus + &modulus) % &modulus).unwrap_or(0);
    let residues = |&index: &usize| {
        system[index].integral().into_iter().map(|(class, x)| (class, residue(x))).collect_vec()
    };
    let rows = chosen.iter().map(residues).collect_vec();
    let mut random = ChaCha8Rng::seed_from_u64(0);
    let mut basis: Vec<(usize, Vec<u64>)> = Vec::new();
    while basis.len() < rows.len() {
        budget.spend(10 * cells.size() + 6 * (basis.len() * rows.len()) as u64)?;
        let mut shares = vec![0; cells.classes];
        let mut flows = vec![0; cells.gates.len() - 1];
        flows.push(random.random_range(1..PRIME));
        for (index, gate) in cells.gates.iter().enumerate().rev() {
            let mut flow = flows[index];
            cells.marks(gate).iter().for_each(|&mark| shares[mark] = (shares[mark] + flow) % PRIME);
            for (later, &child) in cells.children(gate).iter().enumerate().rev() {
                let split = gate.is_or && later > 0;
                let part = if split { random.random_range(0..PRIME) } else { flow };
                flows[child] = (flows[child] + part) % PRIME;
                flow = if split { (flow + PRIME - part) % PRIME } else { flow };
            }
        }
        let value = |row: &Vec<(usize, u64)>| {
            row.iter()
                .fold(0, |sum, &(class, entry)| (sum + multiply(entry, shares[class])) % PRIME)
        };
        let mut point = rows.iter().map(value).collect_vec();
        for (place, known) in &basis {
            let (keep, remove) = (known[*place], PRIME - point[*place]);
            for (entry, &other) in point.iter_mut().zip(known) {
                *entry = (multiply(*entry, keep) + multiply(other, remove)) % PRIME;
            }
        }
        let Some(place) = point.iter().position(|&entry| entry != 0) else { break };
        basis.push((place, point));
    }
    Ok(basis.len())
}
