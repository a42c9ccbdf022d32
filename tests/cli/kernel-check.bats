#!/usr/bin/env bats
# tools/gpu/check-kernels.sh, on kernels with planted faults.
load ../support/common

@test "the check of ptxas's report finds a stack array and lost occupancy" {
  command -v nvcc >/dev/null || skip_without nvcc
  cat >planted.cu <<'END'
__global__ void StackKernel(float* x, int n) {
  float values[500];
  for (int i = 0; i < n; ++i) values[i] = x[i];
  x[0] = values[int(x[1])];
}
__global__ void GreedyKernel(volatile float* x) {
  float values[100];
#pragma unroll
  for (int i = 0; i < 100; ++i) values[i] = x[i];
#pragma unroll
  for (int i = 0; i < 100; ++i) x[i] = values[99 - i];
}
END
  KERNEL_FOLDER=$PWD run -1 "$ROOT/tools/gpu/check-kernels.sh" nvcc
  [[ $output == *'StackKernel on '*'2000 bytes of stack'* && $output == *'GreedyKernel on '*'room for 2 blocks'* ]]
}
