//! Orders in which to decide atoms, such that many permutations keep each layer in place.

use std::collections::BTreeSet;

use itertools::Itertools;
use smallvec::SmallVec;
use worlds_counter::Var;
use worlds_language::Symbol;

use super::group::Group;
use crate::atoms::Atoms;
use crate::task::Task;

/// What ends at a place in a [`Plan`]. Each kind implies those before it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Boundary {
    /// The atoms over one set of elements.
    Cell,
    /// Everything about one more element, or one more row.
    Layer,
    /// A symbol, or a group of them.
    Phase,
}

pub(crate) struct Plan {
    pub order: Vec<Var>,
    /// The lengths of the prefixes of `order` at which to stop, ascending.
    pub stops: Vec<(usize, Boundary)>,
    /// Past a prefix this long, structures merge that differ only in atoms which no longer matter.
    pub forgets_after: Option<usize>,
}

#[derive(Clone, Copy, PartialEq)]
enum Strategy {
    /// Unary symbols, which leaves the sizes of their classes; then an element at a time.
    ClassesFirst,
    /// Each symbol of higher arity in turn, an element at a time; unary ones last, and with them
    /// the loops `R(x, x)`, which would only split the structures into more classes.
    ClassesLast,
    /// Unary symbols; then a row at a time.
    Rows,
    /// Unary symbols and the diagonals of functions; then an element at a time.
    Diagonal,
}

/// The plans worth trying. Pinned elements have the highest numbers, so they come last, and the
/// layers before them have all the symmetry of a smaller domain. An atom `is_open` unless propagation fixes it.
pub(crate) fn plans(
    task: &Task,
    atoms: &Atoms,
    group: &Group,
    is_open: impl Fn(Var) -> bool,
    may_forget: bool,
) -> Vec<Plan> {
    // A symbol that some statement constrains by itself has few structures, so it goes early.
    let alone: BTreeSet<_> = task
        .known
        .iter()
        .filter_map(|formula| {
            formula
                .symbols()
                .into_iter()
                .filter(|s| !matches!(s, Symbol::Const(_)))
                .exactly_one()
                .ok()
        })
        .collect();
    let mut plans = Vec::<Plan>::new();
    use Strategy::*;
    for strategy in [ClassesFirst, ClassesLast, Diagonal, Rows] {
        let key = |atom: usize| {
            let shape = &group.shapes[atom];
            let relation = &atoms.relations[shape.relation as usize];
            let arguments = &shape.points[..relation.arity];
            let rank = |&point: &u32| (point as usize % group.n, point as usize / group.n);
            let mut ranks: SmallVec<[_; 3]> = arguments.iter().map(rank).collect();
            if strategy != Rows {
                ranks.sort_unstable_by(|a, b| b.cmp(a));
                ranks.dedup();
            }
            let own = Some((!alone.contains(&relation.symbol), shape.relation));
            let is_loop = !relation.is_one_hot() && ranks.len() == 1;
            let phase = match (relation.arity, strategy) {
                (0, _) if relation.is_one_hot() => (4, own),
                (0, _) => (0, own),
                (1, ClassesLast) => (3, own),
                (1, _) => (1, own),
                (_, Diagonal) if relation.is_one_hot() && ranks.len() == 1 => (1, own),
                (_, ClassesLast) if is_loop && is_open(Var::new(atom)) => (3, own),
                (_, ClassesLast) => (2, own),
                _ => (2, None),
            };
            (phase, ranks)
        };
        let keyed =
            (0..atoms.count()).map(|atom| (key(atom), atom)).sorted_unstable().collect_vec();
        let boundary = |end: usize| match (&keyed[end - 1].0, keyed.get(end).map(|next| &next.0)) {
            (last, Some(next)) if last == next => None,
            (last, Some(next)) if last.0 == next.0 && last.1[0] == next.1[0] => {
                Some(Boundary::Cell)
            }
            (last, Some(next)) if last.0 == next.0 => Some(Boundary::Layer),
            _ => Some(Boundary::Phase),
        };
        let plan = Plan {
            stops: (1..=keyed.len()).filter_map(|end| Some((end, boundary(end)?))).collect(),
            order: keyed.iter().map(|keyed| Var::new(keyed.1)).collect(),
            forgets_after: keyed
                .iter()
                .position(|((phase, _), _)| *phase == (2, None))
                .filter(|_| may_forget && strategy == Rows),
        };
        if plans.iter().all(|known| known.order != plan.order) {
            plans.push(plan);
        }
    }
    plans
}
