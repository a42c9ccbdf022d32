#!/usr/bin/env bash
# Estimate a Kneser-Ney n-gram from a data directory's transcripts, and write <lm-dir>/lm.arpa.
#
# Usage:   steps/train_lm.sh [options] <data-dir> <lm-dir>
# Example: steps/train_lm.sh --order 3 --word-list words.txt data/train data/lm
set -euo pipefail
source "$(dirname "$(readlink -f "$0")")/../utils/common.sh"

cmd=run.pl           # Job runner.
order=3              # Length of the longest n-grams.
extra_text=''        # More text: a sentence on each line, with no keys.
held_out=''          # Transcripts, with keys, whose sentences the model must not see.
word_list=''         # Words that the model must allow even if no text has them.
word_list_weight=0.1 # Unigram probability that those words share.
parse_args 2 "$@"
data=${args[0]} dir=${args[1]}
require_files "$data/text" ${extra_text:+"$extra_text"} ${held_out:+"$held_out"} \
  ${word_list:+"$word_list"}

# sentences FIRST-FIELD: the words of each line, with single spaces between them.
sentences() {
  tr '\r' '\n' | awk -v first="$1" '{
    if (NR == 1) sub(/^\357\273\277/, "")
    line = $first
    for (i = first + 1; i <= NF; i++) line = line " " $i
    if (line != "") print line
  }'
}

usable_sentences() {
  { sentences 2 <"$data/text" && sentences 1 <"${extra_text:-/dev/null}"; } |
    HELD_OUT=$dir/held_out.txt awk '
      BEGIN { while ((getline line < ENVIRON["HELD_OUT"]) > 0) held_out[line] }
      !($0 in held_out)'
}

for file in "$data/text" "$extra_text" "$held_out"; do
  # read succeeds only if it meets a zero byte.
  if [[ -n $file ]] && IFS= read -r -d '' _ < <(head -c 4096 -- "$file"); then
    die "$file is not UTF-8 text; decompress it, or convert it with iconv -t UTF-8"
  fi
done

mkdir -p "$dir"
publish "$dir/held_out.txt" sentences 2 <"${held_out:-/dev/null}"
publish "$dir/sentences.txt" usable_sentences
options=(--order="$order")
if [[ -n $word_list ]]; then
  options+=(--word-list="$word_list" --word-list-weight="$word_list_weight")
fi
run_job "$cmd" "$dir/log/estimate.log" \
  estimate-ngram "${options[@]}" "$dir/sentences.txt" "$dir/lm.arpa"
show_report "$dir/log/estimate.log"
