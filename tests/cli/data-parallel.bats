#!/usr/bin/env bats
# net-train under a real mpirun.
# shellcheck disable=SC2030,SC2031,SC2154 # Each test has its own variables; Bats sets stderr.
load ../support/common
load ../support/faults
load ../support/mpi
load ../support/toy-corpus
load ../support/net

EMULATED=${HEARKEN_EMULATED_MODULE:-$ROOT/build/release/emulator/plain/lib/libhearken-cuda.so}

setup_file() { build_fault_shim; }

setup() {
  cd "$BATS_TEST_TMPDIR" || return
  require_mpi
  make_toy_corpus
  TRAIN=(net-train --config=toy.conf --layers=2 --learn-rate=0.01 "${TOY[@]}")
}

teardown() { [[ -z ${pid:-} ]] || kill "$pid" 2>/dev/null || true; }

# on RANKS ARGUMENT...
on() { "${MPIRUN[@]}" -n "$1" "${TRAIN[@]}" "${@:2}"; }

# pause_job RANKS CALL ARGUMENT...: starts a job with its messages in ./log. Its rank 0, whose
# process is `leader`, stands still at that call of those that write files. LEADER holds options
# for that rank alone.
pause_job() {
  : >log
  "${MPIRUN[@]}" -n 1 env "${FAULTY[@]}" FAULT=pause FAULT_AT="$2" "${TRAIN[@]}" "${@:3}" \
    ${LEADER:+"$LEADER"} : -n $(($1 - 1)) "${TRAIN[@]}" "${@:3}" 2>log 3>&- &
  pid=$!
  until grep -q '^fault in' log; do
    kill -0 "$pid"
    sleep 0.01
  done
  leader=$(pid_of_rank "$pid" 0)
  await_pause "$leader"
}

has_failed() {
  local status=0
  wait "$pid" || status=$?
  cat log
  pid=''
  ((status != 0))
}

same_training() {
  close_models 1e-4 {"$1","$2"}/final.nnet
  close_numbers 1e-3 <(cut -f 1-5 "$1/epochs.tsv") <(cut -f 1-5 "$2/epochs.tsv")
}

# One is skipped as it is read, and one only once it is in the network.
add_bad_utterances() {
  printf '%s\n' 'x-empty [ ]' 'x-short [ 0 0 1 ]' 'x-huge [' '3e38 -3e38 3e38' '-3e38 3e38 -3e38' \
    '3e38 -3e38 3e38' '-3e38 3e38 3e38 ]' >>train/feats.txt
  printf '%s\n' 'x-empty 1' 'x-short 1 1 2' 'x-huge 1' >>labels.txt
  index_features train
}

@test "2, 3 and 5 ranks give one process's model, with dropout too, and one log" {
  "${TRAIN[@]}" --dropout=0 one
  for ranks in 2 3 5; do
    run -0 on "$ranks" --dropout=0 "$ranks"
    [[ $output == *"$ranks ranks sum "*' with MPI'* && $(grep -c 'epoch ./4' <<<"$output") == 4 ]]
    same_training one "$ranks"
  done
  [[ $output == *'some are idle'* ]]
  "${TRAIN[@]}" dropped
  run ! close_models 1e-3 {one,dropped}/final.nnet
  on 2 --max-frames=8 dropped2
  same_training dropped dropped2
}

@test "skipped utterances, and ranks left with none, are counted and hold up nothing" {
  add_bad_utterances
  local options=(--batch-size=3 --normalize=utterance --norm-vars=false)
  "${TRAIN[@]}" "${options[@]}" one
  run -0 on 3 "${options[@]}" three
  for key in x-empty x-short x-huge; do [[ $(grep -c "$key" <<<"$output") == 1 ]]; done
  [[ $(grep -c 'epoch ./4: .*skipped 3' <<<"$output") == 4 ]]
  same_training one three
}

@test "ranks roll back together" {
  run -0 on 2 "${WILD[@]}" --layers=1 exp
  [[ $output == *'rolling back'* && $(grep -c 'learn-rate to 50$' <<<"$output") == 1 ]]
}

@test "a killed rank ends the job, whose checkpoint resumes on any number of ranks" {
  "${TRAIN[@]}" whole
  pause_job 3 40 --checkpoint-interval=0 exp
  kill -9 "$(pid_of_rank "$pid" 2)"
  has_failed
  pause_job 2 60 --checkpoint-interval=0 exp
  kill -9 "$leader"
  has_failed
  grep -q 'resuming at' log
  cp -r exp alone
  run -0 on 4 exp
  [[ $output == *'resuming at'* ]]
  same_training whole exp
  run -0 "${TRAIN[@]}" alone
  [[ $output == *'resuming at'* ]]
  same_training whole alone
}

@test "SIGTERM to one rank stops all, and the same ranks resume to the unbroken run's bytes" {
  on 2 whole
  pause_job 2 10 --checkpoint-interval=1e9 broken
  kill -TERM "$(pid_of_rank "$pid" 1)"
  kill -CONT "$leader"
  has_failed
  stderr=$(<log) assert_one_error 'the same command resumes'
  run -0 on 2 broken
  [[ $output == *'resuming at'* ]]
  cmp {whole,broken}/final.nnet
}

