#!/usr/bin/env bash
# Run a command, or numbered copies of it, as a Slurm array job, and wait for the end.
#
# Usage:   utils/slurm.sh [options] [NAME=FIRST:LAST] <log> <command>...
# Example: utils/slurm.sh --mem 4G -p short JOB=1:8 log/len.JOB.log feat-to-len scp:JOB.scp
#
# The range, log and command are those of utils/run.sh. The options are --mem, --time,
# --num-threads, --gpu, --max-jobs-run, and any of sbatch's that takes a value. --config names a
# file that maps options to sbatch's, in Kaldi's form; conf/slurm.conf is read if it exists.
set -euo pipefail
source "$(dirname "$(readlink -f "$0")")/common.sh"
source "$HEARKEN_ROOT/utils/internal/cluster.sh"

# shellcheck disable=SC2016 # $0 stands for an option's value.
default_config='
command sbatch --ntasks=1
option mem=* --mem=$0
option mem=0
option num_threads=* --cpus-per-task=$0
option gpu=* --gres=gpu:$0
option gpu=0'
task_variable=SLURM_ARRAY_TASK_ID
# sbatch --wait looks only every 32 seconds.
submit_lags=true

pass_option() { submit_words+=("$1=$2"); }

submit() {
  # Slurm reads the whole path as a pattern, in which a backslash would turn %a off.
  local output=${PWD//%/%%}/%a.log
  if [[ $PWD == *\\* ]]; then output=/dev/null; fi
  exec "${submit_words[@]}" --wait --job-name="$1" --array="1-$2${max_jobs_run:+%$max_jobs_run}" \
    --output="$output" job.sh
}

cancel() { scancel --name="$1"; }

run_on_cluster conf/slurm.conf "$@"
