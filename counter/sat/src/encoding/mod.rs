//! Linear constraints as clauses. Every new variable is defined in both directions, so that each
//! model extends in exactly one way and counts are kept.

mod adder;
mod diagram;
mod totalizer;

use dashu::integer::UBig;
use itertools::Itertools;
use worlds_base::{Budget, Stop};

use crate::footprint::Footprint;
use crate::{Linear, Lit, Problem};
use diagram::Level;

/// How to write a linear constraint as clauses. One that would grow too large gives way to the next.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Encoding {
    /// A totalizer for the literals of each coefficient, and a decision diagram over their counts.
    Totalizer,
    /// A reduced decision diagram over the literals, in the order of their variables.
    #[default]
    Diagram,
    /// A binary sum, compared with the bound. It is the smallest, and the hardest to count.
    Adder,
}

/// The most literals whose at-most-one constraint is written pair by pair.
const PAIRWISE: usize = 16;

/// The problem with its linear constraints written as clauses, except for those to `keep`.
pub(crate) fn encode(
    problem: &Problem,
    encoding: Encoding,
    keep: impl Fn(&Linear) -> bool,
    budget: &Budget,
) -> Result<Problem, Stop> {
    Footprint::PROBLEM.reserve(problem.dimensions(), budget)?;
    let mut encoded = problem.without_constraints();
    problem.clauses().for_each(|clause| encoded.add_clause(clause.iter().copied()));
    let mut totalizers = totalizer::Totalizers::default();
    for linear in problem.linears() {
        budget.check()?;
        let (terms, bound) = (linear.terms(), linear.bound());
        if keep(linear) {
            encoded.push_linear(linear.clone());
            continue;
        }
        if linear.gate().is_none()
            && linear.is_cardinality()
            && terms.len() <= PAIRWISE
            && bound + 1 == linear.total()
        {
            terms.iter().array_combinations().for_each(|[a, b]| encoded.add_clause([a.1, b.1]));
            continue;
        }
        let mut holds = None;
        if encoding == Encoding::Totalizer
            && let Some(levels) = totalizers.levels(terms, &mut encoded)
        {
            holds = diagram::at_least(&levels, bound, &mut encoded, budget)?;
        }
        if holds.is_none() && encoding != Encoding::Adder {
            let level = |(&(coefficient, lit), skip)| Level { coefficient, lit, skip };
            let levels = terms.iter().zip(1..).map(level).collect_vec();
            holds = diagram::at_least(&levels, bound, &mut encoded, budget)?;
        }
        let holds = match holds {
            Some(holds) => holds,
            None => {
                let terms =
                    terms.iter().map(|&(c, lit)| (c.unsigned_abs().into(), lit)).collect_vec();
                adder::at_least(&terms, &bound.unsigned_abs().into(), &mut encoded, budget)?
            }
        };
        let gate = linear.gate().map_or(Signal::Constant(true), Signal::Lit);
        require(&mut encoded, [!gate, holds]);
        require(&mut encoded, [gate, !holds]);
    }
    Ok(encoded)
}

/// Requires `Σ coefficient · literal ≥ bound`, for numbers of any size.
pub(crate) fn add_large_linear(
    problem: &mut Problem,
    terms: &[(UBig, Lit)],
    bound: &UBig,
    budget: &Budget,
) -> Result<(), Stop> {
    let holds = adder::at_least(terms, bound, problem, budget)?;
    require(problem, [holds]);
    Ok(())
}

/// The output of a gate.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Signal {
    Constant(bool),
    Lit(Lit),
}

impl std::ops::Not for Signal {
    type Output = Signal;

    fn not(self) -> Signal {
        match self {
            Signal::Constant(value) => Signal::Constant(!value),
            Signal::Lit(lit) => Signal::Lit(!lit),
        }
    }
}

fn require<const N: usize>(problem: &mut Problem, clause: [Signal; N]) {
    if !clause.contains(&Signal::Constant(true)) {
        problem.add_clause(clause.into_iter().filter_map(|signal| match signal {
            Signal::Lit(lit) => Some(lit),
            Signal::Constant(_) => None,
        }));
    }
}

/// `high` if `condition`, else `low`, where `low` implies `high`.
fn choose(problem: &mut Problem, condition: Signal, high: Signal, low: Signal) -> Signal {
    match (condition, high, low) {
        (Signal::Constant(value), ..) => {
            if value {
                high
            } else {
                low
            }
        }
        (_, Signal::Constant(true), Signal::Constant(false)) => condition,
        _ if high == low => high,
        _ => {
            let output = Signal::Lit(problem.new_var().positive());
            require(problem, [!low, output]);
            require(problem, [!condition, !high, output]);
            require(problem, [!output, high]);
            require(problem, [!output, condition, low]);
            output
        }
    }
}
