//! The readers and writers of formulas.

use crate::circuit::Weights;
use crate::encoding::Encoding;
use crate::formats::{Layout, Syntax, write, write_circuit};
use crate::{Lit, compile, count};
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
    ("a.cnf", "p cnf 2 1\nc p show 1 2 0\n1 2 0\nc MUST MULTIPLY BY 1024 0\n", "3072"),
    ("a.cnf", "c MUST MULTIPLY BY 2**10\np cnf 2 1\n1 2 0\n", "3072"),
    ("a.cnf", "p cnf 2 1\nc p weight 1 0.3 0\n1 2 0\nc MUST MULTIPLY BY 1/13 0\n", "1/10"),
    ("a.cnf", "p cnf 2 1\nc weights 0.3 0.7 0.4 0.5\n1 2 0\n", "11/20"),
    ("a.cnf", "c weights 1 to 9 were dropped\np cnf 2 1\n1 2 0\n", "3"),
    ("a.cnf", "p cnf 5 3 2\nc t pmc\nc p show 1 2 0\n1 2 0\n-2 3 4 0\n4 5 0\n", "3"),
    ("a.cnf", "p cnf 5 3\n1 2 0\nx1 2 3 0\nx-3 4 5 0\n", "6"),
    ("a.cnf", "p cnf 2 2\nx 1 1 2 0\nx 1 -1 0\n", "2"),
    ("a.cnf", "p cnf 2 1\nx 0\n", "0"),
    ("a.opb", "* #variable= 2 #constraint= 1\n* w 1 1\n+1 x1 +1 x2 >= 1 ;\n", "3"),
    ("a.opb", "* w 1 2.5\n* w -2 0.25\n+1 x1 +1 x2 >= 1 ;\n", "13/4"),
    ("a.opb", "* #variable= 3 #constraint= 1\nmin: +1 x1 x2 ;\n+1 x1 +1 ~x2 >= 1 ;\n", "6"),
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
fn a_truncated_file_gets_a_remark() {
    for (name, text, remark) in [
        ("a.cnf", "p cnf 2 3\n1 2 0\n", "is 1, not 3"),
        ("a.opb", "* #variable= 2 #constraint= 3\n+1 x1 +1 x2 >= 1;\n", "is 1, not 3"),
        ("a.opb", "* #variable= 2 #constraint= 2\n+1 x1 >= 1;\n+11 x2 >= 1", "complete?"),
    ] {
        let notes = read(name, text).unwrap().notes;
        assert!(matches!(&notes[..], [note] if note.contains(remark)), "{notes:?}");
    }
}

#[test]
fn xor_lines_of_any_length_agree_with_enumeration() {
    for seed in seeds(40) {
        let mut random = ChaCha8Rng::seed_from_u64(seed);
        let mut lits = |most| {
            let length = random.random_range(1..most);
            (0..length).map(|_| Lit::from_index(random.random_range(0..20))).collect_vec()
        };
        let (xors, clause, shown) =
            ([lits(25), lits(12), lits(7)], lits(4), [10, 6][seed as usize % 2]);
        let lines = xors.iter().map(|xor| format!("x{} 0\n", xor.iter().format(" "))).join("");
        let show = format!("c p show {} 0\n", (1..=shown).format(" "));
        let show = if shown < 10 { show.as_str() } else { "" };
        let text = format!("p cnf 10 4\n{show}{lines}{} 0\n", clause.iter().format(" "));
        let models = (0..1u32 << 10).filter(|row| {
            let holds = |lit: &&Lit| (row >> lit.var().index() & 1 == 1) == lit.is_positive();
            let is_odd = |xor: &Vec<Lit>| xor.iter().filter(holds).count() % 2 == 1;
            xors.iter().all(is_odd) && clause.iter().any(|lit| holds(&lit))
        });
        let expected = models.map(|row| row % (1 << shown)).unique().count();
        assert_eq!(count_text("a.cnf", &text).unwrap(), expected.to_string(), "{text}");
    }
}

#[test]
fn a_factor_survives_export_and_compilation() {
    let text = "p cnf 2 1\n1 2 0\nc MUST MULTIPLY BY 1024 0\n";
    let (problem, budget) = (read("a.cnf", text).unwrap().problem, Budget::unlimited());
    let (circuit, mut files) = (compile(&problem, &budget).unwrap(), [const { Vec::new() }; 4]);
    write(&problem, Syntax::Cnf, Encoding::Diagram, [""], &mut files[0], &budget).unwrap();
    write(&problem, Syntax::Opb, Encoding::Diagram, [""], &mut files[1], &budget).unwrap();
    write_circuit(&circuit, &problem, Layout::C2d, &mut files[2], &budget).unwrap();
    write_circuit(&circuit, &problem, Layout::D4, &mut files[3], &budget).unwrap();
    for file in files {
        assert_eq!(count_text("<stdin>", str::from_utf8(&file).unwrap()).unwrap(), "3072");
    }
}

/// Version 0.1.0 wrote these, not smooth and with the weights and the projection as comments.
#[test]
fn circuits_of_the_first_release_still_open() {
    macro_rules! files {
        ($task:literal) => {
            [
                include_str!(concat!("released/", $task, ".cnf")),
                include_str!(concat!("released/", $task, ".c2d.nnf")),
                include_str!(concat!("released/", $task, ".d4.nnf")),
            ]
        };
    }
    for (files, expected) in [(files!("mc"), "8"), (files!("wmc"), "16/5"), (files!("pwmc"), "-1")]
    {
        let formula = read("<stdin>", files[0]).unwrap().problem;
        for text in files {
            assert_eq!(count_text("<stdin>", text).unwrap(), expected, "{text}");
            assert_eq!(
                read("<stdin>", text).unwrap().problem.without_clauses(),
                formula.without_clauses()
            );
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
        ("a.cnf", "p cnf 2 1\n1\nx1 2 0\n", "no closing 0", ":3:1"),
        ("a.cnf", "p cnf 1 0\nc p weight 1 1/2+4i 0\n", "complex weights", ":2:14"),
        ("a.cnf", "p cnf 1 0\nc p weight 1 0.5 + 0.1i 0\n", "complex weights", ":2:14"),
        ("a.cnf", "c t amc-complex\np cnf 1 0\n", "complex weights", ":1:5"),
        ("a.cnf", "p cnf 2 0\nc weights 1 2 3\n", "3 weights are listed", ":2:15"),
        ("a.cnf", "c t mc\np cnf 1 0\nc MUST MULTIPLY BY 0.5\n", "is a weight", ":3:20"),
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
