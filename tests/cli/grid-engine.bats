#!/usr/bin/env bats
# queue.pl, on a real Grid Engine.
# shellcheck disable=SC2016 # Single quotes hold the jobs' code.
load ../support/common
load ../support/runner-checks
load ../support/scheduler

setup_file() { start_grid_engine; }
teardown_file() { stop_node; }

setup() {
  require_scheduler
  enter_odd_directory
  RUNNER=$ROOT/utils/queue.pl
}

teardown() { [[ -n $SCHEDULER_LACKS ]] || qdel -u root || true; }

queue_is_empty() { local queue && queue=$(qstat) && [[ -z $queue ]]; }

is_running() { qstat | awk -v task="$1" '$5 == "r" && $NF == task { found = 1 } END { exit !found }'; }

@test "Grid Engine has no network but loopback" {
  [[ $(on_node ip -oneline link | awk '{ print $2 }') == lo: && $(on_node ss -Hltn) == *:6444* ]]
}

@test "Grid Engine gives an array the memory, slots and GPU asked for" {
  "$RUNNER" --mem 10M --num-threads 3 --gpu 1 --max-jobs-run 2 -l 'arch=*' -q all.q PART=4:5 log/PART \
    echo '$SGE_TASK_ID' '$NSLOTS' '$QUEUE' '>' out.PART ';' qstat -j '$JOB_ID'
  [[ $(cat out.*) == $'1 3 all.q\n2 3 all.q' ]]
  grep -q 'resource_list: *gpu=1,mem_free=10M,arch=\*$' log/4
  grep -q 'concurrency: *2$' log/4
  run -1 "$RUNNER" -q absent.q log/lost true
  [[ $output == *absent.q*'did not see job 1'* ]]
}

@test "a queue.conf in Kaldi's manner works" {
  mkdir conf
  printf '%s\n' 'command qsub -v PATH -cwd -S /bin/bash -j y -l arch=*64*' \
    'option mem=* -l mem_free=$0,virtual_free=$0' 'option max_jobs_run=* -tc $0' 'default gpu=0' \
    'option gpu=0' "option gpu=* -l gpu=\$0 -q '*.q'" >conf/queue.conf
  "$RUNNER" --mem 10M --gpu 1 -pe smp 2 log echo '$NSLOTS' '$QUEUE'
  grep -qx '2 all.q' log
}

@test "words stay text through Grid Engine" { check_words_stay_text; }

@test "a failed Grid Engine task shows its error" { check_failures_are_shown; }

@test "stopping the runner deletes its Grid Engine tasks" { check_stopping_cancels; }

@test "a deleted Grid Engine task fails" {
  start_runner "$RUNNER" JOB=1:2 log/JOB test JOB = 1 '||' "${LASTING_JOB[@]}"
  await test -e started.2
  await is_running 2
  qdel "$(qstat | awk 'END { print $1 }').2"
  runner_ends_with 1
  [[ $(<messages) == *'did not see job 2 to its end'* ]]
  await has_ended 2
}
