//! The moves of a chain, each accepted by the rule of Metropolis and Hastings (1970).
//!
//! A proposal changes the state and returns the logarithm of its Hastings ratio: the chance of the
//! way back over that of the way there. It returns `None` to be undone. Toggles and assignments alone
//! connect all states, since no constraint is hard. The others cross what those would find steep.

mod atoms;
mod imitation;
mod names;
mod placement;
mod quick_pass;
mod scan;
mod schedule;
mod sharing;
mod sweep;
#[cfg(test)]
mod tests;
mod transposition;
mod twin;
mod walker;

use itertools::Itertools;
use worlds_language::Sort;

use crate::network::CountNetwork;
use crate::network::table::{BitTable, Kind};
use crate::tuning::{MOST_ATOMS_IN_A_MOVE, MOVE_STEPS};
use imitation::Imitation;
pub use schedule::Schedule;
use twin::Twinning;
pub use walker::{Landscape, Walker};

/// A way to propose another state. Numbers are those of tables.
pub enum Move {
    /// Negates one atom.
    Toggle(usize),
    /// Offers many atoms of a relation, in turn, to be negated.
    Sweep(usize),
    /// Moves a true atom, or a false one, to another tuple. It keeps the size of the relation.
    Shift(usize),
    /// Makes two tuples trade their last elements. It keeps every degree.
    Switch(usize),
    /// Negates an atom of the first table, and some more that are about the same elements.
    Together(usize, Vec<usize>),
    /// Gives a function another value at one place.
    Assign(usize),
    /// Gives an element the value of another under a unary function, and perhaps in some of these tables.
    Share(usize, Vec<usize>),
    /// Gives a unary function another value at one place, and takes along the atoms of some of these
    /// relations that link the argument to its value.
    Redirect(usize, Vec<usize>),
    /// Exchanges two values of a function. It keeps a bijection one.
    Trade(usize),
    /// Negates every atom of some of these tables.
    Negate(Vec<usize>),
    /// Makes two elements trade their roles in some of these tables.
    Transpose(Sort, Vec<usize>),
    /// Remakes an element in the likeness of another.
    Imitate(Imitation),
    /// Makes an element a twin of another, and draws its atoms again as far as the rules allow.
    Twin(Twinning),
    /// Draws some names again, among the elements that fit the facts.
    Rename,
    /// The same, for names that the queries mention and those that facts link to them.
    RenameAsked,
    /// Moves a name to another element, and takes its facts along.
    Transplant,
    /// Moves a name to another element, and takes some of its rows along.
    Carry,
}

impl Move {
    /// The tables that it changes, if a sweep of each could do its job. Otherwise there are none.
    fn tables(&self) -> &[usize] {
        match self {
            Move::Toggle(table) | Move::Shift(table) | Move::Switch(table) => {
                std::slice::from_ref(table)
            }
            Move::Together(_, tables) | Move::Negate(tables) | Move::Transpose(_, tables) => tables,
            Move::Imitate(imitation) => &imitation.tables,
            _ => &[],
        }
    }
}

impl Walker<'_, '_> {
    /// Tries a move, and returns the share of its proposals that were accepted.
    #[inline]
    pub fn step(&mut self, proposal: &Move, landscape: Landscape) -> f64 {
        self.state.steps += MOVE_STEPS;
        let ratio = match proposal {
            Move::Sweep(table) => return self.sweep(*table, landscape),
            Move::Toggle(table) => self.toggle(*table),
            Move::Shift(table) => self.shift(*table),
            Move::Switch(table) => self.switch(*table),
            Move::Together(table, partners) => self.together(*table, partners),
            Move::Assign(table) => self.assign(*table),
            Move::Share(table, partners) => self.share(*table, partners),
            Move::Redirect(table, relations) => self.redirect(*table, relations),
            Move::Trade(table) => self.trade(*table),
            Move::Negate(tables) => self.negate(tables),
            Move::Transpose(sort, tables) => self.transpose(*sort, tables),
            Move::Imitate(imitation) => self.imitate(imitation),
            Move::Twin(twinning) => self.twin(twinning, landscape),
            Move::Rename => self.rename(&[]),
            Move::RenameAsked => self.rename(&self.state.network.evidence.asked),
            Move::Transplant => self.transplant(),
            Move::Carry => self.carry(),
        };
        let Some(ratio) = ratio else {
            self.state.undo();
            return 0.0;
        };
        self.decide(ratio, landscape).into()
    }
}

