#!/usr/bin/env bats
# What a real driver makes of other builds. tests/cli/gpu-diagnosis.bats has these on a stand-in.
# shellcheck disable=SC2154 # Bats sets stderr.
load ../../support/common
load ../../support/gpu
load ../../support/gpu-training

setup() {
  cd "$BATS_FILE_TMPDIR" || return
  require_gpu_tests ptx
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
