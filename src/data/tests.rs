use dashu::rational::RBig;
use itertools::Itertools;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use worlds_base::Budget;
use worlds_language::{Formula, Symbol, Tolerances, World};
use worlds_testing::{Profile, seeds};

use crate::{Data, Facts, Schema, Session, Value};

fn data(facts: Vec<Facts>) -> Data {
    Data::new(facts, Schema::default(), &Session::default()).unwrap()
}

fn function(symbol: &str, rows: impl IntoIterator<Item = (String, Value)>) -> Facts {
    Facts { symbol: symbol.into(), rows: rows.into_iter().map(|(x, y)| (vec![x], y)).collect() }
}

#[test]
fn every_sentence_means_what_the_plain_evaluator_says() {
    for seed in seeds(400) {
        let (n, mut random) = (1 + seed as usize % 4, ChaCha8Rng::seed_from_u64(seed));
        let theory = Profile::random(seed, 2, 24.0).theory(seed).1;
        let (vocabulary, mut world) = (&theory.vocabulary, World::first(&theory.vocabulary, n));
        world.predicates.iter_mut().flatten().for_each(|atom| *atom = random.random());
        world.functions.iter_mut().flatten().for_each(|value| *value = random.random_range(0..n));
        world.constants.iter_mut().for_each(|value| *value = random.random_range(0..n));
        let name = |element: usize| format!("E{element}");
        let elements = (0..n).map(name).collect_vec();
        let mut facts = vec![Facts::holding("Any", elements.iter().map(|name| [name]))];
        let mut schema = Schema::default();
        for symbol in vocabulary.symbols() {
            let values = match symbol {
                Symbol::Pred(it) => {
                    world.predicates[it.0].iter().map(|&it| Value::Truth(it)).collect_vec()
                }
                Symbol::Func(it) => {
                    world.functions[it.0].iter().map(|&it| Value::Element(name(it))).collect()
                }
                Symbol::Const(_) => continue,
            };
            let (name, arity) = (vocabulary[symbol].name.clone(), vocabulary[symbol].arity);
            let places = arity + usize::from(matches!(symbol, Symbol::Func(_)));
            schema.signatures.insert(name.clone(), vec!["Individual".to_owned(); places]);
            let tuples = vec![elements.clone(); arity].into_iter().multi_cartesian_product();
            facts.push(Facts { symbol: name, rows: tuples.zip(values).collect() });
        }
        let data = Data::new(facts, schema, &Session::default()).unwrap();
        let tau = RBig::from_parts(1.into(), 5u8.into());
        for statement in theory.statements.iter().chain(&theory.queries) {
            let constants = vocabulary.constants.iter().zip(&world.constants);
            let text = constants
                .fold(statement.text(), |text, (it, &at)| text.replace(&it.name, &name(at)));
            if !matches!(statement.formula, Formula::Distinct(_)) {
                let expected =
                    world.satisfies(&statement.formula, &Tolerances::uniform(&theory, &tau));
                assert_eq!(
                    data.holds(&text, tau.clone()).unwrap(),
                    expected,
                    "seed {seed}: {text}"
                );
            }
        }
    }
}

#[test]
fn a_sparse_graph_takes_work_in_proportion_to_its_edges() {
    let n = 6000;
    let ring = (0..n).map(|x| [x, (x + 1) % n].map(|it| it.to_string()));
    let even = Facts::holding("Even", (0..n).step_by(2).map(|x| [x.to_string()]));
    let rest =
        function("rest", (0..n).map(|x| (x.to_string(), Value::Element((x % 3).to_string()))));
    let data = data(vec![Facts::holding("Next", ring), even, rest]);
    for (proportion, expected) in [
        ("||Even(y) | Next(x, y) and not Even(x)||_{x,y}", "1"),
        ("||Next(x, y) | x != y||_{x,y}", "1/5999"),
        ("||Next(x, y) or Next(y, x) | Even(x) <-> not Even(y)||_{x,y}", "1/1500"),
        ("||Next(x, y) | Even(x) and rest(y) = \"0\" and x != y||_{x,y}", "1/5999"),
        ("||rest(x) = rest(y)||_{x,y}", "1/3"),
        ("||rest(x) = \"0\" | forall y (Next(x, y) -> Even(y))||_x", "1/3"),
        ("||Next(x, z) | Next(x, y) and Next(y, z)||_{x,y,z}", "0"),
    ] {
        let steps = 100 * n * crate::tuning::STEPS_PER_TUPLE;
        let session = Session::default().with_budget(Budget::unlimited().with_steps(steps));
        assert_eq!(
            data.within(&session).measure(proportion).unwrap().to_string(),
            expected,
            "{proportion}"
        );
    }
}

#[test]
fn what_cannot_be_measured_is_refused_with_its_cause() {
    let ages = [("Ann", Value::Element("old".into())), ("Bob", Value::Unknown)];
    let data = data(vec![
        Facts::holding("Fever", [["Ann"], ["Cy"]]),
        function("age", ages.map(|(name, age)| (name.to_owned(), age))),
        function("town", [("Ann".to_owned(), Value::Element("Rome".into()))]),
    ]);
    assert_eq!(data.measure("||Fever(x)||_x").unwrap().to_string(), "2/3");
    for (text, cause) in [
        ("||Fevre(x)||_x", "did you mean `Fever`"),
        ("||age(x) = \"old\"||_x", "`age(Bob)` is missing"),
        ("||town(x) = Rome||_x", "only 1 of its 3 values"),
        ("||x = Anne||_x", "sort"),
        ("||Fever(x) and x = Anne||_x", "did you mean `Ann`"),
        ("||Fever(x) | Fever(Bob)||_x", "nothing in the data"),
        ("Fever(Ann)", "found a sentence"),
    ] {
        let error = data.measure(text).unwrap_err().to_string();
        assert!(error.contains(cause), "{error}");
    }
}
