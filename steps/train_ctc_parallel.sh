#!/usr/bin/env bash
# Train a CTC model with Eesen's schedule, an epoch at a time, and write <model-dir>/final.nnet.
#
# Usage:   steps/train_ctc_parallel.sh [options] <train-data> <cv-data> <model-dir>
# Example: steps/train_ctc_parallel.sh --learn-rate 0.00004 data/train_tr95 data/train_cv05 exp/phn
#
# <model-dir> must hold labels.tr.gz, labels.cv.gz, and nnet.proto or nnet/nnet.iter0. A rerun
# resumes from the files .epoch, .cvacc, .halving and .lrate there, which override the options.
# The script is also named train_ctc_parallel_x3.sh, _h.sh and _mult.sh, which differ only in
# defaults. steps/train_ctc.sh is Hearken's own trainer.
set -euo pipefail
source "$(dirname "$(readlink -f "$0")")/../utils/common.sh"
source "$HEARKEN_ROOT/utils/internal/batches.sh"
source "$HEARKEN_ROOT/steps/internal/eesen_input.sh"
source "$HEARKEN_ROOT/steps/internal/eesen_schedule.sh"

train_tool='train-ctc-parallel' # The program for one epoch, perhaps with options.
num_sequence=5                  # Utterances in a training batch.
valid_num_sequence=10           # Utterances in a validation batch.
frame_num_limit=1000000         # Most frames in a training or validation batch, counting padding.
learn_rate=0.0001               # The first learning rate.
final_learn_rate=0              # The learning rate never falls below this.
momentum=0.9                    # Momentum.
max_iters=25                    # Most epochs.
min_iters=''                    # Fewest epochs.
start_epoch_num=1               # The epoch to start at.
start_halving_inc=0.5           # Start lowering the learning rate once an epoch gains less accuracy than this.
end_halving_inc=0.1             # Once the learning rate is being lowered, stop when an epoch gains less than this.
halving_factor=0.5              # Multiplies the learning rate each time that it is lowered.
halving_after_epoch=1           # Keep the first rate for at least this many epochs.
max_rollbacks=10                # Times that a diverging epoch is run again at half the rate.
cvacc=0                         # The validation accuracy before the first epoch.
halving=0                       # 1 if the rate is already being lowered.
keep_best=true                  # final.nnet is the best epoch; false takes the last, as Eesen does.
write_final=true                # Write final.nnet.
sort_by_len=true                # Batch like lengths, and start with the shortest; or else shuffle.
reshuffle=true                  # Give each epoch a new order; false repeats the first, as Eesen does.
seed=777                        # Seed of the first weights, the order and dropout.
min_len=0                       # Leave out training utterances with fewer frames.
tags=''                         # Train on feats_<tag>.scp, with the next of these tags each epoch.
norm_vars=true                  # Normalise variances as well as means.
add_deltas=true                 # Append time derivatives.
splice_feats=false              # Join each frame with its two neighbours, before subsampling.
subsample_feats=false           # Keep one frame in --subsample-frames, at every offset in turn.
subsample_frames=3              # The factor of --subsample-feats.
splice=false                    # Join frames as --splice-opts says, before the derivatives.
splice_opts=''                  # Options of splice-feats.
skip=false                      # Keep one frame in --skip-frames, after the derivatives.
skip_frames=''                  # The factor of --skip.
skip_offset=0                   # The first frame that --skip keeps.
copy_feats=true                 # Train from a normalised copy; --subsample-feats always does.
feats_tmpdir=''                 # A directory for the copy of --copy-feats, or a mktemp template.
nj=1                            # Jobs that train at once and average their models.
utts_per_avg=700                # Utterances of a job from one average to the next.
cmd=run.pl                      # Job runner: run.pl, queue.pl or slurm.pl, with any options.
clean_up=true                   # Remove the copied features and the jobs' lists at the end.
report_step=100                 # Utterances from one line of progress to the next.
verbose=1                       # 0 leaves the lines of progress out of the logs.
num_threads=''                  # Threads of each job; by default local jobs share the cores.
use_gpu=''                      # Use a GPU: yes, no, or optional to fall back on the CPU.
tf32=''                         # true lets a GPU use TF32 matrix products.
precision=''                    # Precision of the network: fp32 or int16 on a CPU; fp32, tf32 or bf16 on a GPU.
max_memory=''                   # Cap on each job's network memory, such as 2G.
case $0 in
  *_h.sh) cmd=${cuda_cmd:-run.pl} cvacc=-1 copy_feats=false ;;
  *_mult.sh) copy_feats=false ;;
