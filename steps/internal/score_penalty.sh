#!/usr/bin/env bash
# One job of steps/score.sh: scores every acoustic scale at the n-th word penalty.
#
# Usage:   steps/internal/score_penalty.sh <data-dir> <graph-dir> <decode-dir> <n>
# Example: steps/internal/score_penalty.sh data/valid data/graph exp/ctc/decode_valid 1
set -euo pipefail
source "$(dirname "$(readlink -f "$0")")/../../utils/common.sh"

parse_args 4 "$@"
data=${args[0]} graph=${args[1]} dir=${args[2]}
penalty=$(awk -v line="${args[3]}" 'NR == line' <"$dir/scoring/penalties")
mapfile -t scales <"$dir/scoring/scales"
lattices=$dir/scoring/penalty_$penalty.ark
trap 'rm -f -- "$lattices"' EXIT

# Joined gzip files are one gzip file.
cat -- "$dir"/lat.*.gz | lattice-add-penalty --word-ins-penalty="$penalty" ark:- "ark:$lattices"

# All scales go through one int2sym, because reading a large vocabulary is the slow part.
for scale in "${scales[@]}"; do
  lattice-best-path --acoustic-scale="$scale" "ark:$lattices" ark,t:- |
    awk -v scale="$scale" '{ print scale, $0 }'
done | int2sym --field=3- "$graph/words.txt" | DIR=$dir/scoring awk -v penalty="$penalty" '
  { print substr($0, length($1) + 2) >(ENVIRON["DIR"] "/" $1 "_" penalty ".txt") }'

for scale in "${scales[@]}"; do
  publish "$dir/wer_${scale}_$penalty" \
    compute-wer --mode=all "ark:$data/text" "ark:$dir/scoring/${scale}_$penalty.txt"
done
