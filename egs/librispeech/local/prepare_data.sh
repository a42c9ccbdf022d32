#!/usr/bin/env bash
# Make one data directory from parts of LibriSpeech. A speaker is a reader, with all their chapters.
#
# Usage:   egs/librispeech/local/prepare_data.sh <corpus-dir> <part>... <data-dir>
# Example: egs/librispeech/local/prepare_data.sh LibriSpeech train-clean-100 data/train
set -euo pipefail
utils=$(dirname "$(readlink -f "$0")")/../../../utils
[[ -f $utils/stages.sh ]] || utils=$(hearken locate utils)
source "$utils/common.sh"

parse_args 3+ "$@"
corpus=$(absolute_path "${args[0]}") data=${args[-1]}
folders=()
for part in "${args[@]:1:${#args[@]}-2}"; do
  transcripts=("$corpus/$part"/*/*/*.trans.txt)
  [[ -f ${transcripts[0]} ]] ||
    die "$corpus/$part has no <reader>/<chapter>/*.trans.txt; check --corpus and the part's name"
  folders+=("$corpus/$part")
done

mkdir -p -- "$data"
find -L "${folders[@]}" -name '*.trans.txt' ! -name '.*' -print0 | xargs -0 copy-text |
  sort >"$data/text"
find -L "${folders[@]}" \( -name '*.flac' -o -name '*.wav' \) ! -name '.*' |
  awk -F / '{ key = $NF; sub(/\.[a-z]+$/, "", key); print key, $0 }' | sort -u -k1,1 >"$data/wav.scp"
awk 'NF { split($1, parts, "-"); print $1, parts[1] }' <"$data/text" >"$data/utt2spk"
# A set that lacked some of its utterances would give a score that compares with nothing.
validate-data-dir --no-feats "$data" ||
  die "the transcripts and the audio in ${folders[*]} do not match; unpack the corpus again"
fix-data-dir "$data"
