#!/usr/bin/env bash
# Measure live recognition, and hold it to its limits: the word error rates of streaming models,
# their latency, many streams through the server, a day of audio, pocketsphinx, and Parakeet on one
# core. Models that have been trained are not trained again. It needs tools/peers.sh.
#
# Usage:   tools/check-live.sh [options]
# Example: tools/peers.sh tools/check-live.sh --rows 'latency streams'
set -euo pipefail
source "$(dirname "$(readlink -f "$0")")/../utils/common.sh"

work_dir=$HEARKEN_ROOT/build/release-check/live                  # Where everything is written.
an4_corpus=${HEARKEN_REFERENCE:-}/corpora/an4                    # A copy of AN4.
festvox_corpus=''                                                # Where festvox-ru is unpacked.
rows='wer latency streams day connections pocketsphinx parakeet' # What to measure.
parse_args 0 "$@"

[[ -n ${HEARKEN_CLIENTS:-} ]] || die "the server's clients are needed; run this under tools/peers.sh"
[[ -d $an4_corpus ]] || die "$an4_corpus is missing; set HEARKEN_REFERENCE to the reference data"
"$HEARKEN_ROOT/tools/dependencies.sh" --install release
mkdir -p "$work_dir"
work_dir=$(absolute_path "$work_dir")
[[ -f $work_dir/festvox_ru/extra.txt ]] ||
  "$HEARKEN_ROOT/tools/bench/gather-corpora.sh" "$an4_corpus" "$festvox_corpus" "$work_dir"
read -ra chosen <<<"$rows"
"$HEARKEN_CLIENTS/bin/python" -B "$HEARKEN_ROOT/tools/bench/live.py" "$work_dir" "$an4_corpus" \
  "${HEARKEN_REFERENCE:-}/corpora/librispeech-test-other" "${chosen[@]}"
