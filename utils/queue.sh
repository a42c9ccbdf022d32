#!/usr/bin/env bash
# Run a command, or numbered copies of it, as a Grid Engine array job, and wait for the end.
#
# Usage:   utils/queue.sh [options] [NAME=FIRST:LAST] <log> <command>...
# Example: utils/queue.sh --mem 4G -q all.q JOB=1:8 log/len.JOB.log feat-to-len scp:JOB.scp
#
# The range, log and command are those of utils/run.sh. The options are --mem, --num-threads, --gpu,
# --max-jobs-run, and qsub's own, such as -l arch=*64. --config names a file that maps options to
# qsub's, in Kaldi's form; conf/queue.conf is read if it exists.
set -euo pipefail
source "$(dirname "$(readlink -f "$0")")/common.sh"
source "$HEARKEN_ROOT/utils/internal/cluster.sh"

# shellcheck disable=SC2016 # $0 stands for an option's value.
default_config='
command qsub -S /bin/bash
option mem=* -l mem_free=$0
option mem=0
option num_threads=* -pe smp $0
option num_threads=1
option gpu=* -l gpu=$0
option gpu=0'
task_variable=SGE_TASK_ID
submit_lags=false

pass_option() {
  die_of_usage "unknown option $1 $2; say what it means with an 'option' line in conf/queue.conf"
}

submit() {
  # shellcheck disable=SC2016 # Grid Engine expands $TASK_ID.
  "${submit_words[@]}" -sync y -N "$1" -t "1-$2" ${max_jobs_run:+-tc "$max_jobs_run"} \
    -cwd -j y -o '$TASK_ID.log' job.sh |
    # qsub's status is only that of the last task to end.
    awk '{ print } / because of signal |^Unable to run job/ { lost = 1 } END { exit lost }'
}

cancel() { qdel "$1"; }

run_on_cluster conf/queue.conf "$@"
