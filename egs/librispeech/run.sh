#!/usr/bin/env bash
# Train a BiLSTM-CTC model on LibriSpeech, by default on 100 hours of it, and score its test sets.
#
# Usage:   egs/librispeech/run.sh [options]
# Example: egs/librispeech/run.sh --corpus ~/LibriSpeech --lm ~/3-gram.pruned.3e-7.arpa.gz
#
# Results at full size have not been measured. A copy of the corpus that has no test set, such as
# a small sample, is scored on held-out speakers. A rerun skips the stages that are finished and
# unchanged.
set -euo pipefail
here=$(dirname "$(readlink -f "$0")")
utils=$here/../../utils
# A copy outside the checkout needs hearken on the PATH.
[[ -f $utils/stages.sh ]] || utils=$(hearken locate utils)
source "$utils/common.sh"
source "$utils/stages.sh"
source "$utils/recipe_results.sh"

corpus=''                             # A copy of LibriSpeech, with a folder for each part.
url=https://www.openslr.org/resources # Where to download LibriSpeech and a trigram from, without --corpus.
train_sets=''                         # The parts to train on; by default train-clean-100, or else every train-* folder.
dev_set='dev-clean'                   # The part to choose weights on, if it is there.
test_sets='test-clean test-other'     # The parts to score, of those that are there.
lexicon=''                            # Pronunciations, to train on phones rather than characters.
lm=''                                 # An ARPA file; with --corpus and no --lm, one is estimated.
lm_text=''                            # More text for an estimated language model; by default <corpus>/lm-text.txt.
lm_order=3                            # Order of an estimated language model.
work_dir=$here/work                   # Where everything is written.
stage=''                              # Redo this stage and those after it.
stop_stage=''                         # Stop after this stage.
seed=1                                # Seed of the training.
speeds=0.9,1,1.1                      # Speed perturbation factors of the training audio.
noise_dir=''                          # A folder of your own noises for augmentation.
train_config=$here/conf/train.conf    # Options of net-train.
decode_config=$here/conf/decode.conf  # Settings of decoding and scoring.
nj=$(core_count)                      # Number of jobs.
cmd=run.pl                            # Job runner: run.pl, queue.pl or slurm.pl, with any options.
train_cmd=''                          # Job runner for training; by default --cmd.
ranks=1                               # Processes that share each batch in training.
use_gpu=''                            # Use a GPU: yes, no, or optional to fall back on the CPU.
tf32=''                               # true lets a GPU use TF32 matrix products.
precision=''                          # Precision of the network: fp32 or int16 on a CPU; fp32, tf32 or bf16 on a GPU.
max_memory=''                         # Cap on the network's memory, such as 2G.
parse_args 0 "$@"
require_integer 1 ranks
check_device "$cmd"
require_files "$train_config" "$decode_config" ${lexicon:+"$lexicon"} ${lm:+"$lm"} \
  ${lm_text:+"$lm_text"}
start_recipe
data=$work_dir/data model=$work_dir/exp/ctc steps=$HEARKEN_ROOT/steps
read -ra train_parts <<<"${train_sets:-train-clean-100}"
read -ra test_parts <<<"$test_sets"

if [[ -z $corpus ]]; then
  corpus=$work_dir/download/LibriSpeech
  wanted=("${train_parts[@]}" ${dev_set:+"$dev_set"} "${test_parts[@]}")
  if [[ -z $lm && -z $lm_text ]]; then
    wanted+=(3-gram.pruned.3e-7.arpa.gz)
    lm=$corpus/${wanted[-1]}
  fi
  if begin_stage 0 "download" "$url" "${wanted[@]}"; then
    "$here/local/download.sh" -- "$url" "${wanted[@]}" "$corpus"
    end_stage "${wanted[@]/#/"$corpus/"}"
  fi
fi
corpus=$(absolute_path "$corpus")
if [[ -d $corpus/LibriSpeech ]]; then corpus+=/LibriSpeech; fi
if [[ -z $train_sets && ! -d $corpus/train-clean-100 ]]; then
  train_parts=("$corpus"/train-*/)
  [[ -d ${train_parts[0]} ]] ||
    die "$corpus has no train-clean-100 or other train-* folder; --corpus takes the folder that has"
  train_parts=("${train_parts[@]%/}") && train_parts=("${train_parts[@]##*/}")
  say "$corpus has no train-clean-100, so training is on ${train_parts[*]}"
fi
tests=() dev=valid
for part in "${test_parts[@]}"; do
  if [[ -d $corpus/$part ]]; then tests+=("$part"); else say "$corpus has no $part to score"; fi
