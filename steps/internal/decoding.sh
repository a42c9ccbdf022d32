# shellcheck shell=bash
# Sourced by the steps that run a trained model, whether net-train or Eesen's schedule made it.
# shellcheck disable=SC2154 # The step defines the options.
source "$HEARKEN_ROOT/steps/internal/eesen_input.sh"

# The model directory that a decode directory belongs to.
model_dir_of() { dirname "$(realpath --canonicalize-missing --no-symlinks -- "$1")"; }

# open_model MODEL-DIR DATA-DIR: checks both, and sets frame_shift to the seconds from one row of
# scores to the next.
open_model() {
  local name step
  model_dir=$1 label_counts=${label_counts:-$1/label.counts} frame_shift=0.01
  require_made_by training "$1/$mdl" "$label_counts"
  require_made_by steps/make_fbank.sh "$2/feats.scp"
  if [[ -f $1/input.conf ]]; then
    for name in "${INPUT_SETTINGS[@]%=*}"; do
      [[ -z ${!name:-} ]] || die_of_usage "$1/input.conf settles the input; leave out --${name//_/-}"
    done
    step=$(awk -F = '$1 == "--subsample" { print $2 + 0 }' <"$1/input.conf")
  else
    require_made_by steps/compute_cmvn_stats.sh "$2/cmvn.scp"
    load_input_settings "$1"
    step=$(frames_per_input)
  fi
  if [[ -f $2/frame_shift ]]; then frame_shift=$(read_number "$2/frame_shift"); fi
  frame_shift=$(calculate "$frame_shift * ${step:-1}")
}

# split_for_jobs DATA-DIR DECODE-DIR: lowers nj until each job has features, and sets job_data to a
# job's data directory.
split_for_jobs() {
  local count source=$1
  count=$(count_lines "$1/feats.scp")
  ((count > 0)) || die "$1/feats.scp is empty; run steps/make_fbank.sh"
  nj=$(smaller "$nj" "$count")
  if ((count < $(count_lines "$1/utt2spk"))); then
    source=$2/data
    subset-data-dir --utt-list="$1/feats.scp" "$1" "$source"
  fi
  split-data-dir --per-utt "$source" "$nj"
  # shellcheck disable=SC2034 # For the step.
  job_data=$source/split$nj/$JOB
}

# set_scores DATA-DIR [OPTION...]: sets the array scores to a pipeline that writes log posteriors
# less log priors. The options are net-output-extract's.
set_scores() {
  if [[ -f $model_dir/input.conf ]]; then
    input=(net-prepare-input "$model_dir" "$1" ark:-)
  else
    start_input "$1" "$1/feats.scp"
    finish_input
  fi
  # shellcheck disable=SC2034 # For the step.
  scores=("${input[@]}" '|' net-output-extract "${device_flags[@]}" "${@:2}" --apply-log=true
    --class-frame-counts="$label_counts" "$model_dir/$mdl" ark:- ark:-)
}
