//! The readers and writers of formulas.

use crate::circuit::Weights;
use crate::count;
use crate::encoding::Encoding;
use crate::formats::{Syntax, write};
use itertools::Itertools;
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use worlds_base::{Budget, Error};

use super::instance::Case;
use super::{read, seeds};

fn count_text(name: &str, text: &str) -> Result<String, Error> {
    let (instance, budget) = (read(name, text)?, Budget::unlimited());
    instance.verify(&budget)?;
    Ok(match instance.circuit {
        Some(circuit) => circuit.count(&Weights::of(&instance.problem), &budget)?.to_string(),
        None => count(&instance.problem, &budget)?.value.to_string(),
    })
}

#[test]
fn every_export_keeps_the_count() {
    for seed in seeds(300) {
        let case = Case::new(seed);
        let expected = case.count(&[]).to_string();
        let encodings = [Encoding::Diagram, Encoding::Totalizer, Encoding::Adder];
        let encodings = &encodings[..if case.problem.linears().is_empty() { 1 } else { 3 }];
        for (syntax, &encoding) in
            [Syntax::Cnf, Syntax::Knf, Syntax::Opb].into_iter().cartesian_product(encodings)
        {
            let mut text = Vec::new();
            write(&case.problem, syntax, encoding, ["two\nlines"], &mut text, &Budget::unlimited())
                .unwrap();
            let counted = count_text("<stdin>", str::from_utf8(&text).unwrap()).unwrap();
            assert_eq!(counted, expected, "seed {seed}, {syntax:?}, {encoding:?}");
        }
    }
}

/// Files as they are met, with their counts.
const GOOD: &[(&str, &str, &str)] = &[
    ("a.cnf", "p cnf 0 0\n", "1"),
    ("a.cnf", "p cnf 70 0\n", "1180591620717411303424"),
    ("A.CNF", "c é\np cnf 3 9\n1   2 0\nc between\n1 -1 0\n2 2 1 0\nc after\n", "6"),
    ("a.cnf", "p cnf 3 1\n1\n2 0 -1\nc inside\n3\n", "4"),
    ("a.cnf", "p cnf 2 1\n1 2 0\n%\n0\n", "3"),
    ("a.cnf", "p cnf 2 2\n1 2 0\n0\n", "0"),
    ("a.cnf", "p cnf 2 1\n−1 +2 0\n", "3"),
    ("a.cnf", "c p show 1 0\np cnf 3 1\n1 2 0\nc p show 3 0\n", "4"),
    ("a.cnf", "p cnf 2 1\nc p show 0\n1 2 0\n", "1"),
    ("a.cnf", "c ind 1 0\np cnf 2 1\n1 2 0\n", "3"),
    ("a.cnf", "c t pmc\nc ind 1 0\np cnf 2 1\n1 2 0\n", "2"),
    ("a.cnf", "p cnf 2 1\nc p weight 1 3e-1 0\n1 2 0\n", "13/10"),
    ("a.cnf", "p cnf 2 1\nc t mc\nc p weight 1 0.3 0\n1 2 0\n", "3"),
    ("a.cnf", "p cnf 2 1\nc p weight 1 -2 0\nc p weight -1 1/2 0\n1 2 0\n", "-7/2"),
    ("a.cnf", "c t wpmc\np cnf 2 1\nc p show 1 0\nc p weight 2 0.1 0\n1 2 0\n", "2"),
    ("a.cnf", "c t wmc\np cnf 2 1\nw\t1\t0.3  \nw 2 -1\n1 2 0\n", "13/10"),
    ("a.cnf", "p cnf 2 1\nw\t1\t0.3  \nw 2 -1\n1 2 0\n", "3"),
    ("a.cnf", "p wcnf 2 1\nw 1 0.3 0\n1 2 0\n", "8/5"),
    ("a.knf", "p knf 4 2\nk 2 1 2 3 0\n-1 4 0\n", "5"),
    ("a.opb", "* #variable= 3 #constraint= 1\nmin: +1 x1 ;\n+3 x1 -2 ~x2 >= 1;\n", "4"),
    ("a.opb", "* #variable= 2 #constraint= 1\n* ind 1 0\n+1 x1 +1 x2 >= 1 ;\n", "2"),
    ("a.opb", "+1 x1 +1 x2\n+1 x3 = 2 ;\nx1 + x2 <= 1 ;\n", "2"),
    ("a.opb", "* #variable= 2 #constraint= 1\n* w 1 0.3\n* p show 1 0\n+1 x1 >= 1 ;\n", "3/10"),
    ("a.opb", "+100000000000000000000 x1 -99999999999999999999 x2 +1 x3 >= 2 ;\n", "3"),
    ("a.nnf", "nnf 5 4 3\nL 1\nL -1\nL 2\nA 2 1 2\nO 1 2 0 3\n", "6"),
    ("a.nnf", "nnf 1 0 2\nA 0\n", "4"),
    ("a.nnf", "nnf 1 0 2\nO 0 0\n", "0"),
    ("a.nnf", "o 1 0\nt 2 0\n1 2 1 0\n1 2 -1 2 0\n", "3"),
    ("a.nnf", "t 9 0\no 7 0\na 1 0\n1 7 0\n1 9 3 0\n7 9 1 0\n7 9 -1 2 0\n", "3"),
];

