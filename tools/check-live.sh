#!/usr/bin/env bash
# Measure live recognition, and hold it to its limits: the word error rates of streaming models,
# their latency, many streams through the server, a day of audio, pocketsphinx, and Parakeet on one
# core. A model that today's tools have trained is not trained again.
#
# Usage:   tools/peers.sh tools/check-live.sh [options]
# Example: tools/peers.sh tools/check-live.sh --rows 'latency streams'
set -euo pipefail
source "$(dirname "$(readlink -f "$0")")/../utils/common.sh"
source "$HEARKEN_ROOT/tools/release/models.bash"

rows='wer latency streams day connections pocketsphinx parakeet' # What to measure, with spaces between.
work_dir=$HEARKEN_ROOT/build/release-check # Where everything is written.
an4_corpus=''                              # A copy of AN4; by default the reference data's, or a download.
festvox_corpus=''                          # Where festvox-ru and fortunes-ru are unpacked; by default a download.
parse_args 0 "$@"
read -ra chosen <<<"$rows"
librispeech=$HEARKEN_REFERENCE/corpora/librispeech-test-other
[[ $rows != *parakeet* || -d $librispeech ]] ||
  die "$librispeech is missing; set HEARKEN_REFERENCE to the reference data"
require_peers
"$HEARKEN_ROOT/tools/dependencies.sh" --install release
start_check
use_models

# share_offline_model CORPUS SEED: the other checks train the same model, under another name.
share_offline_model() {
  train_runs "$1-all-plain/$2"
  ln -sfn "$1-all-plain/$2/model" "$models/runs/$1-offline-$2"
}

hold_lock "$models/live"
if [[ $rows == *wer* ]]; then
  for seed in 1 2 3; do share_offline_model an4 "$seed"; done
  share_offline_model festvox_ru 1
elif [[ $rows == *pocketsphinx* ]]; then
  share_offline_model an4 1
fi
"$HEARKEN_CLIENTS/bin/python" -B -u "$BENCH/live.py" "$models" "$an4_corpus" "$librispeech" "${chosen[@]}"
