#!/usr/bin/env bash
# Train a CTC acoustic model with net-train, and write <model-dir>/final.nnet.
#
# Usage:   steps/train_ctc.sh [options] <lang-dir> <train-data> <valid-data> <model-dir>
# Example: steps/train_ctc.sh --train-config conf/train.conf data/lang data/train data/valid exp/ctc
#
# A rerun resumes from <model-dir>/checkpoint. An empty option leaves the choice to the
# configuration file, or else to net-train. Without --fbank-config it trains on feats.scp, and
# steps/make_features.sh must have made each of --speeds.
set -euo pipefail
source "$(dirname "$(readlink -f "$0")")/../utils/common.sh"

cmd=run.pl      # Job runner: run.pl, queue.pl or slurm.pl, with any options.
train_config='' # Options of net-train.
fbank_config='' # Train on wav.scp, augmented in each epoch, with these options of the features.
noise_dir=''    # A folder of your own noises for augmentation; needs --fbank-config.
seed=''         # Seed of the initial weights, the order, dropout and augmentation.
speeds=''       # Speeds to draw from, such as 0.9,1,1.1.
epochs=''       # Passes over the training data.
ranks=1         # Processes that share each batch, under mpirun on one machine.
num_threads=''  # Threads of each training process.
space_char=''   # A unit to put between words, for character models.
oov_word=''     # The word whose units stand for a word that the lexicon lacks.
use_gpu=''      # Use a GPU: yes, no, or optional to fall back on the CPU.
tf32=''         # true lets a GPU use TF32 matrix products.
precision=''    # Precision of the network: fp32 or int16 on a CPU; fp32, tf32 or bf16 on a GPU.
max_memory=''   # Cap on the network's memory, such as 2G.
parse_args 4 "$@"
require_integer 1 ranks
if [[ -n $num_threads ]]; then require_integer 0 num_threads; fi
check_device "$cmd"
lang=${args[0]} train=${args[1]} valid=${args[2]} dir=${args[3]}
require_made_by utils/ctc_compile_dict_token.sh "$lang/units.txt"
require_files "$train/text" "$valid/text" ${train_config:+"$train_config"}
if [[ -n $fbank_config ]]; then
  require_files "$fbank_config" "$train/wav.scp" "$valid/wav.scp"
else
  require_made_by steps/make_fbank.sh "$train/feats.scp" "$valid/feats.scp"
fi

launcher=()
if ((ranks > 1)); then
  command -v mpirun >/dev/null || die "--ranks needs Open MPI's mpirun; install openmpi-bin"
  # To a scheduler, the job is one task with all the ranks' cores.
  launcher=(mpirun -n "$ranks" --oversubscribe --bind-to none --stdin none)
  if ((EUID == 0)); then launcher+=(--allow-run-as-root); fi
fi

lock_directory "$dir" .script.lock
mkdir -p "$dir/log"
for set in train valid; do
  run_job run.pl "$dir/log/labels_$set.log" text-to-labels \
    ${space_char:+"--space-char=$space_char"} ${oov_word:+"--oov-word=$oov_word"} \
    "$lang" "${!set}/text" "ark,t:$dir/labels_$set.txt"
done
# An utterance may be in both sets, but the trainer finds labels by key alone.
clash=$(sort -u -- "$dir"/labels_{train,valid}.txt | awk '$1 "" == last && !count++ { print $1 } { last = $1 "" }')
[[ -z $clash ]] || die "$train/text and $valid/text have different words for $clash;" \
  "give one set other keys, with utils/copy_data_dir.sh --utt-prefix"
publish "$dir/labels.txt" sort -u -k1,1 -- "$dir/labels_train.txt" "$dir/labels_valid.txt"
rm -- "$dir/labels_train.txt" "$dir/labels_valid.txt"

trainer=("${launcher[@]}" net-train ${train_config:+"--config=$train_config"} ${seed:+"--seed=$seed"}
  ${fbank_config:+"--fbank-config=$fbank_config"} ${noise_dir:+"--noise-dir=$noise_dir"}
  ${speeds:+"--speeds=$speeds"} ${epochs:+"--epochs=$epochs"}
  ${num_threads:+"--num-threads=$num_threads"} "${device_flags[@]}"
  --log-file="$dir/log/train.log" "$train" "$valid" "$lang/units.txt" "ark:$dir/labels.txt" "$dir")
if is_local_runner "$cmd"; then
  # Not a job, so that a terminal shows its progress bar, and a signal reaches it.
  exec "${trainer[@]}"
else
  say "training is a job; its progress is in $dir/log/train.log"
  run_job "$(network_runner "$cmd" "$ranks")" "$dir/log/train_job.log" "${trainer[@]}"
  awk '/^net-train: kept epoch /' <"$dir/log/train_job.log" >&2
fi
