use dashu::rational::RBig;
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use worlds_base::{Budget, Source};

use crate::{Elements, Formula, KnowledgeBase, Theory, Tolerances, enumerate};

fn formulas(text: &str) -> Vec<Formula> {
    let theory = Theory::from_text(text).unwrap_or_else(|error| panic!("{error}"));
    theory.statements.into_iter().chain(theory.queries).map(|s| s.formula).collect()
}

fn worlds(text: &str, n: usize, tau: &str) -> String {
    let theory = Theory::from_text(text).unwrap();
    let tau = Tolerances::uniform(&theory, &tau.parse::<RBig>().unwrap());
    enumerate(&theory, n, &[tau], &Budget::unlimited()).unwrap()[0].kb.to_string()
}

#[test]
fn spellings_and_precedence() {
    for (text, same) in [
        ("A or B and not C -> D <-> E", "((A or (B and (not C))) -> D) <-> E"),
        ("A -> B -> C", "A -> (B -> C)"),
        ("¬A ∧ B ∨ C → D ⇔ E", "!A & B OR C => D <=> E"),
        ("forall x P(x) and Q", "(forall y P(y)) and Q"),
        ("Q and forall x: P(x) or Q", "Q and ∀x (P(x) or Q)"),
        ("not A = B", "A ≠ B"),
        ("∃!x P(x)", "exists=1 x P(x)"),
        ("‖P(x) | Q(x)‖_x ≈₁ 80 %", "||P(y)|Q(y)||_{y} ~=_1 4/5"),
        ("0.7 <~ ||P(x)||_x <~ 8e-1", "0.7 ⪯ ||P(x)||_x and ||P(x)||_x <~ 1 - 0.2"),
        ("||P(x)||_x > 0.5", "not ||P(x)||_x <= 0.5"),
        ("(||P(x)||_x) >= (1 + 1) * .25", "0.5 <= ||P(x)||_x"),
        ("P(x) and P(y) ~> P(x)", "||P(x) | P(x) and P(y)||_{x,y} ~= 1"),
        ("||P(x)|||R(x,y)||_y = 1||_x = 1", "||P(x) | (||R(x, y)||_y = 1)||_x = 1"),
        (
            "A and # why\r\n\tB\r\n\r\n(C\n or D)\nforall x,\ny:\nR(x, y)",
            "A and B\nC or D\nforall x, y R(x, y)",
        ),
        ("\u{feff}Café(Zoe\u{308})\u{a0}and\u{a0}Cafe\u{301}(Zoë)", "P(A) and P(A)"),
        ("Warm-blooded(O'Neil)->3D(O’Neil)", "P(A) -> Q(A)"),
        ("||P(x)||_x ~=_a 0.3 +- 0.02", "0.28 <~_a ||P(x)||_x <~_a 0.32"),
        ("||P(x)||_x≈30%±2% and Q", "0.28 <~_a ||P(x)||_x <~_a 0.32 and Q"),
        (
            "||P(x)||_x ~= ||P(y)||_y +/- 1/8",
            "||P(x)||_x - 1/8 <~_a ||P(x)||_x <~_a ||P(x)||_x + 1/8",
        ),
        ("||P(x)||_x = 0.3 + -0.02", "||P(x)||_x = 0.28"),
        ("a <= ||P(x)||_x <= 1 - b\nlet a = 1/2\nLET b = a / 2 / 5", "0.5 <= ||P(x)||_x <= 0.95"),
        (
            "let p = 2\nexists<=p q forall p (p != q and p(p))",
            "exists<=2 y forall x (x != y and P(x))",
        ),
        (
            "sort(A) and all\nlet(A)\nforall x in(x, A)\ndeclare",
            "P(A) and Q\nR(A)\nforall x S(x, A)\nT",
        ),
        ("distinct All, B", "distinct A, B"),
        ("P(A)\ndistinct all\nquery P(B)", "P(A)\ndistinct A, B\nquery P(B)"),
        ("forall x: P (f(x)) and forall y:P(G(y))", "forall x (P(f(x)) and forall y P(g(y)))"),
        ("forall x:F (G(x)) = x", "forall x f(g(x)) = x"),
        ("forall x:R (F(x), x)", "forall x R(f(x), x)"),
        ("forall x exists x P(x)", "forall y exists z P(z)"),
    ] {
        assert_eq!(formulas(text), formulas(same), "{text}");
    }
}

