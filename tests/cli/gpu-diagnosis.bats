#!/usr/bin/env bats
# Modules that nvcc built, on the stand-in driver and runtime of tests/cuda-stand-in.
# shellcheck disable=SC2030,SC2031,SC2154 # Each test has its own environment; Bats sets stderr.
load ../support/common
load ../support/gpu

T4='Tesla T4,75,15000' A100='A100,80,30000' H100='H100,90,70000'

# One A100, and a build for it alone.
setup() {
  cd "$BATS_TEST_TMPDIR" || return
  require_gpu_tests stand-in
  unset CUDA_VISIBLE_DEVICES
  export LD_LIBRARY_PATH=$MODULES/stand-in${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}
  export HEARKEN_CUDA_MODULE=$MODULES/80/module.so STAND_IN_GPUS=$A100 HEARKEN_CACHE=$PWD/cache
}

# refuses CAUSE PART...: the GPU is refused with one error.
refuses() {
  run -1 --separate-stderr net-check-device --use-gpu=yes
  assert_one_error 'cannot use a GPU: ' "$1"
  says "${@:2}" --use-gpu=no
}

# takes DESCRIPTION PART...
takes() {
  run -0 --separate-stderr net-check-device --use-gpu=yes
  [[ $output == "$1" ]]
  says "${@:2}"
}

@test "the report: training on a card that the build lacks gets one message, whose fix works" {
  STAND_IN_GPUS=$T4
  # More than a pipe holds, as the features of Eesen's user were.
  awk 'BEGIN { for (i = 0; i < 200000; i++) print "u" i " [ 1 2 3 ]" }' >feats.txt
  run -1 --separate-stderr bash -o pipefail -c 'copy-feats ark:feats.txt ark:- |
    train-ctc-parallel --use-gpu=yes ark:- ark:labels nnet.iter0 nnet.iter1'
  assert_one_error 'this build has no code for GPU 0 (Tesla T4, capability 7.5)'
  says 'CUDA error 209: no kernel image' 'machine code for 8.0; PTX for 8.0; made with CUDA 1' \
    'supports CUDA 1'
  # Every later line continues that message.
  [[ $stderr == train-ctc-parallel:* && $(grep -vc '^  ' <<<"$stderr") == 1 ]]

  # The command is this checkout's make, with the list of the other module.
  local -a command
  eval "command=($(fix_command))"
  [[ ${command[*]:0:2} == 'make -C' && ${command[2]} -ef $ROOT && ${command[-1]} == 'CUDA_ARCH=75 80' ]]
  HEARKEN_CUDA_MODULE=$MODULES/75-80/module.so
  takes 'GPU 0 (Tesla T4, capability 7.5)' 'the only one, with 14.6 GiB free'
}

@test "every network tool runs the probe before it opens any input" {
  STAND_IN_GPUS=$T4
  local input='touch opened |' tool
  for tool in "net-output-extract/$input/ark:$input/ark:out" \
    train-{ctc,ce}-parallel"/ark:$input/ark:$input/$input/out" hearken/transcribe/model/a.wav \
    "net-train/train/valid/$input/ark:$input/out"; do
    IFS=/ read -ra tool <<<"$tool"
    run -1 --separate-stderr "${tool[@]}" --use-gpu=yes
    assert_one_error 'no code for GPU 0'
    [[ ! -e opened && ! -e out ]]
  done
}

@test "steps and recipes try the device before any work, unless their jobs run elsewhere" {
  STAND_IN_GPUS=$T4
  local script
  for script in 'steps/train_ctc.sh a b c out' 'steps/decode_ctc_lat.sh a b out' \
    'steps/evaluate.sh a b c out' egs/{an4,festvox_ru}'/run.sh --corpus a --work-dir out'; do
    read -ra script <<<"$script"
    run -1 --separate-stderr "$ROOT/${script[0]}" --use-gpu yes "${script[@]:1}"
    assert_one_error "${script[0]##*/}" 'no code for GPU 0'
    run -2 --separate-stderr "$ROOT/${script[0]}" --max-memory lots "${script[@]:1}"
    assert_one_error --max-memory lots
    [[ ! -e out ]]
  done
  run -1 --separate-stderr "$ROOT/steps/decode_ctc_lat.sh" --use-gpu yes --cmd slurm.pl a b out
  assert_one_error a/TLG.fst
}

@test "the module that make built is found beside the tools, and passes on a newer card" {
  unset HEARKEN_CUDA_MODULE
  STAND_IN_GPUS='Future,990,9000'
  run hearken doctor
  [[ $output != *'PTX for none'* ]] || skip "CUDA_ARCH left out PTX"
  [[ $output == *'GPU: --use-gpu=yes takes GPU 0 (Future, capability 99.0)'*/lib/libhearken-cuda.so* ]]
}

