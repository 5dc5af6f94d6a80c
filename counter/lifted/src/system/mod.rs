//! A case as populations of independent trials, with tests on what they add up to.
//!
//! The value of a [`System`] is the total weight of all ways to give each member of each population
//! an outcome so that every test passes. Sizes may depend on the counts of other populations: the
//! pairs of smokers are as many as the smokers make them.

pub mod build;
mod conditions;
mod groups;
mod idle;
mod list;
pub mod machine;
mod need;
pub mod outcomes;
mod parts;
pub mod poly;
mod populate;
mod ranks;
pub mod roll;
mod rows;
mod simplify;
mod sizes;
mod starts;
mod states;
mod weigh;

use std::collections::{BTreeMap, BTreeSet};

use dashu::base::UnsignedAbs;
use dashu::integer::IBig;
use itertools::Itertools;

use outcomes::{Effect, Outcomes};
use poly::{Poly, ROW_COUNT, Symbol, accumulate, is_count};

/// What a [`Test`] asks of its arguments.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Check {
    /// The argument is at most 0.
    NonPositive,
    /// One of the inequalities of a comparison holds, or fails.
    Compare { comparison: usize, side: usize, holds: bool },
    /// The argument is a multiple of this number, or is not.
    Multiple { modulus: u64, holds: bool },
    /// No test but a factor: the maps from so many names into, or onto, that many elements.
    Maps { names: usize, onto: bool },
    /// No test but a factor: the ways to line up as many elements as the argument says.
    LinedUp,
    /// No test but a factor: the ways for the machine with this index to link so many of each block.
    Linked(usize),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Test {
    pub check: Check,
    pub arguments: Vec<Poly>,
    /// Whether there is one more argument, and the test only applies where that is 1 and not 0.
    pub is_guarded: bool,
}

impl Test {
    pub fn new(check: Check, arguments: Vec<Poly>) -> Test {
        Test { check, arguments, is_guarded: false }
    }

    pub fn non_positive(value: Poly) -> Test {
        Test::new(Check::NonPositive, vec![value])
    }

    /// This inequality, applying only where `guard` is 1.
    fn when(mut self, guard: Poly) -> Test {
        self.arguments.push(guard);
        Test { is_guarded: true, ..self }
    }

    pub fn symbols(&self) -> impl Iterator<Item = Symbol> {
        self.arguments.iter().flat_map(Poly::symbols)
    }

    /// The result, if it is the same for all values of the unknowns.
    fn decided(&self) -> Option<bool> {
        match self.check {
            Check::NonPositive if !self.is_guarded => {
                self.arguments[0].as_constant().map(|value| value <= 0)
            }
            _ => None,
        }
    }
}

/// What gives some counts their first values, before any population adds to them.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Feeder {
    Machine(machine::Machine),
    Roll(roll::Roll),
}

impl Feeder {
    pub fn counts(&self) -> &[Symbol] {
        match self {
            Feeder::Machine(machine) => &machine.counts,
            Feeder::Roll(roll) => &roll.counts,
        }
    }
}

/// A product of non-zero constants, each to a power.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Powers(pub BTreeMap<IBig, Poly>);

impl Powers {
    /// Multiplies by `base` to a power. Small primes are split off, so that exponents can cancel.
    pub fn raise(&mut self, base: &IBig, exponent: &Poly) {
        let mut rest = base.unsigned_abs();
        if *base < IBig::ZERO {
            self.add(IBig::NEG_ONE, exponent);
        }
        for prime in [2u8, 3, 5, 7, 11, 13, 17, 19, 23, 29, 31] {
            let times = rest.remove(&prime.into()).unwrap_or(0);
            if times > 0 {
                self.add(prime.into(), &exponent.scaled(times as i128, 1));
            }
        }
        if !rest.is_one() {
            self.add(rest.into(), exponent);
        }
    }

