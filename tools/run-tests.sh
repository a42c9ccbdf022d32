#!/usr/bin/env bash
# Run GoogleTest programs and Bats files or folders of them, and end with the counts of all of them.
# With GNU parallel, TEST_JOBS Bats files run at once, by default two for each core, since tests
# often wait. The tests of one file always run in turn.
#
# Usage:   tools/run-tests.sh [--unit <program>]... [<bats-file-or-dir>...]
# Example: tools/run-tests.sh --unit build/release/unit-tests tests/cli tests/recipe
set -euo pipefail
if [[ ${1:---help} == @(--help|-h) ]]; then sed -n '2,/^set /s/^# \?//p' "$0" && exit 0; fi

reports=$(mktemp -d)
trap 'rm -rf "$reports"' EXIT
passed=0 failed=0 skipped=0

# tally STATUS PASSED FAILED SKIPPED. A runner that crashed has reported no failure of its own.
tally() {
  passed=$((passed + $2)) skipped=$((skipped + $4))
  failed=$((failed + ($1 != 0 && $3 == 0 ? 1 : $3)))
}

while [[ ${1:-} == --unit ]]; do
  status=0
  : >"$reports/unit.xml"
  "$2" --gtest_brief=1 --gtest_output="xml:$reports/unit.xml" || status=$?
  read -ra counts < <(awk '
    /<testcase / { outcome[++count] = /result="(skipped|suppressed)"/ ? "skipped" : "passed" }
    /<failure / { outcome[count] = "failed" }
    END {
      for (i in outcome) total[outcome[i]]++
      print total["passed"] + 0, total["failed"] + 0, total["skipped"] + 0
    }' "$reports/unit.xml")
  tally "$status" "${counts[@]}"
  shift 2
done

run_bats() {
  local jobs=${TEST_JOBS:-$((2 * $(nproc)))} options=(--formatter tap --timing --print-output-on-failure)
  local path file files=0 status=0 started=$SECONDS
  for path; do
    for file in "$path" "$path"/*.bats; do [[ ! -f $file ]] || files=$((files + 1)); done
  done
  # A parallel run shows nothing of a file until it ends, so a lone file does better without. moreutils
  # has another program named parallel.
  if ((files > 1 && jobs > 1)) && [[ $(parallel --version 2>/dev/null) == 'GNU parallel'* ]]; then
    options+=(--jobs "$jobs" --no-parallelize-within-files)
  fi
  bats "${options[@]}" "$@" | tee "$reports/bats.tap" || status=$?
  echo "Bats took $((SECONDS - started)) s"
  read -ra counts < <(awk '
    /^not ok / { failed++ }
    /^ok / { if (/ # skip/) skipped++; else passed++ }
    END { print passed + 0, failed + 0, skipped + 0 }' "$reports/bats.tap")
  tally "$status" "${counts[@]}"
}

if (($# > 0)); then run_bats "$@"; fi
echo "$passed passed, $failed failed, $skipped skipped"
((failed == 0 && passed > 0))
