//! The scales that a theory's own numbers set: evidence from beyond them says nothing.

use dashu::base::{Gcd, UnsignedAbs};
use dashu::rational::RBig;
use itertools::Itertools;
use worlds_language::syntax::{numbers, threshold};
use worlds_language::{Formula, Relation, Theory};

pub struct Scales {
    /// The most elements that a counting quantifier, or a statement's names and variables, pick out;
    /// or the size at which a kind of element first appears, if it is too rare to leave a trace before.
    pub elements: f64,
    /// The least distance between two of 0, 1 and the numbers between them.
    pub gap: f64,
    /// Exact equalities can behave differently at the multiples of this.
    pub period: u64,
    /// The numbers are whole multiples of one over this.
    pub denominator: u64,
}

/// A belief that changes by less than this is lost in rounding.
const TRACE: f64 = 1e-7;

fn lcm(a: u64, b: u64) -> u64 {
    (a / a.gcd(b.max(1))).saturating_mul(b.max(1))
}

/// The most variables bound at once.
fn rank(formula: &Formula) -> usize {
    let mut deepest = 0;
    formula.children(|bound, child| deepest = deepest.max(bound.len() + rank(child)));
    deepest
}

impl Scales {
    pub fn new(theory: &Theory) -> Scales {
        let (mut counted, mut variables, mut all, mut exact) = (0, 0, Vec::new(), Vec::new());
        let mut quantifies = false;
        for statement in theory.statements.iter().chain(&theory.queries) {
            variables = variables.max(rank(&statement.formula));
            statement.formula.visit(&mut |formula| match formula {
                Formula::Forall(..) | Formula::Exists(..) => quantifies = true,
                Formula::Counting(..) => {
                    counted = counted.max(threshold(formula).unwrap_or(0));
                    quantifies = true;
                }
                Formula::Compare(comparison) => {
                    let is_exact =
                        comparison.tolerance.is_none() && comparison.relation == Relation::Equal;
                    if is_exact { &mut exact } else { &mut all }.extend(numbers(formula));
                }
                _ => {}
            });
        }
        all.extend(&exact);
        let denominator = |number: &&RBig| u64::try_from(number.denominator()).unwrap_or(u64::MAX);
        // A factor above 1, as in `7 * ||P(x)||_x = 1`, acts as a denominator.
        let factors = exact.iter().filter(|number| number.to_f64().value().abs() > 1.0);
        let factors =
            factors.map(|n| u64::try_from(n.numerator().unsigned_abs()).unwrap_or(u64::MAX));
        let shares = all.iter().map(|number| number.to_f64().value().abs());
        let shares =
            shares.map(|share| share.min(1.0 / share)).chain([0.0, 1.0]).sorted_by(f64::total_cmp);
        let odds = shares.clone().map(|share| share.min(1.0 - share)).filter(|&odds| odds > 0.0);
        let rarest = odds.product::<f64>() * 0.5f64.powf(theory.vocabulary.predicates.len() as f64);
        let appears = if quantifies && rarest < TRACE { 1.0 / rarest } else { 0.0 };
        Scales {
            elements: appears
                .max(counted as f64)
                .max((variables + theory.vocabulary.constants.len()) as f64),
            gap: shares.dedup().tuple_windows().map(|(a, b)| b - a).fold(1.0, f64::min),
            period: exact.iter().map(denominator).chain(factors).fold(1, lcm),
            denominator: all.iter().map(denominator).fold(10, lcm),
        }
    }

    /// The multiples that the smallest size of a ladder may take, in increasing order. They suit
    /// the theory's numbers where they are large enough to.
    pub fn bases(&self, largest: usize) -> Vec<usize> {
        let multiples = |unit: u64| {
            let doublings = (0..32).map(move |k| (unit as usize).saturating_mul(1 << k));
            doublings
                .flat_map(|base| [base, base.saturating_mul(3)])
                .filter(move |&base| base <= largest)
        };
        let units = [2, 10, self.denominator].map(|unit| lcm(unit, self.period));
        let until = |next: u64| move |base: &usize| (*base as u64) < next;
        let small = multiples(units[0]).filter(until(units[1]));
        let plain = multiples(units[1]).filter(until(units[2]));
        small.chain(plain).chain(multiples(units[2])).sorted().dedup().collect()
    }
}
