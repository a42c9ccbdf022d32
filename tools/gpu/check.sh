#!/usr/bin/env bash
# Build and run the tests that need a GPU, and end with a summary. `make gpu-check` calls this.
#
# Usage:   tools/gpu/check.sh [options]
# Example: GPU_LOGS=logs tools/gpu/with-pack.sh tools/gpu/check.sh --minutes 20
set -euo pipefail
source "$(dirname "$(readlink -f "$0")")/../../utils/common.sh"
source "$HEARKEN_ROOT/tools/gpu/stages.bash"

minutes=8      # The most that it takes. Each stage's limit grows with this.
rehearse=false # Use the emulator and tiny sizes, and need no GPU.
parse_args 0 "$@"
start_stages gpu-check
tests=(bats --formatter tap --timing --print-output-on-failure)

if $rehearse; then
  build_stage build 400 binaries emulator
  unit_tests=$build/emulator/plain/unit-tests
else
  build_stage build 200 binaries
  unit_tests=$build/unit-tests
  export HEARKEN_TEST_GPU=1
fi
# Only the card is judged: the doctor finds fault with a pack, which has neither FFmpeg nor OpenBLAS.
# shellcheck disable=SC2016 # For the inner shell.
stage self-check 60 bash -c '"$1/hearken" doctor; "$1/gpu-self-check" --timings' - "$HEARKEN_BIN"
stage encoders 40 "${tests[@]}" tests/gpu/encoders.bats
$rehearse || build_stage build-tests 60 unit-tests build/gpu/gpu-tests/hold-memory
stage ops 80 "$unit_tests" --gtest_filter='Backends/*'
stage speech 120 "${tests[@]}" tests/gpu/speech.bats
stage training 100 "${tests[@]}" tests/gpu/training.bats
if ! $rehearse; then
  stage sanitizer 80 "${tests[@]}" tests/gpu/card/sanitizer.bats
  build_stage build-others 60 card-modules
  stage builds 60 "${tests[@]}" tests/gpu/card/builds.bats
fi
finish_stages '^GPU |FAILED|^\[ +(PASSED|SKIPPED) +\]|^not ok|# skip|^# (WER|Loss)| ms in '