#[test]
fn errors_name_the_place_the_cause_and_the_fix() {
    for (text, place, words) in [
        ("Rain ~> Wet", "1:6", "no free variable"),
        ("Bird(X) ~> Fly(X)", "1:9", "lower case"),
        ("forall x: Bird(x) ~> Fly(x)", "1:26", "both bound and free"),
        ("let p = 1\nlet q = 0\nforall p, q (p = q)", "3:14", "the variable or the number"),
        ("let p = 1\nlet q = 0\n||p = q||_{p,q} = 1/4", "3:3", "the variable or the number"),
        ("let p = 1\nlet q = 0\np != q and R(p, q) ~> S(p)", "3:1", "the variable or the number"),
        ("let p = 1\nlet q = 0\nquery p != q and P(q)", "3:12", "the variable or the number"),
        ("forall x (Bird(x) ~> Fly(x))", "1:19", "whole statement"),
        ("forall X P(X)", "1:8", "write `x`"),
        ("||P(x)||_X ~= 1", "1:10", "constant"),
        ("P(eric)", "1:3", "`Eric`"),
        ("P(3)", "1:3", "not a term"),
        ("P | Q", "1:3", "`or`"),
        ("P || Q", "1:3", "`or`"),
        ("||P(x)|| ~= 1", "1:7", "||_x"),
        ("||P(x)||_x ~= 0,8", "1:15", "0.8"),
        ("||P(x)||_x ~= 1/0", "1:15", "zero"),
        ("||P(x)||_x", "1:1", "compare"),
        ("P(A)\nP(A, B)", "2:1", "1 argument"),
        ("P(A)\nQ(P)", "2:3", "constant"),
        ("Bird(A)\nbird(B)", "2:1", "letter case"),
        ("(P and Q\nR", "1:1", "never closed"),
        ("P\nand Q", "2:1", "line before"),
        ("P.", "1:2", "full stop"),
        ("distinct A, b", "1:13", "capital"),
        ("exists=1.5 x P(x)", "1:8", "whole number"),
        ("P(x) ~>_first Q(x)\ntolerance frist << first", "2:11", "`first`"),
        ("P(x) ~>_a Q(x)\ntolerance a << a", "2:11", "cycle"),
        ("||P(x)||_x = 0.3 +- 0.1", "1:18", "only with `~=`"),
        ("||P(x)||_x ~= 0.3 +- 0.1 + 0.1", "1:26", "nothing may follow"),
        ("||P(x)||_x ~= 0.3 +- -0.1", "1:22", "negative"),
        ("||P(x)||_x ~= 0.3 +- ||Q(x)||_x", "1:22", "plain number"),
        ("0.3 +- 0.1 ~= ||P(x)||_x", "1:5", "a ~= b +- d"),
        ("||P(x)||_x / ||Q(x)||_x = 1", "1:14", "conditional proportion"),
        ("forall x:Person (Mortal(x))", "1:9", "`sort Person`"),
        ("forall x : Person (Mortal(x))", "1:10", "`x in Person`"),
        ("exists x:Person (Rich(x) and Old(x))", "1:9", "`x in Person`"),
        ("forall x: Person, y: Film Likes(x, y)", "1:9", "`x in Person`"),
        ("let rate = 1\n||P(x)||_x = rat", "2:14", "`rate`?"),
        ("let rate = 1\n||P(x)||_x = 1-rate", "2:14", "spaces"),
        ("let a = b\nlet b = 1", "1:9", "earlier"),
        ("let a = 1\nlet a = 2", "2:5", "already"),
        ("let a = 0\nlet b = 1 / a", "2:11", "zero"),
        ("let A = 1\nP(A)", "2:3", "a number at"),
        ("query P(x)", "1:9", "no name"),
        ("query forall x P(x) and Q(x, A)", "1:27", "brackets"),
        ("query P | Q | R", "1:13", "`or`"),
        ("sort Person: 10", "1:12", "`sort Film = 50`"),
        ("let a = 0.1, b = 0.2", "1:12", "one name a line"),
        ("sort S\ndeclare f(S) -> S", "2:14", "`declare Likes"),
        ("||P(x)||_{x:S} = 1", "1:12", "`x in Person`"),
        ("rate = 0.3", "1:8", "`let rate = 0.3`"),
        ("query 0.5", "1:7", "found a number"),
        ("P\0", "1:2", "`\\0`"),
    ] {
        let shown = Theory::from_text(text).expect_err(text).to_string();
        assert!(shown.contains(&format!("<text>:{place}")) && shown.contains(words), "{shown}");
    }
}

