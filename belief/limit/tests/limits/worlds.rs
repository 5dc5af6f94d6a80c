//! Consistency: proofs that there are worlds, proofs that there are none, and which statements clash.

use std::time::Duration;

use dashu::rational::RBig;
use rand::SeedableRng;
use rand_chacha::ChaCha8Rng;
use worlds_base::Budget;
use worlds_language::Tolerances;
use worlds_limit::{Consistency, Limit, Method, Options, Verdict, limits};
use worlds_symmetric::find_world;
use worlds_testing::seeds;

use super::direct::Writer;
use super::{by, theory, try_limits};

fn limit(statements: &str) -> Limit {
    limit_within(statements, 2000)
}

fn limit_within(statements: &str, milliseconds: u64) -> Limit {
    let options = Options { effort: Duration::from_millis(milliseconds), ..by(Method::Direct) };
    try_limits(&theory(&format!("{statements}; query true")), &options).unwrap().remove(0)
}

#[test]
fn a_clash_names_just_the_lines_that_matter() {
    for (statements, lines) in [
        (
            "R(A, B); P(A); forall x, y (R(x, y) -> R(y, x)); R(C, C); not R(B, A)",
            "lines 1, 3 and 5",
        ),
        ("R(A, B); forall x (x = A or x = B)", "line 2"),
        ("P(A); ||R(x, y)||_{x,y} < 0", "line 2"),
        (
            "forall x (x = A or x = B or x = f(A) or x = f(B) or x = f(f(A)) or x = f(f(B)) or x = g(A) or x = g(B))",
            "line 1",
        ),
        (
            "forall x, y (f(x) = f(y) -> x = y); forall x (M(x) -> not M(f(x))); ||M(x)||_x ~= 0.51",
            "lines 1, 2 and 3",
        ),
        ("R(A, B); ||f(x) = y||_{x,y} ~= 0.3", "line 2"),
        ("forall x exists<=9 y R(x, y); ||R(x, y)||_{x,y} ~= 0.3", "lines 1 and 2"),
        ("exists=3 x P(x); ||R(x, y) | P(x) and P(y)||_{x,y} ~= 0.3; P(A)", "lines 1 and 2"),
        (
            "||P(x)||_x ~= 0.3; ||R(x, y)||_{x,y} ~= 0.1; forall x, y (R(x, y) -> P(x) and P(y))",
            "lines 1, 2 and 3",
        ),
        (
            "E(x) and K(y) ~> L(x, y); E(x) ~> not L(x, F); exists! y K(y); E(C); K(F); K(D)",
            "lines 1, 2, 3, 4 and 5",
        ),
        (
            "S(A, B); ||R(x, y) | S(x, y)||_{x,y} ~= 0.3; S(B, A) or P; ||R(u, v) | S(u, v)||_{u,v} ~= 0.301",
            "lines 1, 2 and 4",
        ),
        ("||R(x, y)||_{x,y} ~= 0.3; P(A); ||R(y, x)||_{x,y} >~ 0.4", "lines 1 and 3"),
        (
            "forall x, y (K(x, y) <-> L(x, y) or M(x, y)); K(x, y) ~> not L(x, y); K(x, y) ~> not M(x, y); K(A, B)",
            "lines 1, 2, 3 and 4",
        ),
        ("forall x ||R(x, y)||_y ~= 0.3; ||R(x, y)||_{x,y} ~= 0.5", "lines 1 and 2"),
        ("||R(x, y)||_{x,y} ~= 0.6; forall x, y (R(x, y) -> not R(y, x))", "lines 1 and 2"),
        (
            "||R(x, y)||_{x,y} ~= 0.6; ||P(x)||_x ~= 0.5; forall x, y (R(x, y) -> P(y))",
            "lines 1, 2 and 3",
        ),
        (
            "exists<=9 x P(x); ||P(x)||_x ~= 0.5; R(A, B); forall x, y (R(x, y) -> P(x))",
            "lines 1 and 2",
        ),
        (
            "||Hep(x)||_x ~= 0.5; Bird(T); Bird(x) ~> Fly(x); Bird(x) ~> Old(x); Bird(x) ~> not Fly(x)",
            "lines 2, 3 and 5",
        ),
    ] {
        let limit = limit(statements);
        assert_eq!(limit.verdict, Verdict::Inconsistent, "{statements}");
        let summary = &limit.notes[0];
        assert!(
            [" together", "."].iter().any(|end| summary.contains(&format!("{lines}{end}"))),
            "{statements}: {summary}"
        );
    }
}

