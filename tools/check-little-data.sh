#!/usr/bin/env bash
# Run hearken train with and without --from on ten minutes and on all of AN4 and of festvox-ru, and
# on AN4 joined into long recordings. Hold the word error rates, and the robustness of a model with
# an encoder, to their limits. Finished runs are not repeated. It needs NumPy, from tools/peers.sh.
#
# Usage:   tools/check-little-data.sh [options]
# Example: tools/peers.sh tools/check-little-data.sh --seeds 1
set -euo pipefail
source "$(dirname "$(readlink -f "$0")")/../utils/common.sh"

work_dir=$HEARKEN_ROOT/build/release-check/little-data # Where everything is written.
an4_corpus=''                                          # A copy of AN4.
festvox_corpus=''                                      # Where festvox-ru is unpacked.
seeds=3                                                # How many runs make each mean.
parse_args 0 "$@"

[[ -n ${HEARKEN_TORCH:-} ]] || die "NumPy is needed; run this under tools/peers.sh"
mkdir -p "$work_dir"
work_dir=$(absolute_path "$work_dir")
python=("$HEARKEN_TORCH/bin/python" -B) bench=$HEARKEN_ROOT/tools/bench

"$bench/gather-corpora.sh" "$an4_corpus" "$festvox_corpus" "$work_dir"
music=$("$HEARKEN_ROOT/tools/bench/download-music.sh" "$work_dir/music")

status=0
"${python[@]}" "$bench/little_data.py" --seeds "$seeds" "$work_dir"/{an4,festvox_ru,runs} || status=1
"${python[@]}" "$bench/robustness.py" --music "$music" "$work_dir" \
  '--from, ten minutes' "$work_dir"/{runs/an4-ten-from/1/model,an4/test} \
  '--from, all' "$work_dir"/{runs/an4-all-from/1/model,an4/test} || status=1
exit $status
