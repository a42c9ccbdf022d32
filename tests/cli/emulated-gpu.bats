#!/usr/bin/env bats
# The tools with --use-gpu=yes, on the CUDA module as tests/cuda-emulator builds it.
# shellcheck disable=SC2030,SC2031,SC2154 # Each test has its own environment; Bats sets stderr.
load ../support/common
load ../support/toy-corpus
load ../support/net
load ../support/gpu
load ../support/tone-corpora

use_emulator
FIXTURES=$ROOT/tests/fixtures
PARAKEET=$FIXTURES/tiny-parakeet

# start_server MODEL: on the GPU, until the test ends. Sets url.
start_server() {
  hearken serve --use-gpu=yes --port 0 "$1" 2>server.log 3>&- &
  server=$!
  timeout 120 bash -c 'until grep -q "listening on" server.log; do sleep 0.1; done'
  url=$(grep -o 'http://[0-9.:]*' server.log)
}

teardown() {
  if [[ -n ${server:-} ]]; then kill "$server" && wait "$server"; fi
}

@test "net-output-extract gives the CPU's scores on the emulated GPU" {
  make_toy_net
  net-output-extract "${CPU[@]}" first.nnet scp:valid/feats.scp ark,t:cpu.txt
  run -0 --separate-stderr net-output-extract --use-gpu=yes first.nnet scp:valid/feats.scp ark,t:gpu.txt
  [[ $stderr == *'using GPU 0 (CPU emulation'* ]]
  close_numbers 1e-5 cpu.txt gpu.txt
}

@test "both trainers make the CPU's model on the emulated GPU, with dropout and a split batch" {
  make_toy_net '<ForwardDropoutFactor> 0.2 <ForwardTimeStepDropout> T'
  frame_classes >classes.txt
  for pair in train-ctc-parallel:labels.txt train-ce-parallel:classes.txt; do
    common=(--learn-rate=0.02 --momentum=0.5 --num-sequence=11 scp:train/feats.scp "ark:${pair#*:}")
    "${pair%:*}" "${CPU[@]}" "${common[@]}" first.nnet cpu.nnet
    run -0 --separate-stderr "${pair%:*}" --use-gpu=yes --max-memory=100K "${common[@]}" \
      first.nnet gpu.nnet
    [[ $stderr == *'using GPU 0 (CPU emulation'*splitting* ]]
    close_models 1e-4 cpu.nnet gpu.nnet
    run ! close_models 1e-2 first.nnet gpu.nnet
  done
}

@test "the self-check runs once for a card and build, and doctor shows its verdict" {
  export HEARKEN_CACHE=$PWD/cache
  run -0 --separate-stderr net-check-device --use-gpu=yes
  says 'checking GPU 0'
  run -0 --separate-stderr net-check-device --use-gpu=yes
  [[ $stderr != *checking* ]]
  run hearken doctor
  [[ $output == *'Check:   every op agrees with the CPU'*"remove $PWD/cache/gpu/"* ]]
  { cat "$HEARKEN_CUDA_MODULE" && echo; } >rebuilt.so
  HEARKEN_CUDA_MODULE=rebuilt.so EMULATED_FAULT=wrong run -1 net-check-device --use-gpu=yes
  # A verdict that is cut short is none.
  truncate -s -9 cache/gpu/*
  EMULATED_FAULT=wrong run -1 net-check-device --use-gpu=yes
}

@test "a stored verdict counts only for the card, driver and build on its first line" {
  export HEARKEN_CACHE=$PWD/cache
  local stored=$ROOT/tests/fixtures/gpu-verdict-v1 file subject
  net-check-device --use-gpu=yes
  file=$(echo cache/gpu/*) subject=$(head -n 1 cache/gpu/*)
  [[ $subject == 'version 1; '* ]]
  { echo "$subject" && tail -n +2 "$stored/passed.txt"; } | cmp - "$file"
  { echo "$subject" && tail -n +2 "$stored/failed.txt"; } >"$file"
  run -1 --separate-stderr net-check-device --use-gpu=yes
  assert_one_error 'fails its self-check, at attention in fp32'
  cp "$stored/failed.txt" "$file"
  run -0 --separate-stderr net-check-device --use-gpu=yes
  says 'checking GPU 0'
}

@test "a card that is wrong is named with the op, gives no transcript, and optional takes the CPU" {
  local fault command=(hearken transcribe "$PARAKEET" "$FIXTURES/tones.mp3")
  for fault in 'wrong/fp32: it differs from the CPU' 'wrong-rounded/tf32: it differs' \
    'unsteady/fp32: two runs give different' 'illegal-access/fp32: the GPU failed'; do
    export HEARKEN_CACHE=$PWD/${fault%%/*}
    EMULATED_FAULT=${fault%%/*} run -1 --separate-stderr "${command[@]}" --use-gpu=yes
    assert_one_error "fails its self-check, at attention in ${fault#*/}"
    [[ -z $output && $(fix_command) == 'hearken doctor --gpu-report '* ]]
  done
  # The verdict stands, though the fault has gone.
  run -0 --separate-stderr "${command[@]}" --use-gpu=optional
  says 'warning: using the CPU, as GPU 0' 'attention in fp32'
  [[ $stderr != *checking* && $output == "$("${command[@]}")" ]]
  run -1 --separate-stderr hearken doctor
  [[ $output == *'Check:   failed at attention in fp32'* ]]
  run -1 hearken doctor --gpu-report again.txt
  [[ $output == *'GPU 0 passes now'* ]]
  EMULATED_GPUS=2 run -0 net-check-device --use-gpu=yes
  [[ $output == *'GPU 0 did not pass its self-check'* ]]
  [[ ${lines[-1]} == 'GPU 1 '* ]]
}

