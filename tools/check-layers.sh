#!/usr/bin/env bash
# Check that each module includes only the modules below it.
#
# Usage:   tools/check-layers.sh <source-dir>
# Example: tools/check-layers.sh src
set -euo pipefail
source "$(dirname "$(readlink -f "$0")")/../utils/common.sh"

parse_args 1 "$@"
cd "${args[0]}"

# A module, then those that it uses; it may also use all that they do. Nothing includes bin.
layers="\
base
matrix base
io matrix
feat io
text io
net io
corpus feat text
train net feat text
graph text
decoder graph
recognizer corpus net decoder
align recognizer
report train recognizer
api recognizer
front io
workflow report
bin align workflow front"

shopt -s globstar nullglob
sources=(*/**/*.{h,cc,cu,cuh})
LAYERS=$layers awk '
  function complain(message) { print message; status = 1 }
  BEGIN {
    count = split(ENVIRON["LAYERS"], lines, "\n")
    for (i = 1; i <= count; i++) {
      fields = split(lines[i], names, " ")
      known[names[1]]
      if (names[1] != "bin") allowed[names[1], names[1]]
      for (j = 2; j <= fields; j++) {
        for (below in known) if ((names[j], below) in allowed) allowed[names[1], below]
      }
    }
  }
  FNR == 1 {
    module = substr(FILENAME, 1, index(FILENAME, "/") - 1)
    if (!(module in known)) complain(FILENAME ": add its module to tools/check-layers.sh")
  }
  module in known && match($0, /^[ \t]*#[ \t]*include[ \t]*["<]/) {
    path = substr($0, RLENGTH + 1)
    used = substr(path, 1, index(path, "/") - 1)
    if (used == ".." || (used in known && !((module, used) in allowed))) {
      complain(FILENAME ":" FNR ": " module " may not include " used "/")
    }
  }
  END { exit status }' "${sources[@]}" </dev/null >&2
