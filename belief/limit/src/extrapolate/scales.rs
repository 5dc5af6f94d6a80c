//! How large the sizes must be, and how small the tolerances, before counts say anything about the
//! limit. These bounds are read from the text of the theory.
//!
//! For example, under `exists<=100000 x P(x)` the belief in `P(A)` is 1/2 at every size up to 100,000,
//! and its limit is 0.

use dashu::rational::RBig;
use itertools::Itertools;
use rustc_hash::FxHashSet;
use worlds_base::linalg::lcm;
use worlds_language::syntax::{applications, contains, is_ground, numbers, threshold};
use worlds_language::{Formula, Quantity, Sort, Term, Theory};

use super::ladder::Ladder;
use super::tuning::{MAX_BASE, MIN_BASE, MIN_RUN, WELL_PAST};
use crate::plain::has_cardinality;

pub struct Scales {
    /// The least size at which every quantifier has had room to be met, and to fail.
    pub size: f64,
    /// The least distance between two of 0, 1 and the theory's numbers between them.
    pub gap: f64,
    /// How many consecutive sizes it takes to meet every class of sizes.
    run: usize,
    /// Numbers that a base had best be a multiple of, each a multiple of the one before.
    units: [usize; 4],
}

impl Scales {
    pub fn new(theory: &Theory) -> Scales {
        let mut all = Vec::new();
        theory.formulas().for_each(|formula| formula.visit(&mut |inner| all.push(inner)));
        let numbers = all.iter().flat_map(|formula| numbers(formula)).collect_vec();
        let magnitude = |number: &RBig| number.to_f64().value().abs();
        // A factor above 1, as in `7 * ||P(x)||_x ~= 1`, acts as its inverse does on the other side.
        let stated = numbers.iter().map(|number| magnitude(number)).map(|x| x.min(1.0 / x));
        // A weighted atom is true with this probability, where an ordinary one has 1/2.
        let weighted = theory.weights.iter().flat_map(|(_, if_true, if_false)| {
            [0.5, magnitude(if_true) / (magnitude(if_true) + magnitude(if_false))]
        });
        let shares = stated.chain(weighted).filter(|&x| 0.0 < x && x < 1.0).collect_vec();
        let marks = shares.iter().copied().chain([0.0, 1.0]).sorted_by(f64::total_cmp).dedup();
        let gap = marks.tuple_windows().map(|(a, b)| b - a).fold(1.0, f64::min);

        let sorts = (0..theory.vocabulary.sorts.len()).map(Sort);
        let sizes = sorts.filter_map(|sort| theory.vocabulary.fixed_size(sort));
        let counted = all.iter().map(|formula| witnesses(formula));
        let counted = counted.chain(sizes.map(|size| size as f64)).fold(1.0, f64::max);
        let named = theory.formulas().map(rank).max().unwrap_or(0);
        let named = (named + theory.vocabulary.constants.len()) as f64;
        // A quantifier may be waiting for the rarest kind of element: one for which every atom falls
        // the wrong way, on the smaller side of every statistic.
        let one_in = shares.iter().map(|share| 1.0 / share.min(1.0 - share)).product::<f64>();
        let rarest =
            if all.iter().any(|f| witnesses(f) > 0.0) { one_in * kinds(theory) } else { 0.0 };
        let denominators = numbers.iter().map(|number| number.denominator());
        let common = lcm([&lcm(denominators.clone()), &10u8.into()]);
        let nested = lcm([&common, &denominators.product()]);
        let [common, nested] = [common, nested].map(|unit| unit.try_into().unwrap_or(usize::MAX));
        Scales {
            size: (WELL_PAST * counted.max(named).max(1.0 / gap)).max(counted * rarest),
            gap,
            run: MIN_RUN.max(longest_period(theory, &all)),
            units: [2, 10, common, nested],
        }
    }

