#!/usr/bin/env bats
# Training on a card at full size, or on the emulator at a tiny one.
# shellcheck disable=SC2154 # Bats sets stderr.
load ../support/common
load ../support/gpu
load ../support/gpu-training

export EMULATED_MEMORY_FILE=$BATS_FILE_TMPDIR/memory

teardown() {
  rm -f "$EMULATED_MEMORY_FILE"
  if [[ -n ${HOLDER_PID:-} ]]; then kill "$HOLDER_PID" && { wait "$HOLDER_PID" || true; }; fi
  if [[ -n ${trainer:-} ]]; then kill "$trainer"; fi
}

# hold_all_but MIB, until the test ends. The emulator is left in proportion to its work.
hold_all_but() {
  local word
  $ON_CARD || { echo $((250000 + 100 * $1)) >"$EMULATED_MEMORY_FILE" && return; }
  require_gpu_tests hold-memory
  coproc HOLDER { exec "$MODULES/hold-memory" "$1" 3>&-; }
  read -r -t 30 word <&"${HOLDER[0]}"
  [[ $word == ready ]]
}

@test "training agrees with the CPU, and repeats byte for byte" {
  train cpu both.ark --use-gpu=no
  train gpu both.ark
  agree cpu gpu 0.01
  train again both.ark
  cmp gpu.nnet again.nnet
}

@test "TF32 and bf16 change little" {
  train exact short.ark
  train tf32 short.ark --precision=tf32
  agree exact tf32 0.05
  train bf16 short.ark --precision=bf16
  agree exact bf16 0.2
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
