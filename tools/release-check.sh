#!/usr/bin/env bash
# Run the full recipes from the start and hold their word error rates to the release limits, and
# likewise int8, training in fp32 and hearken align. Wall times are printed, not checked. AN4
# comes from the reference data if that is there.
#
# Usage:   tools/release-check.sh [options]
# Example: tools/release-check.sh --an4-corpus ~/corpora/an4
set -euo pipefail
source "$(dirname "$(readlink -f "$0")")/../utils/common.sh"

work_dir=$HEARKEN_ROOT/build/release-check # Where the recipes write.
an4_corpus=''                              # A copy of AN4.
festvox_corpus=''                          # Where festvox-ru and fortunes-ru are unpacked.
parse_args 0 "$@"
if [[ -z $an4_corpus && -d ${HEARKEN_REFERENCE:-}/corpora/an4 ]]; then
  an4_corpus=$HEARKEN_REFERENCE/corpora/an4
fi
summary=() misses=0

# run_recipe NAME CORPUS SEED [OPTION...]: the download is not timed.
run_recipe() {
  local recipe=("$HEARKEN_ROOT/egs/$1/run.sh" --work-dir "$work_dir/$1" --corpus "$2" --seed "$3")
  recipe+=("${@:4}")
  "${recipe[@]}" --stop-stage 0
  local started=$SECONDS
  "${recipe[@]}" --stage 1
  summary+=("$1, seed $3${4:+, ${*:4}}: $((SECONDS - started)) s")
}

# rate RECIPE DECODE-DIR
rate() { awk '{ print $2 }' <"$work_dir/$1/exp/ctc/$2/best_wer"; }

# int8_loss RECIPE GRAPH DECODE-DIR: the points that the quantised network loses on the test set,
# with the weights that the original chose.
int8_loss() {
  local steps=$HEARKEN_ROOT/steps data=$work_dir/$1/data exp=$work_dir/$1/exp/ctc
  local config=(--config "$HEARKEN_ROOT/egs/$1/conf/decode.conf")
  net-quantize "$exp/final.nnet" "$exp/final.int8" &&
    "$steps/decode_ctc_lat.sh" "${config[@]}" --mdl final.int8 --skip-scoring true \
      "$data/$2" "$data/test" "$exp/$3_int8" >&2 &&
    "$steps/score.sh" "${config[@]}" --weights-from "$exp/$3_valid" \
      "$data/test" "$data/$2" "$exp/$3_int8" >&2 &&
    calculate "$(rate "$1" "$3_int8") - $(rate "$1" "$3_test")"
}

# judge TITLE LIMIT RATE...: the mean must not pass the limit.
judge() {
  local verdict
  verdict=$(echo "${@:3}" | awk -v limit="$2" '{
    for (i = 1; i <= NF; i++) sum += $i
    missed = sum > limit * NF + 1e-6
    printf "%.2f%% (%s), limit %s%%: %s", sum / NF, $0, limit, missed ? "MISSED" : "met"
    exit missed
  }') || misses=$((misses + 1))
  summary+=("$1: $verdict")
}

run_recipe festvox_ru "$festvox_corpus" 1
festvox_int8=$(int8_loss festvox_ru graph decode)
flat=() ngram=() alone=() int8=()
for seed in 1 2 3; do
  run_recipe an4 "$an4_corpus" "$seed"
  flat+=("$(rate an4 decode_flat_test)") ngram+=("$(rate an4 decode_ngram_test)")
  alone+=("$(rate an4 transcribe_test)") int8+=("$(int8_loss an4 graph_ngram decode_ngram)")
done
run_recipe an4 "$an4_corpus" 1 --precision fp32
"$HEARKEN_ROOT/tools/bench/alignment.py" "$work_dir"/{festvox_ru,alignment} ||
  misses=$((misses + 1))
judge "festvox_ru" 20 "$(rate festvox_ru decode_test)"
judge "an4, flat unigram" 5.9 "${flat[@]}"
judge "an4, n-gram" 4.5 "${ngram[@]}"
judge "an4, n-gram, one file at a time" 4.5 "${alone[@]}"
judge "an4 trained in fp32, n-gram" 5 "$(rate an4 decode_ngram_test)"
judge "festvox_ru, points lost in int8" 0.5 "$festvox_int8"
judge "an4, points lost in int8" 0.3 "${int8[@]}"
printf '%s\n' '' "${summary[@]}"
((misses == 0)) || die "$misses of the 8 limits missed"
