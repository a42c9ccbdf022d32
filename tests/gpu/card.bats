#!/usr/bin/env bats
# What only a real GPU can show. `make gpu-check` runs this after the every-backend suites.
# shellcheck disable=SC2154 # Bats sets stderr.
load ../support/common
load ../support/gpu

# Eesen's usual network. A batch of 64 long utterances needs over 3 GiB.
LAYERS=4 CELLS=320 BATCH=64 SHORT=40 LONG=900

# utterances PREFIX COUNT FRAMES: prints random features, and adds their labels to ./labels.
utterances() {
  awk -v prefix="$1" -v count="$2" -v most="$3" 'BEGIN {
    srand(most)
    for (u = 0; u < count; u++) {
      frames = int(most * (0.8 + 0.2 * rand()))
      line = prefix u
      for (i = 0; i < frames / 8; i++) line = line " " 1 + int(45 * rand())
      print line >>"labels"
      printf "%s [", prefix u
      for (i = 0; i < 8 * frames; i++) printf "%s %.2f", i % 8 ? "" : "\n", 4 * rand() - 2
      print " ]"
    }
  }'
}

setup_file() {
  cd "$BATS_FILE_TMPDIR" || return
  # hold-memory and the tools must meet on one card.
  local visible=${CUDA_VISIBLE_DEVICES:-0} layer inputs=8
  export CUDA_VISIBLE_DEVICES=${visible%%,*}
  for ((layer = 0; layer < LAYERS; layer++, inputs = 2 * CELLS)); do
    echo "<BiLstmParallel> <InputDim> $inputs <CellDim> $((2 * CELLS)) <ParamRange> 0.1 <MaxGrad> 0"
  done >proto
  echo "<AffineTransform> <InputDim> $inputs <OutputDim> 46 <ParamRange> 0.1" >>proto
  echo '<Softmax> <InputDim> 46 <OutputDim> 46' >>proto
  net-initialize proto first.nnet
  utterances probe 2 "$SHORT" >probe.ark
  utterances short "$BATCH" "$SHORT" >short.ark
  utterances long "$BATCH" "$LONG" >long.ark
  cat short.ark long.ark >both.ark
}

setup() {
  cd "$BATS_FILE_TMPDIR" || return
  require_gpu_tests hold-memory
}

teardown() {
  if [[ -n ${HOLDER_PID:-} ]]; then kill "$HOLDER_PID" && { wait "$HOLDER_PID" || true; }; fi
  if [[ -n ${trainer:-} ]]; then kill "$trainer"; fi
}

# train NAME FEATS OPTION...: writes NAME.nnet.
train() {
  timeout 60 train-ctc-parallel --use-gpu=yes --num-sequence="$BATCH" --frame-limit=100000 \
    --learn-rate=2e-6 "${@:3}" "ark:$2" ark:labels first.nnet "$1.nnet"
}

# agree NAME OTHER SHARE: two trained models differ, in their outputs on the CPU, by at most that
# share of what the training changed.
agree() {
  local name
  for name in first "$1" "$2"; do
    net-output-extract --apply-log=true "$name.nnet" ark:probe.ark ark,t:- | tr -s ' ' '\n' >"$name.out"
  done
  paste first.out "$1.out" "$2.out" | awk -v share="$3" '
    /^-?[0-9]/ { moved += ($2 - $1) ^ 2; apart += ($3 - $2) ^ 2 }
    END {
      print "training moved the outputs by " sqrt(moved) ", and the two differ by " sqrt(apart)
      exit !(moved > 0 && sqrt(apart) <= share * sqrt(moved))
    }'
}

# hold_all_but MIB, until the test ends.
hold_all_but() {
  local word
  coproc HOLDER { exec "$MODULES/hold-memory" "$1" 3>&-; }
  read -r -t 30 word <&"${HOLDER[0]}"
  [[ $word == ready ]]
}

# sanitize TOOL OPTION...: the op suites and Eesen's updates. Some tests make allocations fail.
sanitize() {
  command -v compute-sanitizer >/dev/null || skip_without compute-sanitizer
  run timeout 100 compute-sanitizer --tool "$@" --error-exitcode 1 --report-api-errors no \
    "$HEARKEN_UNIT_TESTS" --gtest_brief=1 --gtest_filter='Backends/*Op*:Backends/*Eesen*'
  [[ $output != *'Device not supported'* ]] || skip_without 'a GPU that compute-sanitizer supports'
  ((status != 124)) || echo 'compute-sanitizer ran out of time'
  [[ $status == 0 && $output =~ PASSED\ +\]\ [1-9] && $output == *'SUMMARY: 0 '* ]]
}

@test "training at full size agrees with the CPU, and repeats byte for byte" {
  train cpu both.ark --use-gpu=no
  train gpu both.ark
  agree cpu gpu 0.01
  train again both.ark
  cmp gpu.nnet again.nnet
}

@test "TF32 changes little" {
  train exact short.ark
  train tf32 short.ark --tf32=true
  agree exact tf32 0.05
}

@test "a build for another architecture is diagnosed" {
  local other=80
  [[ $(net-check-device --use-gpu=yes) != *'capability 8.'* ]] || other=90
  HEARKEN_CUDA_MODULE=$MODULES/only-$other/module.so run -1 --separate-stderr train wrong short.ark
  assert_one_error 'this build has no code for GPU 0'
  says "machine code for ${other%0}.0; PTX for none" CUDA_ARCH=
}

@test "a build with only PTX trains alike, and is diagnosed if PTX is forbidden" {
  local -x HEARKEN_CUDA_MODULE=$MODULES/ptx/module.so CUDA_CACHE_DISABLE=1
  run --separate-stderr train ptx short.ark
  [[ $stderr != *'PTX is too new'* ]] || skip_without 'a driver as new as the toolkit'
  [[ $status == 0 ]]
  CUDA_DISABLE_PTX_JIT=1 run -1 --separate-stderr net-check-device --use-gpu=yes
  says 'cannot use a GPU' CUDA_ARCH=
  HEARKEN_CUDA_MODULE='' train native short.ark
  agree native ptx 0.01
}

@test "hidden cards are diagnosed" {
  CUDA_VISIBLE_DEVICES='' run -1 --separate-stderr net-check-device --use-gpu=yes
  assert_one_error "finds no GPU with CUDA_VISIBLE_DEVICES=''"
}

@test "a batch is split to fit beside another job" {
  train whole both.ark
  hold_all_but 2048
  run -0 --separate-stderr train split both.ark
  [[ $(grep -c splitting <<<"$stderr") == 1 ]]
  agree whole split 0.01
}

@test "training goes on when another job takes the memory in mid-run" {
  train whole both.ark
  mkfifo feats
  : >log
  train recovered - --verbose=1 --report-step=1 <feats 2>log 3>&- &
  trainer=$!
  {
    # The trainer plans with what is free at its first batch. Its reader may look a little ahead.
    cat short.ark && head -n 2 long.ark
    timeout 30 bash -c 'until grep -q "After .* sequences" log; do sleep 0.1; done'
    hold_all_but 1024 >/dev/null
    tail -n +3 long.ark
  } >feats
  wait "$trainer" || { cat log && false; }
  trainer=
  grep splitting log
  agree whole recovered 0.01
}

@test "compute-sanitizer finds no bad access" { sanitize memcheck; }

@test "compute-sanitizer finds no race in our kernels" {
  # The early releases of CUDA 12 have only the first name for this option.
  local filter=--kernel-regex
  [[ $(compute-sanitizer --help 2>&1) != *'--kernel-name '* ]] || filter=--kernel-name
  sanitize racecheck "$filter" kns=hearken
}
