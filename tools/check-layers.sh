#!/usr/bin/env bash
# Check that each module includes only the modules below it, and that a library's headers stay in
# the folders that wrap it.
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
io base
hub io
table io matrix
datadir table
audio table
feat audio
augment audio
text table
lm text
lexicon text
scoring text
corpus audio datadir text
model feat
train augment corpus lexicon model scoring
graph lm lexicon
lattice graph datadir
search lattice
recognizer augment corpus hub model scoring search
align recognizer
report train recognizer
live recognizer
api align live
server live
commands align report server
bin commands"

# The start of a header's name, then the folders that may include it.
libraries="\
fst/ graph/
mpi train/parallel/mpi/
cuda matrix/cuda/
cublas matrix/cuda/
nccl matrix/cuda/
hwy/ feat/ matrix/cpu/
cblas matrix/cpu/
sndfile audio/
soxr audio/
libav audio/
unicode/ text/
alsa/ live/
boost/ server/transport/
curl/ hub/
openssl/ hub/
hearken/ api/"

shopt -s globstar nullglob
sources=(*/**/*.{h,cc,cu,cuh})
((${#sources[@]} > 0)) || die "${args[0]} has no sources"
LAYERS=$layers LIBRARIES=$libraries awk '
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
    count = split(ENVIRON["LIBRARIES"], lines, "\n")
    for (i = 1; i <= count; i++) homes[substr(lines[i], 1, index(lines[i], " ") - 1)] = lines[i]
  }
  function is_at_home(library,  folders, n) {
    for (n = split(homes[library], folders, " "); n > 1; n--) if (index(FILENAME, folders[n]) == 1) return 1
    return 0
  }
  FNR == 1 {
    module = substr(FILENAME, 1, index(FILENAME, "/") - 1)
    if (!(module in known)) complain(FILENAME ": add its module to tools/check-layers.sh")
  }
  module in known && match($0, /^[ \t]*#[ \t]*include[ \t]*["<]/) {
    path = substr($0, RLENGTH + 1)
    used = substr(path, 1, index(path, "/") - 1)
    where = FILENAME ":" FNR ": "
    for (library in homes) {
      if (index(path, library) != 1) continue
      if (!is_at_home(library)) complain(where "this folder may not include " library "*")
      next
    }
    if (path ~ /\.\.\// || (path ~ /^[^>]*"/ && !(used in known))) {
      complain(where "name a header by its path under src/")
    } else if (used in known && !((module, used) in allowed)) {
      complain(where module " may not include " used "/")
    }
  }
  END { exit status }' "${sources[@]}" </dev/null >&2
