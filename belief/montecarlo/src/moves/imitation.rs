//! A change of one element's cell, with its rows drawn again to suit. The move is our own, and is
//! accepted by the rule of Hastings (1970).
//!
//! In a dense world an element cannot change its unary atoms alone, since all its links would then be
//! untypical. So it takes another element as a *model*. It copies the model's cell, which is its
//! unary atoms and its values under functions. Its link to each other element is then drawn from the
//! model's links to elements of the same class. The way back imitates a model with the old cell.
//!
//! The classes, and the links of both models, leave out the element that changes. They are therefore
//! the same on the way there and on the way back.

use itertools::Itertools;
use worlds_language::Sort;

use super::walker::Walker;
use crate::network::CountNetwork;
use crate::network::table::{Kind, population};
use crate::random::Random;
use crate::tuning::{INVENTION, LINK_STEPS, MOST_ATOMS_IN_A_MOVE, READ_STEPS};

/// A binary predicate, and the argument that an element fills.
type Port = (usize, usize);

/// What can be said of one element of each sort, and the sort of the element that changes.
pub struct Imitation {
    sort: Sort,
    /// For each sort, its unary predicates and functions, and the relations that have a diagonal.
    cell_tables: Vec<Vec<usize>>,
    /// For each sort, its ports.
    ports: Vec<Vec<Port>>,
    /// The tables that it may change.
    pub tables: Vec<usize>,
}

impl Imitation {
    /// The move for a sort that has links in some of the `free` tables.
    pub fn new(network: &CountNetwork, sort: Sort, free: &[usize]) -> Option<Self> {
        let mut cell_tables = vec![Vec::new(); network.sizes.len()];
        let mut ports = vec![Vec::new(); network.sizes.len()];
        for &index in free {
            let table = &network.tables[index];
            match (table.kind, &table.sorts[..]) {
                (Kind::Predicate, [own]) | (Kind::Function, [own, _]) => {
                    cell_tables[own.0].push(index)
                }
                (Kind::Predicate, [first, second]) => {
                    ports[first.0].push((index, 0));
                    ports[second.0].extend((!table.is_symmetric).then_some((index, 1)));
                    let has_diagonal = table.is_square() && !table.is_irreflexive;
                    cell_tables[first.0].extend(has_diagonal.then_some(index));
                }
                _ => {}
            }
        }
        let linked = ports[sort.0].iter().map(|port| port.0);
        let tables = linked.chain(cell_tables[sort.0].iter().copied()).collect();
        let largest = network.sizes.iter().max()?;
        ((1..32).contains(&ports[sort.0].len()) && *largest <= MOST_ATOMS_IN_A_MOVE)
            .then_some(Imitation { sort, cell_tables, ports, tables })
    }

    pub fn has_cell_tables(&self) -> bool {
        !self.cell_tables[self.sort.0].is_empty()
    }
}

fn link(axis: usize, element: usize, other: usize) -> [usize; 2] {
    if axis == 0 { [element, other] } else { [other, element] }
}

fn mix(hash: u32, value: usize) -> u32 {
    (hash.rotate_left(5) ^ value as u32).wrapping_mul(0x9E37_79B1)
}

/// The links of a model to the elements of one sort. A link has a bit for each port.
struct Habits {
    /// The class of each other element in the high half, and the link in the low half. It is sorted.
    by_class: Vec<u64>,
    /// The links alone, sorted.
    links: Vec<u64>,
    ports: usize,
}

/// The part of a sorted list that lies from `low` to `high`.
fn between(sorted: &[u64], low: u64, high: u64) -> &[u64] {
    &sorted[sorted.partition_point(|&it| it < low)..sorted.partition_point(|&it| it <= high)]
}

impl Habits {
    fn class(&self, class: u32) -> &[u64] {
        let low = u64::from(class) << 32;
        between(&self.by_class, low, low | u64::from(u32::MAX))
    }

    /// A link to a member of the class. Now and then it is a link to anything, or any link at all.
    fn draw(&self, class: u32, random: &mut Random) -> u32 {
        for seen in [self.class(class), &self.links] {
            let place = random.unit() * (seen.len() as f64 + INVENTION);
            if let Some(&link) = seen.get(place as usize) {
                return link as u32;
            }
        }
        random.below(1 << self.ports) as u32
    }

    /// The chance that [`Habits::draw`] gives this link.
    fn chance(&self, class: u32, link: u32) -> f64 {
        let smoothed = |seen: &[u64], entry, prior: f64| {
            (between(seen, entry, entry).len() as f64 + INVENTION * prior)
                / (seen.len() as f64 + INVENTION)
        };
        let anywhere = smoothed(&self.links, link.into(), 0.5f64.powi(self.ports as i32));
        smoothed(self.class(class), u64::from(class) << 32 | u64::from(link), anywhere)
    }
}

