//! No result is lost, none is repeated, and none is stale.

use std::fs;
use std::process::{Child, Command, Stdio};

use super::{Lab, eventually, is_gone, signal};

/// It logs each job that it finishes, and hangs on `b.cnf` until there is a file `go`.
const STALLS: &str = r#"
case "$1" in *b.cnf) test -f go || { echo $$ >>pids; sleep 600 & echo $! >>pids; wait; };; esac
basename "$1" >>calls
echo s 3
"#;

/// A run that has finished `a` and hangs on `b`, with the processes of that job.
fn stalled() -> (Lab, Child, Vec<String>) {
    let lab = Lab::mock(&["a", "b", "c"], "jobs = 1", STALLS);
    let child = lab.start();
    let pids = lab.pids(2);
    (lab, child, pids)
}

fn assert_resumes(lab: &Lab) {
    assert_eq!(lab.rows().len(), 1);
    lab.0.file("go", "");
    assert_eq!(lab.finish(), 2);
    assert_eq!(lab.read("calls"), "a.cnf\nb.cnf\nc.cnf\n");
    assert_eq!(lab.rows().iter().filter(|row| row["status"] == "ok").count(), 3);
    assert_eq!(lab.finish(), 0);
}

#[test]
fn ctrl_c_reports_what_had_finished_and_resumes() {
    let (lab, child, pids) = stalled();
    assert!(signal("INT", &child.id().to_string()));
    let output = child.wait_with_output().unwrap();
    assert_eq!(output.status.code(), Some(1));
    eventually(|| pids.iter().all(is_gone));
    assert!(String::from_utf8_lossy(&output.stdout).contains("1 of 3 jobs done, 2 still to run"));
    assert!(lab.has("out/report.html"));
    assert_resumes(&lab);
}

#[test]
fn kill_9_leaves_no_process_or_file_and_resumes() {
    let (lab, mut child, pids) = stalled();
    child.kill().unwrap();
    child.wait().unwrap();
    eventually(|| {
        pids.iter().all(is_gone) && fs::read_dir(lab.0.path("tmp")).unwrap().count() == 0
    });
    assert_resumes(&lab);
}

#[test]
fn a_killed_supervisor_takes_its_job_along_and_records_nothing() {
    let script = "echo $PPID >>pids; echo $$ >>pids; exec sleep 600";
    let lab = Lab::mock(&["a"], "", script);
    let child = lab.start();
    let pids = lab.pids(2);
    assert!(signal("KILL", &pids[0]));
    assert_eq!(child.wait_with_output().unwrap().status.code(), Some(2));
    eventually(|| is_gone(&pids[1]));
    assert!(lab.rows().is_empty());
}

#[test]
fn a_second_run_on_the_folder_is_refused() {
    let (lab, mut child, _) = stalled();
    let second = lab.run(&[]);
    assert!(second.code == Some(2) && second.err.contains("another run"), "{second:?}");
    assert_eq!(lab.run(&["--dry-run"]).out.matches("pending").count(), 2);
    child.kill().unwrap();
    child.wait().unwrap();
    assert_resumes(&lab);
}

#[test]
fn the_runs_own_time_budget_records_no_timeout() {
    let lab = Lab::mock(&["b"], "", STALLS);
    assert_eq!(lab.run(&["--time", "500ms"]).code, Some(1));
    assert!(lab.rows().is_empty());
}

#[test]
fn a_torn_last_line_costs_only_its_own_job() {
    let lab = Lab::mock(&["a", "b", "c"], "", "echo s 3");
    lab.finish();
    for (cut, repeated) in [(1, 0), (2, 1), (100, 1)] {
        let whole = lab.read("out/results.jsonl");
        lab.0.file("out/results.jsonl", &whole[..whole.len() - cut]);
        assert_eq!(lab.finish(), repeated);
        assert!(lab.rows().len() == 3 && lab.read("out/results.jsonl").ends_with("}\n"));
    }
}

#[test]
fn lines_that_cannot_be_used_are_kept() {
    let lab = Lab::mock(&["a"], "", "echo s 3");
    lab.finish();
    let foreign = lab.read("out/results.jsonl").replace("\"format\":1", "\"format\":2") + "noise\n";
    lab.0.file("out/results.jsonl", &foreign);
    assert_eq!(lab.finish(), 1);
    assert!(lab.read("out/results.jsonl").starts_with(&foreign));
}

/// A limit on the size of files makes a write fail part-way, as a full disk does.
#[test]
fn a_full_disk_stops_the_run_with_whole_rows() {
    let lab = Lab::mock(&["a"], "repeats = 20", "echo s 3");
    let script = "trap '' XFSZ; ulimit -f 4; exec \"$0\" run e.toml --out out";
    let mut shell = Command::new("sh");
    shell.args(["-c", script, env!("CARGO_BIN_EXE_worlds")]).current_dir(lab.0.path(""));
    let output = shell.output().unwrap();
    assert_eq!(output.status.code(), Some(2));
    assert!(String::from_utf8_lossy(&output.stderr).contains("cannot write out/results.jsonl"));
    let kept = lab.rows().len() as u64;
    assert!((1..20).contains(&kept));
    assert_eq!(lab.finish(), 20 - kept);
    assert_eq!(lab.rows().len(), 20);
}

#[test]
fn a_job_that_finds_the_disk_full_is_not_finished() {
    let script = "test -f go || { echo No space left on device >&2; exit 1; }; echo s 3";
    let lab = Lab::mock(&["a"], "", script);
    assert_eq!(lab.run(&[]).code, Some(2));
    lab.0.file("go", "");
    assert_eq!(lab.only_row()["count"], "3");
}

