#!/usr/bin/env bash
# Time the GPU alternately with PyTorch, compare their outputs, and end with the tables. `make
# gpu-bench` calls this. It uses python3, or the environment in HEARKEN_TORCH.
#
# Usage:   tools/gpu/bench.sh [options]
# Example: GPU_LOGS=logs tools/gpu/with-pack.sh tools/gpu/bench.sh --minutes 20
set -euo pipefail
source "$(dirname "$(readlink -f "$0")")/../../utils/common.sh"
source "$HEARKEN_ROOT/tools/gpu/stages.bash"

minutes=8      # The most that it takes. Each stage's limit grows with this.
rehearse=false # Use the emulator and tiny sizes, and need no GPU.
parse_args 0 "$@"
start_stages gpu-bench
goals=(binaries build/gpu/bench/{net-steps,encoder-steps,feed-rate})
bench=("${HEARKEN_TORCH:+$HEARKEN_TORCH/bin/}python3" -B tools/bench/gpu_bench.py)

if $rehearse; then
  goals+=(emulator)
  bench+=(--rehearse)
fi
build_stage build 200 "${goals[@]}"
stage training 150 "${bench[@]}" training
stage wav2vec2 80 "${bench[@]}" wav2vec2
stage parakeet 130 "${bench[@]}" parakeet
stage feeding 90 "${bench[@]}" feeding
finish_stages '^\||^- |; PyTorch '
