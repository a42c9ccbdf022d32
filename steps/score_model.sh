#!/usr/bin/env bash
# Transcribe each utterance of a data directory by itself, as a user would, and score the words.
#
# Usage:   steps/score_model.sh [options] <model-dir> <data-dir> <out-dir>
# Example: steps/score_model.sh model data/test exp/ctc/transcribe_test
#
# Writes hyp.txt and best_wer. Chinese, Japanese and Thai are scored by characters.
set -euo pipefail
source "$(dirname "$(readlink -f "$0")")/../utils/common.sh"

nj=1          # Number of jobs.
cmd=run.pl    # Job runner: run.pl, queue.pl or slurm.pl, with any options.
use_gpu=''    # Use a GPU: yes, no, or optional to fall back on the CPU.
tf32=''       # true lets a GPU use TF32 matrix products.
precision=''  # Precision of the network: fp32, int16 or int8 on a CPU; fp32, tf32 or bf16 on a GPU.
max_memory='' # Cap on the network's memory, such as 2G.
parse_args 3 "$@"
check_device "$cmd"
model=${args[0]} data=${args[1]} dir=${args[2]}
require_integer 1 nj
require_files "$data/wav.scp" "$data/text"
mkdir -p "$dir"
rm -f "$dir/best_wer"

# Each job gets a data directory with its share of the utterances.
list=wav.scp
if [[ -f $data/segments ]]; then list=segments; fi
nj=$(smaller "$nj" "$(count_lines "$data/$list")")
((nj > 0)) || die "$data/$list is empty"
rm -rf "$dir/split"
lists=() outputs=()
for ((job = 1; job <= nj; job++)); do
  mkdir -p "$dir/split/$job"
  copy-text -- "$data/wav.scp" >"$dir/split/$job/wav.scp"
  lists+=("$dir/split/$job/$list") outputs+=("$dir/split/$job/words")
done
split-scp -- "$data/$list" "${lists[@]}"
set_thread_flags "$cmd" "$nj"
run_jobs "$(network_runner "$cmd")" "$nj" "$dir/log/transcribe.$JOB.log" \
  hearken transcribe "${device_flags[@]}" "${thread_flags[@]}" --allow-commands \
  --output="$dir/split/$JOB/words" -- "$model" "$dir/split/$JOB"

rate() { compute-wer --text --mixed "ark:$data/text" "ark:$dir/hyp.txt" | grep '^%WER'; }
publish "$dir/hyp.txt" cat -- "${outputs[@]}"
rm -r "$dir/split"
publish "$dir/best_wer" rate
