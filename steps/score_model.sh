#!/usr/bin/env bash
# Transcribe each file of a data directory by itself, as a user would, and score the words.
#
# Usage:   steps/score_model.sh [options] <model-dir> <data-dir> <out-dir>
# Example: steps/score_model.sh model data/test exp/ctc/transcribe_test
#
# wav.scp must name a plain file for each utterance. Writes hyp.txt and best_wer.
set -euo pipefail
source "$(dirname "$(readlink -f "$0")")/../utils/common.sh"

nj=1          # Number of jobs.
cmd=run.pl    # Job runner.
use_gpu=''    # yes, no, or optional to fall back on the CPU.
tf32=''       # true lets a GPU multiply with 10-bit fractions.
max_memory='' # Cap on the network's memory, such as 2G.
parse_args 3 "$@"
check_device "$cmd"
model=${args[0]} data=${args[1]} dir=${args[2]}
require_integer 1 nj
require_files "$data/wav.scp" "$data/text"
mkdir -p "$dir"
rm -f "$dir/best_wer"

nj=$(smaller "$nj" "$(count_lines "$data/wav.scp")")
((nj > 0)) || die "$data/wav.scp is empty"
lists=() outputs=()
for ((job = 1; job <= nj; job++)); do lists+=("$dir/files.$job") outputs+=("$dir/words.$job"); done
copy-text -- "$data/wav.scp" | sed -E 's/^[^[:space:]]+[[:space:]]*//' | split-scp -- - "${lists[@]}"
set_thread_flags "$cmd" "$nj"
run_jobs "$(network_runner "$cmd")" "$nj" "$dir/log/transcribe.$JOB.log" \
  xargs --delimiter='\n' --arg-file="$dir/files.$JOB" \
  hearken transcribe "${device_flags[@]}" "${thread_flags[@]}" -- "$model" '|' \
  dd status=none of="$dir/words.$JOB"

# The lines come in the order of wav.scp, whose keys replace the files' names.
transcripts() {
  cat -- "${outputs[@]}" | awk '{ $1 = ""; print }' |
    paste -d '' <(copy-text -- "$data/wav.scp" | awk 'NF { print $1 }') -
}
rate() { compute-wer --text "ark:$data/text" "ark:$dir/hyp.txt" | grep '^%WER'; }
publish "$dir/hyp.txt" transcripts
rm -- "${lists[@]}" "${outputs[@]}"
publish "$dir/best_wer" rate
