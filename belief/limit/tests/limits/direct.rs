//! Direct inference: what it proves, what it declines, and its bounds against exact counts.

use dashu::rational::RBig;
use itertools::Itertools;
use rand::seq::{IndexedRandom, SliceRandom};
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use worlds_base::Budget;
use worlds_language::Tolerances;
use worlds_limit::{Basis, Limit, Method, Options, Verdict, limits};
use worlds_testing::seeds;

use super::{by, theory, try_limits};

const INFECTION: &str = "||Infected(x, y) | Sick(x) and Met(x, y)||_{x,y} ~= 0.3";
const ELEPHANT: &str =
    "Elephant(x) and Keeper(y) ~> Likes(x, y); Elephant(x) ~> not Likes(x, Fred); Keeper(Fred)";
const SMOKERS: &str = "forall x not Friends(x, x); forall x, y (Friends(x, y) -> Friends(y, x))
    ||Smokes(y) | Smokes(x) and Friends(x, y)||_{x,y} ~= 0.6";

fn direct(rules: &str, rest: &str) -> Option<Limit> {
    try_limits(&theory(&format!("{rules}; {rest}")), &by(Method::Direct))?.pop()
}

#[test]
fn the_theorems_apply_up_to_logic() {
    for (rules, rest, value) in [
        (INFECTION, "not (Met(E, T) -> not Sick(E)); query not Infected(E, T)", 0.7),
        (INFECTION, "Sick(E) and Met(E, E); query Infected(E, E)", 0.3),
        (INFECTION, "Sick(E) and Met(E, boss(E)); query Infected(E, boss(E))", 0.3),
        (INFECTION, "Sick(E); Met(E, T); Met(T, E); E != T; query Infected(E, T)", 0.3),
        (INFECTION, "Sick(E); Met(E, T); not Sick(A); Infected(A, T); query Infected(E, T)", 0.3),
        (
            INFECTION,
            "Sick(E); Sick(A); Met(E, T); Met(A, B); query Infected(E, T) and Infected(A, B)",
            0.09,
        ),
        (
            INFECTION,
            "forall x, y (Infected(x, y) -> Met(x, y)); Sick(E); Sick(T); Met(E, T); query Infected(E, T)",
            0.3,
        ),
        (
            INFECTION,
            "forall x, y (Safe(x, y) <-> not Infected(x, y)); Sick(E); Met(E, T); query Safe(E, T)",
            0.7,
        ),
        (
            INFECTION,
            "||Old(x)||_x ~= 0.5; Sick(E); Met(E, T); query Infected(E, T) or Old(E)",
            0.65,
        ),
        (ELEPHANT, "forall x not (Elephant(x) and Keeper(x)); Keeper(E); query Likes(E, C)", 0.5),
        (SMOKERS, "forall x exists=2 y Friends(x, y); query Friends(A, B)", 0.0),
        (SMOKERS, "Smokes(A); Friends(B, A); distinct A, B; query Smokes(B)", 0.6),
        (SMOKERS, "Smokes(A); Friends(A, B); Tall(A); Tall(B); query Smokes(B)", 0.6),
        (ELEPHANT, "Elephant(C); Keeper(E); distinct C, E, Fred; query Likes(C, E)", 1.0),
        (
            ELEPHANT,
            "Elephant(C); Keeper(E); Old(C); Old(E); query Likes(C, E) and not Likes(C, Fred)",
            1.0,
        ),
        ("forall x ||Likes(x, y) | Pet(y)||_y ~= 0.4", "Pet(B); query Likes(A, B)", 0.4),
        (
            INFECTION,
            "Sick(E); ||Met(x, y) | Sick(x)||_{x,y} ~= 0.5; query Infected(E, T) and Met(E, T)",
            0.15,
        ),
        (
            "||S(x, y) | R(x, y)||_{x,y} ~= 0.3; ||S(x, y) | not R(x, y)||_{x,y} ~= 0.01",
            "||R(x, y)||_{x,y} ~= 0.1; query S(A, B)",
            0.039,
        ),
        (ELEPHANT, "Keeper(E); E = Fred; Elephant(f(C)); query Likes(f(C), E)", 0.0),
        ("10 * ||R(x, y)||_{x,y} ~= 1 + 2", "query R(A, B)", 0.3),
        (
            "Bird(x) ~> exists y Nest(x, y)",
            "forall x (Emu(x) -> Bird(x)); Emu(T); query exists z Nest(T, z)",
            1.0,
        ),
        ("R(x, y) ~> S(x, y); R(x, y) and S(x, y) ~> T(y, x)", "R(A, B); query T(B, A)", 1.0),
    ] {
        let limit = direct(rules, rest).unwrap_or_else(|| panic!("no answer: {rest}"));
        assert!(
            limit.estimate.is_some_and(|found| (found - value).abs() < 1e-12),
            "{rest}: {limit:?}"
        );
    }
}

