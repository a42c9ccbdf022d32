#!/usr/bin/env bash
# Write wav.scp, the transcripts of every fourth speaker (dev.txt) and those of the rest (test.txt).
#
# Usage:   egs/wav2vec2/local/prepare_data.sh <corpus-dir> <data-dir>
# Example: egs/wav2vec2/local/prepare_data.sh LibriSpeech/dev-other work/data
set -euo pipefail
utils=$(dirname "$(readlink -f "$0")")/../../../utils
[[ -f $utils/stages.sh ]] || utils=$(hearken locate utils)
source "$utils/common.sh"

parse_args 2 "$@"
corpus=$(absolute_path "${args[0]}") data=${args[1]}
mkdir -p "$data"
find -L "$corpus" -name '*.flac' -printf '%f %p\n' | sed 's/\.flac / /' | publish "$data/wav.scp" sort
find -L "$corpus" -name '*.trans.txt' -exec cat {} + | publish "$data/text" sort

for set in dev test; do
  # shellcheck disable=SC2016 # For awk.
  publish "$data/$set.txt" awk -F - -v set="$set" '
    !($1 in place) { place[$1] = speakers++ }
    (place[$1] % 4 == 0) == (set == "dev")' <"$data/text"
done
[[ -s $data/wav.scp && -s $data/test.txt ]] ||
  die "$corpus needs .flac and .trans.txt files of two speakers or more, as LibriSpeech has them"
