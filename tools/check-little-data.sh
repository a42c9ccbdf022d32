#!/usr/bin/env bash
# Run hearken train with and without --from on ten minutes and on all of AN4 and of festvox-ru, and
# on AN4 joined into long recordings. Hold the word error rates, and the robustness of a model with
# an encoder, to their limits. A run that today's tools have finished is not repeated.
#
# Usage:   tools/peers.sh tools/check-little-data.sh [options]
# Example: tools/peers.sh tools/check-little-data.sh --seeds 1
set -euo pipefail
source "$(dirname "$(readlink -f "$0")")/../utils/common.sh"
source "$HEARKEN_ROOT/tools/release/models.bash"

seeds=3                                    # How many runs make each mean. All of festvox-ru, and joined AN4, get one.
runs=''                                    # Only train these runs, such as 'an4-ten-from/1 an4-all-plain/2', and check no limit.
work_dir=$HEARKEN_ROOT/build/release-check # Where everything is written.
an4_corpus=''                              # A copy of AN4; by default the reference data's, or a download.
festvox_corpus=''                          # Where festvox-ru and fortunes-ru are unpacked; by default a download.
parse_args 0 "$@"
require_integer 1 seeds
require_peers
start_check
use_models

if [[ -n $runs ]]; then
  read -ra chosen <<<"$runs"
  train_runs "${chosen[@]}"
  exit
fi

music=$(find_music)
for ((seed = 1; seed <= seeds; seed++)); do
  train_runs {an4-ten,an4-all,festvox_ru-ten}-{plain,from}/"$seed"
done
train_runs an4-joined-from/1 festvox_ru-all-{plain,from}/1
status=0
"${python[@]}" "$BENCH/little_data.py" --seeds "$seeds" "$models"/{an4,festvox_ru,runs} || status=1
"${python[@]}" "$BENCH/robustness.py" --music "$music" "$models/robustness" \
  '--from, ten minutes' "$models"/{runs/an4-ten-from/1/model,an4/test} \
  '--from, all' "$models"/{runs/an4-all-from/1/model,an4/test} || status=1
exit $status
