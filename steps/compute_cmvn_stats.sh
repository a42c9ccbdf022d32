#!/usr/bin/env bash
# Compute each speaker's mean and variance statistics, and write the data directory's cmvn.scp.
#
# Usage:   steps/compute_cmvn_stats.sh [options] <data-dir> <log-dir> <cmvn-dir>
# Example: steps/compute_cmvn_stats.sh data/train exp/make_fbank/train fbank
#
# The script is also named compute_cmvn_stats_mult.sh.
set -euo pipefail
source "$(dirname "$(readlink -f "$0")")/../utils/common.sh"
source "$HEARKEN_ROOT/utils/internal/archives.sh"

cmd=run.pl # Job runner: run.pl, queue.pl or slurm.pl, with any options.
speed=1    # Read feats_sp<speed>.scp and write cmvn_sp<speed>.scp.
tag=''     # Read feats_<tag>.scp. Its statistics, in cmvn.scp, serve for every tag.
parse_args 3 "$@"
data=${args[0]} log_dir=${args[1]}
feats=$data/feats$(feature_suffix "$speed" "$tag").scp
suffix=$(feature_suffix "$speed")
require_made_by steps/make_fbank.sh "$feats"
require_files "$data/utt2spk"
name=$(basename "$(absolute_path "$data")")$suffix
out=$(make_archive_dir "${args[2]}")/cmvn_$name

trap 'discard_new_archives "$data/cmvn$suffix.scp" "$out"' EXIT
run_job "$cmd" "$log_dir/cmvn_$name.log" utt2spk-to-spk2utt "$data/utt2spk" '|' sort -k1,1 '|' \
  compute-cmvn-stats --spk2utt=ark:- "scp:$feats" "ark,scp:$out.new.ark,$out.new.scp"
replace_archives "$data/cmvn$suffix.scp" '' "$out"
