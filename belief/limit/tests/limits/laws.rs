//! The laws of default reasoning and of probability, on random knowledge bases.

use itertools::Itertools;
use rand::seq::{IndexedRandom, SliceRandom};
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use worlds_limit::{Basis, Method, Options, Verdict};
use worlds_testing::seeds;

use super::{by, theory, try_limits};

struct Case {
    random: ChaCha8Rng,
    statements: Vec<String>,
}

impl Case {
    fn new(seed: u64) -> Self {
        let mut case = Case { random: ChaCha8Rng::seed_from_u64(seed), statements: Vec::new() };
        for i in 0..case.random.random_range(1..=3) {
            let (class, target) = (case.literal("x"), case.literal("x"));
            let share = ["1", "1", "1", "0.3"].choose(&mut case.random).unwrap();
            let statement = match case.random.random_range(0..5) {
                0 => format!("forall x ({class} -> {target})"),
                _ => format!("||{target} | {class}||_x ~=_t{i} {share}"),
            };
            case.statements.push(statement);
        }
        let fact = case.fact();
        case.statements.push(fact);
        case
    }

    fn literal(&mut self, term: &str) -> String {
        let sign = ["", "", "not "].choose(&mut self.random).unwrap();
        format!("{sign}{}({term})", ["P", "Q", "S", "T"].choose(&mut self.random).unwrap())
    }

    fn fact(&mut self) -> String {
        let (left, right) = (self.literal("Ann"), self.literal("Ann"));
        [format!("({left} and {right})"), format!("({left} or {right})"), left]
            .choose(&mut self.random)
            .unwrap()
            .clone()
    }

    /// The belief in a query, given one more statement, if it has one.
    fn belief(&self, extra: &str, query: &str) -> Option<f64> {
        belief(&format!("{}; {extra}; query {query}", self.statements.join("; ")), Method::Auto)
    }
}

fn belief(text: &str, method: Method) -> Option<f64> {
    let options = Options { effort: std::time::Duration::from_secs(1), ..by(method) };
    try_limits(&theory(text), &options)?[0].estimate
}

fn agree(a: Option<f64>, b: Option<f64>) -> bool {
    a.zip(b).map_or(a == b, |(a, b)| (a - b).abs() < 1e-4)
}

const ONE: Option<f64> = Some(1.0);

#[test]
fn belief_one_is_a_preferential_consequence_relation() {
    let mut concluded = 0;
    for seed in seeds(120) {
        let mut case = Case::new(seed);
        let [theta, phi, psi] = [(); 3].map(|()| case.fact());
        let context = format!("{:?} with {theta}, {phi}, {psi}", case.statements);
        let law = |name: &str, holds: bool| assert!(holds, "{name}: {context}");
        if case.belief("true", "true").is_none() {
            continue;
        }
        law("Reflexivity", case.belief("true", &case.statements.join(" and ")) == ONE);
        let plain = case.belief("true", &phi);
        law(
            "Complement",
            agree(plain, case.belief("true", &format!("not {phi}")).map(|p| 1.0 - p)),
        );
        let restated = format!("({theta} -> {psi}) and ({theta} or {psi})");
        law(
            "Left Logical Equivalence",
            agree(case.belief(&psi, &phi), case.belief(&restated, &phi)),
        );
        if agree(case.belief("true", &theta), ONE) {
            concluded += 1;
            law("Right Weakening", agree(case.belief("true", &format!("{theta} or {phi}")), ONE));
            law("Cut and Cautious Monotonicity", agree(case.belief(&theta, &phi), plain));
            law("And", agree(case.belief("true", &format!("{theta} and {phi}")), plain));
        }
        if agree(case.belief(&theta, &phi), ONE) && agree(case.belief(&psi, &phi), ONE) {
            law("Or", agree(case.belief(&format!("{theta} or {psi}"), &phi), ONE));
        }
    }
    assert!(concluded > 15, "only {concluded} conclusions were drawn");
}

#[test]
fn spelling_order_and_unused_symbols_change_nothing() {
    for seed in seeds(60) {
        let mut case = Case::new(seed);
        let query = case.fact();
        let before = case.belief("true", &query);
        case.statements.shuffle(&mut case.random);
        let text = format!(
            "Likes(Ann, Bob) or not Likes(Ann, Bob); {}; query {query}",
            case.statements.join("; ")
        );
        let renamed = text.replace("P(", "Zed(").replace("Ann", "Émile").replace("(x)", "(who)");
        let renamed = renamed.replace("_x", "_who").replace("forall x", "forall who");
        assert!(agree(before, belief(&renamed, Method::Auto)), "{renamed}");
    }
}

#[test]
fn direct_inference_agrees_with_maximum_entropy() {
    let mut compared = 0;
    for seed in seeds(300) {
        let mut case = Case::new(seed);
        let text = format!("query {}; {}", case.fact(), case.statements.iter().join("; "));
        if let Some(direct) = belief(&text, Method::Direct) {
            assert!(agree(Some(direct), belief(&text, Method::Maxent)), "{text}");
            compared += 1;
        }
    }
    assert!(compared > 60, "only {compared} beliefs were compared");
}

#[test]
fn a_query_with_its_own_tolerance_gets_advice() {
    let theory = theory("Bird(x) ~> Fly(x); query Bird(x) ~> Fly(x)");
    let limit = try_limits(&theory, &Options::default()).unwrap().remove(0);
    assert_eq!(limit.verdict, Verdict::ToleranceDependent);
    assert!(
        limit.notes.iter().any(|note| note.contains("line 1, give both the same name")),
        "{limit:?}"
    );
}

#[test]
fn another_part_can_remove_an_oscillation() {
    let pairs = |name: &str| format!("forall x {name}({name}(x)) = x");
    let text = format!(
        "{}; exists<=1 x f(x) = x; {}; forall x g(x) != x; query exists x f(x) = x",
        pairs("f"),
        pairs("g")
    );
    let options = Options { effort: std::time::Duration::from_secs(1), ..Options::default() };
    assert_ne!(try_limits(&theory(&text), &options).unwrap()[0].verdict, Verdict::Oscillates);
}

#[test]
fn a_relation_between_names_matters_only_if_they_may_coincide() {
    let limit = |text: &str| {
        let options =
            Options { effort: std::time::Duration::from_millis(200), ..Options::default() };
        try_limits(&theory(text), &options).unwrap().remove(0)
    };
    let apart = limit("||P(x) | Q(x)||_x ~= 0.2; ||Q(x)||_x ~= 0.1; Q(B); Wed(A, B); query P(A)");
    assert!(
        apart.basis == Some(Basis::MaximumEntropy) && agree(apart.estimate, Some(0.47)),
        "{apart:?}"
    );
    // Without the relation the belief is 1/2.
    let close = limit("exists=2 x Q(x); Q(A); Q(B); Wed(A, B); Wed(B, A); query A = B");
    assert!(close.lower <= Some(0.6667) && close.upper >= Some(0.6666), "{close:?}");
}