@test "the freest card that passes the probe is taken, of those that CUDA_VISIBLE_DEVICES shows" {
  STAND_IN_GPUS="$A100;$H100;Busy,80,0;Big T4,75,99000"
  takes 'GPU 1 (H100, capability 9.0)' 'checking GPU 1' 'the freest of 2' 'GPU 2 gives CUDA error 46; GPU 3 gives CUDA error 209'
  STAND_IN_LOG=contexts takes 'GPU 1 (H100, capability 9.0)'
  [[ $(<contexts) == $'A100\nH100\nBig T4' ]]
  CUDA_VISIBLE_DEVICES=2,0 takes 'GPU 1 (A100, capability 8.0)'
  CUDA_VISIBLE_DEVICES=2 refuses 'every GPU is full, or reserved' nvidia-smi
  CUDA_VISIBLE_DEVICES='' refuses "no GPU with CUDA_VISIBLE_DEVICES=''" 'unset CUDA_VISIBLE_DEVICES'
}

@test "jobs that start together spread over the cards, in exclusive mode too" {
  local -x STAND_IN_GPUS="$A100;$A100;$A100" STAND_IN_CONTEXTS=$PWD STAND_IN_EXCLUSIVE
  for STAND_IN_EXCLUSIVE in 1 0; do
    rm -rf go job*.log cache
    for job in 1 2 3; do
      train-ctc-parallel --use-gpu=yes ark:feats ark:labels 'until [ -e go ]; do sleep 0.1; done |' out 2>"job$job.log" 3>&- &
    done
    # shellcheck disable=SC2016 # For the inner shell.
    timeout 300 bash -c 'until [[ $(cat job?.log | grep -c "using GPU\|error") == 3 ]]; do sleep 0.1; done' || true
    touch go
    wait
    [[ $(grep -oh 'using GPU .' job?.log | sort | xargs) == 'using GPU 0 using GPU 1 using GPU 2' ]]
  done
}

@test "the library leaves its host's context alive, and current" {
  cat >host.c <<END
#include "hearken/hearken-c.h"
int main(void) {
  const char* options[] = {"--use-gpu=yes", 0};
  hearken_model* model;
  return hearken_model_open("absent", options, &model) == HEARKEN_OK;
}
END
  local library=${HEARKEN_BIN:-$ROOT/build/bin}/../lib
  # shellcheck disable=SC2086 # Several flags.
  cc ${HEARKEN_VARIANT_FLAGS:-} -I"$ROOT/include" host.c "$library/libhearken.so.1" -Wl,-rpath,"$library" -o host
  local -x STAND_IN_HOST_GPU
  for STAND_IN_HOST_GPU in 0 1; do
    rm -rf cache contexts
    STAND_IN_GPUS="$A100;$H100" STAND_IN_LOG=contexts ./host
    [[ $(tail -n 1 contexts) == "the host's" && -d cache/gpu ]]
  done
}

@test "a hearken command stays on the CPU, and names a GPU that it finds" {
  local -a command=(hearken transcribe "$ROOT/tests/fixtures/tiny-parakeet" "$ROOT/tests/fixtures/tones.mp3")
  STAND_IN_LOG=contexts run -0 --separate-stderr "${command[@]}"
  says 'using the CPU, though this machine has a GPU (A100); --use-gpu=yes takes it'
  [[ ! -e contexts ]]
  for option in --use-gpu=no --int8; do
    run -0 "${command[@]}" "$option"
    [[ $output != *GPU* ]]
  done
  STAND_IN_GPUS='' run -0 "${command[@]}"
  [[ $output != *GPU* ]]
}

@test "a wrong architecture gets the same advice when it is reported as a missing symbol" {
  STAND_IN_GPUS=$T4 STAND_IN_NO_CODE=500 refuses 'no code for GPU 0' 'CUDA error 500' 'CUDA_ARCH="75 80"'
}

@test "a driver that lacks address space, Fabric Manager, or a card for its compatibility library" {
  STAND_IN_INIT_ERROR=2 refuses "too little of the host's memory" 'GPU:     unknown'
  STAND_IN_INIT_ERROR=802 refuses 'Fabric Manager' nvidia-fabricmanager
  STAND_IN_INIT_ERROR=804 refuses 'forward compatibility folder' 'grep -v /compat'
  # The sanitizers need all the address space.
  [[ -z ${HEARKEN_VARIANT_FLAGS:-} ]] || return 0
  ulimit -v $((8 << 20))
  STAND_IN_INIT_ERROR=2 refuses 'address space limit of 8.0 GiB' 'ulimit -v unlimited'
  [[ $stderr != *'is full'* && $stderr != *'none found'* ]]
}

@test "optional says which device it took, and why" {
  run -0 --separate-stderr net-check-device --use-gpu=optional --tf32
  [[ $output == 'GPU 0 (A100, capability 8.0) with TF32' ]]
  says 'using GPU 0' 'the only one'
  STAND_IN_GPUS=$T4 run -0 --separate-stderr net-check-device --use-gpu=optional
  [[ $output == CPU* ]]
  says 'warning: using the CPU, as this build has no code for GPU 0' 'CUDA_ARCH="75 80"'
  STAND_IN_GPUS='' run -0 --separate-stderr net-check-device --use-gpu=optional
  [[ $output == CPU* && $stderr == 'net-check-device: using the CPU, as the driver finds no GPU' ]]
}

