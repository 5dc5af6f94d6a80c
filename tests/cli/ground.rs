//! `worlds ground`.

use worlds_base::{Budget, Source};
use worlds_counter::formats::{Reading, read};
use worlds_testing::example;

use crate::common::{Scratch, worlds};

#[test]
fn the_command_writes_each_format_and_names_the_atoms() {
    let (scratch, file) = (Scratch::new(), example("smokers"));
    let ground = ["ground", &file, "-n", "3", "--tau", "1/2"];
    for (name, query, expected) in
        [("a.cnf", "true", 36), ("a b.KNF", "Smokes(Bob)", 24), ("a.opb", "false", 0)]
    {
        let path = scratch.path(name);
        let run = worlds(&[&ground[..], &["-q", query, "-o", &path]].concat());
        assert_eq!((run.code, &run.out[..]), (Some(0), ""), "{run:?}");
        let source = Source::new(name, std::fs::read_to_string(path).unwrap());
        assert!(
            source.text().contains("atom 2 Friends(1, 2)\n") && source.text().contains("Bob = 3\n")
        );
        let budget = Budget::unlimited();
        let problem = read(&source, &Reading::default(), &budget).unwrap().problem;
        assert_eq!(
            worlds_counter::count(&problem, &budget).unwrap().value,
            expected.into(),
            "{name}"
        );
    }
    let document = worlds(&[&ground[..], &["--json"]].concat()).json();
    assert_eq!(document["atoms"][9], "Smokes(1)");
    assert_eq!(document["grounding"], worlds(&ground).out);
    let refused = worlds(&["ground", &file, "-n", "100000"]);
    assert!(refused.code == Some(2) && refused.err.contains("too large"), "{refused:?}");
}
