#!/usr/bin/env bash
# Run make_fbank.sh and compute_cmvn_stats.sh at each of several speeds.
#
# Usage:   steps/make_features.sh [options] <data-dir> <fbank-dir>
# Example: steps/make_features.sh --speeds 0.9,1,1.1 data/train fbank
set -euo pipefail
source "$(dirname "$(readlink -f "$0")")/../utils/common.sh"

nj=$(core_count)             # Number of jobs.
cmd=run.pl                   # Job runner: run.pl, queue.pl or slurm.pl, with any options.
fbank_config=conf/fbank.conf # Options of compute-fbank-feats.
speeds=1                     # Speeds, with commas between; 1 is always made.
parse_args 2 "$@"
data=${args[0]} out=${args[1]}

make_at_speed() {
  "$HEARKEN_ROOT/steps/make_fbank.sh" --nj "$nj" --cmd "$cmd" --fbank-config "$fbank_config" \
    --speed "$1" "$data" "$out/log" "$out"
  "$HEARKEN_ROOT/steps/compute_cmvn_stats.sh" --cmd "$cmd" --speed "$1" "$data" "$out/log" "$out"
}

make_at_speed 1
IFS=, read -ra speed_list <<<"$speeds"
for speed in "${speed_list[@]}"; do
  suffix=$(feature_suffix "$speed")
  if [[ -n $suffix ]]; then make_at_speed "$speed"; fi
done
