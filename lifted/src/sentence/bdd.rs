//! Reduced ordered binary decision diagrams: the canonical form of quantifier-free formulas.

use std::rc::Rc;

use itertools::Itertools;
use rustc_hash::FxHashMap;
use worlds_base::Budget;

use super::effort::Effort;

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

/// The store of all diagrams. Once its effort has failed, results are garbage.
pub struct Diagrams {
    nodes: Vec<(AtomId, Bdd, Bdd)>,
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
        *self.unique.entry((atom, low, high)).or_insert_with(|| {
            self.nodes.push((atom, low, high));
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
    pub fn choose(&mut self, f: Bdd, g: Bdd, h: Bdd) -> Bdd {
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
        let (low, high) = (self.choose(f0, g0, h0), self.choose(f1, g1, h1));
        let result = self.node(atom, low, high);
        self.choices.insert((f, g, h), result);
        result
    }

    pub fn not(&mut self, f: Bdd) -> Bdd {
        self.choose(f, Bdd::FALSE, Bdd::TRUE)
    }

    pub fn and(&mut self, f: Bdd, g: Bdd) -> Bdd {
        self.choose(f, g, Bdd::FALSE)
    }

    pub fn or(&mut self, f: Bdd, g: Bdd) -> Bdd {
        self.choose(f, Bdd::TRUE, g)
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
        let result = self.choose(image[&atom], high, low);
        done.insert(f, result);
        result
    }

    /// The atoms that `f` depends on, in order.
    pub fn support(&mut self, f: Bdd) -> Rc<[AtomId]> {
        if let Some(known) = self.supports.get(&f) {
            return known.clone();
        }
        let (mut seen, mut stack) = (FxHashMap::default(), vec![f]);
        while let Some(g) = stack.pop() {
            let (atom, low, high) = self.top(g);
            if !g.is_constant() && seen.insert(g, atom).is_none() {
                stack.extend([low, high]);
            }
        }
        self.effort.work += seen.len() as u64;
        let atoms: Rc<[AtomId]> = seen.into_values().sorted().dedup().collect();
        self.supports.insert(f, atoms.clone());
        atoms
    }

    /// The values that every model of `f` gives to atoms.
    pub fn forced(&mut self, f: Bdd) -> Vec<(AtomId, bool)> {
        let literals =
            self.support(f).iter().copied().cartesian_product([false, true]).collect_vec();
        literals
            .into_iter()
            .filter(|&(atom, value)| self.given(f, atom, !value) == Bdd::FALSE)
            .collect()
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
