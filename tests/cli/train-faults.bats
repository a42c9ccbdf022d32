#!/usr/bin/env bats
# net-train when it is killed, runs out of room, diverges or is started twice.
# shellcheck disable=SC2154 # Bats sets stderr, and with_fault sets ended.
load ../support/common
load ../support/faults
load ../support/toy-corpus

setup_file() { build_fault_shim; }

setup() {
  cd "$BATS_TEST_TMPDIR" || return
  make_toy_corpus
  TRAIN=(net-train --config=toy.conf --checkpoint-interval=0 "${TOY[@]}")
}

teardown() { [[ -z ${pid:-} ]] || kill -9 "$pid" 2>/dev/null || true; }

# Everything but the times is the same, and nothing else is there.
same_run() {
  diff -r -x epochs.tsv "$1" "$2"
  assert_same <(cut -f 1-5 "$1/epochs.tsv") <(cut -f 1-5 "$2/epochs.tsv")
}

# kill_repeatedly COUNT MOST-CALLS COMMAND...: each kill comes after a random number of the calls
# that change files. A kill between two such calls leaves what a kill in the second does.
kill_repeatedly() {
  local count state=1
  for ((count = 0; count < $1; count++)); do
    state=$(((state * 75 + 74) % 65537))
    with_fault kill $((1 + state % $2)) "${@:3}"
    ((ended == 137))
    cat fault.log >>kills.log
    [[ ! -e broken/final.nnet ]]
    [[ ! -e broken/best.nnet ]] || net-copy broken/best.nnet /dev/null 2>/dev/null
  done
}

@test "50 kills at random points, each followed by a resume, change no byte" {
  "${TRAIN[@]}" --epochs=30 whole
  kill_repeatedly 25 80 "${TRAIN[@]}" --epochs=30 broken
  FAULT_LIKE_NFS=1 kill_repeatedly 25 80 "${TRAIN[@]}" --epochs=30 broken
  "${TRAIN[@]}" --epochs=30 broken
  same_run whole broken
  # The kills fell in every kind of call, and all through the run.
  for call in write fsync link rename; do grep -q "^fault in $call" kills.log; done
  [[ $(awk '/resuming at/ { print int(($5 - 1) / 5) }' kills.log | uniq | xargs) == '0 1 2 3 4'* ]]
}

@test "a kill or a full disk at any step of a short run is mended by the same command" {
  local fault call short=("${TRAIN[@]}" --epochs=1 --batch-size=11)
  "${short[@]}" whole
  for fault in kill full; do
    for ((call = 1; ; call++)); do
      rm -rf broken
      with_fault "$fault" "$call" "${short[@]}" broken || break
      # Only the last sync of the directory may fail unremarked.
      if [[ $fault == full && ! -e broken/final.nnet ]]; then
        stderr=$(<fault.log) assert_one_error broken/ 'No space'
      fi
      [[ ! -e broken/final.nnet ]] || cmp {whole,broken}/final.nnet
      "${short[@]}" broken 2>/dev/null
      same_run whole broken
    done
    ((call > 20))
  done
}

@test "a diverging run rolls back and says so; kills change nothing" {
  run -1 --separate-stderr "${TRAIN[@]}" "${WILD[@]}" --max-rollbacks=0 unguarded
  assert_one_error diverged
  run -0 "${TRAIN[@]}" "${WILD[@]}" whole
  [[ $output == *'warning: training diverged at epoch '*'; rolling back to epoch '*' to 50'$'\n'* ]]
  [[ $(awk 'NR > 2 { print $1 }' whole/epochs.tsv | xargs) == "$(seq -s ' ' 20)" ]]
  kill_repeatedly 12 200 "${TRAIN[@]}" "${WILD[@]}" broken
  grep -q 'rolling back' kills.log
  "${TRAIN[@]}" "${WILD[@]}" broken
  same_run whole broken
}

@test "a run that overflows at every rate gives up with one error" {
  run -1 --separate-stderr "${TRAIN[@]}" --learn-rate=1e30 --max-rollbacks=3 exp
  assert_one_error diverged '3 rollbacks' --learn-rate
  [[ $(grep -c 'rolling back' <<<"$stderr") == 3 && ! -e exp/final.nnet ]]
}

@test "a version 2 checkpoint resumes, and rolls back to the state that it holds" {
  local stored=$ROOT/tests/fixtures/net-train-v2
  mkdir exp
  cp "$stored/checkpoint" exp
  run -0 "${TRAIN[@]}" "${WILD[@]}" exp
  [[ $output == *'resuming at epoch 6, batch 3'*'rolling back to epoch 5, batch 3'* ]]
}