@test "bf16 is for a GPU, and warns elsewhere" {
  run -0 --separate-stderr net-check-device --use-gpu=yes --precision=bf16
  [[ $output == 'GPU 0 (A100, capability 8.0) with bf16' ]]
  STAND_IN_GPUS='' run -0 --separate-stderr net-check-device --use-gpu=optional --precision=bf16
  says 'warning: --precision=bf16 has no effect on the CPU'
  run -2 --separate-stderr net-check-device --use-gpu=yes --precision=bf16 --tf32
  assert_one_error 'only one of --tf32 and --precision=bf16'
}

@test "--tf32 warns where it has no effect, and the CPU never loads the module" {
  HEARKEN_CUDA_MODULE=$MODULES/75-80/module.so STAND_IN_GPUS=$T4
  run -0 --separate-stderr net-check-device --use-gpu=yes --tf32
  says 'warning: --tf32 has no effect on GPU 0'
  LD_DEBUG=files run -0 --separate-stderr net-check-device --tf32
  says 'warning: --tf32 has no effect with --use-gpu=no' libfmt
  [[ $stderr != *libcuda* && $stderr != *module.so* ]]
}

@test "no driver" {
  mkdir none
  # The dynamic linker gives up at this file, so a real driver is not found either.
  touch none/libcuda.so.1
  LD_LIBRARY_PATH=$PWD/none:$LD_LIBRARY_PATH refuses 'no NVIDIA driver' 'Driver:  none found' nvidia-smi
}

@test "no device, a stub for a driver, and a driver that was half updated" {
  STAND_IN_GPUS='' refuses 'the driver finds no GPU' 'CUDA error 100' 'nvidia-smi -L'
  STAND_IN_INIT_ERROR=803 refuses 'different releases' reboot
  STAND_IN_INIT_ERROR=999 refuses 'CUDA does not start' 'CUDA error 999'
  STAND_IN_INIT_ERROR=34 refuses "the toolkit's stub"
  LD_LIBRARY_PATH=/a:/cuda/lib64/stubs:/b
  eval "$(fix_command)"
  [[ $LD_LIBRARY_PATH == /a:/b ]]
}

@test "a driver older than the toolkit" {
  STAND_IN_DRIVER=10020 refuses 'the driver supports CUDA 10.2, but this build needs 1' \
    'A100, capability 8.0' 'CUDA error 35' 'update the driver'
}

@test "PTX that the driver will not compile" {
  STAND_IN_GPUS=$H100
  STAND_IN_JIT_ERROR=222 refuses 'only PTX for GPU 0 (H100, capability 9.0), and that PTX is too new'
  [[ $(fix_command) == 'make '*' CUDA_ARCH="80 90"' ]]
  STAND_IN_JIT_ERROR=221 refuses libnvidia-ptxjitcompiler
  STAND_IN_JIT_ERROR=223 refuses CUDA_DISABLE_PTX_JIT
}

@test "a card that the toolkit has dropped" {
  STAND_IN_GPUS='Tesla K40,35,11000' refuses 'capability 3.5) is too old' 'no toolkit'
  STAND_IN_GPUS='Tesla V100,70,16000' refuses 'Tesla V100, capability 7.0'
  if [[ $stderr == *'made with CUDA 12'* ]]; then
    [[ $(fix_command) == *' CUDA_ARCH="70 80"' ]]
  else
    [[ $(fix_command) == *' NVCC=/usr/local/cuda-12.9/bin/nvcc CUDA_ARCH="70"' ]]
  fi
}

@test "a missing library" {
  sed 's/libcublas\.so\.../libcublas.so.99/g' "$HEARKEN_CUDA_MODULE" >module.so
  HEARKEN_CUDA_MODULE=module.so refuses 'the library libcublas.so.99 is missing' \
    'A100, capability 8.0' 'export LD_LIBRARY_PATH='
}

@test "a module that is damaged, or from another build" {
  sed -E 's/([0-9]\.[0-9]+\+)[0-9a-f]{8}/\1previous/' "$HEARKEN_CUDA_MODULE" >old.so
  HEARKEN_CUDA_MODULE=old.so refuses '+previous, but this tool is from' 'unset HEARKEN_CUDA_MODULE'
  mkdir bin lib
  cp "$(command -v net-check-device)" bin/
  mv old.so lib/libhearken-cuda.so
  unset HEARKEN_CUDA_MODULE
  PATH=$PWD/bin:$PATH
  refuses '+previous, but this tool is from' 'build them together'
  : >lib/libhearken-cuda.so
  refuses 'the CUDA module does not load' 'rm -f '
  rm -r lib
  refuses 'this build is for the CPU only' 'A100, capability 8.0' 'CUDA=yes'
}

@test "doctor takes a card that cannot be used for a fault, but not the lack of one" {
  STAND_IN_GPUS=$T4 run -1 --separate-stderr hearken doctor
  assert_one_error GPU
  [[ $output == *'GPU: none can be used, as this build has no code'*'CUDA_ARCH="75 80"' ]]
  STAND_IN_GPUS='' run hearken doctor
  [[ $output == *'the driver finds no GPU'* && $output != *'error: '*GPU* ]]
}
