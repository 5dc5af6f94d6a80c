//! Formulas that link too many names to pin, against enumeration and closed forms.

use dashu::integer::UBig;
use dashu::rational::RBig;
use itertools::Itertools;
use worlds_base::number::parse_rational;
use worlds_base::{Budget, Wide};
use worlds_language::{Theory, Tolerances, enumerate};
use worlds_lifted::LiftedCounter;

/// `pattern` for each of `names` indices, with `#` for the index and `@` for the next.
fn chain(pattern: &str, connective: &str, names: usize) -> String {
    let part = |i: usize| pattern.replace('#', &i.to_string()).replace('@', &(i + 1).to_string());
    format!("({})", (0..names).map(part).join(&format!(" {connective} ")))
}

fn compiled(text: &str) -> (Theory, LiftedCounter, [Tolerances; 1]) {
    let theory = Theory::from_text(text).unwrap_or_else(|error| panic!("{error}\n{text}"));
    let counter = LiftedCounter::new(&theory).unwrap_or_else(|error| panic!("{error}\n{text}"));
    let settings = [Tolerances::uniform(&theory, &parse_rational("1/5").unwrap())];
    (theory, counter, settings)
}

#[test]
fn they_agree_with_enumeration() {
    let any = chain("W(A#)", "or", 9);
    let links = [
        any.clone(),
        chain("W(A#)", "or", 7),
        chain("W(A#)", "<->", 9),
        format!("not {}", chain("(W(A#) and not P(A#))", "or", 9)),
        chain("(W(A#) or W(A@))", "and", 8),
        chain("(W(A#) and P(A@))", "or", 8),
        format!("{any} <-> ||W(x)||_x ~= 0.5"),
        format!("{any} -> (A0 = A1 or P(A2))"),
        format!("{any} and (A3 != A4 <-> P(A5))"),
        format!("{any} and not {any}"),
        format!("{any} or not W(A4)"),
        format!("{any} <-> (W(A0) and not W(A0))"),
        format!("(forall x (P(x) -> W(x) and {any}))"),
        format!("(exists x (not P(x) and {}))", chain("W(A#)", "and", 9)),
        format!("||P(x) or {any} | W(x) and P(A1)||_x ~= 0.5"),
        format!("||P(x) | {any}||_x ~= 0.5"),
        format!("||{any} | P(x)||_x <~ 0.5"),
        chain("(exists x (x != A# and W(x)))", "<->", 9),
    ];
    let backgrounds = [
        "",
        "P(A0)\nP(A1)\nnot W(A2)",
        "distinct A1, A7",
        "A2 != A6\nforall x (W(x) -> P(x) or x = A3)",
    ];
    let budget = Budget::unlimited();
    for (index, (link, facts)) in links.iter().cartesian_product(backgrounds).enumerate() {
        for last in [format!("query {link}"), format!("{link}\nquery W(A0)\nquery A1 = A5")] {
            let text = format!("||W(x) | P(x)||_x ~= 0.6\n{facts}\n{last}");
            let (theory, counter, settings) = compiled(&text);
            for n in 1..=2 + usize::from(index % 9 == 0) {
                let expected = enumerate(&theory, n, &settings, &budget).unwrap();
                assert_eq!(
                    counter.count(n, &settings, &budget).unwrap(),
                    expected,
                    "N = {n}\n{text}"
                );
            }
        }
    }
}

/// The number of ways to place some names among so many elements.
type Placements = fn(usize, usize) -> UBig;

fn falling(n: usize, k: usize) -> UBig {
    (0..k).map(|i| UBig::from(n.saturating_sub(i))).product()
}

