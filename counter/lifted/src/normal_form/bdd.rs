//! Reduced ordered binary decision diagrams (Bryant 1986), as the canonical form of quantifier-free
//! formulas. They are written here because every operation must count its work and stop on time.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use itertools::Itertools;
use rustc_hash::FxHashMap;
use worlds_base::Budget;

use super::effort::Effort;
use crate::Reason;
use crate::tuning::MAX_HEIGHT;

/// A variable of the diagrams: the index of an atom.
pub type AtomId = u32;

/// A Boolean function. Equal functions are equal values.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Bdd(u32);

impl Bdd {
    pub const FALSE: Bdd = Bdd(0);
    pub const TRUE: Bdd = Bdd(1);

    pub fn of(value: bool) -> Bdd {
        Bdd(u32::from(value))
    }

    pub fn is_constant(self) -> bool {
        self.0 < 2
    }
}

/// The store of all diagrams. Once its effort has failed, operations return at once with arbitrary
/// results, so a caller must check the effort before it trusts one.
pub struct Diagrams {
    nodes: Vec<(AtomId, Bdd, Bdd)>,
    heights: Vec<u16>,
    unique: FxHashMap<(AtomId, Bdd, Bdd), Bdd>,
    choices: FxHashMap<(Bdd, Bdd, Bdd), Bdd>,
    cofactors: FxHashMap<(Bdd, AtomId, bool), Bdd>,
    supports: FxHashMap<Bdd, Rc<[AtomId]>>,
    pub effort: Effort,
}

impl Diagrams {
    pub fn new(budget: &Budget) -> Self {
        Diagrams {
            nodes: [Bdd::FALSE, Bdd::TRUE].map(|leaf| (AtomId::MAX, leaf, leaf)).to_vec(),
            heights: vec![0, 0],
            unique: FxHashMap::default(),
            choices: FxHashMap::default(),
            cofactors: FxHashMap::default(),
            supports: FxHashMap::default(),
            effort: Effort::new(budget),
        }
    }

    /// The first atom of `f`, and `f` when that is false and true.
    pub fn top(&self, f: Bdd) -> (AtomId, Bdd, Bdd) {
        self.nodes[f.0 as usize]
    }

    fn node(&mut self, atom: AtomId, low: Bdd, high: Bdd) -> Bdd {
        if low == high {
            return low;
        }
        self.effort.work += 1;
        let height = 1 + self.heights[low.0 as usize].max(self.heights[high.0 as usize]);
        if height > MAX_HEIGHT {
            self.effort.fail(Reason::TooDeep);
            return low;
        }
        *self.unique.entry((atom, low, high)).or_insert_with(|| {
            self.nodes.push((atom, low, high));
            self.heights.push(height);
            Bdd(self.nodes.len() as u32 - 1)
        })
    }

    pub fn literal(&mut self, atom: AtomId, value: bool) -> Bdd {
        self.node(atom, Bdd::of(!value), Bdd::of(value))
    }

    fn branches(&self, f: Bdd, atom: AtomId) -> (Bdd, Bdd) {
        let (top, low, high) = self.top(f);
        if top == atom { (low, high) } else { (f, f) }
    }

    /// If `f` then `g` else `h`.
    pub fn ite(&mut self, f: Bdd, g: Bdd, h: Bdd) -> Bdd {
        if f == Bdd::TRUE || g == h {
            return g;
        }
        if f == Bdd::FALSE || self.effort.spend(0).is_err() {
            return h;
        }
        if (g, h) == (Bdd::TRUE, Bdd::FALSE) {
            return f;
        }
        if let Some(&known) = self.choices.get(&(f, g, h)) {
            return known;
        }
        self.effort.work += 1;
        let atom = self.top(f).0.min(self.top(g).0).min(self.top(h).0);
        let [(f0, f1), (g0, g1), (h0, h1)] = [f, g, h].map(|part| self.branches(part, atom));
        let (low, high) = (self.ite(f0, g0, h0), self.ite(f1, g1, h1));
        let result = self.node(atom, low, high);
        self.choices.insert((f, g, h), result);
        result
    }

    pub fn not(&mut self, f: Bdd) -> Bdd {
        self.ite(f, Bdd::FALSE, Bdd::TRUE)
    }

    pub fn and(&mut self, f: Bdd, g: Bdd) -> Bdd {
        self.ite(f, g, Bdd::FALSE)
    }

    pub fn or(&mut self, f: Bdd, g: Bdd) -> Bdd {
        self.ite(f, Bdd::TRUE, g)
    }

    /// `f` or its negation.
    pub fn signed(&mut self, f: Bdd, positive: bool) -> Bdd {
        if positive { f } else { self.not(f) }
    }

    pub fn all(&mut self, parts: impl IntoIterator<Item = Bdd>) -> Bdd {
        parts.into_iter().tree_reduce(|f, g| self.and(f, g)).unwrap_or(Bdd::TRUE)
    }

    pub fn any(&mut self, parts: impl IntoIterator<Item = Bdd>) -> Bdd {
        parts.into_iter().tree_reduce(|f, g| self.or(f, g)).unwrap_or(Bdd::FALSE)
    }

    /// `f` with one atom fixed.
    pub fn given(&mut self, f: Bdd, atom: AtomId, value: bool) -> Bdd {
        let (top, low, high) = self.top(f);
        if top > atom {
            return f;
        }
        if top == atom {
            return if value { high } else { low };
        }
        if let Some(&known) = self.cofactors.get(&(f, atom, value)) {
            return known;
        }
        let (low, high) = (self.given(low, atom, value), self.given(high, atom, value));
        let result = self.node(top, low, high);
        self.cofactors.insert((f, atom, value), result);
        result
    }

