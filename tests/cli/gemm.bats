#!/usr/bin/env bats
# Which engine multiplies matrices: OpenBLAS or our own kernel.
# shellcheck disable=SC2154 # Bats sets stderr.
load ../support/common
load ../support/toy-corpus

setup() {
  cd "$BATS_TEST_TMPDIR" || return
  model-topo --input-feat-dim 200 --lstm-layer-num 1 --lstm-cell-dim 200 --target-num 9 |
    net-initialize - net
}

# make_feats FRAMES
make_feats() {
  awk -v frames="$1" 'BEGIN {
    print "a ["
    for (t = 0; t < frames; t++) for (i = 1; i <= 200; i++) printf "%.2f%s", sin(t * i), i < 200 ? " " : "\n"
    print "]"
  }' >feats.txt
}

# score OUTPUT [OPTION...]: also leaves the libraries that were loaded in the file `loaded`.
score() { LD_DEBUG=files net-output-extract --num-threads=1 "${@:2}" net ark:feats.txt "ark,t:$1" 2>loaded; }

@test "both engines give the same scores, and HEARKEN_GEMM chooses one" {
  make_feats 800
  HEARKEN_GEMM=blas score blas.txt
  grep -q libopenblas loaded
  HEARKEN_GEMM=builtin score builtin.txt
  run -1 grep -q libopenblas loaded
  score default.txt
  close_numbers 0.00001 blas.txt builtin.txt
  close_numbers 0.00001 default.txt builtin.txt
  HEARKEN_GEMM=mkl run -1 --separate-stderr net-check-device
  assert_one_error 'HEARKEN_GEMM must be auto, blas or builtin'
}

@test "OpenBLAS is loaded for large products and for a CPU with no tuned kernel, and otherwise not" {
  [[ $(net-check-device) == *avx* ]] || skip 'needs AVX2'
  make_feats 800
  score out.txt
  grep -q libopenblas loaded
  score out.txt --precision=int16
  run -1 grep -q libopenblas loaded
  make_feats 20
  score out.txt
  run -1 grep -q libopenblas loaded
  HEARKEN_SIMD=portable score out.txt
  grep -q libopenblas loaded
  LD_DEBUG=files add-deltas ark:feats.txt ark:deltas.ark 2>loaded
  run -1 grep -q libopenblas loaded
}

@test "doctor names the engine, which is ours where OpenBLAS would be slow" {
  [[ $(net-check-device) == *avx* ]] || skip 'needs AVX2'
  export CUDA_VISIBLE_DEVICES='' HEARKEN_SIMD=avx2
  OPENBLAS_CORETYPE=Haswell run -0 hearken doctor
  [[ $output == *'GEMM: OpenBLAS '*' (Haswell kernels) for large products'* ]]
  OPENBLAS_CORETYPE=Prescott run -0 hearken doctor
  [[ $output == *'GEMM: our own kernel, as OpenBLAS '*'does not use avx2'* ]]
  HEARKEN_GEMM=blas run -0 hearken doctor
  [[ $output == *'GEMM: OpenBLAS '*'as HEARKEN_GEMM=blas'* ]]
}

@test "a limit on address space cannot make OpenBLAS hang" {
  [[ $(ldd "$(command -v net-output-extract)") != *san.so* ]] || skip 'a sanitizer needs more address space'
  make_feats 800
  (ulimit -v 150000 && timeout 60 net-output-extract --num-threads=1 net ark:feats.txt ark,t:limited.txt)
  score free.txt
  close_numbers 0.00001 limited.txt free.txt
}
