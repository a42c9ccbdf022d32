#!/usr/bin/env bash
# Run the recipes in full and hold their word error rates to limits: as they are, with the network in
# int8, and trained in fp32. hearken align is measured with festvox-ru's model. Wall times are printed,
# not checked. A run that today's tools have finished is not repeated.
#
# Usage:   tools/check-recipes.sh [options]
# Example: tools/check-recipes.sh --recipes an4 --an4-corpus ~/corpora/an4
set -euo pipefail
source "$(dirname "$(readlink -f "$0")")/../utils/common.sh"
source "$HEARKEN_ROOT/tools/release/models.bash"

recipes='an4 festvox_ru'                   # Which recipes to run, with spaces between.
work_dir=$HEARKEN_ROOT/build/release-check # Where everything is written.
an4_corpus=''                              # A copy of AN4; by default the reference data's, or a download.
festvox_corpus=''                          # Where festvox-ru and fortunes-ru are unpacked; by default a download.
parse_args 0 "$@"
[[ $recipes =~ ^\ *((an4|festvox_ru)(\ +|$))+$ ]] || die_of_usage "--recipes takes an4 and festvox_ru, not '$recipes'"
start_check
use_recipe_runs
summary=() failed=false

# rate RUN DECODE-DIR
rate() { awk '{ print $2 }' <"$recipe_runs/$1/exp/ctc/$2/best_wer"; }

# int8_loss RUN GRAPH DECODE-DIR: the points that the quantised network loses on the test set, with the
# weights that the original chose.
int8_loss() {
  local steps=$HEARKEN_ROOT/steps data=$recipe_runs/$1/data exp=$recipe_runs/$1/exp/ctc
  local config=(--config "$HEARKEN_ROOT/egs/${1%%-*}/conf/decode.conf")
  net-quantize "$exp/final.nnet" "$exp/final.int8"
  "$steps/decode_ctc_lat.sh" "${config[@]}" --mdl final.int8 --skip-scoring true \
    "$data/$2" "$data/test" "$exp/$3_int8" >&2
  "$steps/score.sh" "${config[@]}" --weights-from "$exp/$3_valid" \
    "$data/test" "$data/$2" "$exp/$3_int8" >&2
  calculate "$(rate "$1" "$3_int8") - $(rate "$1" "$3_test")"
}

# judge TITLE LIMIT RUNS FUNCTION ARGUMENT...: the mean of what the function gives for each run must not
# pass the limit.
judge() {
  local run value values=() mean verdict=met
  for run in $3; do
    value=$("$4" "$run" "${@:5}")
    is_number "$value" || die "$recipe_runs/$run gives no figure for '$1'; remove that folder"
    values+=("$value")
  done
  mean=$(calculate "($(printf '(%s) + ' "${values[@]}") 0) / ${#values[@]}")
  if (($(calculate "$mean > $2 + 1e-6"))); then verdict=MISSED failed=true; fi
  summary+=("$(printf '%s: %.2f%% (%s), limit %s%%: %s' "$1" "$mean" "${values[*]}" "$2" "$verdict")")
}

check_an4() {
  local seed seeds='an4-1 an4-2 an4-3'
  for seed in 1 2 3; do run_recipe an4 "$seed"; done
  run_recipe an4 1 fp32
  judge "an4, flat unigram" 5.9 "$seeds" rate decode_flat_test
  judge "an4, n-gram" 4.5 "$seeds" rate decode_ngram_test
  judge "an4, n-gram, one file at a time" 4.5 "$seeds" rate transcribe_test
  judge "an4 trained in fp32, n-gram" 5 an4-1-fp32 rate decode_ngram_test
  judge "an4, points lost in int8" 0.3 "$seeds" int8_loss graph_ngram decode_ngram
}

check_festvox_ru() {
  run_recipe festvox_ru 1
  "$BENCH/alignment.py" "$recipe_runs"/{festvox_ru-1,alignment} || { summary+=("hearken align: MISSED") && failed=true; }
  judge "festvox_ru" 20 festvox_ru-1 rate decode_test
  judge "festvox_ru, points lost in int8" 0.5 festvox_ru-1 int8_loss graph decode
}

for recipe in $recipes; do
  "check_$recipe"
  for run in "$recipe_runs/$recipe"-*/; do
    if [[ -f $run/seconds ]]; then summary+=("$(basename "$run") took $(<"$run/seconds") s"); fi
  done
done
printf '%s\n' '' "${summary[@]}"
if $failed; then die "the limits marked MISSED were exceeded"; fi
