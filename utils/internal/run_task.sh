#!/usr/bin/env bash
# One task of a cluster's array job: runs one job, and leaves its status in <status-dir>/<number>.
#
# Usage:   utils/internal/run_task.sh <status-dir> [NAME=NUMBER] <log> <command>...
# Example: utils/internal/run_task.sh log/q/status JOB=3 log/len.JOB.log feat-to-len scp:JOB.scp
#
# The job stays in the task's process group, where the scheduler's signals reach it.
set -euo pipefail
source "$(dirname "$(readlink -f "$0")")/../common.sh"
source "$(dirname "$(readlink -f "$0")")/runner.sh"

case ${1:---help} in --help | -h) show_help && exit 0 ;; esac
statuses=$1
parse_runner_args "${@:2}"
# The scheduler may be running the task again.
rm -f -- "$statuses/$first"

# When this script ends, the scheduler kills what is left. The trap makes it wait, so that a trainer
# can write its checkpoint.
stopped=false status=0
trap 'stopped=true' TERM
run_one "$first" || status=$?
if $stopped; then exit 143; fi
publish "$statuses/$first" echo "$status"
exit "$status"
