#!/usr/bin/env bash
# Compute mel cepstra for a data directory, and write its feats.scp.
#
# Usage:   steps/make_mfcc.sh [options] <data-dir> [<log-dir> [<mfcc-dir>]]
# Example: steps/make_mfcc.sh --nj 8 data/train exp/make_mfcc/train mfcc
#
# The last two are <data-dir>/log and <data-dir>/data by default. If <data-dir> has a segments file,
# the utterances are cut from the recordings. spk2warp or utt2warp gives VTLN factors.
set -euo pipefail
source "$(dirname "$(readlink -f "$0")")/../utils/common.sh"
source "$HEARKEN_ROOT/steps/internal/features.sh"

nj=$(core_count)           # Most jobs; it does not change the features.
cmd=run.pl                 # Job runner: run.pl, queue.pl or slurm.pl, with any options.
mfcc_config=conf/mfcc.conf # Options of compute-mfcc-feats.
compress=true              # Compress the features, to about a byte for each value.
write_utt2num_frames=true  # Write each utterance's number of frames.
write_utt2dur=true         # Write each utterance's seconds, unless utt2dur is there.
parse_args 1+ "$@"
((${#args[@]} <= 3)) ||
  die_of_usage "expected 1 to 3 arguments after the options but got ${#args[@]}; --help has an example"
data=${args[0]} log_dir=${args[1]:-${args[0]}/log}
require_integer 1 nj
require_files "$data/wav.scp" "$data/utt2spk"
[[ -f $mfcc_config ]] ||
  die "$mfcc_config: no such file; write --use-energy=false in it, or give --mfcc-config"
if [[ -f $data/utt2dur ]]; then write_utt2dur=false; fi
name=$(basename "$(absolute_path "$data")")
out=$(make_archive_dir "${args[2]:-$data/data}")/raw_mfcc_$name

split_audio "$data"
compute=("${cut[@]}" compute-mfcc-feats --config="$mfcc_config")
add_warp_flags "$data"
tables=()
if $write_utt2num_frames; then
  tables+=(utt2num_frames) compute+=(--write-num-frames="ark,t:$out.$JOB.utt2num_frames")
fi
if $write_utt2dur; then tables+=(utt2dur) compute+=(--write-utt2dur="ark,t:$out.$JOB.utt2dur"); fi
compute+=("$audio")
frame_shift=$(frame_shift_in "$mfcc_config")
write_features "$data" '' "$log_dir/make_mfcc_$name" "$out" "$frame_shift"

for table in "${tables[@]}"; do
  publish "$data/$table" sort -k1,1 -- "${stems[@]/%/.$table}"
  rm -- "${stems[@]/%/.$table}"
done
