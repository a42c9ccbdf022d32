#!/usr/bin/env bash
# Prepare AN4 and festvox-ru for hearken train, as an4 and festvox_ru in the folder. Each has the
# data directory test, and all the rest as train, since hearken train holds out its own. festvox_ru
# also has extra.txt, for the language model. A corpus that is given as '' is found or downloaded.
#
# Usage:   tools/bench/gather-corpora.sh <an4-corpus> <festvox-corpus> <folder>
# Example: tools/bench/gather-corpora.sh '' '' build/corpora
set -euo pipefail
source "$(dirname "$(readlink -f "$0")")/../../utils/common.sh"

parse_args 3 "$@"
an4_corpus=${args[0]} work_dir=${args[2]}
if [[ -z $an4_corpus && -d ${HEARKEN_REFERENCE:-}/corpora/an4 ]]; then
  an4_corpus=$HEARKEN_REFERENCE/corpora/an4
fi

gather() {
  local data=$work_dir/recipes/$1/data file
  "$HEARKEN_ROOT/egs/$1/run.sh" --work-dir "$work_dir/recipes/$1" --corpus "$2" --stop-stage 1 >&2
  mkdir -p "$work_dir/$1"/{train,test}
  for file in wav.scp text utt2spk; do
    sort "$data"/{train,valid}/"$file" >"$work_dir/$1/train/$file"
    cp "$data/test/$file" "$work_dir/$1/test"
  done
}

gather an4 "$an4_corpus"
gather festvox_ru "${args[1]}"
cat "$work_dir"/recipes/festvox_ru/data/local/{fortunes,dictionary_words}.txt \
  >"$work_dir/festvox_ru/extra.txt"
