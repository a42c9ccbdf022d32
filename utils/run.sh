#!/usr/bin/env bash
# Run a command on this machine, once or as numbered parallel jobs, with a log for each.
#
# Usage:   utils/run.sh [--max-jobs-run N] [NAME=FIRST:LAST] <log> <command>...
# Example: utils/run.sh JOB=1:4 log/copy.JOB.log copy-feats scp:JOB.scp ark:- \| gzip \> JOB.gz
#
# NAME is replaced by the job's number in the log's name and in the command. As with Kaldi's
# run.pl, bash reads the command: a word with white space in it stays one word, and any other is
# shell syntax. A job fails if any part of a pipeline does. At most N jobs run at once (default:
# one for each core). Options for cluster queues, such as --mem 4G, have no effect.
set -euo pipefail
source "$(dirname "$(readlink -f "$0")")/common.sh"
source "$HEARKEN_ROOT/utils/internal/runner.sh"

parse_runner_args "$@"

# Each worker takes the jobs that no other has claimed, and leaves their statuses in $claims.
work() {
  local job status
  for ((job = first; job <= last; job++)); do
    (set -o noclobber && : >"$claims/$job") 2>/dev/null || continue
    status=0
    run_one "$job" || status=$?
    echo "$status" >"$claims/$job"
  done
}

# shellcheck disable=SC2317 # Called on a signal.
stop_workers() {
  local worker
  for worker in "${workers[@]}"; do kill -TERM -- "-$worker" 2>/dev/null || true; done
  wait 2>/dev/null
}

claims=$(mktemp -d)
workers=()
trap 'rm -rf "$claims"' EXIT
on_signal stop_workers
worker_count=$(smaller "${max_jobs_run:-$(core_count)}" "$((last - first + 1))")
# Job control gives each worker a process group, so that stopping it stops whole pipelines.
set -m
while ((${#workers[@]} < worker_count)); do
  work </dev/null &
  workers+=($!)
done
set +m
wait
report_jobs "$claims"
