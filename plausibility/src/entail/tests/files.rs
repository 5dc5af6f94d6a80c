//! The reader.

use super::*;

#[test]
fn files_read_the_same_however_they_are_saved() {
    let clean = "signature\nb,é\n\nconditionals\nbirds{\n(!é;b,b|Top), // so\n(b|é)\n}\n";
    let texts = |text: &str| {
        let base = Base::parse(&Source::new("a.cl", text), &mut Vec::new()).unwrap();
        (base.atoms, base.conditionals.into_iter().map(|c| (c.text, c.consequent)).collect_vec())
    };
    let symbols = clean.replace("!é;b,b|Top", "¬é ∨ b\u{a0}∧ /* | */ b | ⊤");
    let decomposed = clean.replace("(b|é)", "(b|e\u{301})");
    let more = format!("\u{feff}{clean}conditionals\nother{{(b|b)}}\nstray");
    for text in [clean.replace('\n', "\r\n"), clean.replace('\n', "\r"), symbols, decomposed, more]
    {
        assert_eq!(texts(&text), texts(clean), "{text}");
    }
}

#[test]
fn mistakes_are_named_with_their_place() {
    let deep = format!("({}", "(".repeat(5000));
    for (signature, list, cause) in [
        ("a,a", "", "lists `a` twice"),
        ("a,Top", "", "is a constant"),
        ("a b", "", "expected `,` or `conditionals`"),
        ("a", "(a|a) (a|a)", "expected `,` or `}`"),
        ("a", "(a|a),", "no conditional follows"),
        ("a", "(a)", "if A, then normally B"),
        ("a", "(a & a|a)", "found `&`"),
        ("a", "% note", "starts with `//`"),
        ("a", "/* note", "no `*/`"),
        ("a", &deep, "limit of 200"),
    ] {
        let text = format!("signature\n{signature}\nconditionals\nb{{\n{list}\n}}");
        let shown =
            Base::parse(&Source::new("a.cl", text), &mut Vec::new()).unwrap_err().to_string();
        assert!(shown.contains(cause) && shown.contains("a.cl:"), "{shown}");
    }
}

#[test]
fn damaged_files_are_read_or_refused() {
    let text = "signature\nb,é // x\nconditionals\nn{(!é;(b,b)|Top), /* y */ (b|¬é)}";
    let rng = &mut ChaCha8Rng::seed_from_u64(0);
    let outcomes = (0..5000).map(|_| {
        let source = Source::new("a.cl", crate::space::tests::mutated(text, rng));
        let outcome = Base::parse(&source, &mut Vec::new());
        outcome.map_err(|error| assert!(error.to_string().contains("a.cl:"))).is_ok()
    });
    assert_eq!(outcomes.unique().count(), 2);
}
