//! Plain DPLL counting (Birnbaum and Lozinskii, 1999) with components, on bit sets of fixed length.
//!
//! Its whole state is the set of unassigned variables and the set of active clauses, so it has
//! nothing to undo. It neither learns nor caches.

use super::clause_set::ClauseSet;
use super::packed::Packed;
use super::table::Table;
use crate::bits::{bit, members};
use crate::tuning::{BINARY_BONUS, TABLE_VARIABLES};

/// What is left of the component: unassigned variables, and clauses that are not yet satisfied.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Residue<const W: usize> {
    pub(super) vars: u64,
    active: ClauseSet<W>,
}

/// The outcome of propagation that met no conflict.
pub(super) struct Propagated<const W: usize> {
    /// Each of its variables is in one of its clauses.
    pub(super) rest: Residue<W>,
    /// The clauses that have two literals left.
    pub(super) binary: ClauseSet<W>,
    /// The variables that came free, and those that were made false.
    pub(super) free: u64,
    pub(super) negated: u64,
}

pub(super) struct Dpll<'a, const W: usize> {
    pub(super) packed: &'a Packed,
    pub(super) whole: Residue<W>,
    table: &'a mut Table,
    /// For each variable, the clauses of its positive literal and those of its negative one.
    satisfies: [[ClauseSet<W>; 2]; 64],
    /// For each variable, all its clauses.
    mentions: [ClauseSet<W>; 64],
    pub(super) steps: u64,
    /// After so many steps it gives up, and its methods return `None`.
    allowed: u64,
}

impl<'a, const W: usize> Dpll<'a, W> {
    #[inline]
    pub(super) fn new(packed: &'a Packed, table: &'a mut Table, allowed: u64) -> Self {
        let (mut satisfies, mut active) = ([[ClauseSet::NONE; 2]; 64], ClauseSet::NONE);
        for (index, clause) in packed.clauses.iter().enumerate() {
            active.insert(index);
            for var in members(0, clause.vars) {
                satisfies[var % 64][clause.sign(var)].insert(index);
            }
        }
        let mentions = satisfies.map(|[positive, negative]| positive | negative);
        let steps = (50 * W + 8 * packed.clauses.len()) as u64;
        let whole = Residue { vars: packed.vars, active };
        Dpll { packed, whole, table, satisfies, mentions, steps, allowed }
    }

    /// The count of the whole component, and the steps taken.
    pub(super) fn run(&mut self) -> (Option<u64>, u64) {
        (self.count(self.whole), self.steps)
    }

    fn count(&mut self, residue: Residue<W>) -> Option<u64> {
        let Some(Propagated { mut rest, binary, free, .. }) = self.propagate(residue) else {
            return Some(0);
        };
        let mut count = 1 << (free & self.packed.shown).count_ones();
        while rest.vars != 0 && count != 0 {
            if rest.vars.count_ones() <= TABLE_VARIABLES {
                return Some(count * self.tabulate(rest));
            }
            let piece = self.take_piece(&mut rest);
            count *= self.count_piece(piece, binary)?;
        }
        Some(count)
    }

    /// The count of a component that propagation has left. One with no relevant variable counts as
    /// 0 or 1, so its first model settles it.
    #[inline]
    pub(super) fn count_piece(&mut self, piece: Residue<W>, binary: ClauseSet<W>) -> Option<u64> {
        if piece.vars.count_ones() <= TABLE_VARIABLES {
            return Some(self.tabulate(piece));
        }
        let var = self.choose(piece, binary)?;
        match self.count(self.assign(piece, var, 0))? {
            first @ 1.. if piece.vars & self.packed.relevant == 0 => Some(first),
            first => Some(first + self.count(self.assign(piece, var, 1))?),
        }
    }

    /// Makes unit literals and pure hidden literals true. It gives `None` for a conflict.
    #[inline]
    pub(super) fn propagate(&mut self, mut residue: Residue<W>) -> Option<Propagated<W>> {
        let mut negated = 0;
        loop {
            for var in members(0, residue.vars & !self.packed.shown) {
                let [positive, negative] = self.satisfies[var % 64].map(|all| all & residue.active);
                let is_pure = positive.is_empty() | negative.is_empty();
                residue.active = residue.active & !(positive | negative).only_if(is_pure);
                self.steps += W as u64;
            }
            // The clauses that have at least one, two and three unassigned literals.
            let ([mut one, mut two, mut three], mut used) = ([ClauseSet::NONE; 3], 0);
            for var in members(0, residue.vars) {
                let own = self.mentions[var % 64] & residue.active;
                (one, two, three) = (one | own, two | (one & own), three | (two & own));
                used |= u64::from(!own.is_empty()) << var;
            }
            self.charge(residue.vars);
            let units = residue.active & !two;
            if units.is_empty() {
                let (rest, free) = (Residue { vars: used, ..residue }, residue.vars ^ used);
                return Some(Propagated { rest, binary: two & !three, free, negated });
            }
            if !(units & !one).is_empty() {
                return None;
            }
            // A unit whose variable has just been assigned is either satisfied or, as the next pass
            // finds, false.
            for clause in units.members().map(|index| self.packed.clauses[index]) {
                if let Some(var) = members(0, clause.vars & residue.vars).next() {
                    residue = self.assign(residue, var, clause.sign(var));
                    negated |= clause.negated & bit(var);
                }
                self.steps += 5;
            }
        }
    }

    #[inline]
    pub(super) fn assign(
        &self,
        Residue { vars, active }: Residue<W>,
        var: usize,
        sign: usize,
    ) -> Residue<W> {
        Residue { vars: vars ^ bit(var), active: active & !self.satisfies[var % 64][sign] }
    }

    /// Removes one component from `rest`, and returns it.
    #[inline]
    pub(super) fn take_piece(&mut self, rest: &mut Residue<W>) -> Residue<W> {
        let piece = self.first_piece(*rest);
        *rest = Residue { vars: rest.vars ^ piece.vars, active: rest.active & !piece.active };
        piece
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

    /// The variable that is in most clauses, where a binary clause counts extra. It is a shown one,
    /// unless the piece has no relevant variable.
    #[inline]
    pub(super) fn choose(&mut self, piece: Residue<W>, binary: ClauseSet<W>) -> Option<usize> {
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
        Some(var)
    }

    /// Charges for one pass over `vars`.
    #[inline]
    fn charge(&mut self, vars: u64) {
        self.steps += 10 + u64::from(vars.count_ones()) * (W as u64 + 1) / 2;
    }
}
