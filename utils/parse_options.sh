# shellcheck shell=bash
# Sourced by a script of your own, after it has given its options their defaults:
#
#   stage=0
#   . utils/parse_options.sh || exit 1
#
# Each leading "--name value" sets the variable of that name and is removed from "$@".
# --help prints $help_message.

source "$(dirname "$(readlink -f "${BASH_SOURCE[0]}")")/internal/options.sh"

_hearken_read_options '[A-Za-z][A-Za-z0-9_]*' "$@"
if $_hearken_wants_help; then
  printf '%s\n' "${help_message:-${0##*/}: the variables set at its top are its options}"
  exit 0
fi
shift "$_hearken_words_taken"
