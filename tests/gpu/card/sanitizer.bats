#!/usr/bin/env bats
# NVIDIA's compute-sanitizer on the self-check, which launches every kernel.
load ../../support/common

# sanitize TOOL OPTION...
sanitize() {
  command -v compute-sanitizer >/dev/null || skip_without compute-sanitizer
  run timeout --foreground 40 compute-sanitizer --tool "$@" --error-exitcode 1 --report-api-errors no gpu-self-check
  [[ $output != *'Device not supported'* ]] || skip_without 'a GPU that compute-sanitizer supports'
  ((status != 124)) || echo 'compute-sanitizer ran out of time'
  [[ $status == 0 && $output == *'every op agrees'*'SUMMARY: 0 '* ]]
}

@test "compute-sanitizer finds no bad access" { sanitize memcheck; }

@test "compute-sanitizer finds no race in our kernels" {
  # The early releases of CUDA 12 have only the first name for this option.
  local filter=--kernel-regex
  [[ $(compute-sanitizer --help 2>&1) != *'--kernel-name '* ]] || filter=--kernel-name
  sanitize racecheck "$filter" kns=hearken
}
