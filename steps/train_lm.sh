#!/usr/bin/env bash
# Estimate a Kneser-Ney n-gram from a data directory's transcripts, and write <lm-dir>/lm.arpa.
#
# Usage:   steps/train_lm.sh [options] <data-dir> <lm-dir>
# Example: steps/train_lm.sh --order 3 --word-list words.txt data/train data/lm
set -euo pipefail
source "$(dirname "$(readlink -f "$0")")/../utils/common.sh"

cmd=run.pl           # Job runner: run.pl, queue.pl or slurm.pl, with any options.
order=3              # Length of the longest n-grams.
extra_text=''        # More text: a sentence on each line, with no keys.
held_out=''          # Transcripts, with keys, whose sentences the model must not see.
word_list=''         # Words that the model must allow even if no text has them.
word_list_weight=0.1 # Unigram probability that the words of --word-list share.
parse_args 2 "$@"
data=${args[0]} dir=${args[1]}
require_files "$data/text" ${extra_text:+"$extra_text"} ${held_out:+"$held_out"} \
  ${word_list:+"$word_list"}

mkdir -p "$dir"
text-to-sentences --extra-text="$extra_text" --held-out="$held_out" "$data/text" \
  "$dir/sentences.txt"
options=(--order="$order")
if [[ -n $word_list ]]; then
  options+=(--word-list="$word_list" --word-list-weight="$word_list_weight")
fi
run_job "$cmd" "$dir/log/estimate.log" \
  estimate-ngram "${options[@]}" "$dir/sentences.txt" "$dir/lm.arpa"
show_report "$dir/log/estimate.log"
