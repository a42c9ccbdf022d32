#!/usr/bin/env bash
# Share out training and validation features among jobs, in shuffled batches of like lengths.
#
# Usage:   utils/prep_scps.sh [options] <train-scp> <cv-scp> <num-sequence> <frame-limit>
#            <tmp-dir> <dir>
# Example: utils/prep_scps.sh --nj 4 data/train/feats.scp data/cv/feats.scp 10 25000 exp/tmp exp
#
# Writes <dir>/feats_tr.<job>.scp and <dir>/feats_cv.<job>.scp.
set -euo pipefail
source "$(dirname "$(readlink -f "$0")")/common.sh"
source "$HEARKEN_ROOT/utils/internal/batches.sh"

nj=1          # Number of jobs.
cmd=run.pl    # Job runner, for measuring the lengths.
seed=777      # Seed of the shuffle.
clean_up=true # Remove the lengths from <tmp-dir> afterwards.
parse_args 6 "$@"
declare -A index=([tr]=${args[0]} [cv]=${args[1]})
num_sequence=${args[2]} frame_limit=${args[3]} tmp=${args[4]} dir=${args[5]}
require_integer 1 nj num_sequence frame_limit
require_integer 0 seed
require_files "${index[@]}"

mkdir -p -- "$tmp" "$dir"
for set in tr cv; do
  run_job "$cmd" "$dir/log/lengths_$set.log" feat-to-len "scp:${index[$set]}" "ark,t:$tmp/$set.len"
  with_lengths "$tmp/$set.len" "${index[$set]}" | shortest_first >"$tmp/$set.list"
  rm -f -- "$dir/feats_$set".*.scp
  deal_batches "$tmp/$set.list" "$num_sequence" "$frame_limit" "$seed" "$nj" "$dir/feats_$set"
  if $clean_up; then rm -- "$tmp/$set".{len,list}; fi
done