done
if [[ -n $dev_set && -d $corpus/$dev_set ]]; then dev=$dev_set; fi
official=("${tests[@]}")
if [[ $dev != valid ]]; then official+=("$dev"); fi
if ((${#tests[@]} == 0)); then tests=(test); fi

transcripts=()
for part in "${train_parts[@]}" "${official[@]}"; do
  transcripts+=("$corpus/$part"/*/*/*.trans.txt)
done
if begin_stage 1 "data and lexicon" "$corpus" "${train_parts[*]}" "${official[*]}" "${tests[*]}" \
  "$(fingerprint "${transcripts[@]}" ${lexicon:+"$lexicon"} "$here"/local/*)"; then
  rm -rf "$data"
  pool=$data/local/all
  "$here/local/prepare_data.sh" -- "$corpus" "${train_parts[@]}" "$pool"
  for part in "${official[@]}"; do
    "$here/local/prepare_data.sh" -- "$corpus" "$part" "$data/$part"
  done
  if [[ ${tests[0]} == test ]]; then
    subset_data_dir_tr_cv.sh --cv-spk-percent 10 "$pool" "$data/local/not_test" "$data/test"
    pool=$data/local/not_test
  fi
  subset_data_dir_tr_cv.sh --cv-spk-percent 5 "$pool" "$data/train" "$data/valid"
  "$steps/make_lang.sh" --lexicon "$lexicon" --text "$pool/text" "$data/lang_train"
  end_stage "$data"/{train,valid}/text "$data/lang_train/words.txt"
fi
mapfile -t held_out < <(printf '%s\n' valid "$dev" "${tests[@]}" | sort -u)

if begin_stage 2 "features" "$(fingerprint "$here/conf/fbank.conf")"; then
  features=("$steps/make_features.sh" --nj "$nj" --cmd "$cmd" --fbank-config "$here/conf/fbank.conf")
  for set in train "${held_out[@]}"; do "${features[@]}" "$data/$set" "$work_dir/fbank"; done
  end_stage "$work_dir/fbank"
fi

if begin_stage 3 "training" "$seed" "$speeds" "$(folder_fingerprint "$noise_dir")" \
  "$(training_fingerprint "$train_config")"; then
  clear_unless_resuming "$model"
  if [[ -n $lexicon ]]; then labels=(--oov-word '<UNK>'); else labels=(--space-char '<SPACE>'); fi
  "$steps/train_ctc.sh" --cmd "${train_cmd:-$cmd}" --train-config "$train_config" \
    --fbank-config "$here/conf/fbank.conf" --noise-dir "$noise_dir" \
    --seed "$seed" --speeds "$speeds" --ranks "$ranks" "${device_options[@]}" \
    "${labels[@]}" "$data/lang_train" "$data/train" "$data/valid" "$model"
  end_stage "$model/final.nnet"
fi

if [[ -z $lm_text && -f $corpus/lm-text.txt ]]; then lm_text=$corpus/lm-text.txt; fi
if begin_stage 4 "language model and graph" "$lm_order" \
  "$(fingerprint "${lm:-${lm_text:-/dev/null}}")"; then
  if [[ -z $lm ]]; then
    for set in "${held_out[@]}"; do cat -- "$data/$set/text"; done >"$data/local/held_out.txt"
    "$steps/train_lm.sh" --cmd "$cmd" --order "$lm_order" --extra-text "$lm_text" \
      --held-out "$data/local/held_out.txt" "$data/train" "$data/lm"
    lm=$data/lm/lm.arpa
  fi
  "$steps/make_lang.sh" --lexicon "$lexicon" --arpa "$lm" --units "$data/lang_train/units.txt" \
    "$data/lang"
  "$steps/make_graph.sh" --cmd "$cmd" --text "$data/${tests[0]}/text" "$data/lang" "$lm" "$data/graph"
  end_stage "$data/graph/TLG.fst"
fi

if begin_stage 5 "decoding and scoring" "$(fingerprint "$decode_config")"; then
  "$steps/evaluate.sh" --nj "$nj" --cmd "$cmd" --decode-config "$decode_config" \
    "${device_options[@]}" "$data/graph" "$data/$dev" "${tests[@]/#/"$data/"}" "$model/decode"
  end_stage "$model/decode_valid/best_wer"
fi

if begin_stage 6 "model directory"; then
  pack_model "$data"/{train,"$dev",lang} "${lm:-$data/lm/lm.arpa}"
  end_stage "$work_dir/model/model.conf"
fi

for set in "${tests[@]}"; do
  decode=$model/decode_$set title=$set
  if ((${#tests[@]} == 1)); then decode=$model/decode_test; fi
  if [[ $set == test ]]; then title="Held-out speakers (not an official test set)"; fi
  show_examples "$data/$set" "$decode"
  show_result "$title" "$model/decode_valid" "$decode"
done
