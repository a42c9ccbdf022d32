#!/usr/bin/env bash
# Train on AN4 with the recipe, with hearken train, and with hearken train on single words that are
# cut from it. Then print each model's errors with silence, noise, music and phrase lists, and hold
# them to their limits. A model that today's tools have trained is not trained again.
#
# Usage:   tools/peers.sh tools/check-robustness.sh [options]
# Example: tools/peers.sh tools/check-robustness.sh --an4-corpus ~/corpora/an4
set -euo pipefail
source "$(dirname "$(readlink -f "$0")")/../utils/common.sh"
source "$HEARKEN_ROOT/tools/release/models.bash"

work_dir=$HEARKEN_ROOT/build/release-check # Where everything is written.
an4_corpus=''                              # A copy of AN4; by default the reference data's, or a download.
festvox_corpus=''                          # Where festvox-ru and fortunes-ru are unpacked; by default a download.
parse_args 0 "$@"
require_peers
start_check
use_recipe_runs
use_models
music=$(find_music)
recipe=$recipe_runs/an4-1 clips=$work_dir/single-words
run_recipe an4 1 >&2
train_runs an4-all-plain/1 >&2

key=$(printf '%s\n' "$recipes_key" "$an4_corpus" && source_checksum tools/bench/cut_words.py)
use_cache_dir "$clips" "$key"
hold_lock "$clips/model"
if [[ ! -f $clips/cut ]]; then
  for set in train test; do
    "${python[@]}" "$BENCH/cut_words.py" "$recipe/model" "$models/an4/$set" "$clips/$set"
  done
  touch "$clips/cut"
fi
hearken train "$clips/train" "$clips/model" >&2

"${python[@]}" "$BENCH/robustness.py" --music "$music" "$clips" \
  'AN4 recipe' "$recipe/model" "$models/an4/test" \
  'hearken train' "$models/runs/an4-all-plain/1/model" "$models/an4/test" \
  'hearken train, single words' "$clips/model" "$clips/test"
