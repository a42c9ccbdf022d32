#!/usr/bin/env bats
# slurm.pl and the steps, on a real Slurm.
# shellcheck disable=SC2016,SC2154 # Single quotes hold the jobs' code; Bats sets stderr.
load ../support/common
load ../support/mpi
load ../support/net
load ../support/runner-checks
load ../support/scheduler
load ../support/tone-corpora
load ../support/toy-corpus

setup_file() { start_slurm; }
teardown_file() { stop_node; }

setup() {
  require_scheduler
  enter_odd_directory
  RUNNER=$ROOT/utils/slurm.pl
}

teardown() { [[ -n $SCHEDULER_LACKS ]] || scancel --user=root; }

queue_is_empty() { local queue && queue=$(squeue --noheader) && [[ -z $queue ]]; }

# requests_of LOG-NAME: the tasks, CPUs, memory and GPUs of the last such array.
requests_of() {
  squeue --noheader --array --states=all --format='%j %F %K %c %m %b' | grep -F "hearken-$1" |
    sort -k2,2n -k3,3n | awk '{ print >"/dev/stderr" } END { print $3, $4, $5, $6 }'
}

@test "Slurm listens on loopback only" {
  [[ $(on_node ip -oneline link | awk '{ print $2 }') == lo: ]]
  [[ $(on_node ss -Hltun | awk '{ print $5 }' | sort | xargs) == '127.0.0.1:6817 127.0.0.1:6818' ]]
}

@test "Slurm gives each task of an array the memory, threads and GPU asked for" {
  "$RUNNER" --mem 300M --num-threads 3 --gpu 1 --time 5 -p main JOB=4:5 log/JOB echo \
    '$SLURM_ARRAY_TASK_ID' '$SLURM_MEM_PER_NODE' '$SLURM_CPUS_PER_TASK' '$SLURM_GPUS_ON_NODE' '>' out.JOB
  [[ $(cat out.*) == $'1 300 3 1\n2 300 3 1' ]]
  # A tool takes only the threads that its job was given.
  "$RUNNER" log/device net-check-device
  grep -q ' 1 thread)' log/device
  run -1 "$RUNNER" --gpu 2 log/greedy true
  [[ $output == *'sbatch: error: '*'did not see job 1'* ]]
}

@test "words stay text through Slurm" {
  check_words_stay_text
  "$RUNNER" 'back\slash/log' true
}

@test "a failed Slurm task shows its error" { check_failures_are_shown; }

@test "stopping the runner cancels its Slurm tasks" { check_stopping_cancels; }

@test "a cancelled Slurm array fails, with Slurm's reason" {
  start_runner "$RUNNER" --max-jobs-run 1 JOB=1:2 log/JOB "${LASTING_JOB[@]}"
  await test -e started.1
  scancel --user=root
  runner_ends_with 1
  [[ $(<messages) == *CANCELLED*'did not see job 1 to its end'* ]]
  await has_ended 1
}

@test "pre-empted training writes a checkpoint, and resumes when Slurm runs it again" {
  make_toy_corpus
  start_runner "$RUNNER" --num-threads 8 job.log net-train --config=toy.conf --epochs=1000000 \
    --checkpoint-interval=1000000 --log-file=train.log "${TOY[@]}" exp
  await grep -qs 'epoch 1/' train.log
  [[ ! -e exp/checkpoint ]]
  "$RUNNER" -p urgent urgent.log true
  await grep -q 'resuming at' train.log
  kill "$runner"
  runner_ends_with 143
  await queue_is_empty
}

@test "the tasks of srun train one model" {
  require_mpi
  make_toy_corpus
  net-train --config=toy.conf --epochs=2 "${TOY[@]}" one
  run -0 srun --mpi=pmix --kill-on-bad-exit --ntasks=3 \
    net-train --config=toy.conf --epochs=2 "${TOY[@]}" three </dev/null
  [[ $output == *'3 ranks sum '* ]]
  close_models 1e-4 {one,three}/final.nnet
}

@test "features, training and decoding run as Slurm arrays, and give what they give here" {
  local key cmd='slurm.pl --mem 200M' steps=$ROOT/steps
  mkdir data
  make_letter_tones
  for key in u{10..25}; do
    speak_words "audio/$key.wav"
    echo "$key audio/$key.wav" >>data/wav.scp
    echo "$key ${sentence[*]}" >>data/text
    echo "$key s" >>data/utt2spk
  done
  echo --num-mel-bins=10 >fbank.conf
  printf '%s\n' --layers=1 --cells=16 --epochs=15 --batch-size=2 --learn-rate=0.02 >train.conf
  write_flat_arpa A BE NO ONE >lm.arpa
  "$steps/make_lang.sh" --text data/text lang
  "$steps/make_graph.sh" lang lm.arpa graph
  recipe() {
    "$steps/make_features.sh" --cmd "$1" --nj 2 --fbank-config fbank.conf data "$2/fbank"
    "$steps/train_ctc.sh" --cmd "$1" --num-threads 2 --train-config train.conf \
      --space-char '<SPACE>' lang data data "$2"
    "$steps/decode_ctc_lat.sh" --cmd "$1" --nj 2 \
      --scoring-opts '--acoustic-scales 1 --word-penalties 0,1' graph data "$2/decode"
  }
  recipe "$cmd" there
  recipe run.pl here
  cmp {here,there}/final.nnet
  diff {here,there}/decode/hyp.txt
  [[ $(requests_of make_fbank) == '2 1 200M N/A' && $(requests_of train_job) == '1 2 200M N/A' ]]
  [[ $(requests_of decode.) == '2 1 200M N/A' ]]

  # The node's GPU is only a name, so this gets as far as the trainer's look for it.
  run -1 --separate-stderr env CUDA_VISIBLE_DEVICES= "$steps/train_ctc.sh" --cmd "$cmd" \
    --use-gpu yes --space-char '<SPACE>' lang data data on_gpu
  [[ $stderr == *'net-train: error: '* && $(requests_of train_job) == '1 1 200M gres:gpu:1' ]]
}
