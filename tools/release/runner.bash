# Sourced by release-check.sh: runs named stages, each with a log, and records their results. A result
# holds for as long as the stage's command and the content of its sources stay the same.
# shellcheck disable=SC2154 # The script defines the options.

stage_names=()
declare -A stage_sources=() stage_commands=() stage_is_timed=() source_checksums=()

# stage NAME PATHSPECS COMMAND...: the command may be a function.
stage() {
  stage_names+=("$1")
  stage_sources[$1]=$2
  stage_commands[$1]=$(printf '%q ' "${@:3}")
}

# timed_stage NAME PATHSPECS COMMAND...: a stage with limits in real time. No other runs beside it.
timed_stage() {
  stage "$@"
  stage_is_timed[$1]=true
}

log_of() { echo "$work_dir/logs/$1.log"; }

# is_named STAGE LIST: a name in the list also stands for the stages that start with it and a dash.
is_named() {
  local name
  for name in ${2//,/ }; do
    if [[ $name == all || $1 == "$name" || $1 == "$name"-* ]]; then return 0; fi
  done
  return 1
}

# require_stage_names OPTION STAGE...: each name in the option's list stands for one of those stages.
require_stage_names() {
  local name stage
  for name in ${!1//,/ }; do
    for stage in "${@:2}"; do
      if is_named "$stage" "$name"; then continue 2; fi
    done
    die_of_usage "--$1 names '$name', which is not among the stages to choose from; see --list"
  done
}

# Sets the array chosen from the options only, skip and redo.
choose_stages() {
  local name
  chosen=()
  require_stage_names only "${stage_names[@]}"
  require_stage_names skip "${stage_names[@]}"
  for name in "${stage_names[@]}"; do
    if is_named "$name" "${only:-all}" && ! is_named "$name" "$skip"; then chosen+=("$name"); fi
  done
  ((${#chosen[@]} > 0)) || die_of_usage "--only and --skip leave no stage"
  require_stage_names redo "${chosen[@]}"
}

# read_result STAGE: sets key to what a result of today's sources would carry, and state and seconds
# to the stage's last result. The caller empties source_checksums when the sources may have changed.
read_result() {
  local sources=${stage_sources[$1]} command=${stage_commands[$1]} stored_key
  if [[ -z ${source_checksums[$sources]:-} ]]; then source_checksums[$sources]=$(source_checksum "$sources"); fi
  key=$({ echo "${source_checksums[$sources]} $command" && { declare -f -- "${command%% *}" || true; }; } | checksum)
  state='not run' seconds=''
  [[ -f $work_dir/results/$1 ]] || return 0
  read -r stored_key state seconds <"$work_dir/results/$1"
  if [[ $state == passed && $stored_key != "$key" ]]; then state=outdated; fi
}

# write_result STAGE KEY STATE [SECONDS]
write_result() { publish "$work_dir/results/$1" echo "${@:2}"; }

# Prints the chosen stages, and sets unpassed to how many of them have not passed.
show_table() {
  local name key state seconds time total=0
  unpassed=0 source_checksums=()
  printf '%-28s %-9s %7s\n' Stage State Min:sec
  for name in "${chosen[@]}"; do
    read_result "$name"
    if [[ $state == stopped ]] && ! flock --nonblock --shared "$work_dir/results/$name.lock" true; then
      state=running
    fi
    [[ $state == passed ]] || unpassed=$((unpassed + 1))
    time=''
    if [[ -n $seconds ]]; then printf -v time '%d:%02d' $((seconds / 60)) $((seconds % 60)); fi
    total=$((total + ${seconds:-0}))
    printf '%-28s %-9s %7s\n' "$name" "$state" "$time" | sed 's/ *$//'
  done
  echo "Passed on today's sources: $((${#chosen[@]} - unpassed)) of ${#chosen[@]}." \
    "Minutes in all: $((total / 60)). Logs: $work_dir/logs"
}

# run_stage STAGE: the caller holds its lock.
run_stage() {
  local key state seconds started machine process status=0 sharing=(--shared)
  source_checksums=()
  read_result "$1"
  if [[ $state == passed ]] && ! is_named "$1" "$redo"; then return; fi
  if [[ -v stage_is_timed[$1] ]]; then sharing=(); fi
  exec {machine}>>"$work_dir/machine.lock"
  wait_for_lock "$machine" 'the cores' "${sharing[@]}"
  printf '== %s: started at %(%T)T; its log is %s\n' "$1" -1 "$(log_of "$1")"
  # This stands if the run is cut short.
  write_result "$1" "$key" stopped
  started=$SECONDS

  # In a process group of its own, so that a signal can be passed on to all of it.
  set -m
  (eval "${stage_commands[$1]}") &>"$(log_of "$1")" </dev/null &
  process=$!
  set +m
  # shellcheck disable=SC2064 # Meant to expand now.
  trap "kill -- -$process 2>/dev/null; wait; exit 130" HUP INT TERM
  wait "$process" || status=$?
  trap - HUP INT TERM

  if ((status == 0)); then state=passed; else state=FAILED; fi
  write_result "$1" "$key" "$state" $((SECONDS - started))
  ((status == 0)) || tail -n 15 -- "$(log_of "$1")"
  echo "== $1: $state"
  flock --unlock "$machine"
  exec {machine}>&-
}

# Runs the chosen stages in order. Those that another run is busy with come last.
run_stages() {
  local name descriptor busy=()
  mkdir -p -- "$work_dir"/{logs,results}
  for name in "${chosen[@]}"; do
    exec {descriptor}>>"$work_dir/results/$name.lock"
    if flock --nonblock "$descriptor"; then
      run_stage "$name"
      flock --unlock "$descriptor"
    else
      busy+=("$name")
    fi
    exec {descriptor}>&-
  done
  for name in "${busy[@]}"; do
    exec {descriptor}>>"$work_dir/results/$name.lock"
    wait_for_lock "$descriptor" "the stage $name"
    run_stage "$name"
    flock --unlock "$descriptor"
    exec {descriptor}>&-
  done
}