@test "a self-check that crashes or hangs names the op, and is tried again" {
  export HEARKEN_CACHE=$PWD/cache
  local start=$SECONDS
  EMULATED_FAULT=crash run -1 --separate-stderr net-check-device --use-gpu=yes
  assert_one_error 'did not finish, at attention in fp32: it was ended by signal 9'
  HEARKEN_GPU_CHECK_SECONDS=$((3 * (SECONDS - start) + 3)) EMULATED_FAULT=hang \
    run -0 --separate-stderr net-check-device --use-gpu=optional
  [[ $output == CPU* ]]
  says 'still running after' HEARKEN_GPU_CHECK_SECONDS
  HEARKEN_SIMD=unknown run -1 --separate-stderr net-check-device --use-gpu=yes
  assert_one_error 'did not finish' HEARKEN_SIMD
  run -0 net-check-device --use-gpu=yes
}

@test "doctor writes a report with each check and timings" {
  run hearken doctor --gpu-report report.txt
  run -0 cat report.txt
  [[ $output == *'CPU: '*'checking attention in bf16: ok'*'ms in tf32 for a BiLSTM layer'*'): passed' ]]
  HEARKEN_CUDA_MODULE=absent.so run hearken doctor --gpu-report none.txt
  grep -q 'none to check' none.txt
}

@test "a card that fails for good in mid-run stops the command, and the server's health" {
  net-check-device --use-gpu=yes
  export EMULATED_FAULT=illegal-access
  cp "$FIXTURES/tones.mp3" a.mp3 && cp a.mp3 b.mp3
  run -1 --separate-stderr hearken transcribe --use-gpu=yes "$PARAKEET" a.mp3 b.mp3
  assert_one_error 'illegal memory access'
  [[ -z $output ]]
  start_server "$PARAKEET"
  [[ $(curl -s -o /dev/null -w '%{http_code}' "$url/health") == 200 ]]
  curl -s -F file=@a.mp3 "$url/v1/audio/transcriptions" | grep 'illegal memory access'
  [[ $(curl -s -w ' %{http_code}' "$url/health") == *'must be restarted'*503 ]]
}

@test "optional takes the CPU if the model does not fit the card" {
  net-check-device --use-gpu=yes
  local -x EMULATED_MEMORY_FILE=memory
  # Too little for the weights, and then for a segment beside them.
  for bytes in 100000 700000; do
    echo "$bytes" >memory
    run -0 --separate-stderr hearken transcribe --use-gpu=optional "$PARAKEET" "$FIXTURES/tones.mp3"
    says 'does not fit the GPU'
    [[ $output == "$(hearken transcribe "$PARAKEET" "$FIXTURES/tones.mp3")" ]]
  done
}

