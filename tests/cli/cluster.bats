#!/usr/bin/env bats
# The runners for Slurm and Grid Engine, against stand-ins for sbatch and qsub.
# shellcheck disable=SC2016,SC2154 # Single quotes hold the mocks' code; Bats sets stderr.
load ../support/common
load ../support/mocks

setup() {
  mkdir "$BATS_TEST_TMPDIR/it's my recipe"
  cd "$BATS_TEST_TMPDIR/it's my recipe" || return
  export RECIPE=$PWD
  # Each notes its arguments, and runs the tasks from another directory with a bare environment.
  local tasks='echo "$*" >"$RECIPE/submitted"
    [[ $* =~ (--array=|-t )1-([0-9]+) ]] || exit 9
    script=$PWD/${!#} status=0
    for ((task = 1; task <= BASH_REMATCH[2]; task++)); do
      env -i -C / "$variable=$task" PATH=/usr/bin:/bin "$script" >$task.log 2>&1 || status=$?
    done
    exit $status'
  mock sbatch "variable=SLURM_ARRAY_TASK_ID; $tasks"
  mock qsub "variable=SGE_TASK_ID; $tasks"
}

@test "each runner gives its jobs their numbers, words, directory, tools and path.sh" {
  echo 'export FROM_PATH_SH=yes' >path.sh
  for runner in slurm.pl queue.pl; do
    "$ROOT/utils/$runner" JOB=0:2 'my log/JOB.log' \
      echo "it's  \$(JOB)" '$FROM_PATH_SH' '|' copy-text '>' $runner.JOB
    [[ $(cat $runner.*) == "$(printf "it's  \$(%d) yes\n" 0 1 2)" ]]
    [[ $(tail -n 1 'my log/2.log') == '# Ended with status 0 '* && -z $(ls 'my log/q') ]]
    HEARKEN_FRAME_SHIFT=0.03 "$ROOT/utils/$runner" one.log printenv HEARKEN_FRAME_SHIFT
    grep -qx 0.03 one.log
  done
}

@test "a step runs its jobs through --cmd" {
  mkdir data
  touch fbank.conf
  sox -n -r 16000 -b 16 tone.wav synth 0.1 sine 440
  printf 'u%d tone.wav\n' {1..9} >data/wav.scp
  printf 'u%d s\n' {1..9} >data/utt2spk
  "$ROOT/steps/make_fbank.sh" --cmd 'slurm.pl --mem 1G' --nj 2 --fbank-config fbank.conf data log fbank
  [[ $(<submitted) == *--mem=1G*--array=1-2* && $(feat-to-len scp:data/feats.scp) == 72 ]]
}

@test "requests become the scheduler's own options" {
  local requests=(--mem 4G --num_threads 3 --gpu 1 --max-jobs-run 2)
  "$ROOT/utils/slurm.pl" "${requests[@]}" --time 1:00:00 -p short --qos=low N=1:3 N.log true
  [[ $(<submitted) == '--ntasks=1 --gres=gpu:1 --mem=4G --cpus-per-task=3 --qos=low --time=1:00:00 -p short --wait '*' --array=1-3%2 '* ]]
  "$ROOT/utils/queue.pl" "${requests[@]}" -l 'arch=*' -V N=1:3 N.log true
  [[ $(<submitted) == '-S /bin/bash -l gpu=1 -l mem_free=4G -pe smp 3 -l arch=* -V -sync y '*' -t 1-3 -tc 2 '* ]]
  "$ROOT/utils/queue.pl" --gpu 0 --num-threads 1 log true
  [[ $(<submitted) == '-S /bin/bash -sync y '* ]]
  run -2 --separate-stderr "$ROOT/utils/queue.pl" --time 1 log true
  assert_one_error --time conf/queue.conf
}

@test "a site's file of settings replaces ours" {
  mkdir conf
  printf '%s\r\n' '# Our cluster.' 'command qsub -P speech' 'option mem=* -l ram=$0,h_vmem=$0' '' \
    'default gpu=0' 'option gpu=0 -q all.q # No GPU.' 'option gpu=* -q g.q' >conf/queue.conf
  "$ROOT/utils/queue.pl" --mem 2G log true
  [[ $(<submitted) == '-P speech -q all.q -l ram=2G,h_vmem=2G -sync y '* ]]
  mv conf/queue.conf other.conf
  "$ROOT/utils/queue.pl" --config other.conf --gpu 2 log true
  [[ $(<submitted) == '-P speech -q g.q -sync y '* ]]
  echo 'optoin mem=*' >>other.conf
  run -1 --separate-stderr "$ROOT/utils/queue.pl" --config other.conf log true
  assert_one_error other.conf:8
}

@test "a failed job shows its error, and a lost or refused one the scheduler's" {
  run -1 --separate-stderr "$ROOT/utils/slurm.pl" JOB=1:3 log/JOB test JOB = 1 '||' copy-text absent.JOB
  assert_one_error absent.2
  [[ $stderr == *'2 of 3 jobs failed'*'see log/2' ]]
  mock sbatch 'echo "slurmstepd: CANCELLED DUE TO TIME LIMIT" >1.log; exit 1'
  run -1 "$ROOT/utils/slurm.pl" JOB=1:3 log/JOB true
  [[ $output == *'TIME LIMIT'*'job 1'* && ! -e log/1 ]]
  mock qsub 'echo "Unable to run job: unknown queue" >&2; exit 1'
  run -1 "$ROOT/utils/queue.pl" log/one true
  [[ $output == *'unknown queue'* ]]
  echo 'command absent-sbatch' >site.conf
  run -1 --separate-stderr "$ROOT/utils/slurm.pl" --config site.conf log/one true
  assert_one_error absent-sbatch '--cmd run.pl'
}

@test "stopping the runner cancels its jobs" {
  mkfifo queued cancelled
  mock sbatch 'echo "$*" >"$RECIPE/queued"; read -r <"$RECIPE/cancelled"'
  mock scancel 'echo "$*" | tee "$RECIPE/cancelled" >"$RECIPE/cancellation"'
  "$ROOT/utils/slurm.pl" log true 3>&- &
  local runner=$! submitted status=0
  submitted=$(<queued)
  kill "$runner"
  wait "$runner" || status=$?
  ((status == 143))
  [[ $submitted == *" --job-$(cut -c 3- cancellation) "* ]]
}

@test "a site's settings may quote words, which are never run" {
  printf '%s\n' "command qsub -P 'my project' \"\$(touch run)\"" "option gpu=* -q '*.q'" >site.conf
  mock qsub 'printf "%s|" "$@" >"$RECIPE/submitted"; exit 1'
  run -1 "$ROOT/utils/queue.pl" --config site.conf --gpu 1 log true
  [[ $(<submitted) == '-P|my project|$(touch run)|-q|*.q|-sync|'* && ! -e run ]]
  echo "option mem=* -l 'ram" >>site.conf
  run -1 --separate-stderr "$ROOT/utils/queue.pl" --config site.conf log true
  assert_one_error site.conf:3 quote
}
