#!/usr/bin/env bats
# Tables, pipes and output files, as seen through the copying tools.
# shellcheck disable=SC2154 # Bats sets stderr.
load ../support/common

# Prints a binary archive of that many 250x100 matrices, 100 kB each.
big_archive() {
  awk 'BEGIN { print "["; for (r = 0; r < 250; r++) { for (c = 0; c < 100; c++) printf "%d ", r + c; print "" } print "]" }' |
    copy-matrix - one.mat
  seq -f 'u%06g one.mat' "$1" | copy-matrix scp:- ark:- 2>/dev/null
}

@test "an archive far larger than memory streams through pipes" {
  (ulimit -v 100000 && copy-matrix --help >/dev/null) 2>/dev/null || skip "sanitizers need address space"
  stream() {
    set -o pipefail
    ulimit -v 100000
    big_archive 3000 | copy-matrix 'ark:cat |' 'ark:| wc -c'
  }
  run -0 --separate-stderr stream
  [[ $output == $((3000 * 100023)) ]]
}

@test "a command that fails after good data is an error, and nothing is published" {
  echo old >out.ark
  run -1 --separate-stderr copy-matrix 'ark:(echo "u [ 1 ]"; exit 3) | cat |' ark,scp:out.ark,out.scp
  assert_one_error "status 3" "exit 3"
  [[ $(<out.ark) == old && ! -e out.scp ]]
  [[ -z $(find . -name '*.tmp') ]]
}

@test "a failing tool ends its upstream commands in silence" {
  # This upstream ignores SIGPIPE, so it would report EPIPE; the sleep would hold stderr open.
  run -1 --separate-stderr timeout 60 copy-matrix \
    "ark:trap '' PIPE; sleep 1000 & yes 'u1 oops' | cat |" ark:out.ark
  assert_one_error u1 oops
  [[ ${#stderr_lines[@]} == 1 ]]
}

@test "a tool whose reader has gone ends in silence" {
  big_archive 30 >big.ark
  run -141 --separate-stderr bash -o pipefail -c 'copy-matrix ark:big.ark ark:- | head -c 1'
  [[ -z $stderr ]]
  run -1 --separate-stderr bash -c 'copy-matrix ark:big.ark ark:- | copy-vector ark:- ark:/dev/null'
  assert_one_error copy-vector "found a matrix"
  [[ ${#stderr_lines[@]} == 1 ]]
}

@test "commands get the default SIGPIPE and none of our files" {
  run -0 --separate-stderr copy-int-vector "ark:yes 'u 1' | head -n 1 |" ark,t:-
  [[ $output == "u 1 " && ${#stderr_lines[@]} == 1 ]]
  echo 'u find /proc/self/fd/ -lname "*in.scp" -o -lname "*/out/*" | wc -l |' >in.scp
  mkdir out
  copy-int-vector scp:in.scp ark,t:out/count
  [[ $(<out/count) == "u 0 " ]]
}

@test "a downstream command never finishes the work of a failed tool" {
  big_archive 5 >cut.ark
  echo 'cut [ 1' >>cut.ark
  run -1 --separate-stderr copy-matrix ark:cut.ark 'ark:| gzip -c >out.gz && touch finished'
  assert_one_error cut.ark "utterance cut"
  [[ ! -e finished ]]
  run ! gzip -t out.gz
}

@test "a tool that fails between entries fails the next one in a shell's pipeline" {
  big_archive 3 >cut.ark
  echo 'cut [ 1' >>cut.ark
  run -1 bash -c 'copy-matrix ark:cut.ark ark:- | copy-matrix ark:- ark:out.ark'
  [[ $output == *'utterance cut'* && $output == *'standard input'*'cut short'* && ! -e out.ark ]]
}

@test "a downstream command that fails or stops reading is an error" {
  big_archive 30 >big.ark
  run -1 --separate-stderr copy-matrix ark:big.ark 'ark:| cat >/dev/null; exit 4'
  assert_one_error "status 4"
  run -1 --separate-stderr copy-matrix ark:big.ark 'ark:| true'
  assert_one_error "before it had read"
}

@test "a full disk is an error" {
  run -1 --separate-stderr copy-matrix ark:- ark:/dev/full <<<'u [ 1 ]'
  assert_one_error /dev/full "No space"
  run -1 --separate-stderr copy-matrix ark:- ark,scp:out.ark,/dev/full <<<'u [ 1 ]'
  [[ ! -e out.ark ]]
}

@test "a killed tool leaves the old file as it was" {
  echo old >out.ark
  # shellcheck disable=SC2016 # The command's own shell expands it.
  run -137 copy-matrix 'ark:echo "u [ 1 ]"; kill -9 $PPID |' ark,f:out.ark
  [[ $(<out.ark) == old ]]
}

@test "devices, FIFOs and open descriptors are written in place" {
  echo 'u 1' >in.txt
  echo first >log
  copy-int-vector ark:in.txt ark,t:/dev/stdout >>log
  [[ $(<log) == $'first\nu 1 ' ]]
  mkfifo fifo
  copy-int-vector ark:in.txt ark,t:fifo 3>&- &
  [[ $(<fifo) == "u 1 " && -p fifo ]]
  wait $!
  copy-int-vector ark:<(cat in.txt) ark:/dev/null
  [[ -c /dev/null ]]
}

@test "an offset may lie beyond 2 GiB" {
  truncate -s 2G big.ark
  copy-matrix ark:- ark:- <<<'u [ 1 2 ]' >>big.ark
  run -0 --separate-stderr copy-matrix scp:- ark,t:- <<<'v big.ark:2147483650'
  [[ $output == $'v  [\n  1 2 ]' ]]
}

@test "the copying tools take single files, and change values on request" {
  [[ $(copy-matrix --scale=2 --apply-power=2 --binary=false - - <<<'[ 1 2 ]') == $' [\n  4 16 ]' ]]
  [[ $(copy-vector --change_dim=3 --scale=2 --binary=false - - <<<'[ 1 2 ]') == ' [ 2 4 0 ]' ]]
  [[ $(copy-int-vector - - <<<'[ 1 2 ]' | copy-int-vector --binary=false - -) == '[ 1 2 ]' ]]
  run -2 --separate-stderr copy-matrix feats.ark ark:-
  assert_one_error feats.ark ark:
}