@test "optional keeps the GPU under a cap on memory, and beside a precision for the CPU" {
  for options in --max-memory=2M '--tf32 --precision=int8'; do
    # shellcheck disable=SC2086
    run -0 --separate-stderr hearken transcribe --use-gpu=optional $options "$PARAKEET" "$FIXTURES/tiny-mms/sound.wav"
    [[ $stderr == *'using GPU 0'* && $stderr != *'using the CPU'* ]]
  done
  run -1 --separate-stderr hearken transcribe --use-gpu=yes --max-memory=100K "$PARAKEET" "$FIXTURES/tones.mp3"
  assert_one_error 'the weights need 2'
}

@test "a self-check ends with the tool that started it" {
  HEARKEN_CACHE=$PWD/cache EMULATED_FAULT=hang net-check-device --use-gpu=yes 2>log 3>&- &
  local parent=$! child
  child=$(timeout 60 bash -c "until grep -hs '(gpu-self-check) . $parent ' /proc/[0-9]*/stat | grep -o '^[0-9]*'; do sleep 0.1; done")
  sleep 0.5
  kill -KILL "$parent"
  timeout 20 bash -c "while grep -qsv ') Z ' /proc/$child/stat; do sleep 0.1; done"
}

@test "every kind of stored model hears the same words, in each command" {
  local model
  make_letter_tones
  speak corpus/test.wav N O pause B E pause O N E pause A
  echo 'NO BE ONE A' >corpus/test.txt
  for model in "$FIXTURES"/{frozen-encoder,streaming-model,quantized-model}-v2; do
    [[ -d $model/graph ]] || continue
    run -0 --separate-stderr hearken transcribe --use-gpu=yes "$model" corpus/test.wav
    says 'using GPU 0'
    [[ $output == 'test NO BE ONE A' ]]
  done
  model=$FIXTURES/frozen-encoder-v2
  hearken align --use-gpu=yes "$model" corpus gpu
  hearken align "$model" corpus cpu
  assert_same <(cut -d ' ' -f 1-5 cpu/words.ctm) <(cut -d ' ' -f 1-5 gpu/words.ctm)
  hearken report --use-gpu=yes --condition-seconds=0 "$model" corpus report.html | grep -F '0.00'
  sox corpus/test.wav -t raw - | hearken listen --use-gpu=yes --rate 16000 "$FIXTURES/streaming-model-v2" - | grep -x 'NO BE ONE A'
  start_server "$model"
  curl -s -F file=@corpus/test.wav "$url/v1/audio/transcriptions" | grep 'NO BE ONE A'
}

@test "train --from runs the encoder on the GPU, and learns as the CPU does" {
  local index device
  make_letter_tones
  for index in {1..6}; do
    speak_words "corpus/$index.wav"
    echo "${sentence[*]}" >"corpus/$index.txt"
  done
  for device in yes no; do
    run -0 hearken train --use-gpu=$device --from "$PARAKEET" --epochs 1 --layers 1 --cells 8 --augment=false \
      --lm-weights 0.5 --word-penalties 0 corpus $device
  done
  near 1 "$(awk '$1 == 1 { print $2 }' yes/work/net/epochs.tsv)" "$(awk '$1 == 1 { print $2 }' no/work/net/epochs.tsv)"
  run ! cmp -s {yes,no}/layers.mat
  echo 2000000 >memory
  EMULATED_MEMORY_FILE=memory run -0 hearken train --use-gpu=yes --from "$PARAKEET" --epochs 1 --layers 1 --cells 8 \
    --augment=false --lm-weights 0.5 --word-penalties 0 corpus small
  [[ $output == *'running the encoder on the CPU'*'validating on the CPU'* ]]
  grep -qx -- '--device=GPU (fp32)' yes/work/net/features.conf
  grep -qx -- '--device=CPU (int8)' small/work/net/features.conf
}

@test "the threads that feed a GPU change nothing" {
  make_toy_corpus
  local command=(net-train --config=toy.conf --epochs=2 --use-gpu=yes "${TOY[@]}")
  "${command[@]}" --data-threads=1 one
  "${command[@]}" --data-threads=5 five
  cmp {one,five}/final.nnet
}
