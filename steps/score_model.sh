#!/usr/bin/env bash
# Transcribe each file of a data directory by itself, as a user would, and score the words.
#
# Usage:   steps/score_model.sh [options] <model-dir> <data-dir> <out-dir>
# Example: steps/score_model.sh model data/test exp/ctc/transcribe_test
#
# wav.scp must name a plain file for each utterance. Writes hyp.txt and best_wer.
set -euo pipefail
source "$(dirname "$(readlink -f "$0")")/../utils/common.sh"

use_gpu=''    # yes, no, or optional to fall back on the CPU.
tf32=''       # true lets a GPU multiply with 10-bit fractions.
max_memory='' # Cap on the network's memory, such as 2G.
parse_args 3 "$@"
check_device run.pl
model=${args[0]} data=${args[1]} dir=${args[2]}
require_files "$data/wav.scp" "$data/text"
mkdir -p "$dir"
rm -f "$dir/best_wer"

# The lines come in the order of wav.scp, whose keys replace the files' names.
transcribe() {
  local path
  while read -r _ path; do printf '%s\0' "$path"; done <"$data/wav.scp" |
    xargs -0 hearken transcribe "${device_flags[@]}" -- "$model" |
    awk '{ $1 = ""; print }' | paste -d '' <(awk '{ print $1 }' <"$data/wav.scp") -
}
rate() { compute-wer --text "ark:$data/text" "ark:$dir/hyp.txt" | grep '^%WER'; }
publish "$dir/hyp.txt" transcribe
publish "$dir/best_wer" rate
