//! Limits by the zero-one law, for knowledge bases that a random structure can satisfy.
//!
//! The universal statements that only tie together atoms over the same set of elements, such as
//! symmetry and irreflexivity, leave those sets independent. In such a random structure every
//! sentence without functions has a limiting probability, which [`generic`] computes. If the other
//! statements have a positive one, the degree of belief is a ratio of two such limits.

mod blocks;
mod generic;

use worlds_base::Budget;
use worlds_language::{Formula, Theory};

use super::{Basis, Consistency, Limit, Options};
use blocks::Blocks;
use generic::Structure;

/// The limit of each query that the law settles.
pub fn solve(theory: &Theory, options: &Options, budget: &Budget) -> Vec<Option<Limit>> {
    // For the knowledge base, and again for each query.
    let steps = options.steps() / 50;
    let (blocks, rest) = Blocks::new(theory, &budget.with_steps(steps));
    let probability = |query: Option<&Formula>| {
        let budget = budget.with_steps(steps);
        let formulas: Vec<&Formula> = rest.iter().copied().chain(query).collect();
        Structure::new(theory, &blocks, options, &budget).probability(&formulas)
    };
    let known = probability(None).filter(|&known| known > 0.0);
    let limits = theory.queries.iter().map(|query| {
        let belief = known.and_then(|known| Some(probability(Some(&query.formula))? / known))?;
        let mut limit = Limit::value(query, Basis::MaximumEntropy, belief.min(1.0));
        limit.consistency = Consistency::Proved;
        limit.explanation = vec![
            "The zero-one law applies: in a large world, every pattern of atoms that the universal statements allow occurs, at its expected rate.".to_owned(),
            "Only the atoms about named individuals stay uncertain, and the belief is the share of their settings in which the query holds.".to_owned(),
        ];
        Some(limit)
    });
    limits.collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn belief(text: &str) -> Option<f64> {
        let graph = "forall x, y (not E(x, x) and (E(x, y) -> E(y, x)))";
        let theory = Theory::from_text(&text.replace("GRAPH", graph)).unwrap();
        let limit = solve(&theory, &Options::default(), &Budget::unlimited()).remove(0);
        limit.and_then(|limit| limit.estimate)
    }

    #[test]
    fn the_law_gives_these_limits() {
        for (text, expected) in [
            ("GRAPH\nquery forall x, y exists z (E(x, z) and E(y, z))", 1.0),
            ("GRAPH\nquery exists x forall y (x = y or E(x, y))", 0.0),
            ("GRAPH\nE(A, B) or E(B, C)\nquery E(B, A)", 2.0 / 3.0),
            ("GRAPH\nquery ||E(x, y) and E(y, z) and E(z, x)||_{x,y,z} ~= 1/8", 1.0),
            ("GRAPH\nquery forall x ||E(x, y) and E(y, x)||_y ~= 1/4", 0.0),
            ("forall x, y not (R(x, y) and R(y, x))\nquery R(A, B)", 1.0 / 3.0),
            ("forall x, y (x = y or (R(x, y) <-> not R(y, x)))\nR(A, B)\nquery R(B, A)", 0.0),
            ("query exists=1 x ((x = A or x = B) and P(x))", 0.5),
            ("query ||P(x) | x = A or x = B||_x > 0.7", 0.25),
            ("query exists<=1000 x R(x, A)", 0.0),
        ] {
            assert!((belief(text).expect(text) - expected).abs() < 1e-12, "{text}");
        }
    }

    #[test]
    fn it_declines_what_is_rare_in_a_random_structure_or_on_a_boundary() {
        for text in [
            "forall x, y (R(x, y) -> P(x))\nquery P(A)",
            "GRAPH\nforall x, y, z not (E(x, y) and E(y, z) and E(z, x))\nquery E(A, B)",
            "forall x, y (R(x, y) and not R(y, x))\nquery P",
            "||P(x)||_x ~= 0.4\nquery P(A)",
            "A = B\nquery P(A)",
            "query ||P(x)||_x <= 0.5",
            "query exists x f(x) = x",
        ] {
            assert_eq!(belief(text), None, "{text}");
        }
    }
}