    pub fn add(&mut self, base: IBig, exponent: &Poly) {
        accumulate(&mut self.0, base, exponent);
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct System {
    /// The number of members that have each generating function. These have no common effect or
    /// factor, unless one is a lone weight.
    pub populations: BTreeMap<Outcomes, Poly>,
    pub tests: Vec<Test>,
    pub powers: Powers,
    /// Each weight is the sum of some systems.
    pub weights: BTreeMap<Symbol, Vec<System>>,
    /// Amounts that counts are known to gain, and that are not yet substituted.
    pub gains: BTreeMap<Symbol, Poly>,
}

impl System {
    /// Adds a population, as small independent ones that merge with their like.
    pub fn add(&mut self, mut outcomes: Outcomes, size: &Poly) {
        if size.is_zero() {
            return;
        }
        if outcomes.0.is_empty() {
            return self.tests.push(Test::non_positive(size.clone()));
        }
        let (common, factor) = outcomes.take_common();
        self.powers.raise(&factor, size);
        for (symbol, amount) in common.0 {
            let amount = size.scaled(amount.into(), 1);
            if is_count(symbol) {
                accumulate(&mut self.gains, symbol, &amount);
            } else {
                let lone = Effect([(symbol, 1)].into_iter().collect());
                accumulate(
                    &mut self.populations,
                    [(lone, IBig::ONE)].into_iter().collect(),
                    &amount,
                );
            }
        }
        match outcomes.factor() {
            Some(factors) => factors.into_iter().for_each(|factor| self.add(factor, size)),
            None if outcomes.0.len() > 1 => accumulate(&mut self.populations, outcomes, size),
            None => {}
        }
    }

    /// Replaces symbols by values, all at once.
    fn substitute(&mut self, values: &BTreeMap<Symbol, Poly>) {
        let arguments = self.tests.iter_mut().flat_map(|test| &mut test.arguments);
        let polys = self.populations.values_mut().chain(self.powers.0.values_mut());
        for poly in polys.chain(arguments).chain(self.gains.values_mut()) {
            poly.substitute(|symbol| values.get(&symbol));
        }
        self.populations.retain(|_, size| !size.is_zero());
        self.powers.0.retain(|_, exponent| !exponent.is_zero());
        self.weights.values_mut().flatten().for_each(|system| system.substitute(values));
    }

    /// Substitutes the gains. No count waits for itself, so some gain is always ready.
    pub fn settle(&mut self) {
        while !self.gains.is_empty() {
            let waiting = self.gains.keys().copied().collect_vec();
            let is_ready = |_: &Symbol, gain: &mut Poly| {
                gain.symbols().all(|symbol| waiting.binary_search(&symbol).is_err())
            };
            let ready = self.gains.extract_if(.., is_ready);
            let values: BTreeMap<_, _> =
                ready.map(|(count, gain)| (count, &gain + &Poly::symbol(count))).collect();
            assert!(!values.is_empty(), "a count depends on itself");
            self.substitute(&values);
        }
    }

    /// The counts and variables that a weight depends on.
    pub fn read_by_weight(&self, weight: Symbol) -> impl Iterator<Item = Symbol> {
        self.weights[&weight].iter().flat_map(System::read).filter(|&symbol| symbol < ROW_COUNT)
    }

    /// The counts and variables that sizes, tests and weights depend on.
    fn read_outside_powers(&self) -> BTreeSet<Symbol> {
        let sizes = self.populations.values().flat_map(Poly::symbols);
        let weights = self.weights.keys().flat_map(|&weight| self.read_by_weight(weight));
        sizes.chain(self.tests.iter().flat_map(Test::symbols)).chain(weights).collect()
    }

    /// The counts and variables that anything depends on.
    pub fn read(&self) -> BTreeSet<Symbol> {
        let mut symbols = self.read_outside_powers();
        symbols.extend(self.powers.0.values().flat_map(Poly::symbols));
        symbols
    }

    /// About the number of outcomes and terms in it, which a pass over it takes time for.
    pub fn length(&self) -> usize {
        let mut polys = Vec::new();
        self.polys(&mut polys);
        let outcomes = self.populations.keys().map(|outcomes| outcomes.0.len());
        outcomes.sum::<usize>() + polys.iter().map(|poly| poly.terms.len()).sum::<usize>() / 2
    }

    /// Adds every polynomial to `polys`, those within weights too.
    fn polys<'a>(&'a self, polys: &mut Vec<&'a Poly>) {
        polys.extend(self.populations.values().chain(self.powers.0.values()));
        polys.extend(self.tests.iter().flat_map(|test| &test.arguments));
        self.weights.values().flatten().for_each(|system| system.polys(polys));
    }

    /// Whether a test fails whatever the unknowns are.
    pub fn is_impossible(&self) -> bool {
        self.tests.iter().any(|test| test.decided() == Some(false))
    }
}
