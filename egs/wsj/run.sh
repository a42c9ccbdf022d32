#!/usr/bin/env bash
# Train a BiLSTM-CTC model on the Wall Street Journal corpus (SI-284), and score dev93 and eval92.
#
# Usage:   egs/wsj/run_ctc_phn.sh [options], or run_ctc_char.sh for --units char
# Example: egs/wsj/run_ctc_char.sh --wsj0 /corpora/LDC93S6B --wsj1 /corpora/LDC94S13B
#
# The recipe has run only on a made-up corpus in the LDC's layout; results on the real one have not
# been measured. The LDC's audio needs sph2pipe, on the PATH or named by HEARKEN_SPH2PIPE. A rerun
# skips the stages that are finished and unchanged.
set -euo pipefail
here=$(dirname "$(readlink -f "$0")")
utils=$here/../../utils
# A copy outside the checkout needs hearken on the PATH.
[[ -f $utils/stages.sh ]] || utils=$(hearken locate utils)
source "$utils/common.sh"
source "$utils/stages.sh"
source "$utils/recipe_results.sh"

wsj0=''                              # The folder of LDC93S6B, with its discs 11-1.1 and so on.
wsj1=''                              # The folder of LDC94S13B, with its discs 13-1.1 and so on.
units=phn                            # The units: phn for phones, or char for characters.
lexicon=''                           # CMUdict, for phones; by default pocketsphinx-en-us's copy.
lm=''                                # An ARPA file; by default the corpus's 20,000-word trigram.
work_dir=''                          # Where everything is written; by default work/<units> here.
stage=''                             # Redo this stage and those after it.
stop_stage=''                        # Stop after this stage.
seed=1                               # Seed of the training.
speeds=0.9,1,1.1                     # Speed perturbation factors of the training audio.
noise_dir=''                         # A folder of your own noises for augmentation.
train_config=$here/conf/train.conf   # Options of net-train.
decode_config=$here/conf/decode.conf # Settings of decoding and scoring.
nj=$(core_count)                     # Number of jobs.
cmd=run.pl                           # Job runner: run.pl, queue.pl or slurm.pl, with any options.
train_cmd=''                         # Job runner for training; by default --cmd.
ranks=1                              # Processes that share each batch in training.
use_gpu=''                           # Use a GPU: yes, no, or optional to fall back on the CPU.
tf32=''                              # true lets a GPU use TF32 matrix products.
precision=''                         # Precision of the network: fp32 or int16 on a CPU; fp32, tf32 or bf16 on a GPU.
max_memory=''                        # Cap on the network's memory, such as 2G.
if [[ $0 == *_char.sh ]]; then units=char; fi
parse_args 0 "$@"
require_integer 1 ranks
check_device "$cmd"
[[ -d $wsj0 && -d $wsj1 ]] ||
  die_of_usage "give the folders of the LDC's LDC93S6B and LDC94S13B to --wsj0 and --wsj1"
case $units in
  phn)
    lexicon=${lexicon:-/usr/share/pocketsphinx/model/en-us/cmudict-en-us.dict}
    [[ -f $lexicon ]] ||
      die "$lexicon: no such file; give CMUdict to --lexicon, or install Debian's pocketsphinx-en-us"
    labels=(--oov-word '<UNK>')
    ;;
  char)
    [[ -z $lexicon ]] || die_of_usage "characters need no --lexicon; run_ctc_phn.sh takes one"
    labels=(--space-char '<SPACE>')
    ;;
  *) die_of_usage "--units must be phn or char, not '$units'" ;;
esac
require_files "$train_config" "$decode_config" ${lm:+"$lm"}
work_dir=${work_dir:-$here/work/$units} wsj0=$(absolute_path "$wsj0") wsj1=$(absolute_path "$wsj1")
start_recipe
data=$work_dir/data model=$work_dir/exp/ctc steps=$HEARKEN_ROOT/steps

if begin_stage 1 "data and lexicon" "$wsj0" "$wsj1" \
  "$(fingerprint ${lexicon:+"$lexicon"} "$here"/local/*)"; then
  rm -rf "$data"
  "$here/local/prepare_data.sh" "$wsj0" "$wsj1" "$data"
  subset_data_dir_tr_cv.sh --cv-spk-percent 5 "$data"/{train_si284,train_tr95,train_cv05}
  "$steps/make_lang.sh" --lexicon "$lexicon" --text "$data/train_si284/text" "$data/lang_train"
  end_stage "$data"/{train_tr95,train_cv05,test_dev93,test_eval92}/text "$data/lang_train/words.txt"
fi

if begin_stage 2 "features" "$(fingerprint "$here/conf/fbank.conf")"; then
  for set in train_tr95 train_cv05 test_dev93 test_eval92; do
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
    --seed "$seed" --speeds "$speeds" --ranks "$ranks" "${device_options[@]}" \
    "${labels[@]}" "$data"/{lang_train,train_tr95,train_cv05} "$model"
  end_stage "$model/final.nnet"
fi

lm=${lm:-$data/local/trigram.arpa}
if begin_stage 4 "graph" "$(fingerprint "$lm")"; then
  [[ -f $lm ]] || die "$wsj1 has no wsj1/doc/lng_modl/base_lm/tcb20onp.z; give an ARPA file to --lm"
  "$steps/make_lang.sh" --lexicon "$lexicon" --arpa "$lm" --units "$data/lang_train/units.txt" \
    "$data/lang"
  "$steps/make_graph.sh" --cmd "$cmd" --text "$data/test_eval92/text" "$data/lang" "$lm" "$data/graph"
  end_stage "$data/graph/TLG.fst"
fi

if begin_stage 5 "decoding and scoring" "$(fingerprint "$decode_config")"; then
  "$steps/evaluate.sh" --nj "$nj" --cmd "$cmd" --decode-config "$decode_config" \
    "${device_options[@]}" "$data"/{graph,test_dev93,test_eval92} "$model/decode"
  end_stage "$model"/decode_{valid,test}/best_wer
fi

if begin_stage 6 "model directory"; then
  pack_model "$data"/{train_tr95,test_dev93,lang} "$lm"
  end_stage "$work_dir/model/model.conf"
fi

show_examples "$data/test_eval92" "$model/decode_test"
show_result "eval92, with dev93 for validation" "$model"/decode_{valid,test}
