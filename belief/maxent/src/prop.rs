//! Quantifier-free formulas, shared in one table so that equal formulas have equal names.

use std::cell::RefCell;
use std::ops::Not;
use std::rc::Rc;

use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};

/// A formula in [`Props`]. The lowest bit negates it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Prop(u32);

impl Prop {
    pub const TRUE: Prop = Prop(0);
    pub const FALSE: Prop = Prop(1);

    pub fn is_negated(self) -> bool {
        self.0 & 1 == 1
    }

    pub fn unsigned(self) -> Prop {
        Prop(self.0 & !1)
    }

    /// This formula if `keep`, else its negation.
    pub fn signed(self, keep: bool) -> Prop {
        Prop(self.0 ^ u32::from(!keep))
    }
}

impl Not for Prop {
    type Output = Prop;

    fn not(self) -> Prop {
        self.signed(false)
    }
}

impl From<bool> for Prop {
    fn from(value: bool) -> Prop {
        Prop::TRUE.signed(value)
    }
}

/// Something that denotes an element. A *class* is a formula about [`Name::Member`] alone.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Name {
    Const(usize),
    Member,
    /// The variable of the binder at this depth, counted from 1.
    Var(usize),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Atom {
    /// A unary predicate.
    Is(usize, Name),
    /// A nullary predicate.
    Flag(usize),
    /// An equality, with the smaller name first.
    Same(Name, Name),
    /// A class has at least so many members.
    AtLeast(Prop, i128),
    /// The inequality with this index holds.
    Row(usize),
}

impl Atom {
    /// Whether it speaks of the sizes of classes.
    pub fn is_global(self) -> bool {
        matches!(self, Atom::AtLeast(..) | Atom::Row(_))
    }

