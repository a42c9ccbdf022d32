#!/usr/bin/env bats
# The tools with --use-gpu=yes, on the CUDA module as tests/cuda-emulator builds it.
# shellcheck disable=SC2154 # Bats sets stderr.
load ../support/common
load ../support/toy-corpus
load ../support/net

export HEARKEN_CUDA_MODULE=${HEARKEN_EMULATED_MODULE:-$ROOT/build/release/emulator/plain/lib/libhearken-cuda.so}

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
