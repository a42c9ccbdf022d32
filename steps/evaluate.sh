#!/usr/bin/env bash
# Decode a validation and a test set, choose the weights on the first and apply them to the second.
#
# Usage:   steps/evaluate.sh [options] <graph-dir> <valid-data> <test-data> <decode-prefix>
# Example: steps/evaluate.sh data/graph data/valid data/test exp/ctc/decode
#
# Makes the decode directories <decode-prefix>_valid and <decode-prefix>_test, beside the model.
set -euo pipefail
source "$(dirname "$(readlink -f "$0")")/../utils/common.sh"

nj=$(core_count) # Number of jobs.
cmd=run.pl       # Job runner.
decode_config='' # Settings of decode_ctc_lat.sh and score.sh, as name=value lines.
use_gpu=''       # yes, no, or optional to fall back on the CPU.
tf32=''          # true lets a GPU multiply with 10-bit fractions.
max_memory=''    # Cap on each job's network memory, such as 2G.
parse_args 4 "$@"
check_device "$cmd"
graph=${args[0]} valid=${args[1]} test=${args[2]} prefix=${args[3]}

options=(${decode_config:+--config "$decode_config"} --cmd "$cmd")
for set in valid test; do
  "$HEARKEN_ROOT/steps/decode_ctc_lat.sh" "${options[@]}" "${device_options[@]}" --nj "$nj" \
    --skip-scoring true "$graph" "${!set}" "${prefix}_$set"
done
"$HEARKEN_ROOT/steps/score.sh" "${options[@]}" "$valid" "$graph" "${prefix}_valid" >/dev/null
"$HEARKEN_ROOT/steps/score.sh" "${options[@]}" --weights-from "${prefix}_valid" \
  "$test" "$graph" "${prefix}_test" >/dev/null
