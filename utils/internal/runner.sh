# shellcheck shell=bash
# What the job runners share: their arguments, how they run a job, and how they report failed jobs.

# parse_runner_args "$@": sets max_jobs_run (perhaps empty), name, first, last and log_pattern, and
# the arrays command_words and queue_options. In the latter, each "--name" has a value after it.
# shellcheck disable=SC2034 # For the caller.
parse_runner_args() {
  local taken
  max_jobs_run='' name='' first=1 last=1 queue_options=()
  while (($# > 0)); do
    case $1 in
      --help | -h) show_help && exit 0 ;;
      --*=*) set -- "${1%%=*}" "${1#*=}" "${@:2}" && continue ;;
      -V | -cwd | -hard | -soft | -notify) taken=1 ;;
      -pe) taken=3 ;;
      -?*) taken=2 ;;
      *)
        [[ -z $name && $1 =~ ^([A-Za-z_][A-Za-z0-9_]*)=([0-9]+)(:([0-9]+))?$ ]] || break
        name=${BASH_REMATCH[1]} first=$((10#${BASH_REMATCH[2]}))
        last=$((10#${BASH_REMATCH[4]:-$first}))
        shift && continue
        ;;
    esac
    (($# >= taken)) || die_of_usage "$1 needs a value"
    case $1 in
      --max-jobs-run | --max_jobs_run | -tc) max_jobs_run=$2 && require_integer 1 max_jobs_run ;;
      *) queue_options+=("${@:1:taken}") ;;
    esac
    shift "$taken"
  done
  (($# >= 2)) || die_of_usage "expected a log file and a command; --help has an example"
  ((first <= last)) || die_of_usage "the range $name=$first:$last holds no job"
  log_pattern=$1 command_words=("${@:2}")
  if ((first < last)) && [[ $log_pattern != *"$name"* ]]; then
    die_of_usage "the jobs would share the log $log_pattern; put $name in its name"
  fi
}

# for_job NUMBER TEXT
for_job() { if [[ -n $name ]]; then printf %s "${2//$name/$1}"; else printf %s "$2"; fi; }

# Prints the command for Bash to read, with the range's name still in it.
command_pattern() {
  local word separator=''
  for word in "${command_words[@]}"; do
    if [[ -z $word || $word == *[[:space:]]* ]]; then
      # Kaldi's runners put double quotes around such a word, so scripts escape its dollar signs.
      if [[ $word != *\"* ]]; then word=${word//'\$'/$}; fi
      word=${word@Q}
    fi
    printf %s "$separator$word"
    separator=' '
  done
}

# A job that lacks a program then says how to get it.
export _hearken_remedy
export -f command_not_found_handle

# run_one NUMBER: runs that job here, with its log.
run_one() {
  local log command status=0 started=$SECONDS
  log=$(for_job "$1" "$log_pattern") command=$(for_job "$1" "$(command_pattern)")
  mkdir -p -- "$(dirname -- "$log")" || return
  {
    printf '# %s\n# Started on %s at %(%F %T)T\n' "$command" "$HOSTNAME" -1
    bash -o pipefail -c "$command" || status=$?
    printf '# Ended with status %d after %d s\n' "$status" "$((SECONDS - started))"
  } >"$log" 2>&1 || return
  return "$status"
}

# on_signal COMMAND: runs it when the runner is stopped, and then dies of the same signal, so that a
# calling script stops too.
on_signal() {
  local signal
  for signal in HUP INT TERM; do
    # shellcheck disable=SC2064 # Meant to expand now.
    trap "$1; trap - $signal; kill -$signal $$" "$signal"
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

# status_of DIR NUMBER: sets status to what DIR/<number> holds, or to nothing.
status_of() {
  status=''
  if [[ -f $1/$2 ]]; then read -r status <"$1/$2" || true; fi
}

# report_jobs DIR: fails, with the first failed job's error, unless DIR/<number> holds the status 0
# for every job.
report_jobs() {
  local job status failures=0 failed_log failed_status which="the job"
  for ((job = last; job >= first; job--)); do
    status_of "$1" "$job"
    [[ $status != 0 ]] || continue
    failures=$((failures + 1)) failed_log=$(for_job "$job" "$log_pattern") failed_status=$status
  done
  ((failures > 0)) || return 0
  if [[ -f $failed_log ]]; then show_failure "$failed_log"; fi
  if ((first < last)); then which="$failures of $((last - first + 1)) jobs"; fi
  say "$which failed (status ${failed_status:-unknown}); see $failed_log"
  return 1
}
