#!/usr/bin/env bash
# Run the tests that need a real GPU. `make gpu-check` builds them and calls this.
#
# Usage:   tools/gpu/check.sh <build-dir>
# Example: tools/gpu/with-pack.sh tools/gpu/check.sh build/gpu
set -euo pipefail
source "$(dirname "$(readlink -f "$0")")/../../utils/common.sh"

parse_args 1 "$@"
build=$(absolute_path "${args[0]}")
export HEARKEN_BIN=$build/bin HEARKEN_GPU_TESTS=$build/gpu-tests HEARKEN_UNIT_TESTS=$build/unit-tests
export HEARKEN_TEST_GPU=1 GTEST_FILTER='Backends/*'

"$HEARKEN_BIN/net-check-device" --use-gpu=yes >/dev/null
# Only for the record: it finds fault with a pack, which has neither FFmpeg nor OpenBLAS.
"$HEARKEN_BIN/hearken" doctor || true
"$HEARKEN_ROOT/tools/run-tests.sh" --unit "$HEARKEN_UNIT_TESTS" --timing "$HEARKEN_ROOT/tests/gpu"
