//! `worlds belief` and the other commands on knowledge bases, through the real binary.

use std::io::{Read, Write};
use std::process::Stdio;

use serde_json::json;
use worlds_base::Budget;
use worlds_finite::{Engine, Engines};
use worlds_language::{Theory, Tolerances, enumerate};

use crate::common::{Scratch, command, worlds};
use worlds_testing::Profile;

const HEPATITIS: &str = "examples/hepatitis.kb";

#[test]
fn every_engine_gives_the_documented_point() {
    for engine in ["ground", "lifted", "enumerate"] {
        let run =
            worlds(&["belief", HEPATITIS, "-n", "8", "--tau", "1/4", "--engine", engine, "--json"]);
        let mut document = run.json();
        assert!(document.get("limits").is_none());
        let point = document["points"][0].as_object_mut().unwrap();
        assert!(point.remove("seconds").unwrap().is_f64());
        let p = 79264.0 / 107048.0;
        let expected = json!({
            "n": 8, "tau": {"@2:24": "1/4"}, "engine": engine, "exact": true, "kb_worlds": "107048",
            "queries": [{"query": "Hep(Eric)", "worlds": "79264", "probability": p, "lower": p, "upper": p}],
        });
        assert_eq!(json!(point), expected);
    }
}

#[test]
fn counting_part_by_part_agrees_with_enumeration() {
    let (budget, mut split) = (Budget::unlimited(), 0);
    for seed in 0..150 {
        let n = 1 + seed as usize % 3;
        let (_, theory) = Profile::random(seed, n, 11.0).theory(seed);
        let settings = ["1/4", "0"].map(|tau| Tolerances::uniform(&theory, &tau.parse().unwrap()));
        let engines = Engines::new(&theory, Engine::Auto);
        let expected = enumerate(&theory, n, &settings, &budget).unwrap();
        assert_eq!(engines.count(n, &settings, &budget).unwrap(), expected, "seed {seed}");
        split += usize::from(engines.parts() > 1);
    }
    assert!(split > 10, "{split}");
}

#[test]
fn parts_of_one_shape_keep_their_own_tolerances_and_queries() {
    let text = "P(x) ~> Q(x)\nU(x) ~> V(x)\nP(A) and U(A)\nexists x W(x)\nquery Q(A)\nquery V(A)";
    let (theory, budget) = (Theory::from_text(text).unwrap(), Budget::unlimited());
    let settings = [["0", "1/2"], ["1/2", "0"], ["1/2", "1/2"]]
        .map(|taus| Tolerances(taus.map(|tau| tau.parse().unwrap()).into()));
    let counts = Engines::new(&theory, Engine::Auto).count(3, &settings, &budget).unwrap();
    assert_eq!(counts, enumerate(&theory, 3, &settings, &budget).unwrap());
}

#[test]
fn parts_that_share_one_name_multiply() {
    let scratch = Scratch::new();
    let text: String = (0..300).map(|i| format!("P{i}(x) ~> Q{i}(x)\nP{i}(Ann)\n")).collect();
    let belief = |file: &str, query: &str| {
        let run = worlds(&["belief", file, "-n", "6", "--tau", "1/4", "-q", query, "--json"]);
        run.json()["points"][0]["queries"][0]["probability"].as_f64().unwrap()
    };
    let one = belief(&scratch.file("one.kb", "P(x) ~> Q(x)\nP(Ann)"), "Q(Ann)");
    let two = belief(&scratch.file("many.kb", text), "Q7(Ann) and Q250(Ann)");
    assert!((two - one * one).abs() < 1e-12, "{one} {two}");
}

#[test]
fn grids_queries_and_given_statements() {
    let run = worlds(&[
        "belief",
        HEPATITIS,
        "-n",
        "2..3",
        "--tau",
        "0.5,1/4",
        "--given",
        "Hep(Eric)",
        "-q",
        "Hep(Eric)",
        "-q",
        "Hepp(Eric)",
        "--json",
    ]);
    assert!(
        run.err.contains("never mentions") && run.err.contains("did you mean `Hep`"),
        "{run:?}"
    );
    let document = run.json();
    let points = document["points"].as_array().unwrap();
    let grid: Vec<_> = points.iter().map(|p| json!([p["n"], p["tau"]["@2:24"]])).collect();
    assert_eq!(json!(grid), json!([[2, "1/2"], [2, "1/4"], [3, "1/2"], [3, "1/4"]]));
    for point in points {
        assert_eq!(
            [0, 1].map(|i| point["queries"][i]["probability"].as_f64()),
            [Some(1.0), Some(0.5)]
        );
    }
}