esac
parse_args 3 "$@"
check_device "$cmd"
train=${args[0]} cv=${args[1]} dir=${args[2]}
require_integer 1 nj num_sequence valid_num_sequence frame_num_limit
require_integer 0 seed min_len max_rollbacks
check_input_settings
if [[ -d $dir ]]; then lock_directory "$dir"; fi
load_schedule
read -ra tool <<<"$train_tool"
read -ra tag_list <<<"$tags"
# The names of the training sets; train_<tag> is feats_<tag>.scp.
train_sets=("${tag_list[@]/#/train_}")
if ((${#train_sets[@]} == 0)); then train_sets=(train); fi
for set in "${train_sets[@]}"; do
  require_made_by steps/make_fbank.sh "$train/feats${set#train}.scp"
done
require_made_by steps/make_fbank.sh "$cv/feats.scp"
require_made_by steps/compute_cmvn_stats.sh "$train/cmvn.scp" "$cv/cmvn.scp"
require_made_by utils/prep_ctc_trans.py "$dir"/labels.{tr,cv}.gz
[[ ! -e $dir/input.conf ]] || die "$dir holds a model of steps/train_ctc.sh; choose another directory"
if ((start_epoch_num > 1)); then require_saved_input_settings "$dir"; fi
if $subsample_feats; then copy_feats=true; fi
if is_local_runner "$cmd" && ((nj > 1)); then num_threads=${num_threads:-$(cores_per_job "$nj")}; fi

# epoch_log tr|cv EPOCH JOB
epoch_log() {
  if [[ $0 == *_h.sh ]] || ((nj > 1)); then
    echo "$dir/log/$1.iter$2.$3.log"
  else
    echo "$dir/log/$1.iter$2.log"
  fi
}

make_copy_dir() {
  local parent=${TMPDIR:-/tmp} template=feats.XXXXXX
  # Other machines must see the copy.
  is_local_runner "$cmd" || parent=$dir
  if [[ $feats_tmpdir == *XXX ]]; then
    parent=$(dirname -- "$feats_tmpdir") template=${feats_tmpdir##*/}
  fi
  if [[ -n $feats_tmpdir && $feats_tmpdir != *XXX ]]; then parent=$feats_tmpdir; fi
  parent=$(make_archive_dir "$parent") && mktemp -d "$parent/$template"
}

# The keys of each subsampled copy start with its offset and an x.
key_prefixes=('')
if $subsample_feats; then mapfile -t key_prefixes < <(seq -f %gx 0 $((subsample_frames - 1))); fi

# prepare_set NAME DATA-DIR FEATS-SCP FEWEST-FRAMES: writes <model-dir>/NAME.scp and the list that
# batches are cut from, both in the first epoch's order.
prepare_set() {
  local list=$lists/$1.list lengths=$lists/$1.len order=(shortest_first) offset copy short
  $sort_by_len || order=(shuffle-list --srand="$seed")
  run_job "$cmd" "$dir/log/lengths_$1.log" feat-to-len "scp:$3" "ark,t:$lengths"
  with_lengths "$lengths" "$3" | awk -v fewest="$4" '$1 >= fewest + 0' | "${order[@]}" >"$list"
  [[ -s $list ]] || die "every utterance of $3 has fewer than $4 frames; lower --min-len"
  short=$(awk -v fewest="$4" '$2 < fewest + 0 && !count++ { first = $1 }
                              END { if (count) print count ", the first being " first }' <"$lengths")
  if [[ -n $short ]]; then warn "utterances of $3 that --min-len $4 leaves out: $short"; fi
  publish "$dir/$1.scp" cut -d ' ' -f 2- -- "$list"
  $copy_feats || return 0

  for offset in "${!key_prefixes[@]}"; do
    copy=$copy_dir/$1.$offset order=(cat)
    if ((offset % 2 == 1)); then order=(tac); fi
    start_input "$2" "$dir/$1.scp" "$offset"
    run_job "$cmd" "$dir/log/copy_$1.$offset.log" "${input[@]}" '|' \
      copy-feats ark:- "ark,scp:$copy.ark,$copy.scp"
    with_lengths "$lengths" "$copy.scp" | sed "s/ / ${key_prefixes[offset]}/" | "${order[@]}"
  done >"$list.copies"
  mv -- "$list.copies" "$list"
}

# prepare_labels tr|cv: as text, and again under every prefix.
prepare_labels() {
  run_job run.pl "$dir/log/labels_$1.log" \
    copy-int-vector "ark:$dir/labels.$1.gz" "ark,t:$lists/plain_labels.$1"
  awk -v prefixes="${key_prefixes[*]}" '
    BEGIN { if (!(count = split(prefixes, prefix))) count = 1 }
    { for (i = 1; i <= count; i++) print prefix[i] $0 }' <"$lists/plain_labels.$1" >"$lists/labels.$1"
}

# count_labels MODEL: with a blank around each label, and a count for every output of the model.
count_labels() {
  local outputs
  run_job run.pl "$dir/log/model_info.log" net-model-info "$1"
  outputs=$(awk '$1 == "output-dim" { print $2 }' <"$dir/log/model_info.log")
  awk '{ line = $1 " 0"; for (i = 2; i <= NF; i++) line = line " " $i " 0"; print line }' \
    <"$lists/plain_labels.tr" >"$lists/labels_with_blanks"
  run_job run.pl "$dir/log/compute_label_counts.log" analyze-counts --verbose=1 \
    --counts-dim="$outputs" "ark:$lists/labels_with_blanks" "$dir/label.counts"
}

# run_pass tr|cv EPOCH SET DATA-DIR WORD...: runs the tool on the lists dealt for SET, with those
# options and models, and sets accuracy; to nothing if the pass diverged and may be run again.
run_pass() {
  local launcher log status=0 flags=()
  launcher=$(network_runner "$cmd")
  if $copy_feats; then
    input=(copy-feats "scp:$lists/$3.$job.scp" ark:-)
  else
    start_input "$4" "$lists/$3.$job.scp"
  fi
  finish_input
  if ((nj > 1)); then
    # The jobs wait for one another, so all must run at once.
    launcher+=" --max-jobs-run $nj"
    flags=(--num-jobs="$nj" --job-id="$JOB" --utts-per-avg="$utts_per_avg")
  fi
  run_jobs "$launcher" "$nj" "$(epoch_log "$1" "$2" "$job")" "${input[@]}" '|' "${tool[@]}" \
    "${flags[@]}" "${device_flags[@]}" ${num_threads:+"--num-threads=$num_threads"} \
    --report-step="$report_step" --verbose="$verbose" --frame-limit="$frame_num_limit" \
    --learn-rate="$learn_rate" --momentum="$momentum" --seed="$seed" \
    ark:- "ark:$lists/labels.$1" "${@:5}" || status=$?
  log=$(epoch_log "$1" "$2" 1) accuracy=''
  if ((status != 0)); then
    ((rollbacks < max_rollbacks)) && grep -qs 'error: .*training diverged' -- "$log" && return
    exit "$status"
  fi
  accuracy=$(accuracy_in "$log")
  is_number "$accuracy" || die "$log has no TOKEN_ACCURACY line with a number; check --train-tool"
}

run_epoch() {
  local set=${train_sets[($1 - 1) % ${#train_sets[@]}]} order_seed='' train_accuracy
  local list=$lists/$set.list model=$dir/nnet/nnet.iter$1
  [[ -f $list ]] || prepare_set "$set" "$train" "$train/feats${set#train}.scp" "$min_len"
  if $reshuffle && (($1 > 1)); then
    order_seed=$((seed + $1))
    if ! $sort_by_len; then
      shuffle-list --srand="$order_seed" "$list" >"$list.shuffled"
      list=$list.shuffled
    fi
  elif ((nj > 1)); then
    order_seed=$seed
  fi
  deal_batches "$list" "$num_sequence" "$list_limit" "$order_seed" "$nj" "$lists/$set"

  say "epoch $1 has started; its progress is in $(epoch_log tr "$1" 1)"
  unfinished_model=$model
  while true; do
    run_pass tr "$1" "$set" "$train" --num-sequence="$num_sequence" \
      "$dir/nnet/nnet.iter$(($1 - 1))" "$model"
    [[ -z $accuracy ]] || break
    rollbacks=$((rollbacks + 1)) learn_rate=$(calculate "$learn_rate / 2")
    warn "epoch $1 diverged; rolling back to its start, and halving the rate to $learn_rate"
  done
  unfinished_model='' train_accuracy=$accuracy
  run_pass cv "$1" cv "$cv" --num-sequence="$valid_num_sequence" --cross-validate=true "$model"
  printf 'EPOCH %d RUNNING ... %sENDS [%(%Y-%b-%d %T)T]: ' "$1" "${tag_list:+TAG: ${set#train_} }" -1
  printf 'lrate %.6g, TRAIN ACCURACY %.4f%%, VALID ACCURACY %.4f%%\n' \
    "$learn_rate" "$train_accuracy" "$accuracy"
}

# The trainer cannot tell features that stop early from all of them, so a failed epoch's model goes.
# shellcheck disable=SC2317 # Called on exit.
tidy() {
  rm -f -- ${unfinished_model:+"$unfinished_model"}
  if $clean_up; then rm -rf -- "$lists" "$dir"/nnet/*.{tr,cv}.jobs ${copy_dir:+"$copy_dir"}; fi
}

lists=$dir/lists copy_dir='' unfinished_model='' job=1 finished=false rollbacks=0
if ((nj > 1)); then job=$JOB; fi
# Lists hold the lengths from before any subsampling.
list_limit=$((frame_num_limit * $(frames_per_input)))
rm -rf -- "$lists"
mkdir -p -- "$dir"/{log,nnet} "$lists"
trap tidy EXIT

last=$((start_epoch_num - 1))
if ((last == 0)) && [[ ! -f $dir/nnet/nnet.iter0 ]]; then
  require_made_by utils/model_topo.py "$dir/nnet.proto"
  run_job run.pl "$dir/log/initialize_model.log" \
    net-initialize --seed="$seed" "$dir/nnet.proto" "$dir/nnet/nnet.iter0"
fi
[[ -f $dir/nnet/nnet.iter$last ]] ||
  die "$dir/nnet/nnet.iter$last: no such file; to start again, remove $dir/.{epoch,cvacc,halving,lrate}"
for set in tr cv; do prepare_labels "$set"; done
count_labels "$dir/nnet/nnet.iter$last"
save_input_settings "$dir"

if ((last < max_iters)); then
  rm -f -- "$dir/final.nnet"
  if $copy_feats; then copy_dir=$(make_copy_dir); fi
  prepare_set cv "$cv" "$cv/feats.scp" 0
  deal_batches "$lists/cv.list" "$valid_num_sequence" "$list_limit" '' "$nj" "$lists/cv"
  printf 'TRAINING STARTS [%(%Y-%b-%d %T)T]\n' -1
fi
while ! $finished && ((last < max_iters)); do
  last=$((last + 1))
  run_epoch "$last"
  advance_schedule "$last" "$accuracy"
done

if $write_final; then
  if $keep_best; then last=$(best_epoch "$last"); fi
  run_job run.pl "$dir/log/model_to_nonparal.log" \
    format-to-nonparallel "$dir/nnet/nnet.iter$last" "$dir/final.nnet"
  echo "Training succeeded. The final model $dir/final.nnet is that of epoch $last"
else
  echo "Training succeeded."
fi
