//! Rids a system of the counts that need not be known.

use std::collections::{BTreeMap, BTreeSet};

use dashu::base::Gcd;
use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::outcomes::Outcomes;
use super::poly::{Monomial, Poly, Symbol, WEIGHT, is_count};
use super::{Powers, System};

/// What takes the place of a count in an outcome, and how many times over.
type Heir = Option<(Symbol, i32)>;

impl System {
    /// Closes the counts that nothing adds to, and forgets those that need not be known.
    pub fn simplify(&mut self) {
        loop {
            self.settle();
            let fed: BTreeSet<_> = self.populations.keys().flat_map(Outcomes::symbols).collect();
            self.weights.retain(|weight, _| fed.contains(weight));
            let complete = self.read().into_iter().filter(|&s| is_count(s) && !fed.contains(&s));
            let complete = complete.map(|count| (count, Poly::default())).collect();
            self.substitute(&complete);
            self.tests.retain(|test| test.decided() != Some(true));
            let needed = self.read_outside_powers();
            let mut replaced = BTreeMap::new();
            for &count in fed.iter().filter(|&&s| is_count(s) && !needed.contains(&s)) {
                replaced.extend(self.fold(count).map(|weight| (count, weight)));
            }
            if replaced.is_empty() && complete.is_empty() {
                replaced = self.unite(&fed);
                if replaced.is_empty() {
                    return;
                }
            }
            let is_touched =
                |outcomes: &Outcomes| outcomes.symbols().iter().any(|s| replaced.contains_key(s));
            let touched = self.populations.extract_if(.., |outcomes, _| is_touched(outcomes));
            for (outcomes, size) in touched.collect_vec() {
                let outcomes = outcomes.map(|effect| {
                    let mut changed = effect.only(|symbol| !replaced.contains_key(&symbol));
                    for (symbol, amount) in &effect.0 {
                        if let Some(&Some((heir, times))) = replaced.get(symbol) {
                            changed.add(heir, amount * times);
                        }
                    }
                    changed
                });
                self.add(outcomes, &size);
            }
        }
    }

    /// Tries to do without a count that at most the exponents read. If they are linear in it, it
    /// becomes a weight, which is returned; if they ignore it, there is no need even for that.
    fn fold(&mut self, count: Symbol) -> Option<Heir> {
        let mut each = Powers::default();
        for (base, exponent) in &self.powers.0 {
            let slope = exponent.divide(count).0;
            if !slope.is_closed() || slope.denominator != 1 {
                return None;
            }
            each.add(base.clone(), &slope);
        }
        if each.0.is_empty() {
            return Some(None);
        }
        self.substitute(&[(count, Poly::default())].into());
        let weight = self.weights.last_key_value().map_or(WEIGHT, |(last, _)| last + 1);
        self.weights.insert(weight, vec![System { powers: each, ..System::default() }]);
        Some(Some((weight, 1)))
    }

    /// Where all that is read of two counts is `a + k b`, lets `a` stand for that. Their populations
    /// may then merge, which saves a sum.
    fn unite(&mut self, counts: &BTreeSet<Symbol>) -> BTreeMap<Symbol, Heir> {
        let mut polys = Vec::new();
        self.polys(&mut polys);
        let mut gradients = BTreeMap::<Symbol, BTreeMap<(usize, Monomial), i128>>::new();
        for (index, poly) in polys.into_iter().enumerate() {
            for (monomial, coefficient) in &poly.terms {
                for position in monomial.iter().positions(|&s| is_count(s) && counts.contains(&s)) {
                    let mut rest = monomial.clone();
                    let gradient = gradients.entry(rest.remove(position)).or_default();
                    *gradient.entry((index, rest)).or_default() += coefficient;
                }
            }
        }
        let mut parallel = FxHashMap::<_, Vec<_>>::default();
        for (count, mut gradient) in gradients {
            let divisor = gradient.values().fold(0, |g: u128, c| g.gcd(c.unsigned_abs())) as i128;
            let length = divisor * gradient.values().next().map_or(1, |c| c.signum());
            gradient.values_mut().for_each(|c| *c /= length);
            parallel.entry(gradient).or_default().push((length.abs(), count, length));
        }
        let mut heirs = BTreeMap::new();
        for mut counts in parallel.into_values() {
            counts.sort_unstable();
            let (_, heir, unit) = counts[0];
            for &(_, count, length) in counts[1..].iter().filter(|entry| entry.2 % unit == 0) {
                let times = i8::try_from(length / unit).ok();
                heirs.extend(times.map(|times| (count, Some((heir, times.into())))));
            }
        }
        self.substitute(&heirs.keys().map(|&count| (count, Poly::default())).collect());
        heirs
    }
}
