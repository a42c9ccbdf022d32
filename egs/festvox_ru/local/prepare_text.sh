#!/usr/bin/env bash
# Write, in <data-root>/local: the language model's extra text, fortunes.txt, and word list,
# dictionary_words.txt; the decoding lexicon, dict, which takes nothing from held-out transcripts;
# and dict_train, with the same units, which spells the training and validation transcripts.
#
# Usage:   egs/festvox_ru/local/prepare_text.sh <voice-dir> <fortunes-dir> <data-root>
# Example: egs/festvox_ru/local/prepare_text.sh msu_ru_nsh_clunits fortunes/ru data
set -euo pipefail
here=$(dirname "$(readlink -f "$0")")
utils=$here/../../../utils
[[ -f $utils/stages.sh ]] || utils=$(hearken locate utils)
source "$utils/common.sh"

parse_args 3 "$@"
dictionary=${args[0]}/dict/msu_ru_nsh_dict.scm fortunes=${args[1]} data=${args[2]}
out=$data/local
require_files "$dictionary" "$data"/{train,valid}/text

normalize() { awk -f "$here/normalize.awk"; }

# words FIRST-FIELD
words() { awk -v first="$1" '{ for (i = first; i <= NF; i++) print $i }'; }

# A fortune ends at a line with %, and a line that starts with -- names its author. A sentence with
# digits or Latin letters would be left with a gap, so it goes.
fortune_sentences() {
  local file
  for file in "$fortunes"/*; do
    if [[ $file != *.dat && $file != *.u8 ]]; then cat -- "$file" && printf '\n%%\n'; fi
  done | awk '
    /^[ \t]+--/ { next }
    !/^%/ { fortune = fortune " " $0; next }
    {
      count = split(fortune, sentences, /[.!?]/)
      for (i = 1; i <= count; i++) if (sentences[i] !~ /[0-9A-Za-z]/) print sentences[i]
      fortune = ""
    }'
}

fortune_sentences | normalize | publish "$out/fortunes.txt" sort -u
# Entries are ("word" part-of-speech (stress)), now and then two on a line.
awk -F '"' '{ for (i = 2; i < NF; i += 2) print $i }' <"$dictionary" | normalize | words 1 |
  publish "$out/dictionary_words.txt" sort -u

{ words 2 <"$data/train/text" && words 1 <"$out/fortunes.txt"; } |
  publish "$out/decoding_words.txt" sort -u -- - "$out/dictionary_words.txt"
make-char-lexicon "$out/decoding_words.txt" "$out/dict"

cat -- "$data"/{train,valid}/text | words 2 | publish "$out/training_words.txt" sort -u
make-char-lexicon "$out/training_words.txt" "$out/dict_train"
cp -- "$out/dict/units.txt" "$out/dict_train/units.txt"
