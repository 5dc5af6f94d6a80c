//! Exact counts of a circuit's models, under weights and assumptions. One pass from the leaves to
//! the root adds at each OR and multiplies at each AND (Darwiche, 2001).

use dashu::base::Gcd;
use dashu::integer::{IBig, UBig};
use dashu::rational::RBig;
use worlds_base::{Budget, Semiring, Stop};

use super::Circuit;
use crate::Lit;
use crate::weights::Weights;

impl Circuit {
    /// The sum over the models of the product of their literals' weights.
    pub fn count(&self, weights: &Weights, budget: &Budget) -> Result<RBig, Stop> {
        // A literal's share is its weight over the sum of its variable's two weights. Each gets a
        // place in a table of shares, where place 0 holds the 1/2 of every unweighted literal.
        let half = RBig::from_parts(IBig::ONE, UBig::from(2u8));
        let mut shares = vec![Graded { degree: 0, value: half }];
        let mut places = vec![0u32; 2 * self.variables];
        let plain = UBig::ONE << (self.variables - weights.pairs.len());
        let mut sums = vec![&weights.factor * plain];
        let mut cancelling = 0;
        for (var, (on, off)) in &weights.pairs {
            let sum = on + off;
            let degree = u32::from(sum.is_zero());
            let sum = if degree == 1 { RBig::ONE } else { sum };
            for (lit, weight) in [(var.positive(), on), (var.negative(), off)] {
                places[lit.index()] = shares.len() as u32;
                shares.push(Graded { degree, value: weight / &sum });
            }
            sums.push(sum);
            cancelling += degree;
        }
        let scale = Semiring::product_of(sums.into_iter());

        let lcm = |base: u64, share: &Graded| {
            let denominator = u64::try_from(share.value.denominator()).ok()?;
            base.checked_mul(denominator / base.gcd(denominator))
        };
        let Some(base) = shares.iter().try_fold(1, lcm).filter(|_| cancelling == 0) else {
            let share = |lit: &Lit| shares[places[lit.index()] as usize].clone();
            let root =
                self.evaluate(|lits| Semiring::product_of(lits.iter().map(share)), budget)?;
            return Ok(if root.degree == cancelling { root.value * scale } else { RBig::ZERO });
        };
        let numerators: Vec<IBig> =
            shares.iter().map(|share| (&share.value * RBig::from(base)).trunc()).collect();
        let weigh = |lits: &[Lit]| {
            let numerators = lits.iter().map(|lit| &numerators[places[lit.index()] as usize]);
            let numerator =
                Semiring::product_of(numerators.filter(|numerator| !numerator.is_one()).cloned());
            Scaled { numerator, power: lits.len(), base }
        };
        let root = self.evaluate(weigh, budget)?;
        let (above, below) = scale.into_parts();
        let below = raise(below.into(), base, root.power);
        let above = above * root.numerator;
        // A common power of two goes first, since a gcd of million-digit numbers is slow.
        let twos = above.trailing_zeros().min(below.trailing_zeros()).unwrap_or(0);
        Ok(RBig::from_parts_signed(above >> twos, below >> twos))
    }
}

/// `numerator / base^power`. When all shares have one denominator, sums need no gcd.
#[derive(Clone)]
struct Scaled {
    numerator: IBig,
    power: usize,
    /// The same in all numbers, except that it may be 1 where the power is 0.
    base: u64,
}

fn raise(number: IBig, base: u64, power: usize) -> IBig {
    match base {
        2 => number << power,
        _ => number * UBig::from(base).pow(power),
    }
}

impl Semiring for Scaled {
    fn zero() -> Self {
        Scaled { numerator: IBig::ZERO, power: 0, base: 1 }
    }

    fn one() -> Self {
        Scaled { numerator: IBig::ONE, power: 0, base: 1 }
    }

    fn is_zero(&self) -> bool {
        self.numerator.is_zero()
    }

    fn add_to(&mut self, other: &Self) {
        if self.is_zero() {
            return self.clone_from(other);
        }
        self.base = self.base.max(other.base);
        if self.power < other.power {
            let numerator = std::mem::take(&mut self.numerator);
            self.numerator = raise(numerator, self.base, other.power - self.power);
            self.power = other.power;
        }
        match self.power - other.power {
            0 => self.numerator += &other.numerator,
            gap => self.numerator += raise(other.numerator.clone(), self.base, gap),
        }
    }

    fn times(&self, other: &Self) -> Self {
        Scaled {
            numerator: &self.numerator * &other.numerator,
            power: self.power + other.power,
            base: self.base.max(other.base),
        }
    }
}

/// A sum of the terms that mention `degree` of the variables whose two weights cancel. Such weights
/// cannot be scaled to a sum of one, but a term that leaves one of them out weighs nothing: only
/// the terms of the highest degree are kept.
#[derive(Clone)]
struct Graded {
    degree: u32,
    value: RBig,
}

impl Semiring for Graded {
    fn zero() -> Self {
        Graded { degree: 0, value: RBig::ZERO }
    }

    fn one() -> Self {
        Graded { degree: 0, value: RBig::ONE }
    }

    fn is_zero(&self) -> bool {
        self.value.is_zero()
    }

    fn add_to(&mut self, other: &Self) {
        if self.degree == other.degree {
            self.value += &other.value;
        } else if self.degree < other.degree {
            self.clone_from(other);
        }
    }

    fn times(&self, other: &Self) -> Self {
        Graded { degree: self.degree + other.degree, value: &self.value * &other.value }
    }
}
