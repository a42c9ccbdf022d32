#!/usr/bin/env bash
# Train a phone BiLSTM-CTC model on CMU's AN4 corpus (spelled names, addresses and numbers), and
# score its test set with the corpus's flat unigram and with an n-gram.
#
# Usage:   egs/an4/run.sh [options]
# Example: egs/an4/run.sh --corpus ~/corpora/an4 --seed 2
#
# A rerun skips the stages that are finished and unchanged.
set -euo pipefail
here=$(dirname "$(readlink -f "$0")")
utils=$here/../../utils
# A copy outside the checkout needs hearken on the PATH.
[[ -f $utils/stages.sh ]] || utils=$(hearken locate utils)
source "$utils/common.sh"
source "$utils/stages.sh"
source "$utils/recipe_results.sh"

corpus=''                                                # A copy of AN4, with etc/ and wav/.
url=https://github.com/cmusphinx/an4/archive/HEAD.tar.gz # What to download without --corpus.
work_dir=$here/work                                      # Where everything is written.
stage=''                                                 # Redo this stage and those after it.
stop_stage=''                                            # Stop after this stage.
seed=1                                                   # Seed of the training.
speeds=0.9,1,1.1                                         # Speed perturbation factors of the training audio.
noise_dir=''                                             # A folder of your own noises for augmentation.
train_config=$here/conf/train.conf                       # Options of net-train.
decode_config=$here/conf/decode.conf                     # Settings of decoding and scoring.
lm_order=3                                               # Order of the n-gram.
nj=$(core_count)                                         # Number of jobs.
cmd=run.pl                                               # Job runner: run.pl, queue.pl or slurm.pl, with any options.
train_cmd=''                                             # Job runner for training; by default --cmd.
use_gpu=''                                               # Use a GPU: yes, no (the default), or optional to fall back on the CPU.
tf32=''                                                  # true lets a GPU use TF32 matrix products.
precision=''                                             # Precision of the network: fp32 or int16 on a CPU; fp32, tf32 or bf16 on a GPU.
max_memory=''                                            # Cap on memory, such as 2G.
parse_args 0 "$@"
require_files "$train_config" "$decode_config"
check_device "$cmd"
start_recipe
data=$work_dir/data model=$work_dir/exp/ctc steps=$HEARKEN_ROOT/steps

if [[ -z $corpus ]]; then
  corpus=$work_dir/download/an4
  if begin_stage 0 "download" "$url"; then
    "$here/local/download.sh" "$url" "$corpus"
    end_stage "$corpus"
  fi
fi
corpus=$(absolute_path "$corpus")

if begin_stage 1 "data and lexicon" "$corpus" \
  "$(fingerprint "$corpus"/etc/an4* "$corpus"/wav/*/*/* "$here"/{conf/valid_speakers,local/*})"; then
  rm -rf "$data"/{train,valid,test,local,lang}
  "$here/local/prepare_data.sh" "$corpus" "$here/conf/valid_speakers" "$data"
  "$here/local/prepare_dict.sh" "$corpus" "$data/local/dict"
  ctc_compile_dict_token.sh "$data/local/dict" "$data/local/log" "$data/lang"
  end_stage "$data"/{train,valid,test}/text "$data/lang/words.txt"
fi

if begin_stage 2 "features" "$(fingerprint "$here/conf/fbank.conf")"; then
  for set in train valid test; do
    "$steps/make_features.sh" --nj "$nj" --cmd "$cmd" --fbank-config "$here/conf/fbank.conf" \
      "$data/$set" "$work_dir/fbank"
  done
  end_stage "$work_dir/fbank"
fi

if begin_stage 3 "training" "$seed" "$speeds" "$(folder_fingerprint "$noise_dir")" \
  "$(training_fingerprint "$train_config")"; then
  clear_unless_resuming "$model"
  "$steps/train_ctc.sh" --cmd "${train_cmd:-$cmd}" --train-config "$train_config" \
    --fbank-config "$here/conf/fbank.conf" --noise-dir "$noise_dir" \
    --seed "$seed" --speeds "$speeds" "${device_options[@]}" \
    "$data/lang" "$data/train" "$data/valid" "$model"
  end_stage "$model/final.nnet"
fi

if begin_stage 4 "language models and graphs" "$lm_order"; then
  "$steps/train_lm.sh" --cmd "$cmd" --order "$lm_order" \
    --word-list "$data/local/dict/word_list.txt" "$data/train" "$data/lm"
  options=(--cmd "$cmd" --text "$data/test/text" "$data/lang")
  "$steps/make_graph.sh" "${options[@]}" "$corpus/etc/an4.lm" "$data/graph_flat"
  "$steps/make_graph.sh" "${options[@]}" "$data/lm/lm.arpa" "$data/graph_ngram"
  end_stage "$data"/graph_{flat,ngram}/TLG.fst
fi

if begin_stage 5 "decoding and scoring" "$(fingerprint "$decode_config")"; then
  for lm in flat ngram; do
    "$steps/evaluate.sh" --nj "$nj" --cmd "$cmd" --decode-config "$decode_config" \
      "${device_options[@]}" "$data/graph_$lm" "$data/valid" "$data/test" "$model/decode_$lm"
  done
  end_stage "$model"/decode_{flat,ngram}_{valid,test}/best_wer
fi

if begin_stage 6 "model directory"; then
  pack_model "$data"/{train,valid,lang,lm/lm.arpa}
  "$steps/score_model.sh" --cmd "$cmd" "${device_options[@]}" "$work_dir/model" "$data/test" \
    "$model/transcribe_test"
  end_stage "$work_dir/model/model.conf" "$model/transcribe_test/best_wer"
fi

show_examples "$data/test" "$model/decode_ngram_test"
echo "Test files one at a time, with $work_dir/model:"
cat "$model/transcribe_test/best_wer"
show_result "Test set with the corpus's flat unigram" "$model"/decode_flat_{valid,test}
show_result "Test set with the $lm_order-gram" "$model"/decode_ngram_{valid,test}
