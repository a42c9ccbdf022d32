#!/usr/bin/env bash
# One job of steps/score.sh: scores every acoustic scale at the n-th word penalty.
#
# Usage:   steps/internal/score_penalty.sh [options] <graph-dir> <decode-dir> <n>
# Example: steps/internal/score_penalty.sh data/graph exp/ctc/decode_valid 1
set -euo pipefail
source "$(dirname "$(readlink -f "$0")")/../../utils/common.sh"
source "$HEARKEN_ROOT/steps/internal/ignored_words.sh"

acwt_factor=1   # Multiplies each acoustic scale, but not in the names of files.
mode=all        # all, or present to leave out utterances that have no lattice.
ignore_words='' # Words that are not scored, with spaces between.
parse_args 3 "$@"
graph=${args[0]} dir=${args[1]}
penalty=$(awk -v line="${args[2]}" 'NR == line' <"$dir/scoring/penalties")
ending=${penalty:+_$penalty}
mapfile -t scales <"$dir/scoring/scales"
lattices=$dir/scoring/lattices$ending.ark
trap 'rm -f -- "$lattices"' EXIT

# Joined gzip files are one gzip file.
cat -- "$dir"/lat.*.gz |
  lattice-add-penalty --word-ins-penalty="${penalty:-0}" ark:- "ark:$lattices"
for scale in "${scales[@]}"; do
  lattice-best-path --acoustic-scale="$(calculate "$scale * $acwt_factor")" "ark:$lattices" \
    "ark,t:$dir/scoring/$scale$ending.tra"
done

# All scales go through one int2sym, because reading a large vocabulary is the slow part.
for scale in "${scales[@]}"; do
  awk -v name="$scale$ending" '{ print name, $0 }' <"$dir/scoring/$scale$ending.tra"
done | int2sym --field=3- "$graph/words.txt" | without_words "$ignore_words" 3 |
  DIR=$dir/scoring awk '{ print substr($0, length($1) + 2) >(ENVIRON["DIR"] "/" $1 ".txt") }'

for scale in "${scales[@]}"; do
  publish "$dir/wer_$scale$ending" \
    compute-wer --mode="$mode" "ark:$dir/scoring/text_filt" "ark:$dir/scoring/$scale$ending.txt"
done
