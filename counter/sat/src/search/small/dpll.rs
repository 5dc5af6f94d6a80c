//! Plain DPLL counting (Birnbaum and Lozinskii, 1999) with components, on bit sets of fixed length.
//!
//! Its whole state is the set of unassigned variables and the set of active clauses, so it has
//! nothing to undo. It neither learns nor caches.

use std::array::from_fn;
use std::ops::{BitAnd, BitOr, Not};

use super::Packed;
use super::table::Table;
use crate::bits::{bit, members};
use crate::tuning::{BINARY_BONUS, TABLE_VARIABLES};

/// A set of the clauses of a packed component, in `W` words.
#[derive(Clone, Copy)]
struct Clauses<const W: usize>([u64; W]);

impl<const W: usize> Clauses<W> {
    const NONE: Self = Clauses([0; W]);

    #[inline]
    fn is_empty(self) -> bool {
        self.0.into_iter().fold(0, u64::bitor) == 0
    }

    #[inline]
    fn len(self) -> u32 {
        self.0.into_iter().map(u64::count_ones).sum()
    }

    /// Itself or the empty set, without a branch, which would often be mispredicted.
    #[inline]
    fn only_if(self, condition: bool) -> Self {
        self & Clauses([u64::from(condition).wrapping_neg(); W])
    }

    #[inline]
    fn members(self) -> impl Iterator<Item = usize> {
        (0..W).flat_map(move |word| members(word as u32, self.0[word]))
    }
}

impl<const W: usize> BitAnd for Clauses<W> {
    type Output = Self;

    #[inline]
    fn bitand(self, other: Self) -> Self {
        Clauses(from_fn(|word| self.0[word] & other.0[word]))
    }
}

impl<const W: usize> BitOr for Clauses<W> {
    type Output = Self;

    #[inline]
    fn bitor(self, other: Self) -> Self {
        Clauses(from_fn(|word| self.0[word] | other.0[word]))
    }
}

impl<const W: usize> Not for Clauses<W> {
    type Output = Self;

    #[inline]
    fn not(self) -> Self {
        Clauses(self.0.map(u64::not))
    }
}

/// What is left of the component: unassigned variables, and clauses that are not yet satisfied.
#[derive(Clone, Copy)]
struct Residue<const W: usize> {
    vars: u64,
    active: Clauses<W>,
}

pub(super) struct Dpll<'a, const W: usize> {
    packed: &'a Packed,
    table: &'a mut Table,
    /// For each variable, the clauses of its positive literal and those of its negative one.
    satisfies: [[Clauses<W>; 2]; 64],
    /// For each variable, all its clauses.
    mentions: [Clauses<W>; 64],
    steps: u64,
    allowed: u64,
}

impl<'a, const W: usize> Dpll<'a, W> {
    /// The count of `packed`, unless it takes more steps than are `allowed`, and the steps taken.
    pub(super) fn run(
        packed: &'a Packed,
        table: &'a mut Table,
        allowed: u64,
    ) -> (Option<u64>, u64) {
        let (mut satisfies, mut active) = ([[Clauses::NONE; 2]; 64], Clauses::NONE);
        for (index, clause) in packed.clauses.iter().enumerate() {
            active.0[index / 64] |= bit(index);
            for var in members(0, clause.vars) {
                satisfies[var % 64][clause.sign(var)].0[index / 64] |= bit(index);
            }
        }
        let mentions = satisfies.map(|[positive, negative]| positive | negative);
        let steps = (50 * W + 8 * packed.clauses.len()) as u64;
        let mut dpll = Dpll::<W> { packed, table, satisfies, mentions, steps, allowed };
        (dpll.count(Residue { vars: packed.vars, active }), dpll.steps)
    }

    fn count(&mut self, residue: Residue<W>) -> Option<u64> {
        let Some((mut rest, binary, free)) = self.propagate(residue) else { return Some(0) };
        let mut count = 1 << (free & self.packed.shown).count_ones();
        while rest.vars != 0 && count != 0 {
            let is_few = |residue: &Residue<W>| residue.vars.count_ones() <= TABLE_VARIABLES;
            let piece = if is_few(&rest) { rest } else { self.first_piece(rest) };
            rest = Residue { vars: rest.vars ^ piece.vars, active: rest.active & !piece.active };
            count *= match is_few(&piece) {
                true => self.tabulate(piece),
                false => self.branch(piece, binary)?,
            };
        }
        Some(count)
    }

