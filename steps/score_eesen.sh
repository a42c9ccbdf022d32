#!/usr/bin/env bash
# Score lattices with the options and files of the local/score.sh in Eesen's recipes.
#
# Usage:   steps/score_eesen.sh [options] <data-dir> <graph-dir> <decode-dir>
# Example: steps/score_eesen.sh --max-acwt 12 data/test data/graph exp/ctc/decode_test
#
# For each whole number n of the range, writes the best paths to scoring/<n>.tra and their error
# rate to wer_<n>. <UNK>, <NOISE> and <SPOKEN_NOISE> do not count, nor does an utterance with no
# lattice.
set -euo pipefail
source "$(dirname "$(readlink -f "$0")")/../utils/common.sh"
source "$HEARKEN_ROOT/steps/internal/ignored_words.sh"

cmd=run.pl          # Job runner: run.pl, queue.pl or slurm.pl, with any options.
min_acwt=5          # The lowest acoustic scale, in units of --acwt-factor.
max_acwt=10         # The highest acoustic scale, in units of --acwt-factor.
acwt_factor=0.1     # The step between acoustic scales.
word_ins_penalty='' # Costs of a word to try, such as 0.0,0.5; the files become wer_<n>_<cost>.
parse_args 3 "$@"
require_integer 1 min_acwt
require_integer "$min_acwt" max_acwt

exec "$HEARKEN_ROOT/steps/score.sh" --cmd "$cmd" --acwt-factor "$acwt_factor" --mode present \
  --acoustic-scales "$(seq -s , "$min_acwt" "$max_acwt")" --word-penalties "$word_ins_penalty" \
  --ignore-words "$EESEN_IGNORED_WORDS" -- "${args[@]}"
