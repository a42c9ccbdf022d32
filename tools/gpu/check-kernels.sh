#!/usr/bin/env bash
# Read what ptxas says of each kernel on three generations of card, and fail if one spills, or
# takes so many registers that a multiprocessor holds too few of its blocks. `make lint` calls this.
#
# Usage:   tools/gpu/check-kernels.sh <nvcc> <flag>...
# Example: tools/gpu/check-kernels.sh nvcc -std=c++17 -O2 -Isrc
set -euo pipefail
source "$(dirname "$(readlink -f "$0")")/../../utils/common.sh"
case ${1:---help} in --help | -h) show_help && exit 0 ;; esac

for capability in 75 80 90; do
  for source in "${KERNEL_FOLDER:-$HEARKEN_ROOT/src/matrix/cuda}"/*.cu; do
    "$@" -arch="sm_$capability" -cubin -Xptxas -v "$source" -o /dev/null 2>&1
  done
done | c++filt | awk '
  function fail(reason) { print "ptxas: " kernel " on " card ": " reason; failed = 1 }
  /error|warning/ { print; failed = 1 }
  /Compiling entry function/ {
    match($0, /[A-Za-z]*Kernel(<[0-9]+>)?/)
    kernel = substr($0, RSTART, RLENGTH)
    card = $NF
    count++
  }
  # An array that is indexed at run time lies in the stack frame, which is as slow as a spill.
  /bytes stack frame/ && $1 + $5 + $9 > 0 { fail($1 " bytes of stack, and " $5 " spilled") }
  match($0, /Used [0-9]+ registers/) {
    registers = substr($0, RSTART + 5) + 0
    # A multiprocessor has 65536, and gives them to a block of 256 threads in eights.
    blocks = int(65536 / (256 * 8 * int((registers + 7) / 8)))
    least = kernel ~ /^(Gradient)?StepKernel/ ? 2 : 4
    if (blocks < least) fail(registers " registers leave room for " blocks " blocks, and not " least)
  }
  END {
    if (!failed && count > 0) print "ptxas: " count / 3 " kernels keep their occupancy, with no spills"
    exit failed || count == 0
  }'
