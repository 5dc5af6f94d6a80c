//! Where each atom of a case is summed over. A count forgets that, since it merges whatever has the
//! same generating function. A sampler needs it, to turn outcomes back into atoms.

use std::collections::{BTreeMap, BTreeSet};

use rustc_hash::FxHashMap;

use super::and_or::AndOr;
use super::generating::{Effect, GeneratingFunction};
use super::groups::Group;
use super::items::Item;
use super::poly::Poly;
use super::symbol::Symbol;
use crate::normal_form::bdd::{AtomId, Bdd};
use crate::normal_form::logic::Members;

#[derive(Default)]
pub struct Layout {
    /// The members of the next class: those of these blocks that satisfy this formula. A class about
    /// named elements has none.
    pub members: Option<(Vec<usize>, Bdd)>,
    pub classes: Vec<Class>,
    /// The groups that have tables of their own.
    pub tables: Vec<Group>,
    pub rows: Vec<RowLayout>,
    pub recursion: RecursionLayout,
    pub network: Option<NetworkLayout>,
    /// The value of each deferred definition, which is a product of counts.
    pub deferred: BTreeMap<AtomId, Poly>,
    /// The existential definitions that may be true without a witness.
    pub relaxed: Vec<usize>,
    /// The formulas about the core atoms.
    pub core: Vec<Item>,
}

/// Some elements that each choose `atoms`, subject to `items`.
pub struct Class {
    pub members: Option<(Vec<usize>, Bdd)>,
    pub items: Vec<Item>,
    pub atoms: BTreeSet<AtomId>,
    pub divisions: Divisions,
}

/// What became of each component of the items of a class.
pub type Divisions = FxHashMap<Vec<Item>, Division>;

pub enum Division {
    /// Its elements are divided by this atom, which adds to this count.
    By(AtomId, Symbol),
    Listed(GeneratingFunction),
}

/// The groups that add to some local counts, and the items that give an element the weight of its row.
pub struct RowLayout {
    pub groups: Vec<Group>,
    pub weights: Vec<Item>,
}

/// The graph behind the table of a [network](super::network).
pub struct NetworkLayout {
    pub graph: AndOr,
    /// The tuples that it has taken from a group, by the private atoms of that group.
    pub touched: BTreeMap<BTreeSet<AtomId>, BTreeSet<Members>>,
}

/// What the numbers in a [`Recursion`](super::recursion::Recursion) stand for.
#[derive(Default)]
pub struct RecursionLayout {
    /// For each of its blocks: the index among all blocks, and the items and atoms of a start.
    pub starts: Vec<(usize, Vec<Item>, BTreeSet<AtomId>)>,
    /// The items of a start mark it with one weight. This is the state that each mark leads to.
    pub marks: Vec<Option<usize>>,
    /// The items about two elements, in both orders.
    pub pairs: Vec<Item>,
    /// The effect of each kind of gain on the earlier and on the later element.
    pub gains: Vec<[Effect; 2]>,
}
