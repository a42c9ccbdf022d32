#!/usr/bin/env bash
# Make the data directories train, valid and test from AN4. Validation speakers leave the
# training set; the test set is CMU's.
#
# Usage:   egs/an4/local/prepare_data.sh <corpus-dir> <valid-speakers> <data-root>
# Example: egs/an4/local/prepare_data.sh an4 conf/valid_speakers data
set -euo pipefail
utils=$(dirname "$(readlink -f "$0")")/../../../utils
[[ -f $utils/stages.sh ]] || utils=$(hearken locate utils)
source "$utils/common.sh"

parse_args 3 "$@"
corpus=$(absolute_path "${args[0]}") valid_speakers=${args[1]} data=${args[2]}
for file in an4_{train,test}.{fileids,transcription} an4.dic an4.lm; do
  [[ -f $corpus/etc/$file ]] ||
    die "$corpus has no etc/$file; --corpus takes the folder of AN4 that holds etc/ and wav/"
done

# CMU's an251-fash-b becomes fash-an251-b, so that utterances sort by speaker.
# shellcheck disable=SC2016 # An awk function.
rename='function rename(id, parts) {
  split(id, parts, "-")
  return parts[2] "-" parts[1] "-" parts[3]
}'

# make_set CMU-SET DIR
make_set() {
  local list=$corpus/etc/an4_$1 key path audio
  mkdir -p "$2"
  awk "$rename"' { sub(/\r$/, "") } NF { id = $1; sub(/.*\//, "", id); print rename(id), $1 }' \
    <"$list.fileids" | while read -r key path; do
    for audio in "$corpus/wav/$path".{wav,flac,sph} ''; do
      if [[ -f $audio ]]; then break; fi
    done
    [[ -n $audio ]] || die "$list.fileids names $path, but wav/ has no such .wav, .flac or .sph file"
    printf '%s %s\n' "$key" "$audio"
  done | sort >"$2/wav.scp"
  awk "$rename"' { sub(/\r$/, "") } NF {
    line = rename(substr($NF, 2, length($NF) - 2))
    for (i = 1; i < NF; i++) if ($i != "<s>" && $i != "</s>") line = line " " $i
    print line
  }' <"$list.transcription" | sort >"$2/text"
  awk '{ split($1, parts, "-"); print $1, parts[1] }' <"$2/wav.scp" >"$2/utt2spk"
  fix-data-dir "$2"
}

make_set train "$data/local/train_and_valid"
make_set test "$data/test"
subset-data-dir --spk-list="$valid_speakers" "$data/local/train_and_valid" "$data/valid"
subset-data-dir --spk-list="$valid_speakers" --exclude "$data/local/train_and_valid" "$data/train"
