//! Submitting and collecting, with mocks of `sbatch` and `squeue` that follow Slurm's manual.

use std::fs;
use std::process::Command;

use serde_json::Value;

use super::Lab;
use crate::common::command;

/// It adds a line to the file `queue` for each task, and keeps the script in `script`.
const SBATCH: &str = r#"
cluster=home partition=open
for word; do case $word in
    --array=0-*) last=${word#*0-};;
    --clusters=*) cluster=${word#*=} named=";$cluster";;
    --partition=*) partition=${word#*=};;
    --job-name=*) name=${word#*=};;
    worlds-*) name=$word;;
    --wrap=*) echo "${word#*=}" >"$LAB/script";;
esac; done
echo >>"$LAB/arrays"
id=$(($(wc -l <"$LAB/arrays") + 6))
for task in $(seq 0 $last); do echo ${id}_$task $cluster $partition $name; done >>"$LAB/queue"
test ! -f "$LAB/time-out" && echo "$id$named"
"#;

/// It shows one cluster, hides the partition `hidden` by default, and refuses an unknown id.
const SQUEUE: &str = r#"
test -f "$LAB/down" && { echo Unable to contact slurm controller >&2; exit 1; }
cluster=home hide=hidden
for word; do case $word in
    --clusters=*) cluster=${word#*=}; echo "CLUSTER: $cluster";;
    --all) hide=;;
    --jobs=*) id=${word#*=} hide=;;
    worlds-*) name=$word;;
esac; done
test -z "$id" || grep -q "^${id}_[0-9]* $cluster " "$LAB/queue" ||
    { echo slurm_load_jobs error: Invalid job id specified >&2; exit 1; }
while read -r task at partition called; do
    test $at = $cluster -a $partition != "$hide" -a ${SQUEUE_PARTITION:-$partition} = $partition \
        -a ${task%_*} = ${id:-${task%_*}} -a $called = ${name:-$called} && echo $task
done <"$LAB/queue"
exit 0
"#;

/// An experiment of two jobs, which become two tasks.
fn cluster(options: &str) -> Lab {
    let lab = Lab::mock(&["a", "b"], &format!("slurm.options = '{options}'"), "echo s 3");
    for (name, script) in [("tmp/sbatch", SBATCH), ("tmp/squeue", SQUEUE)] {
        // Written by another process, since one that this test forks could hold it open.
        let mut write = Command::new("sh");
        write.args(["-c", "printf '#!/bin/sh\\n%s\\n' \"$1\" >\"$0\"; chmod +x \"$0\""]);
        assert!(write.args([&lab.0.path(name), script]).status().unwrap().success());
    }
    lab
}

fn call(lab: &Lab, flags: &[&str]) -> Value {
    let path = format!("{}:{}", lab.0.path("tmp"), std::env::var("PATH").unwrap());
    let mut run = command();
    run.args(["run", "e.toml", "--out", "out", "--json"]).args(flags).current_dir(lab.0.path(""));
    run.env("PATH", path).env("LAB", lab.0.path("")).env("SQUEUE_PARTITION", "elsewhere");
    serde_json::from_slice(&run.output().unwrap().stdout).unwrap()
}

/// Submits, and returns the numbers of jobs that were done, found queued and submitted.
fn submit(lab: &Lab) -> [u64; 3] {
    let answer = call(lab, &["--slurm"]);
    ["done", "queued", "submitted"].map(|field| answer[field].as_u64().unwrap())
}

/// Takes the first task off the queue, and runs it unless it is cancelled.
fn end_task(lab: &Lab, is_cancelled: bool) {
    let queue = lab.read("queue");
    let (first, rest) = queue.split_once('\n').unwrap();
    let mut script = Command::new("sh");
    script.arg(lab.0.path("script")).env("SLURM_ARRAY_TASK_ID", &first[2..3]);
    assert!(is_cancelled || script.status().unwrap().success());
    lab.0.file("queue", rest);
}

#[test]
fn queued_tasks_are_kept_whatever_the_options() {
    for options in ["", "--job-name=mine", "--clusters=away", "--partition=hidden"] {
        let lab = cluster(options);
        assert_eq!(submit(&lab), [0, 0, 2], "{options}");
        assert_eq!(submit(&lab), [0, 2, 0], "{options}");
        end_task(&lab, false);
        assert_eq!(submit(&lab), [1, 1, 0], "{options}");
        end_task(&lab, true);
        assert_eq!(submit(&lab), [1, 0, 1], "{options}");
        end_task(&lab, false);
        assert_eq!(submit(&lab), [2, 0, 0], "{options}");
        assert_eq!(lab.rows().len(), 2);
        assert_eq!(fs::read_dir(lab.0.path("out/slurm")).unwrap().count(), 0);
    }
}

#[test]
fn nothing_is_lost_or_repeated_when_slurm_does_not_answer() {
    let lab = cluster("");
    lab.0.file("time-out", "");
    assert!(call(&lab, &["--slurm"])["error"].is_object());
    assert_eq!(submit(&lab), [0, 2, 0]);
    lab.0.file("down", "");
    assert!(call(&lab, &["--slurm"])["error"].is_object());
    fs::remove_file(lab.0.path("down")).unwrap();
    end_task(&lab, false);
    assert_eq!(submit(&lab), [1, 1, 0]);
}

#[test]
fn a_local_run_leaves_queued_jobs_to_slurm() {
    let lab = cluster("");
    submit(&lab);
    end_task(&lab, true);
    let local = call(&lab, &[]);
    assert!(local["ran"] == 1 && local["queued"] == 1 && local["pending"] == 1, "{local}");
    end_task(&lab, true);
    assert_eq!(call(&lab, &[])["ran"], 1);
}