    /// The ladders to choose from, shortest first. Where it can, a base is a multiple of the theory's
    /// denominators, so that a stated share, or a share of one, is a whole number of elements.
    pub fn ladders(&self) -> Vec<Ladder> {
        let units = self.units.into_iter().chain([usize::MAX]).tuple_windows();
        let bases = units.flat_map(|(unit, next): (usize, usize)| {
            let doubled = (0..MAX_BASE.ilog2()).map(move |k| unit.saturating_mul(1 << k));
            doubled.flat_map(|base| [base, base.saturating_mul(3)]).filter(move |&base| base < next)
        });
        // The runs end below the top rung.
        let bases = bases.filter(|base| (MIN_BASE.max(self.run / 4)..=MAX_BASE).contains(base));
        bases.sorted().dedup().map(|base| Ladder { base, run: self.run }).collect()
    }
}

/// The most variables that are bound at once.
fn rank(formula: &Formula) -> usize {
    let mut deepest = 0;
    formula.children(|bound, child| deepest = deepest.max(bound.len() + rank(child)));
    deepest
}

/// The number of elements that a quantifier needs before it can go either way, or 0 for a formula
/// that is no quantifier. A constraint on a cardinality counts as one.
fn witnesses(formula: &Formula) -> f64 {
    let count = threshold(formula).map_or(1.0, |count| count.max(1) as f64);
    match formula {
        Formula::Forall(..) | Formula::Exists(..) => 1.0,
        // What is counted may grow only like √N, as the fixed points of an involution do. If the
        // quantifier is closed, `regime` watches it approach; otherwise it has to be waited for.
        Formula::Counting(..) if !formula.free_vars().is_empty() => count * count,
        Formula::Counting(..) => count,
        Formula::Compare(_) if has_cardinality(formula) => {
            numbers(formula).map(|number| number.to_f64().value().abs()).fold(1.0, f64::max)
        }
        _ => 0.0,
    }
}

/// The number of ways to set the atoms that have a variable, and the attributes with finitely many
/// values. `P(x)` and `P(y)` are one atom here, but `R(x, y)` and `R(y, x)` are two.
fn kinds(theory: &Theory) -> f64 {
    let open = theory.formulas().flat_map(applications).filter(|(_, of)| !of.iter().all(is_ground));
    let distinct: FxHashSet<_> =
        open.map(|(symbol, of)| (symbol, (!matches!(of, [Term::Var(_)])).then_some(of))).collect();
    // A function into an open sort has one value at N = 1, and so it is left out.
    distinct.into_iter().map(|(symbol, _)| theory.vocabulary.values(symbol, 1) as f64).product()
}

/// The longest period in N that a theory is expected to have. A period comes from tiling the domain
/// with a finite pattern, such as couples, or teams of one leader and ten members. That takes a way
/// to count each element's partners. The quantifiers say how often the pattern can branch, and the
/// unary predicates how many roles it can tell apart.
fn longest_period(theory: &Theory, all: &[&Formula]) -> usize {
    let branches = |formula: &&Formula| match formula {
        Formula::Counting(Quantity::Modulo { modulus, .. }, ..) => Some(*modulus),
        Formula::Counting(..) if !formula.free_vars().is_empty() => {
            threshold(formula).map(|count| count.saturating_add(1))
        }
        _ => None,
    };
    let equates = |f: &Formula| matches!(f, Formula::Equal(a, b) if !is_ground(a) && !is_ground(b));
    let vocabulary = &theory.vocabulary;
    let can_tile = !vocabulary.functions.is_empty()
        || !theory.order.is_empty()
        || theory
            .formulas()
            .any(|formula| contains(formula, |f| equates(f) || branches(&f).is_some()));
    let roles = vocabulary.predicates.iter().filter(|predicate| predicate.arity == 1).map(|_| 2);
    let period = all.iter().unique().filter_map(branches).chain(roles).fold(1, u64::saturating_mul);
    if can_tile { usize::try_from(period).unwrap_or(usize::MAX) } else { 1 }
}
