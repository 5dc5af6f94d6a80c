use dashu::rational::RBig;
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use worlds_base::{Budget, Diagnostic, Source};

use crate::{Model, Tolerances, enumerate};

/// `AX` and `AY` stand for the universal quantifiers.
fn model(text: &str, is_mln: bool) -> Result<Model, Diagnostic> {
    let text = text.replace("AX", "\\forall X:").replace("AY", "\\forall Y:");
    Model::parse(&Source::new(if is_mln { "a.mln" } else { "a.wfomcs" }, text))
}

fn count(text: &str, is_mln: bool) -> RBig {
    let model = model(text, is_mln).unwrap_or_else(|error| panic!("{error}"));
    let counts =
        enumerate(&model.theory, model.size, &[Tolerances::default()], &Budget::unlimited());
    &counts.unwrap()[0].kb / model.placements()
}

#[test]
fn files_mean_what_they_say() {
    for (text, expected) in [
        ("AX (\\exists_{<=1} Y: (R(X,Y))) v = 3", "64"),
        ("AX (\\exists_{!=1} Y: (R(X,Y))) v = 3", "125"),
        ("AX (\\exists_{>1} Y: (R(X,Y))) v = 3", "64"),
        ("\\exists_{<1} X: (P(X)) v = 3", "1"),
        ("\\exists_{1mod2} X: (P(X)) v = 3", "4"),
        ("AX (\\exists_{=1} Y: (R(X,Y))) v = 2 5 5 R 2. 1 R 3 3 Unknown", "16"),
        ("AX (P(X) | ~P(X)) v = 2 -0.5 +2e0 P", "9/4"),
        ("AX (\\exists Y: R(X,Y)) v = 2", "9"),
        ("AX P(X) | Q v = 2", "5"),
        ("AX (P(X) -> Q()) & (Q | ~Q) v = 2", "5"),
        ("AX (\\exists_=1 Y: (R(X,Y))) v = 2", "4"),
        ("\\exists _ 1mod2 X: model(X) & \\exists_ { <2 } X: P(X) v = 3", "16"),
        ("A -> B -> C v = 1", "5"),
        ("A & B | C v = 1", "5"),
        ("AX (\\exists_{=1} Y: (LEQ(X,Y) & R(X,Y))) v = 2", "8"),
        ("AX (~PRED(X,X)) v = 3", "6"),
        ("AX (AY (CIRCULAR_PRED(X,Y) -> ~(P(X) & P(Y)))) v = 1", "1"),
        ("AX (P(X)) v = 2 ~P(v0), ~P(v1)", "0"),
        ("AX (P(X) | Q(X)) v = 3 0.5 |P| = 1", "12"),
        ("AX (P(X) | Q(X)) v = 2 |P| - (|P| - |Q|) != 1", "5"),
        ("ExactlyOne[P] & AX (P(X) | Q(X)) v = 2", "4"),
        ("ExactlyOne[P, Q, R]\r\nv = {a, b, a}\r\n|E| = 2 E(a) ~P(b)", "6"),
        ("AX (P(X) -> P(e)) v = {e, f, g}", "5"),
    ] {
        assert_eq!(count(text, false).to_string(), expected, "{text}");
    }
}

#[test]
fn a_soft_rule_weighs_each_assignment_that_keeps_it() {
    let e = std::f64::consts::E;
    for (text, expected) in [
        ("1 P(a) v = {a, b}", 2.0 * (1.0 + e)),
        ("P(X) -> Q(X).\n-1 Q(X)\nv = 2", (1.0 + 2.0 / e).powi(2)),
        ("10000 A\n-10000 A\nv = 1", 2.0),
        ("0 A\n-0.0 B\n1e-10000 C\nv = 1", 8.0),
    ] {
        assert!((count(text, true).to_f64().value() / expected - 1.0).abs() < 1e-12, "{text}");
    }
}

#[test]
fn mistakes_are_named() {
    for (text, words) in [
        ("AX (R(X,Y)) v = 2", "not bound"),
        ("AX P(X) & Q(X) v = 2", "not bound"),
        ("AX (P(X)) v = 0", "from 1"),
        ("AX (P(X)) v = 2 P(v2)", "not an element"),
        ("AX (P(X)) v = 2 1,5 1 P", "comma"),
        ("AX (Pred(X)) v = 2 |Perd| = 1", "`Pred`"),
        ("AX (PRED(X)) v = 2", "reserved"),
        ("AX (P(X)) AX (Q(X)) v = 2", "joined with `&`"),
        (&"~(".repeat(10_000), "limit"),
        (&"A -> ".repeat(10_000), "limit"),
        (&format!("ExactlyOne[P{}]", ",P".repeat(1500)), "limit"),
    ] {
        let shown = model(text, false).unwrap_err().to_string();
        assert!(shown.contains("a.wfomcs:1:") && shown.contains(words), "{shown}");
    }
}

#[test]
fn an_empty_file_gets_no_advice_on_sentences() {
    let shown = model("", true).unwrap_err().to_string();
    assert!(shown.contains("expected the domain") && !shown.contains("wfomcs"), "{shown}");
}

#[test]
fn text_without_a_name_is_recognised() {
    let piped = |text: &str| Source::new("<stdin>", text);
    for (text, is_soft) in
        [("1 P(X)\nv = 2", true), ("A.\nv = {a}", false), ("A\nv=2\n2. 1 A", false)]
    {
        assert!(Model::recognises(&piped(text)), "{text}");
        assert_eq!(Model::parse(&piped(text)).unwrap().is_rounded, is_soft, "{text}");
    }
    assert!(!Model::recognises(&piped(
        "# \\forall, v = 2\nA = B\nexists=2 x P(x)\n||P(x)||_x = 1"
    )));
}

#[test]
fn mutated_text_never_panics() {
    let words: Vec<&str> =
        "AX ( \\exists_{ 1 mod 2 } Y : ( PRED ( X , Y ) <-> ~ é ) ) & ExactlyOne [ P , Q ] \
        . v = { a , b } 2 -1 P ( | P | + 2 | Q | ) <= 3 ~ P ( a )"
            .split(' ')
            .collect();
    let mut rng = ChaCha8Rng::seed_from_u64(1);
    let mut parsed = 0;
    for _ in 0..20_000 {
        let is_mln = rng.random();
        let mut mutant = words[..rng.random_range(1..=words.len())].to_vec();
        mutant.retain(|&word| is_mln || word != ".");
        for _ in 0..rng.random_range(0..3) {
            let place = rng.random_range(0..mutant.len());
            mutant[place] = words.choose(&mut rng).unwrap();
        }
        match model(&mutant.join(" "), is_mln) {
            Ok(_) => parsed += 1,
            Err(error) => assert!(error.to_string().contains(":1:")),
        }
    }
    assert!(parsed > 200, "{parsed}");
}