#[test]
fn input_past_a_limit_is_refused_and_long_flat_input_is_not() {
    let chains = format!("{}P{}", "0 <= ||".repeat(40), "||_x <= 1".repeat(40));
    let products = format!("{}1 = 1", "(1 + ||P(x)||_x) * ".repeat(30));
    let intervals = format!("{}P{}", "||".repeat(40), "||_x ~= 1 +- 0".repeat(40));
    let rows = "P(A, B, C, D, E, F, G, H)\nquery P(a, b, c, d, e, f, g, h)".to_owned();
    let long = ["(", "not (", "-(", "f(", "forall x ", "||", "1e-9999 * ", "9", "P or P or P\n"];
    for text in
        long.map(|part| part.repeat(100_000)).iter().chain([&chains, &products, &intervals, &rows])
    {
        assert!(Theory::from_text(text).unwrap_err().message.contains("limit"));
    }
    for (text, same) in [
        (format!("{}P", "not ".repeat(100_001)), "not P"),
        (format!("||P(x)||_x = {}1", "- ".repeat(100_000)), "||P(x)||_x = 1"),
        (format!("||P(x)||_x{} = 1", " + 1e-6".repeat(100_000)), "||P(x)||_x + 0.1 = 1"),
        (
            "2 * ||P(x)||_x * 3 - 1 - ||P(x)||_x + 4 = 1".into(),
            "6 * ||P(x)||_x + 3 - ||P(x)||_x = 1",
        ),
    ] {
        assert_eq!(formulas(&text), formulas(same), "{same}");
    }
    for connective in [" and ", " -> ", " <-> "] {
        let expected = if connective == " and " { "1" } else { "2" };
        assert_eq!(worlds(&vec!["P"; 20_000].join(connective), 1, "0"), expected);
    }
}

#[test]
fn an_empty_condition_makes_a_comparison_true_and_its_negation_false() {
    assert_eq!(worlds("||P(x) | false||_x + 5 = 0", 2, "0"), "4");
    assert_eq!(worlds("||P(x) | false||_x != 0", 2, "0"), "0");
    assert_eq!(worlds("||P(x) | false||_x < 2", 2, "0"), "0");
    assert_eq!(worlds("||P(x)||_x ~= 0.5", 4, "1/4"), "14");
    assert_eq!(worlds("exists=2 x, y R(x, y)\nf(A) = A", 2, "0"), "24");
}

#[test]
fn unnamed_tolerances_are_named_by_place_and_all_symbols_count() {
    let source = Source::new("a.kb", "#\n||Hep(x) | Jaun(x)||_x ~= 0.8\nquery Old");
    let kb = KnowledgeBase::parse(&source, &["P(x) ~>_a Hep(x)".into()], &["P(x) ~> New".into()]);
    let theory = kb.unwrap().theory;
    assert_eq!(theory.tolerances, ["@2:24", "a", "@query1:1:6"]);
    assert_eq!((theory.queries.len(), theory.vocabulary.predicates.len()), (1, 5));
}

