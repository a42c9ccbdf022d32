#!/usr/bin/env bash
# Compute filterbank features for a data directory, and write its feats.scp.
#
# Usage:   steps/make_fbank.sh [options] <data-dir> <log-dir> <fbank-dir>
# Example: steps/make_fbank.sh --nj 8 data/train exp/make_fbank/train fbank
#
# If <data-dir> has a segments file, the utterances are cut from the recordings.
set -euo pipefail
source "$(dirname "$(readlink -f "$0")")/../utils/common.sh"

nj=$(core_count)             # Number of jobs; it does not change the features.
cmd=run.pl                   # Job runner.
fbank_config=conf/fbank.conf # Options of compute-fbank-feats.
compress=true                # Store about a byte for each value.
speed=1                      # Play the audio this much faster, and write feats_sp<speed>.scp.
parse_args 3 "$@"
data=${args[0]} log_dir=${args[1]}
require_integer 1 nj
require_files "$data/wav.scp" "$data/utt2spk"
[[ -f $fbank_config ]] ||
  die "$fbank_config: no such file; write --num-mel-bins=40 in it, or give --fbank-config"
suffix=$(speed_suffix "$speed")
name=$(basename "$(absolute_path "$data")")$suffix
out=$(make_archive_dir "${args[2]}")/raw_fbank_$name

validate-data-dir --no-feats --no-text "$data" 2>&1 | awk '!/ is valid$/' >&2
rm -f "$data/feats$suffix.scp" "$data/cmvn$suffix.scp"
utterances=$(count_lines "$data/utt2spk")
nj=$(smaller "$nj" "$utterances")
split-data-dir --per-utt "$data" "$nj"
part=$data/split$nj/$JOB

compute=(compute-fbank-feats --config="$fbank_config" --compress="$compress" --speed="$speed")
if [[ -f $data/spk2warp ]]; then
  compute+=(--vtln-map="ark:$data/spk2warp" --utt2spk="ark:$data/utt2spk")
elif [[ -f $data/utt2warp ]]; then
  compute+=(--vtln-map="ark:$data/utt2warp")
fi
if [[ -f $data/segments ]]; then
  compute=(extract-segments "scp:$part/wav.scp" "$part/segments" ark:- '|' "${compute[@]}" ark:-)
else
  compute+=("scp:$part/wav.scp")
fi
run_jobs "$cmd" "$nj" "$log_dir/make_fbank_$name.$JOB.log" \
  "${compute[@]}" "ark,scp:$out.$JOB.ark,$out.$JOB.scp"

indexes=()
for ((job = 1; job <= nj; job++)); do indexes+=("$out.$job.scp"); done
publish "$data/feats$suffix.scp" sort -k1,1 "${indexes[@]}"
made=$(count_lines "$data/feats$suffix.scp")
if ((made < utterances)); then
  warn "$name: only $made of $utterances utterances have features;" \
    "utils/fix_data_dir.sh drops the others"
else
  say "$name: features for $made utterances"
fi
