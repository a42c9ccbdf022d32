#!/usr/bin/env bash
# Run the program that `make fuzzer` builds on each target, or on those named. Inputs that crash
# it are left in the work directory; give one as the argument of `fuzzer --target=NAME` to see why.
#
# Usage:   tools/fuzz.sh [options] <fuzzer> [<target>...]
# Example: tools/fuzz.sh --cpu-seconds 60 build/release/fuzz/fuzzer arpa wav
set -euo pipefail
source "$(dirname "$(readlink -f "$0")")/../utils/common.sh"

cpu_seconds=300                   # CPU time for each target. Later runs go on from its inputs.
runs=''                           # In place of --cpu-seconds, try this many inputs, the same ones each time.
nj=$(core_count)                  # Targets to run at once.
work_dir=$HEARKEN_ROOT/build/fuzz # Gets each target's inputs and log.
parse_args 1+ "$@"
require_integer 1 cpu_seconds nj ${runs:+runs}
fuzzer=$(absolute_path "${args[0]}") targets=("${args[@]:1}")
work_dir=$(absolute_path "$work_dir")
((${#targets[@]} > 0)) || targets=(tables models pretrained graphs arpa lexicons lattices npy manifests wav)
cd "$HEARKEN_ROOT"
# With a larger quarantine, much of the time goes in page faults.
export ASAN_OPTIONS=quarantine_size_mb=16 UBSAN_OPTIONS=print_stacktrace=1

fuzz_one() {
  local dir=$work_dir/$1${runs:+-short} status=0 limit=(--cpu-seconds="$cpu_seconds")
  if [[ -n $runs ]]; then
    rm -rf -- "$dir"
    # Compared values include addresses, which differ from run to run.
    limit=(-runs="$runs" -seed=1 -use_cmp=0)
  fi
  mkdir -p -- "$dir/inputs"
  # No input is longer than 4 KiB, so an allocation of 32 MiB has believed a header.
  "$fuzzer" --target="$1" --write-seeds="$dir/inputs" "${limit[@]}" -max_len=4096 -reload=0 \
    -malloc_limit_mb=32 -purge_allocator_interval=-1 -report_slow_units=600 -print_final_stats=1 \
    -artifact_prefix="$dir/" "$dir/inputs" &>"$dir/log" || status=$?
  if ((status != 0)); then
    tail -n 80 "$dir/log" >&2
    say "$1: FAILED; see $dir/log"
    return 1
  fi
  awk -v name="$1" '$3 == "cov:" { edges = $4 } /^stat::number_of_executed_units/ { runs = $2 }
    END { print name ": " runs " inputs, " edges " edges, no findings" }' "$dir/log"
}

# Each worker takes every nj-th target.
workers=() failed=false
for ((worker = 0; worker < nj; worker++)); do
  (
    status=0
    for ((i = worker; i < ${#targets[@]}; i += nj)); do fuzz_one "${targets[i]}" || status=1; done
    exit "$status"
  ) &
  workers+=($!)
done
for worker in "${workers[@]}"; do wait "$worker" || failed=true; done
if $failed; then die "some targets failed"; fi
