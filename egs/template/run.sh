#!/usr/bin/env bash
# Train a BiLSTM-CTC model on one Kaldi data directory, and score it on another.
#
# Usage:   egs/template/run.sh --train <data-dir> --test <data-dir> [options]
# Example: egs/template/run.sh --train data/train --test data/test --work-dir work
#
# Each directory needs wav.scp, text and utt2spk, and may have segments. Commands in wav.scp are run,
# from the current directory. A rerun skips the stages that are finished and unchanged.
set -euo pipefail
here=$(dirname "$(readlink -f "$0")")
utils=$here/../../utils
# A copy outside the checkout needs hearken on the PATH.
[[ -f $utils/stages.sh ]] || utils=$(hearken locate utils)
source "$utils/common.sh"
source "$utils/stages.sh"
source "$utils/recipe_results.sh"

train=''                             # The data directory to train on.
test=''                              # The data directory to score.
valid=''                             # The data directory to choose weights on; by default 5% of the training speakers.
lexicon=''                           # Pronunciations in CMUdict's form; without them, words are spelled.
lm=''                                # An ARPA file; by default a trigram of the training transcripts.
encoder=''                           # A pretrained model, whose features replace the filterbanks.
layer=''                             # With --encoder, take its features after this many blocks.
noise_dir=''                         # A folder of your own noises for augmentation; not with --encoder.
work_dir=$here/work                  # Where everything is written.
stage=''                             # Redo this stage and those after it.
stop_stage=''                        # Stop after this stage.
seed=1                               # Seed of the training.
train_config=''                      # Options of net-train; by default conf/train.conf or train_encoder.conf.
decode_config=$here/conf/decode.conf # Settings of decoding and scoring.
nj=$(core_count)                     # Number of jobs.
cmd=run.pl                           # Job runner: run.pl, queue.pl or slurm.pl, with any options.
train_cmd=''                         # Job runner for training; by default --cmd.
use_gpu=''                           # Use a GPU for the BiLSTM: yes, no (the default), or optional to fall back on the CPU.
tf32=''                              # true lets a GPU use TF32 matrix products.
precision=''                         # Precision of the network: fp32 or int16 on a CPU; fp32, tf32 or bf16 on a GPU.
max_memory=''                        # Cap on the BiLSTM's memory, such as 2G.
parse_args 0 "$@"
[[ -n $train && -n $test ]] || die_of_usage "give --train and --test, each a data directory"
[[ ${encoder:+given} == "${layer:+given}" ]] || die_of_usage "give --encoder and --layer together"
[[ -z $encoder || -z $noise_dir ]] || die_of_usage "--noise-dir has no use with --encoder, whose features are not augmented"
if [[ -n $layer ]]; then require_integer 0 layer; fi
train_config=${train_config:-$here/conf/train${encoder:+_encoder}.conf}
sources=("$train" "$test" ${valid:+"$valid"})
for source in "${sources[@]}"; do require_files "$source"/{wav.scp,text,utt2spk}; done
require_files "$train_config" "$decode_config" ${lexicon:+"$lexicon"} ${lm:+"$lm"}
check_device "$cmd"
start_recipe
data=$work_dir/data model=$work_dir/exp/ctc steps=$HEARKEN_ROOT/steps
for source in "${sources[@]}"; do
  [[ $(absolute_path "$source")/ != "$(absolute_path "$data")"/* ]] ||
    die_of_usage "$source is inside $data, which the recipe replaces; choose another --work-dir"
done

# import_data SOURCE NAME: a clean copy, without any features that the source has.
import_data() {
  local file
  mkdir -p "$data/$2"
  for file in wav.scp text utt2spk segments; do
    if [[ -f $1/$file ]]; then copy-text -- "$1/$file" >"$data/$2/$file"; fi
  done
  fix_data_dir.sh "$data/$2"
}

if begin_stage 1 "data and lexicon" "$(fingerprint ${lexicon:+"$lexicon"} /dev/null)" \
  "$(for source in "${sources[@]}"; do fingerprint "$source"/{wav.scp,text,utt2spk,segments}; done)"; then
  rm -rf "$data"/{all,train,valid,test,lang_train}
  import_data "$test" test
  if [[ -n $valid ]]; then
    import_data "$train" train
    import_data "$valid" valid
  else
    import_data "$train" all
    subset_data_dir_tr_cv.sh --cv-spk-percent 5 "$data"/{all,train,valid}
  fi
  cat "$data"/{train,valid}/text >"$data/transcripts"
  "$steps/make_lang.sh" --lexicon "$lexicon" --text "$data/transcripts" "$data/lang_train"
  end_stage "$data"/{train,valid,test}/text "$data/lang_train/words.txt"
fi

if begin_stage 2 "features" "${encoder:-$(fingerprint "$here/conf/fbank.conf")}" "$layer"; then
  for set in train valid test; do
    if [[ -n $encoder ]]; then
      # One local job uses every core. CTC needs a frame for each unit, and 80 ms would give too few.
      "$steps/make_encoder_feats.sh" --nj "$(is_local_runner "$cmd" && echo 1 || echo "$nj")" \
        --cmd "$cmd" --layer "$layer" --max-frame-shift 0.04 \
        -- "$encoder" "$data/$set" "$work_dir/feats/log" "$work_dir/feats"
    else
      "$steps/make_features.sh" --nj "$nj" --cmd "$cmd" --fbank-config "$here/conf/fbank.conf" \
        "$data/$set" "$work_dir/feats"
    fi
  done
  end_stage "$work_dir/feats"
fi

if begin_stage 3 "training" "$seed" "$(folder_fingerprint "$noise_dir")" "$(training_fingerprint "$train_config")"; then
  clear_unless_resuming "$model"
  if [[ -n $encoder ]]; then
    stack=$(awk '{ print ($1 > 0.015 ? 1 : int(0.0301 / $1)) }' <"$data/train/frame_shift")
    printf '%s\n' --delta-order=0 --normalize=global --stack="$stack" --subsample="$stack" |
      copy-text -- - "$train_config" >"$data/train_encoder.conf"
    options=(--train-config "$data/train_encoder.conf")
  else
    options=(--train-config "$train_config" --fbank-config "$here/conf/fbank.conf" --speeds '0.9,1,1.1')
    options+=(--noise-dir "$noise_dir")
  fi
  if [[ -n $lexicon ]]; then options+=(--oov-word '<UNK>'); else options+=(--space-char '<SPACE>'); fi
  "$steps/train_ctc.sh" --cmd "${train_cmd:-$cmd}" --seed "$seed" "${options[@]}" "${device_options[@]}" \
    "$data"/{lang_train,train,valid} "$model"
  end_stage "$model/final.nnet"
fi

arpa=${lm:-$data/lm/lm.arpa}
if begin_stage 4 "language model and graph" "${lm:+$(fingerprint "$lm")}"; then
  if [[ -z $lm ]]; then "$steps/train_lm.sh" --cmd "$cmd" "$data/train" "$data/lm"; fi
  "$steps/make_lang.sh" --lexicon "$lexicon" --arpa "$arpa" --units "$data/lang_train/units.txt" \
    "$data/lang"
  "$steps/make_graph.sh" --cmd "$cmd" --text "$data/test/text" "$data/lang" "$arpa" "$data/graph"
  end_stage "$data/graph/TLG.fst"
fi

if begin_stage 5 "decoding and scoring" "$(fingerprint "$decode_config")"; then
  "$steps/evaluate.sh" --nj "$nj" --cmd "$cmd" --decode-config "$decode_config" \
    "${device_options[@]}" "$data"/{graph,valid,test} "$model/decode"
  end_stage "$model"/decode_{valid,test}/best_wer
fi

if [[ -z $encoder ]] && begin_stage 6 "model directory"; then
  pack_model "$data"/{train,valid,lang} "$arpa"
  end_stage "$work_dir/model/model.conf"
fi

show_examples "$data/test" "$model/decode_test"
show_result "Test set" "$model"/decode_{valid,test}