# Starts a run in ./exp, which stands still after an early epoch.
pause_run() {
  env "${FAULTY[@]}" FAULT=pause FAULT_AT=10 "${TRAIN[@]}" --checkpoint-interval=1e9 exp 2>log 3>&- &
  pid=$!
  await_pause "$pid"
}

# damage_midway SET: the run fails with a checkpoint, and goes on from there once it is mended.
damage_midway() {
  local status=0
  # A small archive stays in a buffer, so one utterance gets a file of its own.
  local key
  key=$(tail -n 1 "$1/feats.scp" | cut -d' ' -f1)
  copy-feats scp:<(tail -n 1 "$1/feats.scp") scp:<(echo "$key last.mat")
  sed -i '$s/ .*/ last.mat/' "$1/feats.scp"
  "${TRAIN[@]}" whole
  cp last.mat kept.mat
  pause_run
  truncate --size=-8 last.mat
  kill -CONT "$pid"
  wait "$pid" || status=$?
  [[ $status == 1 && -s exp/checkpoint ]]
  stderr=$(<log) assert_one_error last.mat
  cp kept.mat last.mat
  "${TRAIN[@]}" exp 2>log
  grep -q 'resuming at' log
  cmp {whole,exp}/final.nnet
}

@test "a damaged archive is refused before training" {
  truncate --size=-8 valid/feats.ark
  run -1 --separate-stderr "${TRAIN[@]}" exp
  assert_one_error valid/feats.ark
  [[ $stderr != *epoch* ]]
}

@test "features that are damaged during training leave a checkpoint" {
  damage_midway train
}

@test "a second run in a directory refuses, but not once the first has been killed" {
  pause_run
  run -1 --separate-stderr "${TRAIN[@]}" exp
  assert_one_error 'exp is in use' "process $pid"
  kill -9 "$pid"
  wait "$pid" || true
  "${TRAIN[@]}" exp
}

@test "SIGTERM leaves a checkpoint, however often it comes" {
  local status=0
  pause_run
  kill -TERM "$pid"
  kill -CONT "$pid"
  while kill -TERM "$pid" 2>/dev/null && ! grep -q error: log; do :; done
  wait "$pid" || status=$?
  [[ $status == 1 && -s exp/checkpoint && ! -e exp/final.nnet ]]
  stderr=$(<log) assert_one_error 'the same command resumes'
}

@test "an error in validation leaves a checkpoint too" {
  damage_midway valid
}

@test "a finished model outlasts a new run, wherever that one fails" {
  local fault call
  "${TRAIN[@]}" --epochs=1 first
  rm first/checkpoint
  for fault in kill full; do
    for ((call = 1; ; call++)); do
      rm -rf exp && cp -r first exp
      with_fault "$fault" "$call" "${TRAIN[@]}" --epochs=1 --batch-size=11 --seed=9 exp || break
      cmp -s {first,exp}/final.nnet || cmp {first,exp/previous}/final.nnet
    done
  done
  for name in final.nnet input.conf label.counts; do cmp {first,exp/previous}/"$name"; done
}

@test "an empty epochs.tsv does not keep a run from resuming" {
  "${TRAIN[@]}" --epochs=8 whole
  with_fault kill 60 "${TRAIN[@]}" --epochs=8 exp
  [[ -s exp/epochs.tsv && ! -e exp/final.nnet ]]
  : >exp/epochs.tsv
  run -0 "${TRAIN[@]}" --epochs=8 exp
  [[ $output == *'resuming at'* ]]
  cmp {whole,exp}/final.nnet
  # The record has its heading again, and goes on to the last epoch.
  assert_same <(sed -n '1,2p; $p' whole/epochs.tsv | cut -f 1-5) <(sed -n '1,2p; $p' exp/epochs.tsv | cut -f 1-5)
}

@test "training in 16 bits resumes to the same bytes, which are not those of fp32" {
  grep -qw avx2 /proc/cpuinfo || skip "int16 needs AVX2"
  "${TRAIN[@]}" --epochs=8 fp32
  "${TRAIN[@]}" --epochs=8 --precision=int16 whole
  kill_repeatedly 3 60 "${TRAIN[@]}" --epochs=8 --precision=int16 broken
  "${TRAIN[@]}" --epochs=8 --precision=int16 broken
  same_run whole broken
  run ! cmp -s {fp32,whole}/final.nnet
}
