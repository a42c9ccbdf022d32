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
source "$HEARKEN_ROOT/utils/internal/archives.sh"

nj=$(core_count)             # Most jobs; it does not change the features.
cmd=run.pl                   # Job runner.
fbank_config=conf/fbank.conf # Options of compute-fbank-feats.
compress=true                # Store about a byte for each value.
speed=1                      # Play the audio this much faster, and write feats_sp<speed>.scp.
tag=''                       # Write feats_<tag>.scp.
vtln=false                   # Warp the frequency axis by --vtln-warp.
vtln_warp=1.0                # That factor.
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

validate-data-dir --no-feats --no-text "$data" 2>&1 | awk '!/ is valid$/' >&2
utterances=$(count_lines "$data/utt2spk")
# A job fails if it can use none of its utterances, so each gets several.
nj=$(smaller "$nj" "$(((utterances + 7) / 8))")
split-data-dir --per-utt "$data" "$nj"
part=$data/split$nj/$JOB

cut=() audio=scp:$part/wav.scp
if [[ -f $data/segments ]]; then
  cut=(extract-segments "$audio" "$part/segments" ark:- '|') audio=ark:-
fi
compute=("${cut[@]}" compute-fbank-feats --config="$fbank_config" --speed="$speed")
if $vtln; then
  compute+=(--vtln-warp="$vtln_warp")
elif [[ $(calculate "$vtln_warp != 1") == 1 ]]; then
  die_of_usage "--vtln-warp needs --vtln true"
elif [[ -f $data/spk2warp ]]; then
  compute+=(--vtln-map="ark:$data/spk2warp" --utt2spk="ark:$data/utt2spk")
elif [[ -f $data/utt2warp ]]; then
  compute+=(--vtln-map="ark:$data/utt2warp")
fi
compute+=("$audio")
if $pitch; then
  pitches=$(as_rspecifier "${cut[@]}" \
    compute-kaldi-pitch-feats --config="$pitch_config" --speed="$speed" "$audio" ark:- '|' \
    process-kaldi-pitch-feats --config="$pitch_postprocess_config" ark:- ark:-)
  compute+=(ark:- '|' paste-feats --length-tolerance="$paste_length_tolerance" ark:- "$pitches"
    ark:- '|' copy-feats ark:-)
fi
index=$data/feats$suffix.scp stems=()
for ((job = 1; job <= nj; job++)); do stems+=("$out.$job"); done
trap 'discard_new_archives "$index" "${stems[@]}"' EXIT
run_jobs "$cmd" "$nj" "$log_dir/make_${kind}_$name.$JOB.log" \
  "${compute[@]}" --compress="$compress" "ark,scp:$out.$JOB.new.ark,$out.$JOB.new.scp"

# In seconds, for the times of words.
frame_shift() {
  copy-text -- "$fbank_config" |
    awk -F = -v ms=10 '$1 ~ /^--frame[-_]shift$/ { ms = $2 } END { print ms / 1000 }'
}

if [[ -z $suffix ]]; then publish "$data/frame_shift" frame_shift; fi
replace_archives "$index" "$data/cmvn$suffix.scp" "${stems[@]}"
made=$(count_lines "$index")
if ((made < utterances)); then
  warn "$name: only $made of $utterances utterances have features;" \
    "utils/fix_data_dir.sh drops the others"
else
  say "$name: features for $made utterances"
fi
