#!/usr/bin/env bash
# Compute filterbank features for a data directory, and write its feats.scp.
#
# Usage:   steps/make_fbank.sh [options] <data-dir> <log-dir> <fbank-dir>
# Example: steps/make_fbank.sh --nj 8 data/train exp/make_fbank/train fbank
#
# If <data-dir> has a segments file, the utterances are cut from the recordings. The script is also
# named make_fbank_mult.sh and, with --pitch true as the default, make_fbank_pitch.sh.
set -euo pipefail
source "$(dirname "$(readlink -f "$0")")/../utils/common.sh"
source "$HEARKEN_ROOT/steps/internal/features.sh"

nj=$(core_count)             # Most jobs; it does not change the features.
cmd=run.pl                   # Job runner: run.pl, queue.pl or slurm.pl, with any options.
fbank_config=conf/fbank.conf # Options of compute-fbank-feats.
compress=true                # Compress the features, to about a byte for each value.
speed=1                      # Play the audio this much faster, and write feats_sp<speed>.scp.
tag=''                       # Write feats_<tag>.scp.
vtln=false                   # Warp the frequency axis by --vtln-warp.
vtln_warp=1.0                # The VTLN warp factor, with --vtln true.
pitch=false                  # Append three columns of pitch features.
pitch_config=conf/pitch.conf # Options of compute-kaldi-pitch-feats.
pitch_postprocess_config=''  # Options of process-kaldi-pitch-feats.
paste_length_tolerance=2     # Frames by which pitch and filterbanks may differ in length.
if [[ $0 == *_pitch.sh ]]; then pitch=true; fi
parse_args 3 "$@"
data=${args[0]} log_dir=${args[1]}
require_integer 1 nj
require_number vtln_warp
require_files "$data/wav.scp" "$data/utt2spk" ${pitch_postprocess_config:+"$pitch_postprocess_config"}
[[ -f $fbank_config ]] ||
  die "$fbank_config: no such file; write --num-mel-bins=40 in it, or give --fbank-config"
[[ $pitch == false || -f $pitch_config ]] ||
  die "$pitch_config: no such file; write --sample-frequency=16000 in it, or give --pitch-config"
suffix=$(feature_suffix "$speed" "$tag")
name=$(basename "$(absolute_path "$data")")$suffix
kind=fbank
if $pitch; then kind=fbank_pitch; fi
out=$(make_archive_dir "${args[2]}")/raw_${kind}_$name

split_audio "$data"
compute=("${cut[@]}" compute-fbank-feats --config="$fbank_config" --speed="$speed")
if $vtln; then
  compute+=(--vtln-warp="$vtln_warp")
elif [[ $(calculate "$vtln_warp != 1") == 1 ]]; then
  die_of_usage "--vtln-warp needs --vtln true"
else
  add_warp_flags "$data"
fi
compute+=("$audio")
if $pitch; then
  pitches=$(as_rspecifier "${cut[@]}" \
    compute-kaldi-pitch-feats --config="$pitch_config" --speed="$speed" "$audio" ark:- '|' \
    process-kaldi-pitch-feats --config="$pitch_postprocess_config" ark:- ark:-)
  compute+=(ark:- '|' paste-feats --length-tolerance="$paste_length_tolerance" ark:- "$pitches"
    ark:- '|' copy-feats ark:-)
fi
frame_shift=$(frame_shift_in "$fbank_config")
write_features "$data" "$suffix" "$log_dir/make_${kind}_$name" "$out" "$frame_shift"