#[test]
fn a_size_without_worlds_says_what_to_change() {
    let run = worlds(&["belief", "examples/elephant.kb", "-n", "4"]);
    assert_eq!(run.code, Some(0));
    assert!(["1/20", "no world", "`-n 42`"].iter().all(|part| run.out.contains(part)), "{run:?}");
    let document = worlds(&["belief", "examples/elephant.kb", "-n", "4", "--json"]).json();
    assert!(document["points"][0]["queries"][0]["probability"].is_null());
}

#[test]
fn mistakes_exit_with_2_and_name_the_cause() {
    let scratch = Scratch::new();
    let own = scratch.file("own.kb", "P(A)\nquery exists x not P(x)");
    let latin = scratch.file("latin.kb", b"P(A)\nCaf\xe9(A)");
    for (arguments, words) in [
        (&["belief", "missing.kb"][..], "cannot read missing.kb"),
        (&["belief", &latin], "latin.kb:2:4"),
        (&["belief", "examples/posets.kb", "-q", "Less(a, b)"], "no name to put"),
        (&["belief", HEPATITIS, "-n", "0"], "at least one"),
        (&["belief", HEPATITIS, "-n", "3", "--tau", "0,05"], "0.05"),
        (&["belief", HEPATITIS, "-n", "3", "--tau", "a=1"], "no tolerance named"),
        (&["belief", HEPATITIS, "-n", "50", "--engine", "enumerate"], "enumeration stops"),
        (&["belief", "examples/posets.kb", "-n", "3", "--engine", "lifted"], "posets.kb:3"),
        (&["belief", "examples/posets.kb", "-n", "100000"], "grounding"),
        (&["belief", &own, "--plot", &own], "would replace the input"),
        (&["ground", &own, "-n", "2", "-o", &own], "would replace the input"),
        (&["compile", &own, "-n", "2", "-o", &own], "would replace the input"),
        (
            &["belief", &own, "-n", "2", "--counter", "sh -c 'echo s $(wc -l <$0)' {}"],
            "counter is wrong",
        ),
        (&["count", HEPATITIS], "-n 8"),
        (&["count", HEPATITIS, "-n", "2..3"], "one size"),
        (&["count", HEPATITIS, "-n", "2", "--assume", "1"], "do not apply"),
    ] {
        let run = worlds(arguments);
        assert!(run.code == Some(2) && run.err.contains(words) && run.out.is_empty(), "{run:?}");
    }
}

#[test]
fn a_spent_budget_prints_what_had_finished() {
    let run = worlds(&[
        "belief",
        "examples/counting/semigroups.kb",
        "-n",
        "2,10",
        "--time",
        "1s",
        "--json",
    ]);
    assert!(run.code == Some(1) && run.err.contains("time budget"), "{run:?}");
    let document: serde_json::Value = serde_json::from_str(&run.out).unwrap();
    assert_eq!(document["points"].as_array().unwrap().len(), 1);
    assert_eq!(document["points"][0]["kb_worlds"], "8");
}

