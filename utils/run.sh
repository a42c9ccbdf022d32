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

max_jobs_run=$(core_count) name='' first=1 last=1
while (($# > 0)); do
  case $1 in
    --help | -h) show_help && exit 0 ;;
    --max-jobs-run | --max_jobs_run | -tc) max_jobs_run=${2:-} taken=2 ;;
    -V) taken=1 ;;
    -pe) taken=3 ;;
    -?*) taken=2 ;;
    *)
      [[ -z $name && $1 =~ ^([A-Za-z_][A-Za-z0-9_]*)=([0-9]+)(:([0-9]+))?$ ]] || break
      name=${BASH_REMATCH[1]} first=$((10#${BASH_REMATCH[2]}))
      last=$((10#${BASH_REMATCH[4]:-$first})) taken=1
      ;;
  esac
  shift "$taken" || die_of_usage "$1 needs a value"
done
require_integer 1 max_jobs_run
(($# >= 2)) || die_of_usage "expected a log file and a command; --help has an example"
((first <= last)) || die_of_usage "the range $name=$first:$last holds no job"
log_pattern=$1
if ((first < last)) && [[ $log_pattern != *"$name"* ]]; then
  die_of_usage "the jobs would share the log $log_pattern; put $name in its name"
fi

command_pattern=
for word in "${@:2}"; do
  if [[ -z $word || $word == *[[:space:]]* ]]; then word=${word@Q}; fi
  command_pattern+=${command_pattern:+ }$word
done

# for_job NUMBER TEXT
for_job() { if [[ -n $name ]]; then printf %s "${2//$name/$1}"; else printf %s "$2"; fi; }

run_one() {
  local log command status=0 started=$SECONDS
  log=$(for_job "$1" "$log_pattern") command=$(for_job "$1" "$command_pattern")
  mkdir -p -- "$(dirname -- "$log")" || return
  {
    printf '# %s\n# Started on %s at %(%F %T)T\n' "$command" "$HOSTNAME" -1
    bash -o pipefail -c "$command" || status=$?
    printf '# Ended with status %d after %d s\n' "$status" "$((SECONDS - started))"
  } >"$log" 2>&1 || return
  return "$status"
}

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

# Shows a log's first error, or its end if it has none. The lines just before an error are shown
# too, since a command in a wav.scp says there why it failed.
show_failure() {
  awk '/^# / { next }
       { lines[++count] = $0 }
       /^[^ ]+: error: |^ERROR/ && !error { error = count }
       END {
         for (i = error ? error - 2 : count - 9; i <= count && (!error || i < error + 10); i++) {
           if (i > error && error && lines[i] ~ /^[^ ]+: /) break
           if (i > 0) print lines[i]
         }
       }' <"$1" >&2
}

# Stops the jobs, then dies of the same signal, so that a calling script stops too.
# shellcheck disable=SC2317 # Called by the traps.
stop() {
  local worker
  for worker in "${workers[@]}"; do kill -TERM -- "-$worker" 2>/dev/null || true; done
  wait 2>/dev/null
  trap - "$1"
  kill -"$1" $$
}

claims=$(mktemp -d)
workers=()
trap 'rm -rf "$claims"' EXIT
trap 'stop HUP' HUP
trap 'stop INT' INT
trap 'stop TERM' TERM
worker_count=$(smaller "$max_jobs_run" "$((last - first + 1))")
# Job control gives each worker a process group, so that stopping it stops whole pipelines.
set -m
while ((${#workers[@]} < worker_count)); do
  work </dev/null &
  workers+=($!)
done
set +m
wait

failures=0
for ((job = last; job >= first; job--)); do
  status=$(cat "$claims/$job" 2>/dev/null) || true
  if [[ $status != 0 ]]; then
    failures=$((failures + 1)) failed_log=$(for_job "$job" "$log_pattern") failed_status=$status
  fi
done
((failures > 0)) || exit 0
if [[ -f $failed_log ]]; then show_failure "$failed_log"; fi
if ((first < last)); then which="$failures of $((last - first + 1)) jobs"; else which="the job"; fi
say "$which failed (status ${failed_status:-unknown}); see $failed_log"
exit 1
