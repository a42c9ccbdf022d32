# shellcheck shell=bash
# Sourced by check-scale.sh. Each of these hides a command's messages unless it fails.

quietly() {
  local log=messages.$BASHPID
  "$@" 2>"$log" && return
  tail -n 5 "$log" >&2
  return 1
}

# measure TITLE LIMIT COMMAND...: adds "title, limit, user and system seconds, peak KiB" to the file
# that figures names.
# shellcheck disable=SC2154 # The caller sets figures.
measure() { quietly /usr/bin/time --append --output="$figures" --format="$1\t$2\t%U\t%S\t%M" "${@:3}"; }