#[test]
fn consistency_is_reported_as_it_was_established() {
    for (statements, consistency) in [
        ("E(x) and K(y) ~> L(x, y); E(x) ~> not L(x, F); E(C) and K(F)", Consistency::Proved),
        ("||R(x, y) | S(x, y)||_{x,y} ~= 0.12345; S(A, B); distinct A, B", Consistency::Proved),
        ("exists=3 x P(x); ||R(x, y) | P(x) and P(y)||_{x,y} ~= 2/9", Consistency::Witnessed),
        (
            "||P(x)||_x ~= 0.5; ||R(x, y)||_{x,y} ~= 0.25; forall x, y (R(x, y) -> P(x) and P(y))",
            Consistency::Proved,
        ),
        // The class is empty, so both statistics hold.
        (
            "||R(x, y) | S(x, y)||_{x,y} ~= 0.3; ||R(x, y) | S(x, y)||_{x,y} ~= 0.6",
            Consistency::Proved,
        ),
        ("forall x (f(x) != x and f(f(x)) = x)", Consistency::Proved),
        ("forall x exists=7 y R(x, y); forall x, y (R(x, y) -> not R(y, x))", Consistency::Proved),
        ("||P(x) | Q(x)||_x ~= 3 * ||P(x) | not Q(x)||_x; Q(A); not Q(B)", Consistency::Proved),
        // A world needs thousands of elements.
        ("||P(x)||_x ~= 0.001; P(A); forall x (P(x) -> exists! y R(x, y))", Consistency::Witnessed),
    ] {
        let limit = limit(statements);
        assert_eq!(
            (limit.verdict, limit.consistency),
            (Verdict::Value, consistency),
            "{statements}"
        );
    }
}

const TRANSITIVE: &str = "forall x, y, z (L(x, y) and L(y, z) -> L(x, z))";

#[test]
fn axioms_of_infinity_are_refuted() {
    let order = format!("{TRANSITIVE}; forall x not L(x, x)");
    for statements in [
        "ORDER; forall x exists y L(x, y)",
        "ORDER; forall x L(mother(x), x)",
        "ORDER; P(A); forall x (P(x) -> exists y (P(y) and L(y, x)))",
        "ORDER; L(A, B); forall x, y (L(x, y) -> exists z L(y, z))",
        "ORDER; L(A, B); forall x, y (L(x, y) -> exists z (L(x, z) and L(z, y)))",
        "ORDER; forall x ||L(x, y)||_y ~= 0.3",
        "forall x, y (f(x) = f(y) -> x = y); forall x f(x) != A",
        "forall y exists x f(x) = y; f(A) = f(B); A != B",
        "forall x exists=2 y R(x, y); forall y exists<=1 x R(x, y)",
        "P(A); forall x (P(x) -> P(f(x)) and f(x) != A); forall x, y (f(x) = f(y) -> x = y)",
        "forall x (P(x) -> exists y (not P(y) and R(x, y))); forall y exists<=1 x R(x, y); ||P(x)||_x ~= 0.6",
        "||P(x) | Q(x)||_x ~= 3 * ||P(x) | not Q(x)||_x; ||P(x) | not Q(x)||_x ~= 0.5; Q(A); not Q(B)",
    ] {
        let limit = limit(&format!("{}; ||S(x)||_x ~= 0.3", statements.replace("ORDER", &order)));
        assert_eq!(limit.verdict, Verdict::Inconsistent, "{statements}");
    }
}

#[test]
fn their_finite_neighbours_are_not() {
    let options = Options { effort: Duration::from_secs(2), ..Options::default() };
    for statements in [
        "TRANSITIVE; forall x exists y L(x, y)",
        "TRANSITIVE; forall x not L(x, x); forall x (P(x) -> exists y L(x, y)); P(A)",
        "forall x, y (f(x) = f(y) -> x = y); forall x f(x) != x",
        "forall x (P(x) -> exists y (not P(y) and L(x, y))); forall y exists<=1 x L(x, y); ||P(x)||_x ~= 0.4",
        "forall x exists=2 y L(x, y); forall y exists<=2 x L(x, y)",
    ] {
        // This has no blow-up, so every refutation gets its turn.
        let single = "exists! x (U(x) and (L(x, x) or f(x) = x or x = x))";
        let text =
            format!("{}; {single}; query true", statements.replace("TRANSITIVE", TRANSITIVE));
        let limit = try_limits(&theory(&text), &options).unwrap().remove(0);
        assert_eq!(limit.verdict, Verdict::Value, "{statements}");
    }
}

