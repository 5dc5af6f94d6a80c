//! From an experiment file to its jobs.

use std::ffi::OsStr;
use std::fs;
use std::os::unix::ffi::OsStrExt;
use std::path::Path;

use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use worlds_runner::{Experiment, Overrides};

use super::Lab;

const GRID: &str = r#"
files = ["a.kb", "*.cnf"]   # two kinds
n = ["2..3", 5]
tau = ["1/4", 0.125]
engines = ["ground", "lifted"]
limit = true
repeats = 2
time = "60s"
counters = ["worlds", "other"]

[counter.other]
command = "echo s 3 {}"
encoding = "totalizer"

[slurm]
tasks = 4
"#;

fn lab(experiment: &str) -> Lab {
    let lab = Lab::new(experiment);
    lab.0.file("a.kb", "||P(x)||_x ~= 1/2\nquery P(A)\n");
    lab.0.file("été b.cnf", "p cnf 2 1\n1 2 0\n");
    lab
}

#[test]
fn a_dry_run_lists_the_grid_and_writes_nothing() {
    let lab = lab(GRID);
    let listed = lab.run(&["--dry-run"]).out;
    // On the .kb: 6 points and a limit for each engine, and 6 points for the other. Then the CNF.
    assert_eq!(listed.lines().count(), 2 * (2 * 7 + 6 + 2), "{listed}");
    assert!(listed.contains("worlds/lifted on a.kb, N = 5, τ = 0.125, repeat 2"));
    assert!(!lab.has("out"));
    assert_eq!(lab.run(&["--dry-run", "--only", "other", "--repeats", "1"]).out.lines().count(), 7);

    let saved =
        format!("\u{feff}{}", GRID.trim_end().replace('\n', "\r\n").replace(" = ", "\t=\u{a0}"));
    lab.0.file("e.toml", saved);
    assert_eq!(lab.run(&["--dry-run"]).out, listed);
}

#[test]
fn a_mistake_is_shown_at_its_line_before_anything_runs() {
    for (old, new, line, cause) in [
        ("repeats", "repeat", 7, "did you mean `repeats`"),
        ("*.cnf", "{corpus}/*.cnf", 2, "--set corpus="),
        ("2..3", "3..2", 3, "write 2..3"),
        ("1/4", "0,25", 4, "comma"),
        ("1/4", "-1", 4, "negative"),
        ("1/4", "survey = 1/4", 4, "no tolerance named `survey`"),
        ("1/4", "1/4 1/8", 4, "twice"),
        ("limit = true", "queries = 'P(x'", 6, "for a.kb"),
        ("lifted", "lifed", 5, "did you mean `lifted`"),
        ("60s", "soon", 8, "not a time"),
        ("\"60s\"", "60s", 8, "string"),
        ("\"other\"]", "\"othr\"]", 9, "did you mean `other`"),
        ("echo", "no-such-program", 12, "cannot find the program"),
        ("{}", "{} | tail", 12, "without a shell"),
        ("{}", "--input={file}", 12, "`{}` stands for the file"),
        ("echo", "{tool}", 12, "--set tool="),
        ("tasks = 4", "options = '--quiet'", 16, "needs the id"),
        ("tasks = 4", "tasks = 0", 16, "whole number"),
        ("[\"a.kb\", \"*.cnf\"]   # two kinds\nn = [\"2..3\", 5]", "'a.kb'\n", 9, "needs sizes"),
        ("repeats = 2", "repeats = 1000000", 2, "limit of 1000000 jobs"),
    ] {
        let lab = lab(&GRID.replace(old, new));
        let run = lab.run(&[]);
        let placed = run.err.contains(&format!("e.toml:{line}:"));
        assert!(run.code == Some(2) && placed && run.err.contains(cause), "{new}: {}", run.err);
        assert!(!lab.has("out"));
    }
}

#[test]
fn a_knowledge_base_with_no_job_is_not_passed_over() {
    let run = lab("files = ['a.kb', '*.cnf']\nlimit = false").run(&[]);
    assert!(run.code == Some(2) && run.err.contains("nothing is asked of a.kb"), "{run:?}");
}