#[test]
fn a_changed_input_tool_or_setting_runs_again() {
    let lab = Lab::mock(&["a", "b"], "time = '50s'", r#"echo s $(wc -l <"$1")"#);
    assert_eq!(lab.finish(), 2);
    lab.0.file("a.cnf", "p cnf 2 1\n1 2 0\n");
    assert_eq!(lab.finish(), 0);
    lab.0.file("a.cnf", "p cnf 2 1\n1\n2 0\n");
    assert_eq!(lab.finish(), 1);
    let sheet = lab.read("out/results.csv");
    let lines: Vec<&str> = sheet.lines().filter(|line| line.starts_with("a.cnf")).collect();
    assert!(lines.len() == 1 && lines[0].contains(",ok,3,"), "{sheet}");
    lab.0.file("mock.sh", "echo s 5");
    assert_eq!(lab.finish(), 2);
    for (old, new) in [("50s", "40s"), ("{}", "{} --fast"), ("time =", "memory = '1GiB'\ntime =")] {
        lab.0.file("e.toml", lab.read("e.toml").replace(old, new));
        assert_eq!(lab.finish(), 2, "{new}");
    }
    lab.0.file("e.toml", format!("title = 'Only a name'\n{}", lab.read("e.toml")));
    assert_eq!(lab.finish(), 0);
}

#[test]
fn an_input_that_changes_under_a_job_gives_no_row() {
    let lab = Lab::mock(&["a"], "", r#"echo 1 0 >>"$1"; echo s 2"#);
    let run = lab.run(&[]);
    assert!(run.code == Some(2) && run.err.contains("changed during the run"), "{run:?}");
    assert!(lab.rows().is_empty());
}

#[test]
fn errors_run_again_only_on_request() {
    let lab = Lab::mock(&["a"], "", "test -f go && echo s 3");
    assert_eq!(lab.only_row()["status"], "error");
    lab.0.file("go", "");
    assert_eq!(lab.finish(), 0);
    assert_eq!(lab.run(&["--retry", "--json"]).json()["ran"], 1);
    assert!(lab.read("out/results.csv").contains(",ok,3,"));
}

#[test]
fn a_hang_up_under_nohup_stops_nothing() {
    let script = "echo $$ >>pids; until test -f go; do sleep 0.01; done; echo s 3";
    let lab = Lab::mock(&["a", "b"], "jobs = 1", script);
    let mut nohup = Command::new("nohup");
    nohup.args([env!("CARGO_BIN_EXE_worlds"), "run", "e.toml", "--out", "out"]);
    let child = nohup.current_dir(lab.0.path("")).stdout(Stdio::piped()).spawn().unwrap();
    lab.pids(1);
    assert!(signal("HUP", &child.id().to_string()));
    lab.0.file("go", "");
    assert_eq!(child.wait_with_output().unwrap().status.code(), Some(0));
    assert_eq!(lab.rows().len(), 2);
}

#[test]
fn a_changed_file_that_a_counter_reads_runs_again_but_not_one_that_it_writes() {
    let lab = Lab::new(
        "files = 'a.cnf'\ncounters = ['worlds', 'mock']\ncounter.worlds.args = '--weights w.txt'\n\
         [counter.mock]\ncommand = 'sh mock.sh calls --with=mock.ini'\ndepends = '*.dat'",
    );
    lab.0.file("a.cnf", "p cnf 2 1\n1 2 0\n");
    lab.0.file("mock.sh", "echo >>$1; echo s 3");
    let read = ["w.txt", "mock.ini", "table.dat"];
    for name in read {
        lab.0.file(name, "c p weight 1 0.3 0\n");
    }
    assert_eq!(lab.finish(), 2);
    assert_eq!(lab.finish(), 0);
    for name in read {
        lab.0.file(name, "c p weight 1 0.5 0\n");
        assert_eq!(lab.finish(), 1, "{name}");
    }
    assert!(lab.read("out/results.csv").contains(",ok,3/2,"));
    assert!(lab.rows().last().unwrap()["tool"].as_str().unwrap().starts_with("mock.sh"));
}

#[test]
fn another_directory_runs_again() {
    let lab = Lab::new("files = 'a.cnf'\ncounters = 'm'\ncounter.m.command = 'sh -c \"echo s 3\"'");
    lab.0.file("a.cnf", "p cnf 2 1\n1 2 0\n");
    assert_eq!(lab.finish(), 1);
    lab.0.file("e.toml", lab.read("e.toml") + "\ncounter.m.directory = 'tmp'");
    assert_eq!(lab.finish(), 1);
}

#[test]
fn a_memout_runs_again_once_its_share_of_the_memory_is_larger() {
    let lab = Lab::mock(&["a"], "", "echo std::bad_alloc >&2; exit 1");
    for (jobs, ran) in [("-j4", 1), ("-j4", 0), ("-j8", 0), ("-j1", 1), ("-j1", 0)] {
        assert_eq!(lab.run(&[jobs, "--json"]).json()["ran"], ran, "{jobs}");
    }
}

#[test]
fn only_plots_that_an_earlier_report_wrote_are_removed() {
    let lab = Lab::mock(&["a"], "", "echo s 3");
    lab.0.file("e.toml", lab.read("e.toml").replace("['mock']", "['worlds', 'mock']"));
    lab.finish();
    assert!(lab.has("out/plots/scatter-worlds-mock.svg"));
    lab.0.file("out/plots/scatter-for-the-paper.svg", "<svg/>");
    lab.run(&["--only", "mock"]);
    assert!(!lab.has("out/plots/scatter-worlds-mock.svg"));
    assert!(lab.has("out/plots/scatter-for-the-paper.svg"));
}
