//! Random knowledge bases over a class `P` and a relation `R` or a function `f`, which are small
//! enough to be counted exactly at sizes in the dozens.

use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

/// A knowledge base in parts.
#[derive(Clone)]
pub struct Sample {
    pub statements: Vec<String>,
    /// A sentence about names.
    pub fact: String,
    pub queries: Vec<String>,
}

/// The patterns that the parts of a sample are drawn from. In a pattern, `±` is a negation or nothing,
/// `≈` is an approximate comparison, and `α` is a number.
struct Family {
    /// One statement is drawn from each of these lists.
    statements: &'static [&'static [&'static str]],
    facts: &'static [&'static str],
    queries: &'static [&'static str],
}

const SHARE: &[&str] = &["||P(x)||_x ~= α"];

const SHAPE: &[&str] = &[
    "true",
    "true",
    "forall x ±R(x, x)",
    "forall x (R(x, x) -> ±P(x))",
    "forall x, y (R(x, y) -> R(y, x))",
    "forall x, y (R(x, y) and R(y, x) -> x = y)",
    "forall x, y (R(x, y) and ±P(x) -> R(y, x))",
    "forall x exists y (±R(y, x) and x != y)",
];

const DENSITY: &[&str] = &[
    "||R(x, y) | ±P(y)||_{x,y} ≈ α",
    "||R(x, y) and ±P(x)||_{x,y} ≈ α",
    "||R(x, y) or ±R(y, x)||_{x,y} ≈ α",
    "||R(x, y) | P(x) <-> ±P(y)||_{x,y} ≈ α",
    "||R(x, y) <-> ±P(x)||_{x,y} ≈ α",
    "||±P(x) | ±R(x, y)||_{x,y} ≈ α",
    "||R(x, y) | ±P(x) or ±P(y)||_{x,y} ≈ α",
    "not (||R(x, y) | ±P(x)||_{x,y} <~ α)",
];

const RULE: &[&str] = &[
    "forall x, y (±P(x) -> ±R(x, y))",
    "forall x, y (P(x) and not P(y) -> ±R(x, y))",
    "forall x, y (R(x, y) -> (P(x) <-> ±P(y)))",
    "forall x, y (R(x, y) and ±P(y) -> ±R(y, x) or x = y)",
    "||R(x, y) | ±P(x)||_{x,y} ~= α",
    "±P(y) ~> ±R(x, y)",
];

const DENSE_FACTS: &[&str] = &["±P(A)", "±R(A, B)", "±R(A, A)", "±P(A) or ±R(B, A)"];
const DENSE_QUERIES: &[&str] = &["P(A)", "P(B)", "R(B, A)", "R(B, B)", "P(B) and ±R(A, B)"];

const FAMILIES: &[Family] = &[
    // A dense relation, between classes of a stated share.
    Family { statements: &[SHARE, SHAPE, DENSITY], facts: DENSE_FACTS, queries: DENSE_QUERIES },
    // The share is left to the entropy of the pairs.
    Family { statements: &[SHAPE, DENSITY], facts: DENSE_FACTS, queries: DENSE_QUERIES },
    // The members of a class have fewer ways to be related, so that it often vanishes.
    Family { statements: &[SHAPE, RULE], facts: DENSE_FACTS, queries: DENSE_QUERIES },
    // A function.
    Family {
        statements: &[
            &["true", "||P(x)||_x ≈ α"],
            &[
                "||P(f(x))||_x ≈ α",
                "||P(x) <-> P(f(x))||_x ≈ α",
                "||±P(x) and ±P(f(x))||_x ≈ α",
                "forall x (±P(x) or ±P(f(x)))",
            ],
        ],
        facts: &["±P(A)", "±P(f(A))", "f(A) = B"],
        queries: &["P(A)", "P(B)", "P(f(A))"],
    },
    // A matching, a permutation or a partial function.
    Family {
        statements: &[
            &["true", "||P(x)||_x ≈ α"],
            &[
                "forall x exists! y R(x, y) and forall x, y (R(x, y) -> R(y, x) and x != y)",
                "forall x exists! y R(x, y) and forall y exists! x R(x, y)",
                "forall x exists<=1 y R(x, y)",
            ],
            &[
                "forall x, y (R(x, y) -> ±P(x) or ±P(y))",
                "||exists y (R(x, y) and ±P(y) and ±P(x))||_x ≈ α",
            ],
        ],
        facts: &["±P(A)", "R(A, B)", "R(B, A) and ±P(A)"],
        queries: &["P(A)", "P(B)", "P(A) <-> P(B)"],
    },
];

/// A pattern with its blanks filled at random.
fn fill(pattern: &str, random: &mut ChaCha8Rng) -> String {
    let mut text = String::new();
    for letter in pattern.chars() {
        let choices: &[&str] = match letter {
            '±' => &["", "not "],
            '≈' => &["~=", "~=", "<~", ">~"],
            // A density near 1/2 costs so little that only a huge world would show it.
            'α' => &["0.1", "0.2", "0.3", "0.7", "0.8", "0.9"],
            _ => {
                text.push(letter);
                continue;
            }
        };
        text.push_str(choices.choose(random).unwrap());
    }
    text
}

impl Sample {
    pub fn new(seed: u64) -> Self {
        let mut random = ChaCha8Rng::seed_from_u64(seed);
        let family = &FAMILIES[random.random_range(0..FAMILIES.len())];
        let mut draw = |patterns: &[&str]| fill(patterns.choose(&mut random).unwrap(), &mut random);
        Sample {
            statements: family.statements.iter().map(|patterns| draw(patterns)).collect(),
            fact: draw(family.facts),
            queries: vec![draw(family.queries), draw(family.queries)],
        }
    }

    pub fn text(&self) -> String {
        let (statements, queries) = (self.statements.join("\n"), self.queries.join("\nquery "));
        format!("{statements}\n{}\nquery {queries}", self.fact)
    }
}