    /// Makes unit literals and pure hidden literals true. Unless that leads to a conflict, it gives
    /// what is left, the binary clauses in it, and the variables that came free.
    #[inline]
    fn propagate(&mut self, mut residue: Residue<W>) -> Option<(Residue<W>, Clauses<W>, u64)> {
        loop {
            for var in members(0, residue.vars & !self.packed.shown) {
                let [positive, negative] = self.satisfies[var % 64].map(|all| all & residue.active);
                let is_pure = positive.is_empty() | negative.is_empty();
                residue.active = residue.active & !(positive | negative).only_if(is_pure);
                self.steps += W as u64;
            }
            // The clauses that have at least one, two and three unassigned literals.
            let ([mut one, mut two, mut three], mut used) = ([Clauses::NONE; 3], 0);
            for var in members(0, residue.vars) {
                let own = self.mentions[var % 64] & residue.active;
                (one, two, three) = (one | own, two | (one & own), three | (two & own));
                used |= u64::from(!own.is_empty()) << var;
            }
            self.charge(residue.vars);
            let units = residue.active & !two;
            if units.is_empty() {
                return Some((
                    Residue { vars: used, ..residue },
                    two & !three,
                    residue.vars ^ used,
                ));
            }
            if !(units & !one).is_empty() {
                return None;
            }
            // A unit whose variable has just been assigned is either satisfied or, as the next pass
            // finds, false.
            for clause in units.members().map(|index| self.packed.clauses[index]) {
                if let Some(var) = members(0, clause.vars & residue.vars).next() {
                    residue = self.assign(residue, var, clause.sign(var));
                }
                self.steps += 5;
            }
        }
    }

    #[inline]
    fn assign(&self, Residue { vars, active }: Residue<W>, var: usize, sign: usize) -> Residue<W> {
        Residue { vars: vars ^ bit(var), active: active & !self.satisfies[var % 64][sign] }
    }

    /// The component of the first variable.
    #[inline]
    fn first_piece(&mut self, Residue { vars, active }: Residue<W>) -> Residue<W> {
        let first = vars.trailing_zeros() as usize % 64;
        let mut piece = Residue { vars: bit(first), active: self.mentions[first] & active };
        loop {
            let outside = vars ^ piece.vars;
            for var in members(0, outside) {
                let own = self.mentions[var % 64];
                let joins = !(own & piece.active).is_empty();
                piece.vars |= u64::from(joins) << var;
                piece.active = piece.active | (own & active).only_if(joins);
            }
            self.charge(outside);
            if (active & !piece.active).is_empty() {
                return Residue { vars, active };
            }
            if vars ^ piece.vars == outside {
                return piece;
            }
        }
    }

    fn tabulate(&mut self, piece: Residue<W>) -> u64 {
        let clauses = piece.active.members().map(|index| self.packed.clauses[index]);
        self.table.count(clauses, piece.vars, self.packed.shown, &mut self.steps)
    }

    /// Branches on the variable that is in most clauses, where a binary clause counts extra. A piece
    /// with no relevant variable counts as 0 or 1, so any of its variables will do, and one model.
    fn branch(&mut self, piece: Residue<W>, binary: Clauses<W>) -> Option<u64> {
        if self.steps > self.allowed {
            return None;
        }
        let is_relevant = piece.vars & self.packed.relevant != 0;
        let candidates = piece.vars & if is_relevant { self.packed.shown } else { u64::MAX };
        let scored = members(0, candidates).map(|var| {
            let own = self.mentions[var % 64] & piece.active;
            (own.len() + BINARY_BONUS * (own & binary).len()) << 6 | var as u32
        });
        let var = scored.max().expect("a piece has a variable") as usize % 64;
        self.charge(candidates);
        match self.count(self.assign(piece, var, 0))? {
            first @ 1.. if !is_relevant => Some(first),
            first => Some(first + self.count(self.assign(piece, var, 1))?),
        }
    }

    /// Charges for one pass over `vars`.
    #[inline]
    fn charge(&mut self, vars: u64) {
        self.steps += 10 + u64::from(vars.count_ones()) * (W as u64 + 1) / 2;
    }
}