    /// `f` with every atom fixed for which `value` has an answer.
    pub fn fix(&mut self, f: Bdd, value: impl Fn(AtomId) -> Option<bool>) -> Bdd {
        self.effort.work += 1;
        let atoms = self.support(f);
        atoms.iter().fold(f, |f, &atom| value(atom).map_or(f, |value| self.given(f, atom, value)))
    }

    /// `f` with every atom outside `kept` existentially quantified.
    pub fn project(&mut self, f: Bdd, kept: impl Fn(AtomId) -> bool) -> Bdd {
        self.support(f).iter().filter(|&&atom| !kept(atom)).fold(f, |f, &atom| {
            let (low, high) = (self.given(f, atom, false), self.given(f, atom, true));
            self.or(low, high)
        })
    }

    /// A small function that agrees with `f` wherever `care` holds (Coudert and Madre's restrict).
    pub fn simplify(&mut self, f: Bdd, care: Bdd) -> Bdd {
        if f.is_constant() || care.is_constant() || self.effort.spend(0).is_err() {
            return f;
        }
        self.effort.work += 1;
        let (atom, low, high) = self.top(f);
        let (first, care_low, care_high) = self.top(care);
        if first < atom {
            let either = self.or(care_low, care_high);
            return self.simplify(f, either);
        }
        match self.branches(care, atom) {
            (Bdd::FALSE, care) => self.simplify(high, care),
            (care, Bdd::FALSE) => self.simplify(low, care),
            (care_low, care_high) => {
                let (low, high) = (self.simplify(low, care_low), self.simplify(high, care_high));
                self.node(atom, low, high)
            }
        }
    }

    /// `f` with each atom replaced by a function.
    pub fn compose(&mut self, f: Bdd, image: &FxHashMap<AtomId, Bdd>) -> Bdd {
        self.compose_with(f, image, &mut FxHashMap::default())
    }

    fn compose_with(
        &mut self,
        f: Bdd,
        image: &FxHashMap<AtomId, Bdd>,
        done: &mut FxHashMap<Bdd, Bdd>,
    ) -> Bdd {
        if f.is_constant() {
            return f;
        }
        if let Some(&known) = done.get(&f) {
            return known;
        }
        let (atom, low, high) = self.top(f);
        let (low, high) =
            (self.compose_with(low, image, done), self.compose_with(high, image, done));
        let result = self.ite(image[&atom], high, low);
        done.insert(f, result);
        result
    }

    /// The nodes of `f`, each with its atom.
    pub fn nodes_of(&self, f: Bdd) -> FxHashMap<Bdd, AtomId> {
        let (mut seen, mut stack) = (FxHashMap::default(), vec![f]);
        while let Some(g) = stack.pop() {
            let (atom, low, high) = self.top(g);
            if !g.is_constant() && seen.insert(g, atom).is_none() {
                stack.extend([low, high]);
            }
        }
        seen
    }

    /// The atoms that `f` depends on, in order.
    pub fn support(&mut self, f: Bdd) -> Rc<[AtomId]> {
        if let Some(known) = self.supports.get(&f) {
            return known.clone();
        }
        let seen = self.nodes_of(f);
        self.effort.work += seen.len() as u64;
        let atoms: Rc<[AtomId]> = seen.into_values().sorted().dedup().collect();
        self.supports.insert(f, atoms.clone());
        atoms
    }

    /// The values that `formulas` force, one after another: unit propagation. If they clash, the
    /// values make one of them false.
    pub fn forced(&mut self, mut formulas: Vec<Bdd>) -> BTreeMap<AtomId, bool> {
        let (mut values, mut readers) = (BTreeMap::new(), FxHashMap::<_, Vec<_>>::default());
        for (index, &f) in formulas.iter().enumerate() {
            self.support(f).iter().for_each(|&atom| readers.entry(atom).or_default().push(index));
        }
        let mut unread = BTreeSet::from_iter(0..formulas.len());
        while let Some(index) = unread.pop_first().filter(|_| self.effort.spend(1).is_ok()) {
            let f = self.fix(formulas[index], |atom| values.get(&atom).copied());
            formulas[index] = f;
            for (atom, value) in self.implied(f) {
                values.insert(atom, value);
                unread.extend(&readers[&atom]);
            }
        }
        values
    }

    /// The atoms that have the same value in every model of `f`. That is so if no path to true
    /// skips the atom, and all such paths leave it by the same side.
    fn implied(&mut self, f: Bdd) -> Vec<(AtomId, bool)> {
        let (mut implied, mut front) = (Vec::new(), BTreeSet::from([(self.top(f).0, f)]));
        while let Some(&(atom, _)) = front.first().filter(|first| first.0 != AtomId::MAX) {
            let later = front.split_off(&(atom + 1, Bdd::FALSE));
            let mut is_possible = [!later.is_empty(); 2];
            for (_, node) in std::mem::replace(&mut front, later) {
                self.effort.work += 1;
                let (_, low, high) = self.top(node);
                for (side, next) in
                    [low, high].into_iter().enumerate().filter(|e| e.1 != Bdd::FALSE)
                {
                    is_possible[side] = true;
                    front.insert((self.top(next).0, next));
                }
            }
            implied.extend((is_possible[0] != is_possible[1]).then_some((atom, is_possible[1])));
        }
        implied
    }

    /// The true atoms of the least model of a satisfiable `f`.
    pub fn model(&self, mut f: Bdd) -> Vec<AtomId> {
        let mut atoms = Vec::new();
        while !f.is_constant() {
            let (atom, low, high) = self.top(f);
            f = if low == Bdd::FALSE { high } else { low };
            atoms.extend((low == Bdd::FALSE).then_some(atom));
        }
        atoms
    }
}