#[test]
fn likely_slips_are_pointed_out() {
    let text = "Penguin(Pat1) and Penguin(Pat2)\nPengiun(Pat3)\nforall y ||Fly(x)||_x ~= 80\nquery Flies(Pat1) or Fyl(Pat1)";
    let kb = KnowledgeBase::parse(&Source::new("a.kb", text), &[], &[]).unwrap();
    let shown: Vec<_> = kb.warnings().iter().map(ToString::to_string).collect();
    let expected = ["mean `Penguin`", "80%", "`y` is bound", "`Flies`", "mean `Fly`"];
    assert_eq!(shown.len(), expected.len(), "{shown:?}");
    assert!(
        shown.iter().zip(expected).all(|(warning, words)| warning.contains(words)),
        "{shown:?}"
    );
}

#[test]
fn a_restriction_keeps_priorities_through_dropped_tolerances() {
    let text = "P(x) ~>_a Q(x)\nQ(x) ~>_b R(x)\nR(x) ~>_c S(x, A)\ntolerance c << b << a";
    let part = Theory::from_text(text).unwrap().restrict(&[0, 2], Vec::new());
    let same = Theory::from_text("P(x) ~>_a Q(x)\nR(x) ~>_c S(x, A)\ntolerance c << a").unwrap();
    assert_eq!(part.theory.priorities, same.priorities);
    assert_eq!(part.theory.statements[1].formula, same.statements[1].formula);
    assert_eq!(part.select(&[1, 2, 3]), [1, 3]);
}

#[test]
fn mutated_text_never_panics_and_what_parses_prints_back() {
    mutate(
        "|| P ( x ) | exists<=2 y R ( x , f ( y ) ) ||_{ x } * 2 ~=_a 1 - 80% \n P ( x ) ~> not Q \n \
        distinct A , B \n query forall x : x != A <-> Q or é -> true \n tolerance a << @2:10",
    );
    mutate(
        "sort S \n sort T = { A , B } \n let r = 1 / 2 \n declare R ( S , T ) , f ( S ) : T , C : S \n \
        || f ( x ) = A | R ( x , y ) ||_{ x , y in T } ~= r +- 0.1 \n distinct all \n sort U = 4 * r \n \
        forall x in S : exists=1 y R ( x , y ) \n query R ( x , y ) | f ( x ) = B \n query || R ( C , y ) ||_ y",
    );
}

fn mutate(seed: &str) {
    let words: Vec<&str> = seed.split(' ').collect();
    let mut rng = ChaCha8Rng::seed_from_u64(1);
    let mut parsed = 0;
    for _ in 0..15_000 {
        let mut mutant = words[..rng.random_range(1..=words.len())].to_vec();
        for _ in 0..rng.random_range(0..3) {
            let place = rng.random_range(0..mutant.len());
            mutant[place] = [&words[..], &["", "\r", "‖", "#", "_", "."]]
                .choose(&mut rng)
                .unwrap()
                .choose(&mut rng)
                .unwrap();
        }
        match Theory::from_text(&mutant.join([" ", ""].choose(&mut rng).unwrap())) {
            Err(error) => assert!(error.to_string().contains("<text>:")),
            Ok(theory) => {
                assert_eq!(print(&Theory::from_text(&print(&theory)).unwrap()), print(&theory));
                parsed += 1;
            }
        }
    }
    assert!(parsed > 500, "{parsed}");
}

/// The declarations and the statements of a theory, as a file.
fn print(theory: &Theory) -> String {
    let vocabulary = &theory.vocabulary;
    let sorts = vocabulary.sorts.iter().map(|sort| match &sort.elements {
        Elements::Listed(members) => format!("sort {} = {{{}}}", sort.name, members.join(", ")),
        _ => format!("sort {}", sort.name),
    });
    let symbols = vocabulary.symbols().filter(|_| !vocabulary.sorts.is_empty());
    let signatures = symbols.map(|symbol| format!("declare {}", vocabulary.declaration(symbol)));
    let statements = theory.statements.iter().map(|statement| statement.formula.display(theory));
    sorts.chain(signatures).chain(statements).map(|line| line + "\n").collect()
}