#[test]
fn a_step_that_overruns_on_the_only_thread_is_abandoned() {
    let run = worlds(&[
        "belief",
        HEPATITIS,
        "-n",
        "8,10000000",
        "--time",
        "1s",
        "--threads",
        "1",
        "--json",
    ]);
    assert!(run.code == Some(1) && run.out.contains(r#""n":8"#), "{run:?}");
}

#[test]
fn an_interrupt_prints_what_had_finished() {
    let mut child = command()
        .args([
            "belief",
            "examples/counting/semigroups.kb",
            "-n",
            "2,10",
            "-q",
            "Stranger",
            "--time",
            "60s",
        ])
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    // The warning about the query shows that the handler is in place.
    child.stderr.as_mut().unwrap().read_exact(&mut [0]).unwrap();
    std::thread::sleep(std::time::Duration::from_secs(1));
    assert!(
        std::process::Command::new("kill")
            .args(["-INT", &child.id().to_string()])
            .status()
            .unwrap()
            .success()
    );
    let output = child.wait_with_output().unwrap();
    assert_eq!(output.status.code(), Some(1));
    assert!(String::from_utf8_lossy(&output.stderr).contains("interrupted"));
    assert!(String::from_utf8_lossy(&output.stdout).contains("0.5"));
}

#[test]
fn files_as_people_save_them_give_the_same_count() {
    let scratch = Scratch::new();
    let saved = "\u{feff}# note\r\n\r\n‖Hép(x)\u{a0}|\tJaun(x)‖_x ≈ 80%\r\nJaun(Éric)";
    let file = scratch.file("my file.KB", saved);
    assert_eq!(
        worlds(&["count", &file, "-n", "8", "--tau", "1/4", "--json"]).json()["count"],
        "107048"
    );

    let mut child = command()
        .args(["count", "-", "-n", "8", "--tau", "1/4", "-q", "Hép(Éric)"])
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .spawn()
        .unwrap();
    child.stdin.take().unwrap().write_all(saved.as_bytes()).unwrap();
    let out = String::from_utf8(child.wait_with_output().unwrap().stdout).unwrap();
    assert!(out.ends_with("c s exact arb int 79264\n"), "{out}");
}

#[test]
fn a_closed_pipe_ends_quietly() {
    let mut child = command()
        .args(["sample", HEPATITIS, "-n", "5", "--count", "20000"])
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    drop(child.stdout.take());
    let output = child.wait_with_output().unwrap();
    assert!(output.status.success() && output.stderr.is_empty(), "{output:?}");
}

#[test]
fn shares_circuits_and_wfomc_files_count_exactly() {
    let scratch = Scratch::new();
    let count = |arguments: &[&str]| {
        worlds(&[&["count", "--json"], arguments].concat()).json()["count"]
            .as_str()
            .unwrap()
            .to_owned()
    };
    let shares = ["1/3", "2/3", "3/3"]
        .map(|share| count(&["examples/posets.kb", "-n", "5", "--share", share]));
    assert_eq!(shares.iter().map(|share| share.parse::<u64>().unwrap()).sum::<u64>(), 4231);

    let circuit = scratch.path("posets.nnf");
    assert_eq!(worlds(&["compile", "examples/posets.kb", "-n", "4", "-o", &circuit]).code, Some(0));
    assert_eq!(count(&[&circuit]), "219");

    assert_eq!(
        count(&[&scratch.file("a.wfomcs", "\\forall X: (P(X) | Q(X))\nv = 3\n0.5 1 P\nQ(v0)")]),
        "6"
    );
    let soft: f64 = count(&[&scratch.file("a.mln", "1 P(X)\nv = 2")]).parse().unwrap();
    assert!((soft / (1.0 + 1f64.exp()).powi(2) - 1.0).abs() < 1e-11);
}

#[test]
fn check_lists_the_vocabulary_and_the_engines() {
    let document = worlds(&["check", "examples/counting/hierarchy.kb", "--json"]).json();
    assert_eq!(
        document["predicates"],
        json!([{"name": "Above", "arity": 2}, {"name": "Senior", "arity": 1}])
    );
    assert_eq!(document["engines"], json!(["enumerate", "ground"]));
    assert_eq!(document["obstacles"][0]["line"], 3);
    assert!(worlds(&["check", HEPATITIS]).out.contains("lifted engine: applies"));
}

#[test]
fn a_plot_keeps_a_query_as_text() {
    let scratch = Scratch::new();
    let plot = scratch.path("out.svg");
    let run = worlds(&[
        "belief",
        HEPATITIS,
        "-q",
        "Hep(Eric) <-> Jaun(Eric) & true",
        "--plot",
        &plot,
        "--time",
        "2s",
    ]);
    assert_eq!(run.code, Some(0), "{run:?}");
    let svg = std::fs::read_to_string(plot).unwrap();
    assert!(svg.contains("&lt;-&gt; Jaun(Eric) &amp; true") && svg.contains("limit"), "{svg}");
}