#[test]
fn width_is_no_barrier() {
    let [vars, names] = ["x", "C"].map(|stem| (0..30).map(|i| format!("{stem}{i}")).join(","));
    let wide = direct(
        &format!("||R({vars}) | S({vars})||_{{{vars}}} ~= 0.3"),
        &format!("S({names}); query R({names})"),
    );
    assert_eq!(wide.unwrap().estimate, Some(0.3));
    let [facts, query] =
        ["S", "R"].map(|name| (0..20).map(|i| format!("{name}(A{i}, B{i})")).join(" and "));
    let long = direct("||R(x, y) | S(x, y)||_{x,y} ~= 0.5", &format!("{facts}; query {query}"));
    assert_eq!(long.unwrap().estimate, Some(0.5f64.powi(20)));
}

#[test]
fn near_misses_are_declined() {
    for (rules, rest) in [
        (INFECTION, "Sick(E); query Infected(E, T)"),
        (INFECTION, "Sick(E); Met(T, E); query Infected(E, T)"),
        (INFECTION, "Sick(E); Met(E, T); Infected(E, T) or Rich(E); query Infected(E, T)"),
        (
            INFECTION,
            "Sick(E); Met(E, E); forall x (Infected(x, x) -> Rich(x)); query Infected(E, E) and Rich(T)",
        ),
        (
            INFECTION,
            "Sick(E); Met(E, T); Old(E); ||Infected(x, y) | Old(x)||_{x,y} ~= 0.9; query Infected(E, T)",
        ),
        (SMOKERS, "Smokes(A); Friends(A, B); Friends(B, C); Smokes(C); query Smokes(B)"),
        (SMOKERS, "Smokes(A); Friends(A, B); Tall(B); not Tall(C); Smokes(C); query Smokes(B)"),
        (ELEPHANT, "Elephant(C); Keeper(C); query Likes(C, C)"),
        ("||R(x, y)||_{x,y} ~= 0.3; ||R(x, x)||_x ~= 0.3", "query R(A, f(A))"),
        ("||R(x, A)||_x ~= 0.3; forall x, y (R(x, y) -> R(y, x))", "query R(A, A)"),
        ("||P(f(x))||_x ~= 0.3; forall x (f(x) = f(A))", "query P(B)"),
        ("exists y (Child(x, y) and Tall(y)) ~> Tall(x)", "Child(A, B); Tall(B); query Tall(A)"),
        ("Met(x, y) ~> x = y", "Met(A, B); Tall(A); not Tall(B); query Tall(C) <-> Met(A, A)"),
    ] {
        let limit = direct(rules, rest);
        assert!(
            limit.as_ref().is_none_or(|limit| limit.verdict == Verdict::Unknown),
            "{rest}: {limit:?}"
        );
    }
}

#[test]
fn an_interval_or_a_fixed_tolerance_gives_bounds() {
    let bounds = |text: &str, tau: Option<RBig>| {
        let options = Options { tau: vec![tau; 3], ..by(Method::Direct) };
        let limit = try_limits(&theory(text), &options).unwrap().remove(0);
        (limit.verdict, limit.lower.unwrap(), limit.upper.unwrap())
    };
    let tenth = Some(RBig::ONE / RBig::from(10));
    let window = "0.2 <~ ||R(x, y) | S(x, y)||_{x,y} < 0.5; S(A, B); query R(A, B)";
    assert_eq!(bounds(window, None), (Verdict::Unknown, 0.2, 0.5));
    assert_eq!(bounds(window, tenth.clone()), (Verdict::Unknown, 0.1, 0.5));
    let chain = "P(x) ~> Q(x); P(x) and Q(x) ~> S(x); P(A); query S(A)";
    assert_eq!(bounds(chain, tenth), (Verdict::Unknown, 0.8, 1.0));
}

