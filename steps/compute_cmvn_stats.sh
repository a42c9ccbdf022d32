#!/usr/bin/env bash
# Compute each speaker's mean and variance statistics, and write the data directory's cmvn.scp.
#
# Usage:   steps/compute_cmvn_stats.sh [options] <data-dir> <log-dir> <cmvn-dir>
# Example: steps/compute_cmvn_stats.sh data/train exp/make_fbank/train fbank
set -euo pipefail
source "$(dirname "$(readlink -f "$0")")/../utils/common.sh"

cmd=run.pl # Job runner.
speed=1    # Read feats_sp<speed>.scp and write cmvn_sp<speed>.scp.
parse_args 3 "$@"
data=${args[0]} log_dir=${args[1]}
suffix=$(speed_suffix "$speed")
require_made_by steps/make_fbank.sh "$data/feats$suffix.scp"
require_made_by utils/fix_data_dir.sh "$data/spk2utt"
name=$(basename "$(absolute_path "$data")")$suffix
out=$(make_archive_dir "${args[2]}")/cmvn_$name

rm -f "$data/cmvn$suffix.scp"
run_job "$cmd" "$log_dir/cmvn_$name.log" compute-cmvn-stats --spk2utt="ark:$data/spk2utt" \
  "scp:$data/feats$suffix.scp" "ark,scp:$out.ark,$out.scp"
publish "$data/cmvn$suffix.scp" cat "$out.scp"