@test "rank 0 saves what it has when it is signalled, or times out, while another is stuck" {
  "${TRAIN[@]}" whole
  for ending in signalled late; do
    LEADER=--rank-timeout=$([[ $ending == late ]] && echo 10 || echo 1e9) \
      pause_job 2 10 --checkpoint-interval=1e9 "$ending"
    stuck=$(pid_of_rank "$pid" 1)
    kill -STOP "$stuck"
    await_pause "$stuck"
    kill -CONT "$leader"
    if [[ $ending == signalled ]]; then
      kill -TERM "$leader"
      until [[ -e $ending/checkpoint ]]; do
        kill -0 "$leader"
        sleep 0.01
      done
      kill -9 "$stuck"
    fi
    has_failed
    run -0 "${TRAIN[@]}" "$ending"
    [[ $output == *'resuming at'* ]]
    same_training whole "$ending"
  done
  stderr=$(<log) assert_one_error 'rank 0 has waited 10 s' --rank-timeout
}

@test "an error on one rank or on all is reported once" {
  run ! --separate-stderr "${MPIRUN[@]}" -n 1 "${TRAIN[@]}" exp : -n 1 "${TRAIN[@]}" --max-memory=1K exp
  assert_one_error 'rank 1: ' --max-memory
  run ! --separate-stderr "${MPIRUN[@]}" -n 2 "${TRAIN[@]}" exp : -n 1 "${TRAIN[@]}" --seed=2 exp
  assert_one_error 'rank 2 has other options'
  rm units.txt
  run ! --separate-stderr on 3 exp
  assert_one_error units.txt
}

@test "steps/train_ctc.sh starts the ranks, unless another run has the directory" {
  local set
  mkdir dict
  awk '{ print toupper($1), $1 }' units.txt >dict/lexicon.txt
  cp units.txt dict
  "$ROOT/utils/ctc_compile_dict_token.sh" dict work lang
  for set in train valid; do
    grep "^$set" labels.txt | sed 's/ 1/ A/g; s/ 2/ B/g; s/ 3/ C/g' >"$set/text"
  done
  local step=("$ROOT/steps/train_ctc.sh" --train-config toy.conf --epochs 2)
  "${step[@]}" lang train valid one
  run -0 "${step[@]}" --ranks 2 lang train valid two
  [[ $output == *'2 ranks sum '* ]]
  same_training one two
  run -1 --separate-stderr flock two/.script.lock "${step[@]}" lang train valid two
  assert_one_error 'two is in use'
}

@test "only ranks load MPI, and a build without it refuses to be one" {
  ldd "$(command -v net-train)" >libraries
  run -1 grep -iE '^\s*\S*mpi' libraries
  mkdir -p far/from/lib
  cp "$(command -v net-train)" far/from/lib
  PATH=$PWD/far/from/lib:$PATH
  run ! on 2 exp
  [[ $output == *'error: started as one of 2 ranks, but this build has no MPI'* && ! -e exp ]]
  SLURM_STEP_NUM_TASKS=4 run -1 --separate-stderr "${TRAIN[@]}" exp
  assert_one_error '4 ranks' 'no MPI' --data-parallel=false
  SLURM_STEP_NUM_TASKS=4 "${TRAIN[@]}" --data-parallel=false exp
}

@test "ranks that MPI cannot join refuse to train alone" {
  run ! --separate-stderr "${MPIRUN[@]}" -n 1 env OMPI_COMM_WORLD_SIZE=2 "${TRAIN[@]}" exp
  assert_one_error '2 ranks' 'MPI sees 1' --mpi=pmix
}

@test "emulated GPUs give the CPU's model with NCCL, and with MPI if that is off or fails" {
  add_bad_utterances
  TRAIN+=(--epochs=1 --normalize=utterance --norm-vars=false)
  export HEARKEN_CUDA_MODULE=$EMULATED EMULATED_GPUS=3 HEARKEN_CACHE=$BATS_FILE_TMPDIR/cache
  "${TRAIN[@]}" cpu
  run -0 on 3 --use-gpu=yes nccl
  [[ $output == *'with NCCL after each batch; 1 on GPU 0 (CPU emulation'*'1 on GPU 2'* ]]
  same_training cpu nccl
  run -0 on 2 --use-gpu=yes --use-nccl=false off
  [[ $output == *'with MPI'* ]]
  same_training cpu off
  # The emulated NCCL needs a temporary folder.
  run -0 "${MPIRUN[@]}" -n 2 env TMPDIR="$PWD/none" "${TRAIN[@]}" --use-gpu=yes failed
  [[ $output == *'warning: not using NCCL; rank 0: NCCL failed'*'with MPI'* ]]
  cmp {off,failed}/final.nnet
  # Rank 0 waits for rank 1 as NCCL starts.
  EMULATED_NCCL_FAULT=fail run -0 on 2 --use-gpu=yes one-fails
  [[ $output == *'not using NCCL; rank 1: NCCL failed while starting'*'with MPI'* ]]
  EMULATED_NCCL_FAULT=vanish run -0 on 2 --use-gpu=yes --rank-timeout=8 one-vanishes
  [[ $output == *'NCCL did not connect the GPUs in 8 s'*'with MPI'* ]]
  EMULATED_GPUS=1 run -0 on 2 --use-gpu=yes one-card
  [[ $output == *'each rank needs its own'*'with MPI'* ]]
  for run in one-fails one-vanishes one-card; do cmp {off,"$run"}/final.nnet; done
}

@test "a rank that fails while NCCL waits for it ends the job with its error" {
  export HEARKEN_CUDA_MODULE=$EMULATED EMULATED_GPUS=3 HEARKEN_CACHE=$BATS_FILE_TMPDIR/cache
  awk 'BEGIN { print "x-long ["; for (t = 0; t < 9000; t++) print t % 2, 0, 1; print "]" }' \
    >>train/feats.txt
  echo 'x-long 1' >>labels.txt
  index_features train
  run ! --separate-stderr on 2 --use-gpu=yes --max-memory=500K exp
  [[ $stderr == *'with NCCL'* ]]
  assert_one_error x-long --max-memory
}
