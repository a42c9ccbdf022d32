#!/usr/bin/env bats
# The project's own checks fail when they should: caches, stages and comparisons.
# shellcheck disable=SC2016 # Single quotes hold other shells' code.
load ../support/common

# A source with a header of its own and a system header, which passes.
make_tidy_project() {
  command -v clang-tidy >/dev/null || skip_without clang-tidy
  export XDG_CACHE_HOME=$PWD/cache
  mkdir -p 'my project'/{src,system,earlier} && cd 'my project' || return
  printf '%s\n' 'Checks: -*,modernize-use-nullptr' "WarningsAsErrors: '*'" 'HeaderFilterRegex: src/' >.clang-tidy
  echo 'typedef long Handle;' >system/handle.h
  echo 'inline int* Null() { return 0; }  // NOLINT' >src/a.h
  printf '%s\n' '#include <handle.h>' '#include "a.h"' 'Handle handle = 0;' '#ifdef BAD' 'int* bad = 0;' \
    '#endif' >src/a.cc
}

tidy() { "$ROOT/tools/tidy.sh" -isystem earlier -isystem system "$@" <<<src/a.cc; }

# fails_after CODE [FLAG...]: in a copy of the project that is changed so, and not only once.
fails_after() {
  rm -rf ../copy && cp -R . ../copy && cd ../copy || return
  run -0 tidy
  [[ $output == *'1 of 1 sources are unchanged'* ]]
  bash -c "$1"
  for _ in 1 2; do
    run -1 tidy "${@:2}"
    [[ $output == *' error: '* ]]
  done
  cd '../my project' || return
}

@test "clang-tidy's pass is reused in another checkout, until anything that it read changes" {
  make_tidy_project
  run -0 tidy
  [[ $output == *'0 of 1 sources are unchanged'* ]]
  fails_after 'echo "int* more = 0;" >>src/a.cc'
  fails_after 'sed -i s/NOLINT// src/a.h'
  fails_after 'rm src/a.h'
  fails_after 'echo "typedef int* Handle;" >system/handle.h'
  fails_after 'echo "typedef int* Handle;" >earlier/handle.h'
  fails_after 'sed -i "s/nullptr/&,*-non-const-global-variables/" .clang-tidy'
  fails_after true -DBAD
}

@test "a header that only a folder's own clang-tidy flags reach is watched too" {
  make_tidy_project
  printf '%s\n' 'InheritParentConfig: true' 'ExtraArgs: [-Iextra]' >src/.clang-tidy
  mkdir extra && cp system/handle.h extra
  run -0 tidy
  fails_after 'echo "typedef int* Handle;" >extra/handle.h'
}

# stages CODE
stages() { bash -c 'set -euo pipefail; source "$0"; '"$1" "$ROOT/.ci/stages.sh"; }

@test "stages print their times, and a failure in any of them fails the run" {
  run -0 stages 'start_stage a echo behind; stage b echo ahead; finish_stage a'
  [[ $output == *ahead*behind* && $(grep -cE '^(a|b|total) +[0-9]+:[0-9]{2}$' <<<"$output") == 3 ]]
  run -1 stages 'two() { false; touch on; }; start_stage a two; stage b true; finish_stage a; touch on'
  [[ $output == *$'\na '*FAILED* && ! -e on ]]
  run -1 stages 'two() { false; touch on; }; stage b two; touch on'
  [[ $output == *$'\nb '*FAILED* && ! -e on ]]
}

@test "a failed stage stops those in the background" {
  mkfifo started
  run -1 stages 'start_stage a flock held sh -c "echo >started; exec sleep 1000"; read -r <started; stage b false'
  flock --timeout 60 held true
}

@test "two commands that print nothing are neither the same nor different" {
  assert_same <(echo a) - <<<a
  assert_different <(echo a) <(echo b)
  run -1 assert_same <(echo a) <(echo b)
  run -1 assert_different <(echo a) <(echo a)
  run -1 assert_same <(false) <(false)
  run -1 assert_different <(echo a) <(false)
  [[ $output == *empty* ]]
}