#[test]
fn they_give_closed_forms_at_a_large_size() {
    let (n, budget) = (200, Budget::unlimited());
    let power: Placements = |n, k| UBig::from(n).pow(k);
    // The statistic allows from 20 to 100 members of W.
    let total = |ways: &dyn Fn(usize) -> UBig| {
        RBig::from((20..=100).map(|w| falling(n, w) / falling(w, w) * ways(w)).sum::<UBig>())
    };
    for (k, is_distinct) in [(8, false), (9, false), (40, false), (500, false), (70, true)] {
        let names = (0..k).map(|i| format!("A{i}")).join(", ");
        let (distinct, place): (_, Placements) = if is_distinct {
            (format!("distinct {names}"), falling)
        } else {
            (String::new(), power)
        };
        let (kb, any) = (format!("||W(x)||_x ~= 0.3\n{distinct}"), chain("W(A#)", "or", k));
        let some = total(&|w| place(n, k) - place(n - w, k));
        let first = total(&|w| w * place(n - usize::from(is_distinct), k - 1));
        for (text, expected) in [
            (format!("{kb}\nquery {any}"), [total(&|_| place(n, k)), some.clone()]),
            (format!("{kb}\n{any}\nquery W(A0)"), [some, first]),
        ] {
            let (_, counter, settings) = compiled(&text);
            let exact = counter.count(n, &settings, &budget).unwrap().remove(0);
            assert_eq!([exact.kb, exact.queries[0].clone()], expected, "{text}");
            let float = counter.estimate(n, &settings, &budget).unwrap()[0].queries[0];
            assert!((float - Wide::from(&expected[1])).abs() <= float * Wide::from(1e-10));
        }
    }
    // The first disjunct fails for some element, so the names must supply a member of W.
    let inside = format!("forall x (W(x) or {})", chain("W(A#)", "or", 30));
    let (_, counter, settings) = compiled(&format!("||W(x)||_x ~= 0.3\n{inside}"));
    let some = total(&|w| power(n, 30) - power(n - w, 30));
    assert_eq!(counter.count(n, &settings, &budget).unwrap()[0].kb, some);
    // A chain of 100 equivalences holds when an even number of its parts are false.
    let (_, counter, settings) =
        compiled(&format!("||W(x)||_x ~= 0.3\n{}", chain("W(A#)", "<->", 100)));
    let even = total(&|w| (power(n, 100) + power(n - 2 * w, 100)) / 2u8);
    assert_eq!(counter.count(n, &settings, &budget).unwrap()[0].kb, even);
}

#[test]
fn names_tied_by_equality_give_closed_forms() {
    let (n, budget) = (200, Budget::unlimited().with_steps(2_000_000_000));
    let list = |letter: &str, k: usize| (0..k).map(|i| format!("{letter}{i}")).join(", ");
    let power = |base: usize, exponent| UBig::from(base).pow(exponent);
    let subsets = |ways: &dyn Fn(usize) -> UBig| -> UBig {
        (0..=n).map(|w| falling(n, w) / falling(w, w) * ways(w)).sum()
    };
    let birthdays = (0..23).array_combinations().map(|[i, j]| format!("A{i} = A{j}")).join(" or ");
    for (text, expected) in [
        (format!("forall x (W(x) <-> {})", chain("x = A#", "or", 40)), power(n, 40)),
        (format!("forall x ({} -> W(x))", chain("x = A#", "or", 40)), subsets(&|w| power(w, 40))),
        (chain("B = A#", "or", 100), n * (power(n, 100) - power(n - 1, 100))),
        (chain("A# = A@", "and", 100), n.into()),
        (chain("A# != A@", "and", 30), n * power(n - 1, 30)),
        (birthdays, power(n, 23) - falling(n, 23)),
        (format!("distinct {}\ndistinct {}, A0", list("A", 90), list("B", 70)), {
            falling(n, 90) * falling(n - 1, 70)
        }),
        (
            format!(
                "distinct {}\nforall x (W(x) -> {})",
                list("A", 100),
                chain("x = A#", "or", 100)
            ),
            falling(n, 100) << 100,
        ),
        (chain("Likes(B, A#)", "and", 50), (n * subsets(&|w| power(w, 50))) << (n * n - n)),
    ] {
        let (_, counter, settings) = compiled(&text);
        assert_eq!(counter.count(n, &settings, &budget).unwrap()[0].kb, expected.into(), "{text}");
    }
}
