#!/usr/bin/env bash
# Decode a data directory into lattices, <decode-dir>/lat.<job>.gz, and score them.
#
# Usage:   steps/decode_ctc_lat.sh [options] <graph-dir> <data-dir> <decode-dir>
# Example: steps/decode_ctc_lat.sh --beam 17 data/graph data/valid exp/ctc/decode_valid
#
# The model is in the parent of <decode-dir>, and so are the defaults of the options from
# --norm-vars on, which only models of Eesen's kind take. Scoring is by the current directory's
# local/score_sclite.sh if the data have an stm file, or else by local/score.sh; failing those, by
# steps/score_eesen.sh for Eesen's kind of model and steps/score.sh for net-train's.
# As decode_ctc_lat_splicefeat.sh, the script scores at 20 scales rather than 6.
set -euo pipefail
source "$(dirname "$(readlink -f "$0")")/../utils/common.sh"
source "$HEARKEN_ROOT/steps/internal/decoding.sh"

nj=$(core_count)      # Number of jobs.
cmd=run.pl            # Job runner: run.pl, queue.pl or slurm.pl, with any options.
num_threads=''        # Threads of each job's network; by default local jobs share the cores.
mdl=final.nnet        # The model's file in the model directory.
label_counts=''       # Counts that give the priors; by default label.counts beside the model.
prior_scale=1         # Power of the priors that divide the posteriors.
blank_scale=1         # Multiplies blank's count; above 1 it makes blank less likely.
acwt=0.9              # Acoustic scale of the search.
beam=15               # Search beam.
lattice_beam=8        # Lattice beam.
max_active=7000       # Most states to keep on a frame.
min_active=200        # Fewest states to keep on a frame.
max_mem=50000000      # Bytes that determinizing a lattice may take.
skip_scoring=false    # Write the lattices, and do not score them.
scoring_opts=''       # Options of the scoring script.
score_with_conf=false # With an stm file, call local/score_sclite_conf.sh.
use_gpu=''            # Use a GPU: yes, no, or optional to fall back on the CPU.
tf32=''               # true lets a GPU use TF32 matrix products.
precision=''          # Precision of the network: fp32, int16 or int8 on a CPU; fp32, tf32 or bf16 on a GPU.
max_memory=''         # Cap on each job's network memory, such as 2G.
norm_vars=''          # Normalise variances as well as means.
add_deltas=''         # Append time derivatives.
splice_feats=''       # Join each frame with its two neighbours, before subsampling.
subsample_feats=''    # Keep one frame in --subsample-frames, before the derivatives.
subsample_frames=''   # The factor of --subsample-feats; 3 if the model directory does not say.
splice=''             # Join frames as --splice-opts says, before the derivatives.
splice_opts=''        # Options of splice-feats.
skip=''               # Keep one frame in --skip-frames, after the derivatives.
skip_frames=''        # The factor of --skip.
skip_offset=''        # The first frame that --skip keeps.
# shellcheck disable=SC2034 # Eesen's scripts may pass it.
stage=0 # Has no effect, as in Eesen; its recipes may pass it.
parse_args 3 "$@"
check_device "$cmd"
graph=${args[0]} data=${args[1]} dir=${args[2]}
require_integer 1 nj
require_made_by steps/make_graph.sh "$graph/TLG.fst" "$graph/words.txt"
open_model "$(model_dir_of "$dir")" "$data"

sclite_scorer=local/score_sclite.sh
if $score_with_conf; then sclite_scorer=local/score_sclite_conf.sh; fi
if [[ -f $data/stm && -f $sclite_scorer ]]; then
  scorer=$sclite_scorer
elif $score_with_conf && [[ -f $data/stm ]] && ! $skip_scoring; then
  die "--score-with-conf needs $sclite_scorer"
elif [[ -f local/score.sh ]]; then
  scorer=local/score.sh
elif [[ -f $model_dir/input.conf ]]; then
  scorer=$HEARKEN_ROOT/steps/score.sh
else
  scorer=$HEARKEN_ROOT/steps/score_eesen.sh
fi
$skip_scoring || [[ -x $scorer ]] || die "$scorer cannot be run; fix it with chmod +x"
if [[ -z $scoring_opts && $scorer != "$HEARKEN_ROOT/steps/score.sh" ]]; then
  scoring_opts='--min-acwt 5 --max-acwt 10 --acwt-factor 0.1'
  if [[ $0 == *_splicefeat.sh ]]; then scoring_opts='--min-acwt 1 --max-acwt 20 --acwt-factor 0.05'; fi
fi

rm -rf -- "$dir"/{num_jobs,lat.*.gz,log/decode.*.log,wer_*,best_wer,weights,hyp.txt,scoring}
split_for_jobs "$data" "$dir"
set_thread_flags "$cmd" "$nj"
set_scores "$job_data" "${thread_flags[@]}" --prior-scale="$prior_scale" --blank-scale="$blank_scale"
run_jobs "$(network_runner "$cmd")" "$nj" "$dir/log/decode.$JOB.log" "${scores[@]}" '|' \
  latgen-faster --acoustic-scale="$acwt" --beam="$beam" --lattice-beam="$lattice_beam" \
  --max-active="$max_active" --min-active="$min_active" --max-mem="$max_mem" \
  --allow-partial=true "$graph/TLG.fst" ark:- "ark:$dir/lat.$JOB.gz"
awk '/^net-output-extract: using /' <"$dir/log/decode.1.log" >&2
publish "$dir/frame_shift" echo "$frame_shift"
# Written last: it marks the lattices as complete.
publish "$dir/num_jobs" echo "$nj"

if $skip_scoring; then exit 0; fi
if [[ ! -f $data/text && $scorer != "$sclite_scorer" ]]; then
  warn "$data has no text, so the lattices are not scored"
  exit 0
fi
read -ra scoring_words <<<"$scoring_opts"
HEARKEN_FRAME_SHIFT=$frame_shift "$scorer" "${scoring_words[@]}" --cmd "$cmd" "$data" "$graph" "$dir"
