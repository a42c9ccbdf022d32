# shellcheck shell=bash
# Sourced by the runners for clusters. They submit one array job, each task of which is
# run_task.sh and leaves its status in a directory that all machines see. A runner defines:
#
#   default_config     the site's settings if there is no file of them, as read_site_config takes
#   task_variable      the variable in which the scheduler numbers the tasks, from 1
#   pass_option        NAME VALUE: handles an option that the settings do not name
#   submit             JOB-NAME COUNT: runs the array submit_words on job.sh, in the current
#                      directory, and waits; task N's messages go to N.log there
#   cancel             JOB-NAME
#   submit_lags        true if submit is slow to notice the end, and may be stopped without harm
# shellcheck disable=SC2154 # As above.
source "$HEARKEN_ROOT/utils/internal/runner.sh"

# split_words TEXT: sets the array split. Quotes group as in a shell, but nothing is expanded.
split_words() {
  # Checked apart, since on a busy machine Bash may lose the status of a process substitution.
  xargs true <<<"$1" 2>/dev/null || return
  mapfile -d '' split < <(xargs --no-run-if-empty printf '%s\0' <<<"$1")
}

# read_site_config NAME: reads Kaldi's form from standard input. "command WORD..." starts the
# submission; "option mem=* WORD..." adds words for --mem, with $0 for its value, unless a line such
# as "option mem=0 WORD..." has that very value; "default gpu=0" gives a value.
read_site_config() {
  local line number=0 kind setting words
  while IFS= read -r line; do
    number=$((number + 1))
    read -r kind setting words <<<"${line%%#*}"
    split_words "$setting $words" || die "$1:$number: a quote is not closed"
    case $kind:$setting in
      :) ;;
      command:?*) submit_words=("${split[@]}") ;;
      option:?*=*) words_for[${setting//-/_}]=$words ;;
      default:?*=*) kind=${setting%%=*} && value_of[${kind//-/_}]=${setting#*=} ;;
      *) die "$1:$number: expected 'command ...', 'option name=value ...' or 'default name=value'" ;;
    esac
  done
  ((${#submit_words[@]} > 0)) || die "$1 has no 'command' line"
}

# choose_submit_words DEFAULT-CONFIG-FILE: turns queue_options into the array submit_words.
choose_submit_words() {
  local config='' text=$default_config index option value words
  local -a passed=() split
  local -A words_for=() value_of=() given=()
  if [[ -f $1 ]]; then config=$1; fi
  for ((index = 0; index < ${#queue_options[@]}; index++)); do
    option=${queue_options[index]}
    case $option in
      --config) config=${queue_options[++index]} ;;
      --*) option=${option#--} && given[${option//-/_}]=${queue_options[++index]} ;;
      *) passed+=("$option") ;;
    esac
  done
  if [[ -n $config ]]; then text=$(copy-text -- "$config"); fi
  submit_words=()
  read_site_config "$config" <<<"$text"
  for option in "${!given[@]}"; do value_of[$option]=${given[$option]}; done
  while IFS= read -r option; do
    [[ -n $option ]] || continue
    value=${value_of[$option]}
    if words=${words_for[$option=${value//-/_}]-${words_for[$option=*]-/}} && [[ $words == / ]]; then
      pass_option "--${option//_/-}" "$value"
    else
      split_words "$words"
      submit_words+=("${split[@]//\$0/"$value"}")
    fi
  done < <(printf '%s\n' "${!value_of[@]}" | sort)
  submit_words+=("${passed[@]}")
}

# A node's environment may be bare, so the script brings this one's PATH and Hearken's variables.
# The recipe's path.sh may set more.
print_job_script() {
  cat <<END
#!/usr/bin/env bash
job=\$((\${$task_variable:?} + $((first - 1))))
cd ${PWD@Q} || exit
if [[ -f path.sh ]]; then source ./path.sh; fi
$(declare -p PATH "${!HEARKEN_@}")
exec ${HEARKEN_ROOT@Q}/utils/internal/run_task.sh ${1@Q}/status ${name:+$name=\$job} \\
  ${log_pattern@Q} ${command_words[*]@Q}
END
}

# await_success DIR PID: true once every job has succeeded, or false if that process ends first.
# Only the scheduler knows whether any other job will be run again.
await_success() {
  local job=$first status pause
  for ((pause = 1; ; pause += pause < 20)); do
    while status_of "$1" "$job" && [[ $status == 0 ]]; do
      ((++job <= last)) || return 0
    done
    kill -0 "$2" 2>/dev/null || return 1
    sleep "$((pause / 10)).$((pause % 10))" &
    wait $!
  done
}

# The scheduler can report a job's end before a network file system shows its files.
await_statuses() {
  local job tries=0
  for ((job = first; job <= last; job++)); do
    while [[ ! -f $1/$job ]] && ((tries++ < 60)); do
      sleep 1
      ls -- "$1" >/dev/null
    done
  done
}

# run_on_cluster DEFAULT-CONFIG-FILE "$@"
run_on_cluster() {
  local dir job_name job submitter messages status=0
  parse_runner_args "${@:2}"
  choose_submit_words "$1"
  command -v "${submit_words[0]}" >/dev/null ||
    die "cannot find ${submit_words[0]}; to run the jobs on this machine, give --cmd run.pl"
  dir=$(absolute_path "$(dirname -- "$(for_job "$first" "$log_pattern")")")/q
  mkdir -p -- "$dir"
  dir=$(mktemp -d "$dir/XXXXXXXX")
  job_name=${log_pattern##*/}
  job_name=hearken-${job_name//[^A-Za-z0-9_.]/_}-${dir##*/}
  mkdir "$dir/status"
  print_job_script "$dir" >"$dir/job.sh"
  chmod +x "$dir/job.sh"
  # An old log would be taken for that of a job that never started.
  for ((job = first; job <= last; job++)); do rm -f -- "$(for_job "$job" "$log_pattern")"; done

  # In the background, because a trap waits for a command in the foreground to end.
  (cd "$dir" && submit "$job_name" "$((last - first + 1))") >"$dir/submit.log" 2>&1 &
  submitter=$!
  on_signal "cancel $job_name >/dev/null || true"
  if $submit_lags && await_success "$dir/status" "$submitter"; then
    kill "$submitter" 2>/dev/null || true
  fi
  wait "$submitter" 2>/dev/null || status=$?
  if ((status == 0)); then await_statuses "$dir/status"; fi

  for ((job = first; job <= last; job++)); do
    status_of "$dir/status" "$job"
    [[ $status != 0 ]] || continue
    # Only the scheduler knows of a refused option, a time limit or too little memory.
    messages=("$dir/$((job - first + 1)).log")
    if [[ -z $status ]]; then messages=("$dir/submit.log" "${messages[@]}"); fi
    tail -q -n 5 -- "${messages[@]}" >&2 2>/dev/null || true
    [[ -z $status ]] || break
    die "${submit_words[0]} did not see job $job to its end; its messages are in $dir"
  done
  report_jobs "$dir/status" || exit
  # A network file system keeps the files that a task still has open.
  rm -rf -- "$dir" 2>/dev/null || true
}
