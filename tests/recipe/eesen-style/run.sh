#!/bin/bash
# A recipe for AN4 as a user of Eesen would have it: it knows only Eesen's names and options.
# shellcheck disable=SC1091,SC2154 # The test adds path.sh, steps and utils.
. ./cmd.sh
. path.sh

stage=1
stop_stage=4
train_utts=500
max_iters=12
. parse_options.sh || exit 1
corpus=$1
runs() { [ "$stage" -le "$1" ] && [ "$stop_stage" -ge "$1" ]; }

if runs 1; then
  local/prepare.sh "$corpus" || exit 1
  utils/ctc_compile_dict_token.sh --dict-type char --space-char "<SPACE>" \
    data/local/dict data/local/lang_tmp data/lang || exit 1
  local/decode_graph.sh "$corpus/etc/an4.lm" data/lang data/lang_test || exit 1
fi

if runs 2; then
  utils/subset_data_dir.sh data/train "$train_utts" data/train_part || exit 1
  utils/subset_data_dir_tr_cv.sh --cv-spk-percent 5 data/train_part data/train_tr95 data/train_cv05 || exit 1
  for set in train_tr95 train_cv05 test; do
    steps/make_fbank.sh --cmd "$train_cmd" --nj 2 data/$set exp/make_fbank/$set fbank || exit 1
    utils/fix_data_dir.sh data/$set || exit 1
    steps/compute_cmvn_stats.sh data/$set exp/make_fbank/$set fbank || exit 1
  done
fi

# set_up DIR INPUTS LAYERS CELLS
set_up() {
  mkdir -p "$1"
  utils/model_topo.py --input-feat-dim "$2" --lstm-layer-num "$3" --lstm-cell-dim "$4" \
    --target-num $(($(wc -l <data/lang/units.txt) + 1)) --fgate-bias-init 1.0 >"$1/nnet.proto" || exit 1
  for set in tr:tr95 cv:cv05; do
    utils/prep_ctc_trans.py data/lang/lexicon_numbers.txt "data/train_${set#*:}/text" "<UNK>" "<SPACE>" |
      gzip -c - >"$1/labels.${set%:*}.gz"
  done
}

# The full-size network, driven by hand for one short epoch.
if runs 3; then
  dir=exp/train_char_l5_c320
  set_up $dir 120 5 320
  utils/subset_data_dir.sh --shortest data/train_tr95 20 data/short || exit 1
  utils/shuffle_list.pl --srand 777 <data/short/feats.scp >$dir/train.scp
  copy-feats "ark,s,cs:apply-cmvn --norm-vars=true --utt2spk=ark:data/short/utt2spk scp:data/short/cmvn.scp scp:$dir/train.scp ark:- |" \
    ark,scp:$dir/train.ark,$dir/train_local.scp || exit 1
  feats="ark,s,cs:copy-feats scp:$dir/train_local.scp ark:- | add-deltas ark:- ark:- |"
  labels="ark:gunzip -c $dir/labels.tr.gz|"
  net-initialize --binary=true $dir/nnet.proto $dir/nnet.iter0 || exit 1
  train-ctc-parallel --report-step=10 --num-sequence=5 --frame-limit=25000 --learn-rate=0.00004 \
    --momentum=0.9 --verbose=1 "$feats" "$labels" $dir/nnet.iter0 $dir/nnet.iter1 >&$dir/tr.log || exit 1
  for iter in 0 1; do
    train-ctc-parallel --report-step=20 --num-sequence=20 --cross-validate=true --verbose=1 \
      "$feats" "$labels" $dir/nnet.iter$iter >&$dir/cv.iter$iter.log || exit 1
  done
fi

# A small one, at 30 ms, through to a word error rate.
if runs 4; then
  dir=exp/train_char_small
  set_up $dir 120 1 64
  steps/train_ctc_parallel_x3.sh --add-deltas false --splice-feats true --subsample-feats true \
    --num-sequence 4 --frame-num-limit 25000 --learn-rate 0.0006 --report-step 1000 --min-len 20 \
    --halving-after-epoch $((max_iters - 4)) --start-halving-inc 100 --end-halving-inc -100 \
    --max-iters "$max_iters" data/train_tr95 data/train_cv05 $dir || exit 1
  steps/decode_ctc_lat.sh --cmd "$decode_cmd" --nj 2 --beam 13.0 --lattice_beam 5.0 --max-active 5000 \
    --acwt 0.9 data/lang_test data/test $dir/decode_test || exit 1
  grep WER $dir/decode_test/wer_* | utils/best_wer.sh
fi