#[test]
fn a_statistic_settles_general_queries() {
    let queries = "query exists x, y Infected(x, y)
        query ||Infected(u, v) | Met(u, v) and Sick(u)||_{u,v} >= 0.31";
    let theory = theory(&format!("{INFECTION}; Sick(E); Met(E, T); {queries}"));
    let found = try_limits(&theory, &by(Method::Refutation)).unwrap();
    let beliefs = found.iter().map(|limit| (limit.estimate, limit.basis)).collect_vec();
    assert_eq!(beliefs, [1.0, 0.0].map(|belief| (Some(belief), Some(Basis::Refutation))));
}

#[test]
fn a_large_knowledge_base_needs_little_work() {
    let patients = (0..3000).map(|i| format!("Sick(P{i}) and Met(P{i}, P{})", i + 1));
    let parts = (0..2000).map(|i| format!("||B{i}(x) | A{i}(x)||_x ~= 0.5; A{i}(P0)"));
    let kinds = (0..3000).map(|i| format!("forall x (K{i}(x) -> K{}(x))", i + 1));
    let rest =
        "K0(E); forall x (K3000(x) -> Sick(x)); Met(E, P0); query Infected(E, P0) and B7(P0)";
    let theory =
        theory(&format!("{INFECTION}; {}; {rest}", patients.chain(parts).chain(kinds).join(";")));
    let budget = Budget::unlimited().with_steps(2_000_000_000);
    assert_eq!(
        limits(&theory, &Options::default(), &budget).unwrap().limits[0].estimate,
        Some(0.15)
    );
    assert_eq!(budget.check(), Ok(()));
}

/// Writes knowledge bases that fit a theorem, and then disturbs them.
pub struct Writer(pub ChaCha8Rng);

