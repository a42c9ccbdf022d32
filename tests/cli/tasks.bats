#!/usr/bin/env bats
# The scripts behind make's targets, against mocks.
# shellcheck disable=SC2016 # Single quotes hold the mocks' code.
load ../support/common
load ../support/mocks

# Runs a command with only the mocks and a few basic programs on the PATH.
isolated() {
  mkdir -p basic
  local program
  for program in bash dirname readlink grep rm mkdir touch awk; do
    ln -sf "$(command -v "$program")" basic/
  done
  PATH=$PWD/bin:$PWD/basic "$@"
}

# A system whose compiler lacks two headers until apt-get installs them.
mock_system() {
  mock id "echo $1"
  mock mock-c++ '[[ -e installed ]] || ! grep -qE "soxr.h|zlib.h"'
  mock apt-get 'echo "$*" >>apt.log; [[ $* != *install* ]] || touch installed'
  export CXX=mock-c++
}

@test "without --install, missing packages are only named" {
  mock_system 0
  run -1 --separate-stderr isolated "$ROOT/tools/dependencies.sh" build
  assert_one_error 'missing packages: libsoxr-dev zlib1g-dev'
  [[ ! -e apt.log ]]
}

@test "root installs just the missing packages, says which, and does so once" {
  mock_system 0
  run -0 isolated "$ROOT/tools/dependencies.sh" --install build
  [[ $output == *'installing missing packages: libsoxr-dev zlib1g-dev' ]]
  [[ $(<apt.log) == *update*install*'recommends libsoxr-dev zlib1g-dev' ]]
  rm apt.log
  run -0 isolated "$ROOT/tools/dependencies.sh" --install build
  [[ -z $output && ! -e apt.log ]]
}

@test "another user gets the command to run" {
  mock_system 1000
  run -1 isolated "$ROOT/tools/dependencies.sh" --install build recipes
  [[ $output == *'sudo apt-get install libsoxr-dev zlib1g-dev curl' && ! -e apt.log ]]
}

@test "another system gets the list, and passes once it has the headers" {
  mock_system 0
  rm bin/apt-get
  run -1 isolated "$ROOT/tools/dependencies.sh" --install build
  [[ $output == *"your system's equivalents"*'libsoxr-dev zlib1g-dev' ]]
  touch installed
  isolated "$ROOT/tools/dependencies.sh" --install build
}

@test "an installation that fails, or does not help, is an error" {
  mock_system 0
  mock apt-get '[[ $* != *install* ]]'
  run -1 --separate-stderr isolated "$ROOT/tools/dependencies.sh" --install build
  assert_one_error 'could not install libsoxr-dev'
  mock apt-get true
  run -1 --separate-stderr isolated "$ROOT/tools/dependencies.sh" --install build
  assert_one_error 'still cannot find' CPPFLAGS
}

@test "peers are installed once, unless a variable points at one" {
  unset HEARKEN_KALDI HEARKEN_NGRAM HEARKEN_CLIENTS
  export XDG_CACHE_HOME=$PWD/cache HEARKEN_TORCH=$PWD
  mock python true
  run -1 --separate-stderr isolated "$ROOT/tools/peers.sh" true
  assert_one_error micromamba HEARKEN_KALDI
  mock micromamba 'echo "$*" >>mamba.log; mkdir -p "$5/bin"'
  isolated "$ROOT/tools/peers.sh" bash -c :
  run -0 isolated "$ROOT/tools/peers.sh" bash -c 'echo "$HEARKEN_KALDI $HEARKEN_TORCH"'
  [[ $output == "$PWD/cache/hearken/kaldi $PWD" && $(wc -l <mamba.log) == 3 ]]
  HEARKEN_KALDI=$PWD run -1 --separate-stderr isolated "$ROOT/tools/peers.sh" true
  assert_one_error HEARKEN_KALDI bin/copy-feats
}

@test "the test summary adds up both runners, and counts a crash as a failure" {
  mock bats 'printf "1..3\nok 1 a\nok 2 b # skip needs data\nok 3 c\n"'
  mock unit 'printf "%s\n" "<testcase result=\"completed\" />" "<testcase result=\"skipped\">" \
    "<testcase result=\"completed\">" "<failure message=\"\">" "<failure message=\"\">" >"${2#*xml:}"
    exit 1'
  run -1 "$ROOT/tools/run-tests.sh" --unit unit tests
  [[ ${lines[-1]} == '3 passed, 1 failed, 2 skipped' ]]
  mock unit 'exit 139'
  run -1 "$ROOT/tools/run-tests.sh" --unit unit tests
  [[ ${lines[-1]} == '2 passed, 1 failed, 1 skipped' ]]
  run -1 "$ROOT/tools/run-tests.sh" --unit unit
  [[ ${lines[-1]} == '0 passed, 1 failed, 0 skipped' ]]
  run -0 "$ROOT/tools/run-tests.sh" tests
  [[ ${lines[-1]} == '2 passed, 0 failed, 1 skipped' ]]
}

@test "the layering check allows includes downwards only" {
  mkdir -p src/{search,matrix/cpu,bin/net}
  printf '#include "%s/a.h"\n' base text graph search >src/search/a.cc
  printf '#include "%s/a.h"\n' train search >src/bin/net/a.cc
  "$ROOT/tools/check-layers.sh" src
  echo '#include "model/a.h"' >>src/search/a.cc
  echo '#include "io/a.h"' >src/matrix/cpu/a.h
  run -1 "$ROOT/tools/check-layers.sh" src
  [[ ${#lines[@]} == 2 && $output == *'search/a.cc:5: search may not include model/'* ]]
  [[ $output == *'matrix/cpu/a.h:1: matrix may not include io/'* ]]
  printf '#include %s\n' '"text/../model/a.h"' '"a.h"' '<fst/fst.h>' '<vector>' >src/search/a.cc
  rm src/matrix/cpu/a.h
  run -1 "$ROOT/tools/check-layers.sh" src
  [[ ${#lines[@]} == 3 && $output == *'a.cc:1: name'*'a.cc:2: name'*'a.cc:3: '*fst/* ]]
}