#[test]
fn files_are_read_as_people_save_them() {
    for &(name, text, expected) in GOOD {
        let forms = [
            text.to_owned(),
            text.trim_end().to_owned(),
            format!("\u{feff}{}", text.replace('\n', "\r\n")),
            text.replace('\n', "\r"),
            text.replace('\n', " \n\n  "),
            text.replace(' ', "\t"),
            text.replace(' ', "\u{a0}"),
        ];
        for form in forms {
            let counted = count_text(name, &form).unwrap_or_else(|error| error.to_string());
            assert_eq!(counted, expected, "{form:?}");
        }
    }
}

#[test]
fn faults_are_named_and_placed() {
    for (name, text, cause, place) in [
        ("a.cnf", "", "no header", ""),
        ("a.cnf", "1 2 0\n", "expected the header", ":1:1"),
        ("a.cnf", "p cnf 2 1\n1 3 0\n", "above the 2", ":2:3"),
        ("a.cnf", "p cnf 2 1\n1 2.0 0\n", "expected a literal", ":2:3"),
        ("a.cnf", "p cnf 99999999999 1\n", "limit", ":1:7"),
        ("a.cnf", "c p show 3 0\np cnf 2 0\n", "above the 2", ":1:10"),
        ("a.cnf", "p cnf 2 1\nr 0.5 1 0\n", "quantifier", ":2:1"),
        ("a.cnf", "p cnf 2 1\nx1 2 0\n", "XOR", ":2:1"),
        ("a.cnf", "p wcnf 2 1 10\n", "MaxSAT", ":1:12"),
        ("a.cnf", "p cnf 1 0\nc p weight 1 2 0\n", "ambiguous", ":2:14"),
        ("a.cnf", "p cnf 1 0\nc p weight 1 0,5 0\n", "comma", ":2:14"),
        ("a.cnf", "p cnf 1 0\nw 1 0.5\nw 1 0.6\n", "another weight", ":3:5"),
        ("a.knf", "p knf 2 1\nk 1 1 -1 0\n", "twice", ":2:3"),
        ("a.opb", "+1 x1 x2 >= 1 ;\n", "products", ":1:8"),
        ("a.opb", "+1.5 x1 >= 1 ;\n", "integer", ":1:2"),
        ("a.opb", "+1 x1 != 1 ;\n", "`>=`", ":1:7"),
        ("a.nnf", "nnf 3 2 1\nL 1\nL -1\n", "announces 3", ":1:5"),
        ("a.nnf", "nnf 1 1 1\nA 1 0\n", "before its parent", ":2:5"),
        ("a.nnf", "nnf 3 2 1\nL 1\nL -1\nA 2 0 1\n", "not decomposable", ":4:1"),
        ("a.nnf", "nnf 3 2 2\nL 1\nL 2\nO 0 2 0 1\n", "not a decision", ":4:1"),
        ("a.nnf", "nnf 3 2 2\nL 1\nL -1\nO 2 2 0 1\n", "on variable 2", ":4:1"),
        ("a.nnf", "o 1 0\no 2 0\n1 2 0\n2 2 0\n", "cycle", ":4:1"),
        ("a.nnf", "o 1 0\n1 2 1 0\n", "never declared", ":2:1"),
        ("a.nnf", "t 1 0\no 2 0\n2 1 1 0\n", "not the root", ""),
        ("a.txt", "hello\n", "cannot tell the format", ""),
    ] {
        let message = count_text(name, text).unwrap_err().to_string();
        assert!(
            message.contains(cause) && message.contains(&format!("{name}{place}")),
            "{message}"
        );
    }
}

#[test]
fn mutated_files_give_a_count_or_a_message() {
    let pieces = [
        "0",
        "1",
        "-",
        "9",
        " ",
        "\n",
        "c ",
        "p ",
        "w ",
        "k ",
        "x",
        "~",
        ";",
        "é",
        "*",
        "o ",
        "A ",
        "9999999999999999999",
    ];
    let mut refused = 0;
    for seed in seeds(5000) {
        let mut random = ChaCha8Rng::seed_from_u64(seed);
        let (name, text, _) = GOOD.choose(&mut random).unwrap();
        let mut parts = text.chars().map(String::from).collect_vec();
        for _ in 0..random.random_range(1..4) {
            let (place, piece) =
                (random.random_range(0..parts.len()), pieces.choose(&mut random).unwrap());
            match random.random_range(0..3) {
                0 => parts[place].clear(),
                1 => parts[place].push_str(piece),
                _ => parts[place] = piece.to_string(),
            }
        }
        if let Err(error) = count_text(name, &parts.concat()) {
            assert!(error.to_string().starts_with("error: "), "{error}");
            refused += 1;
        }
    }
    assert!(0 < refused && refused < seeds(5000).end);
}
