#!/usr/bin/env bash
# Decode a data directory into lattices, <decode-dir>/lat.<job>.gz, and score them.
#
# Usage:   steps/decode_ctc_lat.sh [options] <graph-dir> <data-dir> <decode-dir>
# Example: steps/decode_ctc_lat.sh --beam 17 data/graph data/valid exp/ctc/decode_valid
#
# The model is in the parent of <decode-dir>. Scoring is by local/score.sh if the current
# directory has one, and otherwise by steps/score.sh.
set -euo pipefail
source "$(dirname "$(readlink -f "$0")")/../utils/common.sh"

nj=$(core_count)   # Number of jobs.
cmd=run.pl         # Job runner.
num_threads=''     # Threads of each job's network; by default the jobs share the cores.
mdl=final.nnet     # The model's file in the model directory.
label_counts=''    # Counts that give the priors; by default label.counts beside the model.
prior_scale=1      # Power of the priors that divide the posteriors.
blank_scale=1      # Multiplies blank's count; above 1 it makes blank less likely.
acwt=0.9           # Acoustic scale of the search.
beam=15            # Search beam.
lattice_beam=8     # Lattice beam.
max_active=7000    # Most states to keep on a frame.
min_active=200     # Fewest states to keep on a frame.
max_mem=50000000   # Bytes that determinizing a lattice may take.
skip_scoring=false # Stop at the lattices.
scoring_opts=''    # Options of the scoring script.
use_gpu=''         # yes, no, or optional to fall back on the CPU.
tf32=''            # true lets a GPU multiply with 10-bit fractions.
max_memory=''      # Cap on each job's network memory, such as 2G.
parse_args 3 "$@"
check_device "$cmd"
graph=${args[0]} data=${args[1]} dir=${args[2]}
model_dir=$(dirname "$(realpath --canonicalize-missing --no-symlinks -- "$dir")")
label_counts=${label_counts:-$model_dir/label.counts}
require_integer 1 nj
require_made_by steps/make_graph.sh "$graph/TLG.fst" "$graph/words.txt"
require_made_by steps/make_fbank.sh "$data/feats.scp"
require_made_by steps/train_ctc.sh "$model_dir/$mdl" "$label_counts" "$model_dir/input.conf"

nj=$(smaller "$nj" "$(count_lines "$data/feats.scp")")
split-data-dir --per-utt "$data" "$nj"
num_threads=${num_threads:-$(($(core_count) > nj ? $(core_count) / nj : 1))}

# The command that writes one job's network input.
input=(net-prepare-input "$model_dir" "$data/split$nj/$JOB" ark:-)

rm -rf -- "$dir"/{num_jobs,lat.*.gz,log/decode.*.log,wer_*,best_wer,weights,hyp.txt,scoring}
run_jobs "$cmd" "$nj" "$dir/log/decode.$JOB.log" "${input[@]}" '|' \
  net-output-extract --num-threads="$num_threads" "${device_flags[@]}" --apply-log=true \
  --class-frame-counts="$label_counts" --prior-scale="$prior_scale" --blank-scale="$blank_scale" \
  "$model_dir/$mdl" ark:- ark:- '|' \
  latgen-faster --acoustic-scale="$acwt" --beam="$beam" --lattice-beam="$lattice_beam" \
  --max-active="$max_active" --min-active="$min_active" --max-mem="$max_mem" \
  --allow-partial=true "$graph/TLG.fst" ark:- "ark:$dir/lat.$JOB.gz"
awk '/^net-output-extract: using /' <"$dir/log/decode.1.log" >&2
# Written last: it marks the lattices as complete.
publish "$dir/num_jobs" echo "$nj"

if [[ $skip_scoring == true ]]; then exit 0; fi
if [[ -x local/score.sh ]]; then
  scorer=local/score.sh
  scoring_opts=${scoring_opts:---min-acwt 5 --max-acwt 10 --acwt-factor 0.1}
else
  scorer=$HEARKEN_ROOT/steps/score.sh
fi
read -ra scoring_words <<<"$scoring_opts"
"$scorer" "${scoring_words[@]}" --cmd "$cmd" "$data" "$graph" "$dir"
