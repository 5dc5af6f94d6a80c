//! Weighted, sorted theories: each engine against enumeration.

use itertools::Itertools;
use worlds_base::Wide;
use worlds_finite::{Budget, Engine, Error, Source, Weight, count_model};
use worlds_language::{AlchemyOptions, Model, ModelOptions, Question};

/// Every choice of two of these makes a network.
const RULES: [&str; 9] = [
    "1.3 p(x) ^ r(x, y) => q(y)",
    "-0.7 EXIST y r(x, y) ^ !q(y)",
    "log(3) r(A, y) <=> q(y)",
    "log(1/2) p(x) ^ x != B",
    "r(x, y) ^ r(z, y) => x = z.",
    "p(a) 2.5 0.5\nq(y) v p(x).",
    "q(b) 3 -1",
    "r(a, b!)",
    "a = 3 {}\n2 p(x)",
];

fn value(weight: &Weight) -> f64 {
    match weight {
        Weight::Exact(weight) => Wide::from(weight).to_f64(),
        Weight::Rounded(weight) => weight.to_f64(),
    }
}

#[test]
fn the_engines_agree_on_markov_logic() {
    let mut lifted = 0;
    let cases = RULES.iter().array_combinations().zip(["", "q(1)", "?r(A, 2)"].iter().cycle());
    for ([one, other], evidence) in cases {
        let text = format!("a = {{A, B}}\nb = {{1, 2}}\np(a)\nq(b)\nr(a, b)\n{one}\n{other}");
        let evidence = vec![Source::new("a.db", *evidence)];
        let options = ModelOptions {
            queries: ["p", "r(x, 1)", "q(2) v !p(B)"].map(String::from).into(),
            alchemy: AlchemyOptions { evidence, ..AlchemyOptions::default() },
            ..ModelOptions::default()
        };
        let mut model = Model::read(&Source::new("a.mln", &text), &options).unwrap();
        model.theory.queries = model.questions.iter().filter_map(Question::outright).collect();
        let count = |engine| -> Result<Vec<f64>, Error> {
            let counts = count_model(&model, engine, &Budget::unlimited())?.0;
            Ok([&counts.kb].into_iter().chain(&counts.queries).map(value).collect())
        };
        let expected = count(Engine::Enumerate).unwrap();
        for engine in [Engine::Auto, Engine::Ground, Engine::Lifted] {
            let is_lifted = matches!(engine, Engine::Lifted);
            let found = match count(engine) {
                Err(Error::DoesNotApply(_)) if is_lifted => continue,
                found => found.unwrap(),
            };
            lifted += usize::from(is_lifted);
            let is_near = |(a, b): (&f64, &f64)| (a - b).abs() <= 1e-9 * b.abs();
            assert!(found.iter().zip(&expected).all(is_near), "{text}\n{found:?}\n{expected:?}");
        }
    }
    assert!(lifted >= 25, "{lifted}");
}