impl Walker<'_, '_> {
    pub(super) fn imitate(&mut self, imitation: &Imitation) -> Option<f64> {
        let (network, sort) = (self.state.network, imitation.sort);
        let size = network.sizes[sort.0];
        let [element, model] = self.two_elements(sort);
        let cell_tables = self.some_cell_tables(&imitation.cell_tables[sort.0]);
        self.state.steps += 2 * READ_STEPS * (size * (1 + cell_tables.len())) as u64;
        let state = &*self.state;
        let [peers, rivals] = [element, model].map(|like| {
            let wanted =
                cell_tables.iter().map(|&it| (it, state.cell_value(it, like))).collect_vec();
            let is_alike =
                |other| wanted.iter().all(|&(it, value)| state.cell_value(it, other) == value);
            (0..size).filter(|&other| other != element && is_alike(other)).collect_vec()
        });
        let former = *peers.get(self.random.below(peers.len()))?;
        let mut ratio = (peers.len() as f64 / rivals.len() as f64).ln();

        let mut changes = Vec::new();
        for other in (0..network.sizes.len()).map(Sort) {
            let leads_there =
                |&&(table, axis): &&Port| network.tables[table].sorts[1 - axis] == other;
            let ports = imitation.ports[sort.0].iter().filter(leads_there).copied().collect_vec();
            if !ports.is_empty() {
                let classes = self.classes(imitation, other, element);
                let elements = [element, model, former];
                ratio += self.draw_links(&ports, &classes, elements, other == sort, &mut changes);
            }
        }
        for index in cell_tables {
            self.set_cell_value(index, element, self.state.cell_value(index, model))?;
        }
        for (table, tuple, value) in changes {
            self.set(table, &tuple, value)?;
        }
        Some(ratio)
    }

    /// Some of the tables of a cell. Functions and diagonals are often left out, since they may say
    /// nothing of links.
    fn some_cell_tables(&mut self, cell_tables: &[usize]) -> Vec<usize> {
        let (mut chosen, tables) = (self.some_of(cell_tables), &self.state.network.tables);
        for kind in [Kind::Function, Kind::Predicate] {
            if self.random.coin() {
                chosen.retain(|&it| tables[it].kind != kind || tables[it].sorts.len() == 1);
            }
        }
        chosen
    }

    /// A class for each element of a sort, by part of its cell and perhaps by which of its rows are
    /// empty.
    fn classes(&mut self, imitation: &Imitation, sort: Sort, changing: usize) -> Vec<u32> {
        let cell_tables = self.some_cell_tables(&imitation.cell_tables[sort.0]);
        let ports = if self.random.coin() { &imitation.ports[sort.0][..] } else { &[] };
        let (state, size) = (&*self.state, self.state.network.sizes[sort.0]);
        let degree = |element, (index, axis): Port| {
            let table = &state.network.tables[index];
            let row = table.row(&state.bits, &link(axis, element, 0), 1 - axis);
            let is_linked = table.sorts[1 - axis] == imitation.sort
                && state.holds(index, &link(axis, element, changing));
            population(row) - usize::from(is_linked)
        };
        let class = |element| {
            let marks = cell_tables.iter().map(|&index| state.cell_value(index, element));
            marks.chain(ports.iter().map(|&port| degree(element, port).min(1))).fold(1, mix)
        };
        let classes = (0..size).map(class).collect();
        self.state.steps += READ_STEPS * (size * (cell_tables.len() + 2 * ports.len())) as u64;
        classes
    }

    /// Lists the atoms that give an element new links to one sort. Returns their part of the ratio.
    fn draw_links(
        &mut self,
        ports: &[Port],
        classes: &[u32],
        [element, model, former]: [usize; 3],
        is_own_sort: bool,
        changes: &mut Vec<(usize, [usize; 2], bool)>,
    ) -> f64 {
        let state = &*self.state;
        let link_of = |from, to| {
            let bits =
                ports.iter().rev().map(|&(table, axis)| state.holds(table, &link(axis, from, to)));
            bits.fold(0, |link, bit| link << 1 | u32::from(bit))
        };
        let others = |than| {
            (0..classes.len()).filter(move |&it| !is_own_sort || it != element && it != than)
        };
        let [new, old] = [model, former].map(|from| {
            let entry = |to| u64::from(classes[to]) << 32 | u64::from(link_of(from, to));
            let by_class = others(from).map(entry).sorted_unstable().collect_vec();
            let links = by_class.iter().map(|&it| u64::from(it as u32)).sorted_unstable().collect();
            Habits { by_class, links, ports: ports.len() }
        });
        let mut ratio = 0.0;
        for other in others(element) {
            let class = classes[other];
            let (before, after) = (link_of(element, other), new.draw(class, self.random));
            ratio += (old.chance(class, before) / new.chance(class, after)).ln();
            for (bit, &(table, axis)) in ports.iter().enumerate() {
                if (before ^ after) >> bit & 1 == 1 {
                    changes.push((table, link(axis, element, other), after >> bit & 1 == 1));
                }
            }
        }
        self.state.steps +=
            (LINK_STEPS + 3 * READ_STEPS * ports.len() as u64) * classes.len() as u64;
        ratio
    }
}