    pub fn names(self) -> impl Iterator<Item = Name> {
        let names = match self {
            Atom::Is(_, name) => [Some(name), None],
            Atom::Same(left, right) => [Some(left), Some(right)],
            _ => [None, None],
        };
        names.into_iter().flatten()
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Node {
    True,
    Atom(Atom),
    And(Rc<[Prop]>),
}

/// A class over at most this many predicates is identified by its truth table.
const TABLE_PREDICATES: usize = 10;

/// The atoms of a class and its value in each of their cells.
type Table = (Vec<Atom>, Vec<u64>);

pub struct Props {
    /// Each node, with the depth of its deepest variable.
    nodes: RefCell<Vec<(Node, usize)>>,
    index: RefCell<FxHashMap<Node, Prop>>,
    tables: RefCell<FxHashMap<Table, Prop>>,
}

impl Props {
    pub fn new() -> Self {
        let nodes = RefCell::new(vec![(Node::True, 0)]);
        Props { nodes, index: RefCell::default(), tables: RefCell::default() }
    }

    /// The node of a formula, whatever its sign.
    pub fn node(&self, prop: Prop) -> Node {
        self.nodes.borrow()[prop.0 as usize / 2].0.clone()
    }

    /// The depth of the deepest variable that occurs, or 0.
    pub fn depth(&self, prop: Prop) -> usize {
        self.nodes.borrow()[prop.0 as usize / 2].1
    }

    fn intern(&self, node: Node, depth: usize) -> Prop {
        *self.index.borrow_mut().entry(node).or_insert_with_key(|node| {
            let mut nodes = self.nodes.borrow_mut();
            nodes.push((node.clone(), depth));
            Prop(2 * (nodes.len() as u32 - 1))
        })
    }

    /// An atom, or its truth value where that is the same at all large sizes.
    pub fn atom(&self, atom: Atom) -> Prop {
        match atom {
            Atom::Same(left, right) if left == right => Prop::TRUE,
            Atom::Same(left, right) if left > right => self.atom(Atom::Same(right, left)),
            Atom::AtLeast(_, ..=0) | Atom::AtLeast(Prop::TRUE, _) => Prop::TRUE,
            Atom::AtLeast(Prop::FALSE, _) => Prop::FALSE,
            _ => {
                let depth = if let Some(Name::Var(depth)) = atom.names().max() { depth } else { 0 };
                self.intern(Node::Atom(atom), depth)
            }
        }
    }

    pub fn all(&self, parts: impl IntoIterator<Item = Prop>) -> Prop {
        let flat = parts.into_iter().flat_map(|part| self.conjuncts(part));
        let flat = flat.sorted_unstable().dedup().collect_vec();
        if flat.contains(&Prop::FALSE) || flat.windows(2).any(|pair| pair[0] == !pair[1]) {
            return Prop::FALSE;
        }
        match flat[..] {
            [] => Prop::TRUE,
            [only] => only,
            _ => {
                let depth = flat.iter().map(|&part| self.depth(part)).max().unwrap_or(0);
                self.intern(Node::And(flat.into()), depth)
            }
        }
    }

    pub fn any(&self, parts: impl IntoIterator<Item = Prop>) -> Prop {
        !self.all(parts.into_iter().map(Prop::not))
    }

    pub fn iff(&self, left: Prop, right: Prop) -> Prop {
        self.all([self.any([!left, right]), self.any([left, !right])])
    }

    pub fn conjuncts(&self, prop: Prop) -> Vec<Prop> {
        match self.node(prop) {
            Node::True if !prop.is_negated() => Vec::new(),
            Node::And(parts) if !prop.is_negated() => parts.to_vec(),
            _ => vec![prop],
        }
    }

    /// The unsigned formulas within `roots`, each after its parts.
    pub fn within(&self, roots: impl IntoIterator<Item = Prop>) -> Vec<Prop> {
        let mut pending = roots.into_iter().collect_vec();
        let mut seen = FxHashSet::default();
        while let Some(prop) = pending.pop() {
            if seen.insert(prop.unsigned())
                && let Node::And(parts) = self.node(prop)
            {
                pending.extend(parts.iter());
            }
        }
        seen.into_iter().sorted_unstable().collect()
    }

    pub fn atoms(&self, prop: Prop) -> Vec<Atom> {
        let atom = |part| if let Node::Atom(atom) = self.node(part) { Some(atom) } else { None };
        self.within([prop]).into_iter().filter_map(atom).collect()
    }

    /// Puts `image(part)` for each unsigned part that has one.
    pub fn replace(&self, prop: Prop, mut image: impl FnMut(Prop) -> Option<Prop>) -> Prop {
        let mut images: FxHashMap<Prop, Prop> = FxHashMap::default();
        let find = |images: &FxHashMap<Prop, Prop>, part: Prop| {
            images[&part.unsigned()].signed(!part.is_negated())
        };
        for part in self.within([prop]) {
            let new = image(part).unwrap_or_else(|| match self.node(part) {
                Node::And(parts) => self.all(parts.iter().map(|&part| find(&images, part))),
                _ => part,
            });
            images.insert(part, new);
        }
        find(&images, prop)
    }

    /// Puts `image(atom)` for each atom that has one.
    pub fn substitute(&self, prop: Prop, mut image: impl FnMut(Atom) -> Option<Prop>) -> Prop {
        self.replace(prop, |part| match self.node(part) {
            Node::Atom(atom) => image(atom),
            _ => None,
        })
    }

    pub fn rename(&self, prop: Prop, from: Name, to: Name) -> Prop {
        let new = |name| if name == from { to } else { name };
        self.substitute(prop, |atom| match atom {
            Atom::Is(pred, name) => Some(self.atom(Atom::Is(pred, new(name)))),
            Atom::Same(left, right) => Some(self.atom(Atom::Same(new(left), new(right)))),
            _ => None,
        })
    }

    /// One name for all the spellings of a short class over the same predicates.
    pub fn canonical(&self, class: Prop) -> Prop {
        let atoms = self.atoms(class).into_iter().sorted().collect_vec();
        if atoms.len() > TABLE_PREDICATES {
            return class;
        }
        let parts = self.within([class]);
        let word = |word: usize| {
            let mut values: FxHashMap<Prop, u64> = FxHashMap::default();
            let value = |values: &FxHashMap<Prop, u64>, part: Prop| {
                values[&part.unsigned()] ^ if part.is_negated() { !0 } else { 0 }
            };
            for &part in &parts {
                let bits = match self.node(part) {
                    Node::True => !0,
                    Node::Atom(atom) => {
                        let place = atoms.partition_point(|&other| other < atom);
                        (0..64).map(|bit| (((64 * word + bit) >> place & 1) as u64) << bit).sum()
                    }
                    Node::And(inner) => inner.iter().fold(!0, |all, &p| all & value(&values, p)),
                };
                values.insert(part, bits);
            }
            value(&values, class)
        };
        let table = (0..(1usize << atoms.len()).div_ceil(64)).map(word).collect_vec();
        match table.iter().all_equal_value() {
            Ok(0) => Prop::FALSE,
            Ok(&u64::MAX) => Prop::TRUE,
            _ => *self.tables.borrow_mut().entry((atoms, table)).or_insert(class),
        }
    }
}
