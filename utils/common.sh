# shellcheck shell=bash
# Sourced by every script: finds the tools, parses options, reports errors and starts jobs.

unset CDPATH
source "$(dirname "$(readlink -f "${BASH_SOURCE[0]}")")/environment.sh"
source "$HEARKEN_ROOT/utils/internal/options.sh"

# Stands for the job's number in the arguments of run_jobs. A plain JOB may be part of a path.
readonly JOB=__JOB__

say() { printf '%s: %s\n' "${0##*/}" "$*" >&2; }
warn() { say "warning: $*"; }

die() { _hearken_refuse 1 "$*"; }
die_of_usage() { _hearken_refuse 2 "$*"; }

# The cores that this process may use.
core_count() { env -u OMP_NUM_THREADS -u OMP_THREAD_LIMIT nproc; }

# The threads that each of this many jobs may have.
cores_per_job() {
  local cores
  cores=$(core_count)
  echo "$((cores > $1 ? cores / $1 : 1))"
}

# Prints the script's opening comment, then each "name=default # help" line above parse_args.
show_help() {
  local _line _in_header=true _heading=$'\nOptions, with their defaults:\n'
  while IFS= read -r _line && [[ $_line != parse_args* ]]; do
    if [[ $_line != '#'* ]]; then _in_header=false; fi
    if $_in_header && [[ $_line != '#!'* ]]; then
      printf '%s\n' "${_line:2}"
    elif [[ $_line =~ ^([a-z][a-z0-9_]*)=.*\ \#\ (.*)$ ]]; then
      local _name=${BASH_REMATCH[1]}
      printf '%s  --%s %s\n      %s\n' "$_heading" "${_name//_/-}" "${!_name:-\"\"}" \
        "${BASH_REMATCH[2]}"
      _heading=
    fi
  done <"$0"
}

# parse_args COUNT "$@": each leading "--name value" sets the variable of that name. The COUNT
# remaining words fill the array args; a COUNT such as 4+ allows more.
parse_args() {
  local _count=$1
  shift
  _hearken_read_options '[a-z][a-z0-9_]*' "$@"
  if $_hearken_wants_help; then show_help && exit 0; fi
  shift "$_hearken_words_taken"
  if (($# < ${_count%+})) || [[ $_count != *+ && $# != "$_count" ]]; then
    die_of_usage "expected ${_count/+/ or more} arguments after the options but got $#;" \
      "--help has an example"
  fi
  local _word
  args=()
  for _word; do
    # Programs would take such a path for an option or a command.
    if [[ $_word == [-\|]?* ]] && ! is_number "$_word"; then _word=./$_word; fi
    args+=("$_word")
  done
}

# require_integer MINIMUM NAME...: checks options before they reach shell arithmetic.
require_integer() {
  local _name
  for _name in "${@:2}"; do
    if ! [[ ${!_name} =~ ^(0|[1-9][0-9]{0,17})$ ]] || ((${!_name} < $1)); then
      die_of_usage "--${_name//_/-} must be a whole number, at least $1, not '${!_name}'"
    fi
  done
}

is_number() { [[ $1 =~ ^[-+]?([0-9]+\.?[0-9]*|\.[0-9]+)([eE][-+]?[0-9]+)?$ ]]; }

# require_number NAME...: checks options before they reach awk, which takes any text for 0.
require_number() {
  local _name
  for _name; do
    is_number "${!_name}" || die_of_usage "--${_name//_/-} must be a number, not '${!_name}'"
  done
}

# calculate EXPRESSION: awk's value of an expression of checked numbers; 1 or 0 for a comparison.
calculate() { awk "BEGIN { printf \"%.10g\\n\", ($1) }"; }

require_files() {
  local file
  for file; do
    [[ -f $file ]] || die "$file: no such file"
  done
}

# require_made_by SCRIPT FILE...: as require_files, for what an earlier step makes.
require_made_by() {
  local file
  for file in "${@:2}"; do
    [[ -f $file ]] || die "$file: no such file; $1 makes it"
  done
}

# Whether a --cmd value runs its jobs on this machine.
is_local_runner() { [[ $1 =~ (^|/)run\.(pl|sh)( |$) ]]; }

# check_device RUNNER: stops unless the script's options use_gpu, tf32, max_memory and precision
# will work. Puts those that are not empty in the arrays device_flags, for a network tool, and
# device_options, for a script. If RUNNER sends jobs to other machines, they look for the GPU.
# shellcheck disable=SC2154 # The script defines the options.
check_device() {
  local flag report status=0 override=()
  device_flags=(${use_gpu:+"--use-gpu=$use_gpu"} ${tf32:+"--tf32=$tf32"}
    ${max_memory:+"--max-memory=$max_memory"} ${precision:+"--precision=$precision"})
  device_options=()
  for flag in "${device_flags[@]}"; do device_options+=("${flag%%=*}" "${flag#*=}"); done
  ((${#device_flags[@]} > 0)) || return 0
  if [[ $use_gpu == optional ]] || { [[ $use_gpu == yes ]] && ! is_local_runner "$1"; }; then
    override=(--use-gpu=no)
  fi
  report=$(net-check-device "${device_flags[@]}" "${override[@]}" 2>&1) || status=$?
  ((status == 0)) && return
  report=${report//--use-gpu=/--use-gpu }
  printf '%s\n' "${report/#net-check-device:/${0##*/}:}" >&2
  exit "$status"
}

# network_runner RUNNER [RANKS]: prints the runner for jobs that run a network. A cluster's is asked
# for what the script's options num_threads and use_gpu need, unless it already names a GPU.
network_runner() {
  local runner=$1 ranks=${2:-1} names_gpu=' (--gpu|--gres|-G)|gpu='
  if ! is_local_runner "$1"; then
    if ((ranks > 1)) && [[ ${num_threads:-0} != 0 || $1 != *' --num-threads'* ]]; then
      runner+=" --num-threads $((ranks * (num_threads > 0 ? num_threads : 1)))"
    elif [[ ${num_threads:-0} != 0 ]]; then
      runner+=" --num-threads $num_threads"
    fi
    if [[ $use_gpu == yes && ! $1 =~ $names_gpu ]]; then runner+=" --gpu $ranks"; fi
  fi
  printf '%s\n' "$runner"
}

# set_thread_flags RUNNER JOBS: sets the array thread_flags for a network tool. Unless the script's
# option num_threads says otherwise, local jobs share the cores, and others take what they are given.
# shellcheck disable=SC2034 # For the caller.
set_thread_flags() {
  local threads=${num_threads:-}
  if [[ -z $threads ]] && is_local_runner "$1"; then threads=$(cores_per_job "$2"); fi
  thread_flags=(${threads:+"--num-threads=$threads"})
}

absolute_path() { realpath --canonicalize-missing -- "$1"; }

# Makes a directory for archives and prints its absolute path, as their indexes will hold it.
make_archive_dir() {
  local dir
  dir=$(absolute_path "$1")
  [[ $dir != *,* ]] || die "$dir: ark,scp: specifiers split at commas; choose a path without one"
  mkdir -p "$dir" && printf '%s\n' "$dir"
}

# publish FILE COMMAND...: the command's output becomes FILE, whole or not at all.
publish() {
  if "${@:2}" >"$1.tmp"; then
    mv -f -- "$1.tmp" "$1"
  else
    rm -f -- "$1.tmp"
    return 1
  fi
}

# lock_directory DIR [NAME]: stops if another run holds the lock DIR/.lock, or DIR/NAME. It is held
# until this script and all that it starts have ended, however they end. The tools lock alike.
lock_directory() {
  local file=$1/${2:-.lock} descriptor holder status=0 taken=75
  { mkdir -p -- "$1" && exec {descriptor}>>"$file"; } || die "cannot write in $1"
  flock --nonblock --conflict-exit-code "$taken" "$descriptor" || status=$?
  if ((status == taken)); then
    read -r holder <"$file" || true
    die "$1 is in use by another run${holder:+ ($holder)}; wait for it to end, or choose another directory"
  elif ((status != 0)); then
    warn "cannot lock $1, so nothing keeps a second run out of it"
  else
    echo "process $$ on $HOSTNAME" 2>/dev/null >"$file" || true
  fi
}

# feature_suffix SPEED [TAG]: what follows "feats" in an index's name: _<tag>, or else _sp0.9, or
# nothing at speed 1.
feature_suffix() {
  [[ $1 =~ ^[0-9]*\.?[0-9]+$ ]] || die_of_usage "a speed is a number such as 0.9, not '$1'"
  if [[ -n ${2:-} ]]; then
    [[ $2 != *[/,[:space:]]* ]] || die_of_usage "the tag '$2' has a slash, comma or space"
    printf _%s "$2"
  elif [[ ! $1 =~ ^1(\.0+)?$ ]]; then
    printf _sp%s "$1"
  fi
}

# Prints the one line of a small file of settings.
read_value() { copy-text -- "$1" | awk NF; }

read_number() {
  local value
  value=$(read_value "$1") || exit
  is_number "$value" || die "$1 must hold one number, such as 0.5, not '${value:0:40}'"
  echo "$value"
}

count_lines() { copy-text -- "$1" | awk 'NF { count++ } END { print count + 0 }'; }

smaller() { echo "$(($1 < $2 ? $1 : $2))"; }

readonly PLAIN_WORD='^[A-Za-z0-9_./:,=+@%-]+$'

# Quotes a word for the shell without using white space, which job runners would quote again.
quote_for_runner() {
  local word=$1 quote="'"
  if [[ $word =~ $PLAIN_WORD ]]; then
    printf %s "$word"
    return
  fi
  word=${word//$quote/"'\\''"}
  word=${word// /"'\$'\\x20''"}
  word=${word//$'\t'/"'\$'\\t''"}
  word=${word//$'\n'/"'\$'\\n''"}
  printf "'%s'" "$word"
}

# as_rspecifier WORD...: a specifier that reads an archive from a pipeline, written as for run_jobs.
as_rspecifier() {
  local word text=ark:
  for word; do
    if [[ $word == '|' ]]; then text+='| '; else text+="$(quote_for_runner "$word") "; fi
  done
  printf '%s|' "$text"
}

# run_jobs RUNNER COUNT LOG WORD...: runs COUNT copies of a command, with $JOB replaced by 1, 2
# and so on, and shows their first warnings. RUNNER is a --cmd value such as "run.pl -tc 4". The
# word | joins a pipeline; every other word stays text.
run_jobs() {
  local count=$2 log=$3 word job
  local -a runner words=() logs=() range=()
  read -ra runner <<<"$1"
  for word in "${@:4}"; do
    if [[ $word != '|' && ! $word =~ $PLAIN_WORD ]]; then word=$(quote_for_runner "$word"); fi
    words+=("$word")
  done
  # Kaldi's runners would overlook a failure early in a pipeline.
  if [[ " ${words[*]} " == *' | '* ]]; then words=(set -o pipefail ';' "${words[@]}"); fi
  if [[ $log == *"$JOB"* ]]; then range=("$JOB=1:$count"); fi
  "${runner[@]}" "${range[@]}" "$log" "${words[@]}" || return
  for ((job = 1; job <= count; job++)); do logs+=("${log//$JOB/$job}"); done
  cat -- "${logs[@]}" | LOG=${log//$JOB/*} awk '
    /^[^ ]+: warning: / && ++count <= 3
    END { if (count > 3) print count - 3 " more warnings are in " ENVIRON["LOG"] }' >&2
}

# run_job RUNNER LOG WORD...: the same for one job.
run_job() { run_jobs "$1" 1 "${@:2}"; }

# Shows what a job reported, apart from the warnings that run_jobs has shown.
show_report() { awk '!/^# / && !/^[^ ]+: warning: /' <"$1" >&2; }
