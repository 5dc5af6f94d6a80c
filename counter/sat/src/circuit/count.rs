//! Exact counts of a circuit's models, under weights and assumptions. One pass from the leaves to
//! the root adds at each OR and multiplies at each AND (Darwiche, 2001).

use dashu::base::Gcd;
use dashu::integer::{IBig, UBig};
use dashu::rational::RBig;
use worlds_base::{Budget, Semiring, Stop};

use super::Circuit;
use crate::number::coprime_weights;
use crate::weights::Weights;
use crate::{Lit, Var};

impl Circuit {
    /// The sum over the models of the product of their literals' weights. It is found in integers,
    /// since reducing a long fraction at every gate would cost far more than the arithmetic.
    pub fn count(&self, weights: &Weights, budget: &Budget) -> Result<RBig, Stop> {
        // A literal's share is its weight over the sum of its variable's two weights. Each gets a
        // place in a table of shares, where place 0 holds the 1/2 of every unweighted literal.
        let mut shares = vec![RBig::from_parts(IBig::ONE, UBig::from(2u8))];
        let mut places = vec![0u32; 2 * self.variables];
        let plain = UBig::ONE << (self.variables - weights.pairs.len());
        let (mut sums, mut base) = (vec![&weights.factor * plain], 2u64);
        for (var, (on, off)) in &weights.pairs {
            let sum = on + off;
            let share = (!sum.is_zero()).then(|| on / &sum);
            let below = share.as_ref().and_then(|it| u64::try_from(it.denominator()).ok());
            let lcm = below.and_then(|below| base.checked_mul(below / base.gcd(below)));
            let (Some(share), Some(lcm)) = (share, lcm) else {
                return self.count_smoothed(weights, budget);
            };
            for (lit, share) in [(var.negative(), RBig::ONE - &share), (var.positive(), share)] {
                places[lit.index()] = shares.len() as u32;
                shares.push(share);
            }
            sums.push(sum);
            base = lcm;
        }
        let scale = Semiring::product_of(sums.into_iter());
        let numerators: Vec<IBig> =
            shares.iter().map(|share| (share * RBig::from(base)).trunc()).collect();
        let weigh = |lits: &[Lit]| {
            let numerators = lits.iter().map(|lit| &numerators[places[lit.index()] as usize]);
            let numerator =
                Semiring::product_of(numerators.filter(|numerator| !numerator.is_one()).cloned());
            Scaled { numerator, power: lits.len(), base }
        };
        let root = self.evaluate(weigh, budget)?;
        let (above, below) = scale.into_parts();
        let below = raise(below.into(), base, root.power);
        Ok(reduced(above * root.numerator, below))
    }

    /// The count where the shares have no short common denominator. In a smooth circuit every term
    /// mentions every variable, so each variable's weights can be made whole by a factor of its own.
    fn count_smoothed(&self, weights: &Weights, budget: &Budget) -> Result<RBig, Stop> {
        let smooth = self.smoothed((0..self.variables).map(Var::new), budget)?;
        let pairs = weights.pairs.iter().map(|(&var, (on, off))| (var, on, off));
        let (whole, factor) = coprime_weights(pairs);
        let weigh = |lits: &[Lit]| {
            let factors = lits.iter().filter_map(|&lit| whole.of(lit));
            IBig::product_of(factors.filter(|factor| !factor.is_one()).cloned())
        };
        let (above, below) = factor.into_parts();
        Ok(reduced(above * smooth.evaluate(weigh, budget)?, below.into()) * &weights.factor)
    }
}

fn reduced(above: IBig, below: IBig) -> RBig {
    // A common power of two goes first, since a gcd of million-digit numbers is slow.
    let twos = above.trailing_zeros().min(below.trailing_zeros()).unwrap_or(0);
    RBig::from_parts_signed(above >> twos, below >> twos)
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