#[test]
fn no_value_is_given_without_large_worlds() {
    let ramsey = "forall x, y (R(x, y) -> R(y, x))
        forall x, y, z (x = y or y = z or x = z or not ((R(x, y) <-> R(y, z)) and (R(x, y) <-> R(x, z))))";
    for (statements, method) in [
        (ramsey, Method::Direct),
        ("forall x exists=5 y R(x, y); forall y exists<=4 x R(x, y)", Method::Auto),
        // The mean square of the rows' shares is at least 0.25.
        ("||K(x, y)||_{x,y} ~= 0.5; ||K(x, y) and K(x, z)||_{x,y,z} ~= 0.2499", Method::Maxent),
        ("exists<=2 x, y Owes(x, y); ||Owes(x, Bank)||_x ~= 0.1", Method::Extrapolate),
        ("not (||Q(x)||_x <~_a 0); ||Q(x)||_x <~_b 0; tolerance b << a", Method::Auto),
        // The size must be odd, so exactly half is impossible.
        ("forall x g(g(x)) = x; exists! x g(x) = x; ||Q(x) or Q(g(x))||_x = 1/2", Method::Direct),
        // One part needs an even size, and the other an odd one.
        (
            "forall x (f(f(x)) = x and f(x) != x); forall x g(g(x)) = x; exists! x g(x) = x",
            Method::Auto,
        ),
    ] {
        let theory = theory(&format!("{statements}; ||P(x)||_x ~= 0.3; query P(A)"));
        let options = Options { effort: Duration::from_millis(150), ..by(method) };
        let limit = try_limits(&theory, &options).unwrap().remove(0);
        assert!([Verdict::Unknown, Verdict::Inconsistent].contains(&limit.verdict), "{limit:?}");
        if limit.verdict == Verdict::Unknown && method != Method::Extrapolate {
            assert!(limit.notes[0].contains("may have no large world"), "{limit:?}");
            assert!(limit.notes.last().unwrap().ends_with("the belief is 0.3."), "{limit:?}");
        }
    }
}

#[test]
fn ordinary_relational_knowledge_bases_are_shown_to_have_large_worlds() {
    let graph = "forall x, y (E(x, y) -> E(y, x) and x != y)";
    for statements in [
        "GRAPH; ||I(x)||_x ~= 0.02; ||E(x, y)||_{x,y} ~= 0.01; ||I(y) | I(x) and E(x, y)||_{x,y} ~= 0.15",
        "GRAPH; ||E(x, y)||_{x,y} ~= 0.3; ||E(x, z) | E(x, y) and E(y, z)||_{x,y,z} ~= 0.5; E(A, B)",
        "GRAPH; forall x exists=3 y E(x, y); ||R(x)||_x ~= 0.5; ||R(y) | E(x, y) and R(x)||_{x,y} ~= 0.8",
        "GRAPH; ||E(x, y)||_{x,y} = 1/2",
        "||A(p) | exists d (T(p, d) and S(d))||_p ~= 0.3; ||A(p)||_p ~= 0.05; T(M, W); S(W)",
        "||K(v, k(v)) | V(v)||_v ~= 0.8; ||K(x, y)||_{x,y} ~= 0.01; V(A)",
        "forall s (S(s) -> exists=2 n W(n, s)); ||O(n)||_n ~= 0.4; ||O(n) | W(n, s) and S(s)||_{n,s} ~= 0.2; S(F)",
        "forall x (b(x) = A or b(x) = O); A != O; ||b(x) = O||_x ~= 0.45",
        "TRANSITIVE; forall x not L(x, x); forall x, y (x = y or L(x, y) or L(y, x)); L(A, B)",
        "exists=1000 x F(x); exists=100 x H(x); forall x (H(x) -> F(x)); forall x, y (L(x, y) -> F(y))
         ||L(x, y) | H(y)||_{x,y} ~= 0.4; H(A); not F(B)",
        "||R(x, y) | P(x)||_{x,y} = 0.37; ||R(x, y) | not P(x)||_{x,y} = 0.11; P(A)",
        "forall x, y (f(x) = f(y) -> x = y); ||P(x)||_x = 0.13; ||P(f(x)) | P(x)||_x ~= 0.7; P(A)",
        "forall x exists=150 y R(x, y); forall x not R(x, x); R(A, B)",
        // Each of these parts has worlds at some sizes only, and they have some in common.
        "forall x (f(f(x)) = x and f(x) != x); forall x (g(g(g(x))) = x and g(x) != x)",
    ] {
        let limit = limit(&statements.replace("GRAPH", graph).replace("TRANSITIVE", TRANSITIVE));
        assert_eq!(limit.verdict, Verdict::Value, "{statements}: {limit:?}");
    }
}

