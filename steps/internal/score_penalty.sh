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
for scale in "${scales[@]}"; do
  hypotheses=$dir/scoring/${scale}_$penalty.txt
  lattice-best-path --acoustic-scale="$scale" "ark:$lattices" ark,t:- |
    publish "$hypotheses" int2sym --field=2- "$graph/words.txt"
  publish "$dir/wer_${scale}_$penalty" \
    compute-wer --mode=all "ark:$data/text" "ark:$hypotheses"
done
