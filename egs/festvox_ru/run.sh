#!/usr/bin/env bash
# Train a character BiLSTM-CTC model on 100 minutes of one Russian speaker, Debian's festvox-ru,
# and score every tenth utterance.
#
# Usage:   egs/festvox_ru/run.sh [options]
# Example: egs/festvox_ru/run.sh --work-dir /tmp/festvox_ru --stop-stage 3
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

corpus=''                            # Where festvox-ru and fortunes-ru are unpacked, if anywhere.
work_dir=$here/work                  # Where everything is written.
stage=''                             # Redo this stage and those after it.
stop_stage=''                        # Stop after this stage.
seed=1                               # Seed of the training.
speeds=1                             # Speed perturbation factors of the training audio.
noise_dir=''                         # A folder of your own noises for augmentation.
train_config=$here/conf/train.conf   # Options of net-train.
decode_config=$here/conf/decode.conf # Settings of decoding and scoring.
lm_order=2                           # Order of the n-gram.
word_list_weight=0.3                 # Unigram probability that the dictionary's words share.
nj=$(core_count)                     # Number of jobs.
cmd=run.pl                           # Job runner: run.pl, queue.pl or slurm.pl, with any options.
train_cmd=''                         # Job runner for training; by default --cmd.
use_gpu=''                           # Use a GPU: yes, no (the default), or optional to fall back on the CPU.
tf32=''                              # true lets a GPU use TF32 matrix products.
precision=''                         # Precision of the network: fp32 or int16 on a CPU; fp32, tf32 or bf16 on a GPU.
max_memory=''                        # Cap on memory, such as 2G.
demo=false                           # End by transcribing a test file with the model directory.
parse_args 0 "$@"
require_files "$train_config" "$decode_config"
check_device "$cmd"
start_recipe
data=$work_dir/data model=$work_dir/exp/ctc steps=$HEARKEN_ROOT/steps

if [[ -z $corpus ]]; then
  corpus=$work_dir/download/festvox_ru
  if begin_stage 0 "download"; then
    "$here/local/download.sh" "$corpus"
    end_stage "$corpus"
  fi
fi
corpus=$(absolute_path "$corpus")
voice=$corpus/usr/share/festival/voices/russian/msu_ru_nsh_clunits
fortunes=$corpus/usr/share/games/fortunes/ru
[[ -d $voice && -d $fortunes ]] ||
  die "$corpus lacks ${voice#"$corpus/"} or ${fortunes#"$corpus/"};" \
    "unpack both the festvox-ru and the fortunes-ru package into it with dpkg -x"

if begin_stage 1 "data and lexicon" "$corpus" \
  "$(fingerprint "$voice"/{etc,dict,wav}/* "$fortunes"/* "$here"/local/*)"; then
  rm -rf "$data"/{train,valid,test,local,lang,lang_train}
  "$here/local/prepare_data.sh" "$voice" "$data"
  "$here/local/prepare_text.sh" "$voice" "$fortunes" "$data"
  for lang in lang_train lang; do
    ctc_compile_dict_token.sh --dict-type char "$data/local/${lang/lang/dict}" \
      "$data/local/log/$lang" "$data/$lang"
  done
  end_stage "$data"/{train,valid,test}/text "$data"/{lang,lang_train}/words.txt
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
    --space-char '<SPACE>' "$data/lang_train" \
    "$data/train" "$data/valid" "$model"
  end_stage "$model/final.nnet"
fi

if begin_stage 4 "language model and graph" "$lm_order" "$word_list_weight"; then
  "$steps/train_lm.sh" --cmd "$cmd" --order "$lm_order" --extra-text "$data/local/fortunes.txt" \
    --held-out "$data/local/held_out/text" --word-list "$data/local/dictionary_words.txt" \
    --word-list-weight "$word_list_weight" "$data/train" "$data/lm"
  "$steps/make_graph.sh" --cmd "$cmd" --text "$data/test/text" \
    "$data/lang" "$data/lm/lm.arpa" "$data/graph"
  say "the word list is the voice's own stress dictionary, which has the corpus's proper names," \
    "so its coverage of the test set is optimistic"
  end_stage "$data/graph/TLG.fst"
fi

if begin_stage 5 "decoding and scoring" "$(fingerprint "$decode_config")"; then
  "$steps/evaluate.sh" --nj "$nj" --cmd "$cmd" --decode-config "$decode_config" \
    "${device_options[@]}" "$data/graph" "$data/valid" "$data/test" "$model/decode"
  end_stage "$model"/decode_{valid,test}/best_wer
fi

if begin_stage 6 "model directory"; then
  pack_model "$data"/{train,valid,lang,lm/lm.arpa}
  end_stage "$work_dir/model/model.conf"
fi

show_examples "$data/test" "$model/decode_test"
show_result "Test set" "$model"/decode_{valid,test}
if $demo; then
  read -r _ audio <"$data/test/wav.scp"
  printf '\n$ hearken transcribe %q %q\n' "$work_dir/model" "$audio"
  hearken transcribe "${device_flags[@]}" "$work_dir/model" "$audio"
fi