#[test]
fn a_clash_comes_with_its_likely_cause() {
    let hint = |statements: &str| limit(statements).notes.pop().unwrap();
    let sized = "forall x (U(x) <-> not F(x)); exists=200 x U(x); exists=50 x F(x)";
    assert!(hint(sized).ends_with("at N = 250."));
    let thirds =
        "forall x (P(x) or Q(x) or S(x)); ||P(x)||_x ~= 0.33; ||Q(x)||_x ~= 0.33; ||S(x)||_x ~=";
    let [close, far] = ["0.33", "0.31"].map(|share| format!("{thirds} {share}"));
    assert!(hint(&close).contains("rounded") && hint(&far).starts_with("Line 4"));
}

#[test]
fn consistency_agrees_with_a_search_for_worlds() {
    let (mut proved, mut refuted) = (0, 0);
    for seed in seeds(150) {
        let text = Writer(ChaCha8Rng::seed_from_u64(seed)).knowledge_base();
        let statements = text.split("; query").next().unwrap();
        let (limit, theory) = (limit_within(statements, 200), theory(statements));
        let search = |n, tau: u32| {
            let tau = Tolerances::uniform(&theory, &(RBig::ONE / RBig::from(tau)));
            find_world(&theory, n, &tau, &Budget::unlimited().with_steps(20_000_000))
                .map(|world| world.is_some())
        };
        if limit.verdict == Verdict::Inconsistent {
            assert!(!search(8, 1000).unwrap_or(false), "{statements}");
            refuted += 1;
        } else if limit.consistency != Consistency::Unchecked {
            assert!([6, 12, 24].into_iter().any(|n| search(n, 8).unwrap_or(true)), "{statements}");
            // This has no blow-up, so every refutation gets its turn.
            let single =
                "exists! x (U(x) and (P(x) or Q(x) or S(x) or R(x, x) or T(x, f(x)) or not P(x)))";
            let verdict = limit_within(&format!("{statements}; {single}"), 200).verdict;
            assert_ne!(verdict, Verdict::Inconsistent, "{statements}");
            proved += 1;
        }
    }
    assert!(proved > 50 && refuted > 5, "{proved} proved, {refuted} refuted");
}

#[test]
fn an_interrupt_leaves_an_answer_for_each_query() {
    let budget = Budget::unlimited();
    budget.interrupt();
    let found =
        limits(&theory("query exists x f(x) = x; query P(A)"), &Options::default(), &budget);
    let limits = found.unwrap().limits;
    assert_eq!(limits.len(), 2);
    assert!(limits[0].verdict == Verdict::Unknown && limits[0].notes[0].contains("interrupted"));
}

#[test]
fn direct_inference_says_that_sizes_without_worlds_are_skipped() {
    let notes =
        |text| try_limits(&theory(text), &Options::default()).unwrap().remove(0).notes.concat();
    assert!(notes("||P(x)||_x = 3/7; query P(A)").contains("skipped"));
    assert_eq!(notes("||P(x)||_x ~= 3/7; query P(A)"), "");
}

#[test]
fn a_long_taxonomy_is_proved_to_have_worlds_with_little_effort() {
    let class = |i: usize| {
        format!("forall x (C{i}(x) -> C{}(x)); ||F{i}(x) | C{i}(x)||_x ~= 0.3; ", (i - 1) / 3)
    };
    let text = format!("{}C40(A); query F40(A)", (1..3000).map(class).collect::<String>());
    let options = Options { effort: Duration::from_secs(4), ..by(Method::Direct) };
    let limit = try_limits(&theory(&text), &options).unwrap().remove(0);
    assert_eq!((limit.consistency, limit.estimate), (Consistency::Proved, Some(0.3)));
}
