//! The generating function of one member of a class. It has a term for each outcome, such as a cell
//! or a 2-table, in which a symbol's exponent is what that outcome adds to the count.

use std::collections::{BTreeMap, BTreeSet};

use dashu::base::{Gcd, UnsignedAbs};
use dashu::integer::{IBig, UBig};
use itertools::Itertools;
use smallvec::SmallVec;

use worlds_base::linalg::Residue;

use super::symbol::Symbol;
use crate::collections::{connected, scramble};

/// What one outcome adds to each count, and the power of each weight: sorted, and without zeros.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Effect(pub SmallVec<[(Symbol, i32); 4]>);

impl Effect {
    pub fn on(&self, symbol: Symbol) -> i32 {
        self.0.iter().find(|entry| entry.0 == symbol).map_or(0, |entry| entry.1)
    }

    pub fn add(&mut self, symbol: Symbol, amount: i32) {
        match self.0.binary_search_by_key(&symbol, |entry| entry.0) {
            Ok(index) => self.0[index].1 += amount,
            Err(index) => self.0.insert(index, (symbol, amount)),
        }
        self.0.retain(|entry| entry.1 != 0);
    }

    pub fn plus(&self, other: &Effect) -> Effect {
        let mut sum = self.clone();
        other.0.iter().for_each(|&(symbol, amount)| sum.add(symbol, amount));
        sum
    }

    pub fn only(&self, kept: impl Fn(Symbol) -> bool) -> Effect {
        Effect(self.0.iter().copied().filter(|entry| kept(entry.0)).collect())
    }
}

/// The total weight of each effect. None is zero.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct GeneratingFunction(pub BTreeMap<Effect, IBig>);

impl FromIterator<(Effect, IBig)> for GeneratingFunction {
    fn from_iter<I: IntoIterator<Item = (Effect, IBig)>>(terms: I) -> Self {
        let mut sum = BTreeMap::<Effect, IBig>::new();
        terms.into_iter().for_each(|(effect, weight)| *sum.entry(effect).or_default() += weight);
        sum.retain(|_, weight| !weight.is_zero());
        GeneratingFunction(sum)
    }
}

impl GeneratingFunction {
    pub fn constant(weight: IBig) -> Self {
        [(Effect::default(), weight)].into_iter().collect()
    }

    /// Two outcomes with these weights, of which the second adds 1 to `count`.
    pub fn trial(count: Symbol, weights: [IBig; 2]) -> Self {
        let counted = Effect([(count, 1)].into_iter().collect());
        [Effect::default(), counted].into_iter().zip(weights).collect()
    }

    pub fn symbols(&self) -> BTreeSet<Symbol> {
        self.0.keys().flat_map(|effect| effect.0.iter().map(|entry| entry.0)).collect()
    }

    pub fn times(&self, other: &GeneratingFunction) -> GeneratingFunction {
        let pairs = self.0.iter().cartesian_product(&other.0);
        pairs.map(|((a, mine), (b, theirs))| (a.plus(b), mine * theirs)).collect()
    }

    pub fn map(&self, change: impl Fn(&Effect) -> Effect) -> GeneratingFunction {
        self.0.iter().map(|(effect, weight)| (change(effect), weight.clone())).collect()
    }

    /// Divides out, and returns, the effect and the factor that all outcomes share. There must be
    /// an outcome.
    pub fn take_common(&mut self) -> (Effect, IBig) {
        let mut common = Effect::default();
        for symbol in self.symbols() {
            common.add(symbol, self.0.keys().map(|effect| effect.on(symbol)).min().unwrap_or(0));
        }
        if !common.0.is_empty() {
            *self = self.map(|effect| {
                let mut rest = effect.clone();
                common.0.iter().for_each(|&(symbol, amount)| rest.add(symbol, -amount));
                rest
            });
        }
        let magnitude = self.0.values().fold(UBig::ZERO, |g, weight| g.gcd(weight.unsigned_abs()));
        let factor = self.0.values().next().map_or(IBig::ONE, IBig::signum) * magnitude;
        self.0.values_mut().for_each(|weight| *weight /= &factor);
        (common, factor)
    }

    /// Two factors with no common symbol, if there are any. [`Self::take_common`] must have run.
    pub fn factor(&self) -> Option<[GeneratingFunction; 2]> {
        if self.0.len() < 4 {
            return None;
        }
        let part = self.likely_factor()?;
        let split = |effect: &Effect| {
            [true, false].map(|inside| effect.only(|symbol| part.contains(&symbol) == inside))
        };
        let corner = split(self.0.keys().next()?);
        let [left, right] = [0, 1].map(|side| {
            let terms = self.0.iter().map(|(effect, weight)| (split(effect), weight));
            let line = terms.filter(|(effect, _)| effect[1 - side] == corner[1 - side]);
            let mut line: GeneratingFunction =
                line.map(|(effect, weight)| (effect[side].clone(), weight.clone())).collect();
            line.take_common();
            line
        });
        let agrees = |(effect, weight): (&Effect, &IBig)| {
            let [a, b] = split(effect);
            left.0.get(&a).zip(right.0.get(&b)).is_some_and(|(a, b)| a * b == *weight)
        };
        let is_product = left.0.len() * right.0.len() == self.0.len() && self.0.iter().all(agrees);
        is_product.then_some([left, right])
    }

    /// Some of the symbols, which seem independent of the rest. Symbols `u` and `v` can lie in
    /// different factors of `p` only if `p * d²p/dudv = dp/du * dp/dv`, which is tested at one
    /// pseudorandom point.
    fn likely_factor(&self) -> Option<Vec<Symbol>> {
        let symbols = self.symbols().into_iter().collect_vec();
        let count = symbols.len();
        let mut whole = Residue::default();
        let (mut first, mut second) = (vec![whole; count], vec![vec![whole; count]; count]);
        for (effect, weight) in &self.0 {
            let (mut value, mut powers) = (Residue::from(weight), Vec::new());
            for &(symbol, power) in &effect.0 {
                let index = symbols.partition_point(|&other| other < symbol);
                value = value * Residue::from(scramble(index as u64 + 1)).pow(power as u64);
                powers.push((index, Residue::from(power as u64)));
            }
            whole += value;
            for &(u, a) in &powers {
                first[u] += value * a;
                powers.iter().for_each(|&(v, b)| second[u][v] += value * a * b);
            }
        }
        let linked = |u: usize, v: usize| whole * second[u][v] != first[u] * first[v];
        let links = |&u: &usize| (0..count).filter(move |&v| u == v || linked(u, v));
        let groups = connected((0..count).collect(), links);
        (groups.len() > 1).then(|| groups[0].iter().map(|&index| symbols[index]).collect())
    }
}
