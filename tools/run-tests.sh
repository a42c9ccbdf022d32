#!/usr/bin/env bash
# Run GoogleTest programs and folders of Bats files, and end with the counts of all of them.
#
# Usage:   tools/run-tests.sh [--unit <program>]... <bats-dir>...
# Example: tools/run-tests.sh --unit build/release/unit-tests tests/cli tests/recipe
set -euo pipefail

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

status=0
bats --formatter tap --print-output-on-failure "$@" | tee "$reports/bats.tap" || status=$?
read -ra counts < <(awk '
  /^not ok / { failed++ }
  /^ok / { if (/ # skip/) skipped++; else passed++ }
  END { print passed + 0, failed + 0, skipped + 0 }' "$reports/bats.tap")
tally "$status" "${counts[@]}"

echo "$passed passed, $failed failed, $skipped skipped"
((failed == 0 && passed > 0))
