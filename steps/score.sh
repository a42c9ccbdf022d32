#!/usr/bin/env bash
# Score lattices at each acoustic scale and word penalty, and print the best %WER line.
#
# Usage:   steps/score.sh [options] <data-dir> <graph-dir> <decode-dir>
# Example: steps/score.sh --weights-from exp/ctc/decode_valid data/test graph exp/ctc/decode_test
#
# Sweep on a validation set, and score a test set with --weights-from. Writes
# wer_<scale>_<penalty> for each pair and, for the best, weights, hyp.txt and best_wer. With no
# penalties, the files are wer_<scale>.
set -euo pipefail
source "$(dirname "$(readlink -f "$0")")/../utils/common.sh"
source "$HEARKEN_ROOT/steps/internal/ignored_words.sh"

cmd=run.pl                                               # Job runner: run.pl, queue.pl or slurm.pl, with any options.
acoustic_scales=0.3,0.4,0.5,0.6,0.7,0.85,1,1.2,1.5,2,2.5 # Acoustic scales to try, in rising order.
word_penalties=-4,-3,-2,-1,0,1,2,3,4.5,6                 # Word insertion penalties to try, in rising order.
weights_from=''                                          # Use only the scale and penalty that were best in this decode directory.
acwt_factor=1                                            # Multiplies each acoustic scale, but not in the names of files.
ignore_words=''                                          # Words that are not scored, with spaces between.
mode=all                                                 # all, or present to leave out utterances that have no lattice.
parse_args 3 "$@"
data=${args[0]} graph=${args[1]} dir=${args[2]}
require_files "$data/text" "$graph/words.txt"
require_made_by steps/decode_ctc_lat.sh "$dir/num_jobs"
if [[ -n $weights_from ]]; then
  require_made_by steps/score.sh "$weights_from/weights"
  read -r acoustic_scales word_penalties <"$weights_from/weights"
  acwt_factor=1
fi
require_number acwt_factor
IFS=', ' read -ra scales <<<"$acoustic_scales"
IFS=', ' read -ra penalties <<<"$word_penalties"
for weight in "${scales[@]:-}" "${penalties[@]}"; do
  [[ $weight =~ ^-?[0-9]*\.?[0-9]+$ ]] || die_of_usage "'$weight' is not a number, as weights must be"
done
if ((${#penalties[@]} == 0)); then penalties=(''); fi

rm -rf -- "$dir"/{wer_*,best_wer,weights,hyp.txt,scoring}
mkdir -p "$dir/scoring"
printf '%s\n' "${penalties[@]}" >"$dir/scoring/penalties"
printf '%s\n' "${scales[@]}" >"$dir/scoring/scales"
publish "$dir/scoring/text_filt" scored_words "$ignore_words" "$data/text"
run_jobs "$cmd" "${#penalties[@]}" "$dir/scoring/log/score.$JOB.log" \
  "$HEARKEN_ROOT/steps/internal/score_penalty.sh" --acwt-factor "$acwt_factor" --mode "$mode" \
  --ignore-words "$ignore_words" -- "$graph" "$dir" "$JOB"

# A matrix, with a row for each scale.
error_grid() {
  local row column errors
  echo '['
  for row in "${!scales[@]}"; do
    for column in "${!penalties[@]}"; do
      read -r _ _ _ errors _ <"$dir/wer_${scales[row]}${penalties[column]:+_${penalties[column]}}"
      printf '%s ' "$errors"
    done
    echo
  done
  echo ']'
}

best=$(error_grid | select-best-weights -)
read -r row column <<<"$best"
scale=${scales[row]} penalty=${penalties[column]}
if ((${#scales[@]} > 2 && (row == 0 || row == ${#scales[@]} - 1))); then
  warn "the best acoustic scale, $scale, is at an end of those tried; try a wider range"
fi
if ((${#penalties[@]} > 2 && (column == 0 || column == ${#penalties[@]} - 1))); then
  warn "the best word penalty, $penalty, is at an end of those tried; try a wider range"
fi

publish "$dir/hyp.txt" cat -- "$dir/scoring/$scale${penalty:+_$penalty}.txt"
publish "$dir/weights" echo "$(calculate "$scale * $acwt_factor") ${penalty:-0}"
publish "$dir/best_wer" head -n 1 -- "$dir/wer_$scale${penalty:+_$penalty}"
cat -- "$dir/best_wer"
