#!/usr/bin/env bats
# train-ctc-parallel as several jobs that average their weights.
load ../support/common
load ../support/toy-corpus
load ../support/net

# shards RANGE...: the toy network, and 1.scp, 2.scp and so on with these lines of the training set.
shards() {
  local range
  make_toy_net
  jobs=0 pids=()
  for range; do
    jobs=$((jobs + 1))
    sed -n "${range}p" train/feats.scp >$jobs.scp
  done
}

# start JOB ARGUMENT... runs a job in the background. The arguments follow the labels.
start() {
  train-ctc-parallel "${CPU[@]}" --num-jobs="$jobs" --job-id="$1" --num-sequence=2 "scp:$1.scp" \
    ark:labels.txt "${@:2}" 2>"$1.log" 3>&- &
  pids[$1]=$!
}

# ended JOB STATUS
ended() {
  local status=0
  wait "${pids[$1]}" || status=$?
  unset "pids[$1]"
  cat "$1.log"
  ((status == $2))
}

run_all() {
  local job
  for ((job = jobs; job > 0; job--)); do start $job "$@"; done
  for ((job = jobs; job > 0; job--)); do ended $job 0; done
}

teardown() { ((${#pids[@]} == 0)) || kill -9 "${pids[@]}" 2>/dev/null || true; }

# alone RANGE MODEL-IN MODEL-OUT
alone() { train <(sed -n "$1p" train/feats.scp) "$2" "$3" --num-sequence=2; }

@test "uneven jobs average in rounds, no data is wasted, and nothing is left behind" {
  shards 1,6 7,20 21,22 99
  mkdir exp
  run_all --utts-per-avg=4 first.nnet exp/out.nnet
  alone 1,4 first.nnet a.nnet
  alone 7,10 first.nnet b.nnet
  alone 21,22 first.nnet c.nnet
  net-average a.nnet b.nnet c.nnet round1.nnet
  alone 5,6 round1.nnet a.nnet
  alone 11,14 round1.nnet b.nnet
  net-average a.nnet b.nnet round2.nnet
  alone 15,20 round2.nnet expected.nnet
  cmp expected.nnet exp/out.nnet
  [[ $(ls -A exp) == out.nnet ]]
  grep -q 'warning: this job had no usable utterance' 4.log
}

@test "validation jobs pool their accuracy in job 1's log" {
  shards 1,3 4,22
  run_all --cross-validate first.nnet
  run -0 train-ctc --cross-validate "${CPU[@]}" scp:train/feats.scp ark:labels.txt first.nnet
  [[ $(grep TOTAL 1.log 2.log) == "1.log:TOTAL ${lines[-1]}" ]]
  run -0 train-ctc --cross-validate "${CPU[@]}" scp:1.scp ark:labels.txt first.nnet
  [[ $(tail -1 1.log) == "${lines[-1]}" ]]
  [[ $(echo first.nnet*) == first.nnet ]]
}

@test "a job's error stops the others with its cause, and its files do not mislead the rerun" {
  shards 1,8 9,16 17,22
  run_all --utts-per-avg=2 first.nnet expected.nnet
  cp labels.txt good.txt
  sed -i 's/^train14 .*/train14 9/' labels.txt
  for job in 1 2 3; do start $job --utts-per-avg=2 --job-timeout=1000 first.nnet out.nnet; done
  for job in 1 2 3; do
    ended $job 1
    stderr=$(<$job.log) assert_one_error 'utterance train14' 'label 9'
  done
  grep -q 'job 2 failed' 3.log
  [[ ! -e out.nnet && -e out.nnet.tr.jobs/job2 ]]
  mv good.txt labels.txt
  run_all --utts-per-avg=2 first.nnet out.nnet
  cmp expected.nnet out.nnet
  [[ ! -e out.nnet.tr.jobs ]]
}

@test "a killed job makes the other fail, but a slow one is only named" {
  shards 1,8 9,16
  run_all first.nnet expected.nnet
  for victim in none 2 1; do
    # A job whose list is a pipe stalls until something is written to it.
    slow=${victim/none/2}
    mv "$slow.scp" list
    mkfifo "$slow.scp"
    for job in 1 2; do start $job --job-timeout=5 first.nnet out.nnet; done
    exec {pipe}>"$slow.scp"
    if [[ $victim == none ]]; then
      until grep -q 'warning: waiting .* for job 2, which is alive' 1.log; do
        kill -0 "${pids[1]}"
        sleep 0.05
      done
      cat list >&"$pipe"
      exec {pipe}>&-
      ended 1 0
      ended 2 0
      cmp expected.nnet out.nnet
      rm out.nnet
    else
      kill -9 "${pids[victim]}"
      exec {pipe}>&-
      ended "$victim" 137
      ended $((3 - victim)) 1
      stderr=$(<$((3 - victim)).log) assert_one_error "job $victim has given no sign of life"
      [[ ! -e out.nnet ]]
    fi
    mv list "$slow.scp"
  done
  # Job 2's weights for the last run are still there.
  run_all --learn-rate=0 first.nnet out.nnet
  cmp first.nnet out.nnet
}

@test "a job that never starts makes the others fail, whatever files an earlier run left" {
  shards 1,8 9,16
  for job in 1 2 1; do
    start $job --job-start-timeout=0.2 first.nnet out.nnet
    ended $job 1
    stderr=$(<$job.log) assert_one_error "job $((3 - job)) did not answer" --job-start-timeout
  done
}

@test "jobs fail together if none has data, or if their models differ" {
  shards 99 99
  for job in 1 2; do start $job first.nnet out.nnet; done
  for job in 1 2; do ended $job 1; done
  cp train/feats.scp 2.scp
  model-topo --input-feat-dim=3 --lstm-layer-num=1 --lstm-cell-dim=2 --target-num=4 | net-initialize - other.nnet
  start 1 first.nnet out.nnet
  start 2 other.nnet out.nnet
  for job in 1 2; do
    ended $job 1
    stderr=$(<$job.log) assert_one_error 'job 2: its model has 128 parameters'
  done
  [[ ! -e out.nnet ]]
}
