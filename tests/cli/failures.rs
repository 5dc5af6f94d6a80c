//! How the command ends when its input, its output or its surroundings fail it.

use std::io::Read;
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use serde_json::{Value, json};

use crate::common::{Scratch, command, worlds};

/// A count that would take years.
const ENDLESS: [&str; 2] = ["examples/counting/semigroups.kb", "-n10"];

/// Starts a command that has far more to print than a pipe holds, and reads only its first byte.
fn blocked(scratch: &Scratch, flags: &[&str]) -> Child {
    let file = scratch.file("free.cnf", "p cnf 1000 0\n");
    let mut sample = command();
    sample.args(["sample", &file, "--count", "1000000"]).args(flags);
    let mut child = sample.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    child.stdout.as_mut().unwrap().read_exact(&mut [0]).unwrap();
    child
}

fn assert_stops(mut child: Child, reason: &str) {
    let start = Instant::now();
    while child.try_wait().unwrap().is_none() && start.elapsed() < Duration::from_secs(20) {
        std::thread::sleep(Duration::from_millis(10));
    }
    child.kill().unwrap();
    let output = child.wait_with_output().unwrap();
    let err = String::from_utf8_lossy(&output.stderr);
    assert!(output.status.code() == Some(1) && err.contains(reason), "{}: {err}", output.status);
}

#[test]
fn a_blocked_output_does_not_disable_the_time_limit() {
    assert_stops(blocked(&Scratch::new(), &["--time", "2s"]), "time budget");
}

#[test]
fn a_blocked_output_does_not_disable_signals() {
    for signal in ["-INT", "-TERM"] {
        let scratch = Scratch::new();
        let child = blocked(&scratch, &[]);
        std::thread::sleep(Duration::from_millis(300));
        assert!(
            Command::new("kill")
                .args([signal, &child.id().to_string()])
                .status()
                .unwrap()
                .success()
        );
        assert_stops(child, "interrupted");
    }
}

#[test]
fn an_unwritable_output_is_found_before_the_work() {
    let scratch = Scratch::new();
    for path in [scratch.path("no/folder.svg"), scratch.path("")] {
        for [name, flag] in [["belief", "--plot"], ["compile", "-o"], ["ground", "-o"]] {
            let run = worlds(&[&[name, flag, &path, "--time", "20s"], &ENDLESS[..]].concat());
            assert!(run.code == Some(2) && run.err.contains("cannot write"), "{run:?}");
        }
    }
}

#[test]
fn with_json_a_failure_prints_one_document_with_an_error() {
    let scratch = Scratch::new();
    let (bad, free) =
        (scratch.file("bad.kb", "P(A)\nQ(A) and )"), scratch.file("a.cnf", "p cnf 1 0"));
    let failure = |arguments: &[&str], code| {
        let run = worlds(&[arguments, &["--json"]].concat());
        let document: Value = serde_json::from_str(&run.out).expect(&run.err);
        let message = document["error"]["message"].as_str().unwrap();
        assert!(run.code == Some(code) && run.err.contains(&message[..10]), "{run:?}");
        document
    };
    let error = &failure(&["belief", &bad], 2)["error"];
    let place = ["kind", "file", "line", "column"].map(|field| &error[field]);
    assert_eq!(json!(place), json!(["input", bad, 2, 10]));
    let error = &failure(&["count", "examples/posets.kb"], 2)["error"];
    assert_eq!(error["help"], json!(["give one, as in `-n 8`"]));
    for (arguments, code, kind) in [
        (&["count", "missing.cnf"][..], 2, "io"),
        (&["count", "examples/posets.kb", "-n3", "--engine", "lifted"], 2, "does-not-apply"),
        (&["ground", "examples/posets.kb", "-n100000"], 2, "too-large"),
        (&["count", &free, "--threads", "0"], 2, "usage"),
        (&["count"], 2, "usage"),
        (&["recount"], 2, "usage"),
        (&["count", ENDLESS[0], ENDLESS[1], "--time", "0.2s"], 1, "time"),
        (&["belief", ENDLESS[0], ENDLESS[1], "--time", "0.2s"], 1, "time"),
        (&["sample", &free, "--count", "1000000000", "--time", "0.1s"], 1, "time"),
    ] {
        assert_eq!(failure(arguments, code)["error"]["kind"], kind, "{arguments:?}");
    }
}

#[test]
fn an_empty_share_does_not_claim_that_there_is_no_model() {
    let scratch = Scratch::new();
    let (formula, known) = (scratch.file("a.cnf", "p cnf 1 1\n1 0"), scratch.file("a.kb", "P"));
    for file in [&["count", &formula][..], &["count", &known, "-n1"]] {
        let share = |flags: &[&str]| worlds(&[file, flags].concat());
        let counts = ["1/2", "2/2"].map(|which| {
            assert!(!share(&["--share", which]).out.contains("UNSATISFIABLE"));
            let document = share(&["--share", which, "--json"]).json();
            json!([document["count"], document["satisfiable"]])
        });
        assert!(counts.contains(&json!(["0", null])) && counts.contains(&json!(["1", true])));
    }
    let none = worlds(&["count", &formula, "--assume", "-1", "--share", "1/1"]);
    assert!(none.out.contains("s UNSATISFIABLE"), "{none:?}");
}

#[test]
#[cfg(target_os = "linux")]
fn a_limit_on_the_address_space_never_aborts_the_command() {
    let limited = |arguments: &str| {
        let script = format!("ulimit -v 2097152 && exec \"$0\" {arguments}");
        let mut shell = Command::new("sh");
        shell.args(["-c", &script, env!("CARGO_BIN_EXE_worlds")]);
        shell.current_dir(env!("CARGO_MANIFEST_DIR")).output().unwrap()
    };
    let threads = limited("count examples/posets.kb -n 7 --threads 16");
    assert!(String::from_utf8_lossy(&threads.stdout).ends_with(" 6129859\n"), "{threads:?}");
    // The marginals of so many variables need more memory than the limit allows.
    let scratch = Scratch::new();
    let wide = scratch.file("wide.cnf", "p cnf 20000000 1\n1 2 0\n");
    let memory = limited(&format!("count '{wide}' --marginals --memory 100GiB --threads 16"));
    let err = String::from_utf8_lossy(&memory.stderr);
    assert!(memory.status.code() == Some(1) && err.contains("memory"), "{memory:?}");
}
