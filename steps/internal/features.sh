# shellcheck shell=bash
# Sourced by the steps that make features from audio. A step calls split_audio, puts its pipeline in
# the array compute, and calls write_features.
# shellcheck disable=SC2034,SC2154 # The step defines the options nj, cmd and compress.
source "$HEARKEN_ROOT/utils/internal/archives.sh"

# split_audio DATA-DIR: checks the directory and lowers nj to suit it. A job's pipeline starts with
# the array cut, which may be empty, and reads the specifier audio.
split_audio() {
  local part
  validate-data-dir --no-feats --no-text "$1" 2>&1 | awk '!/ is valid$/' >&2
  utterances=$(count_lines "$1/utt2spk")
  # A job fails if it can use none of its utterances, so each gets several.
  nj=$(smaller "$nj" "$(((utterances + 7) / 8))")
  split-data-dir --per-utt "$1" "$nj"
  part=$1/split$nj/$JOB
  cut=() audio=scp:$part/wav.scp
  if [[ -f $1/segments ]]; then
    cut=(extract-segments "$audio" "$part/segments" ark:- '|') audio=ark:-
  fi
}

# add_warp_flags DATA-DIR: gives compute the directory's VTLN factors, if it has any.
add_warp_flags() {
  if [[ -f $1/spk2warp ]]; then
    compute+=(--vtln-map="ark:$1/spk2warp" --utt2spk="ark:$1/utt2spk")
  elif [[ -f $1/utt2warp ]]; then
    compute+=(--vtln-map="ark:$1/utt2warp")
  fi
}

# frame_shift_in CONFIG: in seconds, for the times of words.
frame_shift_in() {
  copy-text -- "$1" |
    awk -F = -v ms=10 '$1 ~ /^[ \t]*--frame[-_]shift$/ { ms = $2 } END { print ms / 1000 }'
}

# write_features DATA-DIR SUFFIX LOG-STEM ARCHIVE-STEM FRAME-SHIFT: runs compute, whose last tool
# lacks only its output, and lists the features in feats<suffix>.scp.
write_features() {
  local job made name
  name=$(basename "$(absolute_path "$1")")$2
  index=$1/feats$2.scp stems=()
  for ((job = 1; job <= nj; job++)); do stems+=("$4.$job"); done
  trap 'discard_new_archives "$index" "${stems[@]}"' EXIT
  run_jobs "$cmd" "$nj" "$3.$JOB.log" \
    "${compute[@]}" --compress="$compress" "ark,scp:$4.$JOB.new.ark,$4.$JOB.new.scp"

  if [[ -z $2 ]]; then
    publish "$1/frame_shift" echo "$5"
    rm -f -- "$1/utt2num_frames" # It counted the frames of the old features.
  fi
  replace_archives "$index" "$1/cmvn$2.scp" "${stems[@]}"
  made=$(count_lines "$index")
  if ((made < utterances)); then
    warn "$name: only $made of $utterances utterances have features;" \
      "utils/fix_data_dir.sh drops the others"
  else
    say "$name: features for $made utterances"
  fi
}
