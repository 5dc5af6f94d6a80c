//! The limit of a relational knowledge base, by maximum entropy.
//!
//! A binary relation has N² atoms, so its entropy outweighs that of any property of the elements. Nearly
//! all large worlds therefore maximise, in this order, the entropy of the dense relations, the number of
//! edges of the sparse ones, and the entropy of the elements. With unary predicates alone, this is the
//! theorem of Grove, Halpern and Koller (1994). For dense graphs it is the variational principle of
//! Chatterjee and Varadhan (2011).
//!
//! | module | step |
//! | --- | --- |
//! | `logic` | removes functions and quantifiers, and splits the theory into cases |
//! | `model` | describes the worlds of a case by a block model |
//! | `optimum` | finds the peaks of its entropy |
//! | `proof` | shows that there is no higher one |
//! | `inference` | conditions the highest peak on the facts about names |
//! | `nudge` | checks an answer that rests on numbers with many digits |
//!
//! [`symmetry`] is a second method, for beliefs that need no entropy.
//!
//! ```
//! use worlds_base::Budget;
//! use worlds_language::Theory;
//! use worlds_method::{Belief, Options, Outcome};
//!
//! let theory = Theory::from_text(
//!     "||Spammer(x)||_x ~= 0.1
//!      ||Mails(x, y) | Spammer(x)||_{x,y} ~= 0.9
//!      ||Mails(x, y) | not Spammer(x)||_{x,y} ~= 0.1
//!      Mails(Ann, Bob)
//!      query Spammer(Ann)",
//! )?;
//! let solved = worlds_relational::solve(&theory, &Options::default(), &Budget::unlimited());
//! assert_eq!(solved.findings[0].outcome, Outcome::Proved(Belief::exactly(0.5)));
//! # Ok::<(), worlds_base::Error>(())
//! ```

mod halt;
mod inference;
mod logic;
mod model;
mod nudge;
mod optimum;
mod proof;
mod question;
pub mod symmetry;
mod tuning;

use worlds_base::{Budget, Meter};
use worlds_language::{Statement, Term, Theory, Tolerances, World};
use worlds_method::{Finding, Options};

use halt::{Halt, Obstacle};
pub use inference::Solved;
use question::Question;
use tuning::MAX_SEPARATE_QUERIES;

/// Takes the limit of a theory that has one sort and no weights.
pub fn solve(theory: &Theory, options: &Options, budget: &Budget) -> Solved {
    let solved = Question::new(theory, options).and_then(|question| match question.fine[..] {
        [] => inference::solve(&question, budget),
        _ => nudge::solve(theory, &question, budget),
    });
    let findings = match solved {
        Ok(solved) => return solved,
        // In a sparse world, each query about the edges of a name divides the cells further.
        Err(Halt::Obstacle(Obstacle::TooLarge)) if has_few_queries_about_rows(theory) => {
            let alone =
                |query: &Statement| Theory { queries: vec![query.clone()], ..theory.clone() };
            theory
                .queries
                .iter()
                .flat_map(|it| solve(&alone(it), options, budget).findings)
                .collect()
        }
        Err(halt) => vec![Finding::declined(halt.into()); theory.queries.len()],
    };
    Solved { findings, has_typical_names: false, is_global: false }
}

/// Whether there are several queries but not many, and one has a variable.
fn has_few_queries_about_rows(theory: &Theory) -> bool {
    let mut has_variable = false;
    for query in &theory.queries {
        query.formula.visit_terms(&mut |term| has_variable |= matches!(term, Term::Var(_)));
    }
    has_variable && (2..=MAX_SEPARATE_QUERIES).contains(&theory.queries.len())
}

/// A world of size `n` for each peak of the entropy at these tolerances, with the highest first. Each has
/// the peak's shares and densities, but need not satisfy the statements, and its constants are not placed.
/// There are none for a theory with sorts, weights or sparse relations, or once the budget is spent.
pub fn typical_worlds(
    theory: &Theory,
    n: usize,
    tolerances: &Tolerances,
    seed: u64,
    budget: &Budget,
) -> Vec<World> {
    if theory.vocabulary.is_sorted() || !theory.weights.is_empty() {
        return Vec::new();
    }
    let options =
        Options { tau: tolerances.0.iter().cloned().map(Some).collect(), ..Options::default() };
    let draw = |question| inference::worlds(theory, &question, n, seed, &mut Meter::new(budget));
    Question::new(theory, &options).and_then(draw).unwrap_or_default()
}