#[test]
fn mutated_experiments_never_panic() {
    let lab = lab(GRID);
    let (path, worlds) = (lab.0.path("e.toml"), lab.0.path("a.kb"));
    let pieces =
        ["[", "]", "\"", "=", "\n", "0", "é", "{", ".", "-", "[[set]]\n", "true", "1e999", "{}"];
    let mut random = ChaCha8Rng::seed_from_u64(5);
    let mut accepted = 0;
    for _ in 0..1000 {
        let mut text = GRID.to_owned();
        let at = random.random_range(0..text.len() - 3);
        let piece = pieces[random.random_range(0..pieces.len())];
        text.replace_range(at..at + random.random_range(0..4), piece);
        lab.0.file("e.toml", text);
        match Experiment::read(path.as_ref(), worlds.as_ref(), &Overrides::default()) {
            Ok(_) => accepted += 1,
            Err(error) => assert!(error.to_string().contains("e.toml:"), "{error}"),
        }
    }
    assert!(accepted > 0);
}

/// Its own time is ten seconds for each element.
const SLOWING: &str = r#"
files = "a.kb"
n = "1..6"
counters = "slow"
[counter.slow]
command = ["sh", "-c", "echo s 1; echo c o seconds {n}0"]
reads = "kb"
"#;

#[test]
fn sizes_past_a_timeout_are_skipped() {
    let lab = lab(&format!("time = '25s'{SLOWING}"));
    assert_eq!(lab.run(&["--json"]).json()["skipped"], 3);
    let statuses: Vec<_> = lab.rows().iter().map(|row| row["status"].clone()).collect();
    assert_eq!(statuses, ["ok", "ok", "timeout"]);
    assert_eq!(lab.finish(), 0);
    assert_eq!(lab.run(&["--json", "--job-time", "45s"]).json()["ran"], 5);
}

#[test]
fn stop_after_compares_at_the_first_slow_size() {
    let quick =
        "[counter.quick]\ncommand = ['sh', '-c', 'echo s 1; echo c o seconds 2']\nreads = 'kb'";
    let lab = lab(&format!(
        "stop_after = '25s'{}{quick}",
        SLOWING.replace("\"slow\"", "['quick', 'slow']")
    ));
    assert_eq!(lab.finish(), 6 + 3);
    assert!(lab.read("out/tables.md").contains("| quick | slow | 15.0× | 15.0× | 1 |"));
}

#[test]
fn a_speed_up_leaves_out_the_sizes_that_the_peer_never_ran() {
    let quick =
        "[counter.quick]\ncommand = ['sh', '-c', 'echo s 1; echo c o seconds 5']\nreads = 'kb'";
    let lab =
        lab(&format!("time = '25s'{}{quick}", SLOWING.replace("\"slow\"", "['quick', 'slow']")));
    assert_eq!(lab.finish(), 6 + 3);
    // The ratios are 2, 4 and at least 5.
    assert!(lab.read("out/tables.md").contains("| quick | slow | ≥ 3.42× | 2.00× | 3 |"));
}

#[test]
fn patterns_pass_over_hidden_files_and_meet_any_name_calmly() {
    let lab = lab("files = '**/*.cnf'");
    for folder in ["deep/er", ".hidden"] {
        fs::create_dir_all(lab.0.path(folder)).unwrap();
        lab.0.file(&format!("{folder}/c.cnf"), "");
        lab.0.file(&format!("{folder}/.d.cnf"), "");
    }
    let latin_1 = |name| fs::write(Path::new(&lab.0.path("")).join(OsStr::from_bytes(name)), "");
    latin_1(b"caf\xe9.txt").unwrap();
    let listed = lab.run(&["--dry-run"]).out;
    assert_eq!(listed, "pending  worlds on été b.cnf\npending  worlds on deep/er/c.cnf\n");
    latin_1(b"caf\xe9.cnf").unwrap();
    let run = lab.run(&["--dry-run"]);
    assert!(run.code == Some(2) && run.err.contains("its name is not UTF-8"), "{run:?}");
}
