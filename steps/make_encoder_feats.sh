#!/usr/bin/env bash
# Compute a pretrained encoder's features for a data directory, and write its feats.scp.
#
# Usage:   steps/make_encoder_feats.sh --layer N [options] <model> <data-dir> <log-dir> <feats-dir>
# Example: steps/make_encoder_feats.sh --layer 9 hf:facebook/wav2vec2-base-960h data/train log feats
#
# The model is named as for encoder-forward. If <data-dir> has a segments file, the utterances are
# cut from the recordings.
set -euo pipefail
source "$(dirname "$(readlink -f "$0")")/../utils/common.sh"
source "$HEARKEN_ROOT/steps/internal/features.sh"

layer=''           # Take the features after this many blocks.
max_frame_shift='' # Repeat frames until they are at most this many seconds apart.
nj=1               # Most jobs. Each holds the model in memory, and local ones share the cores.
cmd=run.pl         # Job runner: run.pl, queue.pl or slurm.pl, with any options.
compress=true      # Compress the features, to about a byte for each value.
parse_args 4 "$@"
model=${args[0]} data=${args[1]} log_dir=${args[2]}
require_integer 0 layer
require_integer 1 nj
if [[ -n $max_frame_shift ]]; then
  require_number max_frame_shift
  (($(calculate "$max_frame_shift >= 0.001"))) || die_of_usage "--max-frame-shift must be 0.001 or more"
fi
require_files "$data/wav.scp" "$data/utt2spk"
name=$(basename "$(absolute_path "$data")")
out=$(make_archive_dir "${args[3]}")/raw_encoder_$name

# The frame shift is what two more seconds of silence add. This also fetches the model, once.
frames=$(
  printf '%s head -c %d /dev/zero |\n' short 32000 long 96000 |
    encoder-forward --layer="$layer" --raw-rate=16000 --raw-encoding=s16le \
      --write-num-frames=ark,t:- -- "$model" scp:- ark:/dev/null 2>&1 |
    awk '$1 == "short" || $1 == "long" { count[$1] = $2; next }
         !/^encoder-forward: done / { print | "cat >&2" }
         END { print count["long"] - count["short"] }'
)
repeats=1
if [[ -n $max_frame_shift ]]; then
  repeats=$(calculate "int(2 / $frames / $max_frame_shift - 1e-6) + 1")
fi

split_audio "$data"
set_thread_flags "$cmd" "$nj"
compute=("${cut[@]}" encoder-forward --layer="$layer" "${thread_flags[@]}" "$model" "$audio")
if ((repeats > 1)); then
  compute+=(ark:- '|' subsample-feats --n="-$repeats" ark:- ark:- '|' copy-feats ark:-)
fi
write_features "$data" '' "$log_dir/make_encoder_$name" "$out" "$(calculate "2 / $frames / $repeats")"
