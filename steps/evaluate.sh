#!/usr/bin/env bash
# Decode a validation set and test sets, choose the weights on the first and apply them to the rest.
#
# Usage:   steps/evaluate.sh [options] <graph-dir> <valid-data> <test-data>... <decode-prefix>
# Example: steps/evaluate.sh data/graph data/valid data/test exp/ctc/decode
#
# Makes the decode directories <decode-prefix>_valid and <decode-prefix>_test, beside the model.
# With several test sets, each has its own directory's name in place of "test".
set -euo pipefail
source "$(dirname "$(readlink -f "$0")")/../utils/common.sh"

nj=$(core_count) # Number of jobs.
cmd=run.pl       # Job runner: run.pl, queue.pl or slurm.pl, with any options.
decode_config='' # Settings of decode_ctc_lat.sh and score.sh, as name=value lines.
use_gpu=''       # Use a GPU: yes, no, or optional to fall back on the CPU.
tf32=''          # true lets a GPU use TF32 matrix products.
precision=''     # Precision of the network: fp32, int16 or int8 on a CPU; fp32, tf32 or bf16 on a GPU.
max_memory=''    # Cap on each job's network memory, such as 2G.
parse_args 4+ "$@"
check_device "$cmd"
graph=${args[0]} sets=("${args[@]:1:${#args[@]}-2}") prefix=${args[-1]}
names=(valid test)
if ((${#sets[@]} > 2)); then
  names=(valid)
  for set in "${sets[@]:1}"; do names+=("$(basename -- "$set")"); done
  [[ -z $(printf '%s\n' "${names[@]}" | sort | uniq -d) ]] ||
    die_of_usage "each test set's directory needs a name of its own, other than valid"
fi

options=(${decode_config:+--config "$decode_config"} --cmd "$cmd") weights=()
for index in "${!sets[@]}"; do
  dir=${prefix}_${names[index]}
  "$HEARKEN_ROOT/steps/decode_ctc_lat.sh" "${options[@]}" "${device_options[@]}" --nj "$nj" \
    --skip-scoring true "$graph" "${sets[index]}" "$dir"
  "$HEARKEN_ROOT/steps/score.sh" "${options[@]}" "${weights[@]}" "${sets[index]}" "$graph" "$dir" \
    >/dev/null
  weights=(--weights-from "${prefix}_valid")
done
