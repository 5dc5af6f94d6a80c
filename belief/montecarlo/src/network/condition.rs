//! Conditions on counts, and how far the counts are from meeting them.

use dashu::integer::IBig;
use itertools::Itertools;
use worlds_base::Wide;
use worlds_language::Quantity;

use crate::tuning::LEAST_DISTANCE;

/// A condition on a few counts, which it refers to by their places.
#[derive(Clone, Debug)]
pub enum Condition {
    /// A counting quantifier accepts the count.
    Accepts(Quantity, usize),
    /// A weighted sum of counts is at most `bound`. A count changes it by at most `1 / scale`.
    Linear {
        terms: Vec<(usize, i64)>,
        bound: i64,
        scale: f64,
    },
    /// A polynomial is at most 0. Each coefficient comes with its rounded value.
    Polynomial(Vec<(Vec<usize>, IBig, f64)>),
    Not(Box<Condition>),
    All(Vec<Condition>),
    /// A count is 0, and a condition holds. The count is of plain atoms, any of which could falsify
    /// the whole. They are left out of its margin, which would otherwise be 1 and give no direction.
    Guarded(usize, Box<Condition>),
    /// Both hold or neither does. For the same reason, the distance is that of the further one.
    Iff(Box<[Condition; 2]>),
}

impl std::ops::Not for Condition {
    type Output = Condition;

    fn not(self) -> Condition {
        match self {
            Condition::Not(inner) => *inner,
            other => Condition::Not(Box::new(other)),
        }
    }
}

impl Condition {
    /// Says that a sum of monomials in the counts is at most 0.
    pub fn at_most_zero(polynomial: Vec<(Vec<usize>, IBig)>) -> Self {
        let linear = || {
            let (mut terms, mut bound) = (Vec::new(), 0);
            for (monomial, coefficient) in &polynomial {
                match monomial[..] {
                    [] => bound = i64::try_from(-coefficient).ok()?,
                    [count] => terms.push((count, i32::try_from(coefficient).ok()?.into())),
                    _ => return None,
                }
            }
            let largest = terms.iter().map(|it: &(usize, i64)| it.1.abs()).max().unwrap_or(1);
            Some(Condition::Linear { terms, bound, scale: 1.0 / largest as f64 })
        };
        linear().unwrap_or_else(|| {
            let rounded = |(monomial, c): (_, IBig)| (monomial, c.clone(), c.to_f64().value());
            Condition::Polynomial(polynomial.into_iter().map(rounded).collect())
        })
    }

    /// If the condition is false, about how many tuples must change to make it true. If it is true,
    /// minus the number that would make it false. The sign is exact, and the result is never 0.
    pub fn distance(&self, counts: &[i64]) -> f64 {
        match self {
            Condition::Accepts(quantity, count) => from_quantity(*quantity, counts[*count]),
            Condition::Linear { terms, bound, scale } => {
                let products = terms.iter().map(|&(at, c)| i128::from(counts[at]) * i128::from(c));
                let excess = products.sum::<i128>() - i128::from(*bound);
                let excess = excess.clamp(i64::MIN.into(), i64::MAX.into()) as i64;
                signed(excess > 0, excess as f64 * scale)
            }
            Condition::Polynomial(terms) => from_polynomial(terms, counts),
            Condition::Not(inner) => -inner.distance(counts),
            Condition::All(parts) => {
                let both = |a: f64, b: f64| if a > 0.0 && b > 0.0 { a + b } else { a.max(b) };
                parts.iter().map(|part| part.distance(counts)).fold(f64::MIN, both)
            }
            Condition::Guarded(count, rest) => match (counts[*count], rest.distance(counts)) {
                (0, distance) => distance,
                (count, distance) => count as f64 + distance.max(0.0),
            },
            Condition::Iff(sides) => {
                let [a, b] = [0, 1].map(|side| sides[side].distance(counts));
                signed((a > 0.0) != (b > 0.0), a.abs().max(b.abs()))
            }
        }
    }
}

fn signed(is_false: bool, size: f64) -> f64 {
    let size = size.abs().max(LEAST_DISTANCE);
    if is_false { size } else { -size }
}

fn from_quantity(quantity: Quantity, count: i64) -> f64 {
    let above = |k: u64| count as f64 - k as f64;
    let is_false = !quantity.accepts(count.max(0) as u64);
    let size = match quantity {
        Quantity::Exactly(k) => above(k).abs(),
        Quantity::AtMost(k) if !is_false => 1.0 - above(k),
        Quantity::AtLeast(k) if !is_false => 1.0 + above(k),
        Quantity::AtMost(k) | Quantity::AtLeast(k) => above(k).abs(),
        Quantity::Modulo { .. } => 1.0,
    };
    signed(is_false, size.max(1.0))
}

/// Floating point settles the sign unless the terms nearly cancel, or overflow.
fn from_polynomial(terms: &[(Vec<usize>, IBig, f64)], counts: &[i64]) -> f64 {
    let (mut sum, mut size, mut slope) = (0.0, 0.0, f64::MIN_POSITIVE);
    for (monomial, _, coefficient) in terms {
        let factors = monomial.iter().map(|&at| counts[at] as f64);
        let term = factors.clone().fold(*coefficient, |a, b| a * b);
        (sum, size) = (sum + term, size + term.abs());
        if let Some(largest) = factors.clone().reduce(f64::max) {
            let full = factors.fold(coefficient.abs(), |a, b| a * b.max(1.0));
            slope = slope.max(full / largest.max(1.0));
        }
    }
    if size < 2f64.powi(53) || sum.abs() > 1e-9 * size {
        return signed(sum > 0.0, sum / slope);
    }
    let term = |(monomial, c, _): &(Vec<usize>, IBig, f64)| {
        monomial.iter().fold(c.clone(), |product, &at| product * counts[at])
    };
    let exact = terms.iter().map(term).collect_vec();
    let total: IBig = exact.iter().sum();
    let largest = exact.iter().map(|it| Wide::from(it).abs().ln()).fold(0.0, f64::max);
    let tuples = counts.iter().max().map_or(1.0, |&most| most as f64);
    signed(total > IBig::ZERO, (Wide::from(&total).abs().ln() - largest).exp() * tuples)
}