impl Writer {
    fn pick<'a>(&mut self, options: &[&'a str]) -> &'a str {
        options.choose(&mut self.0).unwrap()
    }

    fn atom(&mut self, terms: &[&str], symbols: &[&str]) -> String {
        let [mut a, mut b] = [0, 1].map(|_| self.pick(terms).to_owned());
        match self.0.random_range(0..24) {
            0 => a = format!("f({a})"),
            1 => b = self.pick(&["A", "B", "C"]).to_owned(),
            2..16 if terms.len() > 1 => [a, b] = [0, 1].map(|i| terms[i].to_owned()),
            _ => {}
        }
        match self.pick(symbols) {
            "=" => format!("{a} = {b}"),
            name @ ("R" | "T") => format!("{name}({a}, {b})"),
            name => format!("{name}({})", self.pick(&[&a, &b])),
        }
    }

    fn formula(&mut self, terms: &[&str], symbols: &[&str], depth: usize) -> String {
        let inner = ["u", "v"][depth % 2];
        let part = |this: &mut Self| this.formula(terms, symbols, depth - 1);
        match self.0.random_range(0..if depth == 0 { 6 } else { 12 }) {
            0..4 => self.atom(terms, symbols),
            4..6 => format!("not {}", self.atom(terms, symbols)),
            6..11 => {
                let connective = self.pick(&["and", "and", "or", "->", "<->"]);
                format!("({} {connective} {})", part(self), part(self))
            }
            _ => {
                let body = self.formula(&[terms[0], inner], symbols, depth - 1);
                match self.pick(&["exists", "forall", "exists!", "exists<=1", ""]) {
                    "" => format!("(||{body}||_{inner} ~=_n {})", self.pick(&["0", "1"])),
                    quantifier => format!("{quantifier} {inner} ({body})"),
                }
            }
        }
    }

    /// A statistic, that some individuals are in its class, and its target for them.
    fn application(&mut self) -> [String; 3] {
        let vars = &["x", "y"][..self.0.random_range(1..=2)];
        let targets = *[&["Q"][..], &["T"], &["Q", "T"], &["P", "R"]].choose(&mut self.0).unwrap();
        let classes = *[&["P"][..], &["P", "R"], &["P", "S", "R", "="], &["Q", "T"]]
            .choose(&mut self.0)
            .unwrap();
        let (body, class) = (self.formula(vars, targets, 1), self.formula(vars, classes, 1));
        let bound = self
            .pick(&["~= 1", "~= 1", "~= 0", "~= 1/2", "~= 1/3", "<~ 1/3", "= 1/2", "> 1/2", "= 1"]);
        let names =
            [self.pick(&["A", "A", "A", "A", "C", "f(A)"]), self.pick(&["B", "B", "B", "A", "C"])];
        let named = |formula: &str| {
            formula.replace("exists", "EXISTS").replace('x', names[0]).replace('y', names[1])
        };
        let statistic = match (vars.len(), self.0.random_range(0..8)) {
            (2, 0) => format!("forall x ||{body} | {class}||_y {bound}"),
            (2, 1) => format!("P(x) ~> ||{body} | {class}||_y {bound}"),
            _ => format!("||{body} | {class}||_{{{}}} {bound}", vars.join(",")),
        };
        [statistic, named(&class), named(&body)]
    }

    pub fn knowledge_base(&mut self) -> String {
        let all = ["P", "Q", "S", "R", "T", "="];
        let [statistic, fact, mut query] = self.application();
        let mut statements = vec![statistic];
        statements.extend(self.0.random_ratio(5, 6).then_some(fact));
        for _ in 0..self.0.random_range(0..=3) {
            let [statistic, fact, target] = self.application();
            match self.0.random_range(0..9) {
                0 => statements.push(statistic),
                1..3 => {
                    statements.extend([statistic, fact]);
                    query = format!("({query}) {} ({target})", self.pick(&["and", "or", "<->"]));
                }
                3 => {
                    statements.push(format!("forall x, y ({})", self.formula(&["x", "y"], &all, 2)))
                }
                4 => statements.push(
                    self.pick(&["A != B", "distinct A, C", "A = C", "S(A); not S(B)"]).to_owned(),
                ),
                5 => {
                    query = format!(
                        "({query}) {} {}",
                        self.pick(&["and", "or"]),
                        self.formula(&["A", "C"], &all, 1)
                    )
                }
                _ => {
                    let names = [self.pick(&["A", "B", "C"]), self.pick(&["A", "B", "C"])];
                    statements.push(self.formula(&names, &all, 1));
                }
            }
        }
        statements.shuffle(&mut self.0);
        format!("{}; query {query}", statements.join("; "))
    }
}

#[test]
fn the_bounds_hold_at_every_size() {
    let (mut compared, total) = (0, seeds(300).end);
    for seed in 0..total {
        let text = Writer(ChaCha8Rng::seed_from_u64(seed)).knowledge_base();
        let theory = theory(&text);
        let tau = RBig::ONE / RBig::from([5, 10, 1000][seed as usize % 3]);
        let effort = std::time::Duration::from_millis(500);
        let options = Options {
            tau: vec![Some(tau.clone()); theory.tolerances.len()],
            effort,
            ..by(Method::Direct)
        };
        let limit = try_limits(&theory, &options).and_then(|mut limits| limits.pop());
        // What follows from a counting quantifier holds only in the limit.
        let limit = limit.filter(|limit| !limit.explanation.concat().contains("vanishing share"));
        let Some(Limit { lower: Some(lower), upper: Some(upper), .. }) = limit else { continue };
        for n in 1..=3 {
            let (settings, budget) =
                ([Tolerances::uniform(&theory, &tau)], Budget::unlimited().with_steps(100_000_000));
            let Ok(counts) = worlds_symmetric::count(&theory, n, &settings, &budget) else { break };
            if !counts[0].kb.is_zero() {
                let belief = (&counts[0].queries[0] / &counts[0].kb).to_f64().value();
                assert!(
                    lower - 1e-12 <= belief && belief <= upper + 1e-12,
                    "{text}\n{belief} at N = {n}, τ = {tau}, outside [{lower}, {upper}]"
                );
                compared += u64::from(n == 3);
            }
        }
    }
    assert!(compared > total / 4, "only {compared} bounds were compared");
}
