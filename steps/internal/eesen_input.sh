# shellcheck shell=bash
# Sourced by the steps that train and run Eesen's kind of model, so that they agree on the way from
# features to the network's input. Each setting is an option of those steps, and a file of the same
# name in the model directory.
# shellcheck disable=SC2154 # The settings are set by name.

# With the values that hold where a model directory has no such file. Eesen writes the first two
# always, and always trains with every third frame.
readonly INPUT_SETTINGS=(norm_vars= add_deltas= splice_feats=false subsample_feats=false
  subsample_frames=3 splice=false splice_opts= skip=false skip_frames= skip_offset=0)

check_input_settings() {
  local name
  for name in norm_vars add_deltas splice_feats subsample_feats splice skip; do
    [[ ${!name} =~ ^(true|false)$ ]] ||
      die_of_usage "--${name//_/-} must be true or false, not '${!name}'"
  done
  # These become words of a command, and may come from someone else's model directory.
  [[ $splice_opts =~ ^([[:space:]]*--(left|right)[-_]context=[0-9]+)*[[:space:]]*$ ]] ||
    die_of_usage "--splice-opts takes only --left-context=N and --right-context=N, not '$splice_opts'"
  require_integer 1 subsample_frames
  require_integer 0 skip_offset
  if $skip; then require_integer 1 skip_frames; fi
}

# save_input_settings MODEL-DIR
save_input_settings() {
  local name
  for name in "${INPUT_SETTINGS[@]%=*}"; do publish "$1/$name" printf '%s\n' "${!name}"; done
}

# require_saved_input_settings MODEL-DIR: a model that has been trained must keep its input, or
# decoding would prepare another than it learnt from. Any offset gives frames of the same kind.
require_saved_input_settings() {
  local name saved
  for name in "${INPUT_SETTINGS[@]%=*}"; do
    [[ -f $1/$name && $name != skip_offset ]] || continue
    saved=$(read_value "$1/$name")
    [[ ${saved//[[:space:]]/} == "${!name//[[:space:]]/}" ]] ||
      die "$1 was trained with --${name//_/-} '$saved', not '${!name}';" \
        "give that again, or choose another directory"
  done
}

# load_input_settings MODEL-DIR: for those that no option has set.
load_input_settings() {
  local setting name value
  for setting in "${INPUT_SETTINGS[@]}"; do
    name=${setting%=*} value=${setting#*=}
    [[ -z ${!name:-} ]] || continue
    if [[ -f $1/$name ]]; then value=$(read_value "$1/$name"); fi
    printf -v "$name" %s "$value"
  done
  for name in norm_vars add_deltas; do
    [[ -n ${!name} ]] ||
      die "$1 has neither input.conf nor $name, which training writes; give --${name//_/-}"
  done
  check_input_settings
}

# How many frames of features make one input.
frames_per_input() {
  local count=1
  if $subsample_feats; then count=$subsample_frames; fi
  if $skip; then count=$((count * skip_frames)); fi
  echo "$count"
}

# start_input DATA-DIR FEATS-SCP [OFFSET]: sets the array input to the pipeline's first part, which
# training may store. OFFSET is the first frame that subsampling keeps.
start_input() {
  input=(apply-cmvn --norm-vars="$norm_vars" --utt2spk="ark:$1/utt2spk"
    "scp:$1/cmvn.scp" "scp:$2" ark:-)
  if $splice_feats; then
    input+=('|' splice-feats --left-context=1 --right-context=1 ark:- ark:-)
  fi
  if $subsample_feats; then
    input+=('|' subsample-feats --n="$subsample_frames" --offset="${3:-0}" ark:- ark:-)
  fi
}

# Adds the rest of the pipeline to the array input.
finish_input() {
  local -a context
  read -ra context <<<"$splice_opts"
  if $splice; then input+=('|' splice-feats "${context[@]}" ark:- ark:-); fi
  if $add_deltas; then input+=('|' add-deltas ark:- ark:-); fi
  if $skip; then
    input+=('|' subsample-feats --n="$skip_frames" --offset="$skip_offset" ark:- ark:-)
  fi
}
