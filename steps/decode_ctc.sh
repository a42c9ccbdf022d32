#!/usr/bin/env bash
# Decode a data directory without lattices, once for each acoustic scale.
#
# Usage:   steps/decode_ctc.sh [options] <graph-dir> <data-dir> <decode-dir>
# Example: steps/decode_ctc.sh --acoustic-scales '0.7 0.9' data/graph data/valid exp/ctc/decode
#
# Writes the words to trans.<scale> and their error rate to wer_<scale>. The model is in the parent
# of <decode-dir>.
set -euo pipefail
source "$(dirname "$(readlink -f "$0")")/../utils/common.sh"
source "$HEARKEN_ROOT/steps/internal/decoding.sh"
source "$HEARKEN_ROOT/steps/internal/ignored_words.sh"

nj=$(core_count)                  # Number of jobs.
cmd=run.pl                        # Job runner: run.pl, queue.pl or slurm.pl, with any options.
mdl=final.nnet                    # The model's file in the model directory.
acoustic_scales='0.5 0.6 0.7 0.8' # Acoustic scales to decode at.
beam=15                           # Search beam.
max_active=7000                   # Most states to keep on a frame.
skip_scoring=false                # Write the transcripts, and do not score them.
norm_vars=''                      # Normalise variances; by default as in training.
add_deltas=''                     # Append time derivatives; by default as in training.
use_gpu=''                        # Use a GPU: yes, no, or optional to fall back on the CPU.
tf32=''                           # true lets a GPU use TF32 matrix products.
precision=''                      # Precision of the network: fp32, int16 or int8 on a CPU; fp32, tf32 or bf16 on a GPU.
max_memory=''                     # Cap on each job's network memory, such as 2G.
parse_args 3 "$@"
check_device "$cmd"
graph=${args[0]} data=${args[1]} dir=${args[2]}
require_integer 1 nj
IFS=', ' read -ra scales <<<"$acoustic_scales"
for acoustic_scales in "${scales[@]:-}"; do require_number acoustic_scales; done
require_made_by steps/make_graph.sh "$graph/TLG.fst" "$graph/words.txt"
$skip_scoring || require_files "$data/text"
open_model "$(model_dir_of "$dir")" "$data"

transcripts() { sort -k1,1 -- "$dir"/words.*.int | int2sym --field=2- "$graph/words.txt"; }

rm -f -- "$dir"/{trans.*,wer_*,words.*.int}
split_for_jobs "$data" "$dir"
set_thread_flags "$cmd" "$nj"
set_scores "$job_data" "${thread_flags[@]}"
for scale in "${scales[@]}"; do
  run_jobs "$(network_runner "$cmd")" "$nj" "$dir/log/decode.$scale.$JOB.log" "${scores[@]}" '|' \
    decode-faster --acoustic-scale="$scale" --beam="$beam" --max-active="$max_active" \
    --allow-partial=true "$graph/TLG.fst" ark:- "ark,t:$dir/words.$JOB.int"
  publish "$dir/trans.$scale" transcripts
  rm -- "$dir"/words.*.int
  if $skip_scoring; then continue; fi
  publish "$dir/text_filt" scored_words "$EESEN_IGNORED_WORDS" "$data/text"
  scored_words "$EESEN_IGNORED_WORDS" "$dir/trans.$scale" |
    publish "$dir/wer_$scale" compute-wer --mode=present "ark:$dir/text_filt" ark:-
done
