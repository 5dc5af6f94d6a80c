use worlds_base::{Error, Source};
use worlds_language::{Model, Sort, Theory};
use worlds_testing::{Profile, seeds};

use crate::{counts, knowledge};

/// The rewritten theory has one sort and the same counts. Returns false if that does not apply.
fn check(theory: &Theory, n: usize, text: &str) -> bool {
    let plain = match theory.expand_finite_sorts() {
        Err(Error::DoesNotApply(_)) => return false,
        expanded => expanded.unwrap().erase_open_sorts(),
    };
    assert!(!plain.vocabulary.is_sorted());
    let expected = counts(theory, n);
    assert_eq!(counts(&plain, n), expected, "{text}");
    if let Ok(partly) = theory.expand_sorts(|sort| sort == Sort(1)) {
        assert_eq!(counts(&partly, n), expected, "{text}");
    }
    true
}

#[test]
fn random_theories_keep_their_counts() {
    let applied = seeds(500).filter(|&seed| {
        let n = 1 + seed as usize % 2;
        let (text, theory) = Profile::random_sorted(seed, n, 6.5).theory(seed);
        check(&theory, n, &text)
    });
    assert!(applied.count() > 400);
}

#[test]
fn each_form_keeps_its_counts() {
    for text in [
        "||R(p, f) | H(f)||_{p,f} ~= 0.3; query exists f H(f)",
        "||R(p, f) | H(f) and P(p)||_{p,f} > 0.3; query ||H(f) | exists p R(p, f)||_f <= 0.5",
        "exists=3 p, f R(p, f); query exists<=1 f H(f); query exists>=3 p in S, f H(f)",
        "H(g(owner(C))) and owner(g(A)) != A; query g(A) = C",
    ] {
        let head = "sort S; sort F = 2; declare R(S, F), H(F)";
        let symbols = if text.contains("owner") { "; declare g(S): F, owner(F): S" } else { "" };
        let theory = knowledge(&format!("{head}{symbols}; {text}")).theory;
        assert!(check(&theory, 2, text));
    }
}

#[test]
fn weights_follow_their_predicates() {
    let text = "s = {A, B}\nt = {C}\nr(s, s) 2 -3\np(t) 5 1\nlog(0.3) r(x, A) => p(y)";
    assert!(check(&Model::parse(&Source::new("a.mln", text)).unwrap().theory, 1, text));
}

#[test]
fn an_attribute_becomes_one_predicate_for_each_value() {
    let text = "sort Person; sort Blood = {A, O}; declare Ann: Person; blood(Ann) = O; ||blood(p) = A||_p ~= 0.4";
    let theory = knowledge(text).theory.expand_finite_sorts().unwrap().erase_open_sorts();
    let shown: Vec<_> = theory.formulas().map(|formula| formula.display(&theory)).collect();
    assert_eq!(shown[..2], ["blood(Ann) = O", "||blood(x) = A||_x ~= 0.4"]);
    assert_eq!((theory.vocabulary.predicates.len(), theory.vocabulary.functions.len()), (2, 0));
    assert_eq!(theory.statements[2].text(), "sort Blood = {A, O}");
}

#[test]
fn what_cannot_be_expanded_is_refused() {
    let expand = |text: &str| {
        knowledge(&format!("sort S; declare R(S, F), Q(S, F); {text}")).theory.expand_finite_sorts()
    };
    assert!(matches!(expand("sort F = 2; Q(p, f) ~> R(p, f)"), Err(Error::DoesNotApply(_))));
    for text in [
        "sort F = 100000000",
        "sort F = 2000; ||R(p, f)||_{p,f} ~= 1",
        "sort F = 2; exists=1e15 p, f R(p, f)",
    ] {
        assert!(matches!(expand(text), Err(Error::TooLarge(_))), "{text}");
    }
}
