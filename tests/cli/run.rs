//! `worlds run` with mock counters, which are small shell scripts.

mod counters;
mod faults;
mod grid;
mod report;
mod resume;
mod slurm;
mod sweeps;

use std::fs;
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use serde_json::Value;

use crate::common::{Run, Scratch, command, worlds};

/// A folder that holds an experiment, `e.toml`, and its results, `out`.
struct Lab(Scratch);

impl Lab {
    fn new(experiment: &str) -> Self {
        let lab = Lab(Scratch::new());
        fs::create_dir(lab.0.path("tmp")).unwrap();
        lab.0.file("e.toml", experiment);
        lab
    }

    /// One CNF for each name, counted by `script`, in which `$1` is the file.
    fn mock(names: &[&str], settings: &str, script: &str) -> Self {
        let counter = "counters = ['mock']\n[counter.mock]\ncommand = 'sh mock.sh {}'";
        let lab = Lab::new(&format!("files = ['*.cnf']\n{settings}\n{counter}"));
        lab.0.file("mock.sh", script);
        for name in names {
            lab.0.file(&format!("{name}.cnf"), "p cnf 2 1\n1 2 0\n");
        }
        lab
    }

    fn run(&self, flags: &[&str]) -> Run {
        let (experiment, out) = (self.0.path("e.toml"), self.0.path("out"));
        worlds(&[&["run", &experiment, "--out", &out], flags].concat())
    }

    /// Runs it to the end, and returns the number of jobs that ran.
    fn finish(&self) -> u64 {
        self.run(&["--json"]).json()["ran"].as_u64().unwrap()
    }

    fn start(&self) -> Child {
        let mut command = command();
        command.args(["run", &self.0.path("e.toml"), "--out", &self.0.path("out"), "-j1"]);
        command.env("TMPDIR", self.0.path("tmp"));
        command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap()
    }

    fn read(&self, name: &str) -> String {
        fs::read_to_string(self.0.path(name)).unwrap_or_default()
    }

    fn rows(&self) -> Vec<Value> {
        self.read("out/results.jsonl").lines().map(|line| line.parse().unwrap()).collect()
    }

    /// The row of an experiment with one job.
    fn only_row(&self) -> Value {
        assert_eq!(self.finish(), 1);
        self.rows().pop().unwrap()
    }

    /// The processes that the mock listed in `pids`, once there are `number` of them.
    fn pids(&self, number: usize) -> Vec<String> {
        eventually(|| self.read("pids").matches('\n').count() == number);
        self.read("pids").lines().map(str::to_owned).collect()
    }

    fn has(&self, name: &str) -> bool {
        Path::new(&self.0.path(name)).exists()
    }
}

/// Waits for something that another process does. The bound only keeps a failure from hanging.
fn eventually(mut holds: impl FnMut() -> bool) {
    let start = Instant::now();
    while !holds() {
        assert!(start.elapsed() < Duration::from_secs(60), "it never happened");
        std::thread::sleep(Duration::from_millis(5));
    }
}

/// Whether the process was there to take the signal.
fn signal(name: &str, pid: &str) -> bool {
    let mut kill = Command::new("sh");
    kill.args(["-c", "kill -s $0 $1", name, pid]).output().unwrap().status.success()
}

/// An orphan that is dead may stay listed, in a container whose first process does not reap.
fn is_gone(pid: &String) -> bool {
    let state = fs::read_to_string(format!("/proc/{pid}/stat")).unwrap_or_default();
    state.contains(") Z ") || !signal("0", pid)
}
