# shellcheck shell=bash
# Runs the stages of a script that has `set -e`, and prints their times however it ends.

stage_files=$(mktemp -d)
declare -A background_stages=()

# timed NAME COMMAND...: notes the time, also of a command that fails.
# shellcheck disable=SC2034 # The trap reads it.
timed() (
  started=$SECONDS name=$1
  trap 'note_time "$name" $((SECONDS - started)) $?' EXIT
  "${@:2}"
)

# note_time NAME SECONDS STATUS
note_time() {
  local remark=''
  (($3 == 0)) || remark='  FAILED'
  printf '%-14s %3d:%02d%s\n' "$1" $(($2 / 60)) $(($2 % 60)) "$remark" >>"$stage_files/times"
}

# stage NAME COMMAND...
stage() {
  echo "== $1"
  timed "$@"
}

# start_stage NAME COMMAND...: runs beside the next stages, in a process group of its own.
start_stage() {
  set -m
  timed "$@" &>"$stage_files/$1.log" </dev/null &
  background_stages[$1]=$!
  set +m
}

# finish_stage NAME: waits for it, shows its output, and has its status.
finish_stage() {
  local status=0
  echo "== $1"
  wait "${background_stages[$1]}" || status=$?
  unset "background_stages[$1]"
  cat "$stage_files/$1.log"
  return "$status"
}

end_stages() {
  local status=$? group
  note_time total "$SECONDS" "$status"
  echo '== minutes and seconds; some stages overlap'
  cat "$stage_files/times"
  for group in "${background_stages[@]}"; do kill -- "-$group" 2>/dev/null || true; done
  wait
  rm -rf "$stage_files"
}
trap end_stages EXIT
