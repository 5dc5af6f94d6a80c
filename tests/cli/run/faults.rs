//! Whatever a job does is a status, and it leaves nothing behind.

use super::{Lab, is_gone};

/// Starts a process in the job's group, and on Linux one that leaves the group and its parent.
const STRAYS: &str = "sleep 600 & echo $! >>pids; (setsid sleep 600 & echo $! >>pids)";

fn assert_no_count(script: &str, settings: &str, status: &str, cause: &str) {
    let row = Lab::mock(&["a"], settings, script).only_row();
    assert!(row["status"] == status && row["count"].is_null(), "{row}");
    assert!(row["message"].as_str().unwrap().contains(cause), "{row}");
}

#[test]
fn a_row_has_its_measurements_and_provenance() {
    let row = Lab::mock(&["a"], "", "echo c o seconds 0.25; echo s mc 3").only_row();
    assert!(row["status"] == "ok" && row["count"] == "3" && row["solve_seconds"] == 0.25, "{row}");
    assert!(row["format"] == 1 && row["file"] == "a.cnf" && row["counter"] == "mock", "{row}");
    assert!(row.get("n").unwrap().is_null() && row.get("tau").unwrap().is_null());
    for measure in ["seconds", "cpu_seconds", "peak_bytes"] {
        assert!(row[measure].as_f64().unwrap() > 0.0, "{row}");
    }
    assert_eq!(row["input_sha256"].as_str().unwrap().len(), 64);
    assert!(row["tool"].as_str().unwrap().starts_with("mock.sh"));
    assert!(row["machine"].as_str().unwrap().contains("cores"));
}

#[test]
fn a_hang_is_a_timeout_and_all_its_processes_die() {
    let script = format!("trap '' TERM INT; echo $$ >>pids; {STRAYS}; echo s 3; wait");
    let lab = Lab::mock(&["a"], "time = '2s'", &script);
    let row = lab.only_row();
    assert!(row["status"] == "timeout" && row["count"].is_null(), "{row}");
    assert!(lab.pids(3).iter().all(is_gone));
}

#[test]
fn processes_that_outlive_a_good_answer_die() {
    let lab = Lab::mock(&["a"], "", &format!("{STRAYS}; echo s 3"));
    assert_eq!(lab.only_row()["count"], "3");
    assert!(lab.pids(2).iter().all(is_gone));
}

#[test]
fn a_crash_is_an_error_even_after_a_count() {
    assert_no_count("echo s 3; ulimit -c 0; kill -s SEGV $$", "", "error", "signal 11");
    assert_no_count("echo s 3; echo it broke >&2; exit 7", "", "error", "code 7\nit broke");
}

#[test]
fn unreadable_output_is_an_error() {
    assert_no_count("true", "", "error", "no count");
    assert_no_count(r"printf '\377\376 3 models\n'", "", "error", "no count");
    assert_no_count("echo c s exact arb int 3x", "", "error", "not a number");
    assert_no_count("echo s 3; echo s 4", "", "error", "differ");
    let estimate = "echo 'c [appmc] Number of solutions is: 61*2**2'; echo s mc 244";
    assert_no_count(estimate, "", "error", "approximate");
}

#[test]
fn endless_output_is_a_timeout() {
    assert_no_count("yes s 3", "time = '200ms'", "timeout", "time limit");
}

#[test]
fn a_counter_that_admits_to_being_late_has_timed_out() {
    assert_no_count("echo c o seconds 61; echo s 3", "", "timeout", "too late");
}

#[test]
fn memory_is_limited_over_all_of_a_jobs_processes() {
    // Each holds 24 MiB while it waits on a full pipe.
    let hog = "(dd if=/dev/zero bs=25165824 count=1 | sleep 600) &";
    let lab = Lab::mock(&["a"], "memory = '64MiB'", &format!("{hog} {hog} {hog} {hog} wait"));
    let row = lab.only_row();
    assert!(row["status"] == "memout" && row["peak_bytes"].as_u64() > Some(64 << 20), "{row}");
    assert_no_count("echo std::bad_alloc >&2; exit 1", "", "memout", "bad_alloc");
}

#[test]
fn a_file_name_stays_one_argument_and_meets_no_shell() {
    let name = "-é a;'$(touch hit)' {seconds} *";
    let lab = Lab::mock(&[name], "", r#"test -f "$1" && echo s $#"#);
    let row = lab.only_row();
    assert!(row["count"] == "1" && row["file"] == format!("{name}.cnf").as_str(), "{row}");
    assert!(!lab.has("hit"));
}