/// The moves that apply to a network, each with its claim on the time.
pub fn repertoire(network: &CountNetwork) -> Vec<(Move, f64)> {
    let tables = &network.tables;
    let free = (0..tables.len()).filter(|&index| network.freedom[index] > 0.0).collect_vec();
    let such = |test: &dyn Fn(&BitTable) -> bool| {
        free.iter().copied().filter(|&index| test(&tables[index])).collect_vec()
    };
    let tuples = |table: &BitTable| table.sizes.iter().product::<usize>();
    let all: f64 = free.iter().map(|&index| network.freedom[index].sqrt()).sum();
    let mut moves = Vec::new();
    for &index in &free {
        let table = &tables[index];
        let claim = 0.7 * network.freedom[index].sqrt() / all + 0.3 / free.len() as f64;
        if table.kind == Kind::Function {
            moves.extend([(Move::Assign(index), claim), (Move::Trade(index), claim / 2.0)]);
            if table.sorts.len() == 2 && table.sizes[0] > 1 {
                let arguments =
                    |it: &BitTable| it.sorts.len() - usize::from(it.kind == Kind::Function);
                let mut partners = such(&|it| arguments(it) == 1 && it.sorts[0] == table.sorts[0]);
                partners.retain(|&it| it != index);
                moves.push((Move::Share(index, partners), claim));
                let relations = such(&|it| {
                    let places = |sort| it.sorts.iter().filter(|&it| it == sort).count();
                    it.kind == Kind::Predicate
                        && table.sorts.iter().all(|sort| places(sort) > table.is_square().into())
                        && tuples(it) <= MOST_ATOMS_IN_A_MOVE * tuples(table)
                });
                moves.extend(
                    (!relations.is_empty()).then_some((Move::Redirect(index, relations), claim)),
                );
            }
            continue;
        }
        let reversed = table.sorts.iter().rev().copied().collect_vec();
        let partners = such(&|it| {
            it.kind == Kind::Predicate && [&table.sorts, &reversed].contains(&&it.sorts)
        });
        let has_partner = partners.len() > 1 || table.is_square() && !table.is_symmetric;
        match table.sorts.len() > 1 {
            true => moves
                .extend([(Move::Toggle(index), claim / 3.0), (Move::Sweep(index), 1.5 * claim)]),
            false => moves.push((Move::Toggle(index), claim)),
        }
        moves.extend((!table.sorts.is_empty()).then_some((Move::Shift(index), claim / 2.0)));
        moves.extend((table.sorts.len() > 1).then_some((Move::Switch(index), claim / 6.0)));
        moves.extend(has_partner.then_some((Move::Together(index, partners), claim / 3.0)));
    }

    let small = such(&|it| it.kind == Kind::Predicate && tuples(it) <= MOST_ATOMS_IN_A_MOVE);
    moves.extend((!small.is_empty()).then_some((Move::Negate(small), 0.05)));
    for sort in (0..network.sizes.len()).filter(|&sort| network.sizes[sort] > 1).map(Sort) {
        let unary = such(&|it| it.kind == Kind::Predicate && it.sorts == [sort]);
        let about = such(&|it| {
            let touched = match it.kind {
                Kind::Function => it.rows(),
                _ => tuples(it) / network.sizes[sort.0],
            };
            it.sorts.contains(&sort) && touched <= MOST_ATOMS_IN_A_MOVE
        });
        let has_relation = about.len() > unary.len();
        moves.extend((unary.len() > 1).then_some((Move::Transpose(sort, unary), 0.15)));
        moves.extend(has_relation.then_some((Move::Transpose(sort, about), 0.08)));
        moves.extend(Imitation::new(network, sort, &free).map(|it| {
            let claim = if it.has_cell_tables() { 1.5 } else { 0.2 };
            (Move::Imitate(it), claim)
        }));
        moves.extend(Twinning::new(network, sort, &free).map(|it| (Move::Twin(it), 1.5)));
    }
    if !network.evidence.movable.is_empty() {
        moves.extend([(Move::Rename, 0.05), (Move::Transplant, 0.15)]);
        let is_ruled = network.evidence.names.iter().any(|name| !name.nodes.is_empty());
        moves.extend(is_ruled.then_some((Move::Carry, 0.1)));
    }
    moves
}
