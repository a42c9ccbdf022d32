#!/usr/bin/env bats
# The files that each release wrote stay as they were. The tests of each format open them.
load ../support/common

@test "every released fixture is unchanged" {
  cd "$ROOT/tests/fixtures"
  run -0 sha256sum --check --strict "$BATS_TEST_DIRNAME"/*/fixtures.sha256
  [[ $output == *'model-directory-v1/final.nnet: OK'* ]]
}

@test "every fixture is named by a test of the tools" {
  local fixture
  for fixture in "$ROOT"/tests/fixtures/*; do
    echo "${fixture##*/}"
    grep -rqwF "fixtures/${fixture##*/}" "$ROOT/tests/cli"
  done
}
