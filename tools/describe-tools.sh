#!/usr/bin/env bash
# Print the tool reference or the man page, made from what the tools say to --help.
#
# Usage:   tools/describe-tools.sh <markdown or man> <hearken>
# Example: tools/describe-tools.sh markdown build/bin/hearken >docs/tools.md
set -euo pipefail
source "$(dirname "$(readlink -f "$0")")/../utils/common.sh"
parse_args 2 "$@"
format=${args[0]} hearken=${args[1]}
[[ $format =~ ^(markdown|man)$ ]] || die_of_usage "'$format' is no format; choose markdown or man"

# Each help follows a line of "@", the tool's word and its heading in `hearken help`.
gather() {
  local line heading word
  "$hearken" help | sed -n '/^Commands$/,$p' | while IFS= read -r line; do
    case $line in
      ' '*)
        read -r word _ <<<"$line"
        echo "@ $word $heading"
        "$hearken" help "$word" </dev/null
        ;;
      ?*) heading=$line ;;
    esac
  done
}

version=$("$hearken" --version)
helps=$(gather)
here=$HEARKEN_ROOT/tools/describe-tools
awk -v version="${version%+*}" -f "$here/read-helps.awk" -f "$here/$format.awk" <<<"$helps"
