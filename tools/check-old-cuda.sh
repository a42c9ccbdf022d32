#!/usr/bin/env bash
# Compile the kernels with the oldest toolkit that we support, for a card that the newest has
# dropped. The toolkit is installed from conda-forge, once, under ${XDG_CACHE_HOME:-~/.cache}/hearken.
#
# Usage:   tools/check-old-cuda.sh
# Example: tools/check-old-cuda.sh
set -euo pipefail
source "$(dirname "$(readlink -f "$0")")/../utils/common.sh"
parse_args 0 "$@"

toolkit=${XDG_CACHE_HOME:-$HOME/.cache}/hearken/cuda-12.0
if [[ ! -f $toolkit/.complete ]]; then
  command -v micromamba >/dev/null || die "installing CUDA 12.0 needs micromamba; put it on the PATH"
  rm -rf "$toolkit"
  micromamba create --yes --prefix "$toolkit" --override-channels --channel conda-forge \
    cuda-{nvcc-tools,nvcc-impl,cudart-dev}=12.0 >/dev/null
  touch "$toolkit/.complete"
fi
make --no-print-directory -C "$HEARKEN_ROOT" -j"$(core_count)" cuda-kernels WERROR=1 CUDA=yes \
  NVCC="$toolkit/bin/nvcc" CUDA_ARCH=70 CUDA_OBJ=build/cuda-12.0
