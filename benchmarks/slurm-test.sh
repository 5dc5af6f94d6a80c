#!/bin/bash
# Tests `worlds run --slurm` on a real one-node cluster:
#
#     sudo benchmarks/slurm-test.sh target/release/worlds
#
# It needs Debian's slurmctld, slurmd, slurm-client, munge, iproute2 and python3. The cluster lives
# in namespaces of its own, with loopback as its only network, and ends when this script does.
set -euo pipefail

worlds=$(realpath "${1:?give the path of the worlds executable}")
if [ $$ != 1 ]; then
    exec unshare --net --uts --pid --fork --kill-child --mount-proc bash "$0" "$worlds"
fi
examples=$(realpath "$(dirname "$0")/../examples")
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
chmod 755 .

fail() {
    echo "FAILED: $1"
    tail -n 20 ./*.log cluster/slurm/*/*.log 2>/dev/null
    exit 1
}

eventually() {
    for _ in $(seq 900); do
        if "$@"; then return; fi
        sleep 0.2
    done
    fail "it never came true that $*"
}

start_cluster() {
    ip link set lo up
    # Names resolve only if there is an address besides 127.0.0.1.
    ip address add 127.0.0.2/8 dev lo
    hostname localhost
    mkdir state spool
    mungekey --create --keyfile="$work/munge.key"
    munged --force --key-file="$work/munge.key" --socket="$work/munge.socket" \
        --pid-file="$work/munge.pid" --log-file="$work/munge.log" --seed-file="$work/munge.seed"
    export SLURM_CONF=$work/slurm.conf
    cat >"$SLURM_CONF" <<CONF
ClusterName=test
SlurmctldHost=localhost(127.0.0.1)
SlurmUser=root
AuthInfo=socket=$work/munge.socket
StateSaveLocation=$work/state
SlurmdSpoolDir=$work/spool
SlurmctldPidFile=$work/slurmctld.pid
SlurmdPidFile=$work/slurmd.pid
SlurmctldLogFile=$work/slurmctld.log
SlurmdLogFile=$work/slurmd.log
ProctrackType=proctrack/linuxproc
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SchedulerParameters=batch_sched_delay=0,sched_interval=1
SlurmdParameters=config_overrides
NodeName=localhost NodeAddr=127.0.0.1 CPUs=2 RealMemory=4096
PartitionName=all Nodes=ALL Default=YES State=UP
CONF
    slurmctld
    slurmd -N localhost
    eventually node_is_idle
}

node_is_idle() { [ "$(sinfo -h -o %t 2>/dev/null)" = idle ]; }
queue_is_empty() { [ -z "$(squeue -h)" ]; }
only_one_task_is_left() { [ "$(squeue -h -r | wc -l)" = 1 ]; }
is_gone() { ! kill -0 "$1" 2>/dev/null; }

# Runs or collects through Slurm, and checks a Python condition on the fields of its answer.
submit_and_expect() {
    "$worlds" run experiment.toml --out cluster --slurm --json >answer.json
    python3 -c 'import json, sys; sys.exit(not eval(sys.argv[1], json.load(open("answer.json"))))' \
        "$1" || fail "expected $1 of $(cat answer.json)"
    echo "ok: $1"
}

counts() {
    python3 -c '
import csv, sys
for row in csv.DictReader(open(sys.argv[1])):
    print(*(row[key] for key in ["file", "n", "tau", "counter", "share", "status", "count"]))
' "$1/results.csv" | sort
}

cp "$examples/elephant.kb" "$examples/posets.kb" .
cat >experiment.toml <<'TOML'
time = "10min"
memory = "1GiB"
set = [
  { files = "elephant.kb", n = "2..5", tau = ["1/4", "1/3"] },
  { files = "posets.kb", n = 6, shares = 5 },
  { files = "posets.kb", n = "2..5", counters = "stalling" },
]
slurm = { tasks = 4 }
counter.stalling = { command = "sh stall.sh {worlds} {} {n}" }
TOML
# An external counter that hangs at size 4, until there is a file `go`.
cat >stall.sh <<'SH'
if [ "$3" = 4 ] && [ ! -f go ]; then
    echo "${SLURM_ARRAY_JOB_ID}_$SLURM_ARRAY_TASK_ID $$" >stalled
    exec sleep 600
fi
exec "$1" count "$2"
SH

start_cluster
submit_and_expect 'submitted == jobs == 17'
submit_and_expect 'submitted == 0'
eventually test -s stalled
eventually only_one_task_is_left
read -r task pid <stalled
scancel "$task"
eventually queue_is_empty
eventually is_gone "$pid"
touch go
submit_and_expect 'done == 15 and submitted == 2'
eventually queue_is_empty
submit_and_expect 'done == 17 and submitted == 0 and sums[0]["count"] == "130023"'
[ "$(wc -l <cluster/results.jsonl)" = 17 ] || fail "a job was recorded twice"

"$worlds" run experiment.toml --out local >/dev/null
diff <(counts local) <(counts cluster) || fail "the counts differ from a local run's"
[ "$(counts cluster | grep -c ' ok [0-9]')" = 18 ] || fail "a job has no count"
echo "PASSED: the cluster's counts are those of a local run"
